//! The operations that only vectors have.

use super::{Extremum, Sign};

/// The comments list the operands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum VectorOp {
    /// The vector, the number of a lane.
    Extract,
    /// The vector, the scalar, the number of a lane.
    Insert,
    /// A scalar for each lane.
    Build,
    Lanewise(LaneOp),

    // Only `legalize::pass` makes the rest, on vectors that fill a register.
    /// The scalar for every lane.
    Splat,
    /// The vector. It yields the low half of 256 bits, or 256 bits with anything above these 128.
    Resize,
    /// 128 bits. It extends the lowest lanes, as many as the result has. Floats ignore the sign.
    WidenLow(Sign),
    /// 128 bits. It extends the upper half of the lanes to twice their width.
    WidenHigh(Sign),
    /// Two vectors of two doubles. It yields their four nearest floats.
    Narrow,
    /// The vector. It yields an `i64` that has the top bit of each lane.
    SignBits,
}

/// What one instruction does to each lane, where a scalar needs an expansion or a call.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum LaneOp {
    Extremum(Extremum, Sign),
    SaturatingAdd(Sign),
    SaturatingSub(Sign),
    RotateRight,
    Abs,
    CountOnes,
    LeadingZeros,
    SwapBytes,
    Floor,
    Ceil,
    Trunc,
    RoundEven,
}

/// Which lane of a shuffle's two operands a lane of its result is, counting on from the first operand's
/// into the second's. `None` may be anything.
pub(crate) type Pick = Option<u16>;
