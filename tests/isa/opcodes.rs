//! Every opcode against LLVM.

use loongasm::isa::{Cpu, Inst, Opcode, Operand};
use loongasm::syntax::Syntax;

use crate::samples::{Sample, number};
use crate::{assert_none, llvm};

/// Checks that the encoder and the parser do what LLVM does, and returns LLVM's words.
fn assemble_alike(samples: &[Sample]) -> Vec<u32> {
    let lines: Vec<String> = samples.iter().map(Sample::text).collect();
    let words = llvm::assemble(&lines);
    let faults = samples.iter().zip(&lines).zip(&words).filter_map(|((sample, line), &theirs)| {
        let parsed = Syntax::Gnu.encode(line, Cpu::LA664).ok().map(|words| words[0]);
        let ours = [sample.word(), parsed];
        (ours != [theirs; 2]).then(|| format!("{line}: ours {ours:x?}, LLVM's {theirs:x?}"))
    });
    assert_none(samples.len(), faults);
    words.into_iter().flatten().collect()
}

fn disassemble_alike(words: &[u32]) {
    let faults = words.iter().zip(llvm::disassemble(words)).filter_map(|(&word, theirs)| {
        let ours = Inst::decode(word).map(|inst| inst.to_string());
        (ours != theirs).then(|| format!("{word:#010x}: ours {ours:?}, LLVM's {theirs:?}"))
    });
    assert_none(words.len(), faults);
}

fn of_every_opcode(samples: fn(Opcode) -> Vec<Sample>) -> Vec<Sample> {
    Opcode::all().flat_map(samples).collect()
}

#[test]
#[ignore = "needs the oracles"]
fn every_register_and_boundary_immediate_matches_in_both_directions() {
    disassemble_alike(&assemble_alike(&of_every_opcode(Sample::within_range)));
}

#[test]
#[ignore = "needs the oracles"]
fn values_out_of_range_are_refused_by_both() {
    assert_eq!(assemble_alike(&of_every_opcode(Sample::out_of_range)), []);
}

#[test]
#[ignore = "needs the oracles"]
fn wrong_classes_are_refused_by_both() {
    // GCC writes `$r2` for `$fcsr2`, so we take that as GNU as does.
    let mut samples = of_every_opcode(Sample::wrong_class);
    samples.retain(|sample| !matches!(sample.opcode, Opcode::MOVGR2FCSR | Opcode::MOVFCSR2GR));
    assert_eq!(assemble_alike(&samples), []);
}

#[test]
#[ignore = "needs the oracles"]
fn a_sweep_of_words_decodes_exactly_as_in_llvm() {
    let lows = [0, 0x7fff, 0x0421, 0x14d8];
    let mut words: Vec<u32> =
        (0..1 << 17).flat_map(|top| lows.map(|low| top << 15 | low)).collect();
    for sample in Opcode::all().flat_map(|op| [Sample::lowest(op), Sample::highest(op)]) {
        let word = sample.word().unwrap();
        words.extend((0..32).map(|bit| word ^ 1 << bit));
    }
    // Instructions with fewer than three operands are told apart by bits 14 to 10, or lower ones.
    let mut crowded: Vec<u32> = Opcode::all()
        .filter(|opcode| opcode.fields().len() < 3)
        .map(|opcode| Sample::lowest(opcode).word().unwrap() & !0x7fff)
        .collect();
    crowded.sort();
    crowded.dedup();
    words
        .extend(crowded.iter().flat_map(|top| (0..1024).map(move |n| top | n >> 5 << 10 | n & 31)));
    disassemble_alike(&words);
}

/// LLVM never generates these, and has them only write `rd`. Yet `armmove` keeps it if the condition
/// fails, `x86settag` changes one tag in it, and the partial loads keep its other bytes.
const UNTIED_IN_LLVM: [&str; 6] = ["armmove", "x86settag", "ldl.w", "ldr.w", "ldl.d", "ldr.d"];

/// LLVM lists a register twice if it is both read and written.
#[test]
#[ignore = "needs the oracles"]
fn registers_that_are_read_and_written_are_tied_in_llvm() {
    let samples: Vec<Sample> = Opcode::all().map(Sample::highest).collect();
    let (listing, _) =
        llvm::mc(&["-show-inst"], &samples.iter().map(Sample::text).collect::<Vec<_>>());
    let insts: Vec<&str> = listing.split("<MCInst").skip(1).collect();
    assert_eq!(insts.len(), samples.len());
    let faults = samples.iter().zip(insts).filter_map(|(Sample { opcode, operands }, inst)| {
        let listed = inst.split("Reg:").skip(1).map(|rest| rest.split(['>', '_']).next().unwrap());
        let mut theirs: Vec<i64> = listed
            .map(|name| name.trim_start_matches(char::is_alphabetic).parse().unwrap())
            .collect();
        let mut ours = Vec::new();
        for (field, &operand) in opcode.fields().iter().zip(operands) {
            let uses = usize::from(field.is_read()) + usize::from(field.is_written());
            assert_eq!(uses > 0, matches!(operand, Operand::Reg(_)), "{opcode}");
            ours.extend(vec![number(operand); uses]);
        }
        ours.sort();
        theirs.sort();
        (ours != theirs && !UNTIED_IN_LLVM.contains(&opcode.mnemonic()))
            .then(|| format!("{opcode}: ours {ours:?}, LLVM's {theirs:?}"))
    });
    assert_none(samples.len(), faults);
}

#[test]
#[ignore = "needs the oracles"]
fn aliases_match_in_both_directions() {
    let lines = "nop; move $a0, $s9; ret; jr $t0; ud 0; ud 31; bltz $a0, -8; bgtz $a0, 8; \
        blez $a0, 8; bgez $a0, 8; bgt $a0, $a1, 8; bgtu $a0, $a1, 8; ble $a0, $a1, 8; \
        bleu $a0, $a1, 8; blt $zero, $zero, 8; bge $zero, $zero, 8; amadd.w $a0, $a1, $a2, 0";
    let lines: Vec<String> = lines.split("; ").map(String::from).collect();
    let words: Vec<u32> = llvm::assemble(&lines).into_iter().map(Option::unwrap).collect();
    for (line, &word) in lines.iter().zip(&words) {
        assert_eq!(Syntax::Gnu.encode(line, Cpu::LA664), Ok(vec![word]), "{line}");
    }
    disassemble_alike(&words);
}
