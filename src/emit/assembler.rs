//! The assembler's core: words, labels, relocations and the sticky error.

use alloc::borrow::Cow;
use alloc::vec::Vec;
use core::hint::cold_path;

use super::branch::{Branch, Reach};
use super::code::Padding;
use super::deferred::{Deferred, Task};
use super::label::UNBOUND;
use super::push::push;
use super::relax;
use super::{Code, Label};
use crate::error::{Error, Result, error};
use crate::isa::{Cpu, Fcc, Fcsr, Feature, Field, Fpr, Gpr, Inst, Opcode, Operand, Scr, Vr, Xr};
use crate::module::{RelocKind, Relocation, SymbolId, check_alignment};

/// Builds [`Code`] for one CPU.
///
/// Each instruction has a method, named after its mnemonic with `_` for `.`. Operands come in the
/// manual's order, and offsets are in bytes. A method that is given a bad operand, or that the CPU
/// lacks, is an error: the first one sticks, and [`finish`](Self::finish) returns it.
///
/// A conditional branch that cannot reach its label becomes the opposite branch over a `b`. That
/// moves the code after it, so places are known only once finished: see [`Code::offset`]. An
/// instruction with a number for its offset from the PC, such as `pcaddu12i`, cannot follow: if the
/// move may change what it points to, `finish` fails.
#[derive(Debug)]
#[must_use = "errors show only in `finish`"]
pub struct Assembler {
    pub(super) code: Code,
    pub(super) cpu: Cpu,
    pub(super) error: Option<Error>,
    keeps_comments: bool,
}

impl Code {
    /// An empty assembler that reuses this code's memory.
    pub fn recycle(mut self, cpu: Cpu) -> Assembler {
        self.clear();
        Assembler { code: self, cpu, error: None, keeps_comments: false }
    }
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
        if self.code.deferred.is_some() || !self.cpu.has(Feature::La64) {
            return self.finish_slowly();
        }
        match self.error {
            Some(error) => Err(error),
            None => relax::resolved(self.code),
        }
    }

    #[inline(never)]
    fn finish_slowly(mut self) -> Result<Code> {
        self.pool();
        if let Some(error) = self.error {
            return Err(error);
        }
        let code = relax::resolved(self.code)?.complete()?;
        if !self.cpu.has(Feature::La64) {
            code.require(self.cpu)?;
        }
        Ok(code)
    }

    /// The first error so far, which [`finish`](Self::finish) will return.
    #[inline]
    pub fn error(&self) -> Option<&Error> {
        self.error.as_ref()
    }

    /// Where the next instruction goes, in bytes from the start. If widening a branch would move that place,
    /// [`finish`](Self::finish) fails. A [label](Self::here) follows such a move.
    pub fn offset(&mut self) -> usize {
        let offset = self.position() as usize * 4;
        let label = self.here();
        self.deferred().tasks.push(Task::KeepOffset(label, offset));
        offset
    }

    /// A label to [`bind`](Self::bind) later.
    #[inline]
    pub fn label(&mut self) -> Label {
        self.code.labels.add(UNBOUND)
    }

    /// A label that is bound to the next instruction.
    #[inline]
    pub fn here(&mut self) -> Label {
        self.code.labels.last_place = self.position();
        self.code.labels.add(self.position())
    }

    /// Binds `label` to the next instruction.
    #[inline]
    pub fn bind(&mut self, label: Label) {
        let here = self.position();
        let index = self.code.labels.index(label);
        self.code.labels.last_place = here;
        match self.code.labels.places.get_mut(index) {
            Some(place @ &mut UNBOUND) => *place = here,
            _ => {
                cold_path();
                self.refuse_label(index);
            }
        }
    }

    /// Emits a word unchecked, such as an instruction that the tables lack.
    ///
    /// If it decodes as an instruction that is relative to the PC, `finish` holds it to its target.
    /// So use [`data`](Self::data) for a word that is no instruction.
    #[inline]
    pub fn word(&mut self, word: u32) {
        push(&mut self.code.words, word);
    }

    /// Emits a word that is never run.
    pub fn data(&mut self, word: u32) {
        self.code.data.push(self.position());
        self.word(word);
    }

    /// Emits an instruction that was built or decoded elsewhere. A branch keeps its numeric offset.
    pub fn inst(&mut self, inst: Inst) {
        match inst.validate().and(inst.opcode().require(self.cpu)) {
            Ok(()) => self.word(inst.word()),
            Err(error) => self.fail(error.into()),
        }
    }

    /// Emits an instruction whose last operand the linker fills in from `symbol + addend`.
    pub fn relocated(&mut self, inst: Inst, kind: RelocKind, symbol: SymbolId, addend: i64) {
        if !kind.fits(inst.opcode()) {
            return self.fail(error!(Operand, "{kind} does not apply to `{}`", inst.opcode()));
        }
        self.relocate(kind, symbol, addend);
        self.inst(inst);
    }

    /// Pads with `nop` up to a multiple of `bytes`, a power of two, from the start of the code.
    pub fn align(&mut self, bytes: u32) {
        if let Err(error) = check_alignment(bytes.into()) {
            return self.fail(error);
        }
        let at = self.position();
        let align = bytes.div_ceil(4);
        let len = at.next_multiple_of(align) - at;
        // Labels that are already here must stay in front of this padding, should it ever grow.
        if len == 0 && self.code.labels.last_place == at {
            let padding = self.code.paddings.len();
            let places = self.code.labels.places.iter().enumerate();
            self.code.labels_before_padding.extend(
                places.filter(|&(_, &place)| place == at).map(|(label, _)| (label, padding)),
            );
        }
        self.code.paddings.push(Padding { at, len, align });
        for _ in 0..len {
            self.nop();
        }
    }

    /// Makes [`comment`](Self::comment) record its text, which listings of the code then show.
    pub fn keep_comments(&mut self) {
        self.keeps_comments = true;
    }

    pub(crate) fn keeps_comments(&self) -> bool {
        self.keeps_comments
    }

    /// Remarks on the next instruction.
    #[inline]
    pub fn comment(&mut self, text: impl Into<Cow<'static, str>>) {
        if self.keeps_comments {
            self.code.comments.push((u64::from(self.position()) * 4, text.into()));
        }
    }

    /// The number of the next word.
    #[inline]
    fn position(&self) -> u32 {
        self.code.words.len() as u32
    }

    pub(super) fn deferred(&mut self) -> &mut Deferred {
        self.code.deferred.get_or_insert_default()
    }

    /// Runs `append`, and takes back its instructions if it fails. It must add no relocation, padding
    /// or data, and bind only labels of its own.
    pub(crate) fn all_or_nothing<T>(
        &mut self,
        append: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let word_count = self.code.words.len();
        let branch_count = self.code.branches.len();
        let label_count = self.code.labels.places.len();
        let comment_count = self.code.comments.len();
        let last_place = self.code.labels.last_place;
        let outcome = append(self);
        if outcome.is_err() {
            self.code.words.truncate(word_count);
            self.code.branches.truncate(branch_count);
            self.code.labels.places.truncate(label_count);
            self.code.comments.truncate(comment_count);
            self.code.labels.last_place = last_place;
        }
        outcome
    }

    /// Attaches a relocation to the next instruction.
    pub(crate) fn relocate(&mut self, kind: RelocKind, symbol: SymbolId, addend: i64) {
        let offset = u64::from(self.position()) * 4;
        self.code.relocations.push(Relocation { offset, kind, symbol, addend });
    }

    /// Emits an instruction whose opcode is known only at run time.
    #[inline]
    pub(crate) fn emit(&mut self, opcode: Opcode, operands: &[Operand]) {
        self.emit_or_fail(opcode.require(self.cpu).and_then(|()| Inst::new(opcode, operands)));
    }

    /// Emits an instruction that the caller has checked against the CPU, or records why there is none.
    #[inline]
    pub(crate) fn emit_or_fail(
        &mut self,
        inst: core::result::Result<Inst, crate::isa::EncodeError>,
    ) {
        match inst {
            Ok(inst) => self.word(inst.word()),
            Err(error) => self.fail(error.into()),
        }
    }

    /// Like `emit`, for a branch. `operands` has a zero in place of the offset.
    pub(crate) fn emit_branch(&mut self, opcode: Opcode, operands: &[Operand], target: Label) {
        let inst = match opcode.require(self.cpu).and_then(|()| Inst::new(opcode, operands)) {
            Ok(inst) => inst,
            Err(error) => return self.fail(error.into()),
        };
        match Reach::of(opcode) {
            Some(reach) => self.branch(inst.word(), reach, target),
            None => self.fail(error!(Operand, "`{opcode}` takes no label")),
        }
    }

    /// Where a typed method goes when its inline tests fail, to find out why they did. `word` has its
    /// registers in place, and `first` and `second` are its immediates.
    #[cold]
    #[inline(never)]
    fn refuse(&mut self, opcode: Opcode, word: u32, first: i64, second: i64) {
        let mut immediates = [first, second].into_iter();
        let operand = |field: &Field| match field.class() {
            Some(_) => field.decode(word),
            None => Operand::Imm(immediates.next().unwrap_or(0)),
        };
        let operands: Vec<Operand> = opcode.fields().iter().map(operand).collect();
        self.fail(match opcode.require(self.cpu).and_then(|()| Inst::new(opcode, &operands)) {
            Ok(trap) => {
                error!(Operand, "`{trap:#}` always traps").with_help("if that is the aim, use `ud`")
            }
            Err(error) => error.into(),
        });
        self.word(word);
    }

    #[inline]
    fn branch(&mut self, word: u32, reach: Reach, target: Label) {
        let at = self.position();
        let label = self.code.labels.index(target);
        let Code { words, branches, labels, .. } = &mut self.code;
        let has_room = words.len() < words.capacity() && branches.len() < branches.capacity();
        if !has_room || label >= labels.places.len() {
            cold_path();
            return self.branch_slowly(word, reach, label);
        }
        words.push(word);
        branches.push(Branch::new(at, label, reach));
    }

    #[cold]
    #[inline(never)]
    fn branch_slowly(&mut self, word: u32, reach: Reach, label: usize) {
        if label >= self.code.labels.places.len() {
            self.refuse_label(label);
        }
        let at = self.position();
        self.word(word);
        push(&mut self.code.branches, Branch::new(at, label, reach));
    }

    #[cold]
    #[inline(never)]
    fn refuse_label(&mut self, index: usize) {
        self.fail(match self.code.labels.places.get(index) {
            Some(_) => error!(Label, "label {index} is bound twice"),
            None => error!(Label, "the label belongs to another assembler"),
        });
    }

    /// Records the error at the next instruction, unless there has been one before.
    #[cold]
    pub(crate) fn fail(&mut self, error: Error) {
        if self.error.is_none() {
            self.error = Some(error.about(format_args!("instruction {}", self.position())));
        }
    }
}

/// The register rule of the AM* instructions: the result overwrites no source, or is thrown away.
#[inline]
fn is_distinct(rd: Gpr, rj: Gpr, rk: Gpr) -> bool {
    rd != rj && rd != rk || rd == Gpr::ZERO
}

include!(concat!(env!("OUT_DIR"), "/emitters.rs"));
