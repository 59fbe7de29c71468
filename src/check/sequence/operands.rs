//! Draws the values that are likeliest to show a fault.

use alloc::vec::Vec;

use crate::ir::Type;

const FLOATS: [f64; 10] =
    [0.0, -0.0, 1.0, -1.0, 2.5, 0.1, 1e30, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];

pub(super) struct Operands {
    pub(super) rng: fastrand::Rng,
    /// The numbers that the specification has in its text.
    constants: Vec<u128>,
    /// Whether to keep to the few values that make a counter-example easy to follow.
    pub(super) is_tame: bool,
}

impl Operands {
    /// The seed is fixed, so that a verdict never changes from one run to the next.
    pub(super) fn new(constants: Vec<u128>) -> Self {
        Self { rng: fastrand::Rng::with_seed(0x4c6f_6f6e_6761_736d), constants, is_tame: true }
    }

    /// A value of type `ty`, often close to one of `related`.
    pub(super) fn draw(&mut self, ty: Type, related: &[u128]) -> u128 {
        let relative = self.rng.choice(related).copied();
        ty.truncate(match (self.rng.u8(..10), relative) {
            (..2, Some(other)) => other,
            _ if self.is_tame => self.tame(ty),
            (..5, Some(other)) => self.near(ty, other),
            (..7, _) if ty.is_float() => self.float(ty),
            (..7, _) => self.edge(ty),
            (7, _) if !self.constants.is_empty() => {
                let constant = self.constants[self.rng.usize(..self.constants.len())];
                constant.wrapping_add_signed(self.rng.i128(-1..=1))
            }
            (7 | 8, _) => self.rng.u128(..),
            _ => self.rng.u128(..=u128::from(ty.bits())),
        })
    }

    /// One of the specification's numbers, or zero if it has none.
    pub(super) fn constant(&mut self) -> u128 {
        self.rng.choice(&self.constants).copied().unwrap_or(0)
    }

    fn tame(&mut self, ty: Type) -> u128 {
        if ty.is_float() {
            encoded(ty, FLOATS[self.rng.usize(..5)])
        } else {
            [0, 1, 2, 5, 1 << (ty.bits() - 1), u128::MAX][self.rng.usize(..6)]
        }
    }

    /// One away from `other`, or the same but for a bit or a half.
    fn near(&mut self, ty: Type, other: u128) -> u128 {
        let low_half = (1 << (ty.bits() / 2)) - 1;
        match self.rng.u8(..6) {
            0 => other.wrapping_add(1),
            1 => other.wrapping_sub(1),
            2 => other ^ self.rng.u128(..) & low_half,
            3 => other ^ self.rng.u128(..) & !low_half,
            _ => other ^ 1 << self.rng.u32(..ty.bits()),
        }
    }

    /// Around where a carry or a sign appears at some width.
    fn edge(&mut self, ty: Type) -> u128 {
        let width = (8 << self.rng.u32(..5)).min(ty.bits());
        let near: u128 = match self.rng.u8(..5) {
            0 | 1 => 0,
            2 => 1 << (ty.bits() - 1),
            3 => 1 << (width - 1),
            _ => 2 << (width - 1),
        };
        let number = near.wrapping_add_signed([-2, -1, -1, 0, 0, 0, 1, 2][self.rng.usize(..8)]);
        if self.rng.u8(..4) == 0 { number.wrapping_neg() } else { number }
    }

    /// Next to the special values are the denormals, the greatest floats and the signalling NaNs.
    fn float(&mut self, ty: Type) -> u128 {
        let special = encoded(ty, FLOATS[self.rng.usize(..FLOATS.len())]);
        special.wrapping_add_signed([0, 0, 0, 1, -1][self.rng.usize(..5)])
    }
}

fn encoded(ty: Type, number: f64) -> u128 {
    if ty == Type::F32 { (number as f32).to_bits().into() } else { number.to_bits().into() }
}
