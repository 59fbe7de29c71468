//! Installed assemblers, and the example drivers.

use crate::common::{Folder, LOONGASM, repo, text};
use crate::{summary, verify};

#[test]
#[ignore = "needs the oracles"]
fn llvm_and_gnu_agree_with_the_tables() {
    // GNU as needs a run for each vector that it refuses, so it gets no vector instructions here.
    for (arguments, count) in
        [("--tool llvm-mc", 2031), ("--tool gnu-as --extension base,lamcas,d", 314)]
    {
        let (status, json) = verify(&Folder::new(), arguments);
        assert_eq!(
            (status, summary(&json["findings"]), &json["instructions"]),
            (0, Vec::new(), &count.into())
        );
        assert_eq!(json["unsupported"], serde_json::json!([]));
    }
}

/// The baseline only sorts what is found into `known`.
#[test]
#[ignore = "needs the oracles"]
fn gos_faults_are_found_and_are_all_in_its_baseline() {
    let folder = Folder::new();
    std::fs::copy(repo("baselines/go-1.26.baseline"), folder.path("go.baseline")).unwrap();
    let (status, json) = verify(&folder, "--tool go --baseline go.baseline");
    assert_eq!((status, summary(&json["findings"])), (0, Vec::new()));
    // Go may mend these, so each is required only while its assembler still has it.
    let known = summary(&json["known"]).join("\n");
    for (line, wrong, finding) in [
        ("XVSADDHU X6, X5, X4", "a4 18 4b 74", "wrong-opcode: xvsadd.hu"),
        ("VADDWEVWHU V6, V5, V4", "a4 18 2f 70", "wrong-opcode: vaddwev.w.hu"),
        ("VSLTB $16, V5, V4", "a4 40 86 72", "accepts-illegal: vslti.b [4,5,16]"),
        ("LL 32768(R5), R4", "1e 00 00 10", "wrong-effect: ll.w"),
    ] {
        folder.write("a.s", format!("TEXT f(SB), 516, $0\n\t{line}\n"));
        let listing = folder
            .attempt(&["env", "GOARCH=loong64", "go", "tool", "asm", "-S", "-p", "p", "a.s"], "");
        assert_eq!(
            known.contains(finding),
            crate::text(&listing.stdout).contains(wrong),
            "{line}: {known}"
        );
    }
}

#[test]
#[ignore = "needs the oracles"]
fn the_example_drivers_pass() {
    let folder = Folder::new();
    folder.run(&["cc", "-Wall", "-Werror", repo("examples/driver.c").to_str().unwrap(), "-o", "c"]);
    folder.run(&[
        "rustc",
        "--edition=2024",
        repo("examples/driver.rs").to_str().unwrap(),
        "-o",
        "rust",
    ]);
    for (driver, has) in [("./c", 3), ("./rust", 2)] {
        let (status, json) = verify(&folder, &format!("--deny-warnings -- {driver}"));
        assert_eq!((status, json["unsupported"].as_array().unwrap().len()), (0, 2031 - has));
    }
}

#[test]
fn a_tool_that_gives_no_code_is_an_error() {
    let folder = Folder::new();
    folder.write("go", "#!/bin/sh\nif [ \"$1\" = tool ]; then echo /bin/true; fi\n");
    folder.sh("chmod +x go");
    let output =
        folder.attempt(&[LOONGASM, "verify", "--tool=go", "--mnemonic=add.w", "--", "./go"], "");
    let complaint = text(&output.stderr);
    assert!(output.status.code() == Some(1) && complaint.contains("gives no code"), "{complaint}");
}

#[test]
fn a_baseline_is_not_written_over_the_adapter() {
    let folder = Folder::new();
    folder.write("adapter", "# mine\n");
    let command =
        [LOONGASM, "verify", "--adapter=adapter", "--write-baseline=./adapter", "--", "cat"];
    let complaint = text(&folder.attempt(&command, "").stderr);
    assert!(complaint.contains("it is the input"), "{complaint}");
    assert_eq!(folder.read("adapter"), b"# mine\n");
}
