//! Collects each function's unwind rules, which are exact at every instruction, for `.eh_frame`.

use alloc::vec::Vec;

use crate::emit::{Assembler, Code, Label};
use crate::error::Result;
use crate::isa::{Gpr, Reg};
use crate::module::dwarf::{Pointer, Target};
use crate::module::unwind::{EH_FRAME, Format, Frame, Rule, column};
use crate::module::{Module, Relocation, SectionFlags, SymbolId};

/// Instructions have 4 bytes, saved registers have 8, and every pointer is relative.
const FORMAT: Format =
    Format { is_for_exceptions: true, code_alignment: 4, data_alignment: -8, address_size: 4 };

/// The caller's `$sp` is `register` plus `offset`, which fits 32 bits as any offset in a frame does.
pub(super) fn frame_at(register: Gpr, offset: i64) -> Rule {
    Rule::Cfa(column(register), offset as i32)
}

/// The caller's `register` is at `offset` from the caller's `$sp`.
pub(super) fn saved_at(register: Reg, offset: i64) -> Rule {
    Rule::Offset(column(register), offset as i32)
}

/// `register` has the caller's value again.
pub(super) fn restored(register: Reg) -> Rule {
    Rule::Restore(column(register))
}

/// The rules of the function that is being encoded, each with the label from which it holds.
#[derive(Default)]
pub(super) struct Unwind(Vec<(Label, Rule)>);

impl Unwind {
    /// The rules hold from the next instruction on.
    pub(super) fn note(&mut self, asm: &mut Assembler, rules: impl IntoIterator<Item = Rule>) {
        let here = asm.here();
        self.0.extend(rules.into_iter().map(|rule| (here, rule)));
    }

    /// Takes the rules, each with the offset in `code` from which it holds.
    pub(super) fn take(&mut self, code: &Code) -> impl Iterator<Item = (u32, Rule)> {
        let len = 4 * code.words().len();
        // A rule after the last instruction describes nothing.
        self.0.drain(..).filter_map(move |(label, rule)| {
            let offset = code.offset(label).filter(|&offset| offset < len)?;
            Some((offset as u32, rule))
        })
    }
}

pub(super) fn add_frame(
    module: &mut Module,
    frame: Frame<SymbolId>,
    rules: impl Iterator<Item = (u32, Rule)>,
) {
    if module.unwind.is_empty() {
        // This puts the table's section after that of the first function.
        module.section(EH_FRAME, SectionFlags::ALLOC);
    }
    module.unwind.push(frame, rules);
}

/// Writes `.eh_frame`, once `module` has the rules of all its functions.
pub(super) fn write_table(module: &mut Module) -> Result<()> {
    if module.unwind.is_empty() {
        return Ok(());
    }
    let mut table = module.unwind.encode(FORMAT)?;
    let id = module.section(EH_FRAME, SectionFlags::ALLOC);
    let section = module.section_mut(id);
    let start = section.align_to(FORMAT.address_size.into());
    section.bytes.append(&mut table.bytes);
    for Pointer { offset, kind, target, addend } in table.pointers {
        let Target::Symbol(symbol) = target else {
            unreachable!("`.eh_frame` refers to its own entries by distance")
        };
        section.relocations.push(Relocation { offset: start + offset, kind, symbol, addend });
    }
    Ok(())
}
