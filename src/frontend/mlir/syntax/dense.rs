//! Constants: `dense<…> : tensor<…>`.

use alloc::vec::Vec;

use super::cursor::Cursor;
use super::{File, Ty};
use crate::error::{Result, error};
use crate::frontend::mlir::types::{Dtype, MAX_ELEMENTS, TensorType, count};
use crate::ir::Type;
use crate::ir::function::Span;
use crate::text;

impl File<'_> {
    /// The type of a constant op's value, and the bits of each element.
    pub(in crate::frontend::mlir) fn dense(
        &self,
        attributes: Span,
    ) -> Result<(TensorType, Vec<u64>)> {
        let value = self.value(attributes, "value").or_else(|| self.value(attributes, ""));
        let mut contents =
            value.ok_or_else(|| error!(InvalidIr, "the attribute `value` is missing"))?;
        if !contents.eat_word("dense") {
            return Err(contents.expected("a `dense` constant"));
        }
        let ty = self.dense_type(contents)?;
        let start = contents.at;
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
                .at(start..contents.at + 1)),
        }
    }

    fn dense_type<'a>(&'a self, mut cursor: Cursor<'a>) -> Result<TensorType> {
        cursor.skip().and_then(|()| cursor.expect(":"))?;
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

    pub(in crate::frontend::mlir) fn unsupported_type(&self, span: Span) -> crate::Error {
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
    let (is_negative, digits) =
        text.strip_prefix('-').map_or((false, text), |digits| (true, digits));
    let hex = digits.strip_prefix("0x").map(|digits| u64::from_str_radix(digits, 16).ok());
    let fits =
        |number: &i128| (-(1 << (dtype.ty.bits() - 1))..1 << dtype.ty.bits()).contains(number);
    let bits = match (text, dtype.ty, hex) {
        ("true" | "false", Type::I1, _) => Some(u64::from(text == "true")),
        // MLIR reads a decimal as a double, and rounds that.
        (_, Type::F32, None) => {
            text.parse::<f64>().ok().map(|double| (double as f32).to_bits().into())
        }
        (_, Type::F64, None) => text.parse().ok().map(f64::to_bits),
        _ if is_negative && dtype.is_float() => None,
        _ => {
            let size = hex.unwrap_or_else(|| digits.parse().ok()).map(i128::from);
            size.map(|size| if is_negative { -size } else { size })
                .filter(fits)
                .map(|number| number as u64)
        }
    };
    bits.ok_or_else(|| before.expected(format_args!("a value of type {dtype}")))
}

/// The bytes are little-endian. Truth values may be packed, eight to a byte.
fn from_hex(cursor: &mut Cursor<'_>, dtype: Dtype, len: usize) -> Result<Vec<u64>> {
    let before = *cursor;
    let text = cursor.string()?;
    let size = dtype.bytes() as usize;
    let pairs = text.strip_prefix("0x").map(|digits| digits.as_bytes().as_chunks::<2>());
    let bytes = pairs.filter(|(_, odd)| odd.is_empty()).and_then(|(pairs, _)| {
        pairs.iter().map(|&pair| text::hex_byte(pair)).collect::<Option<Vec<u8>>>()
    });
    let bytes = bytes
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
