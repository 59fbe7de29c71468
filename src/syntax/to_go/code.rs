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

use super::pieces::{Names, Piece, Pieces};
use super::{Comments, check_length, relocations_in};
use crate::emit::constant::nop;
use crate::error::{Error, Result, error};
use crate::isa::{Gpr, Inst, Opcode, Operand};
use crate::module::{RelocKind, Relocation, Section, SymbolId};
use crate::syntax::Syntax;
use crate::syntax::go::print;

struct Function<'a> {
    pieces: &'a Pieces<'a>,
    section: &'a Section,
    piece: &'a Piece<'a>,
    /// The pieces of its section.
    neighbours: &'a [Piece<'a>],
    labels: BTreeMap<u64, Vec<String>>,
    /// The kind, symbol and addend of each relocation that loads a page.
    pages: HashSet<(RelocKind, SymbolId, i64)>,
}

pub(super) fn function(
    pieces: &Pieces<'_>,
    section: &Section,
    neighbours: &[Piece<'_>],
    index: usize,
    comments: &mut Comments<'_>,
    out: &mut String,
) -> Result<()> {
    let piece = &neighbours[index];
    let next = neighbours.get(index + 1);
    let pages = relocations_in(section, piece.range.clone())
        .iter()
        .filter(|page| [RelocKind::PCALA_HI20, RelocKind::GOT_PC_HI20].contains(&page.kind))
        .map(|page| (page.kind, page.symbol, page.addend))
        .collect();
    let mut function =
        Function { pieces, section, piece, neighbours, labels: BTreeMap::new(), pages };
    function.name_labels();
    let _ = writeln!(
        out,
        "TEXT {}(SB), NOSPLIT|NOFRAME{}, $0",
        piece.name,
        if piece.is_weak { "|DUPOK" } else { "" }
    );
    function
        .check_distances()
        .and_then(|()| function.check_g())
        .and_then(|()| function.body(comments, out))
        .map_err(|error| error.in_function(piece.name.trim_end_matches("<>")))?;
    // Go need not put the next function next.
    let last = function.insts().map(|(_, inst)| inst).filter(|&inst| inst != nop()).last();
    let never_continues = last.is_some_and(|last| {
        last.opcode() == Opcode::B || last.opcode() == Opcode::JIRL && last.value(0) == 0
    });
    if let Some(next) = next.filter(|_| !never_continues) {
        let _ = writeln!(out, "\tJMP\t{}(SB)", next.name);
    }
    Ok(())
}

impl Function<'_> {
    fn word_at(&self, at: u64) -> Option<u32> {
        self.section
            .bytes
            .get(at as usize..self.piece.range.end as usize)?
            .first_chunk()
            .map(|&bytes| u32::from_le_bytes(bytes))
    }

    fn inst_at(&self, at: u64) -> Option<Inst> {
        Inst::decode(self.word_at(at)?)
    }

    fn relocation_at(&self, at: u64) -> Option<&Relocation> {
        relocations_in(self.section, at..at + 4).first()
    }

    fn target_of(&self, at: u64) -> Option<u64> {
        Some(at.wrapping_add_signed(self.inst_at(at)?.target_offset()?))
            .filter(|_| self.relocation_at(at).is_none())
    }

    fn insts(&self) -> impl Iterator<Item = (u64, Inst)> {
        self.piece.range.clone().step_by(4).filter_map(|at| Some((at, self.inst_at(at)?)))
    }

    /// Code that is jumped into by arithmetic must come out word for word.
    fn check_distances(&self) -> Result<()> {
        if !self.piece.may_be_indexed {
            return Ok(());
        }
        let may_move = |&(at, _): &(u64, Inst)| {
            self.relocation_at(at).is_some()
                || self
                    .target_of(at)
                    .is_some_and(|target| !(at + 4..self.piece.range.end).contains(&target))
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

    /// Go keeps the current goroutine in `$fp`.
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

    fn name_labels(&mut self) {
        let mut names = Names::default();
        for &(offset, name) in &self.piece.labels {
            self.labels.entry(offset).or_default().push(names.unique(name));
        }
        let branches = self.insts().filter(|(_, inst)| inst.opcode() != Opcode::BL);
        let targets: Vec<u64> = branches
            .filter_map(|(at, _)| self.target_of(at))
            .filter(|target| self.piece.range.contains(target))
            .collect();
        for target in targets {
            self.labels
                .entry(target)
                .or_insert_with(|| alloc::vec![names.unique(&format!("at_{target:x}"))]);
        }
    }

    fn body(&self, comments: &mut Comments<'_>, out: &mut String) -> Result<()> {
        let mut at = self.piece.range.start;
        while at < self.piece.range.end {
            self.labels
                .get(&at)
                .into_iter()
                .flatten()
                .for_each(|label| _ = writeln!(out, "{label}:"));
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
        let callee = self
            .neighbours
            .binary_search_by_key(&target, |piece| piece.range.start)
            .ok()
            .map(|index| &self.neighbours[index]);
        match (
            self.labels
                .get(&target)
                .filter(|_| self.piece.range.contains(&target) && inst.opcode() != Opcode::BL),
            callee,
        ) {
            (Some(labels), _) => branch(inst, &labels[0]),
            (_, Some(callee)) => leave(inst, &format!("{}(SB)", callee.name)),
            _ => {
                Err(cannot(inst, "it goes into the middle of another function, or out of the file"))
            }
        }
    }

    /// Go has no way to split an address. So the first half of a pair loads all of it, and the second
    /// adds nothing. Returns the text, and how many bytes it stands for.
    fn relocated(&self, at: u64, inst: Inst, relocation: &Relocation) -> Result<(String, u64)> {
        let reference = self.pieces.reference(relocation)?;
        let register = |number: i64| {
            if number == Gpr::FP.number().into() { "g".into() } else { format!("R{number}") }
        };
        let next = self.inst_at(at + 4).filter(|_| !self.labels.contains_key(&(at + 4)));
        let is_same_symbol = |other: &Relocation| {
            (other.symbol, other.addend) == (relocation.symbol, relocation.addend)
        };
        Ok(match relocation.kind {
            RelocKind::B16 | RelocKind::B21 | RelocKind::B26 => (leave(inst, &reference)?, 4),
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
                        && [next.value(0), next.value(1)] == [inst.value(0); 2]
                };
                (
                    format!("MOVV ${reference}, {}", register(inst.value(0))),
                    if next.is_some_and(completes) { 8 } else { 4 },
                )
            }
            RelocKind::PCALA_LO12 | RelocKind::GOT_PC_LO12 if self.has_page_of(relocation) => {
                match only_completes(inst, relocation) {
                    true => (
                        format!("MOVV {}, {}", register(inst.value(1)), register(inst.value(0))),
                        4,
                    ),
                    false if relocation.kind == RelocKind::PCALA_LO12 => (plain(inst), 4),
                    false => return Err(cannot(inst, "Go has no global offset table")),
                }
            }
            kind => return Err(cannot(inst, &format!("Go has nothing like this use of {kind}"))),
        })
    }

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

fn plain(inst: Inst) -> String {
    let text = print::inst(inst, None).filter(|_| print::is_right_in_go(inst));
    text.unwrap_or_else(|| format!("{}\t// {inst}", Syntax::Go.data(inst.word())))
}

fn branch(inst: Inst, target: &str) -> Result<String> {
    // Go writes a comparison with zero in its shorter form, and chooses the offset itself.
    let mut operands: Vec<Operand> = inst.operands().collect();
    let mut opcode = inst.opcode();
    if let (Opcode::BEQ | Opcode::BNE, Some(zero)) =
        (opcode, operands.iter().position(|&operand| operand == Gpr::ZERO.into()))
    {
        operands.remove(zero);
        opcode = if opcode == Opcode::BEQ { Opcode::BEQZ } else { Opcode::BNEZ };
    }
    operands.pop();
    operands.push(Operand::Imm(4));
    let near = Inst::new(opcode, &operands)?;
    print::inst(near, Some(target))
        .filter(|_| print::is_right_in_go(near))
        .ok_or_else(|| cannot(inst, "Go has no such branch"))
}

/// A branch to a function. In Go only `JMP` and `JAL` can be one, so a conditional one hops over that.
fn leave(inst: Inst, function: &str) -> Result<String> {
    match inst.opcode() {
        Opcode::B => Ok(format!("JMP {function}")),
        Opcode::BL => Ok(format!("JAL {function}")),
        _ => {
            let hop =
                crate::emit::branch::widened(inst.word(), 0).and_then(|[hop, _]| Inst::decode(hop));
            Ok(format!(
                "{}\n\tJMP\t{function}",
                branch(hop.ok_or_else(|| cannot(inst, "it is not a branch"))?, "2(PC)")?
            ))
        }
    }
}

fn cannot(inst: Inst, why: &str) -> Error {
    error!(Unsupported, "`{inst}` cannot be converted: {why}")
}
