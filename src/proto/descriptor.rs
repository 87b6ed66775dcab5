//! Each message's descriptor, loaded on first use from the subset that the build wrote for it.

use std::collections::BTreeMap;

use parking_lot::Mutex;
use prost::Name;
use prost_reflect::{DescriptorPool, MessageDescriptor};

pub fn descriptor<M: Name>() -> MessageDescriptor {
    descriptor_named(&M::full_name())
}

pub fn descriptor_named(full_name: &str) -> MessageDescriptor {
    static POOLS: Mutex<BTreeMap<String, DescriptorPool>> = Mutex::new(BTreeMap::new());
    let outermost = full_name.split('.').nth(2).unwrap_or_default();
    let load = || DescriptorPool::decode(subset(outermost)).expect("the build wrote valid descriptors");
    let found = POOLS.lock().entry(outermost.to_owned()).or_insert_with(load).get_message_by_name(full_name);
    found.expect("every generated message has a descriptor")
}

fn subset(outermost: &str) -> &'static [u8] {
    include!(concat!(env!("OUT_DIR"), "/subsets.rs"))
}

#[cfg(test)]
#[test]
fn every_message_has_all_its_fields_in_its_subset() {
    let whole = DescriptorPool::decode(super::DESCRIPTORS).unwrap();
    for message in whole.all_messages().filter(|message| message.package_name() == "rota.v1") {
        assert_eq!(descriptor_named(message.full_name()).descriptor_proto(), message.descriptor_proto());
    }
}
