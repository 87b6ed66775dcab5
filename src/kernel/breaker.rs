//! The loop breaker: work that yields no new evidence gets one recovery turn, and then moves up a tier or is taken out of
//! rotation.

use xxhash_rust::xxh3::xxh3_64;

use super::access::Actor;
use super::limits::{Settings, doubled};
use super::todo::{lifecycle, save};
use super::{Decided, Tx, ranking, tier};
use crate::proto::{Attempt, BlockCause, EventKind, Evidence, History, Obligation, Tally, Todo};

/// How many attempts and answers a contract shows.
const KEPT: usize = 3;
const KEPT_ANCHORS: usize = 2_000;
const MOST_DOUBLINGS: u32 = 8;

/// What a turn that did not finish its work means for the next one.
#[derive(Clone, Copy)]
pub enum Yield<'a> {
    /// It counts as movement only if a host attested an anchor not seen before.
    Progress(&'a [Evidence]),
    Failure,
    /// It stopped for a stated reason: a block, a deferral or a question.
    Pause,
    Abandoned,
    /// An outage or a provider's fault, which says nothing about the work.
    Blameless,
    /// A monitor's poll, whose own bounds apply.
    Poll,
}

pub fn keep_last<T>(kept: &mut Vec<T>, item: T) {
    keep_latest(kept, item, KEPT);
}

pub fn keep_latest<T>(kept: &mut Vec<T>, item: T, most: usize) {
    kept.push(item);
    kept.drain(..kept.len().saturating_sub(most));
}

impl History {
    pub(super) fn needs_recovery(&self, settings: Settings) -> bool {
        self.stalled >= settings.stalled_turns
    }

    /// Starts the counts again. The attempts stay, for the next turn to learn from.
    pub(super) fn forgive(&mut self) {
        self.turns = 0;
        self.stalled = 0;
        self.abandoned = 0;
    }

    fn record(&mut self, attempt: Attempt, outcome: Yield, is_monitor: bool) {
        match outcome {
            Yield::Poll => *self = Self { answers: std::mem::take(&mut self.answers), ..Self::default() },
            _ => keep_last(&mut self.attempts, attempt),
        }
        match outcome {
            Yield::Progress(anchors) => self.stalled = if self.learn(anchors) { 0 } else { self.stalled + 1 },
            Yield::Failure => self.stalled += 1,
            Yield::Abandoned => return self.abandoned += 1,
            Yield::Blameless | Yield::Poll => return,
            Yield::Pause => {}
        }
        self.abandoned = 0;
        self.turns += u32::from(!is_monitor);
    }

    /// Returns whether any anchor is new.
    fn learn(&mut self, anchors: &[Evidence]) -> bool {
        let known = self.anchors.len();
        for anchor in anchors {
            let hash = xxh3_64(format!("{} {} {}", anchor.kind, anchor.r#ref, anchor.anchor).as_bytes());
            if !self.anchors.contains(&hash) {
                self.anchors.push(hash);
            }
        }
        let learned = self.anchors.len() > known;
        self.anchors.drain(..self.anchors.len().saturating_sub(KEPT_ANCHORS));
        learned
    }

    fn tripped(&self, settings: Settings) -> Option<String> {
        if self.stalled > settings.stalled_turns {
            Some(format!("{} turns in a row brought no new evidence", self.stalled))
        } else if self.abandoned >= settings.abandoned_turns {
            Some(format!("{} turns in a row were abandoned", self.abandoned))
        } else if self.turns >= settings.todo_turns {
            Some(format!("it has taken {} turns", self.turns))
        } else {
            None
        }
    }
}

/// Notes an attempt on the todo or obligation `work`, delays a retry, and trips if it is going nowhere.
pub fn record(tx: &mut Tx, work: &str, attempt: Attempt, outcome: Yield, charged: Tally) -> Decided<()> {
    let (settings, now) = (tx.settings(), tx.now);
    let retry_at = |history: &History| now + doubled(settings.retry_delay, history.stalled - 1, MOST_DOUBLINGS);
    let failed = matches!(outcome, Yield::Failure);
    let may_trip = !matches!(outcome, Yield::Blameless);
    let agent = attempt.agent.clone();

    if let Some(mut todo) = tx.get::<Todo>(work).map(|todo| Todo::clone(todo)) {
        let history = todo.history.get_or_insert_default();
        history.record(attempt, outcome, todo.monitor.is_some());
        let tripped = history.tripped(settings);
        if failed {
            todo.not_before = Some(retry_at(history));
        }
        if matches!(outcome, Yield::Failure | Yield::Abandoned | Yield::Blameless) {
            todo.claim.take_if(|claim| claim.lapses_at.is_some());
        }
        todo.spent = Some(ranking::charge(tx, &todo, charged));
        let needs_owner = todo.block.as_ref().is_some_and(|block| block.cause() >= BlockCause::LoopBreaker);
        match tripped {
            Some(why) if may_trip && !needs_owner => trip(tx, todo, &agent, &why)?,
            _ => save(tx, todo),
        }
    } else if let Some(mut owed) = tx.get::<Obligation>(work).map(|owed| Obligation::clone(owed)) {
        let history = owed.history.get_or_insert_default();
        history.record(attempt, outcome, false);
        match history.tripped(settings) {
            Some(why) if may_trip => {
                owed.escalated = true;
                tx.log(EventKind::ObligationEscalated, work).saying(why);
            }
            _ if failed => owed.not_before = Some(retry_at(history)),
            _ => {}
        }
        tx.put::<Obligation>(work, owed);
    }
    Ok(())
}

/// Hands the todo to a stronger agent than the one that failed, or blocks it if there is none.
fn trip(tx: &mut Tx, mut todo: Todo, failed_agent: &str, why: &str) -> Decided<()> {
    let id = todo.id.clone();
    let Some(higher) = tier::next_up(tx, &todo, failed_agent) else {
        save(tx, todo);
        return lifecycle::block(tx, Actor::OWNER, &id, BlockCause::LoopBreaker, why);
    };
    todo.tier = Some(higher);
    todo.claim = None;
    todo.not_before = None;
    todo.history.get_or_insert_default().forgive();
    save(tx, todo);
    tx.log(EventKind::TodoEdited, &id).saying(format!("moved up to tier {higher}: {why}"));
    Ok(())
}
