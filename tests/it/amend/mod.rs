//! Requests, amendments, requirements, sources and links, against a real daemon. This file holds their shared words.

mod adoption;
mod cli;
mod crash;
mod intent;
mod leases;
mod links;
mod policy;
mod recovery;
mod requests;
mod requirements;
mod reservations;
mod sources;

use rota::proto::*;

use crate::harness::api::{Api, msg, req};
use crate::harness::team::{Team, plan};

const TODOS: &str = "todo = [{ title = 'a' }, { title = 'b' }]";
const OPEN_POLICY: &str = "allow = ['work_graph', 'acceptance']";
const TEMPLATE: &str = "templates = [{ id = 'bench', todo = { title = 'Measure it', writes = ['benches'] } }]";

/// A plan whose intent is frozen with these keys in its policy.
fn frozen(policy: &str, rest: &str) -> String {
    let limits = "permissions = ['src'], non_goals = ['A GUI'], stop_conditions = ['Data is lost']";
    format!("goal.intent = {{ frozen = true, {limits}, policy = {{ {policy} }} }}\n{rest}")
}

fn agents<D>(team: &Team<D>) -> [Api; 3] {
    ["alice", "bob", "carol"].map(|agent| team.agent(agent))
}

fn one(text: &str) -> Vec<String> {
    vec![text.to_owned()]
}

fn proof() -> Vec<Evidence> {
    vec![Evidence { r#ref: "the log of run 7".into(), ..Evidence::default() }]
}

fn result(kind: ResultKind) -> TurnResult {
    msg!(TurnResult { kind, summary: "as asked" })
}

fn done() -> TurnResult {
    TurnResult { evidence: proof(), no_followup: "that is all".into(), ..result(ResultKind::Completed) }
}

fn completing(fence: &Fence) -> CompleteTodoRequest {
    req!(CompleteTodoRequest { fence: fence.clone(), evidence: proof(), no_followup: "that is all" })
}

/// Its words and evidence, with no change yet.
fn draft() -> Amendment {
    msg!(Amendment { changed: one("the plan was wrong"), evidence: proof() })
}

fn adding(title: &str) -> Amendment {
    Amendment { todos: vec![msg!(TodoSpec { title })], ..draft() }
}

fn ruling_out(non_goal: &str) -> Amendment {
    Amendment { add_non_goals: one(non_goal), ..draft() }
}

fn from_template() -> Amendment {
    Amendment { template: "bench".into(), ..draft() }
}

fn committing(proposal: &Proposal) -> CommitAmendmentRequest {
    req!(CommitAmendmentRequest { proposal: &proposal.id, digest: &proposal.digest })
}

fn approving(proposal: &Proposal) -> VerifyAmendmentRequest {
    let review = msg!(Review { approve: true, reason: "the log shows it", digest: &proposal.digest });
    req!(VerifyAmendmentRequest { proposal: &proposal.id, review })
}

fn aborting(proposal: &Proposal) -> AbortAmendmentRequest {
    req!(AbortAmendmentRequest { proposal: &proposal.id })
}

fn sending(to: &str, text: &str) -> SendRequestRequest {
    req!(SendRequestRequest { brief: msg!(Brief { to, text }) })
}

fn kinds_of_attention(owner: &Api) -> Vec<AttentionKind> {
    owner.status().attention.iter().map(Attention::kind).collect()
}

trait Amending {
    fn shared(&self) -> GetAlignmentResponse;
    fn revision(&self) -> u64;
    fn proposing(&self, amendment: Amendment) -> ProposeAmendmentRequest;
    fn propose(&self, amendment: Amendment) -> Proposal;
    fn commit(&self, proposal: &Proposal) -> Proposal;
    /// Proposes and commits one that needs no verifier.
    fn enact(&self, amendment: Amendment) -> AmendmentReceipt;
    fn adopt(&self);
    fn proposal(&self, proposal: &Proposal) -> Proposal;
    fn send(&self, to: &str, text: &str) -> String;
    fn request(&self, id: &str) -> PeerRequest;
    fn titled(&self, title: &str) -> usize;
}

impl Amending for Api {
    fn shared(&self) -> GetAlignmentResponse {
        self.ok(req!(GetAlignmentRequest {}))
    }

    fn revision(&self) -> u64 {
        self.shared().basis.unwrap().revision
    }

    fn proposing(&self, amendment: Amendment) -> ProposeAmendmentRequest {
        req!(ProposeAmendmentRequest { amendment: Amendment { basis: self.shared().basis, ..amendment } })
    }

    #[track_caller]
    fn propose(&self, amendment: Amendment) -> Proposal {
        self.ok(self.proposing(amendment)).proposal.unwrap()
    }

    #[track_caller]
    fn commit(&self, proposal: &Proposal) -> Proposal {
        self.ok(committing(proposal)).proposal.unwrap()
    }

    #[track_caller]
    fn enact(&self, amendment: Amendment) -> AmendmentReceipt {
        self.commit(&self.propose(amendment)).receipt.unwrap()
    }

    #[track_caller]
    fn adopt(&self) {
        self.ok(req!(AdoptIntentRequest { basis: self.shared().basis }));
    }

    fn proposal(&self, proposal: &Proposal) -> Proposal {
        self.ok(req!(GetAmendmentRequest { proposal: &proposal.id })).amendment.unwrap().proposal.unwrap()
    }

    #[track_caller]
    fn send(&self, to: &str, text: &str) -> String {
        self.ok(sending(to, text)).request.unwrap().id
    }

    #[track_caller]
    fn request(&self, id: &str) -> PeerRequest {
        self.ok(req!(GetRequestRequest { request: id })).request.unwrap()
    }

    fn titled(&self, title: &str) -> usize {
        self.ok(req!(ListTodosRequest {})).todos.iter().filter(|todo| todo.title == title).count()
    }
}
