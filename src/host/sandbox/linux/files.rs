//! Changes a file's mode, owner, times or length for a caller, if the policy lets it write that file.

use std::os::fd::OwnedFd;
use std::{fs, io};

use libc::c_long;
use rustix::fs::{AtFlags, Gid, Mode, OFlags, Timespec, Timestamps, UTIME_NOW, Uid};
use rustix::io::Errno;

use super::caller::{Caller, path_to};
use crate::host::sandbox::Policy;

/// It has one number on every architecture.
const SYS_FCHMODAT2: c_long = 452;

pub const CALLS: &[c_long] = &[
    libc::SYS_fchmod,
    libc::SYS_fchmodat,
    SYS_FCHMODAT2,
    libc::SYS_fchown,
    libc::SYS_fchownat,
    libc::SYS_utimensat,
    libc::SYS_truncate,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chmod,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_chown,
    #[cfg(target_arch = "x86_64")]
    libc::SYS_lchown,
];

/// These fail as on a file system without extended attributes. An access list among those could change a mode.
pub const ATTRIBUTE_CALLS: &[c_long] = &[
    libc::SYS_setxattr,
    libc::SYS_lsetxattr,
    libc::SYS_fsetxattr,
    libc::SYS_removexattr,
    libc::SYS_lremovexattr,
    libc::SYS_fremovexattr,
];

/// Each holds the position of the call's first argument about the change.
enum Change {
    Mode(usize),
    Owner(usize),
    Times(usize),
    Length(usize),
}

pub fn change(caller: &Caller, call: c_long, policy: &Policy) -> io::Result<()> {
    let (file, change) = decode(caller, call)?;
    let path = fs::read_link(path_to(&file))?;
    // A pipe, or a file that was deleted or lives in memory, is nobody else's.
    let has_no_name = !path.is_absolute() || rustix::fs::fstat(&file)?.st_nlink == 0;
    if !has_no_name && !policy.may_write(&path) {
        return Err(Errno::ACCESS.into());
    }
    match change {
        Change::Mode(at) => rustix::fs::chmod(path_to(&file), Mode::from_raw_mode(caller.int(at) as u32 & 0o7777))?,
        Change::Owner(at) => {
            let id = |at| Some(caller.int(at)).filter(|id| *id != -1).map(|id| id as u32);
            let user = id(at).map(Uid::from_raw);
            let group = id(at + 1).map(Gid::from_raw);
            rustix::fs::chownat(&file, "", user, group, AtFlags::EMPTY_PATH)?;
        }
        Change::Times(at) => rustix::fs::utimensat(&file, "", &times(caller, at)?, AtFlags::EMPTY_PATH)?,
        Change::Length(at) => {
            let writer = rustix::fs::open(path_to(&file), OFlags::WRONLY | OFlags::NONBLOCK, Mode::empty())?;
            rustix::fs::ftruncate(writer, caller.arguments[at])?;
        }
    }
    Ok(())
}

fn decode(caller: &Caller, call: c_long) -> io::Result<(OwnedFd, Change)> {
    let by_descriptor = || caller.descriptor(caller.int(0));
    let by_path = |flags| caller.find(libc::AT_FDCWD, &caller.path(0)?, flags);
    let by_directory_and_path = |flags: i32| {
        let path = caller.path(1)?;
        if path.as_os_str().is_empty() && flags & libc::AT_EMPTY_PATH != 0 {
            return by_descriptor();
        }
        let follow = if flags & libc::AT_SYMLINK_NOFOLLOW == 0 { OFlags::empty() } else { OFlags::NOFOLLOW };
        caller.find(caller.int(0), &path, follow)
    };
    Ok(match call {
        libc::SYS_fchmod => (by_descriptor()?, Change::Mode(1)),
        libc::SYS_fchmodat => (by_directory_and_path(0)?, Change::Mode(2)),
        SYS_FCHMODAT2 => (by_directory_and_path(caller.int(3))?, Change::Mode(2)),
        libc::SYS_fchown => (by_descriptor()?, Change::Owner(1)),
        libc::SYS_fchownat => (by_directory_and_path(caller.int(4))?, Change::Owner(2)),
        libc::SYS_utimensat if caller.arguments[1] == 0 => (by_descriptor()?, Change::Times(2)),
        libc::SYS_utimensat => (by_directory_and_path(caller.int(3))?, Change::Times(2)),
        libc::SYS_truncate => (by_path(OFlags::empty())?, Change::Length(1)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chmod => (by_path(OFlags::empty())?, Change::Mode(1)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_chown => (by_path(OFlags::empty())?, Change::Owner(1)),
        #[cfg(target_arch = "x86_64")]
        libc::SYS_lchown => (by_path(OFlags::NOFOLLOW)?, Change::Owner(1)),
        _ => return Err(Errno::NOSYS.into()),
    })
}

/// The argument points to two `timespec`s, or is null for the present time.
fn times(caller: &Caller, at: usize) -> io::Result<Timestamps> {
    if caller.arguments[at] == 0 {
        let now = Timespec { tv_sec: 0, tv_nsec: UTIME_NOW };
        return Ok(Timestamps { last_access: now, last_modification: now });
    }
    let bytes = caller.bytes(at, 4 * size_of::<i64>())?;
    let numbers: Vec<_> = bytes.as_chunks().0.iter().map(|number| i64::from_ne_bytes(*number)).collect();
    Ok(Timestamps {
        last_access: Timespec { tv_sec: numbers[0], tv_nsec: numbers[1] },
        last_modification: Timespec { tv_sec: numbers[2], tv_nsec: numbers[3] },
    })
}
