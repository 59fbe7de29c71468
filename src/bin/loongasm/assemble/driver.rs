//! The options and the name under which compiler drivers and build systems call an assembler.

use std::ffi::OsString;
use std::path::Path;

/// Builds read the last number as a version of GNU as. It is the one that we are tested against.
pub const VERSION_LINE: &str =
    concat!("GNU assembler (loongasm ", env!("CARGO_PKG_VERSION"), ") 2.44");

/// Drivers pass these to any assembler, and they change nothing here: we never relax, take every
/// instruction, write only the debug information that the file spells out, and always mark the stack as
/// not executable unless the file says otherwise.
const IGNORED: [&str; 15] = [
    "--reduce-memory-overheads",
    "-mrelax",
    "-mno-relax",
    "-mthin-add-sub",
    "-mignore-start-align",
    "-mlsx",
    "-mlasx",
    "-mlbt",
    "-mlvz",
    "--noexecstack",
    "--traditional-format",
    "--nocompress-debug-sections",
    "-g",
    "-v",
    "-EL",
];
const IGNORED_PREFIXES: [&str; 8] = [
    "--gdwarf",
    "-gdwarf",
    "--compress-debug-sections",
    "--debug-prefix-map=",
    "-march=",
    "-mtune=",
    "-mfpu=",
    "-msimd=",
];

/// The program's arguments, with those of a compiler driver put in our terms.
pub fn without_driver_dialect(mut arguments: Vec<OsString>) -> Vec<OsString> {
    let program = arguments
        .first()
        .and_then(|program| Path::new(program).file_stem()?.to_str())
        .unwrap_or("");
    let is_disguised = program == "as" || program.ends_with("-as");
    if is_disguised {
        arguments.splice(..1, ["loongasm".into(), "as".into()]);
    }
    if arguments.get(1).is_none_or(|command| command != "as") {
        return arguments;
    }
    let mut ours = Vec::new();
    let mut given = arguments.into_iter();
    while let Some(argument) = given.next() {
        match argument.to_str().unwrap_or("") {
            // The value that follows must stay as it is, even if it looks like an option.
            "-o" | "-I" | "-D" | "--cflags" => {
                ours.push(argument);
                ours.extend(given.next());
            }
            "--debug-prefix-map" => {
                given.next();
            }
            "--fatal-warnings" => ours.push("--deny-warnings".into()),
            "--version" if is_disguised => ours.push("--version-as-gnu".into()),
            "-defsym" => ours.push("--defsym".into()),
            flag if flag.starts_with("-mabi=") => ours.push(flag.replacen("-m", "--", 1).into()),
            flag if IGNORED.contains(&flag)
                || IGNORED_PREFIXES.iter().any(|prefix| flag.starts_with(prefix)) => {}
            // With one dash, the error would name only `-m`.
            flag if flag.starts_with("-m") => ours.push(format!("-{flag}").into()),
            _ => ours.push(argument),
        }
    }
    ours
}
