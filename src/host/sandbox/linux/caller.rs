//! A thread that waits in a system call, and what its arguments point to.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use rustix::fs::{Mode, OFlags};
use rustix::io::Errno;

pub struct Caller {
    /// Its directory in `/proc`.
    dir: PathBuf,
    pub process: i32,
    pub filter_count: u32,
    pub arguments: [u64; 6],
}

pub fn own_filter_count() -> io::Result<u32> {
    field(&fs::read("/proc/thread-self/status")?, "Seccomp_filters")
}

fn field<T: std::str::FromStr>(status: &[u8], name: &str) -> io::Result<T> {
    let status = String::from_utf8_lossy(status);
    let value = status.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':')?.trim().parse().ok());
    value.ok_or_else(|| io::Error::other(format!("/proc does not give {name}")))
}

/// A path that leads to exactly the file that is open, whatever is renamed.
pub fn path_to(file: &OwnedFd) -> PathBuf {
    format!("/proc/self/fd/{}", file.as_raw_fd()).into()
}

impl Caller {
    pub fn new(call: &libc::seccomp_notif) -> io::Result<Self> {
        let dir = PathBuf::from(format!("/proc/{}", call.pid));
        let status = fs::read(dir.join("status"))?;
        let process = field(&status, "Tgid")?;
        Ok(Self { dir, process, filter_count: field(&status, "Seccomp_filters")?, arguments: call.data.args })
    }

    /// An argument that is a C `int`.
    pub fn int(&self, index: usize) -> i32 {
        self.arguments[index] as i32
    }

    /// The bytes that an argument points to.
    pub fn bytes(&self, index: usize, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        File::open(self.dir.join("mem"))?.read_exact_at(&mut bytes, self.arguments[index]).map_err(|_| Errno::FAULT)?;
        Ok(bytes)
    }

    pub fn path(&self, index: usize) -> io::Result<PathBuf> {
        let mut bytes = vec![0; libc::PATH_MAX as usize];
        // The read stops early where the caller's memory ends.
        let read =
            File::open(self.dir.join("mem"))?.read_at(&mut bytes, self.arguments[index]).map_err(|_| Errno::FAULT)?;
        let end = bytes[..read].iter().position(|byte| *byte == 0).ok_or(Errno::NAMETOOLONG)?;
        Ok(OsStr::from_bytes(&bytes[..end]).into())
    }

    /// The file behind one of its descriptors, or for `AT_FDCWD` its working directory.
    pub fn descriptor(&self, number: i32) -> io::Result<OwnedFd> {
        let link = if number == libc::AT_FDCWD { "cwd".to_owned() } else { format!("fd/{number}") };
        Ok(rustix::fs::open(self.dir.join(link), OFlags::PATH | OFlags::CLOEXEC, Mode::empty())
            .map_err(|_| Errno::BADF)?)
    }

    /// Finds a file as the caller would, without opening it for reading or writing.
    pub fn find(&self, directory: i32, path: &Path, flags: OFlags) -> io::Result<OwnedFd> {
        // The C library names a descriptor in this way.
        let path = path.strip_prefix("/proc/self").map_or_else(|_| path.to_owned(), |rest| self.dir.join(rest));
        let start = self.descriptor(if path.is_absolute() { libc::AT_FDCWD } else { directory })?;
        Ok(rustix::fs::openat(start, path, OFlags::PATH | OFlags::CLOEXEC | flags, Mode::empty())?)
    }
}
