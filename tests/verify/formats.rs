//! Each format of `loongasm vectors`, read by the kind of program that it is for.

use serde_json::Value;

use crate::common::{Folder, LOONGASM, text};

fn vectors(folder: &Folder, arguments: &str) -> Vec<u8> {
    folder.run(&[vec![LOONGASM, "vectors", "-o", "out"], arguments.split(' ').collect()].concat());
    folder.read("out")
}

fn rows(folder: &Folder, arguments: &str) -> Vec<String> {
    text(&vectors(folder, arguments))
        .lines()
        .filter(|line| !line.starts_with('#'))
        .map(String::from)
        .collect()
}

/// The words are those of llvm-mc.
#[test]
fn a_table_has_each_register_the_limits_and_what_must_be_refused() {
    let rows = rows(&Folder::new(), "--mnemonic ll.w,amadd_db.w");
    for row in [
        "amadd_db.w\t4 5 6\t0x386a14c4\tamadd_db.w $r4, $r5, $r6",
        "amadd_db.w\t4 5 31\t0x386a17e4\t",
        "amadd_db.w\t4 5 4\treject\t",
        "amadd_db.w\t0 0 0\t0x386a0000\t",
        "ll.w\t4 5 -32768\t0x208000a4\t",
        "ll.w\t4 5 32768\treject\t",
        "ll.w\t4 5 6\treject\t",
    ] {
        assert!(rows.iter().any(|line| line.starts_with(row)), "{row}");
    }
}

#[test]
fn vectors_depend_only_on_the_seed_and_the_mnemonic() {
    let folder = Folder::new();
    let alone = rows(&folder, "--mnemonic sc.q --seed 7");
    assert_eq!(rows(&folder, "--extension scq --seed 7"), alone);
    assert!(rows(&folder, "--mnemonic ll.w,sc.q --seed 7").ends_with(&alone));
    assert_ne!(rows(&folder, "--mnemonic sc.q --seed 8"), alone);
}

#[test]
fn json_and_raw_words_agree_with_the_table() {
    let folder = Folder::new();
    let some = "--mnemonic bstr*,ertn";
    let table = rows(&folder, some);
    let words = table.iter().filter_map(|row| {
        u32::from_str_radix(row.split('\t').nth(2)?.strip_prefix("0x")?, 16).ok()
    });
    let json: Value =
        serde_json::from_slice(&vectors(&folder, &format!("{some} --format json"))).unwrap();
    let items = json["vectors"].as_array().unwrap();
    assert_eq!((items.len(), &json["version"]), (table.len(), &1.into()));
    assert!(items.iter().filter_map(|item| item["word"].as_u64()).eq(words.clone().map(u64::from)));
    assert_eq!(
        vectors(&folder, &format!("{some} --format raw")),
        Vec::from_iter(words.clone().flat_map(u32::to_le_bytes))
    );
    assert_eq!(
        vectors(&folder, &format!("{some} --format raw-be")),
        Vec::from_iter(words.flat_map(u32::to_be_bytes))
    );
}

#[test]
#[ignore = "needs the oracles"]
fn the_header_compiles() {
    let folder = Folder::new();
    vectors(&folder, "--mnemonic ll.w,ertn --format c");
    folder.write("main.c", r#"#include "out"
        #include <stdio.h>
        int main(void) { printf("%s %x %d", loongasm_vectors[0].mnemonic, loongasm_vectors[0].word, LOONGASM_VECTOR_COUNT); }"#);
    folder.run(&[
        "cc",
        "-std=c99",
        "-Wall",
        "-Wextra",
        "-pedantic",
        "-Werror",
        "main.c",
        "-o",
        "main",
    ]);
    assert_eq!(
        folder.run(&["./main"]),
        format!("ll.w 200028a4 {}", rows(&folder, "--mnemonic ll.w,ertn").len())
    );
}

#[test]
#[ignore = "needs the oracles"]
fn the_llvm_test_passes_with_its_own_commands() {
    let folder = Folder::new();
    for (mnemonics, runs) in [("amcas.?,ll.d,beq,bstrins.w,vldi", 2), ("add.d", 1)] {
        let test = text(&vectors(&folder, &format!("--mnemonic {mnemonics} --format llvm-mc")));
        let commands = Vec::from_iter(test.lines().filter_map(|line| line.strip_prefix("# RUN: ")));
        assert_eq!(commands.len(), runs);
        for command in commands {
            folder.run(&["sh", "-c", &command.replace("%s", "out").replace("not ", "")]);
        }
    }
}

#[test]
#[ignore = "needs the oracles"]
fn go_makes_the_bytes_that_its_lines_state() {
    let folder = Folder::new();
    let lines = text(&vectors(&folder, "--mnemonic sub.d,addi.d,ld.w,fmadd.d,vadd.b --format go"));
    let stated = Vec::from_iter(lines.lines().skip(3).map(|line| line.rsplit(' ').next().unwrap()));
    folder.run(&["env", "GOARCH=loong64", "go", "tool", "asm", "-p", "p", "-o", "go.o", "out"]);
    let object = String::from_iter(folder.read("go.o").iter().map(|byte| format!("{byte:02x}")));
    assert!(stated.len() > 400 && object.contains(&stated.concat()));
}
