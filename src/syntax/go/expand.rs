//! The instructions of Go's that stand for several words, or that need a relocation. Wherever Go's
//! own expansion is right, this one has the same bytes.

use core::ops::{Range, RangeInclusive};

use super::form::Fields;
use super::names::NameId;
use super::operand::{Arg, Base};
use super::select::{Fault, Piece, Role, Selector, as_general, find, mismatch, reg};
use crate::emit::constant::signed_bits;
use crate::error::{Result, error};
use crate::isa::go::As;
use crate::isa::{Gpr, Opcode, RegClass};
use crate::module::address::{self, Recipe};

/// R30, which Go reserves for its assembler.
const SCRATCH: Gpr = Gpr::S7;

/// The offsets that Go puts in one load or store: a little less than the field holds.
pub(super) const NEAR_OFFSETS: Range<i64> = -2046..2046;

/// The constants that `addi` or `ori` loads alone.
const SMALL: RangeInclusive<i64> = -2048..=4095;

fn fits_32_bits(value: i64) -> bool {
    i32::try_from(value).is_ok()
}

fn check_32_bits(go: As, value: i64) -> Result<(), Fault> {
    if fits_32_bits(value) {
        return Ok(());
    }
    let error = error!(Operand, "`{go}` takes a signed constant of 32 bits, not {value}");
    Err(Fault::in_operand(0, error))
}

/// Refuses R30 as a source of an expansion. Go overwrites it without a warning, and then reads it.
fn check_not_scratch(source: Arg) -> Result<(), Fault> {
    if source != reg(SCRATCH) {
        return Ok(());
    }
    let error = error!(Operand, "this instruction expands to several, which overwrite R30 first");
    Err(error.with_help("keep the value in another register").into())
}

/// A load or a store, as Go writes it.
#[derive(Clone, Copy)]
struct Access {
    go: As,
    is_store: bool,
    base: Base,
    offset: i64,
    /// The register that is loaded or stored.
    data: Arg,
}

impl Access {
    /// The instruction that makes the same access at `offset(R30)`.
    fn through_scratch(self, offset: i64) -> Option<(Opcode, Fields)> {
        let place = Arg::Memory(Base::Reg(SCRATCH), offset);
        let args = if self.is_store { [self.data, place] } else { [place, self.data] };
        find(self.go, &args)
    }
}

impl Selector<'_> {
    /// Assembles the instruction, or returns `None` if it is an access to memory or a plain form of one
    /// opcode.
    pub(super) fn expansion(&mut self, go: As, args: &[Arg]) -> Option<Result<(), Fault>> {
        use As::*;
        Some(match (go, args) {
            (AWORD, &[Arg::Const(value)]) => self.word(value),
            (ARET, []) => self.epilogue(Arg::Memory(Base::Reg(Gpr::RA), 0)),
            (ARET, &[next @ Arg::Memory(Base::Symbol(_), _)]) => self.epilogue(next),
            (AJMP | AJAL, &[Arg::Memory(Base::Symbol(name), addend)]) => {
                let recipe = if go == AJMP { address::NEAR_JUMP } else { address::NEAR_CALL };
                self.recipe(recipe, Gpr::ZERO, name, addend);
                Ok(())
            }
            (AMOVV | AMOVW, &[Arg::Const(value), Arg::Reg(to)])
                if matches!(to.class(), RegClass::Gpr | RegClass::Fpr) =>
            {
                self.move_constant(go, value, Arg::Reg(to))
            }
            (AMOVV | AMOVW, &[Arg::Address(base, offset), to]) => {
                self.address(base, offset, as_general(to)?)
            }
            (ATEQ | ATNE, &[Arg::Const(code), right]) => {
                self.trap(go, code, Gpr::ZERO, as_general(right)?)
            }
            (ATEQ | ATNE, &[Arg::Const(code), left, right]) => {
                self.trap(go, code, as_general(left)?, as_general(right)?)
            }
            (APRELDX, &[Arg::Memory(Base::Reg(base), offset), Arg::Const(n), Arg::Const(hint)]) => {
                self.prefetch(base, offset, n, hint)
            }
            (AADDV16, [Arg::Const(value), ..]) if value & 0xffff != 0 => {
                Err(Fault::in_operand(0, error!(Operand, "{value} is not a multiple of 65536")))
            }
            (AVSHUF4IV | AXVSHUF4IV, [Arg::Const(value), ..]) if !(0..16).contains(value) => {
                Err(Fault::in_operand(0, error!(Operand, "`{go}` takes 0 to 15, not {value}")))
            }
            (
                AADD | AADDW | AADDV | AADDVU | ASGT | ASGTU | AAND | AOR | AXOR | AORN | AANDN,
                &[Arg::Const(value), from, to] | &[Arg::Const(value), from @ to],
            ) => {
                let from = as_general(from)?;
                let to = as_general(to)?;
                let field = find(go, args).and_then(|(opcode, _)| opcode.fields().last());
                if field.is_some_and(|field| field.range().contains(&value)) {
                    return None;
                }
                self.operate(go, value, from, to)
            }
            _ => return None,
        })
    }

    /// WORD takes a signed or an unsigned value.
    fn word(&mut self, value: i64) -> Result<(), Fault> {
        if !(i64::from(i32::MIN)..=i64::from(u32::MAX)).contains(&value) {
            return Err(Fault::in_operand(0, error!(Operand, "{value} does not fit 32 bits")));
        }
        self.code.push(Piece { word: value as u32, role: Role::Data });
        Ok(())
    }

    /// Appends one of the psABI's sequences for `name + addend`.
    fn recipe(&mut self, recipe: Recipe, to: Gpr, name: NameId, addend: i64) {
        for (inst, relocation) in recipe.expand(to, SCRATCH) {
            let role =
                relocation.map_or(Role::Instruction, |kind| Role::Relocated(kind, name, addend));
            self.code.push(Piece { word: inst.word(), role });
        }
    }

    /// A floating-point register gets the constant by way of R30.
    fn move_constant(&mut self, go: As, value: i64, to: Arg) -> Result<(), Fault> {
        if go == As::AMOVW {
            check_32_bits(go, value)?;
        }
        if let Some(to) = as_general(to) {
            return self.constant(to, value, Opcode::ADDI_D);
        }
        self.constant(SCRATCH, value, Opcode::ADDI_W)?;
        self.instruction(go, &[reg(SCRATCH), to])
    }

    /// Loads `value` in the very words that Go does. `add` is the opcode for a small negative value:
    /// either width would do, and Go uses both.
    fn constant(&mut self, to: Gpr, value: i64, add: Opcode) -> Result<(), Fault> {
        let rd = to.into();
        let zero = Gpr::ZERO.into();
        let low = signed_bits(value, 0, 32);
        let middle = signed_bits(value, 32, 20);
        let top = value >> 52;
        if value != 0 && value.trailing_zeros() >= 52 {
            return self.push(Opcode::LU52I_D, &[rd, zero, top.into()]);
        }
        // Each step sign-extends what it sets, so the next is needed only if its bits are not all
        // copies of that sign, which `>> 63` gives.
        let needs_middle = middle != low >> 63;
        match low {
            -2048..=0 if needs_middle => self.push(Opcode::ADDI_W, &[rd, zero, low.into()])?,
            -2048..=0 if low != value => self.push(Opcode::ADDI_D, &[rd, zero, low.into()])?,
            -2048..=0 => self.push(add, &[rd, zero, low.into()])?,
            _ if SMALL.contains(&low) => self.push(Opcode::ORI, &[rd, zero, low.into()])?,
            _ if low & 0xfff == 0 => self.push(Opcode::LU12I_W, &[rd, (low >> 12).into()])?,
            _ => self.low_half(to, value)?,
        }
        if needs_middle {
            self.push(Opcode::LU32I_D, &[rd, middle.into()])?;
        }
        if top != middle >> 63 {
            self.push(Opcode::LU52I_D, &[rd, rd, top.into()])?;
        }
        Ok(())
    }

    /// Loads the low 32 bits of `value`, with their sign, in two words even where one would do.
    fn low_half(&mut self, to: Gpr, value: i64) -> Result<(), Fault> {
        self.push(Opcode::LU12I_W, &[to.into(), signed_bits(value, 12, 20).into()])?;
        self.push(Opcode::ORI, &[to.into(), to.into(), (value & 0xfff).into()])
    }

    /// Loads `value` into R30, in four words even where fewer would do.
    fn whole_scratch(&mut self, value: i64) -> Result<(), Fault> {
        self.low_half(SCRATCH, value)?;
        self.push(Opcode::LU32I_D, &[SCRATCH.into(), signed_bits(value, 32, 20).into()])?;
        self.push(Opcode::LU52I_D, &[SCRATCH.into(), SCRATCH.into(), (value >> 52).into()])
    }

    /// Arithmetic with a constant that is too large for its field, and so goes through R30.
    fn operate(&mut self, go: As, value: i64, from: Gpr, to: Gpr) -> Result<(), Fault> {
        if matches!(go, As::AADD | As::AADDW) {
            check_32_bits(go, value)?;
        }
        check_not_scratch(reg(from))?;
        self.constant(SCRATCH, value, Opcode::ADDI_W)?;
        self.instruction(go, &[reg(SCRATCH), reg(from), reg(to)])
    }

    fn address(&mut self, base: Base, offset: i64, to: Gpr) -> Result<(), Fault> {
        let (base, offset, is_near) = match base {
            Base::Symbol(name) => return self.symbol_address(name, offset, to),
            Base::Reg(base) => (base, offset, offset.unsigned_abs() <= NEAR_OFFSETS.end as u64),
            _ => {
                let offset = self.stack_offset(base, offset)?;
                (Gpr::SP, offset, NEAR_OFFSETS.contains(&offset))
            }
        };
        if is_near {
            return self.push(Opcode::ADDI_D, &[to.into(), base.into(), offset.into()]);
        }
        check_not_scratch(reg(base))?;
        if fits_32_bits(offset) {
            self.low_half(SCRATCH, offset)?;
        } else {
            self.whole_scratch(offset)?;
        }
        self.push(Opcode::ADD_D, &[to.into(), base.into(), SCRATCH.into()])
    }

    fn symbol_address(&mut self, name: NameId, addend: i64, to: Gpr) -> Result<(), Fault> {
        if (self.is_thread_local)(name) {
            let error = error!(Operand, "cannot take the address of a thread-local variable");
            return Err(Fault::in_operand(0, error));
        }
        self.recipe(address::PC_RELATIVE.normal, to, name, addend);
        Ok(())
    }

    /// TEQ and TNE, as a branch over a `break`.
    fn trap(&mut self, go: As, code: i64, left: Gpr, right: Gpr) -> Result<(), Fault> {
        let skip = if go == As::ATEQ { Opcode::BNE } else { Opcode::BEQ };
        self.push(skip, &[left.into(), right.into(), 8.into()])?;
        self.push(Opcode::BREAK, &[code.into()])
    }

    /// PRELDX. `n` packs what `preldx` wants in a register, but at other places and without the biases.
    fn prefetch(&mut self, base: Gpr, offset: i64, n: i64, hint: i64) -> Result<(), Fault> {
        // From the bottom, `n` has 1 bit of direction, 11 of size, 9 of count, and then the stride.
        let descends = n & 1;
        let size = n >> 1 & 0x7ff;
        let count = n >> 12 & 0x1ff;
        let stride = n >> 21;
        if i16::try_from(offset).is_err() {
            return Err(Fault::in_operand(
                0,
                error!(Operand, "the offset {offset} does not fit 16 bits"),
            ));
        }
        let is_size = (16..=1024).contains(&size) && size % 16 == 0;
        if !is_size || !(1..=256).contains(&count) || !(-0x8000..=0xffff).contains(&stride) {
            let error =
                error!(Operand, "cannot prefetch {count} blocks of {size} bytes, {stride} apart");
            let help = "there are 1 to 256 blocks, their size is a multiple of 16 up to 1024, \
                        and the stride has 16 bits";
            return Err(Fault::in_operand(1, error.with_help(help)));
        }
        check_not_scratch(reg(base))?;
        // `preldx` has the offset at bit 0, the direction at 16, the size at 20, the count at 32 and the
        // stride at 44. It counts the size in units of 16 bytes, and both it and the count less one.
        let blocks = (size / 16 - 1) << 20 | (count - 1) << 32 | (stride & 0xffff) << 44;
        self.whole_scratch(offset & 0xffff | descends << 16 | blocks)?;
        self.push(Opcode::PRELDX, &[hint.into(), base.into(), SCRATCH.into()])
    }

    /// Assembles a load or a store, or returns `None` if its address fits the one instruction.
    pub(super) fn access(&mut self, go: As, args: &[Arg]) -> Option<Result<(), Fault>> {
        let access = match *args {
            // JIRL's target only looks like a place in memory.
            _ if go == As::AJIRL => return None,
            [Arg::Memory(base, offset), data] => Access { go, is_store: false, base, offset, data },
            [data, Arg::Memory(base, offset)] => Access { go, is_store: true, base, offset, data },
            _ => return None,
        };
        let (opcode, _) = access.through_scratch(0)?;
        let field = opcode.fields().get(2)?;
        let is_in_one_word = field.range().contains(&access.offset)
            && (NEAR_OFFSETS.contains(&access.offset) || !expands_early(opcode));
        // The one instruction refuses a misaligned offset, and says why.
        let is_misaligned = access.offset % field.step() != 0;
        if matches!(access.base, Base::Reg(_)) && (is_in_one_word || is_misaligned) {
            return None;
        }
        Some(self.far_access(access, opcode))
    }

    /// Brings R30 near the address, and makes the access from there.
    fn far_access(&mut self, access: Access, opcode: Opcode) -> Result<(), Fault> {
        if opcode.fields()[0].is_read() {
            check_not_scratch(access.data)?;
        }
        let (rest, role) = match access.base {
            Base::Reg(base) => (self.far_base(opcode, base, access.offset)?, Role::Instruction),
            Base::Symbol(name) if address::OFFSET_IN_PAGE.fits(opcode) => {
                (0, self.symbol_base(name, access.offset)?)
            }
            _ => return Err(mismatch(access.go).into()),
        };
        let (opcode, fields) = access.through_scratch(rest).ok_or_else(|| mismatch(access.go))?;
        self.push_fields(opcode, &fields)?;
        self.set_role(role);
        Ok(())
    }

    /// Brings R30 within reach of `offset(base)`, and returns the offset that is left.
    fn far_base(&mut self, opcode: Opcode, base: Gpr, offset: i64) -> Result<i64, Fault> {
        check_not_scratch(reg(base))?;
        // `ll`, `sc`, `ldptr` and `stptr` reach over 16 bits, and the others over 12.
        let is_wide = *opcode.fields()[2].range().end() > 2047;
        let mut rest = signed_bits(offset, 0, if is_wide { 16 } else { 12 });
        match offset.checked_sub(rest).filter(|&upper| fits_32_bits(upper)) {
            Some(upper) if is_wide => {
                let operands = [SCRATCH.into(), Gpr::ZERO.into(), (upper >> 16).into()];
                self.push(Opcode::ADDU16I_D, &operands)?;
            }
            Some(upper) => self.push(Opcode::LU12I_W, &[SCRATCH.into(), (upper >> 12).into()])?,
            None => {
                self.whole_scratch(offset)?;
                rest = 0;
            }
        }
        self.push(Opcode::ADD_D, &[SCRATCH.into(), SCRATCH.into(), base.into()])?;
        Ok(rest)
    }

    /// Brings R30 within reach of a symbol, and returns the role of the access.
    fn symbol_base(&mut self, name: NameId, addend: i64) -> Result<Role, Fault> {
        if (self.is_thread_local)(name) {
            self.recipe(address::TLS_LOCAL_EXEC, SCRATCH, name, addend);
            self.push(Opcode::ADD_D, &[SCRATCH.into(), SCRATCH.into(), Gpr::TP.into()])?;
            return Ok(Role::Instruction);
        }
        self.recipe(address::PAGE, SCRATCH, name, addend);
        Ok(Role::Relocated(address::OFFSET_IN_PAGE, name, addend))
    }
}

/// Whether Go expands the last few offsets that would fit. With other opcodes it refuses them.
fn expands_early(opcode: Opcode) -> bool {
    let fields = opcode.fields();
    matches!(fields[0].class(), Some(RegClass::Gpr | RegClass::Fpr)) && fields[2].step() == 1
}
