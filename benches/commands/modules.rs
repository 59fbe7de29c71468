//! `loongasm compile` beside llc, on what `clang -O2` prints for real libraries.

use std::path::{Path, PathBuf};

use object::{Object, ObjectSection, SectionKind};

use crate::common::{Folder, GCC, LOONGASM, repo, sysroot};
use crate::libraries::{LUA, Library, MIMALLOC};
use crate::measure::{Cost, compare, compare_jobs, cost};
use crate::workload;

/// A suffix for its files, and its command.
type Compiler = (&'static str, &'static [&'static str]);

const COMPILERS: [(&str, Compiler); 3] = [
    ("loongasm compile", ("ours", &[LOONGASM, "compile"])),
    ("llc -O0", ("O0", &["llc", "-O0", "-relocation-model=pic", "-filetype=obj"])),
    ("llc -O2", ("O2", &["llc", "-O2", "-relocation-model=pic", "-filetype=obj"])),
];

pub fn modules(scratch: &Path) {
    let script = repo("tests/data/c-sources/tour.lua");
    library(&MIMALLOC, &["100000"]);
    library(&LUA, &[script.to_str().unwrap(), "80"]);
    lua_as_one_module();
    large_function(scratch);
}

/// Has clang make an IR file of each source, and returns their stems.
fn translate(folder: &Folder, library: &Library, sources: &[PathBuf]) -> Vec<String> {
    let [headers, defined] = library.flags();
    let flags = ["-O2", "-DNDEBUG", "-S", "-emit-llvm", &headers, &defined];
    let translate = |source: &PathBuf| {
        folder.clang(&[&flags[..], &[source.to_str().unwrap()]].concat());
        source.file_stem().unwrap().to_str().unwrap().into()
    };
    sources.iter().map(translate).collect()
}

fn compile(title: &str, folder: &Folder, stems: &[String]) {
    compare_jobs(title, &COMPILERS, |&(suffix, command)| {
        let compile = |stem: &String| {
            let input = format!("{stem}.ll");
            let output = format!("{stem}.{suffix}.o");
            cost(&folder.path(""), &[command, &[&input, "-o", &output]].concat())
        };
        stems.iter().map(compile).fold(Cost::default(), Cost::then)
    });
}

/// Those that only pad do not count.
fn instructions(object: &[u8]) -> usize {
    const NOP: [u8; 4] = 0x0340_0000_u32.to_le_bytes();
    let file = object::File::parse(object).unwrap();
    let code = file.sections().filter(|section| section.kind() == SectionKind::Text);
    let words = code.flat_map(|section| section.data().unwrap().as_chunks().0);
    words.filter(|&&word| word != NOP && word != [0; 4]).count()
}

fn library(library: &Library, arguments: &[&str]) {
    let folder = Folder::new();
    let name = library.name;
    let stems = translate(&folder, library, &library.sources());
    compile(&format!("modules: compiling {name}, a process a file"), &folder, &stems);
    let objects =
        |suffix: &str| Vec::from_iter(stems.iter().map(|stem| format!("{stem}.{suffix}.o")));

    let counts = COMPILERS.map(|(_, (suffix, _))| {
        objects(suffix).iter().map(|object| instructions(&folder.read(object))).sum::<usize>()
    });
    println!("modules: instructions in {name}");
    for ((compiler, _), count) in COMPILERS.iter().zip(counts) {
        let ratio = count as f64 / counts[2] as f64;
        println!("  {compiler:<28}{count:7}   {ratio:5.2}x those of llc -O2");
    }

    let [headers, _] = library.flags();
    let driver = library.driver();
    folder.clang(&["-O2", &headers, "-c", driver.to_str().unwrap(), "-o", "driver.o"]);
    let printed = COMPILERS.map(|(_, (suffix, _))| {
        let objects = objects(suffix);
        let inputs = objects.iter().map(String::as_str).chain(["-lm"]);
        folder.run(&Vec::from_iter([GCC, "-o", suffix, "driver.o"].into_iter().chain(inputs)));
        folder.qemu("la464", &[&[suffix], arguments].concat())
    });
    assert!(printed.iter().all(|text| *text == printed[0]), "the builds of {name} disagree");
    let sysroot = sysroot();
    let qemu = ["qemu-loongarch64", "-cpu", "la464", "-L", sysroot.to_str().unwrap()];
    compare_jobs(&format!("modules: running {name} under QEMU"), &COMPILERS, |&(suffix, _)| {
        cost(&folder.path(""), &[&qemu[..], &[suffix], arguments].concat())
    });
}

/// Here llc pays only once for starting.
fn lua_as_one_module() {
    let folder = Folder::new();
    folder.write("all.c", LUA.as_one_file());
    let stems = translate(&folder, &LUA, &[folder.path("all.c")]);
    compile("modules: compiling lua as one file", &folder, &stems);
}

fn large_function(folder: &Path) {
    workload(folder, "l.ll", &["large", "200"]);
    workload(folder, "l10.ll", &["large", "2000"]);
    let commands: [(&str, &[&str]); 3] = [
        ("loongasm compile", &[LOONGASM, "compile", "l.ll", "-o", "l.o"]),
        (
            "llc -O0",
            &["llc", "-O0", "-mtriple=loongarch64-linux-gnu", "-filetype=obj", "l.ll", "-o", "l.o"],
        ),
        ("loongasm, 10x the function", &[LOONGASM, "compile", "l10.ll", "-o", "l.o"]),
    ];
    compare("modules: workloads large 200", folder, &commands);
}
