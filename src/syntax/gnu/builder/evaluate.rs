//! Works out expressions that involve symbols, from the addresses that labels have so far.

use super::fragments::{Fill, Position};
use super::symbols::{Address, Definition, Linear};
use super::{Assumption, Builder};
use crate::error::{Error, Result, error};
use crate::isa::Reg;
use crate::syntax::gnu::diagnostics::Place;
use crate::syntax::gnu::expression::{Node, Operator, Sym, Term, Value};
use crate::text;
use crate::text::limits::{MAX_DEPTH, MAX_RESERVED};

fn constant(number: i64) -> Linear {
    Linear { number, ..Linear::default() }
}

fn address_of(sym: Sym, anchor: Option<(Position, i64)>) -> Linear {
    Linear { plus: Some(Address { sym, anchor }), ..Linear::default() }
}

impl Builder<'_> {
    #[inline]
    pub(crate) fn evaluate(&self, value: Value) -> Result<Linear> {
        if let Term::Symbol(sym) = value.term
            && let Definition::Label(position) = self.symbols[sym].definition
        {
            return Ok(Linear { number: value.addend, ..address_of(sym, Some((position, 0))) });
        }
        self.evaluate_within(value, MAX_DEPTH)
    }

    /// What `value` comes to, which must be a number.
    #[inline]
    pub(crate) fn number_of(&self, value: Value) -> Result<i64> {
        if let Some(number) = self.simple_number(value) {
            return Ok(number);
        }
        let linear = self.evaluate(value)?;
        linear.known().ok_or_else(|| self.not_a_number(linear))
    }

    /// What `value` comes to, if it is a distance between two labels or a view. Debug information asks for
    /// little else, some hundred thousand times in a file.
    #[inline]
    pub(crate) fn simple_number(&self, value: Value) -> Option<i64> {
        let label = |sym: Sym| match self.symbols[sym].definition {
            Definition::Label(position) => Some(position),
            _ => None,
        };
        let number = match value.term {
            Term::Difference(to, from) if !self.symbols[to].is_weak() => {
                self.fragments.distance(label(from)?, label(to)?)?
            }
            Term::Symbol(sym) => self.view_of(sym)?,
            _ => return None,
        };
        Some(number.wrapping_add(value.addend))
    }

    #[inline]
    fn view_of(&self, sym: Sym) -> Option<i64> {
        match self.symbols[sym].definition {
            Definition::View(row) if self.fragments.are_laid_out => Some(self.lines.view(row)),
            _ => None,
        }
    }

    /// What `value` comes to now. If that rests on a guessed length, the finisher checks it.
    pub(crate) fn number_now(&mut self, value: Value, place: Place) -> Result<i64> {
        self.symbols.forget_equated_values();
        let number = self.number_of(value)?;
        self.assumptions.push(Assumption { value, number, place });
        Ok(number)
    }

    fn evaluate_within(&self, value: Value, depth: u32) -> Result<Linear> {
        let Some(depth) = depth.checked_sub(1) else {
            return Err(error!(
                Symbol,
                "a symbol is defined in terms of itself, or through more than {MAX_DEPTH} others"
            ));
        };
        let linear = match value.term {
            Term::None => Linear::default(),
            Term::Symbol(sym) => self.evaluate_symbol(sym, depth)?,
            Term::Difference(to, from) => {
                let to = self.evaluate_symbol(to, depth)?;
                self.operate(Operator::Sub, to, self.evaluate_symbol(from, depth)?)?
            }
            Term::Node(index) => {
                self.budget.step()?;
                let Node { operator, left, right } = self.nodes[index as usize];
                let left = self.evaluate_within(left, depth)?;
                self.operate(operator, left, self.evaluate_within(right, depth)?)?
            }
        };
        Ok(Linear { number: linear.number.wrapping_add(value.addend), ..linear })
    }

    fn evaluate_symbol(&self, sym: Sym, depth: u32) -> Result<Linear> {
        let symbol = &self.symbols[sym];
        if let Definition::Label(position) = symbol.definition {
            return Ok(address_of(sym, Some((position, 0))));
        }
        let Some(equate) = self.symbols.equate(sym) else {
            return Ok(self.view_of(sym).map_or(address_of(sym, None), constant));
        };
        self.budget.step()?;
        if let Some((generation, linear)) = equate.cached.get()
            && generation == self.symbols.generation
        {
            return Ok(linear);
        }
        let inner = self.evaluate_within(equate.value, depth)?;
        // An alias stays itself: it may be weak or global where what it names is not.
        let names_anonymous = inner.plus.is_some_and(|plus| self.symbols[plus.sym].is_anonymous);
        let linear = match inner.anchor() {
            Some(anchor) if !symbol.is_temporary() || names_anonymous => {
                address_of(sym, Some(anchor))
            }
            _ => inner,
        };
        equate.cached.set(Some((self.symbols.generation, linear)));
        Ok(linear)
    }

    fn operate(&self, operator: Operator, left: Linear, right: Linear) -> Result<Linear> {
        if let Some((a, b)) = left.known().zip(right.known()) {
            return operator.apply(a, b).map(constant);
        }
        let negated =
            Linear { plus: right.minus, minus: right.plus, number: right.number.wrapping_neg() };
        let result = match operator {
            Operator::Add => self.sum(left, right),
            Operator::Sub => self.sum(left, negated),
            // Two addresses compare as their difference does with zero.
            _ if operator.is_comparison() => {
                match self.sum(left, negated).and_then(Linear::known) {
                    Some(difference) => Some(constant(operator.apply(difference, 0)?)),
                    None => None,
                }
            }
            _ => None,
        };
        result.ok_or_else(|| self.not_a_number(if left.known().is_some() { right } else { left }))
    }

    /// `a + b`, in which addresses a known distance apart cancel. `None` if two are left with one sign.
    fn sum(&self, a: Linear, b: Linear) -> Option<Linear> {
        let mut added = [a.plus, b.plus];
        let mut subtracted = [a.minus, b.minus];
        let mut number = a.number.wrapping_add(b.number);
        for to in &mut added {
            for from in &mut subtracted {
                if let Some(distance) = to.zip(*from).and_then(|(to, from)| self.between(from, to))
                {
                    *to = None;
                    *from = None;
                    number = number.wrapping_add(distance);
                }
            }
        }
        let at_most_one = |addresses: [Option<Address>; 2]| match addresses {
            [Some(_), Some(_)] => None,
            [first, second] => Some(first.or(second)),
        };
        Some(Linear { plus: at_most_one(added)?, minus: at_most_one(subtracted)?, number })
    }

    fn between(&self, from: Address, to: Address) -> Option<i64> {
        if from.sym == to.sym {
            return Some(0);
        }
        let (position, bytes) = from.anchor?;
        let distance =
            self.distance_to(Linear { plus: Some(to), ..Linear::default() }, position)?;
        Some(distance.wrapping_sub(bytes))
    }

    /// The bytes from `position` to `target`, if that is an address which no linker can move away.
    #[inline]
    pub(crate) fn distance_to(&self, target: Linear, position: Position) -> Option<i64> {
        let (to, bytes) = target.anchor()?;
        if self.symbols[target.plus?.sym].is_weak() {
            return None;
        }
        Some(self.fragments.distance(position, to)?.wrapping_add(bytes))
    }

    /// The length of a fill that starts at `position`. One beyond every limit is cut to just beyond them.
    pub(crate) fn fill_len(&self, fill: &Fill, position: Position) -> Result<u64> {
        self.fill_len_after_move(fill, position, 0)
    }

    /// Like `fill_len`, for a fill that is about to move by `moved` bytes.
    pub(crate) fn fill_len_after_move(
        &self,
        fill: &Fill,
        position: Position,
        moved: i64,
    ) -> Result<u64> {
        let linear = self.evaluate(fill.value)?;
        let bytes = match (linear.known(), self.distance_to(linear, position)) {
            (Some(count), _) if !fill.is_origin => count.saturating_mul(fill.pattern.len.into()),
            (Some(offset), _) => {
                let start = self.fragments.address(position) as i64;
                offset.saturating_sub(start.saturating_add(moved))
            }
            (None, Some(distance)) if fill.is_origin => distance,
            (None, _) => return Err(self.not_a_number(linear)),
        };
        let bytes = u64::try_from(bytes).map_err(|_| {
            error!(Operand, "this would move backwards, by {} bytes", bytes.unsigned_abs())
        })?;
        Ok(bytes.min(MAX_RESERVED + 1))
    }

    /// The symbol that comes first in a sum, if it is equated to something.
    pub(crate) fn leading_equate(&self, mut value: Value) -> Option<Sym> {
        loop {
            match value.term {
                Term::None => return None,
                Term::Symbol(sym) | Term::Difference(sym, _) => {
                    return self.symbols.equate(sym).is_some().then_some(sym);
                }
                Term::Node(index) => match self.nodes[index as usize] {
                    Node { operator: Operator::Add | Operator::Sub, left, .. } => value = left,
                    _ => return None,
                },
            }
        }
    }

    #[cold]
    pub(crate) fn not_a_number(&self, linear: Linear) -> Error {
        let addresses = [linear.plus, linear.minus].into_iter().flatten();
        let mut symbols = addresses.map(|address| &self.symbols[address.sym]);
        let Some(undefined) = symbols.find(|symbol| !symbol.is_defined()) else {
            return error!(
                Operand,
                "a number is needed here, but this is an address, or a distance that only the linker knows"
            );
        };
        let name = text::excerpt(undefined.name);
        let when = if self.fragments.are_laid_out { "" } else { " yet" };
        let error = error!(Symbol, "a number is needed here, but `{name}` is not defined{when}");
        if Reg::from_bare_name(undefined.name).is_none() {
            return error;
        }
        error.with_help(alloc::format!(
            "`{name}` is read as a symbol: the register is `${name}`, and cannot stand here"
        ))
    }
}
