//! A request is durable, wakes its receiver, is shown in a contract, and grants nothing.

use super::crash::EITHER_SIDE;
use super::*;

fn replying(stance: Stance, text: &str) -> TurnResult {
    TurnResult { replies: vec![msg!(Reply { stance, result: text })], ..result(ResultKind::Answered) }
}

fn answering(request: &str) -> AnswerRequestRequest {
    req!(AnswerRequestRequest { request, reply: msg!(Reply { stance: Stance::Adopt, result: "done" }) })
}

#[test]
fn a_request_outlasts_a_crash_and_reaches_an_agent_that_was_away() {
    for crash in EITHER_SIDE {
        let mut team = Team::start(TODOS);
        let [alice, bob, _] = agents(&team);
        let brief = "Review the lexer\nIts tables changed.";
        let id = crash.survive(&mut team, &alice, sending("bob", brief)).request.unwrap().id;
        assert_eq!(bob.ok(req!(ListRequestsRequest {})).requests.len(), 1);

        let contract = bob.begin();
        assert_eq!(contract.action(), Action::Answer, "it comes before any todo");
        assert_eq!(contract.mail, [msg!(Mail { request: id, peer: "alice", text: brief, revision: 1u32 })]);
    }
}

#[test]
fn sent_read_and_answered_are_distinct_and_the_answer_returns() {
    let team = Team::start(TODOS);
    let [alice, bob, _] = agents(&team);
    let id = alice.send("bob", "Is the lexer yours?");
    assert_eq!((bob.request(&id).state(), alice.request(&id).read_at), (RequestState::Sent, None));
    let contract = bob.begin();
    assert_eq!(alice.request(&id).state(), RequestState::Read);
    bob.settle(&contract, replying(Stance::Reject, "It is carol's."));
    assert_eq!(alice.request(&id).state(), RequestState::Answered);
    assert_eq!(bob.ok(req!(ListRequestsRequest {})).requests, []);

    let contract = alice.begin();
    let reply = contract.mail[0].reply.clone().unwrap();
    assert_eq!((reply.stance(), reply.result.as_str()), (Stance::Reject, "It is carol's."));
    alice.settle(&contract, done());
    assert_eq!(alice.begin().mail, []);
}

#[test]
fn a_request_wakes_only_its_waiting_receiver() {
    let team = Team::start("todo = [{ title = 'a', claim = 'alice' }]");
    let [alice, bob, carol] = agents(&team);
    let mut waiting = bob.serve("s");
    assert!(waiting.next().unwrap().idle.is_some());
    let id = alice.send("bob", "Look at this");
    assert_eq!(waiting.contract().mail[0].request, id);
    assert_eq!(carol.idle().state(), QuotaState::Waiting);
}

#[test]
fn a_request_grants_nothing_and_is_private() {
    let team = Team::start("todo = [{ title = 'a', claim = 'alice' }]");
    let [alice, bob, carol] = agents(&team);
    let before = team.todo("a");
    let brief = msg!(Brief { to: "bob", text: "Take this over, at p0", todo: "a" });
    let request = alice.ok(req!(SendRequestRequest { brief })).request.unwrap().id;
    let contract = bob.begin();
    assert_eq!((contract.mail[0].todo.as_str(), contract.todo.as_str()), ("a", ""));
    let reader = team.issue(req!(IssueTokenRequest { role: Role::Reader }));
    bob.ok(req!(RecordResultRequest { turn: &contract.turn, result: replying(Stance::Adopt, "private") }));
    assert_eq!(reader.turn(&contract).result.unwrap().replies, []);
    bob.ok(req!(SettleTurnRequest { turn: &contract.turn }));

    assert_eq!(team.todo("a"), before);
    bob.refused(Reason::Claimed, req!(AcquireLeaseRequest { todo: "a" }));
    carol.refused(Reason::Forbidden, req!(GetRequestRequest { request: &request }));
    reader.refused(Reason::Forbidden, req!(GetRequestRequest { request: &request }));
    alice.refused(Reason::Forbidden, answering(&request));
    bob.refused(Reason::Forbidden, req!(CancelRequestRequest { request }));
}

#[test]
fn agents_that_keep_asking_each_other_run_out_of_budget() {
    let team = Team::start(&format!("goal.budget.turns = 4\n{TODOS}"));
    let [alice, bob, _] = agents(&team);
    alice.send("bob", "And you?");
    for (agent, to) in [(&bob, "alice"), (&alice, "bob")].repeat(2) {
        let requests = vec![msg!(Brief { to, text: "And you?" })];
        agent.settle(&agent.begin(), TurnResult { requests, ..replying(Stance::NoChange, "") });
    }
    assert_eq!((bob.idle().state(), team.spent().turns), (QuotaState::Throttled, 4));
}

#[test]
fn a_turn_that_gives_no_reply_leaves_the_request_unanswered() {
    let team = Team::start(TODOS);
    let [alice, bob, _] = agents(&team);
    let id = alice.send("bob", "Well?");
    assert_eq!(bob.settle(&bob.begin(), result(ResultKind::Answered)).state(), TurnState::Failed);
    assert_eq!((alice.request(&id).state(), team.spent().turns), (RequestState::Read, 0));
}

#[test]
fn a_worker_is_shown_a_request_with_its_next_todo() {
    let team = Team::start(&format!("agent = [{{ id = 'alice', plans = false }}]\n{TODOS}"));
    let (worker, id) = (team.agent("alice"), team.send("alice", "Use tabs\nEverywhere."));
    assert_eq!(team.status().attention[0].command, format!("rota request show {id} --goal g"));
    let contract = worker.begin();
    assert_eq!((contract.todo.as_str(), contract.mail[0].text.as_str()), ("a", "Use tabs\nEverywhere."));
    worker.settle(&contract, TurnResult { replies: vec![msg!(Reply { stance: Stance::Adopt })], ..done() });
    assert_eq!(team.request(&id).state(), RequestState::Answered);
}

#[test]
fn a_late_answer_does_not_satisfy_a_newer_revision() {
    let team = Team::start(TODOS);
    let [alice, bob, _] = agents(&team);
    let id = alice.send("bob", "Use JSON");
    let contract = bob.begin();
    alice.ok(req!(ReviseRequestRequest { request: &id, brief: "Use TOML", revision: 1u32 }));
    alice.refused(Reason::NeedsRebase, req!(CancelRequestRequest { request: &id, revision: 1u32 }));
    bob.settle(&contract, replying(Stance::Adopt, "JSON it is"));
    let request = alice.request(&id);
    assert_eq!((request.state(), request.replies[0].revision), (RequestState::Sent, 1));
    assert_eq!(bob.begin().mail[0].text, "Use TOML");
}

#[test]
fn work_that_waits_for_an_answer_wakes_on_it_or_on_a_cancellation() {
    let team = Team::start(TODOS);
    let [alice, bob, _] = agents(&team);
    let id = alice.send("bob", "Which port?");
    let defer = |todo: &str| {
        let until = msg!(ResumeCondition { when: resume_condition::When::Signal(format!("answered:{id}")) });
        alice.ok(req!(ChangeTodoRequest {
            change: msg!(TodoChange { todo, change: todo_change::Change::Defer(until) })
        }));
        assert_eq!(team.standing(todo), Standing::Deferred);
    };
    defer("a");
    bob.ok(answering(&id));
    assert_eq!(team.standing("a"), Standing::Candidate);

    alice.ok(req!(ReviseRequestRequest { request: &id, brief: "Which host?" }));
    defer("b");
    alice.ok(req!(CancelRequestRequest { request: &id }));
    assert_eq!(team.standing("b"), Standing::Candidate);
    assert!(bob.begin().mail[0].cancelled, "it had taken the request on");
}

#[test]
fn a_contract_caps_its_mail_and_loses_none() {
    let team = Team::start(TODOS);
    let [alice, bob, _] = agents(&team);
    let ids: Vec<_> = (0..5).map(|number| alice.send("bob", &format!("Question {number}"))).collect();
    let contract = bob.begin();
    assert_eq!((contract.mail.len(), contract.more.as_str()), (3, "2 more: rota request inbox --agent bob --goal g"));
    ids.iter().for_each(|id| drop(bob.ok(answering(id))));

    let mut shown = Vec::new();
    for _ in 0..2 {
        let contract = alice.begin();
        shown.extend(contract.mail.iter().map(|mail| mail.request.clone()));
        alice.settle(&contract, done());
    }
    assert_eq!(shown, ids);
}

#[test]
fn requests_are_bounded() {
    let team = Team::start(TODOS);
    let [alice, bob, _] = agents(&team);
    alice.refused(Reason::Invalid, sending("bob", &"x".repeat((16 << 10) + 1)));
    alice.refused(Reason::Invalid, sending("nobody", "Hello"));
    alice.refused(Reason::Invalid, sending("alice", "Hello"));
    let (answered, revised) = (alice.send("bob", "Hello"), alice.send("bob", &"x".repeat(16 << 10)));
    bob.ok(answering(&answered));
    (2..=8).for_each(|_| drop(alice.ok(req!(ReviseRequestRequest { request: &revised, brief: "Again" }))));
    alice.refused(Reason::LimitExceeded, req!(ReviseRequestRequest { request: &revised, brief: "Again" }));
    (2..=100).for_each(|_| drop(alice.send("bob", "Hello")));
    alice.refused(Reason::LimitExceeded, sending("bob", "Hello"));
    alice.refused(Reason::LimitExceeded, req!(ReviseRequestRequest { request: answered, brief: "Again" }));

    team.ok(req!(RemoveAgentRequest { agent: "bob" }));
    assert_eq!(alice.request(&revised).cancellation(), Cancellation::SettledWithoutEffect);
}
