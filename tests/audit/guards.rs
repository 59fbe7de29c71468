//! `missing-feature` is an error only where no test of the features comes first.

use loongasm::check::{Options, Severity};
use loongasm::isa::Cpu;

use crate::common::sysroot;
use crate::{assemble, findings, verdict};

#[track_caller]
fn expect(expected: &str, text: &str) {
    let quick =
        ".type quick, @function; quick: amswap_db.b $t0, $a1, $a0; ret; .size quick, . - quick";
    let text = format!("{quick}\n.globl f; .type f, @function\n{text}");
    assert_eq!(
        verdict(&assemble(&text), Options::new().cpu(Cpu::LA464)),
        format!("{expected} missing-feature"),
        "{text}"
    );
}

#[test]
fn what_only_a_test_selects_is_a_warning() {
    let ask = "li.w $t0, 2; cpucfg $t0, $t0";
    expect("warning", &format!("f: {ask}; beqz $t0, 1f; b quick; 1: ret"));
    expect("warning", &format!("f: b 2f; 1: b quick; 2: {ask}; bnez $t0, 1b; ret"));
    expect("warning", "f: li.w $a0, 16; bl getauxval; beqz $a0, 1f; bl quick; 1: ret");
    expect("warning", "f: ret; .type g, @gnu_indirect_function; g: la.local $a0, quick; ret");
    expect(
        "warning",
        "f: la.global $t0, OPENSSL_loongarch_hwcap_P; ld.w $t0, $t0, 0; beqz $t0, 1f; b quick; 1: ret",
    );
    let init = format!(
        ".type init, @function; init: {ask}; la.local $t1, has; st.w $t0, $t1, 0; ret; .data; has: .word 0"
    );
    expect(
        "warning",
        &format!("f: la.local $t0, has; ld.w $t0, $t0, 0; beqz $t0, 1f; b quick; 1: ret; {init}"),
    );
    expect("warning", &format!("f: bl init; beqz $a0, 1f; la.local $a0, quick; 1: ret; {init}"));
}

#[test]
fn any_other_way_to_the_instruction_is_an_error() {
    let resolver = ".type g, @gnu_indirect_function; g: cpucfg $t0, $t0; la.local $a0, quick; ret";
    expect("error", "f: ret");
    expect("error", "f: beqz $a0, 1f; b quick; 1: ret");
    expect("error", "f: la.local $a0, quick; ret");
    expect("error", &format!("f: b quick; {resolver}"));
    expect("error", "f: bl quick; cpucfg $t0, $t0; beqz $t0, 1f; 1: ret");
}

#[test]
#[ignore = "needs the oracles"]
fn glibc_guards_all_its_vector_code() {
    for library in ["libc.so.6", "ld-linux-loongarch-lp64d.so.1"] {
        let found = findings(
            &std::fs::read(sysroot().join("lib").join(library)).unwrap(),
            Options::new().cpu(Cpu::GENERIC),
        );
        assert!(found.iter().any(|finding| finding.rule() == "missing-feature"));
        assert_eq!(
            found
                .iter()
                .find(|finding| finding.severity() == Severity::Error)
                .map(ToString::to_string),
            None
        );
    }
}
