//! Single statements, against Go's test data and its assembler.

use std::fs;

use loongasm::ErrorKind;
use loongasm::isa::Cpu;
use loongasm::syntax::Syntax;

use crate::oracle::{go_lines, goroot};
use crate::{assemble, encode, functions, words};

/// The lines of Go's test data that record a fault as if it were right: what they contain, and why.
const GO_BUGS: [(&[&str], &str); 8] = [
    (&["XVSADDHU"], "Go encodes xvsadd.wu"),
    (&["\tVADDWEVWHU"], "Go encodes vaddwev.d.wu"),
    (&["VSLTH", "$16,"], "16 does not fit, and wraps to -16"),
    (&["(F5)"], "F5 is taken for R5"),
    (&["P\t", "81985529216486896(R"], "the base register is overwritten"),
    (&["VMOVQ", "(FP)"], "the base is R0, not the stack pointer"),
    (&["P\t", "32768(R"], "an offset with bit 15 set comes out 65536 too low"),
    (&["P\t", "-2145518592(R"], "an offset with bit 15 set comes out 65536 too low"),
];

fn test_data(name: &str) -> String {
    fs::read_to_string(goroot().join("src/cmd/asm/internal/asm/testdata").join(name)).unwrap()
}

fn recorded(line: &str) -> Option<Vec<u32>> {
    let (code, hex) = line.rsplit_once("//").map(|(code, hex)| (code.trim(), hex.trim()))?;
    let is_code = !code.is_empty() && !code.starts_with("//") && hex.len() % 8 == 0;
    let byte = |at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
    let bytes: Vec<u8> = (0..hex.len()).step_by(2).map(byte).collect::<Option<_>>()?;
    is_code.then(|| words(&bytes))
}

/// The last `count` words of a function that ends with `line`.
fn in_context(before: &str, line: &str, count: usize) -> Vec<u32> {
    let code = functions(&assemble(format!("{before}{line}")).unwrap()).remove(0);
    code[code.len() - count..].into()
}

#[test]
#[ignore = "needs the oracles"]
fn test_data_matches() {
    let mut counts = [0, 0];
    let mut excused = 0;
    let mut wrong = Vec::new();
    for name in ["", "enc1", "enc2", "enc3", "enc4", "enc5", "enc6"] {
        let mut before = String::from("TEXT test(SB), 4, $0\n");
        for line in test_data(&format!("loong64{name}.s")).lines() {
            let Some(expected) = recorded(line) else {
                before.extend(line.ends_with(':').then_some([line, "\n"]).into_iter().flatten());
                continue;
            };
            let ours = match encode(line) {
                Err(error) if error.kind() == ErrorKind::Unsupported => {
                    Ok(in_context(&before, line, expected.len()))
                }
                outcome => outcome,
            };
            counts[usize::from(expected.len() > 1)] += 1;
            if ours.as_ref() == Ok(&expected) {
                before += &format!("{line}\n");
            } else if GO_BUGS.iter().any(|(marks, _)| marks.iter().all(|m| line.contains(m))) {
                println!("a bug of Go's: {}", line.trim());
                excused += 1;
            } else {
                wrong.push(format!("{line}: {ours:08x?}"));
            }
        }
    }
    println!("{counts:?} encodings of one word and of more; {excused} are Go's bugs");
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
    assert!(counts[0] >= 1254 && counts[1] >= 306, "{counts:?}");
}

#[test]
#[ignore = "needs the oracles"]
fn error_file_is_refused() {
    let source = test_data("loong64error.s");
    let marked = source.lines().zip(1..).filter(|(line, _)| line.contains("// ERROR"));
    let expected: Vec<_> = marked.map(|(_, number)| Some(number)).collect();
    let lines: Vec<_> = assemble(&source).unwrap_err().iter().map(|error| error.line()).collect();
    assert_eq!(lines, expected);
}

/// Go chooses by whether each of four fields is zeros, ones, or starts with either.
fn constants() -> impl Iterator<Item = i64> {
    let field = |choice: i64, len: u32| {
        [0, -1, 5, 1 << (len - 1) | 5][choice as usize & 3] & ((1 << len) - 1)
    };
    let patterns = (0..256).map(move |n| {
        field(n, 12) | field(n >> 2, 20) << 12 | field(n >> 4, 20) << 32 | field(n >> 6, 12) << 52
    });
    patterns.chain(edges())
}

fn edges() -> impl Iterator<Item = i64> {
    [0, 2046, 2048, 4096, 8192, 32768, 65536]
        .into_iter()
        .flat_map(|n| n - 2..n + 3)
        .flat_map(|n| [n, -n])
}

#[test]
#[ignore = "needs the oracles"]
fn expansions_have_gos_bytes() {
    let mut lines = Vec::new();
    for n in constants() {
        lines.extend(["MOVV", "ADDV", "SUBV", "AND", "XOR"].map(|name| format!("{name} ${n}, R4")));
    }
    for n in edges() {
        lines.extend(
            ["MOVW", "ADD", "SUB", "SGT", "SGTU", "OR"].map(|name| format!("{name} ${n}, R4")),
        );
        lines.extend([
            format!("MOVV ${n}(R5), R4"),
            format!("MOVV $x+{n}(FP), R4"),
            format!("MOVHU {n}(R5), R4"),
            format!("MOVB $0, {n}(R5)"),
            format!("MOVD F1, x+{n}(SP)"),
        ]);
    }
    let others =
        ["SLL $0, R4", "MOVD $0.0, F1", "MOVW $-5, F1", "TNE $3, R4, R5", "UNDEF", "ORN $0, R4"];
    lines.extend(others.map(String::from));
    for (line, expected) in lines.iter().zip(go_lines(&lines)) {
        assert_eq!(encode(line), Ok(expected), "{line}");
    }
}

#[test]
fn what_go_gets_wrong_is_right() {
    let cases = [
        ("LL 32768(R5), R4", "addu16i.d $s7, $zero, 1; add.d $s7, $s7, $a1; ll.w $a0, $s7, -32768"),
        ("SC R4, -32768(R5)", "sc.w $a0, $a1, -32768"),
        ("VMOVQ y+16(FP), V2", "vld $vr2, $sp, 24"),
        ("XVSADDHU X1, X2, X3", "xvsadd.hu $xr3, $xr2, $xr1"),
        ("VADDWEVWHU V1, V2, V3", "vaddwev.w.hu $vr3, $vr2, $vr1"),
        (
            "MOVVP 0x100000000(R5), R4",
            "lu12i.w $s7, 0; ori $s7, $s7, 0; lu32i.d $s7, 1; lu52i.d $s7, $s7, 0;
             add.d $s7, $s7, $a1; ldptr.d $a0, $s7, 0",
        ),
        (
            "MOVB 0x7ffff800(R5), R4",
            "lu12i.w $s7, 0x7ffff; ori $s7, $s7, 0x800; lu32i.d $s7, 0; lu52i.d $s7, $s7, 0;
             add.d $s7, $s7, $a1; ld.b $a0, $s7, 0",
        ),
    ];
    for (go, gnu) in cases {
        assert_eq!(encode(go), Syntax::Gnu.encode(gnu.replace('\n', ""), Cpu::LA664), "{go}");
    }
}
