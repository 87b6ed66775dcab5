//! Which unanswered gates hold up what.

use super::pairs::Pairs;
use crate::kernel::Id;
use crate::kernel::gate::Scope;
use crate::kernel::state::Tables;
use crate::proto::{Gate, Todo};

#[derive(Debug, Default, PartialEq)]
pub struct Gates {
    /// From a scope's `kind:key` to its gates.
    by_scope: Pairs,
    by_todo: Pairs,
    /// A global gate is under the empty id.
    by_agent: Pairs,
    /// From a need's `kind:key` to the todos that have it.
    needed_by: Pairs,
}

impl Gates {
    pub fn set(&mut self, todo: &Todo, present: bool) {
        for need in todo.needs.iter().filter_map(|need| Scope::parse(need)) {
            self.needed_by.set(&address(need.kind, need.key), &todo.id, present);
        }
        let Some(gate) = &todo.gate else { return };
        if let Some(scope) = Scope::parse(&gate.scope) {
            self.by_scope.set(&address(scope.kind, scope.key), &todo.id, present);
        }
        gate.todos.iter().for_each(|named| self.by_todo.set(named, &todo.id, present));
        if gate.global || !gate.agent.is_empty() {
            self.by_agent.set(if gate.global { "" } else { &gate.agent }, &todo.id, present);
        }
    }

    pub fn on_need<'a>(&'a self, open: &'a Tables, need: &str) -> Option<&'a Id> {
        self.covering(open, Scope::parse(need)?).next()
    }

    fn covering<'a, 'n>(&'a self, open: &'a Tables, need: Scope<'n>) -> impl Iterator<Item = &'a Id> + use<'a, 'n> {
        let covers = move |gate: &&Id| {
            let gate = open.get::<Todo>(gate).and_then(|todo| todo.gate.as_ref());
            gate.and_then(|gate| Scope::parse(&gate.scope)).is_some_and(|scope| scope.covers(&need))
        };
        self.by_scope.of(&address(need.kind, need.key)).chain(self.by_scope.of(&address(need.kind, "*"))).filter(covers)
    }

    pub fn naming<'a>(&'a self, todo: &str) -> impl Iterator<Item = &'a Id> + use<'a> {
        self.by_todo.of(todo)
    }

    /// A gate that names the todo or covers one of its needs.
    pub fn on_todo<'a>(&'a self, open: &'a Tables, todo: &Todo) -> Option<&'a Id> {
        self.all_on_todo(open, todo).next()
    }

    pub fn all_on_todo<'a, 't>(
        &'a self,
        open: &'a Tables,
        todo: &'t Todo,
    ) -> impl Iterator<Item = &'a Id> + use<'a, 't> {
        let needs = todo.needs.iter().filter_map(|need| Scope::parse(need));
        self.naming(&todo.id).chain(needs.flat_map(move |need| self.covering(open, need)))
    }

    /// A todo that has this need and has not been granted it.
    pub fn first_needing<'a>(&self, open: &'a Tables, need: &str) -> Option<&'a Todo> {
        let scope = Scope::parse(need)?;
        let mut todos = self.needed_by.of(&address(scope.kind, scope.key)).filter_map(|id| open.get::<Todo>(id));
        todos.find(|todo| todo.ungranted().any(|own| own == need)).map(|todo| &**todo)
    }

    /// A gate that names the agent, or is global.
    pub fn on_agent(&self, agent: &str) -> Option<&Id> {
        self.by_agent.of("").next().or_else(|| self.by_agent.of(agent).next())
    }

    /// Every gate that names an agent, or is global.
    pub fn on_agents(&self) -> impl Iterator<Item = &Id> {
        self.by_agent.under("")
    }

    /// The todos that the gate names, and those with a need of its kind and key at any granularity.
    pub fn within_reach(&self, gate: &Gate) -> Vec<Id> {
        let mut todos: Vec<Id> = self.reach(gate).map(Id::from).collect();
        todos.sort_unstable();
        todos.dedup();
        todos
    }

    /// The same, one at a time and with repeats.
    pub fn reach<'a>(&'a self, gate: &'a Gate) -> impl Iterator<Item = &'a str> {
        let (of_any_key, of_one_key) = match Scope::parse(&gate.scope) {
            Some(Scope { kind, key: "*", .. }) => (Some(self.needed_by.under(&address(kind, ""))), None),
            Some(Scope { kind, key, .. }) => (None, Some(self.needed_by.of(&address(kind, key)))),
            None => (None, None),
        };
        let needing = of_any_key.into_iter().flatten().chain(of_one_key.into_iter().flatten());
        gate.todos.iter().map(String::as_str).chain(needing.map(Id::as_str))
    }
}

fn address(kind: &str, key: &str) -> Id {
    compact_str::format_compact!("{kind}:{key}")
}
