//! Requests that are sent, read, answered and withdrawn outside a turn's result.

use crate::kernel::input::{Path, Problems};
use crate::kernel::refusal::refuse;
use crate::kernel::{Decided, Tx, request};
use crate::proto::*;

pub fn send(tx: &mut Tx, asked: &SendRequestRequest) -> Decided<SendRequestResponse> {
    // A request is not a controlled write, so an agent that is behind on the intent may still send one.
    let sender = tx.caller.speaking(tx, &asked.agent)?;
    let (brief, mut problems) = (asked.brief.clone().unwrap_or_default(), Problems::default());
    request::validate_brief(tx, &mut problems, Path::Root("brief"), &brief);
    problems.finish()?;
    Ok(SendRequestResponse { receipt: None, request: Some(request::send(tx, sender.actor(), &brief)?.shown()) })
}

fn received(tx: &Tx, id: &str) -> Decided<PeerRequest> {
    let request = tx.request(id)?;
    tx.caller.check_covers(tx, &request.receiver)?;
    Ok(request)
}

fn sent(tx: &Tx, id: &str, revision: u32) -> Decided<PeerRequest> {
    let request = tx.request(id)?;
    tx.caller.check_covers(tx, &request.sender)?;
    if revision != 0 && revision != request.revision {
        refuse!(NeedsRebase, "{id} is at revision {}, not {revision}; read it again", request.revision);
    }
    Ok(request)
}

pub fn read(tx: &mut Tx, asked: &ReadRequestRequest) -> Decided<ReadRequestResponse> {
    let request = received(tx, &asked.request)?;
    let brief = tx.brief(&request)?;
    Ok(ReadRequestResponse {
        receipt: None,
        request: Some(PeerRequest { brief, ..request::mark_read(tx, request).shown() }),
    })
}

pub fn answer(tx: &mut Tx, asked: &AnswerRequestRequest) -> Decided<AnswerRequestResponse> {
    let request = received(tx, &asked.request)?;
    let (reply, mut problems) = (asked.reply.clone().unwrap_or_default(), Problems::default());
    request::validate_reply(&mut problems, Path::Root("reply"), &reply);
    if !reply.request.is_empty() && reply.request != request.id {
        problems.add("reply.request", format_args!("names another request than {}", request.id));
    }
    problems.finish()?;
    Ok(AnswerRequestResponse { receipt: None, request: Some(request::answer(tx, request, &reply)?.shown()) })
}

pub fn revise(tx: &mut Tx, asked: &ReviseRequestRequest) -> Decided<ReviseRequestResponse> {
    let (request, mut problems) = (sent(tx, &asked.request, asked.revision)?, Problems::default());
    request::validate_text(&mut problems, Path::Root("brief"), &asked.brief);
    problems.finish()?;
    Ok(ReviseRequestResponse { receipt: None, request: Some(request::revise(tx, request, &asked.brief)?.shown()) })
}

pub fn cancel(tx: &mut Tx, asked: &CancelRequestRequest) -> Decided<CancelRequestResponse> {
    let request = sent(tx, &asked.request, asked.revision)?;
    Ok(CancelRequestResponse { receipt: None, request: Some(request::cancel(tx, request)?.shown()) })
}
