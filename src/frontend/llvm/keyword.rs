//! The words for operations and conditions, which instructions share with constant expressions and intrinsics.

use super::tokens::Tokens;
use crate::error::Result;
use crate::ir::{BinOp, Cond, FloatCond};

pub(super) fn binary_op(keyword: &[u8]) -> Option<BinOp> {
    Some(match keyword {
        b"add" => BinOp::Add,
        b"sub" => BinOp::Sub,
        b"mul" => BinOp::Mul,
        b"udiv" => BinOp::UDiv,
        b"sdiv" => BinOp::SDiv,
        b"urem" => BinOp::URem,
        b"srem" => BinOp::SRem,
        b"and" => BinOp::And,
        b"or" => BinOp::Or,
        b"xor" => BinOp::Xor,
        b"shl" => BinOp::Shl,
        b"lshr" => BinOp::LShr,
        b"ashr" => BinOp::AShr,
        _ => return None,
    })
}

/// The condition of an `icmp`.
pub(super) fn read_condition(tokens: &mut Tokens<'_>) -> Result<Cond> {
    let cond = match tokens.word() {
        b"eq" => Cond::Eq,
        b"ne" => Cond::Ne,
        b"slt" => Cond::Slt,
        b"sle" => Cond::Sle,
        b"sgt" => Cond::Sgt,
        b"sge" => Cond::Sge,
        b"ult" => Cond::Ult,
        b"ule" => Cond::Ule,
        b"ugt" => Cond::Ugt,
        b"uge" => Cond::Uge,
        _ => return Err(tokens.expected("a condition such as `eq`, `slt` or `uge`")),
    };
    tokens.advance();
    Ok(cond)
}

pub(super) fn float_condition(word: &[u8]) -> Option<FloatCond> {
    Some(match word {
        b"oeq" => FloatCond::Oeq,
        b"one" => FloatCond::One,
        b"olt" => FloatCond::Olt,
        b"ole" => FloatCond::Ole,
        b"ogt" => FloatCond::Ogt,
        b"oge" => FloatCond::Oge,
        b"ord" => FloatCond::Ord,
        b"ueq" => FloatCond::Ueq,
        b"une" => FloatCond::Une,
        b"ult" => FloatCond::Ult,
        b"ule" => FloatCond::Ule,
        b"ugt" => FloatCond::Ugt,
        b"uge" => FloatCond::Uge,
        b"uno" => FloatCond::Uno,
        _ => return None,
    })
}
