//! The seccomp filters: which calls are refused outright, and which go to the supervisor.

use std::collections::BTreeMap;
use std::os::fd::OwnedFd;

use anyhow::Result;
use libc::c_long;
use seccompiler::SeccompCmpOp::{Eq, MaskedEq, Ne};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
    sock_filter,
};

use super::{files, landlock, signals, syscalls};
use crate::host::sandbox::Policy;

/// The `libc` crate lacks these, and each has one number on every architecture.
const SYS_SETXATTRAT: c_long = 463;
const SYS_REMOVEXATTRAT: c_long = 466;
const SYS_FILE_SETATTR: c_long = 469;
const FS_IOC_FSSETXATTR: u32 = 0x401c_5820;

const F_SETOWN_EX: u64 = 15;
const FIOSETOWN: u64 = 0x8901;
const SIOCSPGRP: u64 = 0x8902;

const SOCKET_TYPE_MASK: u64 = 0xf;

/// A call matches if it has no rules, or meets every condition of one of them.
#[derive(Default)]
struct Calls(BTreeMap<c_long, Vec<SeccompRule>>);

/// An argument's position, a comparison and a value.
type Condition = (u8, SeccompCmpOp, u64);

impl Calls {
    fn always(&mut self, calls: &[c_long]) {
        self.0.extend(calls.iter().map(|call| (*call, Vec::new())));
    }

    fn when(&mut self, call: c_long, conditions: &[Condition]) -> Result<()> {
        let condition =
            |(index, test, value): Condition| SeccompCondition::new(index, SeccompCmpArgLen::Dword, test, value);
        let conditions = conditions.iter().cloned().map(condition).collect::<Result<_, _>>()?;
        self.0.entry(call).or_default().push(SeccompRule::new(conditions)?);
        Ok(())
    }

    /// The program also kills a process that makes a call of another architecture, whose numbers differ.
    fn compile(self, action: SeccompAction) -> Result<BpfProgram> {
        Ok(SeccompFilter::new(self.0, SeccompAction::Allow, action, std::env::consts::ARCH.try_into()?)?.try_into()?)
    }

    fn fail_with(self, errno: i32) -> Result<()> {
        Ok(seccompiler::apply_filter(&self.compile(SeccompAction::Errno(errno as u32))?)?)
    }
}

pub fn refuse_what_cannot_be_judged(policy: &Policy) -> Result<()> {
    let mut refused = Calls::default();
    // Typing into a terminal, and changing a file's flags.
    for request in [libc::TIOCSTI as u32, libc::FS_IOC_SETFLAGS as u32, FS_IOC_FSSETXATTR] {
        refused.when(libc::SYS_ioctl, &[(1, Eq, request.into())])?;
    }
    let families = [libc::AF_UNIX, libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK];
    refused.when(libc::SYS_socket, &families.map(|family| (0, Ne, family as u64)))?;
    // Lowering the guard's limits would keep it from ending the command's processes.
    refused.when(libc::SYS_prlimit64, &[(0, Ne, 0)])?;
    if !landlock_has(landlock::WITH_UNIX_SOCKETS) {
        refuse_unix_datagrams(&mut refused)?;
    }
    if !landlock_has(landlock::WITH_SIGNALS) {
        // These name the receiver of a file's signals in memory, where the supervisor cannot judge it safely.
        refused.when(libc::SYS_fcntl, &[(1, Eq, F_SETOWN_EX)])?;
        refused.when(libc::SYS_ioctl, &[(1, Eq, FIOSETOWN)])?;
        refused.when(libc::SYS_ioctl, &[(1, Eq, SIOCSPGRP)])?;
    }
    for (call, flags) in [(libc::SYS_sendto, 3), (libc::SYS_sendmsg, 2), (libc::SYS_sendmmsg, 3)] {
        refused.when(call, &[(flags, MaskedEq(libc::MSG_FASTOPEN as u64), libc::MSG_FASTOPEN as u64)])?;
    }
    if !policy.has_network() {
        for family in [libc::AF_INET, libc::AF_INET6] {
            let is_datagram = (1, MaskedEq(SOCKET_TYPE_MASK), libc::SOCK_DGRAM as u64);
            refused.when(libc::SYS_socket, &[(0, Eq, family as u64), is_datagram])?;
        }
    }
    if !landlock_has(landlock::WITH_TRUNCATION) {
        refuse_truncation_by_readers(&mut refused)?;
    }
    refused.fail_with(libc::EACCES)
}

/// A datagram names its receiver itself, with no `connect` for the supervisor to judge.
fn refuse_unix_datagrams(refused: &mut Calls) -> Result<()> {
    for call in [libc::SYS_socket, libc::SYS_socketpair] {
        for kind in [libc::SOCK_DGRAM, libc::SOCK_RAW] {
            refused.when(call, &[(0, Eq, libc::AF_UNIX as u64), (1, MaskedEq(SOCKET_TYPE_MASK), kind as u64)])?;
        }
    }
    Ok(())
}

/// Landlock then checks `O_TRUNC` only as part of the right to write.
fn refuse_truncation_by_readers(refused: &mut Calls) -> Result<()> {
    let mask = (libc::O_TRUNC | libc::O_ACCMODE) as u64;
    for mode in [libc::O_RDONLY, libc::O_ACCMODE] {
        refused.when(libc::SYS_openat, &[(2, MaskedEq(mask), (libc::O_TRUNC | mode) as u64)])?;
        #[cfg(target_arch = "x86_64")]
        refused.when(libc::SYS_open, &[(1, MaskedEq(mask), (libc::O_TRUNC | mode) as u64)])?;
    }
    Ok(())
}

/// Gives the descriptor on which the supervisor receives calls.
pub fn listen() -> Result<OwnedFd> {
    // Programs go on without these, as on a system that lacks them.
    let mut absent = Calls::default();
    absent.always(&[libc::SYS_io_uring_setup, libc::SYS_keyctl, libc::SYS_add_key, libc::SYS_request_key]);
    absent.always(&[SYS_SETXATTRAT, SYS_REMOVEXATTRAT, SYS_FILE_SETATTR]);
    #[cfg(target_arch = "x86_64")]
    absent.always(&[libc::SYS_utime, libc::SYS_utimes, libc::SYS_futimesat]);
    if !landlock_has(landlock::WITH_TRUNCATION) {
        absent.always(&[libc::SYS_openat2]);
    }
    if !landlock_has(landlock::WITH_SIGNALS) {
        absent.always(&[libc::SYS_pidfd_send_signal]);
    }
    // From inside the guard's group, a signal to its own group would reach the guard.
    absent.when(libc::SYS_setpgid, &[(1, Eq, std::process::id().into())])?;
    absent.fail_with(libc::ENOSYS)?;

    let mut supervised = Calls::default();
    supervised.always(files::CALLS);
    supervised.always(files::ATTRIBUTE_CALLS);
    supervised.always(&[libc::SYS_connect]);
    supervised.when(libc::SYS_prctl, &[(0, Eq, libc::PR_SET_DUMPABLE as u64), (1, Eq, 0)])?;
    if !landlock_has(landlock::WITH_SIGNALS) {
        supervised.always(signals::CALLS);
        supervised.when(libc::SYS_fcntl, &[(1, Eq, libc::F_SETOWN as u64)])?;
    }
    // seccompiler has no action for a supervisor, so another stands in for it until the program is built.
    let mut program = supervised.compile(SeccompAction::Trace(0))?;
    for step in program.iter_mut().filter(|step| step.code == RETURN && step.k == libc::SECCOMP_RET_TRACE) {
        step.k = libc::SECCOMP_RET_USER_NOTIF;
    }
    program.splice(..0, REFUSE_X32);
    Ok(syscalls::install_with_listener(&program)?)
}

const RETURN: u16 = (libc::BPF_RET | libc::BPF_K) as u16;

/// On x86-64, each call can also be made under its number plus 2³⁰, which no rule would match.
const REFUSE_X32: [sock_filter; 3] = [
    sock_filter { code: (libc::BPF_LD | libc::BPF_W | libc::BPF_ABS) as u16, jt: 0, jf: 0, k: 0 },
    sock_filter { code: (libc::BPF_JMP | libc::BPF_JGE | libc::BPF_K) as u16, jt: 0, jf: 1, k: 1 << 30 },
    sock_filter { code: RETURN, jt: 0, jf: 0, k: libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32 },
];

fn landlock_has(needed: ::landlock::ABI) -> bool {
    landlock::version().is_some_and(|version| version >= needed)
}
