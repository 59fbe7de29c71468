//! The output module, and which of its symbols and sections stand for which globals.

use alloc::vec;
use alloc::vec::Vec;

use crate::error::{Result, error};
use crate::ir::module::Body;
use crate::ir::{self, Global};
use crate::module::section::SectionKind;
use crate::module::{Module, SectionFlags, SectionId, Symbol, SymbolId, SymbolKind};

pub(super) struct Symbols<'a> {
    pub(super) source: &'a ir::Module,
    pub(super) module: Module,
    /// By global. One that nothing defines or refers to gets no symbol.
    ids: Vec<Option<SymbolId>>,
    /// The runtime functions that we call and the source does not mention.
    helpers: Vec<(&'static str, SymbolId)>,
}

impl<'a> Symbols<'a> {
    pub(super) fn new(source: &'a ir::Module) -> Self {
        Self {
            source,
            module: Module::new(),
            ids: vec![None; source.globals.len()],
            helpers: Vec::new(),
        }
    }

    pub(super) fn of(&mut self, global: Global) -> SymbolId {
        *self.ids[global.0 as usize].get_or_insert_with(|| {
            let data = self.source.data(global);
            let (binding, visibility) = (data.linkage.binding, data.linkage.visibility);
            self.module.add_symbol(Symbol {
                binding,
                visibility,
                ..Symbol::undefined(data.name.clone())
            })
        })
    }

    /// A function of libgcc or libatomic.
    pub(super) fn helper(&mut self, name: &'static str) -> SymbolId {
        if let Some(global) = self.source.find(name) {
            return self.of(global);
        }
        if let Some(&(_, id)) = self.helpers.iter().find(|(known, _)| *known == name) {
            return id;
        }
        let id = self.module.add_symbol(Symbol::undefined(name.into()));
        self.helpers.push((name, id));
        id
    }

    /// Whether `callee` is sure to end up in the same section as `caller`, and so within reach of `bl`.
    pub(super) fn is_neighbour(&self, caller: Global, callee: Global) -> bool {
        let (caller, callee) = (self.source.data(caller), self.source.data(callee));
        let is_final = callee.is_near() && callee.linkage.binding != crate::module::Binding::Weak;
        is_final && matches!(callee.body, Body::Function(_)) && callee.section == caller.section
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
            flags = flags | SectionFlags::RETAIN;
        }
        self.module.section(data.section.as_deref().unwrap_or(usual), flags)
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
