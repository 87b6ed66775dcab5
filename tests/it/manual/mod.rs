//! The manual is true: its commands work, and all that the product has can be looked up in it.

mod commands;
mod examples;
mod reference;

use std::fs;

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn read(path: &str) -> String {
    fs::read_to_string(format!("{ROOT}/{path}")).unwrap()
}

/// Paths from the root, such as `docs/api.md`.
fn pages() -> Vec<String> {
    let names = fs::read_dir(format!("{ROOT}/docs")).unwrap().map(|entry| entry.unwrap().file_name());
    let docs = names.map(|name| format!("docs/{}", name.display())).filter(|path| path.ends_with(".md"));
    docs.chain(["README.md".to_owned()]).collect()
}

/// Each fenced block's language and text.
fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// The page's shell examples as one script. In a `console` block, what follows a prompt is a command.
fn script(page: &str) -> String {
    let lines = blocks(page).flat_map(|(language, text)| {
        text.lines().filter_map(move |line| match language {
            "sh" => Some(line),
            "console" => line.strip_prefix("$ "),
            _ => None,
        })
    });
    lines.map(|line| format!("{line}\n")).collect()
}
