//! What a request will take in memory, known before it is decoded. Two bytes on the wire can be a todo of hundreds.

use prost::encoding::{WireType, decode_key, decode_varint};
use prost_reflect::{Kind, MessageDescriptor};

use crate::kernel::Refusal;
use crate::proto::{Reason, descriptor_named};

/// A full goal's todos and agents, and nearly as many again.
const MESSAGES: usize = 200_000;
const ITEMS: usize = 2_000_000;
const MESSAGE_BYTES: usize = 1_024;
const ITEM_BYTES: usize = 32;
/// As prost's own limit.
const DEPTH: usize = 100;
/// A request this short cannot weigh much, and most are shorter.
const LIGHT_BYTES: usize = 2 << 10;

/// The items of all a request's lists, and how many of them are messages.
#[derive(Default)]
struct Listed {
    items: usize,
    messages: usize,
}

/// Roughly the bytes that decoding adds to those of the text. `path` must be one that is served.
pub fn of_request(path: &str, bytes: &[u8]) -> Result<usize, Refusal> {
    if bytes.len() <= LIGHT_BYTES {
        return Ok(0);
    }
    // `buf lint` holds every request to this name.
    let request = descriptor_named(&format!("rota.v1.{}Request", path.rsplit('/').next().unwrap_or(path)));
    let mut listed = Listed::default();
    if listed.count(&request, bytes, 0).is_none() {
        if listed.is_within_limits() {
            return Err(Refusal::new(Reason::Invalid, format!("the bytes are not a {}", request.name())));
        }
        let message = format!("a request's lists may hold {ITEMS} items, of which {MESSAGES} messages; send several");
        return Err(Refusal::new(Reason::LimitExceeded, message));
    }
    Ok(listed.messages * MESSAGE_BYTES + listed.items * ITEM_BYTES)
}

impl Listed {
    fn is_within_limits(&self) -> bool {
        self.items <= ITEMS && self.messages <= MESSAGES
    }

    /// Stops with `None` at a limit, or at bytes that are not proto3.
    fn count(&mut self, message: &MessageDescriptor, mut bytes: &[u8], depth: usize) -> Option<()> {
        while !bytes.is_empty() {
            let (number, wire_type) = decode_key(&mut bytes).ok()?;
            let length = match wire_type {
                WireType::Varint => decode_varint(&mut bytes).ok().map(|_| 0)?,
                WireType::ThirtyTwoBit => 4,
                WireType::SixtyFourBit => 8,
                WireType::LengthDelimited => decode_varint(&mut bytes).ok()?.try_into().ok()?,
                WireType::StartGroup | WireType::EndGroup => return None,
            };
            let value = bytes.split_off(..length)?;
            let Some(field) = message.get_field(number) else { continue };
            let is_item = usize::from(field.is_list() || field.is_map());
            match field.kind() {
                Kind::Message(_) if depth == DEPTH => return None,
                Kind::Message(inner) => {
                    (self.items, self.messages) = (self.items + is_item, self.messages + is_item);
                    self.count(&inner, value, depth + 1)?;
                }
                Kind::String | Kind::Bytes => self.items += is_item,
                // Packed numbers may take one byte each.
                _ => self.items += is_item * length.max(1),
            }
            self.is_within_limits().then_some(())?;
        }
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use prost::Message;

    use super::*;
    use crate::proto::{AddTodosRequest, Monitor, Rpc, TodoSpec};

    #[test]
    fn fuzz_requests() {
        fn todos_in(todos: &[TodoSpec]) -> usize {
            todos.len() + todos.iter().flat_map(|todo| &todo.monitor).map(|it| todos_in(&it.on_change)).sum::<usize>()
        }
        let todo = TodoSpec { title: "t".repeat(60), after: vec!["a".into(); 3], priority: 1, ..TodoSpec::default() };
        let monitor = Some(Monitor { on_change: vec![todo.clone()], ..Monitor::default() });
        let request = AddTodosRequest { todos: vec![TodoSpec { monitor, ..todo }; 20], ..AddTodosRequest::default() };
        assert!(of_request(AddTodosRequest::PATH, &request.encode_to_vec()).unwrap() > 0);
        crate::fuzz::bytes(&[&request.encode_to_vec()], |bytes| {
            if let (Ok(weight), Ok(request)) =
                (of_request(AddTodosRequest::PATH, bytes), AddTodosRequest::decode(bytes))
            {
                assert!(bytes.len() <= LIGHT_BYTES || weight >= todos_in(&request.todos) * size_of::<TodoSpec>());
            }
        });
    }
}
