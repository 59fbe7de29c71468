//! The assembler's core: words, labels, relocations and the sticky error.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::branch::{Branch, Reach};
use super::label::UNBOUND;
use super::push::push;
use super::relax::{self, Padding};
use super::{Code, Label};
use crate::error::{Error, Result, error};
use crate::isa::{Cpu, Fcc, Fcsr, Feature, Field, Fpr, Gpr, Inst, Opcode, Operand, Scr, Vr, Xr};
use crate::module::{RelocKind, Relocation, SymbolId, check_alignment};

/// Builds [`Code`] for one CPU.
///
/// Each instruction has a method, named after its mnemonic with `_` for `.`. Operands come in the
/// manual's order, and offsets are in bytes. A method that is given a bad operand, or that the CPU
/// lacks, emits nothing: the first such error sticks, and [`finish`](Self::finish) returns it.
///
/// A conditional branch that cannot reach its label becomes the opposite branch over a `b`. That
/// moves the code after it, so places are known only once finished: see [`Code::offset`].
#[derive(Debug)]
#[must_use = "errors show only in `finish`"]
pub struct Assembler {
    pub(super) code: Code,
    pub(super) cpu: Cpu,
    pub(super) error: Option<Error>,
    pub(super) keeps_comments: bool,
}

impl Assembler {
    /// An empty assembler that accepts what `cpu` runs. [`Code::recycle`] makes one too.
    #[inline]
    pub fn new(cpu: Cpu) -> Self {
        Code::default().recycle(cpu)
    }

    /// The CPU that it assembles for.
    pub fn cpu(&self) -> Cpu {
        self.cpu
    }

    /// Resolves the branches. Fails with the first error since the assembler was made.
    #[inline]
    pub fn finish(self) -> Result<Code> {
        match self.error {
            Some(error) => Err(error),
            None => relax::resolved(self.code),
        }
    }

    /// A label to [`bind`](Self::bind) later.
    #[inline]
    pub fn label(&mut self) -> Label {
        self.code.labels.add(UNBOUND)
    }

    /// A label that is bound to the next instruction.
    #[inline]
    pub fn here(&mut self) -> Label {
        self.code.labels.add(self.position())
    }

    /// Binds `label` to the next instruction.
    #[inline]
    pub fn bind(&mut self, label: Label) {
        let (here, is_ours) = (self.position(), self.code.labels.owns(label));
        match self.code.labels.places.get_mut(label.index as usize) {
            Some(place @ &mut UNBOUND) if is_ours => *place = here,
            _ => self.refuse_label(label),
        }
    }

    /// Emits a word unchecked, as data or as an instruction that the tables lack.
    #[inline]
    pub fn word(&mut self, word: u32) {
        push(&mut self.code.words, word);
    }

    /// Emits an instruction that was built or decoded elsewhere.
    ///
    /// A branch keeps its numeric offset. If widening another branch would change what that offset
    /// points to, `finish` fails.
    pub fn inst(&mut self, inst: Inst) {
        if let Some(offset) = inst.target_offset() {
            self.code.fixed_branches.push((self.position(), offset / 4));
        }
        self.emit_valid(inst);
    }

    /// Emits an instruction whose last operand the linker fills in from `symbol + addend`.
    pub fn relocated(&mut self, inst: Inst, kind: RelocKind, symbol: SymbolId, addend: i64) {
        if !kind.fits(inst.opcode()) {
            return self.fail(error!(Operand, "{kind} does not apply to `{}`", inst.opcode()));
        }
        self.relocate(kind, symbol, addend);
        self.emit_valid(inst);
    }

    /// Pads with `nop` up to a multiple of `bytes`, a power of two, from the start of the code.
    pub fn align(&mut self, bytes: u32) {
        if let Err(error) = check_alignment(bytes.into()) {
            return self.fail(error);
        }
        let (at, align) = (self.position(), bytes.div_ceil(4));
        let len = at.next_multiple_of(align) - at;
        self.code.paddings.push(Padding { at, len, align });
        (0..len).for_each(|_| self.nop());
    }

    /// Makes [`comment`](Self::comment) record its text, which listings of the code then show.
    pub fn keep_comments(&mut self) {
        self.keeps_comments = true;
    }

    /// Remarks on the next instruction.
    #[inline]
    pub fn comment(&mut self, text: impl Into<Cow<'static, str>>) {
        if self.keeps_comments {
            self.code.comments.push((u64::from(self.position()) * 4, text.into()));
        }
    }

    #[inline]
    fn position(&self) -> u32 {
        self.code.words.len() as u32
    }

    /// Attaches a relocation to the next instruction.
    pub(super) fn relocate(&mut self, kind: RelocKind, symbol: SymbolId, addend: i64) {
        let offset = u64::from(self.position()) * 4;
        self.code.relocations.push(Relocation { offset, kind, symbol, addend });
    }

    fn emit_valid(&mut self, inst: Inst) {
        match inst.validate().and(inst.opcode().require(self.cpu)) {
            Ok(()) => self.word(inst.word()),
            Err(error) => self.fail(error.into()),
        }
    }

    /// Emits an instruction whose opcode is known only at run time.
    #[inline]
    pub(crate) fn emit(&mut self, opcode: Opcode, operands: &[Operand]) {
        match opcode.require(self.cpu).and_then(|()| Inst::new(opcode, operands)) {
            Ok(inst) => self.word(inst.word()),
            Err(error) => self.fail(error.into()),
        }
    }

    /// Like `emit`, for a branch. `operands` has a zero in place of the offset.
    pub(crate) fn emit_branch(&mut self, opcode: Opcode, operands: &[Operand], target: Label) {
        match (
            opcode.require(self.cpu).and_then(|()| Inst::new(opcode, operands)),
            Reach::of(opcode),
        ) {
            (Ok(inst), Some(reach)) => self.branch(inst.word(), reach, target),
            (Ok(_), None) => self.fail(error!(Operand, "`{opcode}` takes no label")),
            (Err(error), _) => self.fail(error.into()),
        }
    }

    /// Where a typed method goes when its inline tests fail. `word` has only its registers in place.
    #[inline(always)]
    fn refuse(&mut self, opcode: Opcode, word: u32, immediates: [i64; 2]) {
        self.error =
            Some(refusal(self.error.take(), self.position(), self.cpu, opcode, word, immediates));
    }

    #[inline]
    fn branch(&mut self, word: u32, reach: Reach, target: Label) {
        if !self.code.labels.owns(target) {
            return self.refuse_label(target);
        }
        let branch = Branch { at: self.position(), label: target.index, reach };
        push(&mut self.code.branches, branch);
        self.word(word);
    }

    #[inline(always)]
    fn refuse_label(&mut self, label: Label) {
        self.error = Some(label_refusal(
            self.error.take(),
            self.position(),
            label.index,
            self.code.labels.owns(label),
        ));
    }

    #[cold]
    pub(crate) fn fail(&mut self, error: Error) {
        self.error = Some(first_error(self.error.take(), self.position(), error));
    }
}

// Like `push`, these take what they need by value, so that the assembler's address does not escape.

#[cold]
#[inline(never)]
fn refusal(
    earlier: Option<Error>,
    position: u32,
    cpu: Cpu,
    opcode: Opcode,
    word: u32,
    immediates: [i64; 2],
) -> Error {
    let mut immediates = immediates.into_iter();
    let operand = |field: &Field| match field.class() {
        Some(_) => field.decode(word),
        None => Operand::Imm(immediates.next().unwrap_or(0)),
    };
    let operands: Vec<Operand> = opcode.fields().iter().map(operand).collect();
    let error = opcode
        .require(cpu)
        .and_then(|()| Inst::new(opcode, &operands))
        .map_or_else(Error::from, |trap| {
            error!(Operand, "`{trap:#}` always traps").with_help("if that is the aim, use `ud`")
        });
    first_error(earlier, position, error)
}

#[cold]
#[inline(never)]
fn label_refusal(earlier: Option<Error>, position: u32, label: u32, is_ours: bool) -> Error {
    let fault = if is_ours { "is bound twice" } else { "belongs to another assembler" };
    first_error(earlier, position, error!(Label, "label {label} {fault}"))
}

fn first_error(earlier: Option<Error>, position: u32, error: Error) -> Error {
    earlier.unwrap_or_else(|| {
        Error::new(error.kind(), alloc::format!("instruction {position}: {error}"))
    })
}

/// The register rule of the AM* instructions.
#[inline]
fn is_distinct(rd: Gpr, rj: Gpr, rk: Gpr) -> bool {
    rd != rj && rd != rk || rd == Gpr::ZERO
}

include!(concat!(env!("OUT_DIR"), "/emitters.rs"));
