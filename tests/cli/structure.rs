//! The rules that `docs/architecture.md` states of the source: its layers, no import circles, and no
//! facts from the spelling of a mnemonic.

mod circles;
mod imports;
mod source;
mod spelling;

use std::fs;

use crate::common::repo;
use source::Crate;

/// The modules that judge code, or that judges rely on. A fault that they shared with the modules that
/// make code would pass unseen.
const JUDGES: [&str; 3] = ["check", "model", "semantics"];
const CODE_MAKERS: [&str; 2] = ["lower", "codegen"];

/// The folders and files that may take a mnemonic apart.
const MAY_READ_SPELLING: [&str; 6] = [
    // The table itself.
    "src/isa/",
    // Parses and prints Go's operands, whose forms follow the manual's spelling.
    "src/syntax/go/",
    // Prints listings.
    "src/syntax/dis/",
    // Prints a mnemonic as another encoder spells it.
    "src/verify/adapter.rs",
    // Parses an encoder's complaint, to drop the words that quote the request.
    "src/verify/symptom.rs",
    // Hashes the mnemonic into a seed, since the number of an opcode changes as the table grows.
    "src/verify/generate.rs",
];

fn real_crate(root: &str) -> Crate {
    Crate::read(root, &|file| fs::read_to_string(repo(file)).ok())
}

fn library() -> Crate {
    real_crate("src/lib.rs")
}

fn command() -> Crate {
    real_crate("src/bin/loongasm/main.rs")
}

/// A crate of these files, each with its text. The first is the root.
fn made_up_crate(files: &[(&str, &str)]) -> Crate {
    let read = |wanted: &str| {
        let (_, text) = files.iter().find(|(name, _)| *name == wanted)?;
        Some(text.to_string())
    };
    Crate::read(files[0].0, &read)
}

/// The names in the first column of the table of modules, from the top down.
fn documented_layers() -> Vec<String> {
    let page = fs::read_to_string(repo("docs/architecture.md")).unwrap();
    let section = page.split("\n## ").find(|section| section.starts_with("Modules")).unwrap();
    let cells = section.lines().filter_map(|row| row.strip_prefix("| `")?.split(" |").next());
    cells.flat_map(|cell| cell.split(", ")).map(|name| name.trim_matches('`').into()).collect()
}

/// The imports between top-level modules for which `is_forbidden(importer, imported)` holds.
fn forbidden_imports(library: &Crate, is_forbidden: impl Fn(&str, &str) -> bool) -> Vec<String> {
    let mut found = Vec::new();
    for import in imports::of(library) {
        if let ([importer, ..], [imported, ..]) = (&import.from[..], &import.to[..])
            && is_forbidden(importer, imported)
        {
            found.push(import.describe(library));
        }
    }
    found
}

#[track_caller]
fn assert_none(faults: &[String]) {
    assert!(faults.is_empty(), "\n{}\n", faults.join("\n"));
}

#[test]
fn a_module_imports_only_from_the_rows_above_its_own() {
    let layers = documented_layers();
    let row = |module: &str| {
        let row = layers.iter().position(|layer| layer == module);
        row.unwrap_or_else(|| panic!("`{module}` has no row in docs/architecture.md"))
    };
    assert_none(&forbidden_imports(&library(), |importer, imported| row(imported) > row(importer)));
}

#[test]
fn the_judges_import_nothing_that_makes_code() {
    let is_forbidden = |importer: &str, imported: &str| {
        JUDGES.contains(&importer) && CODE_MAKERS.contains(&imported)
    };
    assert_none(&forbidden_imports(&library(), is_forbidden));
}

#[test]
fn no_files_import_each_other_but_a_parent_and_its_children() {
    assert_none(&[circles::of(&library()), circles::of(&command())].concat());
}

#[test]
fn only_the_table_and_the_parsers_and_printers_read_a_mnemonics_spelling() {
    let mut readers = [spelling::readers(&library()), spelling::readers(&command())].concat();
    readers.retain(|reader| !MAY_READ_SPELLING.iter().any(|place| reader.starts_with(place)));
    assert_none(&readers);
}

#[test]
fn an_import_is_found_however_it_is_written() {
    for text in [
        "use crate::lower::Lowering;",
        "use crate::{isa::Gpr, lower::{self as chooser}};",
        "use super::lower;",
        "use crate::Reexported;",
        "fn f() { use crate::lower::Lowering; }",
        "fn f(_: Vec<crate::lower::Lowering>) {}",
        "fn f() { assert!(matches!(x, y @ crate::lower::Shape::One(_) if y.is_odd())); }",
    ] {
        let library = made_up_crate(&[
            ("lib.rs", "mod check; mod lower; use lower::Lowering as Reexported;"),
            ("check.rs", text),
            ("lower.rs", ""),
        ]);
        let found = forbidden_imports(&library, |from, to| from == "check" && to == "lower");
        assert_eq!(found, ["check.rs imports lower.rs"], "{text}");
    }
}

#[test]
fn a_circle_is_found_through_a_subfolder_and_a_reexport() {
    let library = made_up_crate(&[
        ("lib.rs", "mod a; mod b; mod c; mod outside; pub use a::A;"),
        ("a.rs", "use super::b::one::One;"),
        ("b/mod.rs", "mod one; mod two;"),
        ("b/one.rs", ""),
        ("b/two.rs", "fn f() { crate::c::g() }"),
        ("c.rs", "use super::A;"),
        ("outside.rs", "use super::A;"),
    ]);
    let circle = "a circle:
  a.rs imports b/one.rs
  b/two.rs imports c.rs
  c.rs imports a.rs";
    assert_eq!(circles::of(&library), [circle]);
}

#[test]
fn parents_comments_and_unit_tests_make_no_circle() {
    let library = made_up_crate(&[
        ("lib.rs", "mod a; mod b; use a::A; struct Parent;"),
        ("a.rs", "use super::{Parent, b::B};"),
        ("b.rs", "/// See [`super::a`].\nuse super::Parent; #[cfg(test)] mod t { use crate::A; }"),
    ]);
    assert_none(&circles::of(&library));
}

#[test]
fn reading_a_mnemonic_is_told_from_printing_it() {
    let readers = |body: &str| {
        spelling::readers(&made_up_crate(&[("lib.rs", &format!("fn f() {{ {body} }}"))]))
    };
    for body in [
        "opcode.mnemonic().starts_with('v')",
        "opcode.mnemonic().to_string().contains(stem)",
        "&opcode.mnemonic()[..2]",
        "let name = inst.opcode().mnemonic(); name.as_bytes()",
        "matches!(opcode.mnemonic().split('.').nth(1), Some(_))",
        r#"opcode.mnemonic() == "ll.w""#,
        r#"match opcode.mnemonic() { "ll.w" | "ll.d" => 1, _ => 0 }"#,
        r#"matches!(opcode.mnemonic(), "ll.w" | "ll.d")"#,
    ] {
        assert_eq!(readers(body), ["lib.rs: `f` reads the spelling of a mnemonic"], "{body}");
    }
    for body in [
        r#"write!(out, "{}", opcode.mnemonic())"#,
        "let name = opcode.mnemonic().to_string(); names.push(name)",
        "opcode.mnemonic() == typed",
        "match x86.mnemonic() { Mnemonic::Xchg => 1, _ => 0 }",
    ] {
        assert_none(&readers(body));
    }
}
