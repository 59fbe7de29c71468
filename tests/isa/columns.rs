//! The columns that no encoding depends on, against LLVM and the manual.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;

use loongasm::isa::Opcode;

use crate::common::repo;
use crate::parse::{self, File};
use crate::samples::Sample;
use crate::table::Row;
use crate::{assert_none, llvm};

/// Volume 1, table 2: "Application-level basic integer instructions in LA32".
const LA32_INTEGER: &str = "add.w sub.w addi.w alsl.w lu12i.w slt sltu slti sltui pcaddi pcaddu12i \
    pcalau12i and or nor xor andn orn andi ori xori mul.w mulh.w mulh.wu div.w mod.w div.wu mod.wu sll.w \
    srl.w sra.w rotr.w slli.w srli.w srai.w rotri.w ext.w.b ext.w.h clo.w clz.w cto.w ctz.w bytepick.w \
    revb.2h bitrev.4b bitrev.w bstrins.w bstrpick.w maskeqz masknez beq bne blt bge bltu bgeu beqz bnez b \
    bl jirl ld.b ld.h ld.w ld.bu ld.hu st.b st.h st.w preld ll.w sc.w dbar ibar syscall break rdtimel.w \
    rdtimeh.w cpucfg";

/// What LLVM's `LoongArchInstrInfo.td` defines under `Has32S`, and `cpucfg`, which it defines for all
/// with the remark that LA32R need not have it.
const NOT_IN_LA32R: &str = "alsl.w andn orn pcaddi pcalau12i rotr.w rotri.w ext.w.b ext.w.h clo.w clz.w \
    cto.w ctz.w bytepick.w revb.2h bitrev.4b bitrev.w bstrins.w bstrpick.w maskeqz masknez beqz bnez cpucfg";

/// The manual requires these only of LA64, though llvm-mc takes them for loongarch32.
const LA64_IN_THE_MANUAL: [&str; 5] = ["fscaleb.", "flogb.", "frint.", "frecipe.", "frsqrte."];

fn rows(stems: &[&str]) -> Vec<Row> {
    let read = |stem: &str| {
        let name = format!("isa/{stem}.isa");
        File { text: fs::read_to_string(repo(&name)).unwrap(), name }
    };
    let extensions: Vec<File> = stems.iter().copied().map(read).collect();
    parse::table(&read("fields"), &read("go-names"), &extensions).unwrap().rows
}

/// Every row, with a line of assembly for it.
fn samples() -> (Vec<Row>, Vec<String>) {
    let rows = rows(&["atomic", "base", "float", "privileged", "lsx", "lasx", "lbt", "lvz"]);
    assert_eq!(rows.len(), Opcode::all().len());
    let lines =
        rows.iter().map(|row| Sample::lowest(row.mnemonic.parse().unwrap()).text()).collect();
    (rows, lines)
}

#[test]
fn the_integer_instructions_of_la32_are_those_of_the_manual() {
    // `dbcl` is for debuggers, and so is not in a table for applications.
    let mut rows = rows(&["atomic", "base"]);
    rows.retain(|row| row.mnemonic != "dbcl");
    let ours = |isa: &str| -> BTreeSet<&str> {
        rows.iter().filter(|row| row.isa == isa).map(|row| row.mnemonic.as_str()).collect()
    };
    let la32: BTreeSet<&str> = LA32_INTEGER.split_whitespace().collect();
    let only_la32s: BTreeSet<&str> = NOT_IN_LA32R.split_whitespace().collect();
    assert_eq!(ours("LA32S"), only_la32s);
    assert_eq!(ours("LA32R"), &la32 - &only_la32s);
}

#[test]
#[ignore = "needs the oracles"]
fn what_needs_la64_is_what_llvm_refuses_for_loongarch32() {
    let (rows, lines) = samples();
    let la32 = ["llvm-mc", "-triple=loongarch32", "-mattr=+32s,+d,+lasx,+lbt,+lvz"];
    let (_, errors) = llvm::run(&la32, &lines);
    let refused: HashSet<usize> = llvm::refused_lines(&errors);
    let faults = rows.iter().zip(1..).filter_map(|(row, number)| {
        let needs_la64 = refused.contains(&number)
            || LA64_IN_THE_MANUAL.iter().any(|stem| row.mnemonic.starts_with(stem));
        (needs_la64 != (row.isa == "LA64")).then(|| format!("{}: ours {}", row.mnemonic, row.isa))
    });
    assert_none(rows.len(), faults);
}

/// The manual's suffixes are the types (volume 1, section 1.3), so a slip in a lane's width shows here.
#[test]
fn the_lanes_of_a_vector_instruction_are_as_wide_as_its_suffixes_say() {
    let widths = HashMap::from([
        ("b", 8),
        ("h", 16),
        ("w", 32),
        ("s", 32),
        ("d", 64),
        ("l", 64),
        ("q", 128),
    ]);
    let rows = rows(&["lsx", "lasx"]);
    let faults = rows.iter().filter_map(|row| {
        let suffixes = row.mnemonic.split('.').skip(1);
        let named: Vec<u8> = suffixes
            .filter_map(|suffix| widths.get(suffix.trim_end_matches('u')).copied())
            .collect();
        let ours: Vec<u8> = row.behaviour.types.iter().map(|ty| ty.bits).collect();
        (ours != named).then(|| format!("{}: ours {ours:?}", row.mnemonic))
    });
    assert_none(rows.len(), faults);
}
