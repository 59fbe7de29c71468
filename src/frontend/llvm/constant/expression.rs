//! Scalar constants, and the arithmetic on them. What cannot be folded is left to the running program.

use alloc::vec::Vec;

use smallvec::{SmallVec, smallvec};

use crate::ir::{BinOp, Cast, Global, Op, Type};

/// A scalar that is the same wherever it is used.
#[derive(Clone, Copy)]
pub(crate) enum Constant {
    /// Zero-extended.
    Bits(u128),
    Address(Global, i64),
    Expression(ExpressionId),
}

/// The lanes of a vector, or a scalar alone.
pub(super) type Lanes = SmallVec<[Constant; 1]>;

#[derive(Clone, Copy)]
pub(crate) struct ExpressionId(u32);

/// A constant that is neither a number nor an address plus a number.
#[derive(Clone)]
pub(crate) struct Expression {
    pub(crate) op: Op,
    pub(crate) operands: SmallVec<[(Type, Constant); 2]>,
}

#[derive(Default)]
pub(crate) struct Expressions(Vec<Expression>);

impl Expressions {
    pub(crate) fn clear(&mut self) {
        self.0.clear();
    }

    pub(crate) fn get(&self, id: ExpressionId) -> &Expression {
        &self.0[id.0 as usize]
    }

    pub(super) fn add(&mut self, expression: Expression) -> Constant {
        self.0.push(expression);
        Constant::Expression(ExpressionId(self.0.len() as u32 - 1))
    }

    /// `value` as type `to`. `extension` widens it.
    pub(super) fn resize(
        &mut self,
        value: Constant,
        from: Type,
        to: Type,
        extension: Cast,
    ) -> Constant {
        let cast = match value {
            Constant::Bits(bits) if extension == Cast::SExt => {
                return Constant::Bits(to.truncate(from.signed(bits) as u128));
            }
            Constant::Bits(bits) => return Constant::Bits(to.truncate(bits)),
            _ if from == to => return value,
            _ if from.bits() == to.bits() => Cast::Bitcast,
            _ if from.bits() < to.bits() => extension,
            _ => Cast::Trunc,
        };
        self.add(Expression { op: Op::Cast(cast), operands: smallvec![(from, value)] })
    }

    /// The bits of `lanes`, each of type `from`, as those of `to`.
    pub(super) fn regroup(&mut self, lanes: &[Constant], from: Type, to: Type) -> Lanes {
        let old_bits = from.bits();
        let new_bits = to.lane_bits();
        let [old, new] =
            [old_bits, new_bits].map(|bits| Type::int(bits).expect("a lane has at most 128 bits"));
        let lane = |index: u32| {
            let start = index * new_bits;
            let mut all = Constant::Bits(0);
            for source in start / old_bits..(start + new_bits).div_ceil(old_bits) {
                let offset = source * old_bits;
                let mut part = self.resize(lanes[source as usize], from, old, Cast::ZExt);
                part = self.binary(
                    BinOp::LShr,
                    old,
                    part,
                    Constant::Bits(start.saturating_sub(offset).into()),
                );
                part = self.resize(part, old, new, Cast::ZExt);
                part = self.binary(
                    BinOp::Shl,
                    new,
                    part,
                    Constant::Bits(offset.saturating_sub(start).into()),
                );
                all = self.binary(BinOp::Or, new, part, all);
            }
            self.resize(all, new, to.lane(), Cast::ZExt)
        };
        (0..to.lanes()).map(lane).collect()
    }

    /// `a op b`.
    pub(super) fn binary(&mut self, op: BinOp, ty: Type, a: Constant, b: Constant) -> Constant {
        use Constant::{Address, Bits};
        match (op, a, b) {
            (BinOp::Add, Bits(a), Bits(b)) => Bits(ty.truncate(a.wrapping_add(b))),
            (BinOp::Sub, Bits(a), Bits(b)) => Bits(ty.truncate(a.wrapping_sub(b))),
            (BinOp::Xor, Bits(a), Bits(b)) => Bits(a ^ b),
            (BinOp::Or, Bits(a), Bits(b)) => Bits(a | b),
            (BinOp::Shl, Bits(a), Bits(b @ ..128)) => Bits(ty.truncate(a << b)),
            (BinOp::LShr, Bits(a), Bits(b @ ..128)) => Bits(a >> b),
            (BinOp::Or | BinOp::Shl | BinOp::LShr, _, Bits(0)) => a,
            (BinOp::Add, Address(global, a), Bits(b))
            | (BinOp::Add, Bits(b), Address(global, a)) => {
                Address(global, a.wrapping_add(b as i64))
            }
            (BinOp::Sub, Address(global, a), Bits(b)) => Address(global, a.wrapping_sub(b as i64)),
            (BinOp::Sub, Address(x, a), Address(y, b)) if x == y => {
                Bits(ty.truncate(a.wrapping_sub(b) as u128))
            }
            _ => self.add(Expression { op: Op::Binary(op), operands: smallvec![(ty, a), (ty, b)] }),
        }
    }

    /// If an expression is `trunc (sub (ADDRESS, @base))`, as in a relative lookup table: the global and
    /// the addend of that address.
    pub(super) fn as_distance_from(&self, id: ExpressionId, base: Global) -> Option<(Global, i64)> {
        use Constant::Address;
        let outer = self.get(id);
        let Op::Cast(Cast::Trunc) = outer.op else { return None };
        let [(_, Constant::Expression(inner))] = outer.operands[..] else { return None };
        let inner = self.get(inner);
        match (inner.op, &inner.operands[..]) {
            (Op::Binary(BinOp::Sub), &[(_, Address(to, a)), (_, Address(from, b))])
                if from == base =>
            {
                Some((to, a.wrapping_sub(b)))
            }
            _ => None,
        }
    }
}
