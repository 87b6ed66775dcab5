//! A turn in a git worktree: the agent goes on from the todo's draft, and a completion is landed or sent back.

use anyhow::anyhow;

use super::landing::Landing;
use super::result;
use super::work::{Halt, Work};
use crate::host::check;
use crate::host::worktree::{Draft, Fenced, Hold, Place, Slot, Worktrees};
use crate::proto::*;

/// How often in one turn a completion is sent back.
const REPAIRS: usize = 3;

/// A todo's work on its way to the branch.
pub(super) struct Passage<'a> {
    pub trees: &'a Worktrees,
    pub hold: Hold<'a>,
    pub draft: Draft,
    /// What landed before the daemon refused its result. Then no further change is needed.
    pub landed: Option<Draft>,
    /// In the queue for the branch.
    pub place: Option<Place>,
    /// The agent's, once it has had to run.
    slot: Option<Slot<'a>>,
}

impl From<anyhow::Error> for Halt {
    fn from(error: anyhow::Error) -> Self {
        if error.is::<Fenced>() { Self::Lost } else { Self::Fatal(error) }
    }
}

impl<'a> Work<'a> {
    pub async fn run_in_worktree(&mut self, trees: &'a Worktrees) -> Result<(TurnResult, Attestation), Halt> {
        if !self.lands() {
            return self.look_at_branch(trees).await;
        }
        let hold = Hold::new(&trees.branch, &self.fence());
        trees.rescue(&self.contract.todo).await?;
        hold.fence_earlier_goals().await?;
        hold.raise().await?;
        self.prepare_on_branch(trees).await?;
        let (draft, claim, landed) = match hold.load().await? {
            Some((draft, Some(claim))) if self.follows_interruption() => (draft, Some(claim), None),
            Some((draft, _)) if trees.branch.has(&draft.commit).await? != Some(true) => (draft, None, None),
            landed => (trees.branch.blank(&self.message(None)).await?, None, landed.map(|(draft, _)| draft)),
        };
        let mut passage = Passage { trees, hold, draft, landed, place: None, slot: None };
        let ended = self.work_and_land(&mut passage, claim).await;
        passage.place = None;
        self.give_back(passage.slot).await;
        ended
    }

    /// The refs of a todo that is done are of no more use. Any that stay do no harm.
    pub async fn tidy_after(&mut self, result: &TurnResult, settlement: &Settlement) {
        let has_landed =
            self.lands() && result.kind() == ResultKind::Completed && settlement.todo_status() == TodoStatus::Done;
        if let Some(trees) = self.runner.settings.worktrees.as_ref().filter(|_| has_landed)
            && let Err(error) = Hold::new(&trees.branch, &self.fence()).clear().await
        {
            self.site.log.note(format_args!("{error:#}"));
        }
    }

    fn lands(&self) -> bool {
        matches!(self.contract.action(), Action::Work | Action::Recover)
    }

    pub fn fence(&self) -> Fence {
        self.contract.fence.clone().unwrap_or_default()
    }

    async fn prepare_on_branch(&mut self, trees: &'a Worktrees) -> Result<(), Halt> {
        let mut _slot = None;
        if !self.contract.sources.is_empty() || self.contract.effects.iter().any(|effect| effect.readback.is_some()) {
            _slot = Some(self.enter_for_check(trees, &trees.branch.head().await?).await?);
        }
        self.resolve_effects().await?;
        self.check_sources().await
    }

    /// Then a completion that was claimed was never judged. It may even have landed, so the agent must not run again.
    fn follows_interruption(&self) -> bool {
        let abandoned = |attempt: &Attempt| attempt.kind() == ResultKind::Unspecified;
        self.contract.recorded.is_some() || self.contract.attempts.last().is_some_and(abandoned)
    }

    /// A turn that is not work on a todo sees the branch's head, and lands nothing.
    async fn look_at_branch(&mut self, trees: &'a Worktrees) -> Result<(TurnResult, Attestation), Halt> {
        let action = self.contract.action();
        if action == Action::Audit || action == Action::Poll && self.contract.check.is_some() {
            let _slot = self.enter_for_check(trees, &trees.branch.head().await?).await?;
            return self.run_in_place().await;
        }
        let mut slot = self.set_up(trees, trees.for_agent(&self.contract.agent).await?).await?;
        slot.lend(&trees.branch.blank(&self.message(None)).await?, &self.fence()).await?;
        self.site.dir = slot.workspace()?;
        let ended = self.run_in_place().await;
        self.give_back(Some(slot)).await;
        ended
    }

    async fn work_and_land(
        &mut self,
        passage: &mut Passage<'a>,
        mut claim: Option<TurnResult>,
    ) -> Result<(TurnResult, Attestation), Halt> {
        let mut note = None;
        for repairs in 0..=REPAIRS {
            let (result, anchors) = match claim.take() {
                Some(claim) => (TurnResult { usage: self.usage, ..claim }, Vec::new()),
                None => self.work_on_draft(passage, note.take()).await?,
            };
            // A result that the daemon would refuse lands nothing, and its settlement says why.
            if result.kind() != ResultKind::Completed || !self.record(&result).await? {
                return Ok((result, Attestation { anchors, ..Attestation::default() }));
            }
            let keeps_place = match self.land(passage, &result).await? {
                Landing::Judged(attestation) => return Ok((result, attestation)),
                Landing::Unfit(why) => {
                    note = Some(why);
                    false
                }
                // On a busy branch it could otherwise be overtaken every time.
                Landing::Conflict => repairs > 0,
            };
            passage.place.take_if(|_| !keeps_place);
            passage.hold.save(&passage.draft, None).await?;
        }
        let why = note.unwrap_or_else(|| "It conflicts with what has landed since.".to_owned());
        Ok((result::failed(&format!("the work cannot land. {why}"), self.usage), Attestation::default()))
    }

    /// Runs the agent on the draft, moved to the branch's head, and saves what it leaves. Also gives the anchors.
    async fn work_on_draft(
        &mut self,
        passage: &mut Passage<'a>,
        note: Option<String>,
    ) -> Result<(TurnResult, Vec<Evidence>), Halt> {
        let (trees, branch) = (passage.trees, &passage.trees.branch);
        let slot = match passage.slot.take() {
            Some(slot) => slot,
            None => self.set_up(trees, trees.for_agent(&self.contract.agent).await?).await?,
        };
        let notes: Vec<_> = note.into_iter().chain(self.catch_up(passage).await?).collect();
        let slot = passage.slot.insert(slot);
        slot.lend(&passage.draft, &self.fence()).await?;
        self.site.dir = slot.workspace()?;
        let result = self.execute(Some(&*notes.join("\n\n")).filter(|note| !note.is_empty())).await?;
        let tree = match slot.snapshot().await {
            Ok(tree) => tree,
            Err(error) => {
                self.failure_output = format!("{error:#}");
                self.site.log.note(&self.failure_output);
                return Ok((
                    result::failed("git cannot commit what the turn left; see its log", self.usage),
                    Vec::new(),
                ));
            }
        };
        let (has_changed, claim) =
            (tree != passage.draft.tree, (result.kind() == ResultKind::Completed).then_some(&result));
        if has_changed || claim.is_some() {
            passage.draft = branch.draft(tree, &passage.draft.base, &self.message(claim)).await?;
            passage.hold.save(&passage.draft, claim).await?;
        }
        slot.take_back()?;
        // A commit's id is new each time, and would pass for progress where the files only went back and forth.
        let anchor = format!("tree:{}", passage.draft.tree);
        let files = Evidence { kind: EvidenceKind::File.into(), r#ref: ".".into(), anchor, attested: false };
        Ok((result, has_changed.then_some(files).into_iter().collect()))
    }

    /// Moves the draft to the branch's head. Gives what to tell the agent if that conflicts.
    async fn catch_up(&mut self, passage: &mut Passage<'a>) -> Result<Option<String>, Halt> {
        let (branch, message) = (&passage.trees.branch, self.message(None));
        let (mut draft, conflict) = branch.rebase(&passage.draft, &message).await?;
        let mut note = None;
        if let Some(paths) = conflict {
            let kept = passage.hold.keep(&passage.draft).await?;
            // A plain command can do its work again, but knows nothing of conflict markers.
            let advice = if self.runner.settings.host.worker {
                draft = branch.blank(&message).await?;
                "The files are now those of the branch: make the change again."
            } else {
                "The files now hold both, with the branch's side first between conflict markers: resolve them."
            };
            let paths = some_of(&paths);
            note = Some(format!(
                "Your change conflicts with what has landed since, in {paths}. {advice} `git show {kept}` shows it as it was."
            ));
        }
        // Also withdraws a claim, which was for files that are about to change.
        if passage.hold.load().await?.is_some() {
            passage.hold.save(&draft, None).await?;
        }
        passage.draft = draft;
        Ok(note)
    }

    /// The turn's commands run at `commit` for as long as the slot is held.
    pub async fn enter_for_check(&mut self, trees: &'a Worktrees, commit: &str) -> Result<Slot<'a>, Halt> {
        let mut slot = self.set_up(trees, trees.for_check().await?).await?;
        slot.check_out(commit, commit).await?;
        self.site.dir = slot.workspace()?;
        Ok(slot)
    }

    async fn set_up(&mut self, trees: &Worktrees, mut slot: Slot<'a>) -> Result<Slot<'a>, Halt> {
        let Some(command) = trees.setup.as_ref().filter(|command| !slot.is_set_up_by(command)) else { return Ok(slot) };
        let head = trees.branch.head().await?;
        slot.check_out(&head, &head).await?;
        self.site.dir = slot.workspace()?;
        self.site.log.note(format_args!("setup: {command}"));
        let setup = Check { name: "setup".into(), command: command.clone() };
        let finished = self.run_job(check::job(&setup, self.contract.check_timeout)).await?;
        if !finished.ending.succeeded() {
            return Err(Halt::Fatal(anyhow!("`setup` {}", finished.explain())));
        }
        slot.finish_setup(command, &head).await?;
        Ok(slot)
    }

    /// If this fails, the next turn that finds the worktree tries again.
    async fn give_back(&mut self, slot: Option<Slot<'a>>) {
        if let Some(mut slot) = slot
            && let Err(error) = slot.rescue().await
        {
            self.site.log.note(format_args!("{error:#}"));
        }
    }

    /// For the todo's commit.
    pub fn message(&self, result: Option<&TurnResult>) -> String {
        let Contract { title, goal, todo, .. } = &self.contract;
        let summary = result.map(|result| &result.summary).filter(|summary| !summary.starts_with("the command "));
        let body = summary.map(|summary| format!("{}\n\n", summary.trim())).unwrap_or_default();
        let message = format!("{}\n\n{body}Rota-Goal: {goal}\nRota-Todo: {todo}\n", title.replace('\n', " "));
        message.replace(|c: char| c.is_control() && c != '\n', " ")
    }
}

/// Names paths in a sentence.
pub(super) fn some_of(paths: &[impl AsRef<str>]) -> String {
    const SHOWN: usize = 10;
    let shown: Vec<_> = paths.iter().take(SHOWN).map(|path| format!("{:?}", path.as_ref())).collect();
    match paths.len() - shown.len() {
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}
