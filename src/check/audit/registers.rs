//! What is known of the general registers along one path.

use core::ops::{BitAnd, BitOr};

use super::code::{Code, Flow, Site};
use crate::isa::{Field, Inst, Opcode, RegClass};

/// A set of general registers.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Set(u32);

/// The psABI's roles.
impl Set {
    /// `$a0` and `$a1`.
    pub(super) const RESULTS: Self = Self::range(4, 5);
    /// `$a1`, which is a result only if `$a0` is.
    pub(super) const SECOND_RESULT: Self = Self::range(5, 5);
    /// `$a0` to `$a7`.
    pub(super) const ARGUMENTS: Self = Self::range(4, 11);
    /// `$tp`, `$sp`, and `$r21` to `$s8`.
    pub(super) const PRESERVED: Self = Self(Self::range(2, 3).0 | Self::range(21, 31).0);
    pub(super) const STACK: Self = Self::range(3, 3);
    pub(super) const ALL: Self = Self::range(1, 31);

    const fn range(first: u32, last: u32) -> Self {
        Self(u32::MAX >> (31 - last) & u32::MAX << first)
    }

    /// The register of an operand. `$zero` is in no set, since it holds nothing.
    pub(super) fn operand(inst: Inst, index: usize) -> Self {
        match inst.opcode().fields()[index].class() {
            Some(RegClass::Gpr) => Self(1 << inst.value(index) & Self::ALL.0),
            _ => Self::default(),
        }
    }

    fn operands(inst: Inst, is_chosen: fn(&Field) -> bool) -> Self {
        let chosen = inst.opcode().fields().iter().zip(0..).filter(|(field, _)| is_chosen(field));
        chosen.fold(Self::default(), |set, (_, index)| set | Self::operand(inst, index))
    }

    /// The register with the address of an access.
    pub(super) fn base(inst: Inst) -> Self {
        Self::operands(inst, |field| field.name() == "rj")
    }

    pub(super) fn read_by(inst: Inst) -> Self {
        Self::operands(inst, Field::is_read)
    }

    pub(super) fn written_by(inst: Inst, flow: Flow) -> Self {
        match flow {
            Flow::Call(_) => Self::ALL.without(Self::PRESERVED),
            _ => Self::operands(inst, Field::is_written),
        }
    }

    /// Those that code elsewhere may look at, once control has gone this way.
    pub(super) fn handed_on(flow: Flow) -> Self {
        match flow {
            Flow::Return => Self::RESULTS | Self::PRESERVED,
            Flow::Call(_) => Self::ARGUMENTS,
            Flow::Jump(None) | Flow::Branch(None) => Self::ARGUMENTS | Self::PRESERVED,
            Flow::Indirect => Self::ALL,
            _ => Self::default(),
        }
    }

    pub(super) fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub(super) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// This set with `written` in it or out of it.
    pub(super) fn updated(self, written: Self, is_in: bool) -> Self {
        if is_in { self | written } else { self.without(written) }
    }

    pub(super) fn numbers(self) -> impl Iterator<Item = usize> {
        let rest = |&bits: &u32| Some(bits & bits.wrapping_sub(1));
        let sets = core::iter::successors(Some(self.0), rest).take_while(|&bits| bits != 0);
        sets.map(|bits| bits.trailing_zeros() as usize)
    }
}

impl BitOr for Set {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Set {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

/// Some unknown number plus a known one.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Value {
    /// Names the unknown: a register as it was at the start, or as one instruction left it.
    base: u32,
    offset: i32,
}

impl Value {
    pub(super) const ZERO: Self = Self { base: 0, offset: 0 };

    fn plus(self, offset: i64) -> Self {
        Self { offset: self.offset.wrapping_add(offset as i32), ..self }
    }

    fn sum(self, other: Self) -> Option<Self> {
        let add =
            |value: Self, constant: Self| Some(value.plus(constant.above(Self::ZERO)?.into()));
        add(self, other).or(add(other, self))
    }

    /// How far this is above `other`, if that is known.
    pub(super) fn above(self, other: Self) -> Option<i32> {
        (self.base == other.base).then(|| self.offset.wrapping_sub(other.offset))
    }
}

/// The value of each general register, as far as copies and the addition of constants tell.
#[derive(Clone, PartialEq)]
pub(super) struct Values([Value; 32]);

impl Values {
    pub(super) fn new() -> Self {
        Self(core::array::from_fn(|number| Value { base: number as u32, offset: 0 }))
    }

    /// That of an operand, which must be a general register.
    pub(super) fn of(&self, inst: Inst, index: usize) -> Value {
        self.0[inst.value(index) as usize]
    }

    pub(super) fn is_in(&self, set: Set, value: Value) -> bool {
        set.numbers().any(|number| self.0[number] == value)
    }

    /// The address of an access, unless it is the sum of two unknowns.
    pub(super) fn address(&self, site: Site) -> Option<Value> {
        let inst = site.inst;
        let fields = site.inst.opcode().fields();
        let base = fields.iter().position(|field| field.name() == "rj")?;
        // In `ldgt` and its like, the register after the base is a bound.
        let is_indexed = ["ldx", "stx"].iter().any(|stem| inst.opcode().mnemonic().contains(stem));
        match fields.get(base + 1).map(Field::class) {
            None => Some(self.of(inst, base)),
            Some(None) => Some(self.of(inst, base).plus(inst.value(base + 1))),
            Some(Some(_)) if is_indexed => self.of(inst, base).sum(self.of(inst, base + 1)),
            Some(Some(_)) => None,
        }
    }

    pub(super) fn execute(&mut self, code: &Code<'_>, site: Site, flow: Flow) {
        let known = self.result(site.inst).filter(|_| code.relocation(site.place).is_none());
        let word = (site.place.offset / 4) as u32;
        for number in Set::written_by(site.inst, flow).numbers() {
            let base = word.wrapping_add(1) << 5 | number as u32;
            self.0[number] = known.unwrap_or(Value { base, offset: 0 });
        }
    }

    fn result(&self, inst: Inst) -> Option<Value> {
        let is_zero = |index| self.of(inst, index) == Value::ZERO;
        match inst.opcode() {
            Opcode::ADDI_D => Some(self.of(inst, 1).plus(inst.value(2))),
            Opcode::ADDI_W | Opcode::ORI if is_zero(1) => Some(Value::ZERO.plus(inst.value(2))),
            Opcode::ORI if inst.value(2) == 0 => Some(self.of(inst, 1)),
            Opcode::ADD_D => self.of(inst, 1).sum(self.of(inst, 2)),
            Opcode::OR if is_zero(2) => Some(self.of(inst, 1)),
            Opcode::OR if is_zero(1) => Some(self.of(inst, 2)),
            _ => None,
        }
    }
}
