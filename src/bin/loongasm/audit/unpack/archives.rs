//! Packages and archives of files.

use std::io::{self, BufRead, BufReader, Cursor, Read};

use super::compression::Metered;
use super::{Entry, Exactly, Found, Unpacker, skip};

/// The type of a regular file in a cpio archive's mode, and the bits that hold the type.
const REGULAR: u32 = 0o100_000;
const FILE_TYPE: u32 = 0o170_000;
/// What comes before the headers of an RPM package.
const RPM_LEAD: u64 = 96;

impl Unpacker<'_> {
    /// Opens a member of `size` bytes, and passes what is left of it. That fails if the archive itself is cut short.
    fn member(&mut self, entry: &Entry, size: u64, reader: impl Read) -> io::Result<()> {
        let mut contents = Exactly { reader, left: size };
        self.open(entry, &mut contents);
        io::copy(&mut contents, &mut io::sink()).map(drop)
    }

    /// The files that it installs are named as if they were its own members.
    pub(super) fn deb(&mut self, entry: &Entry, reader: &mut dyn Read) -> io::Result<()> {
        let mut archive = ar::Archive::new(reader);
        let mut has_data = false;
        while let Some(member) = archive.next_entry() {
            let member = member?;
            let name = member.header().identifier().to_vec();
            let is_data = name.starts_with(b"data.tar");
            has_data |= is_data;
            let part = if is_data {
                entry.inner(&String::from_utf8_lossy(&name))
            } else {
                entry.member(&name)
            };
            self.member(&part, member.header().size(), member)?;
        }
        if has_data { Ok(()) } else { Err(io::Error::other("the package has no `data.tar`")) }
    }

    /// A lead and two headers come before a compressed cpio archive. The first header is padded to 8 bytes.
    pub(super) fn rpm(&mut self, entry: &Entry, reader: &mut dyn Read) -> io::Result<()> {
        skip(reader, RPM_LEAD)?;
        for align in [8, 1] {
            let mut header = [0; 16];
            reader.read_exact(&mut header)?;
            let [[0x8e, 0xad, 0xe8, 1], _, entries, store] = *header.as_chunks().0 else {
                return Err(io::Error::other("the package has no header of RPM's"));
            };
            let [entries, store] =
                [entries, store].map(|field| u64::from(u32::from_be_bytes(field)));
            skip(reader, (16 * entries + store).next_multiple_of(align))?;
        }
        self.read(&entry.inner("payload.cpio"), reader)
    }

    pub(super) fn tar(&mut self, entry: &Entry, reader: &mut dyn Read) -> io::Result<()> {
        let mut archive = tar::Archive::new(reader);
        // Alpine's packages are several archives on end. This also reads on to the checksum of a compressed one.
        archive.set_ignore_zeros(true);
        for member in archive.entries()? {
            let member = member?;
            let inner = entry.member(&member.path_bytes());
            match member.header().entry_type() {
                tar::EntryType::Directory | tar::EntryType::XGlobalHeader => {}
                kind if kind.is_symlink() || kind.is_hard_link() => {
                    (self.visit)(&inner.place, Found::Skipped)
                }
                // The holes of a sparse file come from no decompressor.
                tar::EntryType::GNUSparse => self.member(
                    &inner,
                    member.size(),
                    Metered { reader: member, budget: self.budget.clone() },
                )?,
                _ => self.member(&inner, member.size(), member)?,
            }
        }
        Ok(())
    }

    /// An initramfs may have more after the archive, and zeros between.
    pub(super) fn cpio(&mut self, entry: &Entry, reader: &mut dyn Read) -> io::Result<()> {
        let mut reader = BufReader::new(reader);
        loop {
            let mut member = cpio::NewcReader::new(&mut reader)?;
            let header = member.entry().clone();
            let inner = entry.member(header.name().as_bytes());
            // Of several links to one file, only the last has the contents.
            if header.mode() & FILE_TYPE == REGULAR
                && (header.file_size() != 0 || header.nlink() <= 1)
            {
                self.member(&inner, header.file_size().into(), &mut member)?;
            }
            member.finish()?;
            if header.is_trailer() {
                break;
            }
        }
        loop {
            let buffered = reader.fill_buf()?;
            match buffered.iter().take_while(|&&byte| byte == 0).count() {
                _ if buffered.is_empty() => return Ok(()),
                0 => return self.read(&entry.inner("more.cpio"), &mut reader),
                zeros => reader.consume(zeros),
            }
        }
    }

    /// Its list of members is at its end, so it must be whole.
    pub(super) fn zip(&mut self, entry: &Entry, contents: &[u8]) -> io::Result<()> {
        let mut archive = zip::ZipArchive::new(Cursor::new(contents))?;
        for index in 0..archive.len() {
            let inner = entry.member(archive.by_index_raw(index)?.name_raw());
            match archive.by_index(index) {
                Ok(member) if member.is_dir() => {}
                Ok(member) if member.is_symlink() => (self.visit)(&inner.place, Found::Skipped),
                Ok(member) => {
                    self.open(&inner, &mut Metered { reader: member, budget: self.budget.clone() })
                }
                Err(cause) => (self.visit)(&inner.place, Found::Unreadable(cause.to_string())),
            }
            if self.budget.get() == 0 {
                return Err(io::Error::other("the rest is not read"));
            }
        }
        Ok(())
    }
}
