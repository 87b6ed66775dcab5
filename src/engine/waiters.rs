//! Streams that wait for a goal to reach some state. One task tests them all, so a commit wakes none that it need not.

use std::collections::VecDeque;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Notify, oneshot};
use tokio::time::{Instant, sleep};

use super::Goal;
use crate::kernel::{Caller, Decided, Refusal, State, Tx};
use crate::proto::{Reason, Timestamp};

#[derive(Clone, Copy, Debug)]
pub enum Pace {
    /// For work: tested as soon as the goal changes, in the order in which waiting began.
    Prompt,
    /// For news: changes are gathered for a moment first, which also lets prompt waiters go ahead.
    Lazy,
}

const LAZY_DELAY: Duration = Duration::from_millis(20);

/// Testing waiters takes at most about a quarter of the time, however many there are.
const REST_PER_WORK: u32 = 3;
const SHORTEST_REST: Duration = Duration::from_millis(1);

/// So that a command does not wait while thousands are tested.
const TESTS_PER_HOLD: usize = 64;

type Test = dyn Fn(&State, Timestamp) -> bool + Send;

struct Waiter {
    test: Box<Test>,
    wake: oneshot::Sender<()>,
}

#[derive(Default)]
pub(super) struct Waiters {
    list: Mutex<VecDeque<Waiter>>,
    stirred: Notify,
}

impl Waiters {
    pub fn stir(&self) {
        if !self.list.lock().is_empty() {
            self.stirred.notify_one();
        }
    }

    fn add(&self, waiter: Waiter) {
        let mut list = self.list.lock();
        if list.len() == list.capacity() {
            list.retain(|waiter| !waiter.wake.is_closed());
        }
        list.push_back(waiter);
    }

    /// Tests some of the `left` waiters, and stops at the first that it wakes.
    fn wake_one(&self, state: &State, now: Timestamp, left: &mut usize) {
        let mut list = self.list.lock();
        *left = list.len().min(*left);
        for _ in 0..TESTS_PER_HOLD.min(*left) {
            *left -= 1;
            let Some(waiter) = list.pop_front().filter(|waiter| !waiter.wake.is_closed()) else { continue };
            if !(waiter.test)(state, now) {
                list.push_back(waiter);
            } else if waiter.wake.send(()).is_ok() {
                return;
            }
        }
    }
}

impl Goal {
    /// Returns once `test` has held. What it saw may not be durable yet, or true any more: read the goal again.
    pub async fn when(
        &self,
        pace: Pace,
        test: impl Fn(&State, Timestamp) -> bool + Send + 'static,
    ) -> Result<(), Refusal> {
        // Boxed, or every stream that waits would keep room for it.
        let held = Box::pin(self.hold()).await?;
        if held.state().is_some_and(|state| test(state, held.now)) {
            drop(held);
            pace.gather().await;
            return Ok(());
        }
        let (wake, woken) = oneshot::channel();
        self.waiters[pace as usize].add(Waiter { test: Box::new(test), wake });
        drop(held);
        // News that came since the goal was held found nobody to wake.
        if self.is_behind() {
            self.waiters[pace as usize].stir();
        }
        woken.await.ok();
        Ok(())
    }

    /// As [`Self::run`], for a command that may have to come after a move of the branch, which takes milliseconds.
    pub async fn run_after_landings<T>(
        &self,
        caller: &Caller,
        mut command: impl FnMut(&mut Tx) -> Decided<T>,
    ) -> Result<T, Refusal> {
        const PATIENCE: Duration = Duration::from_secs(10);
        let mut deadline = None;
        loop {
            let position = self.submitted();
            let refusal = match self.run(caller, &mut command).await {
                Err(refusal) if refusal.reason == Reason::LandingUnderWay => refusal,
                answer => return answer,
            };
            let deadline = *deadline.get_or_insert_with(|| Instant::now() + PATIENCE);
            let changed = Box::pin(tokio::time::timeout_at(deadline, self.changed_from(Pace::Prompt, position, None)));
            if changed.await.is_err() || Instant::now() >= deadline {
                return Err(refusal);
            }
        }
    }

    /// Returns once the goal has a commit above `position`, or it is `time`.
    pub async fn changed_from(&self, pace: Pace, position: u64, time: Option<Timestamp>) -> Result<(), Refusal> {
        tokio::select! {
            biased;
            woken = self.when(pace, move |state, _| state.position() != position) => woken,
            () = self.until(time) => Ok(()),
        }
    }

    /// Never returns for `None`. It may return early, since the wall clock can be stepped during a sleep.
    pub async fn until(&self, time: Option<Timestamp>) {
        const LONGEST_SLEEP: Duration = Duration::from_secs(60);
        let Some(time) = time else { return std::future::pending().await };
        sleep(LONGEST_SLEEP.min((time - self.shared.clock.now().0).into())).await;
    }

    pub(super) async fn dispatch(&self, pace: Pace) {
        let waiters = &self.waiters[pace as usize];
        loop {
            waiters.stirred.notified().await;
            pace.gather().await;
            let (mut left, mut work) = (usize::MAX, Duration::ZERO);
            while left > 0 {
                let Ok(held) = self.hold().await else {
                    // Their streams then end, and their clients try another daemon.
                    if self.is_shared() {
                        waiters.list.lock().clear();
                    }
                    break;
                };
                let (Some(state), start) = (held.state(), Instant::now()) else { break };
                waiters.wake_one(state, held.now, &mut left);
                work += start.elapsed();
                drop(held);
                // The one that was woken takes its work first, so that the rest are not woken for the same.
                tokio::task::yield_now().await;
            }
            if work * REST_PER_WORK >= SHORTEST_REST {
                sleep(work * REST_PER_WORK).await;
            }
        }
    }
}

impl Pace {
    async fn gather(self) {
        if let Self::Lazy = self {
            sleep(LAZY_DELAY).await;
        }
    }
}
