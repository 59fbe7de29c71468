//! Turns the assembler's symbols into the object's.

use alloc::format;
use alloc::string::String;

use super::assembler::{Assembler, Purpose, utf8};
use super::eval::Address;
use super::expr::Value;
use super::layout::at;
use super::symbol::{Definition, Sym};
use crate::error::{Result, error};
use crate::module::section::Group;
use crate::module::symbol::Visibility;
use crate::module::{Binding, Place, SectionFlags, Symbol, SymbolId, SymbolKind};
use crate::text::limits::MAX_DEPTH;

impl Assembler<'_> {
    /// All but the temporary symbols, and the undefined ones that only a relocation would ask for.
    pub(super) fn export_symbols(&mut self) {
        if let Some(file) = self.symbols.file.filter(|file| !file.is_empty()) {
            self.module.add_symbol(Symbol {
                binding: Binding::Local,
                kind: SymbolKind::File,
                place: Place::Absolute(0),
                ..Symbol::undefined(file.into())
            });
        }
        self.weaken_references();
        for sym in (0..self.symbols.all.len() as u32).map(Sym) {
            if let Err(error) = self
                .is_wanted(sym)
                .and_then(|is_wanted| if is_wanted { self.exported(sym).map(drop) } else { Ok(()) })
            {
                self.report(error);
            }
        }
        for (sym, size, place) in core::mem::take(&mut self.symbols.sizes) {
            match (self.number_of(size), self.symbols[sym].exported) {
                (Ok(size), Some(id)) => self.module.symbols[id.0 as usize].size = size as u64,
                (Ok(_), None) => {}
                (Err(error), _) => self.report(at(error, place)),
            }
        }
        self.copy_sizes_to_aliases();
        self.export_versions()
            .and_then(|()| self.export_groups())
            .unwrap_or_else(|error| self.report(error));
    }

    /// The target of a `.weakref` is weak, unless the file defines it or mentions it in its own name.
    fn weaken_references(&mut self) {
        for (alias, target) in core::mem::take(&mut self.symbols.weak_references) {
            let is_reached = self.symbols[alias].is_used;
            let target = &mut self.symbols[target];
            if is_reached && !target.is_defined() && !target.is_used && target.binding.is_none() {
                target.binding = Some(Binding::Weak);
            }
        }
    }

    fn is_wanted(&self, sym: Sym) -> Result<bool> {
        let symbol = &self.symbols[sym];
        let keeps_label = self.purpose == Purpose::Conversion && !symbol.name.is_empty();
        Ok(match symbol.definition {
            Definition::None => !symbol.is_local() || symbol.visibility != Visibility::Default,
            Definition::Label(_) => !symbol.is_temporary() || keeps_label,
            Definition::Equate(index) => {
                let equate = &self.symbols.equates[index as usize];
                let linear =
                    self.evaluate(Value::symbol(sym)).map_err(|error| at(error, equate.place))?;
                let is_common = |plus: Address| {
                    matches!(self.symbols[plus.sym].definition, Definition::Common { .. })
                };
                if linear.plus.is_some_and(is_common) {
                    return Err(symbol.error("cannot be equated to a common symbol"));
                }
                if linear.minus.is_some_and(|minus| minus.site.is_none()) {
                    return Err(at(self.not_a_number(linear), equate.place));
                }
                !symbol.is_local()
                    || !symbol.is_temporary()
                        && (linear.known().is_some() || linear.site().is_some())
            }
            Definition::Common { .. } => true,
            Definition::View(_) => false,
        })
    }

    /// The object's symbol for `sym`, which is added if need be.
    pub(super) fn exported(&mut self, sym: Sym) -> Result<SymbolId> {
        if let Some(id) = self.symbols[sym].exported {
            return Ok(id);
        }
        let place = self.place_of(sym)?;
        let symbol = &self.symbols[sym];
        let is_external = matches!(place, Place::Undefined | Place::Common { .. });
        let is_thread_local = matches!(place, Place::Section { section, .. } if self.module.sections[section.0 as usize].flags.has(SectionFlags::TLS));
        let id = self.module.add_symbol(Symbol {
            name: self.name_of(sym)?,
            binding: symbol.binding.unwrap_or(if is_external {
                Binding::Global
            } else {
                Binding::Local
            }),
            visibility: symbol.visibility,
            kind: if is_thread_local { SymbolKind::ThreadLocal } else { self.kind_of(sym) },
            place,
            size: if let Definition::Common { size, .. } = symbol.definition { size } else { 0 },
        });
        Ok(*self.symbols[sym].exported.insert(id))
    }

    fn name_of(&self, sym: Sym) -> Result<String> {
        let symbol = &self.symbols[sym];
        let name = utf8(symbol.name).map_err(|error| at(error, symbol.place))?;
        Ok(if symbol.is_anonymous { format!(".L{name}.{}", sym.0) } else { name.into() })
    }

    fn place_of(&self, sym: Sym) -> Result<Place> {
        let symbol = &self.symbols[sym];
        let linear = match symbol.definition {
            Definition::None if symbol.is_anonymous => {
                return Err(symbol.error("refers to a label that does not follow"));
            }
            Definition::None if symbol.is_temporary() || symbol.binding == Some(Binding::Local) => {
                return Err(symbol.error("is local to this file, but is not defined"));
            }
            Definition::None => return Ok(Place::Undefined),
            Definition::Common { log2_align, .. } => {
                return Ok(Place::Common { align: 1 << log2_align });
            }
            _ => self.evaluate(Value::symbol(sym))?,
        };
        match (linear.site(), linear.known()) {
            (Some((position, bytes)), _) => {
                let (section, offset) = self.chunks.address(position);
                Ok(Place::Section { section, offset: offset.wrapping_add_signed(bytes) })
            }
            (_, Some(number)) => Ok(Place::Absolute(number as u64)),
            _ => Err(symbol.error("is neither a number nor an address in this file, so other files cannot refer to it")),
        }
    }

    /// `sym`, then the symbol that it is an alias of, and so on.
    fn alias_chain(&self, sym: Sym) -> impl Iterator<Item = Sym> {
        let named =
            |&alias: &Sym| Some(self.evaluate(self.symbols.equate(alias)?.value).ok()?.plus?.sym);
        core::iter::successors(Some(sym), named).take(MAX_DEPTH as usize)
    }

    /// An alias has the type of what it names, unless it has its own.
    fn kind_of(&self, sym: Sym) -> SymbolKind {
        let mut kinds = self.alias_chain(sym).map(|sym| self.symbols[sym].kind);
        kinds.find(|&kind| kind != SymbolKind::Unknown).unwrap_or(SymbolKind::Unknown)
    }

    /// Whether a branch to `sym` can be resolved here. Another library may take the place of a global
    /// symbol, and an indirect one is chosen at run time.
    pub(super) fn is_fixed(&self, sym: Sym) -> bool {
        self.symbols[sym].is_local() && self.kind_of(sym) != SymbolKind::Indirect
    }

    /// An alias has the size of what it names, unless it has its own.
    fn copy_sizes_to_aliases(&mut self) {
        for sym in (0..self.symbols.all.len() as u32).map(Sym) {
            let Some(alias) = self.symbols[sym].exported else { continue };
            let size = self
                .alias_chain(sym)
                .filter_map(|sym| self.symbols[sym].exported)
                .map(|id| self.module.symbols[id.0 as usize].size)
                .find(|&size| size != 0);
            self.module.symbols[alias.0 as usize].size = size.unwrap_or(0);
        }
    }

    /// A definition gets a twin with the versioned name. A reference takes that name itself.
    fn export_versions(&mut self) -> Result<()> {
        let mut new_names = hashbrown::HashMap::new();
        for (sym, versioned) in core::mem::take(&mut self.symbols.versions) {
            let symbol = &self.symbols[sym];
            let is_defined = symbol.is_defined();
            let is_used = symbol.is_used;
            let is_renamed = !is_defined || versioned.contains("@@@");
            if matches!(symbol.definition, Definition::Common { .. }) {
                return Err(symbol.error("is common, so it cannot have a version"));
            }
            if !is_defined && versioned.contains("@@") && !versioned.contains("@@@") {
                return Err(symbol.error("has a default version, so it must be defined"));
            }
            if is_renamed
                && (is_defined || is_used)
                && *new_names.entry(sym).or_insert(versioned) != versioned
            {
                return Err(symbol.error("is given two versions, and can take only one"));
            }
            if is_defined || is_used {
                let id = self.exported(sym)?.0 as usize;
                let name = versioned.replace("@@@", if is_defined { "@@" } else { "@" });
                if !is_renamed {
                    self.module.add_symbol(Symbol { name, ..self.module.symbols[id].clone() });
                } else {
                    self.module.symbols[id].name = name;
                }
            }
        }
        Ok(())
    }

    fn export_groups(&mut self) -> Result<()> {
        for (section, link) in core::mem::take(&mut self.sections.links) {
            let Place::Section { section: linked, .. } = self.place_of(link)? else {
                return Err(self.symbols[link]
                    .error("must be defined in a section, since another is ordered by it"));
            };
            self.module.section_mut(section).link = Some(linked);
        }
        // A signature is only a name. If nothing defines it, it is a local symbol in its own group.
        let members = self
            .module
            .sections
            .iter()
            .zip(0..)
            .filter_map(|(section, id)| Some((section.group?, crate::module::SectionId(id))));
        let members: hashbrown::HashMap<usize, _> = members.collect();
        for (index, (sym, is_comdat)) in
            core::mem::take(&mut self.sections.groups).into_iter().enumerate()
        {
            let signature = match members.get(&index) {
                Some(&section)
                    if !self.symbols[sym].is_defined() && self.symbols[sym].exported.is_none() =>
                {
                    self.module.add_symbol(Symbol {
                        binding: Binding::Local,
                        place: Place::Section { section, offset: 0 },
                        ..Symbol::undefined(self.name_of(sym)?)
                    })
                }
                Some(_) => self.exported(sym)?,
                None => {
                    return Err(at(
                        error!(Syntax, "this group has no section"),
                        self.symbols[sym].place,
                    ));
                }
            };
            self.module.groups.push(Group { signature, is_comdat });
        }
        Ok(())
    }
}
