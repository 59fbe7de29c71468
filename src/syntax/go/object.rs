//! An assembled file as sections, symbols and relocations.

use hashbrown::HashMap;

use super::Unit;
use super::data::{Value, Variable};
use super::flags::Flags;
use super::layout::Body;
use super::names::NameId;
use super::program::Program;
use super::select::Role;
use super::syso;
use crate::emit::constant::nop;
use crate::module::{
    Module, RelocKind, Relocation, SectionFlags, SectionId, Symbol, SymbolId, SymbolKind,
};

struct Builder<'a> {
    program: &'a Program,
    module: Module,
    symbols: HashMap<NameId, SymbolId>,
}

pub(super) fn module(unit: &Unit, is_syso: bool) -> Module {
    let program = &unit.program;
    let mut builder = Builder { program, module: Module::new(), symbols: HashMap::new() };
    for (function, body) in program.functions.iter().zip(&unit.bodies) {
        if let Some(name) = function.name {
            builder.function(name, function.flags, body);
        }
    }
    for variable in &program.variables.list {
        if is_syso && syso::goes_with_code(variable) {
            builder.variable(variable, (".text", SectionFlags::TEXT));
        } else {
            builder.variable(variable, variable.section());
        }
    }
    if is_syso {
        syso::resolve(&mut builder.module);
    }
    builder.module
}

impl Builder<'_> {
    fn symbol(&mut self, name: NameId) -> SymbolId {
        *self.symbols.entry(name).or_insert_with(|| {
            self.module.add_symbol(Symbol::undefined(self.program.names.linker_name(name)))
        })
    }

    /// Relocates what comes next in the section.
    fn relocate(&mut self, section: SectionId, kind: RelocKind, name: NameId, addend: i64) {
        let symbol = self.symbol(name);
        let section = self.module.section_mut(section);
        section.relocations.push(Relocation { offset: section.size(), kind, symbol, addend });
    }

    /// Defines a symbol that reaches from `start` to the present end of the section.
    fn define(
        &mut self,
        name: NameId,
        flags: Flags,
        kind: SymbolKind,
        section: SectionId,
        start: u64,
    ) {
        let symbol = self.symbol(name);
        self.module.place(symbol, kind, section, start).binding = self.program.binding(name, flags);
    }

    fn function(&mut self, name: NameId, flags: Flags, body: &Body) {
        let id = self.module.section(".text", SectionFlags::TEXT);
        let nop = nop().word().to_le_bytes();
        let section = self.module.section_mut(id);
        let align = body.align();
        section.align = section.align.max(align);
        let start = section.size().next_multiple_of(align);
        for step in &body.steps {
            let bytes = &mut self.module.section_mut(id).bytes;
            let padding = (start + step.offset) as usize - bytes.len();
            bytes.extend(nop.iter().cycle().take(padding));
            for piece in &step.code {
                if let Role::Relocated(kind, name, addend) = piece.role {
                    self.relocate(id, kind, name, addend);
                }
                self.module.section_mut(id).bytes.extend(piece.word.to_le_bytes());
            }
        }
        self.define(name, flags, SymbolKind::Function, id, start);
    }

    fn variable(&mut self, variable: &Variable, (name, flags): (&str, SectionFlags)) {
        let id = self.module.section(name, flags);
        let start = self.module.section_mut(id).align_to(variable.align());
        for datum in &variable.data {
            let section = self.module.section_mut(id);
            section.grow_to(start + datum.offset);
            match &datum.value {
                Value::Integer(n) => section.bytes.extend(&n.to_le_bytes()[..datum.width as usize]),
                Value::Text(text) => section.bytes.extend(text),
                &Value::Address(name, addend) => self.relocate(id, RelocKind::ABS64, name, addend),
            }
        }
        self.module.section_mut(id).grow_to(start + variable.size());
        let is_thread_local = flags.has(SectionFlags::TLS);
        let kind = if is_thread_local { SymbolKind::ThreadLocal } else { SymbolKind::Object };
        self.define(variable.name, variable.flags, kind, id, start);
    }
}
