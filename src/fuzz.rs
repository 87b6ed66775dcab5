//! Feeds a parser spoilt copies of good input: briefly and always alike, or at random for `ROTA_FUZZ_SECONDS`.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use fastrand::Rng;

const QUICK_CASES: usize = 2_000;
const LONGEST_BYTES: usize = 1 << 16;
const KEPT: usize = 64;

const PIECES: &[&str] = &[
    "\0",
    "\n",
    "\r\n",
    " ",
    "\t",
    "\"",
    "'",
    "\\",
    "%",
    "#",
    "=",
    ":",
    ",",
    ".",
    "..",
    "/",
    "*",
    "**",
    "?",
    "@",
    "&",
    "[",
    "]",
    "{",
    "}",
    "-",
    "+",
    "é",
    "İ",
    "ß",
    "😀",
    "\u{301}",
    "\u{feff}",
    "\u{1b}[2J",
    "null",
    "true",
    "[]",
    "{}",
];
const NUMBERS: &[&str] = &[
    "0",
    "-1",
    "60",
    "9999",
    "2147483648",
    "4294967295",
    "9223372036854775807",
    "18446744073709551615",
    "99999999999999999999999",
    "1e308",
    "1e999",
    "0.000000000001",
    "nan",
];

pub fn bytes(seeds: &[&[u8]], target: impl Fn(&[u8])) {
    let seconds = std::env::var("ROTA_FUZZ_SECONDS").ok().map(|seconds| seconds.parse::<u64>().unwrap());
    let (mut rng, began) = (seconds.map_or(Rng::with_seed(0), |_| Rng::new()), Instant::now());
    let mut corpus: Vec<Vec<u8>> = seeds.iter().map(|seed| seed.to_vec()).collect();
    corpus.iter().for_each(|seed| target(seed));
    let goes_on = |case: &usize| seconds.map_or(*case < QUICK_CASES, |seconds| began.elapsed().as_secs() < seconds);
    for case in (0..).take_while(goes_on) {
        // Half begin at good input, so that they get past a parser's first checks.
        let among = if rng.bool() { seeds.len() } else { corpus.len() };
        let mut input = corpus[rng.usize(..among)].clone();
        for _ in 0..rng.usize(1..4) {
            let other = seeds[rng.usize(..seeds.len())];
            spoil(&mut input, other, &mut rng);
        }
        input.truncate(LONGEST_BYTES);
        let passed = catch_unwind(AssertUnwindSafe(|| target(&input))).is_ok();
        assert!(passed, "case {case} failed on b\"{}\"", input.escape_ascii());
        corpus.push(input);
        if corpus.len() > seeds.len() + KEPT {
            corpus.remove(seeds.len());
        }
    }
}

pub fn text(seeds: &[&str], target: impl Fn(&str)) {
    bytes(&Vec::from_iter(seeds.iter().map(|seed| seed.as_bytes())), |input| target(&String::from_utf8_lossy(input)));
}

fn spoil(input: &mut Vec<u8>, other: &[u8], rng: &mut Rng) {
    let mut span_in = |bytes: &[u8]| {
        let start = rng.usize(..=bytes.len());
        start..bytes.len().min(start + rng.usize(..24))
    };
    let (span, borrowed) = (span_in(input), &other[span_in(other)]);
    let (at, mut pick) = (span.start, |words: &[&'static str]| words[rng.usize(..words.len())].as_bytes().to_vec());
    let (piece, number) = (pick(PIECES), pick(NUMBERS));
    let (span, new) = match rng.u8(..32) {
        0 => (at..at, piece.repeat(rng.usize(..2_000))),
        1 => (at..at, input[span].repeat(rng.usize(..300))),
        2 => (at..input.len(), Vec::new()),
        3..6 => (span, Vec::new()),
        6..9 => (at..span.end.min(at + 1), vec![rng.u8(..)]),
        9 => (at..at, [&[0xff; 9][..rng.usize(..10)], &[1]].concat()),
        10..14 => (span, borrowed.to_vec()),
        14..23 => (digits_from(input, at), number),
        _ => (at..at, piece),
    };
    input.splice(span, new);
}

/// The next run of digits.
fn digits_from(input: &[u8], at: usize) -> std::ops::Range<usize> {
    let start = at + input[at..].iter().position(u8::is_ascii_digit).unwrap_or(0);
    start..start + input[start..].iter().take_while(|byte| byte.is_ascii_digit()).count()
}
