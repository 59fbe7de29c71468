//! Which values need a register, found backwards before instructions are selected.
//!
//! The constant part of an address needs none. An instruction that its only user may fold in is
//! *deferred*: selection skips it, and makes it later only if that user asks for its value after all.

use alloc::vec::Vec;

use crate::atomic::Extension;
use crate::ir::function::{Function, Inst};
use crate::ir::{BinOp, Block, Cast, Cond, Flag, Op, Type, Value, VectorOp};

/// How long a chain of deferred instructions may be. Selection follows one by recursion.
const MAX_DEPTH: u8 = 8;

/// The offsets that `ldptr` reaches, with a 128-bit value's worth to spare.
const OFFSETS: core::ops::Range<i64> = -0x8000..0x7ff0;

/// What the users of each value need of it.
#[derive(Default)]
pub(super) struct Demand(Vec<Facts>);

#[derive(Clone, Copy)]
struct Facts {
    need: Need,
    /// How often it is an operand, counted up to 2.
    uses: u8,
    /// Zero unless it is deferred, and otherwise one more than its user's.
    depth: u8,
}

#[derive(Clone, Copy, PartialEq)]
enum Need {
    Nothing,
    /// It is the flag of a compare-exchange, and only a branch that compares for itself uses it.
    Comparison,
    /// A register, best in this extension.
    Register(Extension),
}

impl Demand {
    /// In `layout`, every block comes after those that dominate it.
    pub(super) fn compute(&mut self, function: &Function, layout: &[Block]) {
        self.0.clear();
        self.0.resize(function.values.len(), Facts { need: Need::Nothing, uses: 0, depth: 0 });
        for value in &function.operands {
            let uses = &mut self.0[value.index()].uses;
            *uses = (*uses + 1).min(2);
        }
        for &block in layout.iter().rev() {
            for edge in function.edges_of(block) {
                self.add_all(function.list(edge.args), Extension::Any);
            }
            for inst in function.insts_of(block).iter().rev() {
                if !inst.is_pure() || self.is_needed(inst.result()) {
                    self.need_operands(function, inst, block);
                    self.defer_operands(function, inst, block);
                }
            }
        }
    }

    pub(super) fn is_needed(&self, value: Value) -> bool {
        matches!(self.0[value.index()].need, Need::Register(_))
    }

    pub(super) fn is_used(&self, value: Value) -> bool {
        self.0[value.index()].need != Need::Nothing
    }

    pub(super) fn is_deferred(&self, value: Value) -> bool {
        self.0[value.index()].depth != 0
    }

    /// The extension in which a user would like `value`.
    pub(super) fn wish(&self, value: Value) -> Extension {
        match self.0[value.index()].need {
            Need::Register(wish) => wish,
            _ => Extension::Any,
        }
    }

    fn need_operands(&mut self, function: &Function, inst: &Inst, block: Block) {
        let operands = function.list(inst.operands);
        match inst.op {
            Op::Load(_) | Op::Store(_) => {
                self.add(folded_address(function, operands[0]).0, Extension::Any);
                self.add_all(&operands[1..], Extension::Any);
            }
            Op::Branch(_) => match folded_flag(function, operands[0], block) {
                Some(compared) => {
                    self.add_all(&compared, Extension::Any);
                    if !self.is_needed(operands[0]) {
                        self.0[operands[0].index()].need = Need::Comparison;
                    }
                }
                None => self.add(operands[0], Extension::Zero),
            },
            Op::Atomic(atomic) if atomic.is_cmpxchg() => {
                self.add_all(operands, Extension::Any);
                // The flag is made by comparing the old value.
                let flag = Value::at(inst.result().0 + 1);
                if self.is_needed(flag) {
                    self.add(inst.result(), Extension::Any);
                }
            }
            Op::Return => {
                for (&value, result) in operands.iter().zip(&function.signature.results) {
                    self.add(value, result.extension);
                }
            }
            Op::Call(signature, _) => {
                self.add(operands[0], Extension::Any);
                let params = &function.call_signatures[signature as usize].params;
                for (&value, param) in operands[1..].iter().zip(params) {
                    self.add(value, param.extension);
                }
            }
            Op::Compare(cond) => self.add_all(operands, for_comparison(cond)),
            Op::Cast(Cast::SExt) | Op::Binary(BinOp::AShr | BinOp::SDiv | BinOp::SRem) => {
                self.add_all(operands, Extension::Sign)
            }
            Op::Cast(Cast::ZExt) if !inst.promises.has(Flag::NonNegative) => {
                self.add_all(operands, Extension::Zero)
            }
            _ => self.add_all(operands, Extension::Any),
        }
    }

    fn defer_operands(&mut self, function: &Function, user: &Inst, block: Block) {
        let depth = user.results().next().map_or(0, |result| self.0[result.index()].depth);
        let is_condition =
            matches!(user.op, Op::Branch(_)) || depth > 0 && is_logic(function, user);
        // No instruction folds in more than its first three operands.
        for (position, &operand) in function.list(user.operands).iter().enumerate().take(3) {
            if self.0[operand.index()].uses != 1 || depth >= MAX_DEPTH {
                continue;
            }
            let Some((index, inst)) = function.producer(operand) else { continue };
            let may_fold = match (user.op, inst.op) {
                _ if !inst.is_pure() => false,
                _ if is_condition && inst.op.is_comparison() => true,
                _ if !is_in_block(function, index, block) => false,
                _ if is_condition => is_logic(function, inst),
                (Op::Select, op) => position == 0 && op.is_comparison(),
                (Op::Load(_) | Op::Store(_), Op::Binary(BinOp::Add)) => position == 0,
                (Op::Store(_), Op::Vector(VectorOp::Extract)) => position == 1,
                // Accesses in any block look through the addition of a constant, and so use this too.
                (Op::Binary(BinOp::Add), Op::Binary(BinOp::Mul | BinOp::Shl)) => {
                    function.constant(function.list(user.operands)[1]).is_none()
                }
                (Op::Binary(BinOp::And), Op::Binary(BinOp::LShr)) => true,
                (Op::Binary(BinOp::And | BinOp::Or), Op::Binary(BinOp::Xor)) => true,
                _ => false,
            };
            if may_fold {
                self.0[operand.index()].depth = depth + 1;
            }
        }
    }

    fn add(&mut self, value: Value, wish: Extension) {
        if wish != Extension::Any || !self.is_needed(value) {
            self.0[value.index()].need = Need::Register(wish);
        }
    }

    fn add_all(&mut self, values: &[Value], wish: Extension) {
        values.iter().for_each(|&value| self.add(value, wish));
    }
}

/// Whether `block` has the instruction with this index.
pub(super) fn is_in_block(function: &Function, inst: usize, block: Block) -> bool {
    function.blocks[block.index()].insts.range().contains(&inst)
}

/// Whether it combines truth values.
fn is_logic(function: &Function, inst: &Inst) -> bool {
    matches!(inst.op, Op::Select | Op::Binary(BinOp::And | BinOp::Or | BinOp::Xor))
        && function.ty(inst.result()) == Type::I1
}

fn for_comparison(cond: Cond) -> Extension {
    if cond.is_signed() { Extension::Sign } else { Extension::Any }
}

/// The base and the offset with which a plain load or store reaches `address`.
pub(super) fn folded_address(function: &Function, address: Value) -> (Value, i32) {
    let mut base = address;
    let mut offset = 0_i64;
    for _ in 1..MAX_DEPTH {
        if let Some((_, inst)) = function.producer(base)
            && let Op::Binary(BinOp::Add) = inst.op
            && let &[inner, addend] = function.list(inst.operands)
            && let Some(addend) = function.constant(addend)
            && let Some(sum) = offset.checked_add(addend as i64)
            && OFFSETS.contains(&sum)
        {
            base = inner;
            offset = sum;
        } else {
            break;
        }
    }
    (base, offset as i32)
}

/// If `condition` is the flag of a compare-exchange in `block`: the two values whose equality it is.
/// Every compare-exchange that `lower` makes is strong.
pub(super) fn folded_flag(
    function: &Function,
    condition: Value,
    block: Block,
) -> Option<[Value; 2]> {
    let (index, inst) = function.producer(condition)?;
    if !is_in_block(function, index, block) {
        return None;
    }
    match (inst.op, function.list(inst.operands)) {
        (Op::Atomic(_), &[_, expected, _]) if function.ty(expected).bits() <= 64 => {
            Some([inst.result(), expected])
        }
        _ => None,
    }
}
