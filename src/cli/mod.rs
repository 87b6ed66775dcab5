//! The command line. It translates flags into requests and responses into text, and holds no rule.

mod acp;
mod admin;
mod agent;
mod amend;
mod apply;
mod bench;
mod branch;
mod budget;
mod close;
mod common;
mod completions;
mod confine;
mod connect;
mod down;
mod effect;
mod flags;
mod gate;
mod goal;
mod guard;
mod hint;
mod init;
mod inspect;
mod lease;
mod link;
mod log;
mod mcp;
mod monitor;
pub mod output;
mod party;
mod peers;
mod progress;
mod report;
mod request;
mod route;
mod run;
mod serve;
mod session;
mod sidecar;
mod signal;
mod status;
mod stop;
mod text;
mod todo;
mod token;
mod turn;
mod ui;
mod unused_flags;
mod up;
mod vision;
mod workplace;

use std::process::ExitCode;

use anyhow::Result;
use clap::{ArgMatches, CommandFactory, FromArgMatches, Parser, Subcommand};

pub use common::{Common, Usage};
use party::Party;
pub use session::Session;
use unused_flags::Typed;

/// Keeps a team of AI agents working on a long goal.
#[derive(Parser)]
#[command(name = "rota", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
}

// Only the flags of the command that is run are built, since building them all would slow every start.
#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Write a first plan for this directory
    Init(init::Args),
    /// Run the daemon in the foreground
    Serve(serve::Args),
    /// Apply a plan and run its agents, starting a daemon if there is none
    Up(up::Args),
    /// Stop what `up` started
    Down,
    /// Take turns for one agent, running a command for each
    Run(run::Args),
    /// Create a goal from a plan file, or bring it up to date
    Apply(apply::Args),
    /// Show what needs you, what is running and what it has cost
    Status,
    /// Open the dashboard in a browser, signed in
    Ui(ui::Args),
    /// Sum up a run: what was done and proved, what is left, and its cost
    Report,
    /// Print the goal's history
    Log(log::Args),
    /// Show which agents are there, and what each holds
    Peers(peers::Args),
    /// Show, stop, resume, budget and close goals
    Goal(Group<goal::Command>),
    /// Register agents
    Agent(Group<agent::Command>),
    /// Issue and revoke tokens
    Token(Group<token::Command>),
    /// Add, change and complete work
    Todo(Group<todo::Command>),
    /// Take the right to work on a todo by hand
    Lease(Group<lease::Command>),
    /// Begin and settle turns by hand
    Turn(Group<turn::Command>),
    /// Show and change an agent's vision
    Vision(Group<vision::Command>),
    /// Ask and answer questions that hold work
    Gate(Group<gate::Command>),
    /// Hand a peer a brief, and answer one
    Request(Group<request::Command>),
    /// Change the goal's shared intent, within what the owner froze
    Amend(Group<amend::Command>),
    /// Tie a host's session to an agent, and find it again from a link
    Session(Group<link::Command>),
    /// Watch something outside
    Monitor(Group<monitor::Command>),
    /// Keep something outside from happening twice
    Effect(Group<effect::Command>),
    /// Tell a timer when to wake an agent
    Hint(Group<hint::Command>),
    /// Raise a signal that deferred todos may wait for
    Signal(signal::Args),
    /// Keep real timers in line with hints, and announce what needs you
    Sidecar(sidecar::Args),
    /// Serve one agent's turns as MCP tools, on standard input and output
    Mcp(mcp::Args),
    /// Set up Claude Code, Codex or Gemini CLI to take turns interactively
    Connect(connect::Args),
    /// Back up, restore, check and compact the store
    Admin(admin::Args),
    /// Measure how many turns a second the daemon settles
    Bench(bench::Args),
    /// Print a script that completes these commands in a shell
    Completions(completions::Args),
    #[command(hide = true)]
    Guard(guard::Args),
    #[command(hide = true)]
    Confine(confine::Args),
    #[command(hide = true)]
    Canary(confine::CanaryArgs),
    #[command(hide = true)]
    Acp(acp::Args),
}

// clap defers a variant's arguments, but not a variant that is itself an enum of commands.
#[derive(clap::Args)]
struct Group<C: Subcommand> {
    #[command(subcommand)]
    command: C,
}

impl Command {
    /// The rest need no daemon, manage it themselves, or may be started by a timer or together with `rota serve`.
    fn wakes_daemon(&self) -> bool {
        use Command::*;
        let is_local =
            matches!(self, Init(_) | Connect(_) | Completions(_) | Guard(_) | Confine(_) | Canary(_) | Acp(_));
        !is_local && !matches!(self, Serve(_) | Up(_) | Down | Admin(_) | Run(_) | Sidecar(_) | Mcp(_) | Bench(_))
    }

    /// Each arm chooses its runtime: `block_on` for most, and the daemon builds its own.
    fn run(self, common: &Common) -> Result<ExitCode> {
        match self {
            Self::Init(args) => block_on(args.run(common)),
            Self::Serve(args) => args.run(common),
            Self::Up(args) => block_on(args.run(common)),
            Self::Down => block_on(down::run(common)),
            Self::Run(args) => block_on(args.run(common)),
            Self::Apply(args) => block_on(args.run(common)),
            Self::Status => block_on(status::run(common)),
            Self::Ui(args) => block_on(args.run(common)),
            Self::Report => block_on(report::run(common, ".".as_ref())),
            Self::Log(args) => block_on(args.run(common)),
            Self::Peers(args) => block_on(args.run(common)),
            Self::Goal(Group { command }) => block_on(command.run(common)),
            Self::Agent(Group { command }) => block_on(command.run(common)),
            Self::Token(Group { command }) => block_on(command.run(common)),
            Self::Todo(Group { command }) => block_on(command.run(common)),
            Self::Lease(Group { command }) => block_on(command.run(common)),
            Self::Turn(Group { command }) => block_on(command.run(common)),
            Self::Vision(Group { command }) => block_on(command.run(common)),
            Self::Gate(Group { command }) => block_on(command.run(common)),
            Self::Request(Group { command }) => block_on(command.run(common)),
            Self::Amend(Group { command }) => block_on(command.run(common)),
            Self::Session(Group { command }) => block_on(command.run(common)),
            Self::Monitor(Group { command }) => block_on(command.run(common)),
            Self::Effect(Group { command }) => block_on(command.run(common)),
            Self::Hint(Group { command }) => block_on(command.run(common)),
            Self::Signal(args) => block_on(args.run(common)),
            Self::Sidecar(args) => block_on(args.run(common)),
            Self::Mcp(args) => block_on(args.run(common)),
            Self::Connect(args) => block_on(async { args.run(common) }),
            Self::Admin(args) => block_on(args.run(common)),
            Self::Bench(args) => block_on(args.run(common)),
            Self::Completions(args) => block_on(async { args.run() }),
            Self::Guard(args) => args.run(),
            Self::Confine(args) => args.run(),
            Self::Canary(args) => args.run(),
            Self::Acp(args) => block_on(args.run()),
        }
    }
}

/// Every command and flag.
pub fn command() -> clap::Command {
    Cli::command()
}

pub fn main() -> ExitCode {
    match command().try_get_matches() {
        Ok(matches) => run(&matches).unwrap_or_else(|error| output::fail(&error)),
        Err(help) if !help.use_stderr() => help.exit(),
        // It quotes the arguments, which may hold anyone's text.
        Err(misuse) => {
            output::warn(misuse.to_string().trim_end());
            ExitCode::from(2)
        }
    }
}

fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let Cli { command, mut common } = Cli::from_arg_matches(matches)?;
    common.typed = Typed::of(matches);
    common.typed.ensure_all_used()?;
    if let Some(daemon) = command.wakes_daemon().then(|| up::daemon::Dormant::find(&common)).flatten() {
        block_on(daemon.wake())?;
    }
    if common.typed.has("agent")
        && let Some(party) = Party::of(&common.typed.command, matches)
    {
        block_on(party.ensure_is_named_agent(&common))?;
    }
    command.run(&common)
}

/// Runs a command on this thread alone, which starts far sooner than a pool. It may yield `()` or an `ExitCode`.
fn block_on<T: std::process::Termination>(command: impl Future<Output = Result<T>>) -> Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    let result = runtime.block_on(command);
    // A blocked read of standard input must not hold up the exit.
    runtime.shutdown_background();
    Ok(result?.report())
}

#[cfg(test)]
#[test]
fn the_flags_are_consistent() {
    command().debug_assert();
}

/// A doc comment on a struct of deferred flags would replace its command's summary.
#[cfg(test)]
#[test]
fn building_a_command_keeps_its_summary() {
    let turn = turn::Command::augment_subcommands(clap::Command::new("turn"));
    let all = command();
    let mut whole = all.clone();
    whole.build();
    for (listed, built) in [(&all, &whole), (&turn, whole.find_subcommand("turn").unwrap())] {
        for command in listed.get_subcommands().filter(|command| !command.is_hide_set()) {
            assert_eq!(built.find_subcommand(command.get_name()).unwrap().get_about(), command.get_about());
        }
    }
}
