//! `li`, judged by the manual's account of the instructions that it emits.

use loongasm::emit::Assembler;
use loongasm::isa::{Cpu, Gpr, Inst, Opcode};
use proptest::prelude::*;

use crate::llvm;
use crate::properties::seeded;
use crate::samples::number;

fn li(value: i64) -> Vec<u32> {
    let mut asm = Assembler::new(Cpu::GENERIC);
    asm.li(Gpr::A0, value);
    asm.finish().unwrap().words().to_vec()
}

/// What `$a0` holds after `words`, which may use no other register but `$zero`.
fn evaluate(words: &[u32]) -> i64 {
    words.iter().fold(0x5a5a_5a5a_5a5a_5a5a, |a0, &word| {
        let inst = Inst::decode(word).unwrap();
        let read = |register| if register == 0 { 0 } else { a0 };
        match (inst.opcode(), &inst.operands().map(number).collect::<Vec<_>>()[..]) {
            (Opcode::ORI, &[4, rj @ (0 | 4), ui12]) => read(rj) | ui12,
            (Opcode::ADDI_W, &[4, rj @ (0 | 4), si12]) => {
                (read(rj).wrapping_add(si12) as i32).into()
            }
            (Opcode::LU12I_W, &[4, si20]) => si20 << 12,
            (Opcode::LU32I_D, &[4, si20]) => si20 << 32 | a0 & 0xffff_ffff,
            (Opcode::LU52I_D, &[4, rj @ (0 | 4), si12]) => si12 << 52 | read(rj) & ((1 << 52) - 1),
            _ => panic!("unexpected {inst}"),
        }
    })
}

/// Every combination of edge values in the four parts that the instructions set.
fn edges() -> Vec<i64> {
    [12, 20, 20, 12].into_iter().fold(vec![0], |highs, bits| {
        let sign = 1_i64 << (bits - 1);
        let parts = [0, 1, sign - 1, sign, sign + 1, 2 * sign - 1];
        highs.into_iter().flat_map(|high: i64| parts.map(|part| high << bits | part)).collect()
    })
}

#[test]
fn edge_constants_load() {
    for value in edges() {
        assert_eq!(evaluate(&li(value)), value, "{value:#x}");
    }
}

proptest! {
    #![proptest_config(seeded(664, 10_000))]

    #[test]
    fn any_constant_loads_in_at_most_four_words(bits: i64, left in 0..64, right in 0..64) {
        for value in [bits, bits << left >> right] {
            prop_assert_eq!(evaluate(&li(value)), value);
            prop_assert!(li(value).len() <= 4);
        }
    }
}

#[test]
#[ignore = "needs the oracles"]
fn a_32_bit_constant_is_no_longer_than_llvms() {
    let values: Vec<i64> = edges().into_iter().filter(|&v| i32::try_from(v).is_ok()).collect();
    let lines: Vec<_> = values.iter().map(|value| format!("li.d $a0, {value}; nop")).collect();
    let (listing, _) = llvm::mc(&[], &lines);
    let sequences: Vec<_> = listing.split_terminator("\tnop\n").collect();
    assert_eq!(sequences.len(), values.len());
    for (value, theirs) in values.into_iter().zip(sequences) {
        assert!(li(value).len() <= theirs.matches("\t$a0").count(), "{value:#x}");
    }
}
