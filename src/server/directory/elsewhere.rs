//! Carries presence between the daemons of a shared store, as notes named `presence AGENT SLOT`.

use std::collections::BTreeMap;
use std::sync::Arc;

use prost::Message;

use crate::engine::Goal;
use crate::kernel::Id;
use crate::kernel::limits::REPORTS_PER_AGENT;
use crate::presence::Share;
use crate::proto::Presence;
use crate::server::Api;
use crate::store::News;

const PREFIX: &str = "presence ";

#[derive(Message)]
struct Note {
    #[prost(uint64, tag = "1")]
    registered: u64,
    #[prost(message, required, tag = "2")]
    presence: Presence,
}

/// One note for each report, since a note must be short.
pub(super) fn share(goal: Arc<Goal>) -> Share {
    Box::new(move |agent, registered, reports| {
        for slot in (0..REPORTS_PER_AGENT).filter(|_| goal.is_shared()) {
            let note = reports.get(slot).map(|&presence| Note { registered, presence: presence.clone() });
            goal.note(&format!("{PREFIX}{agent} {slot}"), note.map(|note| note.encode_to_vec().into()));
        }
    })
}

fn agent_in(key: &str) -> Option<Id> {
    Some(key.strip_prefix(PREFIX)?.rsplit_once(' ')?.0.into())
}

/// Keeps every board up to date with the other daemons' notes. It never returns.
pub async fn follow(api: &Api) {
    let (mut changes, mut news) = (api.engine.follow_notes(), News::Regrouped);
    loop {
        if let News::Noted { goal, key } = news {
            agent_in(&key).inspect(|agent| read(api, &api.engine.goal_to_create(&goal), Some(agent)));
        } else {
            api.engine.discover().await.ok();
            api.engine.goals().iter().filter(|goal| goal.is_shared()).for_each(|goal| read(api, goal, None));
        }
        news = changes.recv().await.unwrap_or(News::Regrouped);
    }
}

/// Reads the notes on one agent, or on all.
fn read(api: &Api, goal: &Goal, agent: Option<&Id>) {
    let Some(notes) = goal.notes(&agent.map_or(PREFIX.into(), |agent| format!("{PREFIX}{agent} "))) else { return };
    let board = &api.directories.of(goal.name()).board;
    let known = agent.map_or_else(|| board.seen_elsewhere(), |agent| vec![agent.clone()]);
    let mut reports: BTreeMap<_, _> = known.into_iter().map(|agent| (agent, Vec::new())).collect();
    for (key, value) in notes {
        if let (Some(agent), Ok(note)) = (agent_in(&key), Note::decode(value)) {
            reports.entry(agent).or_default().push((note.registered, note.presence));
        }
    }
    reports.into_iter().for_each(|(agent, reports)| board.set_elsewhere(&agent, reports));
}
