/** A list, a page at a time. */

import { useEffect, useState } from "preact/hooks";
import type { PageJson } from "../gen/v1";

export interface Pages {
  page: PageJson;
  /** The tokens of the pages after the first, up to the present one. */
  trail: string[];
  setTrail: (trail: string[]) => void;
}

export function usePages(size: number): Pages {
  const [trail, setTrail] = useState<string[]>([]);
  return { page: { size, token: trail.at(-1) }, trail, setTrail };
}

/** With `isEmptied`, it goes back by itself, as when the last item of the last page has been dealt with. */
export function Pager({
  pages: { trail, setTrail },
  next,
  isEmptied,
}: {
  pages: Pages;
  next?: string;
  isEmptied?: boolean;
}) {
  useEffect(() => {
    if (isEmptied && trail.length > 0) setTrail([]);
  }, [isEmptied]);
  if (!next && trail.length === 0) return null;
  return (
    <div class="pager">
      <button disabled={trail.length === 0} onClick={() => setTrail(trail.slice(0, -1))}>
        Previous
      </button>
      <span class="muted">Page {trail.length + 1}</span>
      <button disabled={!next || trail.includes(next)} onClick={() => next && setTrail([...trail, next])}>
        Next
      </button>
    </div>
  );
}
