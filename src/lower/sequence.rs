//! One sequence in the making, and the steps that several families share.

use super::regs::Checked;
use super::{Lowering, Strategy};
use crate::atomic::{Extension, Ordering, Width};
use crate::emit::Assembler;
use crate::isa::{Barrier, Feature, Gpr, Opcode, Operand};

pub(super) struct Sequence<'a> {
    pub(super) asm: &'a mut Assembler,
    pub(super) plan: &'a Lowering,
    pub(super) regs: Checked<'a>,
    pub(super) width: Width,
}

/// An object as part of the aligned word around it, or of the doubleword if it may be unaligned.
#[derive(Clone, Copy)]
pub(super) struct Lane {
    /// The word's address.
    pub(super) base: Gpr,
    /// The lane's first bit, in the low bits, which are all that the container's shifts look at.
    pub(super) shift: Gpr,
}

impl<'a> Sequence<'a> {
    pub(super) fn new(asm: &'a mut Assembler, plan: &'a Lowering, regs: Checked<'a>) -> Self {
        Self { asm, plan, regs, width: plan.atomic.width }
    }

    pub(super) fn emit(mut self) {
        match self.plan.strategy {
            Strategy::Fence => self.fence(),
            Strategy::Load => self.load(),
            Strategy::Store => self.store(),
            Strategy::Am(op) => self.single_am(op),
            Strategy::AmOnWord(op) => self.am_on_word(op),
            Strategy::AmcasLoop(op) => self.amcas_loop(op),
            Strategy::LlScLoop(op) => self.ll_sc_loop(op),
            Strategy::MaskedLoop(op) => self.masked_loop(op),
            Strategy::Amcas => self.single_amcas(),
            Strategy::LlScCas => self.ll_sc_cas(),
            Strategy::MaskedCas => self.masked_cas(),
            Strategy::VectorLoad => self.vector_load(),
            Strategy::VectorStore => self.vector_store(),
            Strategy::QuadLoop(op) => self.quad_loop(op),
            Strategy::QuadCas => self.quad_cas(),
            Strategy::FencedLoop(op) => self.fenced_loop(op),
            Strategy::FencedCas => self.fenced_cas(),
        }
    }

    /// Takes a scratch register.
    pub(super) fn temp(&mut self) -> Gpr {
        *self.regs.scratch.split_off_first().expect("`temporaries` counts every scratch register")
    }

    /// The register that receives one half of the old contents. `$zero` if nothing needs them.
    pub(super) fn old(&mut self, half: usize) -> Gpr {
        if self.regs.is_old_in_scratch || self.plan.atomic.is_float() {
            self.temp()
        } else {
            self.regs.result[half]
        }
    }

    /// `operand`, extended as the old contents are, if the sequence compares the two.
    pub(super) fn comparable(&mut self, operand: Gpr) -> Gpr {
        if !self.plan.extends_operand() {
            return operand;
        }
        let extended = self.temp();
        self.asm.comment("extend the operand like the value it is compared with");
        self.extend(extended, operand, self.plan.old_extension());
        extended
    }

    /// Sets `rd` to `rj`, extended from the operation's width.
    pub(super) fn extend(&mut self, rd: Gpr, rj: Gpr, extension: Extension) {
        let unused_bits = 32_u8.saturating_sub(self.width.bits() as u8);
        match extension {
            _ if self.plan.has(Feature::La64) => extend(self.asm, rd, rj, self.width, extension),
            _ if unused_bits == 0 => self.copy(rd, rj),
            Extension::Any => self.copy(rd, rj),
            Extension::Zero if self.width == Width::W8 => self.asm.andi(rd, rj, 0xff),
            _ => {
                let back =
                    if extension == Extension::Sign { Opcode::SRAI_W } else { Opcode::SRLI_W };
                self.asm.slli_w(rd, rj, unused_bits);
                self.asm.emit(back, &[rd.into(), rd.into(), i64::from(unused_bits).into()]);
            }
        }
    }

    /// An instruction on whole registers, given its `.w` and `.d` forms.
    pub(super) fn on_registers(
        &mut self,
        [word, doubleword]: [Opcode; 2],
        rd: Gpr,
        rj: Gpr,
        last: impl Into<Operand>,
    ) {
        let opcode = if self.plan.has(Feature::La64) { doubleword } else { word };
        self.asm.emit(opcode, &[rd.into(), rj.into(), last.into()]);
    }

    /// An instruction on the lane's container, given its `.w` and `.d` forms.
    pub(super) fn on_container(&mut self, [word, doubleword]: [Opcode; 2], operands: &[Operand]) {
        self.asm.emit(if self.plan.variant.is_unaligned { doubleword } else { word }, operands);
    }

    pub(super) fn copy(&mut self, rd: Gpr, rj: Gpr) {
        if rd != rj && rd != Gpr::ZERO {
            self.asm.move_(rd, rj);
        }
    }

    /// Moves the old contents to the result, as the caller wants them.
    pub(super) fn deliver(&mut self, old: Gpr) {
        let result = self.regs.result[0];
        let wanted = self.plan.result_extension;
        match self.regs.float_result {
            Some(result) if self.width == Width::W32 => self.asm.movgr2fr_w(result, old),
            Some(result) => self.asm.movgr2fr_d(result, old),
            None if result == Gpr::ZERO => {}
            None if wanted == self.plan.old_extension() => self.copy(result, old),
            None => self.extend(result, old, wanted),
        }
    }

    /// Finds the object's lane in the word around it.
    pub(super) fn lane(&mut self) -> Lane {
        let address = self.regs.address;
        let shift = self.temp();
        self.asm.comment("the lane's position in its word, in bits");
        self.asm.slli_d(shift, address, 3);
        let base = if self.plan.may_clobber_address { address } else { self.temp() };
        self.copy(base, address);
        self.asm.comment("the word's address");
        let variant = self.plan.variant;
        // A width's number is the logarithm of its bytes. Clearing the address bits below the
        // container's aligns the address. If those below the object's own are kept, a misaligned object
        // faults.
        let highest_cleared = variant.container() as u8 - 1;
        let lowest_cleared = if variant.checks_alignment { self.width as u8 } else { 0 };
        self.asm.bstrins_d(base, Gpr::ZERO, highest_cleared, lowest_cleared);
        Lane { base, shift }
    }

    /// The rotation that undoes the lane's shift.
    pub(super) fn unshift(&mut self, lane: Lane) -> Gpr {
        let unshift = self.temp();
        self.asm.comment("the rotation that puts the lane back");
        self.asm.sub_w(unshift, Gpr::ZERO, lane.shift);
        unshift
    }

    /// An AM* or AMCAS instruction.
    pub(super) fn am(&mut self, opcode: Opcode, rd: Gpr, rk: Gpr, rj: Gpr) {
        self.asm.comment(match (self.plan.needs_db(), self.plan.atomic.ordering) {
            (false, _) => "atomic, and orders nothing",
            (true, Ordering::Relaxed) if !self.plan.orders_on_failure() => {
                "_db, since the LA664 can lose updates without it"
            }
            (true, _) => "atomic, and a full barrier",
        });
        self.asm.emit(opcode, &[rd.into(), rk.into(), rj.into()]);
    }

    /// A load or store of any kind that takes an offset.
    pub(super) fn access(&mut self, opcode: Opcode, data: Gpr, base: Gpr) {
        self.asm.emit(opcode, &[data.into(), base.into(), 0.into()]);
    }

    /// The barrier that a read with this ordering needs after it, when no store follows.
    pub(super) fn barrier_after_read(&self, ordering: Ordering) -> Option<Barrier> {
        match ordering {
            Ordering::Relaxed
                if self.plan.has(Feature::LdSeqSa) || self.plan.variant.is_unordered =>
            {
                None
            }
            Ordering::Relaxed => Some(Barrier::SAME_ADDRESS),
            // Acquire would do only if stores are multi-copy atomic, which the manual does not say.
            Ordering::SeqCst => Some(Barrier::FULL),
            _ => Some(Barrier::ACQUIRE),
        }
    }

    pub(super) fn barrier(&mut self, barrier: Option<Barrier>) {
        if let Some(barrier) = barrier {
            self.asm.dbar(barrier);
        }
    }
}

/// Sets `rd` to `rj`, extended from `width`.
pub(crate) fn extend(asm: &mut Assembler, rd: Gpr, rj: Gpr, width: Width, extension: Extension) {
    match (extension, width) {
        (Extension::Any, _) | (_, Width::W64 | Width::W128) if rd == rj || rd == Gpr::ZERO => {}
        (Extension::Any, _) | (_, Width::W64 | Width::W128) => asm.move_(rd, rj),
        (Extension::Sign, Width::W8) => asm.ext_w_b(rd, rj),
        (Extension::Sign, Width::W16) => asm.ext_w_h(rd, rj),
        (Extension::Sign, Width::W32) => asm.addi_w(rd, rj, 0),
        (Extension::Zero, Width::W8) => asm.andi(rd, rj, 0xff),
        (Extension::Zero, _) => asm.bstrpick_d(rd, rj, width.bits() - 1, 0),
    }
}
