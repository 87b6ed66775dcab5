/** What needs you, what is running, what it cost, and whether the goal is closer. */

import { capital, capped, compact, count, dollars, grouped, num } from "../format";
import type { GetStatusResponseJson, ListAttentionResponseJson, ListTeamResponseJson } from "../gen/v1";
import { progressParts, turnLabel, turnsInWords } from "../labels";
import { useLive } from "../live";
import { Badge, doneOfAll, Empty, Loaded, Panel, type Parent, ProgressBar, When } from "../parts/basics";
import type { Pages } from "../parts/pages";
import { linkTo, linkToTodo, linkToTurn } from "../route";
import { Needs } from "./needs";
import { Since } from "./since";
import { turnTitle } from "./turn";

const SHOWN = 6;

interface Props {
  goal: string;
  status: GetStatusResponseJson;
}

export function Overview({ goal, status, needs, pages }: Props & { needs: ListAttentionResponseJson; pages: Pages }) {
  const working = useLive("DashboardService/ListTeam", { goal, working: true, page: { size: SHOWN } });
  const { progress, spend, route } = status;
  const [waiting, spent] = [num(needs.count), spend?.lifetime];
  return (
    <>
      <Since status={status} />
      <div class="tiles">
        <Tile title="Needs you" figure={capped(waiting)} tone={waiting ? "ask" : ""}>
          {waiting
            ? `${count(num(progress?.gated) + num(progress?.blocked) + num(progress?.held), "todo")} held up`
            : "All clear"}
        </Tile>
        <Tile title="Running" figure={grouped(progress?.running)} href={linkTo(goal, "agents")}>
          {grouped(progress?.ready)} ready · {count(status.agentCount, "agent")}
        </Tile>
        <Tile title="Spent" figure={dollars(spent?.costUsd)} href={linkTo(goal, "budget")}>
          {turnsInWords(spent)} · {compact(spent?.tokens)} tokens
        </Tile>
        <Tile title="Done" figure={doneOfAll(progress)} href={linkTo(goal, "work")}>
          <ProgressBar progress={progress} />
        </Tile>
      </div>
      <div class="split">
        <div class="stack">
          <Needs goal={goal} needs={needs} pages={pages} />
          {!waiting && <Latest goal={goal} />}
        </div>
        <div class="stack">
          <Panel title="Running now">
            <Loaded live={working}>{(team) => <Running goal={goal} status={status} team={team} />}</Loaded>
          </Panel>
          <Panel
            title="Towards the goal"
            aside={
              route?.required && (
                <a href={linkTo(goal, "goal")}>
                  {num(route.passed)} of {count(route.required, "requirement")} met
                </a>
              )
            }
          >
            <Towards status={status} />
          </Panel>
          {waiting > 0 && <Latest goal={goal} />}
        </div>
      </div>
    </>
  );
}

function Tile({
  title,
  figure,
  tone = "",
  href,
  children,
}: Parent & Record<"title" | "figure", string> & { tone?: string; href?: string }) {
  const Tag = href ? "a" : "div";
  return (
    <Tag class={`card tile ${tone}`} href={href}>
      <span class="muted">{title}</span>
      <strong>{figure}</strong>
      <span class="muted foot">{children}</span>
    </Tag>
  );
}

function Running({ goal, status, team: { members, count: all } }: Props & { team: ListTeamResponseJson }) {
  if (!members) return <Idle status={status} />;
  return (
    <ul class="rows">
      {members.map(({ peer, turn }) => (
        <li key={peer?.agent}>
          <a class="line" href={turn?.obligation ? linkToTurn(turn.id) : linkToTodo(peer?.lease?.fence?.todo)}>
            <span class="dot active" />
            <strong class="who">{peer?.agent}</strong>
            <span class="grow cut">{turn ? turnTitle(turn, peer?.title) : peer?.title}</span>
            <span class="muted">{turn ? <When time={turn.begunAt} bare /> : "by hand"}</span>
          </a>
        </li>
      ))}
      {num(all) > members.length && (
        <li>
          <a class="line muted" href={linkTo(goal, "agents")}>
            and {grouped(num(all) - members.length)} more
          </a>
        </li>
      )}
    </ul>
  );
}

function Idle({ status: { agents, outlook } }: { status: GetStatusResponseJson }) {
  const title = "Nothing is running";
  if (outlook === "OUTLOOK_COMPLETE") return <Empty title={title}>The goal is complete.</Empty>;
  if (!agents) {
    return (
      <Empty title={title} command="rota up plan.toml">
        This goal has no agents. Add an <code>[[agent]]</code> to its plan, then start it.
      </Empty>
    );
  }
  const due = agents.find(({ decision }) => decision?.agent?.mustAttempt);
  if (!due)
    return (
      <Empty title={title}>
        {agents[0]?.agent?.id}: {agents[0]?.decision?.why}.
      </Empty>
    );
  return (
    <Empty title={title} command="rota up plan.toml">
      There is work for {due.agent?.id}, who has not asked for a turn. Are the agents started?
    </Empty>
  );
}

function Towards({ status: { progress, route } }: { status: GetStatusResponseJson }) {
  const parts = progressParts(progress).filter(([amount]) => amount > 0);
  const [first = "", ...rest] = route?.keepsOpen ?? [];
  return (
    <div class="body">
      {parts.length > 0 && (
        <ul class="legend">
          {parts.map(([amount, text, tone]) => (
            <li>
              <span class={`dot ${tone}`} /> {grouped(amount)} {text}
              {text === "done" && progress?.unverified && ` (${grouped(progress.unverified)} unverified)`}
            </li>
          ))}
        </ul>
      )}
      <p class="muted clamp">{first ? `${[capital(first), ...rest].join("; ")}.` : "Nothing keeps it open."}</p>
    </div>
  );
}

function Latest({ goal }: { goal: string }) {
  const turns = useLive("DashboardService/ListTurns", { goal, page: { size: 3 * SHOWN } }).data?.turns ?? [];
  const ended = turns
    .filter(({ turn }) => turn?.settlement)
    .sort((a, b) => num(b.turn?.settlement?.position) - num(a.turn?.settlement?.position))
    .slice(0, SHOWN);
  if (ended.length === 0) return null;
  return (
    <Panel title="Latest results" aside={<a href={linkTo(goal, "agents")}>All turns</a>}>
      <ul class="rows">
        {ended.map(({ turn = {}, title }) => (
          <li key={turn.id}>
            <a href={linkToTurn(turn.id)}>
              <div class="line">
                <span class="grow cut">{turnTitle(turn, title)}</span>
                <Badge label={turnLabel(turn)} />
              </div>
              <div class="line muted">
                <span class="grow cut">
                  {turn.agent}: {turn.settlement?.failure ?? turn.result?.summary}
                </span>
                <When time={turn.settlement?.time} />
              </div>
            </a>
          </li>
        ))}
      </ul>
    </Panel>
  );
}
