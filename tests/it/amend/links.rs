//! A link to a host's session finds an agent, and gives nothing more.

use super::*;

const LINK: &str = "codex://threads/019a-7f";

#[test]
fn a_link_resolves_only_through_this_goals_own_binding() {
    let team = Team::start(TODOS);
    let mut other = plan(TODOS);
    other.plan.as_mut().unwrap().goal.as_mut().unwrap().id = "other".into();
    team.ok(other);
    let [alice, bob, _] = agents(&team);
    bob.refused(Reason::NotFound, req!(ResolveSessionRequest { link: LINK }));
    alice.ok(req!(BindSessionRequest { link: LINK }));
    for link in [LINK, " CODEX://threads/019a-7f/?view=1\n", "host-session:Codex:019a-7f"] {
        let found = bob.ok(req!(ResolveSessionRequest { link }));
        assert_eq!((found.scope.as_str(), found.agent.as_str()), ("host-session:codex:019a-7f", "alice"));
    }
    for link in ["codex://threads/", "codex://threads/a/../b", "codex://threads/a b", "https://example.com/threads/a"] {
        bob.refused(Reason::Invalid, req!(ResolveSessionRequest { link }));
    }
    team.refused(Reason::NotFound, msg!(ResolveSessionRequest { goal: "other", link: LINK }));
    bob.refused(Reason::AlreadyExists, req!(BindSessionRequest { link: LINK }));
    team.ok(req!(RemoveAgentRequest { agent: "alice" }));
    bob.refused(Reason::NotFound, req!(ResolveSessionRequest { link: LINK }));
    bob.ok(req!(BindSessionRequest { link: LINK }));
}

#[test]
fn a_link_grants_nothing_and_is_not_evidence() {
    let team = Team::start(&frozen(OPEN_POLICY, "todo = [{ title = 'a', claim = 'alice' }, { title = 'b' }]"));
    let ([alice, bob, _], before) = (agents(&team), team.shared());
    alice.ok(req!(BindSessionRequest { link: LINK }));
    bob.refused(Reason::Forbidden, req!(BindSessionRequest { agent: "alice", link: "codex://threads/b" }));
    bob.ok(req!(ResolveSessionRequest { link: LINK }));
    assert_eq!(team.shared(), before);
    bob.refused(Reason::Claimed, req!(AcquireLeaseRequest { todo: "a" }));

    let proposal = alice.propose(ruling_out("A server"));
    alice.ok(req!(BindSessionRequest { link: "codex://threads/another" }));
    alice.refused(Reason::Forbidden, approving(&proposal));
    bob.refused(Reason::Forbidden, aborting(&proposal));
    let evidence = vec![Evidence { r#ref: format!("{LINK}/turn/4"), ..Evidence::default() }];
    bob.refused(Reason::Invalid, bob.proposing(Amendment { evidence: evidence.clone(), ..adding("More") }));
    bob.refused(Reason::Invalid, CompleteTodoRequest { evidence, ..completing(&bob.acquire("b")) });
}

#[test]
fn the_provider_gets_the_scope_and_no_token_and_its_failure_blocks_nothing() {
    let with_provider = |command: &str| {
        frozen(OPEN_POLICY, &format!("goal.context_provider = 'recall'\nchecks.recall = '{command}'\n{TODOS}"))
    };
    let team = Team::start(&with_provider("echo $ROTA_SESSION, ${ROTA_TOKEN:-no token}; ! rota status"));
    let alice = team.agent("alice");
    let rota = |line: &str| team.daemon.rota_as(alice.token.as_ref().unwrap(), &format!("session {line} {LINK}"));
    assert_eq!(rota("bind").ok(), "Bound host-session:codex:019a-7f.\n");
    assert_eq!(rota("resolve --context --json").json()["context"], "host-session:codex:019a-7f, no token");

    for (next, why) in [(with_provider("exit 7"), "exited with 7"), (frozen(OPEN_POLICY, TODOS), "context_provider")] {
        team.ok(plan(&next));
        let run = rota("resolve --context").exits(0);
        assert!(run.stdout.contains("alice") && run.stderr.contains(why), "{run:?}");
    }
    alice.refused(Reason::NeedsRebase, req!(ProposeAmendmentRequest { amendment: adding("More") }));
    assert_eq!(alice.enact(adding("More")).before.unwrap().revision, 1);
}
