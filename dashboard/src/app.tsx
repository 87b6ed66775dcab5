/** The frame around every view. */

import { useEffect, useErrorBoundary } from "preact/hooks";
import { capped, num } from "./format";
import { goalLabel } from "./labels";
import { useLive } from "./live";
import { Badge, Command, Empty, Refused } from "./parts/basics";
import { Header, LostNotice, Notices } from "./parts/frame";
import { usePages } from "./parts/pages";
import { Sheet } from "./parts/sheet";
import { linkTo, route } from "./route";
import { session, signedOutBecause } from "./session";
import { Agents } from "./views/agents";
import { Budget } from "./views/budget";
import { Goal } from "./views/goal";
import { Goals } from "./views/goals";
import { Overview } from "./views/overview";
import { TodoDetails } from "./views/todo";
import { TurnDetails } from "./views/turn";
import { Work } from "./views/work";

const TABS = { "": "Overview", work: "Work", agents: "Agents", budget: "Budget", goal: "Goal" };
const NEEDS_PER_PAGE = 10;

export function App() {
  const [signedIn, { goal, todo, turn }] = [session.use(), route.use()];
  const [failure] = useErrorBoundary((error) => reportError(error)) as unknown[];
  // Otherwise it would stand still, and look live.
  if (failure)
    return (
      <Empty title="The page has failed">
        Reload it. <code>rota status</code> shows the same in a terminal.
      </Empty>
    );
  if (!signedIn) return <SignedOut />;
  return (
    <div key={signedIn.token?.id}>
      {goal ? <InGoal key={goal} goal={goal} /> : <Goals />}
      {!(goal && (todo || turn)) && <Notices />}
    </div>
  );
}

function SignedOut() {
  useEffect(() => void (document.title = "Sign in · Rota"), []);
  return (
    <main class="signed-out">
      <img src="/icon.svg" alt="" width="44" height="44" />
      <h1>Sign in from your terminal</h1>
      <p role="status">{signedOutBecause.use()}</p>
      <Command text="rota ui" />
      <p class="muted">
        It opens this page signed in. For a link to paste here, add <code>--print</code>.
      </p>
    </main>
  );
}

function InGoal({ goal }: { goal: string }) {
  const { view, todo, turn } = route.use();
  const { data: status, refusal } = useLive("GoalService/GetStatus", { goal });
  const pages = usePages(NEEDS_PER_PAGE);
  const needs = useLive("DirectoryService/ListAttention", { goal, page: pages.page }).data;
  const badge = num(needs?.count) > 0 ? capped(needs?.count) : "";
  useEffect(() => void (document.title = `${badge && `(${badge}) `}${goal} · Rota`), [badge]);

  // A view that can do without the status does not wait for it.
  const show = () => {
    if (refusal) return <Refused refusal={refusal} />;
    if (view === "work") return <Work goal={goal} status={status} />;
    if (view === "agents") return <Agents goal={goal} />;
    if (view === "budget") return <Budget goal={goal} />;
    if (view === "goal") return status && <Goal goal={goal} status={status} />;
    if (view) return <Empty title="There is no such view">Choose one above.</Empty>;
    return status && needs && <Overview goal={goal} status={status} needs={needs} pages={pages} />;
  };
  return (
    <>
      <Header>
        <nav class="tabs" aria-label="Views">
          {Object.entries(TABS).map(([name, title]) => (
            <a href={linkTo(goal, name)} aria-current={name === view ? "page" : undefined}>
              {title}
              {!name && badge && <span class="counter">{badge}</span>}
            </a>
          ))}
        </nav>
      </Header>
      <LostNotice />
      <main tabIndex={-1}>
        <div class="heading">
          <h1 class="clamp">{status?.goal?.objective ?? goal}</h1>
          {status && <Badge label={goalLabel(status.goal?.state, status.outlook)} />}
        </div>
        {show()}
      </main>
      {(todo || turn) && (
        <Sheet label={todo ? `Todo ${todo}` : `Turn ${turn}`}>
          {todo ? <TodoDetails key={todo} goal={goal} id={todo} /> : <TurnDetails key={turn} goal={goal} id={turn} />}
        </Sheet>
      )}
    </>
  );
}
