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
