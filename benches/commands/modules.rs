//! `loongasm compile` beside llc, on what `clang -O2` prints for real libraries.

use std::path::PathBuf;

use object::{Object, ObjectSection, SectionKind};

use crate::common::{Folder, GCC, LOONGASM, repo, sysroot};
use crate::libraries::{LUA, Library, MIMALLOC};
use crate::measure::{Cost, compare_jobs, cost};

/// A suffix for its files, and its command.
type Compiler = (&'static str, &'static [&'static str]);

const COMPILERS: [(&str, Compiler); 4] = [
    ("loongasm compile -O0", ("quick", &[LOONGASM, "compile", "-O0"])),
    ("loongasm compile", ("ours", &[LOONGASM, "compile"])),
    ("llc -O0", ("O0", &["llc", "-O0", "-relocation-model=pic", "-filetype=obj"])),
    ("llc -O2", ("O2", &["llc", "-O2", "-relocation-model=pic", "-filetype=obj"])),
];

pub fn modules() {
    let script = repo("tests/data/c-sources/tour.lua");
    library(&MIMALLOC, &["100000"]);
    library(&LUA, &[script.to_str().unwrap(), "80"]);
}

/// Here llc pays only once for starting.
pub fn whole_files() {
    for (library, flags) in [(LUA, ""), (LUA, " -mno-lsx"), (MIMALLOC, ""), (MIMALLOC, " -mno-lsx")]
    {
        let folder = Folder::new();
        folder.write("all.c", library.as_one_file());
        let [headers, _] = library.flags();
        let clang = format!("-O2 -DNDEBUG -w -S -emit-llvm all.c{flags}");
        folder.clang(&Vec::from_iter(clang.split(' ').chain([&*headers])));
        let name = format!("{} as one file{flags}", library.name);
        let stems = ["all".into()];
        compile(&format!("whole: compiling {name}"), &COMPILERS[..3], &folder, &stems);
        count_instructions(&name, &COMPILERS[..3], &folder, &stems);
    }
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

fn compile(title: &str, compilers: &[(&str, Compiler)], folder: &Folder, stems: &[String]) {
    compare_jobs(title, compilers, |&(suffix, command)| {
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

/// Prints each compiler's count beside the last one's.
fn count_instructions(
    name: &str,
    compilers: &[(&str, Compiler)],
    folder: &Folder,
    stems: &[String],
) {
    let count = |&(_, (suffix, _)): &(&str, Compiler)| -> usize {
        stems.iter().map(|stem| instructions(&folder.read(&format!("{stem}.{suffix}.o")))).sum()
    };
    let peer = compilers.last().expect("there are compilers");
    println!("instructions in {name}");
    for compiler in compilers {
        let ratio = count(compiler) as f64 / count(peer) as f64;
        println!("  {:<28}{:7}   {ratio:5.2}x those of {}", compiler.0, count(compiler), peer.0);
    }
}

fn library(library: &Library, arguments: &[&str]) {
    let folder = Folder::new();
    let name = library.name;
    let stems = translate(&folder, library, &library.sources());
    compile(&format!("modules: compiling {name}, a process a file"), &COMPILERS, &folder, &stems);
    let objects =
        |suffix: &str| Vec::from_iter(stems.iter().map(|stem| format!("{stem}.{suffix}.o")));

    count_instructions(name, &COMPILERS, &folder, &stems);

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
