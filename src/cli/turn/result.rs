//! A turn's result, from flags or from a file.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::planning::PlanningFlags;
use crate::cli::flags;
use crate::cli::todo::{Proof, titled};
use crate::proto::*;

#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("result").args(["kind", "file"]))]
#[command(group = clap::ArgGroup::new("details").multiple(true).requires("result").args([
    "summary", "next_step", "evidence", "successors", "no_followup", "no_change", "until", "question", "hash", "tokens", "cost",
]))]
pub struct ResultFlags {
    /// How the turn went
    #[arg(long, ignore_case = true, requires = "summary", value_parser = flags::name::<ResultKind>())]
    kind: Option<ResultKind>,
    /// The whole result as JSON, or - for standard input; other flags add to it
    #[arg(long, value_name = "PATH")]
    file: Option<PathBuf>,
    /// What happened
    #[arg(long, allow_hyphen_values = true)]
    summary: Option<String>,
    /// What the next turn should do
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    next_step: Option<String>,
    #[command(flatten)]
    proof: Proof,
    /// For deferred: a duration, a time, todo:ID, monitor:ID or signal:NAME
    #[arg(long, visible_alias = "for", alias = "resume-when", value_name = "WHEN", value_parser = flags::condition)]
    until: Option<ResumeCondition>,
    /// For needs_user: what to ask [default: the summary]
    #[arg(long, allow_hyphen_values = true)]
    question: Option<String>,
    /// For observed: a hash of what was seen
    #[arg(long)]
    hash: Option<String>,
    /// For observed: what was seen matters, if the hash is new
    #[arg(long, requires = "hash")]
    material: bool,
    /// Tokens that the turn used
    #[arg(long, value_name = "N")]
    tokens: Option<u64>,
    /// Dollars that the turn cost
    #[arg(long, value_name = "USD", value_parser = flags::dollars)]
    cost: Option<f64>,
    #[command(flatten)]
    planning: PlanningFlags,
}

impl ResultFlags {
    /// `None` if no result was given.
    pub fn into_result(self) -> Result<Option<TurnResult>> {
        let mut result = match (self.kind, &self.file) {
            (Some(kind), _) => TurnResult { kind: kind.into(), ..TurnResult::default() },
            (_, Some(path)) => {
                flags::json_file(path).with_context(|| format!("cannot use the result in {}", path.display()))?
            }
            _ => return Ok(None),
        };
        result.summary = self.summary.unwrap_or(result.summary);
        result.next_step = self.next_step.unwrap_or(result.next_step);
        result.no_followup = self.proof.no_followup.unwrap_or(result.no_followup);
        result.no_change = self.proof.no_change.unwrap_or(result.no_change);
        result.question = self.question.unwrap_or(result.question);
        result.resume_when = self.until.or(result.resume_when);
        result.evidence.extend(self.proof.evidence);
        result.successors.extend(titled(self.proof.successors));
        self.planning.add_to(&mut result);
        if let Some(result_hash) = self.hash {
            result.observation = Some(Observation { result_hash, material: self.material });
        }
        if let Some(tokens) = self.tokens {
            result.usage.get_or_insert_default().tokens = tokens;
        }
        if let Some(cost_usd) = self.cost {
            result.usage.get_or_insert_default().cost_usd = cost_usd;
        }
        Ok(Some(result))
    }
}
