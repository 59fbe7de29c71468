//! A function for every atomic operation, width and ordering: its results, and its length.

use crate::common::{Folder, GCC};
use crate::support::{GENERIC, LA664, LLC, Target, full_matrix, functions, integer_matrix};
use loongasm::isa::{Inst, Opcode};

fn check((options, cpu): Target) {
    let folder = Folder::new();
    folder.write("matrix.ll", full_matrix(&folder));
    folder.compile(&format!("{options} matrix.ll -o matrix.o"));
    // So whatever is tested or proved of these functions holds at both levels.
    folder.compile(&format!("{options} -O0 matrix.ll -o quick.o"));
    assert!(folder.read("quick.o") == folder.read("matrix.o"));
    let names = functions(&folder.read("matrix.o")).into_keys().enumerate();
    folder.write(
        "cases.h",
        String::from_iter(names.map(|(i, name)| format!("CASE(f{i}, {name:?})\n"))),
    );
    folder.import("matrix.c");
    folder.import("reference.h");
    folder.sh(&format!("{GCC} -O1 matrix.c matrix.o -pthread -latomic -lm -o matrix"));
    assert_eq!(folder.qemu(cpu, &["./matrix"]), "1082 functions are right\n");
}

#[test]
#[ignore = "needs the oracles"]
fn results_on_the_baseline() {
    check(GENERIC);
    check(("--cpu la464 --no-erratum-workaround", "la464"));
}

#[test]
#[ignore = "needs the oracles"]
fn results_on_la664() {
    check(LA664);
    check(("--cpu la664 --no-erratum-workaround", "max"));
}

#[test]
#[ignore = "needs the oracles"]
fn results_with_one_new_feature() {
    check(("--cpu la464 --features +lamcas", "max"));
    check(("--cpu la464 --features +lam-bh", "max"));
}

#[test]
#[ignore = "needs the oracles"]
fn code_is_shorter_than_llvms() {
    let folder = Folder::new();
    folder.write("matrix.ll", integer_matrix(&folder));
    for (cpu, limit) in [("la464", 0.85), ("la664", 0.95)] {
        folder.compile(&format!("--cpu {cpu} matrix.ll -o ours.o"));
        folder.sh(&format!("{LLC} -O2 -mcpu={cpu} matrix.ll -o llvm.o"));
        let [mut ours, mut llvm] = ["ours.o", "llvm.o"].map(|name| functions(&folder.read(name)));
        // Padding that aligns a loop does not count.
        for code in ours.values_mut().chain(llvm.values_mut()) {
            code.retain(|inst| inst.word() != 0x0340_0000);
        }
        assert_eq!(ours.len(), 744);
        let barriers = |code: &[Inst]| code.iter().filter(|i| i.opcode() == Opcode::DBAR).count();
        for (name, code) in &ours {
            let omitted = barriers(code).saturating_sub(barriers(&llvm[name]));
            assert!(code.len() <= llvm[name].len() + omitted, "{name} on {cpu}: {code:#?}");
        }
        let [ours, llvm] = [ours, llvm].map(|all| all.values().map(Vec::len).sum::<usize>() as f64);
        println!("{cpu}: {ours} instructions to llc's {llvm}, or {:.3}", ours / llvm);
        assert!(ours <= limit * llvm);
    }
}
