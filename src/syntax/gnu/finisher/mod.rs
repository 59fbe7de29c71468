//! Turns what the builder holds into a module, once the whole file has been read.

mod export;
mod fixup;
mod frames;
mod layout;
mod lines;
mod relocation;
mod tables;

use alloc::vec::Vec;

use hashbrown::HashMap;

use super::Purpose;
use super::builder::Builder;
use super::builder::fragments::Position;
use super::builder::symbols::Definition;
use super::diagnostics::{Diagnostics, at};
use super::expression::Sym;
use crate::error::{Result, error};
use crate::module::{Module, Place, SectionId, SymbolId};
use crate::syntax::options::Outcome;

struct Finisher<'a> {
    /// Laid out: its positions have their final addresses.
    object: Builder<'a>,
    module: Module,
    /// The few symbols of the builder that the module has too.
    exported: HashMap<Sym, SymbolId>,
    /// By subsection: the indices of its fragments. Only a branch by a number needs them.
    fragment_order: Option<Vec<Vec<u32>>>,
    diagnostics: Diagnostics,
    purpose: Purpose,
}

/// Where something is in the module.
#[derive(Clone, Copy)]
struct Location {
    section: SectionId,
    offset: u64,
}

pub(super) fn finish(
    mut object: Builder<'_>,
    mut diagnostics: Diagnostics,
    purpose: Purpose,
) -> Outcome {
    let mut module = Module::new();
    if !diagnostics.is_fatal {
        check_complete(&object, &mut diagnostics);
        define_section_names(&mut object, &mut diagnostics);
        match layout::lay_out(&mut object, &mut diagnostics) {
            Ok(row_order) => {
                module.sections = core::mem::take(&mut object.sections.all);
                let exported = HashMap::new();
                let mut finisher = Finisher {
                    object,
                    module,
                    exported,
                    fragment_order: None,
                    diagnostics,
                    purpose,
                };
                finisher.complete_module(&row_order);
                module = finisher.module;
                diagnostics = finisher.diagnostics;
            }
            Err(error) => diagnostics.report(error),
        }
    }
    Outcome { module, errors: diagnostics.errors, warnings: diagnostics.warnings }
}

/// Reports what the end of the file leaves open.
fn check_complete(object: &Builder<'_>, diagnostics: &mut Diagnostics) {
    if let Some(frame) = &object.frames.open {
        diagnostics.report(at(error!(Syntax, "this frame has no `.cfi_endproc`"), frame.place));
    }
    for label in object.frames.labels.iter().map(|&sym| &object.symbols[sym]) {
        if label.is_used || label.is_defined() || !label.is_local() {
            diagnostics.report(
                label.error("is from `.cfi_label`, so nothing else can define it or refer to it"),
            );
        }
    }
    // The table of files is a list, so a file that rows may name cannot come after a gap.
    if !object.lines.rows.is_empty()
        && let Some((missing, place)) = object.lines.first_gap()
    {
        diagnostics.report(at(error!(Symbol, "there is no `.file {missing}`"), place));
    }
}

/// A section's name stands for its start, so the file cannot give the name another meaning.
fn define_section_names(object: &mut Builder<'_>, diagnostics: &mut Diagnostics) {
    let Builder { sections, symbols, fragments, .. } = object;
    let plain = sections.keys.iter().filter(|key| key.group.is_none() && key.unique.is_none());
    let mut namesakes = Vec::from_iter(plain.filter_map(|key| symbols.find(key.name.as_bytes())));
    namesakes.sort_unstable();
    namesakes.dedup();
    for symbol in namesakes.into_iter().map(|sym| &symbols[sym]) {
        if symbol.is_defined() {
            diagnostics.report(symbol.error("is defined, but is also the name of a section"));
        }
    }
    for first in fragments.subsections.iter().filter(|subsection| subsection.number == 0) {
        let name = sections.keys[first.section.0 as usize].name;
        let Some(sym) = symbols.find(name.as_bytes()) else { continue };
        let symbol = &mut symbols[sym];
        if symbol.is_used && !symbol.is_defined() && symbol.is_local() {
            symbol.definition =
                Definition::Label(Position { fragment: first.first_fragment, offset: 0 });
            symbol.is_anonymous = true;
        }
    }
}

impl Finisher<'_> {
    /// `row_order` has the indices of the line table's rows, in order of address.
    fn complete_module(&mut self, row_order: &[u32]) {
        self.export_symbols();
        self.apply_fixups();
        for (position, text) in core::mem::take(&mut self.object.comments) {
            let Location { section, offset } = self.locate(position);
            self.module.section_mut(section).comments.push((offset, text.into()));
        }
        // Go makes its own tables.
        if self.purpose == Purpose::Object {
            let outcome = self.write_tables(row_order);
            self.diagnostics.check(outcome);
        }
        for section in &mut self.module.sections {
            if !section.relocations.is_sorted_by_key(|relocation| relocation.offset) {
                section.relocations.sort_by_key(|relocation| relocation.offset);
            }
            section.comments.sort_by_key(|&(offset, _)| offset);
        }
        if let Some(structures) = self.object.sections.structures {
            let outcome = self.remove_section(structures);
            self.diagnostics.check(outcome);
        }
        // Some users of an expression pass over its errors.
        self.diagnostics.check(self.object.budget.check_steps());
    }

    /// Takes the section of `.struct` out of the module, and renumbers the sections after it.
    fn remove_section(&mut self, removed: SectionId) -> Result<()> {
        let Module { sections, symbols, .. } = &mut self.module;
        let places = symbols.iter_mut().filter_map(|symbol| match &mut symbol.place {
            Place::Section { section, .. } => Some(section),
            _ => None,
        });
        let mut is_needed = !sections.remove(removed.0 as usize).relocations.is_empty();
        for id in places.chain(sections.iter_mut().filter_map(|section| section.link.as_mut())) {
            is_needed |= *id == removed;
            id.0 -= u32::from(id.0 > removed.0);
        }
        if is_needed {
            return Err(error!(
                Syntax,
                "after `.struct` only labels and room can follow, up to the next section"
            ));
        }
        Ok(())
    }

    fn write_tables(&mut self, row_order: &[u32]) -> Result<()> {
        self.write_frames()?;
        self.write_lines(row_order)
    }

    #[inline]
    fn locate(&self, position: Position) -> Location {
        let fragments = &self.object.fragments;
        Location { section: fragments.section(position), offset: fragments.address(position) }
    }
}
