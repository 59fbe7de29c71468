//! The steps from C to a running program. Flags and file names are lists of words without spaces.

use std::path::Path;

use crate::common::{Folder, GCC, LOONGASM};

pub fn words(list: &str) -> Vec<&str> {
    list.split_whitespace().collect()
}

/// QEMU's CPU for code built with these flags. Its `max` runs all of an LA664's instructions, but may give
/// stale data after an `ll.d` that has no `sc`.
pub fn cpu_for(flags: &str) -> &'static str {
    if flags.contains("la664") { "max" } else { "la464" }
}

impl Folder {
    /// Makes `NAME.ll`, and of that `NAME.ours.o`, and `NAME.quick.o` at `-O0` on three threads.
    pub fn build_ours(&self, source: &Path, name: &str, flags: &[&str]) {
        let ir = format!("{name}.ll");
        let source = source.to_str().unwrap();
        self.clang(&[flags, &["-S", "-emit-llvm", source, "-o", &ir]].concat());
        self.run(&[LOONGASM, "compile", "--deny-warnings", &ir, "-o", &format!("{name}.ours.o")]);
        self.run(&[LOONGASM, "compile", "-O0", "-j3", &ir, "-o", &format!("{name}.quick.o")]);
    }

    /// Also has clang make `NAME.theirs.o`, from the IR that it has already optimised.
    pub fn build_both(&self, source: &Path, name: &str, flags: &[&str]) {
        self.build_ours(source, name, flags);
        let rest = format!("-Xclang -disable-llvm-passes -c {name}.ll -o {name}.theirs.o");
        self.clang(&[flags, &words(&rest)].concat());
    }

    /// Any relocation that would have the loader write to code is an error.
    pub fn link(&self, output: &str, inputs: &str) {
        self.run(&[vec![GCC, "-Wl,-z,text", "-o", output], words(inputs), vec!["-lm"]].concat());
    }

    /// Links a program, and returns what it prints. That must be the same with the objects of `-O0`.
    pub fn output(&self, inputs: &str, arguments: &[&str]) -> String {
        self.output_on("la464", inputs, arguments)
    }

    pub fn output_on(&self, cpu: &str, inputs: &str, arguments: &[&str]) -> String {
        let run = |inputs: &str| {
            self.link("program", inputs);
            self.qemu(cpu, &[&["./program"], arguments].concat())
        };
        let quick_or_same = |word: &str| {
            let quick = word.replace(".ours.o", ".quick.o");
            let differs =
                quick != word && self.path(&quick).exists() && self.read(&quick) != self.read(word);
            if differs { quick } else { word.into() }
        };
        let quick_inputs = Vec::from_iter(inputs.split_whitespace().map(quick_or_same));
        let quickly = (quick_inputs != words(inputs)).then(|| run(&quick_inputs.join(" ")));
        let printed = run(inputs);
        assert!(
            quickly.is_none_or(|quickly| quickly == printed),
            "{inputs} print something else at -O0"
        );
        printed
    }
}

/// Shows only the first line that differs.
#[track_caller]
pub fn assert_same_lines(ours: &str, theirs: &str, what: &str) {
    assert!(!theirs.is_empty(), "{what} prints nothing");
    for (number, (ours, theirs)) in (1..).zip(ours.lines().zip(theirs.lines())) {
        assert_eq!(ours, theirs, "line {number} of {what}");
    }
    assert_eq!(ours.lines().count(), theirs.lines().count(), "lines of {what}");
}
