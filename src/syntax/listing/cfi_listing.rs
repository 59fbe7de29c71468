//! Reads a module's unwind tables back as `.cfi_` directives.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use gimli::{
    BaseAddresses, CallFrameInstruction as Rule, CieOrFde, EhFrame, LittleEndian, UnwindSection,
};

use crate::module::section::within;
use crate::module::{Module, Place, Section, SectionId};

pub(super) const SECTION: &str = ".eh_frame";

/// By the place of a function: each directive between its first and its last, with its offset there.
pub(super) type Directives = BTreeMap<(SectionId, u64), Vec<(u64, String)>>;

/// `None` unless the module has tables such as `codegen` makes.
pub(super) fn directives(module: &Module) -> Option<Directives> {
    let section = module.sections.iter().find(|section| section.name == SECTION)?;
    let tables = EhFrame::new(&section.bytes, LittleEndian);
    let bases = BaseAddresses::default().set_eh_frame(0);
    let mut entries = tables.entries(&bases);
    let mut all = Directives::new();
    while let Some(entry) = entries.next().ok()? {
        let CieOrFde::Fde(partial) = entry else { continue };
        let entry = partial.parse(EhFrame::cie_from_offset).ok()?;
        let mut rules = entry.instructions(&tables, &bases);
        let mut at = 0;
        let mut found = Vec::new();
        while let Some(rule) = rules.next().ok()? {
            match rule {
                Rule::Nop => {}
                Rule::AdvanceLoc { delta } => {
                    at += u64::from(delta) * entry.cie().code_alignment_factor()
                }
                _ => found.push((at, directive(&rule, entry.cie().data_alignment_factor())?)),
            }
        }
        all.insert(function_of(module, section, entry.offset() as u64)?, found);
    }
    Some(all)
}

/// An entry's first field after its length and its link is its function's address.
fn function_of(module: &Module, section: &Section, entry: u64) -> Option<(SectionId, u64)> {
    let address =
        within(&section.relocations, entry + 8..entry + 12, |relocation| relocation.offset)
            .first()?;
    match module.symbols.get(address.symbol.0 as usize)?.place {
        Place::Section { section, offset } => {
            Some((section, offset.checked_add_signed(address.addend)?))
        }
        _ => None,
    }
}

fn directive(rule: &Rule<usize>, factor: i64) -> Option<String> {
    Some(match *rule {
        Rule::DefCfa { register, offset } => format!(".cfi_def_cfa {}, {offset}", register.0),
        Rule::Offset { register, factored_offset } => {
            format!(".cfi_offset {}, {}", register.0, factored_offset as i64 * factor)
        }
        Rule::Restore { register } => format!(".cfi_restore {}", register.0),
        Rule::RememberState => ".cfi_remember_state".into(),
        Rule::RestoreState => ".cfi_restore_state".into(),
        _ => return None,
    })
}
