//! `.S` files, in every command that reads assembly.

use std::fs;

use crate::common::{Folder, GCC, LOONGASM, text};

const CHOICE: &str = "\
#include \"answer.h\"
    .globl f
f:
#ifdef OTHER
    li.w $a0, OTHER
#else
    li.w $a0, ANSWER
#endif
    ret
";

fn with_choice() -> Folder {
    let folder = Folder::new();
    fs::create_dir(folder.path("include")).unwrap();
    folder.write("include/answer.h", "#define ANSWER 42\n");
    folder.write("in.S", CHOICE);
    folder
}

#[test]
#[ignore = "needs the oracles"]
fn definitions_and_folders_reach_the_preprocessor() {
    let folder = with_choice();
    let result = |options: &[&str]| {
        folder.run(&[&[LOONGASM, "run", "in.S", "--call", "f", "-Iinclude"], options].concat())
    };
    assert_eq!(result(&[]), "42\n");
    assert_eq!(result(&["-DOTHER=7"]), "7\n");
    assert_eq!(result(&["--cc", GCC, "--cflags", "-DOTHER='3 + 4'"]), "7\n");
}

#[test]
#[ignore = "needs the oracles"]
fn as_and_convert_take_one_arm() {
    let folder = with_choice();
    folder.run(&[LOONGASM, "as", "in.S", "-Iinclude", "-DOTHER=7", "-o", "ours.o"]);
    folder.run(&[GCC, "-c", "in.S", "-Iinclude", "-DOTHER=7", "-o", "theirs.o"]);
    let code = |object| crate::compare::section(&folder.read(object), ".text");
    assert_eq!(code("ours.o"), code("theirs.o"));
    let go = folder.run(&[LOONGASM, "convert", "--to", "go", "in.S", "-Iinclude"]);
    assert!(go.contains("$42") && !go.contains("OTHER"), "{go}");
}

#[test]
#[ignore = "needs the oracles"]
fn a_barrier_in_an_arm_that_is_left_out_does_not_count() {
    let folder = Folder::new();
    folder.write("in.S", ".globl f\nf: ld.d $a0, $a0, 0\n#if SMP\ndbar 0x14\n#endif\nret\n");
    folder.write(
        "spec.ll",
        "define i64 @f(ptr %p) { %v = load atomic i64, ptr %p acquire, align 8\nret i64 %v }",
    );
    let check = |definition| {
        text(
            &folder
                .attempt(&[LOONGASM, "check", "in.S", "--spec", "spec.ll", definition], "")
                .stdout,
        )
    };
    assert!(check("-DSMP=0").contains("f: faulty"));
    assert!(check("-DSMP=1").contains("1 ok"));
}

#[test]
#[ignore = "needs the oracles"]
fn an_error_names_the_line_before_preprocessing() {
    let folder = Folder::new();
    folder.write("in.S", "#define A\n#if 0\n\n#endif\nnope\n");
    let output = folder.attempt(&[LOONGASM, "as", "in.S", "-o", "in.o"], "");
    assert!(text(&output.stderr).contains("in.S:5:"), "{}", text(&output.stderr));
}

#[test]
fn a_missing_compiler_matters_only_to_a_file_with_directives() {
    let folder = with_choice();
    folder.write("plain.S", "# if it is free\nnop\n");
    let assemble =
        |file| folder.attempt(&[LOONGASM, "as", file, "--cc", "no-cc", "-o", "out.o"], "");
    let refusal = assemble("in.S");
    assert!(text(&refusal.stderr).contains("no such C compiler") && !folder.path("out.o").exists());
    assert!(assemble("plain.S").status.success());
}

#[test]
fn a_directive_in_a_file_that_is_not_preprocessed_gets_a_warning() {
    let folder = Folder::new();
    folder.write("in.s", "#ifdef A\nnop\n#endif\n");
    let output = folder.attempt(&[LOONGASM, "as", "in.s", "-o", "in.o"], "");
    assert!(output.status.success() && text(&output.stderr).contains("`#ifdef` is only a comment"));
}
