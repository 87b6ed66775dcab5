//! Connects a caller's socket, if the policy allows the address.
//!
//! A Unix socket such as Docker's, D-Bus's or ssh-agent's does what it is asked with all of the user's rights.

use std::ffi::OsStr;
use std::net::IpAddr;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::{fs, io};

use rustix::fs::OFlags;
use rustix::io::Errno;
use rustix::process::{Pid, PidfdFlags, PidfdGetfdFlags, pidfd_getfd, pidfd_open};

use super::caller::{Caller, path_to};
use super::supervisor::Answer;
use super::syscalls;
use crate::host::process::descendants;
use crate::host::sandbox::Policy;

const DNS_PORT: u16 = 53;
const FAMILY_BYTES: usize = size_of::<libc::sa_family_t>();

pub fn connect(caller: &Caller, policy: &Policy) -> io::Result<Answer> {
    let length = caller.int(2) as usize;
    if !(FAMILY_BYTES..=size_of::<libc::sockaddr_storage>()).contains(&length) {
        return Err(Errno::INVAL.into());
    }
    let mut address = caller.bytes(1, length)?;
    let mut socket_file = None;
    match i32::from(u16::from_ne_bytes([address[0], address[1]])) {
        libc::AF_INET => check_host::<4>(&address, 4, policy)?,
        libc::AF_INET6 => check_host::<16>(&address, 8, policy)?,
        libc::AF_UNIX if address.get(FAMILY_BYTES) == Some(&0) => check_abstract(&address[FAMILY_BYTES..])?,
        libc::AF_UNIX => {
            let name = address[FAMILY_BYTES..].split(|byte| *byte == 0).next().unwrap_or_default();
            let file =
                socket_file.insert(caller.find(libc::AT_FDCWD, Path::new(OsStr::from_bytes(name)), OFlags::empty())?);
            if !policy.may_write(&fs::read_link(path_to(file))?) {
                return Err(Errno::ACCESS.into());
            }
            address.splice(FAMILY_BYTES.., path_to(file).as_os_str().as_bytes().iter().copied());
        }
        _ => {}
    }
    let process = pidfd_open(Pid::from_raw(caller.process).ok_or(Errno::SRCH)?, PidfdFlags::empty())?;
    match pidfd_getfd(process, caller.int(0), PidfdGetfdFlags::empty()) {
        Ok(socket) => syscalls::connect(&socket, &address).map(|()| Answer::Done),
        // Docker's default profile denies this call, and the caller must then connect by itself.
        Err(Errno::PERM | Errno::NOSYS) => Ok(Answer::Proceed),
        Err(error) => Err(error.into()),
    }
}

/// The host's `BYTES` bytes start at `offset` in the address.
fn check_host<const BYTES: usize>(address: &[u8], offset: usize, policy: &Policy) -> io::Result<()>
where
    IpAddr: From<[u8; BYTES]>,
{
    let host = address.get(offset..).and_then(<[u8]>::first_chunk::<BYTES>).ok_or(Errno::INVAL)?;
    let port = u16::from_be_bytes([address[2], address[3]]);
    // Google Cloud's resolver shares its address with the service that hands out credentials.
    let is_lookup = port == DNS_PORT && policy.has_network();
    if is_lookup || policy.may_connect(IpAddr::from(*host)) { Ok(()) } else { Err(Errno::NETUNREACH.into()) }
}

/// An abstract socket has no file to judge it by, so it must belong to one of the run's own processes.
fn check_abstract(name: &[u8]) -> io::Result<()> {
    let shown = format!(" {}", String::from_utf8_lossy(name).replace('\0', "@"));
    let table = String::from_utf8_lossy(&fs::read("/proc/net/unix")?).into_owned();
    let inodes = table.lines().filter_map(|line| line.strip_suffix(&shown)?.split_whitespace().nth(6));
    let sockets: Vec<_> = inodes.map(|inode| format!("socket:[{inode}]")).collect();
    if sockets.is_empty() {
        return Err(Errno::CONNREFUSED.into());
    }
    let descriptors = descendants().into_iter().filter_map(|pid| fs::read_dir(format!("/proc/{pid}/fd")).ok());
    let own: Vec<_> = descriptors.flatten().flatten().filter_map(|entry| fs::read_link(entry.path()).ok()).collect();
    let are_all_own = sockets.iter().all(|socket| own.iter().any(|own| own.as_os_str() == socket.as_str()));
    if are_all_own { Ok(()) } else { Err(Errno::ACCESS.into()) }
}
