//! A budget, as flags and as text.

use super::{flags, text};
use crate::proto::{Budget, Duration};

#[derive(clap::Args)]
#[command(next_help_heading = "Budget")]
pub struct BudgetFlags {
    /// Turns in each window; 0 pauses
    #[arg(long, value_name = "N", value_parser = or_none(str::parse::<u64>))]
    turns: Option<Limit<u64>>,
    /// Tokens in each window
    #[arg(long, value_name = "N", value_parser = or_none(str::parse::<u64>))]
    tokens: Option<Limit<u64>>,
    /// Dollars in each window
    #[arg(long, value_name = "USD", value_parser = or_none(flags::dollars))]
    cost: Option<Limit<f64>>,
    /// The length of the rolling window
    #[arg(long, value_name = "DURATION", value_parser = or_none(flags::duration))]
    window: Option<Limit<Duration>>,
    /// Turns in all
    #[arg(long, value_name = "N", value_parser = or_none(str::parse::<u64>))]
    lifetime_turns: Option<Limit<u64>>,
    /// Tokens in all
    #[arg(long, value_name = "N", value_parser = or_none(str::parse::<u64>))]
    lifetime_tokens: Option<Limit<u64>>,
    /// Dollars in all
    #[arg(long, value_name = "USD", value_parser = or_none(flags::dollars))]
    lifetime_cost: Option<Limit<f64>>,
    /// Tokens in one turn
    #[arg(long, value_name = "N", value_parser = or_none(str::parse::<u64>))]
    turn_tokens: Option<Limit<u64>>,
    /// Dollars in one turn
    #[arg(long, value_name = "USD", value_parser = or_none(flags::dollars))]
    turn_cost: Option<Limit<f64>>,
    /// Turns that may run at once
    #[arg(long, value_name = "N", value_parser = or_none(str::parse::<u32>))]
    concurrent_turns: Option<Limit<u32>>,
    /// Dollars for a million tokens, where a host reports no cost
    #[arg(long, value_name = "USD", value_parser = or_none(flags::dollars))]
    price: Option<Limit<f64>>,
}

/// Empty for `none`.
#[derive(Clone, Copy)]
struct Limit<T>(Option<T>);

fn or_none<T, E>(parse: fn(&str) -> Result<T, E>) -> impl Fn(&str) -> Result<Limit<T>, E> + Clone {
    move |text| (!text.eq_ignore_ascii_case("none")).then(|| parse(text)).transpose().map(Limit)
}

impl BudgetFlags {
    /// The limits that are set, if any is, and the names of those given as `none`.
    pub fn changes(&self) -> (Option<Budget>, Vec<String>) {
        let mut removed = Vec::new();
        macro_rules! budget {
            ($($limit:ident: $flag:ident,)*) => {
                Budget { $($limit: self.$flag.and_then(|Limit(value)| {
                    removed.extend(value.is_none().then(|| stringify!($limit).to_owned()));
                    value
                }),)* }
            };
        }
        let budget = budget! {
            turns: turns,
            tokens: tokens,
            cost_usd: cost,
            window: window,
            lifetime_turns: lifetime_turns,
            lifetime_tokens: lifetime_tokens,
            lifetime_cost_usd: lifetime_cost,
            turn_tokens: turn_tokens,
            turn_cost_usd: turn_cost,
            concurrent_turns: concurrent_turns,
            usd_per_million_tokens: price,
        };
        ((budget != Budget::default()).then_some(budget), removed)
    }
}

/// A line for each kind of limit that is set.
pub fn describe(budget: &Budget) -> String {
    let limits = |turns: Option<u64>, tokens: Option<u64>, cost_usd: Option<f64>, span: &str| {
        let limits = [turns.map(|n| text::count(n, "turn")), tokens.map(|n| text::count(n, "token"))];
        let limits = text::join(", ", limits.into_iter().flatten().chain(cost_usd.map(text::dollars)));
        text::when(!limits.is_empty(), format_args!("{limits} {span}"))
    };
    let window = budget.window.map_or("in each window".into(), |window| format!("in any {}", text::span(window)));
    text::join(
        "\n",
        [
            limits(budget.turns, budget.tokens, budget.cost_usd, &window),
            limits(budget.lifetime_turns, budget.lifetime_tokens, budget.lifetime_cost_usd, "in all"),
            limits(None, budget.turn_tokens, budget.turn_cost_usd, "in one turn"),
            limits(budget.concurrent_turns.map(u64::from), None, None, "at once"),
            limits(None, None, budget.usd_per_million_tokens, "is the price of a million tokens"),
        ],
    )
}
