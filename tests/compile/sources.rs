//! C and C++ as input, and errors that point into a template of inline assembly.

use loongasm::codegen;
use loongasm::frontend::llvm;

use crate::common::{Folder, GCC, LOONGASM, text};
use crate::support::{functions, object};

const SUM: &str = "int sum(const int *items, int len) { int all = BASE; while (len--) all += *items++; return all; }";

#[test]
#[ignore = "needs the oracles"]
fn compile_and_run_take_c_and_cpp() {
    let folder = Folder::new();
    folder.write("sum.c", SUM);
    folder.write("sum.cpp", format!("extern \"C\" {SUM}"));
    let items =
        format!("ro:i32={}", Vec::from_iter((1..=40).map(|item| item.to_string())).join(","));
    for source in ["sum.c", "sum.cpp"] {
        for (cpu, add) in [("generic", "vadd.w"), ("la664", "xvadd.w")] {
            let options = [source, "--cpu", cpu, "--cflags", "-DBASE=1000"];
            folder.run(&[&[LOONGASM, "compile", "-o", "sum.o"], &options[..]].concat());
            assert!(
                functions(&folder.read("sum.o"))["sum"]
                    .iter()
                    .any(|inst| inst.opcode().mnemonic() == add)
            );
            let printed = folder.run(
                &[&[LOONGASM, "run"], &options[..], &["--call", "sum", &items, "40"]].concat(),
            );
            assert_eq!(printed.lines().next(), Some("1820"));
        }
    }
    let output = folder.attempt(&[LOONGASM, "compile", "sum.c", "-o", "broken.o"], "");
    assert!(!output.status.success() && text(&output.stderr).contains("BASE"), "{output:?}");
    assert!(!folder.path("broken.o").exists());
}

#[test]
fn run_refuses_what_it_cannot_pass() {
    let folder = Folder::new();
    for (ty, obstacle) in
        [("<4 x i32>", "vector"), ("half", "a float of 16"), ("{ i64, i64, i64 }", "two registers")]
    {
        folder.write("f.ll", format!("define {ty} @f() {{ ret {ty} zeroinitializer }}"));
        let output = folder.attempt(&[LOONGASM, "run", "f.ll", "--call", "f"], "");
        assert!(!output.status.success() && text(&output.stderr).contains(obstacle), "{output:?}");
    }
}

#[test]
fn an_error_in_inline_assembly_points_into_the_template() {
    let ir = r#"define void @f(i64 %n) {
        call void asm sideeffect "nop\0Aaddi.d $0, $0, 5000", "r"(i64 %n)
        ret void
    }"#;
    let error = object(ir).unwrap_err();
    assert_eq!(error.function(), Some("f"));
    let folder = Folder::new();
    folder.write("f.ll", ir);
    let shown = text(&folder.attempt(&[LOONGASM, "compile", "f.ll", "-o", "f.o"], "").stderr);
    assert!(
        shown.contains("<inline asm>:2:") && shown.contains("addi.d $a0, $a0, 5000"),
        "{shown}"
    );
}

#[test]
#[ignore = "needs the oracles"]
fn another_compiler_gives_the_signature_or_a_warning() {
    let folder = Folder::new();
    folder.write("twice.c", "double twice(double x) { return FACTOR * x; }");
    let run = |compiler| {
        folder.attempt(
            &[LOONGASM, "run", "twice.c", "-DFACTOR=2", "--cc", compiler, "--call", "twice", "1.5"],
            "",
        )
    };
    assert_eq!(text(&run("clang").stdout), "3.0\n");
    assert!(text(&run(GCC).stderr).contains("--returns"));
    let output = folder
        .attempt(&[LOONGASM, "compile", "twice.c", "-DFACTOR=2", "--cc", GCC, "-o", "twice.o"], "");
    assert!(text(&output.stderr).contains("name a clang"), "{output:?}");
}

#[test]
fn the_address_of_a_block_that_no_branch_uses_gets_a_warning() {
    for (end, count) in [("br label %here", 1), ("indirectbr ptr %p, [label %here]", 0)] {
        let ir =
            format!("define ptr @f(ptr %p) {{\n{end}\nhere:\nret ptr blockaddress(@f, %here)\n}}");
        let (_, warnings) =
            codegen::compile_with_warnings(&llvm::parse(&ir).unwrap(), codegen::Options::new())
                .unwrap();
        assert_eq!(warnings.len(), count, "{ir}");
    }
}
