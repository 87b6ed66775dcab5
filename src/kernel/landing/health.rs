//! Whether the goal's check has ever passed on its branch, and the one repair that is asked for if it has not.

use std::sync::Arc;

use super::branch;
use crate::kernel::access::Actor;
use crate::kernel::selection::Seeker;
use crate::kernel::todo::add::Batch;
use crate::kernel::todo::lifecycle;
use crate::kernel::{Decided, State, Tx, intent};
use crate::proto::*;

/// One todo that fails a red check may be the one that is meant to turn it green.
const FAILURES_BEFORE_REPAIR: usize = 2;

/// What is known of the goal's present check and setup.
fn of(state: &State) -> Option<&CheckHealth> {
    let goal = state.goal();
    let health = branch::of(state)?.health.as_ref()?;
    (health.check.as_ref() == state.check_named(&goal.check) && health.setup == goal.setup).then_some(health)
}

fn has_passed(state: &State) -> bool {
    of(state).is_some_and(|health| health.has_passed)
}

fn base_check(state: &State) -> Option<&BaseCheck> {
    of(state)?.base_check.as_ref()
}

/// Whether the receipt says something new about the goal's check.
fn is_news(state: &State, receipt: &CheckReceipt) -> bool {
    let is_goals = receipt.check.is_some() && receipt.check.as_ref() == state.check_named(&state.goal().check);
    branch::of(state).is_some() && is_goals && !has_passed(state)
}

fn update(tx: &mut Tx, change: impl FnOnce(&mut CheckHealth)) {
    let check = tx.check_named(&tx.goal().check).cloned();
    let setup = tx.goal().setup.clone();
    let mut health = of(tx).cloned().unwrap_or(CheckHealth { check, setup, ..CheckHealth::default() });
    change(&mut health);
    branch::update(tx, |branch| branch.health = Some(health));
}

pub fn is_base_check_due(state: &State) -> bool {
    let Some(branch) = branch::of(state) else { return false };
    let is_known = base_check(state).is_some_and(|last| last.commit == branch.head && last.cannot_run.is_empty());
    state.check_named(&state.goal().check).is_some() && !has_passed(state) && !is_known
}

/// The end of the check's output on the branch, if it is the todo's check and fails there.
pub fn output_on_red_base<'s>(state: &'s State, todo: &Todo) -> Option<&'s str> {
    let receipt = base_check(state).filter(|last| last.cannot_run.is_empty())?.receipt.as_ref()?;
    (receipt.check.as_ref() == state.check_for(todo)).then_some(&receipt.output)
}

pub fn cannot_run(state: &State) -> Option<&BaseCheck> {
    base_check(state).filter(|last| !last.cannot_run.is_empty())
}

pub fn record_base_check(tx: &mut Tx, run: &BaseCheck) -> Decided<()> {
    let Some(receipt) = run.receipt.as_ref().filter(|receipt| is_news(tx, receipt)) else { return Ok(()) };
    let verdict = match (receipt.passed, run.cannot_run.is_empty()) {
        (true, _) => "passes",
        (false, true) => "fails",
        (false, false) => "cannot run",
    };
    let news = format!("the check {} {verdict} on {}", tx.goal().check, branch::name(tx));
    tx.log(EventKind::BaseChecked, "").saying(news);
    if receipt.passed {
        return record_pass(tx);
    }
    update(tx, |health| health.base_check = Some(run.clone()));
    Ok(())
}

/// For a todo that was completed with this receipt, or whose turn failed for it.
pub fn record_receipt(tx: &mut Tx, todo: &str, receipt: &CheckReceipt) -> Decided<()> {
    if !is_news(tx, receipt) {
        return Ok(());
    }
    if receipt.passed {
        return record_pass(tx);
    }
    let mut failed = of(tx).map(|health| health.failed_todos.clone()).unwrap_or_default();
    if failed.len() >= FAILURES_BEFORE_REPAIR || failed.iter().any(|id| id == todo) {
        return Ok(());
    }
    failed.push(todo.to_owned());
    let repairs = if failed.len() == FAILURES_BEFORE_REPAIR { add_repair(tx, &failed)? } else { Vec::new() };
    update(tx, |health| {
        health.failed_todos = failed;
        health.repairs = repairs;
    });
    Ok(())
}

fn record_pass(tx: &mut Tx) -> Decided<()> {
    drop_repairs(tx, "the check passes")?;
    update(tx, |health| {
        health.has_passed = true;
        health.base_check = None;
        health.failed_todos.clear();
    });
    Ok(())
}

fn add_repair(tx: &mut Tx, failed: &[String]) -> Decided<Vec<String>> {
    let spec = TodoSpec {
        title: format!("Make the check {} pass", tx.goal().check),
        body: format!(
            "The check has never passed on {}, and {} have both failed it. All other work waits for this todo. Mend the \
             cause, and do not weaken the check.",
            branch::name(tx),
            failed.join(" and ")
        ),
        class: TodoClass::Blocker.into(),
        priority: Priority::P0.into(),
        writes: intent::permitted_writes(tx, Vec::new())?,
        ..TodoSpec::default()
    };
    let batch = Batch { reuse_twins: false, ..Batch::new(Actor::OWNER, "repair") };
    Ok(batch.add(tx, &[spec])?.ids)
}

/// A repair that an agent is at goes on as a plain todo, since its turn is being paid for.
fn drop_repairs(tx: &mut Tx, why: &str) -> Decided<()> {
    for id in repairs(tx).to_vec() {
        if tx.get::<Lease>(&id).is_none() && !tx.index.effects.has(&id) {
            let closing = lifecycle::closing(tx, Actor::OWNER, Outcome::Dropped, why);
            lifecycle::finish(tx, Actor::OWNER, &id, Closing { actor: "rota".into(), ..closing })?;
        }
    }
    branch::update(tx, |branch| branch.health.iter_mut().for_each(|health| health.repairs.clear()));
    Ok(())
}

/// After a plan is applied: a repair was for the check and the setup as they were.
pub fn follow_plan(tx: &mut Tx) -> Decided<()> {
    if of(tx).is_none() {
        drop_repairs(tx, "the check or the setup has changed")?;
        branch::update(tx, |branch| branch.health = None);
    }
    Ok(())
}

pub(super) fn follow_finished_repair(tx: &mut Tx, todo: &Todo) {
    if !repairs(tx).contains(&todo.id) {
        return;
    }
    let superseding = todo.closing.iter().filter(|closing| closing.outcome() == Outcome::Superseded);
    let successors: Vec<_> = superseding.flat_map(|closing| closing.successors.clone()).collect();
    branch::update(tx, |branch| {
        let health = branch.health.get_or_insert_default();
        health.repairs.retain(|id| *id != todo.id);
        health.repairs.extend(successors);
    });
}

pub fn repairs(state: &State) -> &[String] {
    branch::of(state).and_then(|branch| branch.health.as_ref()).map_or(&[], |health| &health.repairs)
}

/// The repair that the agent can start, or else a todo that a repair waits for.
pub fn select_repair<'s>(state: &'s State, seeker: Seeker, standings: &[Standing]) -> Option<&'s Arc<Todo>> {
    let mut pending: Vec<&str> = repairs(state).iter().rev().map(String::as_str).collect();
    let mut seen = foldhash::HashSet::default();
    while let Some(id) = pending.pop() {
        let Some(todo) = state.get::<Todo>(id).filter(|todo| seen.insert(todo.sequence)) else { continue };
        let is_startable =
            standings.contains(&state.index.standings.of(id)) && state.index.hold(&state.open, todo).is_none();
        if is_startable && matches!(seeker.misfit(state, todo), Ok(None)) {
            return Some(todo);
        }
        pending.extend(todo.after.iter().map(String::as_str));
        pending.extend(state.index.handoffs.of(id).map(|handoff| handoff.as_str()));
        pending.extend(todo.awaited().and_then(crate::kernel::resume::named_todo));
    }
    None
}
