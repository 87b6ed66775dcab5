//! A budget, as flags and as text.

use super::{flags, text};
use crate::proto::{Budget, Duration};

#[derive(clap::Args)]
#[command(next_help_heading = "Budget")]
pub struct BudgetFlags {
    /// Turns in each window; 0 pauses
    #[arg(long, value_name = "N")]
    turns: Option<u64>,
    /// Tokens in each window
    #[arg(long, value_name = "N")]
    tokens: Option<u64>,
    /// Dollars in each window
    #[arg(long, value_name = "USD", value_parser = flags::dollars)]
    cost: Option<f64>,
    /// The length of the rolling window
    #[arg(long, value_name = "DURATION", value_parser = flags::duration)]
    window: Option<Duration>,
    /// Turns in all
    #[arg(long, value_name = "N")]
    lifetime_turns: Option<u64>,
    /// Tokens in all
    #[arg(long, value_name = "N")]
    lifetime_tokens: Option<u64>,
    /// Dollars in all
    #[arg(long, value_name = "USD", value_parser = flags::dollars)]
    lifetime_cost: Option<f64>,
    /// Tokens in one turn
    #[arg(long, value_name = "N")]
    turn_tokens: Option<u64>,
    /// Dollars in one turn
    #[arg(long, value_name = "USD", value_parser = flags::dollars)]
    turn_cost: Option<f64>,
    /// Turns that may run at once
    #[arg(long, value_name = "N")]
    concurrent_turns: Option<u32>,
    /// Dollars for a million tokens, where a host reports no cost
    #[arg(long, value_name = "USD", value_parser = flags::dollars)]
    price: Option<f64>,
}

impl BudgetFlags {
    /// `None` if no flag was given.
    pub fn budget(&self) -> Option<Budget> {
        let budget = Budget {
            turns: self.turns,
            tokens: self.tokens,
            cost_usd: self.cost,
            window: self.window,
            lifetime_turns: self.lifetime_turns,
            lifetime_tokens: self.lifetime_tokens,
            lifetime_cost_usd: self.lifetime_cost,
            turn_tokens: self.turn_tokens,
            turn_cost_usd: self.turn_cost,
            concurrent_turns: self.concurrent_turns,
            usd_per_million_tokens: self.price,
        };
        (budget != Budget::default()).then_some(budget)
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
