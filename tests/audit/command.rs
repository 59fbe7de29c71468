//! The command: its paths, its reports and its exit status.

use std::fs;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::common::{Folder, LOONGASM, text};
use crate::{OVERLAP, archive, assemble, function};

fn folder() -> Folder {
    let folder = Folder::new();
    let plain = "amadd.w $t0, $a1, $a0; amcas.d $t0, $a1, $a0; ret";
    folder.write("warns.o", assemble(&function(plain)));
    folder.write("fails.o", assemble(&function(&format!("nop; {OVERLAP}; ret"))));
    folder
}

/// The exit status, the report and the complaints.
pub fn audit(folder: &Folder, arguments: &[&str]) -> (i32, Value, String) {
    let command = [&[LOONGASM, "audit", "--format", "json"], arguments].concat();
    let output = folder.attempt(&command, "");
    let report = serde_json::from_slice(&output.stdout).unwrap();
    (output.status.code().unwrap(), report, text(&output.stderr))
}

pub fn column<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().filter_map(|item| item[key].as_str()).collect()
}

#[test]
fn the_text_groups_sites() {
    assert_eq!(
        folder().run(&[LOONGASM, "audit", "warns.o"]),
        "warns.o:
  warning[erratum]: an AM* instruction without `_db` can lose another core's update on an LA664
    0x0 in f: amadd.w $t0, $a1, $a0
    0x4 in f: amcas.d $t0, $a1, $a0
    = repair: use the `_db` form or an LL/SC loop, unless every LA664 has the firmware fix

warns.o needs lamcas
0 errors and 2 warnings in 1 file (3 instructions, 2 atomic)
"
    );
}

#[test]
fn the_status_follows_the_findings() {
    let folder = folder();
    let status = |arguments| audit(&folder, arguments).0;
    assert_eq!(status(&["warns.o"]), 0);
    assert_eq!(status(&["fails.o"]), 1);
    assert_eq!(status(&["--cpu", "la464", "warns.o"]), 1);
    assert_eq!(status(&["--deny-warnings", "warns.o"]), 1);
    assert_eq!(status(&["--deny-warnings", "--no-erratum-workaround", "warns.o"]), 0);
}

#[test]
fn members_of_archives_are_named() {
    let folder = folder();
    let warns = folder.read("warns.o");
    let fails = folder.read("fails.o");
    let members =
        [("lib.rmeta", &b"rust"[..]), ("a.o", &fails), ("b.o", &warns[..70]), ("c.o", &warns)];
    folder.write("lib.a", archive(&members));
    let (_, report, complaints) = audit(&folder, &["lib.a"]);
    assert_eq!(column(&report["files"], "file"), ["lib.a(a.o)", "lib.a(b.o)", "lib.a(c.o)"]);
    assert_eq!(report["files"][2]["features"], json!(["lamcas"]));
    assert!(complaints.contains("truncated") && complaints.contains("lib.a(b.o)"));
    let first = ["file", "symbol", "address", "mnemonic"].map(|key| &report["findings"][0][key]);
    assert_eq!(json!(first), json!(["lib.a(a.o)", "f", 4, "amadd_db.d"]));
}

#[test]
fn a_bad_file_does_not_stop_the_rest() {
    let folder = folder();
    let mut foreign = folder.read("warns.o");
    folder.write("short.o", &foreign[..100]);
    foreign[18..20].copy_from_slice(&[62, 0]);
    folder.write("x86.o", foreign);
    folder.write("notes", "text");
    for (name, cause) in [
        ("short.o", "truncated"),
        ("x86.o", "X86_64"),
        ("notes", "not an ELF"),
        ("none", "cannot read"),
    ] {
        let (status, report, complaints) = audit(&folder, &[name, "warns.o"]);
        assert_eq!((status, column(&report["findings"], "file")), (1, vec!["warns.o"; 2]));
        assert!(complaints.contains(name) && complaints.contains(cause), "{complaints}");
        assert!(column(&report["files"], "error")[0].contains(cause));
    }
    let summary = &audit(&folder, &["."]).1["summary"];
    assert_eq!(
        json!([summary["audited"], summary["unreadable"], summary["skipped"]]),
        json!([2, 2, 1])
    );
}

#[test]
#[cfg(unix)]
fn links_count_nothing_twice() {
    use std::os::unix::fs::symlink;

    let folder = folder();
    fs::create_dir(folder.path("sub")).unwrap();
    fs::rename(folder.path("fails.o"), folder.path("sub/fails.o")).unwrap();
    symlink("..", folder.path("sub/loop")).unwrap();
    symlink("warns.o", folder.path("link.o")).unwrap();
    let files = |arguments| column(&audit(&folder, arguments).1["files"], "file").join(" ");
    assert_eq!(files(&[".", "link.o"]), "./sub/fails.o ./warns.o");
    assert_eq!(files(&["link.o"]), "link.o");
    assert_eq!(files(&["sub/loop"]), "sub/loop/sub/fails.o sub/loop/warns.o");
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    let folder = Folder::new();
    folder.write("long.o", assemble(&function(&"amor.w $t0, $a1, $a0\n".repeat(10_000))));
    let mut command = Command::new(LOONGASM);
    command.arg("audit").arg(folder.path("long.o")).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), text(&output.stderr).as_str()), (Some(0), ""));
}

#[test]
fn a_folder_with_nothing_to_audit_is_no_pass() {
    let folder = Folder::new();
    folder.write("notes.txt", "no code");
    assert_eq!(folder.attempt(&[LOONGASM, "audit", "."], "").status.code(), Some(1));
}
