//! `convert --to go`.

use loongasm::syntax::{Options, Syntax};

use crate::common::{Folder, LOONGASM};

/// In Go's assembly convention: the arguments and the result are on the stack.
const ROUTINE: &str = "# Adds each step to a byte, and returns what it first held.
	.globl	main.addSteps
main.addSteps:
	ld.d	$a0, $sp, 8		# the byte
	ld.b	$t2, $a0, 0
	st.b	$t2, $sp, 16
	la.local $a1, steps
	/* up to the zero */
next:	ld.b	$a2, $a1, 0
	beq	$a2, $zero, done
	amadd_db.b $zero, $a2, $a0
	addi.d	$a1, $a1, 1
	b	next
done:	ret

	.section .rodata
steps:	.byte	1, 2, 4, 0
";

fn convert(source: &str) -> Result<String, Vec<loongasm::Error>> {
    Syntax::Gnu.convert("test.s", source.as_bytes(), &Options::new(), Syntax::Go)
}

#[test]
fn labels_and_comments_are_kept() {
    let expected = "#include \"textflag.h\"

// Adds each step to a byte, and returns what it first held.
TEXT main·addSteps(SB), NOSPLIT|NOFRAME, $0
	MOVV	8(R3), R4	// the byte
	MOVB	(R4), R14
	MOVB	R14, 16(R3)
	MOVV	$steps<>(SB), R5
next:
	// up to the zero
	MOVB	(R5), R6
	BEQ	R6, done
	WORD	$0x385f1880	// amadd_db.b $zero, $a2, $a0
	ADDV	$1, R5, R5
	JMP	next
done:
	RET

DATA steps<>+0(SB)/4, $0x40201
GLOBL steps<>(SB), RODATA|NOPTR, $4
";
    assert_eq!(convert(ROUTINE).unwrap(), expected);
}

#[test]
#[ignore = "needs the oracles"]
fn a_go_program_calls_the_converted_routine() {
    let folder = Folder::new();
    folder.write("routine.txt", ROUTINE);
    folder.run(&[LOONGASM, "convert", "--to", "go", "routine.txt", "-o", "routine_loong64.s"]);
    folder.write("go.mod", "module test\n\ngo 1.26\n");
    folder.write("main.go", "package main\nimport \"fmt\"\nfunc addSteps(p *int8) int8\nfunc main() { b := [3]int8{9, 125, 9}; old := addSteps(&b[1]); fmt.Println(old, b) }\n");
    folder.run(&[
        "env",
        "GOOS=linux",
        "GOARCH=loong64",
        "CGO_ENABLED=0",
        "go",
        "build",
        "-o",
        "program",
    ]);
    assert_eq!(folder.qemu("max", &["./program"]), "125 [9 -124 9]\n");
}

#[test]
fn what_go_would_assemble_wrongly_becomes_a_word() {
    let text = convert("f: xvsadd.hu $xr1, $xr2, $xr3; ll.w $a0, $a1, -32768; ret").unwrap();
    assert!(text.contains("WORD\t$0x744a8c41\t// xvsadd.hu $xr1, $xr2, $xr3\n"), "{text}");
    assert!(text.contains("WORD\t$0x208000a4\t// ll.w $a0, $a1, -32768\n"), "{text}");
}

#[test]
fn what_go_cannot_say_is_refused() {
    let cases = [
        ("f: nop\nla.tls.le $a0, x", "test.s:2: this cannot be converted"),
        ("f: pcaddi $a0, 2", "depends on where the code is"),
        ("f: nop\n.L1: ret\n.data\n.dword .L1", "inside a function"),
        ("f: b 1f\n.globl h\nh: nop\n1: ret", "middle of another function"),
        (".data\n.globl end\ntab: .word 1\nend:", "cannot keep `end` beyond"),
        (".data\nf: .byte 1\n.globl e\n.set e, f + 64", "cannot keep `e` beyond"),
        (".data\n.balign 64\nlock: .word 1", "cannot align `lock<>` to 64"),
        (".section .ctors, \"aw\"\n.quad f", "nothing like the section `.ctors`"),
        ("f: li.d $fp, 1\nret", "overwrites Go's `g`"),
        ("f: la.local $t0, cases\njr $t0\ncases: nop\n1: nop\nb 1b", "whose address is taken"),
    ];
    for (source, message) in cases {
        let error = convert(source).unwrap_err()[0].to_string();
        assert!(error.contains(message), "{error}");
    }
}

#[test]
fn a_variable_is_as_large_as_its_alignment() {
    let text =
        convert(".data\n.balign 16\n.globl a, b\na: .word 1\n.balign 16\nb: .word 2").unwrap();
    assert!(text.contains("GLOBL b(SB), NOPTR, $16\n"), "{text}");
}

#[test]
fn no_name_is_one_of_gos_macros() {
    for name in ["NOSPLIT", "ABIWRAPPER", "REFLECTMETHOD", "GOOS_linux", "GOARCH_loong64"] {
        let errors = convert(&format!(".globl {name}\n{name}: ret")).unwrap_err();
        assert!(errors[0].message().contains("cannot spell"), "{}", errors[0]);
        let text = convert(&format!(".globl f\nf: nop\n{name}: beqz $a0, {name}\nret")).unwrap();
        assert!(!text.contains(&format!("\n{name}:")), "{text}");
        Syntax::Go.assemble("f.s", text.as_bytes(), &Options::new()).expect(&text);
    }
}
