//! Requests between peers: a bounded brief, and the replies to it. A request grants nothing.

use super::access::Actor;
use super::input::{Path, Problems, invalid};
use super::limits::{BRIEF_BYTES, OPEN_REQUESTS_PER_SENDER, REPLIES, REQUEST_REVISIONS, SUMMARY_CHARS};
use super::refusal::refuse;
use super::todo::spec::known_agent;
use super::{Decided, State, Tx, amendment, completion, obligation, resume};
use crate::proto::*;

const SUBJECT_CHARS: usize = 120;
/// How many waiting requests a contract names, and how many it has news of.
const SHOWN: usize = 3;

impl State {
    pub(super) fn request(&self, id: &str) -> Decided<PeerRequest> {
        match self.find::<PeerRequest>(id)? {
            Some(request) => Ok(PeerRequest::clone(request)),
            None => refuse!(NotFound, "there is no request {id:?}"),
        }
    }

    pub(super) fn brief(&self, request: &PeerRequest) -> Decided<String> {
        Ok(self.find::<Text>(&brief_id(request))?.map(|brief| brief.text.clone()).unwrap_or_default())
    }
}

/// No todo's id holds a space, so this never names a todo's body.
fn brief_id(request: &PeerRequest) -> String {
    format!("{} {}", request.id, request.revision)
}

impl PeerRequest {
    fn is_open(&self) -> bool {
        matches!(self.state(), RequestState::Sent | RequestState::Read)
    }

    /// With what is derived filled in.
    pub(super) fn shown(mut self) -> Self {
        self.set_cancellation(match self.state() {
            RequestState::Cancelled if !self.pending.is_empty() => Cancellation::Requested,
            RequestState::Cancelled if self.committed.is_empty() => Cancellation::SettledWithoutEffect,
            RequestState::Cancelled => Cancellation::SettledWithEffect,
            _ => Cancellation::Unspecified,
        });
        self
    }
}

pub fn save(tx: &mut Tx, request: &PeerRequest) {
    match request.is_open() {
        true => tx.put::<PeerRequest>(&request.id, request.clone()),
        false => tx.close::<PeerRequest>(&request.id, request.clone()),
    }
}

pub fn validate_text(problems: &mut Problems, at: Path, text: &str) {
    if text.len() > BRIEF_BYTES {
        problems.add(at, format_args!("has {} bytes; the limit is {BRIEF_BYTES}", text.len()));
    } else {
        problems.required(at, text, BRIEF_BYTES);
    }
}

pub fn validate_brief(state: &State, problems: &mut Problems, at: Path, brief: &Brief) {
    known_agent(state, problems, at.field("to"), &brief.to);
    validate_text(problems, at.field("text"), &brief.text);
}

pub fn validate_reply(problems: &mut Problems, at: Path, reply: &Reply) {
    problems.choice::<Stance>(at.field("stance"), reply.stance);
    problems.text(at.field("result"), &reply.result, SUMMARY_CHARS);
    problems.evidence(at.field("evidence"), &reply.evidence);
}

pub fn send(tx: &mut Tx, sender: Actor, brief: &Brief) -> Decided<PeerRequest> {
    if brief.to == sender.agent {
        return invalid("to", "an agent cannot send itself a request; add a todo instead");
    }
    if !brief.todo.is_empty() {
        tx.todo(&brief.todo)?;
    }
    check_room(tx, sender.agent)?;
    tx.head_mut().last_request_number += 1;
    let request = PeerRequest {
        id: format!("req-{}", tx.head.last_request_number),
        sender: sender.agent.to_owned(),
        receiver: brief.to.clone(),
        todo: brief.todo.clone(),
        sent_at: Some(tx.now),
        sequence: tx.head.last_request_number,
        ..PeerRequest::default()
    };
    tx.log(EventKind::RequestSent, &brief.todo).by(sender.agent).saying(format!("{} to {}", request.id, brief.to));
    Ok(deliver(tx, request, &brief.text))
}

fn check_room(state: &State, sender: &str) -> Decided<()> {
    if state.index.outbox.of(sender).nth(OPEN_REQUESTS_PER_SENDER - 1).is_some() {
        let name = Actor::agent(sender).name();
        refuse!(LimitExceeded, "{name} has {OPEN_REQUESTS_PER_SENDER} unanswered requests; cancel some");
    }
    Ok(())
}

/// Raised while the receiver owes no answer.
fn signal(request: &PeerRequest) -> String {
    format!("answered:{}", request.id)
}

/// Starts the next revision, which its receiver owes an answer.
fn deliver(tx: &mut Tx, mut request: PeerRequest, text: &str) -> PeerRequest {
    request.revision += 1;
    request.set_state(RequestState::Sent);
    request.subject = text.trim().lines().next().unwrap_or_default().chars().take(SUBJECT_CHARS).collect();
    tx.close::<Text>(&brief_id(&request), Text { text: text.to_owned() });
    save(tx, &request);
    obligation::settle_subject(tx, &request.id);
    let sender = if request.sender.is_empty() { "the owner" } else { &request.sender };
    let owed = Obligation {
        kind: ObligationKind::Answer.into(),
        agent: request.receiver.clone(),
        subject: request.id.clone(),
        reason: format!("{sender} sent the request {}", request.id),
        ..Obligation::default()
    };
    obligation::open(tx, owed);
    request
}

pub fn mark_read(tx: &mut Tx, mut request: PeerRequest) -> PeerRequest {
    if request.state() == RequestState::Sent {
        request.set_state(RequestState::Read);
        (request.read_revision, request.read_at) = (request.revision, Some(tx.now));
        save(tx, &request);
    }
    request
}

/// A reply to an earlier revision is kept, and leaves the present one unanswered.
pub fn answer(tx: &mut Tx, mut request: PeerRequest, reply: &Reply) -> Decided<PeerRequest> {
    let revision = if reply.revision == 0 { request.read_revision.max(1) } else { reply.revision };
    if revision > request.revision {
        return invalid("reply.revision", format_args!("{} is only at revision {}", request.id, request.revision));
    }
    let answers_it = revision == request.revision && request.is_open();
    if request.replies.len() >= REPLIES && !answers_it {
        refuse!(LimitExceeded, "{} has {REPLIES} replies already", request.id);
    }
    let evidence = completion::merge(&reply.evidence, &[]);
    let reply = Reply { revision, evidence, time: Some(tx.now), request: String::new(), ..reply.clone() };
    request.replies.push(reply.clone());
    if answers_it {
        request.set_state(RequestState::Answered);
        (request.read_revision, request.read_at) = (revision, request.read_at.or(Some(tx.now)));
        obligation::settle_subject(tx, &request.id);
    }
    save(tx, &request);
    let detail = format!("{}: {}", request.id, reply.stance().short_name());
    tx.log(EventKind::RequestAnswered, &request.todo).by(&request.receiver).saying(detail);
    tell(tx, &request.sender, &request.id);
    if answers_it {
        resume::raise(tx, &signal(&request))?;
    }
    Ok(request)
}

/// Has the agent's contracts show the request as it then stands. It wakes nobody, so answers cannot go on for ever.
fn tell(tx: &mut Tx, agent: &str, id: &str) {
    let position = tx.next_position();
    if tx.get::<Agent>(agent).is_some() {
        tx.update::<Lane>(agent, |lane| {
            lane.mail.retain(|known| known != id);
            lane.mail.push(id.to_owned());
            lane.mail.drain(..lane.mail.len().saturating_sub(OPEN_REQUESTS_PER_SENDER));
            lane.last_answer = position;
        });
    }
}

/// Drops the news that a turn's contract showed, unless no model may have read it.
pub fn forget_shown(lane: &mut Lane, turn: &Turn, result: &TurnResult) {
    if !matches!(turn.action(), Action::Poll | Action::Audit) && result.kind() != ResultKind::Failed {
        lane.mail.drain(..lane.mail.len().min(SHOWN));
    }
}

pub fn revise(tx: &mut Tx, request: PeerRequest, text: &str) -> Decided<PeerRequest> {
    check_not_cancelled(&request)?;
    tx.agent(&request.receiver)?;
    if request.revision >= REQUEST_REVISIONS {
        refuse!(LimitExceeded, "{} has had {REQUEST_REVISIONS} revisions; send a new request", request.id);
    }
    if !request.is_open() {
        check_room(tx, &request.sender)?;
        resume::lower(tx, &signal(&request));
    }
    let request = deliver(tx, request, text);
    tx.log(EventKind::RequestRevised, &request.todo).by(&request.sender).saying(&request.id);
    amendment::source_withdrawn(tx, &request.id, "its request was revised")?;
    tx.request(&request.id)
}

pub fn cancel(tx: &mut Tx, mut request: PeerRequest) -> Decided<PeerRequest> {
    if request.state() != RequestState::Cancelled {
        request.set_state(RequestState::Cancelled);
        save(tx, &request);
        obligation::settle_subject(tx, &request.id);
        tx.log(EventKind::RequestCancelled, &request.todo).by(&request.sender).saying(&request.id);
        if request.read_revision > 0 {
            tell(tx, &request.receiver, &request.id);
        }
        resume::raise(tx, &signal(&request))?;
        amendment::source_withdrawn(tx, &request.id, "its request was cancelled")?;
    }
    tx.request(&request.id)
}

pub fn check_not_cancelled(request: &PeerRequest) -> Decided<()> {
    if request.state() == RequestState::Cancelled {
        refuse!(IllegalTransition, "{} was cancelled", request.id);
    }
    Ok(())
}

/// The agent's unanswered requests, oldest first.
pub fn inbox<'a>(state: &'a State, agent: &str) -> impl Iterator<Item = &'a PeerRequest> + use<'a> {
    state.index.inbox.range((agent.into(), 0)..=(agent.into(), u64::MAX)).map(|(_, request)| &**request)
}

/// Marks as read the request whose whole brief a new turn will be shown: the one that it answers or, since a worker
/// gets no turn for one, the oldest unread.
pub fn show_to(tx: &mut Tx, turn: &mut Turn) {
    let shown = match turn.action() {
        _ if tx.index.inbox.is_empty() => None,
        Action::Answer => inbox(tx, &turn.agent).find(|request| request.id == turn.subject),
        Action::Work | Action::Recover if turn.worker => {
            inbox(tx, &turn.agent).find(|request| request.state() == RequestState::Sent)
        }
        _ => None,
    };
    if let Some(request) = shown.cloned() {
        turn.subject = mark_read(tx, request).id;
    }
}

/// What a contract says of requests, and how to fetch those that it leaves out.
pub fn mail(state: &State, turn: &Turn) -> Decided<(Vec<Mail>, String)> {
    let (mut mail, mut more) = (Vec::new(), String::new());
    if !state.index.inbox.is_empty() {
        let whole = state.get::<PeerRequest>(&turn.subject).filter(|request| request.receiver == turn.agent);
        if let Some(request) = whole {
            mail.push(Mail { text: state.brief(request)?, ..heading(request, &request.sender) });
        }
        let mut others = inbox(state, &turn.agent).filter(|request| request.id != turn.subject);
        mail.extend(others.by_ref().take(SHOWN - mail.len()).map(|request| heading(request, &request.sender)));
        if let left_out @ 1.. = others.count() {
            more = format!("{left_out} more: {}", state.suggest(format_args!("request inbox --agent {}", turn.agent)));
        }
    }
    for id in state.lane(&turn.agent).into_iter().flat_map(|lane| &lane.mail).take(SHOWN) {
        let request = state.request(id)?;
        mail.push(match request.sender == turn.agent {
            true => Mail { reply: request.replies.last().cloned(), ..heading(&request, &request.receiver) },
            false => heading(&request, &request.sender),
        });
    }
    Ok((mail, more))
}

fn heading(request: &PeerRequest, peer: &str) -> Mail {
    Mail {
        request: request.id.clone(),
        peer: peer.to_owned(),
        text: request.subject.clone(),
        revision: request.revision,
        reply: None,
        todo: request.todo.clone(),
        cancelled: request.state() == RequestState::Cancelled,
    }
}
