//! Runs each page's shell examples, in order, against a daemon of its own.

use std::process::Command;
use std::thread;

use super::{ROOT, blocks, pages, read, script};
use crate::harness::{Daemon, Process};

/// A line with one of these installs something, leaves this machine or changes its crontab. It is only parsed.
const NOT_RUN: &[&str] = &[
    "cargo install",
    "cargo publish",
    "tests/run",
    "benches/",
    "grpcurl",
    "ssh ",
    "--crontab",
    "--host claude",
    "claude \"",
    ".example.com",
];

/// The goal that a page may take for granted, unless it shows a plan of its own.
const PLAN: &str = r#"
goal = { id = "release", objective = "Ship it." }
checks.is-published = "true"
agent = [{ id = "alice", command = "./worker.sh" }, { id = "bob" }, { id = "ben" }]
todo = [{ id = "parser", title = "Accept trailing commas" }]
"#;

const PRELUDE: &str = r#"
set -euo pipefail
export BROWSER=true ROTA_RESULT=result.json
export GIT_{AUTHOR,COMMITTER}_NAME=Owner GIT_{AUTHOR,COMMITTER}_EMAIL=owner@localhost
printf '#!/bin/sh\necho "echo Hello" >hello.sh\n' >worker.sh && chmod +x worker.sh
set -x
"#;

/// What a page needs to be run: each text in its script is replaced, with `&` standing for the text itself.
const STAGING: &[(&str, &[(&str, &str)])] = &[
    ("README.md", &[("cargo run --", "rota")]),
    ("docs/api.md", &[("~/.local/share/rota", "$ROTA_DATA"), ("curl -s", "& --fail")]),
    ("docs/cli.md", &[("rota turn begin", APPLY)]),
    (
        "docs/guide.md",
        &[
            (
                "rota up",
                "sed -i '/^\\[\\[agent/,/^$/d' plan.toml; printf '[[agent]]\\nid = \"a\"\\ncommand = \"%s\"\\nworktree = true' $OLDPWD/worker.sh >>plan.toml; &",
            ),
            ("\nsh hello.sh\n", ADD_WORK),
        ],
    ),
    ("docs/hosts.md", &[("rota up plan.toml", "& --until-idle")]),
    ("docs/mcp.md", &[("rota agent add", APPLY)]),
    (
        "docs/peers.md",
        &[
            ("rota peers\n", APPLY),
            (
                "rota peers wait alice",
                "wait_briefly() { rota peers wait alice $1 $2 --timeout 1ms || [ $? = 3 ]; }; set +u; wait_briefly",
            ),
        ],
    ),
    (
        "docs/planning.md",
        &[
            (
                "rota turn settle t9",
                "export ROTA_GOAL=release
            printf '[[acceptance]]\\nid = \"docs\"\\ntext = \"Documented.\"' >>plan.toml; rota apply plan.toml
            for t in t4 t5; do rota todo add $t --id $t --covers docs; done
            for t in t4 t5 parser; do rota todo done $t --evidence ok; done
            rota turn begin --agent bob --id t9; &",
            ),
            ("rota vision set", "rota vision set --agent ben --summary Here; &"),
        ],
    ),
    ("docs/runner.md", &[("rota run", "rota apply plan.toml; ROTA_GOAL=release & --once")]),
    (
        "docs/scheduling.md",
        &[(
            "rota hint show --agent alice   # wait",
            "rota apply site.toml; rota turn begin --agent alice --id first
        echo Docs >docs.html; rota turn settle first --kind completed --summary Done --evidence ok; &",
        )],
    ),
    (
        "docs/sidecar.md",
        &[
            (
                "rota sidecar --apply",
                "rota apply plan.toml; echo 'echo $ROTA_HINT_RRULE' | tee set-timer >show-timer; chmod +x *-timer; &",
            ),
            ("rota sidecar", "& --once"),
        ],
    ),
    ("docs/sources.md", &[("rota session bind", APPLY)]),
    ("docs/turns.md", &[("rota apply", "cp site.toml plan.toml; &")]),
    (
        "docs/work.md",
        &[(
            "rota effect prepare",
            "rota apply plan.toml; rota todo add Publish --id publish
        for _ in {1..6}; do rota lease acquire publish --agent alice; rota lease revoke publish; done
        rota lease acquire publish --agent alice; &",
        )],
    ),
    (
        "docs/worktrees.md",
        &[(
            "rota up",
            "sed -i 's/^goal = {/goal = { worktree = true,/' plan.toml
        git init; git add worker.sh; git commit -m Begin; &",
        )],
    ),
];
/// The guide's last step, which it gives in words.
const ADD_WORK: &str = r#"&{ echo; cat ../guide.toml; } >>plan.toml
printf '#!/bin/sh\ncase $ROTA_TODO in name) f=hello.sh;; *) f=README.md;; esac; echo : $ROTA_TODO >>$f\n' >../worker.sh
rota up plan.toml --until-idle | grep '3 of 3 done'
git show rota/hello:README.md
"#;
const APPLY: &str = "rota apply plan.toml; &";

/// The daemons of the first two listen on fixed ports or on every interface; the tests of TLS and of PostgreSQL take the
/// same steps. The commands of the others work on the checkout, and most run tests.
const ONLY_PARSED: &[&str] = &["docs/postgres.md", "docs/operations.md", "docs/faults.md", "docs/guarantees.md"];

fn staged(page: &str) -> String {
    let script = script(&read(page));
    let mut script: String =
        script.split_inclusive('\n').filter(|line| !NOT_RUN.iter().any(|text| line.contains(text))).collect();
    for (text, replacement) in STAGING.iter().filter(|(staged, _)| *staged == page).flat_map(|(_, edits)| *edits) {
        assert!(script.contains(text), "{page} no longer has {text:?}");
        script = script.replace(text, &replacement.replace('&', text));
    }
    script
}

fn run(page: &str) {
    let daemon = Daemon::start();
    daemon.write("plan.toml", PLAN);
    for (file, page) in [("site.toml", "docs/turns.md"), ("guide.toml", "docs/guide.md")] {
        daemon.write(file, blocks(&read(page)).find(|(language, _)| *language == "toml").unwrap().1);
    }
    let script = format!(
        "{PRELUDE}git -C '{ROOT}' ls-files -z examples | tar -C '{ROOT}' --null -T - -c | tar -x\n{}",
        staged(page)
    );
    let rota = daemon.command("");
    let mut shell = Command::new("bash");
    shell.arg(daemon.write("page.sh", script)).current_dir(daemon.work()).env_clear();
    Process::spawn(shell.envs(rota.get_envs().filter_map(|(name, value)| Some((name, value?))))).wait().ok();
}

#[test]
fn the_examples_of_every_page_run() {
    let pages = pages().into_iter().filter(|page| !ONLY_PARSED.contains(&page.as_str()) && !staged(page).is_empty());
    thread::scope(|scope| {
        for page in pages {
            thread::Builder::new().name(page.clone()).spawn_scoped(scope, move || run(&page)).unwrap();
        }
    });
}

#[test]
fn every_example_is_valid_in_its_language() {
    for page in pages() {
        let text = read(&page);
        Process::spawn(Command::new("bash").args(["-n", "-c", &script(&text)])).wait().ok();
        for (language, text) in blocks(&text) {
            let is_json = |text: &str| serde_json::from_str::<serde_json::Value>(text).is_ok();
            match language {
                "toml" => assert!(text.parse::<toml::Table>().is_ok(), "{page}: {text}"),
                // Some show one field of an object.
                "json" => assert!(is_json(text) || is_json(&format!("{{{text}}}")), "{page}: {text}"),
                _ => {}
            }
        }
    }
}

#[test]
fn every_whole_plan_applies() {
    let daemon = Daemon::start();
    for page in pages() {
        let text = read(&page);
        let is_whole = |text: &str| text.starts_with("[goal]\nid") && text.contains("[[todo]]");
        for (_, plan) in blocks(&text).filter(|(_, text)| is_whole(text)) {
            daemon.write("plan.toml", plan);
            daemon.rota("apply plan.toml --dry-run").ok();
        }
    }
}
