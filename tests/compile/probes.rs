//! With `probe-stack`, the stack grows by at most a page between two accesses to it.

use crate::common::{Folder, LOONGASM};

/// The address of each store, and of each load from the top of the stack, from the simulator's trace.
fn accesses(body: &str) -> Vec<u64> {
    let folder = Folder::new();
    folder.write(
        "frame.ll",
        format!(
            r#"define void @sized(i64 %n, ptr %idle) "probe-stack"="inline-asm" {{ {body}  store volatile i8 1, ptr %p  ret void }}
            define void @outer() "probe-stack"="inline-asm" {{ %idle = alloca [4000 x i8]  call void @sized(i64 50000, ptr %idle)  ret void }}
            define void @f() {{ call void @outer()  ret void }}"#
        ),
    );
    let output = folder.attempt(&[LOONGASM, "run", "frame.ll", "--call", "f", "--trace"], "");
    assert!(output.status.success(), "{output:?}");
    let trace = crate::common::text(&[output.stdout, output.stderr].concat());
    let number_after = |line: &str, prefix: &str| {
        let digits = line.split_once(prefix)?.1.split([']', ' ']).next()?;
        u64::from_str_radix(digits, 16).ok()
    };
    let mut stack_pointer = None;
    let access = |line: &str| {
        stack_pointer = number_after(line, "$sp = 0x").or(stack_pointer);
        let reads_top = line.contains("ld.d") && line.contains("$sp, 0 ");
        number_after(line, "[0x").or(stack_pointer.filter(|_| reads_top))
    };
    trace.lines().filter_map(access).collect()
}

#[test]
fn no_page_is_skipped() {
    for body in [
        "%p = alloca [4000 x i8]",
        "%p = alloca [9000 x i8]",
        "%p = alloca [200000 x i8]",
        "%p = alloca [20000 x i8], align 16384",
        "%p = alloca i8, i64 %n",
    ] {
        let touched = accesses(body);
        let mut lowest = touched[0];
        for address in &touched {
            assert!(lowest.saturating_sub(*address) <= 4096, "{body}: {touched:x?}");
            lowest = lowest.min(*address);
        }
        assert!(touched[0] - lowest >= 8000, "{body}: {touched:x?}");
    }
}
