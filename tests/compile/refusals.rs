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
            ("call void asm sideeffect \"dbar 0\", \"\"()", "inline assembly"),
            ("%v = call i64 asm \"\", \"={$r3}\"()", "inline assembly"),
            ("invoke void @g() to label %a unwind label %b", "invoke"),
            ("%v = load atomic i64, ptr %p acquire, align 4", "align 4"),
            ("%v = atomicrmw add ptr %p, i128 1 seq_cst, align 8", "align 8"),
            ("%v = cmpxchg ptr %p, i16 1, i16 2 seq_cst seq_cst, align 1", "align 1"),
            ("%v = atomicrmw fadd ptr %p, half 1.0 seq_cst", "half"),
            ("%v = load i8192, ptr %p", "i8192"),
            ("%v = load atomic i256, ptr %p acquire, align 32", "i256"),
            ("%v = udiv i256 1, 2", "division"),
            ("%v = call i256 @llvm.ctpop.i256(i256 1)", "llvm.ctpop.i256"),
            ("musttail call void @g(i256 1)", "musttail"),
            ("call void @g() [\"kcfi\"(i32 1)]", "kcfi"),
            ("call void @llvm.donothing() [\"deopt\"()]", "deopt"),
            ("%v = call double @llvm.sqrt.f64(double %x) [\"new\"()]", "new"),
            ("%v = load i8, ptr %p, !pcsections !0", "pcsections"),
            ("call spir_func void @g()", "spir_func"),
            ("call cc10 void @g()", "cc10"),
            ("call preserve_mostcc void @g()", "preserve_mostcc"),
            ("%v = call ptr @llvm.returnaddress(i32 1)", "another frame"),
            ("callbr void asm \"b $0\", \"!i\"() to label %a [label %b]", "inline assembly"),
            ("%v = load i8, ptr addrspace(1) null", "address space"),
            ("musttail call void @g(ptr byval(i64) %p)", "musttail"),
            ("call ghccc void @g()", "ghccc"),
            ("%v = call {i64, i64, i64} @g()", "two registers"),
        ],
    );
}

#[test]
fn the_refusal_of_a_vector_names_the_flag_that_avoids_them() {
    for ir in [
        "define <4 x i32> @f() {\nret <4 x i32> zeroinitializer\n}",
        "define void @f(<2 x double> %v) {\nret void\n}",
        "define void @f(ptr %p) {\nstore <2 x i64> splat (i64 1), ptr %p\nret void\n}",
        "define void @f() {\n%v = add <2 x i64> undef, undef\nret void\n}",
        "define void @f() {\n%v = insertelement <2 x i64> poison, i64 1, i64 0\nret void\n}",
        "define void @f() {\n%v = bitcast i64 1 to <8 x i8>\nret void\n}",
        "define void @f() {\n%v = call i64 @llvm.vector.reduce.add.v2i64(<2 x i64> undef)\nret void\n}",
    ] {
        let error = object(ir).expect_err(ir);
        assert_eq!((error.kind(), error.function()), (Unsupported, Some("f")), "{ir}: {error}");
        assert!(error.help().is_some_and(|help| help.contains("-mno-lsx")), "{ir}: {error}");
    }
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
            ("%v = trunc i64 %n to i200", "i200"),
            ("%v = add double %x, %x", ""),
        ],
    );
}

#[test]
fn unsupported_globals() {
    for (line, construct) in [
        ("module asm \"nop\"", "assembly"),
        ("!llvm.module.flags = !{!0} !0 = !{i32 1, !\"Code Model\", i32 4}", "-mcmodel=extreme"),
        ("!llvm.module.flags = !{!{i32 1, !\"target-abi\", !\"lp64s\"}}", "lp64s"),
        ("!llvm.module.flags = !{!{i32 1, !\"stack-protector-guard\", !\"tls\"}}", "guard"),
        ("!llvm.module.flags = !{!{i32 1, !\"override-stack-alignment\", i32 64}}", "alignment"),
        ("!llvm.dependent-libraries = !{!0} !0 = !{!\"m\"}", "llvm.dependent-libraries"),
        ("@a = global i8 0, section \"s\", !associated !0", "associated"),
        ("@a = global i8 0, section \"s\", !exclude !0", "exclude"),
        ("@a = external global i8, !absolute_symbol !0", "absolute_symbol"),
        ("@a = appending global [1 x i8] zeroinitializer", "appending"),
        ("@a = global i8 0, partition \"p\"", "partition"),
        ("define void @f() prefix i32 1 { ret void }", "prefix"),
        ("define void @f() prologue i32 1 { ret void }", "prologue"),
        ("define void @f() personality ptr @b { ret void }", "personalities"),
        ("attributes #0 = { nounwind brand_new }", "brand_new"),
        ("target datalayout = \"e-i64:32\"", "i64:32"),
        ("target triple = \"x86_64-linux-gnu\"", "x86_64"),
        ("@p = global i32 ptrtoint (ptr @b to i32)", ""),
    ] {
        let error = object(format!("@b = global i32 0\n{line}")).expect_err(line);
        assert_eq!((error.kind(), error.line()), (Unsupported, Some(2)), "{line}: {error}");
        assert!(error.message().contains(construct), "{line}: {error}");
    }
}
