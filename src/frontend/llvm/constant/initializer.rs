//! The initializer of a variable, as its bytes and the addresses among them.

use alloc::vec::Vec;

use super::ConstantReader;
use super::expression::Constant;
use crate::error::{Error, Result, error};
use crate::frontend::llvm::types::Ty;
use crate::ir::module::Variable;
use crate::ir::{Global, Type};

/// How many bytes all the initializers of a module may take, trailing zeros aside.
const MAX_DATA: u64 = 1 << 30;

/// The variable whose initializer is being read.
pub(crate) struct Initializer<'v> {
    pub(crate) global: Global,
    pub(crate) variable: &'v mut Variable,
}

impl Initializer<'_> {
    /// Reads a constant of any type into the variable, at `offset`.
    pub(crate) fn read(
        &mut self,
        reader: &mut ConstantReader<'_, '_>,
        ty: Ty,
        offset: u64,
    ) -> Result<()> {
        let span = reader.tokens.peek().span();
        let outcome = if reader.is_at_zero_or_undefined() {
            reader.tokens.advance();
            Ok(())
        } else if let Some(scalar) = ty.scalar() {
            let constant = reader.scalar(ty)?;
            self.write_scalar(reader, offset, scalar, constant)
        } else if let Some(vector) = ty.single() {
            let lanes = reader.lanes(ty)?;
            self.write_vector(reader, offset, vector, lanes)
        } else if let Some(bits) = reader.types.wide_bits(ty) {
            let bytes = Vec::from_iter(reader.limbs(bits)?.into_iter().flat_map(u64::to_le_bytes));
            self.write(reader, offset, &bytes)
        } else if reader.tokens.word() == b"c" {
            reader.string(ty).and_then(|bytes| self.write(reader, offset, &bytes))
        } else {
            reader.members(ty, |reader, member, at| self.read(reader, member, offset + at))
        };
        outcome.map_err(|error| error.at(span))
    }

    /// The lanes follow each other bit by bit.
    fn write_vector(
        &mut self,
        reader: &mut ConstantReader<'_, '_>,
        offset: u64,
        ty: Type,
        lanes: Vec<Option<Constant>>,
    ) -> Result<()> {
        let width = ty.lane_bits() as usize;
        let mut defined =
            lanes.into_iter().enumerate().filter_map(|(index, lane)| Some((index, lane?)));
        if width.is_multiple_of(8) {
            return defined.try_for_each(|(index, lane)| {
                self.write_scalar(reader, offset + (index * width / 8) as u64, ty.lane(), lane)
            });
        }
        let mut bytes = alloc::vec![0; ty.bytes() as usize];
        for (index, lane) in defined {
            let Constant::Bits(bits) = lane else { return Err(not_a_number_or_address()) };
            for place in
                (0..width).filter(|bit| bits >> bit & 1 == 1).map(|bit| index * width + bit)
            {
                bytes[place / 8] |= 1 << (place % 8);
            }
        }
        self.write(reader, offset, &bytes)
    }

    fn write_scalar(
        &mut self,
        reader: &mut ConstantReader<'_, '_>,
        offset: u64,
        ty: Type,
        constant: Constant,
    ) -> Result<()> {
        match constant {
            Constant::Bits(bits) => {
                self.write(reader, offset, &bits.to_le_bytes()[..ty.bytes() as usize])
            }
            Constant::Address(global, addend) => {
                self.variable.pointers.push((offset, global, addend));
                self.grow_to(reader, offset + 8)
            }
            Constant::Expression(id) => {
                match reader.constants.expressions.as_distance_from(id, self.global) {
                    Some((global, addend)) if ty == Type::I32 => {
                        self.variable.distances.push((offset, global, addend));
                        self.grow_to(reader, offset + 4)
                    }
                    _ => Err(not_a_number_or_address()),
                }
            }
        }
    }

    /// Zeros are left out, since those at the end of a variable take no memory.
    fn write(
        &mut self,
        reader: &mut ConstantReader<'_, '_>,
        offset: u64,
        bytes: &[u8],
    ) -> Result<()> {
        if bytes.iter().any(|&byte| byte != 0) {
            self.grow_to(reader, offset + bytes.len() as u64)?;
            self.variable.bytes[offset as usize..].copy_from_slice(bytes);
        }
        Ok(())
    }

    /// Members come in order, so `end` is beyond all that has been written.
    fn grow_to(&mut self, reader: &mut ConstantReader<'_, '_>, end: u64) -> Result<()> {
        reader.constants.data_len += end - self.variable.bytes.len() as u64;
        if reader.constants.data_len > MAX_DATA {
            return Err(error!(Limit, "the initializers take more than 1 GiB"));
        }
        self.variable.bytes.resize(end as usize, 0);
        Ok(())
    }
}

fn not_a_number_or_address() -> Error {
    error!(
        Unsupported,
        "an initializer that is neither a number nor an address plus a number is not supported"
    )
}
