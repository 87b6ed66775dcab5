//! One agent of the benchmark, which settles each turn as soon as it has the contract.

use std::mem;
use std::time::Instant;

use anyhow::{Result, bail};

use super::work;
use crate::client::{Client, TurnStream};
use crate::proto::serve_turns_request::Open;
use crate::proto::{Contract, Refusal, Settlement, TurnState};

#[derive(Clone, Copy)]
pub enum Lap {
    /// Takes the first contract.
    Connect,
    Run {
        turns: u64,
        until: Instant,
    },
    /// Settles the turn in hand, and begins no other.
    Finish,
}

pub struct Taker {
    stream: TurnStream,
    in_hand: Contract,
    adds_successors: bool,
    pub latencies_us: Vec<u32>,
}

impl Taker {
    pub fn new(client: &Client, goal: &str, number: u32, adds_successors: bool) -> Self {
        let agent = work::agent(number);
        let stream =
            client.serve_turns(Open { goal: goal.into(), agent: agent.id, host: agent.host, ..Open::default() });
        Self { stream, in_hand: Contract::default(), adds_successors, latencies_us: Vec::new() }
    }

    pub async fn run(mut self, lap: Lap) -> Result<Self> {
        match lap {
            Lap::Connect => self.take(None).await?,
            Lap::Run { turns, until } => {
                let mut now = Instant::now();
                for _ in 0..turns {
                    let next = self.settle(false).await?;
                    self.take(next).await?;
                    now = self.time_turn(now);
                    if now >= until {
                        break;
                    }
                }
            }
            Lap::Finish => {
                let sent = Instant::now();
                self.settle(true).await?;
                self.time_turn(sent);
            }
        }
        Ok(self)
    }

    /// Gives the next contract, if it came with the settlement.
    async fn settle(&mut self, last: bool) -> Result<Option<Contract>> {
        self.stream.settle(work::completion(mem::take(&mut self.in_hand), self.adds_successors, last));
        let news = self.stream.next().await?;
        match (&news.settlement, &news.refusal) {
            (Some(settlement), _) if settlement.state() == TurnState::Settled => Ok(news.contract),
            (Some(Settlement { failure: why, .. }), _) | (_, Some(Refusal { message: why, .. })) => {
                bail!("a turn did not settle: {why}")
            }
            (None, None) => bail!("a result got no answer"),
        }
    }

    async fn take(&mut self, mut contract: Option<Contract>) -> Result<()> {
        while contract.is_none() {
            contract = self.stream.next().await?.contract;
        }
        self.in_hand = contract.unwrap_or_default();
        Ok(())
    }

    fn time_turn(&mut self, began: Instant) -> Instant {
        let now = Instant::now();
        self.latencies_us.push((now - began).as_micros().try_into().unwrap_or(u32::MAX));
        now
    }
}
