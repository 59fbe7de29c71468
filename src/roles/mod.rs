//! Which registers an operation takes, on any instruction set.

mod notation;

pub(crate) use notation::Assignment;

use crate::atomic::{Atomic, Width};
use crate::error::{Result, error};

/// Where an operand lives, given the types of general and of floating-point registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape<G, F> {
    One(G),
    /// The low and the high half.
    Pair([G; 2]),
    Float(F),
}

/// The register for each input and output of an operation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Roles<G, F> {
    pub(crate) address: Option<G>,
    pub(crate) value: Option<Shape<G, F>>,
    pub(crate) expected: Option<Shape<G, F>>,
    pub(crate) result: Option<Shape<G, F>>,
    pub(crate) success: Option<G>,
}

impl<G, F> Default for Roles<G, F> {
    fn default() -> Self {
        Self { address: None, value: None, expected: None, result: None, success: None }
    }
}

impl<G, F> Roles<G, F> {
    /// Refuses a missing input, a register with no use, and one of the wrong shape.
    pub(crate) fn check(&self, atomic: Atomic) -> Result<()> {
        let roles = [
            ("address", self.address.is_some(), atomic.width().is_some(), true),
            ("value", self.value.is_some(), atomic.takes_value(), true),
            ("expected", self.expected.is_some(), atomic.is_cmpxchg(), true),
            ("result", self.result.is_some(), atomic.has_result(), false),
            ("success", self.success.is_some(), atomic.is_cmpxchg(), false),
        ];
        for (role, is_given, applies, is_input) in roles {
            if is_given && !applies {
                return Err(error!(Operand, "`{atomic}` has no use for a `{role}` register"));
            }
            if !is_given && applies && is_input {
                return Err(error!(Operand, "`{atomic}` needs its `{role}` register"));
            }
        }
        self.check_shapes(atomic)
    }

    fn check_shapes(&self, atomic: Atomic) -> Result<()> {
        let mut shapes = [&self.value, &self.expected, &self.result].into_iter().flatten();
        let (is_right, wanted) = if atomic.is_float() {
            (shapes.all(|shape| matches!(shape, Shape::Float(_))), "a floating-point register")
        } else if atomic.width == Width::W128 {
            (shapes.all(|shape| matches!(shape, Shape::Pair(_))), "a pair of general registers")
        } else {
            (shapes.all(|shape| matches!(shape, Shape::One(_))), "one general register")
        };
        if is_right {
            Ok(())
        } else {
            Err(error!(Operand, "each operand and result of `{atomic}` needs {wanted}"))
        }
    }
}
