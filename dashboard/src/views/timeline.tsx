/** The latest turns: when each ran, and how far its settlement came. */

import { clock, dollars, instant, percent, span } from "../format";
import type { ListTurnsResponse_RowJson as Row } from "../gen/v1";
import { turnLabel } from "../labels";
import { now, useLive } from "../live";
import { Badge, Empty, Loaded, Panel, When } from "../parts/basics";
import { Pager, usePages } from "../parts/pages";
import { linkToTurn } from "../route";
import { PhasePips, PHASES, turnTitle } from "./turn";

/** `open` has turns that may have begun too long ago to be among the latest. */
export function Timeline({ goal, open }: { goal: string; open: Row[] }) {
  const pages = usePages(25);
  return (
    <Panel title="Turns">
      <Loaded live={useLive("DashboardService/ListTurns", { goal, page: pages.page })}>
        {({ turns = [], nextPageToken }) => {
          const older = open.filter(({ turn }) => !pages.page.token && !turns.some((row) => row.turn?.id === turn?.id));
          const rows = [...turns, ...older];
          return (
            <>
              {rows.length === 0 ? (
                <Empty title={nextPageToken ? "No turn began lately" : "No turns yet"}>
                  A turn is one piece of work by one agent. Each appears here as it begins.
                </Empty>
              ) : (
                <>
                  <Lanes rows={rows} />
                  <ul class="rows">
                    {rows.map((row) => (
                      <TurnRow key={row.turn?.id} row={row} />
                    ))}
                  </ul>
                  <p class="muted body">
                    The marks are a turn's phases: {PHASES.map(([, name]) => name.toLowerCase()).join(", ")}.
                  </p>
                </>
              )}
              <Pager pages={pages} next={nextPageToken} />
            </>
          );
        }}
      </Loaded>
    </Panel>
  );
}

/** For the pointer only: the list below has the same turns. */
function Lanes({ rows }: { rows: Row[] }) {
  const present = now.use();
  const bars = rows.map(({ turn = {}, title }) => {
    const start = instant(turn.begunAt);
    return { turn, title, start, end: instant(turn.settlement?.time) || Math.max(start, present) };
  });
  const from = Math.min(...bars.map(({ start }) => start));
  const range = Math.max(1_000, ...bars.map(({ end }) => end - from));
  return (
    <div class="lanes" aria-hidden="true">
      {[...new Set(bars.map(({ turn }) => turn.agent))].sort().map((agent) => (
        <div key={agent}>
          <span class="cut">{agent}</span>
          <div class="lane">
            {bars
              .filter(({ turn }) => turn.agent === agent)
              .map(({ turn, title, start, end }) => (
                <a
                  key={turn.id}
                  class={turnLabel(turn)[1]}
                  href={linkToTurn(turn.id)}
                  tabIndex={-1}
                  title={`${turnTitle(turn, title)}: ${turnLabel(turn)[0]}, ${span(end - start)}`}
                  style={{ left: percent(start - from, range), width: percent(end - start, range) }}
                >
                  <span>{turn.todo ?? turnTitle(turn)}</span>
                </a>
              ))}
          </div>
        </div>
      ))}
      <div>
        <span />
        <Axis from={from} range={range} />
      </div>
    </div>
  );
}

export const Axis = ({ from, range }: { from: number; range: number }) => (
  <div class="axis">
    {[0, 0.5, 1].map((part) => (
      <span>{clock(from + part * range, range)}</span>
    ))}
  </div>
);

function TurnRow({ row: { turn = {}, title } }: { row: Row }) {
  const { id, agent, begunAt, settlement } = turn;
  return (
    <li>
      <a class="turn-row" href={linkToTurn(id)}>
        <strong class="cut">{agent}</strong>
        <span class="cut title">{turnTitle(turn, title)}</span>
        <span class="muted end wide">
          <When time={begunAt} />
        </span>
        <span class="muted end wide">{settlement && dollars(settlement.charged?.costUsd)}</span>
        <PhasePips turn={turn} />
        <Badge label={turnLabel(turn)} />
      </a>
    </li>
  );
}
