//! Arithmetic on addresses, and accesses at an offset from one.

use super::Sign;
use crate::ir::function::Def;
use crate::ir::{Access, BinOp, Builder, Op, Type, Value};

impl Builder {
    /// `address + offset`. The address of a global or a slot stays a constant.
    pub(crate) fn displace(&mut self, address: Value, offset: i64) -> Value {
        if offset == 0 {
            return address;
        }
        match self.function.def(address) {
            Def::Global(global, base) => {
                self.value(Type::PTR, Def::Global(global, base.wrapping_add(offset)))
            }
            Def::Slot(slot, base) => {
                self.value(Type::PTR, Def::Slot(slot, base.wrapping_add(offset)))
            }
            _ => self.with_constant(BinOp::Add, address, offset),
        }
    }

    /// The bytes that `count` elements of `stride` bytes take. `count` is an integer of any width.
    pub(crate) fn scale(&mut self, count: Value, sign: Sign, stride: u64) -> Value {
        let count = self.resize(count, self.ty(count).with_lane(Type::PTR), sign);
        if stride == 1 {
            return count;
        }
        self.with_constant(BinOp::Mul, count, stride)
    }

    /// Loads one part of an object. `whole` describes the access to all of it, at `address`.
    pub(crate) fn load_part(
        &mut self,
        ty: Type,
        address: Value,
        offset: u64,
        whole: Access,
    ) -> Value {
        let address = self.displace(address, offset as i64);
        self.push(Op::Load(whole.at_offset(offset)), [address], [ty]).result()
    }

    /// Stores one part of an object. `whole` describes the access to all of it, at `address`.
    pub(crate) fn store_part(&mut self, address: Value, offset: u64, value: Value, whole: Access) {
        let address = self.displace(address, offset as i64);
        self.push(Op::Store(whole.at_offset(offset)), [address, value], []);
    }

    /// The address that an entry of a relative table stands for. The entry, at `table + offset`, is a
    /// 32-bit distance from the table.
    pub(crate) fn load_relative(&mut self, table: Value, offset: Value) -> Value {
        let offset = self.resize(offset, Type::PTR, Sign::Signed);
        let entry = self.binary(BinOp::Add, table, offset);
        let distance = self.load(Type::I32, entry, 4);
        let distance = self.resize(distance, Type::PTR, Sign::Signed);
        self.binary(BinOp::Add, table, distance)
    }
}
