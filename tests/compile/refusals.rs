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
            ("%v = load <vscale x 2 x i64>, ptr %p", "scalable"),
            ("%v = load <2 x i256>, ptr %p", "<2 x i256>"),
            ("call void asm sideeffect unwind \"nop\", \"\"()", "may throw"),
            ("call void asm \"b $0\", \"i\"(ptr blockaddress(@f, %a))", "address of a block"),
            ("%v = load atomic i64, ptr %p acquire, align 4", "align 4"),
            ("%v = atomicrmw add ptr %p, i128 1 seq_cst, align 8", "align 8"),
            ("%v = cmpxchg ptr %p, i16 1, i16 2 seq_cst seq_cst, align 1", "align 1"),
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
            ("%v = load i8, ptr addrspace(1) null", "address space"),
            ("musttail call void @g(ptr byval(i64) %p)", "musttail"),
            ("call ghccc void @g()", "ghccc"),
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
            ("call void @llvm.ubsantrap(<4 x i32> zeroinitializer)", "llvm.ubsantrap"),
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
        ("define void @f() personality ptr @__CxxFrameHandler3 { ret void }", "personalit"),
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

#[test]
fn a_section_of_zeros_takes_no_code_and_no_table() {
    let function = "define i32 @f(i32 %a) {
        switch i32 %a, label %d [i32 0, label %x i32 1, label %y i32 2, label %x i32 3, label %y i32 4, label %x]
        x: ret i32 5  y: ret i32 6  d: ret i32 7 }";
    let in_section = |name| format!("@a = global i32 0 \"bss-section\"=\"{name}\"\n{function}");
    assert!(object(in_section(".mine")).is_ok());
    assert!(object(in_section(".text")).is_err());
    for name in [".rodata", ".eh_frame"] {
        let error = object(in_section(name)).expect_err(name);
        assert!(error.message().contains(&format!("`{name}` can hold only zeros")), "{error}");
    }
}

#[test]
fn a_function_for_la32() {
    let ir = r#"define void @f() "target-cpu"="la32s" "target-features"="+d" { ret void }"#;
    let error = object(ir).unwrap_err();
    assert!(error.function() == Some("f") && error.message().contains("LA64"), "{error}");
}
