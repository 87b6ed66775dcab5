//! Shows what runners do: a live board on a terminal, and a plain line for each event anywhere else.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use console::{Style, style};
use indicatif::{MultiProgress, ProgressBar, ProgressDrawTarget, ProgressStyle};
use parking_lot::Mutex;
use tokio::sync::Notify;

use super::output::{self, one_line};
use super::{Common, text};
use crate::client::Client;
use crate::host::runner::{Event, Observer};
use crate::proto::{
    Contract, Decision, GetStatusRequest, Outlook, QuotaState, ResultKind, Settlement, Timestamp, TurnResult, TurnState,
};

const FRAME: Duration = Duration::from_millis(100);

/// Agents elsewhere change the totals too, without an event here.
const TOTALS_INTERVAL: Duration = Duration::from_secs(2);

const BOARD_ROWS: usize = 16;

pub struct Progress {
    board: Option<Board>,
    /// With `--json`, standard output is kept for the result.
    to_stderr: bool,
    name_width: usize,
    agents: Mutex<HashMap<String, Agent>>,
    changed: Notify,
}

struct Board {
    screen: MultiProgress,
    rows: HashMap<String, ProgressBar>,
    totals: ProgressBar,
}

#[derive(Default)]
struct Agent {
    /// The todo or obligation of its latest turn, with that work's title.
    work: String,
    turn: String,
    began: Option<Instant>,
    last_wait: String,
}

/// Something that happened. Its parts are already safe to print.
struct Line {
    mark: (&'static str, Style),
    verb: String,
    text: String,
    details: Vec<String>,
}

impl Progress {
    pub fn new(common: &Common, agents: &[&str], may_animate: bool) -> Arc<Self> {
        let name_width = agents.iter().map(|agent| console::measure_text_width(agent)).max().unwrap_or(0).min(20);
        let board = (may_animate && !common.json).then(|| Board::new(agents, name_width)).flatten();
        Arc::new(Self { board, to_stderr: common.json, name_width, agents: Mutex::default(), changed: Notify::new() })
    }

    pub fn observer(self: &Arc<Self>) -> Observer {
        let progress = self.clone();
        Arc::new(move |agent, event| progress.observe(agent, &event))
    }

    /// Keeps the board moving until `work` ends, and then takes it away.
    pub async fn show_during<T>(&self, client: &Client, goal: &str, work: impl Future<Output = T>) -> T {
        let Some(board) = &self.board else { return work.await };
        let result = tokio::select! {
            result = work => result,
            never = board.animate() => match never {},
            never = board.count(client, goal, &self.changed) => match never {},
        };
        board.rows.values().chain([&board.totals]).for_each(ProgressBar::finish_and_clear);
        result
    }

    /// A line that is about no agent.
    pub fn say(&self, text: &str) {
        match &self.board {
            Some(board) => board.screen.suspend(|| self.print(text)),
            None => self.print(text),
        }
    }

    /// Work goes on when nobody reads about it.
    fn print(&self, text: &str) {
        if self.to_stderr { output::warn(text) } else { _ = output::print(text) }
    }

    fn observe(&self, name: &str, event: &Event<'_>) {
        let mut agents = self.agents.lock();
        let agent = agents.entry(name.to_owned()).or_default();
        let line = agent.line(event);
        let padded = console::pad_str(&one_line(name), self.name_width, console::Alignment::Left, None).into_owned();
        let Some(board) = &self.board else {
            let Some(Line { verb, text, details, .. }) = line else { return };
            let headline = format!("{} {padded} {verb:<10} {text}", Timestamp::from(SystemTime::now()));
            return self.print(&text::join("\n    ", [headline].into_iter().chain(details)));
        };
        board.update(name, agent, event);
        self.changed.notify_one();
        if let Some(line) = line.filter(|_| !matches!(event, Event::Began(_) | Event::Idle(_))) {
            board.print(&padded, &line);
        }
    }
}

impl Agent {
    fn line(&mut self, event: &Event<'_>) -> Option<Line> {
        let warning = |verb: &str, text: String| Line::new(("!", Style::new().yellow()), verb, &text);
        match event {
            Event::Began(contract) => Some(self.begin(contract)),
            Event::Idle(decision) => self.wait(decision),
            Event::Checking(_) => None,
            Event::Suspended => Some(warning("suspended", format!("{}, until its lease is renewed", self.work))),
            Event::Resumed => Some(warning("resumed", self.work.clone())),
            Event::Ended { settlement, result, output } => Some(self.end(settlement, *result, output)),
            Event::Left(why) => Some(warning("left", format!("{}: {why}", self.work))),
            Event::Warning(text) => Some(warning("warning", (*text).to_owned())),
        }
    }

    fn begin(&mut self, contract: &Contract) -> Line {
        let id = if contract.obligation.is_empty() { &contract.todo } else { &contract.obligation };
        let work = one_line(&text::join(
            ": ",
            [id, if contract.title.is_empty() { &contract.reason } else { &contract.title }],
        ));
        *self = Self { work, turn: contract.turn.clone(), began: Some(Instant::now()), last_wait: String::new() };
        Line::new(("·", Style::new()), if contract.recorded.is_some() { "adopted" } else { "began" }, &self.work)
    }

    /// Waiting for a peer's turn is the normal course of things, and gets no line.
    fn wait(&mut self, decision: &Decision) -> Option<Line> {
        let is_routine = decision.outlook() == Outlook::Busy && decision.state() == QuotaState::Waiting;
        if is_routine || self.last_wait == decision.why {
            return None;
        }
        self.last_wait = decision.why.clone();
        Some(Line::new(("·", Style::new()), "idle", &decision.why))
    }

    fn end(&self, settlement: &Settlement, result: Option<&TurnResult>, output: &str) -> Line {
        let work = if self.turn == settlement.turn { &self.work } else { &settlement.turn };
        let took = self.began.map(|began| format!("{:.1}s", began.elapsed().as_secs_f64())).unwrap_or_default();
        let kind = result.map(TurnResult::kind).unwrap_or_default();
        let (mark, verb, remark) = match (settlement.state(), kind) {
            (TurnState::Settled, ResultKind::Completed) => {
                let proof = if settlement.verified { "verified" } else { "unverified" };
                (("✓", Style::new().green()), "done".to_owned(), proof)
            }
            (TurnState::Settled, ResultKind::Unspecified) => (("·", Style::new()), "settled".to_owned(), ""),
            (TurnState::Settled, kind) => (("•", Style::new().cyan()), text::words(kind), ""),
            (state, _) => (("✗", Style::new().red()), text::words(state), &*settlement.turn),
        };
        let facts = text::join(", ", [&took, remark]);
        let mut line =
            Line::new(mark, &verb, &(work.to_owned() + &text::when(!facts.is_empty(), format!(" ({facts})"))));
        let summary = result.filter(|_| kind != ResultKind::Completed).map_or("", |result| &result.summary);
        let why = if settlement.failure.is_empty() { summary } else { &settlement.failure };
        line.details =
            [one_line(why)].into_iter().chain(text::last_lines(output)).filter(|text| !text.is_empty()).collect();
        line
    }
}

impl Line {
    fn new(mark: (&'static str, Style), verb: &str, text: &str) -> Self {
        Self { mark, verb: verb.to_owned(), text: one_line(text), details: Vec::new() }
    }
}

impl Board {
    /// `None` unless standard output is a terminal that can show one.
    fn new(agents: &[&str], name_width: usize) -> Option<Self> {
        let screen = MultiProgress::with_draw_target(ProgressDrawTarget::stdout());
        if screen.is_hidden() {
            return None;
        }
        let row = |agent: &&str| {
            let name = console::pad_str(&one_line(agent), name_width, console::Alignment::Left, None).into_owned();
            let row = screen.add(ProgressBar::new_spinner().with_style(waiting_style()).with_prefix(name));
            ((*agent).to_owned(), row)
        };
        let rows = agents.iter().take(BOARD_ROWS).map(row).collect();
        let bar = template("  {bar:24.green/dim} {pos}/{len} {wide_msg:.dim}").progress_chars("━╸─");
        let totals = screen.add(ProgressBar::new(0).with_style(bar));
        Some(Self { screen, rows, totals })
    }

    fn update(&self, name: &str, agent: &Agent, event: &Event<'_>) {
        let Some(row) = self.rows.get(name) else { return };
        let (row_style, message) = match event {
            Event::Began(_) | Event::Resumed => (working_style(), agent.work.clone()),
            Event::Checking(check) => (working_style(), one_line(&format!("{} · check {}", agent.work, check.name))),
            Event::Suspended => (waiting_style(), format!("{} · suspended", agent.work)),
            Event::Idle(decision) => (waiting_style(), one_line(&decision.why)),
            Event::Ended { .. } | Event::Left(_) => (waiting_style(), String::new()),
            Event::Warning(_) => return,
        };
        if matches!(event, Event::Began(_)) {
            row.reset_elapsed();
        }
        row.set_style(row_style);
        row.set_message(message);
    }

    fn print(&self, name: &str, Line { mark: (mark, color), verb, text, details }: &Line) {
        let (mark, verb) = (color.apply_to(mark), color.apply_to(verb));
        let details = details.iter().map(|detail| format!("\n    {}", style(detail).dim()));
        let _ =
            self.screen.println(format!("{mark} {} {verb} {text}{}", style(name).bold(), details.collect::<String>()));
    }

    async fn animate(&self) -> std::convert::Infallible {
        loop {
            self.rows.values().chain([&self.totals]).for_each(ProgressBar::tick);
            tokio::time::sleep(FRAME).await;
        }
    }

    async fn count(&self, client: &Client, goal: &str, changed: &Notify) -> std::convert::Infallible {
        loop {
            match client.call(GetStatusRequest { goal: goal.to_owned() }).await {
                Ok(status) => {
                    let todos = status.progress.unwrap_or_default();
                    let done = todos.verified + todos.unverified;
                    let stuck = todos.gated + todos.held + todos.blocked + todos.deferred;
                    self.totals.set_length(done + todos.ready + todos.running + todos.waiting + todos.retrying + stuck);
                    self.totals.set_position(done);
                    let spent = status.spend.and_then(|spend| spend.lifetime).unwrap_or_default();
                    let needs =
                        status.attention.first().map(|first| format!("needs you: {}", one_line(&first.command)));
                    self.totals.set_message(text::join(" · ", [text::tally(&spent)].into_iter().chain(needs)));
                }
                Err(error) => self.totals.set_message(one_line(&error.message)),
            }
            tokio::time::sleep(FRAME).await;
            let _ = tokio::time::timeout(TOTALS_INTERVAL, changed.notified()).await;
        }
    }
}

fn working_style() -> ProgressStyle {
    template("{spinner:.cyan} {prefix:.bold} {elapsed:>3.dim} {wide_msg}").tick_chars("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏ ")
}

fn waiting_style() -> ProgressStyle {
    template("  {prefix:.dim}     {wide_msg:.dim}")
}

fn template(text: &'static str) -> ProgressStyle {
    ProgressStyle::with_template(text).expect("the templates in this file are well formed")
}
