/** What the owner can say to each thing that waits for them. Each choice is one ordinary command. */

import { command } from "../actions";
import type { EffectStateJson, ProposalJson, TodoChangeJson, VerdictJson } from "../gen/v1";
import { type Choice, Controls } from "../parts/controls";

interface About {
  goal: string;
  id: string;
}

export function AnswerGate({ goal, id }: About) {
  const choice = (label: string, verdict: VerdictJson, done: string): Choice => {
    const resumeWhen = verdict === "VERDICT_DEFER" ? { delay: "86400s" } : undefined;
    return {
      label,
      command: (note) => command("TodoService/AnswerGate", { goal, gate: id, verdict, note, resumeWhen }, done),
    };
  };
  const choices = [
    { ...choice("Approve", "VERDICT_APPROVE", `Approved ${id}.`), isPrimary: true },
    choice("Reject", "VERDICT_REJECT", `Rejected ${id}.`),
    choice("Ask tomorrow", "VERDICT_DEFER", `Put off ${id} for a day.`),
  ];
  return <Controls topic={`${goal} todo ${id}`} note="Note for the agent (optional)" choices={choices} />;
}

export function Unblock({ goal, id }: About) {
  const change = (change: TodoChangeJson, done: string) =>
    command("TodoService/ChangeTodo", { goal, change: { todo: id, ...change } }, done);
  const choices: Choice[] = [
    { label: "Reopen", isPrimary: true, command: () => change({ reopen: {} }, `Reopened ${id}.`) },
    {
      label: "Replace",
      asks: "What should be done instead?",
      command: (title) => change({ supersede: { successors: [{ title }] } }, `Replaced ${id}.`),
    },
    { label: "Give up", asks: "Why is it given up?", command: (close) => change({ close }, `Closed ${id}.`) },
  ];
  return <Controls topic={`${goal} todo ${id}`} choices={choices} />;
}

export function ResolveEffect({ goal, id }: About) {
  const choice = (label: string, state: EffectStateJson, done: string): Choice => ({
    label,
    command: () => command("TurnService/ResolveEffect", { goal, ref: id, state }, done),
  });
  const choices = [
    choice("It happened", "EFFECT_STATE_COMMITTED", `Recorded that ${id} happened.`),
    choice("It did not happen", "EFFECT_STATE_ABSENT", `Recorded that ${id} did not happen.`),
  ];
  return <Controls topic={`${goal} effect ${id}`} choices={choices} />;
}

export function AnswerProposal({ goal, proposal: { id, digest, state } }: { goal: string; proposal: ProposalJson }) {
  const review = (label: string, approve: boolean, done: string): Choice => ({
    label,
    isPrimary: approve,
    asks: "Your reason, for the record",
    command: (reason) =>
      command("AmendmentService/VerifyAmendment", { goal, proposal: id, review: { approve, reason, digest } }, done),
  });
  const [approve, reject] = [review("Approve", true, `Approved ${id}.`), review("Reject", false, `Rejected ${id}.`)];
  const commit: Choice = {
    label: "Commit",
    isPrimary: true,
    command: () => command("AmendmentService/CommitAmendment", { goal, proposal: id, digest }, `Sent ${id} to commit.`),
  };
  const choices = {
    PROPOSAL_STATE_ESCALATED: [approve, reject],
    PROPOSAL_STATE_VERIFYING: [approve, reject],
    PROPOSAL_STATE_APPROVED: [commit, reject],
    PROPOSAL_STATE_BLOCKED: [reject],
  }[state as string];
  return choices ? <Controls topic={`${goal} proposal ${id}`} choices={choices} /> : null;
}

export function RevokeLease({ goal, id }: About) {
  const revoke = () => command("LeaseService/RevokeLease", { goal, todo: id }, `Revoked the lease on ${id}.`);
  return <Controls topic={`${goal} todo ${id}`} choices={[{ label: "Revoke the lease", command: revoke }]} />;
}

export function ReleaseClaim({ goal, id }: About) {
  const release = () => command("TodoService/ClaimTodo", { goal, todo: id, release: true }, `Released ${id}.`);
  return <Controls topic={`${goal} todo ${id}`} choices={[{ label: "Release the claim", command: release }]} />;
}

export function DismissObligation({ goal, id }: About) {
  const dismiss = () =>
    command(
      "VisionService/DismissObligation",
      { goal, obligation: id },
      "Dismissed. If its cause still holds, agents try again.",
    );
  return <Controls topic={`${goal} obligation ${id}`} choices={[{ label: "Dismiss", command: dismiss }]} />;
}
