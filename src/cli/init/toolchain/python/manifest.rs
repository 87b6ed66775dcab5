//! What a Python project declares: whether it is a package, and where the dependencies of its tests are listed.

use serde_json::Value;

use crate::cli::init::project::Project;
use crate::cli::init::toolchain::mentions;

const MANIFESTS: [&str; 6] = ["pyproject.toml", "setup.py", "setup.cfg", "requirements.txt", "pytest.ini", "tox.ini"];

/// The usual names of an extra, a group or a requirements file that holds what the tests need.
const TEST_NAMES: [&str; 3] = ["test", "tests", "testing"];

/// These are used only if there is none of the above, because they also hold linters and other slow installs.
const DEVELOPMENT_NAMES: [&str; 3] = ["dev", "develop", "development"];

pub struct Manifest {
    /// The file that marks this as a Python project.
    pub file: Option<&'static str>,
    pub pyproject: Value,
    /// Whether `pip install -e .` applies.
    pub is_package: bool,
    pub test_extras: Vec<String>,
    pub test_groups: Vec<String>,
    pub requirements_files: Vec<String>,
}

impl Manifest {
    pub fn read(project: &Project, files: &[String]) -> Self {
        let pyproject = project.toml("pyproject.toml");
        let requirements_files = requirements_files(files);
        let mut file = MANIFESTS.into_iter().find(|name| project.has(name));
        if file.is_none() && !requirements_files.is_empty() {
            file = Some("A requirements file");
        }
        let mut test_extras = lists_for_tests(&pyproject["project"]["optional-dependencies"]);
        if test_extras.is_empty() {
            test_extras = setuptools_extras(project, &pyproject);
        }
        Self {
            file,
            is_package: is_package(project, &pyproject),
            test_extras,
            test_groups: lists_for_tests(&pyproject["dependency-groups"]),
            requirements_files,
            pyproject,
        }
    }
}

fn is_package(project: &Project, pyproject: &Value) -> bool {
    let tool = &pyproject["tool"];
    if tool["uv"]["package"] == false || tool["poetry"]["package-mode"] == false {
        return false;
    }
    // With only a `[project]`, setuptools guesses the packages. It fails on most applications, but not in a src layout.
    let can_find_packages = project.has("src") || tool["setuptools"].is_object();
    project.has("setup.py")
        || pyproject["build-system"].is_object()
        || (pyproject["project"].is_object() && can_find_packages)
}

/// The keys, in a table of dependency lists, that the tests need.
pub fn lists_for_tests(table: &Value) -> Vec<String> {
    let Some(table) = table.as_object() else { return Vec::new() };
    let mut names = names_for_tests(|name| table.contains_key(name));
    if !names.iter().any(|name| mentions(&table[name].to_string(), "pytest")) {
        let with_pytest = table.iter().find(|(_, list)| mentions(&list.to_string(), "pytest"));
        names.extend(with_pytest.map(|(name, _)| name.clone()));
    }
    names
}

fn names_for_tests(exists: impl Fn(&str) -> bool) -> Vec<String> {
    let mut names: Vec<_> = TEST_NAMES.into_iter().filter(|name| exists(name)).collect();
    if names.is_empty() {
        names.extend(DEVELOPMENT_NAMES.into_iter().filter(|name| exists(name)));
    }
    names.into_iter().map(str::to_owned).collect()
}

/// The extras in `setup.cfg`, `setup.py` or `[tool.setuptools.dynamic]`. A `setup.py` is a program, so its extras are
/// guessed from its strings. pip only warns of an extra that does not exist.
fn setuptools_extras(project: &Project, pyproject: &Value) -> Vec<String> {
    let dynamic = &pyproject["tool"]["setuptools"]["dynamic"]["optional-dependencies"];
    let config = project.text("setup.cfg");
    let section = config.lines().skip_while(|line| line.trim() != "[options.extras_require]").skip(1);
    let section = section.take_while(|line| !line.starts_with('['));
    let config_keys: Vec<_> = section.filter_map(|line| line.split_once('=')).map(|(key, _)| key.trim_end()).collect();
    let script = project.text("setup.py").replace('\'', "\"");
    let script_has = |name: &str| script.contains("extras_require") && script.contains(&format!("\"{name}\":"));
    names_for_tests(|name| !dynamic[name].is_null() || config_keys.contains(&name) || script_has(name))
}

/// The project's own requirements, and then those of its tests.
fn requirements_files(files: &[String]) -> Vec<String> {
    let exists = |path: &String| files.contains(path);
    let paths_for = |name: &str| {
        [
            format!("requirements-{name}.txt"),
            format!("requirements_{name}.txt"),
            format!("requirements.{name}.txt"),
            format!("{name}-requirements.txt"),
            format!("{name}_requirements.txt"),
            format!("requirements/{name}.txt"),
            format!("{name}/requirements.txt"),
        ]
    };
    let mut paths = vec!["requirements.txt".to_owned(), "requirements/base.txt".to_owned()];
    for name in names_for_tests(|name| paths_for(name).iter().any(exists)) {
        paths.extend(paths_for(&name));
    }
    paths.retain(exists);
    paths
}
