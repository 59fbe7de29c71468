//! The IR interpreter, against LLVM's code and the language reference.

use loongasm::frontend::llvm;
use loongasm::ir::Interpreter;
use loongasm::{Error, ErrorKind};

use crate::common::Folder;
use crate::support::LLC;
use crate::{check_json, column};

/// A function without an atomic operation is checked for its values alone, which sets the interpreter
/// against llc. Where a flag is broken llc's code may do anything, so those inputs must be left out.
#[test]
#[ignore = "needs the oracles"]
fn each_operation_agrees_with_llvm() {
    let arithmetic = "add,sub,mul,and,or,xor,shl,lshr,ashr,udiv,sdiv,urem,srem,add nsw,add nuw,sub nsw,sub nuw,\
        mul nsw,mul nuw,shl nsw,shl nuw,lshr exact,ashr exact,udiv exact,sdiv exact,or disjoint";
    let conditions = "eq,ne,slt,sle,sgt,sge,ult,ule,ugt,uge,samesign ult";
    let mut bodies = Vec::new();
    for ty in ["i5", "i8", "i32", "i64", "i100"] {
        let has_no_helper = |op: &&str| ty != "i100" || !op.contains("div") && !op.contains("rem");
        for (op, cast) in
            arithmetic.split(',').filter(has_no_helper).flat_map(|op| [(op, "sext"), (op, "zext")])
        {
            bodies.push((ty, format!("%x = {op} {ty} %a, %b\n%r = {cast} {ty} %x to i128")));
        }
        for condition in conditions.split(',') {
            bodies.push((
                ty,
                format!("%x = icmp {condition} {ty} %a, %b\n%r = select i1 %x, i128 7, i128 -9"),
            ));
        }
        for cast in ["trunc", "trunc nsw", "trunc nuw"] {
            bodies.push((ty, format!("%x = {cast} {ty} %a to i4\n%r = zext nneg i4 %x to i128")));
        }
    }
    let function = |(index, (ty, body))| {
        format!("define i128 @f{index}({ty} %a, {ty} %b) {{\n{body}\nret i128 %r\n}}\n")
    };
    let folder = Folder::new();
    folder.write("pure.ll", String::from_iter(bodies.into_iter().enumerate().map(function)));
    folder.sh(&format!("{LLC} -O2 pure.ll -o pure.o"));
    let (status, json) = check_json(&folder, "pure.o --spec pure.ll");
    assert_eq!((status, column(&json["functions"], "verdict").len()), (0, 318), "{json:#}");
}

fn evaluate(body: &str, argument: u128) -> Result<u128, Error> {
    let module = llvm::parse(format!(
        "@table = constant [2 x i8] [i8 3, i8 4]
         @link = global ptr getelementptr (i8, ptr @table, i64 1)
         declare i8 @elsewhere()
         define i8 @f(i8 %a) {{\n{}\nret i8 %r\n}}",
        body.replace('|', "\n")
    ))?;
    Ok(Interpreter::new(&module)?.call("f", &[argument])?[0])
}

#[test]
fn memory_calls_and_loops() {
    let factorial = "%z = icmp eq i8 %a, 0 | br i1 %z, label %end, label %more
        more: %n = sub i8 %a, 1 | %f = call i8 @f(i8 %n) | %m = mul i8 %f, %a | br label %end
        end: %r = phi i8 [1, %0], [%m, %more]";
    assert_eq!(evaluate(factorial, 5), Ok(120));
    assert_eq!(evaluate("%p = load ptr, ptr @link | %r = load i8, ptr %p", 0), Ok(4));
    let copy =
        "%s = alloca i16 | call void @llvm.memcpy.p0.p0.i64(ptr %s, ptr @table, i64 2, i1 false)
        %x = cmpxchg ptr %s, i8 3, i8 %a monotonic monotonic | %r = load i8, ptr %s";
    assert_eq!(evaluate(copy, 9), Ok(9));
    assert_eq!(evaluate("%x = shl i8 1, %a | %r = select i1 false, i8 %x, i8 2", 8), Ok(2));
}

#[test]
fn what_has_no_meaning_is_an_error() {
    for (body, argument, kind) in [
        ("%r = shl i8 1, %a", 8, ErrorKind::Undefined),
        ("%r = add nsw i8 %a, 1", 127, ErrorKind::Undefined),
        ("%x = sdiv i8 %a, -1 | %r = add i8 0, 0", 128, ErrorKind::Undefined),
        (
            "%p = getelementptr i8, ptr @table, i8 %a | %r = load i8, ptr %p",
            2,
            ErrorKind::Undefined,
        ),
        ("%r = atomicrmw add ptr @table, i8 %a monotonic", 1, ErrorKind::Undefined),
        ("%r = call i8 @f(i16 1)", 0, ErrorKind::Undefined),
        ("%r = call i8 @elsewhere()", 0, ErrorKind::Symbol),
        ("%r = call i8 @f(i8 %a)", 0, ErrorKind::Limit),
    ] {
        let error = evaluate(body, argument).unwrap_err();
        assert_eq!((error.kind(), error.function()), (kind, Some("f")), "{body}");
    }
}
