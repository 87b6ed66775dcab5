//! The contract: all that a model reads in a turn. Every list in it is capped, so it does not grow with the goal.

use super::guidance;
use crate::kernel::landing::{branch, health, submission};
use crate::kernel::{Decided, Key, State, Stop, budget, effect, gate, lease, request, requirement, source, terms};
use crate::proto::*;

const SHOWN_PREDECESSORS: usize = 5;
const SHOWN_EFFECTS: usize = 10;

fn instruction(action: Action, owed: Option<&Obligation>) -> &'static str {
    match action {
        Action::Recover => "The last turns brought nothing new. Try another way: without new evidence this is blocked.",
        Action::Poll => "Poll once. Report `observed` with a hash of what you saw, and whether the change is material.",
        Action::Resume => "Reopen, supersede or close this todo in `changes`, and report `answered`.",
        Action::Replan => guidance::replan_instruction(owed.map(Obligation::trigger).unwrap_or_default()),
        Action::Rebase => {
            "The goal's intent changed. Read it, patch `vision` if it no longer fits, and report `answered`."
        }
        Action::Verify => {
            "Check the proposal against its evidence and the root intent. Report `answered` with a `review`."
        }
        Action::Answer => {
            "Answer the request in `mail`, which grants you nothing. Report `answered` with one of `replies`."
        }
        Action::Audit => "For the host: run `checks`, and report `answered` with their receipts.",
        Action::Work | Action::Unspecified => "Do this todo, then report one result.",
    }
}

/// For an open turn.
pub fn of(state: &State, turn: &Turn) -> Decided<Contract> {
    let (todo, settings) =
        (if turn.todo.is_empty() { Default::default() } else { state.todo(&turn.todo)? }, state.settings());
    let is_work = turn.obligation.is_empty();
    let lease = lease::of_epoch(state, turn.work(), turn.epoch)?;
    let owed = state.get::<Obligation>(&turn.obligation);
    let histories = || todo.history.as_deref().into_iter().chain(owed.and_then(|owed| owed.history.as_ref()));
    let told = state.lane(&turn.agent).into_iter().flat_map(|lane| &lane.answers);
    let mut answers: Vec<_> = histories().flat_map(|history| &history.answers).chain(told).cloned().collect();
    answers.dedup();
    let ((predecessors, more_todos), (mail, more_mail)) = (predecessors(state, &todo)?, request::mail(state, turn)?);
    let more = [more_todos, more_mail].into_iter().filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    let body = state.body(&todo)?;
    let branch = branch::name(state);
    let lands = is_work && todo.is_work() && !branch.is_empty();
    let submitted = submission::of(state, turn.work());
    let red_base = if lands { health::output_on_red_base(state, &todo) } else { None };
    Ok(Contract {
        branch: branch.to_owned(),
        submitted_commit: submitted.map(|submission| submission.commit.clone()).unwrap_or_default(),
        wording: if lands { terms::wording(&todo.title, &body) } else { String::new() },
        check_already_fails: red_base.unwrap_or_default().to_owned(),
        changed: turn.changed.clone(),
        highest_tier: state.index.roster.highest_tier().unwrap_or(0),
        action: turn.action,
        instruction: instruction(turn.action(), owed.map(|owed| &**owed)).to_owned(),
        todo: todo.id.clone(),
        title: todo.title.clone(),
        body,
        writes: todo.writes.clone(),
        check: if is_work { state.check_for(&todo).cloned() } else { None },
        obligation: turn.obligation.clone(),
        reason: owed.map(|owed| owed.reason.clone()).unwrap_or_default(),
        attempts: histories().flat_map(|history| &history.attempts).cloned().collect(),
        answers,
        predecessors,
        more,
        effects: effect::unresolved(state, turn.work())
            .take(SHOWN_EFFECTS)
            .map(|effect| Effect::clone(effect))
            .collect(),
        last_hash: todo.watch.as_ref().map(|watch| watch.last_hash.clone()).unwrap_or_default(),
        objective: state.goal().objective.clone(),
        user: gate::user_channel(state),
        cap: state.get::<Agent>(&turn.agent).and_then(|agent| budget::cap(state, agent)),
        goal: state.goal().id.clone(),
        agent: turn.agent.clone(),
        turn: turn.id.clone(),
        fence: lease.fence.clone(),
        lease_ttl: lease.ttl,
        timeout: Some(settings.turn_timeout),
        check_timeout: Some(settings.check_timeout),
        recorded: turn.result.clone(),
        guidance: guidance::of(state, turn, &todo),
        mail,
        proposal: guidance::proposal(state, turn)?,
        checks: requirement::checks(state).filter(|_| turn.action() == Action::Audit).cloned().collect(),
        sources: if is_work { source::recorded(state, &todo.chain)? } else { Vec::new() },
    })
}

/// The todo that it follows, and then those that it comes after.
fn predecessor_ids(todo: &Todo) -> impl Iterator<Item = &str> {
    let follows = Some(&todo.follows)
        .filter(|id| !id.is_empty() && !todo.after.iter().take(SHOWN_PREDECESSORS).any(|first| first == *id));
    follows.into_iter().chain(&todo.after).map(String::as_str)
}

/// The closed records that a todo's contract shows, and that are not in memory.
pub(in crate::kernel) fn unknown_records(state: &State, todo: &Todo) -> Vec<Key> {
    let mut keys = state.unknown::<Todo>(predecessor_ids(todo).take(SHOWN_PREDECESSORS));
    keys.extend(state.unknown::<Text>(todo.long_body.then_some(todo.id.as_str())));
    keys
}

fn predecessors(state: &State, todo: &Todo) -> Decided<(Vec<Predecessor>, String)> {
    Stop::load(unknown_records(state, todo))?;
    let count = predecessor_ids(todo).count();
    let mut shown = Vec::new();
    for id in predecessor_ids(todo).take(SHOWN_PREDECESSORS) {
        let first = state.todo(id)?;
        shown.push(Predecessor { todo: first.id.clone(), title: first.title.clone(), summary: summary(&first) });
    }
    let more = match count - shown.len() {
        0 => String::new(),
        more => format!("{more} more: {}", state.suggest(format_args!("todo show {}", todo.id))),
    };
    Ok((shown, more))
}

fn summary(todo: &Todo) -> String {
    let Some(closing) = &todo.closing else { return String::new() };
    match closing.compensations.last() {
        Some(compensation) => format!("Rolled back: {}", compensation.reason),
        None if closing.outcome() == Outcome::Superseded => "Superseded by this todo.".to_owned(),
        None => closing.summary.clone(),
    }
}
