//! Git: the goal's branch, the drafts that wait to land on it, and the worktrees in which agents and checks run.
//!
//! | Ref | Holds |
//! |---|---|
//! | `refs/heads/rota/GOAL` | What has landed |
//! | `refs/rota/GOAL/INCARNATION/landed` | The last commit that landed, so that deleting the branch loses nothing |
//! | `refs/rota/GOAL/INCARNATION/lost/COMMIT` | The branch as it was before work left it |
//! | `refs/rota/GOAL/INCARNATION/fence/TODO` | The epoch of the only host that may move the branch for that todo |
//! | `refs/rota/GOAL/INCARNATION/work/TODO` | Its draft, which the next turn starts from |
//! | `refs/rota/GOAL/INCARNATION/kept/TODO/TREE` | Work that no turn will go on with |
//! | `refs/rota/GOAL/INCARNATION/given/TODO` | The owner's checkout as it was when a turn on that todo began in it |
//! | `refs/rota/GOAL/INCARNATION/left/TODO` | What the last such turn changed there |
//! | `refs/rota/GOAL/INCARNATION/checkout/HASH` | The id of the last turn that began in that checkout |

mod branch;
mod change;
mod checkout;
mod compare;
mod files;
mod git;
mod hold;
mod include;
pub mod message;
mod names;
mod own_repository;
mod queue;
mod repository;
mod setup;
mod slot;
mod snapshot;
mod survey;
mod transaction;
mod union;

pub use branch::Branch;
pub use change::Draft;
pub use checkout::{CheckoutUser, CheckoutWork};
pub use files::remove as remove_all;
pub use hold::{Fenced, Hold};
pub use queue::QueueTicket;
pub use repository::{Repository, in_repository};
pub use slot::{Left, PendingSetup, Slot, Worktrees};
pub use survey::Survey;
