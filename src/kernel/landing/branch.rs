//! Which repository a goal is tied to, and the names of its branch and its base.

use super::{lost, submission};
use crate::kernel::input::{Path, Problems};
use crate::kernel::limits::{ID_CHARS, OUTPUT_CHARS, REF_CHARS};
use crate::kernel::refusal::refuse;
use crate::kernel::{Decided, Id, State, Tx, write_scope};
use crate::proto::{Branch, Checkout, EventKind, Goal, Submission};

/// Rota moves only branches with this prefix, so no plan can make it move one of the user's own.
const NAME_PREFIX: &str = "rota/";

/// As it is stored, with the default names. [`named`] has those that are in force.
pub fn of(state: &State) -> Option<&Branch> {
    state.get::<Branch>("").map(|branch| &**branch)
}

/// With the names that the plan gives, in place of the defaults.
pub fn named(state: &State) -> Option<Branch> {
    let mut branch = of(state)?.clone();
    branch.name = name(state).to_owned();
    if let Some(policy) = state.goal().landing.as_ref().filter(|policy| !policy.base.is_empty()) {
        branch.base = policy.base.clone();
    }
    Some(branch)
}

/// Empty if the goal has no branch.
pub fn name(state: &State) -> &str {
    match (of(state), &state.goal().landing) {
        (None, _) => "",
        (Some(_), Some(policy)) if !policy.branch.is_empty() => &policy.branch,
        (Some(branch), _) => &branch.name,
    }
}

pub fn update(tx: &mut Tx, change: impl FnOnce(&mut Branch)) {
    let Some(mut branch) = of(tx).cloned() else { return };
    change(&mut branch);
    if of(tx) != Some(&branch) {
        tx.put::<Branch>("", branch);
    }
}

pub fn validate_settings(problems: &mut Problems, at: Path, goal: &Goal) {
    problems.text(at.field("setup"), &goal.setup, OUTPUT_CHARS);
    problems.each(at.field("caches"), &goal.caches, |problems, at, path| {
        problems.text(at, path, REF_CHARS);
        let names_a_part = path.split('/').any(|part| !matches!(part, "" | "."));
        if let Some(problem) = write_scope::problem(path) {
            problems.add(at, problem);
        } else if !write_scope::is_plain(path) || !names_a_part {
            problems.add(at, "must name one file or directory inside the workspace, with no glob");
        }
    });
    let Some(policy) = &goal.landing else { return };
    let at = at.field("landing");
    problems.text(at.field("base"), &policy.base, REF_CHARS);
    match policy.branch.strip_prefix(NAME_PREFIX) {
        Some(rest) => problems.id(at.field("branch"), rest),
        None if policy.branch.is_empty() => {}
        None => problems.add(at.field("branch"), format_args!("must start with {NAME_PREFIX}")),
    }
}

pub fn validate_checkout(problems: &mut Problems, checkout: &Checkout) {
    let at = Path::Root("checkout");
    problems.required(at.field("repository"), &checkout.repository, ID_CHARS);
    problems.required(at.field("path"), &checkout.path, OUTPUT_CHARS);
    problems.text(at.field("prefix"), &checkout.prefix, OUTPUT_CHARS);
    problems.text(at.field("current_branch"), &checkout.current_branch, REF_CHARS);
    problems.text(at.field("default_branch"), &checkout.default_branch, REF_CHARS);
    if !checkout.default_branch.starts_with(NAME_PREFIX) {
        problems.add(at.field("default_branch"), format_args!("must start with {NAME_PREFIX}"));
    }
}

pub fn check_repository(state: &State, repository: &str) -> Decided<()> {
    let Some(branch) = of(state).filter(|branch| branch.repository != repository) else { return Ok(()) };
    let goal = &state.goal().id;
    refuse!(
        WrongRepository,
        "goal {goal} belongs to the repository at {}, and this is another. Work on it there, or give this project's plan \
         another `id`. If that repository is gone, `rota goal stop {goal}` and `rota goal delete {goal}` free the name",
        branch.path
    )
}

/// Gives the goal a branch in this repository, unless it has one.
pub fn tie(tx: &mut Tx, checkout: &Checkout) -> Decided<()> {
    check_repository(tx, &checkout.repository)?;
    if of(tx).is_some() {
        return Ok(());
    }
    let branch = Branch {
        name: checkout.default_branch.clone(),
        base: checkout.current_branch.clone(),
        repository: checkout.repository.clone(),
        path: checkout.path.clone(),
        prefix: checkout.prefix.clone(),
        ..Branch::default()
    };
    tx.put::<Branch>("", branch);
    let news = format!("work lands on {}", name(tx));
    tx.log(EventKind::BranchChanged, "").saying(news);
    Ok(())
}

pub fn untie(tx: &mut Tx) -> Decided<()> {
    if of(tx).is_none() {
        return Ok(());
    }
    let submitted: Vec<Id> = tx.all::<Submission>().into_iter().map(|(todo, _)| todo.clone()).collect();
    for todo in submitted {
        submission::check_not_moving(tx, &todo)?;
        submission::remove(tx, &todo);
    }
    lost::close_question(tx, "the goal no longer has a branch")?;
    tx.remove::<Branch>("");
    tx.log(EventKind::BranchChanged, "").saying("work no longer lands on a branch");
    Ok(())
}
