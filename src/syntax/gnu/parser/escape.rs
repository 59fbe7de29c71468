//! `.cfi_escape`. gimli writes only rules, so the bytes are read back as those.

use gimli::write::Expression;
use gimli::{DwCfa, EndianSlice, LittleEndian, Reader, Register};

use super::Parser;
use crate::error::{Result, error};
use crate::module::unwind::Rule;

type Bytes<'a> = EndianSlice<'a, LittleEndian>;

impl Parser<'_> {
    /// `byte, …`. A rule may go on in the next directive.
    pub(super) fn escape(&mut self) -> Result<()> {
        self.builder.frames.open_frame()?;
        let mut bytes = core::mem::take(&mut self.builder.frames.unfinished_escape);
        self.each(|parser| {
            bytes.push(parser.bounded("a byte", -128..=255)? as u8);
            Ok(())
        })?;
        self.builder.budget.charge_text(bytes.len() as u64)?;
        // Other assemblers do not look inside an escape, so later directives count from the offset before it.
        let cfa_offset = self.builder.frames.cfa_offset;
        let mut reader = Bytes::new(&bytes, LittleEndian);
        while !reader.is_empty() {
            let rest = reader.slice();
            match rule(&mut reader, self.builder.address_size) {
                Ok(Some(rule)) => self.add_rule(rule)?,
                Ok(None) => {}
                Err(gimli::Error::UnexpectedEof(_)) => {
                    self.builder.frames.unfinished_escape = rest.into();
                    break;
                }
                Err(_) => {
                    return Err(error!(
                        Unsupported,
                        "the escape {:#04x} is not supported", rest[0]
                    )
                    .with_help("it must be one of DWARF's rules, and cannot move the location"));
                }
            }
        }
        self.builder.frames.cfa_offset = cfa_offset;
        Ok(())
    }
}

/// `None` for a `DW_CFA_nop`.
fn rule(reader: &mut Bytes<'_>, address_size: u8) -> gimli::Result<Option<Rule>> {
    // The author of an escape has counted on the scale that GNU as and llvm-mc give offsets.
    let scaled = |number: i64| offset(number.saturating_mul(-i64::from(address_size)));
    let code = reader.read_u8()?;
    // Two rules have their register in the low six bits.
    let embedded = Register((code & 0x3f).into());
    Ok(Some(match DwCfa(if code >= 0x40 { code & 0xc0 } else { code }) {
        gimli::DW_CFA_nop => return Ok(None),
        gimli::DW_CFA_offset => Rule::Offset(embedded, scaled(unsigned(reader)?)?),
        gimli::DW_CFA_restore => Rule::Restore(embedded),
        gimli::DW_CFA_offset_extended => Rule::Offset(column(reader)?, scaled(unsigned(reader)?)?),
        gimli::DW_CFA_offset_extended_sf => {
            Rule::Offset(column(reader)?, scaled(reader.read_sleb128()?)?)
        }
        gimli::DW_CFA_val_offset => Rule::ValOffset(column(reader)?, scaled(unsigned(reader)?)?),
        gimli::DW_CFA_val_offset_sf => {
            Rule::ValOffset(column(reader)?, scaled(reader.read_sleb128()?)?)
        }
        gimli::DW_CFA_restore_extended => Rule::Restore(column(reader)?),
        gimli::DW_CFA_undefined => Rule::Undefined(column(reader)?),
        gimli::DW_CFA_same_value => Rule::SameValue(column(reader)?),
        gimli::DW_CFA_register => Rule::Register(column(reader)?, column(reader)?),
        gimli::DW_CFA_remember_state => Rule::RememberState,
        gimli::DW_CFA_restore_state => Rule::RestoreState,
        gimli::DW_CFA_def_cfa => Rule::Cfa(column(reader)?, offset(unsigned(reader)?)?),
        gimli::DW_CFA_def_cfa_sf => Rule::Cfa(column(reader)?, scaled(reader.read_sleb128()?)?),
        gimli::DW_CFA_def_cfa_register => Rule::CfaRegister(column(reader)?),
        gimli::DW_CFA_def_cfa_offset => Rule::CfaOffset(offset(unsigned(reader)?)?),
        gimli::DW_CFA_def_cfa_offset_sf => Rule::CfaOffset(scaled(reader.read_sleb128()?)?),
        gimli::DW_CFA_def_cfa_expression => Rule::CfaExpression(expression(reader)?),
        gimli::DW_CFA_expression => Rule::Expression(column(reader)?, expression(reader)?),
        gimli::DW_CFA_val_expression => Rule::ValExpression(column(reader)?, expression(reader)?),
        gimli::DW_CFA_GNU_args_size => Rule::ArgsSize(reader.read_uleb128_u32()?),
        other => return Err(gimli::Error::UnknownCallFrameInstruction(other)),
    }))
}

fn column(reader: &mut Bytes<'_>) -> gimli::Result<Register> {
    reader.read_uleb128_u16().map(Register)
}

fn unsigned(reader: &mut Bytes<'_>) -> gimli::Result<i64> {
    reader.read_uleb128_u32().map(i64::from)
}

fn offset(number: i64) -> gimli::Result<i32> {
    number.try_into().map_err(|_| gimli::Error::UnsupportedOffset)
}

fn expression(reader: &mut Bytes<'_>) -> gimli::Result<Expression> {
    let len = reader.read_uleb128_u32()? as usize;
    reader.split(len).map(|bytes| Expression::raw(bytes.slice().into()))
}
