//! The id of a todo that names none. It depends on the title alone, so editing the rest of the plan keeps it.

use xxhash_rust::xxh3::xxh3_64;

const MAX_CHARS: usize = 60;
const HASH_CHARS: usize = 12;

pub fn from_title(title: &str) -> String {
    let lower = title.to_lowercase();
    // Many scripts need combining marks inside a word. Before one, they are what is left of an emoji.
    let words = lower.split(|c: char| c == '_' || !unicode_ident::is_xid_continue(c));
    let words = words.map(|word| word.trim_start_matches(|c: char| !c.is_alphanumeric()));
    let slug = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    if (1..=MAX_CHARS).contains(&slug.chars().count()) {
        return slug;
    }
    let start: String = slug.chars().take(MAX_CHARS - HASH_CHARS - 1).collect();
    let start = if start.is_empty() { "todo" } else { start.trim_end_matches('-') };
    format!("{start}-{:0HASH_CHARS$x}", xxh3_64(title.as_bytes()) >> (64 - 4 * HASH_CHARS))
}
