//! An assembled file as GNU assembly, with the labels and comments of its source.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{Display, Write};

use hashbrown::{HashMap, HashSet};

use super::Unit;
use super::data::{Value, Variable};
use super::flags::Flags;
use super::layout::{Body, CODE_ALIGN};
use super::names::NameId;
use super::operand::Target;
use super::preprocess::Comment;
use super::program::{Function, Program};
use super::select::{Piece, Role};
use crate::isa::Inst;
use crate::module::{Binding, RelocKind, SectionFlags};
use crate::syntax::gnu::preprocessor::directive_name;
use crate::syntax::listing::{is_plain, quoted};

/// A branch to `n(PC)` takes the name of a label there only if that is no longer than this. Otherwise
/// the text could grow with the square of the file.
const MAX_BORROWED_LABEL: usize = 256;

struct Writer<'a> {
    program: &'a Program,
    text: String,
    /// The comments that are still to be written, in the order of their lines.
    comments: &'a [Comment],
    /// The serial number of the source line that the next line of text comes from.
    serial: usize,
    /// The name of the section that the text is in so far.
    section: &'static str,
    /// The symbols that have been given a plain second name, for use in operands.
    aliased: HashSet<NameId>,
}

pub(super) fn text(unit: &Unit) -> String {
    let program = &unit.program;
    let mut writer = Writer {
        program,
        text: String::new(),
        comments: &program.comments,
        serial: 0,
        section: "",
        aliased: HashSet::new(),
    };
    let mut variables = program.variables.list.iter().peekable();
    for (index, (function, body)) in program.functions.iter().zip(&unit.bodies).enumerate() {
        let serial = function.statements[0].origin.line.serial;
        while let Some(variable) = variables.next_if(|next| next.origin.line.serial < serial) {
            writer.variable(variable);
        }
        writer.function(index, function, body);
    }
    for variable in variables {
        writer.variable(variable);
    }
    writer.advance_to(usize::MAX);
    writer.line("\n\t.section .note.GNU-stack, \"\", @progbits");
    writer.text.trim_start_matches('\n').into()
}

/// A label's name, with the number of its function: it is local to that in Go, but to the file here.
fn label_name(function: usize, name: &str) -> String {
    let plain = |c: char| if c.is_ascii() { c.into() } else { format!(".{:x}.", u32::from(c)) };
    format!(".L{function}_{}", name.chars().map(plain).collect::<String>())
}

impl Writer<'_> {
    /// Writes the comments that come before a source line.
    fn advance_to(&mut self, serial: usize) {
        while let [comment, rest @ ..] = self.comments
            && comment.serial < serial
        {
            self.comments = rest;
            self.comment(comment);
            self.text.push('\n');
        }
        self.serial = serial;
    }

    fn comment(&mut self, comment: &Comment) {
        let text = comment.text.strip_prefix(' ').unwrap_or(&comment.text);
        // Assemblers take `# 12` for a line number, and `# endif` looks meant for the C preprocessor.
        let is_special = text.trim_start().starts_with(|c: char| c.is_ascii_digit())
            || directive_name(format!("# {text}").as_bytes()).is_some();
        self.text.push_str(if is_special {
            "## "
        } else if text.is_empty() {
            "#"
        } else {
            "# "
        });
        self.text.extend(text.chars().map(|c| if c.is_control() && c != '\t' { ' ' } else { c }));
    }

    /// Writes a line, with the comment of its source line if no other has taken that.
    fn line(&mut self, line: impl Display) {
        _ = write!(self.text, "{line}");
        if let [comment, rest @ ..] = self.comments
            && comment.serial == self.serial
        {
            self.comments = rest;
            self.text.push('\t');
            self.comment(comment);
        }
        self.text.push('\n');
    }

    /// Starts a definition, and returns its name.
    fn start_definition(
        &mut self,
        name: NameId,
        flags: Flags,
        (section, section_flags): (&'static str, SectionFlags),
        align: u64,
    ) -> String {
        if self.section != section {
            self.section = section;
            let letters = SectionFlags::LETTERS.iter().filter(|(flag, _)| section_flags.has(*flag));
            let letters: String = letters.map(|&(_, letter)| char::from(letter)).collect();
            let kind = if section.ends_with("bss") { "nobits" } else { "progbits" };
            _ = writeln!(self.text, "\t.section {section}, \"{letters}\", @{kind}");
        }
        let spelling = quoted(&self.program.names.linker_name(name));
        _ = match self.program.binding(name, flags) {
            Binding::Local => Ok(()),
            Binding::Weak => writeln!(self.text, "\t.weak {spelling}"),
            _ => writeln!(self.text, "\t.globl {spelling}"),
        };
        let kind = if section_flags.has(SectionFlags::EXECUTE) { "function" } else { "object" };
        _ = writeln!(self.text, "\t.type {spelling}, @{kind}\n\t.p2align {}", align.ilog2());
        spelling
    }

    fn function(&mut self, number: usize, function: &Function, body: &Body) {
        let Some(name) = function.name else { return };
        let names = &self.program.names;
        let named = |name| label_name(number, names.name(name));
        // The label for each step that an `n(PC)` may go to: the first that the source has there, or
        // else one that is made up.
        let mut targets = HashMap::new();
        for label in &function.labels {
            if names.name(label.name).len() <= MAX_BORROWED_LABEL {
                targets.entry(label.index).or_insert_with(|| named(label.name));
            }
        }
        let mut unnamed = HashSet::new();
        for to in body.steps.iter().filter_map(|step| step.target) {
            targets.entry(to).or_insert_with(|| {
                unnamed.insert(to);
                format!(".L{number}.{to}")
            });
        }

        self.text.push('\n');
        self.advance_to(function.statements[0].origin.line.serial);
        let name = self.start_definition(
            name,
            function.flags,
            (".text", SectionFlags::TEXT),
            body.align(),
        );
        self.line(format_args!("{name}:"));
        let mut labels = function.labels.iter().peekable();
        for (index, step) in body.steps.iter().enumerate() {
            if step.is_loop_head {
                _ = writeln!(self.text, "\t.p2align {}", CODE_ALIGN.ilog2());
            }
            while let Some(label) = labels.next_if(|label| label.index == index) {
                self.advance_to(label.serial);
                self.line(format_args!("{}:", named(label.name)));
            }
            if unnamed.contains(&index) {
                _ = writeln!(self.text, "{}:", targets[&index]);
            }
            if let Some(statement) = function.statements.get(index) {
                self.advance_to(statement.origin.line.serial);
            }
            if let Some(align) = step.align {
                self.line(format_args!("\t.p2align {}", align.ilog2()));
            }
            for piece in &step.code {
                let label = match (piece.role, step.target) {
                    (Role::Branch(Target::Label(name)), Some(_)) => Some(named(name)),
                    (Role::Branch(Target::Relative(_)), Some(to)) => Some(targets[&to].clone()),
                    _ => None,
                };
                self.piece(*piece, label);
            }
        }
        _ = writeln!(self.text, "\t.size {name}, . - {name}");
    }

    /// Writes one word. `label` is where it branches to.
    fn piece(&mut self, piece: Piece, label: Option<String>) {
        let inst = if piece.role == Role::Data { None } else { Inst::decode(piece.word) };
        let Some(inst) = inst else {
            return self.line(format_args!("\t.word {:#010x}", piece.word));
        };
        // What replaces the last operand.
        let last = match piece.role {
            Role::Relocated(RelocKind::B26, name, addend) => Some(self.reference(name, addend)),
            Role::Relocated(kind, name, addend) => Some(format!(
                "%{}({})",
                kind.operator().unwrap_or(""),
                self.reference(name, addend)
            )),
            _ => label,
        };
        // GNU as has no `ud`, and takes no numeric offset after an alias.
        let is_simple = inst.opcode().memory().is_none() && inst.target_offset().is_none();
        let (mnemonic, operands) = inst.spelling(is_simple && last.is_none());
        let mut operands: Vec<String> = operands.map(|operand| operand.to_string()).collect();
        if let Some(last) = last
            && let Some(slot) = operands.last_mut()
        {
            *slot = last;
        }
        self.line(format!("\t{mnemonic} {}", operands.join(", ")).trim_end());
    }

    /// A symbol as an instruction's operand, where GNU as takes no quotes.
    fn reference(&mut self, name: NameId, addend: i64) -> String {
        let mut spelling = self.program.names.linker_name(name);
        if !is_plain(&spelling) {
            let alias = format!(".Lname{}", name.index());
            if self.aliased.insert(name) {
                _ = writeln!(self.text, "\t.set {alias}, \"{spelling}\"");
            }
            spelling = alias;
        }
        if addend == 0 { spelling } else { format!("{spelling}{addend:+}") }
    }

    fn variable(&mut self, variable: &Variable) {
        self.text.push('\n');
        self.advance_to(variable.origin.line.serial);
        let name = self.start_definition(
            variable.name,
            variable.flags,
            variable.section(),
            variable.align(),
        );
        _ = writeln!(self.text, "{name}:");
        let mut end = 0;
        for datum in &variable.data {
            self.zeros(datum.offset - end);
            end = datum.offset + datum.width;
            // The comments of a function between two DATA stay with that function.
            if self.comments.first().is_some_and(|next| next.serial + 1 >= datum.origin.line.serial)
            {
                self.advance_to(datum.origin.line.serial);
            }
            match &datum.value {
                Value::Integer(value) => {
                    let directive = ["byte", "half", "word", "dword"][datum.width.ilog2() as usize];
                    self.line(format_args!("\t.{directive} {value:#x}"));
                }
                Value::Text(text) => {
                    self.line(format_args!("\t.ascii \"{}\"", escaped(text)));
                    end = datum.offset + text.len() as u64;
                }
                &Value::Address(name, addend) => {
                    let reference = self.reference(name, addend);
                    self.line(format_args!("\t.dword {reference}"));
                }
            }
        }
        self.zeros(variable.size() - end);
        self.line(format_args!("\t.size {name}, {}", variable.size()));
    }

    fn zeros(&mut self, count: u64) {
        if count > 0 {
            _ = writeln!(self.text, "\t.zero {count}");
        }
    }
}

fn escaped(bytes: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b' '..=b'~' if !b"\"\\".contains(&byte) => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    };
    bytes.iter().map(escape).collect()
}
