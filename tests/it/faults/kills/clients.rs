//! Agents that race for a few todos, hosts that stream turns, and readers of the log. Each notes all that it is told.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use fastrand::Rng;
use parking_lot::Mutex;
use rota::client::{Client, Error, Unary};
use rota::proto::serve_turns_request::{Open, Settle};
use rota::proto::*;
use tokio::time::sleep;

use super::model::{Operation, Step};
use crate::faults::operation_id;
use crate::harness::api::msg;

/// How many todos the racers share at a time. In the first, leases are short and left to run out.
pub const SLOTS: usize = 3;
/// Racers have it and streaming hosts do not, which keeps each from the other's todos.
pub const RACING: &str = "racing";
pub const TOKENS_PER_TURN: u64 = 7;
const SHORT_TTL: Duration = Duration::from_secs(2);
const LONG_TTL: Duration = Duration::from_secs(3_600);

pub type Call = std::pin::Pin<Box<dyn Future<Output = Option<(Vec<u8>, Step)>> + Send>>;

/// A mutation, kept so that it can be sent again at the end.
pub struct Sent {
    pub todo: String,
    pub called: Instant,
    /// `None` if it was refused.
    pub response: Option<Vec<u8>>,
    /// Gives the response and its meaning, unless it is refused or does nothing.
    pub again: Call,
}

#[derive(Default)]
pub struct Told {
    pub by_todo: BTreeMap<String, Vec<Operation>>,
    pub sent: Vec<Sent>,
    /// The positions at which turns were settled.
    pub settled: Vec<u64>,
    pub logs: [Vec<LogEntry>; 2],
    /// How many todos have been finished in each slot.
    pub finished: [usize; SLOTS],
    /// The last fence that anyone was given in each slot.
    fences: [Fence; SLOTS],
    pub answers: usize,
    pub is_stopping: bool,
}

#[derive(Clone)]
pub struct Caller {
    /// It retries until it has an answer, so no outcome stays unknown.
    pub client: Client,
    pub goal: String,
    pub agent: String,
    /// How far the daemon's clock may be from this one.
    pub skew: Duration,
    pub told: Arc<Mutex<Told>>,
}

pub fn contested(slot: usize, number: usize) -> TodoSpec {
    msg!(TodoSpec { id: format!("slot-{slot}-{number}"), title: "Race", capabilities: [RACING.to_owned()] })
}

fn completed() -> TurnResult {
    let (evidence, usage) = ([msg!(Evidence { r#ref: "it works" })], msg!(Usage { tokens: TOKENS_PER_TURN }));
    msg!(TurnResult { kind: ResultKind::Completed, summary: "Done.", evidence, usage })
}

fn epoch(fence: Option<&Fence>) -> u64 {
    fence.unwrap().epoch
}

impl Caller {
    fn note(&self, todo: &str, called: Instant, step: Step) {
        let (returned, mut told) = (Instant::now(), self.told.lock());
        told.by_todo.entry(todo.to_owned()).or_default().push(Operation { called, returned, step });
        told.answers += 1;
    }

    /// Makes one call that bears on `fence`, and notes what its answer means.
    async fn call<R: Unary, S: Into<Option<Step>>>(
        &self,
        fence: &Fence,
        mut request: R,
        meaning: impl Fn(&R::Response) -> S + Send + 'static,
    ) -> Option<R::Response> {
        let has_receipt = request.operation_id_mut().map(|id| *id = operation_id()).is_some();
        let called = Instant::now();
        let answer = self.client.call(request.clone()).await;
        let step = answer.as_ref().map_or_else(|refusal| refused(refusal, fence), |response| meaning(response).into());
        step.into_iter().for_each(|step| self.note(&fence.todo, called, step));
        if has_receipt {
            let (client, encode) = (self.client.clone(), prost::Message::encode_to_vec);
            let again = Box::pin(async move {
                let response = client.call(request).await.ok()?;
                Some((encode(&response), meaning(&response).into()?))
            });
            let response = answer.as_ref().ok().map(encode);
            self.told.lock().sent.push(Sent { todo: fence.todo.clone(), called, response, again });
        }
        answer.ok()
    }

    pub async fn race(self, mut rng: Rng) {
        while !self.told.lock().is_stopping {
            let slot = rng.usize(..SLOTS);
            let number = self.told.lock().finished[slot];
            let last = self.told.lock().fences[slot].clone();
            // Before a todo has been leased, this fence is stale.
            let fence = Fence { todo: contested(slot, number).id, ..last };
            match rng.u8(..16) {
                0..6 => self.take(&mut rng, slot, number, fence).await,
                6..9 => self.look(&fence).await,
                _ if fence.epoch == 0 || slot == 0 && rng.u8(..32) > 0 => {}
                choice => self.meddle(choice, slot, fence).await,
            }
            sleep(Duration::from_millis(rng.u64(..12))).await;
        }
    }

    fn terms(&self, slot: usize) -> (rota::proto::Duration, Instant) {
        let ttl = if slot == 0 { SHORT_TTL } else { LONG_TTL };
        (ttl.into(), Instant::now() + ttl - self.skew)
    }

    async fn take(&self, rng: &mut Rng, slot: usize, number: usize, stale: Fence) {
        let (goal, agent, todo, (ttl, sure_until)) = (&self.goal, &self.agent, &stale.todo, self.terms(slot));
        let took = move |fence: &Fence| Step::Took { epoch: fence.epoch, sure_until };
        let taken = if rng.bool() {
            let meaning = move |got: &AcquireLeaseResponse| got.lease.as_ref()?.fence.as_ref().map(took);
            let got = self.call(&stale, msg!(AcquireLeaseRequest { goal, agent, todo, ttl }), meaning).await;
            got.and_then(|got| Some((got.lease?.fence?, None)))
        } else {
            let meaning = move |got: &BeginTurnResponse| got.contract.as_ref()?.fence.as_ref().map(took);
            let got = self.call(&stale, msg!(BeginTurnRequest { goal, agent, todo, ttl }), meaning).await;
            got.and_then(|got| got.contract).and_then(|contract| Some((contract.fence?, Some(contract.turn))))
        };
        let Some((fence, turn)) = taken else { return };
        self.told.lock().fences[slot] = fence.clone();
        sleep(Duration::from_millis(rng.u64(..20))).await;
        if rng.u8(..3) == 0 && self.finish(&fence, turn).await {
            let todos = [contested(slot, number + 1)];
            self.client.call(msg!(AddTodosRequest { goal, todos })).await.unwrap();
            self.told.lock().finished[slot] += 1;
        }
    }

    async fn finish(&self, fence: &Fence, turn: Option<String>) -> bool {
        let (goal, epoch) = (&self.goal, fence.epoch);
        let Some(turn) = turn else {
            let request = msg!(CompleteTodoRequest { goal, fence: fence.clone(), evidence: completed().evidence });
            return self.call(fence, request, move |_| Step::Finished(epoch)).await.is_some();
        };
        let request = msg!(SettleTurnRequest { goal, turn, epoch, result: completed() });
        let Some(settled) = self.call(fence, request, move |_| Step::Finished(epoch)).await else { return false };
        self.note_settled(settled.settlement.unwrap());
        true
    }

    fn note_settled(&self, settlement: Settlement) {
        assert_eq!(settlement.state(), TurnState::Settled, "{settlement:?}");
        self.told.lock().settled.push(settlement.position);
    }

    /// Uses whichever fence was given last, as another process of the same agent could.
    async fn meddle(&self, choice: u8, slot: usize, fence: Fence) {
        let (goal, from, (ttl, sure_until)) = (&self.goal, fence.epoch, self.terms(slot));
        match choice {
            ..12 => {
                let request = msg!(RenewLeaseRequest { goal, fence: fence.clone() });
                self.call(&fence, request, move |_| Step::Renewed { epoch: from, sure_until }).await;
            }
            12 | 13 => {
                let request = msg!(ReleaseLeaseRequest { goal, fence: fence.clone() });
                self.call(&fence, request, move |_| Step::Released(from)).await;
            }
            14 => {
                drop(self.call(&fence, msg!(RevokeLeaseRequest { goal, todo: &fence.todo }), |_| Step::Revoked).await)
            }
            _ => {
                let request = msg!(TransferLeaseRequest { goal, fence: fence.clone(), to_agent: &self.agent, ttl });
                let moved = move |got: &TransferLeaseResponse| Step::Transferred {
                    from,
                    epoch: epoch(got.lease.as_ref().unwrap().fence.as_ref()),
                    sure_until,
                };
                if let Some(got) = self.call(&fence, request, moved).await {
                    self.told.lock().fences[slot] = got.lease.unwrap().fence.unwrap();
                }
            }
        }
    }

    pub async fn look(&self, fence: &Fence) {
        let seen = |response: &GetTodoResponse| match response.todo.as_ref().unwrap() {
            Todo { lease: Some(lease), .. } => Step::SawHeld(epoch(lease.fence.as_ref())),
            todo if todo.status() == TodoStatus::Done => Step::SawDone,
            _ => Step::SawFree,
        };
        self.call(fence, msg!(GetTodoRequest { goal: &self.goal, todo: &fence.todo }), seen).await;
    }

    /// Each turn adds the todo for another.
    pub async fn serve_turns(self) {
        let ttl = rota::proto::Duration::from(LONG_TTL);
        let mut stream = self.client.serve_turns(msg!(Open { goal: &self.goal, agent: &self.agent, ttl }));
        let mut asked = Instant::now();
        let mut news = stream.next().await.unwrap();
        loop {
            let Some(Contract { todo, turn, fence, .. }) = news.contract else {
                news = stream.next().await.unwrap();
                continue;
            };
            let epoch = epoch(fence.as_ref());
            self.note(&todo, asked, Step::Took { epoch, sure_until: asked + LONG_TTL - self.skew });
            sleep(Duration::from_millis(20)).await;
            let result =
                TurnResult { successors: vec![msg!(TodoSpec { title: format!("After {todo}") })], ..completed() };
            let last = self.told.lock().is_stopping;
            asked = Instant::now();
            stream.settle(msg!(Settle { turn, epoch, result, last }));
            news = stream.next().await.unwrap();
            self.note(&todo, asked, Step::Finished(epoch));
            self.note_settled(news.settlement.take().unwrap_or_else(|| panic!("{:?}", news.refusal)));
            if last {
                return;
            }
        }
    }

    pub async fn watch(self, reader: usize) {
        let mut log = self.client.watch(msg!(WatchLogRequest { goal: &self.goal }));
        loop {
            let entries = log.next().await.unwrap().entries;
            self.told.lock().logs[reader].extend(entries);
        }
    }
}

/// What a refusal says of the todo, if anything.
fn refused(refusal: &Error, fence: &Fence) -> Option<Step> {
    match refusal.reason {
        Reason::LeaseHeld => Some(Step::SawHeld(refusal.metadata["epoch"].parse().unwrap())),
        Reason::StaleEpoch => Some(Step::SawStale(fence.epoch)),
        Reason::NotFound if refusal.message.contains("is not leased") => Some(Step::SawUnleased),
        Reason::IllegalTransition | Reason::NotSelectable if refusal.message.contains("done") => Some(Step::SawDone),
        Reason::TurnOpen => None,
        _ => panic!("{refusal:?}"),
    }
}
