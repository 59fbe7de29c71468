//! Real files: the sysroot, and what LLVM, GCC, GNU as and Go make.

use loongasm::check::{self, Options};
use loongasm::isa::Cpu;
use serde_json::Value;

use crate::command::{audit, column};
use crate::common::{Folder, GCC, GNU_AS, LOONGASM, repo, sysroot};
use crate::{OVERLAP, damaged, function, verdict};

/// The address and the mnemonic of each atomic instruction in LLVM's listing.
fn listed_atomics(folder: &Folder, file: &str) -> Vec<(u64, String)> {
    let atomic = |line: &str| {
        let (address, text) = line.split_once(':')?;
        let mnemonic = text.split_whitespace().next()?;
        let is_atomic = ["am", "ll.", "sc."].iter().any(|start| mnemonic.starts_with(start));
        if !is_atomic {
            return None;
        }
        Some((u64::from_str_radix(address.trim(), 16).ok()?, mnemonic.into()))
    };
    let listing = folder.run(&["llvm-objdump", "-d", "--no-show-raw-insn", file]);
    listing.lines().filter_map(atomic).collect()
}

fn addresses(report: &Value) -> Vec<u64> {
    report["findings"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["address"].as_u64().unwrap())
        .collect()
}

#[test]
#[ignore = "needs the oracles"]
fn libc_has_the_sites_that_llvm_lists() {
    let folder = Folder::new();
    let libc = sysroot().join("lib/libc.so.6").display().to_string();
    let atomics = listed_atomics(&folder, &libc);
    let plain = atomics.iter().filter(|(_, name)| name.starts_with("am") && !name.contains("_db"));
    let plain = Vec::from_iter(plain.map(|&(address, _)| address));
    assert_eq!(plain.len(), 91);
    folder.run(&["llvm-objcopy", "--strip-sections", &libc, "bare"]);
    for file in [&libc, "bare"] {
        let (status, report, _) = audit(&folder, &[file]);
        assert_eq!((status, &addresses(&report)), (0, &plain));
        assert_eq!(report["summary"]["atomics"], atomics.len());
    }
}

#[test]
#[ignore = "needs the oracles"]
fn the_sysroot_has_nothing_but_the_erratum() {
    let libraries = sysroot().join("lib").display().to_string();
    let arguments = ["--deny-warnings", "--no-erratum-workaround", &libraries];
    let (status, report, complaints) = audit(&Folder::new(), &arguments);
    assert_eq!(status, 0, "{complaints}{:#}", report["findings"]);
    assert!(report["summary"]["atomics"].as_u64() > Some(5000));
}

/// The integer matrix, and its 64-bit functions again for 128 bits and for floats.
fn write_matrix(folder: &Folder) {
    let integers = folder.run(&["python3", repo("scripts/workloads").to_str().unwrap(), "matrix"]);
    let mut ir = integers.clone();
    for function in integers.split_inclusive("\n}\n").filter(|it| it.contains(".i64.")) {
        ir += &function.replace("i64", "i128").replace("align 8", "align 16");
        if function.contains(".add.") {
            ir.extend(
                ["float", "double"].map(|ty| function.replace("i64", ty).replace("add", "fadd")),
            );
        }
    }
    folder.write("matrix.ll", ir);
}

#[test]
#[ignore = "needs the oracles"]
fn our_own_code_has_no_finding() {
    let folder = Folder::new();
    write_matrix(&folder);
    for cpu in ["generic", "la464", "la664"] {
        folder.run(&[LOONGASM, "compile", "--cpu", cpu, "matrix.ll", "-o", "ours.o"]);
        // Without `sc.q`, 128 bits are libatomic's.
        let options = Options::new().cpu(cpu.parse().unwrap()).allow("library-may-lock").unwrap();
        assert_eq!(verdict(&folder.read("ours.o"), options), "", "{cpu}");
    }
}

#[test]
#[ignore = "needs the oracles"]
fn llvm_only_tears_128_bit_results() {
    let folder = Folder::new();
    write_matrix(&folder);
    for cpu in ["la464", "la664"] {
        folder.sh(&format!("llc -O2 -mtriple=loongarch64 -mcpu={cpu} -filetype=obj matrix.ll"));
        let options = Options::new().cpu(cpu.parse().unwrap()).erratum_workaround(false);
        let object = &check::audit(&folder.read("matrix.o"), options)[0];
        assert_eq!(object.atomics(), listed_atomics(&folder, "matrix.o").len());
        for finding in object.findings().unwrap() {
            let name = finding.symbol().unwrap();
            let returns_halves =
                name.starts_with("cas.old.i128") || name.starts_with("load.value.i128");
            let is_expected = match finding.rule() {
                "torn-read" => returns_halves,
                "load-writes" => name.starts_with("load.value.i128"),
                "library-may-lock" => name.contains("i128"),
                _ => false,
            };
            assert!(is_expected, "{finding}");
        }
    }
}

const C: &str = "
#define OPS(T, O) \\
  T nand##T##O(T *p, T v) { return __atomic_fetch_nand(p, v, O); } \\
  T add##T##O(T *p, T v) { return __atomic_fetch_add(p, v, O); } \\
  T swap##T##O(T *p, T v) { return __atomic_exchange_n(p, v, O); } \\
  int weak##T##O(T *p, T *e, T v) { return __atomic_compare_exchange_n(p, e, v, 1, O, 0); } \\
  void max##T##O(T *p, T v) { \\
    T e = *p; while (e < v && !__atomic_compare_exchange_n(p, &e, v, 0, O, O)); }
#define ALL(T) OPS(T, 0) OPS(T, 2) OPS(T, 5)
ALL(char) ALL(short) ALL(int) ALL(long)
";

#[test]
#[ignore = "needs the oracles"]
fn gcc_has_nothing_but_the_erratum() {
    let folder = Folder::new();
    folder.write("ops.c", C);
    for flags in ["-O0", "-O2 -ffunction-sections", "-Os -march=la664"] {
        folder.sh(&format!("{GCC} {flags} -c ops.c"));
        let options =
            if flags.contains("664") { Options::new().cpu(Cpu::LA664) } else { Options::new() };
        assert_eq!(
            verdict(&folder.read("ops.o"), options.erratum_workaround(false)),
            "",
            "{flags}"
        );
    }
}

#[test]
#[ignore = "needs the oracles"]
fn go_has_no_finding() {
    let folder = Folder::new();
    folder.write("main.go", "package main\n\nfunc main() {}\n");
    for flags in ["-w", "-s"] {
        folder.sh(&format!("env GOOS=linux GOARCH=loong64 go build -ldflags={flags} main.go"));
        let (status, report, _) = audit(&folder, &["--deny-warnings", "main"]);
        assert_eq!(status, 0, "{:#}", report["findings"]);
        assert_eq!(report["summary"]["atomics"], listed_atomics(&folder, "main").len());
    }
}

#[test]
#[ignore = "needs the oracles"]
fn a_fault_survives_relaxation_linking_and_stripping() {
    let folder = Folder::new();
    let spin = "1: ll.w $t0, $a0, 0; bnez $t0, 2f; sc.w $t0, $a0, 0; beqz $t0, 1b; 2: dbar 0; ret";
    let hidden = format!(".type g, @function; g: .cfi_startproc; {OVERLAP}; ret; .cfi_endproc\n");
    folder.write("a.s", function(spin) + &hidden);
    folder.sh(&format!("{GNU_AS} -mrelax a.s -o a.o"));
    folder.sh("ld.lld -shared --eh-frame-hdr -s a.o -o a.so");
    folder.sh("llvm-objcopy --strip-sections a.so bare");
    let (_, report, _) = audit(&folder, &["a.o", "a.so", "bare"]);
    assert_eq!(column(&report["findings"], "severity"), ["error"; 3]);
    assert_eq!(column(&report["findings"], "symbol"), ["g"]);
    damaged::mutate(&folder.read("a.so"));
    damaged::mutate(&folder.read("bare"));
}
