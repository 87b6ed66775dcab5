//! Plan files, the command line, the runner and the example.

use std::fs;
use std::path::Path;

use super::*;
use crate::harness::assert_has;

const PLAN: &str = r#"[goal]
id = "g"
objective = "Reach the pole."

[checks]
flag = "test -e flag || { echo no flag; false; }"

[[acceptance]]
id = "flag"
text = "A flag stands there."
check = "flag"

[[reading]]
ref = "map.md"

[preset.scout]
summary = "Find a way."
scope = "Owns the maps."

[[agent]]
id = "alice"
preset = "scout"
vision = { scope = "Owns the sledge." }
"#;

const SEEN: &str = "[[acceptance]]\nid = 'seen'\ntext = 'Somebody saw it.'\n";

#[test]
fn the_example_plans_meets_a_dead_end_replans_and_proves_the_end() {
    let daemon = Daemon::start();
    for file in ["plan.toml", "agent.sh", "check.sh", "readings.sh"] {
        let example = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/replan");
        fs::copy(example.join(file), daemon.work().join(file)).unwrap();
    }
    let output = daemon.rota("up plan.toml --until-idle").ok();
    assert_has(&output, &["acceptance small has failed its check", "2 of 2 done", "complete", "2 of 2\n"]);
    assert_eq!(daemon.read("out/packed.txt"), "500 3\n500 5\n500 7\n500 9\n");
    assert!(!daemon.rota("log").ok().contains("turn failed"));
    assert_eq!(daemon.json("hint show --agent ada")["hint"]["stopReason"], "STOP_REASON_TERMINAL");
}

#[test]
fn mistakes_in_acceptance_and_presets_name_their_lines() {
    let (daemon, long) = (Daemon::start(), "x".repeat(421));
    for (from, to, expected) in [
        ("check = \"flag\"", "check = \"flg\"", "plan.toml:11: acceptance.check"),
        ("text =", "txt =", "plan.toml:10: unknown key `txt`"),
        ("\"map.md\"", "\"\"", "plan.toml:14: reading.ref"),
        ("preset = \"scout\"", "preset = \"cook\"", "plan.toml:22: `preset` must be"),
        ("Find a way.", long.as_str(), "plan.toml:17: preset.scout.summary: has 421"),
        ("Owns the sledge.", long.as_str(), "plan.toml:23: agent.vision.scope: has 421"),
    ] {
        daemon.apply(&PLAN.replace(from, to)).refused(expected);
    }
}

#[test]
fn visions_are_seeded_patched_replaced_and_dreamt_about() {
    let daemon = Daemon::with_plan(PLAN);
    let vision = |line: &str| daemon.rota(&format!("vision {line} --agent alice"));
    assert_has(&vision("show").ok(), &["draft", "Find a way.", "Owns the sledge."]);
    vision("set --unchanged Fine").refused("first vision");
    vision("set").exits(2);
    vision("set --file v.json --summary Both").exits(2);
    let patched = vision("set --acceptance 'The pole.' --policy Repeat-Until-Closed --dreaming 'When idle.'").ok();
    assert_has(&patched, &["Find a way.", "The pole.", "repeat until closed"]);
    assert_has(&vision("set --unchanged Fine").ok(), &["unchanged with reason: Fine"]);
    let long = "word ".repeat(90);
    let refusal = vision(&format!("set --summary '{long}' --scope '{long}'")).refused("VISION_BUDGET_EXCEEDED");
    assert_has(&refusal, &["patch.summary: has 450", "patch.scope: has 450", "Consider: word"]);

    let dream = vision("dream 'Dogs are faster.' --scope Dogs. --json").json();
    vision(&format!("approve {}", dream["dream"]["id"])).ok();
    assert_has(&daemon.rota("status").ok(), &["needs a route: Dogs are faster."]);
    daemon.write("v.json", "\u{feff}{\"summary\": \"Go home.\"}\r\n");
    assert!(!vision("set --file v.json").ok().contains("Find a way."));
}

#[test]
fn a_goal_is_planned_worked_and_audited_by_hand() {
    let daemon = Daemon::with_plan(PLAN);
    let turn = |id: &str, result: &str| {
        let contract = daemon.rota(&format!("turn begin --agent alice --id {id}")).ok();
        daemon.rota(&format!("turn settle {id} --summary S {result}")).ok();
        contract
    };
    let first = turn("one", "--kind replanned --todo Walk --covers flag --vision-summary North.");
    assert_has(&first, &["no todos yet", "audit the acceptance", "flag: A flag stands there.", "map.md"]);
    turn("two", "--kind completed --evidence ok --no-followup Arrived --vision-unchanged Fine");
    assert_has(&turn("three", "--kind answered"), &["test -e flag"]);
    for command in ["status", "report"] {
        assert_has(&daemon.rota(command).ok(), &["Keeps the goal open", "flag has failed", "no flag", "done t1"]);
    }
    let suggested =
        first.lines().find_map(|line| line.split_once("evidence log")?.1.trim().strip_prefix("rota ")).unwrap();
    assert_has(&daemon.rota(suggested).ok(), &["two on t1 (completed)", "map.md"]);
}

#[test]
fn one_call_restores_an_agents_bearings() {
    let daemon = Daemon::with_plan(&format!("{PLAN}[[todo]]\ntitle = 'Walk north'\ncovers = ['flag']"));
    let token = daemon.token("--role agent --agent alice");
    let bearings = ["Reach the pole.", "Walk north", "Find a way.", "A flag stands there."];
    assert_has(&daemon.rota_as(&token, "turn next").ok(), &bearings);
    daemon.rota_as(&token, "turn begin --id one").ok();
    daemon.rota_as(&token, "turn settle one --kind progress --summary Halfway --next-step 'Cross the ice'").ok();
    daemon.rota_as(&token, "turn begin --id two").ok();
    let next = daemon.rota_as(&token, "turn next").ok();
    assert_has(&next, &bearings);
    assert_has(&next, &["two", "Cross the ice", "epoch 2"]);
}

#[test]
fn closing_runs_the_checks_and_says_exactly_what_is_left() {
    let daemon = Daemon::with_plan(&format!("{PLAN}{SEEN}"));
    let refusal = daemon.rota("goal close").refused("acceptance flag has failed its check");
    assert_has(&refusal, &["acceptance seen is untested", "`rota goal close --confirm seen --goal g`"]);
    daemon.rota("goal close --confirm flag").refused("proved only by its check");
    daemon.rota_as(&daemon.token("--role agent --agent alice"), "goal close").refused("FORBIDDEN");
    daemon.write("flag", "");
    assert_has(&daemon.rota("goal close --confirm seen --goal g").ok(), &["Goal g is complete."]);
}

#[test]
fn a_workers_runner_audits_by_itself_and_ends_by_what_it_finds() {
    for (script, code) in [("touch flag", 0), ("true", 3)] {
        let plan = PLAN.replace("[checks]", "check = 'ok'\n[checks]\nok = 'true'");
        let daemon = Daemon::with_plan(&format!("{plan}plans = false\n[[todo]]\ntitle = 'Walk'"));
        let run = daemon.rota(&format!("run --agent alice --until-idle -- sh -c 'echo >>runs; {script}'")).exits(code);
        assert_eq!(daemon.read("runs"), "\n");
        assert_eq!(run.stderr.contains("needs an agent that plans"), code == 3, "{}", run.stderr);
    }
}

#[test]
fn a_planning_command_may_plan_by_calls_but_exit_0_alone_settles_nothing() {
    let plan = PLAN.replace("[checks]", "policy.retry_delay = '1ms'\n[checks]");
    let run = "run --agent alice --plans --until-idle -- sh agent.sh";
    let idle = Daemon::with_plan(&plan);
    idle.write("agent.sh", "true");
    assert_has(&idle.rota(run).exits(3).stderr, &["Agents could not settle this", "rota goal dismiss"]);

    let busy = Daemon::with_plan(&plan);
    let script = r#"rota vision set --last-patch "$ROTA_TURN"
        if [ -n "$ROTA_TODO" ]; then touch flag
        elif [ -e flag ]; then rota turn settle "$ROTA_TURN" --kind replanned --summary S --no-followup Met
        else rota todo add Walk; fi"#;
    busy.write("agent.sh", script);
    assert!(!busy.rota(run).ok().contains("failed"));
}
