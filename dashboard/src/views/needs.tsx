/** All that waits for a person, in the daemon's order, each with what it takes to answer. */

import { capital, capped } from "../format";
import type { AttentionJson, AttentionKindJson, GateJson, ListAttentionResponseJson } from "../gen/v1";
import type { Label } from "../labels";
import { useLive } from "../live";
import { Badge, Command, Empty, Panel, TodoLink, TodoLinks } from "../parts/basics";
import { Pager, type Pages } from "../parts/pages";
import { useIsOwner } from "../session";
import { Changes } from "./amendments";
import {
  AnswerGate,
  AnswerProposal,
  DismissObligation,
  ReleaseClaim,
  ResolveEffect,
  RevokeLease,
  Unblock,
} from "./answers";

const KINDS: Record<AttentionKindJson, Label> = {
  ATTENTION_KIND_UNSPECIFIED: ["attention", "ask"],
  ATTENTION_KIND_QUESTION: ["question", "ask"],
  ATTENTION_KIND_AMENDMENT: ["amendment", "ask"],
  ATTENTION_KIND_BLOCKED_TODO: ["blocked", "bad"],
  ATTENTION_KIND_UNKNOWN_EFFECT: ["unknown effect", "bad"],
  ATTENTION_KIND_STUCK_TODO: ["stuck", "bad"],
  ATTENTION_KIND_ESCALATED_OBLIGATION: ["planning failed", "bad"],
  ATTENTION_KIND_FAILED_TIMER: ["timer failed", "bad"],
  ATTENTION_KIND_PROVIDER_FAULT: ["provider fault", "bad"],
  ATTENTION_KIND_BUDGET_SPENT: ["budget spent", "ask"],
  ATTENTION_KIND_UNREACHABLE_WITH_WORK: ["unreachable", "bad"],
  ATTENTION_KIND_STALE_CLAIM: ["stale claim", "ask"],
  ATTENTION_KIND_INVALID_SOURCE: ["invalid source", "bad"],
  ATTENTION_KIND_NO_PLANNER: ["no planner", "ask"],
  ATTENTION_KIND_UNRUNNABLE_CHECK: ["check cannot run", "bad"],
};

export function Needs({ goal, needs, pages }: { goal: string; needs: ListAttentionResponseJson; pages: Pages }) {
  const { attention, nextPageToken, count } = needs;
  return (
    <Panel title="Needs you" aside={count && <span class="counter">{capped(count)}</span>}>
      {attention ? (
        <ul class="rows needs">
          {attention.map((item) => (
            <li key={item.cause}>
              <Need goal={goal} item={item} />
            </li>
          ))}
        </ul>
      ) : (
        <Empty title="Nothing needs you">Questions, blocked todos and escalated amendments appear here.</Empty>
      )}
      <Pager pages={pages} next={nextPageToken} isEmptied={!attention} />
    </Panel>
  );
}

interface Props {
  goal: string;
  item: AttentionJson;
}

function Need({ goal, item }: Props) {
  const { kind = "ATTENTION_KIND_UNSPECIFIED", subject = "", text } = item;
  // A need that no gate covers is named by its scope, which has colons. No id has any.
  const isGate = kind === "ATTENTION_KIND_QUESTION" && !subject.includes(":");
  const isTodo = isGate || /_TODO$|_CLAIM$|_SOURCE$/.test(kind);
  const todo = useLive("TodoService/GetTodo", isTodo ? { goal, todo: subject } : null, true).data?.todo;
  const isBlocked = kind === "ATTENTION_KIND_BLOCKED_TODO" && todo;
  return (
    <article aria-label={subject}>
      <div class="line">
        <Badge label={KINDS[kind]} />
        {isTodo ? <TodoLink id={subject} /> : <span class="id">{subject}</span>}
        {todo?.author && <span class="muted">from {todo.author}</span>}
      </div>
      {kind !== "ATTENTION_KIND_AMENDMENT" && <h3>{isBlocked ? todo.title : text}</h3>}
      {isBlocked && <p class="prose clamp">{todo.block?.reason}</p>}
      {isGate && todo?.body && <p class="prose clamp">{todo.body}</p>}
      {todo?.gate && (
        <p class="muted">
          Holds up <Held goal={goal} id={subject} gate={todo.gate} />
        </p>
      )}
      {item.todo && (
        <p class="muted">
          Holds up <TodoLink id={item.todo} />
        </p>
      )}
      <Answer key={text} goal={goal} item={item} />
    </article>
  );
}

function Held({ goal, id, gate }: { goal: string; id: string; gate: GateJson }) {
  const held = useLive("DashboardService/ExplainTodo", { goal, todo: id }, true).data?.dependants;
  return (
    <>
      {held && (
        <>
          <TodoLinks ids={held.ids} all={held.count} />{" "}
        </>
      )}
      {reach(gate, !!held)}
    </>
  );
}

/** What a gate holds besides the todos that it names. */
export function reach({ scope, agent, global }: GateJson, isAside = false): string {
  const parts = [global && "everything", scope && `all that needs ${scope}`, agent && `all of ${agent}'s work`];
  const text = parts.filter(Boolean).join(", and ");
  return text && isAside ? `(${text})` : text;
}

function Answer({ goal, item: { kind, subject: id = "", todo = "", command } }: Props) {
  const isOwner = useIsOwner();
  switch (kind) {
    case "ATTENTION_KIND_QUESTION":
      return <AnswerGate goal={goal} id={id} />;
    case "ATTENTION_KIND_BLOCKED_TODO":
      return <Unblock goal={goal} id={id} />;
    case "ATTENTION_KIND_UNKNOWN_EFFECT":
      return <ResolveEffect goal={goal} id={id} />;
    case "ATTENTION_KIND_AMENDMENT":
      return <Proposal goal={goal} id={id} />;
    case "ATTENTION_KIND_UNREACHABLE_WITH_WORK":
      return <RevokeLease goal={goal} id={todo} />;
    case "ATTENTION_KIND_STALE_CLAIM":
      return <ReleaseClaim goal={goal} id={id} />;
    case "ATTENTION_KIND_ESCALATED_OBLIGATION":
      return <DismissObligation goal={goal} id={id} />;
    case "ATTENTION_KIND_BUDGET_SPENT":
      return isOwner ? <Command text={`rota goal budget --goal ${goal}`} /> : null;
    default:
      return isOwner && command ? <Command text={command} /> : null;
  }
}

function Proposal({ goal, id }: { goal: string; id: string }) {
  const proposal = useLive("AmendmentService/GetAmendment", { goal, proposal: id }, true).data?.amendment?.proposal;
  if (!proposal) return null;
  return (
    <>
      <h3>{proposal.proposer} proposes to change the goal</h3>
      {proposal.reason && <p class="muted">{capital(proposal.reason)}.</p>}
      <Changes amendment={proposal.amendment} />
      <AnswerProposal goal={goal} proposal={proposal} />
    </>
  );
}
