//! Creates a user and a network namespace, with sockets inside them that Wicket holds, and starts programs there.
//!
//! A process with threads cannot change its user namespace, so both steps run in a child between fork and exec.

use std::ffi::CStr;
use std::io::{self, IoSlice, IoSliceMut};
use std::mem::MaybeUninit;
use std::net::{Ipv4Addr, SocketAddrV4, TcpListener, UdpSocket};
use std::os::fd::{AsFd, OwnedFd};
use std::os::unix::net::UnixDatagram;
use std::os::unix::process::CommandExt;
use std::sync::Arc;

use nix::sched::{CloneFlags, setns, unshare};
use nix::sys::socket::{setsockopt, sockopt};
use nix::unistd::{getegid, geteuid};
use rustix::fs::{Mode, OFlags};
use rustix::net::{
    AddressFamily, RecvAncillaryBuffer, RecvAncillaryMessage, RecvFlags, SendAncillaryBuffer, SendAncillaryMessage,
    SendFlags, SocketFlags, SocketType, bind, listen, recvmsg, sendmsg, socket_with,
};

use super::netlink;

/// The two namespaces and the four sockets.
const DESCRIPTORS: usize = 6;
/// The listener's own port. The kernel never picks one so low for a client, and a server may not bind it.
const LISTENER_PORT: u16 = 1;
const DNS_PORT: u16 = 53;
const BACKLOG: i32 = 1024;

pub(super) struct Namespace {
    user: OwnedFd,
    network: OwnedFd,
    /// This stays open, because closing it just after a change waits some milliseconds for the kernel.
    netfilter: OwnedFd,
}

/// Sockets that belong to the new network namespace, wherever they are used.
pub(super) struct Sockets {
    routes: OwnedFd,
    listener: OwnedFd,
    resolver: OwnedFd,
}

impl Namespace {
    pub fn create() -> io::Result<(Self, Sockets)> {
        let (ours, theirs) = UnixDatagram::pair()?;
        let users = format!("{0} {0} 1", geteuid());
        let groups = format!("{0} {0} 1", getegid());
        let mut command = std::process::Command::new("/bin/sh");
        command.args(["-c", ":"]).env_clear();
        // SAFETY: The closure only makes system calls. It takes no lock and allocates nothing.
        #[expect(unsafe_code)]
        unsafe {
            command.pre_exec(move || unshare_and_send(&users, &groups, &theirs));
        }
        command.status()?;
        let [user, network, routes, netfilter, listener, resolver] = receive(&ours)?;
        Ok((Self { user, network, netfilter }, Sockets { routes, listener, resolver }))
    }

    pub fn enter(self: Arc<Self>, command: &mut tokio::process::Command) {
        // SAFETY: The closure only makes system calls. It takes no lock and allocates nothing.
        #[expect(unsafe_code)]
        unsafe {
            command.pre_exec(move || {
                setns(&self.user, CloneFlags::CLONE_NEWUSER)?;
                Ok(setns(&self.network, CloneFlags::CLONE_NEWNET)?)
            });
        }
    }
}

impl Sockets {
    /// Sends every TCP connection to the listener, and returns it with the DNS socket. Wicket may do this from
    /// outside, because the user who made a user namespace has every capability over it.
    pub fn configure(self, namespace: &Namespace) -> io::Result<(TcpListener, UdpSocket)> {
        netlink::make_every_address_local(&self.routes)?;
        netlink::divert_tcp(&namespace.netfilter, LISTENER_PORT)?;
        // An accepted connection then keeps the address that the server dialled as its local address.
        setsockopt(&self.listener, sockopt::IpTransparent, &true)?;
        bind(&self.listener, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, LISTENER_PORT))?;
        listen(&self.listener, BACKLOG)?;
        bind(&self.resolver, &SocketAddrV4::new(Ipv4Addr::LOCALHOST, DNS_PORT))?;
        Ok((self.listener.into(), self.resolver.into()))
    }
}

/// Runs in the child, where nothing may be allocated.
fn unshare_and_send(users: &str, groups: &str, parent: &UnixDatagram) -> io::Result<()> {
    let open = |path: &CStr, access: OFlags| rustix::fs::open(path, access | OFlags::CLOEXEC, Mode::empty());
    unshare(CloneFlags::CLONE_NEWUSER | CloneFlags::CLONE_NEWNET)?;
    for (path, text) in
        [(c"/proc/self/setgroups", "deny"), (c"/proc/self/uid_map", users), (c"/proc/self/gid_map", groups)]
    {
        rustix::io::write(open(path, OFlags::WRONLY)?, text.as_bytes())?;
    }
    let flags = SocketFlags::CLOEXEC | SocketFlags::NONBLOCK;
    let descriptors: [OwnedFd; DESCRIPTORS] = [
        open(c"/proc/self/ns/user", OFlags::RDONLY)?,
        open(c"/proc/self/ns/net", OFlags::RDONLY)?,
        socket_with(AddressFamily::NETLINK, SocketType::RAW, flags, None)?,
        socket_with(AddressFamily::NETLINK, SocketType::RAW, flags, Some(rustix::net::netlink::NETFILTER))?,
        socket_with(AddressFamily::INET, SocketType::STREAM, flags, None)?,
        socket_with(AddressFamily::INET, SocketType::DGRAM, flags, None)?,
    ];
    let borrowed = descriptors.each_ref().map(AsFd::as_fd);
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(DESCRIPTORS))];
    let mut control = SendAncillaryBuffer::new(&mut space);
    control.push(SendAncillaryMessage::ScmRights(&borrowed));
    sendmsg(parent, &[IoSlice::new(&[0])], &mut control, SendFlags::empty())?;
    Ok(())
}

fn receive(child: &UnixDatagram) -> io::Result<[OwnedFd; DESCRIPTORS]> {
    let mut space = [MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(DESCRIPTORS))];
    let mut control = RecvAncillaryBuffer::new(&mut space);
    recvmsg(child, &mut [IoSliceMut::new(&mut [0])], &mut control, RecvFlags::CMSG_CLOEXEC | RecvFlags::DONTWAIT)?;
    let descriptors: Vec<OwnedFd> = match control.drain().next() {
        Some(RecvAncillaryMessage::ScmRights(descriptors)) => descriptors.collect(),
        _ => Vec::new(),
    };
    descriptors.try_into().map_err(|_| io::Error::other("Wicket has too many open files"))
}
