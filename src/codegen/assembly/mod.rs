//! The assembly of a module, and its functions that have inline assembly.
//!
//! A template may use the macros and labels of another, switch sections, and describe the frame. So, as under
//! GCC, all of them are one text, with the code of those functions between them. Our assembler reads that
//! text once, and its object is merged with what the code generator has made of everything else.

mod merge;

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::lines::Lines;
use super::statement::Statement;
use super::symbols::Symbols;
use super::tables::Tables;
use crate::emit::Code;
use crate::error::{Error, Result, error};
use crate::ir::assembly::Piece;
use crate::ir::{self, Global};
use crate::isa::Inst;
use crate::module::{Place, SectionId, Symbol, SymbolId, SymbolKind};
use crate::syntax::{Options, Outcome, Syntax, listing};
use merge::{Marker, Name};

/// A function whose code has a `nop` for each statement.
pub(super) struct Unfinished<'c> {
    pub(super) section: SectionId,
    /// The words before its entry.
    pub(super) prefix: &'c [u32],
    pub(super) code: &'c Code,
    pub(super) statements: &'c [Statement],
    pub(super) tables: Tables,
}

#[derive(Default)]
pub(super) struct Text {
    bytes: Vec<u8>,
    /// The globals whose names stand in a template.
    mentioned: BTreeSet<u32>,
    /// By the number in its markers.
    functions: Vec<Tables>,
    /// By the number in its name: each statement's function, and its line in the IR's text.
    statements: Vec<(Option<Global>, u32)>,
}

/// The file name that messages give a template. In the text its number follows, by which an error finds its
/// statement.
const TEMPLATE: &str = "<inline asm>";

impl Text {
    pub(super) fn new(source: &ir::Module) -> Self {
        let mut text = Self::default();
        if let Some(&(first_line, _)) = source.assembly.first() {
            let lines = Vec::from_iter(source.assembly.iter().map(|(_, line)| &line[..]));
            text.template(source, None, first_line, &lines.join(&b'\n'));
        }
        text
    }

    fn line(&mut self, line: impl core::fmt::Display) {
        self.bytes.extend_from_slice(format!("{line}\n").as_bytes());
    }

    fn template(&mut self, source: &ir::Module, function: Option<Global>, line: u32, text: &[u8]) {
        self.line(format_args!("# 1 \"{TEMPLATE}{}\"", self.statements.len()));
        self.statements.push((function, line));
        self.bytes.extend_from_slice(text);
        self.bytes.push(b'\n');
        let is_in_name =
            |byte: &u8| byte.is_ascii_alphanumeric() || b"_.$".contains(byte) || !byte.is_ascii();
        let names = text.split(|byte| !is_in_name(byte)).chain(text.split(|&byte| byte == b'"'));
        let globals = names.filter_map(|name| source.find(core::str::from_utf8(name).ok()?));
        self.mentioned.extend(globals.map(|global| global.0));
    }

    pub(super) fn add_function(
        &mut self,
        symbols: &mut Symbols<'_>,
        mut function: Unfinished<'_>,
    ) -> Result<()> {
        let code = function.code;
        let global = function.tables.function;
        let number = self.functions.len();
        let marker = |offset: u32| Name::Marker(Marker { function: number, offset });
        let offset_of = |label| code.offset(label).expect("the encoder binds its labels") as u32;
        let words = || (0..).step_by(4).zip(code.words().iter().copied());
        let relocation_at = |offset: u32| {
            let all = code.relocations();
            all.binary_search_by_key(&offset.into(), |it| it.offset).ok().map(|index| all[index])
        };
        // A branch within the function, and its target. The text gives that by a marker, since statements move it.
        let target_of = |offset: u32, word: u32| {
            if relocation_at(offset).is_some() {
                return None;
            }
            let inst = Inst::decode(word)?;
            Some((inst, offset.checked_add_signed(inst.target_offset()? as i32)?))
        };
        let mut marked: BTreeSet<u32> =
            function.tables.offsets().map(|offset| *offset).chain([0]).collect();
        marked.extend(words().filter_map(|(offset, word)| Some(target_of(offset, word)?.1)));
        marked.extend(
            function.statements.iter().flat_map(|it| &it.labels).map(|&label| offset_of(label)),
        );

        self.function_header(symbols, &function)?;

        let mut rules = code.unwind_rules().peekable();
        let mut statements = function.statements.iter().peekable();
        for (offset, word) in words() {
            while let Some((_, rule)) = rules.next_if(|&(from, _)| from == offset) {
                self.line(listing::rule_directive(&rule));
            }
            if marked.contains(&offset) {
                self.line(format_args!("{}:", marker(offset)));
            }
            if let Some(statement) = statements.next_if(|it| offset_of(it.place) == offset) {
                let label = |index: usize| marker(offset_of(statement.labels[index]));
                let text = filled(&statement.template, symbols, self.statements.len(), label);
                self.template(symbols.source, Some(global), statement.line, &text);
            } else if let Some((branch, target)) = target_of(offset, word) {
                self.line(listing::instruction(branch, Some(format!("{}", marker(target)))));
            } else {
                if let Some(it) = relocation_at(offset) {
                    self.line(format_args!(
                        ".reloc ., {}, {}{:+}",
                        it.kind,
                        Name::Symbol(it.symbol.0),
                        it.addend
                    ));
                }
                self.line(format_args!(".word {word}"));
            }
        }
        let name = listing::quoted(&symbols.source.data(global).name);
        let end = marker(function.tables.len);
        self.line(format_args!("{end}:\n.cfi_endproc\n.size {name}, {end} - {}", marker(0)));
        self.functions.push(function.tables);
        Ok(())
    }

    /// What comes before a function's first instruction.
    fn function_header(
        &mut self,
        symbols: &mut Symbols<'_>,
        function: &Unfinished<'_>,
    ) -> Result<()> {
        let global = function.tables.function;
        let own = symbols.of(global);
        let name = listing::quoted(&symbols.source.data(global).name);
        let align = symbols.source.data(global).align.max(4);
        symbols.account_for(align + u64::from(function.tables.len))?;
        self.line(listing::section_directive(&symbols.module, function.section));
        self.line(format_args!(".balign {align}"));
        let prefix_len = 4 * function.prefix.len() as u64;
        self.line(format_args!(".zero {}", prefix_len.next_multiple_of(align) - prefix_len));
        function.prefix.iter().for_each(|word| self.line(format_args!(".word {word}")));
        let symbol =
            Symbol { kind: SymbolKind::Function, ..symbols.module.symbols[own.0 as usize].clone() };
        self.line(listing::declaration(&symbol));
        self.line(format_args!("{name}:\n.cfi_startproc"));
        self.line(listing::handling(&function.tables.frame(own, 0), |id| {
            format!("{}", Name::Symbol(id.0))
        }));
        Ok(())
    }

    /// Assembles the text, and adds what comes of it to the module.
    pub(super) fn finish(
        mut self,
        symbols: &mut Symbols<'_>,
        lines: &mut Lines,
        warnings: &mut Vec<Error>,
    ) -> Result<()> {
        if self.statements.is_empty() {
            return Ok(());
        }
        let templates = core::mem::take(&mut self.bytes);
        for global in core::mem::take(&mut self.mentioned) {
            let id = symbols.of(Global::at(global));
            self.define_placed(&symbols.module.symbols[id.0 as usize], id);
        }
        self.line(".text");
        self.bytes.extend(templates);
        let Outcome { module, errors, warnings: doubts } =
            Syntax::Gnu.outcome(TEMPLATE, &self.bytes, &Options::new());
        if let Some(error) = errors.into_iter().next() {
            return Err(self.in_template(error, symbols.source));
        }
        warnings
            .extend(doubts.into_iter().map(|warning| self.in_template(warning, symbols.source)));

        let markers = merge::merge(module, symbols)?;
        for (function, mut tables) in self.functions.into_iter().enumerate() {
            let name = &symbols.source.data(tables.function).name;
            let strayed = || {
                error!(InvalidIr, "its assembly does not go back to the section that it began in")
                    .in_function(name)
            };
            let &(section, start) =
                markers.get(&Marker { function, offset: 0 }).ok_or_else(strayed)?;
            for offset in tables.offsets() {
                let place = markers
                    .get(&Marker { function, offset: *offset })
                    .filter(|place| place.0 == section);
                let moved = place.and_then(|&(_, at)| u32::try_from(at.checked_sub(start)?).ok());
                *offset = moved.ok_or_else(strayed)?;
            }
            tables.write(section, start, symbols, lines);
        }
        Ok(())
    }

    /// Defines a symbol that the code generator has placed, in a section that stands for that place. A
    /// template can then give it an alias, a version or another binding.
    fn define_placed(&mut self, symbol: &Symbol, id: SymbolId) {
        if matches!(symbol.place, Place::Section { .. }) && !symbol.name.starts_with(".L") {
            let name = listing::quoted(&symbol.name);
            let flags = if symbol.kind == SymbolKind::ThreadLocal { "awT" } else { "a" };
            self.line(format_args!(".section {}, \"{flags}\"", Name::Symbol(id.0)));
            self.line(listing::declaration(symbol));
            self.line(format_args!("{name}:\n.size {name}, {}", symbol.size));
        }
    }

    /// Says whose template the assembler's `error` is in.
    fn in_template(&self, error: Error, source: &ir::Module) -> Error {
        let number =
            error.file().and_then(|file| file.strip_prefix(TEMPLATE)?.parse::<usize>().ok());
        let Some(&(function, line)) = number.and_then(|number| self.statements.get(number)) else {
            return error;
        };
        let help = error.help().map_or(String::new(), |help| format!("{help}; "));
        let error = error
            .in_file(TEMPLATE)
            .with_help(format!("{help}the assembly is on line {line} of the IR"));
        match function {
            Some(function) => error.in_function(&source.data(function).name),
            None => error,
        }
    }
}

/// The text of a template whose registers have been filled in.
fn filled(
    template: &[Piece],
    symbols: &mut Symbols<'_>,
    serial: usize,
    label: impl Fn(usize) -> Name,
) -> Vec<u8> {
    let mut text = Vec::new();
    for piece in template {
        match *piece {
            Piece::Text(ref bytes) => text.extend_from_slice(bytes),
            Piece::Label(index) => text.extend(format!("{}", label(index)).bytes()),
            Piece::Serial => text.extend(format!("{serial}").bytes()),
            Piece::Address(global, offset) => {
                // To the assembler, a name that starts with `.L` must be defined in its own text.
                let name = match &symbols.source.data(global).name {
                    name if name.starts_with(".L") => {
                        format!("{}", Name::Symbol(symbols.of(global).0))
                    }
                    name => listing::quoted(name),
                };
                text.extend(if offset == 0 { name } else { format!("{name}{offset:+}") }.bytes());
            }
            Piece::Input(..) | Piece::Output(..) => {
                unreachable!("the encoder has named the registers")
            }
        }
    }
    text
}
