//! LLVM's answers, frozen, so that every opcode is checked even with no oracle installed.

use std::collections::HashSet;
use std::{env, fs};

use loongasm::isa::{Cpu, Inst, Opcode};
use loongasm::syntax::Syntax;

use crate::common::repo;
use crate::llvm;
use crate::samples::Sample;

const PATH: &str = "tests/data/llvm-22.vectors";
const HEADING: &str = "\
# Two words for each opcode, as LLVM 22 assembles and disassembles them.
# To rewrite: LOONGASM_UPDATE=1 cargo test --test isa vectors -- --ignored
";

#[test]
fn every_opcode_matches_its_frozen_vectors() {
    let mut unseen: HashSet<Opcode> = Opcode::all().collect();
    for line in fs::read_to_string(repo(PATH)).unwrap().lines().filter(|l| !l.starts_with('#')) {
        let (word, text) = line.split_once(' ').unwrap();
        let word = u32::from_str_radix(word, 16).unwrap();
        assert_eq!(Syntax::Gnu.decode(word), text);
        assert_eq!(Syntax::Gnu.encode(text, Cpu::LA664), Ok(vec![word]), "{text}");
        unseen.remove(&Inst::decode(word).unwrap().opcode());
    }
    assert!(unseen.is_empty(), "no vectors for {unseen:?}");
}

#[test]
#[ignore = "needs the oracles"]
fn the_frozen_vectors_are_current() {
    let samples = Opcode::all().flat_map(|op| [Sample::lowest(op), Sample::highest(op)]);
    let mut lines: Vec<String> = samples.map(|sample| sample.text()).collect();
    lines.dedup();
    let words: Vec<u32> = llvm::assemble(&lines).into_iter().map(Option::unwrap).collect();
    let mut current = String::from(HEADING);
    for (word, text) in words.iter().zip(llvm::disassemble(&words)) {
        current += &format!("{word:08x} {}\n", text.unwrap());
    }
    if env::var_os("LOONGASM_UPDATE").is_some_and(|value| value == "1") {
        fs::write(repo(PATH), &current).unwrap();
    }
    let frozen = fs::read_to_string(repo(PATH)).unwrap();
    assert!(frozen.lines().eq(current.lines()), "{PATH} is stale: set LOONGASM_UPDATE=1");
}
