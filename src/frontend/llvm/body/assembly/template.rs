//! Puts the operands of inline assembly into its template.

use alloc::format;
use alloc::vec::Vec;

use crate::error::{Result, error};
use crate::frontend::llvm::lexer::decimal;
use crate::ir::Global;
use crate::ir::assembly::{Piece, View};
use crate::text;

/// What an operand has turned out to be. Each index is into the statement's outputs, inputs or labels.
#[derive(Clone, Copy)]
pub(super) enum Operand {
    Output(usize),
    Input(usize),
    /// The input that has its address, and what follows that.
    Memory(usize, &'static str),
    Number(i64),
    Address(Global, i64),
    Label(usize),
}

/// `$0` and `${0:z}` stand for operands, `$$` for a dollar, and `$(a$|b$)` for the first of its dialects.
pub(super) fn fill(template: &[u8], operands: &[Operand]) -> Result<Vec<Piece>> {
    let mut pieces = Vec::new();
    let mut rest = template;
    let mut is_in_other_dialect = false;
    while !rest.is_empty() {
        let len = match rest {
            [b'$', b'{', ..] => {
                rest.iter().position(|&byte| byte == b'}').map_or(rest.len(), |end| end + 1)
            }
            [b'$', b'0'..=b'9', ..] => {
                1 + rest[1..].iter().take_while(|byte| byte.is_ascii_digit()).count()
            }
            [b'$', ..] => rest.len().min(2),
            _ => rest.iter().take_while(|&&byte| byte != b'$').count(),
        };
        match rest.split_off(..len).unwrap_or_default() {
            b"$|" => is_in_other_dialect = true,
            b"$(" | b"$)" => is_in_other_dialect = false,
            _ if is_in_other_dialect => {}
            b"$$" => pieces.push(text("$")),
            b"${:uid}" => pieces.push(Piece::Serial),
            b"${:comment}" => pieces.push(text("#")),
            b"${:private}" => pieces.push(text(".L")),
            word @ ([b'$', b'{', inner @ .., b'}'] | [b'$', inner @ ..]) => {
                substitute(inner, operands, &mut pieces).ok_or_else(|| {
                    let word = text::excerpt(word);
                    error!(
                        InvalidIr,
                        "`{word}` in the template names no operand, or not with that modifier"
                    )
                })?
            }
            plain => pieces.push(Piece::Text(plain.into())),
        }
    }
    Ok(pieces)
}

fn text(text: &str) -> Piece {
    Piece::Text(text.into())
}

/// `reference` is a number, perhaps with a colon and a modifier.
fn substitute(reference: &[u8], operands: &[Operand], pieces: &mut Vec<Piece>) -> Option<()> {
    let (number, modifier) = match *reference {
        [ref number @ .., b':', modifier] => (number, Some(modifier)),
        _ => (reference, None),
    };
    let view = match modifier {
        Some(b'w') => View::Lsx,
        Some(b'u') => View::Lasx,
        _ => View::Own,
    };
    match (*operands.get(usize::try_from(decimal(number)?).ok()?)?, modifier) {
        (Operand::Output(index), None | Some(b'z' | b'w' | b'u')) => {
            pieces.push(Piece::Output(index, view))
        }
        (Operand::Input(index), None | Some(b'z' | b'w' | b'u')) => {
            pieces.push(Piece::Input(index, view))
        }
        (Operand::Input(index), Some(b'a')) => {
            pieces.extend([Piece::Input(index, view), text(", 0")])
        }
        (Operand::Memory(index, offset), None) => {
            pieces.extend([Piece::Input(index, view), text(offset)])
        }
        (Operand::Number(0), Some(b'z')) => pieces.push(text("$zero")),
        (Operand::Number(number), None | Some(b'z' | b'c' | b'a')) => {
            pieces.push(text(&format!("{number}")))
        }
        (Operand::Number(number), Some(b'n')) => {
            pieces.push(text(&format!("{}", number.wrapping_neg())))
        }
        (Operand::Address(global, offset), None | Some(b'z' | b'c' | b'a')) => {
            pieces.push(Piece::Address(global, offset))
        }
        (Operand::Label(index), None | Some(b'l' | b'c')) => pieces.push(Piece::Label(index)),
        _ => return None,
    }
    Some(())
}
