//! Random commands from several callers as time moves, with the kernel's invariants checked after each.
//!
//! `ROTA_SEED=N cargo test --lib random_commands` replays one run and prints its steps.

mod dice;
mod invariants;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::sync::Arc;

use self::dice::{AGENTS, Dice};
use self::invariants::Seen;
use super::timers::{self, Disturbance};
use super::*;
use crate::proto::*;

const SEEDS: u64 = 30;
const STEPS: usize = 400;

/// The kernel with what the engine gives it: a store, and time.
struct Run {
    state: State,
    store: BTreeMap<Key, Slot>,
    now: Timestamp,
    seen: Seen,
    operations: u64,
    accepted: BTreeSet<&'static str>,
}

impl Run {
    fn restored(&self) -> State {
        let open = self.store.iter().filter_map(|(key, slot)| match slot {
            Slot::Open(record) => Some((key.clone(), record.clone())),
            _ => None,
        });
        State::restore(self.state.position(), open)
    }

    fn closed(&self, key: &Key) -> Option<Record> {
        match self.store.get(key) {
            Some(Slot::Closed(record)) => Some(record.clone()),
            _ => None,
        }
    }

    /// The store changes only with a commit, so a refusal that left a trace no longer matches it.
    fn decide<T>(&mut self, caller: &Caller, command: impl Fn(&mut Tx) -> Decided<T>) -> Result<T, super::Refusal> {
        let answer = loop {
            match Tx::run(&mut self.state, caller, self.now, &command) {
                Ok((answer, change)) => {
                    change.into_iter().for_each(|change| self.commit(change));
                    break Ok(answer);
                }
                Err(Stop::Refused(refusal)) => break Err(*refusal),
                Err(Stop::Load(keys)) => {
                    keys.into_iter().for_each(|key| self.state.remember(key.clone(), self.closed(&key)))
                }
            }
        };
        invariants::check(self);
        answer
    }

    fn commit(&mut self, change: Change) {
        for write in change.writes {
            let before = self.store.insert(write.key.clone(), write.slot.clone()).unwrap_or(Slot::Empty);
            assert!(!write.is_fresh() || before == Slot::Empty, "{:?} is not fresh", write.key);
            self.seen.note(&before, &write.slot);
        }
    }

    /// Sends a mutation and, if it is accepted, its retry.
    fn send<R>(&mut self, caller: &Caller, mut request: R)
    where
        R: Command<Response: PartialEq + Debug> + Mutation + Debug,
    {
        self.operations += 1;
        if let Some(id) = request.operation_id_mut() {
            *id = self.operations.to_string();
        }
        if caller.check(R::ACCESS, "g").is_err() {
            return;
        }
        println!("{} {request:?}", caller.name());
        match self.decide(caller, |tx| request.execute(tx)) {
            Ok(first) => {
                let position = self.state.position();
                assert_eq!(self.decide(caller, |tx| request.execute(tx)), Ok(first));
                assert_eq!(self.state.position(), position);
                self.accepted.insert(R::NAME);
            }
            Err(refusal) => println!("    {refusal}"),
        }
    }

    fn pass(&mut self, span: Duration, disturbance: Disturbance) {
        println!("{span} passes, {disturbance:?}");
        self.now = self.now + span + disturbance.step;
        let daemon = Caller::daemon();
        self.decide(&daemon, |tx| timers::ride_out(tx, disturbance)).unwrap();
        self.fire_deadlines();
    }

    fn fire_deadlines(&mut self) {
        if timers::next_deadline(&self.state).is_some_and(|deadline| deadline <= self.now) {
            self.decide(&Caller::daemon(), timers::advance).unwrap();
        }
        assert!(timers::next_deadline(&self.state).is_none_or(|deadline| deadline > self.now));
    }

    fn apply(&mut self, plan: Plan) {
        self.operations += 1;
        println!("owner {plan:?}");
        let request = ApplyPlanRequest { operation_id: self.operations.to_string(), plan: Some(plan), dry_run: false };
        let command = ApplyPlan { request, incarnation: 1, restored_ms: 0 };
        self.decide(&Caller::daemon(), |tx| command.execute(tx)).ok();
    }
}

fn caller(role: Role, agent: &str) -> Caller {
    let (agents, issued_for) = (vec![agent.to_owned()], Some(Cursor { incarnation: 1, position: u64::MAX }));
    Caller::new(Arc::new(Token { role: role.into(), agents, issued_for, ..Token::default() }))
}

fn step(run: &mut Run, dice: &mut Dice) {
    let (agent, owner) = (dice.pick(&AGENTS), Caller::daemon());
    let who = &dice.pick(&[owner.clone(), caller(Role::Agent, agent), caller(Role::Host, agent)]);
    macro_rules! send {
        ($caller:expr, $request:ident { $($field:ident: $value:expr),* }) => {{
            #[allow(clippy::useless_conversion)]
            let request = $request { goal: "g".into(), $($field: $value.into(),)* ..Default::default() };
            run.send($caller, request)
        }};
    }
    let (todo, fence) = (dice.todo(&run.state), dice.fence(&run.state, agent));
    let turn = run.state.index.turns.get(agent).cloned().unwrap_or_default();
    let hint = run.state.get::<Agent>(agent).map(|agent| hint::for_agent(&run.state, agent, run.now).id);
    match dice.below(40) {
        0..5 => send!(who, AddTodosRequest { agent: agent, todos: [dice.spec(&run.state)] }),
        5..12 => send!(who, BeginTurnRequest { agent: agent, ttl: dice.span() }),
        12..19 => {
            let (result, attestation) = (dice.result(&run.state, &turn), dice.attestation());
            let host = &caller(Role::Host, agent);
            send!(
                host,
                SettleTurnRequest { turn: &turn.id, epoch: turn.epoch, result: result, attestation: attestation }
            )
        }
        19..22 => send!(who, ChangeTodoRequest { change: dice.change(&run.state, todo) }),
        22 => {
            let (field, todo) = (dice.pick(&["after", "needs", "priority", "exclude"]), dice.named(&run.state, todo));
            send!(who, EditTodoRequest { todo: todo, fields: [field.to_owned()] })
        }
        23 => send!(who, ClaimTodoRequest { agent: agent, todo: todo, release: dice.one_in(2) }),
        24 => send!(who, AcquireLeaseRequest { agent: agent, todo: todo, ttl: dice.span() }),
        25 if dice.one_in(2) => send!(who, ReleaseLeaseRequest { fence: fence }),
        25 => send!(who, TransferLeaseRequest { fence: fence, to_agent: dice.pick(&AGENTS), ttl: dice.span() }),
        26 => send!(who, CompleteTodoRequest { fence: fence, evidence: dice.evidence() }),
        27 => send!(who, RollBackTodoRequest { todo: dice.any_todo(&run.state), reason: "wrong" }),
        28..30 => {
            let gate = gate::questions(&run.state).next().map_or(todo, |question| question.gate);
            let verdict = dice.pick(&[Verdict::Approve, Verdict::Approve, Verdict::Reject, Verdict::Defer]);
            send!(&owner, AnswerGateRequest { gate: gate, verdict: verdict, resume_when: dice.condition(&run.state) })
        }
        30 if dice.one_in(4) => send!(who, RaiseSignalRequest { signal: dice.pick(&["x", "y"]) }),
        30 => send!(who, ObserveMonitorRequest { monitor: todo, observation: dice.observation() }),
        31 => send!(who, PrepareEffectRequest { fence: fence, r#ref: dice.pick(&["e", "f"]) }),
        32 => send!(who, ResolveEffectRequest { r#ref: dice.pick(&["e", "f"]), state: EffectState::Absent }),
        33 if turn.result.is_some() => send!(who, ResumeTurnRequest { turn: &turn.id, ttl: dice.span() }),
        33 => send!(who, RecordResultRequest { turn: &turn.id, result: dice.result(&run.state, &turn) }),
        34 if dice.one_in(2) => send!(who, FailHintRequest { agent: agent, hint: hint.unwrap_or_default() }),
        34 => send!(who, AcknowledgeHintRequest { agent: agent, hint: hint.unwrap_or_default() }),
        35 if hint.is_some() && dice.one_in(4) => send!(&owner, RemoveAgentRequest { agent: agent }),
        35 => run.apply(dice.plan()),
        36 => {
            run.state = run.restored();
            let (down, step) = (dice.span(), dice.span() * dice.pick(&[-1, 0, 1]));
            run.pass(down, Disturbance { step, outage_ended: Some(run.now + down + step) });
        }
        _ => run.pass(dice.span(), Disturbance::default()),
    }
    run.fire_deadlines();
}

#[test]
fn random_commands_keep_every_invariant() {
    let replayed = std::env::var("ROTA_SEED").ok().map(|seed| seed.parse::<u64>().unwrap());
    let mut accepted = BTreeSet::new();
    for seed in replayed.map_or(0..SEEDS, |seed| seed..seed + 1) {
        let (mut dice, now) = (Dice::new(seed), Timestamp::from_millis(1 << 40));
        let (state, store, seen) = Default::default();
        let mut run = Run { state, store, now, seen, operations: 0, accepted };
        let steps = std::panic::AssertUnwindSafe(|| {
            run.apply(Plan { todos: Vec::new(), ..dice.plan() });
            (0..STEPS).for_each(|_| step(&mut run, &mut dice));
        });
        assert!(std::panic::catch_unwind(steps).is_ok(), "replay it with ROTA_SEED={seed}");
        accepted = run.accepted;
    }
    assert!(replayed.is_some() || accepted.len() == 21, "some kind of command was never accepted: {accepted:?}");
}
