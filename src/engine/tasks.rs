//! What runs with no call to prompt it.

use std::sync::Arc;
use std::time::Duration;

use tokio::time::sleep;

use super::clock::TICK;
use super::{Engine, Goal, Pace};

/// How long a goal whose store has failed is left before it is loaded again.
const RETRY: Duration = Duration::from_secs(1);

pub fn spawn(goal: &Arc<Goal>) {
    // News of a goal may come on a thread of the store's.
    let (stopping, runtime) = (&goal.shared.stopping, &goal.shared.runtime);
    for pace in [Pace::Prompt, Pace::Lazy] {
        let goal = goal.clone();
        runtime.spawn(stopping.clone().run_until_cancelled_owned(async move { goal.dispatch(pace).await }));
    }
    runtime.spawn(stopping.clone().run_until_cancelled_owned(fire_deadlines(goal.clone())));
    runtime.spawn(stopping.clone().run_until_cancelled_owned(goal.clone().keep_reading_ahead()));
}

/// Holding a goal is what fires its deadlines.
async fn fire_deadlines(goal: Arc<Goal>) {
    loop {
        let armed = goal.hold().await.map(|mut held| held.arm());
        // Waiting for the commit keeps a failing store from being given one after another.
        match (armed, goal.answer(&goal.shared.daemon, false, |_| Ok(())).await) {
            (Ok(deadline), Ok(())) => tokio::select! {
                biased;
                () = goal.until(deadline) => {}
                () = goal.rearm.notified() => {}
            },
            _ => sleep(RETRY).await,
        }
    }
}

/// Reads the clock often enough to tell a suspension from a quiet spell, and has every goal deal with a disturbance.
pub async fn watch_clock(engine: Arc<Engine>) {
    let mut seen = engine.shared.clock.now().1;
    while !engine.shared.stopping.is_cancelled() {
        sleep(TICK.into()).await;
        let marks = engine.shared.clock.now().1;
        if marks != std::mem::replace(&mut seen, marks) {
            for goal in engine.goals() {
                goal.rearm.notify_one();
                goal.changed();
            }
        }
    }
}
