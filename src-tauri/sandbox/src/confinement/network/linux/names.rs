//! Answers a server's DNS queries with a made-up address for each name. No query leaves the namespace.

use std::collections::{HashMap, VecDeque};
use std::net::Ipv4Addr;
use std::sync::Arc;

use parking_lot::Mutex;
use simple_dns::rdata::{A, RData};
use simple_dns::{CLASS, Packet, PacketFlag, QTYPE, RCODE, ResourceRecord, TYPE};
use tokio::net::UdpSocket;

use super::OWN_ADDRESS;
use crate::confinement::network::hosts::host_name;

/// The most names to remember. An older name's address then leads nowhere, until the name is looked up again.
const MAX_NAMES: usize = 8192;
/// How many addresses follow the namespace's own in its block.
const ADDRESSES: u32 = (1 << 24) - 3;
const TTL_SECONDS: u32 = 60;

#[derive(Default)]
pub(super) struct Names(Mutex<Table>);

#[derive(Default)]
struct Table {
    addresses: HashMap<Arc<str>, Ipv4Addr>,
    names: HashMap<Ipv4Addr, Arc<str>>,
    oldest_first: VecDeque<Ipv4Addr>,
    next: u32,
}

impl Names {
    pub async fn serve(self: Arc<Self>, socket: UdpSocket) {
        let mut query = [0; 1500];
        while let Ok((length, client)) = socket.recv_from(&mut query).await {
            if let Some(reply) = self.reply(&query[..length]) {
                // The send fails only if the client has gone.
                let _ = socket.send_to(&reply, client).await;
            }
        }
    }

    pub fn name_at(&self, address: Ipv4Addr) -> Option<String> {
        self.0.lock().names.get(&address).map(|name| name.to_string())
    }

    fn reply(&self, query: &[u8]) -> Option<Vec<u8>> {
        let query = Packet::parse(query).ok()?;
        let question = query.questions.first()?;
        let mut reply = Packet::new_reply(query.id());
        reply.set_flags(PacketFlag::RECURSION_DESIRED | PacketFlag::RECURSION_AVAILABLE);
        reply.questions.push(question.clone());
        match host_name(&question.qname.to_string()) {
            None => *reply.rcode_mut() = RCODE::NameError,
            Some(name) if question.qtype == QTYPE::TYPE(TYPE::A) => {
                let record = RData::A(A::from(self.address_of(&name)));
                reply.answers.push(ResourceRecord::new(question.qname.clone(), CLASS::IN, TTL_SECONDS, record));
            }
            // The name has no other record, so a client that asked for IPv6 goes on with IPv4.
            Some(_) => {}
        }
        reply.build_bytes_vec_compressed().ok()
    }

    fn address_of(&self, name: &str) -> Ipv4Addr {
        if name == "localhost" {
            return Ipv4Addr::LOCALHOST;
        }
        let table = &mut *self.0.lock();
        if let Some(address) = table.addresses.get(name) {
            return *address;
        }
        if table.oldest_first.len() == MAX_NAMES
            && let Some(oldest) = table.oldest_first.pop_front().and_then(|address| table.names.remove(&address))
        {
            table.addresses.remove(&oldest);
        }
        let address = Ipv4Addr::from_bits(OWN_ADDRESS.to_bits() + 1 + table.next);
        table.next = (table.next + 1) % ADDRESSES;
        let name: Arc<str> = name.into();
        table.addresses.insert(name.clone(), address);
        table.names.insert(address, name);
        table.oldest_first.push_back(address);
        address
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_flood_of_names_is_bounded_and_gives_no_old_address_to_a_new_name() {
        let names = Names::default();
        let first = names.address_of("first.example");
        assert_eq!(names.address_of("first.example"), first);
        for number in 0..MAX_NAMES {
            names.address_of(&format!("n{number}.example"));
        }
        assert_eq!(names.name_at(first), None);
        assert_eq!(names.0.lock().addresses.len(), MAX_NAMES);
    }
}
