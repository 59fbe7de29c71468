//! `loongasm dis`, and `Syntax::disassemble` behind it.

#[path = "../common/mod.rs"]
mod common;
mod damaged;
mod files;
mod oracle;
mod raw;

use loongasm::isa::Cpu;
use loongasm::syntax::Syntax;

/// The listing of a file, and the messages about what could not be read.
fn disassemble(syntax: Syntax, file: &[u8]) -> (String, Vec<String>) {
    let mut listing = Vec::new();
    let errors = syntax.disassemble(file, None, Cpu::LA664, &mut listing).unwrap();
    (String::from_utf8(listing).unwrap(), errors.iter().map(ToString::to_string).collect())
}

fn listing(file: &[u8]) -> String {
    let (listing, errors) = disassemble(Syntax::Gnu, file);
    assert!(errors.is_empty(), "{errors:?}");
    listing
}

/// A line of a listing that shows a word.
struct Line<'a> {
    address: u64,
    word: u32,
    text: &'a str,
    remarks: Vec<&'a str>,
}

fn lines(listing: &str) -> impl Iterator<Item = Line<'_>> {
    listing.lines().filter_map(|line| {
        let (address, rest) = line.split_once(":  ")?;
        let (word, rest) = rest.split_once("  ")?;
        let (text, remarks) =
            rest.split_once(" # ").or(rest.split_once(" // ")).unwrap_or((rest, ""));
        Some(Line {
            address: hex(address),
            word: u32::from_str_radix(word, 16).ok()?,
            text: text.trim_end(),
            remarks: remarks.split_terminator("; ").collect(),
        })
    })
}

fn hex(digits: &str) -> u64 {
    u64::from_str_radix(digits.trim().trim_start_matches("0x"), 16).expect(digits)
}

fn bytes(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

/// Always the same numbers that look random.
fn noise() -> impl Iterator<Item = u32> {
    let next = |state: &u64| Some(state.wrapping_mul(6364136223846793005).wrapping_add(1));
    std::iter::successors(Some(1), next).map(|state| (state >> 32) as u32)
}
