//! The intent, proposals and receipts as text.

use crate::cli::output::one_line;
use crate::cli::text::{self, Fields};
use crate::proto::*;

/// As it is typed.
fn basis(basis: &Basis) -> String {
    format!("{}:{}", basis.revision, basis.digest)
}

pub fn parse_basis(text: &str) -> Result<Basis, &'static str> {
    let parsed = text.trim().split_once(':').and_then(|(revision, digest)| Some((revision.parse().ok()?, digest)));
    let (revision, digest) = parsed.ok_or("it must be a revision and its digest, such as 2:sha256:…")?;
    Ok(Basis { revision, digest: digest.to_lowercase() })
}

pub fn envelope(shared: &GetAlignmentResponse) -> String {
    let intent = shared.intent.clone().unwrap_or_default();
    let marked = |one: &Condition| condition(one) + &text::when(one.amendable, " (amendable)");
    let mut fields = Fields::default();
    fields
        .each("basis", shared.basis.as_ref().map(basis))
        .add("frozen", if intent.frozen { "yes" } else { "no" })
        .add("objective", &shared.objective)
        .each("acceptance", shared.acceptance.iter().map(marked));
    with_intent(fields, &intent)
}

/// The part of the envelope that a contract's other fields leave out.
pub fn guidance(guidance: &Guidance) -> String {
    let mut fields = Fields::default();
    fields.each("basis", guidance.basis.as_ref().map(basis));
    guidance.intent.as_ref().map(|intent| with_intent(fields, intent)).unwrap_or_default()
}

fn with_intent(mut fields: Fields, intent: &Intent) -> String {
    fields
        .add("root", &intent.root)
        .add("non-goals", text::lines(&intent.non_goals))
        .list("permissions", &intent.permissions)
        .add("stop if", text::lines(&intent.stop_conditions));
    add_policy(&mut fields, &intent.policy.clone().unwrap_or_default());
    fields.to_string()
}

fn add_policy(fields: &mut Fields, policy: &AmendmentPolicy) {
    let template = |template: &Template| {
        let todo = template.todo.as_ref().map(todo).unwrap_or_default();
        format!("{}, {}: {todo}", template.id, text::count(template.capacity.max(1), "time"))
    };
    let classes = policy.allow().filter(|class| *class != AmendmentClass::LaneRoute);
    fields
        .add("allowed", text::join(", ", [AmendmentClass::LaneRoute].into_iter().chain(classes).map(text::words)))
        .each("templates", policy.templates.iter().map(template))
        .list("proposers", &policy.proposers)
        .list("verifiers", &policy.verifiers)
        .add("verify", text::when(policy.verify_work_graph, "changes to the work graph too"))
        .list("delegated", &policy.delegated_permissions)
        .add("in flight", text::words(policy.in_flight()))
        .add("out of policy", text::words(policy.out_of_policy()));
}

pub fn alignment(shared: &GetAlignmentResponse) -> String {
    let pending = |one: &Proposal| format!("{}, {}: {}", one.id, text::words(one.state()), gist(one));
    let pending = text::section("Pending", &text::join("\n", shared.pending.iter().map(pending)));
    text::join("\n\n", [envelope(shared), pending, shared.alignment.iter().map(standing).collect()])
}

fn standing(own: &Alignment) -> String {
    let behind = text::when(own.stale, ", and must adopt the present one");
    let fences = own.leases.iter().filter_map(|lease| lease.fence.as_ref());
    Fields::default()
        .add("agent", &own.agent)
        .add("adopted", format_args!("revision {}{behind}", own.adopted_revision))
        .each("claims", own.claims.as_ref().map(text::sample))
        .each("leases", fences.map(|fence| format!("{} (epoch {})", fence.todo, fence.epoch)))
        .list("eligible", &own.eligible)
        .each("owes", own.obligations.iter().map(|owed| one_line(&format!("{}: {}", owed.id, owed.reason))))
        .each("drift", &own.drift)
        .each("conflicts", &own.conflicts)
        .to_string()
}

fn gist(proposal: &Proposal) -> String {
    let said = proposal.amendment.iter().flat_map(|content| content.changed.iter().chain(&content.stopped));
    one_line(&text::join("; ", said))
}

fn condition(condition: &Condition) -> String {
    let check = text::when(!condition.check.is_empty(), format_args!(" (check {})", condition.check));
    one_line(&format!("{}: {}{check}{}", condition.id, condition.text, text::when(condition.optional, " (optional)")))
}

/// A verifier approves every field, so all but the title are shown as they were given.
fn todo(spec: &TodoSpec) -> String {
    let rest = TodoSpec { title: String::new(), ..spec.clone() };
    let rest = text::when(rest != TodoSpec::default(), json::to_json(&rest).unwrap_or_default());
    text::join(" ", [one_line(&spec.title), rest])
}

/// What it would do, whatever its words say.
fn changes(content: &Amendment) -> String {
    let each =
        |verb: &str, items: &[String]| text::join("\n", items.iter().map(|item| format!("{verb} {}", one_line(item))));
    let one = |verb: &str, item: &str| text::when(!item.is_empty(), format_args!("{verb} {}", one_line(item)));
    let reorders = content.reorder.iter().map(|step| format!("make {} {}", step.todo, text::words(step.priority())));
    let waits = content.dependencies.iter().map(|edge| format!("make {} wait for {}", edge.todo, edge.after));
    text::join(
        "\n",
        [
            text::join("\n", reorders),
            one("add the template", &content.template),
            text::join("\n", content.todos.iter().map(|spec| format!("add the todo {}", todo(spec)))),
            text::join("\n", waits),
            one("set the objective to", &content.objective),
            text::join("\n", content.acceptance.iter().map(|one| format!("set the condition {}", condition(one)))),
            each("drop the condition", &content.drop_acceptance),
            each("add the non-goal", &content.add_non_goals),
            each("drop the non-goal", &content.drop_non_goals),
            each("permit", &content.add_permissions),
            each("drop the stop condition", &content.drop_stop_conditions),
        ],
    )
}

fn fields(proposal: &Proposal) -> Fields {
    let content = proposal.amendment.clone().unwrap_or_default();
    let reserved = text::when(proposal.reserved, ", reserved");
    let source = format!("{}, revision {}{reserved}", content.request, content.request_revision);
    let review = |review: &Review| {
        let verdict = if review.approve { "approved" } else { "rejected" };
        one_line(&format!("{} {verdict}: {}", review.verifier, review.reason))
    };
    let mut fields = Fields::default();
    fields
        .add("proposal", &proposal.id)
        .add("state", text::join(": ", [text::words(proposal.state()), one_line(&proposal.reason)]))
        .add("class", text::words(content.class()))
        .add("proposer", &proposal.proposer)
        .add("changed", text::lines(&content.changed))
        .add("retained", text::lines(&content.retained))
        .add("stopped", text::lines(&content.stopped))
        .add("edits", changes(&content))
        .each("evidence", content.evidence.iter().map(text::evidence))
        .list("affects", &content.affected_todos)
        .add("replan", &content.obligation)
        .add("request", text::when(!content.request.is_empty(), source))
        .each("aborts at", proposal.abort_at.map(text::moment))
        .each("basis", content.basis.as_ref().map(basis))
        .add("digest", &proposal.digest)
        .each("review", proposal.review.as_ref().map(review));
    proposal.receipt.iter().for_each(|receipt| add_receipt(&mut fields, receipt));
    fields
}

fn add_receipt(fields: &mut Fields, receipt: &AmendmentReceipt) {
    let lease = |lease: &LeaseDisposition| {
        let Fence { todo, epoch, .. } = lease.fence.clone().unwrap_or_default();
        format!("{todo} ({}, epoch {epoch}): {}", lease.agent, text::words(lease.impact()))
    };
    fields
        .each("new basis", receipt.after.as_ref().map(basis))
        .add("authority", &receipt.authority)
        .list("created", &receipt.created)
        .each("leases", receipt.leases.iter().map(lease))
        .add("settled", &receipt.settled_obligation);
}

pub fn proposal(proposal: &Proposal) -> String {
    fields(proposal).to_string()
}

pub fn status(status: &AmendmentStatus) -> String {
    fields(&status.proposal.clone().unwrap_or_default())
        .each("adopted by", status.adopted.as_ref().map(text::sample))
        .each("not yet by", status.not_adopted.as_ref().map(text::sample))
        .to_string()
}

pub fn row(status: &AmendmentStatus) -> [String; 6] {
    let proposal = status.proposal.clone().unwrap_or_default();
    let [have, have_not] =
        [&status.adopted, &status.not_adopted].map(|some| some.as_ref().map_or(0, |some| some.count));
    let adopted = text::when(proposal.receipt.is_some(), format_args!("{have} of {}", have + have_not));
    let class = proposal.amendment.iter().map(|content| text::words(content.class())).collect();
    [proposal.id.clone(), text::words(proposal.state()), class, proposal.proposer.clone(), adopted, gist(&proposal)]
}

/// Where a proposal stands after a step.
pub fn sentence(proposal: &Proposal) -> String {
    let (receipt, reason) = (proposal.receipt.clone().unwrap_or_default(), one_line(&proposal.reason));
    let added = text::when(!receipt.created.is_empty(), format_args!(", and added {}", receipt.created.join(", ")));
    let standing = match proposal.state() {
        ProposalState::Verifying => "waits for a verifier".into(),
        ProposalState::Approved if proposal.automatic => "is approved, and commits once nothing holds it back".into(),
        ProposalState::Approved => "is approved, and changes nothing until it is committed".into(),
        ProposalState::Escalated => format!("waits for the owner: {reason}"),
        ProposalState::Committed => {
            format!("has committed at revision {}{added}", receipt.after.unwrap_or_default().revision)
        }
        ProposalState::NeedsRebase => format!("needs a rebase: {reason}"),
        state => format!("is {}: {reason}", text::words(state)),
    };
    format!("{} {}.", proposal.id, standing.trim_end_matches('.'))
}
