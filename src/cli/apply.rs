use std::path::PathBuf;

use anyhow::Result;

use super::text::{self, Fields};
use super::{Common, Session, workplace};
use crate::host::workplace::AgentsPlace;
use crate::host::worktree::{Repository, in_repository};
use crate::plan::{Launch, PlanFile};
use crate::proto::apply_plan_response::Changes;
use crate::proto::{ApplyPlanRequest, ApplyPlanResponse, Checkout};

#[derive(clap::Args)]
pub struct Args {
    /// A plan in TOML
    plan: PathBuf,
    /// Check it and say what would change, but change nothing
    #[arg(long)]
    dry_run: bool,
}

impl Args {
    pub async fn run(self, common: &Common) -> Result<()> {
        let file = PlanFile::load(&self.plan)?;
        common.ensure_goal_is(file.goal(), "the plan")?;
        let session = Session::open(common)?;
        let response = send(&session, &file, self.dry_run).await?;
        session.show(&response, || describe(&file, &response, self.dry_run))
    }
}

/// Applies a plan. Whatever the daemon finds wrong with it comes back with its line.
pub async fn send(session: &Session, file: &PlanFile, dry_run: bool) -> Result<ApplyPlanResponse> {
    let lands = lands(file)?;
    let checkout = checkout(file, lands, dry_run).await?;
    let request = ApplyPlanRequest {
        operation_id: session.op(),
        plan: Some(file.plan.clone()),
        dry_run,
        lands: lands && checkout.is_some(),
        checkout,
    };
    match session.client.call(request).await {
        Err(refusal) if !refusal.violations.is_empty() => {
            let violations = refusal.violations.iter().map(|bad| (&*bad.field, &*bad.description));
            let found: usize = refusal.metadata.get("bad_fields").and_then(|count| count.parse().ok()).unwrap_or(0);
            Err(file.explain(violations, found.saturating_sub(refusal.violations.len())).into())
        }
        answer => Ok(answer?),
    }
}

/// Whether the plan's work is to land on a branch.
fn lands(file: &PlanFile) -> Result<bool> {
    let dir = file.directory()?;
    let in_worktrees = |launch: &Launch| {
        workplace::agents_place(&dir, &launch.placement, launch.cli.as_ref()) == AgentsPlace::Worktree
    };
    let goal = file.plan.goal.clone().unwrap_or_default();
    let has_settings = !goal.setup.is_empty() || !goal.caches.is_empty() || goal.landing.is_some();
    Ok(goal.worktree.unwrap_or(has_settings) || file.launches.iter().any(in_worktrees))
}

/// The repository that the plan is in. It is changed only to give it an id, and only for a plan that lands there.
async fn checkout(file: &PlanFile, lands: bool, dry_run: bool) -> Result<Option<Checkout>> {
    let dir = file.directory()?;
    if !in_repository(&dir) {
        return Ok(None);
    }
    let repository = match Repository::find(&dir).await {
        Err(_) if !lands => return Ok(None),
        found => found?,
    };
    let landing = file.plan.goal.as_ref().and_then(|goal| goal.landing.as_ref());
    if let Some(base) = landing.map(|landing| &landing.base).filter(|base| !base.is_empty())
        && !repository.has_branch(base).await?
    {
        return Err(file.explain([("goal.landing.base", &*format!("there is no branch {base:?}"))], 0).into());
    }
    let id = if lands && !dry_run { Some(repository.make_id()?) } else { repository.id()? };
    Ok(Some(repository.describe(id, file.goal()).await?))
}

pub fn describe(file: &PlanFile, response: &ApplyPlanResponse, dry_run: bool) -> String {
    let goal = file.goal();
    let changes = Fields::default()
        .add("goal", text::when(response.goal_changed && !response.created, "settings changed"))
        .each("agents added", response.agents_added.iter().map(ids))
        .each("agents changed", response.agents_changed.iter().map(ids))
        .each("todos added", response.todos_added.iter().map(ids))
        .each("todos changed", response.todos_changed.iter().map(ids))
        .each("todos withdrawn", response.todos_withdrawn.iter().map(ids))
        .each("done, so kept", response.todos_kept.iter().map(ids))
        .to_string();
    let headline = match (response.created, dry_run) {
        (false, _) if changes.is_empty() => return format!("Goal {goal} already matches the plan."),
        (true, false) => "Created",
        (true, true) => "Would create",
        (false, false) => "Updated",
        (false, true) => "Would update",
    };
    text::join("\n", [format!("{headline} goal {goal}."), text::indent(&changes)])
}

fn ids(changes: &Changes) -> String {
    const SHOWN: usize = 10;
    text::some_of(&changes.ids[..changes.ids.len().min(SHOWN)], changes.count)
}
