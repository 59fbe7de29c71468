//! Go's names and Go's syntax, against Go's sources and its assembler.

use std::fs;
use std::path::Path;

use loongasm::isa::go::As;
use loongasm::isa::{Cpu, Inst, Opcode};
use loongasm::syntax::Syntax;

use crate::assert_none;
use crate::common::Folder;
use crate::samples::Sample;

/// Go 1.26 encodes these as other instructions, and its test data agrees with it.
const WRONG_IN_GO: [As; 2] = [As::AXVSADDHU, As::AVADDWEVWHU];

fn go_source(path: &str) -> String {
    let root = Folder::new().run(&["go", "env", "GOROOT"]);
    fs::read_to_string(Path::new(root.trim()).join("src/cmd").join(path)).unwrap()
}

/// The lines of Go's test data that make one word.
fn test_data() -> Vec<(As, String, u32)> {
    let case = |line: &str| {
        let text = line.split_once("//")?.0.trim();
        let hex = line.rsplit_once("//")?.1.trim();
        if hex.len() != 8 {
            return None;
        }
        let word = u32::from_str_radix(hex, 16).ok()?;
        let name = text.split_whitespace().next()?;
        // These two are among Go's portable opcodes.
        let name = match name {
            "CALL" => "JAL",
            "UNDEF" => "BREAK",
            name => name,
        };
        Some((name.parse().expect(line), text.into(), word.swap_bytes()))
    };
    go_source("asm/internal/asm/testdata/loong64enc1.s").lines().filter_map(case).collect()
}

/// The atomics and `dbar`, less those that Go cannot name.
fn atomics() -> impl Iterator<Item = Opcode> {
    Opcode::all().take(62).filter(|&opcode| !As::from_opcode(opcode).unwrap().is_extension())
}

#[test]
fn names_print_and_parse() {
    for name in As::all() {
        assert_eq!(format!("{name:?}"), format!("A{name}"));
        assert_eq!(name.name().parse(), Ok(name));
        assert_eq!(name.name().to_lowercase().parse(), Ok(name));
    }
    assert!(["", "AAMSWAPB", "amswap.b"].iter().all(|name| name.parse::<As>().is_err()));
}

#[test]
fn names_and_opcodes_convert_both_ways() {
    for opcode in Opcode::all() {
        let is_named = As::all().any(|name| name.opcodes().contains(&opcode));
        let usual = As::from_opcode(opcode).map(|name| name.opcodes().contains(&opcode));
        assert_eq!(usual, is_named.then_some(true), "{opcode}");
    }
    for opcode in Opcode::all().take(61) {
        let name = As::from_opcode(opcode).unwrap();
        assert_eq!(name.opcode(), Some(opcode));
        if opcode.mnemonic().starts_with("am") {
            let spelled = opcode.mnemonic().replace(".d", "v").replace(['.', '_'], "");
            assert_eq!(name.name(), spelled.to_uppercase());
        }
    }
    assert_eq!(As::AMOVV.opcode(), None);
}

#[test]
fn nine_names_are_ours() {
    let ours = As::all().filter(|name| name.is_extension());
    let pairs: Vec<_> = ours.map(|name| format!("{name}={}", name.opcode().unwrap())).collect();
    assert_eq!(
        pairs.join(" "),
        "AMADDB=amadd.b AMADDH=amadd.h AMADDDBB=amadd_db.b AMADDDBH=amadd_db.h SCQ=sc.q \
         LLACQW=llacq.w LLACQV=llacq.d SCRELW=screl.w SCRELV=screl.d"
    );
}

#[test]
#[ignore = "needs the oracles"]
fn names_are_those_of_go_in_its_order() {
    let source = go_source("internal/obj/loong64/anames.go");
    let list = source.split_once("[]string{").unwrap().1.split('"').skip(1).step_by(2);
    // The last three are among Go's portable opcodes.
    let theirs = list.take_while(|&name| name != "LAST").chain(["JMP", "JAL", "RET"]);
    let ours: Vec<_> = As::all().take_while(|name| !name.is_extension()).map(As::name).collect();
    assert_eq!(ours, theirs.collect::<Vec<_>>());
    println!("{} cases", ours.len());
}

#[test]
#[ignore = "needs the oracles"]
fn each_name_lists_the_opcodes_in_gos_test_data() {
    let cases = test_data();
    let faults = cases.iter().filter_map(|(name, text, word)| {
        let inst = Inst::decode(*word);
        let is_listed = inst.is_some_and(|inst| name.opcodes().contains(&inst.opcode()));
        (!is_listed && *name != As::AWORD && !WRONG_IN_GO.contains(name))
            .then(|| format!("{text}: {inst:?} is not among {:?}", name.opcodes()))
    });
    assert_none(cases.len(), faults);
}

#[test]
#[ignore = "needs the oracles"]
fn atomics_match_gos_test_data() {
    let cases = test_data();
    for opcode in atomics() {
        let mut lines = cases.iter().filter(|(name, ..)| name.opcode() == Some(opcode)).peekable();
        assert!(lines.peek().is_some(), "no line for {opcode}");
        for (_, text, word) in lines {
            assert_eq!(Syntax::Go.encode(text, Cpu::LA664), Ok(vec![*word]), "{text}");
        }
    }
}

#[test]
#[ignore = "needs the oracles"]
fn go_assembles_our_text_to_the_same_words() {
    let samples = atomics().flat_map(Sample::within_range);
    // Go makes three instructions of the lowest offset, though it fits in one.
    let samples = samples.filter(|sample| !sample.operands.contains(&(-32768).into()));
    let words: Vec<u32> = samples.filter_map(|sample| sample.word()).collect();
    let lines: Vec<String> = words.iter().map(|&word| Syntax::Go.decode(word)).collect();
    assert!(!lines.iter().any(|line| line.starts_with("WORD")));

    let folder = Folder::new();
    folder.write("a.s", format!("TEXT f(SB),4,$0\n{}\n", lines.join("\n")));
    let listing =
        folder.run(&["env", "GOOS=linux", "GOARCH=loong64", "go", "tool", "asm", "-S", "a.s"]);
    // The listing ends with a dump: an address, up to 16 bytes, two blanks and the characters.
    let rows = listing.lines().filter_map(|line| line.strip_prefix("\t0x")?.split("  ").next());
    let bytes: Vec<u8> = rows
        .flat_map(|row| row.split(' ').skip(1).take_while(|byte| byte.len() == 2))
        .map(|byte| u8::from_str_radix(byte, 16).unwrap())
        .collect();
    let theirs = bytes.as_chunks().0.iter().map(|&bytes| u32::from_le_bytes(bytes));
    assert!(theirs.len() >= words.len());
    let differing = lines.iter().zip(&words).zip(theirs).filter(|((_, ours), go)| *ours != go);
    let faults = differing.map(|((line, ours), go)| format!("{line}: ours {ours:x}, Go's {go:x}"));
    assert_none(words.len(), faults);
}
