//! Works out how to prepare and test a project. Each language gives a [`Recipe`], and they are joined into [`Commands`].

mod cargo;
mod go;
mod java;
mod node;
mod others;
mod python;

use std::fmt;

use super::project::Project;

/// What the plan says about running the project.
#[derive(Default)]
pub struct Commands {
    pub setup: Option<String>,
    pub caches: Vec<&'static str>,
    pub check: Option<String>,
    pub missing: Vec<MissingTool>,
}

/// How one language's part of a project is prepared and tested.
#[derive(Default)]
struct Recipe {
    /// These must not change a tracked file.
    setup: Vec<String>,
    /// Only folders whose old contents cannot make a broken commit pass.
    caches: Vec<&'static str>,
    /// A shell command that lets the check find the programs that `setup` installed.
    activation: Option<&'static str>,
    test: Option<String>,
}

pub struct MissingTool {
    pub tool: &'static str,
    /// The file that calls for the tool.
    file: &'static str,
}

impl fmt::Display for MissingTool {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} needs {}, which is not installed, so the plan leaves that part out", self.file, self.tool)
    }
}

/// `None` if the project does not use the language.
type Detected = Result<Option<Recipe>, MissingTool>;

fn require(project: &Project, tool: &'static str, file: &'static str) -> Result<(), MissingTool> {
    if project.is_installed(tool) { Ok(()) } else { Err(MissingTool { tool, file }) }
}

pub fn commands(project: &Project, given_check: Option<&str>) -> Commands {
    let mut commands = Commands::default();
    let mut recipes = Vec::new();
    for detected in detect_all(project, given_check) {
        match detected {
            Ok(recipe) => recipes.extend(recipe),
            Err(missing) => commands.missing.push(missing),
        }
    }

    let tests: Vec<_> = recipes.iter().filter_map(|recipe| recipe.test.clone()).collect();
    let test = if let Some(given) = given_check {
        Some(given.to_owned())
    } else if !tests.is_empty() {
        // A part with no tests, such as a package.json for a formatter, would only slow setup down or break it.
        recipes.retain(|recipe| recipe.test.is_some());
        Some(tests.join(" && "))
    } else if commands.missing.is_empty() {
        others::make_test(project).unwrap_or_else(|missing| {
            commands.missing.push(missing);
            None
        })
    } else {
        // A Makefile would most likely call the tool that is missing.
        None
    };
    if let Some(test) = &test {
        let mut steps: Vec<_> = recipes.iter().filter_map(|recipe| recipe.activation).collect();
        steps.push(test);
        commands.check = Some(steps.join(" && "));
    }

    if project.is_repository() {
        let mut steps = Vec::new();
        if project.has_submodules() {
            steps.push("git submodule update --init --recursive".to_owned());
        }
        for recipe in recipes {
            steps.extend(recipe.setup);
            commands.caches.extend(recipe.caches);
        }
        if !steps.is_empty() {
            commands.setup = Some(steps.join(" && "));
        }
    }
    commands
}

fn detect_all(project: &Project, given_check: Option<&str>) -> Vec<Detected> {
    let languages = [cargo::detect, go::detect, node::detect, java::detect, others::mix, others::rspec];
    let mut all = Vec::from(languages.map(|detect| detect(project)));
    let has_other_tests = all.iter().any(|detected| match detected {
        Ok(recipe) => recipe.as_ref().is_some_and(|recipe| recipe.test.is_some()),
        Err(_) => true,
    });
    all.push(python::detect(project, given_check, has_other_tests));
    all
}

/// Whether a shell command, a requirement or a source file has this word in it.
fn mentions(text: &str, word: &str) -> bool {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').any(|found| found == word)
}

/// A name from a manifest or a listing, as one word of a shell command.
fn quoted(word: &str) -> String {
    shlex::Quoter::new().allow_nul(true).quote(word).expect("only a NUL cannot be quoted").into_owned()
}
