use std::collections::HashMap;

use anyhow::Result;

use super::budget::{self, BudgetFlags};
use super::text::{self, Fields};
use super::{Common, Session};
use crate::proto::*;

#[derive(clap::Subcommand)]
pub enum Command {
    /// List the goals
    List,
    /// Show a goal's objective, checks and budget
    Show(Which),
    /// Begin no more turns; open ones can still settle
    Stop(Which),
    /// Let a stopped goal go on, and let agents whose login or account was refused try again
    Resume(Which),
    /// Run the acceptance checks, and say that nothing more is wanted. Exits 1 with what keeps the goal open
    Close {
        #[command(flatten)]
        which: Which,
        #[command(flatten)]
        close: super::close::Args,
    },
    /// Waive a replan, or if its cause still holds, let agents try it again
    Dismiss { obligation: String },
    /// Fix the root intent and the amendment policy for good, which lets agents amend the rest
    Freeze {
        #[command(flatten)]
        which: Which,
        #[command(flatten)]
        pin: super::amend::Pin,
    },
    /// Delete a stopped or complete goal, with its history and tokens
    Delete(Which),
    /// Switch the goal's timers on or off; turns can still be begun by hand
    Automation {
        #[arg(ignore_case = true)]
        switch: Switch,
        #[command(flatten)]
        which: Which,
    },
    /// Show the budget, or change the limits that are named; the value `none` removes one
    Budget {
        #[command(flatten)]
        which: Which,
        #[command(flatten)]
        limits: Box<BudgetFlags>,
    },
}

#[derive(clap::Args)]
pub struct Which {
    /// The same as --goal
    #[arg(value_name = "GOAL")]
    id: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Switch {
    On,
    Off,
}

impl Command {
    pub async fn run(self, common: &Common) -> Result<()> {
        let set_state = |state: GoalState| UpdateGoalRequest { state: state.into(), ..Default::default() };
        match self {
            Self::List => list(common).await,
            Self::Show(which) => show(&which.session(common).await?).await,
            Self::Stop(which) => update(&which.session(common).await?, set_state(GoalState::Stopped)).await,
            Self::Resume(which) => update(&which.session(common).await?, set_state(GoalState::Active)).await,
            Self::Close { which, close } => close.run(&which.session(common).await?).await,
            Self::Dismiss { obligation } => dismiss(&Session::in_goal(common).await?, obligation).await,
            Self::Freeze { which, pin } => super::amend::freeze(&which.session(common).await?, pin).await,
            Self::Delete(which) => delete(&which.session(common).await?).await,
            Self::Automation { switch, which } => {
                let change = UpdateGoalRequest { automation_off: Some(switch == Switch::Off), ..Default::default() };
                update(&which.session(common).await?, change).await
            }
            Self::Budget { which, limits } => match (which.session(common).await?, limits.changes()) {
                (session, (None, removed)) if removed.is_empty() => show_budget(&session).await,
                (session, (budget, removed_limits)) => {
                    update(&session, UpdateGoalRequest { budget, removed_limits, ..Default::default() }).await
                }
            },
        }
    }
}

impl Which {
    async fn session(self, common: &Common) -> Result<Session> {
        match self.id {
            Some(goal) => {
                common.ensure_goal_is(&goal, "the argument")?;
                Ok(Session::open(common)?.with_goal(goal))
            }
            None => Session::in_goal(common).await,
        }
    }
}

async fn list(common: &Common) -> Result<()> {
    let client = Session::open(common)?.client;
    let summaries =
        async { if common.json { Ok(Vec::new()) } else { client.list(ListGoalSummariesRequest::default()).await } };
    let (goals, summaries) = tokio::try_join!(client.list(ListGoalsRequest::default()), summaries)?;
    let outlooks: HashMap<_, _> = summaries.iter().map(|summary| (&summary.goal, summary.outlook())).collect();
    let list = ListGoalsResponse { goals, ..Default::default() };
    let rows = list.goals.iter().map(|goal| {
        [goal.id.clone(), state(goal, outlooks.get(&goal.id).copied().unwrap_or_default()), goal.objective.clone()]
    });
    common.show(&list, || text::table(["GOAL", "STATE", "OBJECTIVE"], rows, "No goals."))
}

async fn show(session: &Session) -> Result<()> {
    let status = session.client.call(GetStatusRequest { goal: session.goal() }).await?;
    let goal = status.goal.as_ref().cloned().unwrap_or_default();
    session.show(&status, || {
        Fields::default()
            .add("goal", &goal.id)
            .add("objective", &goal.objective)
            .add("state", state(&goal, status.outlook()))
            .each("created", goal.created_at.map(text::moment))
            .add("check", &goal.check)
            .each("checks", goal.checks.iter().map(text::check))
            .each("budget", status.spend.and_then(|spend| spend.budget).as_ref().map(budget::describe))
            .to_string()
    })
}

async fn show_budget(session: &Session) -> Result<()> {
    let spend = session.client.call(GetStatusRequest { goal: session.goal() }).await?.spend.unwrap_or_default();
    session.show(&spend, || {
        Fields::default()
            .each("budget", spend.budget.as_ref().map(budget::describe))
            .add("spent", super::status::spend(&spend))
            .to_string()
    })
}

async fn update(session: &Session, change: UpdateGoalRequest) -> Result<()> {
    let budget_changed = change.budget.is_some() || !change.removed_limits.is_empty();
    let request = UpdateGoalRequest { goal: session.goal(), operation_id: session.op(), ..change };
    let response = session.client.call(request).await?;
    let goal = response.goal.clone().unwrap_or_default();
    session.show(&response, || match goal.budget.filter(|_| budget_changed) {
        Some(budget) if budget::describe(&budget).is_empty() => "No limit is set but the default one on turns.".into(),
        Some(budget) => Fields::default().add("budget", budget::describe(&budget)).to_string(),
        None => format!("Goal {} is {}.", goal.id, state(&goal, Outlook::Unspecified)),
    })
}

async fn dismiss(session: &Session, id: String) -> Result<()> {
    let request = DismissObligationRequest { goal: session.goal(), operation_id: session.op(), obligation: id.clone() };
    let response = session.client.call(request).await?;
    session.show(&response, || match response.waived {
        true => format!("Waived {id}."),
        false => format!("What gave rise to {id} still holds, so agents may try it again."),
    })
}

async fn delete(session: &Session) -> Result<()> {
    let response = session.client.call(DeleteGoalRequest { goal: session.goal(), operation_id: session.op() }).await?;
    session.show(&response, || format!("Deleted goal {}.", session.goal()))
}

fn state(goal: &Goal, outlook: Outlook) -> String {
    let is_complete = goal.state() == GoalState::Active && outlook == Outlook::Complete;
    let state = if is_complete { text::words(outlook) } else { text::words(goal.state()) };
    state + &text::when(goal.automation_off, ", with automation off")
}
