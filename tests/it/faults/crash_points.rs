//! The daemon is killed, or its disk fails, at each system call that changes a file, in each phase that moves files.

use super::witness::Witness;
use super::*;

/// A `?` is for a call that some processors lack. Calls are counted by thread, so one thread's can hide another's
/// unless a file is named.
const CALLS: [(&str, &str); 11] = [
    ("pwrite64", ""),
    ("pwrite64", "heads/marker"),
    ("pwrite64", "heads/db"),
    ("write", "journal/draft"),
    ("fdatasync", ""),
    ("fsync", ""),
    ("sync_file_range", ""),
    ("ftruncate", ""),
    ("?rename,?renameat,renameat2", ""),
    ("?unlink,unlinkat", ""),
    ("?mkdir,mkdirat", ""),
];
/// A quick run tries this many kinds of call, at every second occurrence.
const QUICK_KINDS: usize = 2;

/// `phase` runs under the given flags of strace, and gives the trace.
fn sweep(phase: impl Fn(&mut Witness, &str) -> String) {
    let (mut rng, is_long) =
        (fastrand::Rng::with_seed(seeds(1).next().unwrap()), setting("ROTA_FUZZ_SECONDS").is_some());
    let (mut witness, mut points) = (Witness::start(), 0);
    for fault in ["signal=KILL", "error=ENOSPC"] {
        let mut calls = CALLS;
        rng.shuffle(&mut calls);
        let mut kinds = 0;
        for (call, file) in calls {
            let path = witness.team.daemon.data().path().join(file);
            let only = if file.is_empty() { String::new() } else { format!("-P {}", path.display()) };
            let before = points;
            for nth in (1..).step_by(if is_long { 1 } else { 2 }) {
                println!("{fault} at {call} {file} number {nth}");
                let trace = phase(&mut witness, &format!("{only} -e trace={call} -e inject={call}:{fault}:when={nth}"));
                if witness.team.daemon.process.exited().is_some() {
                    witness.team.daemon.restart();
                }
                witness.check();
                if !trace.contains("(INJECTED)") && !trace.contains("killed by SIGKILL") {
                    break;
                }
                points += 1;
            }
            kinds += usize::from(points > before);
            if !is_long && kinds == QUICK_KINDS {
                break;
            }
        }
    }
    println!("{points} points");
    assert!(points >= 2 * QUICK_KINDS);
}

/// Until it serves, or has ended.
fn start(witness: &mut Witness, flags: &str) -> String {
    let daemon = &mut witness.team.daemon;
    daemon.process =
        Process::spawn(&mut daemon.command_under(&format!("strace -D -f {flags}"), &format!("serve {LISTEN}")));
    wait_until(|| daemon.process.exited().is_some() || daemon.data().address().is_ok());
    let was_killed = daemon.process.exited().is_some_and(|status| status.code().is_none());
    let trace = daemon.process.stderr() + if was_killed { "killed by SIGKILL" } else { "" };
    // Or the fault could yet come, in the middle of the check.
    daemon.kill();
    trace
}

/// Verifying leaves nothing to checkpoint. A checkpoint could meet the kill before the test has connected.
fn attach_at_rest(witness: &Witness, flags: &str) -> Strace {
    witness.team.ok(VerifyStoreRequest {});
    Strace::attach(&witness.team.daemon, flags)
}

#[test]
fn while_it_replays_the_journals_tail() {
    sweep(|witness, flags| {
        witness.team.daemon.kill();
        start(witness, flags)
    });
}

#[test]
fn while_it_sets_a_torn_frame_aside_and_rebuilds_sled() {
    sweep(|witness, flags| {
        witness.team.daemon.terminate().ok();
        let data = witness.team.daemon.data();
        let segment = data.path().join("journal/00000000000000000000.log");
        fs::write(&segment, [fs::read(&segment).unwrap(), b"half a frame".into()].concat()).unwrap();
        fs::remove_file(data.path().join("heads/marker")).unwrap();
        start(witness, flags)
    });
}

#[test]
fn while_it_commits_checkpoints_and_closes() {
    sweep(|witness, flags| {
        let strace = attach_at_rest(witness, flags);
        witness.write(70);
        witness.team.daemon.terminate();
        strace.stop()
    });
}

#[test]
fn while_it_compacts() {
    sweep(|witness, flags| {
        let strace = attach_at_rest(witness, flags);
        let outcome = witness.raw().send(&msg!(CompactStoreRequest { keep: Duration::ZERO })).next();
        // No answer at all is a kill, and strace has yet to see the last thread end.
        if outcome.is_err_and(|status| status.details().is_empty()) {
            witness.team.daemon.process.wait();
            return strace.stop() + "killed by SIGKILL";
        }
        strace.stop()
    });
}
