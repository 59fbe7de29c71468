//! Words to Go's text and back.

use std::collections::HashSet;
use std::fs;

use loongasm::isa::go::As;
use loongasm::isa::{Inst, Opcode, Operand, Reg};
use loongasm::syntax::Syntax;

use crate::common::sysroot;
use crate::oracle::go_lines;
use crate::{encode, section, words};

/// Instructions of an opcode with every mix of telling operands.
fn samples(opcode: Opcode) -> Vec<Inst> {
    let mut lists = vec![Vec::new()];
    for (field, position) in opcode.fields().iter().zip(0..) {
        let min = *field.range().start();
        let max = *field.range().end();
        let step = field.step();
        let choices: Vec<Operand> = match field.class() {
            Some(class) => [0, 1 + position, 22]
                .into_iter()
                .filter_map(|n| Some(Reg::new(class, n)?.into()))
                .collect(),
            None => [min, min + 2 * step, 0, step, 15, 31, 255, max - 2 * step, max]
                .map(Operand::Imm)
                .into(),
        };
        let extend = |list: &Vec<Operand>| {
            choices.iter().map(|&c| [list, &[c][..]].concat()).collect::<Vec<_>>()
        };
        lists = lists.iter().flat_map(extend).collect();
    }
    lists.iter().filter_map(|operands| Inst::new(opcode, operands).ok()).collect()
}

fn named() -> impl Iterator<Item = Opcode> {
    Opcode::all().filter(|&opcode| As::from_opcode(opcode).is_some() && opcode != Opcode::PRELDX)
}

#[test]
fn every_named_opcode_prints_and_reads_back() {
    for opcode in named() {
        let mut is_printed = false;
        for inst in samples(opcode) {
            let text = Syntax::Go.decode(inst.word());
            assert_eq!(encode(&text), Ok(vec![inst.word()]), "{text}");
            is_printed |= !text.starts_with("WORD");
        }
        assert!(is_printed, "{opcode}");
    }
}

/// Whether `convert` trusts Go with the instruction, as `decode` spells it.
fn is_right_in_go(inst: Inst) -> bool {
    let source = format!(".word {}; next: nop", inst.word());
    let converted = Syntax::Gnu.convert(
        "test.s",
        source.as_bytes(),
        &loongasm::syntax::Options::new(),
        Syntax::Go,
    );
    converted.is_ok_and(|text| !text.contains("WORD"))
        && !Syntax::Go.decode(inst.word()).starts_with("WORD")
}

#[test]
#[ignore = "needs the oracles"]
fn go_agrees_wherever_we_say_so() {
    // A branch needs its target inside the function, so only the next instruction will do.
    let is_testable = |inst: &Inst| inst.target_offset().is_none_or(|offset| offset == 4);
    let insts: Vec<Inst> = named()
        .flat_map(samples)
        .filter(is_testable)
        .filter(|&inst| is_right_in_go(inst))
        .collect();
    let lines: Vec<String> =
        insts.iter().map(|inst| Syntax::Go.decode(inst.word()) + "; NOOP").collect();
    let results = insts.iter().zip(&lines).zip(go_lines(&lines));
    let wrong: Vec<_> =
        results.filter(|((inst, _), go)| go.len() != 2 || go[0] != inst.word()).collect();
    assert!(wrong.is_empty(), "{wrong:08x?}");
    let covered: HashSet<Opcode> = insts.iter().map(|inst| inst.opcode()).collect();
    let left: Vec<Opcode> = named().filter(|opcode| !covered.contains(opcode)).collect();
    println!(
        "{} instructions of {} opcodes; never right in Go: {left:?}",
        insts.len(),
        covered.len()
    );
    // The nine extensions, two wrong opcodes, and three names that Go has no operands for.
    assert_eq!(left.len(), 14, "{left:?}");
}

#[test]
#[ignore = "needs the oracles"]
fn libraries_go_to_text_and_back() {
    for library in ["libc.so.6", "libstdc++.so.6"] {
        let code =
            words(&section(&fs::read(sysroot().join("lib").join(library)).unwrap(), ".text"));
        let mut unnamed = 0;
        for &word in &code {
            let text = Syntax::Go.decode(word);
            assert_eq!(encode(&text), Ok(vec![word]), "{text}");
            unnamed += usize::from(text.starts_with("WORD"));
        }
        println!("{library}: {} words, {unnamed} as WORD", code.len());
        assert!(unnamed < code.len() / 10);
    }
}
