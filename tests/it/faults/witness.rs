//! A daemon on the embedded store, with all that it has acknowledged.

use prost::Message;

use super::raw::Raw;
use super::*;

/// Earlier ones are checked only by their todos, so that a long run stays linear.
const RETRIED: usize = 8;

pub struct Witness {
    pub team: Team<Daemon>,
    acknowledged: Vec<(AddTodosRequest, AddTodosResponse)>,
    /// Sent, with no answer.
    in_doubt: Vec<AddTodosRequest>,
}

impl Witness {
    pub fn start() -> Self {
        Self::on(Daemon::with_flags(LISTEN))
    }

    pub fn on(daemon: Daemon) -> Self {
        let team = Team::on(daemon, "todo = [{ title = 'a' }]");
        let mut witness = Self { team, acknowledged: Vec::new(), in_doubt: Vec::new() };
        assert!(witness.write(0) && witness.write(2_000));
        witness
    }

    /// It does not retry.
    pub fn raw(&self) -> Raw {
        Raw::connect(&self.team.daemon, &self.team.daemon.owner_token())
    }

    /// Adds a todo, and says whether that was acknowledged.
    pub fn write(&mut self, body_bytes: usize) -> bool {
        let request = add(&format!("n{}", self.acknowledged.len() + self.in_doubt.len()), 1, body_bytes);
        match self.raw().send(&request).next() {
            Ok(reply) => self.acknowledged.push((request, Message::decode(&*reply.unwrap()).unwrap())),
            Err(status) => {
                assert!(rota::client::Error::from(status.clone()).is_unavailable(), "{status}");
                self.in_doubt.push(request);
                return false;
            }
        }
        true
    }

    pub fn unacknowledged_todos(&self) -> usize {
        let todos = block_on(self.team.client.list(req!(ListTodosRequest {}))).unwrap();
        let ids = self.acknowledged.iter().flat_map(|(_, response)| &response.ids).map(String::as_str).chain(["a"]);
        let present: std::collections::HashSet<_> = todos.iter().map(|todo| todo.id.as_str()).collect();
        todos.len() - ids.inspect(|id| assert!(present.contains(id), "{id} was lost")).count()
    }

    /// All that was acknowledged is there, once. What was in doubt can be retried, and new work is taken.
    pub fn check(&mut self) {
        // Running one a second time would be refused, since its todo exists.
        for request in std::mem::take(&mut self.in_doubt) {
            self.acknowledged.push((request.clone(), self.team.ok(request)));
        }
        assert_eq!(self.unacknowledged_todos(), 0);
        for (request, response) in self.acknowledged.iter().rev().take(RETRIED).chain(&self.acknowledged[..2]) {
            assert_eq!(&self.team.ok(request.clone()), response);
            assert_eq!(self.team.todo(&response.ids[0]).body, request.todos[0].body);
        }
        assert_eq!(self.team.ok(VerifyStoreRequest {}).faults, [""; 0]);
        assert!(self.write(100));
    }
}
