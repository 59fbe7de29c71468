//! Input past the limits.

use loongasm::ErrorKind;
use loongasm::syntax::{Options, Syntax};

use crate::assemble;
use crate::common::Folder;

const TEXT: &str = "TEXT f(SB), $0\n";

#[test]
fn each_limit_is_a_located_refusal() {
    let doubling: String = (0..60).map(|n| format!("#define M{} M{n}; M{n}\n", n + 1)).collect();
    let sources = [
        format!("{TEXT}MOVV ${}1, R4", "(".repeat(100_000)),
        format!("{TEXT}MOVV ${}1, R4", "-".repeat(100_000)),
        format!("#define A A\n{TEXT}A"),
        format!("#define A(x) A(x x)\n{TEXT}A(1)"),
        format!("#define M0 NOOP\n{doubling}{TEXT}M60"),
        format!("{TEXT}{}", "NOOP; PCALIGN $2048\n".repeat(270_000)),
        "GLOBL big(SB), $1<<40".into(),
        "DATA big(SB)/1, $1\nGLOBL big(SB), $1<<30".into(),
    ];
    for source in sources {
        let errors = assemble(&source).unwrap_err();
        assert!(errors.len() == 1 && errors[0].kind() == ErrorKind::Limit, "{errors:?}");
        assert!(errors[0].file().is_some() && errors[0].line().is_some());
    }
}

#[test]
fn a_file_may_not_include_itself() {
    let folder = Folder::new();
    let source = "#include \"self.s\"\n#include \"self.s\"\n";
    folder.write("self.s", source);
    let path = folder.path("self.s");
    let outcome = Syntax::Go.assemble(path.to_str().unwrap(), source.as_bytes(), &Options::new());
    let errors = outcome.unwrap_err();
    assert_eq!((errors.len(), errors[0].kind(), errors[0].line()), (1, ErrorKind::Limit, Some(1)));
}

#[test]
fn reading_stops_after_a_thousand_errors() {
    assert_eq!(
        assemble(format!("{TEXT}{}", "MOVV R99, R4;".repeat(5000))).unwrap_err().len(),
        1000
    );
}
