import { useEffect } from "preact/hooks";
import { capped, count, dollars, num } from "../format";
import type { GoalSummaryJson } from "../gen/v1";
import { goalLabel } from "../labels";
import { useLive } from "../live";
import { Badge, doneOfAll, Empty, Loaded, ProgressBar } from "../parts/basics";
import { Header, LostNotice } from "../parts/frame";
import { Pager, usePages } from "../parts/pages";
import { go, linkTo, route } from "../route";

/** A page that was opened on no goal goes to the only one. One that came here from a goal stays. */
let isFirstStop = !route.value.goal;

export function Goals() {
  const pages = usePages(60);
  const live = useLive("DashboardService/ListGoalSummaries", { page: pages.page });
  useEffect(() => {
    document.title = "Rota";
    const [first, second] = live.data?.goals ?? [];
    if (first && !second && isFirstStop) go({ goal: first.goal }, "replace");
    isFirstStop &&= !first;
  }, [live]);
  return (
    <>
      <Header />
      <LostNotice />
      <main tabIndex={-1}>
        <div class="heading">
          <h1>Goals</h1>
        </div>
        <Loaded live={live}>
          {({ goals, nextPageToken }) => (
            <>
              {goals ? (
                <div class="cards">
                  {goals.map((summary) => (
                    <Summary key={summary.goal} summary={summary} />
                  ))}
                </div>
              ) : (
                <div class="panel">
                  <Empty title="No goal yet" command="rota init && rota up plan.toml">
                    Write a plan in your project's directory and start its agents. The goal appears here by itself.
                  </Empty>
                </div>
              )}
              <Pager pages={pages} next={nextPageToken} isEmptied={!goals} />
            </>
          )}
        </Loaded>
      </main>
    </>
  );
}

function Summary({ summary }: { summary: GoalSummaryJson }) {
  const { goal = "", objective, state, outlook, progress, spent, agentCount, attentionCount } = summary;
  return (
    <a class="card summary" href={linkTo(goal)}>
      <div class="line">
        <h2 class="grow">{goal}</h2>
        {num(attentionCount) > 0 && <Badge label={[`${capped(attentionCount)} for you`, "ask"]} />}
        <Badge label={goalLabel(state, outlook)} />
      </div>
      <p class="clamp grow">{objective}</p>
      <ProgressBar progress={progress} />
      <p class="muted">
        {doneOfAll(progress)} done · {count(agentCount, "agent")} · {dollars(spent?.costUsd)}
      </p>
    </a>
  );
}
