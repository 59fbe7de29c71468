//! Turns the builder's symbols into the module's.

use alloc::format;
use alloc::string::String;

use hashbrown::HashMap;

use super::{Finisher, Location};
use crate::error::{Result, error};
use crate::module::section::Group;
use crate::module::symbol::Visibility;
use crate::module::{Binding, Place, SectionFlags, SectionId, Symbol, SymbolId, SymbolKind};
use crate::syntax::gnu::Purpose;
use crate::syntax::gnu::builder::symbols::{Address, Definition, Equate, Original};
use crate::syntax::gnu::diagnostics::{at, utf8};
use crate::syntax::gnu::expression::{Sym, Term, Value};
use crate::text::limits::MAX_DEPTH;

impl Finisher<'_> {
    /// Exports all but the temporary symbols, and the undefined ones that only a relocation would ask for.
    pub(super) fn export_symbols(&mut self) {
        if let Some(file) = self.object.symbols.file.filter(|file| !file.is_empty()) {
            self.module.add_symbol(Symbol {
                binding: Binding::Local,
                kind: SymbolKind::File,
                place: Place::Absolute(0),
                ..Symbol::undefined(file.into())
            });
        }
        self.declare_targets_of_aliases();
        self.weaken_references();
        let mut aliases = alloc::vec::Vec::new();
        for sym in self.object.symbols.iter() {
            let outcome = match self.is_wanted(sym) {
                Ok(false) => continue,
                Ok(true) => self.export(sym),
                Err(error) => Err(error),
            };
            match outcome {
                Ok(id) if self.object.symbols.equate(sym).is_some() => aliases.push((sym, id)),
                Ok(_) => {}
                Err(error) => self.diagnostics.report(error),
            }
        }
        self.set_sizes();
        for (sym, id) in aliases {
            self.module.symbols[id.0 as usize].size = self.size_of_alias(sym);
        }
        let outcome = self
            .export_versions()
            .and_then(|()| self.export_links())
            .and_then(|()| self.export_groups());
        self.diagnostics.check(outcome);
    }

    /// As in GNU as, `memcpy = __GI_memcpy` asks for the latter even if nothing uses the former.
    fn declare_targets_of_aliases(&mut self) {
        let symbols = &mut self.object.symbols;
        for alias in symbols.iter() {
            let Some(equate) = symbols.equate(alias) else { continue };
            let Term::Symbol(target) = equate.value.term else { continue };
            if symbols[alias].is_temporary() {
                continue;
            }
            let target = &mut symbols[target];
            // A `.weakref` does not count as a use.
            if target.is_used && !target.is_defined() && !target.is_temporary() {
                target.binding.get_or_insert(Binding::Global);
            }
        }
    }

    /// The target of a `.weakref` is weak, unless the file defines it or mentions it in its own name.
    fn weaken_references(&mut self) {
        let symbols = &mut self.object.symbols;
        for (alias, target) in core::mem::take(&mut symbols.weak_references) {
            let is_reached = symbols[alias].is_used;
            let target = &mut symbols[target];
            if is_reached && !target.is_defined() && !target.is_used && target.binding.is_none() {
                target.binding = Some(Binding::Weak);
            }
        }
    }

    #[inline]
    fn is_wanted(&self, sym: Sym) -> Result<bool> {
        let symbol = &self.object.symbols[sym];
        if let Some(equate) = self.object.symbols.equate(sym) {
            return self.is_equate_wanted(sym, equate);
        }
        Ok(match symbol.definition {
            Definition::None => !symbol.is_local() || symbol.visibility != Visibility::Default,
            Definition::Label(_) => {
                let is_written_as_label = !symbol.name.is_empty() && !symbol.is_variable;
                let is_kept = self.object.symbols.keeps_locals && !symbol.is_anonymous;
                !symbol.is_temporary()
                    || is_kept
                    || self.purpose != Purpose::Object && is_written_as_label
            }
            Definition::Common(_) => true,
            Definition::View(_) | Definition::Equate(_) => false,
        })
    }

    fn is_equate_wanted(&self, sym: Sym, equate: &Equate) -> Result<bool> {
        let symbols = &self.object.symbols;
        let linear =
            self.object.evaluate(Value::symbol(sym)).map_err(|error| at(error, equate.place))?;
        let is_common =
            |plus: Address| matches!(symbols[plus.sym].definition, Definition::Common(_));
        if linear.plus.is_some_and(is_common) {
            return Err(symbols[sym].error("cannot be equated to a common symbol"));
        }
        if linear.minus.is_some_and(|minus| minus.anchor.is_none()) {
            return Err(at(self.object.not_a_number(linear), equate.place));
        }
        let has_place = linear.known().is_some() || linear.anchor().is_some();
        // ELF cannot say that one symbol is another file's. The relocations name that one instead.
        let is_foreign = linear.plus.is_some() && linear.minus.is_none() && !has_place;
        Ok(!symbols[sym].is_local() && !is_foreign || !symbols[sym].is_temporary() && has_place)
    }

    /// The module's symbol for `sym`, which is added if need be.
    #[inline]
    pub(super) fn export(&mut self, sym: Sym) -> Result<SymbolId> {
        if let Some(id) = self.exported(sym) {
            return Ok(id);
        }
        let symbol = self.to_module_symbol(sym)?;
        let id = self.module.add_symbol(symbol);
        self.exported.insert(sym, id);
        Ok(id)
    }

    #[inline]
    fn exported(&self, sym: Sym) -> Option<SymbolId> {
        self.exported.get(&sym).copied()
    }

    fn to_module_symbol(&self, sym: Sym) -> Result<Symbol> {
        let symbol = &self.object.symbols[sym];
        let place = self.place_of(sym)?;
        let usual_binding = match place {
            Place::Undefined | Place::Common { .. } => Binding::Global,
            _ => Binding::Local,
        };
        let is_thread_local = |section: SectionId| {
            self.module.sections[section.0 as usize].flags.has(SectionFlags::TLS)
        };
        let kind = match place {
            Place::Section { section, .. } if is_thread_local(section) => SymbolKind::ThreadLocal,
            _ => self.kind_of(sym),
        };
        let size = match symbol.definition {
            Definition::Common(index) => self.object.symbols.commons[index as usize].size,
            _ => 0,
        };
        Ok(Symbol {
            name: self.name_of(sym)?,
            binding: symbol.binding.unwrap_or(usual_binding),
            visibility: symbol.visibility,
            kind,
            place,
            size,
        })
    }

    fn name_of(&self, sym: Sym) -> Result<String> {
        let symbol = &self.object.symbols[sym];
        let name = utf8(symbol.name).map_err(|error| at(error, symbol.place))?;
        Ok(if symbol.is_anonymous { format!(".L{name}.{}", sym.0) } else { name.into() })
    }

    fn place_of(&self, sym: Sym) -> Result<Place> {
        let symbol = &self.object.symbols[sym];
        let linear = match symbol.definition {
            Definition::None if symbol.is_anonymous => {
                return Err(symbol.error("refers to a label that does not follow"));
            }
            Definition::None if symbol.is_temporary() || symbol.binding == Some(Binding::Local) => {
                return Err(symbol.error("is local to this file, but is not defined"));
            }
            Definition::None => return Ok(Place::Undefined),
            Definition::Common(index) => {
                let log2_align = self.object.symbols.commons[index as usize].log2_align;
                return Ok(Place::Common { align: 1 << log2_align });
            }
            _ => self.object.evaluate(Value::symbol(sym))?,
        };
        match (linear.anchor(), linear.known()) {
            (Some((position, bytes)), _) => {
                let Location { section, offset } = self.locate(position);
                Ok(Place::Section { section, offset: offset.wrapping_add_signed(bytes) })
            }
            (_, Some(number)) => Ok(Place::Absolute(number as u64)),
            _ => Err(symbol.error("is neither a number nor an address in this file, so other files cannot refer to it")),
        }
    }

    /// `sym`, then the symbol that it is an alias of, and so on.
    #[inline]
    fn alias_chain(&self, sym: Sym) -> impl Iterator<Item = Sym> {
        let target = |&alias: &Sym| {
            let value = self.object.symbols.equate(alias)?.value;
            Some(self.object.evaluate(value).ok()?.plus?.sym)
        };
        core::iter::successors(Some(sym), target).take(MAX_DEPTH as usize)
    }

    /// An alias has the type of what it names, unless it has its own.
    #[inline]
    fn kind_of(&self, sym: Sym) -> SymbolKind {
        if self.object.symbols.equate(sym).is_none() {
            return self.object.symbols[sym].kind;
        }
        let mut kinds = self.alias_chain(sym).map(|sym| self.object.symbols[sym].kind);
        kinds.find(|&kind| kind != SymbolKind::Unknown).unwrap_or(SymbolKind::Unknown)
    }

    /// An alias has the size of what it names, unless it has its own.
    fn size_of_alias(&self, sym: Sym) -> u64 {
        let exported = self.alias_chain(sym).filter_map(|sym| self.exported(sym));
        let mut sizes = exported.map(|id| self.module.symbols[id.0 as usize].size);
        sizes.find(|&size| size != 0).unwrap_or(0)
    }

    /// Whether a branch to `sym` can be resolved here. Another library may take the place of a global
    /// symbol, and an indirect one is chosen at run time.
    #[inline]
    pub(super) fn is_fixed(&self, sym: Sym) -> bool {
        self.object.symbols[sym].is_local() && self.kind_of(sym) != SymbolKind::Indirect
    }

    fn set_sizes(&mut self) {
        for &(sym, size, place) in &self.object.symbols.sizes {
            match (self.object.number_of(size), self.exported(sym)) {
                (Ok(size), Some(id)) => self.module.symbols[id.0 as usize].size = size as u64,
                (Ok(_), None) => {}
                (Err(error), _) => self.diagnostics.report(at(error, place)),
            }
        }
    }

    /// A definition gets a twin with the versioned name. A reference takes that name itself, and so does a
    /// definition whose version follows `@@@`.
    fn export_versions(&mut self) -> Result<()> {
        let mut new_names = HashMap::new();
        let versions = core::mem::take(&mut self.object.symbols.versions);
        for &(sym, versioned, original) in &versions {
            let symbol = &self.object.symbols[sym];
            let is_defined = symbol.is_defined();
            if matches!(symbol.definition, Definition::Common(_)) {
                return Err(symbol.error("is common, so it cannot have a version"));
            }
            if !is_defined && versioned.contains("@@") && !versioned.contains("@@@") {
                return Err(symbol.error("has a default version, so it must be defined"));
            }
            if !is_defined && !symbol.is_used {
                continue;
            }
            let is_replaced = original == Original::Removed && !new_names.contains_key(&sym);
            let is_renamed = !is_defined || versioned.contains("@@@") || is_replaced;
            if is_renamed && *new_names.entry(sym).or_insert(versioned) != versioned {
                return Err(symbol.error("is given two versions, and can take only one"));
            }
            let index = self.export(sym)?.0 as usize;
            let name = versioned.replace("@@@", if is_defined { "@@" } else { "@" });
            if is_renamed {
                self.module.symbols[index].name = name;
            } else {
                self.module.add_symbol(Symbol { name, ..self.module.symbols[index].clone() });
            }
        }
        // The originals change last, so that no twin copies their new binding or visibility.
        for (sym, _, original) in
            versions.into_iter().filter(|(sym, ..)| !new_names.contains_key(sym))
        {
            let Some(id) = self.exported(sym) else { continue };
            let symbol = &mut self.module.symbols[id.0 as usize];
            match original {
                Original::Local => symbol.binding = Binding::Local,
                Original::Hidden => symbol.visibility = Visibility::Hidden,
                Original::Kept | Original::Removed => {}
            }
        }
        Ok(())
    }

    /// Ties each section that has the flag `o` to the section of its symbol.
    fn export_links(&mut self) -> Result<()> {
        for (index, key) in self.object.sections.keys.iter().enumerate() {
            let Some(link) = key.link else { continue };
            let Place::Section { section, .. } = self.place_of(link)? else {
                let fault = "must be defined in a section, since another is ordered by it";
                return Err(self.object.symbols[link].error(fault));
            };
            self.module.sections[index].link = Some(section);
        }
        Ok(())
    }

    fn export_groups(&mut self) -> Result<()> {
        let sections = self.module.sections.iter().zip(0..);
        let last_members: HashMap<usize, SectionId> =
            sections.filter_map(|(section, id)| Some((section.group?, SectionId(id)))).collect();
        for (index, group) in
            core::mem::take(&mut self.object.sections.groups).into_iter().enumerate()
        {
            let symbol = &self.object.symbols[group.signature];
            let Some(&section) = last_members.get(&index) else {
                return Err(at(error!(Syntax, "this group has no section"), symbol.place));
            };
            // A signature is only a name. If nothing defines it, it is a local symbol in its own group.
            let signature = if symbol.is_defined() || self.exported(group.signature).is_some() {
                self.export(group.signature)?
            } else {
                let name = self.name_of(group.signature)?;
                let place = Place::Section { section, offset: 0 };
                self.module.add_symbol(Symbol {
                    binding: Binding::Local,
                    place,
                    ..Symbol::undefined(name)
                })
            };
            self.module.groups.push(Group { signature, is_comdat: group.is_comdat });
        }
        Ok(())
    }
}
