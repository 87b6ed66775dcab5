//! The pieces that every stored format is made of. A reader returns `None` if its input is malformed.

use bytes::BufMut;
use prost::encoding::{decode_varint, encode_varint};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

pub fn put_number(out: &mut Vec<u8>, number: u64) {
    encode_varint(number, out);
}

pub fn take_number(input: &mut &[u8]) -> Option<u64> {
    decode_varint(input).ok()
}

pub fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_number(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

pub fn take_bytes<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = usize::try_from(take_number(input)?).ok()?;
    input.split_off(..length)
}

/// Writes fixed-width words and then their checksum, which it returns.
pub fn put_sealed(mut out: &mut [u8], words: &[u64], seed: u64) -> u64 {
    let (content, _) = out.as_chunks_mut::<8>();
    for (slot, word) in content.iter_mut().zip(words) {
        *slot = word.to_le_bytes();
    }
    let checksum = xxh3_64_with_seed(&out[..words.len() * 8], seed);
    out = &mut out[words.len() * 8..];
    out.put_u64_le(checksum);
    checksum
}

/// The words that [`put_sealed`] wrote with the same seed, and their checksum.
pub fn take_sealed<const WORDS: usize>(input: &[u8], seed: u64) -> Option<([u64; WORDS], u64)> {
    let (words, _) = input.as_chunks::<8>();
    let checksum = u64::from_le_bytes(*words.get(WORDS)?);
    (xxh3_64_with_seed(&input[..WORDS * 8], seed) == checksum)
        .then(|| (std::array::from_fn(|index| u64::from_le_bytes(words[index])), checksum))
}

/// A checksum small enough to keep beside every pointer.
pub fn short_checksum(bytes: &[u8]) -> u32 {
    xxh3_64(bytes) as u32
}
