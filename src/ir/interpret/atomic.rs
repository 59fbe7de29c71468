//! What an atomic operation does at the instant when it happens, after LLVM's language reference.

use super::float;
use crate::atomic::{Atomic, AtomicKind, RmwOp};
use crate::ir::{Type, value_type};

/// An atomic operation with its operands. Those that it does not take are zero.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Request {
    pub(crate) atomic: Atomic,
    pub(crate) address: u64,
    pub(crate) expected: u128,
    pub(crate) value: u128,
}

impl Request {
    pub(super) fn new(atomic: Atomic, operands: &[u128]) -> Self {
        let (address, expected, value) = match *operands {
            [address] => (address, 0, 0),
            [address, value] => (address, 0, value),
            [address, expected, value] => (address, expected, value),
            _ => (0, 0, 0),
        };
        Self { atomic, address: address as u64, expected, value }
    }

    /// What it stores in a location that holds `old`, if it stores.
    pub(crate) fn stores(self, old: u128) -> Option<u128> {
        match self.atomic.kind {
            AtomicKind::Load | AtomicKind::Fence => None,
            AtomicKind::Store => Some(self.value),
            AtomicKind::CmpXchg { .. } => (old == self.expected).then_some(self.value),
            AtomicKind::Rmw(op) => Some(modified(op, value_type(self.atomic), old, self.value)),
        }
    }

    /// Whether it may turn `old` into `new`. Floats leave a choice: of NaNs, and in `fmax` and `fmin`
    /// of zeros and of whether a signalling NaN counts as quiet.
    pub(crate) fn may_leave(self, old: u128, new: u128) -> bool {
        let usual = self.stores(old).unwrap_or(old);
        let AtomicKind::Rmw(op) = self.atomic.kind else { return new == usual };
        if new == usual || !op.is_float() {
            return new == usual;
        }
        let ty = value_type(self.atomic);
        let [found, usual] = [new, usual].map(|bits| float::widened(ty, bits));
        let inputs = [old, self.value];
        let has_choice = matches!(op, RmwOp::FMax | RmwOp::FMin);
        if found.is_nan() {
            usual.is_nan() || has_choice && inputs.iter().any(|&x| float::signals(ty, x))
        } else {
            has_choice && found == usual && inputs.contains(&new)
        }
    }
}

fn modified(op: RmwOp, ty: Type, old: u128, value: u128) -> u128 {
    let is_less = ty.signed(old) < ty.signed(value);
    ty.truncate(match op {
        RmwOp::Xchg => value,
        RmwOp::Add => old.wrapping_add(value),
        RmwOp::Sub => old.wrapping_sub(value),
        RmwOp::And => old & value,
        RmwOp::Nand => !(old & value),
        RmwOp::Or => old | value,
        RmwOp::Xor => old ^ value,
        RmwOp::Max if is_less => value,
        RmwOp::Min if !is_less => value,
        RmwOp::Max | RmwOp::Min => old,
        RmwOp::UMax => old.max(value),
        RmwOp::UMin => old.min(value),
        RmwOp::UIncWrap if old >= value => 0,
        RmwOp::UIncWrap => old + 1,
        RmwOp::UDecWrap if old == 0 || old > value => value,
        RmwOp::UDecWrap => old - 1,
        RmwOp::USubCond => old.checked_sub(value).unwrap_or(old),
        RmwOp::USubSat => old.saturating_sub(value),
        RmwOp::FAdd => float::apply(ty, old, value, |a, b| a + b),
        RmwOp::FSub => float::apply(ty, old, value, |a, b| a - b),
        RmwOp::FMax => float::apply(ty, old, value, float::max_number),
        RmwOp::FMin => float::apply(ty, old, value, |a, b| -float::max_number(-a, -b)),
        RmwOp::FMaximum => float::apply(ty, old, value, float::maximum),
        RmwOp::FMinimum => float::apply(ty, old, value, |a, b| -float::maximum(-a, -b)),
    })
}
