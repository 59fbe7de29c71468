//! The command beside its peers, in CPU time and peak memory. The oracles must be on PATH.
//!
//! With arguments, runs only the benchmarks that they name.

#[path = "../../tests/common/mod.rs"]
mod common;
mod compiled;
#[path = "../../tests/common/libraries.rs"]
mod libraries;
mod measure;
mod modules;

use std::fs::File;
use std::path::Path;
use std::process::Command;

use common::{GCC, GNU_AS, LOONGASM, repo, sysroot};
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

/// Many small functions, and one large one.
fn compile(folder: &Path) {
    for (kind, size) in [("functions", "20000"), ("large", "200")] {
        workload(folder, "f.ll", &[kind, size]);
        workload(folder, "f10.ll", &[kind, &format!("{size}0")]);
        let ours = |level, input| [LOONGASM, "compile", level, input, "-o", "f.o"];
        let commands: [(&str, &[&str]); 5] = [
            ("loongasm compile -O0", &ours("-O0", "f.ll")),
            ("loongasm compile", &ours("-O2", "f.ll")),
            (
                "llc -O0",
                &[
                    "llc",
                    "-O0",
                    "-mtriple=loongarch64-linux-gnu",
                    "-filetype=obj",
                    "f.ll",
                    "-o",
                    "f.o",
                ],
            ),
            ("-O0, 10x the input", &ours("-O0", "f10.ll")),
            ("default, 10x the input", &ours("-O2", "f10.ll")),
        ];
        compare(&format!("compile: workloads {kind} {size}"), folder, &commands);
    }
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
        ("GNU as", &[GNU_AS, "-mno-relax", "a.s", "-o", "gnu.o"]),
        ("llvm-mc", &["llvm-mc", "-triple=loongarch64", "-filetype=obj", "a.s", "-o", "llvm.o"]),
        ("loongasm, 10x the input", &[LOONGASM, "as", "a10.s", "-o", "a10.o"]),
    ];
    compare("as: workloads assembly 1000000", folder, &commands);
}

fn assemble_go(folder: &Path) {
    for (lines, name) in [("100000", "a_loong64.s"), ("1000000", "a10_loong64.s")] {
        workload(folder, "gnu.s", &["assembly", lines]);
        cost(folder, &[LOONGASM, "convert", "--to=go", "gnu.s", "-o", name]);
    }
    let go = "GOARCH=loong64 exec go tool asm -p p -I $(go env GOROOT)/pkg/include a_loong64.s";
    let commands: [(&str, &[&str]); 3] = [
        ("loongasm as --syntax go", &[LOONGASM, "as", "--syntax=go", "a_loong64.s", "-o", "a.o"]),
        ("go tool asm", &["sh", "-c", go]),
        ("loongasm, 10x the input", &[LOONGASM, "as", "--syntax=go", "a10_loong64.s", "-o", "a.o"]),
    ];
    compare("go: workloads assembly 100000, converted", folder, &commands);
}

/// Also makes `ten.a`, an archive of ten copies.
fn libc(folder: &Path) -> String {
    let libc = sysroot().join("lib/libc.so.6").display().to_string();
    std::fs::remove_file(folder.join("ten.a")).ok();
    cost(folder, &[&["llvm-ar", "qcS", "ten.a"][..], &[&*libc; 10]].concat());
    libc
}

fn disassemble(folder: &Path) {
    let libc = libc(folder);
    let commands: [(&str, &[&str]); 4] = [
        ("loongasm dis", &[LOONGASM, "dis", &libc]),
        ("GNU objdump -d", &["loongarch64-linux-gnu-objdump", "-d", &libc]),
        ("llvm-objdump -d", &["llvm-objdump", "-d", &libc]),
        ("loongasm, 10x the input", &[LOONGASM, "dis", "ten.a"]),
    ];
    compare("dis: libc.so.6", folder, &commands);
}

fn check(folder: &Path) {
    let llc = |input, output| {
        ["llc", "-O2", "-mtriple=loongarch64-linux-gnu", "-filetype=obj", input, "-o", output]
    };
    for (count, input, output) in [("50", "m.ll", "m.o"), ("500", "m10.ll", "m10.o")] {
        workload(folder, input, &["functions", count]);
        cost(folder, &llc(input, output));
    }
    let commands: [(&str, &[&str]); 3] = [
        ("loongasm check", &[LOONGASM, "check", "m.o", "--spec", "m.ll"]),
        ("llc -O2", &llc("m.ll", "m.o")),
        ("loongasm, 10x the input", &[LOONGASM, "check", "m10.o", "--spec", "m10.ll"]),
    ];
    compare("check: llc's code for workloads functions 50", folder, &commands);
}

fn audit(folder: &Path) {
    let libc = libc(folder);
    let commands: [(&str, &[&str]); 3] = [
        ("loongasm audit", &[LOONGASM, "audit", &libc]),
        ("llvm-objdump -d", &["llvm-objdump", "-d", &libc]),
        ("loongasm, 10x the input", &[LOONGASM, "audit", "ten.a"]),
    ];
    compare("audit: libc.so.6", folder, &commands);
}

fn explore(folder: &Path) {
    let source = repo("tests/data/model/counter.c").display().to_string();
    std::fs::write(
        folder.join("two.c"),
        std::fs::read_to_string(&source)
            .expect("it is a test's")
            .replace("i < 3", "i < 2")
            .replace("== 12", "== 8"),
    )
    .expect("the folder is writable");
    for (source, object) in [(source.as_str(), "three.o"), ("two.c", "two.o")] {
        cost(folder, &[GCC, "-O2", "-c", source, "-o", object]);
    }
    let commands: [(&str, &[&str]); 3] = [
        ("369,600 executions", &[LOONGASM, "explore", "three.o"]),
        ("the same with -j 2", &[LOONGASM, "explore", "-j2", "three.o"]),
        ("2,520 executions", &[LOONGASM, "explore", "two.o"]),
    ];
    compare("explore: counter.c", folder, &commands);
}

fn main() {
    let chosen: Vec<String> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let folder = tempfile::tempdir().expect("there is a temporary folder");
    for (name, benchmark) in [
        ("compile", compile as fn(&Path)),
        ("whole", |_| modules::whole_files()),
        ("modules", |_| modules::modules()),
        ("graph", graph),
        ("as", assemble),
        ("compiled", |_| compiled::compiled()),
        ("go", assemble_go),
        ("dis", disassemble),
        ("check", check),
        ("audit", audit),
        ("explore", explore),
    ] {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            benchmark(folder.path());
        }
    }
}
