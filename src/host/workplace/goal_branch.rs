//! The goal's branch as the daemon knows it, joined to the branch in this repository.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::{AgentsPlace, Occupant, Rights, Workplace, environment};
use crate::client::{self, Client};
use crate::host::process::Site;
use crate::host::sandbox::{self, Confinement};
use crate::host::worktree::{Branch, PendingSetup, Repository, Slot, Worktrees, in_repository};
use crate::host::{Halt, check};
use crate::proto::{
    self, BaseCheck, Checkout, Comparison, GetBranchRequest, GetBranchResponse, ListTodosRequest, Reason,
    ReportBranchRequest, TodoStatus, some_of,
};

/// A comparison is refused when a landing overtakes it, and the next one most often has nothing to report.
const COMPARISONS: usize = 100;

const CANNOT_HIDE_CHECKOUT: &str = "no check was run, since it could pass by reading your checkout. Hiding that needs \
    macOS, or Linux 5.19 or later with Landlock on. To accept that risk, write `confine = false` under each [[agent]], or \
    take turns with `rota run --unconfined` or `rota mcp --unconfined`";

#[derive(Debug, thiserror::Error)]
#[error("`setup` {0}")]
pub struct SetupFailed(String);

#[derive(Clone)]
pub struct GoalBranch {
    client: Client,
    goal: String,
    workplace: Workplace,
    checkout: Checkout,
    /// The top of each of the user's checkouts.
    checkouts: Vec<PathBuf>,
    pub known: GetBranchResponse,
    pub worktrees: Worktrees,
}

impl GoalBranch {
    /// `None` if the goal has no branch, and this workplace gives it none. Any other repository than its own is refused.
    pub async fn open(client: &Client, goal: &str, workplace: &Workplace) -> Result<Option<Self>> {
        let read = || client.call(GetBranchRequest { goal: goal.to_owned() });
        let mut known = read().await?;
        match &known.branch {
            None if workplace.agents_place != AgentsPlace::Worktree => return Ok(None),
            Some(branch) if !in_repository(&workplace.dir) => {
                let message = format!(
                    "goal {goal} lands on {} in the repository at {}; run this there",
                    branch.name, branch.path
                );
                bail!(client::Error::new(Reason::WrongRepository, message));
            }
            _ => {}
        }
        let mut repository = Repository::find(&workplace.dir).await?;
        let id = if known.branch.is_some() { repository.id()? } else { Some(repository.make_id()?) };
        let checkout = repository.describe(id, goal).await?;
        if known.branch.as_ref().is_none_or(|branch| branch.repository != checkout.repository) {
            let tie =
                ReportBranchRequest { goal: goal.to_owned(), checkout: Some(checkout.clone()), ..Default::default() };
            client.call(tie).await?;
            known = read().await?;
        }
        let branch = known.branch.as_ref().context("the goal no longer has a branch")?;
        if workplace.is_interactive {
            repository.prefix = branch.prefix.clone().into();
        }
        workplace.create_home()?;
        let checkouts = repository.checkouts().await?;
        let setup = workplace.setup.clone().unwrap_or_else(|| known.setup.clone());
        let branch = Branch::new(repository, goal, branch);
        let mut worktrees = Worktrees::new(branch, &checkout.repository, &workplace.home, setup, &known.caches);
        worktrees.has_private_packages = matches!(workplace.rights, Rights::Confined { .. });
        Ok(Some(Self {
            client: client.clone(),
            goal: goal.to_owned(),
            workplace: workplace.clone(),
            checkout,
            checkouts,
            known,
            worktrees,
        }))
    }

    /// For a host that is about to take work: it also brings the branch, and what the daemon knows of it, up to date.
    pub async fn join(client: &Client, goal: &str, workplace: &Workplace) -> Result<Option<Self>> {
        let Some(mut branch) = Self::open(client, goal, workplace).await? else { return Ok(None) };
        if let Some(advice) = branch.git().in_use().await? {
            bail!(advice);
        }
        branch.git().follow_base().await?;
        branch.compare().await?;
        Ok(Some(branch))
    }

    pub fn git(&self) -> &Branch {
        &self.worktrees.branch
    }

    pub fn repository_id(&self) -> &str {
        &self.checkout.repository
    }

    pub fn record(&self) -> proto::Branch {
        self.known.branch.clone().unwrap_or_default()
    }

    pub async fn refresh(&mut self) -> Result<()> {
        self.known = self.client.call(GetBranchRequest { goal: self.goal.clone() }).await?;
        Ok(())
    }

    /// Makes the branch if there is none, and tells the daemon of any move that it does not know of. Gives the head.
    pub async fn compare(&mut self) -> Result<String> {
        for _ in 0..COMPARISONS {
            // In this order, the branch is never older than what the daemon knows.
            self.refresh().await?;
            let head = self.git().head_or_create().await?;
            if self.report_head(&head).await? {
                return Ok(head);
            }
        }
        bail!("{} moved each time that it was compared", self.git().name)
    }

    /// As [`Self::compare`], but a branch that was deleted is judged by the base, from which it would start again.
    pub async fn compare_without_creating(&mut self) -> Result<()> {
        let head = match self.git().head_if_any().await? {
            None if !self.record().head.is_empty() => self.git().base_head().await?,
            head => head,
        };
        match head {
            Some(head) => self.report_head(&head).await.map(drop),
            None => Ok(()),
        }
    }

    /// False if the daemon has heard of another move meanwhile.
    async fn report_head(&mut self, head: &str) -> Result<bool> {
        let record = self.record();
        if record.head == head {
            return Ok(true);
        }
        let done = ListTodosRequest { goal: self.goal.clone(), status: TodoStatus::Done.into(), ..Default::default() };
        let comparison = self.git().compare(&record, head, async { Ok(self.client.list(done).await?) }).await?;
        if !comparison.missing.is_empty() {
            self.git().keep_lost(self.known.incarnation, &record.head).await?;
        }
        match self.report(Some(comparison), None).await {
            Err(refusal) if refusal.reason == Reason::NeedsRebase => return Ok(false),
            reported => reported?,
        }
        self.refresh().await.map(|()| true)
    }

    pub(super) async fn report(
        &self,
        comparison: Option<Comparison>,
        base_check: Option<BaseCheck>,
    ) -> Result<(), client::Error> {
        let checkout = Some(self.checkout.clone());
        let request =
            ReportBranchRequest { goal: self.goal.clone(), checkout, comparison, base_check, ..Default::default() };
        self.client.call(request).await.map(drop)
    }

    /// Brings the worktree to `commit`, with `head` as its HEAD, and has the site run its commands there.
    pub async fn enter(
        &self,
        site: &mut Site,
        slot: &mut Slot,
        (commit, head): (&str, &str),
        occupant: Occupant,
    ) -> Result<(), Halt> {
        let pending = slot.check_out(commit, head).await?;
        site.dir = slot.workspace()?;
        site.confinement = self.workplace.confinement(&self.goal, occupant)?;
        if let Some(confinement) = &mut site.confinement {
            self.keep_to_worktree(confinement, slot);
        }
        if !matches!(self.workplace.rights, Rights::Unconfined) {
            site.overrides = environment::apart_from(&self.checkouts);
        }
        if let Some(pending) = pending {
            self.set_up(site, slot, pending).await?;
        }
        // With the user's rights, only a check is kept from the checkout. Their setup may be written to copy from there.
        if matches!((&self.workplace.rights, occupant), (Rights::Users, Occupant::Check)) {
            if !sandbox::is_possible() {
                return Err(Halt::Fatal(anyhow::anyhow!(CANNOT_HIDE_CHECKOUT)));
            }
            self.keep_to_worktree(site.confinement.insert(Confinement::default()), slot);
        }
        Ok(())
    }

    fn keep_to_worktree(&self, confinement: &mut Confinement, slot: &Slot) {
        let repository = &self.git().repository;
        confinement.write.extend(slot.own_paths());
        confinement.hide.extend(self.hidden_from_checks());
        confinement.read.extend(repository.object_directories());
        confinement.read.extend(repository.local_submodule_sources());
    }

    /// Other copies of the project, any of which an editable install may point at.
    pub(super) fn hidden_from_checks(&self) -> Vec<PathBuf> {
        let worktrees = &self.worktrees.dir;
        let worktrees = worktrees.canonicalize().unwrap_or_else(|_| worktrees.clone());
        self.checkouts.iter().cloned().chain([worktrees]).collect()
    }

    async fn set_up(&self, site: &mut Site, slot: &mut Slot, pending: PendingSetup) -> Result<(), Halt> {
        let command = &self.worktrees.setup;
        site.log.note(format_args!("setup: {command}"));
        let finished = site.run_or_halt(check::job(command, self.known.check_timeout)).await?;
        if !finished.ending.succeeded() {
            return Err(Halt::Fatal(SetupFailed(finished.explain_at_length()).into()));
        }
        let changed = slot.finish_setup(pending).await?;
        if !changed.is_empty() {
            let why = format!("may not change files that git tracks, and it changed {}", some_of(&changed));
            return Err(Halt::Fatal(SetupFailed(why).into()));
        }
        Ok(())
    }
}
