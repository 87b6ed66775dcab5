//! A daemon with one goal, and its owner.

use std::ops::Deref;
use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use rota::engine::{Clock, Reading};
use rota::plan::PlanFile;
use rota::proto::{Agent, ApplyPlanRequest, Duration, Plan, Timestamp};
use rota::server;
use tokio::sync::oneshot;
use tokio::task::JoinHandle;

use super::api::{Api, GOAL, RUNTIME, block_on, msg};
use super::{Daemon, Sandbox};

/// It has all the methods of its owner's `Api`.
pub struct Team<D> {
    owner: Api,
    pub daemon: D,
}

impl<D> Deref for Team<D> {
    type Target = Api;

    fn deref(&self) -> &Api {
        &self.owner
    }
}

/// `toml` is a plan with dotted keys, less the goal's id and objective. Unless it names agents, it has three.
pub fn plan(toml: &str) -> ApplyPlanRequest {
    let text = format!("goal.id = '{GOAL}'\ngoal.objective = 'Keep the rules.'\n{toml}");
    let mut plan: Plan = PlanFile::parse("plan.toml".as_ref(), &text).unwrap().plan;
    if plan.agents.is_empty() {
        plan.agents = ["alice", "bob", "carol"].map(|id| msg!(Agent { id })).into();
    }
    msg!(ApplyPlanRequest { plan })
}

impl Team<Daemon> {
    /// On `rota serve`.
    #[track_caller]
    pub fn start(toml: &str) -> Self {
        Self::on(Daemon::start(), toml)
    }

    /// For tests that look at the embedded store's files.
    #[track_caller]
    pub fn embedded(toml: &str) -> Self {
        Self::on(Daemon::with_flags("--listen 127.0.0.1:0"), toml)
    }

    #[track_caller]
    pub fn on(daemon: Daemon, toml: &str) -> Self {
        let team = Self::of(daemon);
        team.ok(plan(toml));
        team
    }

    /// With whatever goals the daemon has.
    pub fn of(daemon: Daemon) -> Self {
        Self { owner: Api::new(daemon.data(), None), daemon }
    }
}

/// The daemon in this process, with a clock that moves only when the test moves it.
pub struct Stepped {
    clock: Arc<Mutex<Reading>>,
    serving: Option<(oneshot::Sender<()>, JoinHandle<anyhow::Result<()>>)>,
    sandbox: Sandbox,
}

impl Drop for Stepped {
    fn drop(&mut self) {
        self.stop();
    }
}

impl Stepped {
    fn stop(&mut self) {
        if let Some((stop, served)) = self.serving.take() {
            drop(stop);
            RUNTIME.block_on(served).ok();
        }
    }
}

impl Team<Stepped> {
    #[track_caller]
    pub fn stepped(toml: &str) -> Self {
        let sandbox = Sandbox::new();
        let clock = Arc::new(Mutex::new(Reading { wall: SystemTime::now().into(), steady: Timestamp::default() }));
        let owner = Api::new(sandbox.data(), None);
        let mut team = Self { owner, daemon: Stepped { clock, serving: None, sandbox } };
        team.restart();
        team.ok(plan(toml));
        team
    }

    /// Stops the daemon if it runs, and starts another on the same directory and clock.
    pub fn restart(&mut self) {
        let daemon = &mut self.daemon;
        daemon.stop();
        let (read, listen) = (daemon.clock.clone(), "127.0.0.1:0".parse().unwrap());
        let clock = Clock::new(move || *read.lock());
        let config = server::Config { clock, ..server::Config::new(daemon.sandbox.data(), listen) };
        let (stop, stopped) = oneshot::channel();
        let served =
            RUNTIME.spawn(block_on(server::Daemon::open(config)).unwrap().serve(async { drop(stopped.await) }));
        daemon.serving = Some((stop, served));
    }

    pub fn stop(&mut self) {
        self.daemon.stop();
    }

    pub fn now(&self) -> Timestamp {
        self.daemon.clock.lock().wall
    }

    /// Time passes with the daemon awake.
    pub fn pass_secs(&self, seconds: u32) {
        for _ in 0..seconds {
            self.jump(Duration::from_secs(1));
            self.position();
        }
    }

    /// Time passes at once, which the daemon takes for a sleep of the machine.
    pub fn jump(&self, span: Duration) {
        let mut clock = self.daemon.clock.lock();
        *clock = Reading { wall: clock.wall + span, steady: clock.steady + span };
    }

    /// Someone sets the wall clock.
    pub fn set_clock_by(&self, step: Duration) {
        let mut clock = self.daemon.clock.lock();
        clock.wall = clock.wall + step;
    }
}
