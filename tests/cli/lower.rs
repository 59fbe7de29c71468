use crate::{assert_has, piped, run};

const ADD: &str = "atomicrmw add i8 seq_cst";

#[test]
fn the_cpu_and_its_features_choose_the_sequence() {
    assert_has(&run(&["lower", ADD]).success(), "ll.w");
    assert_has(&run(&["lower", "--cpu=la664", ADD]).success(), "amadd_db.b");
    assert_has(&run(&["lower", "--features=+lam-bh", ADD]).success(), "amadd_db.b");
}

#[test]
fn the_erratum_workaround_can_be_turned_off() {
    let relaxed = "atomicrmw add i32 monotonic";
    assert_has(&run(&["lower", relaxed]).success(), "amadd_db.w");
    assert_has(&run(&["lower", "--no-erratum-workaround", relaxed]).success(), "amadd.w");
}

#[test]
fn the_operation_needs_no_quotes() {
    let unquoted = run(&["lower", "atomicrmw", "add", "i8", "seq_cst"]).success();
    assert_eq!(unquoted, run(&["lower", ADD]).success());
}

#[test]
fn a_straight_sequence_can_be_piped_to_encode() {
    let listing = run(&["lower", "fence acquire"]).success();
    assert_eq!(piped(&["encode"], listing).success().trim(), "0x38720014");
}

#[test]
fn impossible_operations_are_refused() {
    for (operation, part) in [
        ("load i32 release", "release"),
        ("atomicrmw mul i32 seq_cst", "mul"),
        ("atomicrmw add i7 seq_cst", "i7"),
        ("atomicrmw add i32", "`seq_cst`"),
        ("cmpxchg i128 seq_cst seq_cst", "scq"),
    ] {
        assert_has(&run(&["lower", operation]).refusal(), part);
    }
}
