//! `rota vision`: one agent's route through the goal, its evidence, and dreams about it.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::output::one_line;
use super::text::{self, Fields, section};
use super::{Common, Session, flags, route};
use crate::proto::*;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show the agent's vision, its stage and its last checkpoint
    Show,
    /// Change the fields that are named; an empty value clears one
    Set {
        #[command(flatten)]
        patch: Patch,
        /// Change nothing, and say why the vision still holds
        #[arg(long, value_name = "WHY", group = "patch", conflicts_with_all = FIELDS, conflicts_with = "file")]
        unchanged: Option<String>,
    },
    /// Print the agent's last twenty turns with their evidence, and the goal's reading
    Evidence,
    /// Suggest a patch to a vision that has a dreaming policy; nothing changes until it is approved
    Dream {
        /// Why the patch would be better
        reason: String,
        /// Whose vision it is for [default: the dreamer's]
        #[arg(long = "for", value_name = "AGENT")]
        for_agent: Option<String>,
        #[command(flatten)]
        patch: Patch,
    },
    /// Approve a dream, which opens a replan for its agent
    Approve { dream: String },
    /// Drop a dream
    Reject { dream: String },
}

const FIELDS: [&str; 9] =
    ["summary", "scope", "acceptance", "replan_trigger", "policy", "dreaming", "last_patch", "state", "closed_by"];

#[derive(clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("patch").args(FIELDS).arg("file").multiple(true).required(true))]
pub struct Patch {
    /// Its direction, and what success looks like
    #[arg(long, allow_hyphen_values = true)]
    summary: Option<String>,
    /// What it owns and must not own
    #[arg(long, allow_hyphen_values = true)]
    scope: Option<String>,
    /// When it is done
    #[arg(long, allow_hyphen_values = true)]
    acceptance: Option<String>,
    /// Why the present work is not enough
    #[arg(long, value_name = "WHY", allow_hyphen_values = true)]
    replan_trigger: Option<String>,
    /// Whether an open vision may wait on a monitor, or always needs more work
    #[arg(long, ignore_case = true, value_parser = flags::name::<AdvancementPolicy>())]
    policy: Option<AdvancementPolicy>,
    /// When dreams may be proposed, or off
    #[arg(long, value_name = "TEXT")]
    dreaming: Option<String>,
    /// What this patch changes
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    last_patch: Option<String>,
    /// vision_closed ends a stage; retired, superseded and no_followup end the lane; any other word is open
    #[arg(long)]
    state: Option<String>,
    /// The evidence, the reason or the successor that closes it
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    closed_by: Option<String>,
    /// A whole vision as JSON, or - for standard input. It replaces the present one
    #[arg(long, value_name = "PATH", conflicts_with_all = FIELDS)]
    file: Option<PathBuf>,
}

impl Patch {
    fn into_vision(self) -> Result<Vision> {
        if let Some(path) = &self.file {
            let packet = flags::json_file::<Vision>(path)
                .with_context(|| format!("cannot use the vision in {}", path.display()));
            return Ok(Vision { whole: true, ..packet? });
        }
        Ok(Vision {
            summary: self.summary,
            scope: self.scope,
            acceptance: self.acceptance,
            advancement_policy: self.policy.unwrap_or_default().into(),
            replan_trigger: self.replan_trigger,
            dreaming_policy: self.dreaming,
            last_patch: self.last_patch,
            state: self.state.unwrap_or_default(),
            closed_by: self.closed_by.unwrap_or_default(),
            ..Vision::default()
        })
    }
}

impl Command {
    pub async fn run(self, common: &Common) -> Result<()> {
        let session = Session::in_goal(common).await?;
        let (client, goal, agent, operation_id) = (&session.client, session.goal(), session.agent()?, session.op());
        match self {
            Self::Show => {
                let response = client.call(GetVisionRequest { goal, agent }).await?;
                session.show(&response, || describe(&response))
            }
            Self::Set { patch, unchanged } => {
                let patch = unchanged.is_none().then(|| patch.into_vision()).transpose()?;
                let unchanged_reason = unchanged.unwrap_or_default();
                let set = client.call(SetVisionRequest { goal, operation_id, agent, patch, unchanged_reason }).await?;
                session.show(&set, || set.vision.iter().map(describe).collect())
            }
            Self::Evidence => {
                let log = client.call(ReadEvidenceRequest { goal, agent }).await?;
                session.show(&log, || evidence(&log))
            }
            Self::Dream { reason: summary, for_agent, patch } => {
                let for_agent = for_agent.unwrap_or_default();
                let patch = Some(patch.into_vision()?);
                let request = ProposeDreamRequest { goal, operation_id, agent, for_agent, summary, patch };
                let proposed = client.call(request).await?;
                session.show(&proposed, || proposed.dream.iter().map(route::dream).collect())
            }
            Self::Approve { dream } => answer(&session, dream, true).await,
            Self::Reject { dream } => answer(&session, dream, false).await,
        }
    }
}

async fn answer(session: &Session, dream: String, approve: bool) -> Result<()> {
    let said = if approve { format!("Approved {dream}; a replan is owed.") } else { format!("Dropped {dream}.") };
    let (goal, operation_id, agent) = (session.goal(), session.op(), session.agent()?);
    session.show(&session.client.call(AnswerDreamRequest { goal, operation_id, agent, dream, approve }).await?, || said)
}

fn describe(response: &GetVisionResponse) -> String {
    let checkpoint = |last: &Checkpoint| one_line(&text::join(": ", [&text::words(last.decision()), &last.reason]));
    let standing = Fields::default()
        .add("agent", &response.agent)
        .add("stage", text::words(response.stage()))
        .each("budget", response.budget.as_ref().map(route::budget))
        .each("checkpoint", response.checkpoint.as_ref().map(checkpoint))
        .add("owes", text::when(response.checkpoint_missing, "a patch, or a reason why the vision is unchanged"))
        .add("waits for", &response.watching)
        .each("dream", response.dream.as_ref().map(route::dream))
        .to_string();
    text::join("\n\n", [standing, section("Vision", &response.vision.iter().map(route::vision).collect::<String>())])
}

fn evidence(log: &ReadEvidenceResponse) -> String {
    let entry = |entry: &EvidenceEntry| {
        let (kind, proof) = (text::words(entry.kind()), text::when(entry.verified, ", verified"));
        let headline = one_line(&format!("{} on {} ({kind}{proof}): {}", entry.turn, entry.work, entry.summary));
        text::join("\n  ", [headline, text::join(", ", entry.evidence.iter().map(text::evidence))])
    };
    let turns = [text::join("\n", log.entries.iter().map(entry)), text::when(log.entries.is_empty(), "No turns yet.")];
    text::join("\n\n", [turns.concat(), section("Reading", &route::reading(&log.reading))])
}
