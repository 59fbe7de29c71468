//! Constants: `dense<…> : tensor<…>`.

use alloc::vec::Vec;

use super::cursor::Cursor;
use super::{File, Ty};
use crate::error::{Result, error};
use crate::frontend::mlir::types::{Dtype, MAX_ELEMENTS, TensorType, count};
use crate::ir::{Span, Type};
use crate::text;

impl File<'_> {
    /// The type of a constant op's value, and the bits of each element.
    pub(crate) fn dense(&self, attributes: Span) -> Result<(TensorType, Vec<u64>)> {
        let value = self.value(attributes, "value").or_else(|| self.value(attributes, ""));
        let mut contents =
            value.ok_or_else(|| error!(InvalidIr, "the attribute `value` is missing"))?;
        if !contents.eat_word("dense") {
            return Err(contents.expected("a `dense` constant"));
        }
        let ty = self.dense_type(contents)?;
        let start = contents.offset();
        let len = count(&ty.shape) as usize;
        contents.expect("<")?;
        let mut bits = Vec::new();
        let is_list = contents.is_at("[");
        if contents.is_at("\"") {
            bits = from_hex(&mut contents, ty.dtype, len)?;
        }
        while !contents.is_at(">") {
            if !(contents.eat("[") || contents.eat("]") || contents.eat(",")) {
                bits.push(element(&mut contents, ty.dtype)?);
            }
        }
        match bits[..] {
            [splat] if !is_list => Ok((ty, alloc::vec![splat; len])),
            _ if bits.len() == len => Ok((ty, bits)),
            _ => Err(error!(InvalidIr, "`{ty}` has {len} elements, not {}", bits.len())
                .at(start..contents.offset() + 1)),
        }
    }

    /// The type after the contents, which are next.
    fn dense_type<'a>(&'a self, mut cursor: Cursor<'a>) -> Result<TensorType> {
        cursor.skip()?;
        cursor.expect(":")?;
        let before = cursor;
        let ty = match self.ty(&mut cursor, false)? {
            Ty::Tensor(declared) => {
                declared.sizes.fixed().map(|shape| TensorType { dtype: declared.dtype, shape })
            }
            Ty::Other(span) => return Err(self.unsupported_type(span)),
            _ => None,
        };
        let ty = ty.ok_or_else(|| before.expected("a tensor type with a static shape"))?;
        if count(&ty.shape) <= MAX_ELEMENTS {
            Ok(ty)
        } else {
            Err(error!(Limit, "a constant has at most {MAX_ELEMENTS} elements"))
        }
    }

    pub(crate) fn unsupported_type(&self, span: Span) -> crate::Error {
        error!(
            Unsupported,
            "the type `{}` is not supported",
            text::excerpt(self.text(span).trim_ascii())
        )
        .with_help("tensors hold i1, i8 to i64, ui8 to ui64, f32, f64 or one resource")
    }
}

fn element(cursor: &mut Cursor<'_>, dtype: Dtype) -> Result<u64> {
    let before = *cursor;
    let text = cursor.literal();
    let is_negative = text.starts_with('-');
    let digits = if is_negative { &text[1..] } else { text };
    let hex_digits = digits.strip_prefix("0x");
    let bits = match dtype.ty {
        Type::I1 if text == "true" || text == "false" => Some(u64::from(text == "true")),
        // MLIR reads a decimal as a double, and rounds that.
        Type::F32 if hex_digits.is_none() => {
            text.parse::<f64>().ok().map(|double| (double as f32).to_bits().into())
        }
        Type::F64 if hex_digits.is_none() => text.parse().ok().map(f64::to_bits),
        // A float in hex is its bits, which have no sign before them.
        Type::F32 | Type::F64 if is_negative => None,
        _ => {
            let magnitude = match hex_digits {
                Some(digits) => u64::from_str_radix(digits, 16).ok(),
                None => digits.parse().ok(),
            };
            let number =
                magnitude.map(i128::from).map(|size| if is_negative { -size } else { size });
            // It may be in the signed or in the unsigned range of its type.
            let range = -(1 << (dtype.ty.bits() - 1))..1 << dtype.ty.bits();
            number.filter(|number| range.contains(number)).map(|number| number as u64)
        }
    };
    bits.ok_or_else(|| before.expected(format_args!("a value of type {dtype}")))
}

/// The bytes are little-endian. Truth values may be packed, eight to a byte.
fn from_hex(cursor: &mut Cursor<'_>, dtype: Dtype, len: usize) -> Result<Vec<u64>> {
    let before = *cursor;
    let text = cursor.string()?;
    let size = dtype.bytes() as usize;
    let bytes = hex_bytes(&text)
        .filter(|bytes| bytes.len() % size == 0)
        .ok_or_else(|| before.expected(format_args!("the bytes of {dtype} values in hex")))?;
    Ok(match dtype {
        Dtype::BOOL if bytes.len() == len.div_ceil(8) && len > 1 => {
            (0..len).map(|n| u64::from(bytes[n / 8] >> (n % 8) & 1)).collect()
        }
        Dtype::BOOL => bytes.iter().map(|&byte| u64::from(byte != 0)).collect(),
        _ => bytes
            .chunks(size)
            .map(|bytes| bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u64::from(byte)))
            .collect(),
    })
}

/// The bytes that `0x` and an even number of hex digits stand for.
fn hex_bytes(text: &str) -> Option<Vec<u8>> {
    let (pairs, []) = text.strip_prefix("0x")?.as_bytes().as_chunks::<2>() else { return None };
    pairs.iter().map(|&pair| text::hex_byte(pair)).collect()
}
