//! Gates hold up what they cover, and nothing else.

use super::*;

const LANES: &str = "
    todo = [{ title = 'web', needs = ['prod:action:web'] }, { title = 'docs' }, { title = 'api', after = ['docs'] }]
    gate = [{ id = 'go', question = 'Deploy?', scope = 'prod:lane:web' }]";

fn questions(api: &Api) -> Vec<String> {
    api.decide().user.unwrap_or_default().questions.into_iter().map(|question| question.gate).collect()
}

#[test]
fn a_gate_on_one_lane_keeps_the_others_running() {
    let team = Team::start(LANES);
    let alice = team.agent("alice");
    alice.work("docs", done());
    alice.work("api", done());
    assert_eq!(alice.idle().state(), QuotaState::OperatorGate);

    team.ok(AnswerGateRequest { note: "after 6 pm".into(), ..answer("go", Verdict::Approve) });
    assert_eq!(alice.begin().answers[0].note, "after 6 pm");
    team.refused(Reason::IllegalTransition, answer("go", Verdict::Reject));
}

#[test]
fn a_scope_covers_a_need_of_its_kind_and_key_that_is_no_broader() {
    let team = Team::start("");
    for (n, (scope, need, covers)) in [
        ("goal:*", "action:publish", true),
        ("lane:publish", "action:publish", true),
        ("ACTION:Publish", "action:publish", true),
        ("lane:web", "action:publish", false),
        ("action:publish", "lane:publish", false),
        ("action:*", "goal:publish", false),
    ]
    .into_iter()
    .enumerate()
    {
        let (todo, other, gate) = (format!("todo{n}"), format!("other{n}"), format!("gate{n}"));
        team.ok(add(TodoSpec { needs: vec![format!("kind{n}:{need}")], ..spec(&todo) }));
        team.ok(add(TodoSpec { needs: vec![format!("resource:{need}")], ..spec(&other) }));
        team.ok(add(TodoSpec { gate: Some(msg!(Gate { scope: format!("kind{n}:{scope}") })), ..spec(&gate) }));
        assert_eq!(team.ok(answer(&gate, Verdict::Approve)).covered, u32::from(covers), "{scope} and {need}");
        assert_eq!((team.standing(&todo) == Standing::Ready, team.standing(&other)), (covers, Standing::Gated));
    }
}

#[test]
fn an_approval_consumes_only_what_it_covers_and_an_uncovered_need_is_a_question() {
    let team = Team::start(
        "todo = [{ title = 'a', needs = ['prod:action:web', 'money:action:ads'] }]
        gate = [{ id = 'go', question = 'Deploy?', scope = 'prod:goal:*' }]",
    );
    let alice = team.agent("alice");
    assert_eq!(questions(&alice), ["go", "money:action:ads"]);
    team.ok(answer("go", Verdict::Approve));
    assert_eq!(alice.idle().state(), QuotaState::OperatorGate);
    team.ok(answer("money:action:ads", Verdict::Approve));
    alice.work("a", done());

    alice.ok(add(TodoSpec { needs: strings(["prod:action:web"]), ..spec("again") }));
    assert_eq!((team.standing("again"), questions(&alice)), (Standing::Gated, strings(["prod:action:web"])));
}

#[test]
fn a_rejection_blocks_the_covered_work_and_calls_for_another_way() {
    let team = Team::start(LANES);
    let alice = team.agent("alice");
    team.ok(AnswerGateRequest { note: "not this week".into(), ..answer("go", Verdict::Reject) });
    assert_eq!((team.standing("web"), team.standing("docs")), (Standing::Blocked, Standing::Ready));
    alice.refused(Reason::Forbidden, change("web", reopen()));

    let replan = alice.begin();
    assert!(replan.action() == Action::Replan && replan.reason.contains("not this week"), "{replan:?}");
    alice.settle(&replan, changing(ResultKind::Replanned, "web", supersede(spec("staging"))));
    assert_eq!(team.standing("staging"), Standing::Gated);
}

#[test]
fn a_deferred_gate_keeps_holding_and_asks_again_later() {
    let team = Team::stepped(LANES);
    let alice = team.agent("alice");
    team.refused(Reason::Invalid, answer("go", Verdict::Defer));
    let resume_when = Some(msg!(ResumeCondition { when: When::Delay(mins(60)) }));
    team.ok(AnswerGateRequest { resume_when, ..answer("go", Verdict::Defer) });
    assert_eq!((team.standing("web"), questions(&alice)), (Standing::Gated, vec![]));

    team.jump(mins(60));
    assert_eq!((team.standing("web"), questions(&alice)), (Standing::Gated, strings(["go"])));
    team.ok(answer("go", Verdict::Approve));
    alice.work("web", done());
}

#[test]
fn a_gate_may_name_an_agent_and_one_that_names_nothing_must_be_declared_global() {
    let team = Team::start(TWO_TODOS);
    let (alice, bob) = (team.agent("alice"), team.agent("bob"));
    let open = |id, gate| add(TodoSpec { gate: Some(gate), ..spec(id) });
    team.refused(Reason::Invalid, open("vague", Gate::default()));
    team.ok(open("on-alice", msg!(Gate { agent: "alice" })));
    assert_eq!(alice.idle().state(), QuotaState::OperatorGate);
    alice.refused(Reason::NotSelectable, req!(AcquireLeaseRequest { todo: "a" }));
    bob.work("a", done());

    team.ok(open("on-all", msg!(Gate { global: true })));
    assert_eq!(bob.idle().state(), QuotaState::OperatorGate);
}

#[test]
fn an_agent_opens_a_gate_but_has_no_way_to_answer_it() {
    let team = Team::start(ONE_TODO);
    let (alice, host) = (team.agent("alice"), team.host("alice"));
    let asked = alice.work("a", TurnResult { question: "Which licence?".into(), ..result(ResultKind::NeedsUser) });
    let gate = asked.created[0].as_str();

    for api in [&alice, &host] {
        api.refused(Reason::Forbidden, answer(gate, Verdict::Approve));
        for way in [block(), close(), supersede(spec("other")), defer(When::Delay(mins(1)))] {
            api.refused(Reason::Forbidden, change(gate, way));
        }
        let elsewhere = TodoSpec { gate: Some(msg!(Gate { agent: "bob" })), ..spec(gate) };
        api.refused(Reason::Forbidden, req!(EditTodoRequest { todo: elsewhere, fields: strings(["gate"]) }));
        api.refused(Reason::NotSelectable, req!(AcquireLeaseRequest { todo: gate }));
        api.refused(Reason::StaleEpoch, complete_unleased(gate));
    }
    assert_eq!(alice.idle().user.unwrap().questions[0].text, "Which licence?");
}

#[test]
fn a_gate_cannot_be_put_off_until_what_it_holds_up_is_done() {
    let team = Team::start(LANES);
    team.ok(add(TodoSpec { after: strings(["web"]), ..spec("announce") }));
    let until = |todo: &str| {
        let resume_when = Some(msg!(ResumeCondition { when: When::Todo(todo.into()) }));
        AnswerGateRequest { resume_when, ..answer("go", Verdict::Defer) }
    };
    for todo in ["go", "web", "announce"] {
        assert!(team.refused(Reason::Invalid, until(todo)).message.contains("cycle"));
    }
    team.ok(until("api"));
}

#[test]
fn a_gate_that_is_put_off_until_work_that_it_holds_up_is_raised_for_attention() {
    let team = Team::start(
        "todo = [{ title = 'a', claim = 'alice' }, { title = 'b' }]
        gate = [{ id = 'pause', question = 'Go on?', agent = 'alice' }]",
    );
    let resume_when = msg!(ResumeCondition { when: When::Todo("a".into()) });
    team.ok(req!(AnswerGateRequest { gate: "pause", verdict: Verdict::Defer, resume_when }));
    assert_eq!(attention(&team), []);
    team.host("bob").work("b", done());
    assert_eq!(attention(&team), [(AttentionKind::StuckTodo, "pause".into())]);
}
