//! What the first bytes of a file say that it is.

use alloc::vec::Vec;

use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};

const DISK_IMAGE: &str = "a disk or file system image";
const KERNEL_IMAGE: &str = "a kernel or firmware image";

/// The offset of a magic number, the number, and what has it.
const FORMATS: &[(usize, &[u8], &str)] = &[
    (0, b"\x7fELF", "an ELF file"),
    (0, b"!<arch>\n", "an archive within another file"),
    (0, b"!<thin>\n", "an archive within another file"),
    (0, b"BC\xc0\xde", "LLVM bitcode"),
    (0, b"\xde\xc0\x17\x0b", "LLVM bitcode"),
    (0, b"go object ", "one of Go's own objects"),
    (0, b"\xed\xab\xee\xdb", "an RPM package"),
    (0, b"ADB.", "an Alpine package"),
    (0, b"ADBd", "an Alpine package"),
    (257, b"ustar\0", "a tar archive"),
    (257, b"ustar  \0", "a tar archive"),
    (0, b"070701", "a cpio archive"),
    (0, b"070702", "a cpio archive"),
    (0, b"070707", "a cpio archive"),
    (0, b"\xc7\x71", "a cpio archive"),
    (0, b"\x71\xc7", "a cpio archive"),
    (0, b"PK\x03\x04", "a zip archive"),
    (0, b"PK\x07\x08", "a zip archive"),
    (0, b"JM\x01\0PK", "a zip archive"), // A module of Java's
    (0, b"7z\xbc\xaf\x27\x1c", "a 7z archive"),
    (0, b"Rar!\x1a\x07", "a RAR archive"),
    (0, b"MSCF\0\0\0\0", "a cabinet archive"),
    (0, b"xar!\0", "a xar archive"),
    (0, b"\x0d\0\0\0\0\0\0\0nix-archive-1", "a Nix archive"),
    (0, b"hsqs", "a squashfs image"),
    (0, b"sqsh", "a squashfs image"),
    (0, b"\x45\x3d\xcd\x28", DISK_IMAGE),    // cramfs
    (0, b"-rom1fs-", DISK_IMAGE),            // romfs
    (0, b"UBI#", DISK_IMAGE),                // UBI
    (0, b"\x31\x18\x10\x06", DISK_IMAGE),    // UBIFS
    (0, b"XFSB", DISK_IMAGE),                // XFS
    (0, b"LUKS\xba\xbe", DISK_IMAGE),        // LUKS
    (0, b"QFI\xfb", DISK_IMAGE),             // qcow2
    (0, b"KDMV", DISK_IMAGE),                // VMDK
    (0, b"vhdxfile", DISK_IMAGE),            // VHDX
    (0, b"conectix", DISK_IMAGE),            // VHD
    (0, b"\x3a\xff\x26\xed", DISK_IMAGE),    // Android's sparse images
    (512, b"EFI PART", DISK_IMAGE),          // GPT
    (1024, b"\xe2\xe1\xf5\xe0", DISK_IMAGE), // EROFS
    (1024, b"\x10\x20\xf5\xf2", DISK_IMAGE), // F2FS
    (1080, b"\x53\xef\0\0", DISK_IMAGE),     // ext2 to ext4, in use
    (1080, b"\x53\xef\x01\0", DISK_IMAGE),   // ext2 to ext4, clean
    (0x8001, b"CD001\x01", DISK_IMAGE),      // ISO 9660
    (0x8001, b"BEA01\x01", DISK_IMAGE),      // UDF
    (0x1_0040, b"_BHRfS_M", DISK_IMAGE),     // Btrfs
    (56, b"\xcd\x23\x82\x81", KERNEL_IMAGE), // Linux's EFI stub
    (0, b"MZ\0\0zimg", KERNEL_IMAGE),        // Linux's compressed EFI image
    (0, b"\x27\x05\x19\x56", KERNEL_IMAGE),  // U-Boot
    (0, b"ANDROID!", KERNEL_IMAGE),          // Android's boot images
    (40, b"_FVH", KERNEL_IMAGE),             // A UEFI firmware volume
];

/// `IMAGE_FILE_MACHINE_LOONGARCH32` and `IMAGE_FILE_MACHINE_LOONGARCH64`.
const PE_MACHINES: [u16; 2] = [0x6232, 0x6264];

/// What a file that is not compressed is, if its contents say that it may hold code.
pub(super) fn describe(start: &[u8]) -> Option<&'static str> {
    let has = |offset: usize, magic| start.get(offset..).is_some_and(|at| at.starts_with(magic));
    if let Some(&(.., description)) = FORMATS.iter().find(|format| has(format.0, format.1)) {
        Some(description)
    } else if pe_machine(start).is_some_and(|machine| PE_MACHINES.contains(&machine)) {
        Some("an EFI program for LoongArch")
    } else if has_tar_checksum(start) {
        Some("a tar archive")
    } else if has_boot_sector(start) {
        Some(DISK_IMAGE)
    } else if start.starts_with(b"#!") && start.contains(&0) {
        Some("a script with a binary payload")
    } else {
        None
    }
}

pub(super) fn is_compressed(start: &[u8]) -> bool {
    matches!(
        start,
        [0x1f, 0x8b | 0x9d, ..] // gzip, compress
            | [0xfd, b'7', b'z', b'X', b'Z', 0, ..]
            | [0x28, 0xb5, 0x2f, 0xfd, ..] // Zstandard
            | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] // A skippable frame of Zstandard or LZ4
            | [b'B', b'Z', b'h', b'1'..=b'9', ..]
            | [0x04, 0x22, 0x4d, 0x18, ..] // LZ4
            | [0x02, 0x21, 0x4c, 0x18, ..] // LZ4 as Linux uses it
            | [0x5d, 0, 0, _, _, 0xff, 0xff, 0xff, 0xff, ..] // LZMA of unstated length
            | [0x5d, 0, 0, _, 0..=4, _, _, _, _, 0, 0, 0, 0, 0, 1..=255, ..] // LZMA of stated length
            | [b'L', b'Z', b'I', b'P', 1, ..]
            | [0x89, b'L', b'Z', b'O', 0, ..]
    )
}

/// Text has none of the control characters that come before the bell, and no DEL.
pub(super) fn is_text(start: &[u8]) -> bool {
    !start.is_empty() && !start.iter().any(|byte| matches!(byte, 0..=6 | 0x7f))
}

/// Whether it is a PE file for another machine, such as the launchers that Python's tools carry.
pub(super) fn is_foreign_pe(start: &[u8]) -> bool {
    pe_machine(start).is_some_and(|machine| !PE_MACHINES.contains(&machine))
}

fn pe_machine(start: &[u8]) -> Option<u16> {
    Some(u16::from_le_bytes(*coff_header(start)?.first_chunk()?))
}

/// A PE file from its COFF header on, which starts with the machine's number.
pub(in crate::elf) fn coff_header(start: &[u8]) -> Option<&[u8]> {
    const HEADER_POINTER: usize = 0x3c;
    if !start.starts_with(b"MZ") {
        return None;
    }
    let header = u32::from_le_bytes(*start.get(HEADER_POINTER..)?.first_chunk()?);
    start.get(header as usize..)?.strip_prefix(b"PE\0\0")
}

/// The oldest format of tar has no magic number. Its header has the sum of its own bytes in octal, with
/// blanks in the place of that sum.
fn has_tar_checksum(start: &[u8]) -> bool {
    const CHECKSUM: core::ops::Range<usize> = 148..156;
    let Some(header) = start.get(..512) else { return false };
    let counted = |(at, &byte)| u32::from(if CHECKSUM.contains(&at) { b' ' } else { byte });
    let sum: u32 = header.iter().enumerate().map(counted).sum();
    let digits = str::from_utf8(&header[CHECKSUM]).unwrap_or_default().trim_matches([' ', '\0']);
    u32::from_str_radix(digits, 8) == Ok(sum)
}

/// An MBR or a FAT file system. The signature is short, so each partition's status must fit too.
fn has_boot_sector(start: &[u8]) -> bool {
    let Some([partitions @ .., 0x55, 0xaa]) = start.get(446..512) else { return false };
    partitions.chunks(16).all(|partition| matches!(partition[0], 0 | 0x80))
}

/// The first bytes of what the later members of a gzip file unpack to, as far as they start in `start`.
pub(super) fn later_gzip_members(start: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    const MAX_MEMBERS: usize = 16;
    let headers = (1..start.len()).filter(|&at| start[at..].starts_with(&[0x1f, 0x8b, 8]));
    headers.take(MAX_MEMBERS).filter_map(|at| start_of_gzip(&start[at..]))
}

/// The first bytes that a gzip file (RFC 1952) unpacks to. `None` if it is not one, or is damaged.
pub(super) fn start_of_gzip(start: &[u8]) -> Option<Vec<u8>> {
    const FHCRC: u8 = 2;
    const FEXTRA: u8 = 4;
    const FNAME: u8 = 8;
    const FCOMMENT: u8 = 16;
    // Past the last magic number, and short enough that the part of the file at hand yields it.
    const WANTED: usize = super::START * 3 / 4;

    let (&[0x1f, 0x8b, 8, flags, ..], mut rest) = start.split_first_chunk::<10>()? else {
        return None;
    };
    if flags & FEXTRA != 0 {
        let (len, extra) = rest.split_first_chunk()?;
        rest = extra.get(u16::from_le_bytes(*len).into()..)?;
    }
    for string in [FNAME, FCOMMENT] {
        if flags & string != 0 {
            rest = &rest[rest.iter().position(|&byte| byte == 0)? + 1..];
        }
    }
    if flags & FHCRC != 0 {
        rest = rest.get(2..)?;
    }
    match decompress_to_vec_with_limit(rest, WANTED) {
        Ok(whole) => Some(whole),
        Err(stop) if stop.status == TINFLStatus::HasMoreOutput => Some(stop.output),
        Err(_) => None,
    }
}
