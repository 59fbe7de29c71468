//! Writes a function.
//!
//! Go pads the head of each loop, so no distance in the code survives. Every branch gets a label, and
//! whatever else depends on a distance is refused.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::Write;

use hashbrown::HashSet;

use super::definitions::{Definition, Definitions};
use super::names::Names;
use super::{Comments, check_length, relocations_in};
use crate::emit::branch::widened;
use crate::emit::constant::nop;
use crate::error::{Error, Result, error};
use crate::isa::{Gpr, Inst, Opcode, Operand};
use crate::module::{RelocKind, Relocation, Section, SymbolId};
use crate::syntax::Syntax;
use crate::syntax::go::print;

struct Function<'a> {
    definitions: &'a Definitions<'a>,
    section: &'a Section,
    definition: &'a Definition<'a>,
    /// The definitions of its section.
    neighbours: &'a [Definition<'a>],
    /// The labels at each offset, in Go's spelling.
    labels: BTreeMap<u64, Vec<String>>,
    /// The kind, symbol and addend of each relocation that loads a page.
    pages: HashSet<(RelocKind, SymbolId, i64)>,
}

pub(super) fn function(
    definitions: &Definitions<'_>,
    section: &Section,
    neighbours: &[Definition<'_>],
    index: usize,
    comments: &mut Comments<'_>,
    out: &mut String,
) -> Result<()> {
    let definition = &neighbours[index];
    let next = neighbours.get(index + 1);
    let pages = relocations_in(section, definition.range.clone())
        .iter()
        .filter(|page| [RelocKind::PCALA_HI20, RelocKind::GOT_PC_HI20].contains(&page.kind))
        .map(|page| (page.kind, page.symbol, page.addend))
        .collect();
    let mut function =
        Function { definitions, section, definition, neighbours, labels: BTreeMap::new(), pages };
    function.name_labels();
    let _ = writeln!(
        out,
        "TEXT {}(SB), NOSPLIT|NOFRAME{}, $0",
        definition.name,
        if definition.is_weak { "|DUPOK" } else { "" }
    );
    function
        .check_distances()
        .and_then(|()| function.check_g())
        .and_then(|()| function.body(comments, out))
        .map_err(|error| error.in_function(definition.name.trim_end_matches("<>")))?;
    // Go need not put the next function next.
    if let Some(next) = next
        && function.may_fall_through()
    {
        let _ = writeln!(out, "\tJMP\t{}(SB)", next.name);
    }
    Ok(())
}

impl Function<'_> {
    fn word_at(&self, at: u64) -> Option<u32> {
        self.section
            .bytes
            .get(at as usize..self.definition.range.end as usize)?
            .first_chunk()
            .map(|&bytes| u32::from_le_bytes(bytes))
    }

    fn inst_at(&self, at: u64) -> Option<Inst> {
        Inst::decode(self.word_at(at)?)
    }

    fn relocation_at(&self, at: u64) -> Option<&Relocation> {
        relocations_in(self.section, at..at + 4).first()
    }

    /// Where the instruction at `at` branches to, unless that is left to the linker.
    fn target_of(&self, at: u64) -> Option<u64> {
        let distance = self.inst_at(at)?.target_offset()?;
        if self.relocation_at(at).is_some() {
            return None;
        }
        Some(at.wrapping_add_signed(distance))
    }

    /// Whether it may run on into whatever follows it, since it ends in neither a jump nor a return.
    fn may_fall_through(&self) -> bool {
        let last = self.insts().map(|(_, inst)| inst).filter(|&inst| inst != nop()).last();
        let Some(last) = last else { return true };
        let is_jump_by_register =
            last.opcode() == Opcode::JIRL && last.operand(0) == Gpr::ZERO.into();
        last.opcode() != Opcode::B && !is_jump_by_register
    }

    fn insts(&self) -> impl Iterator<Item = (u64, Inst)> {
        self.definition.range.clone().step_by(4).filter_map(|at| Some((at, self.inst_at(at)?)))
    }

    /// Refuses code that may be jumped into by arithmetic, unless it comes out word for word.
    fn check_distances(&self) -> Result<()> {
        if !self.definition.may_be_indexed {
            return Ok(());
        }
        let may_move = |&(at, _): &(u64, Inst)| {
            self.relocation_at(at).is_some()
                || self
                    .target_of(at)
                    .is_some_and(|target| !(at + 4..self.definition.range.end).contains(&target))
        };
        match self.insts().find(may_move) {
            Some((_, inst)) => {
                Err(cannot(inst, "Go may move the code around it, whose address is taken")
                    .with_help(
                        "if only the start is jumped to, give the label `.type name, @function`",
                    ))
            }
            None => Ok(()),
        }
    }

    /// Refuses a function that overwrites `$fp` without saving it. Go keeps the current goroutine there.
    fn check_g(&self) -> Result<()> {
        let fp = Operand::from(Gpr::FP);
        let saves = |inst: Inst| {
            [Opcode::ST_D, Opcode::STPTR_D].contains(&inst.opcode()) && inst.operand(0) == fp
        };
        let writes = |inst: Inst| inst.written().any(|register| Operand::Reg(register) == fp);
        match self.insts().map(|(_, inst)| inst).find(|&inst| writes(inst)) {
            Some(inst) if !self.insts().any(|(_, inst)| saves(inst)) => {
                Err(cannot(inst, "it overwrites Go's `g`, which is `$fp`"))
            }
            _ => Ok(()),
        }
    }

    /// Gives each label a name that Go can read, and makes one up for each branch target that has none.
    fn name_labels(&mut self) {
        let mut names = Names::default();
        for &(offset, name) in &self.definition.labels {
            self.labels.entry(offset).or_default().push(names.unique(name));
        }
        let branches = self.insts().filter(|(_, inst)| inst.opcode() != Opcode::BL);
        let targets: Vec<u64> = branches
            .filter_map(|(at, _)| self.target_of(at))
            .filter(|target| self.definition.range.contains(target))
            .collect();
        for target in targets {
            self.labels
                .entry(target)
                .or_insert_with(|| alloc::vec![names.unique(&format!("at_{target:x}"))]);
        }
    }

    fn body(&self, comments: &mut Comments<'_>, out: &mut String) -> Result<()> {
        let mut at = self.definition.range.start;
        while at < self.definition.range.end {
            for label in self.labels.get(&at).into_iter().flatten() {
                let _ = writeln!(out, "{label}:");
            }
            check_length(out)?;
            comments.write_before(at, "\t", out);
            let word = self.word_at(at).ok_or_else(|| {
                error!(Unsupported, "Go cannot end a function with part of a word")
            })?;
            let (text, len) = match (Inst::decode(word), self.relocation_at(at)) {
                (Some(inst), Some(relocation)) => self.relocated(at, inst, relocation)?,
                (None, Some(_)) => {
                    return Err(error!(
                        Unsupported,
                        "Go cannot keep an address among the instructions"
                    ));
                }
                (Some(inst), None) => (self.instruction(at, inst)?, 4),
                (None, None) => (Syntax::Go.data(word), 4),
            };
            let _ = write!(out, "\t{}", text.replacen(' ', "\t", 1));
            at += len;
            comments.end_line(at, out);
        }
        Ok(())
    }

    fn instruction(&self, at: u64, inst: Inst) -> Result<String> {
        if [Opcode::PCADDI, Opcode::PCADDU12I, Opcode::PCADDU18I, Opcode::PCALAU12I]
            .contains(&inst.opcode())
        {
            return Err(cannot(inst, "it depends on where the code is"));
        }
        let Some(target) = self.target_of(at) else { return Ok(plain(inst)) };
        if inst.opcode() != Opcode::BL
            && self.definition.range.contains(&target)
            && let Some(labels) = self.labels.get(&target)
        {
            return branch(inst, &labels[0]);
        }
        match self.neighbours.binary_search_by_key(&target, |neighbour| neighbour.range.start) {
            Ok(index) => branch_to_function(inst, &format!("{}(SB)", self.neighbours[index].name)),
            Err(_) => {
                Err(cannot(inst, "it goes into the middle of another function, or out of the file"))
            }
        }
    }

    /// The text of an instruction that has a relocation, and how many bytes that text stands for.
    ///
    /// Go has no way to split an address. So the first half of a pair loads all of it, and the second
    /// adds nothing.
    fn relocated(&self, at: u64, inst: Inst, relocation: &Relocation) -> Result<(String, u64)> {
        let reference = self.definitions.reference(relocation)?;
        let register = |number: i64| {
            if number == Gpr::FP.number().into() { "g".into() } else { format!("R{number}") }
        };
        // An instruction that has a label cannot merge with the one before it.
        let next = if self.labels.contains_key(&(at + 4)) { None } else { self.inst_at(at + 4) };
        let is_same_symbol = |other: &Relocation| {
            other.symbol == relocation.symbol && other.addend == relocation.addend
        };
        Ok(match relocation.kind {
            RelocKind::B16 | RelocKind::B21 | RelocKind::B26 => {
                (branch_to_function(inst, &reference)?, 4)
            }
            RelocKind::CALL36 => {
                match next.filter(|next| next.opcode() == Opcode::JIRL).map(|jump| jump.value(0)) {
                    Some(0) => (format!("JMP {reference}"), 8),
                    Some(1) => (format!("JAL {reference}"), 8),
                    _ => return Err(cannot(inst, "no call or jump follows it")),
                }
            }
            RelocKind::PCALA_HI20 | RelocKind::GOT_PC_HI20
                if inst.opcode() == Opcode::PCALAU12I =>
            {
                let completes = |next: Inst| {
                    self.relocation_at(at + 4)
                        .is_some_and(|low| is_same_symbol(low) && only_completes(next, low))
                        && next.value(0) == inst.value(0)
                        && next.value(1) == inst.value(0)
                };
                let len = if next.is_some_and(completes) { 8 } else { 4 };
                (format!("MOVV ${reference}, {}", register(inst.value(0))), len)
            }
            RelocKind::PCALA_LO12 | RelocKind::GOT_PC_LO12 if self.has_page_of(relocation) => {
                if only_completes(inst, relocation) {
                    (format!("MOVV {}, {}", register(inst.value(1)), register(inst.value(0))), 4)
                } else if relocation.kind == RelocKind::PCALA_LO12 {
                    (plain(inst), 4)
                } else {
                    return Err(cannot(inst, "Go has no global offset table"));
                }
            }
            kind => return Err(cannot(inst, &format!("Go has nothing like this use of {kind}"))),
        })
    }

    /// Whether this function loads the page that the low part `low` is an offset into.
    fn has_page_of(&self, low: &Relocation) -> bool {
        let page = if low.kind == RelocKind::PCALA_LO12 {
            RelocKind::PCALA_HI20
        } else {
            RelocKind::GOT_PC_HI20
        };
        self.pages.contains(&(page, low.symbol, low.addend))
    }
}

/// Whether the instruction only turns a page into the symbol's address.
fn only_completes(inst: Inst, low: &Relocation) -> bool {
    [(Opcode::ADDI_D, RelocKind::PCALA_LO12), (Opcode::LD_D, RelocKind::GOT_PC_LO12)]
        .contains(&(inst.opcode(), low.kind))
}

/// The instruction in Go's syntax, if Go's own assembler gets it right.
fn in_go(inst: Inst, target: Option<&str>) -> Option<String> {
    if print::is_right_in_go(inst) { print::inst(inst, target) } else { None }
}

/// An instruction without a target, as a WORD if need be.
fn plain(inst: Inst) -> String {
    in_go(inst, None).unwrap_or_else(|| format!("{}\t// {inst}", Syntax::Go.data(inst.word())))
}

fn branch(inst: Inst, target: &str) -> Result<String> {
    // Go writes a comparison with zero in its shorter form, and chooses the offset itself.
    let mut operands: Vec<Operand> = inst.operands().collect();
    let mut opcode = inst.opcode();
    if matches!(opcode, Opcode::BEQ | Opcode::BNE)
        && let Some(zero) = operands.iter().position(|&operand| operand == Gpr::ZERO.into())
    {
        operands.remove(zero);
        opcode = if opcode == Opcode::BEQ { Opcode::BEQZ } else { Opcode::BNEZ };
    }
    operands.pop();
    operands.push(Operand::Imm(4));
    let near = Inst::new(opcode, &operands)?;
    in_go(near, Some(target)).ok_or_else(|| cannot(inst, "Go has no such branch"))
}

/// A branch to a function. In Go only `JMP` and `JAL` can be one, so a conditional one hops over that.
fn branch_to_function(inst: Inst, function: &str) -> Result<String> {
    match inst.opcode() {
        Opcode::B => Ok(format!("JMP {function}")),
        Opcode::BL => Ok(format!("JAL {function}")),
        _ => {
            let hop = widened(inst.word(), 0).and_then(|[hop, _]| Inst::decode(hop));
            let hop = hop.ok_or_else(|| cannot(inst, "it is not a branch"))?;
            Ok(format!("{}\n\tJMP\t{function}", branch(hop, "2(PC)")?))
        }
    }
}

fn cannot(inst: Inst, why: &str) -> Error {
    error!(Unsupported, "`{inst}` cannot be converted: {why}")
}
