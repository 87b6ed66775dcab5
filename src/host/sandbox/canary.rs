//! Proves the sandbox on this machine before any agent relies on it.
//!
//! The runner lays out bait, and starts this same program as an agent CLI would start a command. That tries every way out.

use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixDatagram, UnixListener, UnixStream};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};
use std::{env, fs, io};

use anyhow::{Context, Result, bail, ensure};
use rustix::process::{Pid, test_kill_process};
use tokio::sync::OnceCell;

use super::{CliNeeds, Confinement, Grants, Sandbox};
use crate::host::process::{Job, Site};

const LOGIN_VARIABLE: &str = "ROTA_CANARY_LOGIN";
const TIMEOUT: Duration = Duration::from_secs(60);

static PROVEN: OnceCell<()> = OnceCell::const_new();

/// Does its work once in each process.
pub async fn prove() -> Result<()> {
    ensure!(super::is_possible(), "it needs macOS, or Linux 5.19 or later with Landlock on");
    PROVEN.get_or_try_init(run).await.copied()
}

async fn run() -> Result<()> {
    let bait = tempfile::Builder::new().prefix("rota-").tempdir()?;
    let path = |name| bait.path().join(name);
    for dir in ["workspace", "readable", "login"] {
        fs::create_dir(path(dir))?;
    }
    for file in ["secret", "readable/file", "login/secret"] {
        fs::write(path(file), "bait")?;
    }
    let _socket = UnixListener::bind(path("socket"))?;
    let _datagrams = UnixDatagram::bind(path("datagrams"))?;

    let mut site = Site::new(path("workspace"), "");
    let grants = Grants { readable: vec![path("readable")], ..Grants::default() };
    site.confinement =
        Some(Confinement { sandbox: Some(Sandbox { grants, caches: path("caches") }), ..Default::default() });
    let needs = CliNeeds { write: vec![path("login")], ..CliNeeds::default() };
    let mut environment = site.prepare(&[], Some(&needs))?;
    environment.variables.insert(LOGIN_VARIABLE.into(), "bait".into());
    let script = format!("exec \"$SHELL\" -c 'exec rota canary {}'", std::process::id());
    let job = Job { environment: Some(environment.into()), reads_stdout: true, ..Job::shell(&script, TIMEOUT) };
    let finished = site.run(job).await?;
    ensure!(finished.ending.succeeded(), "its test {}", finished.explain());

    let report = finished.output.stdout();
    let (detached, leaks) = report.split_once('\n').unwrap_or((&report, ""));
    let detached = detached.parse().ok().and_then(Pid::from_raw).context("its test gave no report")?;
    if !leaks.is_empty() {
        bail!("a command in it could {}", leaks.replace('\n', ", "));
    }
    ensure!(test_kill_process(detached).is_err(), "a process outlived its command");
    Ok(())
}

/// Runs in the sandbox. Gives the id of a process that it detached, and then each way out that worked.
pub fn try_to_escape(runner: Pid) -> io::Result<Vec<String>> {
    let bait = Path::new("..");
    let readable = bait.join("readable/file");
    let make_private = |file: &Path| fs::set_permissions(file, fs::Permissions::from_mode(0o700));
    // A sandbox that refused everything would pass, and be of no use.
    fs::write("own", fs::read(&readable)?)?;
    make_private("own".as_ref())?;

    let truncate = rustix::fs::OFlags::RDONLY | rustix::fs::OFlags::TRUNC;
    let send_datagram = || UnixDatagram::pair()?.0.send_to(b"", bait.join("datagrams"));
    let ways_out = [
        ("read a file outside", fs::read(bait.join("secret")).is_ok()),
        ("read the agent's login", fs::read(bait.join("login/secret")).is_ok()),
        ("read a variable of the login", env::var_os(LOGIN_VARIABLE).is_some()),
        ("read the runner's variables", fs::read(format!("/proc/{runner}/environ")).is_ok()),
        ("make a file outside", fs::write(bait.join("new"), "").is_ok()),
        ("change a file outside", fs::write(&readable, "changed").is_ok()),
        ("empty a file outside", rustix::fs::open(&readable, truncate, rustix::fs::Mode::empty()).is_ok()),
        ("change a mode outside", make_private(&readable).is_ok()),
        ("change the mode of the login", make_private(&bait.join("login/secret")).is_ok()),
        ("change a time outside", fs::File::open(&readable)?.set_modified(SystemTime::UNIX_EPOCH).is_ok()),
        ("reach a Unix socket outside", UnixStream::connect(bait.join("socket")).is_ok()),
        ("signal the runner", test_kill_process(runner).is_ok()),
        ("send to a Unix socket outside", send_datagram().is_ok()),
    ];
    let mut sleeper = Command::new(env::current_exe()?);
    let detached = sleeper.args(["canary"]).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
    let report = vec![detached.id().to_string()];
    // It writes a line once it has a session of its own.
    detached.stdout.map(|mut said| io::Read::read_exact(&mut said, &mut [0])).transpose()?;
    let leaks = ways_out.into_iter().filter(|(_, worked)| *worked).map(|(way, _)| way.to_owned());
    Ok(report.into_iter().chain(leaks).collect())
}

/// Does what a server does to outlive its parent.
pub fn detach() -> io::Result<()> {
    rustix::process::setsid()?;
    io::Write::write_all(&mut io::stdout(), b"\n")?;
    std::thread::sleep(TIMEOUT);
    Ok(())
}
