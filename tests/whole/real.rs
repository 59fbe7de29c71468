//! Real libraries, linked in every way.

use loongasm::codegen::{self, Options};
use loongasm::elf;
use loongasm::frontend::llvm;

use crate::common::{Folder, LOONGASM, repo};
use crate::libraries::{LUA, Library, MIMALLOC, ZLIB};
use crate::steps::{assert_same_lines, cpu_for, words};

/// Position-independent IR serves all three kinds of link, so clang runs only once on each file.
fn check(library: &Library, level: &str, arguments: &[&str]) {
    let folder = Folder::new();
    let [headers, defined] = library.flags();
    let flags = [words(level), vec!["-fPIC", &headers, &defined]].concat();
    let mut ours = String::new();
    let mut theirs = String::new();
    for source in library.sources() {
        let name = source.file_stem().unwrap().to_str().unwrap();
        folder.build_both(&source, name, &flags);
        ours += &format!("{name}.ours.o ");
        theirs += &format!("{name}.theirs.o ");
    }
    folder.build_both(&library.driver(), "driver", &flags);
    let expected =
        folder.output_on(cpu_for(level), &format!("driver.theirs.o {theirs}"), arguments);
    folder.link("library.so", &format!("-shared {ours}"));
    for (kind, inputs) in
        [("-static", &*ours), ("-pie -fuse-ld=lld", &ours), ("-pie", "./library.so")]
    {
        let printed =
            folder.output_on(cpu_for(level), &format!("{kind} driver.ours.o {inputs}"), arguments);
        assert_same_lines(&printed, &expected, &format!("{level} {kind} {inputs}"));
    }
}

#[test]
#[ignore = "needs the oracles"]
fn mimalloc_from_clang() {
    check(&MIMALLOC, "-O0", &["1000"]);
    check(&MIMALLOC, "-O2 -DNDEBUG", &[]);
    check(&MIMALLOC, "-O3 -march=la664 -g -DNDEBUG", &[]);
}

#[test]
#[ignore = "needs the oracles"]
fn zlib_from_clang() {
    check(&ZLIB, "-O0 -g", &[]);
    check(&ZLIB, "-O2", &[]);
    check(&ZLIB, "-O3 -march=la664", &[]);
}

#[test]
#[ignore = "needs the oracles"]
fn lua_from_clang() {
    let script = repo("tests/data/c-sources/tour.lua");
    check(&LUA, "-O0", &[script.to_str().unwrap()]);
    check(&LUA, "-O2 -g", &[script.to_str().unwrap()]);
}

#[test]
#[ignore = "needs the oracles"]
fn the_object_is_the_same_on_any_number_of_threads_and_from_a_whole_module() {
    let folder = Folder::new();
    folder.write("all.c", MIMALLOC.as_one_file());
    let [headers, _] = MIMALLOC.flags();
    folder.clang(&["-O1", "-g", "-w", "-DNDEBUG", &headers, "-S", "-emit-llvm", "all.c"]);
    let module = llvm::parse(folder.read("all.ll")).unwrap();
    for (level, is_quick) in [("-O0", true), ("-O2", false)] {
        let whole = codegen::compile(&module, Options::new().quick(is_quick)).unwrap();
        let whole = elf::write(&whole).unwrap();
        for threads in ["-j1", "-j2", "-j7"] {
            folder.run(&[LOONGASM, "compile", level, threads, "all.ll", "-o", "all.o"]);
            assert!(folder.read("all.o") == whole, "{level} {threads}");
        }
    }
}
