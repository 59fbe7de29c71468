//! Whole files, against Go's assembler.

use std::fs;

use loongasm::syntax::{Options, Syntax};

use crate::common::{Folder, LOONGASM};
use crate::oracle::{go_functions, goroot};
use crate::{assemble, encode, functions, section};

pub const SAMPLE: &str = include_str!("sample.s");

/// Branches on both sides of the greatest distance that one word takes.
pub fn far_branches() -> String {
    let branches =
        |to| format!("BEQ R4, {to}; BLT R4, R5, {to}; BFPT {to}; BGTZ R4, {to}; JMP {to}\n");
    let filler = "NOOP\n".repeat(32766);
    format!(
        "TEXT far(SB), 4, $0\nfirst: {}{filler}last: NOOP; NOOP; {}",
        branches("last"),
        branches("first")
    )
}

fn assert_same_as_go(folder: &Folder, file: &str) {
    folder.run(&[LOONGASM, "as", "--syntax", "go", "-I", ".", file, "-o", "ours.o"]);
    let ours = functions(&folder.read("ours.o"));
    let theirs = go_functions(folder, file);
    assert!(!ours.is_empty() && ours.len() == theirs.len());
    for (index, (ours, theirs)) in ours.iter().zip(&theirs).enumerate() {
        let difference = ours.iter().zip(theirs).position(|(a, b)| a != b);
        assert!(ours == theirs, "{file}: function {index} differs at word {difference:?}");
    }
}

#[test]
#[ignore = "needs the oracles"]
fn sample_and_far_branches_have_gos_bytes() {
    let folder = Folder::new();
    for (name, source) in [("sample.s", SAMPLE), ("far.s", &far_branches())] {
        folder.write(name, source);
        assert_same_as_go(&folder, name);
    }
}

#[test]
#[ignore = "needs the oracles"]
fn runtime_atomics_have_gos_bytes() {
    let folder = Folder::new();
    let source = fs::read(goroot().join("src/internal/runtime/atomic/atomic_loong64.s")).unwrap();
    folder.write("atomic.s", source);
    // The compiler writes this header. Both assemblers get the same one, so any offsets will do.
    let define = |name| format!("#define const_offset{name} 67\n");
    folder.write("go_asm.h", ["LOONG64HasLAMCAS", "Loong64HasLAM_BH"].map(define).concat());
    assert_same_as_go(&folder, "atomic.s");
}

#[test]
fn data_is_laid_out() {
    let rodata = section(&assemble(SAMPLE).unwrap(), ".rodata");
    assert_eq!(rodata[..24], *b"\xff\0\xe9\0\0\0\xc0\x3fa\"\n//\xff\0\0\0\0\0\0\0\0\0\0");
    assert_eq!(rodata[24..], [&(-0.5f64).to_le_bytes()[..], &1e3f32.to_le_bytes()].concat());
}

#[test]
fn text_as_people_save_it_gives_the_same_object() {
    let messy = SAMPLE.trim_end().replace('\n', "\r\n").replace("MOVV", "movV").replace("R4", "r4");
    let messy = [b"\xef\xbb\xbf// \xd6\xd0\xce\xc4 ' \"\r\n", messy.as_bytes()].concat();
    assert_eq!(assemble(messy), assemble(SAMPLE));
}

#[test]
fn defines_and_include_folders_are_used() {
    let folder = Folder::new();
    folder.write("textflag.h", "#ifndef ABSENT\n#define VALUE(n) (n * GIVEN)\n#endif\n");
    let options = Options::new().include_folder(folder.path("")).define("GIVEN", "3");
    let source = b"#include \"textflag.h\"\nTEXT f(SB), $0; x1: MOVV $VALUE(VALUE(2)), R4; JMP x1";
    let assembled = Syntax::Go.assemble("test.s", source, &options).unwrap();
    assert_eq!(functions(assembled.object()), [encode("MOVV $18, R4; JMP -1(PC)").unwrap()]);
}

#[test]
fn carriage_returns_alone_end_lines() {
    assert!(assemble(SAMPLE.replace('\n', "\r")).unwrap() == assemble(SAMPLE).unwrap());
}

/// Go divides without a sign, so this is 0 there.
#[test]
fn a_negative_divisor_is_refused() {
    let errors = assemble("TEXT f(SB), 4, $0\nMOVV $4096/-8, R4\nRET\n").unwrap_err();
    assert!(errors[0].to_string().contains("top bit is set"), "{errors:?}");
}
