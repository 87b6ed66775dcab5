//! What a provider may report, and who may read a peer's output.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use crate::kernel::input::{Problems, invalid};
use crate::kernel::limits::{DEFAULT_TAIL_BYTES, DETAIL_CHARS, ID_CHARS, MAX_TAIL_BYTES};
use crate::kernel::refusal::refuse;
use crate::kernel::{Asking, Decided, Refusal, State};
use crate::proto::report_presence_request::{Open, Report};
use crate::proto::*;

/// The provider that every ServeTurns stream is.
const TURNS: &str = "turns";

/// The registered agent that a provider reports on, and its first report.
pub fn open(Asking { state, caller, .. }: Asking, open: &Open) -> Decided<(Arc<Agent>, Presence)> {
    caller.check_current(state, &open.goal)?;
    let agent = caller.agent(state, &open.agent)?;
    let (mut problems, report) = (Problems::default(), open.report.clone().unwrap_or_default());
    for (field, name) in [("provider", &open.provider), ("handle", &open.handle)] {
        problems.required(field, name, ID_CHARS);
        if name.contains(['/', '\\']) {
            problems.add(field, "must hold no slash or backslash, since readers must see no local path");
        }
    }
    if open.provider == TURNS {
        problems.add("provider", format_args!("{TURNS:?} is the name of ServeTurns; choose another"));
    }
    problems.required("session", &open.session, ID_CHARS);
    validate(&mut problems, &report);
    problems.finish()?;
    let presence = Presence {
        state: state_of(&report).into(),
        occupant: format!("{}:{}", open.provider, digest(&open.handle, &open.session)),
        provider: open.provider.clone(),
        handle: open.handle.clone(),
        detail: report.detail,
        offers_output: open.offers_output,
        ..Presence::default()
    };
    Ok((agent, presence))
}

pub fn report(report: &Report) -> Result<PresenceState, Refusal> {
    let mut problems = Problems::default();
    validate(&mut problems, report);
    problems.into_result().map(|()| state_of(report))
}

fn validate(problems: &mut Problems, report: &Report) {
    problems.known::<PresenceState>("report.state", report.state);
    problems.text("report.detail", &report.detail, DETAIL_CHARS);
}

fn state_of(report: &Report) -> PresenceState {
    if report.state == 0 { PresenceState::Unknown } else { report.state() }
}

/// A session lets its holder take over a turn, so only a one-way hash of it is shown.
fn digest(handle: &str, session: &str) -> String {
    hex::encode(&Sha256::new().chain_update(handle).chain_update("/").chain_update(session).finalize()[..6])
}

pub(super) fn of_occupant(occupant: &str) -> &str {
    occupant.rsplit_once(':').map_or("", |(provider, _)| provider)
}

/// Refuses once the agent that a stream was opened for is gone, even if another has its name.
pub fn check_registered(Asking { state, caller, .. }: Asking, goal: &str, agent: &Agent) -> Decided<()> {
    caller.check_current(state, goal)?;
    if !is_registered(state, &agent.id, agent.registered) {
        refuse!(NotFound, "agent {} was removed while this call was open", agent.id);
    }
    Ok(())
}

pub fn is_registered(state: &State, agent: &str, registered: u64) -> bool {
    state.get::<Agent>(agent).is_some_and(|agent| agent.registered == registered)
}

/// The first report of a ServeTurns stream.
pub fn serving(session: &str, state: PresenceState) -> Presence {
    let handle = digest("", session);
    let occupant = format!("{TURNS}:{handle}");
    Presence { state: state.into(), provider: TURNS.into(), handle, occupant, ..Presence::default() }
}

/// What a message on a ServeTurns stream says of its host, if anything.
pub fn serving_state(response: &ServeTurnsResponse) -> Option<PresenceState> {
    use QuotaState::*;
    if response.contract.is_some() {
        return Some(PresenceState::Working);
    }
    Some(match response.idle.as_ref()?.state() {
        BlockedHealth | OperatorGate | Throttled | Paused => PresenceState::Blocked,
        FocusWait | Eligible | Waiting | Unspecified => PresenceState::Idle,
    })
}

/// The agent whose output may be read, and how many bytes of it.
pub(in crate::kernel::views) fn tail(asking: Asking, request: &TailPeerRequest) -> Decided<(Arc<Agent>, u32)> {
    let max_bytes = match request.max_bytes {
        0 => DEFAULT_TAIL_BYTES,
        bytes if bytes <= MAX_TAIL_BYTES => bytes,
        _ => return invalid("max_bytes", format_args!("the limit is {MAX_TAIL_BYTES}")),
    };
    if !asking.state.goal().policy.as_ref().is_some_and(|policy| policy.share_output) {
        refuse!(Forbidden, "this goal keeps agents' output private; set `share_output = true` under [goal.policy]");
    }
    Ok((asking.state.agent(&request.agent)?.clone(), max_bytes))
}
