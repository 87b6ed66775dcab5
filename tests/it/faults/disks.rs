//! Disks that fail, fill up or lose writes under a real daemon. Nothing acknowledged is lost, and nothing hangs.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::path::{Path, PathBuf};

use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, HealthCheckResponse};

use super::raw::{Raw, framed};
use super::witness::Witness;
use super::*;

fn is_healthy(daemon: &Daemon) -> bool {
    let request = framed(&prost::Message::encode_to_vec(&HealthCheckRequest::default()));
    let mut call = Raw::connect(daemon, "").open("/grpc.health.v1.Health/Check", request, true);
    call.reply::<HealthCheckResponse>().status() == ServingStatus::Serving
}

/// The names `fact-N-0` in a line of a trace.
fn facts_in(line: &str) -> impl Iterator<Item = &str> {
    line.split("fact-").skip(1).filter_map(|rest| Some(rest.split_once("-0")?.0)).filter(|it| it.parse::<u8>().is_ok())
}

#[test]
fn no_reply_read_or_stream_shows_a_fact_before_its_fsync_has_returned() {
    const FACTS: usize = 24;
    let team = Team::embedded("");
    let mut log = team.watch(req!(WatchLogRequest {}));
    log.next().unwrap();
    // A slow sync gives an early answer every chance to show.
    let calls = "pwrite64,fdatasync,write,writev,sendto,sendmsg";
    let strace = Strace::attach(&team.daemon, &format!("-y -s 99999 -e {calls} -e inject=fdatasync:delay_enter=20ms"));
    std::thread::scope(|scope| {
        for writer in 0..3 {
            let (team, facts) = (&team, (writer..FACTS).step_by(3));
            scope.spawn(move || facts.for_each(|number| drop(team.ok(add(&format!("fact-{number}"), 1, 0)))));
        }
        wait_until(|| team.ok(req!(ListTodosRequest {})).todos.len() == FACTS);
    });
    let trace = strace.stop();

    let (mut written, mut syncing, mut synced, mut shown) = <(Vec<_>, Vec<_>, BTreeSet<_>, BTreeSet<_>)>::default();
    for line in trace.lines() {
        if line.contains("pwrite64(") && line.contains("/journal/") {
            written.extend(facts_in(line));
        } else if line.contains("<socket:") || line.contains("<TCP") {
            shown.extend(
                facts_in(line).inspect(|fact| assert!(synced.contains(fact), "fact {fact} left early: {line}")),
            );
        } else if line.contains("fdatasync") {
            if line.contains("fdatasync(") && line.contains("/journal/") {
                syncing.append(&mut written);
            }
            if line.contains("= 0") {
                synced.extend(syncing.drain(..));
            }
        }
    }
    assert_eq!(shown.len(), FACTS, "{trace}");
}

#[test]
fn every_directory_that_leads_to_a_new_journal_is_synced() {
    let sandbox = crate::harness::Sandbox::new();
    let data = rota::data_dir::DataDir::new(sandbox.home().canonicalize().unwrap().join("new/er/data"));
    let line = format!("serve {LISTEN} --data {}", data.path().display());
    let daemon = Process::spawn(&mut sandbox.command_under("strace -D -f -y -e fsync", &line));
    wait_until(|| data.address().is_ok());
    for dir in data.path().join("journal").ancestors().take(5) {
        assert!(daemon.stderr().contains(&format!("<{}>", dir.display())), "{dir:?}:\n{}", daemon.stderr());
    }
}

#[test]
fn a_commit_whose_sync_failed_is_never_shown_and_its_retry_runs_once() {
    // In the last, the failed frame cannot even be cut off.
    for failing in ["fdatasync", "pwrite64", "fdatasync,ftruncate,fsync"] {
        let mut witness = Witness::start();
        let strace = Strace::attach(&witness.team.daemon, &format!("-e {failing} -e inject={failing}:error=EIO"));
        assert!(!witness.write(0));
        let read = witness.raw().send(&req!(ListTodosRequest {})).next();
        assert!(read.is_err() || witness.unacknowledged_todos() == 0, "{failing}");
        wait_until(|| !is_healthy(&witness.team.daemon));
        strace.stop();

        // With no call to prompt it, since a load balancer sends none to a daemon that is not serving.
        wait_until(|| is_healthy(&witness.team.daemon));
        assert_eq!(witness.unacknowledged_todos(), 0);
        witness.check();
        witness.team.daemon.restart();
        witness.check();
    }
}

/// A few megabytes of memory, mounted where only the returned path reaches them, for as long as the process lives.
fn small_disk(at: &Path) -> (Process, PathBuf) {
    let script = r#"mount -t tmpfs -o size=6m,mode=700 none "$0" && echo mounted && exec sleep 600"#;
    let mut holder = Process::spawn(std::process::Command::new("unshare").args(["-Urm", "sh", "-c", script]).arg(at));
    wait_until(|| {
        assert!(holder.exited().is_none(), "this test needs user namespaces: {}", holder.stderr());
        holder.stdout().contains("mounted")
    });
    let path = format!("/proc/{}/root{}", holder.pid(), at.display());
    (holder, path.into())
}

fn fill(path: &Path) {
    let mut file = fs::File::options().create(true).append(true).open(path).unwrap();
    while file.write_all(&[1; 4096]).is_ok() {}
}

#[test]
fn a_disk_that_fills_and_then_frees_loses_nothing_and_costs_no_lease() {
    // Its own log is on the same disk, as under `rota up`.
    let mut daemon = Daemon::under(r#"sh -c 'exec "$@" 2>>"$HOME/log"' sh"#, LISTEN);
    daemon.kill();
    let (_disk, disk) = small_disk(&daemon.work());
    fs::remove_dir_all(daemon.data().path()).unwrap();
    fs::remove_file(daemon.home().join("log")).unwrap();
    std::os::unix::fs::symlink(&disk, daemon.data().path()).unwrap();
    std::os::unix::fs::symlink(disk.join("log"), daemon.home().join("log")).unwrap();
    daemon.restart();
    let (mut witness, filler) = (Witness::on(daemon), disk.join("filler"));

    for restarts in [false, true] {
        let lease =
            witness.team.ok(req!(AcquireLeaseRequest { agent: "alice", todo: "a", ttl: Duration::from_secs(4) }));
        let Lease { fence, expires_at, .. } = lease.lease.unwrap();
        fill(&filler);
        fill(&disk.join("log"));
        while witness.write(20_000) {}
        assert!(witness.raw().send(&CompactStoreRequest::default()).next().is_err());
        if restarts {
            witness.team.daemon.kill();
            assert_eq!(witness.team.daemon.launch().wait().code, Some(1));
        } else {
            wait_until(|| Some(std::time::SystemTime::now().into()) > expires_at && !witness.write(20_000));
        }
        fs::remove_file(&filler).unwrap();
        if restarts {
            witness.team.daemon.restart();
        }
        witness.team.ok(req!(ReleaseLeaseRequest { fence }));
        witness.check();
    }
    witness.team.daemon.terminate().ok();
    witness.team.daemon.restart();
    witness.check();
}

fn files_in(dir: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().path());
    paths
        .flat_map(|path| if path.is_dir() { files_in(&path) } else { [(path.clone(), fs::read(path).unwrap())].into() })
        .collect()
}

/// The marker still vouches for the files, which is worse than what a power loss can leave.
#[test]
fn sleds_files_half_written_lose_nothing() {
    const SECTOR_BYTES: usize = 512;
    let mut witness = Witness::start();
    let heads = witness.team.daemon.data().path().join("heads");
    witness.team.daemon.terminate().ok();
    for seed in seeds(8) {
        println!("ROTA_SEED={seed}");
        let (mut rng, old) = (fastrand::Rng::with_seed(seed), files_in(&heads));
        witness.team.daemon.restart();
        assert!(witness.write(100) && witness.write(2_000));
        witness.team.daemon.terminate().ok();
        for (path, mut content) in files_in(&heads).into_iter().filter(|(path, _)| !path.ends_with("marker")) {
            let before = old.get(&path).cloned().unwrap_or_default();
            let mut changed: Vec<_> = (0..content.len()).step_by(SECTOR_BYTES).collect();
            changed.retain(|&at| content.get(at..at + SECTOR_BYTES) != before.get(at..at + SECTOR_BYTES));
            let Some(from) = rng.choice(changed.clone()) else { continue };
            for at in
                changed.into_iter().filter(|at| *at == from || *at > from && rng.fork().bool()).collect::<Vec<_>>()
            {
                for (offset, byte) in content.iter_mut().enumerate().skip(at).take(SECTOR_BYTES) {
                    *byte = if seed % 4 == 0 { rng.u8(..) } else { before.get(offset).copied().unwrap_or(0) };
                }
            }
            content.truncate(if seed % 4 == 1 { from } else { usize::MAX });
            fs::write(path, content).unwrap();
        }
        witness.team.daemon.restart();
        witness.check();
        witness.team.daemon.terminate().ok();
    }
}
