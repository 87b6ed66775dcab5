use rota::plan::PlanFile;

use super::*;

#[test]
fn init_finds_the_test_command() {
    for (file, content, expected) in [
        ("Cargo.toml", "", json!("cargo test")),
        ("package.json", "\u{feff}{\"scripts\": {\"test\": \"jest\"}}", json!("npm test")),
        ("package.json", r#"{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#, Value::Null),
        ("Makefile", "test: all\r\n\t./run\r\n", json!("make test")),
        ("Makefile", "latest:\n", Value::Null),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, content);
        assert_eq!(sandbox.json("init")["check"], expected);
        let goal = PlanFile::load(&sandbox.work().join("plan.toml")).unwrap().plan.goal.unwrap();
        assert_eq!((goal.id.as_str(), goal.checks.first().map(|check| &*check.command)), ("work", expected.as_str()));
    }
}

#[test]
fn init_has_a_worktree_install_what_npm_locked() {
    let sandbox = Sandbox::new();
    sandbox.write("package-lock.json", "{}");
    git(&sandbox, "init");
    sandbox.rota("init").ok();
    assert!(sandbox.read("plan.toml").contains("\nsetup = 'npm ci"));
    PlanFile::load(&sandbox.work().join("plan.toml")).unwrap();
}

#[test]
fn init_keeps_text_whole_and_never_overwrites() {
    let daemon = Daemon::start();
    let objective = "Say \"héllo\" \\ '''\n[goal] $(true)";
    daemon.rota_with(&[("PATH", "")], &format!("init {}", shlex::try_quote(objective).unwrap())).ok();
    let written = daemon.read("plan.toml");
    daemon.rota("init").refused("plan.toml exists");
    assert_eq!(daemon.read("plan.toml"), written);
    daemon.rota("apply plan.toml").ok();
    assert_eq!(daemon.json("status")["goal"]["objective"], objective);
}

/// The steps of docs/guide.md.
#[test]
fn the_guide_leads_from_an_empty_repository_to_a_landed_commit() {
    let daemon = Daemon::start();
    git(&daemon, "init");
    let model = Model::start(&daemon, json!([{"write": "hello.sh", "text": "echo Hello\n"}, completed()]));
    let said = model.rota("init 'Write hello.sh, which prints Hello' --check 'sh hello.sh | grep -x Hello'").ok();
    assert!(said.contains("Agents: claude, codex, gemini"), "{said}");
    model.rota("up plan.toml --until-idle").ok();
    assert_eq!(daemon.json("todo show first")["todo"]["closing"]["verified"], true);
    assert_eq!(daemon.read("hello.sh"), "");
    git(&daemon, "merge rota/work");
    assert_eq!(daemon.read("hello.sh"), "echo Hello\n");
}
