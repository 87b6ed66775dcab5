//! What every store must do. Each test runs on both.

#[path = "../../src/store/oracle.rs"]
mod oracle;

use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use fastrand::Rng;
use rota::store::{Commit, EmbeddedStore, PostgresStore, Snapshot, Store, Value, Write};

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
