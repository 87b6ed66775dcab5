//! What a model reads back. Whatever others wrote is inside JSON, where it cannot pass for the server's own words.

use anyhow::Result;
use serde_json::{Value, json};

use crate::client;
use crate::proto::{self, Reason};

/// Our words, then the message on a line of its own.
pub fn show(words: &str, message: &impl prost::Name) -> Result<String> {
    Ok(format!("{words}\n{}", proto::json::to_json(message)?))
}

/// A tool error: what went wrong, and how to repair it.
pub fn explain(error: &anyhow::Error) -> String {
    if let Some(bad) = error.downcast_ref::<proto::json::Error>() {
        return explain(&client::Error::new(Reason::Invalid, bad.to_string()).into());
    }
    let Some(refusal) = error.downcast_ref::<client::Error>() else { return format!("{error:#}") };
    let mut facts = json!({"message": refusal.message});
    if !refusal.violations.is_empty() {
        facts["fields"] = refusal.violations.iter().map(|bad| json!([bad.field, bad.description])).collect::<Value>();
    }
    format!("{}. {}\n{facts}", refusal.reason.code(), advice(refusal.reason))
}

fn advice(reason: Reason) -> &'static str {
    match reason {
        Reason::Unavailable => "Rota cannot be reached. Call again, and tell the user if that fails too.",
        Reason::Unauthenticated | Reason::CostUnknown | Reason::WrongRepository | Reason::NotLanded => {
            "Only the user can put this right. Tell them."
        }
        Reason::Forbidden => "An agent may not do this. Go on without it, or ask the user.",
        Reason::StaleEpoch | Reason::TurnSettled => "Your turn has ended. Stop that work, and call next_turn.",
        Reason::TurnOpen => "Another process holds this agent's turn. If it has died, call again in a minute.",
        Reason::SourceInvalid | Reason::EffectUnknown => {
            "That work cannot go on yet. Tell the user, and call next_turn."
        }
        Reason::ReceiptMissing => {
            "The check changed, or this server's token may not attest it. Settle again, or else as progress."
        }
        _ => "Nothing changed, and any turn of yours is still open. Put this right, and call again.",
    }
}
