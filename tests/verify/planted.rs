//! An encoder with one known bug at a time, over a pipe.

use std::fs;

use crate::common::{Folder, LOONGASM, repo, text};
use crate::{summary, verify};

const SOME: &str = "--mnemonic add.d,sub.d,slt*,addi.d,ld.d,amadd_db.w,amor_db.d,ll.w";

fn folder() -> Folder {
    let folder = Folder::new();
    fs::copy(repo("tests/data/planted.py"), folder.path("planted.py")).unwrap();
    folder
}

fn attempt(folder: &Folder, arguments: &str) -> (i32, String) {
    let output =
        folder.attempt(&[vec![LOONGASM, "verify"], arguments.split(' ').collect()].concat(), "");
    (output.status.code().unwrap(), text(&output.stdout) + &text(&output.stderr))
}

#[test]
#[ignore = "needs the oracles"]
fn a_correct_encoder_has_no_finding() {
    // All of the vectors, which is far more than the pipes hold.
    let (status, json) = verify(&folder(), "-- python3 planted.py none");
    assert_eq!((status, summary(&json["findings"])), (0, Vec::new()));
    assert_eq!(json["unsupported"].as_array().unwrap().len(), 2031 - 9);
    let (status, json) = verify(&folder(), &format!("{SOME} -- python3 planted.py expands"));
    assert!(status == 0 && json["equivalent"].as_u64() > Some(3), "{json:#}");
}

#[test]
#[ignore = "needs the oracles"]
fn each_bug_is_one_finding_with_its_simplest_case() {
    for (bug, finding) in [
        ("swapped-fields", "wrong-field: add.d [4,5,6], in 4"),
        ("dropped-top-bit", "wrong-field: slti [4,5,-1], in 3"),
        ("wrong-opcode-bit", "wrong-opcode: amadd_db.w [4,5,6], in 1"),
        ("no-range-check", "accepts-illegal: slti [4,5,2048], in 3"),
        ("no-overlap-check", "accepts-illegal: amadd_db.w [4,4,6], in 2"),
        ("two-high-registers", "wrong-field: add.d [4,"),
        ("expands-wrongly", "wrong-effect: ld.d [4,5,2048], in 1"),
        ("expands-too-little", "wrong-effect: ld.d [4,5,32768], in 1"),
        ("expands-into-rd", "wrong-effect: ld.d [4,4,4106], in 1"),
        ("expands-into-t8", "wrong-effect: ld.d [4,20,4106], in 1"),
        ("garbled", "bad-reply: slt [4,21,6], in 1"),
        ("crash", "crash: slt [4,21,6], in 1"),
        ("hang", "hang: slt [4,21,6], in 1"),
    ] {
        let timeout = if bug == "hang" { 2 } else { 60 };
        let (status, json) =
            verify(&folder(), &format!("{SOME} --timeout {timeout} -- python3 planted.py {bug}"));
        let findings = summary(&json["findings"]);
        assert!(
            status == 1 && findings.len() == 1 && findings[0].starts_with(finding),
            "{bug}: {findings:?}"
        );
        // The run went on to the instructions after the culprit.
        assert_eq!(json["unsupported"], serde_json::json!(["ll.w", "sltui"]), "{bug}");
    }
}

#[test]
#[ignore = "needs the oracles"]
fn one_bug_does_not_hide_another() {
    for (bugs, expected) in [
        (
            "short-rd short-rk",
            ["wrong-field: slt [4,5,16], in 1", "wrong-field: slt [16,5,6], in 1"],
        ),
        ("crash short-rk", ["crash: slt [4,21,6], in 1", "wrong-field: slt [4,5,16], in 1"]),
    ] {
        let (_, json) = verify(&folder(), &format!("--mnemonic slt -- python3 planted.py {bugs}"));
        let mut findings = summary(&json["findings"]);
        findings.sort_by_key(|finding| (finding.contains("[16"), finding.clone()));
        assert_eq!(findings, expected);
    }
}

#[test]
#[ignore = "needs the oracles"]
fn two_causes_in_one_instruction_are_two_findings_and_a_baseline_excuses_both() {
    for (mnemonic, bugs) in [
        ("ld.d", ["expands-low", "expands-to-store"]),
        ("ld.d", ["expands-low", "expands-high"]),
        ("ld.d", ["expands-low-and-wraps", "expands-to-store"]),
        ("ld.d", ["expands-low", "expands-into-t8"]),
        ("ld.d", ["dropped-top-bit", "dropped-bit-4"]),
        ("ld.d", ["refuses-negative", "refuses-base-21"]),
        ("slt", ["swapped-fields", "short-rd"]),
        ("slt", ["wrong-slt", "short-rk"]),
        ("slt", ["crash", "crash-on-r9"]),
        ("slt", ["crash", "asserts"]),
        ("slt", ["refuses-r21", "refuses-rd-3"]),
    ] {
        let folder = folder();
        let run = |options: &str, bugs: &str| {
            let encoder = format!("--timeout 60 -- python3 planted.py {bugs}");
            verify(&folder, &format!("--mnemonic {mnemonic} {options} {encoder}")).1
        };
        for bug in bugs {
            assert_eq!(summary(&run("", bug)["findings"]).len(), 1, "{bug}");
        }
        let findings = summary(&run("--write-baseline b", &bugs.join(" "))["findings"]);
        assert_eq!(findings.len(), 2, "{bugs:?}: {findings:?}");
        let json = run("--baseline b", &bugs.join(" "));
        let counts = ["findings", "known", "stale"].map(|key| json[key].as_array().unwrap().len());
        assert_eq!(counts, [0, 2, 0], "{bugs:?}");
    }
}

#[test]
#[ignore = "needs the oracles"]
fn a_driver_that_misbehaves_does_not_pass() {
    for (bug, complaint) in [
        ("banner", "more lines than it gets requests, such as `my encoder`"),
        ("bad-exit", "fails after its last reply: exit status: 3"),
        ("fills-up", "but only at the end of a run of many requests"),
        ("refuses-all", "nothing is verified"),
        ("lacks-high-rd", "warning[rejects-valid]: `add.d $r16, $r5, $r6`"),
    ] {
        let options = "--deny-warnings --mnemonic add.d,sub.d,slt,sltu";
        let (status, report) =
            attempt(&folder(), &format!("{options} -- python3 planted.py {bug}"));
        assert!(status == 1 && report.contains(complaint), "{bug}: {report}");
    }
}

#[test]
#[ignore = "needs the oracles"]
fn an_adapter_renames_reorders_and_scales() {
    let folder = folder();
    let findings = |adapter: &[u8]| {
        folder.write("a", adapter);
        let (_, json) = verify(&folder, "--mnemonic ll.w --adapter a -- python3 planted.py none");
        assert_eq!(json["unsupported"], serde_json::json!([]));
        summary(&json["findings"])
    };
    assert_eq!(findings(b"version 1\n* {NAME}\nll.? = rj si14/4 rd\n"), [""; 0]);
    assert_eq!(findings(b"version 1\n* {NAME}\n* -\nll.w = rj si14/4 rd\n"), [""; 0]);
    assert_eq!(findings(b"\xef\xbb\xbf# caf\xe9\r\nversion 1\r\nLL.W\tLL_W rj si14/4 rd"), [""; 0]);
    assert_eq!(
        findings(b"version 1\nll.w LL_W rd si14/4 rj"),
        ["wrong-field: ll.w [4,5,40], in 1"]
    );
}

#[test]
#[ignore = "needs the oracles"]
fn a_baseline_excuses_only_what_it_has() {
    let folder = folder();
    let run = |options: &str, bug: &str| {
        let (status, json) =
            verify(&folder, &format!("{SOME} {options} -- python3 planted.py {bug}"));
        (status, summary(&json["findings"]).len(), summary(&json["known"]).len())
    };
    assert_eq!(run("--write-baseline b", "dropped-top-bit"), (0, 1, 0));
    assert_eq!(run("--baseline b", "dropped-top-bit"), (0, 0, 1));
    assert_eq!(run("--baseline b", "no-range-check"), (1, 1, 0));
    folder.write("b", "version 1\nwrong-field si12 addi.d,slt? # not ld.d");
    assert_eq!(run("--baseline b", "dropped-top-bit"), (1, 1, 1));
    assert_eq!(run("--write-baseline b", "refuses-r21"), (0, 1, 0));
    assert_eq!(run("--baseline b --seed 9", "refuses-r21"), (0, 0, 1));
    assert_eq!(run("--baseline b", "refuses-all"), (1, 1, 0));
    folder.write("b", "version 1\nwrong-field rk,rj *");
    assert_eq!(run("--baseline b", "swapped-fields"), (0, 0, 1));
}

#[test]
fn a_baseline_notices_a_lost_instruction_and_a_mended_bug() {
    let folder = folder();
    let run = |options: &str, bug: &str| {
        verify(&folder, &format!("--mnemonic addi.d,slti {options} -- python3 planted.py {bug}"))
    };
    run("--write-baseline b", "dropped-top-bit");
    let (status, json) = run("--baseline b", "none");
    assert!(
        status == 0 && json["stale"][0].as_str().unwrap().starts_with("wrong-field si12"),
        "{json}"
    );
    folder.write("a", "version 1\nslti -");
    let (status, json) = run("--baseline b --adapter a", "dropped-top-bit");
    assert_eq!((status, &json["lost"]), (1, &serde_json::json!(["slti"])));

    let written = folder.read("b");
    folder.write("a", "version 1\n* -");
    assert_eq!((run("--write-baseline b --adapter a", "none").0, folder.read("b")), (1, written));
}

#[test]
fn bad_files_and_commands_are_refused() {
    let folder = Folder::new();
    for (option, contents, complaint) in [
        ("--adapter", "ll.w x", "must start with `version 1`"),
        ("--adapter", "version 2", "reads only version 1"),
        ("--adapter", "version 1\nll.q x", "did you mean `ll.w`"),
        ("--adapter", "version 1\nll.w x rd rj", "`si14` is left out"),
        ("--adapter", "version 1\nll.w x rd rj si14/0", "f:2:14"),
        ("--baseline", "", "no line `version 1`"),
        ("--baseline", "version 1\nwrong - ll.w", "the rules are wrong-opcode"),
        ("--baseline", "version 1\nwrong-field rk ll.w", "`ll.w` has no `rk`"),
        ("--baseline", "version 1\nwrong-field rj ll.w since", "expected a count"),
    ] {
        folder.write("f", contents);
        let (status, report) = attempt(&folder, &format!("{option} f -- true"));
        assert!(status == 1 && report.contains(complaint), "{contents}: {report}");
    }
    for (arguments, expected, complaint) in [
        ("-- ./missing", 1, "cannot run `./missing`"),
        ("-- false", 1, "answers no request"),
        ("--mnemonic add.d -- sed s/.*/unsupported/", 1, "nothing is verified"),
        ("--tool gnu-as -- false", 1, "does not assemble for LoongArch"),
        ("--extension lsx --mnemonic add.d -- true", 1, "no instruction fits"),
        ("--baseline b --write-baseline b -- true", 2, "cannot be used with"),
        ("--mnemonic add.d", 2, "required"),
    ] {
        let (status, report) = attempt(&folder, arguments);
        assert!(status == expected && report.contains(complaint), "{arguments}: {report}");
    }
}
