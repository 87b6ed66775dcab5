//! Any CLI that reads a prompt on standard input, and prints the model's answer.

use std::io;

use super::{Adapter, Invocation, Login, Program, Report, Request};

pub static ADAPTER: Adapter = Adapter {
    name: "text",
    program: Program::Given,
    reports_cost: false,
    stops_on_interrupt: false,
    has_events: false,
    login: Login::NONE,
    invoke,
    hear,
    status_of_exit: |_| None,
};

fn invoke(request: &Request) -> io::Result<Invocation> {
    let mut run = Invocation::new(request.program, request.prompt_with_schema());
    run.push(request.args);
    Ok(run)
}

fn hear(line: &[u8], report: &mut Report) {
    report.has_begun = true;
    report.has_output |= !line.trim_ascii().is_empty();
    report.answer += &String::from_utf8_lossy(line);
}
