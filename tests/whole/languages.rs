//! C++ and Rust, as their compilers print them by default.

use crate::common::{Folder, GNU_AS, LOONGASM, repo, sysroot};
use crate::steps::{assert_same_lines, cpu_for, words};

fn cpp_headers() -> [String; 2] {
    let library = sysroot().join("include/c++/14");
    ["", "loongarch64-linux-gnu"].map(|folder| format!("-I{}", library.join(folder).display()))
}

#[test]
#[ignore = "needs the oracles"]
fn cpp_throws_and_catches_as_clangs_build_does() {
    let headers = cpp_headers();
    for (level, link) in
        [("-O0", "-static"), ("-O2 -g -fPIC", "-pie"), ("-O3 -march=la664", "-pie -fuse-ld=lld")]
    {
        let folder = Folder::new();
        let flags = [words(level), vec![&headers[0], &headers[1]]].concat();
        folder.build_both(&repo("tests/data/whole/exceptions.cpp"), "main", &flags);
        folder.run(&[LOONGASM, "compile", "-S", "main.ll", "-o", "main.s"]);
        folder.run(&[GNU_AS, "main.s", "-o", "main.listed.o"]);
        let output = |maker: &str| {
            folder.output_on(cpu_for(level), &format!("{link} main.{maker}.o -lstdc++"), &[])
        };
        let expected = output("theirs");
        assert!(expected.ends_with("terminated\n"), "{expected}");
        for maker in ["ours", "listed"] {
            assert_same_lines(&output(maker), &expected, &format!("{level}, {maker}"));
        }
    }
}

/// It has `inrange` on an index, calls of `llvm.dbg.value`, and more kinds of constant expression.
#[test]
#[ignore = "needs the oracles"]
fn the_ir_of_clang_16_behaves_as_its_own_build_does() {
    let folder = Folder::new();
    let source = repo("tests/data/whole/exceptions.cpp");
    let headers =
        [&cpp_headers()[..], &[format!("-isystem{}/include", sysroot().display())]].concat();
    let clang = |rest: &str| {
        let start =
            words("clang-16 --target=loongarch64-linux-gnu -std=c++17 -nostdlibinc -O2 -g -fPIC");
        let inputs = headers.iter().map(String::as_str).chain(source.to_str()).collect();
        folder.run(&[start, inputs, words(rest)].concat());
    };
    clang("-c -o theirs.o");
    clang("-S -emit-llvm -o old.ll");
    folder.run(&[LOONGASM, "compile", "--deny-warnings", "old.ll", "-o", "ours.o"]);
    let [ours, theirs] =
        ["ours.o -lstdc++", "theirs.o -lstdc++"].map(|inputs| folder.output(inputs, &[]));
    assert_same_lines(&ours, &theirs, "clang 16");
}

/// rustc links with a script, which puts our object in the place of its own.
const LINKER: &str = r#"#!/bin/sh
for argument; do
    shift
    case $argument in *panics.panics.*.o) set -- "$@" ours.o; touch replaced;; *) set -- "$@" "$argument";; esac
done
exec loongarch64-linux-gnu-gcc "$@"
"#;

#[test]
#[ignore = "needs the oracles"]
fn rust_panics_and_catches_as_rustcs_build_does() {
    let source = repo("tests/data/whole/panics.rs");
    let libraries = format!("--sysroot={}", sysroot().join("../../../rust-sysroot").display());
    for level in ["-Copt-level=0 -g", "-Copt-level=3"] {
        let folder = Folder::new();
        let rustc = |more: &str| {
            let target =
                "rustc --edition=2024 --target=loongarch64-unknown-linux-gnu -Ccodegen-units=1";
            folder.run(
                &[
                    words(target),
                    words(level),
                    words(more),
                    vec![&libraries, source.to_str().unwrap()],
                ]
                .concat(),
            );
        };
        rustc("-Clinker=loongarch64-linux-gnu-gcc --emit=link,llvm-ir");
        let expected = folder.qemu("la464", &["./panics"]);
        folder.run(&[LOONGASM, "compile", "panics.ll", "-o", "ours.o"]);
        folder.write("linker", LINKER);
        folder.run(&["chmod", "+x", "linker"]);
        rustc("-Clinker=./linker --emit=link,llvm-ir");
        assert!(folder.path("replaced").exists());
        assert_same_lines(&folder.qemu("la464", &["./panics"]), &expected, level);
    }
}
