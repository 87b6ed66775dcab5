//! A home directory for one run. It starts with links to what may be reached, and nothing written to it is kept.

use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The directories of the home that a variable can move.
const MOVABLE: [(&str, &str); 6] = [
    (".config", "XDG_CONFIG_HOME"),
    (".cache", "XDG_CACHE_HOME"),
    (".local/share", "XDG_DATA_HOME"),
    (".local/state", "XDG_STATE_HOME"),
    (".cargo", "CARGO_HOME"),
    (".gradle", "GRADLE_USER_HOME"),
];

pub fn users_home() -> PathBuf {
    env::home_dir().unwrap_or_else(|| "/nonexistent".into())
}

fn moved_dirs() -> impl Iterator<Item = (&'static str, PathBuf)> {
    let moved =
        MOVABLE.into_iter().filter_map(|(usual, variable)| Some((usual, PathBuf::from(env::var_os(variable)?))));
    moved.filter(|(_, dir)| dir.is_absolute())
}

/// Where the user has what is usually at this path from the home directory.
pub fn users_path(usual: impl AsRef<Path>) -> PathBuf {
    let usual = usual.as_ref();
    let moved = moved_dirs().find_map(|(start, dir)| Some(dir.join(usual.strip_prefix(start).ok()?)));
    moved.unwrap_or_else(|| users_home().join(usual))
}

/// The reverse of [`users_path`].
fn usual_path(path: &Path) -> Option<PathBuf> {
    let moved = moved_dirs().find_map(|(start, dir)| Some(Path::new(start).join(path.strip_prefix(dir).ok()?)));
    moved.or_else(|| path.strip_prefix(users_home()).ok().map(Path::to_owned))
}

pub struct PrivateHome(pub PathBuf);

impl PrivateHome {
    /// Gives each of the user's paths its usual place. One that is beneath another needs no link of its own.
    pub fn link(&self, paths: impl IntoIterator<Item = PathBuf>) -> io::Result<()> {
        let mut paths = Vec::from_iter(paths);
        if paths.contains(&users_home()) {
            paths.extend(fs::read_dir(users_home())?.flatten().map(|entry| entry.path()));
        }
        paths.sort();
        for path in paths.iter().filter(|path| path.exists()) {
            if let Some(place) = usual_path(path).map(|usual| self.free_place(&usual)).transpose()?.flatten() {
                symlink(path, place)?;
            }
        }
        Ok(())
    }

    /// Does nothing if the user's own file is linked there.
    pub fn write(&self, usual: impl AsRef<Path>, content: impl AsRef<[u8]>) -> io::Result<()> {
        self.free_place(usual.as_ref())?.map_or(Ok(()), |place| fs::write(place, content))
    }

    /// `None` if something is there, or a link leads from there into the user's own files.
    fn free_place(&self, usual: &Path) -> io::Result<Option<PathBuf>> {
        let place = self.0.join(usual);
        let is_plain = usual.components().all(|part| matches!(part, std::path::Component::Normal(_)));
        let is_linked = place.ancestors().take_while(|above| *above != self.0).any(Path::is_symlink);
        if !is_plain || is_linked || place.exists() {
            return Ok(None);
        }
        fs::create_dir_all(place.parent().unwrap_or(&self.0))?;
        Ok(Some(place))
    }
}
