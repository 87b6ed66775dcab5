//! The tools that are one call each, made with the agent's token.

use anyhow::{Result, bail};
use serde_json::Value;

use super::reply::show;
use super::seat::{Identity, Seat};
use crate::client;
use crate::proto::*;

const PEERS_SHOWN: u32 = 50;

pub async fn add_todo(seat: &Seat, arguments: Value) -> Result<String> {
    add(seat, json::from_value(arguments)?, "Added, unless it is listed as the twin of an open todo.").await
}

pub async fn ask_user(seat: &Seat, arguments: Value) -> Result<String> {
    let question: TodoSpec = json::from_value(arguments)?;
    if question.gate.is_none() {
        let message = "`gate` must name what waits for the answer: `todos`, a `scope`, an `agent`, or `global`";
        bail!(client::Error::new(Reason::Invalid, message));
    }
    add(seat, question, "Asked. Tell the user, who alone may answer, with `rota gate approve ID` or `reject`.").await
}

async fn add(seat: &Seat, todo: TodoSpec, words: &str) -> Result<String> {
    let Identity { goal, agent, .. } = seat.me.clone();
    let added = seat.call(AddTodosRequest { goal, agent, todos: vec![todo], ..Default::default() }).await?;
    show(words, &AddTodosResponse { receipt: None, ..added })
}

pub async fn vision(seat: &Seat, arguments: Value) -> Result<String> {
    let (Identity { goal, agent, .. }, patch) = (seat.me.clone(), json::from_value::<Vision>(arguments)?);
    if patch == Vision::default() {
        return show("Your vision:", &seat.call(GetVisionRequest { goal, agent }).await?);
    }
    let set = seat.call(SetVisionRequest { goal, agent, patch: Some(patch), ..Default::default() }).await?;
    show("Your vision is now:", &set.vision.unwrap_or_default())
}

pub async fn peers(seat: &Seat) -> Result<String> {
    let page = Some(Page { size: PEERS_SHOWN, token: String::new() });
    let listed = seat.call(ListPeersRequest { goal: seat.me.goal.clone(), page, ..Default::default() }).await?;
    let words = match listed.next_page_token.is_empty() {
        true => "The team, you included:".to_owned(),
        false => format!("The first {PEERS_SHOWN} of the team; `rota peers` lists all:"),
    };
    show(&words, &ListPeersResponse { peers: listed.peers, ..Default::default() })
}

pub async fn request(seat: &Seat, arguments: Value) -> Result<String> {
    let (Identity { goal, agent, .. }, brief) = (seat.me.clone(), Some(json::from_value(arguments)?));
    let sent = seat.call(SendRequestRequest { goal, agent, brief, ..Default::default() }).await?;
    let PeerRequest { id, receiver, state, .. } = sent.request.unwrap_or_default();
    show("Sent. Go on with your work.", &PeerRequest { id, receiver, state, ..Default::default() })
}

pub async fn propose(seat: &Seat, arguments: Value) -> Result<String> {
    let (Identity { goal, agent, .. }, mut amendment) = (seat.me.clone(), json::from_value::<Amendment>(arguments)?);
    // The daemon takes no proposal from an agent that has yet to adopt this basis.
    if amendment.basis.is_none() {
        amendment.basis = seat.call(GetAlignmentRequest { goal: goal.clone(), agent: agent.clone() }).await?.basis;
    }
    let request =
        ProposeAmendmentRequest { goal, agent, amendment: Some(amendment), commit: true, ..Default::default() };
    let proposal = seat.call(request).await?.proposal.unwrap_or_default();
    show("Proposed. Its state says what becomes of it.", &Proposal { amendment: None, ..proposal })
}
