use super::*;
use crate::proto::*;

const PLAN: &str = r#"[goal]
id = "release"
objective = """
Ship version 2.
公開する。"""

[goal.budget]
tokens = 5e6
cost_usd = 50
window = "24H"

[checks]
tests = "cargo test"
lint = "cargo clippy"

[[agent]]
id = "alice"
command = "./work.sh --fast"
capabilities = ["gpu"]
ttl = "30s"

[[agent]]
id = "bob"
command = ["planner", "two words"]
plans = true

[[gate]]
question = "Publish?"
scope = "production:action:publish"

[[todo]]
title = "Accept trailing commas"
priority = "P1"
after = [
  "a",
  "b",
]
resume_when = { time = 2030-01-01 01:00+01:00 }

[[monitor]]
id = "ci"
title = "Watch CI"
cadence = "5m"
max_unchanged = 3
on_change = [{ title = "Look" }]

[notify]
command = "say hello"
"#;

fn parse(text: &str) -> Result<PlanFile, PlanError> {
    PlanFile::parse(Path::new("plan.toml"), text)
}

fn problems(text: &str) -> Vec<String> {
    parse(text).unwrap_err().to_string().lines().map(str::to_owned).collect()
}

#[test]
fn every_section_becomes_its_message() {
    let file = parse(PLAN).unwrap();
    let budget = file.plan.goal.unwrap().budget.unwrap();
    assert_eq!((budget.tokens, budget.cost_usd), (Some(5_000_000), Some(50.0)));
    assert_eq!(budget.window, Some(Duration::from_hours(24)));

    let [alice, bob] = &file.launches[..] else { panic!() };
    assert_eq!(alice.command, ["sh", "-c", "./work.sh --fast"]);
    assert_eq!(alice.host, Host { capabilities: vec!["gpu".into()], worker: true, reports_no_cost: false });
    assert_eq!(alice.ttl, Some(Duration::from_secs(30)));
    assert_eq!(bob.command, ["planner", "two words"]);
    assert!(!bob.host.worker);
    assert_eq!(file.notify.unwrap(), ["sh", "-c", "say hello"]);

    let [todo, gate, monitor] = &file.plan.todos[..] else { panic!() };
    assert_eq!((todo.id.as_str(), todo.priority()), ("accept-trailing-commas", Priority::P1));
    let when = resume_condition::When::Time(Timestamp { seconds: 1_893_456_000, nanos: 0 });
    assert_eq!(todo.resume_when, Some(ResumeCondition { when: Some(when) }));
    assert_eq!((gate.id.as_str(), gate.title.as_str()), ("publish", "Publish?"));
    assert_eq!(gate.gate.as_ref().unwrap().scope, "production:action:publish");
    assert_eq!(monitor.monitor.as_ref().unwrap().on_change[0].title, "Look");
}

#[test]
fn a_file_saved_on_windows_is_the_same_plan() {
    let windows = format!("\u{feff}{}", PLAN.replace('\n', "\r\n"));
    assert_eq!(parse(&windows).unwrap().plan, parse(PLAN).unwrap().plan);
}

#[test]
fn all_mistakes_are_reported_at_once_with_their_lines() {
    let text = PLAN
        .replace("cost_usd = 50", "cost_usd = \"50\"")
        .replace("ttl = \"30s\"", "ttl = 30")
        .replace("priority = \"P1\"", "priorty = \"P1\"")
        .replace("01:00+01:00", "01:00:00")
        .replace("max_unchanged = 3", "max_unchanged = -3");
    assert_eq!(
        problems(&text),
        [
            r#"plan.toml:9: `cost_usd` must be a number, not the text "50""#,
            r#"plan.toml:20: `ttl` must be a duration such as "90s", "15m" or "2h", not a number"#,
            "plan.toml:33: unknown key `priorty` in todo; did you mean `priority`?",
            "plan.toml:38: `time` must be a date and time with its zone, such as 2030-01-31T09:00:00Z or \
             2030-01-31T09:00:00+01:00",
            "plan.toml:44: `max_unchanged` must be a whole number from 0 to 4294967295",
        ]
    );
}

#[test]
fn mistakes_of_shape_are_named() {
    let goal = "[goal]\nid = \"g\"\nobjective = \"o\"\n";
    for (rest, expected) in [
        ("[todo]\ntitle = \"t\"", ":4: `todo` must be written [[todo]]"),
        ("[[todos]]\ntitle = \"t\"", ":4: unknown key `todos` in the plan; did you mean `todo`?"),
        ("state = \"stopped\"", ":4: unknown key `state` in goal"),
        ("[[todo]]\ntitle = \"A b\"\n[[todo]]\ntitle = \"a, b\"", ":6: this title gives the id `a-b`"),
        ("[[todo]]\nresume_when = { todo = \"a\", delay = \"1h\" }", ":5: `resume_when` takes `todo` or `delay`"),
        ("[[agent]]\nttl = \"soon\"", ":5: `ttl` must be a duration"),
        ("check = \"open", ":4: "),
        ("check =\u{a0}\"tests\"", r#"in "check =\u{a0}"#),
    ] {
        let problems = problems(&format!("{goal}{rest}"));
        assert!(problems[0].contains(expected), "{problems:?} lacks {expected}");
    }
    assert_eq!(problems(""), ["plan.toml:1: a plan needs a [goal] with an `id` and an `objective`"]);
}

#[test]
fn the_daemons_paths_become_lines() {
    let file = parse(PLAN).unwrap();
    let tests = file.plan.goal.as_ref().unwrap().checks.iter().position(|check| check.name == "tests").unwrap();
    for (field, expected) in [
        ("goal.budget.tokens", "8: goal.budget.tokens"),
        ("goal.check", "1: goal.check"),
        (&format!("goal.checks[{tests}].command"), "13: checks.tests"),
        ("agents[1].id", "23: agent.id"),
        ("agents[0].host.capabilities[0]", "19: agent.capabilities"),
        ("todos[0].after[1]", "36: todo.after"),
        ("todos[1].title", "28: gate.question"),
        ("todos[1].gate.scope", "29: gate.scope"),
        ("todos[2].monitor.cadence", "43: monitor.cadence"),
        ("todos[2].monitor", "40: monitor"),
        ("todos", "1: todos"),
    ] {
        assert_eq!(file.explain([(field, "bad")], 0).to_string(), format!("plan.toml:{expected}: bad"));
    }
}

#[test]
fn ids_come_from_titles_in_any_script() {
    assert_eq!(id::from_title("Überprüfe die Größe!"), "überprüfe-die-größe");
    assert_eq!(id::from_title("解析器 を直す"), "解析器-を直す");
    assert_eq!(id::from_title("✔️ परीक्षण x²"), "परीक्षण-x");
    assert_ne!(id::from_title("🎉"), id::from_title("🚀"));
    let long = "word ".repeat(30);
    assert_ne!(id::from_title(&format!("{long}a")), id::from_title(&format!("{long}b")));
    assert!(id::from_title(&long).len() <= 60);
}

#[test]
fn the_manual_names_every_key() {
    let manual = include_str!("../../docs/plans.md");
    let tables = "[goal] [goal.budget] [goal.policy] [goal.intent] [goal.intent.policy] [[goal.intent.policy.templates]] \
        [notify] [preset.any] [[acceptance]] [[reading]] [[agent]] [[todo]] [todo.resume_when] [[gate]] [[monitor]]";
    let plan: String = [""].into_iter().chain(tables.split(' ')).map(|table| format!("{table}\nzzz=1\n")).collect();
    let problems = problems(&plan);
    assert_eq!(problems.len(), plan.matches("zzz").count());
    for key in problems.iter().flat_map(|problem| problem.split_once("its keys are ").unwrap().1.split(", ")) {
        let forms = ["`KEY`", ".KEY]`", "[KEY]", "[KEY.NAME]", "`{ KEY = "];
        assert!(forms.iter().any(|form| manual.contains(&form.replace("KEY", key))), "{key}");
    }
}

#[test]
fn fuzz_plans() {
    let examples = [include_str!("../../examples/amend/plan.toml"), include_str!("../../examples/replan/plan.toml")];
    crate::fuzz::text(&[PLAN, examples[0], examples[1]], |text| match PlanFile::parse("plan.toml".as_ref(), text) {
        Ok(file) => {
            let fields = ["todos[1].after[7]", "goal.checks[9]", "agents[0].preset.summary", "todos[99]", "[", ""];
            file.explain(fields.map(|field| (field, "is bad")), 0);
            let as_windows_saves_it = format!("\u{feff}{}", text.replace("\r\n", "\n").replace('\n', "\r\n"));
            if !text.starts_with('\u{feff}') && !text.contains("\r\r") {
                assert_eq!(PlanFile::parse("plan.toml".as_ref(), &as_windows_saves_it).unwrap().plan, file.plan);
            }
        }
        Err(error) => assert!(error.to_string().starts_with("plan.toml:")),
    });
}

#[test]
fn fuzz_durations_and_times() {
    crate::fuzz::text(
        &["90s", "1h 30M", "1.5d", "2years 3ms", "2030-01-31T09:00:00.5+01:00", "9999-12-31 23:59Z"],
        |text| {
            if let Ok(duration) = parse_duration(text).map(Duration::from) {
                assert!(duration >= Duration::ZERO && !duration.to_string().is_empty());
            }
            if let Ok(time) = parse_time(text) {
                assert!(parse_time(&time.to_string()).is_ok());
            }
        },
    );
}

#[test]
fn a_file_with_no_end_is_refused() {
    assert!(PlanFile::load("/dev/zero".as_ref()).unwrap_err().to_string().contains("at most 64 MiB"));
}
