//! Runs Go's tools.

use std::path::PathBuf;

use crate::common::{Folder, text};

pub const GO: [&str; 5] = ["env", "GOOS=linux", "GOARCH=loong64", "CGO_ENABLED=0", "go"];

pub fn goroot() -> PathBuf {
    Folder::new().run(&["go", "env", "GOROOT"]).trim().into()
}

/// The code that Go's assembler makes of each function of a file in `folder`.
pub fn go_functions(folder: &Folder, file: &str) -> Vec<Vec<u32>> {
    let include = goroot().join("pkg/include");
    let flags = [
        "-S",
        "-D",
        "GOARCH_loong64",
        "-p",
        "runtime",
        "-I",
        ".",
        "-I",
        include.to_str().unwrap(),
        "-o",
        "go.o",
    ];
    let output = folder.attempt(&[&GO[..], &["tool", "asm"], &flags, &[file]].concat(), "");
    assert!(output.status.success(), "{}", text(&output.stderr));
    let mut functions = Vec::<Vec<u8>>::new();
    let mut is_code = false;
    for line in text(&output.stdout).lines() {
        if !line.starts_with('\t') {
            is_code = line.contains(" STEXT");
            functions.extend(is_code.then(Vec::new));
        } else if is_code && line.starts_with("\t0x") {
            // A row of the hex dump: an offset, the bytes, two blanks and their characters.
            let bytes = line.split("  ").next().unwrap().split(' ').skip(1);
            let bytes = bytes.take_while(|byte| byte.len() == 2);
            functions.last_mut().unwrap().extend(bytes.map(|b| u8::from_str_radix(b, 16).unwrap()));
        }
    }
    functions.iter().map(|bytes| crate::words(bytes)).collect()
}

/// What Go's assembler makes of each line, in a function of its own.
pub fn go_lines(lines: &[String]) -> Vec<Vec<u32>> {
    let function = |(n, line)| format!("TEXT f{n}(SB), 516, $0\n\t{line}\n");
    let folder = Folder::new();
    folder.write("lines.s", lines.iter().enumerate().map(function).collect::<String>());
    let functions = go_functions(&folder, "lines.s");
    assert_eq!(functions.len(), lines.len());
    functions
}
