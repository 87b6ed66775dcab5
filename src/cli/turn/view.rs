//! Decisions, contracts and turns as text.

use crate::cli::output::one_line;
use crate::cli::text::{self, Fields};
use crate::cli::todo::sources;
use crate::cli::todo::view::{answer, attempt};
use crate::cli::{amend, hint, request, route};
use crate::proto::*;

pub fn decision(decision: &Decision) -> String {
    let next = decision.agent.iter().filter(|next| next.must_attempt).map(|next| {
        let work = if next.obligation.is_empty() { &next.todo } else { &next.obligation };
        one_line(&format!("{} {work}: {}", text::words(next.action()), next.title))
    });
    Fields::default()
        .add("state", text::words(decision.state()))
        .add("why", &decision.why)
        .each("next", next)
        .each("open turn", decision.agent.as_ref().map(|next| &next.open_turn))
        .each("ask the user", decision.user.as_ref().map(questions))
        .each("hint", decision.hint.as_ref().map(hint::action))
        .to_string()
}

pub fn explanations(explanations: &[Explanation]) -> String {
    let row = |one: &Explanation| [one.todo.clone(), text::when(one.chosen, "yes"), one.why.clone()];
    text::table(["TODO", "CHOSEN", "WHY"], explanations.iter().map(row), "")
}

fn questions(user: &UserChannel) -> String {
    let questions = user.questions.iter().map(|question| one_line(&format!("{}: {}", question.gate, question.text)));
    text::join("\n", questions.chain([text::when(user.more > 0, format_args!("and {} more", user.more))]))
}

pub fn contract(contract: &Contract) -> String {
    let predecessor = |done: &Predecessor| one_line(&text::join(": ", [&done.todo, &done.title, &done.summary]));
    let effect = |effect: &Effect| one_line(&format!("{} ({})", effect.r#ref, text::words(effect.state())));
    let cap = |cap: &Usage| {
        let cost = text::when(cap.cost_usd > 0.0, text::dollars(cap.cost_usd));
        text::join(", ", [text::when(cap.tokens > 0, text::count(cap.tokens, "token")), cost])
    };
    let lease = contract.fence.as_ref().zip(contract.lease_ttl);
    Fields::default()
        .add("turn", &contract.turn)
        .add("action", text::words(contract.action()))
        .add("instruction", &contract.instruction)
        .add("todo", &contract.todo)
        .add("title", &contract.title)
        .add("body", &contract.body)
        .add("obligation", text::join(": ", [&contract.obligation, &contract.reason]))
        .each("mail", contract.mail.iter().map(request::mail))
        .each("intent", contract.guidance.as_deref().map(amend::view::guidance))
        .each("amendment", contract.proposal.as_deref().map(amend::view::proposal))
        .each("sources", contract.sources.iter().map(sources::source))
        .list("writes", &contract.writes)
        .each("check", contract.check.as_ref().map(text::check))
        .add("fails already", &contract.check_already_fails)
        .add("changed", &contract.changed)
        .add("lands on", &contract.branch)
        .each("checks", contract.checks.iter().map(text::check))
        .each("resolve first", contract.effects.iter().map(effect))
        .each("attempts", contract.attempts.iter().map(attempt))
        .each("answers", contract.answers.iter().map(answer))
        .each("done before", contract.predecessors.iter().map(predecessor))
        .add("more", &contract.more)
        .add("last hash", &contract.last_hash)
        .add("objective", &contract.objective)
        .each("guidance", contract.guidance.as_deref().map(route::guidance))
        .each("ask the user", contract.user.as_ref().map(questions))
        .each("use at most", contract.cap.as_ref().map(cap))
        .each("recorded", contract.recorded.as_ref().map(result))
        .each("lease", lease.map(|(fence, ttl)| format!("epoch {}, for {ttl}", fence.epoch)))
        .to_string()
}

fn result(result: &TurnResult) -> String {
    format!("{}: {}", text::words(result.kind()), result.summary)
}

pub fn settlement(settlement: &Settlement) -> String {
    let status = text::words(settlement.todo_status());
    let proof = if settlement.verified { ", verified" } else { ", unverified" };
    let proof = text::when(settlement.todo_status() == TodoStatus::Done, proof);
    let rejected = settlement.deltas.iter().filter(|delta| !delta.rejected.is_empty() && settlement.failure.is_empty());
    let ending = text::join(": ", [&text::words(settlement.state()), settlement.failure.trim_end_matches('.')]);
    text::join(
        " ",
        [
            format!("Turn {} {}.", settlement.turn, one_line(&ending)),
            text::when(!status.is_empty(), format_args!("Its todo is {status}{proof}.")),
            text::when(!settlement.created.is_empty(), format_args!("Added {}.", settlement.created.join(", "))),
            text::when(
                settlement.checkpoint() == CheckpointDecision::MissingRequired,
                "It owes a vision checkpoint: a patch, or a reason why the vision is unchanged.",
            ),
            text::join(" ", rejected.map(|delta| one_line(&format!("Not counted: {}.", delta.rejected)))),
        ],
    )
}

pub fn turn(turn: &Turn) -> String {
    let phase = |receipt: &PhaseReceipt| text::words(receipt.phase()) + &text::when(receipt.failed, " (failed)");
    let check = |receipt: &CheckReceipt| {
        let name = receipt.check.as_ref().map_or("", |check| &check.name);
        let verdict = match (receipt.passed, receipt.flaky) {
            (true, true) => "failed, and passed when it was run again",
            (true, false) => "passed",
            (false, _) => "failed",
        };
        format!("{name} {verdict}\n{}", receipt.output)
    };
    let (reported, ended) = (turn.result.as_ref(), turn.settlement.as_ref());
    Fields::default()
        .add("turn", &turn.id)
        .add("state", text::words(turn.state()))
        .add("agent", &turn.agent)
        .add("action", text::words(turn.action()))
        .add("todo", &turn.todo)
        .add("obligation", &turn.obligation)
        .add("epoch", turn.epoch)
        .each("begun", turn.begun_at.map(text::moment))
        .each("ended", ended.and_then(|ended| ended.time).map(text::moment))
        .each("result", reported.map(result))
        .each("next step", reported.map(|result| &result.next_step))
        .each("evidence", reported.iter().flat_map(|result| &result.evidence).map(text::evidence))
        .each("check", turn.check.as_ref().map(check))
        .each("failure", ended.map(|ended| &ended.failure))
        .each("added", ended.map(|ended| ended.created.join(", ")))
        .each("charged", ended.and_then(|ended| ended.charged.as_ref()).map(text::tally))
        .add("phases", text::join(", ", turn.phases.iter().map(phase)))
        .add("log", &turn.log)
        .to_string()
}
