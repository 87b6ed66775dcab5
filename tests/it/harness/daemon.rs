use std::ops::Deref;

use super::{Postgres, Process, Run, Sandbox, Signal, wait_until};

/// `rota serve` on a free port. It has all the methods of its `Sandbox`.
pub struct Daemon {
    // Declared first, so that it is killed before its directory is removed.
    pub process: Process,
    sandbox: Sandbox,
    wrapper: String,
    flags: String,
    _own_database: Option<Postgres>,
}

impl Daemon {
    /// With `ROTA_TEST_POSTGRES` set, on a database of its own.
    pub fn start() -> Self {
        if std::env::var_os("ROTA_TEST_POSTGRES").is_none() {
            return Self::with_flags("--listen 127.0.0.1:0");
        }
        let database = Postgres::start();
        let daemon = Self::on(&database);
        Self { _own_database: Some(database), ..daemon }
    }

    /// It comes back on the same port after a restart.
    pub fn on(database: &Postgres) -> Self {
        Self::with_flags(&format!("--listen 127.0.0.1:{} --store {}", super::postgres::lasting_port(), database.url()))
    }

    pub fn with_flags(flags: &str) -> Self {
        Self::within(Sandbox::new(), flags)
    }

    pub fn within(sandbox: Sandbox, flags: &str) -> Self {
        Self::new(sandbox, "", flags)
    }

    /// See [`Sandbox::command_under`].
    pub fn under(wrapper: &str, flags: &str) -> Self {
        Self::new(Sandbox::new(), wrapper, flags)
    }

    fn new(sandbox: Sandbox, wrapper: &str, flags: &str) -> Self {
        let process = serve(&sandbox, wrapper, flags);
        Self { process, sandbox, wrapper: wrapper.to_owned(), flags: flags.to_owned(), _own_database: None }
    }

    #[track_caller]
    pub fn with_plan(plan: &str) -> Self {
        let daemon = Self::start();
        daemon.apply(plan).ok();
        daemon
    }

    pub fn address(&self) -> String {
        self.data().address().unwrap()
    }

    pub fn owner_token(&self) -> String {
        self.data().owner_token().unwrap()
    }

    /// For `Signal::STOP` and `Signal::CONT`.
    pub fn signal(&mut self, signal: Signal) {
        self.process.signal(signal);
    }

    /// SIGKILL, and waits for it to be gone.
    pub fn kill(&mut self) {
        self.process.signal(Signal::KILL);
        self.process.wait();
    }

    /// SIGTERM, and waits for it to exit.
    pub fn terminate(&mut self) -> Run {
        self.process.signal(Signal::TERM);
        self.process.wait()
    }

    /// Starts another on the same directory, and does not wait for it.
    pub fn launch(&self) -> Process {
        Process::spawn(&mut self.sandbox.command_under(&self.wrapper, &format!("serve {}", self.flags)))
    }

    /// Kills it if it still runs, and starts another on the same directory and a new port.
    pub fn restart(&mut self) {
        self.kill();
        self.process = serve(&self.sandbox, &self.wrapper, &self.flags);
    }
}

impl Deref for Daemon {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

fn serve(sandbox: &Sandbox, wrapper: &str, flags: &str) -> Process {
    let mut process = Process::spawn(&mut sandbox.command_under(wrapper, &format!("serve {flags}")));
    wait_until(|| {
        assert!(process.exited().is_none(), "the daemon did not start:\n{}", process.stderr());
        sandbox.data().address().is_ok()
    });
    process
}
