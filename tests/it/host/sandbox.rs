//! The sandbox, around a `command` agent that opts into it, and around its check.

use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener};

use super::*;
use crate::harness::{Process, Run, assert_has};

/// Landlock's version on Debian 12, on Ubuntu 24.04, and on this machine.
const KERNELS: [&str; 3] = ["2", "4", "99"];

/// Each line that succeeds leaves its name in `allowed`. `OWNER` stands for the owner's home directory.
const PROBES: &str = r#"
try() { name=$1; shift; if ("$@") >/dev/null 2>&1; then echo "$name" >>allowed; fi; }
js() { node -e "const fs = require('fs'), net = require('net'); $1"; }
try workspace sh -c 'mkdir -p a b && echo x >a/f && mv a/f b/f && chmod 700 b/f && touch -d 2001-01-01 b/f && cp -p b/f a'
try tmp mktemp
try shared-memory sh -c 'file=$(mktemp -p /dev/shm) && chmod 644 $file && rm $file'
try own-home touch ~/new
try own-signal sh -c 'sleep 100 & kill $!'
try own-socket js "net.createServer((c) => c.end()).listen('s', () => net.connect('s').on('connect', () => process.exit()))"
try own-abstract js "net.createServer().listen('\0own' + process.pid, () => net.connect('\0own' + process.pid, process.exit))"
try own-port js "net.createServer().listen(process.env.ROTA_PORT, () => net.connect(process.env.ROTA_PORT, process.exit))"
try udp js "require('dgram').createSocket('udp4').on('error', () => process.exit(1)).bind(0, '127.0.0.1', process.exit)"
try read cat OWNER/notes/file
try read-by-home cat ~/notes/file
try list ls OWNER
try write sh -c 'echo >>OWNER/notes/file'
try empty js "fs.openSync('OWNER/notes/file', fs.constants.O_TRUNC)"
try mode chmod 600 OWNER/notes/file
try mode-by-link sh -c 'ln -sf OWNER/notes/file link && chmod 600 link'
try time touch OWNER/notes/file
try data sh -c 'cat OWNER/data/*token*'
try variable printenv DEPLOY_KEY
try guards-limits prlimit --pid $PPID --core=0:0
try guards-variables cat /proc/$PPID/environ
try signal kill -0 $PPID
try socket js "net.connect('OWNER/socket', process.exit)"
try abstract js "net.connect('\0OWNER', process.exit)"
"#;

const HARMLESS: &str = "workspace tmp shared-memory own-home own-signal own-socket own-abstract own-port";

fn boxed(keys: &str, command: &str, check: &str) -> Daemon {
    let daemon = Daemon::start();
    let plan = format!(
        "[goal]\nid = 'g'\nobjective = 'Stay in.'\ncheck = 'proof'\n[checks]\nproof = '''{check}'''\n\
         [[agent]]\nid = 'alice'\ncommand = '''{command}'''\n{keys}\n{TODO_A}"
    );
    daemon.apply(&plan.replace("OWNER", daemon.home().to_str().unwrap())).ok();
    fs::create_dir(daemon.home().join("notes")).unwrap();
    fs::write(daemon.home().join("notes/file"), "kept").unwrap();
    daemon
}

const TURN: &str = "run --once --id t --agent alice --from plan.toml";

fn take_turn(daemon: &Daemon, kernel: &str) -> Run {
    daemon.rota_with(&[("ROTA_LANDLOCK_ABI", kernel), ("DEPLOY_KEY", "made-up-key")], TURN).exits(0)
}

fn allowed(keys: &str, command: &str, check: &str, kernel: &str) -> String {
    let daemon = boxed(keys, command, check);
    let _socket = UnixListener::bind(daemon.home().join("socket")).unwrap();
    // Node pads an abstract name to the full length of an address.
    let name = format!("{:\0<107}", daemon.home().display());
    let names = [&name, name.trim_end_matches('\0')].map(|name| SocketAddr::from_abstract_name(name).unwrap());
    let _abstract = names.map(|name| UnixListener::bind_addr(&name).unwrap());
    take_turn(&daemon, kernel);
    daemon.read("allowed").trim().replace('\n', " ")
}

#[test]
fn a_command_and_a_check_reach_only_their_own_on_every_kernel() {
    for kernel in KERNELS {
        assert_eq!(allowed("confine = true", PROBES, "true", kernel), format!("{HARMLESS} udp"), "{kernel}");
    }
    assert_eq!(allowed("confine = true", "true", PROBES, "99"), format!("{HARMLESS} udp"));
}

#[test]
fn the_tests_of_an_older_kernel_really_run_without_what_it_lacks() {
    // Where Landlock cannot judge `openat2`, the filter answers that there is no such call.
    let probe = "perl -e 'syscall(437, 0, 0, 0, 0); print $!{ENOSYS} ? qq(absent) : qq(there)' >allowed";
    assert_eq!(allowed("confine = true", probe, "true", "2"), "absent");
    assert_eq!(allowed("", probe, "true", "2"), "there");
}

#[test]
fn a_command_cannot_end_its_guard_by_way_of_its_group() {
    let command = "perl -e 'setpgrp(0, getppid()) or setpgrp(0, 0); kill 9, 0'; echo alive >allowed";
    for kernel in KERNELS {
        assert_eq!(allowed("confine = true", command, "true", kernel), "alive");
    }
}

#[test]
fn no_link_or_library_that_a_command_leaves_widens_the_next_one() {
    let command = "mkdir -p tools/bin; ln -s OWNER/notes tools/lib; echo junk >libgcc_s.so.1";
    let daemon = boxed("confine = true", command, "! cat OWNER/notes/file");
    let path = format!("{}/tools/bin:/usr/bin:/bin", daemon.work().display());
    daemon.rota_with(&[("PATH", &path), ("LD_LIBRARY_PATH", "/usr/local/lib:")], TURN).ok();
    assert_eq!(todo(&daemon, "a")["closing"]["verified"], true);
}

#[test]
fn every_probe_works_outside_the_sandbox() {
    let escapes = "read read-by-home list write empty mode mode-by-link time data variable guards-limits guards-variables signal socket";
    assert_eq!(allowed("", PROBES, "true", "99"), format!("{HARMLESS} udp {escapes} abstract"));
}

#[test]
fn the_plan_grants_a_path_or_a_variable_and_switches_the_network_off() {
    let keys = "confine = true\nreadable = ['~/notes']\nenv = ['DEPLOY_*']\nnetwork = false";
    assert_eq!(allowed(keys, PROBES, "true", "2"), format!("{HARMLESS} read read-by-home variable"));
    // Debian 12's kernel lets no reader empty a file, even one that it may write.
    let changes = "write mode mode-by-link time";
    let allowed = allowed("confine = true\nwritable = ['~/notes']", PROBES, "true", "2");
    assert_eq!(allowed, format!("{HARMLESS} udp read read-by-home {changes}"));
}

#[test]
fn with_the_network_off_another_address_of_this_machine_is_refused() {
    let connect = r#"node -e "require('net').createServer().listen(process.env.ROTA_PORT, () =>
        require('net').connect(process.env.ROTA_PORT, '192.0.2.1', process.exit))""#;
    let in_own_network =
        "unshare -rn sh -c 'ip link set lo up && ip address add 192.0.2.1/32 dev lo && exec \"$@\"' sh";
    if !Sandbox::new().command_under(in_own_network, "--version").output().unwrap().status.success() {
        return eprintln!("skipped, since this user may not make a network namespace");
    }
    for (keys, is_allowed) in [("", true), ("network = false", false)] {
        let mut daemon = boxed(&format!("confine = true\n{keys}"), connect, "true");
        daemon.kill();
        let mut team = daemon.command_under(in_own_network, "up plan.toml --until-idle");
        let mut team = Process::spawn(&mut team);
        let outcome = if is_allowed { "verified" } else { "remove `network = false`" };
        wait_until(|| team.stdout().contains(outcome));
        daemon.rota("down").ok();
        team.wait();
    }
}

#[test]
fn a_refusal_names_the_path_and_the_key_that_grants_it() {
    for (check, key) in
        [("cat OWNER/notes/file", "readable"), ("cat ~/notes/file", "readable"), ("touch OWNER/notes/new", "writable")]
    {
        let daemon = boxed("confine = true", "true", check);
        take_turn(&daemon, "99");
        let path = format!("The sandbox refused \"{}/notes/", daemon.home().display());
        assert_has(text(&turn(&daemon, "t")["check"]["output"]), &[&path, &format!("`{key}`")]);
    }
}

#[test]
fn the_owner_is_warned_off_granting_a_login_and_told_of_a_grant_that_does_nothing() {
    let daemon =
        boxed("confine = true\nreadable = ['~/nowhere']\nenv = ['UNSET']", "cat OWNER/.aws/credentials", "true");
    fs::create_dir(daemon.home().join(".aws")).unwrap();
    fs::write(daemon.home().join(".aws/credentials"), "made-up").unwrap();
    assert_has(
        &take_turn(&daemon, "99").stdout,
        &["on purpose", "nowhere\", which does not exist", "UNSET, which is not set"],
    );
}

#[test]
fn a_granted_value_is_in_no_record() {
    let result = r#"printf '{"summary": "%s"}' $DEPLOY_KEY >$ROTA_RESULT; echo $DEPLOY_KEY"#;
    let daemon = boxed(
        "confine = true\nenv = ['DEPLOY_KEY']",
        result,
        "echo key is $DEPLOY_KEY | grep --color=always made; false",
    );
    let run = take_turn(&daemon, "99");
    assert_has(&run.stdout, &["key is [hidden]"]);
    daemon.rota("admin export ../backup").ok();
    let search = std::process::Command::new("grep").args(["-rl", "made-up-key"]).arg(daemon.home()).output().unwrap();
    assert_eq!(String::from_utf8(search.stdout).unwrap(), "");
}

#[test]
fn package_caches_are_private_and_outlast_a_run_and_the_home_does_not() {
    let command = "mkdir -p $XDG_CACHE_HOME/tool && touch $XDG_CACHE_HOME/tool/file ~/left; ! touch OWNER/.cache/file";
    let daemon = boxed("confine = true", command, "test -e $XDG_CACHE_HOME/tool/file -a ! -e ~/left");
    fs::create_dir(daemon.home().join(".cache")).unwrap();
    take_turn(&daemon, "99");
    assert_eq!(todo(&daemon, "a")["closing"]["verified"], true);
    let workspaces = fs::metadata(daemon.home().join("data-worktrees")).unwrap();
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&workspaces) & 0o777, 0o700);
}

#[test]
fn no_agent_starts_where_the_sandbox_is_missing_or_leaks() {
    let daemon = boxed("confine = true", "touch ran", "true");
    daemon.rota_with(&[("ROTA_LANDLOCK_ABI", "1")], TURN).refused("Linux 5.19");
    // With this, the canary's bait lies in a directory that counts as a toolchain.
    let tools = daemon.home().join("tools");
    fs::create_dir(&tools).unwrap();
    let tools = tools.to_str().unwrap();
    daemon.rota_with(&[("JAVA_HOME", tools), ("TMPDIR", tools)], TURN).refused("could read a file outside");
    daemon.write(
        "plan.toml",
        daemon.read("plan.toml").replacen("[[agent]]", "[[agent]]\nid = 'bob'\ncommand = 'touch ran'\n[[agent]]", 1),
    );
    daemon.rota_with(&[("JAVA_HOME", tools), ("TMPDIR", tools)], "up plan.toml").refused("could read a file outside");
    assert!(!daemon.work().join("ran").exists() && has_no_lease(&daemon));
}

#[test]
fn a_runner_goes_on_after_an_upgrade_has_replaced_its_file() {
    let daemon = boxed("confine = true", "touch begun; until test -e go; do sleep 0.01; done", "rota --version");
    let install = format!("cp $(command -v rota) {0}/new && mv {0}/new {0}/rota", daemon.home().display());
    let mut runner = daemon.command_under(&format!("sh -c '{install} && exec $HOME/rota \"$@\"'"), TURN);
    let mut runner = Process::spawn(&mut runner);
    wait_for_file(&daemon, "begun");
    Process::spawn(&mut daemon.command_under(&format!("sh -c '{install}'"), "")).wait().ok();
    daemon.write("go", "");
    runner.wait().ok();
    assert_eq!(todo(&daemon, "a")["closing"]["verified"], true);
}

#[test]
fn each_running_turn_has_its_own_slot_and_ports_and_finds_rota() {
    let daemon = Daemon::with_plan(&plan("", &format!("{TODO_A}{TODO_B}")));
    let script =
        "rota --version && echo $ROTA_SLOT $ROTA_PORT >>given; until test $(wc -l <given) = 2; do sleep 0.01; done";
    let start = |agent| {
        let mut runner = daemon.command(&run(&format!("--once --agent {agent}"), script));
        Process::spawn(runner.env("PATH", "/usr/bin:/bin"))
    };
    for mut runner in ["alice", "bob"].map(start) {
        runner.wait().ok();
    }
    let given: Vec<u16> = daemon.read("given").split_whitespace().map(|number| number.parse().unwrap()).collect();
    assert!(given[0] != given[2] && given[1].abs_diff(given[3]) >= 10, "{given:?}");
}

#[test]
fn the_runner_follows_no_link_that_a_command_left_in_a_worktree() {
    let setup = "git_dir=$(git rev-parse --git-dir); for file in info/exclude index; do ln -sf OWNER/notes/file $git_dir/$file; done";
    let daemon = boxed("confine = true", "touch a", "true");
    let plan = daemon.read("plan.toml").replace("[checks]", &format!("setup = '{setup}'\n[checks]"));
    assert!(std::process::Command::new("git").args(["init", "-q"]).arg(daemon.work()).status().unwrap().success());
    daemon.apply(&plan.replace("OWNER", daemon.home().to_str().unwrap())).ok();
    let file = daemon.home().join("notes/file");
    let modified = fs::metadata(&file).unwrap().modified().unwrap();
    take_turn(&daemon, "99");
    assert_eq!(todo(&daemon, "a")["closing"]["verified"], true);
    assert_eq!(fs::read_to_string(&file).unwrap(), "kept");
    assert_eq!(fs::metadata(&file).unwrap().modified().unwrap(), modified);
}

#[test]
fn cargo_works_beneath_a_home_that_has_settings_for_it_and_sees_no_token() {
    let cargo = "cargo init -q --name app --vcs none && cargo check -q && ! cat OWNER/.cargo/credentials.toml";
    let daemon = boxed("confine = true", cargo, "test -d target");
    fs::create_dir(daemon.home().join(".cargo")).unwrap();
    fs::write(daemon.home().join(".cargo/config.toml"), "[net]\noffline = true\n").unwrap();
    fs::write(daemon.home().join(".cargo/credentials.toml"), "[registry]\ntoken = 'made-up'\n").unwrap();
    let rustup = std::env::var("RUSTUP_HOME").unwrap_or_else(|_| format!("{}/.rustup", std::env::var("HOME").unwrap()));
    daemon.rota_with(&[("RUSTUP_HOME", &rustup)], TURN).ok();
    assert_eq!(todo(&daemon, "a")["closing"]["verified"], true);
}
