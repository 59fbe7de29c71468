//! Whole programs, through both linkers and both assemblers.

use loongasm::isa::{Inst, Opcode};

use crate::common::{Folder, GCC, GNU_AS};
use crate::support::{GENERIC, LA664, LLC, functions};

const ASSEMBLERS: [&str; 2] = ["llvm-mc -triple=loongarch64 -mattr=+d,+lsx -filetype=obj", GNU_AS];
const WAYS: [&str; 4] = ["direct.o", "direct.o -fuse-ld=lld", "llvm.o", "gnu.o"];

/// An assembler is free to resolve a call, or to leave it to the linker.
fn unlinked(code: &[Inst]) -> Vec<Option<Inst>> {
    code.iter().map(|&inst| (inst.opcode() != Opcode::BL).then_some(inst)).collect()
}

/// Builds `in.ll` as an object and by way of its listing, and runs it in each of these `ways`.
fn prints(folder: &Folder, ways: &[&str], expected: &str) {
    for (options, cpu) in [GENERIC, LA664] {
        folder.compile(&format!("{options} in.ll -o direct.o"));
        folder.compile(&format!("{options} in.ll -S -o listing.s"));
        let direct = functions(&folder.read("direct.o"));
        for (assembler, object) in ASSEMBLERS.into_iter().zip(["llvm.o", "gnu.o"]) {
            folder.sh(&format!("{assembler} listing.s -o {object}"));
            let listed = functions(&folder.read(object));
            for (name, code) in &direct {
                assert_eq!(unlinked(&listed[name]), unlinked(code), "{name}: {object}, {options}");
            }
        }
        for way in ways {
            folder.sh(&format!("{GCC} {way} -pthread -Wl,--fatal-warnings -o program"));
            assert_eq!(
                folder.qemu(cpu, &["./program"]).replace('\n', ""),
                expected,
                "{way}, {options}"
            );
        }
    }
}

#[test]
#[ignore = "needs the oracles"]
fn lock_free_structures_work() {
    let folder = Folder::new();
    folder.import("lockfree.c");
    let clang = "clang --target=loongarch64-linux-gnu -ffreestanding -S -emit-llvm";
    // Spin locks are slow on a busy machine, so each build runs in only some of the ways.
    for (flags, ways) in [
        ("-O0", &WAYS[..2]),
        ("-O2", &WAYS[..2]),
        ("-O0 -g -fPIC", &WAYS[2..3]),
        ("-O2 -g -fPIC", &WAYS[3..]),
    ] {
        folder.sh(&format!("{clang} {flags} lockfree.c -o in.ll"));
        prints(&folder, ways, "ok");
    }
}

#[test]
#[ignore = "needs the oracles"]
fn odd_symbol_names_survive() {
    let names =
        ["a b", "a-b", "1st", "$a0", "é", "a,b", "a#b", "a;b", "a@b", "ret", r"a\22b", r"a\5Cb"];
    let mut ir = String::new();
    let mut calls = String::new();
    for (index, name) in names.iter().enumerate() {
        ir += &format!(
            r#"@"{name}.text" = internal constant [2 x i8] [i8 {}, i8 0]
            @"{name}.pointer" = global ptr @"{name}.text"
            define void @"{name}"() {{
              %text = load atomic ptr, ptr @"{name}.pointer" acquire, align 8
              call i32 @puts(ptr %text)
              ret void
            }}
            "#,
            97 + index
        );
        calls += &format!("call void @\"{name}\"()\n");
    }
    let folder = Folder::new();
    folder.write(
        "in.ll",
        ir + &format!("declare i32 @puts(ptr)\ndefine i32 @main() {{\n{calls}ret i32 0\n}}"),
    );
    prints(&folder, &WAYS, "abcdefghijkl");
}

#[test]
#[ignore = "needs the oracles"]
fn globals_link_in_every_kind_of_program() {
    let folder = Folder::new();
    folder.import("globals.ll");
    folder.import("globals.c");
    folder.compile("globals.ll -o direct.o");
    folder.compile("globals.ll -S -o globals.s");
    folder.sh(&format!("{} globals.s -o llvm.o", ASSEMBLERS[0]));
    folder.sh(&format!("{GNU_AS} globals.s -o gnu.o"));
    folder.sh(&format!("{LLC} -mattr=+d globals.ll -o reference.o"));
    folder.sh(&format!("{GCC} -fPIC -c globals.c -o main.o"));
    for object in ["reference.o", "direct.o", "llvm.o", "gnu.o"] {
        for linker in ["bfd", "lld"] {
            let link = format!("{GCC} -fuse-ld={linker} -Wl,--fatal-warnings,-z,text");
            folder.sh(&format!("{link} -shared {object} -o shared.so"));
            assert!(!folder.sh("llvm-nm -D shared.so").contains("concealed"));
            for inputs in [&format!("-static {object}"), &format!("-pie {object}"), "./shared.so"] {
                folder.sh(&format!("{link} main.o {inputs} -o program"));
                assert_eq!(
                    folder.qemu("la464", &["./program"]),
                    "ok\n",
                    "{object}, {linker}, {inputs}"
                );
            }
        }
    }
}

#[test]
#[ignore = "needs the oracles"]
fn long_double_atomics_lose_no_update() {
    let folder = Folder::new();
    folder.write(
        "add.ll",
        "
        define fp128 @add(ptr %p, fp128 %v, i64 %n) {
          br label %loop
        loop:
          %i = phi i64 [0, %0], [%next, %loop]
          atomicrmw fadd ptr %p, fp128 %v seq_cst
          %old = atomicrmw fmax ptr %p, fp128 %v monotonic
          %next = add i64 %i, 1
          %more = icmp ult i64 %next, %n
          br i1 %more, label %loop, label %end
        end:
          ret fp128 %old
        }",
    );
    folder.write(
        "main.c",
        r#"
        #include <pthread.h>
        #include <stdio.h>
        long double sum, add(long double *, long double, long);
        void *work(void *unused) { add(&sum, 0.25, 4000); return 0; }
        int main(void) {
            pthread_t other;
            pthread_create(&other, 0, work, 0), work(0), pthread_join(other, 0);
            printf("%Lg\n", add(&sum, 0.5, 1));
        }"#,
    );
    for (options, cpu) in [GENERIC, LA664] {
        folder.compile(&format!("{options} add.ll -o add.o"));
        folder.sh(&format!("{GCC} main.c add.o -latomic -lm -o add"));
        assert_eq!(folder.qemu(cpu, &["./add"]), "2000.5\n");
    }
}
