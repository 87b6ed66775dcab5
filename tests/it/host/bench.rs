use super::*;

#[test]
fn bench_settles_real_turns_in_a_goal_of_its_own() {
    let daemon = Daemon::start();
    let result = daemon.json("bench --agents 4 --seconds 0.3");
    let status = daemon.json(&format!("status --goal {}", text(&result["goal"])));
    let turns = number(&result["turns"]);
    assert!(turns >= 4 && result["turns_per_second"].as_f64() > Some(0.0));
    assert!(result["p50_ms"].as_f64() > Some(0.0) && result["p99_ms"].as_f64() >= result["p50_ms"].as_f64());
    assert_eq!(
        (number(&status["spend"]["lifetime"]["turns"]), number(&status["progress"]["verified"])),
        (turns, turns)
    );
    assert!(has_no_lease(&daemon));

    daemon.rota("bench --agents 1 --seconds 0.1 --delete").ok();
    assert_eq!(daemon.json("goal list")["goals"].as_array().unwrap().len(), 1);
    daemon.rota("bench --seconds 0").exits(2);
}

#[test]
fn bench_tops_its_todos_up_and_carries_on_in_a_named_goal() {
    let daemon = Daemon::start();
    let run = |flags: &str| number(&daemon.json(&format!("bench --name x --agents 2 --seconds 60 {flags}"))["turns"]);
    let progress = || {
        let progress = &daemon.json("status --goal bench-x")["progress"];
        (number(&progress["verified"]), number(&progress["ready"]))
    };
    assert_eq!(run("--todos 6 --turns 20"), 20);
    assert_eq!(progress().0, 20);
    assert_eq!(run("--todos 10 --turns 30 --successors"), 30);
    assert_eq!(progress(), (50, 10));
}
