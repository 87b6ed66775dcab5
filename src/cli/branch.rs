//! The goal's branch as its owner sees it: whether it still has the work, what agents will not see, and how to take it.

use std::path::Path;

use anyhow::Result;

use super::output::one_line;
use super::{Session, text, workplace};
use crate::host::identity;
use crate::host::workplace::{GoalBranch, Workplace};
use crate::host::worktree::{Branch, Survey};
use crate::proto::{GetStatusRequest, GetStatusResponse};

const SHOWN: usize = 10;

/// The goal's status, after its branch has been compared if it is on this machine. Nothing else would notice that work
/// has left the branch while no host runs.
pub async fn status(session: &Session, dir: &Path) -> Result<(GetStatusResponse, Option<GoalBranch>)> {
    let read = || session.client.call(GetStatusRequest { goal: session.goal() });
    let status = read().await?;
    let Some(known) = status.branch.clone() else { return Ok((status, None)) };
    if !identity::token(&session.client).await?.may_attest() {
        return Ok((status, None));
    }
    for dir in [std::path::absolute(dir)?, known.path.into()] {
        let workplace = Workplace { dir, ..workplace::here(session.common())? };
        if let Ok(Some(mut branch)) = GoalBranch::open(&session.client, &session.goal(), &workplace).await {
            branch.compare_without_creating().await?;
            let status = if branch.record().head == known.head { status } else { read().await? };
            return Ok((status, Some(branch)));
        }
    }
    Ok((status, None))
}

/// What the user's checkout has that agents in worktrees will not. The plan itself is none of their business.
pub async fn unseen_by_agents(branch: &Branch, plan: &Path) -> Result<String> {
    let repository = &branch.repository;
    let plan = plan.canonicalize()?;
    let mut files = repository.uncommitted().await?;
    files.retain(|file| repository.top.join(file) != plan && file != ".worktreeinclude");
    let named: Vec<_> = files.iter().take(SHOWN).map(|file| one_line(file)).collect();
    let uncommitted = format!(
        "Agents will not see your uncommitted changes to {}. To show them, commit them on {}.",
        text::some_of(&named, files.len() as u64),
        if branch.base.is_empty() { "your branch" } else { &branch.base },
    );
    let commits = branch.commits_only_in_checkout().await?;
    let unmerged = format!(
        "Agents will not see {} of your checkout that {name} lacks. To show them, stop the team and merge them into {name}.",
        text::count(commits, "commit"),
        name = branch.name,
    );
    Ok(text::join("\n", [text::when(!files.is_empty(), uncommitted), text::when(commits > 0, unmerged)]))
}

pub fn describe(Survey { name, new_commits, shares_history, unlanded, .. }: &Survey) -> String {
    let take = match new_commits {
        0 => format!("Your checkout has all that is on {name}."),
        new => {
            let commits = text::count(*new, "commit");
            let (since, flag) = if *shares_history { ("..", "") } else { ("", "--allow-unrelated-histories ") };
            format!(
                "{name} has {commits} that your checkout lacks.\nReview: git log -p {since}{name}\nTake:   git merge {flag}{name}"
            )
        }
    };
    let shown = unlanded.iter().take(SHOWN).map(|name| format!("git show {name}"));
    let more = unlanded.len().saturating_sub(SHOWN);
    let more = text::when(more > 0, format_args!("and {more} more: git for-each-ref refs/rota"));
    let unlanded = text::section("Drafts that did not land", &text::join("\n", shown.chain([more])));
    text::join("\n\n", [text::section("Result", &take), unlanded])
}
