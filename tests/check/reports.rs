//! `--allow` and `--format sarif`, which `audit` has too.

use std::fs;

use loongasm::check::Options;
use serde_json::{Value, json};

use crate::common::{Folder, LOONGASM, repo};
use crate::{ADD, outcome_of};

#[test]
fn allowing_one_rule_hides_no_other() {
    let load =
        "define i64 @f(ptr %p) { %v = load atomic i64, ptr %p seq_cst, align 8 \n ret i64 %v }";
    let narrow = "define zeroext i8 @f(ptr %p, i8 %v) { %old = atomicrmw add ptr %p, i8 %v seq_cst \n ret i8 %old }";
    for (code, spec, rules, expected) in [
        ("amor_db.d $t0, $zero, $a0", load, "load-writes", "ok"),
        ("amor.d $t0, $zero, $a0", load, "load-writes", "missing-acquire"),
        ("amadd_db.d $t0, $a1, $a0; move $s0, $zero", ADD, "callee-saved", "ok"),
        ("amxor_db.d $t0, $a1, $a0; move $s0, $zero", ADD, "callee-saved", "wrong-memory"),
        ("amxor_db.d $t0, $a1, $a0", ADD, "wrong-memory", "unsupported"),
        ("amadd_db.b $t0, $a1, $a0", narrow, "missing-feature", "wrong-extension"),
        ("amadd_db.b $t0, $a1, $a0", narrow, "missing-feature,wrong-extension", "ok"),
    ] {
        let outcome = outcome_of(
            &format!("f: {code}; move $a0, $t0; ret"),
            spec,
            &format!("--allow {rules}"),
        );
        assert_eq!(outcome, expected, "{code} with {rules}");
    }
}

#[test]
fn each_rule_in_the_docs_can_be_allowed() {
    let mut count = 0;
    for page in ["docs/check.md", "docs/audit.md"] {
        let page = fs::read_to_string(repo(page)).unwrap();
        let section = page.split("\n## ").find(|section| section.starts_with("Rules")).unwrap();
        for cell in section.lines().filter_map(|row| row.strip_prefix("| `")?.split(" |").next()) {
            for rule in cell.split(", ") {
                assert!(Options::new().allow(rule.trim_matches('`')).is_ok(), "{rule}");
                count += 1;
            }
        }
    }
    assert!(count > 25 && Options::new().allow("no-such-rule").is_err());
}

/// The names are those of SARIF 2.1.0, sections 3.14, 3.20, 3.27 and 3.29.
#[test]
fn sarif_has_each_finding_and_says_what_was_not_judged() {
    let folder = Folder::new();
    folder.write("a b.s", ".globl f; f: nop; amadd.d $t0, $a1, $a0; move $a0, $t0; ret");
    folder.write("spec.ll", format!("{ADD}\n{}", ADD.replace("@f", "@missing")));
    folder.run(&[LOONGASM, "as", "a b.s", "-o", "a b.o"]);
    let run = |arguments: &[&str]| {
        let output =
            folder.attempt(&[&[LOONGASM], arguments, &["a b.o", "--format=sarif"]].concat(), "");
        let log: Value = serde_json::from_slice(&output.stdout).unwrap();
        assert_eq!(log["version"], "2.1.0");
        log["runs"][0].clone()
    };
    let location = json!({
        "physicalLocation": { "artifactLocation": { "uri": "a%20b.o" }, "address": { "absoluteAddress": 4 } },
        "logicalLocations": [{ "name": "f", "kind": "function" }],
    });
    for (arguments, is_whole) in [(&["audit"][..], true), (&["check", "--spec=spec.ll"], false)] {
        let log = run(arguments);
        let first = &log["results"][0];
        assert_eq!(
            [&first["ruleId"], &first["level"], &first["locations"][0]],
            [&json!("erratum"), &json!("warning"), &location]
        );
        assert_eq!(log["tool"]["driver"]["rules"][0]["id"], "erratum");
        assert_eq!(log["invocations"][0]["executionSuccessful"], is_whole);
    }
    assert_eq!(run(&["audit", "--allow=erratum"])["results"], json!([]));
}
