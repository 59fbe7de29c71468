//! Calls and conversions that make no sense are refused, and builtins become their instructions.

use loongasm::ErrorKind::{self, InvalidIr, Unsupported};

use crate::support::{Rng, functions, object};

fn function(body: &str) -> String {
    format!("define void @f(ptr %p, i64 %n, i32 %w, double %x, fp128 %q) {{\n{body}\nret void\n}}")
}

#[test]
fn each_is_refused_by_name_and_line() {
    let rows: [(ErrorKind, &str, &str); _] = [
        (InvalidIr, "fadd i64 %n, %n", "floating-point"),
        (InvalidIr, "add fp128 %q, %q", "integer"),
        (InvalidIr, "fpext double %x to float", "fpext"),
        (InvalidIr, "fptosi i128 1 to i64", "fptosi"),
        (InvalidIr, "trunc fp128 %q to i64", "trunc"),
        (InvalidIr, "call i8 @llvm.bswap.i8(i8 1)", "llvm.bswap.i8"),
        (InvalidIr, "call i32 @llvm.ctpop.i64(i64 %n)", "result type"),
        (InvalidIr, "call i1 @llvm.is.fpclass.f64(double %x, i32 %w)", "is.fpclass"),
        (InvalidIr, "call void @llvm.loongarch.dbar(i32 %w)", "constant"),
        (InvalidIr, "call i32 @llvm.loongarch.movfcsr2gr(i32 4)", "$fcsr0 to $fcsr3"),
        (
            Unsupported,
            "call void @llvm.memset.inline.p0.i64(ptr %p, i8 0, i64 %n, i1 false)",
            "length",
        ),
        (InvalidIr, "call void @llvm.loongarch.syscall(i32 32768)", "syscall"),
        (Unsupported, "call i64 @llvm.smul.fix.i64(i64 %n, i64 %n, i32 2)", "smul.fix"),
        (Unsupported, "call i64 @llvm.vscale.i64()", "vscale"),
    ];
    for (kind, line, word) in rows {
        let error = object(function(line)).expect_err(line);
        assert_eq!(
            (error.kind(), error.function(), error.line()),
            (kind, Some("f"), Some(2)),
            "{line}"
        );
        assert!(error.message().contains(word), "{line}: {error}");
    }
}

#[test]
fn any_arguments_are_compiled_or_refused() {
    const NAMES: &str = "ctlz cttz ctpop bswap bitreverse fshl abs smax scmp ptrmask umul.with.overflow \
        sshl.sat usub.sat fabs copysign fma fmuladd minimum maximumnum canonicalize is.fpclass fptosi.sat \
        fptoui.sat powi ldexp frexp modf sincos pow lrint memcpy memmove memset objectsize expect \
        is.constant trap clear_cache set.rounding loongarch.crc.w.b.w loongarch.movgr2fcsr";
    let values = [
        "ptr %p",
        "i64 %n",
        "i32 %w",
        "double %x",
        "fp128 %q",
        "i1 1",
        "i8 -1",
        "i32 5",
        "i100 7",
        "{} undef",
    ];
    let mut rng = Rng::new(0);
    let mut accepted = 0;
    for _ in 0..10_000 {
        let pair = [rng.pick(&values), rng.pick(&values)];
        let arguments = Vec::from_iter((0..rng.below(5)).map(|_| rng.pick(&pair))).join(", ");
        let result = rng.pick(&["void", "i1", "{i64,i1}", pair[0].split(' ').next().unwrap()]);
        let line = format!("call {result} @llvm.{}({arguments})", rng.one_of(NAMES));
        match object(function(&line)) {
            Ok(_) => accepted += 1,
            Err(error) => assert_eq!((error.kind(), error.line()), (InvalidIr, Some(2)), "{line}"),
        }
    }
    assert!(accepted > 100, "only {accepted} calls were well formed");
}

#[test]
fn builtins_become_their_instructions() {
    for (call, expected) in [
        ("void @llvm.loongarch.dbar(i32 20)", "dbar 20"),
        ("void @llvm.loongarch.ibar(i32 0)", "ibar 0"),
        ("void @llvm.debugtrap()", "break 0"),
        ("void @llvm.loongarch.movgr2fcsr(i32 2, i32 %w)", "movgr2fcsr $fcsr2, $a2"),
        ("void @llvm.loongarch.syscall(i32 7)", "syscall 7"),
        ("i64 @llvm.loongarch.csrrd.d(i32 5)", ", 5"),
        ("i32 @llvm.loongarch.cpucfg(i32 0)", ", $zero"),
        ("i32 @llvm.loongarch.crc.w.d.w(i64 %n, i32 %w)", ", $a1, $a2"),
    ] {
        let code = functions(&object(function(&format!("call {call}"))).unwrap());
        let text = code["f"][0].to_string();
        assert!(text.ends_with(expected), "{call}: {text}");
    }
    let estimate = function("call double @llvm.loongarch.frecipe.d(double %x)");
    assert!(object(estimate).unwrap_err().message().contains("frecipe"));
}
