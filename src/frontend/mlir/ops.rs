//! The ops that are known, by name.

use crate::ir::{BinOp, Cond};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum OpKind {
    Const,
    /// It yields its operands.
    Identity,
    /// It yields only a token, if that.
    NoOp,
    Cast,
    ToBool,
    Unary(Unary),
    Binary(Binary),
    Select,
    Pack,
    Reshape,
    StridedSlice,
    VarHandle,
    IsInitialized,
    Read,
    Assign(Update),
    SliceAssign,
    Scatter(Update),
    Gather,
    CountUpTo,
    Call,
    If,
    IfRegion,
    While,
    WhileRegion,
    Graph,
    Island,
    Trigger,
    /// It has the effects of its one region.
    Wrapper,
    Parallel,
    Replicate,
    /// It ends a region.
    Yield,
    GlobalTensor,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Unary {
    Neg,
    Abs,
    Square,
    Floor,
    Relu,
    Not,
    Invert,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Binary {
    Add,
    Sub,
    Mul,
    /// Integers round towards zero.
    Div,
    FloorDiv,
    FloorMod,
    Minimum,
    Maximum,
    /// Holds the condition for signed integers.
    Compare(Cond),
    Logical(BinOp),
    Bitwise(BinOp),
    LeftShift,
    RightShift,
}

/// What becomes of an element of a variable.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Update {
    Set,
    Add,
    Sub,
    Mul,
    Div,
    Min,
    Max,
}

impl OpKind {
    pub(super) fn named(name: &[u8]) -> Self {
        match name {
            [b't', b'f', b'.', name @ ..] => Self::of_tensorflow(name),
            b"tf_executor.graph" => Self::Graph,
            b"tf_executor.island" => Self::Island,
            b"tf_executor.ControlTrigger" => Self::Trigger,
            b"tf_device.cluster" | b"tf_device.launch" => Self::Wrapper,
            b"tf_device.parallel_execute" => Self::Parallel,
            b"tf_device.replicate" => Self::Replicate,
            b"tf_saved_model.global_tensor" => Self::GlobalTensor,
            b"tf_executor.fetch" | b"tf_executor.yield" | b"tf_device.return" => Self::Yield,
            b"return" | b"func.return" | b"std.return" => Self::Yield,
            b"call"
            | b"func.call"
            | b"std.call"
            | b"tf_device.cluster_func"
            | b"tf_device.launch_func" => Self::Call,
            b"constant" | b"arith.constant" | b"std.constant" => Self::Const,
            _ => Self::Unknown,
        }
    }

    fn of_tensorflow(name: &[u8]) -> Self {
        match name {
            b"Const" => Self::Const,
            b"Identity" | b"IdentityN" | b"Snapshot" | b"StopGradient" => Self::Identity,
            b"NoOp" => Self::NoOp,
            b"ToBool" => Self::ToBool,
            b"Cast" => Self::Cast,
            b"SelectV2" => Self::Select,
            b"Pack" => Self::Pack,
            b"Reshape" => Self::Reshape,
            b"StridedSlice" => Self::StridedSlice,
            b"VarHandleOp" => Self::VarHandle,
            b"VarIsInitializedOp" => Self::IsInitialized,
            b"ReadVariableOp" => Self::Read,
            b"AssignVariableOp" => Self::Assign(Update::Set),
            b"AssignAddVariableOp" => Self::Assign(Update::Add),
            b"AssignSubVariableOp" => Self::Assign(Update::Sub),
            b"ResourceStridedSliceAssign" => Self::SliceAssign,
            b"ResourceScatterUpdate" => Self::Scatter(Update::Set),
            b"ResourceScatterAdd" => Self::Scatter(Update::Add),
            b"ResourceScatterSub" => Self::Scatter(Update::Sub),
            b"ResourceScatterMul" => Self::Scatter(Update::Mul),
            b"ResourceScatterDiv" => Self::Scatter(Update::Div),
            b"ResourceScatterMin" => Self::Scatter(Update::Min),
            b"ResourceScatterMax" => Self::Scatter(Update::Max),
            b"ResourceGather" => Self::Gather,
            b"ResourceCountUpTo" => Self::CountUpTo,
            b"StatefulPartitionedCall" | b"PartitionedCall" | b"LegacyCall" => Self::Call,
            b"If" | b"StatelessIf" => Self::If,
            b"IfRegion" => Self::IfRegion,
            b"While" | b"StatelessWhile" => Self::While,
            b"WhileRegion" => Self::WhileRegion,
            b"Yield" => Self::Yield,
            _ => Unary::named(name)
                .map(Self::Unary)
                .or(Binary::named(name).map(Self::Binary))
                .unwrap_or(Self::Unknown),
        }
    }

    /// Whether it may itself touch a variable, or call what does.
    pub(super) fn may_have_effect(self) -> bool {
        use OpKind::*;
        matches!(
            self,
            Read | Assign(_)
                | SliceAssign
                | Scatter(_)
                | Gather
                | CountUpTo
                | Call
                | If
                | While
                | Unknown
        )
    }
}

impl Unary {
    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"Neg" => Self::Neg,
            b"Abs" => Self::Abs,
            b"Square" => Self::Square,
            b"Floor" => Self::Floor,
            b"Relu" => Self::Relu,
            b"LogicalNot" => Self::Not,
            b"Invert" => Self::Invert,
            _ => return None,
        })
    }
}

impl Binary {
    fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"Add" | b"AddV2" => Self::Add,
            b"Sub" => Self::Sub,
            b"Mul" => Self::Mul,
            b"Div" | b"RealDiv" => Self::Div,
            b"FloorDiv" => Self::FloorDiv,
            b"FloorMod" => Self::FloorMod,
            b"Minimum" => Self::Minimum,
            b"Maximum" => Self::Maximum,
            b"Equal" => Self::Compare(Cond::Eq),
            b"NotEqual" => Self::Compare(Cond::Ne),
            b"Less" => Self::Compare(Cond::Slt),
            b"LessEqual" => Self::Compare(Cond::Sle),
            b"Greater" => Self::Compare(Cond::Sgt),
            b"GreaterEqual" => Self::Compare(Cond::Sge),
            b"LogicalAnd" => Self::Logical(BinOp::And),
            b"LogicalOr" => Self::Logical(BinOp::Or),
            b"BitwiseAnd" => Self::Bitwise(BinOp::And),
            b"BitwiseOr" => Self::Bitwise(BinOp::Or),
            b"BitwiseXor" => Self::Bitwise(BinOp::Xor),
            b"LeftShift" => Self::LeftShift,
            b"RightShift" => Self::RightShift,
            _ => return None,
        })
    }
}
