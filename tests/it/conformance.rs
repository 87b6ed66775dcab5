//! What every store must do. Each test runs on both.

#[path = "../../src/store/oracle.rs"]
mod oracle;

use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use fastrand::Rng;
use rota::store::{
    Commit, EmbeddedStore, Piece, PostgresStore, Reads, Sieve, Snapshot, Store, StoreError, Value, Write, dump,
};

use self::oracle::Oracle;
use crate::harness::Postgres;

/// Opens the same store each time.
type Open<'a> = &'a dyn Fn() -> Box<dyn Store>;

macro_rules! on_both_stores {
    ($($test:ident,)*) => {$(
        mod $test {
            use super::*;

            #[test]
            fn embedded() {
                let dir = tempfile::tempdir().unwrap();
                $test(&|| Box::new(EmbeddedStore::open(dir.path()).unwrap()));
            }

            #[test]
            fn postgres() {
                let postgres = Postgres::start();
                $test(&|| Box::new(PostgresStore::open(&postgres.url()).unwrap()));
            }
        }
    )*};
}

on_both_stores! {
    every_read_matches_the_oracle_across_restarts,
    a_goal_out_of_sequence_loses_all_its_commits_and_no_others,
    concurrent_reads_are_never_stale_or_torn,
    a_frozen_store_shows_one_moment_and_restores_as_that,
    compaction_drops_what_it_is_told_to_and_keeps_what_is_committed_meanwhile,
}

fn every_read_matches_the_oracle_across_restarts(open: Open) {
    let long_name = "界".repeat(128);
    let goals = ["", "A", "a", "a\0", &long_name];
    let (mut rng, mut oracles) = (Rng::with_seed(1), vec![Oracle::default(); goals.len()]);
    for round in 0..6 {
        let store = open();
        for _ in 0..40 {
            let picks: Vec<_> = (0..rng.usize(..12)).map(|_| rng.usize(..goals.len())).collect();
            let group = picks.into_iter().map(|pick| oracles[pick].advance(goals[pick], &mut rng)).collect();
            assert!(store.commit(group).unwrap().is_empty());
            let pick = rng.usize(..goals.len());
            oracles[pick].check(&*store, goals[pick], &mut rng);
        }
        assert_eq!(store.goals().unwrap(), goals);
        if round % 2 == 0 {
            store.close().unwrap();
        }
    }
}

fn a_goal_out_of_sequence_loses_all_its_commits_and_no_others(open: Open) {
    let (store, mut rng) = (open(), Rng::with_seed(2));
    let (mut contested, mut other) = (Oracle::default(), Oracle::default());
    // Too far ahead of a new goal, repeated, behind, ahead, and with a gap.
    for positions in [&[2][..], &[2, 2], &[1, 2], &[5], &[5, 7]] {
        let mut group = vec![other.advance("other", &mut rng)];
        for &position in positions {
            group.push(Commit { position, ..contested.clone().advance("contested", &mut rng) });
        }
        assert_eq!(store.commit(group).unwrap(), ["contested"]);
        contested.check(&*store, "contested", &mut rng);
        other.check(&*store, "other", &mut rng);
        assert!(store.commit(vec![contested.advance("contested", &mut rng)]).unwrap().is_empty());
    }
}

fn concurrent_reads_are_never_stale_or_torn(open: Open) {
    let (store, mut rng, acknowledged) = (open(), Rng::with_seed(3), AtomicU64::new(0));
    let (mut history, mut commits) = (vec![Oracle::default()], Vec::new());
    for _ in 0..400 {
        let mut oracle = history.last().unwrap().clone();
        commits.push(oracle.advance("g", &mut rng));
        history.push(oracle);
    }
    thread::scope(|scope| {
        let writer = scope.spawn(|| {
            for commit in commits {
                let position = commit.position;
                assert!(store.commit(vec![commit]).unwrap().is_empty());
                acknowledged.store(position, Ordering::Release);
            }
        });
        while !writer.is_finished() {
            let floor = acknowledged.load(Ordering::Acquire);
            let snapshot = store.open_records("g").unwrap();
            assert!(snapshot.position >= floor);
            history[snapshot.position as usize].check_snapshot(snapshot);
        }
    });
    history[400].check(&*store, "g", &mut rng);
}

fn advance(store: &dyn Store, oracle: &mut Oracle, goal: &str, commits: usize, rng: &mut Rng) {
    for _ in 0..commits / 5 {
        assert!(store.commit((0..5).map(|_| oracle.advance(goal, rng)).collect()).unwrap().is_empty());
    }
}

fn a_frozen_store_shows_one_moment_and_restores_as_that(open: Open) {
    let (store, mut rng, mut oracle) = (open(), Rng::with_seed(4), Oracle::default());
    advance(&*store, &mut oracle, "g", 400, &mut rng);
    let (frozen, mut then, mut pieces) = (store.freeze().unwrap(), oracle.clone(), Vec::new());
    // Enough for the embedded store to move several batches to sled.
    for _ in 0..3 {
        let large = Write { key: "large".into(), value: Value::Open(vec![0; 17 << 20].into()), fresh: false };
        let position = store.open_records("other").unwrap().position + 1;
        store.commit(vec![Commit { goal: "other".into(), position, writes: vec![large], entry: "".into() }]).unwrap();
        advance(&*store, &mut oracle, "g", 100, &mut rng);
    }
    (0..10).for_each(|_| then.check_scans(&*frozen, "g", &mut rng));
    assert_eq!(frozen.goals().unwrap(), ["g"]);
    let take = |piece| {
        pieces.push(piece);
        Ok::<_, StoreError>(())
    };
    dump(&*frozen, "g", frozen.open_records("g").unwrap(), 0, take).unwrap();
    drop(frozen);

    store.restore(&[].into(), &mut pieces.iter().cloned().map(Ok)).unwrap_err();
    pieces[0] = Piece::Goal { name: "copy".into(), position: then.position };
    store.restore(&[].into(), &mut pieces.iter().cloned().map(Ok).chain([Err(StoreError("cut".into()))])).unwrap_err();
    assert_eq!(store.goals().unwrap(), ["g", "other"]);
    store.restore(&[].into(), &mut pieces.into_iter().map(Ok)).unwrap();
    advance(&*store, &mut then, "copy", 10, &mut rng);
    drop(store);
    let store = open();
    for _ in 0..10 {
        then.check(&*store, "copy", &mut rng);
        oracle.check(&*store, "g", &mut rng);
    }
    assert_eq!(store.verify(&mut |_| ()).unwrap(), [""; 0]);
}

fn compaction_drops_what_it_is_told_to_and_keeps_what_is_committed_meanwhile(open: Open) {
    let (store, mut rng, mut oracle) = (open(), Rng::with_seed(5), Oracle::default());
    let keeps: fn(&[u8], &[u8]) -> bool = |_, value| value.len() != 100;
    advance(&*store, &mut oracle, "g", 400, &mut rng);
    oracle.sift(keeps);
    let meanwhile = parking_lot::Mutex::new((oracle, Rng::with_seed(6)));
    let sieve = |_: &Snapshot| {
        let (oracle, rng) = &mut *meanwhile.lock();
        advance(&*store, oracle, "g", 200, rng);
        Ok(Sieve { log_after: 0, keeps_closed: Box::new(keeps) })
    };
    assert!(store.compact(&sieve).unwrap() > 0);
    let (mut oracle, _) = meanwhile.into_inner();
    advance(&*store, &mut oracle, "g", 10, &mut rng);
    drop(store);
    let store = open();
    (0..20).for_each(|_| oracle.check(&*store, "g", &mut rng));

    let kept = store.log("g", 300, usize::MAX).unwrap();
    store.compact(&|_| Ok(Sieve { log_after: 300, keeps_closed: Box::new(|_, _| true) })).unwrap();
    assert!(store.log("g", 0, usize::MAX).unwrap() == kept);
    assert_eq!(store.verify(&mut |_| ()).unwrap(), [""; 0]);
}
