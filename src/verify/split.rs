//! Tells apart the causes of failures that have one opcode and one rule.
//!
//! An encoder does not say why it fails. Two failures are taken to have two causes if they go wrong in
//! different ways, in different bits, or for operands that have nothing in common.

use alloc::vec::Vec;

use hashbrown::HashSet;

use super::failure::{Failure, Rule, whole_fields};
use super::generate;
use super::vector::Vector;
use crate::isa::Field;

/// The failures that have one cause, the simplest first.
pub(super) struct Part {
    pub(super) trigger: Trigger,
    /// The bits of the word that the cause is about.
    pub(super) bits: u32,
    pub(super) failures: Vec<Failure>,
}

/// What sets a failure off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Trigger {
    /// Even the plainest operands, or nothing that is known.
    Any,
    /// Some values of the immediate with this index.
    Immediate(usize),
    /// Some registers as the operand with this index.
    Register(usize),
    /// One register as two operands.
    Overlap,
    /// Operands that the encoder should refuse.
    Illegal,
    /// Several odd operands at once.
    Several,
}

/// Splits failures by cause. They must come the simplest first, and `bits` are all that they are about.
pub(super) fn split(failures: Vec<Failure>, bits: u32) -> Vec<Part> {
    let mut parts = match failures[0].rule {
        Rule::WrongOpcode | Rule::WrongField => {
            by_field(failures, bits).into_iter().flat_map(by_run_of_bits).collect()
        }
        Rule::WrongEffect => by_trigger(failures).into_iter().flat_map(by_distance).collect(),
        Rule::Crash | Rule::Hang | Rule::BadReply | Rule::RejectsValid => by_trigger(failures),
        Rule::AcceptsIllegal | Rule::AcceptsMisaligned | Rule::Unjudged => {
            alloc::vec![Part { trigger: Trigger::Any, bits, failures }]
        }
    };
    for part in &mut parts {
        part.failures.sort_by_cached_key(|failure| failure.vector.complexity());
    }
    parts.sort_by_cached_key(|part| part.failures[0].vector.complexity());
    parts
}

/// Splits off the failures that are wrong in a field beyond `bits`.
///
/// A fault that shows in every word hides another field's. That one shows as wrong bits in the very
/// field whose operand has changed.
fn by_field(failures: Vec<Failure>, bits: u32) -> Vec<Part> {
    let opcode = failures[0].vector.opcode;
    let explained = whole_fields(opcode, bits);
    let mut parts = alloc::vec![Part { trigger: Trigger::Any, bits, failures: Vec::new() }];
    for failure in failures {
        let (own, trigger) = match failure.vector.changed()[..] {
            [index] => {
                let mask = opcode.fields()[index].mask();
                (failure.bits & mask & !explained, trigger_of(&failure.vector, index))
            }
            _ => (0, Trigger::Any),
        };
        if own == 0 {
            parts[0].failures.push(failure);
        } else if let Some(part) = parts.iter_mut().find(|part| part.trigger == trigger) {
            part.bits |= own;
            part.failures.push(failure.confined_to(own));
        } else {
            parts.push(Part {
                trigger,
                bits: own,
                failures: alloc::vec![failure.confined_to(own)],
            });
        }
    }
    parts
}

/// Splits the failures in one field by their wrong bits. One wrong mask, shift or bias spoils bits that
/// are neighbours, or that go wrong together.
fn by_run_of_bits(mut part: Part) -> Vec<Part> {
    let mut masks = part.failures[0].vector.opcode.fields().iter().map(Field::mask);
    // The bits of a field in two pieces are not in the order of their values. A mask is in one piece
    // if, shifted down to bit 0, it is one less than a power of two.
    let is_one_piece = |mask: u32| ((mask >> mask.trailing_zeros()) + 1).is_power_of_two();
    if !masks.any(|mask| part.bits & !mask == 0 && is_one_piece(mask)) {
        return alloc::vec![part];
    }
    // The failures with the fewest wrong bits are the least likely to show two causes at once.
    part.failures.sort_by_key(|failure| (failure.bits & part.bits).count_ones());
    let mut runs = Vec::<Part>::new();
    for failure in part.failures {
        let bits = failure.bits & part.bits;
        let known = runs.iter().fold(0, |known, run| known | run.bits);
        if bits & !known == 0
            && let Some(run) = runs.iter_mut().find(|run| run.bits & bits != 0)
        {
            run.failures.push(failure);
            continue;
        }
        let near = bits | bits << 1 | bits >> 1;
        let mut merged = Part { trigger: part.trigger, bits, failures: alloc::vec![failure] };
        for run in runs.extract_if(.., |run| run.bits & near != 0) {
            merged.bits |= run.bits;
            merged.failures.extend(run.failures);
        }
        runs.push(merged);
    }
    runs
}

fn trigger_of(vector: &Vector, index: usize) -> Trigger {
    match vector.opcode.fields()[index].class() {
        Some(_) => Trigger::Register(index),
        None => Trigger::Immediate(index),
    }
}

/// Splits failures by the operand that sets them off, and by their symptom.
fn by_trigger(failures: Vec<Failure>) -> Vec<Part> {
    let fixed = HashSet::<_>::from_iter(generate::fixed(failures[0].vector.opcode));
    let mut parts = Vec::<Part>::new();
    for failure in failures {
        let trigger = trigger(&failure, &fixed);
        let is_alike = |part: &Part| part.failures[0].symptom == failure.symptom;
        let is_expansion = failure.rule == Rule::WrongEffect;
        // It is no news that a vector fails if it does so with one odd operand less.
        let simpler = failure.vector.simpler();
        let has_simpler = |part: &Part| {
            (is_alike(part) || is_expansion && simpler.len() > 1)
                && part.failures.iter().any(|earlier| simpler.contains(&earlier.vector))
        };
        let has_trigger = |part: &Part| match trigger {
            // A scratch register that is in use spoils an address, a value or a result, by its role.
            Trigger::Register(_) if is_expansion => part.trigger == trigger,
            Trigger::Several => is_alike(part),
            _ => (part.trigger == trigger || part.trigger == Trigger::Any) && is_alike(part),
        };
        match parts.iter().position(has_simpler).or_else(|| parts.iter().position(has_trigger)) {
            Some(index) => parts[index].failures.push(failure),
            None => {
                parts.push(Part { trigger, bits: failure.bits, failures: alloc::vec![failure] })
            }
        }
    }
    merge_registers(parts)
}

/// The operand that is to blame, given that no simpler vector fails as this one does.
fn trigger(failure: &Failure, fixed: &HashSet<Vector>) -> Trigger {
    let vector = &failure.vector;
    let is_expansion = failure.rule == Rule::WrongEffect;
    match vector.changed()[..] {
        _ if !is_expansion && vector.inst().is_err() => Trigger::Illegal,
        [] => Trigger::Any,
        [index] => trigger_of(vector, index),
        // It takes the immediate to get an expansion at all, and the register to spoil it.
        [index, _] if vector.inst().is_err() && fixed.contains(vector) => trigger_of(vector, index),
        _ => Trigger::Several,
    }
}

/// Joins the parts that blame one register in different fields, and those that blame an overlap.
fn merge_registers(parts: Vec<Part>) -> Vec<Part> {
    let mut merged = Vec::<Part>::new();
    for mut part in parts {
        let numbers = registers(&part);
        let plain = Vector::plain(part.failures[0].vector.opcode);
        let fields = plain.opcode.fields().iter().zip(&plain.numbers);
        let others = fields.filter(|(field, _)| field.class().is_some());
        // A register that the plain vector has in another field fails for being used twice.
        let taken = others.fold(0_u32, |taken, (_, number)| taken | 1 << number);
        if numbers != 0 && numbers & !taken == 0 {
            part.trigger = Trigger::Overlap;
        }
        let has_same_cause = |earlier: &&mut Part| {
            let are_overlaps =
                earlier.trigger == Trigger::Overlap && part.trigger == Trigger::Overlap;
            let a = &earlier.failures[0];
            let b = &part.failures[0];
            (are_overlaps || registers(earlier) & numbers != 0)
                && (a.symptom == b.symptom || a.rule == Rule::WrongEffect)
        };
        match merged.iter_mut().find(has_same_cause) {
            Some(earlier) => {
                earlier.bits |= part.bits;
                earlier.failures.extend(part.failures);
            }
            None => merged.push(part),
        }
    }
    merged
}

/// A bit for each register that sets the part off.
fn registers(part: &Part) -> u32 {
    let Trigger::Register(index) = part.trigger else { return 0 };
    let odd_registers = |failure: &&Failure| {
        failure.vector.special_registers() == failure.vector.opcode.fields()[index].mask()
    };
    let alone = part.failures.iter().filter(odd_registers);
    alone.fold(0, |numbers, failure| numbers | 1 << failure.vector.numbers[index])
}

/// Splits the failures of an expansion by how far off they are.
///
/// A lost carry is off by one amount, and an immediate that is cut short by many. Exactly two amounts,
/// each of which recurs, are two faults.
fn by_distance(part: Part) -> Vec<Part> {
    // One fault can be off in either direction, and can wrap around in an offset of 32 bits.
    let amount = |failure: &Failure| Some((failure.distance? as i32).unsigned_abs());
    let mut distances = Vec::from_iter(part.failures.iter().map(amount));
    distances.sort_unstable();
    let amounts = Vec::from_iter(distances.chunk_by(|a, b| a == b));
    // The pattern asks for two amounts, each of which is known and occurs at least twice.
    let [&[Some(first), _, ..], &[Some(_), _, ..]] = amounts[..] else { return alloc::vec![part] };
    if !matches!(part.trigger, Trigger::Immediate(_)) {
        return alloc::vec![part];
    }
    let (near, far) = part.failures.into_iter().partition(|failure| amount(failure) == Some(first));
    [near, far].map(|failures| Part { trigger: part.trigger, bits: part.bits, failures }).into()
}
