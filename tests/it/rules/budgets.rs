//! Budgets: reserved at admission, and charged however the turn ends.

use super::*;
use crate::harness::team::Stepped;

fn with_budget(limits: &str) -> (Team<Stepped>, [Api; 3]) {
    let team = Team::stepped(&format!("goal.budget = {{ {limits} }}\n{}", many_todos(9)));
    let hosts = ["alice", "bob", "carol"].map(|name| team.host(name));
    (team, hosts)
}

#[track_caller]
fn assert_throttled(host: &Api, limit: &str) {
    let decision = host.idle();
    assert_eq!(decision.state(), QuotaState::Throttled);
    assert!(decision.why.contains(&format!("budget for {limit}")), "{}", decision.why);
}

#[test]
fn each_limit_of_a_window_throttles_until_its_spend_has_left_late_and_never_early() {
    for (limit, most) in [("turns", 2), ("tokens", 200), ("cost_usd", 3)] {
        let (team, [alice, bob, _]) = with_budget(&format!("{limit} = {most}, window = '1h'"));
        alice.work("n0", using(100, 1.5, done()));
        alice.work("n1", using(100, 1.5, done()));
        assert_eq!(bob.hint().deadline, Some(team.now() + mins(61)));
        team.jump(mins(60));
        assert_throttled(&bob, limit);
        team.jump(mins(1));
        bob.work("n2", done());
    }
}

#[test]
fn a_lifetime_limit_waits_for_the_owner() {
    for (limit, most) in [("lifetime_turns", 1), ("lifetime_tokens", 100), ("lifetime_cost_usd", 2)] {
        let (team, [alice, ..]) = with_budget(&format!("{limit} = {most}"));
        alice.work("n0", using(100, 2.0, done()));
        team.jump(Duration::from_hours(100));
        assert_throttled(&alice, limit);
        assert_eq!(attention(&team), [(AttentionKind::BudgetSpent, GOAL.into())]);

        let budget = msg!(Budget { lifetime_turns: 9_u64, lifetime_tokens: 900_u64, lifetime_cost_usd: 9.0 });
        team.ok(req!(UpdateGoalRequest { budget }));
        alice.work("n1", done());
    }
}

#[test]
fn a_slot_is_reserved_at_admission_and_stays_taken_when_the_turn_fails() {
    let (team, [alice, bob, _]) = with_budget("turns = 1");
    let contract = alice.begin();
    assert_throttled(&bob, "turns");
    alice.settle(&contract, result(ResultKind::Failed));
    assert_eq!(team.spent(), Tally { attempts: 1, ..Tally::default() });
    assert_throttled(&bob, "turns");
}

#[test]
fn admission_reserves_the_per_turn_cap_or_else_the_recent_average() {
    let (_team, [alice, bob, carol]) = with_budget("tokens = 250, turn_tokens = 100");
    let contract = alice.begin();
    assert_eq!((contract.cap.unwrap().tokens, bob.begin().cap.unwrap().tokens), (100, 100));
    assert_throttled(&carol, "tokens");
    alice.settle(&contract, using(50, 0.0, done()));
    carol.begin();

    let (team, [alice, bob, _]) = with_budget("tokens = 250");
    alice.work("n0", using(100, 0.0, done()));
    alice.begin();
    assert_eq!(team.status().spend.unwrap().reserved.unwrap().tokens, 100);
    assert_throttled(&bob, "tokens");
}

#[test]
fn only_so_many_turns_run_at_once() {
    let (team, [alice, bob, carol]) = with_budget("concurrent_turns = 2");
    let contract = alice.begin();
    bob.begin();
    assert_throttled(&carol, "concurrent_turns");
    assert_eq!(attention(&team), []);
    alice.settle(&contract, done());
    carol.begin();
}

#[test]
fn failed_and_abandoned_turns_are_metered_and_deliver_nothing() {
    let (team, [alice, ..]) = with_budget("turn_tokens = 1000");
    alice.work("n0", using(1, 0.25, result(ResultKind::Failed)));
    alice.ok(ReleaseLeaseRequest { usage: Some(Usage { tokens: 10, cost_usd: 0.5 }), ..release(alice.begin().fence) });
    let recorded = alice.begin();
    alice.ok(req!(RecordResultRequest { turn: &recorded.turn, result: using(100, 0.75, done()) }));
    alice.ok(release(recorded.fence));
    // A turn that went silent is charged its reservation: the cap on tokens, and the average cost.
    alice.ok(req!(BeginTurnRequest { ttl: secs(1) }));
    team.pass_secs(1);

    assert_eq!(team.spent(), Tally { turns: 0, tokens: 1_111, cost_usd: 2.0, attempts: 4 });
    assert_eq!(team.status().spend.unwrap().reserved, Some(Tally::default()));
}

#[test]
fn an_admitted_turn_settles_whatever_has_happened_to_the_budget() {
    let (team, [alice, ..]) = with_budget("tokens = 10");
    let contract = alice.begin();
    team.ok(UpdateGoalRequest { budget: Some(msg!(Budget { turns: 0_u64 })), ..stop_goal() });
    assert_eq!(alice.settle(&contract, using(500, 0.0, done())).state(), TurnState::Settled);
    assert_eq!(team.spent().tokens, 500);
}

#[test]
fn an_agents_own_budget_stops_only_that_agent_and_outlasts_its_removal() {
    let toml = format!("agent = [{{ id = 'alice', budget.turns = 1 }}, {{ id = 'bob' }}]\n{}", many_todos(3));
    let team = Team::start(&toml);
    team.host("alice").work("n0", done());
    team.ok(req!(RemoveAgentRequest { agent: "alice" }));
    team.ok(plan(&toml));

    let alice = team.host("alice");
    assert_throttled(&alice, "turns");
    assert_eq!(alice.ok(req!(BeginTurnRequest { todo: "n2" })).contract, None);
    team.host("bob").work("n1", done());
}

#[test]
fn a_cost_budget_refuses_a_host_that_reports_no_cost_unless_tokens_have_a_price() {
    let (team, [alice, ..]) = with_budget("cost_usd = 5");
    let begin = req!(BeginTurnRequest { host: msg!(Host { reports_no_cost: true }) });
    alice.refused(Reason::CostUnknown, begin.clone());

    team.ok(req!(UpdateGoalRequest { budget: msg!(Budget { usd_per_million_tokens: 4.0 }) }));
    alice.settle(&alice.ok(begin).contract.unwrap(), using(500_000, 0.0, done()));
    assert_eq!(team.spent().cost_usd, 2.0);
}

#[test]
fn a_step_of_the_clock_frees_no_budget_early() {
    let (team, [alice, bob, _]) = with_budget("turns = 1, window = '1h'");
    alice.work("n0", done());
    team.set_clock_by(mins(120));
    assert_throttled(&bob, "turns");
    team.jump(mins(61));
    bob.work("n1", done());
}

#[test]
fn a_poll_by_check_counts_among_the_turns_that_run_at_once() {
    let team = Team::start(
        "goal.budget.concurrent_turns = 1\nchecks.ci = 'true'\ntodo = [{ title = 'a', priority = 'p0' }]
        monitor = [{ title = 'ci', check = 'ci', cadence = '1h', max_unchanged = 9 }]",
    );
    let (alice, bob) = (team.host("alice"), team.host("bob"));
    let contract = alice.begin();
    assert_throttled(&bob, "concurrent_turns");
    alice.settle(&contract, done());
    assert_eq!(bob.begin().action(), Action::Poll);
}

#[test]
fn a_reported_cost_counts_and_not_the_price() {
    let (team, [alice, ..]) = with_budget("usd_per_million_tokens = 4.0");
    alice.work("n0", using(500_000, 0.25, done()));
    assert_eq!(team.spent().cost_usd, 0.25);
}

#[test]
fn a_limit_is_removed_by_its_name() {
    let (team, [alice, ..]) = with_budget("tokens = 100, lifetime_turns = 9");
    alice.work("n0", using(100, 0.0, done()));
    assert_throttled(&alice, "tokens");
    let remove = |limit| req!(UpdateGoalRequest { removed_limits: strings([limit]) });
    team.refused(Reason::Invalid, remove("token"));
    team.refused(
        Reason::Invalid,
        UpdateGoalRequest { budget: Some(msg!(Budget { tokens: 1_u64 })), ..remove("tokens") },
    );
    assert_eq!(team.ok(remove("tokens")).goal.unwrap().budget, Some(msg!(Budget { lifetime_turns: 9_u64 })));
    alice.work("n1", done());
}
