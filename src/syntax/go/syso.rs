//! Objects for Go's own linker.
//!
//! When it links a static program, as it does without cgo, it ignores an ELF object's relocations and
//! says nothing. So constants go into `.text`, and references within that section are resolved here.

use super::Unit;
use super::data::Variable;
use super::select::Role;
use crate::error::{Error, error};
use crate::link::memory::Buffer;
use crate::link::patch::{Patch, Target};
use crate::module::{Module, Place, RelocKind, Relocation, SectionFlags};

/// `pcalau12i` counts pages, so its operand is known only if the section starts one.
const PAGE: u64 = 4096;

/// The relocations of Go's code whose results are the same wherever the section goes.
const RELATIVE: [RelocKind; 3] = [RelocKind::B26, RelocKind::PCALA_HI20, RelocKind::PCALA_LO12];

/// Whether the variable is a constant without addresses in it, which can then lie in `.text`.
pub(super) fn goes_with_code(variable: &Variable) -> bool {
    variable.section().0 == ".rodata"
}

/// Applies the relocations of `.text` that refer to `.text`.
pub(super) fn resolve(module: &mut Module) {
    let id = module.section(".text", SectionFlags::TEXT);
    let mut relocations = core::mem::take(&mut module.section_mut(id).relocations);
    relocations.retain(|&Relocation { offset: place, kind, symbol, addend }| {
        let target = match module.symbols[symbol.0 as usize].place {
            Place::Section { section, offset } if section == id && RELATIVE.contains(&kind) => {
                offset
            }
            _ => return true,
        };
        let text = module.section_mut(id);
        if kind == RelocKind::PCALA_HI20 {
            text.align = text.align.max(PAGE);
        }
        let patch = Patch { kind, place, addend, is_extended: false };
        patch.apply(Target::at(target), &mut Buffer { base: 0, bytes: &mut text.bytes }).is_none()
    });
    module.section_mut(id).relocations = relocations;
}

/// Points at the first reference that [`resolve`] has to leave to the linker.
pub(super) fn warning(unit: &Unit) -> Option<Error> {
    let program = &unit.program;
    let is_outside = |name| match program.variables.get(name) {
        Some(variable) => !goes_with_code(variable),
        None => !program.defined.contains(&name),
    };
    let functions = program.functions.iter().zip(&unit.bodies);
    let steps = functions.flat_map(|(function, body)| function.statements.iter().zip(&body.steps));
    let in_code = steps.filter_map(|(statement, step)| {
        step.code.iter().find_map(|piece| match piece.role {
            Role::Relocated(_, name, _) if is_outside(name) => Some((name, &statement.origin)),
            _ => None,
        })
    });
    let (name, origin) = in_code.chain(program.variables.addresses()).next()?;
    let name = program.names.name(name);
    let warning =
        error!(Symbol, "in a static program, Go's linker leaves the address of `{name}` unfilled")
            .with_help(
                "pass it as an argument, or link dynamically: with cgo, or `-buildmode=pie`",
            );
    Some(origin.blame(warning))
}
