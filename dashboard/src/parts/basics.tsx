/** The small pieces that every view is made of. Anyone's text goes in as a child, and so stays text. */

import type { ComponentChildren } from "preact";
import type { Refusal } from "../api";
import { capital, type Count, grouped, instant, num, percent, span, sum, words } from "../format";
import type { EvidenceJson, ProgressJson, SampleJson } from "../gen/v1";
import { type Label, progressParts } from "../labels";
import { type Live, now } from "../live";
import { linkToTodo } from "../route";

export interface Parent {
  children?: ComponentChildren;
}

export function Panel({ title, aside, children }: Parent & { title: string; aside?: ComponentChildren }) {
  return (
    <section class="panel" aria-label={title}>
      <header>
        <h2 tabIndex={-1}>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Empty({ title, command, children }: Parent & { title: string; command?: string }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      <p>{children}</p>
      {command && <Command text={command} />}
    </div>
  );
}

export const Refused = ({ refusal }: { refusal: Refusal }) => (
  <Empty title="This cannot be shown">{capital(refusal.message)}.</Empty>
);

export function Loaded<T>({ live, children }: { live: Live<T>; children: (data: T) => ComponentChildren }) {
  if (live.refusal) return <Refused refusal={live.refusal} />;
  return <>{live.data ? children(live.data) : <div class="loading" role="status" aria-label="Loading" />}</>;
}

export const Badge = ({ label: [text, tone] }: { label: Label }) => <span class={`badge ${tone}`}>{text}</span>;

export const Command = ({ text }: { text: string }) => <code class="command">{text}</code>;

export const TodoLink = ({ id }: { id?: string }) => (
  <a class="id" href={linkToTodo(id)}>
    {id}
  </a>
);

const LINKED = 20;

/** `all` counts them, if `ids` has only the first few. */
export function TodoLinks({ ids = [], all = ids.length }: { ids?: string[]; all?: Count }) {
  const shown = ids.slice(0, LINKED);
  return (
    <span class="chips">
      {shown.map((id) => (
        <TodoLink key={id} id={id} />
      ))}
      {num(all) > shown.length && `and ${grouped(num(all) - shown.length)} more`}
    </span>
  );
}

export function names({ ids = [], count }: SampleJson = {}): string {
  return ids.join(", ") + (num(count) > ids.length ? ` and ${grouped(num(count) - ids.length)} more` : "");
}

/** How long ago or ahead a time is. With `bare`, only the length. */
export function When({ time, bare }: { time?: string; bare?: boolean }) {
  const ahead = instant(time) - now.use();
  if (!time) return null;
  const length = span(bare ? -ahead : Math.abs(ahead));
  return (
    <time dateTime={time} title={new Date(time).toString()}>
      {bare ? length : Math.abs(ahead) < 2_000 ? "just now" : ahead > 0 ? `in ${length}` : `${length} ago`}
    </time>
  );
}

/** Named values. Those that are empty are left out. */
export function Facts({ of }: { of: Record<string, ComponentChildren> }) {
  return (
    <dl class="facts">
      {Object.entries(of).map(
        ([name, value]) =>
          !!value && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

/** Nothing if there are no items, so that `Facts` leaves it out. */
export const bullets = (items: ComponentChildren[] = []) =>
  items.length > 0 && (
    <ul class="bullets">
      {items.map((item) => (
        <li>{item}</li>
      ))}
    </ul>
  );

/** An address is shown, and never made a link: an agent wrote it. */
export const evidence = (items: EvidenceJson[] = []) =>
  items.length > 0 && (
    <ul class="evidence">
      {items.map(({ kind, ref, anchor, attested }) => (
        <li>
          <span class="muted">{words(kind, "EVIDENCE_KIND") || "note"}</span> <code title={anchor}>{ref}</code>{" "}
          {attested && <Badge label={["attested", "good"]} />}
        </li>
      ))}
    </ul>
  );

export function Bar({ parts, whole }: { parts: [amount: number, tone: string][]; whole: number }) {
  return (
    <span class="bar" aria-hidden="true">
      {parts.map(([amount, tone]) => amount > 0 && <i class={tone} style={{ width: percent(amount, whole) }} />)}
    </span>
  );
}

export function ProgressBar({ progress }: { progress?: ProgressJson }) {
  const parts = progressParts(progress);
  return <Bar parts={parts.map(([amount, , tone]) => [amount, tone])} whole={sum(parts.map(([amount]) => amount))} />;
}

export function doneOfAll(progress?: ProgressJson): string {
  const amounts = progressParts(progress).map(([amount]) => amount);
  return `${grouped(amounts[0])} of ${grouped(sum(amounts))}`;
}

interface SwitchProps<T> {
  label: string;
  options: readonly T[];
  chosen: T;
  choose: (option: T) => void;
}

export function Switch<T extends string>({ label, options, chosen, choose }: SwitchProps<T>) {
  return (
    <div class="switch" role="group" aria-label={label}>
      {options.map((option) => (
        <button aria-pressed={option === chosen} onClick={() => choose(option)}>
          {capital(option)}
        </button>
      ))}
    </div>
  );
}
