//! The atomic instructions in an x86-64 ELF file.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use iced_x86::{Decoder, DecoderOptions};

use super::{Instruction, translate};
use crate::atomic::Width;
use crate::elf::container;
use crate::elf::read::{self, Object, Symbol, X86};
use crate::error::{Error, Result, error};
use crate::isa::Cpu;

/// An atomic instruction in a file.
#[derive(Clone, Debug)]
pub struct Site {
    instruction: Instruction,
    place: String,
    /// Whether its displacement is final.
    is_linked: bool,
}

impl Site {
    /// The instruction, at its address in the file.
    pub fn instruction(&self) -> &Instruction {
        &self.instruction
    }

    /// The function that it is in, or else the section, after the name of any archive member.
    pub fn place(&self) -> &str {
        &self.place
    }

    /// Why `cpu` cannot run it atomically, as far as the instruction alone shows.
    pub fn obstacle(&self, cpu: Cpu) -> Option<Error> {
        let width = self.instruction.width()?;
        let bytes = u64::from(width.bits() / 8);
        let unit = if width == Width::W128 { 16 } else { 8 };
        if let Err(error) = translate::require_atomic(width, cpu) {
            return Some(error);
        }
        let address = self.instruction.address().constant()?;
        if self.is_linked && address % unit + bytes > unit {
            return Some(error!(
                Unsupported,
                "its access at {address:#x} crosses a multiple of {unit} bytes"
            ));
        }
        None
    }
}

/// The atomic instructions in an x86-64 ELF file, or in an archive of them.
///
/// Code is decoded from each symbol onwards, so data among it that has no symbol can pass for one.
pub fn sites(file: &[u8]) -> Result<Vec<Site>> {
    let mut sites = Vec::new();
    if !read::is_archive(file) {
        scan(&Object::parse(file, X86)?, "", &mut sites);
        return Ok(sites);
    }
    for member in read::members(file, X86)? {
        let member = member?;
        let place = format!("{}: ", shortened(member.name));
        match member.other.map(|other| container::describe(member.name, other)) {
            None => scan(&member.object?, &place, &mut sites),
            Some(Some(what)) => {
                return Err(error!(Unsupported, "{place}{}", container::unopened(what)));
            }
            Some(None) => {}
        }
    }
    Ok(sites)
}

fn scan(object: &Object<'_>, member: &str, sites: &mut Vec<Site>) {
    let mut symbols = Vec::from_iter(&object.symbols);
    symbols.sort_unstable_by_key(|symbol| (symbol.place, symbol.size, symbol.name));
    for (number, section) in object.sections.iter().enumerate() {
        let start = |number| symbols.partition_point(|symbol| symbol.place.section < number);
        let mut function: Option<&Symbol<'_>> = None;
        let own_symbols = &symbols[start(number)..start(number + 1)];
        for (symbol, range) in code_ranges(own_symbols, section.code) {
            function = symbol.filter(|symbol| symbol.is_function).or(function);
            let rip = section.address.wrapping_add(range.start as u64);
            each_atomic(&section.code[range], rip, |instruction| {
                let offset = instruction.rip().wrapping_sub(section.address);
                let name = match function {
                    Some(function)
                        if offset.wrapping_sub(function.place.offset) < function.size =>
                    {
                        function.name
                    }
                    _ => section.name,
                };
                let place = format!("{member}{}", shortened(name));
                sites.push(Site { instruction, place, is_linked: object.is_linked });
            });
        }
    }
}

/// The bytes of a name that are kept. Every site has a copy of its function's name, so without a limit
/// memory could grow with the square of the file.
const MAX_NAME: usize = 1024;

fn shortened(name: &[u8]) -> impl fmt::Display {
    name[..name.len().min(MAX_NAME)].escape_ascii()
}

/// Each symbol with the offsets up to the next one, less any data that it names. The first range is
/// the one before any symbol.
fn code_ranges<'a>(
    symbols: &'a [&'a Symbol<'a>],
    code: &[u8],
) -> impl Iterator<Item = (Option<&'a Symbol<'a>>, Range<usize>)> {
    let within = |offset: u64| offset.min(code.len() as u64) as usize;
    let heads = core::iter::once(None).chain(symbols.iter().copied().map(Some));
    let ends = symbols.iter().map(|next| next.place.offset).chain([u64::MAX]);
    heads.zip(ends).map(move |(head, end)| {
        let start = head.map_or(0, |symbol| {
            symbol.place.offset.saturating_add(if symbol.is_data { symbol.size } else { 0 })
        });
        (head, within(start.min(end))..within(end))
    })
}

fn each_atomic(code: &[u8], rip: u64, mut found: impl FnMut(Instruction)) {
    let mut decoder = Decoder::with_ip(64, code, rip, DecoderOptions::NONE);
    let mut decoded = iced_x86::Instruction::default();
    while decoder.can_decode() {
        decoder.decode_out(&mut decoded);
        if let Some(instruction) = Instruction::of(&decoded) {
            found(instruction);
        }
    }
}
