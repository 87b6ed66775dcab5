//! Landing a draft: queue, rebase, check, journal, move the branch, and read it back.

use anyhow::anyhow;
use tokio::time::sleep;

use super::Event;
use super::work::{Halt, Work};
use super::worktree::{Passage, some_of};
use crate::host::effects::{LANDING_PREFIX, read_back_landing};
use crate::host::worktree::{Branch, Draft, Place};
use crate::host::{check, sources};
use crate::kernel::write_scope;
use crate::proto::*;

/// With the queue, the branch is seldom moved under a check.
const TRIES: usize = 10;

const CHECKOUT_POLL: std::time::Duration = std::time::Duration::from_millis(250);

pub(super) enum Landing {
    /// It has landed, or had nothing to land, unless the check failed or a source is not current.
    Judged(Attestation),
    Conflict,
    /// What the agent must repair.
    Unfit(String),
}

impl<'a> Work<'a> {
    pub async fn land(&mut self, passage: &mut Passage<'a>, result: &TurnResult) -> Result<Landing, Halt> {
        let branch = &passage.trees.branch;
        if branch.has(&passage.draft.commit).await? == Some(true) {
            self.site.log.note(format_args!("{} has landed already", passage.draft.commit));
            let attestation = self.check_draft(passage, result).await?;
            return Ok(landed(attestation, &passage.draft));
        }
        self.queue(passage).await?;
        let mut failure = anyhow!("it moved each time");
        for _ in 0..TRIES {
            let (draft, None) = branch.rebase(&passage.draft, &self.message(Some(result))).await? else {
                return Ok(Landing::Conflict);
            };
            passage.draft = draft;
            let changed = branch.changed(&passage.draft).await?;
            if let Some(earlier) = passage.landed.as_ref().filter(|_| changed.is_empty()) {
                return Ok(landed(self.check_draft(passage, result).await?, earlier));
            }
            if let Some(why) = self.objection(&changed, &branch.unresolved(&passage.draft).await?, result) {
                return Ok(Landing::Unfit(why));
            }
            let attestation = self.check_draft(passage, result).await?;
            if changed.is_empty() || attestation.check.as_ref().is_some_and(|receipt| !receipt.passed) {
                return Ok(Landing::Judged(attestation));
            }
            let report = sources::report(&self.runner.client, &self.contract, attestation.sources.clone());
            if self.unless_halted(report).await??.is_some() {
                return Ok(Landing::Judged(attestation));
            }
            match self.move_branch(passage, result).await? {
                Ok(()) => return Ok(landed(attestation, &passage.draft)),
                Err(error) => failure = error,
            }
        }
        Err(Halt::Fatal(failure.context(format!("cannot land on {}", branch.name))))
    }

    async fn queue(&self, passage: &mut Passage<'a>) -> Result<(), Halt> {
        if let (None, Some(proof)) = (&passage.place, &self.site.leash.proof) {
            let place = Place::take(&passage.trees.branch.queue(), proof.clone())?;
            self.unless_halted(passage.place.insert(place).wait()).await??;
        }
        Ok(())
    }

    fn objection(&self, changed: &[String], unresolved: &[String], result: &TurnResult) -> Option<String> {
        let outside = write_scope::outside(&self.contract.writes, changed);
        if !outside.is_empty() {
            let (paths, scopes) = (some_of(&outside), some_of(&self.contract.writes));
            Some(format!("This todo may change only {scopes}. Undo your changes to {paths}."))
        } else if !unresolved.is_empty() {
            Some(format!("Resolve the conflict markers in {}.", some_of(unresolved)))
        } else if changed.is_empty() && result.no_change.trim().is_empty() {
            let advice = "Make the change, or say in the result's `no_change` why none is needed.";
            Some(format!("No file differs from the branch, apart from those that git ignores. {advice}"))
        } else {
            None
        }
    }

    async fn check_draft(&mut self, passage: &Passage<'a>, result: &TurnResult) -> Result<Attestation, Halt> {
        let check = self.contract.check.clone();
        if check.is_none() && self.contract.sources.is_empty() {
            return Ok(Attestation::default());
        }
        let _slot = self.enter_for_check(passage.trees, &passage.draft.commit).await?;
        check.iter().for_each(|check| self.runner.tell(Event::Checking(check)));
        let attested =
            check::attest(&mut self.site, check.as_ref(), self.contract.check_timeout, &result.evidence).await;
        let attestation = attested.map_err(|cause| self.halt(cause))?;
        Ok(Attestation { sources: sources::look(&self.site.dir, &self.contract.sources).await, ..attestation })
    }

    /// The inner error says why the branch did not move.
    async fn move_branch(&mut self, passage: &Passage<'a>, result: &TurnResult) -> Result<anyhow::Result<()>, Halt> {
        let (branch, Passage { hold, draft, .. }) = (&passage.trees.branch, passage);
        // From here on, the next holder finds the very commit that may have landed.
        hold.save(draft, Some(result)).await?;
        self.wait_until_unused(branch).await?;
        let fence = hold.raise().await?;
        let (goal, r#ref) = (self.contract.goal.clone(), format!("{LANDING_PREFIX}{}", draft.commit));
        let prepare = PrepareEffectRequest {
            goal: goal.clone(),
            fence: Some(self.fence()),
            r#ref: r#ref.clone(),
            host_reads_back: true,
            ..Default::default()
        };
        let effect = self.unless_halted(self.runner.client.call(prepare)).await??.effect.unwrap_or_default();
        if effect.state() == EffectState::Committed {
            return Ok(Err(anyhow!("{} landed before, and was taken off the branch", draft.commit)));
        }
        let moved = hold.land(&fence, draft).await;
        let (state, payload) = read_back_landing(branch, &effect).await?;
        self.site.log.note(format_args!("{} is {}", effect.r#ref, state.short_name()));
        let epoch = self.contract.epoch();
        let resolve = ResolveEffectRequest { goal, r#ref, state: state.into(), payload, epoch, ..Default::default() };
        self.unless_halted(self.runner.client.call(resolve)).await??;
        Ok(if state == EffectState::Committed { Ok(()) } else { moved.and(Err(anyhow!("it was moved back"))) })
    }

    /// The turn's own timeout ends the wait.
    async fn wait_until_unused(&self, branch: &Branch) -> Result<(), Halt> {
        let Some(advice) = branch.in_use().await? else { return Ok(()) };
        self.runner.tell(Event::Warning(&advice));
        while branch.in_use().await?.is_some() {
            self.unless_halted(sleep(CHECKOUT_POLL)).await?;
        }
        Ok(())
    }
}

fn landed(mut attestation: Attestation, draft: &Draft) -> Landing {
    let commit = Evidence { kind: EvidenceKind::Commit.into(), r#ref: draft.commit.clone(), ..Evidence::default() };
    attestation.anchors.insert(0, commit);
    Landing::Judged(attestation)
}
