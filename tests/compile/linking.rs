//! What other objects and the linker see: wide arguments, `dso_local`, comdats and the words before an entry.

use crate::common::{Folder, GCC, GNU_AS};

const TRIPLE: &str = "target triple = \"loongarch64-unknown-linux-gnu\"\n";

/// Makes `NAME.MAKER.o` for each maker that it returns.
fn build(folder: &Folder, name: &str, ir: &str) -> [&'static str; 4] {
    folder.write(&format!("{name}.ll"), format!("{TRIPLE}{ir}"));
    folder.sh(&format!(
        "llc -mattr=+d -relocation-model=pic -filetype=obj {name}.ll -o {name}.llc.o"
    ));
    folder.compile(&format!("{name}.ll -o {name}.ours.o"));
    folder.compile(&format!("-S {name}.ll -o {name}.s"));
    folder.sh(&format!("{GNU_AS} {name}.s -o {name}.as.o"));
    folder.sh(&format!(
        "llvm-mc -triple=loongarch64 -mattr=+d -filetype=obj {name}.s -o {name}.mc.o"
    ));
    ["llc", "ours", "as", "mc"]
}

fn output(folder: &Folder, inputs: &str) -> String {
    folder.sh(&format!("{GCC} {inputs} -o program"));
    folder.qemu("la464", &["./program"])
}

#[test]
#[ignore = "needs the oracles"]
fn wide_integers_are_passed_as_llc_passes_them() {
    let types = "i256 %a, i129 signext %b, { i8, i200 } %c, i64, i64, i64, i64, i320 %d, i64 %e";
    let callee = |convention: &str| {
        format!(
            "define {convention} i64 @{convention}({types}) {{
               %a1 = lshr i256 %a, 192\n%a2 = trunc i256 %a1 to i64
               %b1 = sext i129 %b to i192\n%b2 = lshr i192 %b1, 128\n%b3 = trunc i192 %b2 to i64
               %c1 = extractvalue {{ i8, i200 }} %c, 1\n%c2 = lshr i200 %c1, 190\n%c3 = trunc i200 %c2 to i64
               %d1 = lshr i320 %d, 256\n%d2 = trunc i320 %d1 to i64
               %s1 = add i64 %a2, %b3\n%s2 = add i64 %s1, %c3\n%s3 = add i64 %s2, %d2\n%s4 = add i64 %s3, %e
               ret i64 %s4 }}\n"
        )
    };
    let caller = |convention: &str| {
        format!(
            "declare {convention} i64 @{convention}({types})
             define i64 @call_{convention}() {{
               %a = shl i256 20000, 192\n%d = shl i320 300000, 256
               %r = tail call {convention} i64 @{convention}(i256 %a, i129 signext -5, {{ i8, i200 }} {{ i8 1, i200 -1 }},
                 i64 0, i64 0, i64 0, i64 0, i320 %d, i64 4000000)
               ret i64 %r }}\n"
        )
    };
    let folder = Folder::new();
    build(&folder, "callee", &(callee("fastcc") + &callee("ccc")));
    build(&folder, "caller", &(caller("fastcc") + &caller("ccc")));
    folder.write(
        "main.c",
        r#"int printf(const char *, ...); long call_fastcc(), call_ccc();
        int main(void) { printf("%ld %ld", call_fastcc(), call_ccc()); }"#,
    );
    for (caller, callee) in [("llc", "llc"), ("llc", "ours"), ("ours", "llc")] {
        let printed = output(&folder, &format!("main.c caller.{caller}.o callee.{callee}.o"));
        assert_eq!(printed, "4321022 4321022", "{caller} calls {callee}");
    }
}

#[test]
#[ignore = "needs the oracles"]
fn a_library_keeps_its_own_dso_local_definitions() {
    let library = r#"
        @counter = dso_local global [2 x i32] [i32 0, i32 1]
        @second = dso_local alias i32, getelementptr (i8, ptr @counter, i64 4)
        @own = dso_local thread_local global i32 10
        @shared = global i32 100
        define dso_local i32 @inner() noinline section "other" { ret i32 1000 }
        define i32 @total() {
          %a = load i32, ptr getelementptr (i8, ptr @counter, i64 4)
          %b = load i32, ptr @second
          %p = call ptr @llvm.threadlocal.address.p0(ptr @own)
          %c = load i32, ptr %p
          %d = load i32, ptr @shared
          %e = call i32 @inner()
          %s1 = add i32 %a, %b
          %s2 = add i32 %s1, %c
          %s3 = add i32 %s2, %d
          %s4 = add i32 %s3, %e
          ret i32 %s4
        }
        !llvm.module.flags = !{!0}
        !0 = !{i32 8, !"PIC Level", i32 2}"#;
    let folder = Folder::new();
    folder.write("main.c", r#"int printf(const char *, ...), total(void);
        int counter[2] = { 0, 2 }, second = 3, shared = 200; __thread int own = 20; int inner(void) { return 2000; }
        int main(void) { printf("%d", total()); }"#);
    for maker in build(&folder, "library", library) {
        for linker in ["bfd", "lld"] {
            folder.sh(&format!("{GCC} -shared -fuse-ld={linker} library.{maker}.o -o library.so"));
            assert_eq!(output(&folder, "main.c ./library.so"), "1212", "{maker}, {linker}");
        }
    }
}

#[test]
#[ignore = "needs the oracles"]
fn two_copies_of_a_comdat_link_as_one() {
    let unit = r#"
        $v = comdat any
        $"no such symbol" = comdat any
        @v = global i32 0, comdat
        @elsewhere = external global i32
        @llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [
          { i32, ptr, ptr } { i32 65535, ptr @init, ptr @v }, { i32, ptr, ptr } { i32 65535, ptr @init, ptr @elsewhere }]
        define internal void @init() section ".text.startup" comdat($v) {
          %a = load i32, ptr @v
          %b = call i32 @next(i32 %a)
          store i32 %b, ptr @v
          ret void
        }
        define i32 @next(i32 %n) comdat($"no such symbol") {
          switch i32 %n, label %b0 [i32 1, label %b1  i32 2, label %b2  i32 3, label %b1  i32 4, label %b2  i32 5, label %b1]
        b0: ret i32 1
        b1: ret i32 2
        b2: ret i32 3
        }"#;
    let folder = Folder::new();
    folder.write(
        "main.c",
        r#"int printf(const char *, ...); extern int v; int main(void) { printf("%d", v); }"#,
    );
    for maker in build(&folder, "unit", unit) {
        for linker in ["bfd", "lld"] {
            let inputs = format!("-fuse-ld={linker} main.c unit.{maker}.o unit.ours.o unit.llc.o");
            assert_eq!(output(&folder, &inputs), "1", "{maker}, {linker}");
        }
    }
}

#[test]
#[ignore = "needs the oracles"]
fn the_words_of_checked_calls_stand_before_the_entry() {
    let unit = "define void @first() { ret void }
        define void @both() !func_sanitize !0 !kcfi_type !1 { ret void }
        define void @aligned() align 64 !kcfi_type !1 { ret void }
        declare !kcfi_type !1 void @declared()
        !0 = !{i32 -1056584962, i32 7}
        !1 = !{i32 305419896}";
    let folder = Folder::new();
    folder.write(
        "main.c",
        r#"int printf(const char *, ...); extern unsigned both[], aligned[];
        int main(void) { printf("%x %x %x %x", both[-3], both[-2], both[-1], aligned[-1]); }"#,
    );
    for maker in build(&folder, "unit", unit) {
        let printed = output(&folder, &format!("-w main.c unit.{maker}.o"));
        assert_eq!(printed, "12345678 c105cafe 7 12345678", "{maker}");
    }
}
