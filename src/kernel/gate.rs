//! Gates: questions that only the owner answers, each holding up no more than it covers.

use std::sync::Arc;

use super::access::Actor;
use super::input::{Path, Problems};
use super::limits::ID_CHARS;
use super::todo::spec::{distinct, known_agent};
use super::todo::{amend, lifecycle};
use super::{Decided, Id, State, Tx, breaker, terms};
use crate::proto::{Agent, Answer, BlockCause, Gate, Lane, Obligation, Outcome, Question, Todo, TodoSpec, UserChannel};

/// How many questions a contract shows.
const SHOWN_QUESTIONS: usize = 3;

const GRANULARITIES: [&str; 3] = ["action", "lane", "goal"];

/// `kind:granularity:key`.
#[derive(Clone, Copy, Debug)]
pub struct Scope<'a> {
    pub kind: &'a str,
    breadth: usize,
    pub key: &'a str,
}

impl<'a> Scope<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (kind, rest) = text.split_once(':')?;
        let (granularity, key) = rest.split_once(':')?;
        let breadth = GRANULARITIES.iter().position(|name| name.eq_ignore_ascii_case(granularity))?;
        Some(Self { kind, breadth, key })
    }

    pub fn covers(&self, need: &Scope) -> bool {
        self.kind == need.kind && self.breadth >= need.breadth && (self.key == "*" || self.key == need.key)
    }
}

/// Scopes are stored in lower case, so that a gate never misses a need by its spelling.
pub fn canonical_needs(needs: &[String]) -> Vec<String> {
    distinct(&needs.iter().map(|need| need.to_lowercase()).collect::<Vec<_>>())
}

pub fn canonical(gate: &Gate) -> Gate {
    Gate { scope: gate.scope.to_lowercase(), todos: distinct(&gate.todos), ..gate.clone() }
}

pub fn validate_need(problems: &mut Problems, at: Path, text: &str) {
    match Scope::parse(text) {
        _ if text.chars().count() > ID_CHARS => problems.text(at, text, ID_CHARS),
        Some(scope) => {
            problems.id(at, scope.kind);
            if scope.key != "*" {
                problems.label(at, scope.key);
            }
        }
        None => problems.add(at, format_args!("{text:?} is not kind:action:key, kind:lane:key or kind:goal:key")),
    }
}

pub fn validate(state: &State, problems: &mut Problems, at: Path, spec: &TodoSpec, gate: &Gate) {
    let field = at.field("gate");
    if !gate.scope.is_empty() {
        validate_need(problems, field.field("scope"), &gate.scope);
    }
    problems.each(field.field("todos"), &gate.todos, |_, _, _| {});
    if !gate.agent.is_empty() {
        known_agent(state, problems, field.field("agent"), &gate.agent);
    }
    if gate.global != (gate.scope.is_empty() && gate.todos.is_empty() && gate.agent.is_empty()) {
        problems.add(field, "needs either a scope, todos or an agent, or else to be declared global");
    }
    let lists = [&spec.after, &spec.writes, &spec.needs, &spec.capabilities, &spec.exclude, &spec.covers, &spec.uses];
    let names = [&spec.check, &spec.claim, &spec.unblocks];
    if spec.tier.is_some() || lists.iter().any(|list| !list.is_empty()) || names.iter().any(|name| !name.is_empty()) {
        problems.add(at, "a gate is a question, and takes none of the fields that guard work");
    }
}

/// The unfinished work that the gate names or whose needs it covers.
pub fn covered(state: &State, gate: &Gate) -> Vec<Arc<Todo>> {
    let scope = Scope::parse(&gate.scope);
    let reach = state.index.gates.within_reach(gate);
    let todos = reach.iter().filter_map(|id| state.get::<Todo>(id)).filter(|todo| todo.gate.is_none());
    todos.filter(|todo| gate.todos.contains(&todo.id) || covered_needs(scope, todo).next().is_some()).cloned().collect()
}

fn covered_needs<'a>(scope: Option<Scope<'a>>, todo: &'a Todo) -> impl Iterator<Item = &'a String> {
    let covers = move |need: &&String| scope.zip(Scope::parse(need)).is_some_and(|(scope, need)| scope.covers(&need));
    todo.needs.iter().filter(covers)
}

/// Approves or rejects an unanswered gate. Returns how many todos that reached.
pub fn answer(tx: &mut Tx, asked: &Todo, approved: bool, note: &str) -> Decided<usize> {
    let gate = asked.gate.as_deref().cloned().unwrap_or_default();
    let answer = Answer { gate: asked.id.clone(), question: asked.title.clone(), approved, note: note.to_owned() };
    let mut todos = covered(tx, &gate);
    if !approved && (gate.global || !gate.agent.is_empty()) {
        let work = tx.index.by_age.values().filter(|todo| todo.gate.is_none());
        todos.extend(work.filter(|todo| gate.global || todo.claimant() == gate.agent).cloned());
        todos.sort_by_key(|todo| todo.sequence);
        todos.dedup_by_key(|todo| todo.sequence);
    }
    for todo in &todos {
        amend(tx, &todo.id, |next| {
            breaker::keep_last(&mut next.history.get_or_insert_default().answers, answer.clone());
            if approved {
                next.granted = distinct(todo.granted.iter().chain(covered_needs(Scope::parse(&gate.scope), todo)));
            }
        });
        terms::note_answer(tx, &todo.id, note);
        if !approved {
            let reason = format!("the owner rejected {}{}{note}", asked.id, if note.is_empty() { "" } else { ": " });
            lifecycle::block(tx, Actor::OWNER, &todo.id, BlockCause::GateRejected, &reason)?;
        }
    }
    tell_agents(tx, &gate, &answer);
    tell_obligations(tx, &answer);
    let closing =
        lifecycle::closing(tx, Actor::OWNER, if approved { Outcome::Approved } else { Outcome::Rejected }, note);
    lifecycle::finish(tx, Actor::OWNER, &asked.id, closing)?;
    Ok(todos.len())
}

fn tell_agents(tx: &mut Tx, gate: &Gate, answer: &Answer) {
    let agents: Vec<Id> = match gate.global {
        true => tx.all::<Agent>().into_iter().map(|(id, _)| id.clone()).collect(),
        false => tx.get::<Agent>(&gate.agent).map(|agent| Id::from(&agent.id)).into_iter().collect(),
    };
    agents.iter().for_each(|agent| tell_agent(tx, agent, answer));
}

/// The agent's next contract shows it.
pub fn tell_agent(tx: &mut Tx, agent: &str, answer: &Answer) {
    let position = tx.next_position();
    if tx.get::<Agent>(agent).is_some() {
        tx.update::<Lane>(agent, |lane| {
            breaker::keep_last(&mut lane.answers, answer.clone());
            lane.last_answer = position;
        });
    }
}

pub fn tell_obligations(tx: &mut Tx, answer: &Answer) {
    let asked: Vec<_> = tx
        .all::<Obligation>()
        .into_iter()
        .map(|(_, owed)| owed)
        .filter(|owed| owed.gate == answer.gate)
        .cloned()
        .collect();
    for owed in asked {
        tx.update::<Obligation>(&owed.id, |owed| {
            breaker::keep_last(&mut owed.history.get_or_insert_default().answers, answer.clone());
        });
    }
}

/// What the owner should answer: open gates, oldest first, then needs that no gate covers.
pub fn questions(state: &State, skipped: usize) -> impl Iterator<Item = Question> {
    let standings = &state.index.standings;
    let gates = standings.asking.iter().skip(skipped).filter_map(|age| state.index.by_age.get(age));
    let needs = standings.uncovered.keys().skip(skipped.saturating_sub(standings.asking.len()));
    let needs = needs.map(|need| Question { gate: need.clone(), text: question_about(need) });
    gates.map(|gate| Question { gate: gate.id.clone(), text: gate.title.clone() }).chain(needs)
}

pub fn question_about(need: &str) -> String {
    format!("Allow {need}?")
}

pub fn question_count(state: &State) -> usize {
    state.index.standings.asking.len() + state.index.standings.uncovered.len()
}

pub fn user_channel(state: &State) -> Option<UserChannel> {
    let count = question_count(state);
    (count > 0).then(|| UserChannel {
        action_required: true,
        questions: questions(state, 0).take(SHOWN_QUESTIONS).collect(),
        more: count.saturating_sub(SHOWN_QUESTIONS) as u32,
    })
}
