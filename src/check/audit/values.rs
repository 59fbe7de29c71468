//! Which general registers differ by a known amount, along one path.

use core::ops::Range;

use object::elf;
use smallvec::SmallVec;

use super::code::{Code, Flow, PlacedInst};
use super::registers::Set;
use crate::isa::{Addressing, Gpr, MemoryKind, Opcode, RegClass};
use crate::semantics::partial::{self, Partial};
use crate::semantics::{self, Binary, Domain, Unary};

/// The constants that are kept in a register: those that one 12-bit immediate can give.
const SMALL_CONSTANTS: Range<i64> = -2048..4096;

/// How many spills are remembered.
const MEMORY: usize = 8;

/// Some unknown number plus a known one.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Value {
    /// Names the unknown: a register as it was at the start, or as one instruction left it.
    base: u32,
    offset: i32,
}

impl Value {
    pub(super) const ZERO: Self = Self { base: 0, offset: 0 };

    /// `None` if the constant is too large to be an offset.
    pub(super) fn constant(constant: u64) -> Option<Self> {
        Some(Self::ZERO.plus(constant.cast_signed().try_into().ok()?))
    }

    fn plus(self, offset: i32) -> Self {
        Self { offset: self.offset.wrapping_add(offset), ..self }
    }

    /// How far this is above `other`, if that is known.
    pub(super) fn above(self, other: Self) -> Option<i32> {
        (self.base == other.base).then(|| self.offset.wrapping_sub(other.offset))
    }
}

/// The value of each general register, as far as copies, spills, sums and the same computation twice tell.
#[derive(Clone, PartialEq)]
pub(super) struct Values {
    registers: [Value; 32],
    /// The last doublewords that were stored to the stack or loaded from it, each after its address.
    memory: SmallVec<[[Value; 2]; MEMORY]>,
}

impl Values {
    pub(super) fn new() -> Self {
        let registers = core::array::from_fn(|number| Value { base: number as u32, offset: 0 });
        Self { registers, memory: SmallVec::new() }
    }

    pub(super) fn all(&self) -> [Value; 32] {
        self.registers
    }

    pub(super) fn of(&self, register: Gpr) -> Value {
        self.registers[usize::from(register.number())]
    }

    pub(super) fn is_in(&self, set: Set, value: Value) -> bool {
        set.numbers().any(|number| self.registers[number] == value)
    }

    /// The address of an access, unless it is the sum of two unknowns. An access with a bound has none
    /// here, since it may trap instead, and so is no part of an atomic sequence.
    pub(super) fn address(&self, site: PlacedInst) -> Option<Value> {
        let addressing = site.inst.opcode().addressing()?;
        if matches!(addressing, Addressing::AboveBound | Addressing::UpToBound) {
            return None;
        }
        semantics::address(site.inst, |register| self.term(register))?.value()
    }

    pub(super) fn execute(&mut self, code: &Code<'_>, site: PlacedInst, flow: Flow) {
        let known = match partial::result(site.inst, |register| self.term(register)) {
            // The linker has yet to fill in the immediate.
            _ if code.relocation(site.place).is_some() => None,
            Term::Literal(constant) if !SMALL_CONSTANTS.contains(&constant.cast_signed()) => None,
            term => term.value(),
        };
        let doubleword = self.doubleword(code, site);
        let remembered =
            doubleword.and_then(|address| self.memory.iter().find(|[known, _]| *known == address));
        let known = known
            .or(remembered.map(|&[_, value]| value))
            .or_else(|| self.named_by_operands(code, site));
        let is_on_stack = site.bytes() != 0 && Set::of(site.inst.rj()).meets(Set::STACK);
        self.forget(site, flow, is_on_stack);
        let word = (site.place.offset / 4) as u32;
        for number in Set::written_by(site.inst, flow).numbers() {
            // A name of its own for each register of each word. The bases below 32 are those of the start.
            let base = word.wrapping_add(1) << 5 | number as u32;
            self.registers[number] = known.unwrap_or(Value { base, offset: 0 });
        }
        // Another core may change any memory but the stack.
        if is_on_stack && let Some(address) = doubleword {
            self.memory.retain(|[known, _]| *known != address);
            self.memory.drain(..(self.memory.len() + 1).saturating_sub(MEMORY));
            self.memory.push([address, self.of(site.inst.rd())]);
        }
    }

    /// The address of a plain load or store of a whole general register.
    fn doubleword(&self, code: &Code<'_>, site: PlacedInst) -> Option<Value> {
        let is_whole = site.bytes() == 8
            && site.kind()?.is_plain()
            && site.inst.opcode().fields()[0].class() == Some(RegClass::Gpr);
        if !is_whole || code.relocation(site.place).is_some() {
            return None;
        }
        self.address(site)
    }

    /// A store through another register than `$sp` is taken to miss the spills.
    fn forget(&mut self, site: PlacedInst, flow: Flow, is_on_stack: bool) {
        if let Flow::Call(_) = flow {
            self.memory.clear();
        } else if is_on_stack && site.kind() != Some(MemoryKind::Load) {
            let address = self.address(site);
            let is_apart = |known: Value| {
                address
                    .and_then(|it| it.above(known))
                    .is_some_and(|by| by >= 8 || by <= -(site.bytes() as i32))
            };
            self.memory.retain(|&mut [known, _]| is_apart(known));
        }
    }

    /// An address that is computed again from the same parts is the same address. Other computations get
    /// no such name, which in a loop would be new in each turn.
    fn named_by_operands(&self, code: &Code<'_>, site: PlacedInst) -> Option<Value> {
        let inst = site.inst;
        let name = |parts: &[u64]| {
            let hash = parts.iter().fold(0, |hash: u64, part| {
                (hash ^ part).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(29)
            });
            Value { base: hash as u32 | 1 << 31, offset: 0 }
        };
        if let Some(position) = code.relative_address(site) {
            let kind = code.relocation(site.place).map_or(0, |relocation| relocation.kind);
            return Some(name(&[position, kind.into()]));
        }
        let number = |register| {
            let Value { base, offset } = self.of(register);
            u64::from(base) << 32 | u64::from(offset.cast_unsigned())
        };
        match (inst.opcode(), code.relocation(site.place)) {
            (Opcode::ADDI_D | Opcode::LD_D, Some(low))
                if inst.opcode() == Opcode::ADDI_D || low.kind == elf::R_LARCH_GOT_PC_LO12.0 =>
            {
                Some(name(&[number(inst.rj()), code.position_of(low)]))
            }
            (Opcode::ADD_D | Opcode::ALSL_D, None)
                if !Set::read_by(inst).meets(Set::of(inst.rd())) =>
            {
                let mut sides = [inst.rj(), inst.rk()].map(number);
                let shift = if inst.opcode() == Opcode::ALSL_D {
                    inst.immediate().cast_unsigned()
                } else {
                    0
                };
                if shift == 0 {
                    sides.sort_unstable();
                }
                Some(name(&[sides[0], sides[1], shift]))
            }
            _ => None,
        }
    }

    fn term(&self, register: Gpr) -> Term {
        match self.of(register) {
            Value::ZERO => Term::Literal(0),
            value => Term::Sum(value),
        }
    }
}

/// The domain in which an instruction is evaluated.
///
/// A constant in a register takes part only in sums and copies. To fold it through everything would
/// give each turn of a counted loop a new state, and a walk would give up before the loop's exit.
#[derive(Clone, Copy)]
enum Term {
    /// Computed from immediates and zero alone.
    Literal(u64),
    Sum(Value),
    Unknown,
}

impl Term {
    fn value(self) -> Option<Value> {
        match self {
            Self::Literal(constant) => Value::constant(constant),
            Self::Sum(value) => Some(value),
            Self::Unknown => None,
        }
    }

    /// This term plus `addend`, if that is a constant.
    fn plus(self, addend: Self) -> Option<Value> {
        let constant = addend.value()?.above(Value::ZERO)?;
        Some(self.value()?.plus(constant))
    }
}

impl Domain for Term {
    fn constant(value: u64) -> Self {
        Self::Literal(value)
    }

    fn unary(&self, operator: Unary) -> Self {
        match self {
            Self::Literal(constant) => Self::Literal(constant.unary(operator)),
            _ => Self::Unknown,
        }
    }

    fn binary(&self, operator: Binary, other: &Self) -> Self {
        match (*self, operator, *other) {
            (Self::Literal(a), _, Self::Literal(b)) => Self::Literal(a.binary(operator, &b)),
            (a, Binary::Add, b) => a.plus(b).or(b.plus(a)).map_or(Self::Unknown, Self::Sum),
            (copied, Binary::Or, Self::Literal(0)) | (Self::Literal(0), Binary::Or, copied) => {
                copied
            }
            _ => Self::Unknown,
        }
    }

    fn select(&self, if_one: &Self, if_zero: &Self) -> Self {
        match self {
            Self::Literal(0) => *if_zero,
            Self::Literal(_) => *if_one,
            _ => Self::Unknown,
        }
    }
}

impl Partial for Term {
    const UNKNOWN: Self = Self::Unknown;
}
