//! Where arguments and results are, and which registers must survive. `codegen` has its own account of the
//! LP64D ABI, which this judges.

use alloc::vec::Vec;
use core::fmt;
use core::ops::RangeInclusive;

use super::garbage::Garbage;
use super::rules;
use super::stack::STACK_SIZE;
use crate::atomic::Extension;
use crate::check::finding::Rule;
use crate::ir::Param;
use crate::ir::interpret::Contents;
use crate::isa::{Fcsr, Fpr, Gpr, Reg, RegClass};
use crate::sim::Core;

/// The rounding mode, and the exceptions that are enabled.
const FLOAT_MODES: u32 = 0x31f;

/// Where Go keeps its goroutine.
pub(super) const GOROUTINE: Gpr = Gpr::FP;
/// How far from `$tp` the goroutine is put. Its third doubleword is the limit of its stack.
pub(super) const GOROUTINE_OFFSET: i64 = -4032;

pub(super) enum Convention {
    C,
    /// Go's ABI0.
    Go,
    /// A sequence that is no function.
    Bare {
        /// The address after its last instruction.
        end: u64,
        /// Its outputs and its scratch registers.
        changed: Vec<Reg>,
    },
}

/// Where up to 64 bits travel.
#[derive(Clone, Copy)]
pub(super) enum Home {
    Gpr(Gpr),
    Fpr(Fpr),
    /// Holds the number of the doubleword above `$sp`.
    Stack(usize),
    /// Holds the bytes from `$sp` to it. It takes no more room than its type does.
    Packed(usize),
}

/// An argument or a result, or one half of it.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// Which argument or result it is of.
    pub(super) index: usize,
    pub(super) home: Home,
    pub(super) param: Param,
    pub(super) is_high: bool,
}

/// Results travel as the first arguments do.
pub(super) fn pieces(params: &[Param]) -> Vec<Piece> {
    let mut gprs = Gpr::A0.0..=Gpr::A7.0;
    let mut fprs = Fpr::FA0.0..=Fpr::FA7.0;
    let mut pieces = Vec::new();
    let mut stack = 0_usize;
    for (index, &param) in params.iter().enumerate() {
        if is_wide(param) && gprs.is_empty() {
            stack = stack.next_multiple_of(2);
        }
        for &is_high in halves(param) {
            let home = if param.ty.is_float()
                && let Some(number) = fprs.next()
            {
                Home::Fpr(Fpr(number))
            } else if let Some(number) = gprs.next() {
                Home::Gpr(Gpr(number))
            } else {
                stack += 1;
                Home::Stack(stack - 1)
            };
            pieces.push(Piece { index, home, param, is_high });
        }
    }
    pieces
}

/// Go has the arguments and then the results above the caller's saved `$ra`. Each is aligned to its size,
/// and the first result to 8.
pub(super) fn go_pieces(lists: [&[Param]; 2]) -> [Vec<Piece>; 2] {
    let mut offset = 8_usize;
    lists.map(|params| {
        offset = offset.next_multiple_of(8);
        let mut pieces = Vec::new();
        for (index, &param) in params.iter().enumerate() {
            let bytes = packed_bytes(param);
            for &is_high in halves(param) {
                offset = offset.next_multiple_of(bytes);
                let param = Param { extension: Extension::Any, ..param };
                pieces.push(Piece { index, home: Home::Packed(offset), param, is_high });
                offset += bytes;
            }
        }
        pieces
    })
}

fn is_wide(param: Param) -> bool {
    param.ty.bits() > 64
}

/// For each piece of `param`, whether it is the high half.
fn halves(param: Param) -> &'static [bool] {
    if is_wide(param) { &[false, true] } else { &[false] }
}

fn packed_bytes(param: Param) -> usize {
    param.ty.bits().div_ceil(8).next_power_of_two().min(8) as usize
}

impl Piece {
    fn half(self, bits: u128) -> u64 {
        (if self.is_high { bits >> 64 } else { bits }) as u64
    }

    /// The bits that hold the value itself.
    pub(super) fn value_mask(self) -> u64 {
        self.half(self.param.ty.truncate(u128::MAX))
    }

    /// The bits that the signature does not leave open.
    pub(super) fn fixed_mask(self) -> u64 {
        match (self.home, self.param.extension) {
            (Home::Packed(_), _) => u64::MAX >> (64 - 8 * packed_bytes(self.param)),
            (_, Extension::Any) => self.value_mask(),
            _ => u64::MAX,
        }
    }

    /// The fixed bits, for this value of the whole argument or result.
    pub(super) fn bits(self, value: u128) -> u64 {
        let is_signed = self.param.extension == Extension::Sign;
        self.half(if is_signed { self.param.ty.signed(value) as u128 } else { value })
    }

    /// The bits that its register must hold for a result, and the mask of those that are not open.
    pub(super) fn wanted(self, results: &Contents) -> (u64, u64) {
        results[self.index]
            .map_or((0, 0), |result| (self.bits(result.bits), !self.bits(result.open)))
    }

    /// What it holds, given the registers and each doubleword above the caller's `$sp` by its number.
    pub(super) fn read(self, core: &Core, stack: impl Fn(usize) -> u64) -> u64 {
        match self.home {
            Home::Gpr(gpr) => core.gpr[usize::from(gpr.0)],
            Home::Fpr(fpr) => core.vr[usize::from(fpr.0)] as u64,
            Home::Stack(number) => stack(number),
            Home::Packed(offset) => stack(offset / 8) >> (8 * (offset % 8)) & self.fixed_mask(),
        }
    }
}

impl fmt::Display for Home {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Gpr(gpr) => gpr.fmt(f),
            Self::Fpr(fpr) => fpr.fmt(f),
            Self::Stack(number) => write!(f, "[$sp + {}]", 8 * number),
            Self::Packed(offset) => write!(f, "[$sp + {offset}]"),
        }
    }
}

impl Convention {
    pub(super) fn rule_for_clobbers(&self) -> Rule {
        if let Self::Bare { .. } = self { rules::CLOBBERED } else { rules::CALLEE_SAVED }
    }

    /// The registers that must survive.
    pub(super) fn kept(&self) -> Vec<Reg> {
        let gprs = |numbers: RangeInclusive<u8>| numbers.map(|number| Reg::from(Gpr(number)));
        let always = [Gpr::TP.into(), Gpr::SP.into(), Fcsr::FCSR0.into()].into_iter();
        match self {
            Self::C => {
                let fprs = (Fpr::FS0.0..=Fpr::FS7.0).map(|number| Fpr(number).into());
                always.chain(gprs(Gpr::R21.0..=Gpr::S8.0)).chain(fprs).collect()
            }
            Self::Go => always.chain(gprs(Gpr::R21.0..=GOROUTINE.0)).collect(),
            Self::Bare { changed, .. } => {
                // A float register is part of the vector registers with its number.
                let file = |register: &Reg| match register.class() {
                    RegClass::Fpr | RegClass::Xr => (RegClass::Vr, register.number()),
                    class => (class, register.number()),
                };
                let classes =
                    [RegClass::Gpr, RegClass::Vr, RegClass::Xr, RegClass::Fcc].into_iter();
                let all = classes.flat_map(|class| (0..).map_while(move |it| Reg::new(class, it)));
                let is_kept = |register: &Reg| changed.iter().all(|it| file(it) != file(register));
                always.chain(all).filter(is_kept).collect()
            }
        }
    }
}

/// What a register holds. For one of LASX that is only its high half, and for the FCSR only its modes.
#[inline(always)]
pub(super) fn contents(core: &Core, register: Reg) -> u128 {
    let number = usize::from(register.number());
    match register.class() {
        RegClass::Gpr => core.gpr[number].into(),
        RegClass::Fpr => (core.vr[number] as u64).into(),
        RegClass::Vr => core.vr[number],
        RegClass::Xr => core.xr_high[number],
        RegClass::Fcc => core.fcc[number].into(),
        _ => (core.fcsr & FLOAT_MODES).into(),
    }
}

/// A register that a signal handler or an interrupt would find unfit, between two instructions.
#[derive(Clone, Copy)]
pub(super) enum Misuse {
    /// `$tp` or `$r21` has changed.
    Reserved(Gpr),
    OutsideStack,
    /// `$sp` is no multiple of 8, so registers could not be saved there.
    MisalignedStack,
    /// `$sp` is no multiple of 16 at a call.
    MisalignedCall,
}

impl Misuse {
    /// What is wrong with the registers of `core`, given those at the function's entry.
    #[inline]
    pub(super) fn of(entry: &Core, core: &Core) -> Option<Self> {
        let depth = entry.get(Gpr::SP).wrapping_sub(core.get(Gpr::SP));
        if depth > STACK_SIZE {
            return Some(Self::OutsideStack);
        }
        if !depth.is_multiple_of(8) {
            return Some(Self::MisalignedStack);
        }
        let is_changed = |&register: &Gpr| core.get(register) != entry.get(register);
        [Gpr::TP, Gpr::R21].into_iter().find(is_changed).map(Self::Reserved)
    }
}

impl fmt::Display for Misuse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Reserved(register) => {
                write!(
                    f,
                    "it changes {register}, which a signal or an interrupt may need at any instruction"
                )
            }
            Self::OutsideStack => {
                f.write_str("$sp leaves the function's stack, and a signal handler would run there")
            }
            Self::MisalignedStack => {
                f.write_str("$sp is misaligned, and an interrupt would save registers there")
            }
            Self::MisalignedCall => f.write_str("it makes a call while $sp is no multiple of 16"),
        }
    }
}

/// Fills the registers that a callee need not keep with garbage, apart from the result in `$a0`.
pub(super) fn clobber_temporaries(core: &mut Core, garbage: &mut Garbage) {
    core.gpr[usize::from(Gpr::A1.0)..=usize::from(Gpr::T8.0)].fill_with(|| garbage.bits());
    core.fcc.fill_with(|| garbage.bits() & 1 != 0);
    for (number, vector) in core.vr.iter_mut().enumerate() {
        let low = if number < usize::from(Fpr::FS0.0) { garbage.bits() } else { *vector as u64 };
        *vector = u128::from(garbage.bits()) << 64 | u128::from(low);
    }
    core.xr_high = core.vr.map(u128::swap_bytes);
}
