//! Code that chooses its sequence at run time: by a flag, or by an indirect function.

use crate::common::{Folder, GCC};
use crate::{ADD, check_json, outcome, outcome_of};

const RIGHT: &str = "amadd_db.d $t1, $a1, $a0; move $a0, $t1; ret";
const WRONG: &str = "amadd_db.w $t1, $a1, $a0; move $a0, $t1; ret";

fn behind(test: &str, when_set: &str, data: &str) -> String {
    format!("f: la $t0, flag; {test}; beqz $t0, 1f; {when_set}; 1: {RIGHT}\n{data}")
}

#[test]
fn each_path_behind_a_flag_is_checked_unless_it_is_set() {
    for (test, data, place) in [
        ("ld.bu $t0, $t0, 0", ".data; flag: .byte 0", "flag"),
        ("ld.w $t0, $t0, 0; andi $t0, $t0, 0x100", ".bss; flag: .zero 4", "flag"),
        ("ld.d $t0, $t0, 0; bstrpick.d $t0, $t0, 40, 40", ".comm flag, 8", "flag"),
        ("ld.bu $t0, $t0, 65", "", "flag+65"),
    ] {
        let code = behind(test, WRONG, data);
        assert_ne!(outcome_of(&code, ADD, ""), "ok", "{code}");
        assert_eq!(outcome_of(&code, ADD, &format!("--set {place}=0")), "ok", "{code}");
        assert!(
            outcome_of(&code, ADD, &format!("--set {place}=-1")).starts_with("wrong"),
            "{code}"
        );
    }
}

#[test]
fn a_flag_may_promise_instructions_and_a_constant_is_no_flag() {
    let newer = "ld.d $t1, $a0, 0; 2: move $t2, $t1; add.d $t3, $t1, $a1; amcas_db.d $t1, $t3, $a0; bne $t1, $t2, 2b; move $a0, $t1; ret";
    assert_eq!(
        outcome_of(&behind("ld.bu $t0, $t0, 0", newer, ".data; flag: .byte 0"), ADD, ""),
        "ok"
    );
    assert_eq!(outcome_of(&format!("f: {newer}"), ADD, ""), "missing-feature");
    assert_eq!(
        outcome_of(&behind("ld.bu $t0, $t0, 0", WRONG, ".section .rodata; flag: .byte 0"), ADD, ""),
        "ok"
    );

    let hook = behind("ld.d $t0, $t0, 0", "jr $t0", ".bss; flag: .zero 8");
    assert_eq!(
        [outcome_of(&hook, ADD, ""), outcome_of(&hook, ADD, "--set flag=0")],
        ["unsupported", "ok"]
    );
}

#[test]
#[ignore = "needs the oracles"]
fn each_choice_of_a_resolver_is_checked_unless_it_is_set() {
    let folder = Folder::new();
    folder.write("spec.ll", format!("{ADD}\n{}", ADD.replace("@f", "@caller")));
    folder.write(
        "choice.c",
        r#"#include <larchintrin.h>
        typedef struct { unsigned long _size, _hwcap; } __ifunc_arg_t;
        long plain(long *p, long v) { return __atomic_fetch_add(p, v, __ATOMIC_SEQ_CST); }
        long fancy(long *p, long v) { return __atomic_fetch_add(p, v, ORDER); }
        static void *choose(const __ifunc_arg_t *it) {
            return it->_hwcap & 1 << 5 && __cpucfg(2) & 1 << 30 ? fancy : plain;
        }
        long f(long *, long) __attribute__((ifunc("choose")));
        long caller(long *p, long v) { return f(p, v); }"#,
    );
    for form in ["-c", "-shared"] {
        for (order, setting, expected) in [
            ("5", "", "ok"),
            ("0", "", "faulty"),
            ("0", "--set f=plain", "ok"),
            ("0", "--set f=fancy", "faulty"),
        ] {
            folder.run(&[
                GCC,
                "-O2",
                "-fPIC",
                form,
                &format!("-DORDER={order}"),
                "choice.c",
                "-o",
                "choice",
            ]);
            let (_, report) = check_json(&folder, &format!("choice --spec spec.ll {setting}"));
            let verdicts = crate::column(&report["functions"], "verdict");
            assert_eq!(verdicts, [expected; 2], "{form} {order} {setting}: {}", outcome(&report));
        }
    }
}
