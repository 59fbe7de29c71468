//! The output module, and which of its symbols and sections stand for which globals.

use alloc::vec::Vec;
use alloc::{format, vec};

use crate::error::{Result, error};
use crate::ir::module::{Body, TlsModel};
use crate::ir::{self, Global};
use crate::module::section::SectionKind;
use crate::module::{
    Binding, Module, Place, SectionFlags, SectionId, Symbol, SymbolId, SymbolKind,
};

pub(super) struct Symbols<'a> {
    pub(super) source: &'a ir::Module,
    pub(super) module: Module,
    /// By global. One that nothing defines or refers to gets no symbol.
    ids: Vec<Option<SymbolId>>,
    /// The runtime functions that we call and the source does not mention.
    helpers: Vec<(&'static str, SymbolId)>,
    /// By section: a label at its start.
    starts: Vec<Option<SymbolId>>,
    locals_made: u32,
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
        }
    }

    pub(super) fn of(&mut self, global: Global) -> SymbolId {
        *self.ids[global.0 as usize].get_or_insert_with(|| {
            let data = self.source.data(global);
            let (binding, visibility) = (data.linkage.binding, data.linkage.visibility);
            let kind =
                data.linkage.tls_model.map_or(SymbolKind::Unknown, |_| SymbolKind::ThreadLocal);
            self.module.add_symbol(Symbol {
                kind,
                binding,
                visibility,
                ..Symbol::undefined(data.name.clone())
            })
        })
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

    /// What places in code are counted from. A function's own symbol will not do, since another
    /// object's may override it.
    pub(super) fn start_of(&mut self, section: SectionId) -> SymbolId {
        self.starts.resize(self.module.sections.len(), None);
        let start = self.starts[section.0 as usize].unwrap_or_else(|| self.local("text"));
        self.module.symbols[start.0 as usize].place = Place::Section { section, offset: 0 };
        *self.starts[section.0 as usize].insert(start)
    }

    /// The fastest model that is sure to link, if the global is thread-local.
    pub(super) fn tls_model(&self, global: Global) -> Option<TlsModel> {
        let data = self.source.data(global);
        let safe = match (self.source.is_for_executable, data.is_near()) {
            (true, true) => TlsModel::LocalExec,
            (true, false) => TlsModel::InitialExec,
            (false, _) => TlsModel::GeneralDynamic,
        };
        data.linkage.tls_model.map(|asked| asked.max(safe))
    }

    /// A function or variable of libgcc, libatomic or libc.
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
        let is_final = callee.is_near() && callee.linkage.binding != Binding::Weak;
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
