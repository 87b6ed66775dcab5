//! A declared chain of evidence is looked at again before use and after it. `c` uses `b`, which uses `a`.

use std::fs;

use super::*;
use crate::harness::Daemon;

const CHAIN: &str = "goal.check = 'made'
checks.made = 'test -s $ROTA_TODO.txt -a ! -e broken'
agent = [{ id = 'alice', plans = false }]
todo = [{ title = 'a' }, { title = 'b', uses = ['a'] }, { title = 'c', uses = ['b'] }, { title = 'other', priority = 'p4' }]";

/// With `a` and `b` done, each resting on a file.
fn start() -> Team<Daemon> {
    let team = Team::start(CHAIN);
    ["a", "b"].into_iter().for_each(|todo| complete(&team, todo));
    team
}

fn complete(team: &Team<Daemon>, todo: &str) {
    team.daemon.write(&format!("{todo}.txt"), "first");
    team.daemon.rota(&format!("todo done {todo} --evidence file:{todo}.txt")).ok();
}

fn faults(api: &Api, todo: &str) -> Vec<(String, SourceStatus)> {
    api.ok(req!(GetTodoRequest { todo })).faults.iter().map(|fault| (fault.todo.clone(), fault.status())).collect()
}

fn run(team: &Team<Daemon>, also: &str, code: i32) {
    let script = format!("echo $ROTA_TODO >>ran; echo made >$ROTA_TODO.txt; {also}");
    team.daemon.rota(&format!("run --agent alice --until-idle -- sh -c '{script}'")).exits(code);
}

fn git(team: &Team<Daemon>, line: &str) -> String {
    let mut git = std::process::Command::new("git");
    git.args(["-c", "user.name=T", "-c", "user.email=t@example.com"]).args(line.split(' '));
    let output = git.env("HOME", team.daemon.home()).current_dir(team.daemon.work()).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[test]
fn in_worktrees_the_branch_is_looked_at_and_nothing_lands_on_a_fault() {
    let team = Team::start(CHAIN);
    git(&team, "init -q");
    git(&team, "commit -q --allow-empty -m start");
    let script = "echo made >$ROTA_TODO.txt; if [ $ROTA_TODO = c ]; then echo edited >a.txt; fi
        rota turn settle $ROTA_TURN --kind completed --summary S --evidence file:$ROTA_TODO.txt";
    team.daemon.rota(&format!("run --agent alice --worktree --until-idle -- sh -c '{script}'")).exits(3);
    assert_eq!(faults(&team, "c"), [("a".into(), SourceStatus::Changed)]);
    assert_eq!(git(&team, "ls-tree --name-only rota/g"), "a.txt\nb.txt\nother.txt");
}

#[test]
fn a_change_two_steps_back_stops_the_command_until_the_bytes_are_restored() {
    let team = start();
    let history = ["a", "b"].map(|todo| team.todo(todo));
    team.daemon.write("a.txt", "second");
    run(&team, "", 3);
    assert_eq!((team.daemon.read("ran").as_str(), team.standing("c")), ("other\n", Standing::Held));
    assert_eq!(faults(&team, "c"), [("a".into(), SourceStatus::Changed)]);
    assert_eq!(kinds_of_attention(&team), [AttentionKind::InvalidSource]);
    let attempted = team.todo("c").history.unwrap();
    assert_eq!(attempted.abandoned, 0, "it is not the todo's fault");
    assert!(attempted.attempts[0].failure.contains("a.txt is in another version"), "the next turn is told");

    team.daemon.write("a.txt", "first");
    assert_eq!(team.standing("c"), Standing::Held, "a read repairs nothing");
    assert_eq!(team.daemon.rota("todo recheck c").ok(), "The evidence behind c is current.\n");
    run(&team, "", 0);
    assert_eq!(team.daemon.read("ran"), "other\nc\n");
    assert_eq!(["a", "b"].map(|todo| team.todo(todo)), history);
}

#[test]
fn a_source_that_goes_missing_during_the_work_fails_it_though_its_check_passes() {
    let team = start();
    run(&team, "rm -f a.txt", 3);
    assert_eq!(faults(&team, "c"), [("a".into(), SourceStatus::Unavailable)]);
    let history = team.todo("c").history.unwrap();
    assert_eq!(
        (history.attempts[0].failure.as_str(), history.stalled),
        ("the evidence of a is unavailable: a.txt could not be read", 0)
    );
}

#[test]
fn the_command_line_looks_before_and_after_too() {
    let team = start();
    let rota = |line: &str| team.daemon.rota_with(&[("ROTA_AGENT", "alice")], line);
    team.daemon.write("c.txt", "made");
    fs::remove_file(team.daemon.work().join("b.txt")).unwrap();
    rota("todo done c").refused("SOURCE_INVALID: the evidence of b is unavailable");
    rota("turn begin --todo c").refused("SOURCE_INVALID");
    assert!(rota("todo show c").ok().contains("not current  the evidence of b is unavailable"));

    team.daemon.write("b.txt", "first");
    rota("todo recheck b").ok();
    assert!(rota("turn begin --todo c --id t").ok().contains("b: b.txt"));
    team.daemon.write("b.txt", "second");
    rota("turn settle t --kind completed --summary S").refused("SOURCE_INVALID: the evidence of b is changed");
}

#[test]
fn a_commit_is_current_while_the_repository_has_it() {
    let team = Team::start("todo = [{ title = 'a' }, { title = 'b', uses = ['a'] }]");
    let git = |line: &str| git(&team, line);
    git("init -q");
    git("commit -q --allow-empty -m a");
    let anchors = [Evidence { kind: EvidenceKind::Commit.into(), r#ref: git("rev-parse HEAD"), ..Evidence::default() }];
    let attestation = Some(msg!(Attestation { anchors }));
    team.ok(CompleteTodoRequest { attestation, ..completing(&msg!(Fence { todo: "a" })) });
    git("commit -q --allow-empty -m later");
    team.daemon.rota("todo recheck b").ok();
    fs::remove_dir_all(team.daemon.work().join(".git")).unwrap();
    team.daemon.rota("todo recheck b").refused("unavailable");
}

#[test]
fn a_refutation_outlasts_the_same_bytes_and_only_the_owner_lifts_it() {
    let team = start();
    let (host, before) = (team.host("alice").token.unwrap(), team.todo("a"));
    let refute = "todo refute a --reason 'It counts twice' --evidence file:recount.txt";
    team.daemon.rota_as(&host, refute).refused("FORBIDDEN");
    team.daemon.rota(refute).ok();
    assert!(team.daemon.rota("todo recheck c").refused("a is refuted: It counts twice").contains("file:recount.txt"));
    team.daemon.rota_as(&host, "todo recheck a --revalidate").refused("FORBIDDEN");
    let broken = team.daemon.write("broken", "");
    team.daemon.rota("todo recheck a --revalidate").refused("refuted");
    fs::remove_file(broken).unwrap();
    team.daemon.rota("todo recheck a --revalidate").ok();
    assert_eq!((team.standing("c"), team.todo("a")), (Standing::Ready, before));
}

#[test]
fn rolling_a_source_back_does_not_clear_what_was_built_on_it() {
    let team = start();
    let alice = team.agent("alice");
    let redo = |todo: &str| alice.ok(req!(RollBackTodoRequest { todo, reason: "wrong" })).successor.unwrap().id;
    team.ok(req!(RefuteSourceRequest { todo: "a", reason: "wrong", counterevidence: proof() }));
    complete(&team, &redo("a"));
    team.ok(req!(AddTodosRequest { todos: [msg!(TodoSpec { id: "d", title: "d", uses: one("b") })] }));
    team.daemon.rota("todo recheck c").refused("it was rolled back");
    assert_eq!(["c", "d"].map(|todo| team.standing(todo)), [Standing::Held; 2]);

    let again = redo("b");
    assert_eq!((team.standing(&again), team.standing("c")), (Standing::Ready, Standing::Waiting));
    complete(&team, &again);
    complete(&team, "c");
}

#[test]
fn an_agents_word_neither_vouches_for_a_source_nor_condemns_it() {
    let team = start();
    let alice = team.agent("alice");
    let contract = alice.begin();
    let attestation = msg!(Attestation { sources: contract.sources.clone() });
    alice.refused(Reason::Forbidden, req!(CheckSourcesRequest { todo: "c", attestation }));
    let silent = req!(SettleTurnRequest { turn: &contract.turn, result: done(), attestation: Attestation::default() });
    alice.refused(Reason::ReceiptMissing, silent);
    assert_eq!(faults(&team, "c"), []);
}

#[test]
fn a_source_that_a_host_did_not_reach_is_unavailable() {
    let team = start();
    let mut sources = team.ok(req!(GetTodoRequest { todo: "c" })).sources;
    let unvisited = sources.pop().unwrap().todo;
    team.host("alice").ok(req!(CheckSourcesRequest { todo: "c", attestation: msg!(Attestation { sources }) }));
    assert_eq!(faults(&team, "c"), [(unvisited, SourceStatus::Unavailable)]);
}

#[test]
fn chains_are_bounded_and_have_no_cycles() {
    let team = Team::start("");
    let using = |id: usize, uses: std::ops::Range<usize>| {
        msg!(TodoSpec { id: format!("n{id}"), title: "n", uses: uses.map(|id| format!("n{id}")).collect::<Vec<_>>() })
    };
    let deep = |steps: usize| (0..=steps).map(|id| using(id, id.saturating_sub(1)..id)).collect::<Vec<_>>();
    let wide = |count: usize| {
        (100..100 + count).map(|id| using(id, 0..0)).chain([using(99, 100..100 + count)]).collect::<Vec<_>>()
    };
    for todos in [deep(17), wide(65), vec![using(0, 1..2), using(1, 0..1)]] {
        assert!(team.call(req!(AddTodosRequest { todos })).is_err());
    }
    for todos in [deep(16), wide(64)] {
        team.ok(req!(AddTodosRequest { todos }));
    }
}

#[test]
fn a_turn_that_is_given_up_for_a_faulty_source_does_not_count_against_its_todo() {
    let team = start();
    let alice = team.host("alice");
    let contract = alice.begin();
    team.ok(req!(RefuteSourceRequest { todo: "a", reason: "it is wrong", counterevidence: proof() }));
    alice.ok(req!(ReleaseLeaseRequest { fence: contract.fence }));
    let history = team.todo("c").history.unwrap();
    assert_eq!((history.attempts.len(), history.abandoned), (1, 0));
}
