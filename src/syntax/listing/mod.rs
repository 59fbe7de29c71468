//! Writes modules and code as assembly that llvm-mc and GNU as both accept.
//!
//! The text is made by decoding the finished bytes, so it cannot differ from the object file.

mod declare;
mod quote;
mod unwind;
mod verbatim;

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cmp::Reverse;
use core::fmt;
use core::ops::Range;

use crate::emit::Code;
use crate::isa::{Inst, Opcode};
use crate::module::section::{EH_FRAME, SectionKind, within};
use crate::module::{
    Module, Place, RelocKind, Relocation, Section, SectionFlags, SectionId, Symbol, SymbolKind,
};
pub(crate) use declare::{declaration, section_directive};
use quote::escaped;
pub(crate) use quote::{is_plain, quoted};
pub(crate) use unwind::{handling, rule_directive};

/// The whole of a module, as an assembly file.
pub fn module_listing(module: &Module) -> impl fmt::Display {
    fmt::from_fn(move |out| Writer::new(module, out).module())
}

/// The instructions of some code, with their labels and comments. `module` names its symbols, and
/// it is an error if they are another module's.
pub fn try_code_listing(code: &Code, module: &Module) -> Result<impl fmt::Display, crate::Error> {
    code.check_symbols(module)?;
    Ok(code_listing(code, module))
}

/// Like [`try_code_listing`], but it gives an error as one `.error` directive.
pub fn code_listing(code: &Code, module: &Module) -> impl fmt::Display {
    fmt::from_fn(move |out| {
        if let Err(error) = code.check_symbols(module) {
            return writeln!(out, "\t.error \"{error}\"");
        }
        let mut scratch = Module::new();
        let id = scratch.section(".text", SectionFlags::TEXT);
        code.append_to(&mut scratch, id);
        let section = scratch.section_mut(id);
        let mut writer = Writer::new(module, out);
        (0..module.symbols.len()).try_for_each(|index| writer.rename(index))?;
        writer.code(section, None, 0..section.size())
    })
}

/// Where comments start.
const COMMENT_COLUMN: usize = 40;

struct Writer<'a, 'f> {
    module: &'a Module,
    out: &'a mut fmt::Formatter<'f>,
    /// Starts the labels that we make up, and no symbol's name.
    prefix: String,
    labels_made: usize,
    unwinding: unwind::Functions<'a>,
    /// The places in code that tables lead to, and that have no label yet.
    cases: BTreeSet<(SectionId, u64)>,
    /// The sections that others are kept with.
    linked: BTreeSet<SectionId>,
}

/// A symbol that is defined in a section.
#[derive(Clone, Copy, Default)]
struct Member {
    index: usize,
    offset: u64,
    size: u64,
}

impl<'a, 'f> Writer<'a, 'f> {
    fn new(module: &'a Module, out: &'a mut fmt::Formatter<'f>) -> Self {
        // Our labels get one more `L` than any symbol that could be mistaken for one of them.
        let longest = module.symbols.iter().filter_map(|symbol| {
            let name = symbol.name.strip_prefix('.')?;
            let rest = name.trim_start_matches('L');
            let is_like_ours = rest.starts_with(|c: char| c.is_ascii_digit())
                || ["name", "case"].iter().any(|stem| rest.starts_with(stem));
            is_like_ours.then_some(name.len() - rest.len())
        });
        let prefix = format!(".{}", "L".repeat(longest.max().unwrap_or(0) + 1));
        let tables = module.sections.iter().filter(|section| section.name != EH_FRAME);
        let cases = tables
            .flat_map(|section| &section.relocations)
            .filter_map(|entry| case(module, entry))
            .collect();
        let linked = module.sections.iter().filter_map(|section| section.link).collect();
        Self {
            module,
            out,
            prefix,
            labels_made: 0,
            unwinding: unwind::functions(module),
            cases,
            linked,
        }
    }

    /// GNU as cannot read a quoted name in an instruction, so those go by another.
    fn rename(&mut self, index: usize) -> fmt::Result {
        match &self.module.symbols[index].name {
            name if is_plain(name) => Ok(()),
            name => writeln!(self.out, "\t.set {}name{index}, {}", self.prefix, quoted(name)),
        }
    }

    fn module(&mut self) -> fmt::Result {
        // GNU as lets the linker shorten a `call36`, but leaves the unwind table as it was. Tables that we
        // give as bytes need every distance to stay too.
        let mut relocations = self.module.sections.iter().flat_map(|section| &section.relocations);
        let has_tables = self.module.sections.iter().any(|section| section.verbatim_from.is_some())
            || self.module.unwind.frames().any(|(frame, _)| frame.lsda.is_some());
        if has_tables || relocations.any(|relocation| relocation.kind == RelocKind::CALL36) {
            writeln!(self.out, "\t.option norelax")?;
        }
        let mut members = alloc::vec![Vec::new(); self.module.sections.len()];
        for (index, symbol) in self.module.symbols.iter().enumerate() {
            self.rename(index)?;
            match symbol.place {
                Place::Section { .. } if is_bare(self.module, symbol) => {}
                Place::Section { section, offset } => {
                    members[section.0 as usize].push(Member { index, offset, size: symbol.size })
                }
                Place::Undefined => write!(self.out, "{}", declare::attributes(symbol, false))?,
                Place::Absolute(value) => self.alias(index, &format!("{value}"))?,
                Place::Common { align } => {
                    write!(self.out, "{}", declare::attributes(symbol, true))?;
                    writeln!(
                        self.out,
                        "\t.comm {}, {}, {align}",
                        quoted(&symbol.name),
                        symbol.size
                    )?;
                }
            }
        }
        for ((section, mut members), id) in self.module.sections.iter().zip(members).zip(0..) {
            let is_indirect =
                |index: usize| self.module.symbols[index].kind == SymbolKind::Indirect;
            // At one offset, empty symbols come first. The largest is then defined, and the rest are aliases.
            members.sort_unstable_by_key(|&Member { index, offset, size }| {
                (offset, size != 0, Reverse(size), is_indirect(index), index)
            });
            // The assembler makes the unwind table again, from each function's directives.
            if section.name != EH_FRAME || !members.is_empty() || section.verbatim_from.is_some() {
                self.section(SectionId(id), &members)?;
            }
        }
        if self.module.sections.iter().any(|section| section.name == ".note.GNU-stack") {
            return Ok(());
        }
        writeln!(self.out, "\t.section .note.GNU-stack, \"\", @progbits")
    }

    /// `members` are in order. Between them is only padding, and one that starts within another is an alias.
    fn section(&mut self, id: SectionId, members: &[Member]) -> fmt::Result {
        let section = &self.module.sections[id.0 as usize];
        writeln!(self.out, "{}", section_directive(self.module, id))?;
        if self.linked.contains(&id) {
            writeln!(self.out, "{}:", declare::link_label(id))?;
        }
        let verbatim_from = section.verbatim_from.unwrap_or(u64::MAX);
        let (members, rest) =
            members.split_at(members.partition_point(|member| member.offset < verbatim_from));
        if section.verbatim_from.is_some() && section.name != EH_FRAME {
            writeln!(self.out, "\t.p2align {}", section.align.ilog2())?;
        }
        let mut end = 0;
        let mut last = Member::default();
        for &member in members {
            let Member { index, offset, size } = member;
            if offset < end {
                self.alias(index, &self.reference(last.index, (offset - last.offset) as i64))?;
                continue;
            }
            // The greatest power of two that divides both the offset and the section's alignment.
            let align = 1 << (offset | section.align).trailing_zeros();
            if offset > u64::next_multiple_of(end, align) {
                writeln!(self.out, "\t.zero {}", offset - end)?;
            }
            if offset != end || end == 0 || section.flags.has(SectionFlags::EXECUTE) && align > 4 {
                writeln!(self.out, "\t.p2align {}", align.ilog2())?;
            }
            end = offset + size;
            last = member;
            self.definition(id, index, offset..end)?;
        }
        section.verbatim_from.map_or(Ok(()), |start| self.verbatim(id, start, rest))
    }

    /// Writes the attributes and the type of a symbol, and returns its name.
    fn declaration(&mut self, index: usize) -> Result<String, fmt::Error> {
        let symbol = &self.module.symbols[index];
        write!(self.out, "{}", declaration(symbol))?;
        Ok(quoted(&symbol.name))
    }

    fn alias(&mut self, index: usize, target: &str) -> fmt::Result {
        let name = self.declaration(index)?;
        let size = self.module.symbols[index].size;
        writeln!(self.out, "\t.set {name}, {target}\n\t.size {name}, {size}\n")
    }

    fn definition(&mut self, id: SectionId, index: usize, range: Range<u64>) -> fmt::Result {
        let section = &self.module.sections[id.0 as usize];
        let symbol = &self.module.symbols[index];
        let name = self.declaration(index)?;
        writeln!(self.out, "{name}:")?;
        if symbol.kind != SymbolKind::Function {
            while let Some(&place) = self.cases.range((id, range.start)..(id, range.end)).next() {
                self.cases.remove(&place);
                writeln!(
                    self.out,
                    "\t.set {}, . + {}",
                    self.case_label(place),
                    place.1 - range.start
                )?;
            }
        }
        match section.kind {
            SectionKind::NO_BITS => self.zeros(symbol.size)?,
            _ if symbol.kind == SymbolKind::Function => self.code(section, Some(id), range)?,
            _ => self.data(section, range)?,
        }
        writeln!(self.out, "\t.size {name}, . - {}\n", self.reference(index, 0))
    }

    fn case_label(&self, (section, offset): (SectionId, u64)) -> String {
        format!("{}case{}_{offset}", self.prefix, section.0)
    }

    /// Defines the label for this place, if anything needs one and it has not been defined yet.
    fn case_label_at(&mut self, section: SectionId, offset: u64) -> fmt::Result {
        if !self.cases.remove(&(section, offset)) {
            return Ok(());
        }
        writeln!(self.out, "{}:", self.case_label((section, offset)))
    }

    /// What a relocation refers to, as an operand.
    fn target_of(&self, relocation: &Relocation) -> String {
        match case(self.module, relocation) {
            Some(place) => self.case_label(place),
            None => self.reference(relocation.symbol.0 as usize, relocation.addend),
        }
    }

    /// The operand that asks for a relocation in code. If there is none, it writes a directive instead.
    fn operand_or_directive(
        &mut self,
        relocation: &Relocation,
    ) -> Result<Option<String>, fmt::Error> {
        let symbol = self.module.symbols.get(relocation.symbol.0 as usize);
        if relocation.kind == RelocKind::ABS64 {
            writeln!(self.out, "\t.reloc ., {}, {}", relocation.kind, self.target_of(relocation))?;
        } else if symbol.is_some_and(Symbol::is_bare_address) && relocation.kind == RelocKind::B26 {
            // An assembler takes the number for an offset, and GNU ld takes a `.reloc` with it for 0.
            writeln!(self.out, "\t.error \"a near jump to an address cannot be written as text\"")?;
        } else {
            return Ok(Some(self.relocated_operand(relocation)));
        }
        Ok(None)
    }

    /// `symbol + addend`, as an operand.
    fn reference(&self, index: usize, addend: i64) -> String {
        let name =
            self.module.symbols.get(index).map(|symbol| &symbol.name).filter(|name| is_plain(name));
        let name = name.cloned().unwrap_or_else(|| format!("{}name{index}", self.prefix));
        if addend == 0 { name } else { format!("{name}{addend:+}") }
    }

    /// The instructions in `range`. `id` is `None` if the section is no part of the module.
    fn code(&mut self, section: &Section, id: Option<SectionId>, range: Range<u64>) -> fmt::Result {
        let (words, _) = section.bytes[range.start as usize..range.end as usize].as_chunks::<4>();
        let words =
            || (range.start..).step_by(4).zip(words.iter().map(|&bytes| u32::from_le_bytes(bytes)));
        let relocation_at = |at: u64| {
            within(&section.relocations, at..at + 4, |relocation| relocation.offset).first()
        };
        let decode = |at: u64, word: u32| {
            if section.data_words.binary_search(&at).is_ok() {
                return None;
            }
            Inst::decode(word)
        };
        let target_of = |at: u64, inst: Inst| {
            let target = at.checked_add_signed(inst.target_offset()?)?;
            ((range.start..=range.end).contains(&target) && relocation_at(at).is_none())
                .then_some(target)
        };
        let targets: BTreeSet<u64> =
            words().filter_map(|(at, word)| target_of(at, decode(at, word)?)).collect();
        let targets = Vec::from_iter(targets);
        let first = self.labels_made + 1;
        let prefix = self.prefix.clone();
        let label = |at: u64| {
            targets.binary_search(&at).ok().map(|number| format!("{prefix}{}", first + number))
        };
        self.labels_made += targets.len();

        let unwinding = id.and_then(|id| self.unwinding.remove(&(id, range.start)));
        let rules = unwinding.map(|(_, rules)| rules);
        if let Some((frame, _)) = unwinding {
            let handling = handling(frame, |symbol| self.reference(symbol.0 as usize, 0));
            write!(self.out, "\t.cfi_startproc\n{handling}")?;
        }
        for (at, word) in words() {
            let offsets = at - range.start..at - range.start + 4;
            for (_, rule) in within(rules.unwrap_or_default(), offsets, |rule| rule.0.into()) {
                writeln!(self.out, "\t{}", rule_directive(rule))?;
            }
            if let Some(label) = label(at) {
                writeln!(self.out, "{label}:")?;
            }
            if let Some(id) = id {
                self.case_label_at(id, at)?;
            }
            let inst = decode(at, word).filter(|inst| inst.validate().is_ok());
            let last = match relocation_at(at) {
                Some(relocation) => self.operand_or_directive(relocation)?,
                None => None,
            };
            match inst {
                // GNU as 2.44 does not know `ud`.
                Some(inst) if inst.is_trap() && inst.opcode() != Opcode::BREAK => {
                    writeln!(self.out, "\t.word {word:#010x} # {}", instruction(inst, None))?
                }
                Some(inst) => {
                    self.line(section, at, inst, last.or_else(|| label(target_of(at, inst)?)))?
                }
                None => writeln!(self.out, "\t.word {word:#010x}")?,
            }
        }
        if let Some(label) = label(range.end) {
            writeln!(self.out, "{label}:")?;
        }
        // A range of DWARF's may end here. If the next function starts here too, the label serves both.
        if let Some(id) = id {
            self.case_label_at(id, range.end)?;
        }
        if rules.is_some() {
            writeln!(self.out, "\t.cfi_endproc")?;
        }
        Ok(())
    }

    fn line(
        &mut self,
        section: &Section,
        at: u64,
        inst: Inst,
        last: Option<String>,
    ) -> fmt::Result {
        let comments = within(&section.comments, at..at + 4, |comment| comment.0);
        let remarks = comments.iter().map(|comment| comment.1.replace(['\n', '\r'], " "));
        let barrier = inst.hint();
        let remarks: Vec<String> =
            remarks.chain(barrier.map(|barrier| format!("{barrier}"))).collect();
        let text = instruction(inst, last);
        // A tab of eight columns comes before the text, and a space after it.
        let width = COMMENT_COLUMN - 9;
        if remarks.is_empty() {
            writeln!(self.out, "\t{text}")
        } else {
            writeln!(self.out, "\t{text:<width$} # {}", remarks.join("; "))
        }
    }

    fn relocated_operand(&self, relocation: &Relocation) -> String {
        let reference = self.target_of(relocation);
        match relocation.kind.operator() {
            Some(operator) if relocation.kind != RelocKind::B26 => {
                format!("%{operator}({reference})")
            }
            _ => reference,
        }
    }

    fn data(&mut self, section: &Section, range: Range<u64>) -> fmt::Result {
        let mut at = range.start as usize;
        for pointer in within(&section.relocations, range.clone(), |relocation| relocation.offset) {
            self.bytes(&section.bytes[at..pointer.offset as usize])?;
            let target = self.target_of(pointer);
            let (directive, origin, len) = if pointer.kind == RelocKind::PCREL32 {
                ("word", " - .", 4)
            } else {
                ("dword", "", 8)
            };
            writeln!(self.out, "\t.{directive} {target}{origin}")?;
            at = pointer.offset as usize + len;
        }
        self.bytes(&section.bytes[at..range.end as usize])
    }

    fn bytes(&mut self, bytes: &[u8]) -> fmt::Result {
        let (content, zeros) =
            bytes.split_at(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        if content.len() > 1
            && content.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\n' | b'\t'))
        {
            writeln!(self.out, "\t.ascii \"{}\"", escaped(content))?;
        } else {
            for row in content.chunks(16) {
                let numbers: Vec<String> = row.iter().map(|byte| format!("{byte}")).collect();
                writeln!(self.out, "\t.byte {}", numbers.join(", "))?;
            }
        }
        self.zeros(zeros.len() as u64)
    }

    fn zeros(&mut self, count: u64) -> fmt::Result {
        if count == 0 { Ok(()) } else { writeln!(self.out, "\t.zero {count}") }
    }
}

/// Whether `symbol` only marks a place among the functions and variables. The listing does without those.
fn is_bare(module: &Module, symbol: &Symbol) -> bool {
    let Place::Section { section, offset } = symbol.place else { return false };
    let is_verbatim =
        module.sections[section.0 as usize].verbatim_from.is_some_and(|start| offset >= start);
    symbol.kind == SymbolKind::Unknown && !is_verbatim
}

/// Where a relocation leads that counts from a bare label, as an entry of a jump table does.
fn case(module: &Module, entry: &Relocation) -> Option<(SectionId, u64)> {
    let symbol =
        module.symbols.get(entry.symbol.0 as usize).filter(|symbol| is_bare(module, symbol))?;
    let Place::Section { section, offset } = symbol.place else { return None };
    Some((section, offset.checked_add_signed(entry.addend)?))
}

/// `last` replaces the last operand, or follows it if that is a register.
pub(crate) fn instruction(inst: Inst, last: Option<String>) -> String {
    let is_branch = inst.target_offset().is_some();
    let (mnemonic, operands) = inst.spelling(last.is_none() || is_branch);
    let mut operands: Vec<String> = operands.map(|operand| format!("{operand}")).collect();
    let hint = (inst.opcode() == Opcode::DBAR).then(|| format!("{:#x}", inst.value(0)));
    if let Some(last) = last.or(hint) {
        if inst.opcode().fields().last().is_some_and(|field| field.class().is_none()) {
            operands.pop();
        }
        operands.push(last);
    }
    format!("{mnemonic:<11} {}", operands.join(", ")).trim_end().into()
}
