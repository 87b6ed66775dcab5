//! What each request is for. The build script implements these traits from the protos.

use bytes::{Buf, BufMut, Bytes};
use prost::{Message, Name};
use tonic::Status;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};

use super::*;

/// The request of any RPC.
pub trait Rpc: Message + Name + Clone + Default + 'static {
    type Response: Message + Clone + Default + 'static;
    const PATH: &'static str;
}

/// A request with one response.
pub trait Unary: Rpc {
    /// The operation id, if the call is refused without one.
    fn operation_id_mut(&mut self) -> Option<&mut String> {
        None
    }
}

/// A request with an operation id, whose response has a receipt.
pub trait Mutation: Unary {
    fn operation_id(&self) -> &str;

    fn set_receipt(response: &mut Self::Response, receipt: Receipt);
}

include!(concat!(env!("OUT_DIR"), "/rpcs.rs"));

/// Passes messages through as bytes, so that the transport's generic code is built once and not for each RPC.
#[derive(Clone, Copy, Default)]
pub struct RawCodec;

impl Codec for RawCodec {
    type Encode = Bytes;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for RawCodec {
    type Item = Bytes;
    type Error = Status;

    fn encode(&mut self, message: Bytes, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put_slice(&message);
        Ok(())
    }
}

impl Decoder for RawCodec {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining())))
    }
}
