//! Plan keys and request fields that would have no effect are refused, with the cause.

use super::*;

#[track_caller]
fn assert_invalid<R: rota::client::Unary>(api: &Api, request: R, cause: &str) {
    let refusal = api.refused(Reason::Invalid, request);
    assert!(refusal.message.contains(cause), "{refusal}");
}

#[test]
fn a_scope_that_negates_or_is_a_broken_glob_is_refused_wherever_scopes_are_given() {
    let team = Team::start(ONE_TODO);
    for (scope, cause) in [("!vendor", "leaves paths out"), ("src/{a,b", "is not a valid glob")] {
        let scoped = |id| TodoSpec { writes: strings(["**", scope]), ..spec(id) };
        assert_invalid(&team, add(scoped("b")), cause);
        assert_invalid(&team, change("a", supersede(scoped("b"))), cause);
        assert_invalid(&team, req!(EditTodoRequest { todo: scoped("a"), fields: strings(["writes"]) }), cause);
        for keys in [
            "todo = [{ title = 'a', writes = SCOPES }]",
            "monitor = [{ title = 'm', cadence = '1m', max_unchanged = 1, on_change = [{ title = 'b', writes = SCOPES }] }]",
            "goal.intent.permissions = SCOPES",
            "goal.intent.policy.delegated_permissions = SCOPES",
            "goal.intent.policy.templates = [{ id = 't', todo = { title = 'b', writes = SCOPES } }]",
        ] {
            assert_invalid(&team, plan(&keys.replace("SCOPES", &format!("['{scope}']"))), cause);
        }
    }
}

#[test]
fn a_todo_that_was_stored_with_a_negated_scope_can_still_be_worked_on() {
    let sandbox = crate::harness::Sandbox::new();
    sandbox.rota(&format!("admin import {}/tests/formats/negated-scope.rota", env!("CARGO_MANIFEST_DIR"))).ok();
    let team = Team::of(crate::harness::Daemon::within(sandbox, "--listen 127.0.0.1:0"));
    assert_eq!(team.todo("a").writes, ["**", "!vendor"]);

    team.ok(req!(EditTodoRequest { todo: msg!(TodoSpec { id: "a", title: "Reworded" }), fields: strings(["title"]) }));
    team.host("alice").work("a", TurnResult { successors: vec![spec("b")], ..done() });
    assert_eq!(team.standing("b"), Standing::Ready);
}

#[test]
fn an_agent_cannot_be_promised_several_turns_at_once() {
    let team = Team::start("agent = [{ id = 'alice', budget.concurrent_turns = 1 }]");
    assert_invalid(&team, plan("agent = [{ id = 'alice', budget.concurrent_turns = 3 }]"), "one turn at a time");
}

#[test]
fn a_plan_neither_stops_a_goal_nor_defers_a_blocked_todo() {
    let team = Team::start(ONE_TODO);
    let with_goal = |edit: fn(&mut Goal)| {
        let mut request = plan(ONE_TODO);
        edit(request.plan.as_mut().unwrap().goal.as_mut().unwrap());
        request
    };
    assert_invalid(&team, with_goal(|goal| goal.set_state(GoalState::Stopped)), "goal.state");
    assert_invalid(&team, with_goal(|goal| goal.automation_off = true), "goal.automation_off");
    team.ok(with_goal(|goal| goal.set_state(GoalState::Active)));

    team.ok(change("a", block()));
    team.refused(Reason::IllegalTransition, plan("todo = [{ title = 'a', resume_when.signal = 'go' }]"));
}

#[test]
fn a_field_that_the_rest_of_its_request_overrules_is_refused() {
    let team = Team::start(
        "todo = [{ title = 'a' }, { title = 'b' }, { title = 'help', unblocks = 'a' }, \
         { title = 'later', resume_when.signal = 'go' }]\ngate = [{ id = 'ok', question = 'OK?', agent = 'carol' }]",
    );
    let tomorrow = Some(msg!(ResumeCondition { when: When::Delay(mins(24 * 60)) }));
    assert_invalid(
        &team,
        AnswerGateRequest { resume_when: tomorrow.clone(), ..answer("ok", Verdict::Approve) },
        "defer",
    );
    assert_invalid(&team, change("help", supersede(TodoSpec { unblocks: "b".into(), ..spec("c") })), "unblocks a");
    team.refused(Reason::StaleEpoch, complete(&msg!(Fence { todo: "b", incarnation: 2_u64 })));

    let alice = team.agent("alice");
    alice.refused(Reason::Forbidden, change("later", supersede(TodoSpec { resume_when: tomorrow, ..spec("c") })));
    let patch = msg!(Vision { summary: "Go on".to_owned(), closed_by: "the tests" });
    assert_invalid(&alice, req!(SetVisionRequest { patch }), "closed_by");

    let request =
        team.ok(req!(SendRequestRequest { brief: msg!(Brief { to: "alice", text: "Look" }) })).request.unwrap();
    let reply = msg!(Reply { stance: Stance::Adopt, request: "req-9" });
    assert_invalid(&alice, req!(AnswerRequestRequest { request: request.id, reply }), "reply.request");
}
