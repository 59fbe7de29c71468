//! What is encoded or printed comes back the same.

use loongasm::isa::{Cpu, EncodeErrorKind, Inst, Opcode};
use loongasm::syntax::Syntax;
use proptest::prelude::*;

use crate::properties::seeded;
use crate::samples::Sample;

/// One of the first `count` opcodes, with any operands that its fields hold.
fn sample(count: usize) -> impl Strategy<Value = Sample> {
    (0..count, any::<[u32; 4]>()).prop_map(|(index, picks)| {
        Sample::new(Opcode::all().nth(index).unwrap(), |index, field| {
            let (min, max) = field.range().into_inner();
            min + i64::from(picks[index]) % ((max - min) / field.step() + 1) * field.step()
        })
    })
}

/// Few random words are rare instructions, so most of these are built from an opcode.
fn word() -> impl Strategy<Value = u32> {
    let of = |count| sample(count).prop_filter_map("breaks a rule", |sample| sample.word());
    prop_oneof![any::<u32>(), of(63), of(Opcode::all().len())]
}

proptest! {
    #![proptest_config(seeded(664, 20_000))]

    #[test]
    fn instruction_to_word_and_back(sample in sample(Opcode::all().len())) {
        match Inst::new(sample.opcode, &sample.operands) {
            Ok(inst) => {
                let decoded = Inst::decode(inst.word()).unwrap();
                prop_assert_eq!(decoded.opcode(), sample.opcode);
                prop_assert_eq!(decoded.operands().collect::<Vec<_>>(), sample.operands);
            }
            Err(error) => prop_assert_eq!(error.kind(), EncodeErrorKind::Rule),
        }
    }

    #[test]
    fn word_to_text_and_back(word in word()) {
        let inst = Inst::decode(word);
        prop_assume!(inst.is_none_or(|inst| inst.validate().is_ok()));
        for syntax in [Syntax::Gnu, Syntax::Go] {
            prop_assert_eq!(syntax.encode(syntax.decode(word), Cpu::LA664), Ok(vec![word]));
        }
        if let Some(inst) = inst {
            let unaliased = format!("{inst:#}").to_uppercase();
            prop_assert_eq!(Syntax::Gnu.encode(unaliased, Cpu::LA664), Ok(vec![word]));
        }
    }
}

#[test]
fn mnemonic_to_opcode_and_back() {
    for opcode in Opcode::all() {
        assert_eq!(opcode.to_string().parse(), Ok(opcode));
        assert!(format!("{opcode}?").parse::<Opcode>().is_err());
    }
}
