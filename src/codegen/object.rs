//! Gathers the compiled functions and the variables into a module, in the order of the source.

use alloc::vec::Vec;

use super::function::Compiled;
use super::symbols::Symbols;
use super::tables::Tables;
use super::{data, lines};
use crate::error::{Error, Result};
use crate::ir::debug::DebugInfo;
use crate::ir::module::Body;
use crate::ir::{self, Global};
use crate::module::section::EH_FRAME;
use crate::module::unwind::Format;
use crate::module::{Module, Section, SectionFlags, SymbolId, SymbolKind};

pub(super) struct Object<'a> {
    symbols: Symbols<'a>,
    lines: lines::Lines,
    #[cfg(feature = "syntax")]
    assembly: super::assembly::Text,
    warnings: Vec<Error>,
    /// The symbols that the last function refers to. It is kept only for its memory.
    resolved: Vec<SymbolId>,
}

impl<'a> Object<'a> {
    pub(super) fn new(source: &'a ir::Module) -> Result<Self> {
        if let Some(refusal) = &source.refusal {
            return Err(refusal.clone());
        }
        #[cfg(not(feature = "syntax"))]
        if let Some(&(line, _)) = source.assembly.first() {
            return Err(needs_assembler().on_line(line));
        }
        Ok(Self {
            symbols: Symbols::new(source),
            lines: Vec::new(),
            #[cfg(feature = "syntax")]
            assembly: super::assembly::Text::new(source),
            warnings: Vec::new(),
            resolved: Vec::new(),
        })
    }

    /// Adds the next definition. If it is a function, this takes what the compiler has left in `compiled`.
    pub(super) fn add(&mut self, global: Global, compiled: &mut Compiled) -> Result<()> {
        let data = self.symbols.source.data(global);
        let outcome = match (&data.body, compiled.tables.take()) {
            (_, Some(tables)) => {
                self.function(tables, compiled).map_err(|error| error.in_function(&data.name))
            }
            (Body::Variable(variable), _) => data::variable(&mut self.symbols, global, variable),
            (&Body::Common(size), _) => data::common(&mut self.symbols, global, size),
            (Body::Refused(refusal), _) => Err(refusal.clone()),
            _ => Ok(()),
        };
        outcome.map_err(|error| error.on_line(data.line))
    }

    fn function(&mut self, mut tables: Tables, compiled: &mut Compiled) -> Result<()> {
        let symbols = &mut self.symbols;
        let global = tables.function;
        let section = symbols.text_section(global)?;
        self.warnings.append(&mut compiled.warnings);
        self.resolved.clear();
        self.resolved.extend(compiled.references.list.iter().map(|it| symbols.resolve(it)));
        compiled.code.rename_symbols(|symbol| self.resolved[symbol.0 as usize]);
        tables.name(&self.resolved, symbols);

        let Compiled { code, prefix, statements, .. } = &*compiled;
        if !statements.is_empty() {
            #[cfg(not(feature = "syntax"))]
            return Err(needs_assembler().on_line(statements[0].line));
            #[cfg(feature = "syntax")]
            return self.assembly.add_function(
                symbols,
                super::assembly::Unfinished { section, prefix, code, statements, tables },
            );
        }

        let align = symbols.source.data(global).align.max(code.alignment() as u64);
        let end = symbols.module.section_mut(section).size();
        let entry = (end + 4 * prefix.len() as u64).next_multiple_of(align);
        symbols.account_for(entry - end + 4 * code.words().len() as u64)?;
        data::function_prefix(symbols, section, prefix, align);
        let offset = code.append_to(&mut symbols.module, section);
        symbols.place(global, SymbolKind::Function, section, offset);
        let start = symbols.start_of(section);
        let module = &mut symbols.module;
        if module.unwind.is_empty() {
            // This puts the table's section after that of the first function.
            module.section(EH_FRAME, SectionFlags::ALLOC);
        }
        module.unwind.push(tables.frame(start, offset as i64), code.unwind_rules());
        tables.write(section, offset, symbols, &mut self.lines);
        Ok(())
    }

    /// The module, and `warnings` with its own after them.
    pub(super) fn finish(
        mut self,
        debug: Option<&DebugInfo>,
        mut warnings: Vec<Error>,
    ) -> Result<(Module, Vec<Error>)> {
        warnings.append(&mut self.warnings);
        let module = &mut self.symbols.module;
        if !module.unwind.is_empty() {
            module.append_unwind_table(module.unwind.encode(Format::GENERATED)?);
        }
        #[cfg(feature = "syntax")]
        self.assembly.finish(&mut self.symbols, &mut self.lines, &mut warnings)?;
        let source = self.symbols.source;
        for &global in &source.definitions {
            data::alias(&mut self.symbols, global)
                .map_err(|error| error.on_line(source.data(global).line))?;
        }
        if let Some(debug) = debug {
            lines::write(&mut self.symbols, debug, &self.lines)?;
        }
        let module = self.symbols.finish();
        // `bss-section` can name any section, even one that a table goes to.
        module.sections.iter().try_for_each(Section::check_zeros)?;
        Ok((module, warnings))
    }
}

#[cfg(not(feature = "syntax"))]
fn needs_assembler() -> Error {
    crate::error::error!(Unsupported, "assembly needs the cargo feature `syntax`")
}
