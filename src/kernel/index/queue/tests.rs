use std::cell::Cell;

use super::*;

fn todo(sequence: u64, writes: &[&str]) -> Arc<Todo> {
    Arc::new(Todo { sequence, writes: writes.iter().map(ToString::to_string).collect(), ..Todo::default() })
}

fn random_scope(dice: &mut fastrand::Rng) -> String {
    let parts = ["a", "A", "b", "c.rs", "d.RS", "e.py", "*", "*.rs", "c*.rs", "**", ".", "{a", "b}"];
    (0..dice.usize(1..5)).map(|_| parts[dice.usize(..parts.len())]).collect::<Vec<_>>().join("/")
}

#[test]
fn it_selects_what_testing_every_todo_would() {
    let mut dice = fastrand::Rng::with_seed(1);
    let (mut queue, mut all) = (Queue::default(), Vec::<Arc<Todo>>::new());
    for sequence in 1..3_000 {
        if dice.usize(..100) < all.len() {
            queue.set(&all.swap_remove(dice.usize(..all.len())), false);
        } else {
            let writes = (0..dice.usize(..20).div_ceil(6)).map(|_| random_scope(&mut dice)).collect();
            let (priority, class) = (dice.i32(..3).max(1), dice.i32(1..4));
            queue.set(all.push_mut(Arc::new(Todo { sequence, priority, class, writes, ..Todo::default() })), true);
        }
        let (theirs, suits) = (random_scope(&mut dice), |todo: &Todo| todo.class < 3);
        let is_free = |todo: &Todo| !todo.writes.iter().any(|scope| write_scope::overlap(scope, &theirs));
        let expected = all.iter().filter(|todo| suits(todo) && is_free(todo)).min_by_key(|todo| rank(todo));
        assert_eq!(queue.first_free("alice", suits, &|step| step.is_taken_by(&theirs)), expected);
        let mut expected: Vec<_> = all.iter().filter(|todo| todo.class == 1).collect();
        expected.sort_by_key(|todo| rank(todo));
        assert_eq!(Vec::from_iter(queue.todos_where(|todo| todo.class == 1)), expected);
    }
    all.iter().for_each(|todo| queue.set(todo, false));
    assert_eq!(queue, Queue::default());
}

#[test]
fn it_passes_over_a_taken_directory_or_file_in_a_few_tests() {
    for (own, shared, theirs) in [
        ("src/m#/lib.rs", None, "src"),
        ("src/m#.rs", None, "src/*.rs"),
        ("m#.md", None, "*.MD"),
        ("m#.md", None, "*.{md,txt}"),
        ("src/m#", None, "**/*.md"),
        ("src/m#", Some("Cargo.lock"), "Cargo.lock"),
        ("src/**/x#", None, "src/a"),
    ] {
        let (mut queue, free, tests) = (Queue::default(), todo(1_000, &[]), Cell::new(0));
        for number in 1..1_000 {
            let own = own.replace('#', &number.to_string());
            queue.set(&todo(number, &Vec::from_iter([own.as_str()].into_iter().chain(shared))), true);
        }
        queue.set(&free, true);
        let is_taken = |step: Step| {
            tests.set(tests.get() + 1);
            step.is_taken_by(theirs)
        };
        assert_eq!(queue.first_free("alice", |_| true, &is_taken), Some(&free));
        assert!(tests.get() < 10, "{} tests for {own} beside {theirs}", tests.get());
    }
}
