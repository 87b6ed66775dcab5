//! The ServeTurns stream: a loop of kernel steps, which waits between them for the host or for work.

use std::collections::hash_map::Entry;
use std::sync::Arc;

use bytes::Bytes;
use foldhash::HashMap;
use parking_lot::Mutex;

use super::Api;
use super::auth::Bearer;
use super::streams::{Outbox, Stream};
use super::wire::Requests;
use crate::engine::{Goal, Pace};
use crate::kernel::peers::provider;
use crate::kernel::serve::{Gist, Session};
use crate::kernel::{Access, Asking, Refusal};
use crate::presence::Post;
use crate::proto::serve_turns_request::{Request, Settle};
use crate::proto::{Reason, ServeTurnsRequest, ServeTurnsResponse};

/// How many streams each session has open. A host that reconnects may have two for a moment.
#[derive(Default)]
pub struct Sessions(Mutex<HashMap<u64, usize>>);

impl Sessions {
    fn open(&self, goal: &Goal, session: u64) {
        let mut sessions = self.0.lock();
        *sessions.entry(session).or_default() += 1;
        goal.note(&note_key(session), Some(Bytes::new()));
    }

    fn close(&self, goal: &Goal, session: u64) {
        if let Entry::Occupied(mut streams) = self.0.lock().entry(session) {
            *streams.get_mut() -= 1;
            if *streams.get() == 0 {
                streams.remove();
                goal.note(&note_key(session), None);
            }
        }
    }

    /// Here or on another daemon. In doubt it is, so that its turn is not taken from it.
    fn is_open(&self, goal: &Goal, session: u64) -> bool {
        self.0.lock().contains_key(&session) || goal.notes(&note_key(session)).is_none_or(|notes| !notes.is_empty())
    }
}

fn note_key(session: u64) -> String {
    format!("session/{session:016x}")
}

/// A session, for as long as its stream is open.
struct Seat {
    sessions: Arc<Sessions>,
    session: Arc<Session>,
    goal: Arc<Goal>,
}

impl Drop for Seat {
    fn drop(&mut self) {
        self.sessions.close(&self.goal, self.session.id);
        // Another process may be waiting to adopt this one's turn.
        self.goal.changed();
    }
}

fn out_of_order() -> Refusal {
    Refusal::new(Reason::Invalid, "send `open` first and only once, then `settle` or `next`")
}

impl Api {
    pub async fn serve_turns(
        self: &Arc<Self>,
        bearer: Bearer,
        requests: Requests<ServeTurnsRequest>,
    ) -> Result<Stream<ServeTurnsResponse>, Refusal> {
        Ok(self.stream(bearer, |api, outbox| serve(api, outbox, requests)))
    }
}

async fn receive(requests: &mut Requests<ServeTurnsRequest>) -> Result<Option<Request>, Refusal> {
    requests.next().await?.map(|message| message.request.ok_or_else(out_of_order)).transpose()
}

async fn serve(
    api: Arc<Api>,
    mut outbox: Outbox<ServeTurnsResponse>,
    mut requests: Requests<ServeTurnsRequest>,
) -> Result<(), Refusal> {
    let Some(Request::Open(mut open)) = receive(&mut requests).await? else { return Err(out_of_order()) };
    let caller = outbox.bearer.caller.clone();
    caller.check(Access::Act, &open.goal)?;
    let (goal, mut settle) = (api.engine.goal(&open.goal), open.settle.take());
    let admit = |Asking { state, .. }: Asking| {
        let session = Session::open(state, &caller, &open)?;
        Ok((session.registered(state, &caller)?, Arc::new(session), api.directories.board(&open.goal, state)))
    };
    let (agent, session, board) = goal.read(&caller, admit).await?;
    api.sessions.open(&goal, session.id);
    let seat = Seat { sessions: api.sessions.clone(), session, goal };

    let (mut told, mut post): (Option<Gist>, Option<Post>) = (None, None);
    loop {
        outbox.bearer.check().await?;
        let connected = |session| seat.sessions.is_open(&seat.goal, session);
        // The response ends with this block, so that a waiting stream does not keep it.
        let (waiting, is_last) = {
            let step = seat.goal.run(&caller, |tx| seat.session.step(tx, settle.as_ref(), &connected)).await?;
            let is_last = settle.as_ref().is_some_and(|settle: &Settle| settle.last) && step.response.refusal.is_none();
            if let Some(state) = provider::serving_state(&step.response) {
                let first = || board.post(&agent, provider::serving(&open.session, state), None);
                post.get_or_insert_with(first).report(state, "");
            }
            // Woken for work that a peer took first, the host has nothing new to hear.
            if step.waiting.is_none() || step.waiting != told {
                outbox.answer(&step.response).await?;
            }
            (step.waiting, is_last)
        };
        if is_last {
            break;
        }
        (settle, told) = tokio::select! {
            biased;
            request = receive(&mut requests) => match request? {
                Some(Request::Settle(settle)) => (Some(settle), None),
                Some(Request::Next(_)) => (None, None),
                Some(Request::Open(_)) => return Err(out_of_order()),
                None => break,
            },
            woken = seat.wait(waiting) => woken.map(|()| (None, waiting))?,
        };
    }
    post.into_iter().for_each(Post::leave);
    Ok(())
}

impl Seat {
    /// Returns when there is work or news for a waiting host, and never for one that holds a contract.
    async fn wait(&self, waiting: Option<Gist>) -> Result<(), Refusal> {
        let Some(gist) = waiting else { return std::future::pending().await };
        let (sessions, session, same_session) = (self.sessions.clone(), self.session.clone(), self.session.clone());
        // The goal keeps this test, which must not keep the goal.
        let goal = Arc::downgrade(&self.goal);
        let connected = move |session| goal.upgrade().is_none_or(|goal| sessions.is_open(&goal, session));
        let is_first = move |state: &_, now| session.is_first_in_line(state, now, &connected);
        tokio::select! {
            woken = self.goal.when(Pace::Prompt, is_first) => woken,
            woken = self.goal.when(Pace::Lazy, move |state, now| same_session.gist(state, now) != gist) => woken,
            () = self.goal.until(gist.changes_at()) => Ok(()),
        }
    }
}
