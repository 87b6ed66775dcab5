//! DirectoryService: joins the engine's goals with their presence.

mod report;
mod wait;
mod watch;

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use self::watch::Publisher;
use super::Api;
use super::auth::Bearer;
use crate::kernel::peers::{self, provider, rollup};
use crate::kernel::{Access, Refusal, State};
use crate::presence::Board;
use crate::proto::*;

/// By goal.
#[derive(Default)]
pub struct Directories(Mutex<HashMap<String, Arc<Directory>>>);

#[derive(Default)]
struct Directory {
    board: Arc<Board>,
    publisher: Publisher,
}

impl Directories {
    /// Only for a goal that exists, or any name could take up memory.
    fn of(&self, goal: &str) -> Arc<Directory> {
        self.0.lock().entry(goal.to_owned()).or_default().clone()
    }

    /// The board of a goal that exists, ready to be added to.
    pub fn board(&self, goal: &str, state: &State) -> Arc<Board> {
        let board = self.of(goal).board.clone();
        board.sweep(|agent, registered| provider::is_registered(state, agent, registered));
        board
    }

    fn reports(&self, goal: &str) -> impl Fn(&Agent) -> Vec<Presence> + use<> {
        let directory = self.0.lock().get(goal).cloned();
        move |agent| directory.as_ref().map(|directory| directory.board.reports(agent)).unwrap_or_default()
    }
}

impl Api {
    pub async fn list_peers(
        &self,
        Bearer { caller, .. }: Bearer,
        request: ListPeersRequest,
    ) -> Result<ListPeersResponse, Refusal> {
        caller.check(Access::Read, &request.goal)?;
        let reports = self.directories.reports(&request.goal);
        self.engine.goal(&request.goal).read(&caller, |asking| peers::list(asking, &request, &reports)).await
    }

    pub async fn list_attention(
        &self,
        Bearer { caller, .. }: Bearer,
        request: ListAttentionRequest,
    ) -> Result<ListAttentionResponse, Refusal> {
        caller.check(Access::ReadHints, &request.goal)?;
        let reports = self.directories.reports(&request.goal);
        self.engine.goal(&request.goal).read(&caller, |asking| rollup::list(asking, &request, &reports)).await
    }
}
