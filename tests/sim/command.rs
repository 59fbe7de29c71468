//! `loongasm run`, as a user runs it.

use crate::common::{Folder, LOONGASM, text};
use crate::{assemble, assert_has};

const ADD: &str = "add:\n add.d $a0, $a0, $a1\n ret\n";

/// Runs `loongasm run -` on `input`: its status, output and complaint.
fn attempt(input: impl AsRef<[u8]>, arguments: &str) -> (Option<i32>, String, String) {
    let command: Vec<_> = [LOONGASM, "run", "-"].into_iter().chain(arguments.split(' ')).collect();
    let output = Folder::new().attempt(&command, input);
    (output.status.code(), text(&output.stdout), text(&output.stderr))
}

#[track_caller]
fn run(input: impl AsRef<[u8]>, arguments: &str) -> String {
    let (status, out, err) = attempt(input, arguments);
    assert_eq!((status, err.as_str()), (Some(0), ""));
    out
}

#[track_caller]
fn complaint(status: i32, input: &str, arguments: &str) -> String {
    let (actual, out, err) = attempt(input, arguments);
    assert_eq!((actual, out.as_str()), (Some(status), ""), "{err}");
    err
}

#[test]
fn it_prints_the_bare_result() {
    assert_eq!(run(ADD, "--call add 2 3"), "5\n");
    assert_eq!(run(assemble(ADD), "--call add 2 3"), "5\n");
    assert_eq!(run(ADD, "--call add -0x10 -3"), "-19\n");
    assert_eq!(run(ADD, "-1 --call add 0b10_0000 --hex"), "0x1f\n");
    assert_eq!(run(ADD, "--call add u32:0xffffffff u8:255"), "254\n");
    assert_eq!(run(ADD, "--call add -1 0 --returns u16"), "65535\n");
    assert_eq!(run("f: fmul.d $fa0, $fa0, $fa1; ret", "--call f -inf 0.5 --returns f64"), "-inf\n");
}

#[test]
fn ir_types_the_arguments_and_the_results() {
    let ir = "define zeroext i8 @narrow(i8 zeroext %a, i8 signext %b) {
          %x = zext i8 %a to i64
          %y = sext i8 %b to i64
          %q = sdiv i64 %x, %y
          %r = trunc i64 %q to i8
          ret i8 %r
        }
        define float @half(float %a) {
          %bits = bitcast float %a to i32
          %less = sub i32 %bits, 8388608
          %r = bitcast i32 %less to float
          ret float %r
        }
        define i128 @divide(i128 %a, i128 %b) {
          %r = sdiv i128 %a, %b
          ret i128 %r
        }
        define {i32, i1} @cas(ptr %p, i32 %old, i32 %new) {
          %r = cmpxchg ptr %p, i32 %old, i32 %new seq_cst seq_cst
          ret {i32, i1} %r
        }";
    assert_eq!(run(ir, "--call narrow 200 -2"), "156\n");
    assert_eq!(run(ir, "--call half 3"), "1.5\n");
    assert_eq!(run(ir, "--call divide -100000000000000000000000 4"), "-25000000000000000000000\n");
    assert_eq!(run(ir, "--call cas mem:i32=-1 -1 7"), "-1 1\nargument 1: 7\n");
    assert_has(&complaint(2, ir, "--call half"), "`half(float)` takes 1 argument, not 0");
    assert_has(&complaint(2, ir, "--call narrow 256 1"), "from -128 to 255");
    assert_has(&complaint(2, ir, "--call half mem:i8"), "takes f32 here");
}

#[test]
fn arguments_overflow_to_the_stack() {
    let ir = format!(
        "define i128 @f({}{}double %x, i64 %a, i128 %split, i8 signext %b, i128 %aligned, i8 %c, i128 %d) {{
          %1 = add i128 %split, %aligned
          %2 = bitcast double %x to i64
          %3 = sext i64 %2 to i128
          %4 = sext i8 %b to i128
          %5 = add i128 %3, %4
          %6 = add i128 %1, %d
          %r = add i128 %5, %6
          ret i128 %r
        }}",
        (0..8).map(|n| format!("double %f{n}, ")).collect::<String>(),
        (0..5).map(|n| format!("i64 %i{n}, ")).collect::<String>(),
    );
    let arguments = format!("--call f {}2e-323 0 -1 -20 -300 0 50000", "0 ".repeat(13));
    assert_eq!(run(ir, &arguments), "49683\n");
}

#[test]
fn memory_is_printed_as_it_was_given() {
    let copy = "f: b memcpy";
    let arguments = "--call f --returns void";
    assert_eq!(run(copy, &format!("{arguments} mem:i16x3 ro:i16=-1,2 4")), "argument 1: -1,2,0\n");
    assert_eq!(
        run(copy, &format!("{arguments} mem:str=a=cd ro:str=x 1")),
        "argument 1: \"x=cd\"\n"
    );
    assert_eq!(run(copy, &format!("{arguments} mem:f32 ro:u32=0x3fc00000 4")), "argument 1: 1.5\n");
    assert_has(&complaint(1, copy, "--call f ro:u8 mem:u8 1"), "read-only");
}

#[test]
fn threads_share_memory_but_not_their_own_variables() {
    let source = "f: amadd_db.w $zero, $a1, $a0
        la.tls.ie $t0, v; ldx.d $a0, $t0, $tp; add.d $a0, $a0, $a1; stx.d $a0, $t0, $tp; ret
        .section .tdata, \"awT\"; v: .dword 10";
    assert_eq!(
        run(source, "--call f mem:i32=100 tid --threads 3"),
        "thread 0: 10\nthread 1: 11\nthread 2: 12\nargument 1: 103\n"
    );
}

#[test]
fn a_trace_shows_what_each_instruction_wrote() {
    let source = "f: amswap.w $a0, $a1, $a2; ret";
    let expected = "\
f+0x0                amswap.w $a0, $a1, $a2            $a0 = 0x7  [0x700000100000] = 0x00000009
f+0x4                ret
7
argument 3: 9
";
    assert_eq!(run(source, "--call f 0 9 mem:i32=7 --trace"), expected);
    assert_has(&run(ADD, "--call add --trace --threads 2"), "[1] add+0x4");
}

#[test]
fn a_failed_run_says_why() {
    assert_has(&complaint(1, ADD, "--call sdd"), "it defines `add`");
    assert_has(&complaint(1, "a: b: c: d: push: ret", "--call psuh"), "nearest names are `push`");
    assert_has(&complaint(1, "f: bl g", "--call g"), "defines no function `g`");
    assert_has(&complaint(1, "f: b f", "--call f --max-steps 9"), "after 9 steps");
    assert_has(&complaint(1, "f: frob", "--call f"), "frob");
    assert_has(&complaint(1, "f: amadd.b $a0, $a1, $a2", "--call f --cpu la464"), "`lam-bh`");
}

#[test]
fn bad_arguments_are_wrong_usage() {
    let arguments = [
        "two",
        "18446744073709551616",
        "1e999",
        "i7:1",
        "u8:256",
        "mem:i8x1=1,2",
        "mem:i8x99999999999",
        "mem:i8=",
        "--threads 0",
    ];
    for argument in arguments {
        assert_has(&complaint(2, ADD, &format!("--call add {argument}")), "error");
    }
}

#[test]
fn a_float_is_not_taken_for_the_integer_that_holds_it() {
    for ty in ["half", "bfloat", "fp128"] {
        let takes = format!("define void @f({ty} %a) {{ ret void }}");
        assert_has(&complaint(2, &takes, "--call f 1"), "a float of 16 or 128 bits");
        let returns = format!("define {ty} @f() {{ ret {ty} zeroinitializer }}");
        assert_has(&complaint(2, &returns, "--call f"), "a float of 16 or 128 bits");
    }
}
