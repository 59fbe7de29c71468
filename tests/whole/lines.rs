//! Line tables, as LLVM's and GNU's tools read them.

use crate::common::{Folder, GNU_AS, LOONGASM};
use crate::steps::words;

const SOURCE: &str = "\
void marker(int);
static inline __attribute__((always_inline)) void inner(int n) {
    marker(n);
}
static inline __attribute__((always_inline)) void middle(int n) {
    marker(n + 1);
    inner(n + 2);
}
int outer(int n) {
    middle(n);
    __asm__ volatile(\"break 7\");
    marker(n + 3);
    return n;
}
";

/// For each call and each `break` in `library.so`: its function and line, and those of the calls
/// that it is inlined in.
fn frames(folder: &Folder) -> Vec<String> {
    let code = folder
        .run(&words("llvm-objdump -d --no-show-raw-insn --disassemble-symbols=outer library.so"));
    let is_marked =
        |line: &&str| ["\tbl\t", "\tjirl\t$ra", "\tbreak\t"].iter().any(|it| line.contains(it));
    let place = |line: &str| {
        let address = format!("0x{}", line.trim().split(':').next().unwrap());
        let names = folder.run(&["llvm-symbolizer", "--obj=library.so", "--basenames", &address]);
        words(&names).join(" ")
    };
    code.lines().filter(is_marked).map(place).collect()
}

#[test]
#[ignore = "needs the oracles"]
fn each_call_has_the_lines_that_clang_gives_it() {
    for flags in ["-O0 -g", "-O2 -g -ffunction-sections", "-O2 -gline-tables-only", "-O1 -gdwarf-4"]
    {
        let folder = Folder::new();
        folder.write("lines.c", SOURCE);
        folder.build_both(
            &folder.path("lines.c"),
            "lines",
            &[words(flags), vec!["-fPIC"]].concat(),
        );
        folder.run(&[LOONGASM, "compile", "-S", "lines.ll", "-o", "lines.s"]);
        folder.run(&[GNU_AS, "lines.s", "-o", "lines.listed.o"]);
        let link = |object: &str| folder.link("library.so", &format!("-shared -nostdlib {object}"));

        // Clang's library may fail LLVM's verifier: GNU ld stores a name such as `n` in the tail of
        // the folder's random path, which is not allowed for an entry of `.debug_str_offsets`.
        // Ours have no such section.
        link("lines.theirs.o");
        let expected = frames(&folder);
        assert_eq!(expected[1], "inner lines.c:3:5 middle lines.c:7:5 outer lines.c:10:5");
        for object in ["lines.ours.o", "lines.listed.o"] {
            link(object);
            folder.sh("llvm-dwarfdump --verify library.so");
            assert_eq!(frames(&folder), expected, "{object} with {flags}");
        }
    }
}
