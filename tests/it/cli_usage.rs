//! What the command line does before it reaches a daemon.

use std::io;

use crate::harness::Sandbox;

#[test]
fn bad_usage_exits_2() {
    let run = Sandbox::new().rota("completion bash").exits(2);
    assert!(run.stderr.contains("completions"), "{run:?}");
}

#[test]
fn completions_are_printed_for_a_shell() {
    assert!(Sandbox::new().rota("completions bash").ok().contains("--goal"));
}

#[test]
fn a_closed_pipe_is_quiet() {
    let (reader, writer) = io::pipe().unwrap();
    drop(reader);
    let output = Sandbox::new().command("completions bash").stdout(writer).output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}
