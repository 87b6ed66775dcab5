//! Budgets: a turn is reserved for when it is admitted and charged when it ends, over a rolling window of buckets.

use std::ops::{Add, Sub};

use super::input::{Path, Problems};
use super::limits::{DEFAULT_TURNS, DEFAULT_WINDOW, MAX_COST_USD, MAX_TOKENS};
use super::{State, Tx};
use crate::proto::{Agent, Bucket, Budget, Duration, Meter, PastBuckets, Spend, Tally, Timestamp, Turn, Usage};

const BUCKETS: i64 = 60;

/// The goal's meter is filed under the empty id, beside its agents'.
pub const GOAL: &str = "";

/// Sums are kept to a millionth of a dollar, so that they do not drift.
fn rounded(usd: f64) -> f64 {
    (usd * 1e6).round().max(0.0) / 1e6
}

impl Add for Tally {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        Self {
            turns: self.turns + other.turns,
            tokens: self.tokens.saturating_add(other.tokens),
            cost_usd: rounded(self.cost_usd + other.cost_usd),
            attempts: self.attempts + other.attempts,
        }
    }
}

impl Sub for Tally {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        Self {
            turns: self.turns - other.turns,
            tokens: self.tokens.saturating_sub(other.tokens),
            cost_usd: rounded(self.cost_usd - other.cost_usd),
            attempts: self.attempts - other.attempts,
        }
    }
}

impl From<Tally> for Usage {
    fn from(tally: Tally) -> Self {
        Self { tokens: tally.tokens, cost_usd: tally.cost_usd }
    }
}

pub fn validate(problems: &mut Problems, at: Path, budget: &Budget) {
    for (name, usd) in [
        ("cost_usd", budget.cost_usd),
        ("lifetime_cost_usd", budget.lifetime_cost_usd),
        ("turn_cost_usd", budget.turn_cost_usd),
        ("usd_per_million_tokens", budget.usd_per_million_tokens),
    ] {
        validate_cost(problems, at.field(name), usd.unwrap_or(0.0));
    }
    validate_tokens(problems, at.field("turn_tokens"), budget.turn_tokens.unwrap_or(0));
    problems.span(at.field("window"), budget.window, Duration::from_secs(1));
    for (name, is_zero) in
        [("turn_tokens", budget.turn_tokens == Some(0)), ("turn_cost_usd", budget.turn_cost_usd == Some(0.0))]
    {
        if is_zero {
            problems.add(at.field(name), "must be above 0; leave it out for no limit");
        }
    }
    if budget.concurrent_turns == Some(0) {
        problems.add(at.field("concurrent_turns"), "must be at least 1");
    }
}

pub fn validate_usage(problems: &mut Problems, at: Path, usage: Option<Usage>) {
    let usage = usage.unwrap_or_default();
    validate_tokens(problems, at.field("tokens"), usage.tokens);
    validate_cost(problems, at.field("cost_usd"), usage.cost_usd);
}

fn validate_cost(problems: &mut Problems, at: Path, usd: f64) {
    if !(0.0..=MAX_COST_USD).contains(&usd) {
        problems.add(at, format_args!("must be from 0 to {MAX_COST_USD}"));
    }
}

fn validate_tokens(problems: &mut Problems, at: Path, tokens: u64) {
    if tokens > MAX_TOKENS {
        problems.add(at, format_args!("must be at most {MAX_TOKENS}"));
    }
}

macro_rules! for_each_limit {
    ($($limit:ident)*) => {
        /// `budget` with each limit that differs between `before` and `after` taken from `after`.
        pub fn merge(budget: Budget, before: Budget, after: Budget) -> Budget {
            Budget { $($limit: if before.$limit == after.$limit { budget.$limit } else { after.$limit },)* }
        }

        /// `None` if no limit has that name.
        pub fn without(budget: Budget, limit: &str) -> Option<Budget> {
            match limit {
                $(stringify!($limit) => Some(Budget { $limit: None, ..budget }),)*
                _ => None,
            }
        }
    };
}

for_each_limit! {
    turns tokens cost_usd window lifetime_turns lifetime_tokens lifetime_cost_usd turn_tokens turn_cost_usd
    concurrent_turns usd_per_million_tokens
}

/// The budget in force for the goal or an agent.
fn of(state: &State, who: &str) -> Budget {
    let goal = state.goal().budget.unwrap_or_default();
    let window = goal.window.or(Some(DEFAULT_WINDOW));
    if who == GOAL {
        return Budget { turns: goal.turns.or(Some(DEFAULT_TURNS)), window, ..goal };
    }
    let own = state.get::<Agent>(who).and_then(|agent| agent.budget).unwrap_or_default();
    Budget { window: own.window.or(window), ..own }
}

fn own_then_goal(state: &State, agent: &Agent) -> [Budget; 2] {
    [agent.budget.unwrap_or_default(), state.goal().budget.unwrap_or_default()]
}

pub fn is_paused(state: &State, agent: &Agent) -> bool {
    own_then_goal(state, agent).iter().any(|budget| budget.turns == Some(0))
}

pub fn price(state: &State, agent: &Agent) -> Option<f64> {
    own_then_goal(state, agent).iter().find_map(|budget| budget.usd_per_million_tokens)
}

/// Whether a cost limit applies that a host which reports no cost would slip past.
pub fn needs_reported_cost(state: &State, agent: &Agent) -> bool {
    let limits_cost = |budget: &Budget| budget.cost_usd.or(budget.lifetime_cost_usd).or(budget.turn_cost_usd).is_some();
    own_then_goal(state, agent).iter().any(limits_cost) && price(state, agent).is_none()
}

/// The tighter of the agent's and the goal's caps on one turn. Zero stands for none.
pub fn cap(state: &State, agent: &Agent) -> Option<Usage> {
    let budgets = own_then_goal(state, agent);
    let tokens = budgets.iter().filter_map(|budget| budget.turn_tokens).min();
    let cost_usd = budgets.iter().filter_map(|budget| budget.turn_cost_usd).reduce(f64::min);
    let cap = Usage { tokens: tokens.unwrap_or(0), cost_usd: cost_usd.unwrap_or(0.0) };
    (cap != Usage::default()).then_some(cap)
}

pub fn lifetime(state: &State, who: &str) -> Tally {
    state.get::<Meter>(who).and_then(|meter| meter.lifetime).unwrap_or_default()
}

/// Oldest first. Those that have left the window stay until the next charge.
pub fn buckets<'s>(state: &'s State, who: &str) -> impl Iterator<Item = &'s Bucket> + use<'s> {
    let past = state.get::<PastBuckets>(who).into_iter().flat_map(|past| &past.buckets);
    past.chain(state.get::<Meter>(who).and_then(|meter| meter.current.as_ref()))
}

pub fn bucket_width(budget: Budget) -> Duration {
    Duration::from_millis(budget.window.unwrap_or_default().millis() / BUCKETS)
}

pub fn spend(state: &State, who: &str, now: Timestamp) -> Spend {
    let budget = of(state, who);
    let (mut window, mut frees_at) = (Tally::default(), None);
    for bucket in buckets(state, who).filter(|bucket| leaves_at(bucket, budget) > now) {
        window = window + bucket.tally.unwrap_or_default();
        frees_at = frees_at.or(Some(leaves_at(bucket, budget)));
    }
    let reserved = match who {
        GOAL => Some(state.index.reserved),
        agent => state.index.turns.get(agent).and_then(|turn| turn.reserved),
    };
    Spend { window: Some(window), reserved, lifetime: Some(lifetime(state, who)), budget: Some(budget), frees_at }
}

/// A bucket counts until a whole window after its end, so spend expires late and never early.
fn leaves_at(bucket: &Bucket, budget: Budget) -> Timestamp {
    bucket.ends_at.unwrap_or_default() + budget.window.unwrap_or_default()
}

/// The limit that another turn would break.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shortfall {
    pub limit: &'static str,
    pub is_agents: bool,
    /// Unset for a limit that time does not lift.
    pub frees_at: Option<Timestamp>,
}

impl Shortfall {
    /// Once no turn is open, only the owner can lift it.
    pub fn is_for_good(&self) -> bool {
        self.frees_at.is_none()
    }
}

/// Every turn counts here, even one that calls no model: its check takes the machine's time too.
pub fn check_room(state: &State) -> Result<(), Shortfall> {
    if of(state, GOAL).concurrent_turns.is_some_and(|most| state.count::<Turn>() >= most as usize) {
        return Err(Shortfall { limit: "concurrent_turns", is_agents: false, frees_at: None });
    }
    Ok(())
}

/// What to reserve for one more turn: its slot, and the per-turn cap or else the recent average.
pub fn admit(state: &State, agent: &Agent, slots: u64, now: Timestamp) -> Result<Tally, Shortfall> {
    let goal = spend(state, GOAL, now);
    let own = agent.budget.map(|_| spend(state, &agent.id, now));
    let recent = own.and_then(|own| own.window).filter(|own| own.attempts > 0).or(goal.window).unwrap_or_default();
    let (cap, attempts) = (cap(state, agent).unwrap_or_default(), recent.attempts.max(1));
    let reserve = Tally {
        turns: slots,
        tokens: if cap.tokens > 0 { cap.tokens } else { recent.tokens / attempts },
        cost_usd: rounded(if cap.cost_usd > 0.0 { cap.cost_usd } else { recent.cost_usd / attempts as f64 }),
        attempts: 0,
    };
    fits(goal, reserve, false)?;
    own.map_or(Ok(()), |own| fits(own, reserve, true))?;
    Ok(reserve)
}

fn fits(spend: Spend, reserve: Tally, is_agents: bool) -> Result<(), Shortfall> {
    let (budget, reserved) = (spend.budget.unwrap_or_default(), spend.reserved.unwrap_or_default());
    let exceeded = |spent: Option<Tally>, turns: Option<u64>, tokens: Option<u64>, cost_usd: Option<f64>| {
        // The limit is on turns run, and a reservation's `turns` are runs.
        let spent = spent.unwrap_or_default();
        let used = Tally { turns: spent.attempts, ..spent } + reserved;
        let then = used + reserve;
        [
            turns.is_some_and(|most| reserve.turns > 0 && then.turns > most),
            tokens.is_some_and(|most| used.tokens >= most || then.tokens > most),
            cost_usd.is_some_and(|most| used.cost_usd >= most || then.cost_usd > most),
        ]
        .iter()
        .position(|exceeded| *exceeded)
    };
    if let Some(at) = exceeded(spend.lifetime, budget.lifetime_turns, budget.lifetime_tokens, budget.lifetime_cost_usd)
    {
        let limit = ["lifetime_turns", "lifetime_tokens", "lifetime_cost_usd"][at];
        return Err(Shortfall { limit, is_agents, frees_at: None });
    }
    match exceeded(spend.window, budget.turns, budget.tokens, budget.cost_usd) {
        Some(at) => Err(Shortfall { limit: ["turns", "tokens", "cost_usd"][at], is_agents, frees_at: spend.frees_at }),
        None => Ok(()),
    }
}

pub fn charge(tx: &mut Tx, agent: &str, tally: Tally) {
    if tally != Tally::default() {
        [GOAL, agent].into_iter().for_each(|who| add_to_meter(tx, who, tally));
    }
}

fn add_to_meter(tx: &mut Tx, who: &str, tally: Tally) {
    let (budget, now) = (of(tx, who), tx.now);
    let meter = tx.get::<Meter>(who).map(|meter| **meter).unwrap_or_default();
    let mut bucket = meter.current.unwrap_or_default();
    if bucket.ends_at.is_none_or(|end| end <= now) {
        if meter.current.is_some() {
            tx.update::<PastBuckets>(who, |past| {
                past.buckets.push(bucket);
                past.buckets.retain(|bucket| leaves_at(bucket, budget) > now);
            });
        }
        bucket = Bucket { ends_at: Some(now + bucket_width(budget)), tally: None };
    }
    bucket.tally = Some(bucket.tally.unwrap_or_default() + tally);
    tx.put::<Meter>(who, Meter { lifetime: Some(meter.lifetime.unwrap_or_default() + tally), current: Some(bucket) });
}

/// Moves every bucket with a step of the clock, so that spend leaves its window no sooner and no later.
pub fn shift(tx: &mut Tx, step: Duration) {
    let shift = |bucket: &mut Bucket| bucket.ends_at = bucket.ends_at.map(|end| end + step);
    for who in tx.all::<Meter>().into_iter().map(|(who, _)| who.clone()).collect::<Vec<_>>() {
        tx.update::<Meter>(&who, |meter| meter.current.iter_mut().for_each(shift));
        if tx.get::<PastBuckets>(&who).is_some() {
            tx.update::<PastBuckets>(&who, |past| past.buckets.iter_mut().for_each(shift));
        }
    }
}
