//! `rota apply`.

use std::fmt::Write;

use serde_json::json;

use crate::harness::Daemon;

const PLAN: &str = r#"[goal]
id = "release"
objective = "Ship it."

[checks]
tests = """
test -e one &&
  test -e two"""

[[agent]]
id = "alice"

[[todo]]
id = "parser"
title = "Accept trailing commas"

[[todo]]
title = "Größe 解析"
priority = "p1"
check = "tests"
after = [
  "parser",
]

[[gate]]
id = "go"
question = "Publish?"
scope = "production:action:publish"

[[monitor]]
id = "ci"
title = "Watch CI"
cadence = "5m"
expires_at = 2999-01-01T00:00:00+01:00
"#;

/// The lines of a refused plan's problems, after checking that nothing was applied.
fn problems(plan: &str) -> Vec<String> {
    let daemon = Daemon::start();
    let stderr = daemon.apply(plan).exits(1).stderr;
    assert_eq!(daemon.json("goal list"), json!({}));
    stderr.lines().map(str::to_owned).collect()
}

#[test]
fn a_typo_is_refused_with_its_line() {
    let problems = problems(&PLAN.replace("after =", "afer ="));
    assert_eq!(problems, ["plan.toml:21: unknown key `afer` in todo; did you mean `after`?"]);
}

#[test]
fn a_cycle_is_refused_with_its_line() {
    let problems = problems(&PLAN.replace("id = \"parser\"", "id = \"parser\"\nafter = [\"größe-解析\"]"));
    let [problem] = &problems[..] else { panic!("{problems:?}") };
    assert!(["15", "22", "23"].iter().any(|line| problem.starts_with(&format!("plan.toml:{line}: "))), "{problem}");
    assert!(problem.contains("parser") && problem.contains("größe-解析"), "{problem}");
}

#[test]
fn unknown_references_are_refused_together_with_their_lines() {
    let problems =
        problems(&PLAN.replace("  \"parser\",", "  \"parsr\",").replace("check = \"tests\"", "check = \"t\""));
    let [check, after] = &problems[..] else { panic!("{problems:?}") };
    assert!(check.starts_with("plan.toml:20: todo.check: "), "{check}");
    assert!(after.starts_with("plan.toml:22: todo.after: ") && after.contains("parsr"), "{after}");
}

#[test]
fn bad_values_in_every_section_are_refused_together_with_their_lines() {
    let plan = PLAN
        .replace("\"Ship it.\"", "\"\"")
        .replace("\"alice\"", "\"al ice\"")
        .replace("production:action:publish", "production")
        .replace("\"5m\"", "\"0s\"");
    let places: Vec<_> =
        problems(&plan).iter().map(|line| line.split(": ").take(2).collect::<Vec<_>>().join(" ")).collect();
    assert_eq!(
        places,
        [
            "plan.toml:3 goal.objective",
            "plan.toml:11 agent.id",
            "plan.toml:28 gate.scope",
            "plan.toml:33 monitor.cadence"
        ]
    );
}

#[test]
fn problems_beyond_the_daemons_list_are_counted() {
    let todos: String = (0..500).map(|n| format!("[[todo]]\ntitle = \"T {n}\"\nafter = [\"nothing\"]\n")).collect();
    let problems = problems(&format!("{PLAN}{todos}"));
    assert_eq!(problems.last().unwrap(), &format!("plan.toml: and {} more", 500 - (problems.len() - 1)));
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let daemon = Daemon::start();
    daemon.rota("apply missing.toml").refused("missing.toml: cannot read");
    daemon.write("latin1.toml", b"[goal]\nid = \"gr\xf6\xdfe\"\n");
    daemon.rota("apply latin1.toml").refused("UTF-8");
}

#[test]
fn a_dry_run_says_what_would_change_and_changes_nothing() {
    let daemon = Daemon::start();
    daemon.write("plan.toml", PLAN);
    let said = daemon.rota("apply plan.toml --dry-run").ok();
    assert!(said.starts_with("Would create goal release.") && said.contains("parser"), "{said}");
    assert_eq!(daemon.json("goal list"), json!({}));
}

#[test]
fn applying_again_changes_only_what_the_file_changed() {
    let daemon = Daemon::with_plan(PLAN);
    daemon.rota("todo done parser --evidence commit:abc").ok();
    daemon.rota("todo add Extra --id extra --agent alice").ok();
    assert_eq!(daemon.apply(PLAN).ok(), "Goal release already matches the plan.\n");

    let edited = PLAN.replace("trailing commas", "commas").replace("\"p1\"", "\"p0\"");
    daemon.write("plan.toml", &edited[..edited.find("[[monitor]]").unwrap()]);
    let changes = daemon.json("apply plan.toml");
    assert_eq!(changes["todosKept"]["ids"], json!(["parser"]));
    assert_eq!(changes["todosChanged"]["ids"], json!(["größe-解析"]));
    assert_eq!(changes["todosWithdrawn"]["ids"], json!(["ci"]));
    assert_eq!(daemon.json("todo show parser")["todo"]["status"], "TODO_STATUS_DONE");
    assert_eq!(daemon.json("todo show extra")["todo"]["status"], "TODO_STATUS_OPEN");
}

#[test]
fn the_same_plan_saved_in_other_ways_changes_nothing() {
    let daemon = Daemon::with_plan(PLAN);
    for variant in [
        PLAN.replace('\n', "\r\n"),
        format!("\u{feff}{PLAN}"),
        PLAN.replace("\"p1\"", "\"P1\"").replace("\"5m\"", "\"300S\""),
        PLAN.replace("2999-01-01T00:00:00+01:00", "\"2998-12-31 23:00:00Z\""),
    ] {
        assert_eq!(daemon.apply(&variant).ok(), "Goal release already matches the plan.\n", "{variant}");
    }
}

#[test]
fn the_plan_in_the_manual_applies() {
    let manual = include_str!("../../docs/plans.md");
    let daemon = Daemon::with_plan(manual.split("```").nth(1).unwrap().strip_prefix("toml").unwrap());
    assert_eq!(daemon.json("todo show publish-the-crate")["todo"]["after"], json!(["parser"]));
}

#[test]
fn lists_run_through_all_their_pages() {
    let mut plan = PLAN.to_owned();
    (0..2500).for_each(|n| writeln!(plan, "[[todo]]\ntitle = \"Step {n}\"").unwrap());
    let daemon = Daemon::with_plan(&plan);
    assert_eq!(daemon.rota("todo list").ok().lines().filter(|line| line.starts_with("step-")).count(), 2500);
    let explained = daemon.rota("turn next --explain --agent alice").ok();
    assert_eq!(explained.lines().filter(|line| line.starts_with("step-")).count(), 2500);
}

#[test]
fn a_dry_run_names_the_line_and_the_cause() {
    let daemon = Daemon::start();
    for (rest, expected) in [
        ("[[agent]]\nid = 'a'\nttl = '48h'", ":6: `ttl` must be from 1s to 24h"),
        ("[[agent]]\nid = 'a'\nttl = '0s'", ":6: `ttl` must be from 1s to 24h"),
        ("[[agent]]\nzzz = 1", "host, command, plans, args, silence, host_paths, host_env, ttl, worktree, confine,"),
        (
            "check = 'cargo test'",
            ":4: goal.check: there is no check \"cargo test\"; give the command a name under [checks]",
        ),
        ("check =\u{a0}'tests'", ":4: U+00A0 only looks like a space"),
        ("check\u{a0}= 'tests'", ":4: U+00A0 only looks like a space"),
    ] {
        daemon.write("plan.toml", format!("[goal]\nid = 'g'\nobjective = 'o'\n{rest}"));
        daemon.rota("apply plan.toml --dry-run").refused(expected);
    }
}

#[test]
fn lines_that_end_in_a_carriage_return_are_the_same_plan() {
    let daemon = Daemon::with_plan(PLAN);
    assert_eq!(daemon.apply(&PLAN.replace('\n', "\r")).ok(), daemon.apply(PLAN).ok());
}
