//! The wrappers around a kernel's image: Linux's own for EFI, and U-Boot's.

use std::io::{self, Read};

use super::{Entry, Exactly, Unpacker, skip};

const ZBOOT: &[u8] = b"MZ\0\0zimg";
const U_BOOT: &[u8] = b"\x27\x05\x19\x56";
const HEADER: usize = 64;

pub(super) fn is_wrapped(start: &[u8]) -> bool {
    start.starts_with(ZBOOT) || start.starts_with(U_BOOT)
}

impl Unpacker<'_> {
    /// The few instructions that unpack the image are not read.
    pub(super) fn kernel(&mut self, entry: &Entry, reader: &mut dyn Read) -> io::Result<()> {
        let mut header = [0; HEADER];
        reader.read_exact(&mut header)?;
        let words = header.as_chunks::<4>().0;
        let [offset, size] = if header.starts_with(ZBOOT) {
            [words[2], words[3]].map(u32::from_le_bytes)
        } else {
            [HEADER as u32, u32::from_be_bytes(words[3])]
        };
        let gap = u64::from(offset).checked_sub(HEADER as u64).ok_or(io::ErrorKind::InvalidData)?;
        skip(reader, gap)?;
        self.read(&entry.inner("vmlinux.efi"), &mut Exactly { reader, left: size.into() })
    }
}
