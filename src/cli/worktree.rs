//! Whether turns run in git worktrees, and how to take what they landed.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Common, text};
use crate::host::worktree::{Branch, Survey, Worktrees, in_repository};
use crate::plan::Workplace;

const SHOWN_REFS: usize = 10;

#[derive(clap::Args)]
pub struct WorktreeArgs {
    /// Run each turn in a git worktree, and land its work on the branch rota/GOAL
    #[arg(long)]
    worktree: bool,
    /// Run in this directory, even where worktrees are the default
    #[arg(long, conflicts_with_all = ["worktree", "setup"])]
    no_worktree: bool,
    /// A shell command that prepares each new worktree
    #[arg(long, value_name = "COMMAND")]
    setup: Option<String>,
}

impl WorktreeArgs {
    /// As they were typed.
    pub fn flags(&self) -> impl Iterator<Item = String> {
        let switches = [self.worktree.then_some("--worktree"), self.no_worktree.then_some("--no-worktree")];
        switches
            .into_iter()
            .flatten()
            .map(str::to_owned)
            .chain(self.setup.as_ref().map(|setup| format!("--setup={setup}")))
    }
}

impl From<WorktreeArgs> for Workplace {
    fn from(WorktreeArgs { worktree, no_worktree, setup }: WorktreeArgs) -> Self {
        Self { worktree: (worktree || no_worktree).then_some(worktree), setup }
    }
}

/// Unless the owner says, a coding agent in a repository gets worktrees, and so does any agent that is given a setup.
pub async fn open(
    common: &Common,
    goal: &str,
    dir: &Path,
    workplace: Workplace,
    is_coder: bool,
) -> Result<Option<Worktrees>> {
    let Workplace { worktree, setup } = workplace;
    if !worktree.unwrap_or_else(|| setup.is_some() || is_coder && in_repository(dir)) {
        return Ok(None);
    }
    // Beside the data directory, which a sandbox hides; and outside the repository, where tools would find its files.
    let mut home = common.data_dir()?.path().components().collect::<PathBuf>().into_os_string();
    home.push("-worktrees");
    Ok(Some(Worktrees::open(dir, goal, home.as_ref(), setup).await?))
}

/// The goal's branch, if `dir` is in a repository that has it.
pub async fn survey(dir: &Path, goal: &str) -> Option<Survey> {
    let dir = std::path::absolute(dir).ok().filter(|dir| in_repository(dir))?;
    Branch::find(&dir, goal).await.ok()?.survey().await.ok()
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
    let shown = unlanded.iter().take(SHOWN_REFS).map(|name| format!("git show {name}"));
    let more = unlanded.len().saturating_sub(SHOWN_REFS);
    let more = text::when(more > 0, format_args!("and {more} more: git for-each-ref refs/rota"));
    let unlanded = text::section("Drafts that did not land", &text::join("\n", shown.chain([more])));
    text::join("\n\n", [text::section("Result", &take), unlanded])
}
