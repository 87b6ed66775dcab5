use anyhow::Result;

use super::text::{self, Fields};
use super::{Common, Session, flags};
use crate::proto::*;

const FINDINGS: [EffectState; 3] = [EffectState::Committed, EffectState::Absent, EffectState::Unknown];

#[derive(clap::Subcommand)]
pub enum Command {
    /// Announce something that must not happen twice, before doing it
    Prepare {
        /// The same name on every attempt
        #[arg(value_name = "REF")]
        reference: String,
        /// The leased todo that it is for
        #[arg(long, env = "ROTA_TODO")]
        todo: String,
        /// The lease's epoch
        #[arg(long, value_name = "N", env = "ROTA_EPOCH")]
        epoch: u64,
        /// The check that reads it back: exit 0 is committed, 1 is absent
        #[arg(long, value_name = "CHECK")]
        readback: Option<String>,
    },
    /// Record whether it happened
    Resolve {
        #[arg(value_name = "REF")]
        reference: String,
        /// What reading it back found
        #[arg(long, ignore_case = true, value_parser = flags::name_among(FINDINGS))]
        state: EffectState,
        /// What it returned, for later attempts to reuse
        #[arg(long, allow_hyphen_values = true)]
        payload: Option<String>,
        /// The present lease on its todo; the owner needs none
        #[arg(long, value_name = "N", env = "ROTA_EPOCH")]
        epoch: Option<u64>,
    },
    /// Show what is known of it
    Show {
        #[arg(value_name = "REF")]
        reference: String,
    },
}

impl Command {
    pub async fn run(self, common: &Common) -> Result<()> {
        let session = Session::in_goal(common).await?;
        let (client, goal, operation_id) = (&session.client, session.goal(), session.op());
        match self {
            Self::Prepare { reference, todo, epoch, readback } => {
                let (fence, readback) = (Some(Fence { todo, epoch, incarnation: 0 }), readback.unwrap_or_default());
                let request = PrepareEffectRequest {
                    goal,
                    operation_id,
                    fence,
                    r#ref: reference,
                    readback,
                    host_reads_back: false,
                };
                let response = client.call(request).await?;
                session.show(&response, || response.effect.iter().map(describe).collect())
            }
            Self::Resolve { reference, state, payload, epoch } => {
                let (state, payload, epoch) = (state.into(), payload.unwrap_or_default(), epoch.unwrap_or(0));
                let request = ResolveEffectRequest { goal, operation_id, r#ref: reference, state, payload, epoch };
                let response = client.call(request).await?;
                session.show(&response, || response.effect.iter().map(describe).collect())
            }
            Self::Show { reference } => {
                let response = client.call(GetEffectRequest { goal, r#ref: reference }).await?;
                session.show(&response, || response.effect.iter().map(describe).collect())
            }
        }
    }
}

fn describe(effect: &Effect) -> String {
    Fields::default()
        .add("effect", &effect.r#ref)
        .add("state", text::words(effect.state()))
        .add("todo", &effect.todo)
        .each("prepared", effect.prepared_at.map(|time| format!("{}, at epoch {}", text::moment(time), effect.epoch)))
        .each("readback", effect.readback.as_ref().map(text::check))
        .each("readback", effect.host_reads_back.then_some("by the next runner of its todo"))
        .add("payload", &effect.payload)
        .to_string()
}
