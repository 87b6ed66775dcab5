//! Settles what became of the effects that an interrupted turn left, before any work goes on.

use super::check;
use super::process::{Interrupted, Site};
use super::worktree::Branch;
use crate::client::{self, Client};
use crate::proto::{Contract, Effect, EffectState, ResolveEffectRequest};

/// A landing's ref is this and the commit, so whoever finds it unresolved knows what to look for.
pub const LANDING_PREFIX: &str = "land:";

/// Why the work may not go on.
pub enum Unresolved {
    /// Nobody can tell whether the effect with this ref happened.
    Unknown(String),
    Interrupted(Interrupted),
    Refused(client::Error),
    Git(anyhow::Error),
}

/// Reads each open effect back, tells the daemon, and leaves the outcome in the contract for the agent to see.
/// Landings can be read only with the `branch`.
pub async fn resolve(
    client: &Client,
    site: &mut Site,
    branch: Option<&Branch>,
    contract: &mut Contract,
) -> Result<(), Unresolved> {
    let epoch = contract.epoch();
    let is_open = |effect: &&mut Effect| !matches!(effect.state(), EffectState::Committed | EffectState::Absent);
    for effect in contract.effects.iter_mut().filter(is_open) {
        let (state, payload) = match branch.filter(|_| effect.host_reads_back) {
            Some(branch) => read_back_landing(branch, effect).await.map_err(Unresolved::Git)?,
            None => check::read_back(site, effect, contract.check_timeout).await.map_err(Unresolved::Interrupted)?,
        };
        let (goal, r#ref) = (contract.goal.clone(), effect.r#ref.clone());
        let request = ResolveEffectRequest { goal, r#ref, state: state.into(), payload, epoch, ..Default::default() };
        let told = site.leash.unless_pulled(client.call(request)).await.map_err(Unresolved::Interrupted)?;
        let resolved = told.map_err(Unresolved::Refused)?.effect;
        if state == EffectState::Unknown {
            return Err(Unresolved::Unknown(effect.r#ref.clone()));
        }
        if let Some(resolved) = resolved {
            *effect = resolved;
        }
    }
    Ok(())
}

/// Final only once the fence has been raised past whoever prepared it, or that one's git has ended.
pub async fn read_back_landing(branch: &Branch, effect: &Effect) -> anyhow::Result<(EffectState, String)> {
    let Some(commit) = effect.r#ref.strip_prefix(LANDING_PREFIX) else {
        return Ok((EffectState::Unknown, String::new()));
    };
    Ok(match branch.has(commit).await? {
        Some(true) => (EffectState::Committed, commit.to_owned()),
        Some(false) => (EffectState::Absent, String::new()),
        None => (EffectState::Unknown, String::new()),
    })
}
