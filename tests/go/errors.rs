//! What is refused, and where the error points.

use loongasm::isa::Cpu;
use loongasm::syntax::Syntax;
use proptest::prelude::*;

use crate::files::SAMPLE;
use crate::properties::seeded;
use crate::{assemble, encode};

#[test]
fn an_error_points_at_its_cause() {
    let cases = [
        ("AMADDDBX R5, (R4), R6", "AMADDDBX", "did you mean"),
        ("VSLTB $20, V1, V2", "$20", "-16 to 15"),
        ("AMADDV R6, (R5), F4", "AMADDV R6, (R5), F4", "`R, (R), R`"),
        ("AMADDV R6, (R5), R5", "R5", "must differ"),
        ("MOVF 1(F5), F4", "F5", "not a general register"),
        ("WORD $0x100000000", "$0x100000000", "32 bits"),
        ("MOVW $0x80000000, R4", "$0x80000000", "32 bits"),
        ("SLLV $64, R4", "$64", "0 to 63"),
        ("MOVV 65536(R30), R4", "MOVV 65536(R30), R4", "R30"),
        ("ADDV $65537, R30, R4", "ADDV $65537, R30, R4", "R30"),
        ("MOVV R32, R4", "R32", "not a register"),
        ("VMOVQ V1.W[4], R4", "V1.W[4]", "0 to 3"),
        ("/*", "/*", "no `*/`"),
        ("MOVV $(1/0), R4", "1/0", "zero"),
        ("NOOP; BEQ R4, R5 R6", "R6", "expected `,`"),
    ];
    for (line, culprit, message) in cases {
        let alone = encode(line).unwrap_err();
        assert_eq!(&line[alone.span().unwrap()], culprit);
        let [error] = &assemble(format!("TEXT f(SB), $0\n{line}")).unwrap_err()[..] else {
            panic!("{line}")
        };
        assert_eq!((error.file(), error.line()), (Some("test.s"), Some(2)));
        assert_eq!(&error.quote().unwrap()[error.span().unwrap()], culprit.as_bytes());
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn every_error_of_a_file_is_reported_in_order() {
    let lines = [
        ("NOOP", "outside any function"),
        ("TEXT ·grows(SB), $0", "`grows` needs a stack-split prologue"),
        ("CALL missing<>(SB)", "`missing<>` is not defined"),
        ("JMP nowhere", "no label `nowhere`"),
        ("JMP 99(PC)", "outside the function"),
        ("JMP grows(SB)", "would be one symbol"),
        ("twice: twice:", "defined twice"),
        ("PCALIGN $12", "power of two"),
        ("TEXT ·grows(SB), 4, $0", "defined twice"),
        ("TEXT bare(SB), NOSPLIT, $0", "textflag.h"),
        ("DATA a(SB)/1, $256", "does not fit"),
        ("DATA b(SB)/4, $1", "no GLOBL"),
        ("DATA b+2(SB)/4, $1", "overlap"),
        ("#include \"absent.h\"", "cannot find"),
        ("#if 1", "unknown directive"),
        ("#endif", "no #ifdef"),
        ("#ifndef X", "no #endif"),
    ];
    let errors = assemble(lines.map(|(line, _)| line).join("\n")).unwrap_err();
    assert_eq!(errors.len(), lines.len(), "{errors:#?}");
    for (error, ((_, message), number)) in errors.iter().zip(lines.iter().zip(1..)) {
        assert!(error.line() == Some(number) && error.to_string().contains(message), "{error}");
    }
}

#[test]
fn the_cpu_is_respected() {
    assert!(Syntax::Go.encode("AMCASW R5, (R4), R6", Cpu::LA464).is_err());
}

proptest! {
    #![proptest_config(seeded(1, 3000))]

    #[test]
    fn damaged_text_never_panics(edits in prop::collection::vec((0..SAMPLE.len(), 0..SAMPLE.len(), 0..12usize), 1..4)) {
        let mut source = SAMPLE.as_bytes().to_vec();
        for (to, from, len) in edits {
            let piece = SAMPLE.bytes().skip(from).take(len);
            source.splice(to.min(source.len())..(to + len / 2 + 1).min(source.len()), piece);
        }
        _ = assemble(&source);
        for line in source.split(|&byte| byte == b'\n') {
            _ = Syntax::Go.encode(line, Cpu::LA664);
        }
    }
}
