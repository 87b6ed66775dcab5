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
