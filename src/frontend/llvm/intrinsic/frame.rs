//! The intrinsics that reach into the frame or the thread, and those that only yield an address.

use super::Fault;
use crate::ir::legalize::Parts;
use crate::ir::{Builder, Cast, FrameOp, Type, Value};
use crate::isa::Gpr;

/// How many calls up a frame may be whose address is asked for.
const MAX_FRAME_DEPTH: u128 = 64;

#[derive(Clone, Copy)]
pub(crate) enum FrameIntrinsic {
    VaStart,
    VaCopy,
    VaEnd,
    StackSave,
    StackRestore,
    ReturnAddress,
    FrameAddress,
    DwarfCfa,
    UnwindInit,
    ThreadPointer,
    ThreadLocalAddress,
    LoadRelative,
}

const STEMS: [(&[u8], FrameIntrinsic); 12] = [
    (b"va_start", FrameIntrinsic::VaStart),
    (b"va_copy", FrameIntrinsic::VaCopy),
    (b"va_end", FrameIntrinsic::VaEnd),
    (b"stacksave", FrameIntrinsic::StackSave),
    (b"stackrestore", FrameIntrinsic::StackRestore),
    (b"returnaddress", FrameIntrinsic::ReturnAddress),
    (b"frameaddress", FrameIntrinsic::FrameAddress),
    (b"eh.dwarf.cfa", FrameIntrinsic::DwarfCfa),
    (b"eh.unwind.init", FrameIntrinsic::UnwindInit),
    (b"thread.pointer", FrameIntrinsic::ThreadPointer),
    (b"threadlocal.address", FrameIntrinsic::ThreadLocalAddress),
    (b"load.relative", FrameIntrinsic::LoadRelative),
];

impl FrameIntrinsic {
    pub(crate) fn find(name: &[u8]) -> Option<Self> {
        let has_stem = |stem: &[u8]| matches!(name.strip_prefix(stem), Some([] | [b'.', ..]));
        STEMS.iter().find(|(stem, _)| has_stem(stem)).map(|&(_, intrinsic)| intrinsic)
    }

    /// The others yield nothing.
    pub(crate) fn yields_address(self) -> bool {
        !matches!(
            self,
            Self::VaStart | Self::VaCopy | Self::VaEnd | Self::StackRestore | Self::UnwindInit
        )
    }

    pub(crate) fn expand(self, builder: &mut Builder, arguments: &[Value]) -> Result<Parts, Fault> {
        if self.yields_address() {
            return Ok(Parts::from_slice(&[self.address(builder, arguments)?]));
        }
        match (self, arguments) {
            (Self::VaStart, &[list]) => builder.va_start(list),
            (Self::VaCopy, &[to, from]) => builder.va_copy(to, from),
            (Self::VaEnd, [_]) => {}
            (Self::StackRestore, &[saved]) => _ = builder.frame_op(FrameOp::Restore, &[saved]),
            (Self::UnwindInit, []) => _ = builder.frame_op(FrameOp::SaveRegisters, &[]),
            _ => return Err(Fault::WrongArguments),
        }
        Ok(Parts::new())
    }

    fn address(self, builder: &mut Builder, arguments: &[Value]) -> Result<Value, Fault> {
        let depth = arguments.first().and_then(|&depth| builder.function.constant(depth));
        Ok(match (self, arguments, depth) {
            (Self::StackSave, [], _) => builder.frame_op(FrameOp::Save, &[]),
            (Self::ReturnAddress, [_], Some(0)) => builder.frame_op(FrameOp::ReturnAddress, &[]),
            (Self::ReturnAddress, [_], Some(_)) => return Err(Fault::OuterReturnAddress),
            (Self::FrameAddress, [_], Some(depth @ ..=MAX_FRAME_DEPTH)) => {
                builder.frame_address(depth as u32)
            }
            (Self::DwarfCfa, [_], Some(0)) => builder.frame_op(FrameOp::CallersStack, &[]),
            (Self::ThreadPointer, [], _) => builder.frame_op(FrameOp::Read(Gpr::TP), &[]),
            // An instruction of its own, so that the address is found once and not at each use.
            (Self::ThreadLocalAddress, &[variable], _) => {
                builder.cast(Cast::Bitcast, variable, Type::PTR)
            }
            (Self::LoadRelative, &[table, offset], _) => builder.load_relative(table, offset),
            _ => return Err(Fault::WrongArguments),
        })
    }
}
