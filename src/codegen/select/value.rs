//! The registers of IR values, and what is known of the bits above their width.
//!
//! Those bits are left as they fall, and are extended only for a use that looks at them. Constants and
//! addresses are made near each use, so they never occupy a register for long.

use alloc::vec::Vec;

use super::Selector;
use super::insts::Src;
use crate::atomic::Extension;
use crate::ir::function::{Def, Function};
use crate::ir::{BinOp, Block, Cast, Flag, Op, Promises, Type, Value};
use crate::isa::Opcode;

/// The extensions that a register is known to be in. A value that fills its registers, or whose top bit
/// is clear, can be in both.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Known {
    pub(super) sign: bool,
    pub(super) zero: bool,
}

impl Known {
    pub(super) const NOTHING: Self = Self { sign: false, zero: false };
    pub(super) const SIGN: Self = Self { sign: true, zero: false };
    pub(super) const ZERO: Self = Self { sign: false, zero: true };
    pub(super) const BOTH: Self = Self { sign: true, zero: true };

    pub(super) fn has(self, extension: Extension) -> bool {
        match extension {
            Extension::Any => true,
            Extension::Sign => self.sign,
            Extension::Zero => self.zero,
        }
    }

    /// What holds of two registers alike.
    pub(super) fn common(self, other: Self) -> Self {
        Self { sign: self.sign && other.sign, zero: self.zero && other.zero }
    }
}

impl From<Extension> for Known {
    fn from(extension: Extension) -> Self {
        Self { sign: extension == Extension::Sign, zero: extension == Extension::Zero }
    }
}

/// A value in registers. `high` is `$zero` unless it is wider than 64 bits.
#[derive(Clone, Copy, Debug)]
pub(super) struct ValueRegs {
    pub(super) low: Src,
    pub(super) high: Src,
    pub(super) known: Known,
}

impl ValueRegs {
    pub(super) const ZERO: Self = Self { low: Src::Zero, high: Src::Zero, known: Known::BOTH };

    pub(super) fn new(low: Src, known: Known) -> Self {
        Self { low, high: Src::Zero, known }
    }

    pub(super) fn wide(low: Src, high: Src) -> Self {
        Self { low, high, known: Known::NOTHING }
    }

    /// The registers that a value of type `ty` takes, the low one first.
    pub(super) fn halves(self, ty: Type) -> impl Iterator<Item = Src> {
        [self.low, self.high].into_iter().take(1 + usize::from(is_pair(ty)))
    }
}

/// Whether a value of this type takes two registers.
pub(super) fn is_pair(ty: Type) -> bool {
    ty.lane_bits() > 64
}

#[derive(Clone, Copy)]
struct State {
    regs: ValueRegs,
    is_defined: bool,
    /// The last extension made of it, good for the rest of the block that made it.
    extended: Option<(Block, ValueRegs)>,
}

/// The registers that each value has so far.
#[derive(Default)]
pub(super) struct Values(Vec<State>);

impl Values {
    pub(super) fn reset(&mut self, function: &Function) {
        self.0.clear();
        self.0.resize(
            function.values.len(),
            State {
                regs: ValueRegs::new(Src::Zero, Known::NOTHING),
                is_defined: false,
                extended: None,
            },
        );
    }
}

/// A constant of type `ty` as a register holds it. Left to choose, we zero-extend only an `i1`.
pub(super) fn extended_constant(ty: Type, bits: u128, wanted: Extension) -> i128 {
    match wanted {
        Extension::Zero => bits as i128,
        Extension::Any if ty == Type::I1 => bits as i128,
        Extension::Any | Extension::Sign => ty.signed(bits),
    }
}

/// The extension that instructions on a value of this type most often leave.
pub(super) fn usual_extension(ty: Type) -> Extension {
    if ty == Type::I32 { Extension::Sign } else { Extension::Zero }
}

impl<'a> Selector<'a, '_> {
    pub(super) fn define(&mut self, value: Value, regs: ValueRegs) {
        let ty = self.function.ty(value);
        if ty.is_vector() {
            self.note_vector(ty);
        }
        let fills_registers = ty.bits().is_multiple_of(64);
        let state = &mut self.values.0[value.index()];
        state.is_defined = true;
        state.regs = if fills_registers { ValueRegs { known: Known::BOTH, ..regs } } else { regs };
    }

    /// The operation and the operands of a value that has been left for its user to fold in.
    pub(super) fn deferred(&self, value: Value) -> Option<(Op, &'a [Value])> {
        let is_pending = self.demand.is_deferred(value) && !self.values.0[value.index()].is_defined;
        if !is_pending {
            return None;
        }
        let (_, inst) = self.function.producer(value)?;
        Some((inst.op, self.function.list(inst.operands)))
    }

    /// `value`, with whatever lies above it.
    pub(super) fn regs(&mut self, value: Value) -> ValueRegs {
        self.extended(value, Extension::Any)
    }

    /// The register of a value of up to 64 bits, with whatever lies above it.
    pub(super) fn src(&mut self, value: Value) -> Src {
        self.regs(value).low
    }

    /// Whether `extended` would cost nothing extra.
    pub(super) fn is_extended(&self, value: Value, extension: Extension) -> bool {
        match self.function.def(value) {
            Def::Param(_) | Def::Result(_) => self.ready(value, extension).is_some(),
            // A constant or an address is made in whichever extension is asked for.
            _ => true,
        }
    }

    /// Registers that hold `value` in this extension already.
    fn ready(&self, value: Value, extension: Extension) -> Option<ValueRegs> {
        let State { regs, extended, .. } = self.values.0[value.index()];
        match extended {
            _ if regs.known.has(extension) => Some(regs),
            Some((block, copy)) if block == self.block && copy.known.has(extension) => Some(copy),
            _ => None,
        }
    }

    /// `value` in this extension. One that was deferred is made now.
    pub(super) fn extended(&mut self, value: Value, extension: Extension) -> ValueRegs {
        let ty = self.function.ty(value);
        let function = self.function;
        match function.def(value) {
            Def::Result(index) if !self.values.0[value.index()].is_defined => {
                let regs = self.compute(&function.insts[index as usize]);
                self.define(value, regs);
            }
            Def::Param(_) | Def::Result(_) | Def::Forward(_) => {}
            _ => return self.made_anew(value, extension),
        }
        if let Some(regs) = self.ready(value, extension) {
            return regs;
        }
        let regs = self.values.0[value.index()].regs;
        if ty.is_float() {
            return regs;
        }
        let extended = self.extend(regs, ty, extension);
        if self.blocks.dominates_rest_of_ir_block() {
            self.values.0[value.index()].extended = Some((self.block, extended));
        }
        extended
    }

    /// Makes a constant, an address or an expression of those, which belong to no block.
    fn made_anew(&mut self, value: Value, extension: Extension) -> ValueRegs {
        let function = self.function;
        let ty = self.function.ty(value);
        let address = match function.def(value) {
            Def::Expression(index) => {
                let regs = self.compute(&function.expressions[index as usize]);
                let is_ready =
                    regs.known.has(extension) || ty.bits().is_multiple_of(64) || ty.is_float();
                return if is_ready { regs } else { self.extend(regs, ty, extension) };
            }
            _ if ty.is_vector() => self.vector_constant(value),
            Def::Global(global, offset) => match self.remat_of(value, extension) {
                Some(remat) => self.materialize(remat),
                None => self.global_address(global, offset),
            },
            Def::Slot(slot, offset) => match self.remat_of(value, extension) {
                Some(remat) => self.materialize(remat),
                None => self.slot_address(slot, offset),
            },
            _ => return self.constant_value(ty, function.constant(value).unwrap_or(0), extension),
        };
        ValueRegs::new(address, Known::BOTH)
    }

    fn extend(&mut self, regs: ValueRegs, ty: Type, extension: Extension) -> ValueRegs {
        match ty.bits() {
            // Negation turns 1 into all ones.
            1 if extension == Extension::Sign && regs.known.zero => {
                ValueRegs::new(self.rr(Opcode::SUB_D, Src::Zero, regs.low), Known::SIGN)
            }
            bits @ ..=64 => {
                ValueRegs::new(self.extend_register(regs.low, bits, extension), extension.into())
            }
            bits => ValueRegs {
                high: self.extend_register(regs.high, bits - 64, extension),
                known: extension.into(),
                ..regs
            },
        }
    }

    fn extend_register(&mut self, src: Src, bits: u32, extension: Extension) -> Src {
        match (extension, bits) {
            _ if src == Src::Zero => src,
            (Extension::Sign, 8) => self.unary(Opcode::EXT_W_B, src),
            (Extension::Sign, 16) => self.unary(Opcode::EXT_W_H, src),
            (Extension::Sign, 32) => self.ri(Opcode::ADDI_W, src, 0),
            (Extension::Sign, _) => {
                let at_top = self.ri(Opcode::SLLI_D, src, 64 - bits as i32);
                self.ri(Opcode::SRAI_D, at_top, 64 - bits as i32)
            }
            (_, ..=12) => self.ri(Opcode::ANDI, src, (1 << bits) - 1),
            _ => self.pick(src, bits - 1, 0),
        }
    }

    fn constant_value(&mut self, ty: Type, bits: u128, wanted: Extension) -> ValueRegs {
        let signed = ty.signed(bits);
        let extended = extended_constant(ty, bits, wanted);
        let known = if ty.bits().is_multiple_of(64) {
            Known::BOTH
        } else {
            Known { sign: extended == signed, zero: extended >= 0 }
        };
        let low = self.constant(extended as i64);
        match ty.bits() {
            _ if ty.is_float() => ValueRegs::new(self.float_from_bits(low, ty), Known::NOTHING),
            ..=64 => ValueRegs::new(low, known),
            _ => ValueRegs { low, high: self.constant((extended >> 64) as i64), known },
        }
    }

    /// A constant as a signed number, if `value` is a constant of up to 64 bits.
    pub(super) fn signed_constant(&self, value: Value) -> Option<i64> {
        let ty = self.function.ty(value);
        if ty.bits() > 64 {
            return None;
        }
        self.function.constant(value).map(|bits| ty.signed(bits) as i64)
    }

    pub(super) fn float_from_bits(&mut self, bits: Src, ty: Type) -> Src {
        self.unary(if ty.bits() == 32 { Opcode::MOVGR2FR_W } else { Opcode::MOVGR2FR_D }, bits)
    }

    /// The bits of a float, sign-extended.
    pub(super) fn bits_of_float(&mut self, value: Value) -> Src {
        if let Some(bits) = self.signed_constant(value) {
            return self.constant(bits);
        }
        let float = self.src(value);
        let is_single = self.function.ty(value) == Type::F32;
        self.unary(if is_single { Opcode::MOVFR2GR_S } else { Opcode::MOVFR2GR_D }, float)
    }

    /// A zero extension survives if the bits that are cut off are part of it. `nuw` cannot say so: what is
    /// known of a register must hold of poison too, which `select` and `freeze` let through as a value.
    fn truncated(&mut self, value: Value, to: Type) -> ValueRegs {
        let regs = self.regs(value);
        let used = self.significant_bits(value);
        let zero = regs.known.zero && used <= to.bits();
        // If the new top bit is clear as well, the zeros above it are its sign extension too.
        let sign = zero && used < to.bits();
        ValueRegs::new(regs.low, Known { sign, zero })
    }

    /// A bound on the bits of `value` that may be set, as the instruction that yields it shows.
    fn significant_bits(&self, value: Value) -> u32 {
        let function = self.function;
        let bits = self.function.ty(value).bits();
        let Some((_, inst)) = function.producer(value) else { return bits };
        let operands = function.list(inst.operands);
        match (inst.op, operands.get(1).and_then(|&second| function.constant(second))) {
            (Op::Cast(Cast::ZExt), _) => function.ty(operands[0]).bits(),
            (Op::Binary(BinOp::And), Some(mask)) => 128 - mask.leading_zeros(),
            (Op::Binary(BinOp::LShr), Some(amount)) if amount < bits.into() => bits - amount as u32,
            _ => bits,
        }
    }

    pub(super) fn cast(
        &mut self,
        cast: Cast,
        promises: Promises,
        value: Value,
        to: Type,
    ) -> ValueRegs {
        let from = self.function.ty(value);
        match cast {
            Cast::Trunc if to.bits() > 64 => {
                ValueRegs { known: Known::NOTHING, ..self.regs(value) }
            }
            Cast::Trunc => self.truncated(value, to),
            // Without a sign, either extension will do, and this one is free.
            Cast::ZExt if promises.has(Flag::NonNegative) && self.regs(value).known.sign => {
                self.cast(Cast::SExt, promises, value, to)
            }
            // The top bit of the wider type is clear, so it is in both extensions.
            Cast::ZExt => ValueRegs { known: Known::BOTH, ..self.extended(value, Extension::Zero) },
            Cast::SExt => {
                let regs = self.extended(value, Extension::Sign);
                let high = if from.bits() <= 64 && to.bits() > 64 {
                    self.ri(Opcode::SRAI_D, regs.low, 63)
                } else {
                    regs.high
                };
                ValueRegs { low: regs.low, high, known: Known::SIGN }
            }
            Cast::Bitcast if from == to => self.regs(value),
            Cast::Bitcast if from.is_float() => {
                ValueRegs::new(self.bits_of_float(value), Known::SIGN)
            }
            Cast::Bitcast => {
                let bits = self.src(value);
                ValueRegs::new(self.float_from_bits(bits, to), Known::NOTHING)
            }
        }
    }
}
