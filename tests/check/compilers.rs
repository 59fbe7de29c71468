//! Whole matrices of operations, from our compiler and from LLVM and GCC.

use std::collections::BTreeSet;

use loongasm::isa::Opcode;
use serde_json::Value;

use crate::common::{Folder, GCC};
use crate::support::{LLC, full_matrix, functions};
use crate::{check_json, column};

const CLANG: &str = "clang --target=loongarch64-linux-gnu -ffreestanding -S -emit-llvm";

/// The full matrix, with fences and weak compare-exchanges too.
fn specification(folder: &Folder, has_128_bits: bool) -> usize {
    let mut functions = Vec::new();
    for function in full_matrix(folder).split_inclusive("\n}\n") {
        if has_128_bits || !function.contains("i128") {
            functions.push(function.to_string());
            let weak = function.replace("@cas.ok", "@weak").replace("cmpxchg", "cmpxchg weak");
            functions.extend(function.contains("@cas.ok").then_some(weak));
        }
    }
    for ordering in ["acquire", "release", "acq_rel", "seq_cst"] {
        functions
            .push(format!("define void @fence.{ordering}() {{\nfence {ordering}\nret void\n}}\n"));
    }
    folder.write("spec.ll", functions.concat());
    functions.len()
}

#[track_caller]
fn assert_clean(json: &Value, count: usize) {
    assert_eq!(json["findings"], Value::Array(Vec::new()));
    let is_whole = |function: &&Value| function["verdict"] == "ok" && function["notes"].is_null();
    let functions = json["functions"].as_array().unwrap();
    assert_eq!(functions.iter().find(|function| !is_whole(function)), None);
    assert_eq!(functions.len(), count);
}

fn check_ours(options: &str, has_128_bits: bool) {
    let folder = Folder::new();
    let count = specification(&folder, has_128_bits);
    folder.compile(&format!("{options} spec.ll -o ours.o"));
    let (status, json) =
        check_json(&folder, &format!("{options} --deny-warnings ours.o --spec spec.ll"));
    assert_clean(&json, count);
    assert_eq!(status, 0);
}

#[test]
fn our_code_has_no_finding_on_the_baseline() {
    check_ours("--cpu generic", false);
    check_ours("--cpu la464 --no-erratum-workaround", false);
}

#[test]
fn our_code_has_no_finding_on_la664() {
    check_ours("--cpu la664", true);
    check_ours("--cpu la664 --features=-ld-seq-sa --no-erratum-workaround", true);
}

#[test]
fn our_code_has_no_finding_with_some_new_features() {
    check_ours("--cpu la464 --features=+lam-bh,+scq", true);
    check_ours("--cpu la464 --features=+lamcas", false);
}

/// Each function that has an error, with that error's rule.
fn errors(json: &Value) -> BTreeSet<(&str, &str)> {
    let [severities, symbols, rules] =
        ["severity", "symbol", "rule"].map(|key| column(&json["findings"], key));
    let all = symbols.into_iter().zip(rules).zip(severities);
    all.filter(|(_, severity)| *severity == "error").map(|(error, _)| error).collect()
}

/// A peer may mend a fault of its own, so a known error is allowed but not required.
fn check_peer(folder: &Folder, cpu: &str, is_known: impl Fn(&str, &str) -> bool) -> Value {
    let (_, json) = check_json(folder, &format!("--cpu {cpu} peer.o --spec spec.ll"));
    let unknown: Vec<_> =
        errors(&json).into_iter().filter(|(symbol, rule)| !is_known(symbol, rule)).collect();
    assert!(unknown.is_empty(), "{cpu}: {unknown:?}");
    json
}

#[test]
#[ignore = "needs the oracles"]
fn llvms_code_has_no_false_error() {
    let folder = Folder::new();
    specification(&folder, false);
    for cpu in ["la464", "la664"] {
        folder.sh(&format!("{LLC} -O2 -mcpu={cpu} spec.ll -o peer.o"));
        let json = check_peer(&folder, cpu, |_, _| false);
        assert!(!column(&json["functions"], "verdict").contains(&"unsupported"));
    }
}

#[test]
#[ignore = "needs the oracles"]
fn gccs_code_has_no_false_error() {
    let folder = Folder::new();
    folder.import("builtins.c");
    for (cpu, level) in [("la464", "-O2"), ("la664", "-O2")] {
        folder.sh(&format!("{CLANG} -O1 builtins.c -o spec.ll"));
        folder.sh(&format!("{GCC} {level} -march={cpu} -c builtins.c -o peer.o"));
        let json = check_peer(&folder, cpu, |_, _| false);
        assert!(!column(&json["functions"], "verdict").contains(&"unsupported"));
    }
}

/// LLVM 22 leaves a failed 128-bit cmpxchg without `sc.q`, and makes a load out of a cmpxchg.
#[test]
#[ignore = "needs the oracles"]
fn llvms_128_bit_faults_are_found() {
    let folder = Folder::new();
    let matrix = full_matrix(&folder);
    let is_chosen = |function: &&str| {
        function.contains("@cas.old.i128.") || function.contains("@load.value.i128.")
    };
    folder.write("spec.ll", String::from_iter(matrix.split_inclusive("\n}\n").filter(is_chosen)));
    folder.sh(&format!("{LLC} -O2 -mcpu=la664 spec.ll -o peer.o"));
    let (_, json) = check_json(&folder, "--cpu la664 peer.o --spec spec.ll");
    let errors = errors(&json);
    // The code itself says whether this LLVM still has each fault.
    for (name, code) in functions(&folder.read("peer.o")) {
        let count = code.iter().filter(|inst| inst.opcode() == Opcode::SC_Q).count();
        assert_eq!(errors.contains(&(&name, "torn-read")), count == 1, "{name}");
        assert_eq!(
            errors.contains(&(&name, "load-writes")),
            count > 0 && name.starts_with("load"),
            "{name}"
        );
    }
}
