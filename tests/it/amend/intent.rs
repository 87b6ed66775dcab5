//! The envelope: who may freeze it, what that fixes, and the goal that it belongs to.

use super::*;
use crate::harness::Daemon;

fn with_template() -> Intent {
    let template = msg!(Template { id: "bench", todo: msg!(TodoSpec { title: "Measure it" }) });
    msg!(Intent { policy: msg!(AmendmentPolicy { templates: [template] }) })
}

#[test]
fn only_the_owner_freezes_and_it_is_for_good() {
    let team = Team::start(TODOS);
    let (alice, reviewed) = (team.agent("alice"), team.shared().basis);
    alice.refused(Reason::NotFrozen, alice.proposing(adding("More")));
    for caller in [&alice, &team.host("alice")] {
        caller.refused(Reason::Forbidden, req!(FreezeIntentRequest { intent: with_template() }));
    }
    team.ok(req!(FreezeIntentRequest { basis: reviewed.clone(), intent: with_template() }));
    let root = "Keep the rules.".to_owned();
    assert_eq!(alice.shared().intent, Some(Intent { frozen: true, root, ..with_template() }));

    team.refused(Reason::NeedsRebase, req!(FreezeIntentRequest { basis: reviewed }));
    let wider = msg!(AmendmentPolicy { allow: [AmendmentClass::Protected as i32] });
    team.refused(Reason::RootIntent, req!(FreezeIntentRequest { intent: msg!(Intent { policy: wider }) }));
    assert_eq!(alice.enact(from_template()).authority, "template:bench");
}

#[test]
fn a_goal_without_amendments_needs_no_adoption() {
    let team = Team::start(TODOS);
    let alice = team.agent("alice");
    team.ok(plan(&format!("goal.intent.non_goals = ['A GUI']\n{TODOS}")));
    assert_eq!((team.revision(), alice.shared().alignment.unwrap().stale), (2, false));
    let contract = alice.begin();
    assert_eq!((contract.action(), contract.guidance, contract.proposal), (Action::Work, None, None));
}

#[test]
fn applying_the_plan_again_keeps_what_was_amended() {
    let text = frozen(OPEN_POLICY, TODOS);
    let team = Team::start(&text);
    let [alice, bob, _] = agents(&team);
    let proposal = alice.propose(Amendment { objective: "Keep most rules.".into(), ..ruling_out("A server") });
    bob.ok(approving(&proposal));
    alice.commit(&proposal);
    let amended = team.shared();
    assert_eq!(amended.intent.as_ref().unwrap().root, "Keep the rules.");
    assert!(!team.ok(plan(&text)).goal_changed);
    assert_eq!(team.shared(), amended);
}

#[test]
fn nothing_of_a_deleted_goal_applies_to_its_namesake() {
    let text = frozen(OPEN_POLICY, TODOS);
    let team = Team::start(&text);
    let earlier = team.agent("alice");
    let (request, proposal) = (earlier.proposing(adding("More")), earlier.propose(adding("More")));
    team.ok(req!(UpdateGoalRequest { state: GoalState::Stopped }));
    team.ok(req!(DeleteGoalRequest {}));
    team.ok(plan(&text));

    let alice = team.agent("alice");
    earlier.refused(Reason::Forbidden, committing(&proposal));
    alice.refused(Reason::NeedsRebase, request);
    alice.refused(Reason::NotFound, committing(&proposal));
    assert_eq!(alice.propose(adding("More")).id, proposal.id);
    alice.refused(Reason::IdentityMismatch, committing(&proposal));
}

#[test]
fn work_that_agents_add_stays_within_the_permissions() {
    let team = Team::start(&frozen(OPEN_POLICY, TODOS));
    let alice = team.agent("alice");
    let outside = || vec![msg!(TodoSpec { title: "Deploy", writes: one("deploy") })];
    alice.refused(Reason::Forbidden, req!(AddTodosRequest { todos: outside() }));
    alice.refused(Reason::Forbidden, alice.proposing(Amendment { todos: outside(), ..draft() }));
    let finishing = completing(&alice.acquire("a"));
    alice.refused(Reason::Forbidden, CompleteTodoRequest { successors: outside(), ..finishing });
    let added = alice.ok(req!(AddTodosRequest { todos: [msg!(TodoSpec { title: "Tidy" })] }));
    assert_eq!(team.todo(&added.ids[0]).writes, ["src"]);
}

const PLAN: &str = "[goal]
id = 'g'
objective = 'Ship it.'
[goal.intent]
frozen = true
permissions = ['src']
[goal.intent.policy]
allow = ['work_graph']
in_flight = 'Cancel'
[[goal.intent.policy.templates]]
id = 'bench'
todo = { title = 'Measure it' }
[[todo]]
title = 'a'
";

#[test]
fn a_plans_mistakes_in_its_intent_come_with_their_lines() {
    let daemon = Daemon::start();
    for (good, bad, expected) in [
        ("'work_graph'", "'everything'", "plan.toml:8: `allow` must be one of"),
        ("frozen", "frozn", "plan.toml:5: unknown key `frozn` in intent; did you mean `frozen`?"),
        ("['src']", "['../x']", "plan.toml:6: goal.intent.permissions: must be a relative path"),
        ("'Cancel'", "'unaffected'", "plan.toml:9: goal.intent.policy.in_flight: must be finish"),
        ("allow = ['work_graph']", "verifiers = ['eve']", "plan.toml:8: goal.intent.policy.verifiers: there is no"),
        ("'Measure it'", "'M', check = 'x'", "plan.toml:12: goal.intent.policy.templates.todo.check: there is no"),
        ("it.'", "it.'\ncontext_provider = 'x'", "plan.toml:4: goal.context_provider: there is no check"),
        ("title = 'a'", "title = 'a'\nuses = ['z']", "plan.toml:15: todo.uses: there is no todo"),
    ] {
        daemon.apply(&PLAN.replace(good, bad)).refused(expected);
    }
    daemon.apply(PLAN).ok();
    daemon
        .apply(&PLAN.replace("'work_graph'", "'protected'"))
        .refused("plan.toml:7: goal.intent.policy: `policy` is frozen");
    daemon.apply(&PLAN.replace("true", "false")).refused("plan.toml:5: goal.intent.frozen: `frozen` is frozen");
}
