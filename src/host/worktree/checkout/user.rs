//! Which turn works in a checkout. Only one may, since nothing would tell the edits of two apart.

use anyhow::Result;

use crate::host::worktree::transaction::Transaction;
use crate::host::worktree::{Branch, names};

/// The last turn that began in this checkout, as it was when it was read.
pub struct CheckoutUser<'a> {
    branch: &'a Branch,
    name: String,
    /// Empty if there was none.
    object: String,
    pub turn: Option<String>,
}

impl<'a> CheckoutUser<'a> {
    pub async fn read(branch: &'a Branch, incarnation: u64) -> Result<Self> {
        let checkout = names::hash(branch.repository.top.as_os_str().as_encoded_bytes());
        let name = format!("{}/checkout/{checkout}", branch.refs_of(incarnation));
        let listed = branch.git.call(["for-each-ref", "--format=%(objectname) %(raw)", &name]).text().await?;
        let found = listed.split_once(' ');
        let object = found.map_or("", |(object, _)| object).to_owned();
        Ok(Self { branch, name, object, turn: found.map(|(_, turn)| turn.to_owned()) })
    }

    /// False if another turn was first.
    pub async fn replace_with(self, turn: &str) -> Result<bool> {
        let git = &self.branch.git;
        let blob = git.call(["hash-object", "-w", "--stdin"]).input(turn.to_owned()).text().await?;
        match Transaction::default().update(&self.name, &blob, &self.object).commit(self.branch).await {
            Ok(()) => Ok(true),
            Err(_) if git.resolve(&self.name).await?.unwrap_or_default() != self.object => Ok(false),
            Err(error) => Err(error),
        }
    }
}
