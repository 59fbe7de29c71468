//! The build refuses bad tables, and says where and why.

use crate::parse::{self, File};
use crate::validate;

const FIELDS: &str = "rd gpr 4:0\nrj gpr 9:5\nrj.mask gpr 9:5 min=2\nui5 unsigned 9:5\n";
const HEADING: &str = "mnemonic isa bits/mask operands feature memory Go";
const ROW: &str = "a la64 00000400/fffffc00 rd:w,rj:r - - -";

fn check(fields: &str, go_names: &str, rows: &str) -> Result<(), String> {
    let file = |name: &str, text: &str| File { name: name.into(), text: text.into() };
    let rows = [file("rows", rows)];
    validate::table(&parse::table(&file("fields", fields), &file("go", go_names), &rows)?)
}

#[track_caller]
fn assert_refused(outcome: Result<(), String>, place: &str, reason: &str) {
    let error = outcome.expect_err(reason);
    assert!(error.starts_with(place) && error.contains(reason), "{error}");
}

#[test]
fn a_good_table_passes() {
    let rows =
        "# A comment\r\n\r\nb la32r 00000800/fffffc00 rd:rw,ui5 lsx,lbt dbar B # and another";
    assert_eq!(check(FIELDS, "A B*", &format!("{HEADING}\n{ROW}\n{rows}")), Ok(()));
}

#[test]
fn bad_rows_are_refused() {
    for (row, reason) in [
        (
            "b la64 00000400/fffffc00 rd:w,ui5 - - -",
            "overlaps `a` (rows:2): 0x00000400 matches both",
        ),
        ("b la64 00000421/ffffffff - - - -", "0x00000421 matches both"),
        ("b la64 00000800/fffffc00 rd:w - - -", "0x000003e0 are neither fixed nor in an operand"),
        ("b la64 00000800/fffffc01 rd:w,rj:r - - -", "0x00000001 are claimed twice"),
        ("b la64 00000800/fffffc00 rd:w,rj:r,ui5 - - -", "0x000003e0 are claimed twice"),
        ("b la64 00000801/fffffc00 rd:w,rj:r - - -", "0x00000001 are set outside the mask"),
        ("a la64 00000800/ffffffff - - - -", "has a row already"),
        ("b la64 00000800/ffffffff - - - B", "`B` is not in the list of Go names"),
        ("b la64 00000800/ffffffff - - -", "expected 7 columns, found 6"),
        ("b la64 00000800 - - - -", "expected BITS/MASK"),
        ("b la64 00000800/ffffffe0 rx:w - - -", "unknown field `rx`"),
        ("b la64 00000800/ffffffe0 rd - - -", "needs a role"),
        ("b la64 00000800/ffffffe0 rd:x - - -", "`x` is none of r, w, rw"),
        ("b la64 00000800/fffffc1f ui5:r - - -", "cannot have a role"),
        ("b la64 00000800/ffffffff - avx - -", "`avx` is none of"),
        ("b la64 00000800/ffffffff - - load -", "`load` is none of"),
        ("b la64 00000800/ffffffff - - load:x -", "`x` is not a small number"),
    ] {
        assert_refused(check(FIELDS, "A", &format!("{HEADING}\n{ROW}\n{row}")), "rows:3: ", reason);
    }
}

#[test]
fn bad_headings_are_refused() {
    for (line, reason) in [
        (ROW, "expected a heading"),
        ("mnemonic colour", "`colour` is none of"),
        ("mnemonic isa isa", "has `isa` twice"),
    ] {
        assert_refused(check(FIELDS, "", line), "rows:1: ", reason);
    }
}

#[test]
fn a_bad_account_of_what_a_row_does_is_refused() {
    for (columns, cells, reason) in [
        ("", "", "`-` is none of la32r, la32s, la64"),
        ("isa implicit", "la64 ra", "needs a role"),
        ("isa implicit", "la64 sp:w", "`sp` is none of"),
        ("isa operation", "la64 integer:", "expected NAME or GROUP:NAME"),
        ("isa types", "la64 i32,u7", "not `u7`"),
        ("isa condition", "la64 le", "`le` is none of"),
        ("isa flow", "la64 jump", "needs a label"),
        ("isa memory", "la64 load:4", "has an address if, and only if"),
        ("isa address", "la64 rj", "has an address if, and only if"),
        ("isa memory address", "la64 load:4 rj+rk", "an operand that the row lacks"),
        ("isa memory address", "la64 load:4 rj+imm", "an operand that the row lacks"),
    ] {
        let rows = format!("mnemonic bits/mask operands {columns}\na 0/fffffc00 rd:w,rj:r {cells}");
        assert_refused(check(FIELDS, "", &rows), "rows:2: ", reason);
    }
}

#[test]
fn bad_fields_are_refused() {
    for (field, reason) in [
        ("x gpr", "expected a name, a kind and bits"),
        ("x float 4:0", "`float` is none of"),
        ("x gpr 4", "expected MSB:LSB"),
        ("x gpr 0:4", "not a range of bits"),
        ("x signed 32:28", "not a range of bits"),
        ("x signed 1:0,3:2,5:4", "at most two parts"),
        ("x signed 4:0 scale=3", "unknown option `scale=3`"),
    ] {
        assert_refused(check(field, "", ""), "fields:1: ", reason);
    }
}

#[test]
fn a_go_name_is_listed_once() {
    assert_refused(check("", "A B\nA*", ""), "", "`A` is listed twice");
}

/// As `csrrd` and `csrwr` do with `csrxchg`.
#[test]
fn other_rows_may_use_the_registers_that_a_field_excludes() {
    let with = |bits| {
        format!(
            "{HEADING}\na la64 0/fffffc00 rd:w,rj.mask:r - - -\nb la64 {bits}/ffffffe0 rd:w - - -"
        )
    };
    assert_eq!(check(FIELDS, "", &with("20")), Ok(()));
    assert_refused(check(FIELDS, "", &with("40")), "rows:3: ", "overlaps");
}
