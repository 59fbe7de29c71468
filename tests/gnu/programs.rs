//! Real programs, from GCC and from clang.

use std::fs;
use std::path::PathBuf;
use std::sync::LazyLock;

use crate::common::{Folder, GCC, GNU_AS, LOONGASM, repo, sysroot};
use crate::compare::{assert_same_object, has_relaxation_markers, tables};

/// Where Cargo has unpacked the crates that hold the C sources.
static CRATES: LazyLock<PathBuf> = LazyLock::new(|| {
    let root = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("c-sources");
    fs::create_dir_all(&root).unwrap();
    fs::copy(repo("tests/data/c-sources/manifest.toml"), root.join("Cargo.toml")).unwrap();
    let (manifest, vendor) = (root.join("Cargo.toml"), root.join("vendor"));
    Folder::new().run(&[
        env!("CARGO"),
        "vendor",
        "--respect-source-config",
        "--manifest-path",
        manifest.to_str().unwrap(),
        vendor.to_str().unwrap(),
    ]);
    vendor
});

struct Program {
    driver: &'static str,
    /// Within `CRATES`.
    headers: &'static str,
    sources: &'static str,
    is_part: fn(&str) -> bool,
    prints: &'static str,
}

const LUA: Program = Program {
    driver: "lua",
    headers: "lua-src/lua-5.4.9",
    sources: "lua-src/lua-5.4.9",
    is_part: |_| true,
    prints: "49\t0.75\tfalse\tthrown\t 3.14\tABAB\n",
};

const ZLIB: Program = Program {
    driver: "zlib",
    headers: "libz-sys/src/zlib",
    sources: "libz-sys/src/zlib",
    is_part: |_| true,
    prints: "cbf43926 11e60398\n",
};

const MIMALLOC: Program = Program {
    driver: "mimalloc",
    headers: "libmimalloc-sys/mimalloc/include",
    sources: "libmimalloc-sys/mimalloc/src",
    is_part: |name| name == "static.c",
    prints: "0 damaged\n",
};

#[derive(Clone, Copy, PartialEq, Debug)]
enum Compiler {
    Gcc,
    Clang,
}

impl Compiler {
    fn run(self, folder: &Folder, arguments: &[&str]) {
        let headers = format!("-isystem{}/include", sysroot().display());
        let command: &[&str] = match self {
            Self::Gcc => &[GCC],
            Self::Clang => &["clang", "--target=loongarch64-linux-gnu", "-nostdlibinc", &headers],
        };
        folder.run(&[command, &["-w"], arguments].concat());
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
    let (assembly, object) = (format!("{name}.s"), format!("{name}.o"));
    compiler.run(folder, &[flags, &["-S", source, "-o", &assembly]].concat());
    folder.run(&[LOONGASM, "as", "--deny-warnings", &assembly, "-o", &object]);
    compiler.assemble(folder, &assembly);
    let what = format!("{source} from {compiler:?} {flags:?}");
    assert_same_object(&what, &folder.read(&object), &folder.read("theirs.o"));
    assert!(!has_relaxation_markers(&folder.read(&object)), "{what}");
    let (ours, theirs) = (tables(folder, &object), tables(folder, "theirs.o"));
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

fn check(program: &Program, compiler: Compiler) {
    let include = format!("-I{}", CRATES.join(program.headers).display());
    let parts =
        fs::read_dir(CRATES.join(program.sources)).unwrap().map(|entry| entry.unwrap().path());
    let parts = parts.filter(|path| {
        path.file_name()
            .and_then(|name| name.to_str())
            .is_some_and(|name| name.ends_with(".c") && (program.is_part)(name))
    });
    let sources: Vec<PathBuf> =
        parts.chain([repo(&format!("tests/data/c-sources/{}.c", program.driver))]).collect();
    for level in [&["-O0"][..], &["-O2"], &["-O2", "-g", "-fPIC"]] {
        let (folder, flags) = (Folder::new(), [level, &[&include, "-DHAVE_UNISTD_H"]].concat());
        let build = |(index, source): (usize, &PathBuf)| {
            build(&folder, compiler, source.to_str().unwrap(), &index.to_string(), &flags)
        };
        assert_prints(
            &folder,
            &sources.iter().enumerate().map(build).collect::<Vec<_>>(),
            program.prints,
        );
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
