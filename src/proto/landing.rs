//! How landings show in effects and evidence, which the daemon and its hosts must read alike.

use super::{Branch, Closing, Effect, Evidence, EvidenceKind};

const LANDING_PREFIX: &str = "land:";

impl Effect {
    pub fn landing_ref(commit: &str) -> String {
        format!("{LANDING_PREFIX}{commit}")
    }

    /// The commit that it moves the branch to, if it is a landing.
    pub fn landing(&self) -> Option<&str> {
        self.r#ref.strip_prefix(LANDING_PREFIX)
    }
}

impl Branch {
    /// The name of the goal's check, if it has failed on the branch and has never passed.
    pub fn failing_check(&self) -> Option<&str> {
        let health = self.health.as_ref().filter(|health| !health.has_passed && health.base_check.is_some())?;
        Some(&health.check.as_ref()?.name)
    }
}

impl Evidence {
    pub fn commit(id: &str) -> Self {
        Self { kind: EvidenceKind::Commit.into(), r#ref: id.to_owned(), ..Self::default() }
    }

    fn is_attested_commit(&self) -> bool {
        self.attested && self.kind() == EvidenceKind::Commit
    }
}

impl Closing {
    /// The commit that holds the todo's work: the first that a host attested.
    pub fn landed_commit(&self) -> Option<&str> {
        self.evidence.iter().find(|item| item.is_attested_commit()).map(|item| item.r#ref.as_str())
    }

    pub(crate) fn set_landed_commit(&mut self, commit: &str) {
        if let Some(item) = self.evidence.iter_mut().find(|item| item.is_attested_commit()) {
            item.r#ref = commit.to_owned();
        }
    }
}

/// Names paths in a sentence.
pub fn some_of(paths: &[impl AsRef<str>]) -> String {
    const NAMED: usize = 10;
    let named: Vec<_> = paths.iter().take(NAMED).map(|path| format!("{:?}", path.as_ref())).collect();
    match paths.len() - named.len() {
        0 => named.join(", "),
        more => format!("{} and {more} more", named.join(", ")),
    }
}
