//! The stack protector guards the functions that llc guards, and catches the overruns that llc's build does.

use std::collections::BTreeSet;

use crate::common::{Folder, GCC};

const LEVELS: [&str; 4] =
    ["ssp", "ssp \"stack-protector-buffer-size\"=\"4\"", "sspstrong", "sspreq"];

const ALLOCAS: [&str; 13] = [
    "i64",
    "[3 x i8]",
    "[4 x i8]",
    "[8 x i8]",
    "[1 x i32]",
    "[9 x i32]",
    "[2 x [8 x i8]]",
    "{ i64, i64 }",
    "{ i32, { [8 x i8] } }",
    "{ i32, [8 x i16] }",
    "i64, i64 2",
    "i8, i64 8",
    "i8, i64 %n",
];

const USES: [&str; 6] = [
    "store volatile i8 1, ptr %a",
    "call void @g(ptr %a)",
    "store volatile ptr %a, ptr null",
    "%b = getelementptr i8, ptr %a, i64 %n\nstore volatile i8 1, ptr %b",
    "%b = getelementptr i8, ptr %a, i64 100\nstore volatile i8 1, ptr %b",
    "call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 2, i1 true)",
];

fn guarded(assembly: &[u8]) -> BTreeSet<String> {
    let assembly = String::from_utf8_lossy(assembly);
    let functions = assembly.split("\nf").filter(|code| code.contains("__stack_chk_fail"));
    functions.map(|code| code.split(':').next().unwrap().into()).collect()
}

#[test]
#[ignore = "needs the oracles"]
fn each_level_guards_what_llc_guards() {
    let mut ir = String::from("declare void @g(ptr)\n");
    for (l, level) in LEVELS.iter().enumerate() {
        for (a, alloca) in ALLOCAS.iter().enumerate() {
            for (u, used) in USES.iter().enumerate() {
                ir += &format!(
                    "define void @f{l}_{a}_{u}(i64 %n) {level} {{\n%a = alloca {alloca}\n{used}\nret void\n}}\n"
                );
            }
        }
    }
    let folder = Folder::new();
    folder.write("in.ll", ir);
    folder.sh("llc -mtriple=loongarch64 in.ll -o theirs.s");
    folder.compile("-S in.ll -o ours.s");
    let theirs = guarded(&folder.read("theirs.s"));
    assert!(theirs.len() > 100, "{theirs:?}");
    let ours = guarded(&folder.read("ours.s"));
    assert_eq!(Vec::from_iter(ours.symmetric_difference(&theirs)), [""; 0]);
}

/// Prints how the slots lie, and then writes one byte past the first large array.
const OVERRUN: &str = r#"
    #include <stdio.h>
    struct settings { long flags, a, b, c, d, e; };
    __attribute__((noinline)) void use(char *large, char *small, void *taken, volatile char *end) {
        printf("%d %d\n", large > small, small > (char *)taken);
        fflush(stdout);
        *end = ~*end;
    }
    int main(int argc, char **argv) {
        struct settings taken = { 0 };
        char small[3], large[13];
        use(large, small, &taken, large + 12 + argc);
        return 0;
    }"#;

#[test]
#[ignore = "needs the oracles"]
fn arrays_lie_next_to_the_guard() {
    let folder = Folder::new();
    folder.write("in.c", OVERRUN);
    for level in ["-fstack-protector-strong", "-fstack-protector-all"] {
        folder.clang(&["-O1", level, "-S", "-emit-llvm", "in.c"]);
        folder.sh("llc -relocation-model=pic -filetype=obj in.ll -o theirs.o");
        folder.compile("in.ll -o ours.o");
        for object in ["theirs.o", "ours.o"] {
            folder.run(&[GCC, "-static", object, "-o", "program"]);
            let output = folder.attempt(&["qemu-loongarch64", "./program"], "");
            assert_eq!(output.stdout, b"1 1\n", "{object}");
            assert!(String::from_utf8_lossy(&output.stderr).contains("stack smashing"), "{object}");
        }
    }
}
