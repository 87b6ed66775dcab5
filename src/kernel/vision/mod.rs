//! Each agent's vision: its own bounded route through the goal. No agent's vision bears on another's.

pub mod budget;
pub mod checkpoint;

use super::input::{Path, Problems, invalid};
use super::{Decided, State, Tx, closure, intent, obligation};
use crate::proto::*;

const STATE_CHARS: usize = 64;
/// Ends a stage, and calls for the next vision.
const STAGE_CLOSED: &str = "vision_closed";
pub const NO_FOLLOWUP: &str = "no_followup";
const SUPERSEDED: &str = "superseded";
const CLOSED: [&str; 5] = [STAGE_CLOSED, NO_FOLLOWUP, SUPERSEDED, "retired", "retired_or_superseded"];

impl Vision {
    pub(super) fn is_closed(&self) -> bool {
        CLOSED.contains(&self.state.as_str())
    }

    /// What only a replan with a path delta may change.
    fn mainline(&self) -> (&str, &str, &str, bool) {
        (self.summary(), self.scope(), self.acceptance(), self.repeats())
    }

    pub(super) fn repeats(&self) -> bool {
        self.advancement_policy() == AdvancementPolicy::RepeatUntilClosed
    }

    pub(super) fn allows_dreams(&self) -> bool {
        !["", "off"].iter().any(|off| self.dreaming_policy().trim().eq_ignore_ascii_case(off))
    }
}

/// The vision that the agent wrote, or else the draft that its preset seeds.
pub fn of<'a>(state: &'a State, agent: &str) -> Option<&'a Vision> {
    state.get::<Vision>(agent).map(|vision| &**vision).or_else(|| state.get::<Agent>(agent)?.preset.as_ref())
}

/// Whether the agent owes checkpoints and replans. In a finite plan, only one that has written a vision does.
pub fn guides(state: &State, agent: &str) -> bool {
    closure::is_open_ended(state) || state.get::<Vision>(agent).is_some()
}

pub fn course<'a>(state: &'a State, agent: &str) -> &'a Course {
    static NONE: std::sync::LazyLock<Course> = std::sync::LazyLock::new(Course::default);
    state.get::<Course>(agent).map_or(&NONE, |course| course)
}

pub fn update_course(tx: &mut Tx, agent: &str, change: impl FnOnce(&mut Course)) {
    tx.update::<Course>(agent, |course| {
        course.agent = agent.to_owned();
        change(course);
    });
}

pub fn validate(problems: &mut Problems, at: Path, patch: &Vision) {
    problems.known::<AdvancementPolicy>(at.field("advancement_policy"), patch.advancement_policy);
    let state = canonical_state(&patch.state);
    let is_word = state.starts_with(|c: char| c.is_ascii_lowercase())
        && state.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '_');
    if !state.is_empty() && (!is_word || state.len() > STATE_CHARS) {
        problems.add(at.field("state"), "must be one snake_case word, such as active, vision_closed or no_followup");
    }
    let Some(path) = &patch.path else { return };
    let at = at.field("path");
    problems.choice::<PathOutcome>(at.field("outcome"), path.outcome);
    problems.required(at.field("prior_assumption"), &path.prior_assumption, usize::MAX);
    problems.required(at.field("observed_reality"), &path.observed_reality, usize::MAX);
    if [&path.retained, &path.changed, &path.stopped].into_iter().flatten().all(|item| item.trim().is_empty()) {
        problems.add(at, "needs at least one item that is retained, changed or stopped");
    }
}

fn canonical_state(state: &str) -> String {
    match state.trim().to_lowercase().as_str() {
        "closed" | "satisfied" | "vision_satisfied" => STAGE_CLOSED.to_owned(),
        "closed_no_followup" => NO_FOLLOWUP.to_owned(),
        other => other.to_owned(),
    }
}

/// The vision that a valid patch would leave. A path delta belongs to the patch that brought it.
pub fn merged(current: Option<&Vision>, patch: &Vision) -> Vision {
    let base = current.filter(|_| !patch.whole).cloned().unwrap_or_default();
    let given = |own: &Option<String>, kept| own.clone().or(kept).filter(|text: &String| !text.is_empty());
    let state = match canonical_state(&patch.state) {
        // A new direction after a closed stage is the next stage.
        state if state.is_empty() && base.is_closed() && (patch.summary.is_some() || patch.acceptance.is_some()) => {
            state
        }
        state if state.is_empty() => base.state,
        state => state,
    };
    let closed_by = if patch.closed_by.is_empty() { base.closed_by } else { patch.closed_by.clone() };
    Vision {
        summary: given(&patch.summary, base.summary),
        scope: given(&patch.scope, base.scope),
        acceptance: given(&patch.acceptance, base.acceptance),
        advancement_policy: if patch.advancement_policy == 0 {
            base.advancement_policy
        } else {
            patch.advancement_policy
        },
        replan_trigger: given(&patch.replan_trigger, base.replan_trigger),
        dreaming_policy: given(&patch.dreaming_policy, base.dreaming_policy),
        last_patch: given(&patch.last_patch, base.last_patch),
        closed_by: if CLOSED.contains(&state.as_str()) { closed_by } else { String::new() },
        state,
        path: patch.path.clone(),
        whole: false,
    }
}

pub fn check_budget(state: &State, at: Path, vision: &Vision) -> Decided<()> {
    budget::check(at, vision, state.settings().vision_chars)
}

/// Writes a valid patch.
pub fn write(tx: &mut Tx, at: Path, agent: &str, patch: &Vision, in_replan: bool) -> Decided<()> {
    let (written, vision) = (tx.get::<Vision>(agent).cloned(), merged(of(tx, agent), patch));
    check_budget(tx, at, &vision)?;
    if vision == Vision::default() {
        return invalid(at, "says nothing; give it a summary or an acceptance");
    }
    if vision.is_closed() && vision.closed_by.trim().is_empty() {
        return invalid(
            at.field("closed_by"),
            "is required to close a vision: the evidence, the reason or the successor",
        );
    }
    if !vision.is_closed() && !patch.closed_by.trim().is_empty() {
        return invalid(
            at.field("closed_by"),
            "goes only with a `state` that closes the vision, such as vision_closed",
        );
    }
    let turns_away =
        written.as_ref().is_some_and(|before| !before.is_closed() && before.mainline() != vision.mainline());
    if in_replan && turns_away && patch.path.as_ref().is_none_or(|path| path.outcome() != PathOutcome::Replan) {
        let problem =
            "with the outcome `replan` is required when a replan changes the summary, scope, acceptance or policy";
        return invalid(at.field("path"), problem);
    }
    let says = |vision: &Vision| Vision { last_patch: None, path: None, ..vision.clone() };
    if written.is_none_or(|before| says(&before) != says(&vision)) {
        let position = tx.next_position();
        update_course(tx, agent, |course| course.vision_changed_at = position);
    }
    store(tx, agent, vision);
    Ok(())
}

/// Ends the agent's lane, if its vision is still open.
pub fn retire(tx: &mut Tx, agent: &str, turn: &str) {
    if let Some(open) = tx.get::<Vision>(agent).filter(|vision| vision.state == STAGE_CLOSED || !vision.is_closed()) {
        let (state, closed_by) = (NO_FOLLOWUP.to_owned(), turn.to_owned());
        store(tx, agent, Vision { state, closed_by, replan_trigger: None, ..Vision::clone(open) });
    }
}

fn store(tx: &mut Tx, agent: &str, vision: Vision) {
    let has_gap = !vision.is_closed() && (vision.acceptance.is_some() || vision.replan_trigger.is_some());
    let revision = intent::adopted_revision(tx, agent);
    update_course(tx, agent, |course| (course.vision_open, course.vision_revision) = (has_gap, revision));
    tx.log(EventKind::VisionWritten, "").by(agent).saying(vision.last_patch());
    let subject = format!("vision:{agent}");
    if vision.state == STAGE_CLOSED {
        let reason = "its vision closed a stage; write the next, or end the lane as retired, superseded or no_followup";
        obligation::open_replan_once(tx, agent, &subject, Trigger::VisionSuccessor, reason.to_owned());
    } else {
        obligation::settle_subject(tx, &subject);
    }
    tx.put::<Vision>(agent, vision);
}

/// `replan_owed` is whether a replan of the agent's own is due.
pub fn stage(state: &State, agent: &str, replan_owed: bool) -> VisionStage {
    let replan = state.index.turns.get(agent).filter(|turn| turn.action() == Action::Replan);
    let (written, course) = (state.get::<Vision>(agent), course(state, agent));
    match (replan.map(|turn| turn.result.as_ref()), written) {
        (Some(Some(result)), _) if result.vision.is_some() => VisionStage::PatchProposed,
        (Some(Some(_)), _) => VisionStage::ReplanDrafted,
        _ if replan.is_some() || replan_owed => VisionStage::ReplanRequired,
        (_, Some(vision)) if vision.state == SUPERSEDED => VisionStage::Superseded,
        (_, Some(vision)) if vision.is_closed() => VisionStage::Retired,
        _ if state.get::<Dream>(agent).is_some() => VisionStage::DreamProposed,
        (_, None) if of(state, agent).is_none() => VisionStage::Unset,
        (_, Some(vision))
            if vision.replan_trigger.is_some()
                || course.missing_since > 0
                || course.vision_revision < state.basis().revision =>
        {
            VisionStage::DriftDetected
        }
        (_, Some(vision)) if vision.acceptance.is_some() => VisionStage::Active,
        _ => VisionStage::Draft,
    }
}
