//! From the agent's result to what settles the turn.

use super::workspace::Workspace;
use super::{HostedTurn, Notice, Repair, Step};
use crate::client;
use crate::host::runner::result;
use crate::host::workplace::{CheckTree, Completion};
use crate::host::{Halt, evidence};
use crate::proto::*;

/// How often a completion is checked anew because the branch moved under it, or the owner changed its check.
pub(super) const MOST_CHECKS: usize = 10;

/// What the daemon makes of a completion, apart from its check.
pub(super) enum Judgement {
    /// It stands or falls with the check.
    Sound,
    /// Nothing is left to check.
    Decided(Step),
}

impl HostedTurn {
    pub async fn hand_in(&mut self, result: TurnResult) -> Result<Step, Halt> {
        let is_completion = result.kind() == ResultKind::Completed;
        let step = match (self.contract.action(), self.landing.is_some()) {
            (Action::Audit, _) if result.kind() == ResultKind::Answered => Step::settle(result, self.audit().await?),
            (_, true) => self.hand_in_change(result).await?,
            (Action::Work | Action::Recover, false) if is_completion => self.complete_in_place(result).await?,
            _ => {
                let anchors = self.anchors_in_place(&result).await;
                Step::settle(result, Attestation { anchors, ..Attestation::default() })
            }
        };
        self.return_to_agent();
        Ok(step)
    }

    async fn hand_in_change(&mut self, result: TurnResult) -> Result<Step, Halt> {
        let left = match self.read_workspace().await {
            Ok(Some(left)) => left,
            Ok(None) if result.kind() == ResultKind::Completed => return self.land_earlier_work(result).await,
            Ok(None) => return Ok(Step::settle(result, Attestation::default())),
            Err(error) if self.has_worktree() => {
                self.warn(&format!("{error:#}"));
                let failed = result::failed("git cannot commit what the turn left; see its log", result.usage);
                return Ok(Step::settle(failed, Attestation::default()));
            }
            Err(error) => return Err(error.into()),
        };
        if result.kind() != ResultKind::Completed {
            let (draft, is_new) = self.save_draft(&left, "").await?;
            // A commit's id is new each time, and would pass for progress where the files only went back and forth.
            let anchor = format!("tree:{}", draft.tree);
            let files = Evidence { kind: EvidenceKind::File.into(), r#ref: ".".into(), anchor, attested: false };
            let anchors = if is_new { vec![files] } else { Vec::new() };
            return Ok(Step::settle(result, Attestation { anchors, ..Attestation::default() }));
        }
        let (draft, _) = self.save_draft(&left, result::own_words(&result)).await?;
        let mut objections = left.objections;
        objections.extend(self.question_about_checkout().await?);
        if !objections.is_empty() {
            return Ok(Step::Repair(Repair::Change(objections.join("\n"))));
        }
        self.land(result, draft).await
    }

    /// The files among the evidence, and git's `HEAD` if it has moved. The loop breaker takes new ones for progress.
    async fn anchors_in_place(&self, result: &TurnResult) -> Vec<Evidence> {
        let mut anchors = evidence::anchors(&self.site.dir, &result.evidence).await;
        anchors.extend(self.moved_head(result).await);
        anchors
    }

    async fn moved_head(&self, result: &TurnResult) -> Option<Evidence> {
        match &self.workspace {
            Workspace::Directory { head: before } => {
                evidence::git_head(&self.site.dir).await.filter(|head| Some(head) != before.as_ref())
            }
            // The loop breaker knows whether it has seen this one. As a completion's evidence it could mislead.
            Workspace::ResumedDirectory if result.kind() == ResultKind::Progress => {
                evidence::git_head(&self.site.dir).await
            }
            _ => None,
        }
    }

    async fn complete_in_place(&mut self, result: TurnResult) -> Result<Step, Halt> {
        for _ in 0..MOST_CHECKS {
            if self.contract.check.is_some()
                && let Judgement::Decided(step) = self.submit(&result, None).await?
            {
                return Ok(step);
            }
            let mut seen = self.attest(&mut CheckTree::default(), &result).await?;
            seen.anchors.extend(self.moved_head(&result).await);
            if self.has_present_check().await? {
                return Ok(Step::settle(result, seen));
            }
        }
        Err(Halt::give_up(Reason::ReceiptMissing, "its check changed each time that it was run"))
    }

    /// Whether the todo's check is still the contract's. If not, the contract gets the new one.
    pub(super) async fn has_present_check(&mut self) -> Result<bool, Halt> {
        let request = GetTodoRequest { goal: self.contract.goal.clone(), todo: self.contract.todo.clone() };
        let present = self.call(request).await??.check;
        Ok(std::mem::replace(&mut self.contract.check, present) == self.contract.check)
    }

    /// Has the daemon keep the result, and judge all of it but the check. The contract then has the present check.
    pub(super) async fn submit(&mut self, result: &TurnResult, change: Option<Change>) -> Result<Judgement, Halt> {
        let request = SubmitChangeRequest {
            goal: self.contract.goal.clone(),
            turn: self.contract.turn.clone(),
            epoch: self.contract.epoch(),
            result: Some(result.clone()),
            change: change.clone(),
            ..Default::default()
        };
        let submitted = match self.call(request).await? {
            Ok(submitted) => submitted,
            Err(refusal) => return Ok(Judgement::Decided(Step::Repair(repair_for(refusal)?))),
        };
        self.contract.check = submitted.check;
        self.contract.submitted_commit = change.map(|change| change.commit).unwrap_or_default();
        Ok(if submitted.ends_turn {
            Judgement::Decided(Step::settle(result.clone(), Attestation::default()))
        } else {
            Judgement::Sound
        })
    }

    pub(super) async fn attest(&mut self, tree: &mut CheckTree, result: &TurnResult) -> Result<Attestation, Halt> {
        let Contract { check, check_timeout, sources, .. } = &self.contract;
        if let Some(check) = check {
            (self.host.tell)(Notice::Checking(check));
        }
        let completion =
            Completion { check: check.as_ref(), timeout: *check_timeout, evidence: &result.evidence, sources };
        let seen = tree.attest(&mut self.site, completion).await?;
        if let Some(receipt) = seen.check.as_ref().filter(|receipt| receipt.flaky) {
            let name = receipt.check.as_ref().map_or("", |check| &check.name);
            self.warn(&format!("the check {name} failed, and passed when it was run again"));
        }
        Ok(seen)
    }
}

/// A refusal that leaves the turn open is the agent's to repair.
pub(super) fn repair_for(refusal: client::Error) -> Result<Repair, Halt> {
    match Halt::from(refusal) {
        Halt::GiveUp(refusal) if refusal.reason == Reason::ChangeRejected => Ok(Repair::Change(refusal.message)),
        Halt::GiveUp(refusal) => Ok(Repair::Result(refusal)),
        halt => Err(halt),
    }
}
