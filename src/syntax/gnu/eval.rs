//! Works out expressions that involve symbols.

use super::assembler::Assembler;
use super::chunk::Position;
use super::cursor::Place;
use super::expr::{Node, Operator, Term, Value};
use super::symbol::{Definition, Sym};
use crate::error::{Error, Result, error};
use crate::isa::Reg;
use crate::module::Binding;
use crate::text;
use crate::text::limits::MAX_DEPTH;

/// `plus - minus + number`: the most that relocations can express.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Linear {
    pub(super) plus: Option<Address>,
    pub(super) minus: Option<Address>,
    pub(super) number: i64,
}

/// A symbol that stands for an address.
#[derive(Clone, Copy, Debug)]
pub(super) struct Address {
    pub(super) sym: Sym,
    /// Where it is, if in this file: so many bytes after a position.
    pub(super) site: Option<(Position, i64)>,
}

impl Linear {
    fn number(number: i64) -> Self {
        Self { number, ..Self::default() }
    }

    pub(super) fn known(self) -> Option<i64> {
        (self.plus.is_none() && self.minus.is_none()).then_some(self.number)
    }

    /// The position and the bytes after it, if this is just one address in this file.
    pub(super) fn site(self) -> Option<(Position, i64)> {
        let (position, bytes) = self.plus.filter(|_| self.minus.is_none())?.site?;
        Some((position, bytes.wrapping_add(self.number)))
    }
}

impl Assembler<'_> {
    #[inline]
    pub(super) fn evaluate(&self, value: Value) -> Result<Linear> {
        self.evaluate_within(value, MAX_DEPTH)
    }

    fn evaluate_within(&self, value: Value, depth: u32) -> Result<Linear> {
        let depth = depth.checked_sub(1).ok_or_else(|| {
            error!(
                Symbol,
                "a symbol is defined in terms of itself, or through more than {MAX_DEPTH} others"
            )
        })?;
        let linear = match value.term {
            Term::None => Linear::default(),
            Term::Symbol(sym) => self.evaluate_symbol(sym, depth)?,
            Term::Node(index) => {
                self.budget.step()?;
                let Node { operator, left, right } = self.nodes[index as usize];
                self.operate(
                    operator,
                    self.evaluate_within(left, depth)?,
                    self.evaluate_within(right, depth)?,
                )?
            }
        };
        Ok(Linear { number: linear.number.wrapping_add(value.addend), ..linear })
    }

    fn evaluate_symbol(&self, sym: Sym, depth: u32) -> Result<Linear> {
        let own = |site| Linear { plus: Some(Address { sym, site }), ..Linear::default() };
        let equate = match self.symbols[sym].definition {
            Definition::Label(position) => return Ok(own(Some((position, 0)))),
            Definition::View(row) if self.chunks.are_laid_out => {
                return Ok(Linear::number(self.lines.view(row)));
            }
            Definition::Equate(index) => &self.symbols.equates[index as usize],
            _ => return Ok(own(None)),
        };
        self.budget.step()?;
        if let Some((_, linear)) =
            equate.cached.get().filter(|&(round, _)| round == self.symbols.round)
        {
            return Ok(linear);
        }
        // An alias stays itself: it may be weak or global where what it names is not.
        let inner = self.evaluate_within(equate.value, depth)?;
        let is_own = !self.symbols[sym].is_temporary()
            || inner.plus.is_some_and(|plus| self.symbols[plus.sym].is_anonymous);
        let linear = inner.site().filter(|_| is_own).map_or(inner, |site| own(Some(site)));
        equate.cached.set(Some((self.symbols.round, linear)));
        Ok(linear)
    }

    fn operate(&self, operator: Operator, left: Linear, right: Linear) -> Result<Linear> {
        if let Some((a, b)) = left.known().zip(right.known()) {
            return operator.apply(a, b).map(Linear::number);
        }
        let negated =
            Linear { plus: right.minus, minus: right.plus, number: right.number.wrapping_neg() };
        let result = match operator {
            Operator::Add => self.sum(left, right),
            Operator::Sub => self.sum(left, negated),
            Operator::Equal
            | Operator::NotEqual
            | Operator::Less
            | Operator::LessOrEqual
            | Operator::Greater
            | Operator::GreaterOrEqual => self
                .sum(left, negated)
                .and_then(Linear::known)
                .map(|difference| operator.apply(difference, 0))
                .transpose()?
                .map(Linear::number),
            _ => None,
        };
        result.ok_or_else(|| self.not_a_number(if left.known().is_some() { right } else { left }))
    }

    /// `a + b`, in which addresses a known distance apart cancel.
    fn sum(&self, a: Linear, b: Linear) -> Option<Linear> {
        let mut plus = [a.plus, b.plus];
        let mut minus = [a.minus, b.minus];
        let mut number = a.number.wrapping_add(b.number);
        for (i, j) in [(0, 0), (0, 1), (1, 0), (1, 1)] {
            if let Some(distance) =
                plus[i].zip(minus[j]).and_then(|(to, from)| self.distance(from, to))
            {
                plus[i] = None;
                minus[j] = None;
                number = number.wrapping_add(distance);
            }
        }
        let single = |[a, b]: [Option<Address>; 2]| (a.is_none() || b.is_none()).then_some(a.or(b));
        Some(Linear { plus: single(plus)?, minus: single(minus)?, number })
    }

    fn distance(&self, from: Address, to: Address) -> Option<i64> {
        if from.sym == to.sym {
            return Some(0);
        }
        // Another object may put a weak symbol elsewhere.
        let (from, to) = from
            .site
            .zip(to.site)
            .filter(|_| self.symbols[to.sym].binding != Some(Binding::Weak))?;
        let offset = |(position, bytes): (Position, i64)| {
            (self.chunks.address(position).1 as i64).wrapping_add(bytes)
        };
        self.chunks.are_comparable(from.0, to.0).then(|| offset(to).wrapping_sub(offset(from)))
    }

    /// What `value` comes to once everything is laid out.
    pub(super) fn number_of(&self, value: Value) -> Result<i64> {
        let linear = self.evaluate(value)?;
        linear.known().ok_or_else(|| self.not_a_number(linear))
    }

    /// What `value` comes to now. If that rests on a guessed length, `layout` checks it later.
    pub(super) fn number_now(&mut self, value: Value, place: Place) -> Result<i64> {
        if let Some(number) = value.known() {
            return Ok(number);
        }
        self.symbols.round += 1;
        let number = self.number_of(value).map_err(|error| error.at(self.cursor.since(place)))?;
        self.assumptions.push((value, number, place));
        Ok(number)
    }

    /// Reads an expression whose value is needed at once.
    pub(super) fn absolute(&mut self) -> Result<i64> {
        let place = self.cursor.place();
        let value = self.expression()?;
        self.number_now(value, place)
    }

    /// Like `absolute`, for a number that must be in `range`. `what` names it.
    pub(super) fn bounded(
        &mut self,
        what: &str,
        range: core::ops::RangeInclusive<i64>,
    ) -> Result<i64> {
        let place = self.cursor.place();
        let number = self.absolute()?;
        if range.contains(&number) {
            return Ok(number);
        }
        Err(error!(
            Operand,
            "{what} cannot be {number}: it must be from {} to {}",
            range.start(),
            range.end()
        )
        .at(self.cursor.since(place)))
    }

    #[cold]
    pub(super) fn not_a_number(&self, linear: Linear) -> Error {
        let addresses = [linear.plus, linear.minus].into_iter().flatten();
        let Some(undefined) =
            addresses.map(|address| &self.symbols[address.sym]).find(|symbol| !symbol.is_defined())
        else {
            return error!(
                Operand,
                "a number is needed here, but this is an address, or a distance that only the linker knows"
            );
        };
        let name = text::excerpt(undefined.name);
        let when = if self.chunks.are_laid_out { "" } else { " yet" };
        let error = error!(Symbol, "a number is needed here, but `{name}` is not defined{when}");
        match Reg::from_bare_name(undefined.name) {
            Some(_) => error.with_help(alloc::format!(
                "`{name}` is read as a symbol: the register is `${name}`, and cannot stand here"
            )),
            None => error,
        }
    }
}
