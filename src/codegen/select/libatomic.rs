//! 128-bit atomics as calls to libatomic, for CPUs that cannot do them inline.

use super::Selector;
use super::insts::Src;
use super::memory::Place;
use super::value::{Known, ValueRegs};
use crate::atomic::{Atomic, AtomicKind, Ordering, RmwOp};
use crate::codegen::mir::{self, Area};
use crate::error::Result;
use crate::ir::function::Slot;
use crate::ir::{Type, Value};
use crate::isa::Opcode;

fn function_for(op: RmwOp) -> Option<&'static str> {
    Some(match op {
        RmwOp::Xchg => "__atomic_exchange_16",
        RmwOp::Add => "__atomic_fetch_add_16",
        RmwOp::Sub => "__atomic_fetch_sub_16",
        RmwOp::And => "__atomic_fetch_and_16",
        RmwOp::Nand => "__atomic_fetch_nand_16",
        RmwOp::Or => "__atomic_fetch_or_16",
        RmwOp::Xor => "__atomic_fetch_xor_16",
        _ => return None,
    })
}

impl Selector<'_, '_> {
    /// Returns the old contents, if the operation yields them.
    pub(super) fn libatomic(&mut self, atomic: Atomic, operands: &[Value]) -> Result<ValueRegs> {
        let address = operands[0];
        let value = operands[operands.len() - 1];
        let order = atomic.ordering;
        Ok(match atomic.kind {
            AtomicKind::Rmw(op) => match function_for(op) {
                Some(function) => {
                    self.simple_call(function, address, Some(value), order, Some(Type::I128))
                }
                None => self.compare_exchange_loop(op, address, value, order)?,
            },
            AtomicKind::CmpXchg { failure, .. } => {
                let expected = self.regs(operands[1]);
                let new = self.regs(value);
                let buffer = self.buffer_holding(expected)?;
                self.compare_exchange(address, buffer, new, [order, failure]);
                self.load_pieces(buffer, Type::I128, 8)
            }
            AtomicKind::Store => {
                self.simple_call("__atomic_store_16", address, Some(value), order, None)
            }
            AtomicKind::Load | AtomicKind::Fence => {
                self.simple_call("__atomic_load_16", address, None, order, Some(Type::I128))
            }
        })
    }

    /// C's `memory_order` for `ordering`.
    fn memory_order(&mut self, ordering: Ordering) -> (Type, ValueRegs) {
        let number = match ordering {
            Ordering::Relaxed => 0,
            Ordering::Acquire => 2,
            Ordering::Release => 3,
            Ordering::AcqRel => 4,
            Ordering::SeqCst => 5,
        };
        (Type::I32, ValueRegs::new(self.constant(number), Known::BOTH))
    }

    /// Calls `function(address, value, order)`, or the same without a value.
    fn simple_call(
        &mut self,
        function: &'static str,
        address: Value,
        value: Option<Value>,
        order: Ordering,
        result: Option<Type>,
    ) -> ValueRegs {
        let address = (Type::PTR, self.regs(address));
        let order = self.memory_order(order);
        match value.map(|value| (Type::I128, self.regs(value))) {
            Some(value) => self.call_helper(function, &[address, value, order], result),
            None => self.call_helper(function, &[address, order], result),
        }
    }

    fn buffer_holding(&mut self, value: ValueRegs) -> Result<Place> {
        let buffer = Place::Frame(Area::Slots, self.reserve(Slot::new(16, 16))?);
        self.store_pieces(buffer, Type::I128, value, 8);
        Ok(buffer)
    }

    /// `buffer` holds the expected value before, and the old contents after. Returns the success flag.
    fn compare_exchange(
        &mut self,
        address: Value,
        buffer: Place,
        new: ValueRegs,
        [success, failure]: [Ordering; 2],
    ) -> Src {
        // C11 wants the order for success to be at least that for failure.
        let success = match (success, failure) {
            (_, Ordering::SeqCst) | (Ordering::Relaxed, _) => failure,
            (Ordering::Release, Ordering::Acquire) => Ordering::AcqRel,
            _ => success,
        };
        let expected = ValueRegs::new(self.read_from(Opcode::ADDI_D, buffer), Known::BOTH);
        let arguments = [
            (Type::PTR, self.regs(address)),
            (Type::PTR, expected),
            (Type::I128, new),
            self.memory_order(success),
            self.memory_order(failure),
        ];
        self.call_helper("__atomic_compare_exchange_16", &arguments, Some(Type::I8)).low
    }

    /// An operation for which libatomic has no function. Returns the old contents.
    fn compare_exchange_loop(
        &mut self,
        op: RmwOp,
        address: Value,
        value: Value,
        order: Ordering,
    ) -> Result<ValueRegs> {
        let guess = self.simple_call(
            "__atomic_load_16",
            address,
            None,
            Ordering::Relaxed,
            Some(Type::I128),
        );
        let buffer = self.buffer_holding(guess)?;
        let head = self.new_target();
        // The allocator needs a block of its own on the edge back, for its moves.
        let retry = self.new_target();
        let done = self.new_target();
        self.end_block(mir::InstKind::Jump, &[head]);
        self.begin(head);
        let old = self.load_pieces(buffer, Type::I128, 8);
        let value = self.regs(value);
        let new = self.wide_rmw(op, old, value);
        let has_stored = self.compare_exchange(address, buffer, new, [order, Ordering::Relaxed]);
        self.branch_if_set(has_stored, [done, retry]);
        self.begin(retry);
        self.end_block(mir::InstKind::Jump, &[head]);
        self.begin(done);
        Ok(old)
    }

    /// The new value of one of the operations that compare. Each is `if x < value { a } else { b }`.
    fn wide_rmw(&mut self, op: RmwOp, old: ValueRegs, value: ValueRegs) -> ValueRegs {
        let less = if matches!(op, RmwOp::Max | RmwOp::Min) { Opcode::SLT } else { Opcode::SLTU };
        let (compared, if_less, otherwise) = match op {
            RmwOp::Max | RmwOp::UMax => (old, value, old),
            RmwOp::UIncWrap => {
                let one = ValueRegs::wide(self.constant(1), Src::Zero);
                (old, self.wide_add(old, one), ValueRegs::ZERO)
            }
            // Zero less one is the greatest number, so one comparison finds both reasons to wrap.
            RmwOp::UDecWrap => {
                let one = ValueRegs::wide(self.constant(1), Src::Zero);
                let decremented = self.wide_sub(old, one);
                (decremented, decremented, value)
            }
            RmwOp::USubCond => (old, old, self.wide_sub(old, value)),
            RmwOp::USubSat => (old, ValueRegs::ZERO, self.wide_sub(old, value)),
            RmwOp::Min | RmwOp::UMin => (old, old, value),
            _ => unreachable!(
                "libatomic has a function for `{}`, or it has no 128-bit form",
                op.name()
            ),
        };
        let is_less = self.wide_less(less, compared, value);
        self.wide_choose(is_less, if_less, otherwise)
    }
}
