//! Every operation on integers of more than 128 bits, which C reaches only by chance, against llc.

use std::fmt::Write;

use crate::common::{Folder, LOONGASM};
use crate::steps::{assert_same_lines, words};

/// Each of these yields `%r` from `%a` and `%b`. `T` is the type, and `N` its number of bits.
fn operations() -> Vec<String> {
    let mut all = Vec::new();
    for op in words("add sub mul and or xor") {
        all.push(format!("%r = {op} T %a, %b"));
        all.push(format!("%r = {op} T %a, -170141183460469231750134047789593657349"));
    }
    for op in words("shl lshr ashr") {
        all.extend([0, 1, 64, 77, 128].map(|amount| format!("%r = {op} T %a, {amount}")));
        all.push(format!(
            "%x = trunc T %b to i32\n%y = urem i32 %x, N\n%z = zext i32 %y to T\n%r = {op} T %a, %z"
        ));
    }
    for cond in words("eq ne slt sle sgt sge ult ule ugt uge") {
        all.push(format!("%x = icmp {cond} T %a, %b\n%r = select i1 %x, T %a, T 12345"));
    }
    for op in words("sext zext") {
        all.extend(
            [1, 40, 100, 128]
                .map(|bits| format!("%x = trunc T %a to i{bits}\n%r = {op} i{bits} %x to T")),
        );
        all.push(format!("%x = {op} T %a to i400\n%y = lshr i400 %x, 99\n%r = trunc i400 %y to T"));
    }
    for op in words("sadd ssub smul uadd usub umul") {
        all.push(format!(
            "%x = call {{ T, i1 }} @llvm.{op}.with.overflow.T(T %a, T %b)
            %y = extractvalue {{ T, i1 }} %x, 0\n%z = extractvalue {{ T, i1 }} %x, 1
            %w = sext i1 %z to T\n%r = xor T %y, %w"
        ));
    }
    all.push("%r = load T, ptr @known.T".into());
    all
}

const DRIVER: &str = r#"
#include <stdio.h>
typedef unsigned long word;
extern void (*const functions[])(word *, word *, word *);

int main(void) {
    static const word edges[] = {0, 0, -1, -1, 1, 1ul << 63, 0x80, 0x9e3779b97f4a7c15};
    for (int index = 0; functions[index]; index++) {
        word state = 1, hash = 0, operands[10], result[5];
        for (int round = 0; round < 400; round++) {
            for (int i = 0; i < 10; i++) {
                state = state * 6364136223846793005 + 1442695040888963407;
                operands[i] = i >= 5 && round % 2 && state >> 20 & 3 ? operands[i - 5] : edges[state >> 61];
            }
            functions[index](operands, operands + 5, result);
            for (int i = 0; i < 5; i++) hash = (hash ^ hash >> 29) * 1000003 + result[i];
        }
        printf("f%d %lx\n", index, hash);
    }
}"#;

#[test]
#[ignore = "needs the oracles"]
fn wide_operations_agree_with_llc() {
    let mut ir = String::new();
    let mut table = String::new();
    let mut count = 0;
    for bits in [129, 200, 256] {
        let typed = |text: &str| text.replace('T', "iN").replace('N', &bits.to_string());
        ir += &typed("@known.T = global T -98765432109876543210987654321098765432\n");
        for operation in operations() {
            ir += &typed(&format!(
                "define void @f{count}(ptr %p, ptr %q, ptr %out) {{
                  %wide.a = load i320, ptr %p, align 8\n%a = trunc i320 %wide.a to T
                  %wide.b = load i320, ptr %q, align 8\n%b = trunc i320 %wide.b to T
                  {operation}
                  %wide = zext T %r to i320\nstore i320 %wide, ptr %out, align 8\nret void
                }}\n"
            ));
            write!(table, "ptr @f{count}, ").unwrap();
            count += 1;
        }
    }
    let folder = Folder::new();
    folder.write(
        "in.ll",
        format!("{ir}@functions = constant [{} x ptr] [{table}ptr null]", count + 1),
    );
    folder.write("driver.c", DRIVER);
    folder.clang(&words("-c driver.c in.ll"));
    folder.run(&[LOONGASM, "compile", "in.ll", "-o", "ours.o"]);
    let [ours, theirs] =
        ["ours.o", "in.o"].map(|object| folder.output(&format!("driver.o {object}"), &[]));
    assert_same_lines(&ours, &theirs, "the operations");
}
