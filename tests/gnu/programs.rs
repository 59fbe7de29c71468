//! Real programs, from GCC and from clang.

use std::path::PathBuf;

use crate::common::{Folder, GCC, GNU_AS, LOONGASM, repo};
use crate::compare::{assert_same_object, has_relaxation_markers};
use crate::libraries::{self, Library};
use crate::tables::tables;

/// A library, and what its driver prints.
type Program = (Library, &'static str);

const LUA: Program = (libraries::LUA, "49\t0.75\tfalse\tthrown\t 3.14\tABAB\n");
const ZLIB: Program = (libraries::ZLIB, "cbf43926 11e60398 c83115e5\n");
const MIMALLOC: Program = (libraries::MIMALLOC, "0 damaged in 48262666 bytes\n");

#[derive(Clone, Copy, PartialEq, Debug)]
enum Compiler {
    Gcc,
    Clang,
}

impl Compiler {
    fn run(self, folder: &Folder, arguments: &[&str]) {
        match self {
            Self::Gcc => _ = folder.run(&[&[GCC, "-w"], arguments].concat()),
            Self::Clang => folder.clang(arguments),
        }
    }

    /// Has its own assembler make `theirs.o`, with relaxation off.
    fn assemble(self, folder: &Folder, source: &str) {
        match self {
            Self::Gcc => folder.run(&[GNU_AS, "-mno-relax", source, "-o", "theirs.o"]),
            Self::Clang => folder.run(&[
                "llvm-mc",
                "-triple=loongarch64-linux-gnu",
                "-mattr=+d",
                "-filetype=obj",
                source,
                "-o",
                "theirs.o",
            ]),
        };
    }
}

/// Assembles a C file's assembly to `NAME.o`, and checks that against the compiler's own assembler.
fn build(folder: &Folder, compiler: Compiler, source: &str, name: &str, flags: &[&str]) -> String {
    let assembly = format!("{name}.s");
    let object = format!("{name}.o");
    compiler.run(folder, &[flags, &["-S", source, "-o", &assembly]].concat());
    folder.run(&[LOONGASM, "as", "--deny-warnings", &assembly, "-o", &object]);
    compiler.assemble(folder, &assembly);
    let what = format!("{source} from {compiler:?} {flags:?}");
    assert_same_object(&what, &folder.read(&object), &folder.read("theirs.o"));
    assert!(!has_relaxation_markers(&folder.read(&object)), "{what}");
    let ours = tables(folder, &object);
    let theirs = tables(folder, "theirs.o");
    assert_eq!(ours.iter().zip(&theirs).find(|(a, b)| a != b), None, "{what}");
    assert_eq!(ours.len(), theirs.len(), "{what}");
    object
}

/// The start-up files and libgcc use relaxation, so this links with objects that do.
fn assert_prints(folder: &Folder, objects: &[String], expected: &str) {
    let lld = folder.run(&["sh", "-c", "command -v ld.lld"]);
    folder.run(&["ln", "-sf", lld.trim(), "ld.lld"]);
    for linker in ["-fuse-ld=bfd", "-fuse-ld=lld"] {
        let objects = objects.iter().map(String::as_str);
        folder.run(
            &[GCC, "-B.", linker, "-o", "program"]
                .into_iter()
                .chain(objects)
                .chain(["-lm", "-latomic"])
                .collect::<Vec<_>>(),
        );
        assert_eq!(folder.qemu("la464", &["./program"]), expected, "{linker}");
    }
}

fn check((library, prints): &Program, compiler: Compiler) {
    let [headers, defined] = library.flags();
    let mut sources = library.sources();
    sources.push(library.driver());
    for level in [&["-O0"][..], &["-O2"], &["-O2", "-g", "-fPIC"]] {
        let folder = Folder::new();
        let flags = [level, &[&headers, &defined]].concat();
        let build = |(index, source): (usize, &PathBuf)| {
            build(&folder, compiler, source.to_str().unwrap(), &index.to_string(), &flags)
        };
        assert_prints(&folder, &sources.iter().enumerate().map(build).collect::<Vec<_>>(), prints);
    }
}

macro_rules! program_tests {
    ($($name:ident: $program:ident, $compiler:ident;)*) => {$(
        #[test]
        #[ignore = "needs the oracles"]
        fn $name() {
            check(&$program, Compiler::$compiler);
        }
    )*};
}

program_tests! {
    lua_from_gcc: LUA, Gcc;
    lua_from_clang: LUA, Clang;
    zlib_from_gcc: ZLIB, Gcc;
    zlib_from_clang: ZLIB, Clang;
    mimalloc_from_gcc: MIMALLOC, Gcc;
    mimalloc_from_clang: MIMALLOC, Clang;
}

#[test]
#[ignore = "needs the oracles"]
fn unwinding_passes_through_our_frames() {
    let source = repo("tests/data/c-sources/unwind.c");
    for compiler in [Compiler::Gcc, Compiler::Clang] {
        for level in ["-O0", "-O2"] {
            let folder = Folder::new();
            let object = build(
                &folder,
                compiler,
                source.to_str().unwrap(),
                "unwind",
                &[level, "-g", "-fexceptions", "-ffunction-sections"],
            );
            assert_prints(&folder, &[object], "cleaned 15, deep\n");
        }
    }
}

#[test]
#[ignore = "needs the oracles"]
fn compiler_drivers_can_use_it_as_their_assembler() {
    let source = repo("tests/data/c-sources/unwind.c");
    for (compiler, flag) in [(Compiler::Gcc, "-pipe"), (Compiler::Clang, "-fno-integrated-as")] {
        let folder = Folder::new();
        folder.run(&["ln", "-s", LOONGASM, "as"]);
        compiler.run(
            &folder,
            &[
                "-B.",
                flag,
                "-O2",
                "-g",
                "-I.",
                "-fexceptions",
                "-march=la464",
                "-c",
                source.to_str().unwrap(),
                "-o",
                "unwind.o",
            ],
        );
        // GNU as would have left some.
        assert!(!has_relaxation_markers(&folder.read("unwind.o")));
        assert_prints(&folder, &["unwind.o".into()], "cleaned 15, deep\n");
    }
}
