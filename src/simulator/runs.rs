//! The audit of promise 9: its own count of each turn's runs, and of what they must be charged.

use foldhash::HashMap;

use super::audit::Step;
use super::trace;
use crate::kernel::{Record, Slot, State, budget};
use crate::proto::serve_turns_request::Settle;
use crate::proto::*;

const CHARGED_RESERVATION: &str = "a run is charged its reservation";
const FAULT_IS_FREE: &str = "a provider's fault is free";
const LIMIT_IS_REACHED: &str = "the last run that a limit allows";
const TOLD_AGAIN: &str = "late usage adds nothing";
pub const SITUATIONS: [&str; 4] = [CHARGED_RESERVATION, FAULT_IS_FREE, LIMIT_IS_REACHED, TOLD_AGAIN];

/// What a call other than a settlement tells of a turn's last run.
#[derive(Clone)]
pub struct RunReport {
    pub turn: String,
    pub usage: Option<Usage>,
    pub not_run: bool,
}

#[derive(Default)]
pub struct Runs {
    /// By the id of the call's receipt.
    reports: HashMap<String, RunReport>,
    /// By turn. A stream's settlement has no receipt.
    streamed: HashMap<String, Vec<Usage>>,
    /// By turn.
    accounts: HashMap<String, Account>,
    charged: Tally,
}

#[derive(Clone, Copy)]
struct Account {
    /// The charge for the runs before the last.
    earlier: Tally,
    /// For the last run. Its `attempts` are 1 if a limit on turns counts that run.
    reserved: Tally,
}

impl Account {
    fn runs(self) -> u64 {
        self.earlier.attempts + self.reserved.attempts
    }

    /// The whole charge, once the last run has ended.
    fn charge(self, usage: Option<Usage>, is_delivered: bool) -> Tally {
        let Some(Usage { tokens, cost_usd }) = usage else {
            if self.reserved.tokens > 0 {
                trace::reach(CHARGED_RESERVATION);
            }
            return self.earlier + self.reserved;
        };
        let was_cut_short = !is_delivered && tokens > 0 && cost_usd == 0.0;
        let cost_usd = if was_cut_short { self.reserved.cost_usd } else { cost_usd };
        self.earlier + Tally { tokens, cost_usd, ..self.reserved }
    }

    fn topped_up(self, charged: Tally, late: Usage) -> Tally {
        let used = self.earlier + Tally { tokens: late.tokens, cost_usd: late.cost_usd, ..Tally::default() };
        Tally { tokens: charged.tokens.max(used.tokens), cost_usd: charged.cost_usd.max(used.cost_usd), ..charged }
    }
}

impl Runs {
    pub fn expect(&mut self, receipt_id: String, report: RunReport) {
        self.reports.insert(receipt_id, report);
    }

    pub fn expect_on_stream(&mut self, settle: &Settle) {
        let usage = settle.result.as_ref().and_then(|result| result.usage);
        self.streamed.entry(settle.turn.clone()).or_default().extend(usage);
    }

    /// `state` has taken in the commit.
    pub fn check(&mut self, state: &State, steps: &[Step], entry: &LogEntry) {
        let receipt = steps.iter().find(|step| matches!(step.after, Slot::Closed(Record::Operation(_))));
        let report = receipt.and_then(|step| self.reports.get(step.key.id.as_str())).cloned();
        let has_rerun = entry.events.iter().any(|event| event.kind() == EventKind::AgentRerun);
        let mut has_begun_run = false;
        for step in steps {
            match (&step.before, &step.after) {
                (Slot::Empty, Slot::Open(Record::Turn(turn))) => has_begun_run |= self.begin(turn),
                (_, Slot::Open(Record::Turn(turn))) if has_rerun => {
                    has_begun_run |= self.rerun(turn, report.as_ref().unwrap());
                }
                (Slot::Open(_), Slot::Closed(Record::Turn(turn))) => self.end(turn, report.as_ref()),
                (Slot::Closed(Record::Turn(old)), Slot::Closed(Record::Turn(new))) => {
                    self.top_up(old, new, report.as_ref());
                }
                _ => {}
            }
        }
        if let Some(report) = &report {
            self.check_is_covered(state, report, entry);
        }
        if has_begun_run {
            self.check_limits(state, entry.time.unwrap());
        }
        if !state.exists() {
            self.charged = Tally::default();
        }
        assert_eq!(budget::lifetime(state, budget::GOAL), self.charged, "the meter is not the sum of the turns");
    }

    /// Returns whether the run counts. A turn that begins with a result only lands it.
    fn begin(&mut self, turn: &Turn) -> bool {
        let counts = turn.result.is_none() && !matches!(turn.action(), Action::Poll | Action::Audit);
        let reserved = Tally { turns: 0, attempts: counts.into(), ..turn.reserved.unwrap() };
        self.accounts.insert(turn.id.clone(), Account { earlier: Tally::default(), reserved });
        counts
    }

    /// Returns whether the run counts.
    fn rerun(&mut self, turn: &Turn, report: &RunReport) -> bool {
        let earlier = self.accounts[&turn.id].charge(report.usage, false);
        let counts = turn.action() != Action::Poll;
        let whole = Tally { turns: 0, attempts: earlier.attempts + u64::from(counts), ..turn.reserved.unwrap() };
        self.accounts.insert(turn.id.clone(), Account { earlier, reserved: whole - earlier });
        counts
    }

    fn end(&mut self, turn: &Turn, release: Option<&RunReport>) {
        let account = self.accounts[&turn.id];
        let result = turn.result.as_ref();
        let usage = result.and_then(|result| result.usage);
        let gave_no_output =
            result.is_some_and(|result| result.provider_fault.is_some()) && usage == Some(Usage::default());
        let due = match release.filter(|release| release.turn == turn.id) {
            Some(RunReport { not_run: true, .. }) => account.earlier,
            Some(RunReport { usage: told @ Some(_), .. }) => account.charge(*told, false),
            _ if gave_no_output => {
                trace::reach(FAULT_IS_FREE);
                account.earlier
            }
            _ => account.charge(usage, turn.state() == TurnState::Settled),
        };
        let charged = charge_of(turn);
        assert_eq!(Tally { turns: 0, ..charged }, due, "{} was not charged for its runs", turn.id);
        self.charged = self.charged + charged;
    }

    fn top_up(&mut self, old: &Turn, new: &Turn, report: Option<&RunReport>) {
        if charge_of(new) == charge_of(old) {
            return;
        }
        assert_eq!(old.state(), TurnState::Abandoned, "{} was charged twice", old.id);
        let told = match report {
            Some(report) => Vec::from_iter(report.usage),
            None => self.streamed.get(&old.id).cloned().unwrap_or_default(),
        };
        let account = self.accounts[&old.id];
        let is_due = told.into_iter().any(|late| account.topped_up(charge_of(old), late) == charge_of(new));
        assert!(is_due, "{} was charged more or less than its late usage", old.id);
        self.charged = self.charged + (charge_of(new) - charge_of(old));
    }

    /// Usage that was accepted for a lost turn is part of its charge.
    fn check_is_covered(&self, state: &State, report: &RunReport, entry: &LogEntry) {
        let Some(late) = report.usage else { return };
        let Some(lost) = state.turn(&report.turn).ok().filter(|turn| turn.state() == TurnState::Abandoned) else {
            return;
        };
        let charged = charge_of(&lost);
        assert_eq!(self.accounts[&lost.id].topped_up(charged, late), charged, "{}'s usage was dropped", lost.id);
        if entry.events.is_empty() {
            trace::reach(TOLD_AGAIN);
        }
    }

    fn check_limits(&self, state: &State, now: Timestamp) {
        let open: u64 = state.all::<Turn>().iter().map(|(id, _)| self.accounts[id.as_str()].runs()).sum();
        let spend = budget::spend(state, budget::GOAL, now);
        let budget = spend.budget.unwrap();
        let ended_in_window = spend.window.unwrap().attempts;
        for (ended, limit) in [(ended_in_window, budget.turns), (self.charged.attempts, budget.lifetime_turns)] {
            assert!(limit.is_none_or(|limit| ended + open <= limit), "a run is beyond the budget");
            if limit == Some(ended + open) {
                trace::reach(LIMIT_IS_REACHED);
            }
        }
    }
}

fn charge_of(turn: &Turn) -> Tally {
    turn.settlement.as_ref().unwrap().charged.unwrap()
}
