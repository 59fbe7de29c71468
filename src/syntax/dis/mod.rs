//! The disassembler: ELF files, archives and raw bytes as a listing.

mod buffer;
mod labels;
mod listing;
mod memo;
mod plt;
mod scope;
mod text;

use alloc::format;
use alloc::vec::Vec;
use std::io::{self, Write};

use super::Syntax;
use crate::elf::read::{self, Member, Object};
use crate::error::Error;
use crate::isa::Cpu;
use crate::text::excerpt;
use listing::Listing;

impl Syntax {
    /// Writes a listing of the code in an ELF file or an archive of them. Any other `file` is raw
    /// code at address 0, and with `raw_address` every file is raw code at that address. The
    /// instructions that `cpu` lacks are shown as data. `out` needs no buffer.
    ///
    /// Returns what could not be read: the file, or members of the archive, whose others are still
    /// listed. Fails only if `out` does.
    ///
    /// ```
    /// use loongasm::{isa::Cpu, syntax::Syntax};
    ///
    /// let code = 0x386a_148c_u32.to_le_bytes();
    /// let mut listing = Vec::new();
    /// let errors = Syntax::Gnu.disassemble(&code, Some(0x1000), Cpu::LA664, &mut listing)?;
    /// assert!(errors.is_empty());
    /// assert_eq!(listing, b"00001000:  386a148c  amadd_db.w $t0, $a1, $a0\n");
    /// # Ok::<(), std::io::Error>(())
    /// ```
    pub fn disassemble(
        self,
        file: &[u8],
        raw_address: Option<u64>,
        cpu: Cpu,
        out: &mut dyn Write,
    ) -> io::Result<Vec<Error>> {
        let mut listing = Listing::new(self, cpu, out);
        let mut errors = Vec::new();
        match raw_address {
            None if read::is_archive(file) => archive(file, &mut listing, &mut errors)?,
            None if read::is_elf(file) => match Object::parse(file, read::ANY_LOONGARCH) {
                Ok(object) => listing.object(&object)?,
                Err(error) => errors.push(error),
            },
            _ => listing.object(&Object::raw(file, raw_address.unwrap_or(0)))?,
        }
        listing.finish()?;
        Ok(errors)
    }
}

fn archive(file: &[u8], listing: &mut Listing<'_>, errors: &mut Vec<Error>) -> io::Result<()> {
    let members = match read::members(file, read::ANY_LOONGARCH) {
        Ok(members) => members,
        Err(error) => {
            errors.push(error);
            return Ok(());
        }
    };
    for member in members {
        match member {
            Ok(Member { name, object: Ok(object), .. }) => {
                listing.title("member", name)?;
                listing.object(&object)?;
            }
            Ok(Member { name, object: Err(error), .. }) => {
                let message = format!("in member `{}`: {}", excerpt(name), error.message());
                errors.push(Error::new(error.kind(), message));
            }
            Err(error) => errors.push(error),
        }
    }
    Ok(())
}
