/** Who is there, what each is doing, and when it next wakes. */

import { dollars, grouped, millis, span, words } from "../format";
import type { CoverageGapJson, GetVisionResponseJson, MemberJson, PeerJson } from "../gen/v1";
import { type Label, turnsInWords } from "../labels";
import { useLive } from "../live";
import { Badge, Empty, Facts, Loaded, Panel, TodoLink, TodoLinks, When } from "../parts/basics";
import { Pager, usePages } from "../parts/pages";
import { linkToTurn } from "../route";
import { Timeline } from "./timeline";
import { turnTitle } from "./turn";

const GAPS: Partial<Record<CoverageGapJson, Label>> = {
  COVERAGE_GAP_NO_PROVIDER: ["not connected", "quiet"],
  COVERAGE_GAP_UNCLASSIFIED: ["unknown", "quiet"],
  COVERAGE_GAP_ON_TIMER: ["on a timer", "ready"],
  COVERAGE_GAP_LEFT: ["left", "quiet"],
  COVERAGE_GAP_LOST: ["unreachable", "bad"],
};

function presenceLabel({ gap, presence }: PeerJson): Label {
  const state = words(presence?.state, "PRESENCE_STATE");
  return (gap && GAPS[gap]) ?? [state, state === "working" ? "active" : state === "blocked" ? "ask" : "ready"];
}

export function Agents({ goal }: { goal: string }) {
  const pages = usePages(12);
  return (
    <Loaded live={useLive("DashboardService/ListTeam", { goal, page: pages.page })}>
      {({ members, nextPageToken, count: all }) => (
        <div class="stack">
          {members ? (
            <section aria-label="Agents">
              <div class="cards">
                {members.map((member) => (
                  <Member key={member.peer?.agent} member={member} />
                ))}
              </div>
            </section>
          ) : (
            <Panel title="Agents">
              <Empty title="No agents yet" command="rota up plan.toml">
                Add an <code>[[agent]]</code> with a <code>host</code> or a <code>command</code> to the plan, then start
                it.
              </Empty>
            </Panel>
          )}
          {(nextPageToken || pages.trail.length > 0) && (
            <div class="line">
              <span class="muted grow">{grouped(all)} agents</span>
              <Pager pages={pages} next={nextPageToken} isEmptied={!members} />
            </div>
          )}
          <Timeline
            goal={goal}
            open={members?.flatMap(({ turn, peer }) => (turn ? [{ turn, title: peer?.title }] : [])) ?? []}
          />
        </div>
      )}
    </Loaded>
  );
}

function Member({ member }: { member: MemberJson }) {
  const { peer = {}, status, turn, vision } = member;
  const [{ agent, lease, claims, presence }, spent] = [peer, status?.spend?.lifetime];
  return (
    <article class="card member" aria-label={agent}>
      <div class="line">
        <h2 class="grow cut">{agent}</h2>
        <span class="muted">
          <When time={presence?.observedAt} bare />
        </span>
        <Badge label={presenceLabel(peer)} />
      </div>
      <Facts
        of={{
          Turn: turn && (
            <>
              <a href={linkToTurn(turn.id)}>{turnTitle(turn, peer.title)}</a>, for <When time={turn.begunAt} bare />
            </>
          ),
          Now: !turn && status?.decision?.why,
          Lease: lease && (
            <>
              {turn?.obligation ? turn.obligation : <TodoLink id={lease.fence?.todo} />}, epoch {lease.fence?.epoch},
              expires <When time={lease.expiresAt} />
            </>
          ),
          Claims: claims && <TodoLinks ids={claims} />,
          "Next wake": <NextWake member={member} />,
          Spent: `${turnsInWords(spent)} · ${dollars(spent?.costUsd)}`,
          Vision: vision?.vision ? <Vision of={vision} /> : <span class="muted">none written</span>,
        }}
      />
    </article>
  );
}

function NextWake({ member: { peer, status, turn } }: { member: MemberJson }) {
  const { action, stopReason, wakeAt, deadline } = status?.decision?.hint ?? {};
  if (turn) return <>when this turn ends</>;
  if (action === "HINT_ACTION_STOP")
    return (
      <>none: {stopReason === "STOP_REASON_TERMINAL" ? "the goal is complete" : words(stopReason, "STOP_REASON")}</>
    );
  if (peer?.wakesEvery) return <>its timer fires every {span(millis(peer.wakesEvery))}</>;
  if (action === "HINT_ACTION_RUN_NOW") return <>due now</>;
  // A connected agent is sent its work at once, so the hint's interval says nothing of it.
  if (!peer?.gap)
    return (
      <>
        as soon as there is work
        {deadline && (
          <>
            , or <When time={deadline} />
          </>
        )}
      </>
    );
  return (
    <>
      due <When time={wakeAt} />, but no timer is set
    </>
  );
}

function Vision({ of: { vision = {}, stage, checkpointMissing } }: { of: GetVisionResponseJson }) {
  return (
    <details>
      <summary>{vision.summary ?? words(stage, "VISION_STAGE")}</summary>
      <Facts
        of={{
          Stage: words(stage, "VISION_STAGE") + (checkpointMissing ? "; owes a checkpoint" : ""),
          Scope: vision.scope,
          "Done when": vision.acceptance,
          "Replan because": vision.replanTrigger,
          "Closed by": vision.closedBy,
        }}
      />
    </details>
  );
}
