//! Every limit, and every default that a goal's policy can change.

use crate::proto::{Duration, Policy};
// Only runners see the `ttl` of a plan, so its reader needs these too.
pub use crate::proto::{MAX_TTL, MIN_TTL};

pub const ID_CHARS: usize = 128;
pub const TITLE_CHARS: usize = 500;
pub const BODY_BYTES: usize = 64 << 10;
/// A longer body is stored apart from its todo.
pub const INLINE_BODY_BYTES: usize = 512;
pub const OBJECTIVE_CHARS: usize = 4_000;
/// A summary, next step, reason or note.
pub const SUMMARY_CHARS: usize = 2_000;
/// A check's command or output, or an effect's payload.
pub const OUTPUT_CHARS: usize = 4_096;
/// A path, an evidence reference, an anchor or a result hash.
pub const REF_CHARS: usize = 1_024;
/// Any list in a todo or a result, but `after`.
pub const LIST_ITEMS: usize = 100;
pub const HIGHEST_TIER: u32 = 9;
pub const CHECKS: usize = 1_000;
pub const OPEN_TODOS: usize = 100_000;
pub const AGENTS: usize = 10_000;
pub const RUNNER_TOKENS_PER_AGENT: usize = 4;
pub const BROWSER_TOKENS_PER_ISSUER: usize = 32;
pub const RANKED_TODOS: usize = 20;
pub const EVENTS_PER_ENTRY: usize = 1_000;
pub const BRIEF_BYTES: usize = 16 << 10;
pub const OPEN_REQUESTS_PER_SENDER: usize = 100;
pub const REPLIES: usize = 16;
pub const REQUEST_REVISIONS: u32 = 8;
pub const RESERVATIONS: u32 = 16;
pub const AMENDMENT_BYTES: usize = 128 << 10;
pub const OPEN_PROPOSALS: usize = 100;
/// How many todos one may use, directly or not, and how many steps away.
pub const CHAIN_TODOS: usize = 64;
pub const CHAIN_DEPTH: usize = 16;
pub const VISION_CHARS: u32 = 1_200;
pub const VIOLATIONS: usize = 25;

pub const DEFAULT_PAGE: usize = 100;
pub const MAX_PAGE: usize = 1_000;

pub const MANUAL_TTL: Duration = Duration::from_mins(45);
pub const RENEWED_TTL: Duration = Duration::from_secs(60);
pub const SIGN_IN_TTL: Duration = Duration::from_mins(10);
pub const BROWSER_TTL: Duration = Duration::from_hours(7 * 24);
pub const OUTAGE_GRACE: Duration = Duration::from_secs(30);
/// The longest delay, cadence, window or timeout.
pub const MAX_SPAN: Duration = Duration::from_hours(24 * 366 * 10);

/// Compaction keeps turns and receipts for at least this long, and the log too unless it is told otherwise.
pub const RECEIPT_LIFE: Duration = Duration::from_hours(7 * 24);
/// An export or import whose client moves no data for this long is given up.
pub const BACKUP_SILENCE: Duration = Duration::from_secs(60);

/// A provider or a connection that says nothing for this long is unreachable.
pub const SILENCE: Duration = Duration::from_secs(15);
pub const REPORTS_PER_AGENT: usize = 8;
/// A presence report's own words.
pub const DETAIL_CHARS: usize = 200;
pub const DEFAULT_WAIT: Duration = Duration::from_secs(60);
pub const MAX_WAIT: Duration = Duration::from_hours(1);
pub const DEFAULT_TAIL_BYTES: u32 = 4 << 10;
pub const MAX_TAIL_BYTES: u32 = 64 << 10;

pub const DEFAULT_TURNS: u64 = 1_440;
pub const DEFAULT_WINDOW: Duration = Duration::from_hours(24);
pub const MAX_TOKENS: u64 = 1 << 50;
pub const MAX_COST_USD: f64 = 1e9;

/// A goal's policy with its defaults filled in.
#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub turn_timeout: Duration,
    pub check_timeout: Duration,
    pub retry_delay: Duration,
    pub claim_timeout: Duration,
    pub hint_retry_delay: Duration,
    pub stalled_turns: u32,
    pub todo_turns: u32,
    pub abandoned_turns: u32,
    pub replan_turns: u32,
    pub vision_chars: usize,
}

impl From<Policy> for Settings {
    fn from(policy: Policy) -> Self {
        Self {
            turn_timeout: policy.turn_timeout.unwrap_or(Duration::from_mins(60)),
            check_timeout: policy.check_timeout.unwrap_or(Duration::from_mins(30)),
            retry_delay: policy.retry_delay.unwrap_or(Duration::from_secs(5)),
            claim_timeout: policy.claim_timeout.unwrap_or(Duration::from_mins(30)),
            hint_retry_delay: policy.hint_retry_delay.unwrap_or(Duration::from_secs(10)),
            stalled_turns: policy.stalled_turns.unwrap_or(2),
            todo_turns: policy.todo_turns.unwrap_or(20),
            abandoned_turns: policy.abandoned_turns.unwrap_or(5),
            replan_turns: policy.replan_turns.unwrap_or(20),
            vision_chars: policy.vision_chars.unwrap_or(VISION_CHARS) as usize,
        }
    }
}

/// `first`, doubled `times` times but at most `most` times.
pub fn doubled(first: Duration, times: u32, most: u32) -> Duration {
    first * (1 << times.min(most))
}
