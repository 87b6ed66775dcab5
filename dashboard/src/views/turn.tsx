/** One turn, and its settlement phases. */

import { capital, compact, count, dollars, instant, span, words } from "../format";
import type { CheckReceiptJson, PhaseJson, TurnJson } from "../gen/v1";
import { type Label, turnLabel } from "../labels";
import { useLive } from "../live";
import { Badge, evidence, Facts, Loaded, TodoLink, When } from "../parts/basics";

export const PHASES: [PhaseJson, string][] = [
  ["PHASE_HOST_EXECUTE", "Handed to the host"],
  ["PHASE_TYPED_RESULT", "Result received"],
  ["PHASE_VALIDATION", "Validated"],
  ["PHASE_WRITEBACK", "Written back"],
  ["PHASE_SPEND", "Charged"],
  ["PHASE_SCHEDULER_APPLY", "Next wake set"],
  ["PHASE_SCHEDULER_ACK", "Wake acknowledged"],
];

function phaseLabel({ phases }: TurnJson, phase: PhaseJson): Label {
  const receipt = phases?.findLast((receipt) => receipt.phase === phase);
  return !receipt ? ["not reached", "quiet"] : receipt.failed ? ["failed", "bad"] : ["passed", "good"];
}

export function turnTitle({ action, todo, obligation }: TurnJson, title = todo): string {
  return obligation ? capital(words(action, "ACTION")) + (title ? `: ${title}` : "") : (title ?? "");
}

export function PhasePips({ turn }: { turn: TurnJson }) {
  const labelled = PHASES.map(([phase, name]) => [name, ...phaseLabel(turn, phase)]);
  const [name, text] = labelled.findLast(([, , tone]) => tone !== "quiet") ?? [];
  return (
    <span class="pips" role="img" aria-label={`${name}: ${text}`}>
      {labelled.map(([name, text, tone]) => (
        <i class={tone} title={`${name}: ${text}`} />
      ))}
    </span>
  );
}

function checkVerdict({ passed, flaky }: CheckReceiptJson): string {
  if (!passed) return "failed";
  return flaky ? "failed, and passed when it was run again" : "passed";
}

export function TurnDetails({ goal, id }: { goal: string; id: string }) {
  return (
    <Loaded live={useLive("TurnService/GetTurn", { goal, turn: id })}>
      {({ turn = {} }) => {
        const { agent, todo, result, settlement, check, begunAt, earlierRuns } = turn;
        return (
          <>
            <h2 tabIndex={-1}>
              {agent}'s turn on {turnTitle(turn)}
            </h2>
            <div class="line">
              <Badge label={turnLabel(turn)} />
            </div>
            {result?.summary && <p class="prose">{result.summary}</p>}
            <Facts
              of={{
                Todo: todo && <TodoLink id={todo} />,
                Began: <When time={begunAt} />,
                Took: settlement && span(instant(settlement.time) - instant(begunAt)),
                Failure: settlement?.failure,
                "Next step": result?.nextStep,
                Evidence: evidence(result?.evidence),
                Check: check && `${check.check?.name} ${checkVerdict(check)}`,
                Reruns: earlierRuns?.attempts && `The agent was run again ${count(earlierRuns.attempts, "time")}`,
                Added: settlement?.created?.join(", "),
                Charged:
                  settlement &&
                  `${compact(settlement.charged?.tokens)} tokens · ${dollars(settlement.charged?.costUsd)}`,
                Epoch: turn.epoch,
                Log: turn.log && <code>{turn.log}</code>,
              }}
            />
            {check?.output && <pre>{check.output}</pre>}
            <h3>Settlement</h3>
            <ol class="phases">
              {PHASES.map(([phase, name]) => {
                const [text, tone] = phaseLabel(turn, phase);
                return (
                  <li class="line">
                    <span class={`dot ${tone}`} />
                    <span class="grow">{name}</span>
                    <span class="muted">{text}</span>
                  </li>
                );
              })}
            </ol>
          </>
        );
      }}
    </Loaded>
  );
}
