//! The journal of outside effects: committed is reused, absent may run, and unknown fails closed.

use std::sync::Arc;

use super::refusal::refuse;
use super::{Decided, Id, State, Tx};
use crate::proto::{Check, Effect, EffectState, EventKind, Lease, ShortName};

pub fn unresolved<'a>(state: &'a State, todo: &str) -> impl Iterator<Item = &'a Arc<Effect>> + use<'a> {
    state.index.effects.of(todo).filter_map(|id| state.get::<Effect>(id))
}

fn unknown<T>(state: &State, effect: &Effect) -> Decided<T> {
    let show = state.suggest(format_args!("effect show {}", effect.r#ref));
    refuse!(EffectUnknown, "the outcome of {} is not known; read it back and resolve it. See `{show}`", effect.r#ref)
}

/// A todo cannot end while something that it set off may or may not have happened.
pub fn check_resolved(state: &State, todo: &str) -> Decided<()> {
    unresolved(state, todo).next().map_or(Ok(()), |effect| unknown(state, effect))
}

/// Who can tell whether an interrupted effect happened.
pub enum Readback {
    Check(Check),
    Host,
    Person,
}

/// Returns the effect, prepared if it may run now and committed if it must not.
pub fn prepare(tx: &mut Tx, lease: &Lease, reference: &str, readback: Readback) -> Decided<Effect> {
    match tx.find::<Effect>(reference)? {
        Some(effect) if effect.state() == EffectState::Committed => return Ok(Effect::clone(effect)),
        Some(effect) if effect.state() != EffectState::Absent => return unknown(tx, effect),
        _ => {}
    }
    let effect = Effect {
        r#ref: reference.to_owned(),
        todo: lease.work().to_owned(),
        state: EffectState::Prepared.into(),
        host_reads_back: matches!(readback, Readback::Host),
        readback: if let Readback::Check(check) = readback { Some(check) } else { None },
        payload: String::new(),
        epoch: lease.epoch(),
        prepared_at: Some(tx.now),
    };
    tx.put::<Effect>(reference, effect.clone());
    tx.log(EventKind::EffectPrepared, lease.work())
        .by(&lease.agent)
        .under(&lease.turn, lease.epoch())
        .saying(reference);
    Ok(effect)
}

pub fn resolve(tx: &mut Tx, effect: &Effect, found: EffectState, payload: &str) -> Decided<Effect> {
    if matches!(effect.state(), EffectState::Committed | EffectState::Absent) {
        if effect.state() != found {
            refuse!(IllegalTransition, "{} was resolved as {} already", effect.r#ref, effect.state().short_name());
        }
        return Ok(effect.clone());
    }
    Ok(set_state(tx, Effect { payload: payload.to_owned(), ..effect.clone() }, found))
}

/// When a lease ends, an effect that nothing can read back becomes a matter for a person.
pub fn orphan(tx: &mut Tx, todo: &str) {
    for id in tx.index.effects.of(todo).cloned().collect::<Vec<Id>>() {
        let prepared = tx.get::<Effect>(&id).filter(|effect| effect.state() == EffectState::Prepared);
        if let Some(effect) = prepared.filter(|effect| effect.readback.is_none() && !effect.host_reads_back).cloned() {
            set_state(tx, Effect::clone(&effect), EffectState::Unknown);
        }
    }
}

/// A monitor ends at its bound whatever is unresolved, and then no later holder will read anything back.
pub fn leave_behind(tx: &mut Tx, todo: &str) {
    let prepared = unresolved(tx, todo).filter(|effect| effect.state() == EffectState::Prepared);
    for effect in prepared.cloned().collect::<Vec<_>>() {
        set_state(tx, Effect::clone(&effect), EffectState::Unknown);
    }
}

fn set_state(tx: &mut Tx, mut effect: Effect, state: EffectState) -> Effect {
    effect.set_state(state);
    tx.log(EventKind::EffectResolved, &effect.todo).saying(format!("{} is {}", effect.r#ref, state.short_name()));
    match state {
        EffectState::Unknown => tx.put::<Effect>(&effect.r#ref, effect.clone()),
        _ => tx.close::<Effect>(&effect.r#ref, effect.clone()),
    }
    effect
}

impl State {
    pub(super) fn effect(&self, reference: &str) -> Decided<Arc<Effect>> {
        match self.find::<Effect>(reference)? {
            Some(effect) => Ok(effect.clone()),
            None => refuse!(NotFound, "no effect {reference:?} was ever prepared"),
        }
    }
}
