//! Unwind tables: `.eh_frame`, exact at every instruction.

use alloc::vec::Vec;

use crate::emit::{Assembler, Code, Label};
use crate::isa::{Gpr, Reg, RegClass};
use crate::module::{Module, RelocKind, Relocation, SectionFlags, SymbolId};

/// What changes, at some instruction, in how the caller's state is found.
#[derive(Clone, Copy)]
pub(super) enum Rule {
    /// The caller's `$sp` is this register plus this offset.
    Frame(Gpr, i64),
    /// The register is at this offset from the caller's `$sp`.
    Saved(Reg, i64),
    Restored(Reg),
    Remember,
    /// Goes back to the state at the last `Remember`.
    Recall,
}

// DWARF's call frame instructions.
const ADVANCE_LOC: u8 = 0x40;
const OFFSET: u8 = 0x80;
const RESTORE: u8 = 0xc0;
const ADVANCE_LOC4: u8 = 0x04;
const REMEMBER_STATE: u8 = 0x0a;
const RESTORE_STATE: u8 = 0x0b;
const DEF_CFA: u8 = 0x0c;

/// The entry that every function's refers to, at the start of the section.
#[rustfmt::skip]
const COMMON_ENTRY: [u8; 20] = [
    16, 0, 0, 0,            // the length of the rest
    0, 0, 0, 0, 1,          // a CIE, of version 1
    b'z', b'R', 0,          // with a pointer encoding
    4, 0x78,                // places count in 4 bytes, and offsets in -8
    Gpr::RA.0,
    1, 0x1b,                // pointers are pc-relative and have 32 bits
    DEF_CFA, Gpr::SP.0, 0,
];

/// The rules of one function.
#[derive(Default)]
pub(super) struct Unwind(Vec<(Label, Rule)>);

impl Unwind {
    /// The rules hold from the next instruction on.
    pub(super) fn note(&mut self, asm: &mut Assembler, rules: impl IntoIterator<Item = Rule>) {
        let here = asm.here();
        self.0.extend(rules.into_iter().map(|rule| (here, rule)));
    }

    /// Adds the entry for `code`, which starts `addend` bytes after `symbol`, and forgets the rules.
    pub(super) fn finish(
        &mut self,
        code: &Code,
        (symbol, addend): (SymbolId, i64),
        module: &mut Module,
    ) {
        let id = module.section(".eh_frame", SectionFlags::ALLOC);
        let section = module.section_mut(id);
        if section.bytes.is_empty() {
            section.align = 4;
            section.bytes.extend(COMMON_ENTRY);
        }
        let out = &mut section.bytes;
        let size = 4 * code.words().len();
        let start = out.len();
        // The length, the way back to the common entry, the function's address and its size.
        [0, start as u32 + 4, 0, size as u32]
            .iter()
            .for_each(|field| out.extend(field.to_le_bytes()));
        out.push(0);
        let mut reached = 0;
        for (label, rule) in self.0.drain(..) {
            if let Some(at) = code.offset(label).filter(|&at| at < size) {
                advance(out, (at - core::mem::replace(&mut reached, at)) as u32 / 4);
                write(out, rule);
            }
        }
        out.resize(out.len().next_multiple_of(4), 0);
        let len = (out.len() - start - 4) as u32;
        out[start..start + 4].copy_from_slice(&len.to_le_bytes());
        section.relocations.push(Relocation {
            offset: start as u64 + 8,
            kind: RelocKind::PCREL32,
            symbol,
            addend,
        });
    }
}

fn advance(out: &mut Vec<u8>, words: u32) {
    match words {
        0 => {}
        1..0x40 => out.push(ADVANCE_LOC | words as u8),
        _ => out.extend([ADVANCE_LOC4].into_iter().chain(words.to_le_bytes())),
    }
}

fn write(out: &mut Vec<u8>, rule: Rule) {
    let number =
        |register: Reg| register.number() + if register.class() == RegClass::Fpr { 32 } else { 0 };
    match rule {
        Rule::Frame(register, offset) => {
            out.extend([DEF_CFA, register.0]);
            uleb128(out, offset as u64);
        }
        Rule::Saved(register, offset) => {
            out.push(OFFSET | number(register));
            uleb128(out, (offset / -8) as u64);
        }
        Rule::Restored(register) => out.push(RESTORE | number(register)),
        Rule::Remember => out.push(REMEMBER_STATE),
        Rule::Recall => out.push(RESTORE_STATE),
    }
}

fn uleb128(out: &mut Vec<u8>, mut number: u64) {
    while number >= 0x80 {
        out.push(number as u8 | 0x80);
        number >>= 7;
    }
    out.push(number as u8);
}
