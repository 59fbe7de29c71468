//! The types of numbers, and their values as text.

use std::fmt;
use std::str::FromStr;

use loongasm::atomic::Extension;
use loongasm::ir::Param;

/// The type of a number. A value of any such type is kept as its bits, zero-extended.
#[derive(Clone, Copy)]
pub struct Scalar {
    pub kind: NumberKind,
    pub bits: u32,
}

#[derive(Clone, Copy, PartialEq)]
pub enum NumberKind {
    Signed,
    Unsigned,
    Float,
}

impl Scalar {
    pub const I64: Self = Self { kind: NumberKind::Signed, bits: 64 };
    pub const U8: Self = Self { kind: NumberKind::Unsigned, bits: 8 };

    /// The type of a number that was given none.
    pub fn of_literal(text: &str) -> Self {
        let is_float = integer(text).is_none() && text.parse::<f64>().is_ok();
        let is_whole = text.trim_start_matches(['-', '+']).bytes().all(|c| c.is_ascii_digit());
        if is_float && !is_whole { Self { kind: NumberKind::Float, bits: 64 } } else { Self::I64 }
    }

    pub fn is_float(self) -> bool {
        self.kind == NumberKind::Float
    }

    pub fn bytes(self) -> usize {
        self.bits.div_ceil(8) as usize
    }

    fn truncate(self, value: u128) -> u128 {
        value & u128::MAX >> (128 - self.bits)
    }

    pub fn sign_extend(self, value: u128) -> i128 {
        (value << (128 - self.bits)) as i128 >> (128 - self.bits)
    }

    /// An integer may be written as signed or as unsigned, whichever its type is.
    pub fn parse(self, text: &str) -> Result<u128, String> {
        let value = match (self.kind, self.bits) {
            (NumberKind::Float, 32) => {
                text.parse().ok().map(|x: f32| (x.to_bits().into(), x.is_infinite()))
            }
            (NumberKind::Float, _) => {
                text.parse().ok().map(|x: f64| (x.to_bits().into(), x.is_infinite()))
            }
            _ => return self.parse_integer(text),
        };
        match value {
            Some((_, true)) if text.contains(|c: char| c.is_ascii_digit()) => {
                Err(format!("`{text}` is too large for {self}"))
            }
            Some((bits, _)) => Ok(bits),
            None => Err(format!("`{text}` is not a decimal number, as {self} needs")),
        }
    }

    fn parse_integer(self, text: &str) -> Result<u128, String> {
        let most = self.truncate(u128::MAX);
        let least = 1 << (self.bits - 1);
        match integer(text) {
            Some((false, magnitude)) if magnitude <= most => Ok(magnitude),
            Some((true, magnitude)) if magnitude <= least => {
                Ok(self.truncate(magnitude.wrapping_neg()))
            }
            _ => {
                Err(format!("`{text}` is not an integer from -{least} to {most}, as {self} needs"))
            }
        }
    }

    pub fn show(self, value: u128, in_hex: bool) -> String {
        match self.kind {
            _ if in_hex => format!("{:#x}", self.truncate(value)),
            NumberKind::Signed if self.bits > 1 => self.sign_extend(value).to_string(),
            NumberKind::Float if self.bits == 32 => format!("{:?}", f32::from_bits(value as u32)),
            NumberKind::Float => format!("{:?}", f64::from_bits(value as u64)),
            _ => self.truncate(value).to_string(),
        }
    }
}

/// Reads an integer: whether it is negative, and its magnitude.
fn integer(text: &str) -> Option<(bool, u128)> {
    let magnitude = text.strip_prefix('-').unwrap_or(text).replace('_', "").to_ascii_lowercase();
    let (digits, radix) = match magnitude.split_at_checked(2) {
        Some(("0x", digits)) => (digits, 16),
        Some(("0b", digits)) => (digits, 2),
        _ => (magnitude.as_str(), 10),
    };
    Some((text.starts_with('-'), u128::from_str_radix(digits, radix).ok()?))
}

impl From<&Param> for Scalar {
    fn from(param: &Param) -> Self {
        let kind = match param.extension() {
            _ if param.ty().is_float() => NumberKind::Float,
            Extension::Zero => NumberKind::Unsigned,
            _ => NumberKind::Signed,
        };
        Self { kind, bits: param.ty().bits() }
    }
}

impl FromStr for Scalar {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let parts = name.split_at_checked(1).map(|(kind, bits)| (kind, bits.parse()));
        match parts {
            Some(("i", Ok(bits @ (8 | 16 | 32 | 64 | 128)))) => {
                Ok(Self { kind: NumberKind::Signed, bits })
            }
            Some(("u", Ok(bits @ (8 | 16 | 32 | 64 | 128)))) => {
                Ok(Self { kind: NumberKind::Unsigned, bits })
            }
            Some(("f", Ok(bits @ (32 | 64)))) => Ok(Self { kind: NumberKind::Float, bits }),
            _ => Err(format!("`{name}` is not a type: use i8 to i128, u8 to u128, f32 or f64")),
        }
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = match self.kind {
            NumberKind::Signed => 'i',
            NumberKind::Unsigned => 'u',
            NumberKind::Float => 'f',
        };
        write!(f, "{letter}{}", self.bits)
    }
}
