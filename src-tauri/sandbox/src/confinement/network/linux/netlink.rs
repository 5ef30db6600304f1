//! Sets up a new network namespace with a few fixed netlink messages, so that neither `ip` nor `nft` is needed.
//!
//! The numbers are from the kernel's headers rtnetlink.h and nf_tables.h, and each is named where it is used.

use std::io;
use std::net::Ipv4Addr;
use std::os::fd::OwnedFd;

use nix::libc;
use rustix::net::{RecvFlags, SendFlags, recv, send};

use super::OWN_ADDRESS;

const LOOPBACK_INDEX: u32 = 1;
const HEADER_BYTES: usize = 16;
const CREATE: i32 = libc::NLM_F_CREATE | libc::NLM_F_APPEND;
/// The name of the table, and of its one chain.
const NAME: &[u8] = b"wicket\0";

/// Does what these commands do:
///
/// ```text
/// ip link set lo up
/// ip address add 28.0.0.1/32 dev lo
/// ip route add local default dev lo src 28.0.0.1
/// ```
pub(super) fn make_every_address_local(socket: &OwnedFd) -> io::Result<()> {
    let inet = libc::AF_INET as u8;
    let index = LOOPBACK_INDEX.to_ne_bytes();
    let up = (libc::IFF_UP as u32).to_ne_bytes();
    let own = OWN_ADDRESS.octets();
    // Each body starts with a struct: ifinfomsg, ifaddrmsg and rtmsg.
    let link = [[0; 4], index, up, up].concat();
    let address = [&[inet, 32, 0, libc::RT_SCOPE_UNIVERSE][..], &index, &attribute(libc::IFA_LOCAL, &own)].concat();
    let route = [
        &[inet, 0, 0, 0, libc::RT_TABLE_MAIN, libc::RTPROT_BOOT, libc::RT_SCOPE_HOST, libc::RTN_LOCAL, 0, 0, 0, 0][..],
        &attribute(libc::RTA_OIF, &index),
        &attribute(libc::RTA_PREFSRC, &own),
    ]
    .concat();
    let messages = [
        message(libc::RTM_NEWLINK, 0, &link),
        message(libc::RTM_NEWADDR, CREATE, &address),
        message(libc::RTM_NEWROUTE, CREATE, &route),
    ];
    exchange(socket, &messages.concat())
}

/// Loads this table, whose first rule leaves a server the ports that it listens on itself:
///
/// ```text
/// table ip wicket {
///     chain wicket {
///         type filter hook prerouting priority 0
///         ip daddr 127.0.0.0/8 socket transparent 0 accept
///         meta l4proto tcp tproxy to 127.0.0.1:PORT
///     }
/// }
/// ```
pub(super) fn divert_tcp(socket: &OwnedFd, port: u16) -> io::Result<()> {
    const DESTINATION_OFFSET: i32 = 16;
    const SOCKET_TRANSPARENT: i32 = 0;
    let (first, second) = (libc::NFT_REG_1, libc::NFT_REG_2);
    let accept = nested(2, &[number(1, libc::NF_ACCEPT)]);
    let own_ports = [
        // The attributes are the register, the header, the offset and the length.
        expression(
            "payload",
            &[
                number(1, first),
                number(2, libc::NFT_PAYLOAD_NETWORK_HEADER),
                number(3, DESTINATION_OFFSET),
                number(4, 1),
            ],
        ),
        equals(first, 127),
        expression("socket", &[number(1, SOCKET_TRANSPARENT), number(2, first)]),
        equals(first, 0),
        expression("immediate", &[number(1, libc::NFT_REG_VERDICT), nested(2, &[accept])]),
    ];
    let the_rest = [
        expression("meta", &[number(1, first), number(2, libc::NFT_META_L4PROTO)]),
        equals(first, libc::IPPROTO_TCP as u8),
        load(first, &Ipv4Addr::LOCALHOST.octets()),
        load(second, &port.to_be_bytes()),
        expression("tproxy", &[number(1, libc::NFPROTO_IPV4), number(2, first), number(3, second)]),
    ];
    let table = attribute(1, NAME);
    let hook = nested(4, &[number(1, libc::NF_INET_PRE_ROUTING), number(2, 0)]);
    let rule =
        |steps: &[Vec<u8>]| change(libc::NFT_MSG_NEWRULE, &[table.clone(), attribute(2, NAME), nested(4, steps)]);
    let batch = |edge: i32| message(edge as u16, 0, &[0, 0, 0, libc::NFNL_SUBSYS_NFTABLES as u8]);
    let messages = [
        batch(libc::NFNL_MSG_BATCH_BEGIN),
        change(libc::NFT_MSG_NEWTABLE, std::slice::from_ref(&table)),
        change(libc::NFT_MSG_NEWCHAIN, &[table.clone(), attribute(3, NAME), hook, attribute(7, b"filter\0")]),
        rule(&own_ports),
        rule(&the_rest),
        batch(libc::NFNL_MSG_BATCH_END),
    ];
    exchange(socket, &messages.concat())
}

fn change(kind: i32, attributes: &[Vec<u8>]) -> Vec<u8> {
    let body = [vec![libc::NFPROTO_IPV4 as u8, 0, 0, 0], attributes.concat()].concat();
    message((libc::NFNL_SUBSYS_NFTABLES << 8 | kind) as u16, CREATE, &body)
}

fn expression(name: &str, attributes: &[Vec<u8>]) -> Vec<u8> {
    nested(1, &[attribute(1, format!("{name}\0").as_bytes()), nested(2, attributes)])
}

fn equals(register: i32, byte: u8) -> Vec<u8> {
    expression("cmp", &[number(1, register), number(2, libc::NFT_CMP_EQ), nested(3, &[attribute(1, &[byte])])])
}

fn load(register: i32, value: &[u8]) -> Vec<u8> {
    expression("immediate", &[number(1, register), nested(2, &[attribute(1, value)])])
}

fn number(kind: u16, value: i32) -> Vec<u8> {
    attribute(kind, &value.to_be_bytes())
}

fn nested(kind: u16, attributes: &[Vec<u8>]) -> Vec<u8> {
    attribute(kind | libc::NLA_F_NESTED as u16, &attributes.concat())
}

fn attribute(kind: u16, value: &[u8]) -> Vec<u8> {
    let mut bytes = [&(4 + value.len() as u16).to_ne_bytes(), &kind.to_ne_bytes(), value].concat();
    bytes.resize(bytes.len().next_multiple_of(4), 0);
    bytes
}

fn message(kind: u16, flags: i32, body: &[u8]) -> Vec<u8> {
    let length = (HEADER_BYTES + body.len()) as u32;
    let flags = (libc::NLM_F_REQUEST | flags) as u16;
    [&length.to_ne_bytes()[..], &kind.to_ne_bytes(), &flags.to_ne_bytes(), &[0; 8], body].concat()
}

/// Sends messages. The kernel handles them before `send` returns, and replies only to one that fails.
fn exchange(socket: &OwnedFd, messages: &[u8]) -> io::Result<()> {
    send(socket, messages, SendFlags::empty())?;
    let mut reply = [0; HEADER_BYTES + 4];
    match recv(socket, &mut reply, RecvFlags::DONTWAIT) {
        Err(rustix::io::Errno::AGAIN) => Ok(()),
        Err(cause) => Err(cause.into()),
        Ok(_) => {
            let [.., a, b, c, d] = reply;
            Err(io::Error::from_raw_os_error(-i32::from_ne_bytes([a, b, c, d])))
        }
    }
}
