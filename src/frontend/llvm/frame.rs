//! What reaches into the frame or the thread: variadic arguments, the stack pointer and the like.
//!
//! A `va_list` is a pointer to the next argument.

use super::body::{Body, Typed};
use super::types::Ty;
use crate::error::{Result, error};
use crate::ir::{BinOp, Cast, FrameOp, Op, Signature, Type, Value};

/// Where a frame keeps its caller's frame pointer, from its own.
const SAVED_FRAME_POINTER: i64 = -16;
const MAX_FRAME_DEPTH: u128 = 64;

const NAMES: [&str; 12] = [
    "va_start",
    "va_copy",
    "va_end",
    "stacksave",
    "stackrestore",
    "returnaddress",
    "frameaddress",
    "eh.dwarf.cfa",
    "eh.unwind.init",
    "thread.pointer",
    "threadlocal.address",
    "load.relative",
];

impl Body<'_, '_> {
    pub(super) fn frame_op(&mut self, op: FrameOp, operands: &[Value]) -> Value {
        self.b.push(Op::Frame(op), operands.iter().copied(), [Type::PTR]).result()
    }

    /// `None` unless the intrinsic that is next is one of these.
    pub(super) fn frame_intrinsic(&mut self, result: Ty) -> Option<Result<Typed>> {
        let name = &self.p.token.text["llvm.".len()..];
        let is_named =
            |stem: &&str| matches!(name.strip_prefix(stem.as_bytes()), Some([] | [b'.', ..]));
        NAMES.into_iter().find(is_named).map(|stem| self.expand(stem, result))
    }

    fn expand(&mut self, stem: &str, result: Ty) -> Result<Typed> {
        let name = self.p.advance();
        let arguments = self.arguments(&mut Signature::new())?;
        let depth = arguments.first().and_then(|&depth| self.b.function.constant(depth));
        let address = match (stem, &arguments[..], result, depth) {
            ("va_start", &[list], Ty::VOID, _) => {
                let first = self.frame_op(FrameOp::VariadicArguments, &[]);
                self.b.store(list, first, 8);
                None
            }
            ("va_copy", &[to, from], Ty::VOID, _) => {
                let next = self.b.load(Type::PTR, from, 8);
                self.b.store(to, next, 8);
                None
            }
            ("va_end", &[_], Ty::VOID, _) => None,
            ("stacksave", [], Ty::PTR, _) => Some(self.frame_op(FrameOp::Save, &[])),
            ("stackrestore", &[saved], Ty::VOID, _) => {
                self.frame_op(FrameOp::Restore, &[saved]);
                None
            }
            ("returnaddress", [_], Ty::PTR, Some(0)) => {
                Some(self.frame_op(FrameOp::ReturnAddress, &[]))
            }
            ("returnaddress", [_], Ty::PTR, Some(_)) => {
                return Err(self.p.unsupported(name, "the return address of another frame is"));
            }
            ("frameaddress", [_], Ty::PTR, Some(depth @ ..=MAX_FRAME_DEPTH)) => {
                Some(self.frame_address(depth))
            }
            ("eh.dwarf.cfa", [_], Ty::PTR, Some(0)) => {
                Some(self.frame_op(FrameOp::CallersStack, &[]))
            }
            ("eh.unwind.init", [], Ty::VOID, _) => {
                self.frame_op(FrameOp::SaveRegisters, &[]);
                None
            }
            ("thread.pointer", [], Ty::PTR, _) => Some(self.frame_op(FrameOp::ThreadPointer, &[])),
            // An instruction of its own, so that the address is found once and not at each use.
            ("threadlocal.address", &[variable], Ty::PTR, _) => {
                Some(self.b.cast(Cast::Bitcast, variable, Type::PTR))
            }
            ("load.relative", &[table, offset], Ty::PTR, _) => Some(self.relative(table, offset)),
            _ => {
                return Err(error!(
                    InvalidIr,
                    "`{}` has the wrong arguments or result",
                    self.p.spelling(name)
                ));
            }
        };
        Ok(address.map_or(Typed::void(), |address| Typed::scalar(Ty::PTR, address)))
    }

    fn frame_address(&mut self, depth: u128) -> Value {
        (0..depth).fold(self.frame_op(FrameOp::FrameAddress, &[]), |frame, _| {
            let link = self.displaced(frame, SAVED_FRAME_POINTER);
            self.b.load(Type::PTR, link, 8)
        })
    }

    fn relative(&mut self, table: Value, offset: Value) -> Value {
        let offset = self.resized(offset, Type::PTR, Cast::SExt);
        let entry = self.b.binary(BinOp::Add, table, offset);
        let distance = self.b.load(Type::I32, entry, 4);
        let distance = self.b.cast(Cast::SExt, distance, Type::PTR);
        self.b.binary(BinOp::Add, table, distance)
    }

    /// `va_arg ptr LIST, TYPE`. An argument takes 8 bytes, or 16 aligned ones.
    pub(super) fn va_arg(&mut self) -> Result<Typed> {
        let list = self.value_of_type(Ty::PTR)?;
        self.p.expect(b',')?;
        let (ty, scalar) = self.p.scalar_type()?;
        let mut next = self.b.load(Type::PTR, list, 8);
        let size = scalar.bytes().next_multiple_of(8);
        if size > 8 {
            let above = self.displaced(next, 15);
            let mask = self.b.constant(Type::PTR, -16);
            next = self.b.binary(BinOp::And, above, mask);
        }
        let after = self.displaced(next, size.into());
        self.b.store(list, after, 8);
        Ok(Typed::scalar(ty, self.b.load(scalar, next, 8)))
    }
}
