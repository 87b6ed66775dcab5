//! Checks on a request's fields, collected so that every bad one is reported at once.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use super::limits::{self, ID_CHARS, LIST_ITEMS, MAX_SPAN, REF_CHARS, VIOLATIONS};
use super::{Decided, Refusal, Violation, session};
use crate::proto::{Duration, Evidence, EvidenceKind, Page, Reason, ShortName, Timestamp};

/// A field's path in a request. It costs nothing until a problem is written out.
#[derive(Clone, Copy)]
pub enum Path<'a> {
    Root(&'static str),
    Field(&'a Path<'a>, &'static str),
    Item(&'a Path<'a>, usize),
}

impl Path<'_> {
    pub fn field(&self, name: &'static str) -> Path<'_> {
        Path::Field(self, name)
    }

    pub fn item(&self, index: usize) -> Path<'_> {
        Path::Item(self, index)
    }
}

impl Display for Path<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root(name) => f.write_str(name),
            Self::Field(parent, name) => write!(f, "{parent}.{name}"),
            Self::Item(parent, index) => write!(f, "{parent}[{index}]"),
        }
    }
}

#[derive(Default)]
pub struct Problems {
    listed: Vec<Violation>,
    unlisted: usize,
}

impl Problems {
    pub fn add(&mut self, field: impl Display, problem: impl Display) {
        if self.listed.len() < VIOLATIONS {
            self.listed.push(Violation { field: field.to_string(), problem: problem.to_string() });
        } else {
            self.unlisted += 1;
        }
    }

    pub fn finish(self) -> Decided<()> {
        Ok(self.into_result()?)
    }

    /// For checks that run outside any goal, and so can only refuse.
    pub fn into_result(self) -> Result<(), Refusal> {
        if self.listed.is_empty() {
            return Ok(());
        }
        // Details travel in a header of limited size, so the message repeats only the first few.
        let mut lines: Vec<_> =
            self.listed.iter().take(5).map(|bad| format!("{}: {}", bad.field, bad.problem)).collect();
        let more = self.listed.len() - lines.len() + self.unlisted;
        if more > 0 {
            lines.push(format!("and {more} more"));
        }
        let refusal =
            Refusal::new(Reason::Invalid, lines.join("; ")).with("bad_fields", self.listed.len() + self.unlisted);
        Err(Refusal { violations: self.listed, ..refusal })
    }

    pub fn unknown(&mut self, field: impl Display, what: &str, name: &str) {
        match name.chars().nth(ID_CHARS) {
            Some(_) => self.text(field, name, ID_CHARS),
            None => self.add(field, format_args!("there is no {what} {name:?}")),
        }
    }

    pub fn text(&mut self, field: impl Display, text: &str, limit_chars: usize) {
        if text.len() > limit_chars && text.chars().count() > limit_chars {
            self.add(field, format_args!("has {} characters; the limit is {limit_chars}", text.chars().count()));
        }
    }

    pub fn required(&mut self, field: impl Display, text: &str, limit_chars: usize) {
        if text.trim().is_empty() { self.add(field, "is required") } else { self.text(field, text, limit_chars) }
    }

    /// The name of a goal, agent, todo, turn, check or capability.
    pub fn id(&mut self, field: impl Display, id: &str) {
        self.word(field, id, "._-");
    }

    /// The name of a signal or an effect.
    pub fn label(&mut self, field: impl Display, label: &str) {
        self.word(field, label, "._-:/@+=");
    }

    /// Safe to print in a command line and to use as a file name.
    fn word(&mut self, field: impl Display, word: &str, punctuation: &str) {
        let allowed = |c: char| is_letter(c) || punctuation.contains(c);
        if word.is_empty() || word.chars().count() > ID_CHARS {
            self.required(field, word, ID_CHARS);
        } else if !word.starts_with(is_letter) || !word.chars().all(allowed) {
            let rule = format_args!("must start with a letter or digit, and hold only those and {punctuation}");
            self.add(field, format_args!("{word:?} {rule}"));
        }
    }

    /// Checks each item of a list that is within its limit.
    pub fn each<T>(&mut self, field: Path, items: &[T], mut check: impl FnMut(&mut Self, Path, &T)) {
        if items.len() > LIST_ITEMS {
            return self.add(field, format_args!("has {} items; the limit is {LIST_ITEMS}", items.len()));
        }
        items.iter().enumerate().for_each(|(index, item)| check(self, field.item(index), item));
    }

    pub fn span(&mut self, field: impl Display, span: Option<Duration>, least: Duration) {
        self.span_within(field, span, least, MAX_SPAN);
    }

    pub fn ttl(&mut self, ttl: Option<Duration>) {
        self.span_within("ttl", ttl, limits::MIN_TTL, limits::MAX_TTL);
    }

    pub fn span_within(&mut self, field: impl Display, span: Option<Duration>, least: Duration, most: Duration) {
        let well_formed = |span: Duration| (0..1_000_000_000).contains(&span.nanos);
        if span.is_some_and(|span| !well_formed(span) || !(least..=most).contains(&span)) {
            let most_hours = most.seconds / 3600;
            self.add(field, format_args!("must be from {least} to {most_hours}h"));
        }
    }

    pub fn time(&mut self, field: impl Display, time: Option<Timestamp>) {
        let valid = |time: Timestamp| {
            (0..=Timestamp::MAX.seconds).contains(&time.seconds) && (0..1_000_000_000).contains(&time.nanos)
        };
        if !time.is_none_or(valid) {
            self.add(field, "must be a time from 1970 to 9999");
        }
    }

    /// Zero is allowed; see [`Self::choice`].
    pub fn known<E: ShortName>(&mut self, field: impl Display, number: i32) {
        if number != 0 {
            self.choice::<E>(field, number);
        }
    }

    pub fn choice<E: ShortName>(&mut self, field: impl Display, number: i32) {
        if number == 0 || E::try_from(number).is_err() {
            let names: Vec<_> = E::values().map(E::short_name).collect();
            self.add(field, format_args!("must be one of {}", names.join(", ")));
        }
    }

    pub fn evidence(&mut self, field: Path, evidence: &[Evidence]) {
        self.each(field, evidence, |problems, field, item| {
            problems.known::<EvidenceKind>(field.field("kind"), item.kind);
            problems.required(field.field("ref"), &item.r#ref, REF_CHARS);
            if session::is_link(&item.r#ref) {
                problems.add(field.field("ref"), "a link to a session is not evidence; cite what it led to");
            }
            problems.text(field.field("anchor"), &item.anchor, REF_CHARS);
        });
    }
}

/// Combining marks count, since many scripts cannot be written without them.
fn is_letter(c: char) -> bool {
    c.is_ascii_alphanumeric() || !c.is_ascii() && unicode_ident::is_xid_continue(c)
}

/// Refuses one bad field.
pub fn invalid<T, E: From<Refusal>>(field: impl Display, problem: impl Display) -> Result<T, E> {
    let (field, problem) = (field.to_string(), problem.to_string());
    let refusal = Refusal::new(Reason::Invalid, format!("{field}: {problem}"));
    Err(Refusal { violations: vec![Violation { field, problem }], ..refusal }.into())
}

/// A page's size and token.
pub fn page(page: &Option<Page>) -> Result<(usize, &str), Refusal> {
    let (size, token) = page.as_ref().map_or((0, ""), |page| (page.size, &page.token));
    Ok((page_size("page.size", size)?, token))
}

/// The token of a list whose pages begin at a number. `None` for the first page.
pub fn page_number(token: &str) -> Result<Option<u64>, Refusal> {
    match token.parse() {
        Ok(number) => Ok(Some(number)),
        Err(_) if token.is_empty() => Ok(None),
        Err(_) => invalid("page.token", "is not one that this list gave out"),
    }
}

pub fn page_size(field: &str, size: u32) -> Result<usize, Refusal> {
    match size as usize {
        0 => Ok(limits::DEFAULT_PAGE),
        size if size <= limits::MAX_PAGE => Ok(size),
        _ => invalid(field, format_args!("the limit is {}", limits::MAX_PAGE)),
    }
}

/// As [`page_of`], without passing over the earlier pages.
pub fn page_in<'m, T>(map: &'m BTreeMap<super::Id, T>, asked: &Option<Page>) -> Result<(Vec<&'m T>, String), Refusal> {
    page_of(map.range(super::Id::from(page(asked)?.1)..), asked)
}

/// One page of items that are sorted by id, and the token for the next.
pub fn page_of<Id: AsRef<str>, T>(
    sorted: impl IntoIterator<Item = (Id, T)>,
    asked: &Option<Page>,
) -> Result<(Vec<T>, String), Refusal> {
    let (size, token) = page(asked)?;
    let mut rest: Vec<_> = sorted.into_iter().filter(|(id, _)| id.as_ref() > token).take(size + 1).collect();
    let next_token = if rest.len() > size { rest[size - 1].0.as_ref().to_owned() } else { String::new() };
    rest.truncate(size);
    Ok((rest.into_iter().map(|(_, item)| item).collect(), next_token))
}
