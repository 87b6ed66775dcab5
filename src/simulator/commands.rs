//! Random calls: every command and view, from owners, hosts and agents, mostly about what is there.

use super::calls::{Call, call};
use super::dice::{self, AGENTS, PLANNED, below, msg, one_in, owner, pick, rarely, sometimes};
use super::runs::RunReport;
use super::world::GOAL;
use super::{landings, results};
use crate::kernel::{Caller, State, gate, hint};
use crate::proto::*;

type Topic = fn(&Scene) -> Call;

/// One run's goal, and the topics that its calls are about. A run that leaves some out goes deeper into the rest.
pub struct Mix {
    goal: Goal,
    has_branch: bool,
    topics: Vec<Topic>,
}

pub struct Scene<'a> {
    mix: &'a Mix,
    pub state: &'a State,
    now: Timestamp,
}

impl Mix {
    pub fn draw() -> Self {
        let is_frozen = one_in(3);
        let mut topics: Vec<Topic> = vec![turns, turns, turns, turns, todos, todos, views];
        for topic in [todos, leases, wakeups, schedulers, requests, visions, sources, ownership, runs] {
            topics.extend(vec![topic; pick(&[0, 0, 1, 2])]);
        }
        topics.extend(vec![amendments as Topic; if is_frozen { 5 } else { below(2) }]);
        topics.extend(vec![failed_checks as Topic; pick(&[0, 0, 0, 8])]);
        let has_branch = one_in(2);
        if has_branch {
            topics.extend([landings::changes as Topic; 5]);
            topics.extend(vec![landings::steering as Topic; pick(&[1, 3])]);
            topics.extend(vec![landings::branches as Topic; pick(&[1, 3])]);
        }
        Self { goal: goal(is_frozen, has_branch), has_branch, topics }
    }

    pub fn apply(&self, plan: Plan) -> Call {
        Call::apply(plan, self.has_branch.then(|| dice::checkout(dice::REPOSITORY)))
    }

    pub fn next(&self, state: &State, now: Timestamp) -> Call {
        if state.exists() { pick(&self.topics)(&Scene { mix: self, state, now }) } else { self.apply(self.plan()) }
    }

    /// Each is a little different from the last, so that todos are edited, withdrawn and put back.
    pub fn plan(&self) -> Plan {
        let todo = |(index, id): (usize, &str)| {
            let after = if index > 0 { dice::some_of(&PLANNED[..index]) } else { Vec::new() };
            let (check, writes) = (sometimes(2, || dice::check().name), dice::some_of(&["src"]));
            msg!(TodoSpec { id, title: id, after, check, writes })
        };
        let todos = PLANNED.into_iter().enumerate().take(1 + below(4)).map(todo).collect();
        let goal = Goal { objective: format!("Hold {}.", sometimes(4, || 1)), ..self.goal.clone() };
        let goal = if self.has_branch && one_in(6) {
            Goal { setup: "make".into(), check: String::new(), ..goal }
        } else {
            goal
        };
        Plan { goal: Some(goal), agents: AGENTS.map(agent).into(), todos }
    }
}

pub fn agent(id: &str) -> Agent {
    let tier = (id == "bob").then_some(2);
    Agent { tier, ..msg!(Agent { id, host: msg!(Host { worker: id == "worker" }) }) }
}

fn goal(is_frozen: bool, has_branch: bool) -> Goal {
    let policy = msg!(Policy {
        turn_timeout: sometimes(3, || Some(dice::span())),
        check_timeout: Duration::from_secs(1),
        retry_delay: Duration::from_millis(10),
        claim_timeout: Duration::from_millis(500),
        hint_retry_delay: Duration::from_millis(10),
        stalled_turns: pick(&[1, 2]),
        todo_turns: pick(&[3, 20]),
        abandoned_turns: 2,
        replan_turns: pick(&[3, 20]),
    });
    let conditions = [
        msg!(Condition { id: "green", text: "It passes.", check: dice::check().name }),
        msg!(Condition { id: "told", text: "It is told.", amendable: true }),
    ];
    let acceptance: Vec<_> = conditions.into_iter().filter(|_| one_in(4)).collect();
    let check = sometimes(if has_branch { 2 } else { 5 }, || dice::check().name);
    let intent = is_frozen.then(intent);
    msg!(Goal { id: GOAL, check, checks: [dice::check()], budget: budget(), policy, acceptance, intent })
}

fn budget() -> Budget {
    let (turns, concurrent_turns) = (pick(&[4_u64, 100, 100]), sometimes(4, || Some(pick(&[1, 2]))));
    let lifetime_turns = rarely(|| Some(pick(&[3_u64, 10])));
    msg!(Budget {
        turns,
        lifetime_turns,
        window: Duration::from_secs(2),
        concurrent_turns,
        tokens: rarely(|| Some(200))
    })
}

fn intent() -> Intent {
    let policy = msg!(AmendmentPolicy {
        allow: (2..=4).filter(|_| !one_in(5)).collect::<Vec<_>>(),
        templates: [msg!(Template { id: "retry", todo: msg!(TodoSpec { title: "retry" }) })],
        verifiers: dice::some_of(&AGENTS),
        verify_work_graph: one_in(3),
        in_flight: pick(&[LeaseImpact::Finish, LeaseImpact::Cancel, LeaseImpact::Block]),
        delegated_permissions: ["tests".to_owned()],
        out_of_policy: fastrand::i32(1..=3),
    });
    msg!(Intent { frozen: true, policy, permissions: sometimes(3, || vec!["src".to_owned(), "docs".to_owned()]) })
}

impl Scene<'_> {
    pub fn host(&self, agent: &str) -> Caller {
        dice::caller(self.state, Role::Host, agent)
    }

    /// Mostly one who may act for the agent.
    pub fn acting(&self, agent: &str) -> Caller {
        match below(16) {
            0..3 => owner(),
            3 => self.host(pick(&AGENTS)),
            4..10 => self.host(agent),
            _ => dice::caller(self.state, Role::Agent, agent),
        }
    }

    fn anyone(&self) -> (&'static str, Caller) {
        let agent = pick(&AGENTS);
        (agent, self.acting(agent))
    }

    fn live_epoch(&self, todo: &str) -> u64 {
        self.state.get::<Lease>(todo).map_or(0, |lease| lease.epoch())
    }
}

fn ttl() -> Duration {
    if one_in(30) { Duration::from_hours(2) } else { dice::span() }
}

pub fn turns(scene @ &Scene { state, .. }: &Scene) -> Call {
    let (agent, who) = scene.anyone();
    let Some(turn) = dice::open::<Turn>(state).filter(|_| !one_in(4)) else {
        let (todo, turn) = (rarely(|| dice::todo(state)), rarely(|| format!("mine-{}", below(3))));
        return call!(&who, BeginTurnRequest { agent, ttl: ttl(), todo, turn });
    };
    let (who, epoch) =
        (if one_in(6) { scene.acting(&turn.agent) } else { scene.host(&turn.agent) }, dice::epoch(turn.epoch));
    let result = results::wild(state, &turn);
    match below(8) {
        0..3 if turn.result.is_some() => call!(&who, ResumeTurnRequest { turn: &turn.id, ttl: ttl() }),
        0 => call!(&who, RecordResultRequest { turn: &turn.id, epoch, result }).holding(turn.work(), epoch),
        _ => {
            // With neither an operation id nor an epoch, the turn's id stands for both.
            let (operation_id, epoch) = (sometimes(2, dice::operation_id), if one_in(4) { 0 } else { epoch });
            let (attestation, result) = (dice::attestation(state, &turn.todo), turn.result.is_none().then_some(result));
            let (id, attested) = (operation_id.clone(), attestation.clone());
            let request =
                msg!(SettleTurnRequest { goal: GOAL, operation_id, turn: &turn.id, epoch, result, attestation });
            Call::of("SettleTurnRequest", &who, id, request).holding(turn.work(), epoch).attesting(&attested)
        }
    }
}

/// Failures in a row are rare by chance alone, and they are what moves a todo up a tier or calls for a repair.
fn failed_checks(scene @ &Scene { state, .. }: &Scene) -> Call {
    let Some(turn) = dice::open::<Turn>(state) else {
        let agent = pick(&AGENTS);
        return call!(&scene.host(agent), BeginTurnRequest { agent, ttl: ttl() });
    };
    let result = results::plain(ResultKind::Completed);
    let epoch = turn.epoch;
    let attestation = msg!(Attestation { check: dice::receipt(false) });
    let settle = call!(
        &scene.host(&turn.agent),
        SettleTurnRequest { turn: &turn.id, epoch, result, attestation: attestation.clone() }
    );
    settle.holding(turn.work(), epoch).attesting(&attestation)
}

fn todos(scene @ &Scene { state, .. }: &Scene) -> Call {
    let ((agent, who), todo) = (scene.anyone(), if one_in(12) { dice::done_todo(state) } else { dice::todo(state) });
    let epoch = sometimes(2, || dice::epoch(scene.live_epoch(&todo)));
    match below(10) {
        0..4 => call!(&who, AddTodosRequest { agent, todos: [dice::spec(state)] }),
        4..7 => {
            call!(&who, ChangeTodoRequest { change: dice::change(state, todo.clone()), epoch }).holding(&todo, epoch)
        }
        7 | 8 => {
            let field = pick(&[
                "title", "after", "needs", "priority", "exclude", "writes", "check", "body", "monitor", "gate", "tier",
            ]);
            let (fields, spec) = ([field.to_owned()], TodoSpec { id: todo.clone(), ..dice::spec(state) });
            call!(&who, EditTodoRequest { todo: spec, fields, epoch }).holding(&todo, epoch)
        }
        _ => call!(&who, ClaimTodoRequest { agent, todo, release: one_in(3) }),
    }
}

fn leases(scene @ &Scene { state, .. }: &Scene) -> Call {
    let ((agent, who), effect) = (scene.anyone(), pick(&["e", "f"]));
    let Some(lease) = dice::open::<Lease>(state).filter(|_| !one_in(4)) else {
        let fence = msg!(Fence { todo: dice::todo(state) });
        return match below(6) {
            0 => call!(&owner(), CompleteTodoRequest { fence, evidence: dice::evidence() }),
            1 => call!(&who, ResolveEffectRequest { r#ref: effect, state: fastrand::i32(2..=4) }),
            _ => call!(&who, AcquireLeaseRequest { agent, todo: fence.todo, ttl: ttl() }),
        };
    };
    let (who, todo, epoch) = (scene.acting(&lease.agent), lease.work(), dice::epoch(lease.epoch()));
    let fence = Fence { epoch, ..lease.fence.clone().unwrap() };
    let call = match below(10) {
        0 | 1 => call!(&who, RenewLeaseRequest { fence, ttl: sometimes(3, || Some(ttl())) }),
        2 => release(&who, &lease, fence),
        3 => call!(&who, TransferLeaseRequest { fence, to_agent: agent, ttl: ttl() }),
        4 => return call!(&owner(), RevokeLeaseRequest { todo }),
        5 | 6 => call!(&who, PrepareEffectRequest { fence, r#ref: effect, readback: rarely(|| dice::check().name) }),
        7 if state.index.effects.has(todo) => {
            let effect = state.index.effects.of(todo).next().unwrap().as_str();
            return call!(&who, ResolveEffectRequest { r#ref: effect, state: fastrand::i32(2..=4), epoch });
        }
        _ => {
            let (attestation, successors) = (dice::attestation(state, todo), rarely(|| vec![dice::spec(state)]));
            let no_change = sometimes(3, || "it was so");
            let evidence = dice::evidence();
            let mut call = call!(
                &who,
                CompleteTodoRequest { fence, evidence, attestation: attestation.clone(), successors, no_change }
            );
            call.terms.has_no_change = !no_change.is_empty();
            call.attesting(&attestation)
        }
    };
    call.holding(todo, epoch)
}

fn release(who: &Caller, lease: &Lease, fence: Fence) -> Call {
    let not_run = one_in(5);
    let usage = if not_run || lease.turn.is_empty() { None } else { dice::usage() };
    let report = RunReport { turn: lease.turn.clone(), usage, not_run };
    call!(who, ReleaseLeaseRequest { fence, usage, not_run, blameless: one_in(4) }).reporting(report)
}

/// Further runs within a turn, turns that are given back, and what lost turns turn out to have used.
fn runs(scene @ &Scene { state, .. }: &Scene) -> Call {
    let usage = dice::usage();
    let Some(turn) = dice::open::<Turn>(state).filter(|_| !one_in(3)) else {
        let any_turn = || format!("turn-{}", fastrand::u64(..=state.head.last_turn_number));
        let is_lost = |id: &String| state.turn(id).is_ok_and(|turn| turn.state() == TurnState::Abandoned);
        let Some(turn) = (0..6).map(|_| any_turn()).find(is_lost).or_else(|| one_in(4).then(any_turn)) else {
            return turns(scene);
        };
        let report = RunReport { turn: turn.clone(), usage, not_run: false };
        return call!(&owner(), ReportUsageRequest { turn, usage }).reporting(report);
    };
    let who = scene.acting(&turn.agent);
    let epoch = dice::epoch(turn.epoch);
    let call = if one_in(3) {
        let lease = state.get::<Lease>(turn.work()).unwrap();
        release(&who, lease, Fence { epoch, ..lease.fence.clone().unwrap() })
    } else {
        let report = RunReport { turn: turn.id.clone(), usage, not_run: false };
        call!(&who, RerunAgentRequest { turn: &turn.id, epoch, usage }).reporting(report)
    };
    call.holding(turn.work(), epoch)
}

fn wakeups(scene @ &Scene { state, .. }: &Scene) -> Call {
    let (agent, who) = scene.anyone();
    let question = fastrand::choice(gate::questions(state, 0).collect::<Vec<_>>());
    match (question, below(4)) {
        (Some(Question { gate, .. }), 0..3) => {
            let verdict = pick(&[Verdict::Approve, Verdict::Reject, Verdict::Defer]);
            let resume_when = (verdict == Verdict::Defer).then(|| dice::condition(state));
            call!(&owner(), AnswerGateRequest { gate, verdict, resume_when, note: sometimes(3, || "mind the tests") })
        }
        (_, 0) => call!(&who, RaiseSignalRequest { signal: pick(&dice::SIGNALS) }),
        _ if state.index.monitors == 0 => {
            let monitor = TodoSpec { monitor: Some(dice::monitor(state)), ..dice::work(state) };
            call!(&who, AddTodosRequest { agent, todos: [monitor] })
        }
        _ => {
            let monitor = dice::todo_that(state, |todo| todo.monitor.is_some());
            call!(&who, ObserveMonitorRequest { monitor, observation: dice::observation() })
        }
    }
}

fn schedulers(scene @ &Scene { state, now, .. }: &Scene) -> Call {
    let agent = pick(&AGENTS);
    let hint = state.get::<Agent>(agent).map_or("old".into(), |agent| hint::for_agent(state, agent, now).id);
    match below(4) {
        0 => call!(&scene.host(agent), FailHintRequest { agent, hint }),
        1 => call!(&scene.host(agent), ClaimNoticeRequest { cause: "cause", release: one_in(3) }),
        _ => call!(&scene.host(agent), AcknowledgeHintRequest { agent, hint }),
    }
}

fn requests(scene @ &Scene { state, .. }: &Scene) -> Call {
    let Some(sent) = dice::open::<PeerRequest>(state).filter(|_| !one_in(5)) else {
        let (agent, who) = scene.anyone();
        return call!(&who, SendRequestRequest { agent, brief: dice::brief() });
    };
    let request = if one_in(5) { "req-1" } else { &sent.id };
    match below(4) {
        0 => call!(&scene.acting(&sent.receiver), ReadRequestRequest { request }),
        1 => call!(&scene.acting(&sent.receiver), AnswerRequestRequest { request, reply: dice::reply() }),
        2 => call!(&scene.acting(&sent.sender), ReviseRequestRequest { request, brief: "look again" }),
        _ => call!(&scene.acting(&sent.sender), CancelRequestRequest { request }),
    }
}

fn visions(scene @ &Scene { state, .. }: &Scene) -> Call {
    let (agent, who) = scene.anyone();
    let (dream, dreamer) = (fastrand::choice(state.all::<Dream>()), fastrand::choice(state.all::<Vision>()));
    match (below(6), dream, dreamer, dice::open::<Obligation>(state)) {
        (0..3, Some((agent, dream)), ..) => {
            call!(
                &scene.acting(agent),
                AnswerDreamRequest { agent: agent.as_str(), dream: &dream.id, approve: !one_in(3) }
            )
        }
        (0 | 1, _, Some((dreamer, _)), _) => {
            call!(
                &who,
                ProposeDreamRequest { agent, for_agent: dreamer.as_str(), summary: "or", patch: dice::vision() }
            )
        }
        (3, .., Some(owed)) => call!(&owner(), DismissObligationRequest { obligation: &owed.id }),
        (4, ..) => {
            let citations = rarely(|| vec![msg!(Citation { condition: "told" })]);
            let (checks, no_followup) = (sometimes(2, || vec![dice::receipt(one_in(2))]), rarely(|| "enough"));
            let work_revision = state.head.work_revision;
            call!(&pick(&[owner(), who]), VerifyAcceptanceRequest { work_revision, checks, citations, no_followup })
        }
        _ => call!(&who, SetVisionRequest { agent, patch: dice::vision() }),
    }
}

fn sources(scene @ &Scene { state, .. }: &Scene) -> Call {
    let ((agent, who), todo) = (scene.anyone(), dice::done_todo(state));
    match below(5) {
        0 => call!(&owner(), RefuteSourceRequest { todo, reason: "wrong", counterevidence: dice::evidence() }),
        1 => call!(&who, RollBackTodoRequest { agent, todo, reason: "wrong" }),
        2 => call!(&who, AddTodosRequest { agent, todos: [TodoSpec { uses: vec![todo], ..dice::work(state) }] }),
        _ => {
            let sources = [Source { todo: todo.clone(), evidence: dice::evidence() }];
            let attestation = msg!(Attestation { sources, check: rarely(|| Some(dice::receipt(true))) });
            call!(&owner(), CheckSourcesRequest { todo, attestation })
        }
    }
}

fn amendments(scene @ &Scene { state, .. }: &Scene) -> Call {
    let (agent, who) = scene.anyone();
    if state.frozen().is_none() {
        return call!(&owner(), FreezeIntentRequest { intent: intent() });
    }
    if crate::kernel::intent::is_stale(state, agent) && !one_in(4) {
        return call!(&who, AdoptIntentRequest { agent, basis: state.basis().clone() });
    }
    let Some(pending) = dice::open::<Proposal>(state).filter(|_| !one_in(4)) else {
        return match below(6) {
            0 => call!(&owner(), SendRequestRequest { brief: dice::brief() }),
            _ => call!(
                &who,
                ProposeAmendmentRequest { agent, amendment: dice::amendment(state, agent), commit: one_in(2) }
            ),
        };
    };
    let (proposal, digest, proposer) = (&pending.id, &pending.digest, &scene.acting(&pending.proposer));
    let request = &pending.content().request;
    match below(8) {
        0 => call!(proposer, AbortAmendmentRequest { proposal }),
        1 | 2 if pending.reserved => call!(&owner(), CancelRequestRequest { request }),
        1..4 if !request.is_empty() => call!(proposer, ReserveAmendmentRequest { proposal, digest }),
        4 => call!(&owner(), VerifyAmendmentRequest { proposal, review: dice::review(digest) }),
        _ if pending.state() == ProposalState::Approved || one_in(5) => {
            call!(proposer, CommitAmendmentRequest { proposal, digest })
        }
        _ => call!(&who, VerifyAmendmentRequest { agent, proposal, review: dice::review(digest) }),
    }
}

fn ownership(scene @ &Scene { state, mix, .. }: &Scene) -> Call {
    let (id, who) = scene.anyone();
    match below(10) {
        0..4 if state.goal().state() == GoalState::Stopped => match one_in(2) {
            true => call!(&owner(), DeleteGoalRequest {}),
            false => call!(&owner(), UpdateGoalRequest { state: GoalState::Active }),
        },
        0 => call!(&owner(), UpdateGoalRequest { state: GoalState::Stopped }),
        1 => call!(&owner(), UpdateGoalRequest { budget: budget(), automation_off: one_in(2) }),
        2 => call!(&owner(), RemoveAgentRequest { agent: id }),
        3 => call!(&owner(), AddAgentRequest { agent: agent(id) }),
        4 => call!(&who, BindSessionRequest { agent: id, link: format!("codex://threads/{}", below(2)) }),
        // Its commits share groups with the first goal's.
        5 => Call::apply(msg!(Plan { goal: msg!(Goal { id: "other", objective: below(9).to_string() }) }), None),
        6 if mix.has_branch => {
            let mut plan = mix.plan();
            plan.goal.get_or_insert_default().worktree = Some(false);
            Call::apply(plan, None)
        }
        _ => mix.apply(mix.plan()),
    }
}

fn views(scene @ &Scene { state, .. }: &Scene) -> Call {
    let (goal, (agent, who)) = (GOAL, scene.anyone());
    let turn = format!("turn-{}", fastrand::u64(..=state.head.last_turn_number));
    match below(13) {
        0 => Call::view(&who, msg!(GetStatusRequest { goal })),
        1 => Call::view(&who, msg!(DecideRequest { goal, agent, explain: true, bearings: true })),
        2 => Call::view(&who, msg!(GetHintRequest { goal, agent })),
        3 => Call::view(&who, msg!(GetRouteRequest { goal, agent })),
        4 => Call::view(&who, msg!(GetAlignmentRequest { goal, agent })),
        5 => Call::view(&who, msg!(GetVisionRequest { goal, agent })),
        6 => Call::view(&who, msg!(ReadEvidenceRequest { goal, agent })),
        7 => Call::view(&who, msg!(ListAmendmentsRequest { goal })),
        8 => Call::view(&who, msg!(ListLeasesRequest { goal })),
        9 => Call::view(&who, msg!(GetTurnRequest { goal, turn })),
        10 => Call::view(&who, msg!(GetBranchRequest { goal })),
        _ => Call::view(&who, msg!(GetTodoRequest { goal, todo: dice::any_todo(state) })),
    }
}
