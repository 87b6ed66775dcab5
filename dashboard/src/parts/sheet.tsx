import { useLayoutEffect, useRef } from "preact/hooks";
import { go } from "../route";
import type { Parent } from "./basics";
import { Notices } from "./frame";

/** Details beside the view. As a modal dialog it holds the focus, closes on Escape, and gives the focus back. */
export function Sheet({ label, children }: Parent & { label: string }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current?.showModal(), []);
  const close = () => dialog.current?.close();
  return (
    <dialog
      ref={dialog}
      class="sheet"
      aria-label={label}
      onClose={() => go({ todo: "", turn: "" })}
      onMouseDown={({ target }) => target === dialog.current && close()}
    >
      <div class="sheet-body">
        <header>
          <span class="id">{label}</span>
          <button onClick={close}>Close</button>
        </header>
        {children}
      </div>
      <Notices />
    </dialog>
  );
}
