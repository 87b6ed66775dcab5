//! Which program runs a Python project's tests.

use std::path::Path;

use super::manifest::Manifest;
use crate::cli::init::project::Project;
use crate::cli::init::toolchain::{mentions, quoted};

#[derive(PartialEq)]
pub enum Runner {
    Pytest,
    Django,
    Unittest { start_dir: String },
}

impl Runner {
    /// pytest also runs `unittest` cases, so it is the choice whenever there is doubt.
    pub fn choose(project: &Project, manifest: &Manifest, files: &[String]) -> Self {
        if is_pytest_configured(project, manifest, files) {
            return Self::Pytest;
        }
        if project.has("manage.py") && mentions(&project.text("manage.py"), "django") {
            return Self::Django;
        }
        let tests: Vec<_> = test_files(files).collect();
        let is_plain_unittest = |path: &&str| {
            let source = project.text(path);
            let has_test_functions = source.lines().any(|line| line.starts_with("def test"));
            file_name(path).starts_with("test")
                && mentions(&source, "TestCase")
                && !mentions(&source, "pytest")
                && !has_test_functions
        };
        if !tests.iter().all(is_plain_unittest) {
            return Self::Pytest;
        }
        match discovery_start(project, &tests) {
            Some(start_dir) => Self::Unittest { start_dir },
            None => Self::Pytest,
        }
    }

    pub fn command(&self) -> String {
        match self {
            Self::Pytest => "python3 -m pytest".to_owned(),
            Self::Django => "python3 manage.py test".to_owned(),
            Self::Unittest { start_dir } if start_dir.is_empty() => "python3 -m unittest discover".to_owned(),
            Self::Unittest { start_dir } => format!("python3 -m unittest discover -s {}", quoted(start_dir)),
        }
    }
}

pub fn test_files(files: &[String]) -> impl Iterator<Item = &str> {
    files.iter().map(String::as_str).filter(|path| {
        let Some(module) = file_name(path).strip_suffix(".py") else { return false };
        module.starts_with("test_") || module.ends_with("_test") || module == "test" || module == "tests"
    })
}

fn file_name(path: &str) -> &str {
    path.rsplit_once('/').map_or(path, |(_, name)| name)
}

fn is_pytest_configured(project: &Project, manifest: &Manifest, files: &[String]) -> bool {
    let mut configs = vec!["setup.cfg", "setup.py", "tox.ini"];
    configs.extend(manifest.requirements_files.iter().map(String::as_str));
    project.has("pytest.ini")
        || files.iter().any(|path| file_name(path) == "conftest.py")
        || mentions(&manifest.pyproject.to_string(), "pytest")
        || configs.iter().any(|name| mentions(&project.text(name), "pytest"))
}

/// The highest folder from which `unittest` finds every test. It enters only folders that are packages, and before
/// Python 3.12 it passes when it finds no test at all.
fn discovery_start(project: &Project, tests: &[&str]) -> Option<String> {
    let is_package = |folder: &Path| project.has(&folder.join("__init__.py").to_string_lossy());
    let start_for = |test: &str| {
        let mut folders = Path::new(test).ancestors().skip(1);
        let start = folders.find(|folder| folder.as_os_str().is_empty() || !is_package(folder))?;
        Some(start.to_string_lossy().into_owned())
    };
    let start = start_for(tests.first()?)?;
    tests.iter().all(|test| start_for(test).as_ref() == Some(&start)).then_some(start)
}
