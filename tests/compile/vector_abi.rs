//! Vectors, `half` and large results go where llc puts them: each side calls the other's functions.

use crate::common::{Folder, GCC};
use crate::support::{LLC, Rng, seeds};

/// Each with its size in bytes. No struct has a member that goes by address, since llc 22 reads all that
/// follows such a member from that address too.
#[rustfmt::skip]
const TYPES: [(&str, usize); 30] = [
    ("<16 x i8>", 16), ("<8 x i16>", 16), ("<4 x float>", 16), ("<2 x i64>", 16), ("<2 x ptr>", 16), ("<2 x double>", 16),
    ("<32 x i8>", 32), ("<8 x float>", 32), ("<4 x i64>", 32), ("<16 x i32>", 64), ("<8 x double>", 64), ("<2 x i8>", 2),
    ("<4 x i8>", 4), ("<2 x i32>", 8), ("<2 x float>", 8), ("<3 x i32>", 12), ("<3 x double>", 24), ("<5 x i16>", 10),
    ("<1 x i64>", 8), ("<1 x float>", 4), ("<2 x i128>", 32), ("<8 x i1>", 1), ("<32 x i1>", 4), ("<6 x i64>", 48),
    ("i64", 8), ("double", 8), ("i128", 16), ("{ i64, i64, i64 }", 24), ("{ <2 x double>, <2 x double> }", 32), ("i256", 32),
];

const DRIVER: &str = r#"
#include <stdio.h>
#include <string.h>
_Alignas(64) unsigned char in[1024], out[1024];
extern void (*const callers[])(void);
int main(void) {
    for (int i = 0; i < 1024; i++) in[i] = i * 13 % 61 + 1;
    for (int n = 0; callers[n]; n++) {
        memset(out, 0, sizeof out);
        callers[n]();
        for (int i = 0; i < 1024; i++) printf("%02x", out[i]);
        puts("");
    }
}"#;

/// The IR of the callees and of the callers, and what the driver prints for each call.
fn program() -> (String, String, Vec<(String, String)>) {
    let mut callees = "@out = external global i8\n".to_owned();
    let mut callers = callees.clone() + "@in = external global i8\n";
    let mut expected = Vec::new();
    let place =
        |name: &str, slot: usize| format!("ptr getelementptr (i8, ptr @{name}, i64 {})", 64 * slot);
    for seed in seeds(0..60) {
        let mut rng = Rng::new(seed);
        let types: Vec<_> = (0..1 + rng.below(14)).map(|_| rng.pick(&TYPES)).collect();
        let returned = rng.below(types.len());
        let result = types[returned].0;
        let each = |line: &dyn Fn(usize, &str) -> String, joint| {
            Vec::from_iter(types.iter().enumerate().map(|(n, (ty, _))| line(n, ty))).join(joint)
        };
        let head = format!("{result} @f{seed}({})", each(&|n, ty| format!("{ty} %a{n}"), ", "));
        let stores = each(&|n, ty| format!("store {ty} %a{n}, {}", place("out", n)), "\n");
        let loads = each(&|n, ty| format!("%a{n} = load {ty}, {}", place("in", n)), "\n");
        callees += &format!("define {head} {{\n{stores}\nret {result} %a{returned}\n}}\n");
        callers += &format!(
            "declare {head}\ndefine void @c{seed}() {{\n{loads}\n%r = call {head}\nstore {result} %r, {}\nret void\n}}\n",
            place("out", 15)
        );
        let byte = |index: usize| {
            let slot = if index / 64 == 15 { returned } else { index / 64 };
            let is_stored = types.get(slot).is_some_and(|(_, size)| index % 64 < *size);
            format!("{:02x}", if is_stored { (64 * slot + index % 64) * 13 % 61 + 1 } else { 0 })
        };
        expected.push((head, (0..1024).map(byte).collect()));
    }
    let list: String = seeds(0..60).map(|seed| format!("ptr @c{seed}, ")).collect();
    callers += &format!("@callers = constant [{} x ptr] [{list}ptr null]\n", expected.len() + 1);
    (callees, callers, expected)
}

#[test]
#[ignore = "needs the oracles"]
fn we_call_llcs_functions_and_it_calls_ours() {
    let folder = Folder::new();
    let (callees, callers, expected) = program();
    folder.write("callees.ll", callees);
    folder.write("callers.ll", callers);
    folder.write("driver.c", DRIVER);
    folder.sh(&format!("{GCC} -c driver.c"));
    for features in ["+lasx", "+lsx", "-lsx"] {
        for unit in ["callees", "callers"] {
            folder.sh(&format!("{LLC} -O1 -mattr=+d,{features} {unit}.ll -o {unit}.theirs.o"));
            folder.compile(&format!("--features={features} {unit}.ll -o {unit}.ours.o"));
        }
        for objects in ["callers.ours.o callees.theirs.o", "callers.theirs.o callees.ours.o"] {
            folder.sh(&format!("{GCC} driver.o {objects} -o program"));
            let printed = folder.qemu("la464", &["./program"]);
            assert_eq!(printed.lines().count(), expected.len());
            for (line, (head, expected)) in printed.lines().zip(&expected) {
                assert!(line == expected, "{features}, {objects}: {head}");
            }
        }
    }
}
