//! Finds the files inside packages, archives and compressed files. Nothing is written to disk, and only a file
//! with code, or a zip archive, is ever held whole.

mod archives;
mod compression;
mod kernel;

use std::cell::Cell;
use std::io::{self, Cursor, Read};
use std::rc::Rc;

use loongasm::check;

use super::inputs::START;

/// How many containers may lie one within another. A compressed tar archive is two.
const MAX_DEPTH: usize = 16;
/// The most bytes of one file inside a container.
const MAX_FILE: u64 = 1 << 30;
/// All that one file on disk unpacks to may be so many times its size, and this much more.
const MAX_EXPANSION: u64 = 100;
const ALLOWANCE: u64 = 256 << 20;

/// What a container has turned out to hold.
pub enum Found<'a> {
    /// A file that has code, or may have some.
    Code(&'a [u8]),
    Skipped,
    /// Holds why the rest of it cannot be read.
    Unreadable(String),
}

enum Format {
    Compressed(compression::Method),
    Deb,
    Rpm,
    Tar,
    Cpio,
    Zip,
    /// A kernel that unpacks itself, or that U-Boot does.
    Kernel,
}

impl Format {
    fn of(start: &[u8]) -> Option<Self> {
        Some(match start {
            _ if start.starts_with(b"!<arch>\ndebian-binary") => Self::Deb,
            [0xed, 0xab, 0xee, 0xdb, ..] => Self::Rpm,
            [b'0', b'7', b'0', b'7', b'0', b'1' | b'2', ..] => Self::Cpio,
            // The second is a module of Java's.
            [b'P', b'K', 3, 4, ..] | [b'J', b'M', 1, 0, b'P', b'K', ..] => Self::Zip,
            _ if kernel::is_wrapped(start) => Self::Kernel,
            _ if start.get(257..).is_some_and(|magic| magic.starts_with(b"ustar")) => Self::Tar,
            _ => Self::Compressed(compression::Method::of(start)?),
        })
    }
}

pub fn is_container(start: &[u8]) -> bool {
    Format::of(start).is_some()
}

/// A file inside a container, or the outermost one.
struct Entry {
    /// As the report has it: `pkg.deb!/usr/lib/x.so`.
    place: String,
    /// Its own path, less the suffix of any compression that has been undone.
    path: String,
    depth: usize,
}

impl Entry {
    fn member(&self, path: &[u8]) -> Self {
        let path = String::from_utf8_lossy(&path[..path.len().min(4096)]);
        let path = path.strip_prefix("./").unwrap_or(&path).trim_start_matches('/');
        Self { place: format!("{}!/{path}", self.place), path: path.into(), depth: self.depth + 1 }
    }

    /// What it wraps, which has no name of its own.
    fn inner(&self, path: &str) -> Self {
        Self { place: self.place.clone(), path: path.into(), depth: self.depth + 1 }
    }
}

struct Unpacker<'v> {
    visit: &'v mut dyn FnMut(&str, Found<'_>),
    /// How many more bytes may come out of any decompressor.
    budget: Rc<Cell<u64>>,
}

/// Calls `visit` for each file within a container of `size` bytes, in order, with its place.
pub fn unpack(
    name: &str,
    size: u64,
    reader: &mut dyn Read,
    visit: &mut dyn FnMut(&str, Found<'_>),
) {
    let budget = Rc::new(Cell::new(size.saturating_mul(MAX_EXPANSION).saturating_add(ALLOWANCE)));
    let entry = Entry { place: name.into(), path: name.into(), depth: 0 };
    Unpacker { visit, budget }.open(&entry, reader);
}

impl Unpacker<'_> {
    /// A file that is damaged is reported, and its container goes on with the next if it can.
    fn open(&mut self, entry: &Entry, reader: &mut dyn Read) {
        if let Err(cause) = self.read(entry, reader) {
            (self.visit)(&entry.place, Found::Unreadable(cause.to_string()));
        }
    }

    fn read(&mut self, entry: &Entry, reader: &mut dyn Read) -> io::Result<()> {
        let mut start = Vec::new();
        reader.take(START).read_to_end(&mut start)?;
        if entry.depth > 0 && !check::may_hold_code(&entry.path, &start) {
            (self.visit)(&entry.place, Found::Skipped);
            return Ok(());
        }
        let Some(format) = Format::of(&start) else {
            (self.visit)(&entry.place, Found::Code(&read_rest(start, reader)?));
            return Ok(());
        };
        if entry.depth >= MAX_DEPTH {
            return Err(io::Error::other(format!("containers nest at most {MAX_DEPTH} deep")));
        }
        let mut whole = Cursor::new(start).chain(reader);
        match format {
            Format::Compressed(method) => self.decompress(entry, method, &mut whole),
            Format::Deb => self.deb(entry, &mut whole),
            Format::Rpm => self.rpm(entry, &mut whole),
            Format::Tar => self.tar(entry, &mut whole),
            Format::Cpio => self.cpio(entry, &mut whole),
            Format::Zip => self.zip(entry, &read_rest(Vec::new(), &mut whole)?),
            Format::Kernel => self.kernel(entry, &mut whole),
        }
    }
}

fn read_rest(mut contents: Vec<u8>, reader: &mut dyn Read) -> io::Result<Vec<u8>> {
    reader.take(MAX_FILE + 1 - contents.len() as u64).read_to_end(&mut contents)?;
    if contents.len() as u64 > MAX_FILE {
        return Err(io::Error::other(format!("it is larger than {} GiB", MAX_FILE >> 30)));
    }
    Ok(contents)
}

fn skip(reader: &mut dyn Read, bytes: u64) -> io::Result<()> {
    io::copy(&mut Exactly { reader, left: bytes }, &mut io::sink()).map(drop)
}

/// Fails if a member is shorter than its header says, which the readers of archives take for its end.
struct Exactly<R> {
    reader: R,
    left: u64,
}

impl<R: Read> Read for Exactly<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = (&mut self.reader).take(self.left).read(buffer)?;
        if count == 0 && self.left != 0 && !buffer.is_empty() {
            return Err(io::Error::other("it is truncated"));
        }
        self.left -= count as u64;
        Ok(count)
    }
}
