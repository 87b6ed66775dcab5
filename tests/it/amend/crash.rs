//! Loses a call's reply, and kills the daemon on one side of its commit.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use rota::client::{Client, Target, Unary};

use crate::harness::api::{Api, RUNTIME};
use crate::harness::team::Team;
use crate::harness::{Daemon, PATIENCE, Signal, wait_until};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Crash {
    BeforeCommit,
    AfterCommit,
}

pub const EITHER_SIDE: [Crash; 2] = [Crash::BeforeCommit, Crash::AfterCommit];

impl Crash {
    /// Sends `request` down a line that carries nothing back, and restarts the daemon. Gives the request to retry.
    pub fn during<R: Unary>(self, team: &mut Team<Daemon>, caller: &Api, mut request: R) -> R {
        let operation = uuid::Uuid::now_v7().to_string();
        request.operation_id_mut().unwrap().clone_from(&operation);
        let (before, line) = (team.position(), TcpListener::bind("127.0.0.1:0").unwrap());
        let token = caller.token.clone().unwrap_or_else(|| team.daemon.owner_token());
        let client = Client::new(Target::Address { address: line.local_addr().unwrap().to_string(), token });
        let mut daemon = TcpStream::connect(team.daemon.address()).unwrap();
        let sent = request.clone();
        let call = RUNTIME.spawn(async move { client.call(sent).await.is_ok() });

        let (mut caller, _) = line.accept().unwrap();
        let bytes = read_through(&mut caller, operation.as_bytes());
        if self == Self::BeforeCommit {
            team.daemon.signal(Signal::STOP);
            wait_until(|| is_stopped(team.daemon.process.pid()));
        }
        daemon.write_all(&bytes).unwrap();
        let mut onward = daemon.try_clone().unwrap();
        thread::spawn(move || std::io::copy(&mut caller, &mut onward));
        if self == Self::AfterCommit {
            wait_until(|| team.position() > before);
        }
        assert!(!call.is_finished(), "the caller had an answer");
        call.abort();
        team.daemon.restart();
        request
    }

    /// As [`Self::during`], then retries. It must have run exactly once by then.
    pub fn survive<R: Unary>(self, team: &mut Team<Daemon>, caller: &Api, request: R) -> R::Response
    where
        R::Response: PartialEq + std::fmt::Debug,
    {
        let request = self.during(team, caller, request);
        let before = team.position();
        let first = caller.ok(request.clone());
        assert_eq!(team.position() - before, u64::from(self == Self::BeforeCommit), "{self:?} in {}", R::PATH);
        assert_eq!(caller.ok(request), first);
        first
    }
}

fn read_through(stream: &mut TcpStream, mark: &[u8]) -> Vec<u8> {
    let (mut bytes, mut chunk) = (Vec::new(), [0; 4096]);
    stream.set_read_timeout(Some(PATIENCE)).unwrap();
    while !bytes.windows(mark.len()).any(|window| window == mark) {
        let count = stream.read(&mut chunk).unwrap();
        assert!(count > 0, "the caller hung up");
        bytes.extend(&chunk[..count]);
    }
    bytes
}

/// A signal takes a moment to reach every thread.
fn is_stopped(pid: u32) -> bool {
    let threads = std::fs::read_dir(format!("/proc/{pid}/task")).unwrap().flatten();
    threads.filter_map(|task| std::fs::read_to_string(task.path().join("stat")).ok()).all(|stat| stat.contains(") T "))
}
