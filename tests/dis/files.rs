//! Objects and archives, made here.

use loongasm::syntax::Syntax;
use object::write::{Object, Relocation, StandardSection, Symbol, SymbolSection};
use object::{Architecture, BinaryFormat, Endianness, RelocationFlags, SymbolFlags, elf};

use crate::common::{Folder, LOONGASM, text};
use crate::{bytes, disassemble, listing};

fn function(name: &[u8], value: u64, section: SymbolSection) -> Symbol {
    Symbol {
        name: name.into(),
        value,
        size: 0,
        kind: object::SymbolKind::Text,
        scope: object::SymbolScope::Dynamic,
        weak: false,
        section,
        flags: SymbolFlags::None,
    }
}

/// Two functions, of which the first is called `name`.
pub fn sample(architecture: Architecture, name: &[u8]) -> Vec<u8> {
    let mut object = Object::new(BinaryFormat::Elf, architecture, Endianness::Little);
    let code = object.section_id(StandardSection::Text);
    let words = [0x5400_0000, 0x5400_0000, 0x53ff_ffff, 0x4c00_0020];
    object.append_section_data(code, &bytes(&words), 4);
    object.add_symbol(function(name, 0, SymbolSection::Section(code)));
    object.add_symbol(function(b"__second", 12, SymbolSection::Section(code)));
    let second = object.add_symbol(function(b"second", 12, SymbolSection::Section(code)));
    let far = object.add_symbol(function(b"far", 0, SymbolSection::Undefined));
    let relocations = [
        (4, 66, second, 0),
        (0, 66, far, -8),
        (0, 100, far, 0),
        (14, 999, far, 1),
        (16, 0, far, 0),
    ];
    for (offset, kind, symbol, addend) in relocations {
        let flags = RelocationFlags::Elf { r_type: elf::RelocationType(kind) };
        object.add_relocation(code, Relocation { offset, symbol, addend, flags }).unwrap();
    }
    object.write().unwrap()
}

pub fn object() -> Vec<u8> {
    sample(Architecture::LoongArch64, b"first")
}

pub fn archive(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = b"!<arch>\n".to_vec();
    for (name, contents) in members {
        let name = format!("{name}/");
        let size = contents.len();
        archive
            .extend(format!("{name:16}{:<12}{:<6}{:<6}{:<8}{size:<10}`\n", 0, 0, 0, 644).bytes());
        archive.extend(*contents);
        archive.resize(archive.len().next_multiple_of(2), b'\n');
    }
    archive
}

const LISTING: &str = "\
section .text:

00000000 <first>:
00000000:  54000000  bl 0                            # R_LARCH_B26 far-0x8; R_LARCH_RELAX far
00000004:  54000000  bl 0                            # 0xc <second>; R_LARCH_B26 second
00000008:  53ffffff  b -4                            # 0x4 <first+0x4>

0000000c <second>:
0000000c <__second>:
0000000c:  4c000020  ret                             # R_LARCH_<999> far+0x1 at 0xe
00000010:                                            # R_LARCH_NONE far
";

#[test]
fn an_object_has_symbols_targets_and_relocations() {
    assert_eq!(listing(&object()), LISTING);
}

#[test]
fn a_name_stays_on_its_line() {
    let name = ["a\n\x1b\\龙\u{2028}".as_bytes(), b"\xff"].concat();
    let expected = LISTING.replace("first", r"a\x0a\x1b\x5c龙\xe2\x80\xa8\xff");
    assert_eq!(listing(&sample(Architecture::LoongArch64, &name)), expected);
}

#[test]
fn a_long_name_is_whole() {
    let name = "x".repeat(100_000);
    let listing = listing(&sample(Architecture::LoongArch64, name.as_bytes()));
    assert!(listing == LISTING.replace("first", &name));
}

#[test]
fn a_foreign_file_is_named() {
    let refusal = |file: &[u8]| disassemble(Syntax::Gnu, file).1.concat();
    assert!(refusal(&sample(Architecture::X86_64, b"f")).contains("is for X86_64, not"));
    assert_eq!(refusal(&sample(Architecture::LoongArch32, b"f")), "");
    assert!(refusal(b"!<thin>\n").contains("thin archive"));
}

#[test]
fn bad_members_do_not_hide_the_others() {
    let good = object();
    let foreign = sample(Architecture::Aarch64, b"f");
    let members: [(_, &[u8]); _] = [
        ("a.o", &good),
        ("arm.o", &foreign),
        ("cut.o", &good[..99]),
        ("note", b"hi!"),
        ("z.o", &good),
    ];
    let output = Folder::new().attempt(&[LOONGASM, "dis", "-"], archive(&members));
    assert_eq!(text(&output.stdout), format!("member a.o:\n\n{LISTING}\nmember z.o:\n\n{LISTING}"));
    assert_eq!(output.status.code(), Some(1));
    let errors = text(&output.stderr);
    for error in [
        "`arm.o`: this ELF file is for AARCH64",
        "`cut.o`: the file is trunc",
        "`note`: this is not",
    ] {
        assert!(errors.contains(error), "{errors}");
    }
}
