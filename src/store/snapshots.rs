//! `snapshots.bin`: the state needed to replay any iteration of a run.
//!
//! After a signature, each frame has an iteration, a length and a CRC-32 as little-endian `u32`s, and then MessagePack.

use std::fs::File;
use std::io;
use std::os::unix::fs::FileExt;

use super::checkpoint::encode_value;
use crate::experiment::LearnerSnapshot;

pub const SIGNATURE: &[u8; 8] = b"KHEPSNP2";
const HEADER_LENGTH: u64 = 12;

pub fn append_frame(bytes: &mut Vec<u8>, iteration: u32, snapshot: &LearnerSnapshot) {
    let body = encode_value(snapshot);
    bytes.extend(
        [iteration, body.len() as u32, crc32fast::hash(&body)].into_iter().flat_map(u32::to_le_bytes),
    );
    bytes.extend(body);
}

pub fn has_signature(file: &File) -> bool {
    read_range(file, 0, SIGNATURE.len() as u64).is_ok_and(|bytes| bytes == SIGNATURE)
}

pub fn read_range(file: &File, offset: u64, length: u64) -> io::Result<Vec<u8>> {
    if offset.saturating_add(length) > file.metadata()?.len() {
        return Err(io::Error::other("it is truncated"));
    }
    let mut bytes = vec![0; length as usize];
    file.read_exact_at(&mut bytes, offset).map(|()| bytes)
}

struct Frame {
    offset: u64,
    iteration: u32,
    length: u64,
    checksum: u32,
}

impl Frame {
    fn read(file: &File, offset: u64) -> io::Result<Self> {
        let header = read_range(file, offset, HEADER_LENGTH)?;
        let [iteration, length, checksum] =
            [0, 1, 2].map(|index| u32::from_le_bytes(header.as_chunks().0[index]));
        Ok(Self { offset, iteration, length: length.into(), checksum })
    }

    fn get_end(&self) -> u64 {
        self.offset + HEADER_LENGTH + self.length
    }

    fn decode(&self, file: &File) -> io::Result<LearnerSnapshot> {
        let body = read_range(file, self.offset + HEADER_LENGTH, self.length)?;
        if crc32fast::hash(&body) != self.checksum {
            return Err(io::Error::other(format!("the checksum of snapshot {} is wrong", self.iteration)));
        }
        rmp_serde::from_slice(&body).map_err(io::Error::other)
    }
}

/// The last snapshot at or before `iteration`, within the first `length` bytes.
pub fn find_snapshot(file: &File, length: u64, iteration: u32) -> io::Result<LearnerSnapshot> {
    let mut frame = Frame::read(file, SIGNATURE.len() as u64)?;
    // Where every iteration has a frame and all are of one size, the offset is known.
    let direct = Frame::read(file, frame.offset + (HEADER_LENGTH + frame.length) * u64::from(iteration));
    if let Some(direct) =
        direct.ok().filter(|direct| direct.iteration == iteration && direct.length == frame.length)
    {
        return direct.decode(file);
    }
    while frame.get_end() < length {
        match Frame::read(file, frame.get_end())? {
            next if next.iteration <= frame.iteration => {
                return Err(io::Error::other("its frames are out of order"));
            }
            next if next.iteration > iteration => break,
            next => frame = next,
        }
    }
    frame.decode(file)
}
