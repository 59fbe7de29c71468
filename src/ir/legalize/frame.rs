//! What reaches into the frame: variadic arguments, and the frames of callers.
//!
//! A `va_list` is a pointer to the next argument. `list` is the address of one.

use crate::ir::{BinOp, Builder, FrameOp, Op, Type, Value};

/// Where a frame keeps its caller's frame pointer, from its own.
const SAVED_FRAME_POINTER: i64 = -16;

impl Builder {
    pub(crate) fn frame_op(&mut self, op: FrameOp, operands: &[Value]) -> Value {
        self.push(Op::Frame(op), operands.iter().copied(), [Type::PTR]).result()
    }

    /// The frame pointer of the function that is `depth` calls up from this one.
    pub(crate) fn frame_address(&mut self, depth: u32) -> Value {
        let mut frame = self.frame_op(FrameOp::FrameAddress, &[]);
        for _ in 0..depth {
            let link = self.displace(frame, SAVED_FRAME_POINTER);
            frame = self.load(Type::PTR, link, 8);
        }
        frame
    }

    pub(crate) fn va_start(&mut self, list: Value) {
        let first = self.frame_op(FrameOp::VariadicArguments, &[]);
        self.store(list, first, 8);
    }

    pub(crate) fn va_copy(&mut self, to: Value, from: Value) {
        let next = self.load(Type::PTR, from, 8);
        self.store(to, next, 8);
    }

    /// Takes the next variadic argument. One takes 8 bytes, or 16 at a multiple of 16.
    pub(crate) fn va_arg(&mut self, list: Value, ty: Type) -> Value {
        let mut argument = self.load(Type::PTR, list, 8);
        let size = ty.bytes().next_multiple_of(8);
        if size > 8 {
            let above = self.displace(argument, 15);
            argument = self.with_constant(BinOp::And, above, -16);
        }
        let next = self.displace(argument, size.into());
        self.store(list, next, 8);
        self.load(ty, argument, 8)
    }
}
