/** The todos, as a graph, a board or a list. */

import { useState } from "preact/hooks";
import { capital, compact, dollars, grouped, sum, words } from "../format";
import type { CardJson, GetStatusResponseJson, StandingJson, TodoStatusJson } from "../gen/v1";
import { todoLabel, type Tone } from "../labels";
import { useLive } from "../live";
import { Badge, Empty, Loaded, Panel, Switch } from "../parts/basics";
import { Pager, usePages } from "../parts/pages";
import { go, linkToTodo, route } from "../route";
import { Graph } from "./graph";

const MODES = ["graph", "board", "list"] as const;

/** What needs a person comes first, since a phone shows only the first. */
const COLUMNS: [title: string, Tone, ...StandingJson[]][] = [
  ["Held up", "ask", "STANDING_ASKING", "STANDING_BLOCKED", "STANDING_HELD", "STANDING_GATED"],
  ["Running", "active", "STANDING_RUNNING"],
  ["Ready", "ready", "STANDING_READY", "STANDING_DUE", "STANDING_CANDIDATE"],
  ["Waiting", "quiet", "STANDING_RETRYING", "STANDING_WAITING", "STANDING_DEFERRED", "STANDING_WATCHING"],
  ["Done", "good", "STANDING_DONE"],
];

export function Work({ goal, status }: { goal: string; status?: GetStatusResponseJson }) {
  const { mode: named, around } = route.use();
  const mode = MODES.find((mode) => mode === named) ?? "graph";
  if (status && Object.keys(status.progress ?? {}).length === 0 && !status.attention) {
    return (
      <Panel title="Work">
        <Empty title="No todos yet" command={`rota todo add "The first thing to do" --goal ${goal}`}>
          Agents that plan add their own. You can add one in the plan, or from a terminal.
        </Empty>
      </Panel>
    );
  }
  return (
    <>
      <div class="toolbar">
        <Switch label="Show as" options={MODES} chosen={mode} choose={(mode) => go({ mode, around: "" })} />
        <input
          type="search"
          aria-label="Open a todo by its id"
          placeholder="Go to an id"
          onKeyDown={(event) => {
            if (event.key !== "Enter") return;
            // Or the same press would go on to the sheet's Close button.
            event.preventDefault();
            go({ todo: event.currentTarget.value.trim() });
          }}
        />
      </div>
      {mode === "graph" && <Graph key={around} goal={goal} around={around} />}
      {mode === "board" && <Board goal={goal} />}
      {mode === "list" && <List goal={goal} />}
    </>
  );
}

function Board({ goal }: { goal: string }) {
  return (
    <Loaded live={useLive("DashboardService/GetBoard", { goal })}>
      {({ columns = [] }) => (
        <div class="board">
          {COLUMNS.map(([title, tone, ...standings]) => {
            const own = standings.flatMap((of) => columns.filter(({ standing }) => standing === of));
            const [cards, all] = [own.flatMap(({ cards = [] }) => cards), sum(own.map(({ count }) => count))];
            return (
              <section aria-label={title}>
                <h2 class="line">
                  <span class={`dot ${tone}`} /> {title} <span class="muted">{grouped(all)}</span>
                </h2>
                {cards.map((card) => (
                  <BoardCard key={card.todo} card={card} />
                ))}
                {all > cards.length && (
                  <button class="plain" onClick={() => go({ mode: "list" })}>
                    and {grouped(all - cards.length)} more
                  </button>
                )}
              </section>
            );
          })}
        </div>
      )}
    </Loaded>
  );
}

const SELF_EVIDENT: unknown[] = ["STANDING_READY", "STANDING_RUNNING", "STANDING_DONE", "STANDING_ASKING"];

function BoardCard({ card }: { card: CardJson }) {
  const { todo, title, why, standing, agent, priority } = card;
  return (
    <a class="card todo" href={linkToTodo(todo)}>
      <span class="line">
        <span class="id grow cut">{todo}</span>
        {priority !== "PRIORITY_P2" && <span class="muted">{words(priority, "PRIORITY").toUpperCase()}</span>}
      </span>
      <span class="clamp">{title}</span>
      {!SELF_EVIDENT.includes(standing) && <span class="muted clamp">{capital(why?.replace(/^is /, ""))}</span>}
      <span class="line">
        <Badge label={todoLabel(card)} />
        <span class="muted grow cut end">{agent}</span>
      </span>
    </a>
  );
}

const FILTERS = ["all", "open", "blocked", "deferred", "done"] as const;

function List({ goal }: { goal: string }) {
  const [filter, setFilter] = useState<(typeof FILTERS)[number]>("all");
  const status = filter === "all" ? undefined : (`TODO_STATUS_${filter.toUpperCase()}` as TodoStatusJson);
  return (
    <Panel title="Todos" aside={<Switch label="Status" options={FILTERS} chosen={filter} choose={setFilter} />}>
      <Rows key={filter} goal={goal} status={status} />
    </Panel>
  );
}

function Rows({ goal, status }: { goal: string; status?: TodoStatusJson }) {
  const pages = usePages(50);
  return (
    <Loaded live={useLive("TodoService/ListTodos", { goal, status, page: pages.page })}>
      {({ todos, nextPageToken }) => (
        <>
          {!todos && <Empty title="None here">{nextPageToken && "The next page may have some."}</Empty>}
          <ul class="rows">
            {todos?.map(({ id, title, standing, closing, lease, spent }) => (
              <li key={id}>
                <a class="todo-row" href={linkToTodo(id)}>
                  <span class="id cut">{id}</span>
                  <span class="cut title">{title}</span>
                  <span class="muted cut wide">{lease?.agent ?? closing?.actor}</span>
                  <span class="muted end wide">{spent && `${compact(spent.tokens)} · ${dollars(spent.costUsd)}`}</span>
                  <Badge label={todoLabel({ standing, ...closing })} />
                </a>
              </li>
            ))}
          </ul>
          <Pager pages={pages} next={nextPageToken} />
        </>
      )}
    </Loaded>
  );
}
