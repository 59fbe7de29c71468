//! What cannot be compiled is refused by function, line and construct.

use loongasm::ErrorKind::{self, InvalidIr, Unsupported};

use crate::support::object;

fn refuses(kind: ErrorKind, rows: &[(&str, &str)]) {
    let wrong = rows.iter().filter_map(|&(line, construct)| {
        let ir = format!(
            "declare void @g()\ndefine void @f(ptr %p, i64 %n, double %x) {{\n{line}\nret void\n}}"
        );
        let Err(error) = object(ir) else { return Some(format!("{line}: accepted")) };
        let found = (error.kind(), error.function(), error.line());
        let is_right = found == (kind, Some("f"), Some(3)) && error.message().contains(construct);
        (!is_right).then(|| format!("{line}: {found:?} {}", error.message()))
    });
    assert_eq!(wrong.collect::<Vec<_>>(), [""; 0]);
}

#[test]
fn unsupported_instructions() {
    refuses(
        Unsupported,
        &[
            ("%v = load <2 x i64>, ptr %p", "vector"),
            ("%v = call ptr @llvm.threadlocal.address.p0(ptr %p)", "llvm.threadlocal.address"),
            ("call void asm sideeffect \"dbar 0\", \"\"()", "inline assembly"),
            ("%v = call i64 asm \"\", \"=r\"()", "inline assembly"),
            ("invoke void @g() to label %a unwind label %b", "invoke"),
            ("%v = fadd double %x, %x", "fadd"),
            ("%v = fptosi double %x to i64", "fptosi"),
            ("%v = alloca i8, i64 %n", "alloca"),
            ("%v = call i64 @llvm.ctpop.i64(i64 %n)", "llvm.ctpop.i64"),
            ("%v = load atomic i64, ptr %p acquire, align 4", "align 4"),
            ("%v = atomicrmw add ptr %p, i128 1 seq_cst, align 8", "align 8"),
            ("%v = cmpxchg ptr %p, i16 1, i16 2 seq_cst seq_cst, align 1", "align 1"),
            ("%v = atomicrmw fadd ptr %p, half 1.0 seq_cst", "half"),
            ("%v = load i256, ptr %p", "i256"),
            ("%v = load i8, ptr addrspace(1) null", "address space"),
            ("%v = va_arg ptr %p, i64", "va_arg"),
            ("musttail call void @g()", "musttail"),
            ("call void @g(ptr byval(i64) %p)", "byval"),
            ("call ghccc void @g()", "ghccc"),
            ("%v = call {i64, i64, i64} @g()", "two registers"),
        ],
    );
}

#[test]
fn invalid_instructions() {
    refuses(
        InvalidIr,
        &[
            ("%v = load atomic i8, ptr %p release, align 1", "a load must be"),
            ("store atomic i8 0, ptr %p acquire, align 1", "a store must be"),
            ("%v = cmpxchg ptr %p, i8 0, i8 1 seq_cst release", "failure ordering"),
            ("fence monotonic", "a fence must be"),
            ("%v = atomicrmw add ptr %p, double %x seq_cst", "an integer"),
            ("%v = add i32 %n, 1", "i32"),
            ("%v = add i64 %v, 1", "definition"),
            ("%v = zext i64 %n to i8", "i8"),
            ("%v = add double %x, %x", ""),
        ],
    );
}

#[test]
fn unsupported_globals() {
    for (line, construct) in [
        ("@t = thread_local global i32 0", "thread-local"),
        ("@a = alias i32, ptr @b", "alias"),
        ("@llvm.global_ctors = appending global [0 x ptr] zeroinitializer", "constructors"),
        ("module asm \"nop\"", "assembly"),
        ("target triple = \"x86_64-linux-gnu\"", "x86_64"),
        ("@p = global i32 ptrtoint (ptr @b to i32)", ""),
    ] {
        let error = object(format!("@b = global i32 0\n{line}")).expect_err(line);
        assert_eq!((error.kind(), error.line()), (Unsupported, Some(2)), "{line}: {error}");
        assert!(error.message().contains(construct), "{line}: {error}");
    }
}
