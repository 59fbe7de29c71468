//! LLVM's assembler and disassembler, on many instructions at once.

use std::collections::HashSet;

use crate::common::{Folder, text};

pub const MC: [&str; 4] = ["llvm-mc", "-triple=loongarch64", "-mcpu=la664", "-mattr=+lbt,+lvz"];

/// What llvm-mc prints for `lines`: its standard output and its standard error.
pub fn mc(options: &[&str], lines: &[String]) -> (String, String) {
    run(&[&MC, options].concat(), lines)
}

/// As [`mc`], for a whole command line.
pub fn run(command: &[&str], lines: &[String]) -> (String, String) {
    // It writes errors a few bytes at a time, which is slow into a pipe.
    let folder = Folder::new();
    let redirect = ["sh", "-c", "exec \"$@\" 2>errors", "sh"];
    let output = folder.attempt(&[&redirect, command].concat(), lines.join("\n") + "\n");
    let errors = text(&folder.read("errors"));
    assert!(matches!(output.status.code(), Some(0 | 1)), "{}: {errors}", output.status);
    (text(&output.stdout), errors)
}

/// The numbers, from 1, of the lines that llvm-mc complains of.
pub fn refused_lines(errors: &str) -> HashSet<usize> {
    errors
        .lines()
        .filter_map(|line| line.strip_prefix("<stdin>:")?.split(':').next()?.parse().ok())
        .collect()
}

/// The word of each line, or `None` where LLVM refuses it.
pub fn assemble(lines: &[String]) -> Vec<Option<u32>> {
    let (listing, errors) = mc(&["-show-encoding"], lines);
    let refused = refused_lines(&errors);
    let mut words = listing.lines().filter_map(|line| {
        let bytes = line.split_once("encoding: [")?.1.trim_end_matches(']').rsplit(',');
        Some(bytes.fold(0, |word, byte| word << 8 | u32::from_str_radix(&byte[2..], 16).unwrap()))
    });
    let word = |number| (!refused.contains(&number)).then(|| words.next().expect("too few words"));
    let answers = (1..=lines.len()).map(word).collect();
    assert_eq!(words.next(), None, "a line made several words");
    answers
}

/// The text of each word, or `None` where LLVM knows no such instruction.
pub fn disassemble(words: &[u32]) -> Vec<Option<String>> {
    // Not `llvm-mc --disassemble`, which is slow to warn of each undefined word.
    let folder = Folder::new();
    folder.write("words", words.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>());
    folder.write("words.s", ".incbin \"words\"\n");
    folder.run(&[&MC[..], &["-filetype=obj", "words.s", "-o", "words.o"]].concat());
    let listing = folder.run(&[
        "llvm-objdump",
        "-dz",
        "--no-show-raw-insn",
        "--no-leading-addr",
        "--no-print-imm-hex",
        "words.o",
    ]);
    let lines = listing.lines().skip_while(|line| !line.ends_with("<.text>:")).skip(1);
    let texts: Vec<_> = lines
        .map(|line| line.split('<').next().unwrap().trim().replace('\t', " "))
        .map(|text| (!text.is_empty()).then_some(text))
        .collect();
    assert_eq!(texts.len(), words.len());
    texts
}
