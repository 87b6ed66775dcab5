//! DashboardService: joins the kernel's views with presence, and with the end of the log.

use super::auth::Bearer;
use super::{Answer, Api};
use crate::kernel::dashboard::{self, Search};
use crate::kernel::{self, Access, Asking, Decided};
use crate::proto::*;

/// How many done todos a board and a graph are offered.
const FINISHED_FOR_BOARD: usize = 25;
const FINISHED_FOR_GRAPH: usize = 60;

impl Api {
    pub async fn get_pulse(&self, bearer: Bearer, request: GetPulseRequest) -> Answer<GetPulseResponse> {
        let commits = self.engine.commits().count;
        self.view(&bearer, &request.goal, |asking| Ok(dashboard::pulse(asking, commits))).await
    }

    pub async fn list_goal_summaries(
        &self,
        bearer: Bearer,
        ListGoalSummariesRequest { page }: ListGoalSummariesRequest,
    ) -> Answer<ListGoalSummariesResponse> {
        let ListGoalsResponse { goals, next_page_token } =
            self.list_goals(bearer.clone(), ListGoalsRequest { page }).await?;
        let mut summaries = Vec::new();
        for Goal { id, .. } in goals.iter().filter(|goal| bearer.caller.check(Access::Read, &goal.id).is_ok()) {
            let (goal, reports) = (self.engine.goal(id), self.directories.reports(id));
            summaries.extend(goal.read(&bearer.caller, |asking| Ok(dashboard::summary(asking, &reports))).await?);
        }
        Ok(ListGoalSummariesResponse { goals: summaries, next_page_token })
    }

    pub async fn get_board(&self, bearer: Bearer, request: GetBoardRequest) -> Answer<GetBoardResponse> {
        let done = self.search_log(&bearer, &request.goal, None, dashboard::finished, FINISHED_FOR_BOARD).await?;
        self.view(&bearer, &request.goal, |asking| dashboard::board(asking, &done.found())).await
    }

    pub async fn get_graph(&self, bearer: Bearer, request: GetGraphRequest) -> Answer<GetGraphResponse> {
        let wanted = if request.around.is_empty() { FINISHED_FOR_GRAPH } else { 0 };
        let done = self.search_log(&bearer, &request.goal, None, dashboard::finished, wanted).await?;
        self.view(&bearer, &request.goal, |asking| dashboard::graph(asking, &request.around, &done.found())).await
    }

    pub async fn explain_todo(&self, bearer: Bearer, request: ExplainTodoRequest) -> Answer<ExplainTodoResponse> {
        let reports = self.directories.reports(&request.goal);
        self.view(&bearer, &request.goal, |asking| dashboard::explain(asking, &request.todo, &reports)).await
    }

    pub async fn list_team(&self, bearer: Bearer, request: ListTeamRequest) -> Answer<ListTeamResponse> {
        let reports = self.directories.reports(&request.goal);
        self.view(&bearer, &request.goal, |asking| dashboard::team(asking, &request, &reports)).await
    }

    pub async fn list_turns(&self, bearer: Bearer, request: ListTurnsRequest) -> Answer<ListTurnsResponse> {
        bearer.caller.check(Access::Read, &request.goal)?;
        let (size, token) = kernel::page(&request.page)?;
        let begun =
            self.search_log(&bearer, &request.goal, kernel::page_number(token)?, dashboard::begun, size).await?;
        let turns = self.view(&bearer, &request.goal, |asking| dashboard::turns(asking, &begun.found())).await?;
        Ok(ListTurnsResponse { turns, next_page_token: begun.rest().map(|rest| rest.to_string()).unwrap_or_default() })
    }

    async fn view<T>(
        &self,
        Bearer { caller, .. }: &Bearer,
        goal: &str,
        view: impl Fn(Asking) -> Decided<T>,
    ) -> Answer<T> {
        caller.check(Access::Read, goal)?;
        let checked = |asking: Asking| caller.check_current(asking.state, goal).and_then(|()| view(asking));
        self.engine.goal(goal).read(caller, checked).await
    }

    /// The last `wanted` ids that `pick` finds at or below the position `from`, or as many as a bounded search finds.
    async fn search_log(
        &self,
        bearer: &Bearer,
        goal: &str,
        from: Option<u64>,
        pick: fn(&Event) -> Option<&str>,
        wanted: usize,
    ) -> Answer<Search> {
        let (floor, end) = self.view(bearer, goal, |asking| Ok(kernel::log::extent(asking))).await?;
        let goal = self.engine.goal(goal);
        let mut search = Search::new(pick, wanted, floor, from.unwrap_or(u64::MAX).min(end.position));
        while let Some((position, limit)) = search.next_read() {
            let read = goal.read_log(&bearer.caller, Some(Cursor { position, ..end }), limit);
            let read = self.allowances.of(&bearer.caller).read_history(read).await?;
            search.take(&read.entries, read.cursor.unwrap_or_default().position);
        }
        Ok(search)
    }
}
