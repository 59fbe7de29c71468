//! The command beside its peers, in CPU time and peak memory. The oracles must be on PATH.
//!
//! With arguments, runs only the benchmarks that they name.

#[path = "../../tests/common/mod.rs"]
mod common;
#[path = "../../tests/common/libraries.rs"]
mod libraries;
mod measure;
mod modules;

use std::fs::File;
use std::path::Path;
use std::process::Command;

use common::{LOONGASM, repo, sysroot};
use measure::{compare, cost};

fn workload(folder: &Path, name: &str, arguments: &[&str]) {
    let script = repo("scripts/workloads");
    let file = File::create(folder.join(name)).expect("the folder is writable");
    assert!(
        Command::new(script)
            .args(arguments)
            .stdout(file)
            .status()
            .is_ok_and(|status| status.success())
    );
}

fn compile(folder: &Path) {
    workload(folder, "f.ll", &["functions", "20000"]);
    workload(folder, "f10.ll", &["functions", "200000"]);
    let commands: [(&str, &[&str]); 3] = [
        ("loongasm compile", &[LOONGASM, "compile", "f.ll", "-o", "f.o"]),
        (
            "llc -O0",
            &["llc", "-O0", "-mtriple=loongarch64-linux-gnu", "-filetype=obj", "f.ll", "-o", "f.o"],
        ),
        ("loongasm, 10x the input", &[LOONGASM, "compile", "f10.ll", "-o", "f.o"]),
    ];
    compare("compile: workloads functions 20000", folder, &commands);
}

fn graph(folder: &Path) {
    workload(folder, "g.mlir", &["graph", "10000"]);
    workload(folder, "g10.mlir", &["graph", "100000"]);
    let commands: [(&str, &[&str]); 2] = [
        ("loongasm compile", &[LOONGASM, "compile", "g.mlir", "-o", "g.o"]),
        ("loongasm, 10x the input", &[LOONGASM, "compile", "g10.mlir", "-o", "g.o"]),
    ];
    compare("graph: workloads graph 10000", folder, &commands);
}

fn assemble(folder: &Path) {
    workload(folder, "a.s", &["assembly", "1000000"]);
    workload(folder, "a10.s", &["assembly", "10000000"]);
    let commands: [(&str, &[&str]); 4] = [
        ("loongasm as", &[LOONGASM, "as", "a.s", "-o", "a.o"]),
        ("GNU as", &["loongarch64-linux-gnu-as", "-mno-relax", "a.s", "-o", "gnu.o"]),
        ("llvm-mc", &["llvm-mc", "-triple=loongarch64", "-filetype=obj", "a.s", "-o", "llvm.o"]),
        ("loongasm, 10x the input", &[LOONGASM, "as", "a10.s", "-o", "a10.o"]),
    ];
    compare("as: workloads assembly 1000000", folder, &commands);
}

fn libc() -> String {
    sysroot().join("lib/libc.so.6").display().to_string()
}

fn disassemble(folder: &Path) {
    let libc = libc();
    let commands: [(&str, &[&str]); 3] = [
        ("loongasm dis", &[LOONGASM, "dis", &libc]),
        ("GNU objdump -d", &["loongarch64-linux-gnu-objdump", "-d", &libc]),
        ("llvm-objdump -d", &["llvm-objdump", "-d", &libc]),
    ];
    compare("dis: libc.so.6", folder, &commands);
}

fn check(folder: &Path) {
    workload(folder, "m.ll", &["matrix"]);
    let llc: &[&str] =
        &["llc", "-O2", "-mtriple=loongarch64-linux-gnu", "-filetype=obj", "m.ll", "-o", "llvm.o"];
    cost(folder, llc);
    cost(folder, &[LOONGASM, "compile", "m.ll", "-o", "ours.o"]);
    let commands: [(&str, &[&str]); 3] = [
        ("loongasm check, llc's code", &[LOONGASM, "check", "llvm.o", "--spec", "m.ll"]),
        ("loongasm check, our code", &[LOONGASM, "check", "ours.o", "--spec", "m.ll"]),
        ("llc -O2", llc),
    ];
    compare("check: workloads matrix", folder, &commands);
}

fn audit(folder: &Path) {
    let libc = libc();
    let commands: [(&str, &[&str]); 2] = [
        ("loongasm audit", &[LOONGASM, "audit", &libc]),
        ("llvm-objdump -d", &["llvm-objdump", "-d", &libc]),
    ];
    compare("audit: libc.so.6", folder, &commands);
}

fn main() {
    let chosen: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    for (name, benchmark) in [
        ("compile", compile as fn(&Path)),
        ("modules", modules::modules),
        ("graph", graph),
        ("as", assemble),
        ("dis", disassemble),
        ("check", check),
        ("audit", audit),
    ] {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            benchmark(folder.path());
        }
    }
}
