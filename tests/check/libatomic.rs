//! Calls into libatomic.

use crate::common::{Folder, GCC, LOONGASM};
use crate::{ADD, check_json, column, outcome_of};

#[test]
fn a_call_needs_the_right_name_size_and_ordering() {
    for (code, expected) in [
        ("li.w $a2, 5; b __atomic_fetch_add_8", "ok"),
        ("sub.d $a1, $zero, $a1; li.w $a2, 5; b __atomic_fetch_sub_8", "ok"),
        ("li.w $a2, 5; b __atomic_add_fetch_8", "wrong-result"),
        ("li.w $a2, 5; b __atomic_fetch_or_8", "wrong-memory"),
        ("li.w $a2, 5; b __atomic_fetch_add_4", "library-call"),
        ("addi.d $a0, $a0, 8; li.w $a2, 5; b __atomic_fetch_add_8", "library-call"),
        ("li.w $a2, 6; b __atomic_fetch_add_8", "library-call"),
        ("li.w $a2, 2; b __atomic_fetch_add_8", "missing-release"),
        ("li.w $a2, 3; b __atomic_fetch_add_8", "missing-acquire"),
        ("li.w $a2, 5; b __atomic_fetch_max_8", "unsupported"),
    ] {
        assert_eq!(outcome_of(&format!("f: {code}"), ADD, ""), expected, "{code}");
    }
}

#[test]
#[ignore = "needs the oracles"]
fn the_calls_of_three_compilers_pass() {
    let folder = Folder::new();
    folder.write(
        "wide.c",
        "typedef unsigned __int128 T;
        T load(T *p) { return __atomic_load_n(p, __ATOMIC_ACQUIRE); }
        void store(T *p, T v) { __atomic_store_n(p, v, __ATOMIC_SEQ_CST); }
        T swap(T *p, T v) { return __atomic_exchange_n(p, v, __ATOMIC_RELEASE); }
        T nand(T *p, T v) { return __atomic_nand_fetch(p, v, __ATOMIC_ACQ_REL); }
        T cas(T *p, T e, T v) { __atomic_compare_exchange_n(p, &e, v, 0, __ATOMIC_SEQ_CST, __ATOMIC_ACQUIRE); return e; }",
    );
    folder.clang(&["-O2", "-march=la664", "-S", "-emit-llvm", "wide.c"]);
    folder.clang(&["-O2", "-c", "wide.c", "-o", "clang.o"]);
    folder.run(&[GCC, "-O2", "-c", "wide.c", "-o", "gcc.o"]);
    folder.run(&[LOONGASM, "compile", "--cpu=la464", "wide.ll", "-o", "ours.o"]);
    for object in ["clang.o", "gcc.o", "ours.o"] {
        assert!(folder.run(&["llvm-nm", object]).contains("U __atomic_"), "{object}");
        let (_, report) = check_json(&folder, &format!("{object} --spec wide.ll --cpu la464"));
        assert_eq!(column(&report["functions"], "verdict"), ["ok"; 5], "{object}: {report:#}");
    }
}
