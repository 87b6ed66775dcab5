//! DirectoryService: joins the engine's goals with their presence.

pub mod elsewhere;
mod report;
mod wait;
mod watch;

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::Mutex;

use self::watch::Publisher;
use super::auth::Bearer;
use super::{Answer, Api};
use crate::engine::Engine;
use crate::kernel::peers::{self, provider, rollup};
use crate::kernel::{Access, State};
use crate::presence::Board;
use crate::proto::*;

pub struct Directories {
    engine: Arc<Engine>,
    by_goal: Mutex<HashMap<String, Arc<Directory>>>,
}

struct Directory {
    board: Arc<Board>,
    publisher: Publisher,
}

impl Directories {
    pub fn new(engine: &Arc<Engine>) -> Self {
        Self { engine: engine.clone(), by_goal: Mutex::default() }
    }

    /// Only for a goal that exists, or any name could take up memory.
    fn of(&self, goal: &str) -> Arc<Directory> {
        let new = || {
            let board = Arc::new(Board::new(elsewhere::share(self.engine.goal(goal))));
            Arc::new(Directory { board, publisher: Publisher::default() })
        };
        self.by_goal.lock().entry(goal.to_owned()).or_insert_with(new).clone()
    }

    /// The board of a goal that exists, ready to be added to.
    pub fn board(&self, goal: &str, state: &State) -> Arc<Board> {
        let board = self.of(goal).board.clone();
        board.sweep(|agent, registered| provider::is_registered(state, agent, registered));
        board
    }

    pub fn reports(&self, goal: &str) -> impl Fn(&Agent) -> Vec<Presence> + use<> {
        let directory = self.by_goal.lock().get(goal).cloned();
        move |agent| directory.as_ref().map(|directory| directory.board.reports(agent)).unwrap_or_default()
    }
}

impl Api {
    pub async fn list_peers(&self, bearer: Bearer, request: ListPeersRequest) -> Answer<ListPeersResponse> {
        bearer.caller.check(Access::Read, &request.goal)?;
        let reports = self.directories.reports(&request.goal);
        self.engine.goal(&request.goal).read(&bearer.caller, |asking| peers::list(asking, &request, &reports)).await
    }

    pub async fn list_attention(&self, bearer: Bearer, request: ListAttentionRequest) -> Answer<ListAttentionResponse> {
        bearer.caller.check(Access::ReadHints, &request.goal)?;
        let reports = self.directories.reports(&request.goal);
        self.engine.goal(&request.goal).read(&bearer.caller, |asking| rollup::list(asking, &request, &reports)).await
    }
}
