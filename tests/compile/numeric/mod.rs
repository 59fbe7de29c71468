//! Each floating-point instruction and each intrinsic, on edge values, against llc's code.

mod malformed;
mod operations;

use loongasm::ErrorKind;
use loongasm::frontend::llvm;
use loongasm::ir::Interpreter;

use crate::common::{Folder, GCC, LOONGASM, text};
use crate::support::{LLC, Rng};
use operations::{Operation, width};

const CASES: usize = 64;

/// Bits of the exponent, by width.
fn exponent_bits(width: u32) -> u32 {
    match width {
        32 => 8,
        64 => 11,
        _ => 15,
    }
}

/// Most often zero, subnormal, infinite, a NaN, a tie, or next to the limit of an integer type.
fn edge_float(rng: &mut Rng, width: u32) -> u128 {
    let fraction_bits = width - 1 - exponent_bits(width);
    let top = (1 << exponent_bits(width)) - 1;
    let exponent = match rng.below(8) {
        0 => rng.pick(&[0, 0, 1]),
        1 => rng.pick(&[top, top, top - 1]),
        2..5 => top / 2 - 2 + rng.below(6) as u128,
        _ => top / 2 + rng.pick(&[6, 7, 8, 23, 30, 31, 32, 52, 62, 63, 64, 99, 126, 127]),
    };
    let fraction = match rng.below(4) {
        0 => 0,
        1 => (rng.below(4) as u128) << (fraction_bits - 2),
        _ => rng.edge(fraction_bits) as u128 & ((1 << fraction_bits) - 1),
    };
    (rng.below(2) as u128) << (width - 1) | exponent << fraction_bits | fraction
}

/// The operands are often equal or opposite, and have junk above them.
fn arguments(rng: &mut Rng, ty: &str) -> [u128; 3] {
    let width = width(ty);
    let [a, b, c] = [(); 3].map(|()| {
        if ty.starts_with('i') {
            rng.edge(width) as u128 & u128::MAX >> (128 - width)
        } else {
            edge_float(rng, width)
        }
    });
    let b = rng.pick(&[b, b, b, b, a, a ^ 1 << (width - 1)]);
    [a, b, c].map(|bits| bits | u128::from(rng.word()).unbounded_shl(width))
}

fn module(operations: &[Operation]) -> String {
    let names: Vec<_> = (0..operations.len()).map(|index| format!("ptr @f{index}")).collect();
    let table = format!("@functions = constant [{} x ptr] [{}]", names.len(), names.join(", "));
    let functions = operations.iter().enumerate().map(|(index, it)| it.function(index));
    format!("@cases = constant i32 {CASES}\n{table}\n{}", String::from_iter(functions))
}

fn results(folder: &Folder) -> Vec<u128> {
    folder.sh(&format!("{GCC} driver.o code.o -lm -o numeric"));
    folder.qemu("la464", &["./numeric"]);
    folder.read("outputs").as_chunks().0.iter().map(|&bytes| u128::from_le_bytes(bytes)).collect()
}

#[test]
#[ignore = "needs the oracles"]
fn our_code_and_the_interpreter_agree_with_llvm() {
    let folder = Folder::new();
    let operations = operations::all();
    let mut rng = Rng::new(0);
    let inputs: Vec<_> = (0..operations.len() * CASES)
        .map(|case| arguments(&mut rng, &operations[case / CASES].from))
        .collect();
    folder.write(
        "inputs",
        Vec::from_iter(inputs.as_flattened().iter().flat_map(|n| n.to_le_bytes())),
    );
    folder.write("numeric.ll", module(&operations));
    folder.import("numeric.c");
    folder.sh(&format!("{GCC} -c numeric.c -o driver.o"));
    folder.sh(&format!("{LLC} -O1 -mattr=+d,-lsx numeric.ll -o code.o"));
    let expected = results(&folder);
    folder.compile("numeric.ll -o code.o");
    let compiled = results(&folder);
    let module = llvm::parse(folder.read("numeric.ll")).unwrap();
    assert_eq!([expected.len(), compiled.len()], [inputs.len(); 2]);

    let mut interpreter = Interpreter::new(&module).unwrap();
    let wrong = operations.iter().enumerate().filter_map(|(index, operation)| {
        (index * CASES..(index + 1) * CASES).find_map(|case| {
            let input = inputs[case];
let expected = expected[case];
let compiled = compiled[case];
            let interpreted = match interpreter.call(&format!("f{index}"), &input) {
                Err(error) if error.kind() == ErrorKind::Symbol && operation.needs_library => Ok(expected),
                result => result.map(|results| results[0]),
            };
            (compiled != expected || interpreted != Ok(expected)).then(|| {
                let Operation { from, body, .. } = operation;
                format!("{from}: {body} of {input:x?}: llc {expected:x}, ours {compiled:x}, {interpreted:x?}\n")
            })
        })
    });
    let wrong = String::from_iter(wrong);
    assert!(wrong.is_empty(), "{wrong}");
}

fn run(body: &str) -> Vec<u128> {
    let module =
        llvm::parse(format!("define i64 @f() {{\n{}\n}}", body.replace('|', "\n"))).unwrap();
    Interpreter::new(&module).unwrap().call("f", &[]).unwrap()
}

#[test]
fn questions_to_the_optimiser_get_the_safe_answer() {
    let size = |min| {
        format!(
            "%r = call i64 @llvm.objectsize.i64.p0(ptr @f, i1 {min}, i1 true, i1 false) | ret i64 %r"
        )
    };
    assert_eq!([run(&size(true)), run(&size(false))], [[0], [u64::MAX.into()]]);
    let flag = |call| {
        run(&format!(
            "%x = add i8 1, 1 | %c = call i1 @llvm.{call} | %r = zext i1 %c to i64 | ret i64 %r"
        ))
    };
    assert_eq!([flag("is.constant.i8(i8 %x)"), flag("is.constant.i8(i8 3)")], [[0], [1]]);
    assert_eq!(flag("allow.runtime.check(metadata !\"bounds\")"), [1]);
}

/// llc takes the mode for a constant, so the expected values are those of IEEE 754.
#[test]
#[ignore = "needs the oracles"]
fn the_rounding_mode_is_the_machines() {
    let folder = Folder::new();
    folder.write(
        "mode.ll",
        "define i32 @set(i32 %mode) {
            call void @llvm.set.rounding(i32 %mode)
            %now = call i32 @llvm.get.rounding()
            ret i32 %now
        }
        define double @nearest(double %x) {
            %r = call double @llvm.rint.f64(double %x)
            ret double %r
        }",
    );
    folder.write(
        "main.c",
        r#"int printf(const char *, ...), set(int); double nearest(double);
        int main(void) {
            for (int mode = 0; mode < 4; mode++) {
                int now = set(mode);
                printf("%d: %g %g\n", now, nearest(1.75), nearest(-1.75));
            }
        }"#,
    );
    folder.compile("mode.ll -o mode.o");
    folder.sh(&format!("{GCC} main.c mode.o -o mode"));
    assert_eq!(folder.qemu("la464", &["./mode"]), "0: 1 -1\n1: 2 -2\n2: 2 -1\n3: 1 -2\n");
}

/// The host and the machine disagree on the sign of `inf - inf`, and neither is wrong.
#[test]
fn the_checker_does_not_fault_code_for_its_nan() {
    let folder = Folder::new();
    folder.write(
        "sub.ll",
        "define double @f(double %a) {\n%r = fsub double %a, %a\nret double %r\n}",
    );
    folder.compile("sub.ll -o sub.o");
    let output = folder.attempt(&[LOONGASM, "check", "sub.o", "--spec", "sub.ll"], "");
    let report = text(&[output.stdout, output.stderr].concat());
    assert!(output.status.success() && report.contains("1 ok"), "{report}");
}
