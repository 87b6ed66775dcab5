//! Finds what the sandbox refused in a command's output, and says which key of the plan grants it.
//!
//! The system tells nobody but the command. So this reads the paths in its error messages, and judges them by the policy.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::home::{users_home, users_path};
use super::{Enclosure, Policy, real_path};

/// The last is how Claude Code refuses its own file tools.
const DENIED: [&str; 5] =
    ["permission denied", "operation not permitted", "eacces", "eperm", "requested permissions to"];
/// What was not linked into the private home seems not to exist.
const MISSING: [&str; 2] = ["no such file", "enoent"];
const UNREACHABLE: [&str; 5] =
    ["network is unreachable", "enetunreach", "could not resolve host", "eai_again", "failure in name resolution"];

/// From the home directory. The owner is not advised to grant these.
const LOGINS: [&str; 12] = [
    ".ssh",
    ".gnupg",
    ".aws",
    ".azure",
    ".kube",
    ".docker",
    ".netrc",
    ".npmrc",
    ".pypirc",
    ".git-credentials",
    ".config/gh",
    ".config/gcloud",
];

const MOST_ADVICE: usize = 10;
const LONGEST_LINE_BYTES: usize = 64 << 10;

pub struct Refusals {
    policy: Policy,
    private_home: PathBuf,
    line: Vec<u8>,
    advice: BTreeSet<String>,
}

impl Refusals {
    pub fn of(enclosure: &Enclosure) -> Self {
        let policy = enclosure.policies.commands.clone();
        Self { policy, private_home: enclosure.home(), line: Vec::new(), advice: BTreeSet::new() }
    }

    pub fn hear(&mut self, bytes: &[u8]) {
        for part in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.line.extend(part.iter().take(LONGEST_LINE_BYTES - self.line.len()));
            if part.ends_with(b"\n") {
                self.read_line();
            }
        }
    }

    pub fn into_advice(mut self) -> Vec<String> {
        self.read_line();
        self.advice.into_iter().collect()
    }

    fn read_line(&mut self) {
        let text = String::from_utf8_lossy(&std::mem::take(&mut self.line)).into_owned();
        // An agent CLI's events hold its commands' output as JSON strings.
        for line in text.split("\\n") {
            if self.advice.len() < MOST_ADVICE {
                self.advice.extend(self.advice_for(line));
            }
        }
    }

    fn advice_for(&self, line: &str) -> Option<String> {
        let lowercase = line.to_ascii_lowercase();
        let says = |phrases: &[&str]| phrases.iter().any(|phrase| lowercase.contains(phrase));
        if says(&UNREACHABLE) && !self.policy.has_network() {
            return Some(
                "The sandbox refused the network. To grant it, remove `network = false` from the plan".to_owned(),
            );
        }
        let is_denied = says(&DENIED);
        if !is_denied && !says(&MISSING) {
            return None;
        }
        let words = line.split(|c: char| c.is_whitespace() || "'\"`‘’:,()\\".contains(c));
        let mut paths = words.filter(|word| word.starts_with('/')).map(Path::new);
        // A message starts with the program that prints it, and names what failed last.
        let path = paths.next_back()?;
        let is_write =
            ["creat", "touch", "remov", "writ", "mkdir", "chang"].iter().any(|verb| lowercase.contains(verb));
        match path.strip_prefix(&self.private_home).map(|usual| users_home().join(usual)) {
            Ok(users) if users.exists() || is_denied => self.advice_on(&users, is_write),
            Err(_) if is_denied => self.advice_on(path, is_write),
            _ => None,
        }
    }

    fn advice_on(&self, path: &Path, is_write: bool) -> Option<String> {
        let path = real_path(path);
        // A version manager tries to renew its shims after every install, and does without.
        if path.starts_with("/proc") || path.starts_with("/dev") || path.iter().any(|part| part == "shims") {
            return None;
        }
        let only_needs_reading = !is_write && path.exists() && !self.policy.may_read(&path);
        let key = if only_needs_reading { "readable" } else { "writable" };
        // Only what exists can be granted.
        let existing = path.ancestors().find(|above| above.exists())?;
        let granted = if existing == path { "it".to_owned() } else { format!("{existing:?}") };
        let grant = format!("add {granted} to the agent's `{key}` in the plan");

        let holds_hidden = self.policy.hide.iter().any(|hidden| hidden.starts_with(existing));
        let advice = if self.policy.may_write(&path) {
            holds_hidden
                .then(|| format!("Nothing can be created directly in {existing:?}, since Rota hides a part of it"))?
        } else if self.is_private(&path) {
            format!("It is kept from agents on purpose. Only if they may have all that it holds, {grant}")
        } else if existing == real_path("/tmp".as_ref()) {
            format!("Commands have $TMPDIR instead. If the work needs /tmp itself, {grant}")
        } else if self.policy.may_read(&path) {
            format!(
                "Commands may only read it, and should install into the workspace. If agents may change it, {grant}"
            )
        } else {
            format!("To grant it, {grant}")
        };
        Some(format!("The sandbox refused {path:?}. {advice}"))
    }

    /// Whether it is a login, or in Rota's data or another copy of the project.
    fn is_private(&self, path: &Path) -> bool {
        let home = real_path(&users_home());
        let hidden = self.policy.hide.iter().filter(|hidden| **hidden != home).cloned();
        hidden.chain(LOGINS.map(|login| real_path(&users_path(login)))).any(|private| path.starts_with(private))
    }
}
