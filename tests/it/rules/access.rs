//! What a token is worth beyond its role. `roles` has the table of calls.

use super::*;

fn revoke(api: &Api) -> RevokeTokenRequest {
    msg!(RevokeTokenRequest { id: api.ok(GetDaemonRequest {}).token.unwrap().id })
}

#[test]
fn revoking_a_token_ends_its_open_streams() {
    let team = Team::start(BOBS_TODO);
    let alice = team.host("alice");
    let (mut log, mut hints) = (alice.watch(req!(WatchLogRequest {})), alice.watch(req!(WatchHintsRequest {})));
    let (mut needs, mut turns) = (alice.watch(req!(WatchAttentionRequest {})), alice.serve("one"));
    let mut errors = || [log.next().err(), hints.next().err(), needs.next().err(), turns.next().err()];
    assert!(errors().iter().all(Option::is_none));

    team.ok(revoke(&alice));
    team.ok(add(spec("a")));
    assert_eq!(errors().map(|error| error.map(|error| error.reason)), [Some(Reason::Unauthenticated); 4]);
    assert_eq!(team.standing("a"), Standing::Ready);
}

#[test]
fn a_host_issues_only_its_own_agents_tokens_and_they_end_with_its_own() {
    let mut team = Team::start("");
    let host = team.host("alice");
    let issue = |role: Role, for_runner: bool| req!(IssueTokenRequest { role, agents: strings(["alice"]), for_runner });
    host.refused(Reason::Forbidden, issue(Role::Agent, false));
    host.refused(Reason::Invalid, issue(Role::Host, true));
    let child = host.issue(issue(Role::Agent, true));
    child.status();

    team.ok(revoke(&host));
    team.daemon.restart();
    child.refused(Reason::Unauthenticated, req!(GetStatusRequest {}));
    team.refused(Reason::IllegalTransition, revoke(&team));
}

#[test]
fn no_issued_secret_is_stored() {
    let mut team = Team::embedded("");
    let request = req!(IssueTokenRequest { operation_id: "once", role: Role::Reader, label: "wall display" });
    let secret = team.ok(request.clone()).secret;
    assert_eq!(team.ok(request).secret, secret);
    team.daemon.terminate().ok();

    let segments = std::fs::read_dir(team.daemon.data().path().join("journal")).unwrap();
    let journal: Vec<_> = segments.flat_map(|segment| std::fs::read(segment.unwrap().path()).unwrap()).collect();
    let journal = String::from_utf8_lossy(&journal);
    assert!(journal.contains("wall display") && !journal.contains(&secret));
}

#[test]
fn another_goals_token_cannot_tell_whether_a_goal_exists() {
    let team = Team::start("");
    let alice = team.agent("alice");
    let mut other = plan("");
    other.plan.as_mut().unwrap().goal.as_mut().unwrap().id = "other".into();
    team.ok(other);

    let ask = |goal: &str| alice.refused(Reason::Forbidden, msg!(GetStatusRequest { goal })).message;
    assert_eq!(ask("other"), ask("missing"));
    assert_eq!(alice.ok(ListGoalsRequest::default()).goals.len(), 1);
}

#[test]
fn a_reader_sees_no_command_output_or_local_path() {
    let team = Team::start(CHECKED_TODO);
    let (alice, reader) = (team.host("alice"), team.issue(req!(IssueTokenRequest { role: Role::Reader })));
    let contract = alice.ok(req!(BeginTurnRequest { log_dir: "/var/logs" })).contract.unwrap();
    alice.attest(&contract, done(), checked(&contract, false));

    let all = |api: &Api| {
        let todos = (api.ok(req!(GetTodoRequest { todo: "a" })), api.ok(req!(ListTodosRequest {})));
        let goals = (api.status(), api.ok(ListGoalsRequest::default()));
        format!("{:?}", (todos, goals, api.turn(&contract), api.ok(req!(ReadLogRequest {}))))
    };
    for detail in ["make test", "2 tests failed", "/var/logs"] {
        assert!(all(&team).contains(detail) && !all(&reader).contains(detail), "{detail}");
    }
}
