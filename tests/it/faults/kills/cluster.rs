//! The daemons of a run, and all that is done to them.

use std::fs;
use std::thread::sleep;
use std::time::Duration;

use fastrand::Rng;
use rota::client::{Client, Target};
use rota::proto::CompactStoreRequest;
use tokio::task::JoinSet;

use crate::faults::{LISTEN, Signal};
use crate::harness::{Daemon, Postgres};

/// Past the second after which a daemon knows that it was suspended, and the three after which clients leave it.
const LONG_FREEZES_MS: [u64; 2] = [1_200, 3_500];

pub struct Cluster {
    daemons: Vec<Daemon>,
    database: Option<Postgres>,
    pub compactions: JoinSet<()>,
    pub kills: usize,
    pub freezes: usize,
}

impl Cluster {
    pub fn embedded() -> Self {
        Self {
            daemons: vec![Daemon::with_flags(LISTEN)],
            database: None,
            compactions: JoinSet::new(),
            kills: 0,
            freezes: 0,
        }
    }

    pub fn on_postgres() -> Self {
        let database = Postgres::start();
        Self {
            daemons: vec![Daemon::on(&database), Daemon::on(&database)],
            database: Some(database),
            compactions: JoinSet::new(),
            kills: 0,
            freezes: 0,
        }
    }

    pub fn is_shared(&self) -> bool {
        self.database.is_some()
    }

    pub fn first(&self) -> &Daemon {
        &self.daemons[0]
    }

    /// The owner, on a connection of its own. Numbers differ in the daemon that they try first.
    pub fn client(&self, number: usize) -> Client {
        let address = self.daemons.iter().map(Daemon::address).collect::<Vec<_>>().join(",");
        let shared = Target::Address { address, token: self.first().owner_token() }.spread();
        let client = if self.is_shared() {
            Client::new(shared[number % shared.len()].clone())
        } else {
            self.first().client(None)
        };
        client.with_patience(Duration::MAX)
    }

    /// Does one thing, after which every daemon runs again.
    pub fn strike(&mut self, rng: &mut Rng) {
        let victim = rng.usize(..self.daemons.len());
        let moment = |rng: &mut Rng, most_ms: u64| sleep(Duration::from_micros(rng.u64(..most_ms * 1_000)));
        match rng.u8(..40) {
            0 => return self.freeze(victim, LONG_FREEZES_MS[usize::from(self.is_shared())]),
            1..6 => return self.freeze(victim, rng.u64(..200)),
            6 if self.is_shared() => return self.database.iter_mut().for_each(Postgres::restart),
            // In the middle of a clean close.
            7..10 => {
                self.daemons[victim].signal(Signal::TERM);
                moment(rng, 20);
            }
            // With requests piled up unread.
            10..13 => {
                self.daemons[victim].signal(Signal::STOP);
                moment(rng, 50);
            }
            13..20
                if self.compactions.is_empty()
                    || self.compactions.try_join_next().is_some_and(|ended| ended.is_ok()) =>
            {
                let client = self.client(victim);
                // The client carries it over the kill, so it also runs to its end beside the others' work.
                self.compactions.spawn(async move { _ = client.call(CompactStoreRequest::default()).await.unwrap() });
                moment(rng, 300);
            }
            _ => {}
        }
        self.kill(victim);
        if !self.is_shared() && rng.u8(..16) == 0 {
            // A power loss leaves sled untrusted, as this does.
            fs::remove_file(self.first().data().path().join("heads/marker")).ok();
        }
        if rng.u8(..5) == 0 {
            let starting = self.daemons[victim].launch();
            moment(rng, 60);
            self.daemons[victim].process = starting;
            self.kill(victim);
        }
        self.daemons[victim].restart();
    }

    fn kill(&mut self, victim: usize) {
        let daemon = &mut self.daemons[victim];
        daemon.signal(Signal::KILL);
        let ended = daemon.process.wait();
        assert!(ended.code.is_none_or(|code| code == 0) && !ended.stderr.contains("panicked"), "{}", ended.stderr);
        self.kills += usize::from(ended.code.is_none());
    }

    fn freeze(&mut self, victim: usize, millis: u64) {
        self.daemons[victim].signal(Signal::STOP);
        sleep(Duration::from_millis(millis));
        self.daemons[victim].signal(Signal::CONT);
        self.freezes += 1;
    }
}
