use std::fs;
use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU16, Ordering};

use tempfile::TempDir;
use tokio::net::TcpSocket;

use super::{Process, Run, wait_for};

pub const PASSWORD: &str = "correct-horse-battery";

/// PostgreSQL refuses to run as root.
const NOBODY: u32 = 65534;

/// The server stops as if it had crashed when its input closes, which it does even if the test is killed.
const SERVE: &str = r#"
    trap '' INT
    exec 3<&0
    "$@" & server=$!
    { read -r _ <&3; kill -QUIT $server; } & watcher=$!
    wait $server
    kill $watcher"#;

/// A private cluster on loopback.
pub struct Postgres {
    dir: TempDir,
    pub port: u16,
    server: Option<Child>,
}

/// Below the ports that the system hands out, so that it is still free when its server restarts.
pub fn lasting_port() -> u16 {
    static NEXT: LazyLock<AtomicU16> = LazyLock::new(|| fastrand::u16(10_000..30_000).into());
    // The probe does not listen, since a child that is just then starting would hold the port for a moment.
    let is_free = |port: &u16| {
        let probe = TcpSocket::new_v4().unwrap();
        probe.set_reuseaddr(true).and_then(|()| probe.bind(([127, 0, 0, 1], *port).into())).is_ok()
    };
    wait_for(|| Some(NEXT.fetch_add(1, Ordering::Relaxed)).filter(is_free))
}

/// Debian keeps these off the PATH.
fn program(name: &str) -> PathBuf {
    let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
    versions
        .map(|version| version.path().join("bin").join(name))
        .filter(|path| path.exists())
        .max()
        .unwrap_or(name.into())
}

impl Postgres {
    pub fn start() -> Self {
        Self::with_settings(|_| String::new())
    }

    /// `settings` gives lines for `postgresql.conf`.
    pub fn with_settings(settings: impl FnOnce(&Self) -> String) -> Self {
        let mut postgres = Self { dir: TempDir::new().unwrap(), port: lasting_port(), server: None };
        if rustix::process::geteuid().is_root() {
            chown(postgres.dir(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        fs::write(postgres.dir().join("password"), PASSWORD).unwrap();
        // SCRAM takes an unoptimized daemon a long time for each connection.
        let flags = "-D data -U rota --pwfile password --auth password --no-locale -E UTF8 --no-sync";
        Process::spawn(postgres.command(program("initdb")).args(flags.split(' '))).wait().ok();
        let usual = format!("listen_addresses = '127.0.0.1'\nport = {}\nunix_socket_directories = ''", postgres.port);
        // Recovery would otherwise sync every file that `--no-sync` left, one by one.
        let recovery = if cfg!(target_os = "linux") { "recovery_init_sync_method = syncfs" } else { "" };
        let settings = format!("{usual}\n{recovery}\nshared_buffers = 32MB\n{}\n", settings(&postgres));
        fs::write(postgres.dir().join("data/postgresql.conf"), settings).unwrap();
        postgres.restart();
        postgres
    }

    pub fn dir(&self) -> &Path {
        self.dir.path()
    }

    pub fn url(&self) -> String {
        format!("postgres://rota:{PASSWORD}@127.0.0.1:{}/postgres", self.port)
    }

    /// Runs in the cluster's directory, as its owner.
    pub fn command(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.current_dir(self.dir()).env_clear().env("PATH", std::env::var("PATH").unwrap());
        if rustix::process::geteuid().is_root() {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    }

    #[track_caller]
    pub fn sql(&self, sql: &str) -> String {
        self.psql(sql).ok().trim().to_owned()
    }

    fn psql(&self, sql: &str) -> Run {
        Process::spawn(self.command(program("psql")).args(["-XAtq", "-c", sql, &self.url()])).wait()
    }

    /// With no checkpoint, so that whatever was not synced to the write-ahead log is lost.
    pub fn crash(&mut self) {
        if let Some(mut server) = self.server.take() {
            drop(server.stdin.take());
            server.wait().unwrap();
        }
    }

    /// Returns once it takes connections.
    pub fn restart(&mut self) {
        self.crash();
        let log = self.dir().join("log");
        let mut command = self.command("sh");
        command.args(["-c", SERVE, "sh"]).arg(program("postgres")).args(["-D", "data"]).stdout(Stdio::null());
        let mut server = command.stdin(Stdio::piped()).stderr(fs::File::create(&log).unwrap()).spawn().unwrap();
        wait_for(|| {
            assert!(server.try_wait().unwrap().is_none(), "PostgreSQL stopped:\n{}", fs::read_to_string(&log).unwrap());
            (self.psql("select").code == Some(0)).then_some(())
        });
        self.server = Some(server);
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        self.crash();
    }
}
