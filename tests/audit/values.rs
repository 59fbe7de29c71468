//! The rules about what a sequence stores and compares, and the analyses that they rest on.

use loongasm::check::Options;

use crate::common::{Folder, GCC};
use crate::{assemble, expect, function, verdict};

#[test]
fn a_retry_must_not_store_the_flag() {
    let swap = |before: &str, inside: &str| {
        format!(
            "{before}; 1: ll.d $t0, $a0, 0; {inside}; sc.d $t1, $a0, 0; beqz $t1, 1b; move $a0, $t0; ret"
        )
    };
    expect("error sc-stores-flag", &swap("move $t1, $a1", "nop"));
    expect("error sc-stores-flag", &swap("move $t1, $a1", "add.d $t1, $t1, $t0"));
    expect("error sc-stores-flag", &swap("move $t1, $a1", "or $t2, $t0, $t1; move $t1, $t2"));
    expect("", &swap("nop", "move $t1, $a1"));
    // A failure leaves what was there.
    expect("", &swap("move $t1, $zero", "nop"));
    expect(
        "error sc-stores-flag",
        "1: ll.w $t0, $a0, 0; bne $t0, $a1, 2f; sc.w $a2, $a0, 0; beqz $a2, 1b; 2: dbar 0; ret",
    );
}

#[test]
fn both_sides_of_a_comparison_must_be_extended_alike() {
    let linked = |before: &str| {
        format!(
            "{before}; 1: ll.w $t0, $a0, 0; bne $t0, $a1, 2f; move $t1, $a2; sc.w $t1, $a0, 0; beqz $t1, 1b; 2: dbar 0; ret"
        )
    };
    for before in [
        "bstrpick.d $a1, $a1, 31, 0",
        "ld.wu $a1, $a1, 0",
        "slli.d $a1, $a1, 32; srli.d $a1, $a1, 32",
    ] {
        expect("warning unextended-comparison", &linked(before));
    }
    expect("error unextended-comparison", &linked("li.d $a1, 0x80000000"));
    for before in [
        "nop",
        "addi.w $a1, $a1, 0",
        "ld.w $a1, $a1, 0",
        "ld.hu $a1, $a1, 0",
        "li.w $a1, -1",
        "bstrpick.d $a1, $a1, 30, 0",
    ] {
        expect("", &linked(before));
    }
    let swapped = |before: &str, after: &str| {
        format!("{before}; move $t0, $a1; amcas_db.b $t0, $a2, $a0; {after}; ret")
    };
    let flag = "xor $t0, $t0, $a1; sltui $a0, $t0, 1";
    expect("warning unextended-comparison", &swapped("andi $a1, $a1, 0xff", flag));
    expect("", &swapped("ext.w.b $a1, $a1", flag));
    expect("", &swapped("andi $a1, $a1, 0xff", &format!("andi $t0, $t0, 0xff; {flag}")));
    expect("", &swapped("andi $a1, $a1, 0xff", "xor $t0, $t0, $a1; andi $a0, $t0, 0xff"));
}

#[test]
fn a_stored_value_must_come_from_the_reservation() {
    let add = |offset: u32, inside: &str| {
        format!(
            "1: ld.w $t0, $a0, {offset}; ll.w $t2, $a0, 0; {inside}; add.w $t1, $t0, $a1; sc.w $t1, $a0, 0; beqz $t1, 1b; 2: dbar 0; ret"
        )
    };
    expect("warning stale-value", &add(0, "nop"));
    expect("", &add(0, "bne $t2, $t0, 2f"));
    expect("", &add(4, "nop"));
}

#[test]
fn a_sum_in_a_part_of_a_word_must_be_masked() {
    let add = |round: &str, merge: &str| {
        format!(
            "slli.d $t2, $a0, 3; {round}; sll.w $a1, $a1, $t2; 1: ll.w $t0, $a0, 0; add.w $t1, $t0, $a1; {merge}; sc.w $t1, $a0, 0; beqz $t1, 1b; ret"
        )
    };
    for round in ["bstrins.d $a0, $zero, 1, 0", "addi.w $t3, $zero, -4; and $a0, $a0, $t3"] {
        expect("warning neighbour-changed", &add(round, "nop"));
        expect("", &add(round, "xor $t1, $t1, $t0; and $t1, $t1, $a2; xor $t1, $t1, $t0"));
    }
    expect("", &add("nop", "nop"));
}

#[test]
fn sixteen_bytes_through_libatomic_may_take_a_lock() {
    for call in [
        "bl __atomic_load_16",
        "call36 __atomic_fetch_add_16",
        "li.w $a0, 16; bl __atomic_compare_exchange",
    ] {
        expect("warning library-may-lock", &format!("{call}; ret"));
    }
    expect("", "bl __atomic_load_8; li.w $a0, 24; bl __atomic_load; ret");
}

#[test]
fn bases_that_are_known_to_be_equal_are_one_address() {
    let pair = |bases: &str| {
        format!(
            "{bases}; 1: ll.d $t0, $t2, 0; dbar 0x700; ld.d $t1, $t3, 8; addi.d $t1, $t1, 1; sc.q $t0, $t1, $t2; beqz $t0, 1b; ret"
        )
    };
    for bases in [
        "st.d $a0, $sp, 0; ld.d $t2, $sp, 0; move $t3, $a0",
        "ld.d $t2, $sp, 8; ld.d $t3, $sp, 8",
        "add.d $t2, $a0, $a1; add.d $t3, $a1, $a0",
        "alsl.d $t2, $a1, $a0, 4; alsl.d $t3, $a1, $a0, 4",
        "la.local $t2, cell; la.local $t3, cell",
        "la.global $t2, cell; la.global $t3, cell",
    ] {
        expect("", &pair(bases));
    }
    for bases in [
        "st.d $a0, $sp, 0; st.w $a1, $sp, 4; ld.d $t2, $sp, 0; move $t3, $a0",
        "la.local $t2, cell; la.local $t3, other",
        "ld.d $t2, $a0, 0; ld.d $t3, $a0, 0",
    ] {
        expect("warning access-between-ll-sc", &pair(bases));
    }
}

#[test]
fn a_path_goes_on_through_a_jump_table() {
    for (load, entry) in [
        ("ldx.d $t2, $t3, $t2", ".dword"),
        ("srli.d $t2, $t2, 1; ldx.w $t2, $t3, $t2; add.d $t2, $t2, $t3", ".word -9f +"),
    ] {
        let table = format!(".section .rodata; 9: {entry} 2b; {entry} 3b; .text")
            .replace("-9f + 2b", "2b - 9b")
            .replace("-9f + 3b", "3b - 9b");
        let body = |last: &str| {
            function(&format!("1: ll.d $t0, $a0, 0; li.w $t4, 1; bltu $t4, $a1, 4f; la.local $t3, 9f; slli.d $t2, $a1, 3; {load}; jr $t2
                2: addi.d $t0, $t0, 1; 3: {last} $t0, $a0, 0; beqz $t0, 1b; 4: dbar 0; ret; {table}"))
        };
        let options = Options::new().allow("access-between-ll-sc").unwrap();
        assert_eq!(verdict(&assemble(&body("sc.d")), options), "", "{entry}");
        assert_eq!(verdict(&assemble(&body("sc.w")), options), "error sc-mismatch", "{entry}");
    }
}

#[test]
#[ignore = "needs the oracles"]
fn a_call_of_libatomic_is_seen_through_the_plt() {
    let folder = Folder::new();
    folder
        .write("a.c", "__int128 get(__int128 *p) { return __atomic_load_n(p, __ATOMIC_SEQ_CST); }");
    folder.run(&[GCC, "-O2", "-shared", "-fPIC", "-s", "a.c", "-o", "a.so"]);
    assert_eq!(verdict(&folder.read("a.so"), Options::new()), "warning library-may-lock");
}
