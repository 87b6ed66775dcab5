//! Starting and stopping, and what a start reads.

use std::fs;

use super::*;
use crate::harness::{Daemon, Sandbox, Signal};

/// A goal with `a` done in the turn that is returned, and `b` open. The daemon has stopped cleanly.
fn stopped_after_a_turn() -> (Team<Daemon>, Contract) {
    let mut team = Team::embedded(TWO_TODOS);
    let alice = team.host("alice");
    let contract = alice.begin();
    alice.settle(&contract, done());
    team.daemon.terminate().ok();
    (team, contract)
}

fn assert_nothing_lost(team: &Api, contract: &Contract) {
    assert_eq!((team.standing("a"), team.standing("b")), (Standing::Done, Standing::Ready));
    assert_eq!((team.turn(contract).state(), team.spent().turns), (TurnState::Settled, 1));
    assert_eq!(events(team, EventKind::TurnSettled).len(), 1);
}

#[test]
fn a_normal_start_and_reads_of_closed_records_replay_no_history() {
    let (mut team, contract) = stopped_after_a_turn();
    team.daemon.restart();
    assert_nothing_lost(&team, &contract);
    let daemon = team.ok(GetDaemonRequest {});
    assert_eq!((daemon.replayed_frames, daemon.rebuilt), (0, false));
}

#[test]
fn deleting_or_damaging_sleds_files_loses_nothing() {
    let (mut team, contract) = stopped_after_a_turn();
    let heads = team.daemon.data().path().join("heads");
    fs::remove_dir_all(&heads).unwrap();
    team.daemon.restart();
    assert_nothing_lost(&team, &contract);
    assert!(team.ok(GetDaemonRequest {}).rebuilt);

    team.daemon.terminate().ok();
    let mut paths = vec![heads];
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if !path.ends_with("marker") {
            fs::write(&path, vec![0xa5; fs::read(&path).unwrap().len()]).unwrap();
        }
    }
    team.daemon.restart();
    assert_nothing_lost(&team, &contract);
    assert!(team.ok(GetDaemonRequest {}).rebuilt);
}

#[test]
fn a_second_daemon_on_the_same_directory_is_refused_and_disturbs_nothing() {
    let team = Team::embedded(ONE_TODO);
    let address = team.daemon.address();
    team.daemon.rota("serve --listen 127.0.0.1:0").refused("another");
    assert_eq!((team.daemon.address(), team.standing("a")), (address, Standing::Ready));
}

#[test]
fn a_daemon_whose_directory_was_replaced_stops_and_leaves_the_new_one_alone() {
    let mut team = Team::embedded(TWO_TODOS);
    let data = team.daemon.data();
    // Frozen, so that it meets the new store and not just an empty place.
    team.daemon.signal(Signal::STOP);
    fs::rename(data.path(), data.path().with_extension("old")).unwrap();
    let mut successor = team.daemon.launch();
    wait_until(|| data.address().is_ok());
    let owner = Api::new(data.clone(), None);
    owner.ok(plan(ONE_TODO));
    let address = data.address().unwrap();

    team.daemon.signal(Signal::CONT);
    team.daemon.process.wait().refused("was removed or replaced");
    assert_eq!(data.address().unwrap(), address);

    successor.signal(Signal::KILL);
    successor.wait();
    team.daemon.restart();
    assert!(!owner.ok(GetDaemonRequest {}).rebuilt);
    assert_eq!(owner.standing("a"), Standing::Ready);
    owner.refused(Reason::NotFound, req!(GetTodoRequest { todo: "b" }));
}

#[test]
fn only_a_start_that_succeeds_clears_the_on_demand_marker() {
    let mut daemon = Daemon::within(Sandbox::new(), "--listen 127.0.0.1:0 --idle-exit 1h");
    let marker = Some(daemon.address());
    daemon.rota("serve --listen 127.0.0.1:0").refused("another daemon");
    assert_eq!(daemon.data().on_demand_address(), marker);

    daemon.terminate().ok();
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    daemon.rota(&format!("serve --listen {}", taken.local_addr().unwrap())).exits(1);
    assert_eq!(daemon.data().on_demand_address(), marker);

    let _foreground = daemon.spawn("serve --listen 127.0.0.1:0");
    wait_until(|| daemon.data().address().is_ok());
    assert_eq!(daemon.data().on_demand_address(), None);
}

#[test]
fn sigterm_drains_open_streams_and_exits_0_and_leases_outlast_it() {
    let mut team = Team::embedded(ONE_TODO);
    let (mut log, mut turns) = (team.watch(req!(WatchLogRequest {})), team.host("alice").serve("one"));
    log.next().unwrap();
    let contract = turns.contract();

    team.daemon.terminate().ok();
    assert!(team.daemon.data().address().is_err());
    team.daemon.restart();
    assert_eq!(turns.settle(&contract, done()).settlement.unwrap().state(), TurnState::Settled);
}

#[test]
fn a_long_history_leaves_no_more_to_load_than_a_short_one() {
    use rota::store::{EmbeddedStore, Reads};
    let loaded_after = |turns: usize| {
        let mut team = Team::embedded(&many_todos(turns + 1));
        let mut stream = team.host("alice").serve("one");
        let mut contract = stream.contract();
        for _ in 0..turns {
            contract = stream.settle(&contract, done()).contract.unwrap();
        }
        team.daemon.terminate().ok();
        let store = EmbeddedStore::open(team.daemon.data().path()).unwrap();
        assert_eq!(store.recovery().frames_replayed, 0);
        store.open_records(GOAL).unwrap().records.len()
    };
    assert_eq!(loaded_after(300), loaded_after(1));
}
