//! A host's own part in a turn, which is the same for a runner and for `rota mcp`.

use super::process::{Interrupted, Site};
use super::runner::result;
use super::{check, sources};
use crate::proto::*;

impl Contract {
    pub fn record(&self, result: &TurnResult) -> RecordResultRequest {
        let (goal, agent, turn) = (self.goal.clone(), self.agent.clone(), self.turn.clone());
        RecordResultRequest {
            goal,
            agent,
            turn,
            epoch: self.epoch(),
            result: Some(result.clone()),
            ..Default::default()
        }
    }

    /// `usage` is what the turn used, if that is known.
    pub fn release(&self, usage: Option<Usage>) -> ReleaseLeaseRequest {
        ReleaseLeaseRequest { goal: self.goal.clone(), fence: self.fence.clone(), usage, ..Default::default() }
    }
}

/// Takes an audit, or a poll that has a check. `None` if the turn needs the agent.
pub async fn without_agent(
    site: &mut Site,
    contract: &Contract,
) -> Result<Option<(TurnResult, Attestation)>, Interrupted> {
    Ok(match (contract.action(), &contract.check) {
        (Action::Audit, _) => {
            let seen = check::audit(site, &contract.checks, contract.check_timeout).await?;
            Some((result::audited(&seen.checks), seen))
        }
        (Action::Poll, Some(check)) => {
            let finished = check::poll(site, check, contract.check_timeout).await?;
            Some((result::observed("check", &finished, &contract.last_hash), Attestation::default()))
        }
        _ => None,
    })
}

/// What the host sees of the agent's work in `site.dir`. Only a completion has its check run and its sources looked at.
pub async fn attest(
    site: &mut Site,
    contract: &Contract,
    result: &TurnResult,
    head_before: Option<&Evidence>,
) -> Result<Attestation, Interrupted> {
    let is_completed = result.kind() == ResultKind::Completed;
    let check = contract.check.as_ref().filter(|_| is_completed);
    let mut attestation = check::attest(site, check, contract.check_timeout, &result.evidence).await?;
    attestation.anchors.extend(check::git_head(&site.dir).await.filter(|head| Some(head) != head_before));
    if is_completed {
        attestation.sources = sources::look(&site.dir, &contract.sources).await;
    }
    Ok(attestation)
}
