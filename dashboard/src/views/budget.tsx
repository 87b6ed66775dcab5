/** Turns, tokens and cost: against their limits, over time, by agent and by todo. */

import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { clock, compact, type Count, dollars, grouped, instant, millis, num, percent, span } from "../format";
import type { GetSpendingResponseJson, SpendJson, TallyJson } from "../gen/v1";
import { now, useLive } from "../live";
import { Bar, Empty, Loaded, Panel, Switch, When } from "../parts/basics";
import { linkToTodo } from "../route";
import { Axis } from "./timeline";

/** `spent` is a field of a tally; `limit` and `lifetime` are fields of a budget. A limit on turns counts those run. */
const MEASURES = {
  cost: { title: "Cost", spent: "costUsd", limit: "costUsd", lifetime: "lifetimeCostUsd", show: dollars },
  tokens: { title: "Tokens", spent: "tokens", limit: "tokens", lifetime: "lifetimeTokens", show: compact },
  turns: { title: "Turns run", spent: "attempts", limit: "turns", lifetime: "lifetimeTurns", show: grouped },
} as const;

type Measure = keyof typeof MEASURES;
const NAMES = Object.keys(MEASURES) as Measure[];

const amount = (tally: TallyJson | undefined, measure: Measure): number => num(tally?.[MEASURES[measure].spent]);

/** A young goal's few periods are not drawn as wide as the chart. */
const FEWEST_PERIODS = 12;

export function Budget({ goal }: { goal: string }) {
  const [[chosen, choose], [agent, setAgent]] = [useState<Measure | null>(null), useState("")];
  const live = useLive("DashboardService/GetSpending", { goal });
  const own = useLive("DashboardService/GetSpending", agent ? { goal, agent } : null);
  return (
    <Loaded live={live}>
      {({ spend = {}, agents = [], todos = [] }) => {
        // Plain commands report neither cost nor tokens.
        const measure = chosen ?? NAMES.find((name) => amount(spend.lifetime, name) > 0) ?? "cost";
        const options = (
          <div class="line wrap">
            <select
              aria-label="Whose spend"
              value={agent}
              onChange={({ currentTarget }) => setAgent(currentTarget.value)}
            >
              <option value="">All agents</option>
              {agents.map(({ agent }) => (
                <option key={agent} value={agent}>
                  {agent}
                </option>
              ))}
            </select>
            <Switch label="Measure" options={NAMES} chosen={measure} choose={choose} />
          </div>
        );
        return (
          <div class="stack">
            <div class="tiles three">
              {NAMES.map((name) => (
                <Limit spend={spend} measure={name} />
              ))}
            </div>
            <Panel title="Over time" aside={agents.length > 0 && options}>
              <Loaded live={agent ? own : live}>{(spending) => <Chart spending={spending} measure={measure} />}</Loaded>
            </Panel>
            <div class="split even">
              <Shares
                title="By agent"
                measure={measure}
                rows={agents.map(({ agent, spend }) => [agent, spend?.lifetime])}
              />
              <Shares
                title="By todo"
                measure={measure}
                rows={todos.map(({ todo, title, spent }) => [<a href={linkToTodo(todo)}>{title}</a>, spent])}
              />
            </div>
          </div>
        );
      }}
    </Loaded>
  );
}

function Limit({
  spend: { budget = {}, window, reserved, lifetime, freesAt },
  measure,
}: {
  spend: SpendJson;
  measure: Measure;
}) {
  const { title, limit: field, lifetime: forLife, show } = MEASURES[measure];
  const used = amount(window, measure);
  // A reservation holds its runs in `turns`, as a budget does.
  const held = num(reserved?.[field]);
  const limit = budget[field];
  const of = (limit: Count) => (limit === undefined ? "" : ` of ${show(limit)}`);
  const isTight = limit !== undefined && used + held >= 0.9 * num(limit);
  return (
    <div class="card tile">
      <span class="muted">
        {title} in the last {span(millis(budget.window))}
      </span>
      <strong>
        {show(used)}
        <small>{of(limit) || " with no limit"}</small>
      </strong>
      <Bar
        parts={
          limit === undefined
            ? []
            : [
                [used, isTight ? "bad" : "active"],
                [held, "quiet"],
              ]
        }
        whole={num(limit)}
      />
      <span class="muted foot">
        {show(amount(lifetime, measure))}
        {of(budget[forLife])} in all
        {measure === "turns" && `, ${grouped(lifetime?.turns)} delivered`}
        {held > 0 && ` · ${show(held)} reserved`}
        {isTight && freesAt && (
          <>
            {" "}
            · some frees <When time={freesAt} />
          </>
        )}
      </span>
    </div>
  );
}

function Chart({ spending: { periods, period }, measure }: { spending: GetSpendingResponseJson; measure: Measure }) {
  const [width, { show }, present] = [millis(period), MEASURES[measure], now.use()];
  if (!periods) return <Empty title="Nothing spent yet">Each turn's tokens and cost are counted when it ends.</Empty>;
  const bars = periods.map(({ endsAt, tally }) => ({ start: instant(endsAt) - width, value: amount(tally, measure) }));
  const [first, lastEnd] = [bars[0]?.start ?? 0, instant(periods.at(-1)?.endsAt)];
  // It ends now, unless that would squeeze an old run into the corner.
  const end = Math.max(lastEnd, Math.min(present, lastEnd + 60 * width));
  const range = Math.max(end - first, FEWEST_PERIODS * width);
  const top = Math.max(...bars.map(({ value }) => value));
  return (
    <figure class="chart">
      <div class="scale" aria-hidden="true">
        <span>{show(top)}</span>
        <span>{show(0)}</span>
      </div>
      <ul>
        {bars.map(({ start, value }) => {
          const label = `${clock(start, range)} to ${clock(start + width, range)}: ${show(value)}`;
          const style = {
            left: percent(start - end + range, range),
            width: percent(width, range),
            height: percent(value, top),
          };
          return <li key={start} title={label} aria-label={label} style={style} />;
        })}
      </ul>
      <span />
      <Axis from={end - range} range={range} />
      <figcaption class="muted">Each bar is {span(width)}, a sixtieth of the budget's window.</figcaption>
    </figure>
  );
}

interface SharesProps {
  title: string;
  measure: Measure;
  rows: [name: ComponentChildren, spent?: TallyJson][];
}

function Shares({ title, measure, rows }: SharesProps) {
  const sorted = rows.toSorted(([, a], [, b]) => amount(b, measure) - amount(a, measure));
  const most = amount(sorted[0]?.[1], measure);
  return (
    <Panel title={title} aside={rows.length >= 20 && <span class="muted">The 20 that cost most</span>}>
      {rows.length === 0 ? (
        <Empty title="Nothing spent yet">Those that cost most are listed here.</Empty>
      ) : (
        <table class="shares">
          <thead>
            <tr>
              <th>Name</th>
              {NAMES.map((name) => (
                <th>{MEASURES[name].title}</th>
              ))}
              <th>Delivered</th>
            </tr>
          </thead>
          <tbody>
            {sorted.map(([name, spent]) => (
              <tr>
                <td>
                  <div class="cut">{name}</div>
                  <Bar parts={[[amount(spent, measure), "active"]]} whole={most} />
                </td>
                {NAMES.map((name) => (
                  <td class={name === measure ? "" : "muted"}>{MEASURES[name].show(amount(spent, name))}</td>
                ))}
                <td class="muted">{grouped(spent?.turns)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Panel>
  );
}
