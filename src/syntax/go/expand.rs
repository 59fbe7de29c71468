//! The instructions of Go's that stand for several words, or that need a relocation. Wherever Go's
//! own expansion is right, this one has the same bytes.

use core::ops::{Range, RangeInclusive};

use super::names::NameId;
use super::operand::{Arg, Base};
use super::select::{Fault, Piece, Role, Selector, as_general, find, mismatch, reg};
use crate::error::{Result, error};
use crate::isa::go::As;
use crate::isa::{Gpr, Opcode, RegClass};
use crate::module::RelocKind;

/// R30, which Go reserves for its assembler.
const SCRATCH: Gpr = Gpr::S7;

/// The offsets that Go puts in one load or store: a little less than the field holds.
pub(super) const NEAR_OFFSETS: Range<i64> = -2046..2046;

/// The constants that `addi` or `ori` loads alone.
const SMALL: RangeInclusive<i64> = -2048..=4095;

type Done = Result<(), Fault>;

/// Bits `low..low + len` of `value`, with their sign.
fn bits(value: i64, low: u32, len: u32) -> i64 {
    value << (64 - low - len) >> (64 - len)
}

fn fits_32_bits(value: i64) -> bool {
    i32::try_from(value).is_ok()
}

fn check_32_bits(go: As, value: i64) -> Done {
    if fits_32_bits(value) {
        return Ok(());
    }
    let error = error!(Operand, "`{go}` takes a signed constant of 32 bits, not {value}");
    Err(Fault(error, Some(0)))
}

/// Go overwrites R30 here without a word, and then reads it.
fn check_not_scratch(source: Arg) -> Done {
    if source != reg(SCRATCH) {
        return Ok(());
    }
    let error = error!(Operand, "this instruction expands to several, which overwrite R30 first");
    Err(error.with_help("keep the value in another register").into())
}

impl Selector<'_> {
    /// Assembles the instruction unless it is an access to memory or a plain form of one opcode.
    pub(super) fn expansion(&mut self, go: As, args: &[Arg]) -> Option<Done> {
        use As::*;
        Some(match (go, args) {
            (AWORD, &[Arg::Const(value)]) => self.word(value),
            (ARET, []) => self.epilogue(Arg::Memory(Base::Reg(Gpr::RA), 0)),
            (ARET, &[next @ Arg::Memory(Base::Symbol(_), _)]) => self.epilogue(next),
            (AJMP | AJAL, &[Arg::Memory(Base::Symbol(name), addend)]) => {
                let opcode = if go == AJMP { Opcode::B } else { Opcode::BL };
                let role = Role::Relocated(RelocKind::B26, name, addend);
                self.push(opcode, &[0.into()]).map(|()| self.set_role(role))
            }
            (AMOVV | AMOVW, &[Arg::Const(value), to]) => self.move_constant(go, value, to)?,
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
                Err(Fault(error!(Operand, "{value} is not a multiple of 65536"), Some(0)))
            }
            (AVSHUF4IV | AXVSHUF4IV, [Arg::Const(value), ..]) if !(0..16).contains(value) => {
                Err(Fault(error!(Operand, "`{go}` takes 0 to 15, not {value}"), Some(0)))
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

    fn word(&mut self, value: i64) -> Done {
        let word = u32::try_from(value).or(i32::try_from(value).map(i32::cast_unsigned));
        let word =
            word.map_err(|_| Fault(error!(Operand, "{value} does not fit 32 bits"), Some(0)))?;
        self.code.push(Piece { word, role: Role::Data });
        Ok(())
    }

    fn move_constant(&mut self, go: As, value: i64, to: Arg) -> Option<Done> {
        let checked = if go == As::AMOVW { check_32_bits(go, value) } else { Ok(()) };
        Some(match to {
            Arg::Reg(fpr) if fpr.class() == RegClass::Fpr => checked
                .and_then(|()| self.constant(SCRATCH, value, Opcode::ADDI_W))
                .and_then(|()| self.instruction(go, &[reg(SCRATCH), to])),
            _ => {
                let to = as_general(to)?;
                checked.and_then(|()| self.constant(to, value, Opcode::ADDI_D))
            }
        })
    }

    /// `add` loads a small negative value: either width would do, and Go uses both.
    fn constant(&mut self, to: Gpr, value: i64, add: Opcode) -> Done {
        let rd = to.into();
        let zero = Gpr::ZERO.into();
        let low = bits(value, 0, 32);
        let middle = bits(value, 32, 20);
        let top = value >> 52;
        if value != 0 && value.trailing_zeros() >= 52 {
            return self.push(Opcode::LU52I_D, &[rd, zero, top.into()]);
        }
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

    /// Always two words.
    fn low_half(&mut self, to: Gpr, value: i64) -> Done {
        self.push(Opcode::LU12I_W, &[to.into(), bits(value, 12, 20).into()])?;
        self.push(Opcode::ORI, &[to.into(), to.into(), (value & 0xfff).into()])
    }

    /// Always four words.
    fn whole_scratch(&mut self, value: i64) -> Done {
        self.low_half(SCRATCH, value)?;
        self.push(Opcode::LU32I_D, &[SCRATCH.into(), bits(value, 32, 20).into()])?;
        self.push(Opcode::LU52I_D, &[SCRATCH.into(), SCRATCH.into(), (value >> 52).into()])
    }

    fn operate(&mut self, go: As, value: i64, from: Gpr, to: Gpr) -> Done {
        if matches!(go, As::AADD | As::AADDW) {
            check_32_bits(go, value)?;
        }
        check_not_scratch(reg(from))?;
        self.constant(SCRATCH, value, Opcode::ADDI_W)?;
        self.instruction(go, &[reg(SCRATCH), reg(from), reg(to)])
    }

    fn address(&mut self, base: Base, offset: i64, to: Gpr) -> Done {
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

    fn symbol_address(&mut self, name: NameId, addend: i64, to: Gpr) -> Done {
        if (self.is_thread_local)(name) {
            let error = error!(Operand, "cannot take the address of a thread-local variable");
            return Err(Fault(error, Some(0)));
        }
        self.push(Opcode::PCALAU12I, &[to.into(), 0.into()])?;
        self.set_role(Role::Relocated(RelocKind::PCALA_HI20, name, addend));
        self.push(Opcode::ADDI_D, &[to.into(), to.into(), 0.into()])?;
        self.set_role(Role::Relocated(RelocKind::PCALA_LO12, name, addend));
        Ok(())
    }

    fn trap(&mut self, go: As, code: i64, left: Gpr, right: Gpr) -> Done {
        let skip = if go == As::ATEQ { Opcode::BNE } else { Opcode::BEQ };
        self.push(skip, &[left.into(), right.into(), 8.into()])?;
        self.push(Opcode::BREAK, &[code.into()])
    }

    /// `n` packs what `preldx` wants in a register, but at other places and without the biases.
    fn prefetch(&mut self, base: Gpr, offset: i64, n: i64, hint: i64) -> Done {
        let descends = n & 1;
        let size = n >> 1 & 0x7ff;
        let count = n >> 12 & 0x1ff;
        let stride = n >> 21;
        if i16::try_from(offset).is_err() {
            return Err(Fault(
                error!(Operand, "the offset {offset} does not fit 16 bits"),
                Some(0),
            ));
        }
        let is_size = (16..=1024).contains(&size) && size % 16 == 0;
        if !is_size || !(1..=256).contains(&count) || !(-0x8000..=0xffff).contains(&stride) {
            let error =
                error!(Operand, "cannot prefetch {count} blocks of {size} bytes, {stride} apart");
            let help = "there are 1 to 256 blocks, their size is a multiple of 16 up to 1024, \
                        and the stride has 16 bits";
            return Err(Fault(error.with_help(help), Some(1)));
        }
        check_not_scratch(reg(base))?;
        let blocks = (size / 16 - 1) << 20 | (count - 1) << 32 | (stride & 0xffff) << 44;
        self.whole_scratch(offset & 0xffff | descends << 16 | blocks)?;
        self.push(Opcode::PRELDX, &[hint.into(), base.into(), SCRATCH.into()])
    }

    /// Assembles a load or a store, if its address takes more than the one instruction.
    pub(super) fn access(&mut self, go: As, args: &[Arg]) -> Option<Done> {
        let (is_store, base, offset, data) = match *args {
            [Arg::Memory(base, offset), data] => (false, base, offset, data),
            [data, Arg::Memory(base, offset)] => (true, base, offset, data),
            _ => return None,
        };
        let through_scratch = |offset| {
            let place = Arg::Memory(Base::Reg(SCRATCH), offset);
            find(go, &if is_store { [data, place] } else { [place, data] })
        };
        let (opcode, _) = through_scratch(0).filter(|_| go != As::AJIRL)?;
        let field = opcode.fields().get(2)?;
        let is_in_one_word = field.range().contains(&offset)
            && (NEAR_OFFSETS.contains(&offset) || !expands_early(opcode));
        if matches!(base, Base::Reg(_)) && (is_in_one_word || offset % field.step() != 0) {
            return None;
        }
        let is_read = opcode.fields()[0].is_read();
        let outcome = (if is_read { check_not_scratch(data) } else { Ok(()) }).and_then(|()| {
            let (rest, role) = match base {
                Base::Reg(base) => (self.far_base(opcode, base, offset)?, Role::Instruction),
                Base::Symbol(name) if RelocKind::PCALA_LO12.fits(opcode) => {
                    (0, self.symbol_base(name, offset)?)
                }
                _ => return Err(mismatch(go).into()),
            };
            let (opcode, fields) = through_scratch(rest).ok_or_else(|| mismatch(go))?;
            self.push_fields(opcode, &fields).map(|()| self.set_role(role))
        });
        Some(outcome)
    }

    /// Brings R30 within reach of `offset(base)`, and returns the offset that is left.
    fn far_base(&mut self, opcode: Opcode, base: Gpr, offset: i64) -> Result<i64, Fault> {
        check_not_scratch(reg(base))?;
        let is_wide = *opcode.fields()[2].range().end() > 2047;
        let rest = bits(offset, 0, if is_wide { 16 } else { 12 });
        let rest = match offset.checked_sub(rest).filter(|&upper| fits_32_bits(upper)) {
            Some(upper) if is_wide => {
                let operands = [SCRATCH.into(), Gpr::ZERO.into(), (upper >> 16).into()];
                self.push(Opcode::ADDU16I_D, &operands).map(|()| rest)
            }
            Some(upper) => {
                self.push(Opcode::LU12I_W, &[SCRATCH.into(), (upper >> 12).into()]).map(|()| rest)
            }
            None => self.whole_scratch(offset).map(|()| 0),
        }?;
        self.push(Opcode::ADD_D, &[SCRATCH.into(), SCRATCH.into(), base.into()]).map(|()| rest)
    }

    /// Brings R30 within reach of a symbol, and returns the role of the access.
    fn symbol_base(&mut self, name: NameId, addend: i64) -> Result<Role, Fault> {
        let scratch = SCRATCH.into();
        let role = |kind| Role::Relocated(kind, name, addend);
        if !(self.is_thread_local)(name) {
            self.push(Opcode::PCALAU12I, &[scratch, 0.into()])?;
            self.set_role(role(RelocKind::PCALA_HI20));
            return Ok(role(RelocKind::PCALA_LO12));
        }
        self.push(Opcode::LU12I_W, &[scratch, 0.into()])?;
        self.set_role(role(RelocKind::TLS_LE_HI20));
        self.push(Opcode::ORI, &[scratch, scratch, 0.into()])?;
        self.set_role(role(RelocKind::TLS_LE_LO12));
        self.push(Opcode::ADD_D, &[scratch, scratch, Gpr::TP.into()])?;
        Ok(Role::Instruction)
    }
}

/// Whether Go expands the last few offsets that would fit. With other opcodes it refuses them.
fn expands_early(opcode: Opcode) -> bool {
    let fields = opcode.fields();
    matches!(fields[0].class(), Some(RegClass::Gpr | RegClass::Fpr)) && fields[2].step() == 1
}
