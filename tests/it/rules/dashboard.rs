//! The views that the dashboard draws. The page itself is tested in `dashboard/test`.

use super::*;

const CHAIN: &str = "
    todo = [{ title = 'a' }, { title = 'b', after = ['a'] }, { title = 'c', after = ['b'], needs = ['prod:action:x'] }]
    gate = [{ id = 'ask', question = 'May it?', scope = 'prod:goal:*' }]";

fn ids(cards: &[Card]) -> Vec<&str> {
    cards.iter().map(|card| card.todo.as_str()).collect()
}

fn columns(api: &Api) -> Vec<String> {
    let columns = api.ok(req!(GetBoardRequest {})).columns;
    columns
        .iter()
        .map(|of| format!("{} {}: {}", of.count, of.standing().short_name(), ids(&of.cards).join(" ")))
        .collect()
}

fn links(graph: &GetGraphResponse) -> Vec<String> {
    let mut links: Vec<_> = graph.links.iter().map(|link| format!("{}>{}", link.first, link.then)).collect();
    links.sort();
    links
}

#[test]
fn the_board_and_the_graph_follow_leases_and_keep_what_is_done() {
    let team = Team::start(CHAIN);
    let alice = team.agent("alice");
    alice.work("a", done());
    let fence = alice.acquire("b");
    assert_eq!(columns(&team), ["1 running: b", "1 waiting: c", "1 asking: ask", "1 done: a"]);
    alice.ok(release(fence));
    assert_eq!(columns(&team)[0], "1 ready: b");

    let graph = || team.ok(req!(GetGraphRequest {}));
    assert_eq!(links(&graph()), ["a>b", "ask>c", "b>c"]);
    assert_eq!(links(&team.ok(req!(GetGraphRequest { around: "ask" }))), links(&graph()));
    assert_eq!(team.ok(req!(ExplainTodoRequest { todo: "ask" })).dependants.unwrap().ids, ["c"]);
    team.ok(answer("ask", Verdict::Approve));
    ["b", "c"].into_iter().for_each(|todo| drop(alice.work(todo, done())));
    assert_eq!(columns(&team), ["3 done: c b a"]);
    assert_eq!(links(&graph()), ["a>b", "ask>c", "b>c"]);
}

#[test]
fn a_large_goal_shows_a_bounded_part_and_counts_the_rest() {
    let team = Team::start(ONE_TODO);
    let name = |n: usize| if n == 0 { "a".to_owned() } else { format!("n{n}") };
    let todos: Vec<_> = (1..500).map(|n| TodoSpec { after: vec![name(n - 1)], ..spec(&name(n)) }).collect();
    team.ok(req!(AddTodosRequest { todos }));

    let waiting = team.ok(req!(GetBoardRequest {})).columns.pop().unwrap();
    assert_eq!((waiting.count, waiting.cards.len()), (499, 20));
    let graph = team.ok(req!(GetGraphRequest { around: "n300" }));
    assert_eq!((graph.cards.len(), graph.links.len(), graph.more), (45, 44, 455));
    assert_eq!(ids(&graph.cards)[22], "n300");
    team.refused(Reason::NotFound, req!(GetGraphRequest { around: "missing" }));
}

#[test]
fn a_ready_todo_says_what_keeps_each_agent_from_it() {
    let team =
        Team::start("todo = [{ title = 'a' }, { title = 'b', exclude = ['bob'] }, { title = 'c', after = ['b'] }]");
    team.agent("alice").begin();
    let explain = |todo: &str| team.ok(req!(ExplainTodoRequest { todo }));
    let whys = || -> Vec<_> {
        explain("b")
            .hindrances
            .into_iter()
            .map(|one| format!("{}: {}", one.agents.unwrap().ids.join(" "), one.why))
            .collect()
    };
    let expected = [
        "bob: It excludes bob",
        "carol: It is next, but the agent is not connected",
        "alice: It is ready, but the agent is in another turn",
    ];
    assert_eq!(whys(), expected);
    assert_eq!(explain("b").dependants.unwrap().ids, ["c"]);
    assert_eq!((explain("c").why.as_str(), explain("c").hindrances.len()), ("waits for b", 0));
    team.ok(stop_goal());
    assert!(whys().iter().any(|why| why.contains("carol: It is ready, but the goal is stopped")), "{:?}", whys());
}

#[test]
fn turns_are_listed_newest_first_across_renewals_with_none_missed() {
    let team = Team::start(&many_todos(41));
    let (alice, mut begun) = (team.agent("alice"), Vec::new());
    for n in 0..40 {
        let contract = alice.ok(req!(BeginTurnRequest { turn: format!("own-{n}") })).contract.unwrap();
        for renewal in 0..if n % 20 == 19 { 150 } else { 0 } {
            alice.ok(req!(RenewLeaseRequest { fence: contract.fence.clone(), ttl: secs(600 + renewal) }));
        }
        alice.settle(&contract, done());
        begun.insert(0, (contract.turn, format!("n{n}")));
    }
    let (mut listed, mut page) = (Vec::new(), Some(msg!(Page { size: 7_u32 })));
    while let Some(asked) = page {
        let ListTurnsResponse { turns, next_page_token: token } = team.ok(req!(ListTurnsRequest { page: asked }));
        assert!(turns.len() <= 7);
        listed.extend(turns.into_iter().map(|row| (row.turn.unwrap().id, row.title)));
        page = (!token.is_empty()).then_some(Page { size: 7, token });
    }
    assert_eq!(listed, begun);
    assert_eq!(team.agent("bob").ok(req!(ListTurnsRequest {})).turns, []);
    team.refused(Reason::Invalid, req!(ListTurnsRequest { page: msg!(Page { token: "x" }) }));
}

#[test]
fn spending_is_ranked_over_all_history_and_adds_up_over_time() {
    let team = Team::stepped(&many_todos(25));
    let agents = [team.agent("alice"), team.agent("bob")];
    for n in 0..25_u32 {
        agents[n as usize % 2].work(&format!("n{n}"), using(10, f64::from(n * 7 % 25), done()));
        team.jump(mins(10));
    }
    let spending = team.ok(req!(GetSpendingRequest {}));
    let costs: Vec<_> = spending.todos.iter().map(|card| card.spent.unwrap().cost_usd as u32).collect();
    assert_eq!(costs, (5..25).rev().collect::<Vec<_>>());
    assert_eq!(spending.periods.len(), 9);
    assert_eq!(spending.periods.iter().fold(Tally::default(), |sum, one| sum + one.tally.unwrap()), team.spent());
    let by_agent = spending.agents.iter().map(|share| share.spend.unwrap().lifetime.unwrap());
    assert_eq!(by_agent.fold(Tally::default(), |sum, one| sum + one), team.spent());
    assert_eq!(spending.agents.iter().map(|share| &share.agent).collect::<Vec<_>>(), ["bob", "alice"]);
    let own = agents[1].ok(req!(GetSpendingRequest { agent: "bob" }));
    assert_eq!((own.spend.unwrap().lifetime.unwrap().turns, own.agents.len()), (12, 1));

    team.ok(add(spec("dear")));
    agents[0].work("dear", using(10, 500.0, done()));
    let ranked = team.ok(req!(GetSpendingRequest {})).agents;
    assert_eq!(ranked.iter().map(|share| &share.agent).collect::<Vec<_>>(), ["alice", "bob"]);
}

#[test]
fn one_agent_can_be_listed_by_name() {
    let team = Team::start("");
    let listed =
        |agent: &str| team.ok(req!(ListAgentsRequest { agent })).agents.into_iter().map(|row| row.agent.unwrap().id);
    assert_eq!(listed("bob").collect::<Vec<_>>(), ["bob"]);
    assert_eq!(listed("nobody").count(), 0);
}

#[test]
fn a_reader_is_shown_no_local_path_in_a_turn() {
    let team = Team::start(ONE_TODO);
    team.ok(req!(BeginTurnRequest { agent: "alice", log_dir: "/home/private" }));
    let reader = team.issue(req!(IssueTokenRequest { role: Role::Reader }));
    let (working, turns) = (reader.ok(req!(ListTeamRequest { working: true })), reader.ok(req!(ListTurnsRequest {})));
    assert_eq!((working.count, turns.turns.len()), (1, 1));
    assert!(!format!("{working:?} {turns:?}").contains("private"));
}

#[test]
fn every_question_is_listed_however_many_there_are() {
    let team = Team::start("");
    let todos: Vec<_> =
        (0..1_100).map(|n| TodoSpec { needs: vec![format!("p:action:{n}")], ..spec(&format!("n{n}")) }).collect();
    team.ok(req!(AddTodosRequest { todos }));
    let first = team.ok(req!(ListAttentionRequest {}));
    assert_eq!((first.attention.len(), first.count, first.more), (1_000, 1_000, true));
    assert_eq!(team.ok(ListGoalSummariesRequest::default()).goals[0].attention_count, 1_000);
    let listed = team.daemon.rota("gate list --json");
    assert_eq!(listed.stderr, "");
    assert_eq!(listed.json()["todos"].as_array().unwrap().len(), 1_100);
}
