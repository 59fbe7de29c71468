//! The build refuses bad tables, and says where and why.

use crate::parse::{self, File};
use crate::validate;

const FIELDS: &str = "rd gpr 4:0\nrj gpr 9:5\nrj.mask gpr 9:5 min=2\nui5 unsigned 9:5\n";
const ROW: &str = "a 00000400/fffffc00 rd:w,rj:r - - -";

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
    let rows = "# A comment\r\n\r\nb 00000800/fffffc00 rd:rw,ui5 lsx,lbt load:4 B # and another";
    assert_eq!(check(FIELDS, "A B*", &format!("{ROW}\n{rows}")), Ok(()));
}

#[test]
fn bad_rows_are_refused() {
    for (row, reason) in [
        ("b 00000400/fffffc00 rd:w,ui5 - - -", "overlaps `a` (rows:1): 0x00000400 matches both"),
        ("b 00000421/ffffffff - - - -", "0x00000421 matches both"),
        ("b 00000800/fffffc00 rd:w - - -", "0x000003e0 are neither fixed nor in an operand"),
        ("b 00000800/fffffc01 rd:w,rj:r - - -", "0x00000001 are claimed twice"),
        ("b 00000800/fffffc00 rd:w,rj:r,ui5 - - -", "0x000003e0 are claimed twice"),
        ("b 00000801/fffffc00 rd:w,rj:r - - -", "0x00000001 are set outside the mask"),
        ("a 00000800/ffffffff - - - -", "has a row already"),
        ("b 00000800/ffffffff - - - B", "`B` is not in the list of Go names"),
        ("b 00000800/ffffffff - - -", "expected 6 columns, found 5"),
        ("b 00000800 - - - -", "expected BITS/MASK"),
        ("b 00000800/ffffffe0 rx:w - - -", "unknown field `rx`"),
        ("b 00000800/ffffffe0 rd - - -", "needs a role"),
        ("b 00000800/ffffffe0 rd:x - - -", "`x` is none of r, w, rw"),
        ("b 00000800/fffffc1f ui5:r - - -", "cannot have a role"),
        ("b 00000800/ffffffff - avx - -", "`avx` is none of"),
        ("b 00000800/ffffffff - - load -", "`load` is none of"),
        ("b 00000800/ffffffff - - load:x -", "`x` is not a small number"),
    ] {
        assert_refused(check(FIELDS, "A", &format!("{ROW}\n{row}")), "rows:2: ", reason);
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
    let with = |bits| format!("a 0/fffffc00 rd:w,rj.mask:r - - -\nb {bits}/ffffffe0 rd:w - - -");
    assert_eq!(check(FIELDS, "", &with("20")), Ok(()));
    assert_refused(check(FIELDS, "", &with("40")), "rows:2: ", "overlaps");
}
