use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::PathBuf;

use super::*;

type Files<'a> = &'a [(&'a str, &'a str)];

const VENV: &str = "python3 -m venv .venv";
const PIP: &str = ".venv/bin/python -m pip install";
const PYTEST: &str = ". .venv/bin/activate && python3 -m pytest";
const TEST_CASE: &str = "import unittest\nclass T(unittest.TestCase): pass\n";
const PACKAGE: (&str, &str) = ("package.json", "{\n\"scripts\": {\"test\": \"jest\"}\n}\n");

fn write_files(dir: &Path, files: Files) {
    for (name, content) in files {
        let path = dir.join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
}

/// Runs a command with the real tools. Only a local submodule can be cloned, and no package can be downloaded.
fn sh(dir: &Path, script: &str) -> Run {
    let mut shell = Command::new("sh");
    shell.args(["-c", script]).current_dir(dir).env_remove("CARGO_TARGET_DIR");
    shell.envs([("GIT_ALLOW_PROTOCOL", "file"), ("GIT_CONFIG_GLOBAL", "/dev/null")]);
    shell.envs([("CARGO_NET_OFFLINE", "true"), ("PIP_NO_INDEX", "1"), ("npm_config_offline", "true")]);
    shell.envs([("npm_config_audit", "false"), ("npm_config_update_notifier", "false")]);
    Process::spawn(&mut shell).wait()
}

fn commit(dir: &Path, files: Files) {
    fs::create_dir_all(dir).unwrap();
    write_files(dir, files);
    sh(dir, "git init -q && git add -A && git -c user.name=u -c user.email=u@localhost commit --allow-empty -m c").ok();
}

fn repository(files: Files) -> Sandbox {
    let sandbox = Sandbox::new();
    commit(&sandbox.work(), files);
    sandbox
}

/// A PATH with git, and with a stand-in for each of `tools`.
fn path_with(sandbox: &Sandbox, tools: &str) -> PathBuf {
    let bin = sandbox.home().join("bin");
    fs::create_dir(&bin).unwrap();
    symlink(sh(&bin, "command -v git").ok().trim(), bin.join("git")).unwrap();
    for tool in tools.split_whitespace() {
        symlink("/bin/true", bin.join(tool)).unwrap();
    }
    bin
}

fn read_plan(dir: &Path) -> Value {
    toml::from_str(&fs::read_to_string(dir.join("plan.toml")).unwrap()).unwrap()
}

#[track_caller]
fn init_in(sandbox: &Sandbox, dir: &Path, arguments: &str) -> Run {
    fs::create_dir_all(dir).unwrap();
    Process::spawn(sandbox.command(&format!("init {arguments}")).current_dir(dir)).wait()
}

/// The plan for `folder` of the working directory, on a machine that has only `tools`.
#[track_caller]
fn plan_with(sandbox: &Sandbox, folder: &str, tools: &str, arguments: &str) -> Value {
    let dir = sandbox.work().join(folder);
    let mut init = sandbox.command(&format!("init {arguments}"));
    Process::spawn(init.current_dir(&dir).env("PATH", path_with(sandbox, tools))).wait().ok();
    read_plan(&dir)
}

fn setup_and_check(plan: &Value) -> [&str; 2] {
    [plan["goal"]["setup"].as_str().unwrap_or(""), plan["checks"]["tests"].as_str().unwrap_or("")]
}

/// The same commands must be written if the files were saved with a byte-order mark and CRLF.
#[track_caller]
fn assert_commands(files: Files, tools: &str, setup: &str, check: &str) {
    let windows: Vec<_> = files.iter().map(|(_, text)| format!("\u{feff}{}", text.replace('\n', "\r\n"))).collect();
    let windows: Vec<_> = files.iter().zip(&windows).map(|((name, _), text)| (*name, text.as_str())).collect();
    for files in [files, &windows] {
        let plan = plan_with(&repository(files), ".", tools, "");
        assert_eq!(setup_and_check(&plan), [setup, check], "{files:?}");
    }
}

#[test]
fn init_writes_the_commands_of_cargo_go_java_and_make() {
    assert_commands(&[("Cargo.toml", "# [workspace]\n")], "cargo", "cargo fetch", "cargo test");
    let workspace = [("Cargo.toml", "[workspace]\n"), ("Cargo.lock", "")];
    assert_commands(&workspace, "cargo", "cargo fetch --locked", "cargo test --workspace");
    assert_commands(&[("go.mod", "")], "go", "go mod download", "go test ./...");
    assert_commands(&[("go.mod", ""), ("vendor/modules.txt", "")], "go", "", "go test ./...");
    assert_commands(&[("pom.xml", ""), ("build.gradle", "")], "mvn", "", "mvn --batch-mode test");
    assert_commands(&[("build.gradle.kts", "")], "gradle", "", "gradle --no-daemon --build-cache test");
    assert_commands(&[("gradlew", "")], "java", "", "sh gradlew --no-daemon --build-cache test");
    assert_commands(&[("mix.exs", "")], "mix", "mix deps.get", "mix test");
    assert_commands(&[("Makefile", "test: all\n\t./run\n")], "make", "", "make test");
    assert_commands(&[("Makefile", "latest:\ntest := 1\n")], "make", "", "");

    let sandbox = repository(&[("pom.xml", ""), ("mvnw", "")]);
    fs::set_permissions(sandbox.work().join("mvnw"), fs::Permissions::from_mode(0o755)).unwrap();
    assert_eq!(plan_with(&sandbox, ".", "java mvn", "")["checks"]["tests"], "./mvnw --batch-mode test");
}

#[test]
fn init_writes_the_commands_of_each_javascript_package_manager() {
    let all = "npm pnpm yarn bun";
    assert_commands(&[PACKAGE], all, "npm install --no-save", "npm test");
    assert_commands(&[PACKAGE, ("package-lock.json", "")], all, "npm ci", "npm test");
    assert_commands(&[PACKAGE, ("pnpm-lock.yaml", "")], all, "pnpm install --frozen-lockfile", "pnpm test");
    assert_commands(&[PACKAGE, ("pnpm-lock.yaml", "")], "npm", "npm install --no-save", "npm test");
    assert_commands(&[PACKAGE, ("yarn.lock", "")], all, "yarn install --frozen-lockfile", "yarn test");
    assert_commands(&[PACKAGE, ("yarn.lock", "__metadata:\n")], all, "yarn install --immutable", "yarn test");
    assert_commands(&[PACKAGE, ("bun.lock", "")], all, "bun install --frozen-lockfile", "bun run test");
    let placeholder = r#"{"keywords": ["test"], "scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}"#;
    assert_commands(&[("package.json", placeholder)], all, "npm install --no-save", "");
    let monorepo = [("package.json", r#"{"workspaces": ["a"]}"#), ("a/package.json", PACKAGE.1)];
    assert_commands(&monorepo, all, "npm install --no-save", "npm test --workspaces --if-present");
}

#[test]
fn init_installs_a_python_project_and_what_its_tests_need() {
    let extras = ("pyproject.toml", "[build-system]\n[project.optional-dependencies]\ndev = []\ntest = ['pytest']\n");
    assert_commands(&[extras], "python3 uv", &format!("{VENV} && {PIP} -e '.[test]' pytest"), PYTEST);
    assert_commands(&[extras, ("uv.lock", "")], "uv", "uv sync --frozen --extra test", PYTEST);

    let groups = ("pyproject.toml", "[build-system]\n[project]\n[dependency-groups]\nqa = ['pytest']\n");
    let setup = format!("{VENV} && {PIP} 'pip>=25.1' && {PIP} -e . --group qa pytest");
    assert_commands(&[groups, ("uv.lock", "")], "python3", &setup, PYTEST);

    let script = ("setup.py", "setup(extras_require={'tests': ['six']})\n");
    assert_commands(&[script], "python3", &format!("{VENV} && {PIP} -e '.[tests]' pytest"), PYTEST);

    let application = [("requirements.txt", ""), ("requirements-dev.txt", ""), ("test_app.py", "def test(): pass\n")];
    let setup = format!("{VENV} && {PIP} -r requirements.txt -r requirements-dev.txt pytest");
    assert_commands(&application, "python3", &setup, PYTEST);

    let poetry = ("pyproject.toml", "[build-system]\n[tool.poetry.group.test.dependencies]\npytest = '^8'\n");
    let setup =
        format!("{VENV} && . .venv/bin/activate && poetry install --no-interaction --with test && {PIP} pytest");
    assert_commands(&[poetry], "python3 poetry", &setup, PYTEST);
    assert_commands(&[poetry], "python3", &format!("{VENV} && {PIP} -e . pytest"), PYTEST);
}

#[test]
fn init_tests_each_language_that_has_tests() {
    let cargo = ("Cargo.toml", "");
    assert_commands(&[cargo, PACKAGE], "cargo npm", "cargo fetch && npm install --no-save", "cargo test && npm test");
    let without_tests = [cargo, ("package.json", "{}"), ("requirements.txt", "sphinx")];
    assert_commands(&without_tests, "cargo npm python3", "cargo fetch", "cargo test");
}

#[test]
fn init_names_a_missing_tool_and_writes_no_check() {
    let sandbox = repository(&[("go.mod", ""), ("Makefile", "test:\n\tgo test\n"), ("tools/keep", "")]);
    // Checks cannot read the checkout, so a program in it does not count.
    symlink("/bin/true", sandbox.work().join("tools/go")).unwrap();
    let path = format!("{}:{}/tools", path_with(&sandbox, "make").display(), sandbox.work().display());
    let said = sandbox.rota_with(&[("PATH", &path)], "init").ok();
    assert!(said.contains("go.mod needs go, which is not installed"), "{said}");
    let plan = read_plan(&sandbox.work());
    assert_eq!(setup_and_check(&plan), ["", ""]);
    assert_eq!(plan["goal"]["check"], Value::Null);
}

#[test]
fn init_does_not_rely_on_a_lock_file_that_is_not_committed() {
    let sandbox = repository(&[PACKAGE]);
    sandbox.write("package-lock.json", "{}");
    assert_eq!(plan_with(&sandbox, ".", "npm", "")["goal"]["setup"], "npm install --no-save");
}

#[test]
fn init_in_a_member_uses_the_lock_file_of_its_workspace() {
    let sandbox = repository(&[("Cargo.toml", "[workspace]"), ("Cargo.lock", ""), ("member/Cargo.toml", "")]);
    let plan = plan_with(&sandbox, "member", "cargo", "");
    assert_eq!(setup_and_check(&plan), ["cargo fetch --locked", "cargo test --target-dir target"]);
}

#[test]
fn init_keeps_setup_and_caches_with_a_given_check() {
    let plan = plan_with(&repository(&[("Cargo.toml", "")]), ".", "cargo", "--check 'cargo clippy'");
    assert_eq!(setup_and_check(&plan), ["cargo fetch", "cargo clippy"]);
    assert_eq!(plan["goal"]["caches"], json!(["target"]));
}

#[test]
fn init_outside_a_repository_writes_only_a_check() {
    let sandbox = Sandbox::new();
    write_files(&sandbox.work(), &[("Cargo.toml", "")]);
    assert_eq!(setup_and_check(&plan_with(&sandbox, ".", "cargo", "")), ["", "cargo test"]);
    rota::plan::PlanFile::load(&sandbox.work().join("plan.toml")).unwrap();
}

/// Runs the plan's commands in a fresh clone: the check must pass, and must fail once `breakage` is written.
#[track_caller]
fn assert_plan_works(sandbox: &Sandbox, arguments: &str, breakage: Files) {
    init_in(sandbox, &sandbox.work(), arguments).ok();
    let plan = read_plan(&sandbox.work());
    let [setup, check] = setup_and_check(&plan);
    sh(sandbox.home(), "git clone -q work clone").ok();
    let clone = sandbox.home().join("clone");
    sh(&clone, setup).ok();
    assert_eq!(sh(&clone, "git status --short --untracked-files=no").ok(), "");
    sh(&clone, check).ok();
    write_files(&clone, breakage);
    sh(&clone, &format!("if {check}; then exit 1; fi")).ok();
}

#[test]
fn the_plan_for_a_cargo_workspace_tests_its_members() {
    let sandbox = repository(&[
        ("Cargo.toml", "[package]\nname = 'top'\n[workspace]\nmembers = ['member']"),
        ("src/lib.rs", ""),
        ("member/Cargo.toml", "[package]\nname = 'member'"),
        ("member/src/lib.rs", "#[test] fn works() {}"),
    ]);
    assert_plan_works(&sandbox, "", &[("member/src/lib.rs", "#[test] fn works() { panic!() }")]);
}

#[test]
fn the_plan_for_npm_installs_dependencies_from_a_submodule() {
    let package = r#"{"dependencies": {"two": "file:two"}, "scripts": {"test": "node test.js"}}"#;
    let sandbox = repository(&[("package.json", package), ("test.js", "process.exit(require('two') - 2)")]);
    let library = sandbox.home().join("two");
    commit(&library, &[("package.json", r#"{"name": "two"}"#), ("index.js", "module.exports = 2")]);
    sh(&sandbox.work(), &format!("git submodule add {}", library.display())).ok();
    commit(&sandbox.work(), &[]);
    assert_plan_works(&sandbox, "", &[("two/index.js", "module.exports = 3")]);
}

#[test]
fn the_plan_for_unittest_finds_tests_outside_a_package() {
    let test = "import unittest, app\nclass T(unittest.TestCase):\n  def test(self): assert app.N == 1\n";
    let sandbox = repository(&[("app.py", "N = 1"), ("tests/test_app.py", test)]);
    assert_plan_works(&sandbox, "", &[("app.py", "N = 'broken'")]);
}

#[test]
fn a_given_check_runs_in_the_venv_of_the_workspace() {
    let sandbox =
        repository(&[("pyproject.toml", "[project]\ndependencies = []"), ("app.py", ""), ("tests.py", TEST_CASE)]);
    let check = r#"python -c 'import app, os, sys; assert os.path.samefile(sys.prefix, ".venv")'"#;
    assert_plan_works(&sandbox, &format!("--check {}", shlex::try_quote(check).unwrap()), &[("app.py", "broken(")]);
}

#[test]
fn projects_with_one_name_get_different_goals_and_the_same_branch_name() {
    let sandbox = Sandbox::new();
    let plan_of = |owner: &str, prepare: &str| {
        let dir = sandbox.home().join(owner).join("app");
        commit(&dir, &[]);
        sh(&dir, prepare).ok();
        init_in(&sandbox, &dir, "").ok();
        let goal = &read_plan(&dir)["goal"];
        json!([goal["id"], goal["landing"]["branch"]])
    };
    assert_eq!(plan_of("one", "true"), json!(["app", null]));
    assert_eq!(plan_of("two", "true"), json!(["app-2", "rota/app"]));
    assert_eq!(plan_of("three", "git branch rota/app"), json!(["app-3", null]));
    assert_eq!(plan_of("two", "rm plan.toml"), json!(["app-2", "rota/app"]));
    let refusal = init_in(&sandbox, &sandbox.work(), "--goal app").refused("the goal id app is in use");
    assert!(refusal.contains("one/app"), "{refusal}");
    assert_eq!(sandbox.read("plan.toml"), "");
}

#[test]
fn init_avoids_the_goals_of_the_store_with_or_without_a_daemon() {
    let mut daemon = Daemon::with_plan("[goal]\nid = 'work'\nobjective = 'Done before.'");
    daemon.apply("[goal]\nid = 'deleted'\nobjective = 'Gone.'").ok();
    daemon.rota("goal delete --goal deleted").ok();
    assert_eq!(daemon.json("init --output live.toml")["goal"], "work-2");
    daemon.rota("init --goal work --output refused.toml").refused("the goal id work is in use");

    daemon.terminate();
    assert_eq!(daemon.json("init --output stored.toml")["goal"], "work-2");
    daemon.rota("init --goal work --output refused.toml").refused("the goal id work is in use");
    daemon.rota("init --goal deleted --output again.toml").ok();

    // These contend for the store's lock as well as for ids.
    let dirs: Vec<_> = (0..6).map(|owner| daemon.home().join(format!("{owner}/app"))).collect();
    std::thread::scope(|scope| {
        let sandbox: &Sandbox = &daemon;
        for dir in &dirs {
            scope.spawn(move || init_in(sandbox, dir, "").ok());
        }
    });
    let mut ids: Vec<_> = dirs.iter().map(|dir| read_plan(dir)["goal"]["id"].as_str().unwrap().to_owned()).collect();
    ids.sort();
    assert_eq!(ids, ["app", "app-2", "app-3", "app-4", "app-5", "app-6"]);
}

#[test]
fn init_limits_cost_and_puts_a_long_objective_in_the_first_todo() {
    let objective = "Do much. ".repeat(20);
    let plan = plan_with(&Sandbox::new(), ".", "codex", &format!("'{objective}'"));
    assert_eq!(plan["todo"][0]["body"], objective);
    let budget = json!({"turns": 50, "cost_usd": 100, "turn_cost_usd": 10, "usd_per_million_tokens": 2});
    assert_eq!(plan["goal"]["budget"], budget);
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
