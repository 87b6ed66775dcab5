//! What compaction frees, what it keeps, and how readers learn of what is gone.

use std::fs;
use std::path::Path;

use super::*;
use crate::harness::{Daemon, Postgres};

const DAY: Duration = Duration::from_hours(24);

fn compact(keep: impl Into<Option<Duration>>) -> CompactStoreRequest {
    CompactStoreRequest { keep: keep.into() }
}

fn todos(response: WatchLogResponse) -> Vec<String> {
    let events = response.entries.into_iter().flat_map(|entry| entry.events);
    events.filter(|event| event.kind() == EventKind::TodoAdded).map(|event| event.todo).collect()
}

fn holds(path: &Path, text: &str) -> bool {
    match fs::read_dir(path) {
        Ok(entries) => entries.into_iter().any(|entry| holds(&entry.unwrap().path(), text)),
        Err(_) => fs::read(path).unwrap().windows(text.len()).any(|window| window == text.as_bytes()),
    }
}

/// A UUIDv7 that was made at this time.
fn id_at(time: Timestamp) -> String {
    uuid::Builder::from_unix_timestamp_millis(time.millis() as u64, &[7; 10]).into_uuid().to_string()
}

fn a_watcher_replays_from_its_cursor_or_is_told_of_the_gap(mut team: Team<Daemon>) {
    let before = team.status().cursor;
    let mut live = team.watch(req!(WatchLogRequest { after: before }));
    live.next().unwrap();
    team.ok(add(spec("early")));
    assert_eq!(todos(live.next().unwrap()), ["early"]);

    team.daemon.rota("admin compact").ok();
    assert_eq!(todos(team.watch(req!(WatchLogRequest { after: before })).next().unwrap()), ["early"]);

    team.daemon.rota("admin compact --keep 0s").ok();
    team.daemon.restart();
    team.ok(add(spec("late")));
    assert_eq!(live.until(|response| todos(response).pop()), "late");
    let gap = team.watch(req!(WatchLogRequest { after: before })).next().unwrap_err();
    assert_eq!((gap.reason, gap.metadata["compacted_to"].as_str()), (Reason::CursorInvalid, "2"));
    let log = team.daemon.rota("log").ok();
    assert!(log.contains("compacted away") && log.contains("late") && !log.contains("early"), "{log}");
    assert_eq!(team.standing("early"), Standing::Ready);
    team.daemon.rota("admin verify").ok();
}

#[test]
fn a_watcher_reconnects_across_compaction_of_the_embedded_store() {
    a_watcher_replays_from_its_cursor_or_is_told_of_the_gap(Team::embedded(""));
}

#[test]
fn a_watcher_reconnects_across_compaction_of_a_database() {
    let database = Postgres::start();
    a_watcher_replays_from_its_cursor_or_is_told_of_the_gap(Team::on(Daemon::on(&database), ""));
}

#[test]
fn receipts_last_seven_days_and_an_older_generated_id_is_refused_and_not_rerun() {
    let mut team = Team::stepped(TWO_TODOS);
    let adding =
        |id: &str, todo: &str| AddTodosRequest { operation_id: id.into(), ..add(msg!(TodoSpec { title: todo })) };
    let (generated, ahead) = (id_at(team.now()), id_at(team.now() + DAY * 30));
    let (alice, turn) = (team.host("alice"), id_at(team.now() + -secs(1)));
    let contract = alice.ok(req!(BeginTurnRequest { turn: &turn })).contract.unwrap();
    let settlement = alice.settle(&contract, done());
    let receipts = [team.ok(adding(&generated, "x")), team.ok(adding(&ahead, "y"))];

    team.jump(DAY * 7 + -secs(1));
    team.ok(compact(Duration::ZERO));
    team.restart();
    assert_eq!([team.ok(adding(&generated, "x")), team.ok(adding(&ahead, "y"))], receipts);
    assert_eq!(alice.settle(&contract, done()), settlement);

    team.jump(secs(2));
    team.ok(compact(None));
    team.restart();
    team.refused(Reason::OperationExpired, adding(&generated, "x"));
    alice.refused(Reason::OperationExpired, req!(BeginTurnRequest { turn: &turn, operation_id: "new" }));
    alice.refused(Reason::NotFound, settling(&contract, done()));
    assert_eq!(team.ok(adding(&ahead, "y")), receipts[1]);
    assert_eq!((team.standing("a"), team.spent().turns), (Standing::Done, 1));
    alice.ok(req!(ReadEvidenceRequest {}));
}

#[test]
fn compacting_under_a_clock_that_is_far_ahead_bars_no_later_id() {
    let team = Team::stepped(ONE_TODO);
    team.set_clock_by(DAY * 400);
    team.ok(compact(None));
    team.set_clock_by(DAY * -400);
    team.ok(AddTodosRequest { operation_id: id_at(team.now() + mins(10)), ..add(spec("later")) });
}

#[test]
fn a_deleted_goal_leaves_the_disk_and_its_namesake_stays_whole() {
    let database = Postgres::start();
    for daemon in [Daemon::on(&database), Daemon::with_flags("--listen 127.0.0.1:0")] {
        let team = Team::on(daemon, "todo = [{ title = 'a', body = 'a-secret-body' }]");
        team.host("alice").work("a", TurnResult { next_step: "a-secret-step".into(), ..done() });
        let is_stored = || {
            let rows =
                "select value from rota.closed union all select entries || coalesce(writes, '') from rota.history";
            let in_database =
                format!("select count(*) from ({rows}) as stored where position('a-secret' in value) > 0");
            holds(team.daemon.data().path(), "a-secret") || database.sql(&in_database) != "0"
        };
        team.ok(stop_goal());
        team.ok(req!(DeleteGoalRequest {}));
        team.ok(plan(TWO_TODOS));
        team.host("alice").work("a", done());
        assert!(is_stored());
        assert!(team.ok(compact(None)).freed_bytes > 0);
        assert!(!is_stored());
        assert_eq!((team.standing("a"), events(&team, EventKind::TurnSettled).len()), (Standing::Done, 1));
        team.daemon.rota("admin verify").ok();
    }
}

#[test]
fn work_goes_on_through_compactions_and_a_lagging_daemon_catches_up() {
    let database = Postgres::start();
    let lagging = Daemon::on(&database);
    for daemon in [Daemon::with_flags("--listen 127.0.0.1:0"), Daemon::on(&database)] {
        let mut team = Team::on(daemon, &many_todos(300));
        std::thread::scope(|scope| {
            let worker = scope.spawn(|| complete_all(&team));
            while !worker.is_finished() {
                team.ok(compact(None));
            }
        });
        team.daemon.restart();
        assert_eq!((team.spent().turns, events(&team, EventKind::TurnSettled).len()), (300, 300));
        assert_eq!(team.ok(VerifyStoreRequest {}).faults, [""; 0]);
    }
    assert_eq!(Api::new(lagging.data(), None).spent().turns, 300);
}
