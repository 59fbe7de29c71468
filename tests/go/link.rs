//! A `.syso` in a Go program.

use crate::common::{Folder, LOONGASM, text};
use crate::oracle::GO;

const ROUTINES: &str = r#"
#include "textflag.h"

DATA steps<>+3000(SB)/1, $3
GLOBL steps<>(SB), RODATA, $3001

TEXT step<>(SB), NOSPLIT, $0
	MOVB	steps<>+3000(SB), R5
#ifdef WRITABLE
	MOVB	R5, copy<>(SB)
	MOVB	copy<>(SB), R5
GLOBL copy<>(SB), NOPTR, $1
#endif
	RET

TEXT ·addByte(SB), NOSPLIT, $0-24
	CALL	step<>(SB)
	MOVV	p+0(FP), R4
	AMADDDBB	R5, (R4), R6
	MOVB	R6, old+8(FP)
	MOVD	$2.5, F0
	MOVD	F0, half+16(FP)
	RET
"#;

const STUB: &str = "TEXT ·add(SB), 4, $0-24\n\tJMP addByte(SB)\n";

const MAIN: &str = r#"package main

func add(p *byte) (old byte, half float64)

func main() {
	bytes := [4]byte{1, 255, 2, 3}
	old, half := add(&bytes[1])
	if old != 255 || half != 2.5 || bytes != [4]byte{1, 2, 2, 3} {
		panic("wrong")
	}
}
"#;

/// Builds and runs the program, and returns the assembler's warnings.
fn run(flags: &[&str], directive: &str) -> String {
    let folder = Folder::new();
    folder.write("routines.txt", ROUTINES);
    folder.write("stub_loong64.s", STUB);
    folder.write("main.go", format!("{MAIN}{directive}\n"));
    folder.write("go.mod", "module example\n\ngo 1.26\n");
    let command = [LOONGASM, "as", "--syntax", "go", "routines.txt", "-o", "routines_loong64.syso"];
    let output = folder.attempt(&[&command, flags].concat(), "");
    folder.run(&[&GO[..], &["build", "-o", "program"]].concat());
    folder.qemu("max", &["./program"]);
    text(&output.stderr)
}

#[test]
#[ignore = "needs the oracles"]
fn a_static_program_calls_an_atomic_that_go_cannot_name() {
    assert_eq!(run(&[], ""), "");
}

#[test]
#[ignore = "needs the oracles"]
fn writable_data_needs_a_dynamic_program() {
    let warnings = run(&["-D", "WRITABLE"], "//go:cgo_import_dynamic _ _ \"libc.so.6\"");
    assert!(warnings.contains("the address of `copy` unfilled"), "{warnings}");
}
