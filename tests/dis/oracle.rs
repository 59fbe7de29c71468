//! Real files, against the disassemblers of LLVM and GNU.

use std::collections::{BTreeSet, HashSet};
use std::fs;

use loongasm::isa::Cpu;
use loongasm::syntax::Syntax;

use crate::common::{Folder, GNU_AS, sysroot};
use crate::{hex, lines, listing};

const LIBRARIES: [&str; 2] = ["libc.so.6", "libstdc++.so.6"];

fn installed(name: &str) -> String {
    sysroot().join("lib").join(name).to_str().unwrap().into()
}

/// A word as llvm-objdump shows it, with its relocations in our form.
struct Expected<'a> {
    address: u64,
    word: u32,
    text: String,
    /// `symbol+0x…`
    target: Option<&'a str>,
    relocations: Vec<String>,
}

fn expected(objdump: &str) -> Vec<Expected<'_>> {
    let mut words: Vec<Expected<'_>> = Vec::new();
    for (address, rest) in objdump.lines().filter_map(|line| line.split_once(": ")) {
        let (first, rest) = rest.trim_start().split_once('\t').unwrap();
        if first.starts_with("R_LARCH_") {
            let relocation = format!(
                "{first} {}",
                rest.replace("*ABS*", "").replace('\x01', r"\x01").replace('\x02', r"\x02")
            );
            let word = words.last_mut().filter(|word| word.address == hex(address));
            word.unwrap().relocations.push(relocation.trim_end().into());
            continue;
        }
        let word = (hex(&first.replace(' ', "")) as u32).swap_bytes();
        let (text, target) = rest
            .split_once(" <")
            .map_or((rest, None), |(text, target)| (text, target.strip_suffix('>')));
        let text =
            text.trim_end().replace('\t', " ").replace("<unknown>", &format!(".word {word:#010x}"));
        words.push(Expected { address: hex(address), word, text, target, relocations: Vec::new() });
    }
    words
}

/// The address of each heading, by name. Aliases and versions make that many to many.
fn headings(listing: &str) -> HashSet<(&str, u64)> {
    let headings = listing.lines().filter_map(|line| line.strip_suffix(">:")?.split_once(" <"));
    headings.map(|(address, name)| (name, hex(address))).collect()
}

/// `symbol+0x…` as the symbol and the offset.
fn parts(target: &str) -> (&str, u64) {
    target.rsplit_once("+0x").map_or((target, 0), |(name, offset)| (name, hex(offset)))
}

/// Compares words, text and relocations. Returns both listings.
fn compare(path: &str) -> (String, String) {
    let ours = listing(&fs::read(path).unwrap());
    let theirs = Folder::new().run(&["llvm-objdump", "-drz", path]);
    let expected = expected(&theirs);
    assert_eq!(lines(&ours).count(), expected.len());
    for (mut line, expected) in lines(&ours).zip(expected) {
        line.remarks.retain(|remark| remark.starts_with("R_LARCH_"));
        assert_eq!(
            (line.address, line.word, line.text),
            (expected.address, expected.word, &*expected.text)
        );
        assert_eq!(line.remarks, expected.relocations, "{path} at {:#x}", line.address);
    }
    (ours, theirs)
}

/// Either tool may pick any alias, so each of our targets must be at LLVM's offset from a symbol
/// that both have at one address.
fn compare_targets(ours: &str, theirs: &str) -> usize {
    let our_symbols = headings(ours);
    let their_symbols = headings(theirs);
    let mut count = 0;
    for (line, expected) in lines(ours).zip(expected(theirs)) {
        let Some((their_name, their_offset)) = expected.target.map(parts) else { continue };
        let (address, target) = line.remarks[0].split_once(" <").expect(line.text);
        let (name, offset) = parts(target.strip_suffix('>').unwrap());
        assert!(their_symbols.contains(&(their_name, hex(address) - their_offset)), "{target}");
        // LLVM does not name stubs.
        if !name.ends_with("@plt") {
            assert_eq!(offset, their_offset, "{target}");
            assert!(name == their_name || our_symbols.contains(&(name, hex(address) - offset)));
        }
        count += 1;
    }
    count
}

#[test]
#[ignore = "needs the oracles"]
fn libraries_agree_with_llvm() {
    for name in LIBRARIES {
        let (ours, theirs) = compare(&installed(name));
        assert!(compare_targets(&ours, &theirs) > 10_000);
    }
}

#[test]
#[ignore = "needs the oracles"]
fn an_archive_agrees_with_llvm() {
    let (ours, _) = compare(&installed("libc.a"));
    let members = ours.lines().filter_map(|line| line.strip_prefix("member ")?.strip_suffix(':'));
    assert!(members.eq(Folder::new().run(&["llvm-ar", "t", &installed("libc.a")]).lines()));
}

#[test]
#[ignore = "needs the oracles"]
fn stubs_are_named_as_gnu_objdump_names_them() {
    for path in LIBRARIES.map(installed) {
        let theirs =
            Folder::new().run(&["loongarch64-linux-gnu-objdump", "-d", "-j", ".plt", &path]);
        let ours = listing(&fs::read(&path).unwrap());
        let ours = headings(&ours);
        let mut stubs = headings(&theirs);
        stubs.retain(|(name, _)| name.ends_with("@plt") && !name.starts_with("*ABS*"));
        assert!(!stubs.is_empty() && stubs.is_subset(&ours), "{:?}", stubs.difference(&ours));
    }
}

#[test]
#[ignore = "needs the oracles"]
fn every_word_of_the_libraries_goes_to_text_and_back() {
    let listings = LIBRARIES.map(|name| listing(&fs::read(installed(name)).unwrap()));
    let words = listings.iter().flat_map(|listing| lines(listing).map(|line| line.word));
    let words = BTreeSet::from_iter(words);
    assert!(words.len() > 50_000);
    for word in words {
        let text = Syntax::Gnu.decode(word);
        assert_eq!(Syntax::Gnu.encode(&text, Cpu::LA664), Ok(vec![word]), "{text}");
    }
}

const SOURCE: &str = "
    .globl entry
    .type entry, @function
entry:
    bl puts
    call36 helper
    bl chosen
    pcaddi $a0, %pcrel_20(counter + 4)
    .p2align 4
helper:
    ret
    .type chosen, @gnu_indirect_function
chosen:
    ret
    .data
    .p2align 2
counter:
    .word 0, 0
";

/// A small shared library.
pub fn library(folder: &Folder, linker: &[&str]) -> Vec<u8> {
    folder.write("a.s", SOURCE);
    folder.run(&[GNU_AS, "a.s", "-o", "a.o"]);
    let options = ["-shared", "--no-relax", "-z", "max-page-size=4096", "a.o", "-o", "a.so"];
    folder.run(&[linker, &options].concat());
    folder.read("a.so")
}

#[test]
#[ignore = "needs the oracles"]
fn both_linkers_libraries_have_named_targets() {
    for linker in [&["loongarch64-linux-gnu-ld"][..], &["ld.lld", "--emit-relocs"]] {
        let folder = Folder::new();
        let listing = listing(&library(&folder, linker));
        for target in ["<puts@plt>", "<helper>", "<chosen@plt>", "<counter+0x4>"] {
            let mut remarks = lines(&listing).flat_map(|line| line.remarks);
            assert!(remarks.any(|remark| remark.ends_with(target)), "{target}\n{listing}");
        }
        compare(folder.path("a.so").to_str().unwrap());
    }
}

#[test]
#[ignore = "needs the oracles"]
fn without_section_headers_the_segments_are_shown() {
    let folder = Folder::new();
    let whole = listing(&library(&folder, &["ld.lld"]));
    folder.run(&["llvm-objcopy", "--strip-sections", "a.so"]);
    let stripped = listing(&folder.read("a.so"));
    let words: HashSet<_> = lines(&stripped).map(|line| (line.address, line.word)).collect();
    assert!(lines(&whole).all(|line| words.contains(&(line.address, line.word))), "{stripped}");
}

#[test]
#[ignore = "needs the oracles"]
fn compact_relocations_agree_with_llvm() {
    let folder = Folder::new();
    folder.write("a.s", SOURCE);
    folder.run(&["llvm-mc", "-triple=loongarch64", "-filetype=obj", "--crel", "a.s", "-o", "a.o"]);
    assert!(compare(folder.path("a.o").to_str().unwrap()).0.contains("R_LARCH_B26 puts"));
}
