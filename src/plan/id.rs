//! The id of a todo that names none. It depends on the title alone, so editing the rest of the plan keeps it.

use xxhash_rust::xxh3::xxh3_64;

const MAX_CHARS: usize = 60;
const HASH_CHARS: usize = 12;

pub fn from_title(title: &str) -> String {
    let lower = title.to_lowercase();
    let words: Vec<_> = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let slug = words.join("-");
    if (1..=MAX_CHARS).contains(&slug.chars().count()) {
        return slug;
    }
    let start: String = slug.chars().take(MAX_CHARS - HASH_CHARS - 1).collect();
    let start = if start.is_empty() { "todo" } else { start.trim_end_matches('-') };
    format!("{start}-{:0HASH_CHARS$x}", xxh3_64(title.as_bytes()) >> (64 - 4 * HASH_CHARS))
}
