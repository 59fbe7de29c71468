//! [proptest] strategies, for the property tests of other encoders and decoders.
//!
//! ```
//! use loongasm::isa::{Inst, Opcode};
//! use loongasm::strategy;
//!
//! proptest::proptest!(|(inst in strategy::valid(Opcode::all()))| {
//!     assert_eq!(Inst::decode(inst.word()), Some(inst));
//! });
//! proptest::proptest!(|((opcode, operands) in strategy::nearly_valid([Opcode::LL_W, Opcode::AMADD_D]))| {
//!     assert!(Inst::new(opcode, &operands).is_err());
//! });
//! ```

use alloc::vec::Vec;

use proptest::prelude::{Just, Strategy};
use proptest::prop_oneof;
use proptest::sample::select;

use crate::isa::{Field, Inst, Opcode, Operand};

/// Instructions with one of these opcodes. Their operands are often at a limit, and shrink toward zero.
///
/// # Panics
///
/// If there is no opcode.
pub fn valid(opcodes: impl IntoIterator<Item = Opcode>) -> impl Strategy<Value = Inst> {
    let operands =
        |opcode: Opcode| (Just(opcode), opcode.fields().iter().map(operand).collect::<Vec<_>>());
    select(Vec::from_iter(opcodes))
        .prop_flat_map(operands)
        .prop_filter_map("the operands break a rule", |(opcode, operands)| {
            Inst::new(opcode, &operands).ok()
        })
}

/// Operands that an encoder must refuse, and that differ in one from valid ones: it is just out of range,
/// misaligned, or breaks a rule. An opcode for which every register and value is valid does not come up.
///
/// # Panics
///
/// If that leaves no opcode.
pub fn nearly_valid(
    opcodes: impl IntoIterator<Item = Opcode>,
) -> impl Strategy<Value = (Opcode, Vec<Operand>)> {
    let has_limits = |opcode: &Opcode| {
        opcode.rule().is_some()
            || opcode
                .fields()
                .iter()
                .any(|field| field.class().is_none() || *field.range().start() > 0)
    };
    valid(opcodes.into_iter().filter(has_limits))
        .prop_map(|inst| (inst.opcode(), near_misses(inst)))
        .prop_filter("an AM* on `$zero` alone has no near miss", |(_, misses)| !misses.is_empty())
        .prop_flat_map(|(opcode, misses)| (Just(opcode), select(misses)))
}

fn operand(field: &'static Field) -> impl Strategy<Value = Operand> {
    let min = field.range().start() / field.step();
    let max = field.range().end() / field.step();
    prop_oneof![6 => min..=max, 1 => Just(min), 1 => Just(max)]
        .prop_filter_map("no such register", |steps| field.operand(steps * field.step()))
}

/// The invalid lists of operands that come of moving one operand past a limit, off its step, or to
/// near another operand.
fn near_misses(inst: Inst) -> Vec<Vec<Operand>> {
    let opcode = inst.opcode();
    let operands = Vec::from_iter(inst.operands());
    let others = (0..operands.len()).flat_map(|index| [-1, 0, 1].map(|by| inst.value(index) + by));
    let mut misses = Vec::new();
    for (index, field) in opcode.fields().iter().enumerate() {
        let (min, max) = field.range().into_inner();
        let step = field.step();
        for number in
            [min - step, max + step, inst.value(index) + step / 2].into_iter().chain(others.clone())
        {
            let mut changed = operands.clone();
            changed[index] = field.operand(number).unwrap_or(operands[index]);
            if Inst::new(opcode, &changed).is_err() {
                misses.push(changed);
            }
        }
    }
    misses
}
