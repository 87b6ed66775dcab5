//! A number and ten ports that no other turn or check on this machine has.

use std::io;
use std::net::{Ipv4Addr, UdpSocket};

use tokio::net::TcpSocket;

const PORTS: u16 = 10;
const LOWEST_PORT: u16 = 10_100;
/// From here up, Linux hands ports to outgoing connections.
const FIRST_EPHEMERAL_PORT: u16 = 32_768;

pub(super) struct PortBlock {
    pub slot: u16,
    /// Bound to the port after the ten. Unlike a lock file, that holds against every user and every data directory.
    _claim: UdpSocket,
}

impl PortBlock {
    pub fn take() -> io::Result<Self> {
        let slots = 0..(FIRST_EPHEMERAL_PORT - LOWEST_PORT) / (PORTS + 1);
        let claimed = slots.filter_map(|slot| {
            let claim = UdpSocket::bind((Ipv4Addr::LOCALHOST, first_port(slot) + PORTS)).ok()?;
            Some(Self { slot, _claim: claim })
        });
        let mut free = claimed.filter(|block| (block.first()..block.first() + PORTS).all(is_free));
        free.next().ok_or_else(|| io::Error::other("no ten ports in a row are free on 127.0.0.1 for ROTA_PORT"))
    }

    pub fn first(&self) -> u16 {
        first_port(self.slot)
    }
}

fn first_port(slot: u16) -> u16 {
    LOWEST_PORT + slot * (PORTS + 1)
}

/// A port whose last connection is still closing counts as taken, since not every server can bind it.
fn is_free(port: u16) -> bool {
    TcpSocket::new_v4().and_then(|socket| socket.bind((Ipv4Addr::LOCALHOST, port).into())).is_ok()
}
