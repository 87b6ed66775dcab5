//! What needs a person, and telling them once.

use super::*;

#[test]
fn a_cause_is_streamed_while_it_lasts_and_is_another_when_it_comes_again() {
    let team = Team::start(TWO_TODOS);
    let mut needs = team.watch(req!(WatchAttentionRequest {}));
    assert_eq!(needs.next().unwrap().attention, []);
    team.ok(change("a", block()));
    let first = needs.next().unwrap().attention.remove(0);
    assert_eq!((first.kind(), first.subject.as_str()), (AttentionKind::BlockedTodo, "a"));

    team.ok(complete_unleased("b"));
    team.ok(change("a", reopen()));
    assert_eq!(needs.next().unwrap().attention, []);
    team.ok(change("a", block()));
    assert_ne!(needs.next().unwrap().attention[0].cause, first.cause);
}

#[test]
fn one_notifier_announces_a_cause_also_across_a_restart_unless_it_gives_it_back() {
    let mut team = Team::start("todo = [{ title = 'a', needs = ['prod:action:x'] }]");
    let hosts = ["alice", "bob", "carol"].map(|name| team.host(name));
    let claim = |api: &Api| api.ok(req!(ClaimNoticeRequest { cause: &api.status().attention[0].cause })).claimed;
    assert_eq!(at_once(&hosts, claim).into_iter().filter(|claimed| *claimed).count(), 1);
    team.daemon.restart();
    assert!(!claim(&team));

    team.ok(req!(ClaimNoticeRequest { cause: &team.status().attention[0].cause, release: true }));
    assert!(claim(&team));
}

#[test]
fn work_that_suits_no_registered_host_is_stuck_unless_a_turn_is_open() {
    let team = Team::start(
        "todo = [{ title = 'a', capabilities = ['gpu'] }, { title = 'b', capabilities = ['gpu'], claim = 'alice' },
                 { title = 'c', capabilities = ['GPU'], exclude = ['bob'] }, { title = 'd', capabilities = ['gpu', 'arm'] }]",
    );
    let assert_stuck = |ids: &[&str]| {
        let mut items = attention(&team);
        items.sort();
        assert_eq!(items, ids.iter().map(|id| (AttentionKind::StuckTodo, id.to_string())).collect::<Vec<_>>());
    };
    assert_stuck(&["a", "b", "c", "d"]);
    team.daemon.rota("agent add bob --capability gpu").ok();
    assert_stuck(&["b", "c", "d"]);

    let host = msg!(Host { capabilities: strings(["gpu", "arm"]) });
    assert!(team.ok(req!(BeginTurnRequest { agent: "alice", host })).contract.is_some());
    assert_stuck(&[]);
}
