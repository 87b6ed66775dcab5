//! A goal's branch, and the completions that are on their way to it.

pub mod branch;
pub mod health;
pub mod lost;
pub mod submission;

use super::Tx;
use crate::proto::{Branch, Todo, TodoStatus};

/// Called before each version of a todo is stored, since any change of its status matters here.
pub fn follow_status(tx: &mut Tx, todo: &Todo) {
    if todo.status() == TodoStatus::Open || tx.count::<Branch>() == 0 {
        return;
    }
    if todo.status() == TodoStatus::Done {
        submission::remove(tx, &todo.id);
        health::follow_finished_repair(tx, todo);
    } else {
        submission::withdraw(tx, &todo.id);
    }
}
