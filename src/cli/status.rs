//! The status screen: what needs the person, what is running, and what it cost, in that order.

use anyhow::Result;

use super::output::one_line;
use super::text::{self, Fields, section};
use super::{Common, Session};
use crate::proto::*;

pub async fn run(common: &Common) -> Result<()> {
    let session = Session::in_goal(common).await?;
    let (status, _) = super::branch::status(&session, ".".as_ref()).await?;
    session.show(&status, || describe(&status))
}

pub fn describe(status: &GetStatusResponse) -> String {
    let more_agents = u64::from(status.agent_count).saturating_sub(status.agents.len() as u64);
    let agents = [agents(&status.agents, ""), text::when(more_agents > 0, format_args!("and {more_agents} more"))];
    let obligations = status.obligations.iter().map(|owed| one_line(&format!("{}: {}", owed.id, owed.reason)));
    text::join(
        "\n\n",
        [
            summary(status).add("setup", onboarding(status)).to_string(),
            attention(status),
            section("Running", &super::lease::table(&status.leases, "")),
            super::route::of_goal(status),
            section("Planning owed", &text::join("\n", obligations)),
            section("Agents", &text::join("\n", agents)),
            section("Spent", &status.spend.as_ref().map(spend).unwrap_or_default()),
        ],
    )
}

pub fn summary(status: &GetStatusResponse) -> Fields {
    let mut fields = Fields::default();
    if let Some(goal) = &status.goal {
        fields
            .add("goal", format_args!("{}: {}", goal.id, one_line(&goal.objective)))
            .add("state", state(goal, status));
    }
    fields.each("branch", status.branch.as_ref().map(branch));
    fields.each("todos", status.progress.as_ref().map(progress));
    fields
}

fn branch(branch: &Branch) -> String {
    match branch.failing_check() {
        Some(check) => format!("{}; the check {check} fails on it, and has never passed", branch.name),
        None => branch.name.clone(),
    }
}

fn state(goal: &Goal, status: &GetStatusResponse) -> String {
    let budget = status.spend.as_ref().and_then(|spend| spend.budget);
    let state = match status.outlook() {
        _ if goal.state() == GoalState::Stopped => format!("stopped; go on with `rota goal resume --goal {}`", goal.id),
        Outlook::Complete => "complete".into(),
        _ if budget.is_some_and(|budget| budget.turns == Some(0)) => "paused: its budget is 0 turns".into(),
        outlook => text::words(outlook),
    };
    state + &text::when(goal.automation_off, "; automation is off")
}

fn progress(progress: &Progress) -> String {
    let done = progress.verified + progress.unverified;
    let rest = [
        (progress.running, "running"),
        (progress.ready, "ready"),
        (progress.waiting, "waiting"),
        (progress.gated, "gated"),
        (progress.retrying, "retrying"),
        (progress.held, "held"),
        (progress.blocked, "blocked"),
        (progress.deferred, "deferred"),
        (progress.left_branch, "no longer on the branch"),
    ];
    let total = done + rest.iter().map(|(number, _)| number).sum::<u64>();
    let part = |(number, label): (u64, &str)| text::when(number > 0, format_args!("{} {label}", text::grouped(number)));
    let unverified =
        text::when(progress.unverified > 0, format_args!(" ({})", part((progress.unverified, "unverified"))));
    let done = format!("{} of {} done{unverified}", text::grouped(done), text::grouped(total));
    let aside = [(progress.watching, "watching"), (progress.closed, "closed")];
    text::join("; ", [text::join(", ", [done].into_iter().chain(rest.map(part))), text::join(", ", aside.map(part))])
}

fn onboarding(status: &GetStatusResponse) -> &'static str {
    match status.onboarding() {
        Onboarding::Unspecified => "",
        Onboarding::Registered => "1 of 4, registered: add an agent to the plan",
        Onboarding::AgentsReady => "2 of 4, agents ready: no turn has been verified yet",
        Onboarding::TimerInstalled => "3 of 4, timer installed: no turn has been verified yet",
        Onboarding::TickVerified => "4 of 4, first turn verified",
    }
}

pub fn attention(status: &GetStatusResponse) -> String {
    needs_you(&status.attention, status.more_attention)
}

pub fn needs_you(items: &[Attention], has_more: bool) -> String {
    if items.is_empty() {
        return "Nothing needs you.".into();
    }
    let item = |item: &Attention| {
        // The text of every other kind names its own subject.
        let label = text::when(item.kind() == AttentionKind::Question, format_args!("question {}: ", item.subject));
        text::join("\n  ", [one_line(&(label + &item.text)), one_line(&item.command)])
    };
    let more = text::when(has_more, "and more, once these are dealt with");
    section("Needs you", &text::join("\n", items.iter().map(item).chain([more])))
}

pub fn agents(agents: &[AgentStatus], if_empty: &str) -> String {
    let row = |status: &AgentStatus| {
        let decision = status.decision.as_ref();
        let in_turn = decision.and_then(|decision| decision.agent.as_ref()).is_some_and(|a| !a.open_turn.is_empty());
        let spent = status.spend.as_ref().and_then(|spend| spend.lifetime).unwrap_or_default();
        [
            status.agent.as_ref().map(|agent| agent.id.clone()).unwrap_or_default(),
            if in_turn { "working".into() } else { decision.map(|d| text::words(d.state())).unwrap_or_default() },
            text::grouped(spent.attempts),
            text::grouped(spent.turns),
            text::dollars(spent.cost_usd),
            decision.map(|decision| decision.why.clone()).unwrap_or_default(),
        ]
    };
    text::table(["AGENT", "STATE", "TURNS", "DELIVERED", "COST", "WHY"], agents.iter().map(row), if_empty)
}

pub fn spend(spend: &Spend) -> String {
    let budget = spend.budget.unwrap_or_default();
    let window = against(spend.window, budget.turns, budget.tokens, budget.cost_usd);
    let window = budget.window.map_or(window.clone(), |length| format!("{window} in the last {}", text::span(length)));
    Fields::default()
        .add("window", window)
        .add("in all", against(spend.lifetime, budget.lifetime_turns, budget.lifetime_tokens, budget.lifetime_cost_usd))
        .each("reserved", spend.reserved.iter().filter(|held| **held != Tally::default()).map(text::tally))
        .to_string()
}

fn against(used: Option<Tally>, turns: Option<u64>, tokens: Option<u64>, cost_usd: Option<f64>) -> String {
    let used = used.unwrap_or_default();
    let of = |used: u64, limit: Option<u64>, noun| match limit {
        Some(limit) => format!("{} of {}", text::grouped(used), text::count(limit, noun)),
        None => text::count(used, noun),
    };
    let cost = text::join(" of ", [used.cost_usd].into_iter().chain(cost_usd).map(text::dollars));
    let turns = format!("{} run, {} delivered", of(used.attempts, turns, "turn"), text::grouped(used.turns));
    format!("{turns}, {}, {cost}", of(used.tokens, tokens, "token"))
}
