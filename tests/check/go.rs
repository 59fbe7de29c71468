//! `--convention go`, on Go's own `internal/runtime/atomic`.

use std::fs;

use crate::common::Folder;
use crate::{check_json, column, outcome};

#[test]
#[ignore = "needs the oracles"]
fn gos_routines_are_right_but_for_the_failing_compare_exchange_without_amcas() {
    let folder = Folder::new();
    folder.write("spec.c", include_str!("../data/world/go.c"));
    let root = folder.run(&["go", "env", "GOROOT"]);
    let root = root.trim();
    let source =
        fs::read_to_string(format!("{root}/src/internal/runtime/atomic/atomic_loong64.s")).unwrap();
    folder.write("atomic.s", source);
    folder.write("go_asm.h", "#define const_offsetLOONG64HasLAMCAS 70\n#define const_offsetLoong64HasLAMCAS 70\n#define const_offsetLOONG64HasLAM_BH 71\n#define const_offsetLoong64HasLAM_BH 71\n");
    let arguments = format!("atomic.s --spec spec.c --convention go -I {root}/pkg/include");

    let (_, report) = check_json(&folder, &arguments);
    // Go may mend this, so it is allowed and not demanded.
    let is_known = |it: &serde_json::Value| {
        it["rule"] == "missing-acquire" && it["symbol"].as_str().unwrap().starts_with("Cas")
    };
    let errors =
        report["findings"].as_array().unwrap().iter().filter(|it| it["severity"] == "error");
    assert!(errors.clone().all(is_known), "{report:#}");
    assert!(!column(&report["functions"], "verdict").contains(&"unsupported"), "{report:#}");
    println!("{} errors", errors.count());

    let (status, report) =
        check_json(&folder, &format!("{arguments} --set internal/cpu.Loong64+70=1"));
    assert_eq!(
        (status, column(&report["functions"], "verdict")),
        (0, vec!["ok"; 13]),
        "{report:#}"
    );
}

#[test]
fn arguments_are_packed_and_only_the_goroutine_must_survive() {
    let folder = Folder::new();
    folder.write(
        "spec.ll",
        "define i1 @f(i8 %a, ptr %p, i16 %b, i32 %c) { %v = zext i16 %b to i32 \n %w = add i32 %v, %c
          %old = atomicrmw xchg ptr %p, i32 %w seq_cst \n %zero = icmp eq i32 %old, 0 \n ret i1 %zero }",
    );
    let right = "TEXT ·f(SB), 4, $8-25
        MOVV p+8(FP), R23
        MOVHU b+16(FP), R5
        MOVW c+20(FP), R6
        ADD R5, R6
        AMSWAPDBW R6, (R23), R7
        SGTU $1, R7, R7
        MOVB R7, ret+24(FP)
        RET\n";
    for (old, new, expected) in [
        ("", "", "ok"),
        ("MOVHU", "MOVWU", "wrong-memory"),
        ("c+20", "c+18", "wrong-memory"),
        ("ret+24", "ret+25", "wrong-"),
        ("R23", "g", "callee-saved"),
    ] {
        folder.write("f.s", if old.is_empty() { right.into() } else { right.replace(old, new) });
        let (_, report) = check_json(&folder, "f.s --spec spec.ll --convention go");
        assert!(outcome(&report).starts_with(expected), "{new}: {report}");
    }
}
