//! The format of tests, and what `loongasm litmus` prints.

use std::fs;

use loongasm::model::litmus::Test;
use serde_json::{Value, json};

use crate::common::{Folder, LOONGASM, repo, text};
use crate::rng::Rng;
use crate::{models, parse};

const POINTERS: &str = r#"LoongArch pointers
"A description (* with no comment in it"
Generator=none
(* A comment (* within a comment *) *)
{ int x=-1; int *p=&x; uint8_t bytes[2]={1,255};
  P0:a0=p; 0:$r5=y; 1:$a0=p; }
 P0               | P1               ;
 st.d $a1, $a0, 0 | ld.d $t0, $a0, 0 ; (* Publishes y. *)
                  | ld.w $t1, $t0, 0 ;
locations [bytes; p;]
filter (not 1:$t0=0)
~exists (1:$t0=y /\ (1:$t1!=0 \/ false))
"#;

/// The layout is herd7's, less its lines of time and hash.
#[test]
fn the_report_is_herds() {
    let expected = "Test pointers Forbidden
States 2
1:$t0=x; 1:$t1=-1; [bytes[0]]=1; [bytes[1]]=255; [p]=y;
1:$t0=y; 1:$t1=0; [bytes[0]]=1; [bytes[1]]=255; [p]=y;
Ok
Witnesses
Positive: 2 Negative: 0
Condition ~exists (1:$t0=y /\\ (1:$t1!=0 \\/ false))
Observation pointers Never 0 2";
    for source in [POINTERS.into(), format!("\u{feff}{}", POINTERS.replace('\n', "\r\n"))] {
        assert_eq!(parse(&source).run(models()[0]).unwrap().to_string(), expected);
    }
}

#[test]
fn json_has_the_tests_in_order_and_a_bad_file_loses_no_other() {
    let folder = Folder::new();
    folder.write("pointers.litmus", POINTERS);
    folder.write("bad.litmus", "AArch64 MP");
    let buffering = repo("litmus/SB+dbar19.litmus");
    let output = folder.attempt(
        &[
            LOONGASM,
            "litmus",
            "--format=json",
            buffering.to_str().unwrap(),
            "bad.litmus",
            "pointers.litmus",
        ],
        "",
    );
    assert_eq!(output.status.code(), Some(1));
    assert!(text(&output.stderr).contains("bad.litmus:1:1"));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let states =
        json!([{"0:$t1": 0, "1:$t1": 1}, {"0:$t1": 1, "1:$t1": 0}, {"0:$t1": 1, "1:$t1": 1}]);
    assert_eq!(
        report["tests"][0],
        json!({"name": "SB+dbar19", "holds": false, "executions": 3, "states": states})
    );
    assert_eq!(report["tests"][1]["states"][0]["p"], "y");
}

#[test]
fn a_drawing_has_the_cycle_of_an_allowed_outcome() {
    let read = |name: &str| parse(&fs::read_to_string(repo("litmus").join(name)).unwrap());
    let drawing = read("MP.litmus").run(models()[0]).unwrap().drawing().unwrap();
    let node = |label: &str| {
        drawing
            .lines()
            .find(|line| line.contains(label))
            .unwrap()
            .split_whitespace()
            .next()
            .unwrap()
    };
    for (from, to, edge) in [("W y = 1", "R y = 1", "rf"), ("R x = 0", "W x = 1", "fr")] {
        assert!(
            drawing.contains(&format!("{} -> {} [xlabel={edge}", node(from), node(to))),
            "{drawing}"
        );
    }
    assert_eq!(read("MP+dbar10.litmus").run(models()[0]).unwrap().drawing(), None);
}

#[test]
fn an_error_points_at_its_cause() {
    for (old, new, culprit, message) in [
        ("ld.w $t1,", "ld.q $t1,", "ld.q", "unknown mnemonic"),
        ("ld.w $t1, $t0, 0", "ld.w $t1, $t0, 5000", "5000", "2047"),
        ("ld.w $t1, $t0, 0", "b elsewhere", "b elsewhere", "no label"),
        ("| ld.w $t1, $t0, 0 ;", "| ld.w $t1, $t0, 0", "ld.w $t1, $t0, 0", "does not end with `;`"),
        ("| ld.w $t1, $t0, 0 ;", "nop ;", "nop ;", "1 cells"),
        ("1:$a0=p", "2:$a0=p", "2:$a0", "no `P2`"),
        ("1:$a0=p", "1:$fa0=p", "$fa0", "a general register"),
        ("255}", "256}", "256", "8 bits"),
        ("1:$t0=y", "1:$t0=w", "w", "no location `w`"),
        ("false))", "false)) and", "and", "the end of the test"),
        ("y. *)", "y.", "(*", "no `*)`"),
    ] {
        let source = POINTERS.replace(old, new);
        let error = Test::parse(source.as_bytes()).unwrap_err();
        assert_eq!(&source[error.span().unwrap()], culprit, "{error}");
        assert!(error.message().contains(message), "{error}");
    }
}

#[test]
fn what_an_allowed_execution_cannot_finish_is_an_error() {
    for (code, message) in [
        ("ld.w $t0, $a0, 16", "no location"),
        ("addi.d $a0, $a0, 1 ;\n amadd.w $t0, $t1, $a0", "misaligned"),
        ("syscall 0", "not simulated"),
        ("L: ld.w $t0, $a0, 0 ;\n addi.w $t1, $t1, 1 ;\n beqz $t0, L", "goes on too long"),
    ] {
        let test =
            parse(&format!("LoongArch faulty\n{{ 0:$a0=x; }}\nP0 ;\n{code} ;\nexists (0:$t1=1)"));
        let error = test.run(models()[0]).unwrap_err();
        assert!(error.message().contains(message), "{error}");
    }
}

#[test]
fn damaged_tests_are_survived() {
    let mut rng = Rng::new(5);
    let mut accepted = 0;
    for _ in 0..20_000 {
        let mut bytes = POINTERS.as_bytes().to_vec();
        for _ in 0..=rng.below(3) {
            let at = rng.below(bytes.len());
            let length = rng.below(3).min(bytes.len() - at);
            let piece = rng.one_of(
                "; | ( ) [ ] { } 0 -1 x \" \n (* *) ~ : = $ \u{e9} 999999999999999999999 int128_t",
            );
            bytes.splice(at..at + length, piece.bytes());
        }
        match Test::parse(&bytes) {
            Ok(test) => {
                accepted += usize::from(
                    test.run(models()[0])
                        .is_ok_and(|report| report.to_string().starts_with("Test")),
                )
            }
            Err(error) => assert!(error.span().is_none_or(|span| span.end <= bytes.len())),
        }
    }
    assert!(accepted > 100);
}

#[test]
fn a_value_must_fit_a_type_that_comes_after_it() {
    let parse = |state: &str| {
        let text = format!("LoongArch T\n{{ {state} }}\nP0 ;\nnop ;\nexists (x=44)\n");
        Test::parse(text.as_bytes()).map(drop)
    };
    assert_eq!(parse("x=44; char x;"), Ok(()));
    assert_eq!(parse("x=-1; char x;"), Ok(()));
    assert!(parse("x=300; char x;").unwrap_err().message().contains("does not fit"));
}
