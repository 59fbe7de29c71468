//! Each rule for up to 64 bits: code that breaks it, and near misses.

use loongasm::check::Options;
use loongasm::isa::Cpu;

use crate::{OVERLAP, expect, expect_with};

#[test]
fn register_overlap() {
    expect("error register-overlap", &format!("{OVERLAP}; ret"));
    // amadd_db.d $a1, $a1, $a0 and amcas_db.d $a0, $a1, $a0
    expect("error register-overlap", ".word 0x386a9485; ret");
    expect("error register-overlap", ".word 0x385b9484; ret");
    expect("", "amadd_db.d $t0, $a0, $a0; amswap_db.w $zero, $zero, $a0; ret");
    expect("", "ud 0");
    expect("", "ud 5");
}

#[test]
fn erratum() {
    expect("warning erratum", "amcas.b $t0, $a1, $a0; ret");
    expect("", "amcas_db.b $t0, $a1, $a0; ret");
    expect_with(Options::new().erratum_workaround(false), "", "amor.w $t0, $a1, $a0; ret");
}

#[test]
fn missing_feature() {
    let body = "amadd_db.b $t0, $a1, $a0; ret";
    let error = "error missing-feature";
    let features = |list: &str| Options::new().features(list.parse().unwrap());
    expect_with(Options::new().cpu(Cpu::LA464), error, body);
    expect_with(features("-lam-bh"), error, body);
    expect_with(features("+lam-bh").cpu(Cpu::LA464), "", body);
    expect_with(features("-lsx"), "", body);
    expect("", body);
}

#[test]
fn an_ignored_sc() {
    let swap = |rest| format!("1: ll.w $t0, $a0, 0; move $t1, $a1; sc.w $t1, $a0, 0; {rest}");
    for rest in [
        "ret",
        "li.w $t1, 1; beqz $t1, 1b; ret",
        "beqz $t0, 1b; ret",
        "xori $t2, $t1, 1; ret",
        "bl g; ret",
        "b g",
    ] {
        expect("error sc-ignored", &swap(rest));
    }
    for rest in [
        "beqz $t1, 1b; ret",
        "move $a0, $t1; ret",
        "sltu $a1, $zero, $t1; ret",
        "st.b $t1, $a2, 0; ret",
        "move $a3, $t1; bl g; ret",
        "move $s0, $t1; bl g; beqz $s0, 1b; ret",
        "beqz $a2, 2f; beqz $t1, 1b; 2: ret",
        "movgr2cf $fcc0, $t1; bceqz $fcc0, 1b; ret",
        "jr $t2",
    ] {
        expect("", &swap(rest));
    }
    expect("error sc-ignored", "ll.w $t0, $a0, 0; sc.w $zero, $a0, 0; jr $t2");
}

#[test]
fn an_sc_that_may_not_need_its_result() {
    expect("warning sc-ignored", "ll.w $t0, $a0, 0; sc.w $t0, $a0, 0; ret");
    let until_seen = "1: ll.w $t0, $a0, 0; beqz $t0, 2f; sc.w $zero, $a0, 0; b 1b; 2: dbar 0; ret";
    expect("warning sc-ignored", until_seen);
    expect("warning sc-mismatch", "sc.w $zero, $sp, -4; ret");
}

#[test]
fn sc_mismatch() {
    let pair = |before, sc| format!("{before}; 1: ll.w $t0, $a0, 4; {sc}; beqz $t0, 1b; ret");
    for (expected, before, sc) in [
        ("error sc-mismatch", "", "sc.d $t0, $a0, 4"),
        ("error sc-mismatch", "", "sc.q $t0, $a1, $a0"),
        ("error sc-mismatch", "", "sc.w $t0, $a0, 0"),
        ("error sc-mismatch", "", "addi.d $a0, $a0, 4; sc.w $t0, $a0, 4"),
        ("error sc-mismatch", "addi.d $t2, $a0, 8", "sc.w $t0, $t2, 4"),
        ("warning sc-mismatch", "", "sc.w $t0, $a1, 4"),
        ("warning sc-mismatch", "", "and $a0, $a0, $a1; sc.w $t0, $a0, 4"),
        ("warning sc-mismatch", "", "addi.d $t2, $a0, %pc_lo12(x); sc.w $t0, $t2, 0"),
        ("", "", "sc.w $t0, $a0, 4"),
        ("", "", "move $t2, $a0; sc.w $t0, $t2, 4"),
        ("", "addi.d $t2, $a0, 4", "screl.w $t0, $t2"),
    ] {
        expect(expected, &pair(before, sc));
    }
}

#[test]
fn a_mismatch_on_one_path_may_be_impossible() {
    let either = "beqz $a1, 1f; ll.w $t0, $a0, 0; b 2f; 1: ll.d $t0, $a0, 0
        2: beqz $a1, 3f; sc.w $t0, $a0, 0; b 4f; 3: sc.d $t0, $a0, 0; 4: beqz $t0, f; ret";
    expect("warning sc-mismatch, warning sc-mismatch", either);
}

#[test]
fn an_exit_without_a_barrier() {
    let cas = |exit| {
        format!(
            "1: ll.w $t0, $a0, 0; bne $t0, $a1, 2f; move $t1, $a2; sc.w $t1, $a0, 0; beqz $t1, 1b
            2: {exit}"
        )
    };
    let warning = "warning ll-exit-without-barrier";
    for exit in ["ret", "ld.w $a0, $a3, 0; dbar 0x14; ret", "bl g; dbar 0; ret", "b g"] {
        expect(warning, &cas(exit));
    }
    for exit in [
        "dbar 0x700; ret",
        "move $a0, $t0; b 3f; nop; 3: dbar 0x14; ret",
        "amswap_db.w $zero, $a1, $a3; ret",
        "b 1b",
        "break 0",
    ] {
        expect("", &cas(exit));
    }
    expect("", &cas("ret").replace("ll.w $t0, $a0, 0", "llacq.w $t0, $a0"));
    expect_with(Options::new().cpu(Cpu::LA464), warning, &cas("ret"));
    expect_with(Options::new().cpu(Cpu::LA664), "", &cas("ret"));
}

#[test]
fn an_access_between_ll_and_sc() {
    let around = |it| format!("1: ll.d $s1, $s0, 0; {it}; sc.d $s1, $s0, 0; beqz $s1, 1b; ret");
    for access in ["st.d $s1, $sp, 0", "ld.d $t0, $s0, 8", "bl g", "syscall 0"] {
        expect("warning access-between-ll-sc", &around(access));
    }
    expect("", &around("dbar 0; preld 0, $a0, 0"));
}

fn add_then(rest: &str) -> String {
    format!("1: ll.w $t0, $a0, 0; 2: add.w $t1, $t0, $a1; sc.w $t1, $a0, 0; {rest}; ret")
}

#[test]
fn a_test_that_cannot_tell_0_from_1() {
    for test in [
        "beqz $t1, 3f; 3: nop",
        "bltz $t1, 1b",
        "bltu $t1, $zero, 1b",
        "li.w $t2, 2; beq $t1, $t2, 1b",
        "andi $t1, $t1, 2; bnez $t1, 1b",
        "slti $a0, $t1, 0",
        "bstrpick.d $t1, $t1, 31, 1; bnez $t1, 1b",
        "masknez $t1, $t1, $t1; bnez $t1, 1b",
    ] {
        expect("error sc-ignored", &add_then(test));
    }
    for always in ["bgez $t1, 1b", "srli.d $t1, $t1, 1; beqz $t1, 1b"] {
        expect("warning sc-ignored", &add_then(always));
    }
    for test in [
        "beqz $t1, 3f; move $a0, $t0; 3: nop",
        "blez $t1, 1b",
        "bne $t1, $a2, 1b",
        "li.w $t2, 1; bltu $t1, $t2, 1b",
        "andi $t1, $t1, 1; beqz $t1, 1b",
        "addi.w $t1, $t1, -1; bltz $t1, 1b",
        "ext.w.b $t1, $t1; beqz $t1, 1b",
    ] {
        expect("", &add_then(test));
    }
}

#[test]
fn a_retry_that_skips_the_ll() {
    expect("error sc-retry", &add_then("beqz $t1, 2b"));
    expect("error sc-retry", &add_then("xori $t1, $t1, 1; beqz $t1, 3f; b 2b; 3: nop"));
    expect(
        "warning sc-retry",
        &add_then("bnez $t1, 3f; addi.d $a2, $a2, -1; bnez $a2, 2b; 3: nop"),
    );
    expect("", &add_then("bnez $t1, 3f; ll.w $t0, $a0, 0; b 2b; 3: nop"));
    expect("", &add_then("bnez $t1, 3f; bl reserve; b 2b; 3: nop"));
}

#[test]
fn a_retry_on_success() {
    expect("warning sc-retry", &add_then("bnez $t1, 1b"));
    expect("warning sc-retry", &add_then("sltui $t1, $t1, 1; beqz $t1, 1b"));
    expect("", &add_then("sltui $t1, $t1, 1; bnez $t1, 1b"));
    expect("", &add_then("bnez $t1, 1b; bl pause; b 1b"));
    expect("", &add_then("beqz $t1, 3f; addi.d $a2, $a2, -1; bnez $a2, 1b; 3: nop"));
    // This waits for another core to touch the line.
    expect("", "1: ll.w $t0, $a0, 0; sc.w $t0, $a0, 0; bnez $t0, 1b; ret");
}

#[test]
fn a_retry_that_has_lost_its_address() {
    let store =
        |before, sc| format!("{before}; ll.d $t0, $a0, 0; sc.d {sc}, {sc}, 0; beqz {sc}, 1b; ret");
    expect("error sc-retry", &store("1: nop", "$a0"));
    expect("error sc-retry", &store("move $t2, $a0; 1: nop", "$t2"));
    expect("", &store("1: move $t2, $a0", "$t2"));
    expect("", &store("1: move $a0, $a2", "$a0"));
    expect("", "ll.d $t0, $a0, 0; sc.d $a0, $a0, 0; ret");
    // Each success moves on to the next word.
    expect("", &add_then("slli.d $t1, $t1, 2; add.d $a0, $a0, $t1; bne $a0, $a2, 1b"));
}

#[test]
fn a_far_jump_is_followed_as_a_near_one_is() {
    for jump in ["b k", "tail36 $t1, k"] {
        let elsewhere =
            ".section .text.b, \"ax\"; k: sc.d $t0, $a0, 0; beqz $t0, 1b; ret; .previous";
        expect("error sc-mismatch", &format!("1: ll.w $t0, $a0, 0; {jump}; {elsewhere}"));
    }
}
