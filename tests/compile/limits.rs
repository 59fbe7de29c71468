//! Small texts that would expand beyond any machine's memory are refused.

use loongasm::ErrorKind;

use crate::support::object;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|n| line(n) + "\n").collect()
}

#[track_caller]
fn assert_too_large(ir: &str, cause: &str) {
    let error = object(ir).map(drop).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
    assert!(error.message().contains(cause) && error.line().is_some(), "{error}");
}

#[test]
fn wide_arithmetic() {
    let products = lines(200, |n| format!("%v{} = mul i4096 %v{n}, %v{n}", n + 1));
    assert_too_large(&format!("define void @f(i4096 %v0) {{\n{products}ret void }}"), "expands");
}

#[test]
fn phis_on_many_edges() {
    let cases = lines(3000, |n| format!("i32 {n}, label %next"));
    let phis = lines(20, |n| format!("%p{n} = phi [200 x i8] [%v, %0]"));
    let ir = format!(
        "define void @f(i32 %n, [200 x i8] %v) {{\nswitch i32 %n, label %next [{cases}]\nnext:\n{phis}ret void }}"
    );
    assert_too_large(&ir, "expands");
}

#[test]
fn zeros_in_many_sections() {
    let variables = lines(9, |n| {
        format!("@v{n} = constant [1073741825 x i8] zeroinitializer, section \"s{n}\"")
    });
    assert_too_large(&variables, "1 GiB");
}

#[test]
fn padding_between_functions() {
    assert_too_large(
        &lines(70, |n| format!("define void @f{n}() align 16777216 {{ ret void }}")),
        "1 GiB",
    );
}

#[test]
fn spills_across_calls_that_return_twice() {
    let loads = lines(600, |n| format!("%v{n} = load volatile i64, ptr %p"));
    let calls = lines(600, |_| "call i32 @setjmp(ptr %p)".into());
    let stores = lines(600, |n| format!("store volatile i64 %v{n}, ptr %p"));
    let ir = format!(
        "declare i32 @setjmp(ptr) returns_twice\ndefine void @f(ptr %p) {{\n{loads}{calls}{stores}ret void }}"
    );
    assert_too_large(&ir, "return twice");
}
