//! The flags of instructions and constant expressions, which only give an optimiser more freedom.

use super::tokens::Tokens;
use crate::error::Result;
use crate::ir::{Flag, Promises};

pub(super) fn read(tokens: &mut Tokens<'_>) -> Result<Promises> {
    let mut promises = Promises::default();
    loop {
        promises = match tokens.word() {
            b"nuw" => promises.with(Flag::NoUnsignedWrap),
            b"nsw" => promises.with(Flag::NoSignedWrap),
            b"exact" => promises.with(Flag::Exact),
            b"disjoint" => promises.with(Flag::Disjoint),
            b"nneg" => promises.with(Flag::NonNegative),
            b"samesign" => promises.with(Flag::SameSign),
            b"inbounds" | b"nusw" | b"fast" | b"nnan" | b"ninf" | b"nsz" | b"arcp"
            | b"contract" | b"afn" | b"reassoc" => promises,
            b"inrange" => {
                tokens.advance();
                tokens.skip_brackets()?;
                continue;
            }
            _ => return Ok(promises),
        };
        tokens.advance();
    }
}
