/** Proposals to change the goal, and who has adopted those that committed. */

import { words } from "../format";
import type { AmendmentJson, AmendmentStatusJson, ConditionJson, ProposalStateJson, TodoSpecJson } from "../gen/v1";
import type { Tone } from "../labels";
import { useLive } from "../live";
import { Badge, bullets, Empty, evidence, Facts, Loaded, names, Panel, TodoLinks, When } from "../parts/basics";
import { Pager, usePages } from "../parts/pages";
import { AnswerProposal } from "./answers";

const TONES: Partial<Record<ProposalStateJson, Tone>> = {
  PROPOSAL_STATE_VERIFYING: "active",
  PROPOSAL_STATE_APPROVED: "ready",
  PROPOSAL_STATE_ESCALATED: "ask",
  PROPOSAL_STATE_BLOCKED: "bad",
  PROPOSAL_STATE_COMMITTED: "good",
};

const withNotes = (text = "", notes: unknown[]): string =>
  notes.some(Boolean) ? `${text} (${notes.filter(Boolean).join("; ")})` : text;

export const describeCondition = ({ id, text, check, optional, amendable }: ConditionJson): string =>
  withNotes(`${id}: ${text}`, [check && `check ${check}`, optional && "optional", amendable && "amendable"]);

export const describeTodo = ({ title, body, after, writes, needs, check }: TodoSpecJson = {}): string =>
  withNotes(title, [
    body,
    after && `after ${after.join(", ")}`,
    writes && `writes ${writes.join(", ")}`,
    needs && `needs ${needs.join(", ")}`,
    check && `check ${check}`,
  ]);

export function Amendments({ goal, isFrozen }: { goal: string; isFrozen: boolean }) {
  const pages = usePages(5);
  return (
    <Panel title="Amendments">
      <Loaded live={useLive("AmendmentService/ListAmendments", { goal, page: pages.page })}>
        {({ amendments, nextPageToken }) => (
          <>
            {amendments ? (
              <ul class="rows">
                {amendments.map((one) => (
                  <Amendment key={one.proposal?.id} goal={goal} status={one} />
                ))}
              </ul>
            ) : (
              <Empty title="No amendments">
                {isFrozen
                  ? "Agents may propose changes within the frozen intent."
                  : "Agents can propose changes once the intent is frozen."}
              </Empty>
            )}
            <Pager pages={pages} next={nextPageToken} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

function Amendment({
  goal,
  status: { proposal = {}, adopted, notAdopted },
}: {
  goal: string;
  status: AmendmentStatusJson;
}) {
  const { id, proposer, proposedAt, state, reason, review, receipt } = proposal;
  return (
    <li class="body">
      <div class="line">
        <h3>{id}</h3>
        <span class="muted grow">
          from {proposer}, <When time={proposedAt} />
        </span>
        <Badge label={[words(state, "PROPOSAL_STATE"), (state && TONES[state]) ?? "quiet"]} />
      </div>
      <Changes amendment={proposal.amendment} />
      <Facts
        of={{
          Why: reason,
          Review: review && `${review.verifier} ${review.approve ? "approved" : "rejected"}: ${review.reason}`,
          Became: receipt && `revision ${receipt.after?.revision}`,
          "Adopted by": names(adopted),
          "Yet to adopt": names(notAdopted),
        }}
      />
      <AnswerProposal goal={goal} proposal={proposal} />
    </li>
  );
}

/** The proposer's own account comes first, and then all that would in fact change. */
export function Changes({ amendment = {} }: { amendment?: AmendmentJson }) {
  return (
    <Facts
      of={{
        Changes: amendment.changed?.join(" "),
        Stops: amendment.stopped?.join(" "),
        Keeps: amendment.retained?.join(" "),
        "New objective": amendment.objective,
        "Sets acceptance": bullets(amendment.acceptance?.map(describeCondition)),
        "Drops acceptance": amendment.dropAcceptance?.join(", "),
        "Adds non-goals": bullets(amendment.addNonGoals),
        "Drops non-goals": bullets(amendment.dropNonGoals),
        "Gains writes": amendment.addPermissions && <code>{amendment.addPermissions.join(", ")}</code>,
        "Drops stops": bullets(amendment.dropStopConditions),
        "Adds template": amendment.template,
        "Adds todos": bullets(amendment.todos?.map((todo) => describeTodo(todo))),
        "Adds order": bullets(amendment.dependencies?.map(({ todo, after }) => `${todo} after ${after}`)),
        Reorders: bullets(amendment.reorder?.map(({ todo, priority }) => `${todo} to ${words(priority, "PRIORITY")}`)),
        Affects: amendment.affectedTodos && <TodoLinks ids={amendment.affectedTodos} />,
        Evidence: evidence(amendment.evidence),
      }}
    />
  );
}
