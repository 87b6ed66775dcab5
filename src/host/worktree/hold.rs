//! One lease's hold on a todo's refs: its fence, its draft, and the move of the branch.
//!
//! A holder raises the fence, then has the daemon confirm its lease, and then moves the branch in a transaction that
//! verifies the fence. The next holder raises the fence before it reads the branch back, so what it reads is final.

use anyhow::Result;

use super::transaction::Transaction;
use super::{Branch, Draft, names};
use crate::proto::Fence;

/// A transaction fails only when another runner got in first, and each does so once.
const TRIES: usize = 5;

/// A later holder has raised the fence.
#[derive(Debug, thiserror::Error)]
#[error("the todo has passed to another holder")]
pub struct Fenced;

pub struct Hold {
    branch: Branch,
    epoch: u64,
    /// What the refs of this incarnation of the goal start with.
    refs: String,
    todo: String,
}

impl Hold {
    pub fn new(branch: &Branch, fence: &Fence) -> Self {
        let refs = branch.refs_of(fence.incarnation);
        Self { branch: branch.clone(), epoch: fence.epoch, refs, todo: names::private(&fence.todo) }
    }

    fn name(&self, kind: &str) -> String {
        format!("{}/{kind}/{}", self.refs, self.todo)
    }

    /// Each ref that matches: its name, its object, and the epoch in that.
    async fn fences(&self, pattern: &str) -> Result<Vec<(String, String, u64)>> {
        let listed = self.branch.git.call(["for-each-ref", "--format=%(refname) %(objectname) %(raw)", pattern]);
        let parse = |line: &str| {
            let mut words = line.split(' ');
            Some((words.next()?.to_owned(), words.next()?.to_owned(), words.next()?.parse().ok()?))
        };
        Ok(listed.text().await?.lines().filter_map(parse).collect())
    }

    /// Gives the fence's object. Fails with `Fenced` if it is already higher.
    pub async fn raise(&self) -> Result<String> {
        let (name, mut failure) = (self.name("fence"), Ok(()));
        for _ in 0..TRIES {
            let (_, old, epoch) = self.fences(&name).await?.pop().unwrap_or_default();
            if epoch >= self.epoch {
                return if epoch == self.epoch { Ok(old) } else { Err(Fenced.into()) };
            }
            let blob = self.branch.git.call(["hash-object", "-w", "--stdin"]).input(self.epoch.to_string());
            let new = blob.text().await?;
            failure = Transaction::default().update(&name, &new, &old).commit(&self.branch).await;
            if failure.is_ok() {
                return Ok(new);
            }
        }
        failure.and(Err(Fenced.into()))
    }

    /// Epochs start again in a goal that was deleted and made anew, so its old runners are fenced all together.
    pub async fn fence_earlier_goals(&self) -> Result<()> {
        for (name, object, _) in self.fences(&format!("{}/*/fence/*", self.branch.refs)).await? {
            if !name.starts_with(&self.refs) {
                let deleted = Transaction::default().delete(&name, &object).commit(&self.branch).await;
                if self.branch.git.resolve(&name).await?.is_some() {
                    deleted?;
                }
            }
        }
        Ok(())
    }

    /// The todo's draft.
    pub async fn load(&self) -> Result<Option<Draft>> {
        self.branch.draft_at(&self.name("work")).await
    }

    pub async fn save(&self, draft: &Draft) -> Result<()> {
        let mut saved = Ok(());
        for _ in 0..TRIES {
            let fenced = Transaction::default().verify(&self.name("fence"), &self.raise().await?);
            saved = fenced.set(&self.name("work"), &draft.commit).commit(&self.branch).await;
            if saved.is_ok() {
                break;
            }
        }
        saved
    }

    /// Saves what a turn that ended early left: as the draft if nobody has held the todo since, and else aside.
    pub async fn rescue(&self, draft: &Draft) -> Result<()> {
        if self.load().await?.is_some_and(|saved| saved.tree == draft.tree) {
            return Ok(());
        }
        let fence = self.fences(&self.name("fence")).await?.pop().filter(|(.., epoch)| *epoch == self.epoch);
        if let Some((name, object, _)) = fence {
            let saving = Transaction::default().verify(&name, &object).set(&self.name("work"), &draft.commit);
            if saving.commit(&self.branch).await.is_ok() {
                return Ok(());
            }
        }
        self.keep(draft).await.map(drop)
    }

    /// Sets a draft aside for good, and gives the ref.
    pub async fn keep(&self, draft: &Draft) -> Result<String> {
        let name = format!("{}/{:.12}", self.name("kept"), draft.tree);
        Transaction::default().set(&name, &draft.commit).commit(&self.branch).await?;
        Ok(name)
    }

    /// `fence` was raised before the lease was last confirmed. Whatever this returns, only a readback is sure.
    pub async fn land(&self, fence: &str, draft: &Draft) -> Result<()> {
        let moving = Transaction::default().update(&self.branch.full_name(), &draft.commit, &draft.base);
        let moving = moving.set(&format!("{}/landed", self.refs), &draft.commit);
        moving.verify(&self.name("fence"), fence).commit(&self.branch).await
    }

    /// For a todo that is done, whose draft is on the branch or changes nothing.
    pub async fn clear(&self) -> Result<()> {
        let mut clearing = Transaction::default().delete(&self.name("fence"), &self.raise().await?);
        let names = ["work", "given", "left"].map(|kind| self.name(kind));
        let listing = ["for-each-ref", "--format=%(refname) %(objectname)", &names[0], &names[1], &names[2]];
        for (name, object) in self.branch.git.call(listing).text().await?.lines().filter_map(|it| it.split_once(' ')) {
            clearing = clearing.delete(name, object);
        }
        clearing.commit(&self.branch).await
    }
}
