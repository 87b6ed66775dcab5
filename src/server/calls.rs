//! The unary calls on goals that take more than one kernel command or query.

use super::auth::Bearer;
use super::{Answer, Api};
use crate::engine;
use crate::kernel::{self, Access, ApplyPlan, Command, Query, restore};
use crate::proto::*;

impl Api {
    pub async fn ask<Q: Query>(&self, Bearer { caller, .. }: &Bearer, query: &Q) -> Answer<Q::Response> {
        caller.check(Q::ACCESS, query.goal())?;
        self.engine.goal(query.goal()).read(caller, |asking| query.answer(asking)).await
    }

    pub async fn apply_plan(
        &self,
        Bearer { caller, .. }: Bearer,
        request: ApplyPlanRequest,
    ) -> Answer<ApplyPlanResponse> {
        let mut command = ApplyPlan { request, incarnation: engine::new_incarnation(), restored_ms: 0 };
        let name = command.goal();
        caller.check(ApplyPlan::ACCESS, name)?;
        let goal = if command.may_create() { self.engine.goal_to_create(name) } else { self.engine.goal(name) };
        if let Some(updated) =
            goal.run_after_landings(&caller, |tx| tx.exists().then(|| command.execute(tx)).transpose()).await?
        {
            return Ok(updated);
        }
        // Only a new goal needs this.
        command.restored_ms = self.engine.tokens().read(&caller, |asking| Ok(restore::last_ms(asking.state))).await?;
        goal.run(&caller, |tx| command.execute(tx)).await
    }

    pub async fn renew_lease(&self, bearer: Bearer, request: RenewLeaseRequest) -> Answer<RenewLeaseResponse> {
        bearer.caller.check(RenewLeaseRequest::ACCESS, &request.goal)?;
        self.engine.goal(&request.goal).run_ahead(&bearer.caller, |tx| request.execute(tx)).await
    }

    pub async fn list_goals(
        &self,
        Bearer { caller, .. }: Bearer,
        request: ListGoalsRequest,
    ) -> Answer<ListGoalsResponse> {
        self.engine.discover().await?;
        let mut goals = Vec::new();
        for goal in self.engine.goals().iter().filter(|goal| caller.check(Access::ReadHints, goal.name()).is_ok()) {
            let found = goal.read(&caller, |asking| Ok(kernel::goal_for(asking))).await?;
            goals.extend(found.map(|found| (goal.name().to_owned(), found)));
        }
        let (goals, next_page_token) = kernel::page_of(goals, &request.page)?;
        Ok(ListGoalsResponse { goals, next_page_token })
    }

    pub async fn list_todos(&self, bearer: Bearer, request: ListTodosRequest) -> Answer<ListTodosResponse> {
        let listing = self.ask(&bearer, &request).await?;
        let (goal, allowance) = (self.engine.goal(&request.goal), self.allowances.of(&bearer.caller));
        let done = match listing.done.clone() {
            Some((after, limit)) => allowance.read_history(goal.scan(after, limit)).await?,
            None => Vec::new(),
        };
        Ok(listing.add_done(&bearer.caller, &request, done))
    }

    pub async fn read_log(&self, Bearer { caller, .. }: Bearer, request: ReadLogRequest) -> Answer<ReadLogResponse> {
        caller.check(Access::Read, &request.goal)?;
        let goal = self.engine.goal(&request.goal);
        self.allowances.of(&caller).read_history(goal.read_log(&caller, request.after, request.limit)).await
    }
}
