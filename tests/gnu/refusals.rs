//! Bad input.

use loongasm::syntax::{Options, Syntax};
use loongasm::{Error, ErrorKind};
use proptest::prelude::*;

use crate::common::{Folder, LOONGASM, repo, text};
use crate::properties::seeded;

fn errors(source: &str) -> Vec<Error> {
    Syntax::Gnu.assemble("test.s", source.as_bytes(), &Options::new()).expect_err(source)
}

#[test]
fn every_error_is_reported_with_its_line() {
    let cases = [
        ("amad.w $a0, $a1, $a2", "did you mean `amadd.w`?"),
        ("addi.d $a0, $a0, 2048", "from -2048 to 2047"),
        ("addi.d $a0, $a0, a1", "the register is `$a1`"),
        ("add.d $a0, $fa0, $a1", "a general register"),
        ("amadd.d $a0, $a1, $a0", "rd must differ"),
        ("b .Lnowhere", "`.Lnowhere` is local to this file, but is not defined"),
        ("b 7f", "a label that does not follow"),
        ("b 7b", "no label `7:`"),
        ("twice: twice:", "already defined"),
        (".byte 256", "does not fit 8 bits"),
        (".word 1 / 0", "division by zero"),
        (".wrod 1", "did you mean `.word`?"),
        ("ori $a0, $zero, 6 & 3 + 1", "add parentheses"),
        ("addi.d $a0, $zero, 1 == 1", "different values"),
        ("ori $a0, $a0, %pc_hi20(x)", "does not apply"),
        ("li.w $a0, 1 << 32", "use `li.d`"),
        (".ascii \"open", "ends inside a string"),
        (".cfi_offset 1, -8", "no `.cfi_startproc`"),
        (".loc 3 1", "no `.file 3`"),
        (".include \"missing.s\"", "cannot find"),
        ("loop = loop + 1", "in terms of itself"),
        (".if 1", "no `.endif`"),
    ];
    let found = errors(&cases.map(|(line, _)| line).join("\n"));
    assert_eq!(found.len(), cases.len(), "{found:#?}");
    for ((error, (source, message)), line) in found.iter().zip(cases).zip(1..) {
        assert_eq!(
            (error.file(), error.line(), error.quote()),
            (Some("test.s"), Some(line), Some(source.as_bytes()))
        );
        assert!(error.to_string().contains(message), "{error}");
    }
}

#[test]
fn an_error_in_a_macro_names_the_body_and_the_call() {
    let [error] = &errors(".macro m x\nnop\naddi.d $a0, $a0, \\x\n.endm\nm 1\nm 9999\n")[..] else {
        panic!()
    };
    assert_eq!((error.line(), error.quote()), (Some(3), Some(&b"addi.d $a0, $a0, 9999"[..])));
    assert_eq!(error.help(), Some("this is expanded from test.s:6"));
}

#[test]
fn an_error_follows_the_preprocessors_line_markers() {
    let [error] = &errors("# 40 \"entry.S\"\nnop\nnope\n")[..] else { panic!() };
    assert_eq!((error.file(), error.line()), (Some("entry.S"), Some(41)));
}

#[test]
fn what_widening_a_branch_would_falsify_is_refused() {
    for start in ["b 12\nbeq $a0, $a1, 9f\nnop", "1: beq $a0, $a1, 9f\n2: li.d $a0, 2b - 1b"] {
        assert_eq!(
            errors(&format!("{start}\n.zero 1 << 18\n9:"))[0].kind(),
            ErrorKind::Label,
            "{start}"
        );
    }
}

#[test]
fn hostile_input_is_refused_within_a_memory_cap() {
    let cases = [
        (
            format!("nop\n.word {}1{}", "(".repeat(100_000), ")".repeat(100_000)),
            "nests more than 256",
        ),
        (format!("nop\n.word {}1", "-".repeat(100_000)), "nests more than 256"),
        ("nop\n.rept 4000000000\nnop\n.endr".into(), "expand to more than"),
        (".rept 100000\n.rept 100000\n.endr\n.endr".into(), "expand to more than"),
        ("nop\n.zero 1<<40".into(), "larger than"),
        (".bss\n.zero 1<<40".into(), "larger than"),
        ("nop\n.include \"test.s\"\n.include \"test.s\"".into(), "nest more than 256"),
        (".macro again\nagain; again\n.endm\nagain".into(), "nest more than 256"),
        (".macro grow x\ngrow \\x\\x\n.endm\ngrow a".into(), "expand to more than"),
        ("1:\n.zero 2f - 1b + 1\n2:".into(), "never settles"),
    ];
    for (source, message) in cases {
        let folder = Folder::new();
        folder.write("test.s", &source);
        let output = folder.attempt(
            &["sh", "-c", "ulimit -v 2000000; exec \"$0\" as test.s -o test.o", LOONGASM],
            "",
        );
        let report = text(&output.stderr);
        assert_eq!(output.status.code(), Some(1), "{report}");
        assert!(report.contains(message) && report.contains("test.s:2:"), "{report}");
        assert!(!folder.path("test.o").exists());
    }
}

proptest! {
    #![proptest_config(seeded(1, 1500))]

    #[test]
    fn a_damaged_file_gives_an_object_or_located_errors(edits in prop::collection::vec((any::<prop::sample::Index>(), any::<prop::sample::Index>(), 0..24_usize), 1..6)) {
        let mut source = std::fs::read(repo("tests/data/by-hand.s")).unwrap();
        for (from, to, len) in edits {
            let from = from.index(source.len() - len);
let to = to.index(source.len() - len);
            source.copy_within(from..from + len, to);
        }
        for error in Syntax::Gnu.assemble("test.s", &source, &Options::new()).err().unwrap_or_default() {
            prop_assert!(error.line().is_some(), "{error}");
        }
    }
}

#[test]
fn a_table_is_not_lost_in_a_section_of_zeros() {
    let source = ".section .eh_frame, \"a\", @nobits; .text; .cfi_startproc; nop; .cfi_endproc";
    assert!(errors(source)[0].message().contains("`.eh_frame` can hold only zeros"));
}

#[test]
fn a_common_symbol_keeps_its_strictest_alignment() {
    let object = |source: &str| {
        Syntax::Gnu
            .assemble("test.s", source.as_bytes(), &Options::new())
            .unwrap()
            .object()
            .to_vec()
    };
    let strict = object(".comm x, 4, 16");
    assert_ne!(object(".comm x, 4, 4"), strict);
    assert_eq!(object(".comm x, 4, 4; .comm x, 4, 16"), strict);
    assert_eq!(object(".comm x, 4, 16; .comm x, 4, 4"), strict);
}
