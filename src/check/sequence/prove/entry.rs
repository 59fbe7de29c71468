//! Every state in which a caller may make the call, as formulas.

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::ops::Range;

use super::meaning::{self, Meaning};
use super::term::Term;
use crate::atomic::Extension;
use crate::check::sequence::Subject;
use crate::check::sequence::case::UNKNOWN_SIZE;
use crate::check::sequence::convention::{Home, Piece};
use crate::check::sequence::origin::Base;
use crate::check::sequence::shared::VALID;
use crate::ir::Interpreter;
use crate::isa::Gpr;
use crate::semantics::{Binary, Domain};

/// A part of the core's own state. A register has 64 bits here, even a flag.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cell {
    Gpr(u8),
    /// The number of the register, and of the doubleword in it.
    Vr(u8, u8),
    /// Stands for all that a register of LASX has above that of LSX.
    XrHigh(u8),
    Fcc(u8),
    /// A byte, by its offset from where `$sp` began.
    Stack(i64),
}

pub(super) type Cells = BTreeMap<Cell, Term>;

impl Cell {
    pub(super) fn unknown(self) -> Term {
        match self {
            Self::Gpr(0) => Term::constant(0),
            Self::Fcc(_) => Term::variable(1).resized(64, false),
            Self::Stack(_) => Term::variable(8),
            _ => Term::variable(64),
        }
    }

    /// The cells that an argument or a result takes, from the lowest.
    pub(super) fn of(piece: Piece) -> Vec<Self> {
        let bytes = |offset: usize, count: u32| {
            (0..count).map(|byte| Self::Stack(offset as i64 + i64::from(byte))).collect()
        };
        match piece.home {
            Home::Gpr(register) => alloc::vec![Self::Gpr(register.0)],
            Home::Fpr(register) => alloc::vec![Self::Vr(register.0, 0)],
            Home::Stack(number) => bytes(8 * number, 8),
            Home::Packed(offset) => bytes(offset, piece.fixed_mask().count_ones() / 8),
        }
    }
}

/// The 64 bits that `piece` has of `value`, as far as the signature fixes them.
pub(super) fn bits_of(piece: Piece, value: &Term) -> Term {
    let extended = value.resized(128, piece.param.extension == Extension::Sign);
    extended.slice(if piece.is_high { 64 } else { 0 }, 64)
}

/// Where the location is.
pub(super) struct Place {
    pub(super) address: Term,
    bytes: u32,
    is_aligned: bool,
    /// The global variable that it is in, if it is in one.
    pub(super) variable: Option<Range<u64>>,
}

impl Place {
    pub(super) fn value_in(&self, block: &Term) -> Term {
        if self.is_aligned {
            return lane(block, &self.address, self.bytes);
        }
        block.binary(Binary::ShiftRightUnsigned, &self.shift()).slice(0, 8 * self.bytes)
    }

    pub(super) fn replaced(&self, block: &Term, value: &Term) -> Term {
        if self.is_aligned {
            return with_lane(block, &self.address, value);
        }
        let difference = self.value_in(block).xor(value).resized(128, false);
        block.xor(&difference.binary(Binary::ShiftLeft, &self.shift()))
    }

    fn shift(&self) -> Term {
        self.address.slice(0, 4).join(&Term::number(3, 0)).resized(128, false)
    }

    pub(super) fn shares_block_with(&self, address: &Term) -> Term {
        address.slice(4, 60).is(&self.address.slice(4, 60))
    }

    /// Whether an access in its block has a byte in common with it.
    pub(super) fn overlaps(&self, address: &Term, bytes: u32) -> Term {
        let [own, other] =
            [&self.address, address].map(|start| start.slice(0, 4).resized(6, false));
        let starts_before_end = |start: &Term, other: &Term, bytes: u32| {
            start.is_below(&other.add(&other.like(bytes.into())), false)
        };
        starts_before_end(&own, &other, bytes).both(&starts_before_end(&other, &own, self.bytes))
    }

    /// Whether an object can be there.
    pub(super) fn is_valid(&self) -> Term {
        let Range { start, end } = self.variable.clone().unwrap_or(VALID);
        let starts = (end - start + 1).saturating_sub(self.bytes.into());
        self.address.sub(&Term::constant(start)).is_below(&Term::constant(starts), false)
    }
}

/// The aligned part of a block that has so many bytes and holds `address`.
pub(super) fn lane(block: &Term, address: &Term, bytes: u32) -> Term {
    if block.bits() == 8 * bytes {
        return block.clone();
    }
    let half = block.bits() / 2;
    let is_high = address.has_bit((half / 8).ilog2());
    lane(&is_high.choice(&block.slice(half, half), &block.slice(0, half)), address, bytes)
}

pub(super) fn with_lane(block: &Term, address: &Term, value: &Term) -> Term {
    if block.bits() == value.bits() {
        return value.clone();
    }
    let half = block.bits() / 2;
    let is_high = address.has_bit((half / 8).ilog2());
    let [low, high] = [0, half].map(|start| block.slice(start, half));
    let changed = with_lane(&is_high.choice(&high, &low), address, value);
    is_high.choice(&changed, &high).join(&is_high.choice(&low, &changed))
}

pub(super) struct Entry {
    pub(super) arguments: Vec<Term>,
    pub(super) cells: Cells,
    /// The block around the location, as the first access finds it.
    pub(super) block: Term,
    /// `None` if the specification accesses no memory.
    pub(super) place: Option<Place>,
    /// What the call comes to if the operation finds `block`.
    pub(super) meaning: Meaning,
    /// What the caller promises.
    pub(super) facts: Vec<Term>,
}

impl Entry {
    pub(super) fn new(
        subject: &Subject<'_>,
        interpreter: &Interpreter<'_>,
    ) -> Result<Self, String> {
        let params = &subject.spec.function.signature.params;
        let arguments = Vec::from_iter(params.iter().map(|param| Term::variable(param.ty.bits())));
        let is_multiple =
            |number: &Term, of: u64| number.and(&number.like((of - 1).into())).is_nonzero().not();
        let mut facts = Vec::from_iter(
            params.iter().zip(&arguments).map(|(param, it)| is_multiple(it, 1 << param.align_log2)),
        );
        let cells = cells(subject, &arguments);
        facts.push(is_multiple(&cells[&Cell::Gpr(Gpr::SP.0)], 16));

        let block = Term::variable(128);
        let bits = subject.spec.value_type().bits();
        // The address does not depend on what the operation finds there.
        let probe = meaning::of(subject, interpreter, &arguments, &Term::number(bits, 0), false)?;
        let place = place(subject, interpreter, &arguments, &probe);
        let old = place.as_ref().map_or(Term::number(bits, 0), |place| place.value_in(&block));
        let meaning = meaning::of(subject, interpreter, &arguments, &old, false)?;
        facts.push(meaning.is_defined.clone());
        if let Some(place) = &place {
            facts.push(is_multiple(&place.address, subject.spec.align));
            facts.push(meaning.reaches.not().either(&place.is_valid()));
            // No object lies at an offset from null.
            if let Some(Base::Param(index)) = subject.spec.base {
                facts.push(meaning.reaches.not().either(&arguments[index].is_nonzero()));
            }
        }
        Ok(Self { arguments, cells, block, place, meaning, facts })
    }

    pub(super) fn gpr(&self, register: Gpr) -> &Term {
        &self.cells[&Cell::Gpr(register.0)]
    }
}

fn cells(subject: &Subject<'_>, arguments: &[Term]) -> Cells {
    let registers =
        (0..32).flat_map(|it| [Cell::Gpr(it), Cell::Vr(it, 0), Cell::Vr(it, 1), Cell::XrHigh(it)]);
    let results = subject.results.iter().flat_map(|&piece| Cell::of(piece));
    let all = registers.chain((0..8).map(Cell::Fcc)).chain(results);
    let mut cells: Cells = all.map(|cell| (cell, cell.unknown())).collect();
    for &piece in &subject.arguments {
        let fixed =
            bits_of(piece, &arguments[piece.index]).slice(0, piece.fixed_mask().count_ones());
        let bits = Term::variable(64).with(0, &fixed);
        for (index, cell) in (0..).zip(Cell::of(piece)) {
            cells.insert(
                cell,
                if let Cell::Stack(_) = cell { bits.slice(8 * index, 8) } else { bits.clone() },
            );
        }
    }
    cells
}

fn place(
    subject: &Subject<'_>,
    interpreter: &Interpreter<'_>,
    arguments: &[Term],
    probe: &Meaning,
) -> Option<Place> {
    let bytes = subject.spec.bytes();
    let (base, variable) = match subject.spec.base? {
        Base::Param(index) => (arguments[index].clone(), None),
        Base::Global(global) => {
            let start = interpreter.address_of(global);
            let size = subject.module.data(global).size().unwrap_or(UNKNOWN_SIZE);
            (Term::constant(start), Some(start..start.saturating_add(size)))
        }
        Base::Slot | Base::Unknown => unreachable!("an operation is on a parameter or a global"),
    };
    // A call that skips the operation has a location all the same, which it must leave alone.
    let unused = base.masked(!(subject.spec.align.max(bytes.into()) - 1));
    let address = probe
        .request
        .as_ref()
        .map_or(unused.clone(), |request| probe.reaches.choice(&request.address, &unused));
    Some(Place { address, bytes, is_aligned: subject.spec.align >= bytes.into(), variable })
}
