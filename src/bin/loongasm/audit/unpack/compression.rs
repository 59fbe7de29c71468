//! gzip, bzip2, xz and Zstandard.

use std::cell::Cell;
use std::io::{self, BufReader, Read};
use std::rc::Rc;

use liblzma::stream::{CONCATENATED, Stream};

use super::{Entry, MAX_EXPANSION, Unpacker};

/// The memory that a decoder of xz may take. `xz -9` needs 65 MiB.
const XZ_MEMORY: u64 = 512 << 20;
/// Decoders are quickest on large pieces.
const BUFFER: usize = 64 << 10;

#[derive(Clone, Copy)]
pub(super) enum Method {
    Gzip,
    Bzip2,
    Xz,
    Zstd,
}

impl Method {
    pub(super) fn of(start: &[u8]) -> Option<Self> {
        match start {
            [0x1f, 0x8b, ..] => Some(Self::Gzip),
            [b'B', b'Z', b'h', b'1'..=b'9', ..] => Some(Self::Bzip2),
            [0xfd, b'7', b'z', b'X', b'Z', 0, ..] => Some(Self::Xz),
            [0x28, 0xb5, 0x2f, 0xfd, ..] => Some(Self::Zstd),
            _ => None,
        }
    }
}

/// Counts what is unpacked, so that a small file cannot take all the time.
pub(super) struct Metered<R> {
    pub(super) reader: R,
    pub(super) budget: Rc<Cell<u64>>,
}

impl<R: Read> Read for Metered<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.budget.get() == 0 {
            return Err(io::Error::other(format!(
                "the file unpacks to more than {MAX_EXPANSION} times its size"
            )));
        }
        let count = self.reader.read(buffer)?;
        self.budget.update(|left| left.saturating_sub(count as u64));
        Ok(count)
    }
}

impl Unpacker<'_> {
    pub(super) fn decompress(
        &mut self,
        entry: &Entry,
        method: Method,
        packed: &mut dyn Read,
    ) -> io::Result<()> {
        let packed = BufReader::with_capacity(BUFFER, packed);
        let reader: Box<dyn Read> = match method {
            Method::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(packed)),
            Method::Bzip2 => Box::new(bzip2::bufread::MultiBzDecoder::new(packed)),
            Method::Xz => {
                let stream = Stream::new_stream_decoder(XZ_MEMORY, CONCATENATED)?;
                Box::new(liblzma::bufread::XzDecoder::new_stream(packed, stream))
            }
            Method::Zstd => Box::new(zstd::Decoder::with_buffer(packed)?),
        };
        let mut unpacked =
            BufReader::with_capacity(BUFFER, Metered { reader, budget: self.budget.clone() });
        let path = match entry.path.rsplit_once('.') {
            Some((stem, "gz" | "bz2" | "xz" | "zst" | "zstd")) => stem,
            _ => &entry.path,
        };
        self.read(&entry.inner(path), &mut unpacked)
    }
}
