//! The simulator: the real kernel and engine over a simulated store, network and clock, all drawn from one seed.
//!
//! A run sends random commands while faults strike, then lets the faults stop and has honest hosts finish the goal.
//! `tests/simulate` runs many seeds, or replays one and prints its steps.

mod audit;
mod calls;
mod commands;
mod dice;
mod healing;
mod hosts;
mod invariants;
mod landed;
mod landings;
mod nature;
mod results;
mod runs;
mod store;
mod trace;
mod world;

use std::collections::BTreeSet;
use std::ops::Range;

use self::dice::{AGENTS, below, one_in, pick};
use self::trace::Trace;
use self::world::World;
use crate::proto::{Action, EventKind, ShortName};

/// More would mostly be about a state that is long gone.
const CALLS_AT_ONCE: usize = 6;
const QUICK_SEEDS: Range<u64> = 0..250;

/// `ROTA_SEEDS` is `FIRST..END`, or one seed.
fn chosen_seeds() -> Option<Range<u64>> {
    let chosen = std::env::var("ROTA_SEEDS").ok()?;
    let number = |text: &str| text.parse::<u64>().expect("ROTA_SEEDS is FIRST..END, or one seed");
    Some(match chosen.split_once("..") {
        Some((first, end)) => number(first)..number(end),
        None => number(&chosen)..number(&chosen) + 1,
    })
}

fn simulate(seed: u64, is_printed: bool) -> Trace {
    fastrand::seed(seed);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_time().start_paused(true).build().unwrap();
    Trace::of(is_printed, || runtime.block_on(run_until_failure()))
}

/// A failed audit ends the task that commits, and whoever waits for that commit would wait for ever.
async fn run_until_failure() {
    let watch = async {
        loop {
            nature::sleep_ms(1_000).await;
            trace::stop_if_failed();
        }
    };
    tokio::select! {
        biased;
        () = run() => {}
        () = watch => {}
    }
}

async fn run() {
    let world = World::start().await;
    let mix = commands::Mix::draw();
    world.deliver(&mix.apply(mix.plan())).await.unwrap();
    world.nature.roughen();
    let reader = one_in(2).then(|| hosts::follow_log(&world));
    let (early, late) = AGENTS.split_at(below(3));
    early.iter().for_each(|agent| hosts::serve(&world, agent));

    // Most runs are short, and a few go deep.
    for _ in 0..if one_in(25) { 300 } else { 40 } {
        world.send(world.look(|state| mix.next(state, world.nature.wall())));
        world.tempt_fate();
        nature::sleep_ms(if one_in(25) { 1_100 } else { pick(&[0, 0, 1, 3, 10, 10, 30, 100]) }).await;
        world.calls_fall_to(CALLS_AT_ONCE).await;
        trace::stop_if_failed();
    }

    healing::restore(&world, &mix).await;
    late.iter().for_each(|agent| hosts::serve(&world, agent));
    healing::finish(&world).await;
    healing::stays_idle(&world, reader).await;
}

/// All that some seed must reach, or the simulator proves less than it seems to.
fn expected() -> Vec<String> {
    let commands = super::commands::NAMES.iter().chain(&["ApplyPlanRequest", "ServeTurnsRequest"]);
    let named = commands
        .chain(&nature::FAULTS)
        .chain(&landed::SITUATIONS)
        .chain(&runs::SITUATIONS)
        .chain(&invariants::SITUATIONS)
        .map(|name| name.to_string());
    named.chain(EventKind::values().map(trace::name)).chain(Action::values().map(trace::name)).collect()
}

#[test]
fn simulated_runs_keep_every_guarantee_and_finish() {
    let seeds = chosen_seeds().unwrap_or(QUICK_SEEDS);
    let (count, mut reached, mut commits) = (seeds.end - seeds.start, BTreeSet::new(), 0);
    for seed in seeds {
        let trace = simulate(seed, count == 1);
        assert!(trace.failure.is_none(), "`tests/simulate {seed}` replays this: {}", trace.failure.unwrap());
        reached.extend(trace.reached);
        commits += trace.commits;
    }
    let missed: Vec<_> = expected().into_iter().filter(|name| !reached.contains(name)).collect();
    assert!(count < QUICK_SEEDS.end || missed.is_empty(), "no seed reached {missed:?}");
    println!("{count} seeds passed, with {commits} commits");
}

#[test]
fn a_seed_replays_exactly() {
    let digests = || (0..12).map(|seed| simulate(seed, false).digest()).collect::<Vec<_>>();
    let first = digests();
    assert_eq!(first, digests());
    assert_eq!(BTreeSet::from_iter(&first).len(), first.len());
}
