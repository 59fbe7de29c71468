//! The results that the manual leaves open. The simulator gives what QEMU does, and code that relies on
//! that must not pass, so a check replaces each with garbage.

use crate::isa::{Cpu, Feature, Inst, Opcode, RegClass, cpucfg};
use crate::sim::Core;

/// The words of `cpucfg` that the manual defines. Every other reads as zero.
const CPUCFG_WORDS: [core::ops::RangeInclusive<u64>; 2] = [0..=6, 0x10..=0x14];

/// `frecipe` and `frsqrte` promise a relative error below 2^-14, which so many fraction bits give.
const ESTIMATED_BITS: u32 = 15;

/// The bits that code may not rely on. The same seed gives the same ones.
pub(super) struct Garbage(fastrand::Rng);

impl Garbage {
    pub(super) fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(!seed))
    }

    /// All zeros and all ones come often, since a real core is likely to give one of those.
    pub(super) fn bits(&mut self) -> u64 {
        match self.0.u8(..8) {
            0 => 0,
            1 => u64::MAX,
            _ => self.0.u64(..),
        }
    }

    /// One of the cores that `cpu` stands for: it has at least those features.
    pub(super) fn core_for(&mut self, cpu: Cpu) -> Cpu {
        let extra = Feature::all_in(self.bits() as u16);
        extra.fold(cpu, Cpu::with)
    }
}

/// What is open about the result of one instruction.
#[derive(Clone, Copy)]
pub(super) enum Open {
    DivisionByZero,
    UnextendedDivision,
    /// The bits of a vector register above a float result of this width.
    AboveFloat(u32),
    /// As above a float, and the low bits of its fraction too.
    Estimate(u32),
    /// The fields of this word of `cpucfg` that say nothing of a [`Feature`].
    Configuration(u64),
}

impl Open {
    /// `core` has yet to execute `inst`.
    #[inline]
    pub(super) fn of(inst: Inst, core: &Core) -> Option<Self> {
        let gpr = |index| core.gpr[inst.value(index) as usize];
        let is_extended = |value: u64| value == value as i32 as u64;
        match inst.opcode() {
            Opcode::DIV_D | Opcode::DIV_DU | Opcode::MOD_D | Opcode::MOD_DU => {
                (gpr(2) == 0).then_some(Self::DivisionByZero)
            }
            Opcode::DIV_W | Opcode::DIV_WU | Opcode::MOD_W | Opcode::MOD_WU => {
                if gpr(2) as u32 == 0 {
                    return Some(Self::DivisionByZero);
                }
                let is_defined =
                    core.cpu.has(Feature::Div32) || is_extended(gpr(1)) && is_extended(gpr(2));
                (!is_defined).then_some(Self::UnextendedDivision)
            }
            Opcode::FRECIPE_S | Opcode::FRSQRTE_S => Some(Self::Estimate(32)),
            Opcode::FRECIPE_D | Opcode::FRSQRTE_D => Some(Self::Estimate(64)),
            Opcode::CPUCFG => Some(Self::Configuration(gpr(1))),
            opcode => float_result_bits(opcode).map(Self::AboveFloat),
        }
    }

    /// `core` has just executed `inst`.
    pub(super) fn spoil(self, inst: Inst, core: &mut Core, garbage: &mut Garbage) {
        let number = inst.value(0) as usize;
        match self {
            Self::DivisionByZero | Self::UnextendedDivision => core.set_gpr(number, garbage.bits()),
            Self::AboveFloat(bits) => {
                let above = u128::from(garbage.bits()) << 64 | u128::from(garbage.bits());
                let mask = u128::MAX << bits;
                core.vr[number] = core.vr[number] & !mask | above & mask;
            }
            Self::Estimate(bits) => {
                let inexact = inexact_bits(core.vr[number] as u64, bits);
                core.vr[number] ^= u128::from(garbage.bits() & inexact);
                Self::AboveFloat(bits).spoil(inst, core, garbage);
            }
            Self::Configuration(word) if CPUCFG_WORDS.iter().any(|words| words.contains(&word)) => {
                // Unlike `bits`, this is never likely to be zero, as no frequency or line size is.
                let others = garbage.0.u32(..) & !cpucfg::known_bits(word);
                core.set_gpr(number, (core.gpr[number] as u32 | others) as i32 as u64);
            }
            Self::Configuration(_) => {}
        }
    }

    /// What a counter-example says of the step, unless every step of its kind has such bits.
    pub(super) fn remark(self) -> Option<&'static str> {
        match self {
            Self::DivisionByZero => Some("a division by zero can give any value"),
            Self::UnextendedDivision => {
                Some("without `div32`, operands that are not sign-extended can give any value")
            }
            Self::Estimate(_) => Some("an estimate is right to only 14 bits"),
            Self::AboveFloat(_) | Self::Configuration(_) => None,
        }
    }
}

/// The width of the result, if `opcode` writes a float register.
#[inline]
fn float_result_bits(opcode: Opcode) -> Option<u32> {
    let first = opcode.fields().first()?;
    if first.class() != Some(RegClass::Fpr) || !first.is_written() {
        return None;
    }
    let is_narrow = matches!(opcode.mnemonic().split('.').nth(1), Some("s" | "w"));
    Some(if is_narrow && opcode != Opcode::MOVGR2FRH_W { 32 } else { 64 })
}

/// The bits in which an estimate may differ from the exact result. It is exact for a power of two, a zero,
/// an infinity and a NaN.
fn inexact_bits(exact: u64, bits: u32) -> u64 {
    let (is_normal, fraction_bits) = if bits == 32 {
        (f32::from_bits(exact as u32).is_normal(), f32::MANTISSA_DIGITS - 1)
    } else {
        (f64::from_bits(exact).is_normal(), f64::MANTISSA_DIGITS - 1)
    };
    let is_power_of_two = exact.trailing_zeros() >= fraction_bits;
    if is_normal && !is_power_of_two { (1 << (fraction_bits - ESTIMATED_BITS)) - 1 } else { 0 }
}
