//! Loops that wait between attempts, and loops that never end.

use loongasm::check::Verdict;

use crate::common::{Folder, GCC};
use crate::rules::{assert_rules, report, rmw};
use crate::{check_json, column};

/// An addition that runs `wait` after each failed `sc`. `$t3` starts as 1.
fn backing_off(wait: &str) -> String {
    format!(
        "li.w $t3, 1; 1: ll.d $t0, $a0, 0; add.d $t1, $t0, $a1; sc.d $t1, $a0, 0; bnez $t1, 9f
         {wait}; b 1b; 9: move $a0, $t0"
    )
}

#[track_caller]
fn assert_waits(rows: &[(&str, &str)]) {
    for (wait, rules) in rows {
        assert_rules(&rmw("add", "i64", "seq_cst"), &[(&backing_off(wait), rules)]);
    }
}

#[test]
#[rustfmt::skip]
fn a_wait_of_any_length_is_fine() {
    assert_waits(&[
        ("li.w $t4, 1000; 2: addi.d $t4, $t4, -1; bnez $t4, 2b", ""),
        ("li.w $t4, 100000000; li.w $t5, 0; 2: ibar 0; addi.w $t5, $t5, 1; blt $t5, $t4, 2b", ""),
        // It wraps around once.
        ("li.w $t4, 0; 2: addi.w $t4, $t4, -1; bnez $t4, 2b", ""),
        // Exponential, without a cap and with one.
        ("move $t4, $t3; 2: addi.d $t4, $t4, -1; bnez $t4, 2b; slli.d $t3, $t3, 1", ""),
        ("move $t4, $t3; 2: dbar 0; addi.w $t4, $t4, -1; bgtz $t4, 2b; srli.d $t4, $t3, 20; bnez $t4, 1b; slli.d $t3, $t3, 1", ""),
        ("li.w $t5, 20; 3: li.w $t4, 50000; 2: addi.d $t4, $t4, -1; bnez $t4, 2b; addi.d $t5, $t5, -1; bnez $t5, 3b", ""),
        // By the clock, and for a time that the clock chooses.
        ("rdtime.d $t4, $zero; li.w $t5, 1000000; add.d $t4, $t4, $t5; 2: rdtime.d $t5, $zero; bltu $t5, $t4, 2b", ""),
        ("rdtimel.w $t4, $zero; li.w $t6, 1000000; 2: rdtimel.w $t5, $zero; sub.w $t5, $t5, $t4; bltu $t5, $t6, 2b", ""),
        ("rdtime.d $t4, $t5; andi $t4, $t4, 1023; 2: addi.d $t4, $t4, -1; bgez $t4, 2b", ""),
        // It polls the location meanwhile.
        ("li.w $t4, 5000; 2: ld.d $t5, $a0, 0; addi.d $t4, $t4, -1; bnez $t4, 2b", ""),
        // No iteration of this one can be skipped.
        ("li.w $t4, -1; 2: srli.d $t4, $t4, 1; bnez $t4, 2b", ""),
    ]);
}

#[test]
#[rustfmt::skip]
fn a_loop_without_an_end_is_found() {
    assert_waits(&[
        ("2: b 2b", "no-progress"),
        ("2: addi.d $t4, $t4, 1; b 2b", "no-progress"),
        ("li.w $t4, 1001; 2: addi.d $t4, $t4, -2; bnez $t4, 2b", "no-progress"),
        ("li.w $t4, 1001; 2: addi.w $t4, $t4, -2; bnez $t4, 2b", "no-progress"),
        ("li.w $t4, 0; 2: addi.d $t4, $t4, -1; bnez $t4, 2b", "no-progress"),
        ("3: li.w $t4, 100; 2: addi.d $t4, $t4, -1; bnez $t4, 2b; b 3b", "no-progress"),
        // The clock can pass the deadline between two reads.
        ("rdtime.d $t4, $zero; addi.d $t4, $t4, 1000; 2: rdtime.d $t5, $zero; bne $t5, $t4, 2b", "no-progress"),
        ("2: ld.d $t4, $a0, 0; beq $t4, $t0, 2b", "no-progress"),
    ]);
    let always_again = backing_off("li.w $t4, 1000; 2: addi.d $t4, $t4, -1; bnez $t4, 2b")
        .replace("sc.d $t1, $a0, 0; bnez $t1, 9f", "addi.d $t3, $t3, 1");
    assert_rules(&rmw("add", "i64", "seq_cst"), &[(&always_again, "no-progress")]);
}

#[test]
#[rustfmt::skip]
fn a_wait_hides_no_fault() {
    assert_waits(&[
        // It gives up after 50 attempts, and after a time.
        ("li.w $t4, 100000; 2: addi.d $t4, $t4, -1; bnez $t4, 2b; addi.d $t3, $t3, 1; sltui $t4, $t3, 50; beqz $t4, 9f", "not-atomic"),
        ("rdtime.d $t4, $zero; beqz $t3, 2f; move $t5, $t4; li.w $t3, 0; 2: sub.d $t4, $t4, $t5; srli.d $t4, $t4, 24; bnez $t4, 9f", "not-atomic"),
        // One iteration in the middle spoils the operand.
        ("li.w $t4, 900000; li.w $t5, 12345; 2: bne $t4, $t5, 3f; addi.d $a1, $a1, 1; 3: addi.d $t4, $t4, -1; bnez $t4, 2b", "not-atomic"),
    ]);
}

/// The sums are those that the loops come to when every iteration is run.
#[test]
#[rustfmt::skip]
fn skipping_keeps_every_value() {
    for (code, sum) in [
        ("li.w $a0, 0; li.w $t0, 1000000; 1: addi.d $a0, $a0, 7; addi.d $t0, $t0, -1; bnez $t0, 1b", 7_000_000),
        ("li.w $a0, 0; li.w $t0, 5000000; 1: addi.w $a0, $a0, 2000; addi.d $t0, $t0, -1; bnez $t0, 1b", i64::from(10_000_000_000_i64 as i32)),
        ("li.w $a0, 0; li.w $t0, 1000; 1: add.d $a0, $a0, $t0; addi.d $t0, $t0, -1; bnez $t0, 1b", 500_500),
        ("li.w $a0, 0; li.w $t0, -500; li.w $t1, 700; 1: sltui $t2, $t0, 300; add.d $a0, $a0, $t2; addi.d $t0, $t0, 1; blt $t0, $t1, 1b", 300),
        ("li.w $a0, 0; li.w $t0, 1000; 1: srli.d $t2, $t0, 9; add.d $a0, $a0, $t2; addi.d $t0, $t0, -1; bnez $t0, 1b", 489),
        ("li.w $a0, 0; li.w $t0, -500; li.w $t1, 700; li.w $t3, 5; 1: slti $t2, $t0, 0; maskeqz $t2, $t3, $t2; add.d $a0, $a0, $t2; addi.d $t0, $t0, 1; blt $t0, $t1, 1b", 2500),
    ] {
        assert_rules(&format!("define i64 @f() {{ ret i64 {sum} }}"), &[(code, "")]);
    }
}

#[test]
fn a_long_loop_that_cannot_be_skipped_is_no_pass_and_no_fault() {
    let code =
        backing_off("li.w $t4, 10000000; 2: addi.d $t4, $t4, -1; srli.d $t5, $t4, 1; bnez $t5, 2b");
    assert_eq!(report(&rmw("add", "i64", "seq_cst"), &code).verdict(), Verdict::Unsupported);
}

const BACK_OFFS: &str = r#"
    static __attribute__((noinline)) void relax(void) { __asm__ volatile("nop"); }
    static inline unsigned long now(void) { unsigned long t; __asm__ volatile("rdtime.d %0, $zero" : "=r"(t)); return t; }
    #define ADD(name, wait) long name(long *p, long v) { \
        long old = __atomic_load_n(p, __ATOMIC_RELAXED); \
        for (unsigned delay = 1; !__atomic_compare_exchange_n(p, &old, old + v, 1, __ATOMIC_SEQ_CST, __ATOMIC_RELAXED); delay *= 2) { wait; } \
        return old; }
    ADD(counted, for (volatile int i = 0; i < 100000; i++))
    ADD(exponential, for (unsigned i = 0; i < delay; i++) relax())
    ADD(timed, unsigned long start = now(); while (now() - start < 1000000))
"#;

#[test]
#[ignore = "needs the oracles"]
fn compiled_back_offs_are_fine() {
    let folder = Folder::new();
    folder.write("f.c", BACK_OFFS);
    let spec = rmw("add", "i64", "seq_cst").replace('|', "\n") + "\n";
    let names = ["@counted", "@exponential", "@timed"];
    folder.write("spec.ll", names.map(|name| spec.replace("@f", name)).concat());
    for compiler in [GCC, "clang --target=loongarch64-linux-gnu"] {
        for flags in ["-O0", "-O2 -march=la664"] {
            folder.sh(&format!("{compiler} {flags} -c f.c -o f.o"));
            let (_, json) = check_json(&folder, "--cpu la664 f.o --spec spec.ll");
            let verdicts = column(&json["functions"], "verdict");
            assert_eq!(verdicts, ["ok"; 3], "{compiler} {flags}: {json:#}");
        }
    }
}

#[test]
#[rustfmt::skip]
fn a_back_off_is_followed_through_hours_of_contention() {
    let doubling = "move $t4, $t3; 2: addi.d $t4, $t4, -1; bnez $t4, 2b; slli.d $t3, $t3, 1";
    assert_waits(&[
        (doubling, ""),
        (&format!("{doubling}; srli.d $t4, $t3, 40; bnez $t4, 9f"), "not-atomic"),
    ]);
}

#[test]
fn a_reservation_does_not_outlast_a_long_wait() {
    let code = "1: ll.d $t0, $a0, 0; li.w $t4, 1000000000; 2: addi.d $t4, $t4, -1; bnez $t4, 2b
        add.d $t1, $t0, $a1; sc.d $t1, $a0, 0; beqz $t1, 1b; move $a0, $t0";
    assert_rules(&rmw("add", "i64", "seq_cst"), &[(code, "no-progress")]);
}
