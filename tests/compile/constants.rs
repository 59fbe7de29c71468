//! Constant expressions on vectors, and other rare IR, against LLVM's own folding.

use crate::call::callable;
use crate::common::Folder;
use crate::support::object;

/// Each is the body of a function that returns `i64 %r`.
const BODIES: [&str; 6] = [
    "%r = add i64 bitcast (<2 x i32> <i32 1, i32 -2> to i64), 0",
    "%r = extractelement <2 x i64> bitcast (<4 x float> <float 1.0, float 2.0, float -3.0, float 0.5> to <2 x i64>), i32 1",
    "%v = extractelement <4 x i24> bitcast (<2 x i48> <i48 305419896000, i48 -7> to <4 x i24>), i32 1  %r = zext i24 %v to i64",
    "%r = add i64 bitcast (<8 x i8> bitcast (<4 x i16> <i16 1, i16 2, i16 3, i16 -4> to <8 x i8>) to i64), 0",
    "%v = add i8 300, -200  %r = zext i8 %v to i64",
    "%v = extractelement %pair <i32 5, i32 6>, i32 1  %r = zext i32 %v to i64",
];

#[test]
#[ignore = "needs the oracles"]
fn each_has_the_value_that_opt_finds() {
    let folder = Folder::new();
    for body in BODIES {
        let ir = format!("%pair = type <2 x i32>\ndefine i64 @f() {{ {body}  ret i64 %r }}");
        folder.write("f.ll", &ir);
        let folded =
            folder.run(&["opt", "-mtriple=loongarch64", "-passes=instcombine", "-S", "f.ll"]);
        let (_, number) = folded.lines().find_map(|line| line.split_once("ret i64 ")).unwrap();
        let found = callable(&object(&ir).unwrap(), "f")(0, 0);
        assert_eq!(found.cast_signed().to_string(), number, "{body}");
    }
}

/// The square of a polynomial over GF(2) has its bits spread out.
#[test]
fn a_carryless_product() {
    let ir = "define i64 @f(i64 %a, i64 %b) { %r = call i64 @llvm.clmul.i64(i64 %a, i64 %b)  ret i64 %r }";
    let mut product = callable(&object(ir).unwrap(), "f");
    assert_eq!([product(1, 2), product(5, 6), product(0xff, 0xff)], [2, 30, 0x5555]);
    assert_eq!(product(u64::MAX, u64::MAX), 0x5555_5555_5555_5555);
}

#[test]
fn an_address_goes_through_a_vector_unchanged() {
    let ir = "define i64 @f() {
        %r = sub i64 bitcast (<1 x i64> <i64 ptrtoint (ptr @f to i64)> to i64), ptrtoint (ptr @f to i64)
        ret i64 %r
    }";
    assert_eq!(callable(&object(ir).unwrap(), "f")(1, 2), 0);
}
