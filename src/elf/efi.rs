//! EFI programs for LoongArch, such as a kernel's image. They are PE files.

use alloc::vec::Vec;

use super::container::coff_header;
use super::read::{Object, Place, Symbol};
use crate::error::Result;
use crate::module::corrupt;

/// `IMAGE_FILE_MACHINE_LOONGARCH64`.
const MACHINE: u16 = 0x6264;
/// `IMAGE_SCN_MEM_EXECUTE`.
const EXECUTE: u32 = 0x2000_0000;
const SECTION_HEADER: usize = 40;

fn word_at(bytes: &[u8], offset: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?))
}

/// `None` if the file is no EFI program for LA64, or is one that only unpacks a kernel.
pub(crate) fn parse(file: &[u8]) -> Option<Result<Object<'_>>> {
    let header = coff_header(file)?;
    if !header.starts_with(&MACHINE.to_le_bytes()) || file.starts_with(b"MZ\0\0zimg") {
        return None;
    }
    Some(
        object(file, header).ok_or_else(|| corrupt("the EFI program is truncated, or has no code")),
    )
}

fn object<'a>(file: &'a [u8], header: &'a [u8]) -> Option<Object<'a>> {
    // The COFF header has `NumberOfSections` at 2 and `SizeOfOptionalHeader` at 16, each in 16 bits.
    let count = word_at(header, 0)? >> 16;
    let optional = header.get(20..)?;
    let table = optional.get(word_at(header, 16)? as u16 as usize..)?;
    let mut code = Vec::new();
    for section in table.as_chunks::<SECTION_HEADER>().0.get(..count as usize)? {
        // `VirtualSize`, `VirtualAddress`, `SizeOfRawData`, `PointerToRawData` and `Characteristics`.
        let [size, address, stored, offset, flags] =
            [8, 12, 16, 20, 36].map(|at| word_at(section, at).unwrap_or(0));
        if flags & EXECUTE != 0 {
            let name = section[..8].split(|&byte| byte == 0).next()?;
            code.push((
                name,
                u64::from(address),
                file.get(offset as usize..)?.get(..size.min(stored) as usize)?,
            ));
        }
    }
    if code.is_empty() || code.iter().map(|(.., bytes)| bytes.len()).sum::<usize>() > file.len() {
        return None;
    }
    let mut object = Object::foreign(file, code.into_iter());
    let entry = |place: Place| Symbol {
        name: b"",
        place,
        size: 0,
        is_function: true,
        is_resolver: false,
        is_data: false,
        is_local: false,
    };
    // The optional header has `AddressOfEntryPoint` at 16.
    object.symbols.extend(object.place_of(word_at(optional, 16)?.into()).map(entry));
    Some(object)
}
