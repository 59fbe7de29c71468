//! The output module, and which of its symbols and sections stand for which globals.

use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use hashbrown::HashMap;

use super::references::{Reference, VectorBits};
use crate::error::{Result, error};
use crate::ir::module::{Body, Comdat};
use crate::ir::{self, Global};
use crate::module::section::{Group, SectionKind};
use crate::module::symbol::Visibility;
use crate::module::{
    Binding, Module, Place, Section, SectionFlags, SectionId, Symbol, SymbolId, SymbolKind,
};
use crate::text::limits::FUZZING_DISCOUNT;

/// The most that the sections with contents may hold in all.
const MAX_CONTENTS: u64 = 1 << (30 - FUZZING_DISCOUNT);

pub(super) struct Symbols<'a> {
    pub(super) source: &'a ir::Module,
    pub(super) module: Module,
    /// The symbol of each global. A global that nothing defines or refers to gets no symbol.
    ids: Vec<Option<SymbolId>>,
    /// The runtime functions that we call and the source does not mention.
    helpers: Vec<(&'static str, SymbolId)>,
    /// By section: a label at its start.
    starts: Vec<Option<SymbolId>>,
    locals_made: u32,
    /// By global: the local symbol at its place, if anything has asked for one.
    local_aliases: HashMap<Global, SymbolId>,
    pool: HashMap<VectorBits, SymbolId>,
    /// By global: a variable that holds its address.
    pointers: HashMap<Global, SymbolId>,
    /// By comdat: its index among the module's groups, once it has a member.
    groups: Vec<Option<usize>>,
    /// Several groups may each have a section of one name.
    grouped_sections: HashMap<(Comdat, String), SectionId>,
    /// How many bytes the sections hold.
    contents: u64,
}

impl<'a> Symbols<'a> {
    pub(super) fn new(source: &'a ir::Module) -> Self {
        Self {
            source,
            module: Module::new(),
            ids: vec![None; source.globals.len()],
            helpers: Vec::new(),
            starts: Vec::new(),
            locals_made: 0,
            local_aliases: HashMap::new(),
            pool: HashMap::new(),
            pointers: HashMap::new(),
            groups: vec![None; source.comdats.len()],
            grouped_sections: HashMap::new(),
            contents: 0,
        }
    }

    /// The symbol of `global`, which is made when it is first asked for.
    pub(super) fn of(&mut self, global: Global) -> SymbolId {
        *self.ids[global.0 as usize].get_or_insert_with(|| {
            let data = self.source.data(global);
            let binding = data.linkage.binding;
            let visibility = data.linkage.visibility;
            let is_thread_local = data.linkage.tls_model.is_some();
            let kind = if is_thread_local { SymbolKind::ThreadLocal } else { SymbolKind::Unknown };
            self.module.add_symbol(Symbol {
                kind,
                binding,
                visibility,
                ..Symbol::undefined(data.name.clone())
            })
        })
    }

    /// The symbol by which code reaches `global`.
    ///
    /// To a linker, any exported symbol of a shared library may be overridden. Where the source promises
    /// that this one is not, we say so as LLVM does, by a local symbol at the same place.
    pub(super) fn for_code(&mut self, global: Global) -> SymbolId {
        let own = self.of(global);
        let data = self.source.data(global);
        let target = self.source.resolved(global).map(|(target, _)| self.source.data(target));
        let is_placed_for_good = target.is_some_and(|target| {
            matches!(target.body, Body::Function(_) | Body::Variable(_)) && target.comdat.is_none()
        });
        let is_exported = data.linkage.binding == Binding::Global
            && data.linkage.visibility == Visibility::Default;
        if self.source.is_for_executable
            || !(data.linkage.is_dso_local && is_exported && is_placed_for_good)
        {
            return own;
        }
        if let Some(&alias) = self.local_aliases.get(&global) {
            return alias;
        }
        let alias = self.local("local");
        self.local_aliases.insert(global, alias);
        alias
    }

    pub(super) fn resolve(&mut self, reference: &Reference) -> SymbolId {
        match reference {
            &Reference::Global(global) => self.for_code(global),
            Reference::Helper(name) => self.helper(name),
            Reference::Vector(bits) => self.pooled(bits),
            Reference::Table(_) => self.local("table"),
        }
    }

    /// The module, once every global has its place.
    pub(super) fn finish(mut self) -> Module {
        for (global, alias) in core::mem::take(&mut self.local_aliases) {
            let own = self.of(global);
            let Symbol { kind, place, size, .. } = self.module.symbols[own.0 as usize];
            let alias = &mut self.module.symbols[alias.0 as usize];
            alias.kind = kind;
            alias.place = place;
            alias.size = size;
        }
        self.module.sections.iter_mut().for_each(|section| section.bytes.shrink_to_fit());
        self.module
    }

    /// Counts bytes that are about to be added to a section, with any padding before them.
    pub(super) fn account_for(&mut self, bytes: u64) -> Result<()> {
        self.contents = self.contents.saturating_add(bytes);
        if self.contents > MAX_CONTENTS {
            return Err(error!(
                Limit,
                "the code and data, with their padding, take more than 1 GiB"
            ));
        }
        Ok(())
    }

    /// A new local symbol, under a name that the source does not have.
    pub(super) fn local(&mut self, stem: &str) -> SymbolId {
        let name = loop {
            self.locals_made += 1;
            let name = format!(".L{stem}{}", self.locals_made);
            if self.source.find(&name).is_none() {
                break name;
            }
        };
        self.module.add_symbol(Symbol { binding: Binding::Local, ..Symbol::undefined(name) })
    }

    /// A constant that has these bytes.
    fn pooled(&mut self, bits: &VectorBits) -> SymbolId {
        if let Some(&known) = self.pool.get(bits) {
            return known;
        }
        let symbol = self.local("vector");
        let id = self.module.section(".rodata", SectionFlags::ALLOC);
        let section = self.module.section_mut(id);
        let offset = section.align_to(bits.len() as u64);
        section.bytes.extend_from_slice(bits);
        self.module.place(symbol, SymbolKind::Object, id, offset);
        self.pool.insert(bits.clone(), symbol);
        symbol
    }

    /// A variable that holds the address of `global`, by which a read-only table can reach another library.
    pub(super) fn pointer_to(&mut self, global: Global) -> SymbolId {
        if let Some(&known) = self.pointers.get(&global) {
            return known;
        }
        let symbol = self.of(global);
        let pointer = self.local("pointer");
        let id = self.module.section(".data.rel.ro", SectionFlags::DATA);
        let section = self.module.section_mut(id);
        let offset = section.align_to(8);
        section.append_address(symbol, 0);
        self.module.place(pointer, SymbolKind::Object, id, offset);
        self.pointers.insert(global, pointer);
        pointer
    }

    /// What places in code are counted from. A function's own symbol will not do, since another
    /// object's may override it.
    pub(super) fn start_of(&mut self, section: SectionId) -> SymbolId {
        self.starts.resize(self.module.sections.len(), None);
        let start = self.starts[section.0 as usize].unwrap_or_else(|| self.local("text"));
        self.module.symbols[start.0 as usize].place = Place::Section { section, offset: 0 };
        self.starts[section.0 as usize] = Some(start);
        start
    }

    /// The symbol of the runtime that has this name, if the code refers to it.
    pub(super) fn known_helper(&self, name: &str) -> Option<SymbolId> {
        self.helpers.iter().find(|(known, _)| *known == name).map(|&(_, id)| id)
    }

    /// A function or variable of libgcc, libatomic or libc.
    fn helper(&mut self, name: &'static str) -> SymbolId {
        if let Some(global) = self.source.find(name) {
            return self.of(global);
        }
        if let Some(id) = self.known_helper(name) {
            return id;
        }
        let id = self.module.add_symbol(Symbol::undefined(name.into()));
        self.helpers.push((name, id));
        id
    }

    /// The section that the source names for `global`, or else `usual`.
    pub(super) fn section(
        &mut self,
        global: Global,
        usual: &str,
        mut flags: SectionFlags,
    ) -> SectionId {
        let data = self.source.data(global);
        if data.is_retained {
            flags |= SectionFlags::RETAIN;
        }
        match (&data.section, data.comdat) {
            (Some(name), Some(comdat)) => self.grouped_section(comdat, (**name).into(), flags),
            (Some(name), None) => self.module.section(name, flags),
            (None, _) => self.section_beside(global, usual, flags),
        }
    }

    /// The section of this family that the linker keeps or drops with `global`.
    pub(super) fn section_beside(
        &mut self,
        global: Global,
        family: &str,
        flags: SectionFlags,
    ) -> SectionId {
        let data = self.source.data(global);
        match data.comdat {
            Some(comdat) => self.grouped_section(comdat, format!("{family}.{}", data.name), flags),
            None => self.module.section(family, flags),
        }
    }

    fn grouped_section(&mut self, comdat: Comdat, name: String, flags: SectionFlags) -> SectionId {
        let key = (comdat, name);
        if let Some(&id) = self.grouped_sections.get(&key) {
            let section = self.module.section_mut(id);
            section.flags |= flags;
            return id;
        }
        let id = SectionId(self.module.sections.len() as u32);
        let group = Some(self.group(comdat, id));
        self.module
            .sections
            .push(Section { group, ..Section::new(&key.1, flags | SectionFlags::GROUP) });
        self.grouped_sections.insert(key, id);
        id
    }

    /// The index of the group for `comdat`, which `member` is about to join.
    fn group(&mut self, comdat: Comdat, member: SectionId) -> usize {
        if let Some(group) = self.groups[comdat.0 as usize] {
            return group;
        }
        // ELF names a group by a symbol. Only the name of that counts, but it must be somewhere.
        let name = &self.source.comdats[comdat.0 as usize];
        let signature = match self.source.find(name) {
            Some(global) => self.of(global),
            None => self.module.add_symbol(Symbol {
                binding: Binding::Local,
                place: Place::Section { section: member, offset: 0 },
                ..Symbol::undefined(name.clone())
            }),
        };
        let group = self.module.groups.len();
        self.module.groups.push(Group { signature, is_comdat: true });
        self.groups[comdat.0 as usize] = Some(group);
        group
    }

    pub(super) fn text_section(&mut self, global: Global) -> Result<SectionId> {
        let id = self.section(global, ".text", SectionFlags::TEXT);
        match self.module.section_mut(id) {
            section if section.kind == SectionKind::PROG_BITS => Ok(id),
            section => Err(error!(InvalidIr, "the section `{}` cannot hold code", section.name)),
        }
    }

    pub(super) fn place(
        &mut self,
        global: Global,
        kind: SymbolKind,
        section: SectionId,
        offset: u64,
    ) {
        let id = self.of(global);
        self.module.place(id, kind, section, offset);
    }
}
