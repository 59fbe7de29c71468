//! Translations under QEMU with threads, and x86-64 sequences on the host's threads.

use loongasm::isa::{Cpu, Gpr};
use loongasm::module::{Binding, Module};
use loongasm::x86::{Options, Reg};

use crate::common::{Folder, GCC, LOONGASM};
use crate::{arguments, decode, function};

/// The functions of `x86-threads.c`, with the register that each returns.
const ROUTINES: [(&str, &str, Gpr); 12] = [
    ("add8", "f0 40 00 37", Gpr::A6),
    ("inc16", "66 f0 ff 07", Gpr::A6),
    ("xadd32", "f0 0f c1 37", Gpr::A1),
    ("dec64", "f0 48 ff 0f", Gpr::A6),
    ("neg32", "f0 f7 1f", Gpr::A6),
    ("xchg8", "40 86 37", Gpr::A1),
    ("bts16", "66 f0 0f ab 37", Gpr::A6),
    ("btr16", "66 f0 0f b3 37", Gpr::A6),
    ("cmpxchg16", "66 f0 0f b1 37", Gpr::A6),
    ("cmpxchg64", "f0 48 0f b1 37", Gpr::A6),
    ("cmpxchg8b", "f0 0f c7 0f", Gpr::A6),
    ("cmpxchg16b", "f0 48 0f c7 0f", Gpr::A6),
];

#[test]
#[ignore = "needs the oracles"]
fn translations_lose_no_update_under_qemu() {
    let map =
        arguments(&[Reg::RDI, Reg::RSI, Reg::RAX, Reg::RDX, Reg::RBX, Reg::RCX]).flags(Gpr::A6);
    for (cpu, qemu, count) in [(Cpu::LA464, "la464", 11), (Cpu::LA664, "max", 12)] {
        let folder = Folder::new();
        let mut module = Module::new();
        for (name, hex, result) in &ROUTINES[..count] {
            let symbol = module.symbol(name);
            let code = function(&decode(hex), cpu, &map, Options::new(), true, *result);
            code.define(&mut module, symbol, Binding::Global).unwrap();
        }
        folder.write("routines.o", loongasm::elf::write(&module).unwrap());
        folder.import("x86-threads.c");
        folder.sh(&format!(
            "{GCC} -O1 -pthread -DQUAD={} x86-threads.c routines.o -o threads",
            count - 11
        ));
        assert_eq!(folder.qemu(qemu, &["./threads"]), "ok\n");
    }
}

/// One thread cannot show a missing LOCK or a missing retry.
#[test]
#[ignore = "needs the oracles"]
fn x86_sequences_lose_no_update_on_the_host() {
    let folder = Folder::new();
    let operations = ["add i16", "sub i64", "uinc_wrap i32", "add i128"];
    let function = |(operation, number)| {
        let listing = folder.run(&[
            LOONGASM,
            "lower",
            "--target=x86_64",
            "atomicrmw",
            operation,
            "monotonic",
        ]);
        format!(
            ".globl f{number}\nf{number}: push rbx\nxor r8d, r8d\n{}pop rbx\nret\n",
            listing.replace(".L", &format!(".L{number}"))
        )
    };
    let functions = String::from_iter(operations.into_iter().zip(0..).map(function));
    folder.write(
        "f.s",
        format!(".intel_syntax noprefix\n{functions}.section .note.GNU-stack,\"\",@progbits\n"),
    );
    folder.write(
        "main.c",
        "#include <pthread.h>
         void f0(void *, long), f1(void *, long), f2(void *, long), f3(void *, long);
         unsigned short a; long b; unsigned c; __int128 d = -1ul;
         void *work(void *p) { for (int n = 0; n < 100000; n++) f0(&a, 1), f1(&b, 1), f2(&c, -1), f3(&d, 1); return p; }
         int main(void) {
             pthread_t other;
             pthread_create(&other, 0, work, 0), work(0), pthread_join(other, 0);
             return a != 200000 % 65536 || b != -200000 || c != 200000 || d != (__int128)-1ul + 200000;
         }",
    );
    folder.sh("cc -pthread main.c f.s -o main");
    folder.sh("./main");
}
