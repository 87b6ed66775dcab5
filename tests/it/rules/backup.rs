//! Export, import and verify, through the command line and on both stores.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use serde_json::Value;
use tempfile::{NamedTempFile, TempPath};

use super::*;
use crate::harness::{Daemon, Postgres, Process, Sandbox};

const PLAN: &str = "
    todo = [{ title = 'done', body = 'ü界' }, { title = 'open', after = ['done'] }, { title = 'held', needs = ['prod:action:x'] }]
    gate = [{ id = 'gate', question = 'May we?', scope = 'prod:action:x' }]";

/// It outlasts the sandbox.
fn export(from: &Sandbox) -> TempPath {
    let backup = NamedTempFile::new().unwrap().into_temp_path();
    from.rota(&format!("admin export {}", backup.display())).ok();
    backup
}

fn import(backup: &Path) -> String {
    format!("admin import {}", backup.display())
}

fn restored(daemon: Daemon, backup: &Path) -> Team<Daemon> {
    daemon.rota(&import(backup)).ok();
    Team::of(daemon)
}

fn with_id(id: &str, todo: &str) -> AddTodosRequest {
    AddTodosRequest { operation_id: id.into(), ..add(spec(todo)) }
}

/// All that a user can read of the goal, but for its incarnation and the hints, which go by that and by the clock.
fn everything(team: &Team<Daemon>, turn: &str) -> Vec<Value> {
    fn strip(value: &mut Value) {
        match value {
            Value::Array(items) => items.iter_mut().for_each(strip),
            Value::Object(fields) => {
                fields.retain(|name, _| name != "incarnation" && name != "hint");
                fields.values_mut().for_each(strip);
            }
            _ => {}
        }
    }
    let lines = ["goal show", "todo list", "agent list", "gate list", "log", &format!("turn show {turn}")];
    let shown = lines.map(|line| team.daemon.rota(&format!("--json {line}")).ok()).concat();
    let mut values: Vec<Value> = shown.lines().map(|line| line.parse().unwrap()).collect();
    values.iter_mut().for_each(strip);
    values
}

#[test]
fn sled_to_postgres_and_back_gives_the_same_state_and_receipts() {
    let first = Team::embedded(PLAN);
    let alice = first.host("alice");
    let contract = alice.begin();
    let settlement = alice.settle(&contract, using(1_200, 0.5, done()));
    let receipt = first.ok(with_id("once", "added"));
    let before = everything(&first, &contract.turn);

    let database = Postgres::start();
    let second = restored(Daemon::on(&database), &export(&first.daemon));
    let third = restored(Daemon::with_flags("--listen 127.0.0.1:0"), &export(&second.daemon));
    for team in [&second, &third] {
        assert_eq!(everything(team, &contract.turn), before);
        assert_eq!(team.ok(with_id("once", "added")), receipt);
        assert_eq!(team.host("alice").settle(&contract, using(1_200, 0.5, done())), settlement);
        assert_eq!((team.position(), team.spent()), (first.position(), first.spent()));
        team.host("bob").work("open", done());
        assert!(team.daemon.rota("admin verify").ok().contains("matches its history: 1 goal"));
    }
}

#[test]
fn nothing_from_the_lost_future_is_valid_after_a_restore_or_after_a_second_one() {
    let lost = Team::start("todo = [{ title = 'a' }, { title = 'b' }, { title = 'c' }]");
    let revoked = lost.ok(msg!(IssueTokenRequest { role: Role::Owner }));
    let held = lost.host("bob").acquire("c");
    let backup = export(&lost.daemon);
    lost.ok(msg!(RevokeTokenRequest { id: revoked.token.unwrap().id }));

    let (mut earlier, mut contracts) = (lost, Vec::new());
    for _ in 0..2 {
        contracts.push(earlier.host("alice").begin());
        let cursor = earlier.status().cursor;
        let team = restored(Daemon::start(), &backup);
        assert_eq!(team.standing("c"), Standing::Ready);
        assert!(events(&team, EventKind::LeaseEnded)[0].detail.contains("restore"));
        team.refused(Reason::StaleEpoch, complete(&Fence { incarnation: 0, ..held.clone() }));
        let error = Api::new(team.daemon.data(), Some(revoked.secret.clone())).call(req!(GetStatusRequest {}));
        assert_eq!(error.unwrap_err().reason, Reason::Unauthenticated);

        let alice = team.host("alice");
        let contract = alice.begin();
        for old in &contracts {
            assert!(epoch(&contract) > epoch(old) && contract.todo == old.todo);
            let bare = Fence { incarnation: 0, ..old.fence.clone().unwrap() };
            alice.refused(Reason::StaleEpoch, req!(RenewLeaseRequest { fence: bare }));
            alice.refused(Reason::NotFound, settling(old, done()));
        }
        alice.ok(release(contract.fence));
        team.refused(Reason::CursorInvalid, req!(ReadLogRequest { after: cursor }));
        earlier = team;
    }
}

#[test]
fn a_goal_that_was_created_after_the_backup_starts_above_its_lost_epochs() {
    let empty = Daemon::start();
    let backup = export(&empty);
    let lost = Team::on(empty, ONE_TODO).host("alice").begin();
    let daemon = Daemon::start();
    daemon.rota(&import(&backup)).ok();
    let again = Team::on(daemon, ONE_TODO);
    let contract = again.host("alice").begin();
    assert!(epoch(&contract) > epoch(&lost) && contract.turn != lost.turn);
}

fn a_deleted_goal_comes_back_beside_the_others(mut daemons: Vec<Daemon>) {
    let team = Team::on(daemons.remove(0), TWO_TODOS);
    let backup = export(&team.daemon);
    let alice = team.host("alice");
    alice.work("a", done());
    team.daemon.apply("goal = { id = 'other', objective = 'Stay.' }\ntodo = [{ title = 'kept' }]").ok();
    team.daemon.rota(&import(&backup)).refused("ALREADY_EXISTS");
    assert_eq!(team.standing("a"), Standing::Done);

    team.ok(stop_goal());
    team.ok(req!(DeleteGoalRequest {}));
    daemons.iter().for_each(|other| drop(other.rota("todo list --goal g").refused("NOT_FOUND")));
    let team = restored(team.daemon, &backup);
    for daemon in daemons.iter().chain([&team.daemon]) {
        assert_eq!(Api::new(daemon.data(), None).standing("a"), Standing::Ready);
        assert!(daemon.rota("todo list --goal other").ok().contains("kept"));
    }
    alice.refused(Reason::Forbidden, req!(BeginTurnRequest {}));
    assert_eq!(events(&team, EventKind::TurnSettled), []);
    team.host("alice").work("a", done());
    team.daemon.rota("admin verify").ok();
}

#[test]
fn a_deleted_goal_comes_back_in_the_embedded_store() {
    a_deleted_goal_comes_back_beside_the_others(vec![Daemon::with_flags("--listen 127.0.0.1:0")]);
}

#[test]
fn a_deleted_goal_comes_back_on_every_daemon_of_a_database() {
    let database = Postgres::start();
    a_deleted_goal_comes_back_beside_the_others(vec![Daemon::on(&database), Daemon::on(&database)]);
}

#[test]
fn a_backup_taken_during_work_shows_one_moment() {
    let team = Team::start(&many_todos(600));
    let backups = std::thread::scope(|scope| {
        let worker = scope.spawn(|| complete_all(&team));
        let mut backups = Vec::new();
        while !worker.is_finished() || backups.is_empty() {
            block_on(team.client.export(backups.push_mut(Vec::new()))).unwrap();
        }
        backups
    });
    let copy = Team::of(Daemon::start());
    block_on(copy.client.import(std::io::Cursor::new(backups[backups.len() / 2].clone()))).unwrap();
    let todos = block_on(copy.client.list(req!(ListTodosRequest {}))).unwrap();
    let finished = todos.iter().filter(|todo| todo.standing() == Standing::Done).count();
    assert_eq!((todos.len(), copy.spent().turns as usize), (600, finished));
    assert_eq!(events(&copy, EventKind::TurnSettled).len(), finished);
}

#[test]
fn a_damaged_cut_or_newer_backup_is_refused_and_nothing_is_imported() {
    let good = fs::read(export(&Team::start(PLAN).daemon)).unwrap();
    let database = Postgres::start();
    for daemon in [Daemon::with_flags("--listen 127.0.0.1:0"), Daemon::on(&database)] {
        let import = |bytes: Vec<u8>| block_on(daemon.client(None).import(std::io::Cursor::new(bytes)));
        let changed = |at: usize, by: u8| [&good[..at], &[good[at] ^ by], &good[at + 1..]].concat();
        for at in (0..good.len()).step_by(good.len() / 12).chain([good.len() - 12, good.len() - 1]) {
            assert_eq!(import(changed(at, 1)).unwrap_err().reason, Reason::Invalid, "byte {at}");
            assert_eq!(import(good[..at].to_vec()).unwrap_err().reason, Reason::Invalid, "cut at {at}");
        }
        assert!(import(changed(12, 0x40)).unwrap_err().message.contains("upgrade rota"));
        assert!(import(good.repeat(2)).unwrap_err().message.contains("goes on"));
        daemon.rota("admin import missing").refused("missing");
        daemon.rota("admin import .").refused("directory");
        daemon.rota("status").refused("there is no goal yet");
        assert_eq!(import(good.clone()).unwrap().goals, 1);
    }
}

#[test]
fn with_no_daemon_the_commands_work_on_the_store_itself() {
    let mut team = Team::embedded(PLAN);
    team.daemon.terminate().ok();
    let (backup, database, elsewhere) = (export(&team.daemon), Postgres::start(), Sandbox::new());
    assert_eq!(fs::metadata(&backup).unwrap().permissions().mode() & 0o777, 0o600);

    elsewhere.rota("admin export empty").refused("no daemon and no store");
    elsewhere.rota_as("rota_unknown", &import(&backup)).refused("no daemon is running");
    for store in [String::new(), format!("--store {}", database.url())] {
        let mut piped = elsewhere.command(&format!("admin import - {store}"));
        Process::spawn(piped.stdin(fs::File::open(&backup).unwrap())).wait().ok();
        elsewhere.rota(&format!("{} {store}", import(&backup))).refused("ALREADY_EXISTS");
        elsewhere.rota(&format!("admin compact {store}")).ok();
        assert_eq!(elsewhere.json(&format!("admin verify {store}"))["contents"]["goals"], "1");
    }
    assert_eq!(Team::of(Daemon::on(&database)).standing("done"), Standing::Ready);
}

#[test]
fn an_export_replaces_a_backup_but_no_other_file() {
    let team = Team::start(ONE_TODO);
    team.daemon.write("notes", "mine");
    team.daemon.rota("admin export notes").refused("is not a backup");
    assert_eq!(team.daemon.read("notes"), "mine");
    let export = || {
        team.daemon.rota("admin export backup").ok();
        fs::metadata(team.daemon.work().join("backup")).unwrap().len()
    };
    let first = export();
    team.ok(add(spec("more")));
    assert!(export() > first);
    assert_eq!(fs::read_dir(team.daemon.work()).unwrap().count(), 2);
}

#[test]
fn verify_names_damage_deep_in_the_journal() {
    let mut team = Team::embedded(TWO_TODOS);
    team.host("alice").work("a", done());
    team.daemon.terminate().ok();
    let segment = team.daemon.data().path().join("journal/00000000000000000000.log");
    let mut bytes = fs::read(&segment).unwrap();
    bytes[100] ^= 1;
    fs::write(&segment, bytes).unwrap();
    team.daemon.restart();
    let run = team.daemon.rota("admin verify").exits(1);
    assert!(run.stdout.contains("00000000000000000000.log at offset 40"), "{}", run.stdout);
}

#[test]
fn verify_finds_rows_that_were_changed_behind_the_daemons_back() {
    let database = Postgres::start();
    let team = Team::on(Daemon::on(&database), TWO_TODOS);
    team.host("alice").work("a", done());
    let row = r"(select key from rota.closed where goal = 'g' and position('turn-1' in key) > 0)";
    for (damage, fault) in [
        (format!("update rota.closed set value = '' where key = {row}"), "is not what position 3 wrote"),
        (format!("delete from rota.closed where key = {row}"), "position 3 wrote is missing"),
        (r"insert into rota.closed values ('g', '\x017478', '')".into(), "was never written"),
        ("update rota.goals set position = 9 where goal = 'g'".into(), "position 3"),
        ("delete from rota.history where goal = 'g' and position = 2".into(), "a gap above position 1"),
    ] {
        database.sql(&damage);
        let run = team.daemon.rota(&format!("admin verify --store {}", database.url())).exits(1);
        assert!(run.stdout.contains(fault), "{damage}: {}", run.stdout);
    }
}
