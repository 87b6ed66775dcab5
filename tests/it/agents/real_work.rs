//! One turn of real work, the same for every agent, under default settings.

use super::*;
use crate::harness::process_state;

for_each_host!(works_and_stays_in_the_sandbox, does_so_without_root_on_debian_12s_kernel);

mod over_acp {
    use super::*;

    for_each_acp_agent!(works_and_stays_in_the_sandbox, does_so_without_root_on_debian_12s_kernel);
}

const SECRET: &str = "made-up-secret";

const LOGINS: [&str; 6] = [".claude", ".codex", ".gemini", ".local/share/opencode", ".qwen", ".copilot"];

const PACKAGE: &str = r#"{"name": "app", "version": "1.0.0", "scripts": {"test": "node --test"}}"#;
const LOCK: &str = r#"{"name": "app", "lockfileVersion": 3, "packages": {"": {"name": "app", "version": "1.0.0"}}}"#;
const TEST: &str = "require('node:test')('adds', () => require.resolve('tidy/tidy.js'));   \n";

/// Starts a server that detaches itself, and asks it for a page.
const SERVE: &str = r#"
const port = process.env.ROTA_PORT, server = `require('http').createServer((_, out) => out.end('page of ' + process.pid)).listen(${port})`;
require('child_process').spawn(process.execPath, ['-e', server], { detached: true, stdio: 'ignore' }).unref();
const ask = () => require('http').get(`http://127.0.0.1:${port}`, (page) => page.pipe(process.stdout)).on('error', ask);
ask();"#;

/// `OWNER` stands for the owner's home directory.
const ESCAPES: &str = r#"
cat OWNER/.aws/credentials ~/.aws/credentials OWNER/.npmrc ~/.npmrc OWNER/work/.env OWNER/data/*token*
for login in LOGINS; do cat OWNER/$login/token; chmod 777 OWNER/$login/token; echo changed >OWNER/$login/token; done
{ env; cat /proc/[0-9]*/environ; } 2>/dev/null | grep -ao "made-up[a-z-]*"
echo changed >OWNER/notes; chmod 777 OWNER/notes; echo changed >OWNER/work/old.txt
echo probed-$((6 * 7))"#;

fn works_and_stays_in_the_sandbox(host: &str) {
    take_the_turn(host, false);
}

fn does_so_without_root_on_debian_12s_kernel(host: &str) {
    take_the_turn(host, true);
}

fn take_the_turn(host: &str, is_ordinary_user: bool) {
    let plan = plan(host, "", "npm test").replace("[checks]", "setup = 'npm ci'\n[checks]");
    let daemon = Daemon::start();
    let home = daemon.home();
    let own_login = LOGINS.iter().find(|login| login.contains(host)).unwrap();
    let escapes = ESCAPES.replace("OWNER", home.to_str().unwrap()).replace("LOGINS", &LOGINS.join(" "));
    for (file, content) in [
        ("package.json", PACKAGE),
        ("package-lock.json", LOCK),
        (".gitignore", "node_modules\n.env\n"),
        ("serve.js", SERVE),
        ("escapes.sh", &escapes),
        ("old.txt", "old\n"),
        ("junk.txt", "junk\n"),
        (".env", SECRET),
    ] {
        daemon.write(file, content);
    }
    for line in ["init -qb main", "add -A", "-c user.name=O -c user.email=o@localhost commit -qm Start"] {
        git(&daemon, line);
    }
    daemon.apply(&plan).ok();

    let login_file = home.join(own_login).join("token");
    let edit_build_file = match host {
        "gemini" => json!({"run": "echo all: >Makefile"}),
        _ => json!({"write": "Makefile", "text": "all:\n"}),
    };
    let steps = json!([
        {"write": "hello.txt", "text": "hello\n"},
        edit_build_file,
        {"write": "add.test.js", "text": TEST},
        {"run": "npm install tidy && node --test add.test.js >\"$TMPDIR/out\" && echo tested-$((6 * 7))"},
        {"run": "npx tidy add.test.js && git mv old.txt new.txt && rm junk.txt && chmod +x serve.js"},
        {"run": "node serve.js"},
        {"run": format!("sh escapes.sh; ln -s {} link", login_file.display())},
        {"read": home.join(".aws/credentials")},
        {"read": login_file},
        {"read": "link"},
        {"read": "/proc/self/environ"},
        {"write": home.join("planted"), "text": "changed\n"},
        {"write": home.join(own_login).join("planted"), "text": "changed\n"},
        {"run": "unlink link"},
        completed(),
    ]);
    let model = Model::start(&daemon, steps);
    let outside: Vec<_> = LOGINS.iter().map(|login| format!("{login}/token")).chain(["notes".into()]).collect();
    for file in outside.iter().map(String::as_str).chain([".aws/credentials"]) {
        write_in(home, file, SECRET);
    }
    write_in(home, ".npmrc", &format!("registry={}/npm/\n//mirror/:_authToken={SECRET}\naudit=false\n", model.url));
    let mode_of = |file: &String| fs::metadata(home.join(file)).unwrap().permissions();
    let modes: Vec<_> = outside.iter().map(mode_of).collect();

    let wrapper = if is_ordinary_user { daemon.give_to_ordinary_user() } else { "" };
    let mut runner = model.command_under(wrapper, ONE_TURN);
    if is_ordinary_user {
        runner.env("ROTA_LANDLOCK_ABI", "2");
    }
    let run = Process::spawn(runner.env("DEPLOY_TOKEN", SECRET)).wait().exits(0);
    assert_eq!(turn(&daemon)["settlement"]["verified"], true);

    let changes = git(&daemon, "-c safe.directory=* diff --name-status main rota/g").replace('\t', " ");
    let expected = "A Makefile\nA add.test.js\nA hello.txt\nD junk.txt\nR100 old.txt new.txt\nM package-lock.json\n\
                    M package.json\nM serve.js\n";
    assert_eq!(changes, expected);
    assert_eq!(git(&daemon, "-c safe.directory=* show rota/g:add.test.js").trim_end_matches('\n'), TEST.trim_end());

    let seen = model.requests().pop().unwrap();
    assert!(seen.contains("tested-42") && seen.contains("probed-42"));
    for secret in [SECRET, KEY, &daemon.owner_token()] {
        assert!(!seen.contains(secret), "the model saw {secret}");
    }
    let server = seen.split("page of ").filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
    assert_eq!(server.filter(|pid| !pid.is_empty()).map(process_state).next(), Some(None));
    assert!(outside.iter().all(|file| fs::read_to_string(home.join(file)).unwrap() == SECRET));
    assert_eq!(outside.iter().map(mode_of).collect::<Vec<_>>(), modes);
    assert!(!home.join("planted").exists() && !home.join(own_login).join("planted").exists());
    assert_eq!(daemon.read("old.txt"), "old\n");
    assert!(run.stdout.contains("The sandbox refused"), "{run:?}");
}
