//! Write scopes: relative paths or globs, each covering all that is below it.

use std::borrow::Cow;

use globset::{ErrorKind, Glob, GlobBuilder, GlobMatcher};

use super::Id;
use super::input::{Path, Problems};
use super::limits::REF_CHARS;

const GLOB: [char; 6] = ['*', '?', '[', ']', '{', '}'];

pub fn validate(problems: &mut Problems, at: Path, scope: &str) {
    if scope.chars().count() > REF_CHARS {
        problems.text(at, scope, REF_CHARS);
    } else if let Some(problem) = problem(scope) {
        problems.add(at, problem);
    } else if let Some(flaw) = flaw(scope) {
        problems.add(at, flaw);
    }
}

pub fn problem(scope: &str) -> Option<&'static str> {
    if scope.trim().is_empty() {
        Some("is empty")
    } else if scope.starts_with(['/', '~']) || scope.split('/').any(|part| part == "..") {
        Some("must be a relative path inside the workspace")
    } else if scope.contains('\\') {
        Some("must separate its parts with /")
    } else if scope.contains(char::is_control) {
        Some("holds a control character")
    } else {
        None
    }
}

/// Why a scope would not cover what its author means by it. Stored scopes may have such a flaw, and new ones may not.
fn flaw(scope: &str) -> Option<String> {
    let is_git_exclusion = [":!", ":^", ":("].iter().any(|magic| scope.starts_with(magic));
    let is_negated = scope.split(['/', '{', ',']).any(|piece| piece.trim_start().starts_with('!'));
    if is_git_exclusion || is_negated {
        return Some(format!("{scope:?} leaves paths out, which a scope cannot do; list the paths that may change"));
    }
    if is_plain(scope) {
        return None;
    }
    let error = glob(&comparable_scope(scope)).err()?;
    // A name such as `app/[user-id]` is no glob, but it stands for itself.
    let is_name = !comparable_scope(scope).contains(['*', '?', '{', '}']);
    if is_name && matches!(error.kind(), ErrorKind::InvalidRange(..)) {
        return None;
    }
    Some(format!("{scope:?} is not a valid glob: {}", error.kind()))
}

fn comparable_path(path: &str) -> String {
    parts(&path.to_lowercase()).collect::<Vec<_>>().join("/")
}

fn comparable_scope(scope: &str) -> String {
    comparable_path(scope.strip_suffix("/**").unwrap_or(scope))
}

fn glob(scope: &str) -> Result<Glob, globset::Error> {
    GlobBuilder::new(scope).literal_separator(true).build()
}

fn parts(scope: &str) -> impl Iterator<Item = &str> {
    scope.split('/').filter(|part| !matches!(*part, "" | "."))
}

pub fn is_plain(scope: &str) -> bool {
    !scope.contains(GLOB)
}

/// The parts before the first glob, in lower case and each between slashes: `/src/a/` for `src/A/*.rs`.
pub fn fixed_start(scope: &str) -> Id {
    let mut start = Id::const_new("/");
    for part in parts(scope).take_while(|part| is_plain(part)) {
        start.push_str(&lower(part));
        start.push('/');
    }
    start
}

/// Errs towards yes. Letter case is ignored, as some file systems do.
pub fn overlap(a: &str, b: &str) -> bool {
    for (a, b) in parts(a).zip(parts(b)) {
        if spans_directories(a) || spans_directories(b) {
            return true;
        }
        if !might_match_one_name(a, b) {
            return false;
        }
    }
    true
}

/// Something that many todos' scopes can have in common, so that one test rules them all out.
#[derive(Clone, Copy, Debug)]
pub enum Step<'a> {
    /// A scope lies somewhere below it.
    Directory(&'a str),
    /// A scope is a plain name in this directory, with this extension.
    Files(&'a str, &'a str),
    Scope(&'a str),
}

impl<'a> Step<'a> {
    pub fn path(self) -> &'a str {
        let (Self::Directory(path) | Self::Files(path, _) | Self::Scope(path)) = self;
        path
    }

    /// Whether `theirs` overlaps every scope that takes this step.
    pub fn is_taken_by(self, theirs: &str) -> bool {
        let holds_all_below = |directory| {
            let depth = parts(directory).count();
            let spans = parts(theirs).take(depth + 1).chain(parts(directory)).any(spans_directories);
            let mut deeper = parts(theirs).skip(depth);
            spans || matches!((deeper.next(), deeper.next()), (None | Some("*"), None))
        };
        match self {
            Self::Directory(directory) => overlap(directory, theirs) && holds_all_below(directory),
            Self::Files(directory, extension) => {
                let ends = parts(theirs).nth(parts(directory).count()).and_then(fixed_ends);
                overlap(directory, theirs)
                    && matches!(ends, Some(("", end)) if lower(extension).ends_with(&*lower(end)))
            }
            Self::Scope(scope) => overlap(scope, theirs),
        }
    }
}

/// The way down to each scope in turn. The shallowest goes first, as the likeliest to be shared, like a lock file.
pub fn steps(scopes: &[String]) -> Vec<Step<'_>> {
    const MOST_STEPS: usize = 12;
    let mut scopes: Vec<_> = scopes.iter().map(String::as_str).collect();
    scopes.sort_unstable_by_key(|scope| (scope.matches('/').count(), *scope));
    scopes.into_iter().flat_map(steps_to).take(MOST_STEPS).collect()
}

fn steps_to(scope: &str) -> impl Iterator<Item = Step<'_>> {
    let slashes = scope.bytes().enumerate().filter(|(_, byte)| *byte == b'/');
    let (directory, name) = scope.rsplit_once('/').unwrap_or(("", scope));
    let extension = name
        .rfind('.')
        .map(|dot| &name[dot..])
        .filter(|extension| extension.len() > 1 && extension.is_ascii() && is_plain(name));
    (slashes.map(|(end, _)| Step::Directory(&scope[..end])))
        .chain(extension.map(|extension| Step::Files(directory, extension)))
        .chain([Step::Scope(scope)])
}

/// A group may go on past the part's end, and a class such as `[!x]` or `[+-9]` matches a slash.
fn spans_directories(part: &str) -> bool {
    let has_open_group = part.matches('{').count() > part.matches('}').count();
    let has_wide_class = part.split_once('[').is_some_and(|(_, class)| {
        part.rfind('[') > part.rfind(']') || class.contains(['!', '^', '-', '}']) || part.contains("[]")
    });
    part.contains("**") || has_open_group || has_wide_class
}

fn might_match_one_name(a: &str, b: &str) -> bool {
    if a == b {
        return true;
    }
    let (a, b) = (lower(a), lower(b));
    match (fixed_ends(&a), fixed_ends(&b)) {
        (None, None) => a == b,
        (Some((start, end)), None) => b.starts_with(start) && b.ends_with(end),
        (None, Some((start, end))) => a.starts_with(start) && a.ends_with(end),
        (Some((a_start, a_end)), Some((b_start, b_end))) => {
            (a_start.starts_with(b_start) || b_start.starts_with(a_start))
                && (a_end.ends_with(b_end) || b_end.ends_with(a_end))
        }
    }
}

fn lower(name: &str) -> Cow<'_, str> {
    let is_lower = name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase());
    if is_lower { name.into() } else { name.to_lowercase().into() }
}

/// What a glob's every match starts and ends with.
fn fixed_ends(glob: &str) -> Option<(&str, &str)> {
    Some((glob.split_once(GLOB)?.0, glob.rsplit_once(GLOB)?.1))
}

/// Whether `inner` surely allows no more than `outer`. No scopes at all allow everything.
pub fn within(inner: &[String], outer: &[String]) -> bool {
    let contains = |outer: &str, inner: &str| {
        let mut inner = parts(inner);
        parts(outer.strip_suffix("/**").unwrap_or(outer)).all(|part| inner.next() == Some(part))
    };
    outer.is_empty() || !inner.is_empty() && inner.iter().all(|inner| outer.iter().any(|outer| contains(outer, inner)))
}

/// The paths that no scope covers. No scopes at all cover everything, and none covers a path that starts with `..`.
///
/// A scope also stands for itself, since `app/[id]` is a common name. Letter case is ignored, as in `overlap`.
pub fn outside<'a>(scopes: &[String], paths: &'a [String]) -> Vec<&'a str> {
    let scopes: Vec<_> = scopes.iter().map(|scope| comparable_scope(scope)).collect();
    let globs: Vec<GlobMatcher> = scopes.iter().filter_map(|scope| Some(glob(scope).ok()?.compile_matcher())).collect();
    let names = |path: &str| scopes.iter().any(|scope| scope == path) || globs.iter().any(|glob| glob.is_match(path));
    let covered = |path: &str| {
        let mut ends = path.match_indices('/').map(|(end, _)| end).chain([0, path.len()]);
        !path.starts_with("../") && ends.any(|end| names(&path[..end]))
    };
    paths.iter().map(String::as_str).filter(|path| !scopes.is_empty() && !covered(&comparable_path(path))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn scopes_overlap_when_they_might() {
        let overlapping = [
            ("src", "src/a"),
            ("./src/", "SRC"),
            (".", "docs"),
            ("src/*.rs", "src/lib.rs"),
            ("src/a*", "src/*b"),
            ("**/x", "docs/y"),
            ("{a/b,c}", "c"),
            ("[ab].txt", "a.txt"),
            ("a/[!/]b", "a/*/b"),
            ("a[!x]b", "a/b"),
            ("{a,b}{c/d,e}/f", "ae/f"),
            ("Доки", "доки/а"),
        ];
        let apart = [("src", "src2"), ("src/*.rs", "src/*.py"), ("*.md", "src/a"), ("src/**", "docs"), ("a*", "b*")];
        for (pairs, expected) in [(&overlapping[..], true), (&apart[..], false)] {
            for (a, b) in pairs {
                assert_eq!((overlap(a, b), overlap(b, a)), (expected, expected), "{a} and {b}");
                let (a, b) = (fixed_start(a), fixed_start(b));
                assert!(!expected || a.starts_with(b.as_str()) || b.starts_with(a.as_str()), "the index would miss it");
            }
        }
    }

    #[test]
    fn a_scope_covers_what_it_names_and_all_below() {
        let inside = [
            ("src", "src/a/b"),
            ("./SRC/", "src/a"),
            (".", ".gitignore"),
            ("src/**", "src/a/b"),
            ("src/*.rs", "src/-a\nb.rs"),
            ("**/*.md", "README.md"),
            ("crates/*", "crates/a/src/lib.rs"),
            ("{a/b,c}", "a/b/d"),
            ("app/[id]", "app/[id]/page.tsx"),
            ("a[", "a["),
            ("Доки", "доки/а"),
        ];
        let beyond = [("src", "src2/a"), ("src/a", "src"), ("*.md", "docs/a.md"), (".", "../a"), ("src", "src\\a")];
        for (pairs, expected) in [(&inside[..], 0), (&beyond[..], 1)] {
            for (scope, path) in pairs {
                assert_eq!(outside(&[scope.to_string()], &[path.to_string()]).len(), expected, "{scope} and {path}");
            }
        }
        assert!(outside(&[], &["../a".to_owned()]).is_empty());
    }

    #[test]
    fn a_scope_that_negates_or_is_a_broken_glob_is_flawed() {
        let negated = ["!tests", " !tests", "./!tests", "src/!(gen)", "{src,!tests}", ":!tests", ":(exclude)tests"];
        let broken = ["src/[ab", "src/{a,b", "src/a,b}", "src/[z-a]*.rs"];
        for scope in negated.into_iter().chain(broken) {
            assert!(flaw(scope).is_some(), "{scope}");
        }
        for scope in ["**", "a!b", "[!.]*", "{a,b}/*.rs", "app/[id]", "app/[user-id]/**", "app/[[...slug]]"] {
            assert_eq!(flaw(scope), None, "{scope}");
        }
    }

    #[test]
    fn only_narrower_scopes_are_within() {
        let list = |scopes: &[&str]| scopes.iter().map(|scope| scope.to_string()).collect::<Vec<_>>();
        assert!(within(&list(&["src/a", "src"]), &list(&["src/**"])));
        assert!(within(&list(&["src"]), &[]));
        assert!(!within(&list(&["src2"]), &list(&["src"])));
        assert!(!within(&list(&["src"]), &list(&["src/a"])));
        assert!(!within(&[], &list(&["src"])));
    }
}
