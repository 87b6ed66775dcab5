//! Deferred todos, and the conditions that make them candidates.

use super::*;

#[test]
fn each_kind_of_condition_makes_a_candidate_which_stays_deferred() {
    let team = Team::stepped(
        "todo = [{ title = 'first' }, { title = 'on-todo', resume_when.todo = 'first' },
                 { title = 'on-monitor', resume_when.monitor = 'ci' }, { title = 'on-time', resume_when.delay = '1h' },
                 { title = 'on-signal', resume_when.signal = 'pr_merged:123' }]
        monitor = [{ title = 'ci', cadence = '1h', max_unchanged = 9 }]",
    );
    let alice = team.agent("alice");
    let observation = msg!(Observation { result_hash: "red", material: true });
    let causes: [(&str, &dyn Fn()); 4] = [
        ("on-todo", &|| drop(team.ok(complete_unleased("first")))),
        ("on-monitor", &|| {
            drop(team.ok(req!(ObserveMonitorRequest { monitor: "ci", observation: observation.clone() })))
        }),
        ("on-time", &|| team.jump(mins(60))),
        ("on-signal", &|| drop(team.ok(req!(RaiseSignalRequest { signal: "pr_merged:123" })))),
    ];
    for (todo, cause) in causes {
        alice.refused(Reason::IllegalTransition, change(todo, reopen()));
        cause();
        assert_eq!((team.todo(todo).status(), team.standing(todo)), (TodoStatus::Deferred, Standing::Candidate));
        assert_eq!(alice.ok(change(todo, reopen())).todo.unwrap().resume_when, None);
    }
}

#[test]
fn a_signal_stays_raised_and_wakes_only_its_own() {
    let mut team = Team::start("todo = [{ title = 'a' }, { title = 'b', resume_when.signal = 'pr:2' }]");
    assert_eq!(team.ok(req!(RaiseSignalRequest { signal: "pr:1" })).woken, 0);
    team.daemon.restart();
    team.ok(change("a", defer(When::Signal("pr:1".into()))));
    assert_eq!((team.standing("a"), team.standing("b")), (Standing::Candidate, Standing::Deferred));
}

#[test]
fn a_planner_gets_a_candidate_before_any_todo_and_must_choose() {
    let team = Team::start("todo = [{ title = 'urgent', priority = 'p0' }]");
    let alice = team.agent("alice");
    for (todo, choice) in [("a", reopen()), ("b", supersede(spec("other"))), ("c", close())] {
        let resume_when = Some(msg!(ResumeCondition { when: When::Delay(Duration::ZERO) }));
        alice.ok(add(TodoSpec { resume_when, ..spec(todo) }));
        let contract = alice.begin();
        assert_eq!((contract.action(), contract.todo.as_str()), (Action::Resume, todo));
        alice.refused(Reason::IdentityMismatch, settling(&contract, done()));
        assert_eq!(alice.settle(&contract, changing(ResultKind::Answered, todo, choice)).state(), TurnState::Settled);
    }
    assert_eq!(["a", "b", "c"].map(|todo| team.standing(todo)), [Standing::Ready, Standing::Done, Standing::Done]);
}

#[test]
fn a_worker_reopens_a_candidate_by_beginning_it() {
    let team = Team::stepped(&format!("agent = [{{ id = 'alice', plans = false }}]\n{ONE_TODO}"));
    let alice = team.host("alice");
    let resume_when = Some(msg!(ResumeCondition { when: When::Delay(mins(5)) }));
    alice.work("a", TurnResult { resume_when, ..result(ResultKind::Deferred) });
    assert_eq!(alice.idle().hint.unwrap().wake_at, Some(team.now() + mins(5)));

    team.jump(mins(5));
    alice.work("a", done());
    assert_eq!(team.status().outlook(), Outlook::Complete);
}

#[test]
fn a_condition_follows_a_supersession_and_one_that_cannot_come_true_blocks() {
    let team = Team::start("todo = [{ title = 'first' }, { title = 'a', resume_when.todo = 'first' }]");
    team.ok(change("first", supersede(spec("second"))));
    assert_eq!(team.standing("a"), Standing::Deferred);
    team.ok(change("second", block()));
    team.ok(change("second", close()));
    assert_eq!(team.todo("a").block.unwrap().cause(), BlockCause::ConditionLost);
}

#[test]
fn a_candidate_cannot_be_put_back_on_a_condition_that_holds() {
    let team = Team::start("todo = [{ title = 'a', resume_when.signal = 'go' }]");
    let alice = team.agent("alice");
    team.ok(req!(RaiseSignalRequest { signal: "go" }));
    let contract = alice.begin();
    let until = |signal: &str| {
        let changes =
            [reopen(), defer(When::Signal(signal.into()))].map(|change| msg!(TodoChange { todo: "a", change }));
        TurnResult { changes: changes.into(), ..result(ResultKind::Answered) }
    };
    alice.refused(Reason::WritebackRejected, settling(&contract, until("go")));
    alice.settle(&contract, until("later"));
    assert_eq!(team.standing("a"), Standing::Deferred);
}

#[test]
fn a_worker_begins_no_turn_on_a_monitor_that_ends_as_it_is_reopened() {
    let team = Team::start(
        "agent = [{ id = 'alice', plans = false }]\ntodo = [{ title = 'a', priority = 'p4' }]
        monitor = [{ title = 'ci', cadence = '1h', until.signal = 'merged' }]",
    );
    team.ok(change("ci", defer(When::Signal("merged".into()))));
    team.ok(req!(RaiseSignalRequest { signal: "merged" }));
    team.host("alice").work("a", done());
    assert_eq!(team.status().outlook(), Outlook::Complete);
}
