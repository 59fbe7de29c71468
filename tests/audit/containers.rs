//! What may hold code, and cannot be opened, is named and never passes.

use crate::command::{audit, column};
use crate::common::{Folder, LOONGASM, text};
use crate::{archive, assemble, function};

fn clean() -> Vec<u8> {
    assemble(&function("ret"))
}

fn at(offset: usize, magic: &[u8]) -> Vec<u8> {
    [&vec![0; offset], magic, &[0; 64]].concat()
}

fn pe(machine: u16) -> Vec<u8> {
    [&b"MZ"[..], &[0; 58], &64_u32.to_le_bytes(), b"PE\0\0", &machine.to_le_bytes()].concat()
}

/// Tries the file by name, in a folder and in an archive, each time beside clean code.
#[track_caller]
fn assert_unread(name: &str, contents: &[u8]) {
    let folder = Folder::new();
    std::fs::create_dir(folder.path("in")).unwrap();
    folder.write("in/clean.o", clean());
    folder.write(&format!("in/{name}"), contents);
    folder.write("lib.a", archive(&[("clean.o", &clean()), (name, contents)]));
    for arguments in [&["in"][..], &["in/clean.o", &format!("in/{name}")], &["lib.a"]] {
        let (status, report, complaints) = audit(&folder, arguments);
        assert!(status == 1 && complaints.contains(name), "{name} in {arguments:?}: {report}");
        assert!(!column(&report["files"], "error").is_empty(), "{name}: {report}");
    }
}

#[track_caller]
fn assert_skipped(name: &str, contents: &[u8]) {
    let folder = Folder::new();
    folder.write("lib.a", archive(&[("clean.o", &clean()), (name, contents)]));
    folder.write(name, contents);
    let (status, report, complaints) = audit(&folder, &["."]);
    assert_eq!((status, &report["summary"]["skipped"]), (0, &1.into()), "{name}: {complaints}");
}

#[test]
fn a_magic_number_counts_under_any_name() {
    for contents in [
        at(0, b"\xed\xab\xee\xdb"),
        at(0, b"070701"),
        at(0, b"PK\x03\x04"),
        at(0, b"7z\xbc\xaf\x27\x1c"),
        at(0, b"hsqs"),
        at(0, b"QFI\xfb"),
        at(0, b"\x28\xb5\x2f\xfd"),
        at(0, b"BZh9"),
        at(0, b"\x04\x22\x4d\x18"),
        at(0, b"\x5d\0\0\x80\0\xff\xff\xff\xff"),
        at(0, b"#!/bin/sh\n"),
        at(0, b"!<thin>\n"),
        at(510, b"\x55\xaa"),
        at(1080, b"\x53\xef\x01\0"),
        at(0x8001, b"CD001\x01"),
        b"go object linux loong64".into(),
        pe(0x6264),
        clean()[..100].into(),
    ] {
        assert_unread("blob", &contents);
    }
}

#[test]
fn a_name_counts_whatever_the_contents() {
    for name in ["a.o", "a.ko", "liba.so.1.2", "a.rpm", "root.img", "vmlinuz-6.12", "a.tar.br"] {
        assert_unread(name, &[0; 64]);
    }
    assert_unread("empty.o", b"");
    for name in ["ext4.ko.xz", "liba.so.1.xz", "python3.9.xz", "a.pkg.tar.xz", "program.xz"] {
        assert_unread(name, b"\xfd7zXZ\0");
    }
    for name in ["news-server.xz", "sources.bin.xz", "app-1.0-rc.1.xz", "backup.tar.1.xz"] {
        assert_unread(name, b"\xfd7zXZ\0");
    }
    assert_unread("install.run", b"#!/bin/sh\n");
}

#[test]
fn text_and_data_stay_skipped() {
    for name in ["ls.1.xz", "Carp.3pm.xz", "changelog.xz", "notes.txt.xz", "gcc.info-2.xz"] {
        assert_skipped(name, b"\xfd7zXZ\0");
    }
    assert_skipped("libc.so", b"GROUP ( libc.so.6 )\n");
    assert_skipped("vmlinux.h", b"typedef int pid_t;\n");
    assert_skipped("logo.png", &at(0, b"\x89PNG"));
    assert_skipped("t64.exe", &pe(0x8664));
    assert_skipped("__.PKGDEF", b"go object linux loong64");
}

#[test]
fn an_audit_that_found_no_code_says_so() {
    let folder = Folder::new();
    folder.write("data.o", assemble(".data; .word 1"));
    folder.write("empty.a", archive(&[]));
    folder.write("text.a", archive(&[("notes", b"text")]));
    for name in ["data.o", "empty.a", "text.a", "."] {
        let (status, _, complaints) = audit(&folder, &[name]);
        assert!(status == 0 && complaints.contains("no code"), "{name}: {complaints}");
        assert_eq!(audit(&folder, &[name, "--deny-warnings"]).0, 1);
    }
    folder.write("clean.o", clean());
    assert_eq!(audit(&folder, &["."]).0, 0);
}

#[test]
fn a_survey_of_x86_code_does_not_pass_a_package_either() {
    let folder = Folder::new();
    folder.write("a.deb", archive(&[("data.tar.xz", b"\xfd7zXZ\0")]));
    let output = folder.attempt(&[LOONGASM, "translate", "a.deb"], "");
    assert!(output.status.code() == Some(1) && text(&output.stderr).contains("data.tar.xz"));
}

#[test]
#[ignore = "needs the oracles"]
fn what_real_tools_make_is_told_apart() {
    let folder = Folder::new();
    folder.write("a.o", clean());
    folder.write("a.c", "int f(void) { return 1; }");
    folder.run(&[
        "bash",
        "-ec",
        "tar cf tar a.o; tar czf tgz a.o; gzip -k a.o a.c; xz -k a.o
         mkdir -p p/DEBIAN; cp a.o p; chmod 755 p/DEBIAN
         printf 'Package: p\nVersion: 1\nArchitecture: all\n' >p/DEBIAN/control
         dpkg-deb -b p deb; llvm-ar rc nested a.o
         loongarch64-linux-gnu-gcc -flto -c a.c -o slim
         loongarch64-linux-gnu-gcc -flto -ffat-lto-objects -c a.c -o fat",
    ]);
    folder.clang(&["-flto", "-c", "a.c", "-o", "bitcode"]);
    for name in ["slim", "bitcode"] {
        assert_unread("blob", &folder.read(name));
    }
    // An archive of objects is a linker's input, and is not searched for packages.
    for name in ["tar", "tgz", "a.o.gz", "a.o.xz", "deb"] {
        folder.write("lib.a", archive(&[("blob", &folder.read(name))]));
        assert_eq!(audit(&folder, &["lib.a"]).0, 1, "{name}");
    }
    assert_skipped("ld.so.8.gz", &folder.read("a.c.gz"));
    folder.write("outer.a", archive(&[("a.o", &clean()), ("inner", &folder.read("nested"))]));
    assert_eq!([audit(&folder, &["outer.a"]).0, audit(&folder, &["fat"]).0], [1, 0]);
}

#[test]
fn a_tar_archive_without_a_magic_number_is_seen() {
    let folder = Folder::new();
    folder.write("a.o", clean());
    folder.run(&["tar", "--format=v7", "-cf", "layer", "a.o"]);
    assert_unread("layer", &folder.read("layer"));
}
