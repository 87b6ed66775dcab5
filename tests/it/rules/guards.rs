//! An agent cannot edit, supersede or talk its way past what the owner set.

use super::*;

const GUARDED: &str = "
    checks = { tests = 'make test', easy = 'true' }
    todo = [{ title = 'first' }, { title = 'last', after = ['a'] },
            { title = 'a', check = 'tests', after = ['first'], writes = ['src'], needs = ['prod:action:x'], \
              capabilities = ['gpu'], exclude = ['carol'] }]";

fn edit(todo: TodoSpec, field: &str) -> EditTodoRequest {
    req!(EditTodoRequest { todo, fields: strings([field]) })
}

#[test]
fn only_the_owner_weakens_a_guard() {
    let team = Team::start(GUARDED);
    let alice = team.agent("alice");
    alice.refused(Reason::Forbidden, edit(TodoSpec { check: "easy".into(), ..spec("a") }, "check"));
    alice.refused(Reason::Forbidden, edit(TodoSpec { writes: strings(["src", "docs"]), ..spec("a") }, "writes"));
    alice.ok(edit(TodoSpec { writes: strings(["src/parser"]), ..spec("a") }, "writes"));
    for field in ["check", "after", "writes", "needs", "capabilities", "exclude"] {
        alice.refused(Reason::Forbidden, edit(spec("a"), field));
        team.ok(edit(spec("a"), field));
    }
}

#[test]
fn a_successor_inherits_every_guard_and_every_dependant() {
    let team = Team::start(GUARDED);
    let (alice, before) = (team.agent("alice"), team.todo("a"));
    let monitor = Some(msg!(Monitor { cadence: mins(1), max_unchanged: 1_u32 }));
    alice.refused(Reason::Forbidden, change("a", supersede(TodoSpec { check: "easy".into(), ..spec("b") })));
    alice.refused(Reason::IllegalTransition, change("a", supersede(TodoSpec { monitor, ..spec("b") })));
    alice.refused(Reason::Invalid, change("a", Change::Supersede(Supersede::default())));

    alice.ok(change("a", supersede(spec("b"))));
    let guards = |todo: Todo| (todo.check, todo.after, todo.writes, todo.needs, todo.capabilities, todo.exclude);
    assert_eq!(guards(team.todo("b")), guards(before));
    assert_eq!((team.standing("last"), team.todo("last").after), (Standing::Waiting, strings(["b"])));
}

#[test]
fn the_goals_check_a_gate_and_a_deferral_outlast_a_supersession() {
    let team = Team::start(
        "goal.check = 'tests'\nchecks = { tests = 'make test', easy = 'true' }
        todo = [{ title = 'gated' }, { title = 'later', resume_when.delay = '1h' }]
        gate = [{ question = 'Go?', todos = ['gated'] }]",
    );
    let alice = team.agent("alice");
    alice.refused(Reason::Forbidden, change("gated", supersede(TodoSpec { check: "easy".into(), ..spec("a") })));
    alice.ok(change("gated", supersede(spec("a"))));
    alice.ok(change("later", supersede(spec("b"))));
    assert_eq!((team.standing("a"), team.standing("b")), (Standing::Gated, Standing::Deferred));
}

#[test]
fn an_agents_word_is_no_receipt() {
    let team = Team::start(CHECKED_TODO);
    let alice = team.agent("alice");
    let contract = alice.begin();
    let attestation = Some(checked(&contract, true));
    alice.refused(Reason::Forbidden, SettleTurnRequest { attestation, ..settling(&contract, done()) });
    alice.refused(Reason::ReceiptMissing, settling(&contract, done()));
    alice.refused(Reason::Forbidden, settling(&contract, provider_down(FaultKind::Outage, None)));
}

#[test]
fn a_result_has_an_agents_authority_whoever_delivers_it() {
    let team = Team::start("todo = [{ title = 'a' }, { title = 'later', resume_when.delay = '1h' }]");
    let contract = team.host("alice").begin();
    team.refused(Reason::WritebackRejected, settling(&contract, changing(ResultKind::Progress, "later", reopen())));
}

#[test]
fn a_peers_claimed_or_leased_todo_is_read_only() {
    let team = Team::start("todo = [{ title = 'a', claim = 'bob' }, { title = 'b' }]");
    let alice = team.agent("alice");
    let epoch = team.agent("bob").acquire("b").epoch;
    for (todo, reason) in [("a", Reason::Claimed), ("b", Reason::LeaseHeld)] {
        alice.refused(reason, edit(spec(todo), "title"));
        alice.refused(reason, change(todo, block()));
        alice.refused(reason, change(todo, supersede(spec("mine"))));
        alice.refused(reason, req!(ClaimTodoRequest { todo }));
        alice.refused(reason, add(TodoSpec { unblocks: todo.into(), ..spec("handoff") }));
    }
    alice.refused(Reason::LeaseHeld, ChangeTodoRequest { epoch, ..change("b", block()) });
}

#[test]
fn an_agent_cannot_drop_the_owners_work_nor_what_stands_in_for_it() {
    let team = Team::start(TWO_TODOS);
    let alice = team.agent("alice");
    let may_not_drop = |todo| {
        alice.ok(change(todo, block()));
        alice.refused(Reason::Forbidden, change(todo, close()));
    };
    may_not_drop("a");
    alice.ok(change("a", supersede(spec("a2"))));
    may_not_drop("a2");
    alice.ok(change("a2", supersede(spec("a3"))));
    may_not_drop("a3");
    alice.work("b", TurnResult { successors: vec![spec("own")], ..done() });
    alice.ok(req!(RollBackTodoRequest { todo: "b", reason: "it was wrong", successor: spec("b2") }));
    may_not_drop("b2");

    alice.ok(change("own", block()));
    alice.ok(change("own", close()));
}
