/** The word and the colour for each state that the daemon reports. */

import { count, grouped, num, words } from "./format";
import type {
  CardJson,
  ClosingJson,
  GoalStateJson,
  OutlookJson,
  ProgressJson,
  StandingJson,
  TallyJson,
  TurnJson,
} from "./gen/v1";

export type Tone = "good" | "active" | "ask" | "bad" | "ready" | "quiet";
export type Label = [text: string, tone: Tone];

const STANDING_TONES: Partial<Record<StandingJson, Tone>> = {
  STANDING_READY: "ready",
  STANDING_DUE: "ready",
  STANDING_CANDIDATE: "ready",
  STANDING_RUNNING: "active",
  STANDING_GATED: "ask",
  STANDING_ASKING: "ask",
  STANDING_BLOCKED: "bad",
  STANDING_HELD: "bad",
};

export function todoLabel(todo: CardJson & ClosingJson): Label {
  const { standing = "STANDING_UNSPECIFIED", outcome, verified, flaky, leftBranch } = todo;
  if (standing === "STANDING_ASKING") return ["question", "ask"];
  if (leftBranch) return ["left the branch", "bad"];
  if (flaky) return ["verified, flaky", "good"];
  if (outcome === "OUTCOME_COMPLETED") return [verified ? "verified" : "done, unverified", "good"];
  if (outcome) return [words(outcome, "OUTCOME"), outcome === "OUTCOME_APPROVED" ? "good" : "quiet"];
  return [words(standing, "STANDING"), STANDING_TONES[standing] ?? "quiet"];
}

export function goalLabel(state?: GoalStateJson, outlook?: OutlookJson): Label {
  if (state === "GOAL_STATE_STOPPED") return ["stopped", "bad"];
  if (outlook === "OUTLOOK_COMPLETE") return ["complete", "good"];
  return outlook === "OUTLOOK_BUSY" ? ["busy", "active"] : ["idle", "quiet"];
}

export function turnLabel({ state, result, settlement }: TurnJson): Label {
  // The work did not fail in these two: its todo was changed or held up meanwhile.
  if (settlement?.reason === "REASON_TERMS_CHANGED") return ["todo changed", "quiet"];
  if (settlement?.reason === "REASON_NOT_SELECTABLE") return ["had to wait", "quiet"];
  if (state === "TURN_STATE_FAILED" || state === "TURN_STATE_ABANDONED") return [words(state, "TURN_STATE"), "bad"];
  if (state !== "TURN_STATE_SETTLED") return [words(state, "TURN_STATE"), "active"];
  const asks = result?.kind === "RESULT_KIND_NEEDS_USER" || result?.kind === "RESULT_KIND_BLOCKED";
  return [words(result?.kind, "RESULT_KIND"), asks ? "ask" : "good"];
}

/** As in `rota status`. Every run of an agent is paid for, and only some deliver a result. */
export function turnsInWords({ attempts, turns }: TallyJson = {}): string {
  return `${count(attempts, "turn")} run, ${grouped(turns)} delivered`;
}

/** The todos that count towards a goal, as in `rota status`. The first part is those that are done. */
export function progressParts(progress: ProgressJson = {}): [count: number, ...Label][] {
  return [
    [num(progress.verified) + num(progress.unverified), "done", "good"],
    [num(progress.running), "running", "active"],
    [num(progress.ready), "ready", "ready"],
    [num(progress.gated), "gated", "ask"],
    [num(progress.blocked), "blocked", "bad"],
    [num(progress.held), "held", "bad"],
    [num(progress.leftBranch), "no longer on the branch", "bad"],
    [num(progress.retrying), "retrying", "quiet"],
    [num(progress.waiting), "waiting", "quiet"],
    [num(progress.deferred), "deferred", "quiet"],
  ];
}
