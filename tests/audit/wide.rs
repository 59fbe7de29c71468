//! The rules for 128 bits.

use loongasm::check::Options;
use loongasm::isa::{Cpu, Feature};

use crate::{expect, expect_with};

/// A compare-exchange whose halves are in `$t0` and `$t1`.
fn cas(mismatch: &str, after: &str) -> String {
    format!(
        "1: ll.d $t0, $a0, 0; dbar 0x700; ld.d $t1, $a0, 8; bne $t0, $a1, 2f; bne $t1, $a2, 2f
        move $t2, $a3; sc.q $t2, $a4, $a0; beqz $t2, 1b; b 3f
        2: {mismatch}
        3: {after}"
    )
}

const RETURN: &str = "move $a0, $t0; move $a1, $t1; ret";
const DIFFERENCE: &str = "xor $t2, $t0, $a1; xor $t3, $t1, $a2; or $t2, $t2, $t3";
const WRITE_BACK: &str = "move $t2, $t0; sc.q $t2, $t1, $a0";

#[test]
fn halves_that_are_results() {
    expect("error torn-read", &cas("dbar 0x14", RETURN));
    expect("", &cas(&format!("{WRITE_BACK}; beqz $t2, 1b"), RETURN));
    expect("error torn-read, warning sc-ignored", &cas(WRITE_BACK, RETURN));
    expect("error torn-read", &cas(&format!("{WRITE_BACK}; bnez $t2, 1b"), RETURN));
    expect("error torn-read", "ll.d $t0, $a0, 0; dbar 0; ld.d $a1, $a0, 8; move $a0, $t0; ret");
}

#[test]
fn a_counted_loop_hides_no_exit() {
    let wait = "li.w $t4, 100; 4: addi.w $t4, $t4, -1; bnez $t4, 4b";
    expect("warning torn-read", &cas("dbar 0x14", &format!("{wait}; {RETURN}")));
}

#[test]
fn halves_that_are_stored_on_failure() {
    let store = format!("{DIFFERENCE}; beqz $t2, 4f; st.d $t0, $a5, 0; st.d $t1, $a5, 8; 4: ret");
    expect("error torn-read", &cas("dbar 0x14", &store));
}

#[test]
fn halves_that_may_be_results() {
    expect("warning torn-read", &cas("dbar 0x14", "move $a0, $t0; move $a1, $t1; b g"));
    expect("warning torn-read", &cas("dbar 0x14", "add.d $a0, $t0, $t1; ret"));
    expect("warning torn-read", &cas("dbar 0x14", &format!("bnez $a6, 1b; {RETURN}")));
}

#[test]
fn halves_that_are_harmless() {
    expect("", &cas("dbar 0x14", &format!("{DIFFERENCE}; sltui $a0, $t2, 1; ret")));
    expect("", &cas("dbar 0x14", "move $a0, $t1; ret"));
    // A failure always goes round again, though the test for that comes after the join.
    expect("", &cas("dbar 0x14", &format!("{DIFFERENCE}; bnez $t2, 1b; {RETURN}")));
}

#[test]
fn one_vector_load_is_not_torn() {
    expect(
        "",
        "1: ll.d $t0, $a0, 0; dbar 0x700; vld $vr0, $a0, 0
        vpickve2gr.d $t0, $vr0, 0; vpickve2gr.d $t1, $vr0, 1; bne $t0, $a1, 2f; bne $t1, $a2, 2f
        move $t2, $a3; sc.q $t2, $a4, $a0; beqz $t2, 1b
        2: dbar 0x14; move $a0, $t0; move $a1, $t1; ret",
    );
}

#[test]
fn the_next_field_is_not_a_half() {
    expect(
        "",
        "1: ll.d $t0, $a0, 0; bne $t0, $a1, 2f; move $t1, $a2; sc.d $t1, $a0, 0; beqz $t1, 1b
        2: dbar 0x14; ld.d $a1, $a0, 8; move $a0, $t0; ret",
    );
}

#[test]
fn unordered_halves() {
    let swap = |barrier| {
        format!(
            "1: ll.d $t0, $a0, 0; {barrier}; ld.d $t1, $a0, 8
            move $t2, $a1; sc.q $t2, $a2, $a0; beqz $t2, 1b; {RETURN}"
        )
    };
    let reordering = Options::new().cpu(Cpu::LA664.without(Feature::LdSeqSa));
    for too_weak in ["nop", "dbar 0x12", "dbar 0x18"] {
        expect_with(reordering, "error unordered-halves", &swap(too_weak));
    }
    for enough in ["dbar 0", "dbar 0x14", "dbar 0x15", "dbar 0x700"] {
        expect_with(reordering, "", &swap(enough));
    }
    expect("warning unordered-halves", &swap("nop"));
    expect_with(Options::new().cpu(Cpu::LA664), "", &swap("nop"));
}

#[test]
fn halves_that_may_only_be_spilled() {
    let spill =
        |base, end| cas("dbar 0x14", &format!("st.d $t0, {base}, 0; st.d $t1, {base}, 8; {end}"));
    for base in ["$fp", "$a5"] {
        expect("warning torn-read", &spill(base, "addi.d $sp, $sp, 32; ret"));
        expect("error torn-read", &spill(base, "ret"));
    }
    expect("error torn-read", &cas("dbar 0x14", &format!("addi.d $sp, $sp, 32; {RETURN}")));
}

#[test]
fn halves_that_may_only_be_left_over() {
    let leave = |low: &str, high: &str, end: &str| {
        format!(
            "1: ll.d {low}, $a6, 0; dbar 0x700; ld.d {high}, $a6, 8; bne {low}, $a2, 2f
            bne {high}, $a3, 2f; move $t2, $a4; sc.q $t2, $a5, $a6; beqz $t2, 1b
            2: dbar 0x14; {end}; ret"
        )
    };
    expect("warning torn-read", &leave("$a0", "$a1", "nop"));
    expect("warning torn-read", &leave("$t0", "$a1", "move $a0, $t0"));
    expect("error torn-read", &leave("$a0", "$t1", "move $a1, $t1"));
}

#[test]
fn halves_that_leave_the_general_registers() {
    let store = |high| {
        let pack = format!("vinsgr2vr.d $vr0, $t0, 0; vinsgr2vr.d $vr0, {high}, 1");
        cas("dbar 0x14", &format!("{pack}; vst $vr0, $a5, 0; ret"))
    };
    expect("warning torn-read", &store("$t1"));
    expect("", &store("$a2"));
    expect(
        "warning torn-read",
        &cas("dbar 0x14", "movgr2fr.d $fa0, $t0; movgr2fr.d $fa1, $t1; ret"),
    );
}

#[test]
fn a_half_at_a_constant_index() {
    let add = |index, load| {
        format!(
            "li.w $t4, {index}; 1: ll.d $t0, $a0, 0; {load}; sc.q $t0, $t1, $a0; beqz $t0, 1b; ret"
        )
    };
    for load in
        ["ldx.d $t1, $a0, $t4", "ldx.d $t1, $t4, $a0", "add.d $t1, $a0, $t4; ld.d $t1, $t1, 0"]
    {
        expect("warning unordered-halves, warning load-writes", &add(8, load));
        expect("warning access-between-ll-sc", &add(16, load));
    }
    expect("warning access-between-ll-sc", &add(8, "ldgt.d $t1, $a0, $t4"));
    expect("warning load-writes", &add(8, "dbar 0x700; ldx.d $t1, $a0, $t4"));
    let indexed = cas("dbar 0x14", RETURN).replace("ld.d $t1, $a0, 8", "ldx.d $t1, $a0, $t4");
    expect("error torn-read", &format!("li.w $t4, 8; {indexed}"));
}

#[test]
fn a_half_from_before_the_ll() {
    let update = |offset, between| {
        format!(
            "1: ld.d $t1, $a0, {offset}; ll.d $t0, $a0, 0; {between}
            sc.q $t0, $t1, $a0; beqz $t0, 1b; ret"
        )
    };
    expect("warning stale-half", &update(8, "addi.d $t0, $t0, 1"));
    expect("warning stale-half", &update(8, "xor $t1, $t1, $a1"));
    expect("", &update(16, "nop"));
    expect("", &update(8, "move $t1, $a1"));
    expect("", &update(8, "dbar 0x700; ld.d $t2, $a0, 8; bne $t2, $t1, 1b"));
}
