//! Variables.

use super::symbols::Symbols;
use crate::error::{Result, error};
use crate::ir::Global;
use crate::ir::module::Variable;
use crate::module::section::SectionKind;
use crate::module::{Place, RelocKind, Relocation, SectionFlags, SymbolKind};

/// The most that a section with contents may hold.
const MAX_CONTENTS: u64 = 1 << 30;
/// The most that a section of zeros may reserve.
const MAX_RESERVED: u64 = 1 << 47;

pub(super) fn variable(
    symbols: &mut Symbols<'_>,
    global: Global,
    variable: &Variable,
) -> Result<()> {
    let data = symbols.source.data(global);
    let is_zero = variable.pointers.is_empty() && variable.bytes.iter().all(|&byte| byte == 0);
    let (usual, flags) = match (variable.is_constant, variable.pointers.is_empty()) {
        (true, true) => (".rodata", SectionFlags::ALLOC),
        // The dynamic linker writes the addresses, and then protects the section.
        (true, false) => (".data.rel.ro", SectionFlags::DATA),
        (false, _) => (if is_zero { ".bss" } else { ".data" }, SectionFlags::DATA),
    };
    let id = symbols.section(global, usual, flags);
    let section = symbols.module.section_mut(id);
    let is_reserved = section.kind == SectionKind::NO_BITS;
    if is_reserved && !is_zero {
        return Err(error!(
            InvalidIr,
            "`{}` is not all zeros, so it cannot be in `{}`", data.name, section.name
        ));
    }
    let limit = if is_reserved { MAX_RESERVED } else { MAX_CONTENTS };
    if section.size().next_multiple_of(data.align) + variable.size > limit {
        return Err(error!(
            Limit,
            "`{}` makes `{}` larger than {} GiB",
            data.name,
            section.name,
            limit >> 30
        ));
    }
    let offset = section.align_to(data.align);
    if !is_zero {
        section.bytes.extend_from_slice(&variable.bytes);
    }
    section.grow_to(offset + variable.size);
    symbols.place(global, SymbolKind::Object, id, offset);
    for &(at, target, addend) in &variable.pointers {
        let relocation = Relocation {
            offset: offset + at,
            kind: RelocKind::ABS64,
            symbol: symbols.of(target),
            addend,
        };
        symbols.module.section_mut(id).relocations.push(relocation);
    }
    Ok(())
}

pub(super) fn common(symbols: &mut Symbols<'_>, global: Global, size: u64) -> Result<()> {
    let data = symbols.source.data(global);
    if size > MAX_RESERVED {
        return Err(error!(Limit, "`{}` is larger than {} GiB", data.name, MAX_RESERVED >> 30));
    }
    let id = symbols.of(global);
    let symbol = &mut symbols.module.symbols[id.0 as usize];
    (symbol.kind, symbol.place, symbol.size) =
        (SymbolKind::Object, Place::Common { align: data.align }, size.max(1));
    Ok(())
}
