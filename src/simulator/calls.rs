//! A call's way to a daemon and back, and what its answer must be true to.

use std::fmt::Debug;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use prost::Message;

use super::audit::Records;
use super::dice::{self, msg, pick};
use super::nature::sleep_ms;
use super::runs::RunReport;
use super::world::{Daemon, World};
use super::{invariants, landed, trace};
use crate::kernel::{ApplyPlan, Caller, Command, Decided, Query, Refusal, Stop, Tx};
use crate::proto::*;

/// What a daemon's estimate of a shared store's clock may be out by.
const SHARED_CLOCK_ERROR: Duration = Duration::from_secs(1);
const ATTEMPTS: usize = 4;

type Decide = dyn Fn(&mut Tx) -> Decided<Vec<u8>> + Send + Sync;

pub struct Call {
    name: &'static str,
    request: Arc<dyn Debug + Send + Sync>,
    decide: Box<Decide>,
    /// Empty if it has none.
    operation_id: String,
    pub terms: Terms,
    /// What it tells of a run, where the commit would not show that.
    report: Option<RunReport>,
}

/// Who calls, and what alone would entitle them to write.
#[derive(Clone)]
pub struct Terms {
    pub goal: String,
    pub caller: Caller,
    pub creates_goal: bool,
    /// Work, and the epoch under which the caller says that it holds it.
    pub fence: Option<(String, u64)>,
    pub has_passing_check: bool,
    /// The repository in which a host saw the work on the branch.
    pub repository: Option<String>,
    /// A completion by hand says why no file had to change.
    pub has_no_change: bool,
}

impl Terms {
    pub fn new(goal: &str, caller: &Caller) -> Self {
        Self {
            goal: goal.into(),
            caller: caller.clone(),
            creates_goal: false,
            fence: None,
            has_passing_check: false,
            repository: None,
            has_no_change: false,
        }
    }

    pub fn attesting(self, attestation: Option<&Attestation>) -> Self {
        let passed = attestation.and_then(|attestation| attestation.check.as_ref()).is_some_and(|check| check.passed);
        if self.caller.token().role() == Role::Agent {
            return self;
        }
        let repository = attestation.map(|attestation| attestation.repository.clone());
        Self { has_passing_check: passed, repository, ..self }
    }
}

/// A command for the goal, with each field converted to its type.
macro_rules! call {
    ($caller:expr, $request:ident { $($field:ident $(: $value:expr)?),* $(,)? }) => {
        $crate::kernel::simulator::calls::Call::command($caller, msg!($request { goal: "g", $($field $(: $value)?),* }))
    };
}
pub(super) use call;

impl Call {
    pub fn command<R: Command<Response: Message> + Unary + Debug>(caller: &Caller, mut request: R) -> Self {
        let operation_id = request.operation_id_mut().map(|id| {
            *id = dice::operation_id();
            id.clone()
        });
        Self::of(R::NAME, caller, operation_id.unwrap_or_default(), request)
    }

    /// With a checkout, the plan's work lands there.
    pub fn apply(plan: Plan, checkout: Option<Checkout>) -> Self {
        let lands = checkout.is_some();
        let request = msg!(ApplyPlanRequest { operation_id: dice::operation_id(), plan, checkout, lands });
        let (operation_id, shown) = (request.operation_id.clone(), Arc::new(request.clone()));
        let command = ApplyPlan { request, incarnation: fastrand::u64(..) | 1, restored_ms: 0 };
        let terms = Terms { creates_goal: true, ..Terms::new(command.goal(), &dice::owner()) };
        let decide = Box::new(move |tx: &mut Tx| Ok(command.execute(tx)?.encode_to_vec()));
        Self { name: "ApplyPlanRequest", request: shown, decide, operation_id, terms, report: None }
    }

    pub fn of<R>(name: &'static str, caller: &Caller, operation_id: String, request: R) -> Self
    where
        R: Command<Response: Message> + Debug,
    {
        let (terms, request) = (Terms::new(request.goal(), caller), Arc::new(request));
        let command = request.clone();
        let decide = move |tx: &mut Tx| {
            tx.caller.check(R::ACCESS, command.goal())?;
            Ok(command.execute(tx)?.encode_to_vec())
        };
        Self { name, request, decide: Box::new(decide), operation_id, terms, report: None }
    }

    pub fn view<Q: Query<Response: Message> + Debug>(caller: &Caller, request: Q) -> Self {
        let (terms, request) = (Terms::new(request.goal(), caller), Arc::new(request));
        let query = request.clone();
        let decide = Box::new(move |tx: &mut Tx| Ok(query.answer(tx.asking())?.encode_to_vec()));
        Self { name: "a view", request, decide, operation_id: String::new(), terms, report: None }
    }

    /// Epoch 0 claims nothing.
    pub fn holding(mut self, work: &str, epoch: u64) -> Self {
        self.terms.fence = (epoch > 0).then(|| (work.to_owned(), epoch));
        self
    }

    pub fn reporting(self, report: RunReport) -> Self {
        Self { report: Some(report), ..self }
    }

    fn receipt_id(&self) -> String {
        format!("{} {}", self.terms.caller.name(), self.operation_id)
    }

    pub fn attesting(self, attestation: &Attestation) -> Self {
        Self { terms: self.terms.attesting(Some(attestation)), ..self }
    }
}

impl World {
    /// Sends it over a network that delays, loses and repeats. Its caller retries as the client libraries do.
    pub fn send(self: &Arc<Self>, call: Call) {
        let call = Arc::new(call);
        let repeat = self.nature.strikes("a request is repeated", 8).then(|| pick(&[0, 0, 5, 300, 2_000]));
        for delay_ms in [pick(&[0, 0, 0, 0, 2, 40])].into_iter().chain(repeat) {
            let (world, call, on_its_way) = (self.clone(), call.clone(), self.calls.clone());
            tokio::spawn(async move {
                sleep_ms(delay_ms).await;
                world.retry(&call).await;
                drop(on_its_way);
            });
        }
    }

    async fn retry(&self, call: &Call) {
        for _ in 0..ATTEMPTS {
            if !self.nature.strikes("a request is lost", 20) {
                let is_answered = !self.deliver(call).await.is_err_and(|refusal| refusal.reason == Reason::Unavailable);
                if is_answered && !self.nature.strikes("a reply is lost", 10) {
                    break;
                }
            }
            sleep_ms(pick(&[0, 5, 300])).await;
        }
        if self.receipt(call).is_some() && self.nature.strikes("an operation id is used again", 12) {
            let (goal, operation_id) = (call.terms.goal.clone(), call.operation_id.clone());
            let other = RaiseSignalRequest { goal, operation_id, signal: "impostor".into() };
            let daemon = self.daemon().await;
            let terms = Terms::new(&call.terms.goal, &call.terms.caller);
            let refusal = self.decide(&daemon, &terms, |tx| other.execute(tx)).await.expect_err("an id served twice");
            assert!(refusal.reason == Reason::OperationConflict || is_about_access(&refusal), "{refusal}");
        }
    }

    pub async fn deliver(&self, call: &Call) -> Result<Vec<u8>, Refusal> {
        let (daemon, earlier) = (self.daemon().await, self.receipt(call));
        if let Some(report) = &call.report {
            self.disk.lock().book(&call.terms.goal).audit.runs.expect(call.receipt_id(), report.clone());
        }
        let answer = self.decide(&daemon, &call.terms, &call.decide).await;
        let (caller, outcome) = (call.terms.caller.name(), answer.as_ref().err().map_or("ok", |no| &no.message));
        trace::say(format_args!("{caller} to daemon {}: {:?} => {outcome}", daemon.number, call.request));
        trace::digest(answer.as_deref().unwrap_or(outcome.as_bytes()));
        match &answer {
            Ok(response) if earlier.is_some() || !call.operation_id.is_empty() && has_receipt(response) => {
                assert_eq!(self.receipt(call).as_ref(), Some(response), "the answer is not the receipt on disk");
            }
            Err(refusal) if earlier.is_none() && refusal.reason == Reason::LandingUnderWay => {
                trace::reach(landed::EDIT_WAITS);
            }
            Err(refusal) if earlier.is_some() => assert!(is_about_access(refusal), "a retry was refused: {refusal}"),
            _ => {}
        }
        if answer.is_ok() {
            trace::reach(call.name);
        }
        answer
    }

    fn receipt(&self, call: &Call) -> Option<Vec<u8>> {
        let id = call.receipt_id();
        self.disk.lock().book(&call.terms.goal).audit.closed::<Operation>(&id).map(|first| first.response.clone())
    }

    /// Runs a command in the engine. Whatever it answers must rest on a state that is on disk, and not an old one.
    pub async fn decide<T>(
        &self,
        daemon: &Daemon,
        terms: &Terms,
        command: impl Fn(&mut Tx) -> Decided<T>,
    ) -> Result<T, Refusal> {
        let engine = &daemon.engine;
        let goal = if terms.creates_goal { engine.goal_to_create(&terms.goal) } else { engine.goal(&terms.goal) };
        let (acknowledged, mut last) = (self.disk.lock().book(&terms.goal).audit.acknowledged, None);
        let (sent, mut unearned) = (self.nature.steady(), None);
        let attempt = |tx: &mut Tx| {
            let (before, start) = (Records::of(tx), tx.savepoint());
            trace::count_decision();
            invariants::deadlines_have_fired(tx, tx.now);
            let outcome = command(tx);
            unearned = None;
            last = match &outcome {
                Ok(_) if tx.savepoint() != start => {
                    unearned = invariants::unearned_write(terms, &before, tx);
                    self.note_promises(terms, sent, &before, tx);
                    Some((tx.next_position(), Records::of(tx), None))
                }
                Ok(_) => Some((tx.position, before, None)),
                Err(Stop::Refused(refusal)) => Some((tx.position, before, Some(refusal.reason))),
                Err(Stop::Load(_)) => return outcome,
            };
            // A refusal's writes are taken back after this, so the next command checks again.
            let has_written = tx.savepoint() != start;
            let next = if !has_written {
                tx.position
            } else if outcome.is_ok() {
                tx.next_position()
            } else {
                0
            };
            if daemon.checked_at.swap(next, Relaxed) != tx.position || has_written {
                invariants::indexes_match_a_fresh_computation(tx);
            }
            outcome
        };
        let answer = daemon.serving(goal.run(&terms.caller, attempt)).await;
        let refused = answer.as_ref().err().map(|refusal| refusal.reason);
        if refused != Some(Reason::Unavailable) {
            let Some((position, records, _)) = last.filter(|last| last.2 == refused) else {
                panic!("time's own commands were refused: {:?}", answer.err());
            };
            // Only the last attempt counts. On a shared store, an earlier one may rest on commits that were lost.
            assert!(unearned.is_none(), "{}", unearned.unwrap_or_default());
            assert!(position >= acknowledged, "an answer rests on {position}, after one that showed {acknowledged}");
            self.disk.lock().book(&terms.goal).audit.acknowledge(position, &records);
        }
        answer
    }

    /// Tells the audit how long each new or renewed lease must last, from when it was asked for, by a clock that is never stepped.
    fn note_promises(&self, terms: &Terms, sent: Timestamp, before: &Records, tx: &Tx) {
        let (mut disk, error) = (self.disk.lock(), if self.is_shared { SHARED_CLOCK_ERROR } else { Duration::ZERO });
        let audit = &mut disk.book(&terms.goal).audit;
        for (work, lease) in tx.all::<Lease>() {
            if before.open.get::<Lease>(work) != Some(lease) {
                audit.promise(lease, sent + lease.ttl.unwrap() + -error);
            }
        }
    }
}

/// A retry may still find the daemon away, or its goal or its agent gone.
fn is_about_access(refusal: &Refusal) -> bool {
    matches!(refusal.reason, Reason::Unavailable | Reason::NotFound | Reason::Forbidden)
}

/// A receipt is the first field of every response that can have one.
fn has_receipt(response: &[u8]) -> bool {
    ReleaseLeaseResponse::decode(response).unwrap().receipt.is_some()
}
