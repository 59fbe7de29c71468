//! Go's syntax to GNU's.

use loongasm::syntax::Options;

use crate::assemble;
use crate::common::{Folder, GNU_AS};
use crate::files::{SAMPLE, far_branches};

fn convert(source: &str) -> String {
    loongasm::syntax::Syntax::Go
        .convert("test.s", source.as_bytes(), &Options::new(), loongasm::syntax::Syntax::Gnu)
        .unwrap()
}

#[test]
fn labels_and_comments_are_kept() {
    let text = convert(SAMPLE);
    for part in
        ["# A little of", "with a loop.", "_again:\t# the loop's head", "0xe9\t# after a gap"]
    {
        assert!(text.contains(part), "{part} is not in\n{text}");
    }
}

/// Assemblers differ in which references they leave to the linker, so it is programs that are compared.
fn linked(folder: &Folder, object: &str) -> Vec<Vec<u8>> {
    let stubs = ".globl \"other/path.thing\", \"other/path.tail\"\n\"other/path.thing\": nop\n\"other/path.tail\": nop\n";
    folder.write("stubs.s", stubs);
    folder.run(&[
        "llvm-mc",
        "-triple=loongarch64",
        "-mattr=+d",
        "-filetype=obj",
        "stubs.s",
        "-o",
        "stubs.o",
    ]);
    folder.run(&[
        "loongarch64-linux-gnu-ld",
        "-e",
        "0",
        "--no-relax",
        object,
        "stubs.o",
        "-o",
        "linked",
    ]);
    [".text", ".rodata", ".data.rel.ro"]
        .map(|name| crate::section(&folder.read("linked"), name))
        .into()
}

#[test]
#[ignore = "needs the oracles"]
fn other_assemblers_make_the_same_program() {
    let folder = Folder::new();
    for source in [SAMPLE, &far_branches()] {
        folder.write("ours.o", assemble(source).unwrap());
        folder.write("gnu.s", convert(source));
        folder.run(&[
            "llvm-mc",
            "-triple=loongarch64",
            "-mattr=+lasx",
            "-filetype=obj",
            "gnu.s",
            "-o",
            "llvm.o",
        ]);
        folder.run(&[GNU_AS, "-mno-relax", "gnu.s", "-o", "gnu.o"]);
        let ours = linked(&folder, "ours.o");
        for object in ["llvm.o", "gnu.o"] {
            assert!(linked(&folder, object) == ours, "{object}");
        }
    }
}

#[test]
fn a_name_that_gnu_would_take_for_a_place_is_quoted() {
    let text = convert("TEXT f(SB), 516, $0\n\tJAL ··(SB)\n\tRET\n");
    assert!(text.contains("\".\"") && !text.contains("bl .\n"), "{text}");
}
