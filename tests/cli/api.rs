//! `scripts/api`, on the docs that rustdoc makes of a small library.

use std::fs;

use crate::assert_has;
use crate::common::{Folder, LOONGASM, repo, text};

/// Documents a library with two types named `Module`, whose one function takes that of `module`.
fn document(folder: &Folder, module: &str) {
    let library = format!(
        "pub mod ir {{ pub struct Module; }}
         pub mod object {{ pub struct Module; }}
         use {module}::Module;
         pub fn write(_: &Module) {{}}"
    );
    folder.write("lib.rs", library);
    folder.run(&["rustdoc", "--edition=2024", "--crate-name=loongasm", "--out-dir=doc", "lib.rs"]);
}

#[test]
#[ignore = "needs the oracles"]
fn a_type_that_gives_way_to_another_of_the_same_name_is_a_change() {
    // The script keeps its list beside its own folder, so a copy of it has a list of its own.
    let folder = Folder::new();
    fs::create_dir(folder.path("scripts")).unwrap();
    fs::copy(repo("scripts/api"), folder.path("scripts/api")).unwrap();
    folder.write("api.txt", "");
    fs::create_dir_all(folder.path("capi/include")).unwrap();
    folder.write("capi/include/loongasm.h", fs::read(repo("capi/include/loongasm.h")).unwrap());
    let api = |action| ["python3", "scripts/api", action, "doc/loongasm", LOONGASM];

    document(&folder, "ir");
    folder.run(&api("add"));
    folder.run(&api("check"));

    document(&folder, "object");
    let outcome = folder.attempt(&api("check"), "");
    assert_eq!(outcome.status.code(), Some(1));
    let complaints = text(&outcome.stderr);
    assert_has(&complaints, "now gone or changed: write: fn write(&crate::ir::Module)");
    assert_has(&complaints, "`scripts/api add`: write: fn write(&crate::object::Module)");
}
