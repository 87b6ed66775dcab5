//! Every RPC, error reason and limit can be looked up. The keys of a plan are tested beside its reader.

use prost_reflect::DescriptorPool;
use rota::kernel::{Refusal, limits};
use rota::proto::{DESCRIPTORS, Duration, MAX_REQUEST_BYTES, Reason, ShortName};

use super::{pages, read};

/// The row of a table in the API's page that starts with this text.
fn row(start: &str) -> String {
    let page = read("docs/api.md");
    let found = page.lines().find(|line| line.strip_prefix("| ").is_some_and(|cells| cells.starts_with(start)));
    found.unwrap_or_else(|| panic!("docs/api.md has no row for {start}")).to_owned()
}

#[test]
fn every_rpc_is_listed_under_its_service_and_described_in_its_proto() {
    for service in DescriptorPool::decode(DESCRIPTORS).unwrap().services() {
        let (row, file) = (row(&format!("[`{}`]", service.name())), service.parent_file());
        assert!(row.contains(&format!("(../proto/{})", file.name())), "{row}");
        let places = &file.file_descriptor_proto().source_code_info.as_ref().unwrap().location;
        for method in service.methods() {
            assert!(row.contains(&format!("`{}`", method.name())), "docs/api.md lacks {}", method.name());
            let comment = places.iter().find(|place| place.path == method.path()).unwrap().leading_comments();
            assert!(!comment.is_empty(), "{} has no comment", method.name());
        }
    }
}

#[test]
fn every_reason_has_a_row_with_its_status() {
    for reason in Reason::values() {
        let row = row(&format!("`{}`", reason.short_name().to_uppercase()));
        let status = format!("{:?}", tonic::Status::from(Refusal::new(reason, "")).code());
        assert_eq!(row.split('`').nth(3).unwrap().replace('_', ""), status.to_uppercase(), "{row}");
    }
}

/// The ways in which the manual may write a value.
trait Worded {
    fn wordings(self) -> Vec<String>;
}

fn grouped(number: u64) -> String {
    if number < 1000 { number.to_string() } else { format!("{},{:03}", grouped(number / 1000), number % 1000) }
}

impl Worded for u64 {
    fn wordings(self) -> Vec<String> {
        let units = [(1 << 10, " KB"), (1 << 10, " KiB"), (1 << 20, " MiB"), (1 << 30, " GiB"), (1, "")];
        let whole = units.into_iter().filter(|(size, _)| self.is_multiple_of(*size));
        whole.map(|(size, unit)| grouped(self / size) + unit).collect()
    }
}

impl Worded for Duration {
    fn wordings(self) -> Vec<String> {
        let units = [(1, "second"), (1, "s"), (60, "minute"), (3_600, "hour"), (86_400, "day")];
        let whole = units.into_iter().filter(|(size, _)| self.seconds % size == 0);
        whole.map(|(size, unit)| format!("{} {unit}", grouped((self.seconds / size) as u64))).collect()
    }
}

macro_rules! limits {
    ($($name:ident $(as $number:ty)?: $row:literal,)*) => {
        [$((stringify!($name), $row, (limits::$name $(as $number)?).wordings())),*]
    };
}

/// They change how something is kept, and no caller can tell.
const INTERNAL: &[&str] = &["INLINE_BODY_BYTES"];

#[test]
fn every_limit_and_default_has_a_row_with_its_value() {
    let listed = limits! {
        ID_CHARS as u64: "An id",
        TITLE_CHARS as u64: "A title",
        BODY_BYTES as u64: "A body",
        OBJECTIVE_CHARS as u64: "An objective",
        SUMMARY_CHARS as u64: "A summary",
        OUTPUT_CHARS as u64: "A check's command",
        REF_CHARS as u64: "A path",
        LIST_ITEMS as u64: "A list",
        HIGHEST_TIER as u64: "A tier",
        CHECKS as u64: "In a goal",
        OPEN_TODOS as u64: "In a goal",
        AGENTS as u64: "In a goal",
        OPEN_PROPOSALS as u64: "In a goal",
        RUNNER_TOKENS_PER_AGENT as u64: "A runner's tokens",
        BROWSER_TOKENS_PER_ISSUER as u64: "A browser's token",
        BROWSER_TTL: "A browser's token",
        SIGN_IN_TTL: "A browser's token",
        RANKED_TODOS as u64: "The ranking",
        EVENTS_PER_ENTRY as u64: "An entry of the log",
        BRIEF_BYTES as u64: "A request's brief",
        OPEN_REQUESTS_PER_SENDER as u64: "A request's brief",
        REQUEST_REVISIONS as u64: "A request's brief",
        REPLIES as u64: "What follows a request",
        RESERVATIONS as u64: "What follows a request",
        AMENDMENT_BYTES as u64: "An amendment",
        CHAIN_TODOS as u64: "A chain",
        CHAIN_DEPTH as u64: "A chain",
        VISION_CHARS as u64: "A vision",
        VIOLATIONS as u64: "A refusal",
        DEFAULT_PAGE as u64: "A page",
        MAX_PAGE as u64: "A page",
        MIN_TTL: "A lease's TTL",
        MAX_TTL: "A lease's TTL",
        MANUAL_TTL: "A lease's TTL",
        RENEWED_TTL: "A lease's TTL",
        OUTAGE_GRACE: "A lease's grace",
        MAX_SPAN: "A delay",
        RECEIPT_LIFE: "Receipts",
        BACKUP_SILENCE: "Silence",
        SILENCE: "Silence",
        REPORTS_PER_AGENT as u64: "Reports of presence",
        DETAIL_CHARS as u64: "Reports of presence",
        DEFAULT_WAIT: "A wait",
        MAX_WAIT: "A wait",
        DEFAULT_TAIL_BYTES as u64: "A peer's output",
        MAX_TAIL_BYTES as u64: "A peer's output",
        DEFAULT_TURNS: "A goal's turns",
        DEFAULT_WINDOW: "A goal's turns",
        MAX_TOKENS: "A turn's usage",
        MAX_COST_USD as u64: "A turn's usage",
    };
    let request = ("", "A request |", (MAX_REQUEST_BYTES as u64).wordings());
    for (_, start, wordings) in listed.iter().chain([&request]) {
        let row = row(start);
        let goes_on = |rest: &str| rest.trim_start_matches(',').starts_with(|next: char| next.is_ascii_digit());
        let has = |wording: &String| row.split(&format!(" {wording}")).skip(1).any(|rest| !goes_on(rest));
        assert!(wordings.iter().any(has), "{row} lacks one of {wordings:?}");
    }
    for line in read("src/kernel/limits.rs").lines() {
        if let Some((name, _)) = line.strip_prefix("pub const ").and_then(|rest| rest.split_once(':')) {
            let is_listed = listed.iter().any(|(listed, ..)| *listed == name) || INTERNAL.contains(&name);
            assert!(is_listed, "give {name} a row in docs/api.md, and a line in this test");
        }
    }
}

#[test]
fn every_link_between_pages_leads_somewhere() {
    let anchor = |heading: &str| {
        let kept = heading.chars().filter(|one| one.is_alphanumeric() || " -_".contains(*one));
        kept.collect::<String>().trim().to_lowercase().replace(' ', "-")
    };
    for page in pages().into_iter().chain(["python", "typescript"].map(|name| format!("clients/{name}/README.md"))) {
        let (text, dir) = (read(&page), page.trim_end_matches(|one| one != '/'));
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.contains("://")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let path = if file.is_empty() { page.clone() } else { format!("{dir}{file}") };
            assert!(std::path::Path::new(super::ROOT).join(&path).exists(), "{page} links to {link}");
            let has_anchor = || read(&path).lines().any(|line| line.starts_with('#') && anchor(line) == wanted);
            assert!(wanted.is_empty() || has_anchor(), "{page} links to {link}");
        }
    }
}
