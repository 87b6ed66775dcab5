//! Who is connected now. It is advisory, lives in memory alone, and knows no rule of work.

mod board;
mod feed;

pub use board::{Board, Post, Read, Share};
pub use feed::{Feed, Place, Update};
