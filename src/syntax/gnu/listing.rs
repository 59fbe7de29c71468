//! Writes modules and code as assembly that llvm-mc and GNU as both accept.
//!
//! The text is made by decoding the finished bytes, so it cannot differ from the object file.

use alloc::collections::BTreeSet;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};
use core::ops::Range;

use crate::emit::Code;
use crate::isa::{Barrier, Inst, Opcode};
use crate::module::section::SectionKind;
use crate::module::symbol::Visibility;
use crate::module::{
    Binding, Module, Place, RelocKind, Relocation, Section, SectionFlags, SymbolKind,
};

/// The whole of a module, as an assembly file.
pub fn module_listing(module: &Module) -> impl fmt::Display {
    fmt::from_fn(move |out| Writer::new(module, out).module())
}

/// The instructions of some code, with their labels and comments. `module` names its symbols.
pub fn code_listing(code: &Code, module: &Module) -> impl fmt::Display {
    fmt::from_fn(move |out| {
        let mut scratch = Module::new();
        let id = scratch.section(".text", SectionFlags::TEXT);
        code.append_to(&mut scratch, id);
        let section = scratch.section_mut(id);
        Writer::new(module, out).code(section, 0..section.size())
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
}

impl<'a, 'f> Writer<'a, 'f> {
    fn new(module: &'a Module, out: &'a mut fmt::Formatter<'f>) -> Self {
        let longest = module.symbols.iter().map(|symbol| {
            symbol
                .name
                .strip_prefix('.')
                .unwrap_or("")
                .bytes()
                .take_while(|&byte| byte == b'L')
                .count()
        });
        Self {
            module,
            out,
            prefix: format!(".{}", "L".repeat(longest.max().unwrap_or(0) + 1)),
            labels_made: 0,
        }
    }

    fn module(&mut self) -> fmt::Result {
        let mut members = alloc::vec![Vec::new(); self.module.sections.len()];
        for (index, symbol) in self.module.symbols.iter().enumerate() {
            // GNU as cannot read a quoted name in an instruction, so those go by another.
            if !is_plain(&symbol.name) {
                writeln!(self.out, "\t.set {}name{index}, {}", self.prefix, quoted(&symbol.name))?;
            }
            match symbol.place {
                Place::Section { section, offset } => {
                    members[section.0 as usize].push((offset, symbol.size, index))
                }
                Place::Undefined | Place::Absolute(_) => self.attributes(index)?,
                Place::Common { align } => {
                    self.attributes(index)?;
                    writeln!(
                        self.out,
                        "\t.comm {}, {}, {align}",
                        quoted(&symbol.name),
                        symbol.size
                    )?;
                }
            }
        }
        for (section, mut members) in self.module.sections.iter().zip(members) {
            members.sort_unstable();
            self.section(section, &members)?;
        }
        writeln!(self.out, "\t.section .note.GNU-stack, \"\", @progbits")
    }

    fn attributes(&mut self, index: usize) -> fmt::Result {
        let symbol = &self.module.symbols[index];
        let binding = match symbol.binding {
            Binding::Global | Binding::Unique if symbol.place != Place::Undefined => Some("globl"),
            Binding::Weak => Some("weak"),
            _ => None,
        };
        let visibility = match symbol.visibility {
            Visibility::Default => None,
            Visibility::Internal => Some("internal"),
            Visibility::Hidden => Some("hidden"),
            Visibility::Protected => Some("protected"),
        };
        binding
            .into_iter()
            .chain(visibility)
            .try_for_each(|directive| writeln!(self.out, "\t.{directive} {}", quoted(&symbol.name)))
    }

    /// `members` are the offset, size and index of each symbol, in order. Between them is only padding.
    fn section(&mut self, section: &Section, members: &[(u64, u64, usize)]) -> fmt::Result {
        self.section_directive(section)?;
        let mut end = 0;
        for &(offset, size, index) in members {
            let align = 1 << (offset | section.align).trailing_zeros();
            if offset > u64::next_multiple_of(end, align) {
                writeln!(self.out, "\t.zero {}", offset - end)?;
            }
            if offset != end || end == 0 || section.flags.has(SectionFlags::EXECUTE) && align > 4 {
                writeln!(self.out, "\t.p2align {}", align.ilog2())?;
            }
            end = offset + size;
            self.definition(section, index, offset..end)?;
        }
        Ok(())
    }

    fn section_directive(&mut self, section: &Section) -> fmt::Result {
        let letters =
            SectionFlags::LETTERS.into_iter().filter(|&(flag, _)| section.flags.has(flag));
        let flags: String = letters.map(|(_, letter)| char::from(letter)).collect();
        let kind = SectionKind::NAMES
            .into_iter()
            .find(|&(kind, _)| kind == section.kind)
            .map_or("progbits", |(_, name)| name);
        writeln!(self.out, "\t.section {}, \"{flags}\", @{kind}", quoted(&section.name))
    }

    fn definition(&mut self, section: &Section, index: usize, range: Range<u64>) -> fmt::Result {
        let symbol = &self.module.symbols[index];
        let (name, is_code) = (quoted(&symbol.name), symbol.kind == SymbolKind::Function);
        self.attributes(index)?;
        writeln!(
            self.out,
            "\t.type {name}, @{}\n{name}:",
            if is_code {
                "function"
            } else if symbol.binding == Binding::Unique {
                "gnu_unique_object"
            } else {
                "object"
            }
        )?;
        match section.kind {
            SectionKind::NO_BITS => self.zeros(symbol.size)?,
            _ if is_code => self.code(section, range)?,
            _ => self.data(section, range)?,
        }
        writeln!(self.out, "\t.size {name}, . - {}\n", self.reference(index, 0))
    }

    /// `symbol + addend`, as an operand.
    fn reference(&self, index: usize, addend: i64) -> String {
        let name =
            self.module.symbols.get(index).map(|symbol| &symbol.name).filter(|name| is_plain(name));
        let name = name.cloned().unwrap_or_else(|| format!("{}name{index}", self.prefix));
        if addend == 0 { name } else { format!("{name}{addend:+}") }
    }

    fn code(&mut self, section: &Section, range: Range<u64>) -> fmt::Result {
        let (words, _) = section.bytes[range.start as usize..range.end as usize].as_chunks::<4>();
        let words =
            || (range.start..).step_by(4).zip(words.iter().map(|&bytes| u32::from_le_bytes(bytes)));
        let relocation_at = |at: u64| {
            within(&section.relocations, at..at + 4, |relocation| relocation.offset).first()
        };
        let target_of = |at: u64, inst: Inst| {
            let target = at.checked_add_signed(inst.target_offset()?)?;
            ((range.start..=range.end).contains(&target) && relocation_at(at).is_none())
                .then_some(target)
        };
        let targets: BTreeSet<u64> =
            words().filter_map(|(at, word)| target_of(at, Inst::decode(word)?)).collect();
        let (targets, first, prefix) =
            (Vec::from_iter(targets), self.labels_made + 1, self.prefix.clone());
        let label = |at: u64| {
            targets.binary_search(&at).ok().map(|number| format!("{prefix}{}", first + number))
        };
        self.labels_made += targets.len();

        for (at, word) in words() {
            label(at).map_or(Ok(()), |label| writeln!(self.out, "{label}:"))?;
            let inst = Inst::decode(word).filter(|inst| inst.validate().is_ok());
            let last = relocation_at(at).map(|relocation| self.relocated_operand(relocation));
            let text = match inst {
                Some(inst) => instruction(inst, last.or_else(|| label(target_of(at, inst)?))),
                None => format!(".word {word:#010x}"),
            };
            let remarks = within(&section.comments, at..at + 4, |comment| comment.0)
                .iter()
                .map(|comment| comment.1.replace(['\n', '\r'], " "));
            let barrier = inst
                .filter(|inst| inst.opcode() == Opcode::DBAR)
                .and_then(|inst| Barrier::from_hint(inst.value(0)));
            let remarks: Vec<String> =
                remarks.chain(barrier.map(|barrier| format!("{barrier}"))).collect();
            match remarks.is_empty() {
                true => writeln!(self.out, "\t{text}")?,
                false => writeln!(
                    self.out,
                    "\t{text:<width$} # {}",
                    remarks.join("; "),
                    width = COMMENT_COLUMN - 9
                )?,
            }
        }
        label(range.end).map_or(Ok(()), |label| writeln!(self.out, "{label}:"))
    }

    fn relocated_operand(&self, relocation: &Relocation) -> String {
        let reference = self.reference(relocation.symbol.0 as usize, relocation.addend);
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
            writeln!(
                self.out,
                "\t.dword {}",
                self.reference(pointer.symbol.0 as usize, pointer.addend)
            )?;
            at = pointer.offset as usize + 8;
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

/// The items of a sorted list whose offset is in `range`.
pub(in crate::syntax) fn within<T>(
    items: &[T],
    range: Range<u64>,
    offset: impl Fn(&T) -> u64,
) -> &[T] {
    let from = &items[items.partition_point(|item| offset(item) < range.start)..];
    &from[..from.partition_point(|item| offset(item) < range.end)]
}

/// `last` replaces the last operand, or follows it if that is a register.
fn instruction(inst: Inst, last: Option<String>) -> String {
    let is_branch = inst.target_offset().is_some();
    let (mnemonic, operands) = inst.spelling(last.is_none() || is_branch);
    let mut operands: Vec<String> = operands.map(|operand| format!("{operand}")).collect();
    let hint = (inst.opcode() == Opcode::DBAR).then(|| format!("{:#x}", inst.value(0)));
    if let Some(last) = last.or(hint) {
        operands
            .pop_if(|_| inst.opcode().fields().last().is_some_and(|field| field.class().is_none()));
        operands.push(last);
    }
    format!("{mnemonic:<11} {}", operands.join(", ")).trim_end().into()
}

fn is_plain(name: &str) -> bool {
    let is_start = |byte: &u8| byte.is_ascii_alphabetic() || b"_.".contains(byte);
    let [first, rest @ ..] = name.as_bytes() else { return false };
    let looks_like_a_number = *first == b'.' && rest.first().is_none_or(u8::is_ascii_digit);
    is_start(first)
        && rest.iter().all(|byte| is_start(byte) || byte.is_ascii_digit() || *byte == b'$')
        && !looks_like_a_number
}

fn quoted(name: &str) -> String {
    if is_plain(name) { name.into() } else { format!("\"{}\"", escaped(name.as_bytes())) }
}

fn escaped(bytes: &[u8]) -> String {
    let mut text = String::new();
    for c in String::from_utf8_lossy(bytes).chars() {
        let _ = match c {
            '"' | '\\' => write!(text, "\\{c}"),
            '\n' => text.write_str("\\n"),
            '\t' => text.write_str("\\t"),
            _ if c.is_ascii_control() => write!(text, "\\{:03o}", c as u32),
            _ => text.write_char(c),
        };
    }
    text
}
