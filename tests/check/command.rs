//! `loongasm check`, on the known faulty sequences.

use std::fs;

use serde_json::json;

use crate::common::{Folder, LOONGASM, repo, text};
use crate::{check_json, column};

/// The rule that each bad file must break.
const CASES: [(&str, &str); 14] = [
    ("am-no-db-erratum", "erratum"),
    ("am-reg-overlap", "register-overlap"),
    ("am-result-not-zext", "wrong-extension"),
    ("cas-expected-not-sext", "wrong-memory"),
    ("cas-fail-no-acquire", "missing-acquire"),
    ("cas128-torn-on-failure", "torn-read"),
    ("load128-writes", "load-writes"),
    ("relaxed-load-corr", "same-address-order"),
    ("sc-no-retry", "not-atomic"),
    ("sc-operand-clobbered", "not-atomic"),
    ("scq-high-unordered", "unordered-halves"),
    ("storeload-missing", "missing-store-load"),
    ("subword-carry", "neighbour-changed"),
    ("wrong-dbar-hint", "missing-release"),
];

/// A folder with a case's files as `f.ll`, `bad.s` and `good.s`.
fn folder_with(case: &str) -> Folder {
    let folder = Folder::new();
    for (suffix, name) in [("ll", "f.ll"), ("bad.s", "bad.s"), ("good.s", "good.s")] {
        fs::copy(repo(&format!("tests/data/sequences/{case}.{suffix}")), folder.path(name))
            .unwrap();
    }
    folder
}

fn attempt(folder: &Folder, arguments: &str, input: &[u8]) -> (i32, String) {
    let output =
        folder.attempt(&[vec![LOONGASM, "check"], arguments.split(' ').collect()].concat(), input);
    (output.status.code().unwrap(), text(&output.stdout) + &text(&output.stderr))
}

#[test]
fn each_known_fault_is_found_and_its_repair_passes() {
    for (case, rule) in CASES {
        let folder = folder_with(case);
        let spec = text(&folder.read("f.ll"));
        let header = |key: &str| spec.lines().find_map(|line| line.strip_prefix(key)).unwrap();
        let options = header("; options: ");
        let severity = header("; bad gives: ");
        let (status, json) = check_json(&folder, &format!("{options} bad.s --spec f.ll"));
        let found = ["rule", "severity"].map(|key| column(&json["findings"], key));
        assert_eq!(found, [[rule], [severity]], "{case}");
        let verdict = if severity == "error" { (1, vec!["faulty"]) } else { (0, vec!["ok"]) };
        assert_eq!((status, column(&json["functions"], "verdict")), verdict, "{case}");
        let clean = json!({"findings": [], "functions": [{"name": "f", "verdict": "ok"}]});
        assert_eq!(
            check_json(&folder, &format!("{options} good.s --spec f.ll")),
            (0, clean),
            "{case}"
        );
    }
}

#[test]
fn json_has_the_place_of_a_finding() {
    let (_, json) = check_json(&folder_with("wrong-dbar-hint"), "bad.s --spec f.ll");
    let place = ["file", "symbol", "address", "mnemonic"].map(|key| &json["findings"][0][key]);
    assert_eq!(place, [&json!("bad.s"), &json!("f"), &json!(4), &json!("st.d")]);
}

#[test]
fn options_change_the_verdict() {
    let rules = |case, options: &str| {
        let (status, json) = check_json(&folder_with(case), &format!("{options} --spec f.ll"));
        (status, column(&json["findings"], "rule").join(" "))
    };
    assert_eq!(rules("am-no-db-erratum", "bad.s --deny-warnings"), (1, "erratum".into()));
    assert_eq!(rules("am-no-db-erratum", "bad.s --no-erratum-workaround"), (0, "".into()));
    assert_eq!(rules("relaxed-load-corr", "bad.s --cpu la664"), (0, "".into()));
    assert_eq!(rules("scq-high-unordered", "bad.s --cpu la664"), (0, "".into()));
    assert_eq!(rules("am-result-not-zext", "good.s"), (1, "missing-feature".into()));
    assert_eq!(rules("am-result-not-zext", "good.s --features +lam-bh"), (0, "".into()));
}

#[test]
fn the_specification_names_the_cpu_unless_an_option_does() {
    let folder = folder_with("am-result-not-zext");
    folder.write("f.ll", text(&folder.read("f.ll")).replace(") {", r#") "target-cpu"="la664" {"#));
    assert_eq!(check_json(&folder, "good.s --spec f.ll").0, 0);
    assert_eq!(check_json(&folder, "good.s --spec f.ll --cpu la464").0, 1);
}

#[test]
fn a_path_that_is_not_judged_counts_as_a_warning() {
    let folder = folder_with("relaxed-load-corr");
    let code = b"f: bnez $sp, 1f; break 0; 1: ld.d $a0, $a0, 0; dbar 0; ret";
    let statuses = ["- --spec f.ll", "- --spec f.ll --deny-warnings"]
        .map(|arguments| attempt(&folder, arguments, code).0);
    assert_eq!(statuses, [0, 1]);
}

#[test]
fn either_file_may_be_standard_input() {
    let folder = folder_with("sc-no-retry");
    folder.run(&[LOONGASM, "as", "good.s", "-o", "good.o"]);
    for (arguments, input) in
        [("- --spec f.ll", "good.s"), ("- --spec f.ll", "good.o"), ("good.o --spec -", "f.ll")]
    {
        let (status, report) = attempt(&folder, arguments, &folder.read(input));
        assert!(status == 0 && report.starts_with("1 function: 1 ok"), "{report}");
    }
}

#[test]
fn bad_input_is_refused() {
    let folder = folder_with("sc-no-retry");
    folder.run(&[LOONGASM, "as", "good.s", "-o", "good.o"]);
    for (arguments, input, complaint) in [
        ("- --spec f.ll", &folder.read("good.o")[..100], "truncated"),
        ("- --spec f.ll", b"f: frob $a0", "unknown mnemonic `frob`"),
        ("- --spec f.ll", b"g: ret", "f: unsupported: the file defines no such symbol"),
        ("good.s --spec -", b"define oops", "<stdin>:1:8"),
        ("good.s --spec -", b"declare void @f()", "defines no function"),
        ("good.s --spec missing.ll", b"", "cannot read missing.ll"),
    ] {
        let (status, report) = attempt(&folder, arguments, input);
        assert!(status == 1 && report.contains(complaint), "{arguments}: {report}");
    }
    assert_eq!([attempt(&folder, "good.s", b"").0, attempt(&folder, "- --spec -", b"").0], [2, 2]);
}
