//! Turns the tables in `isa/` into Rust source. `isa/README.md` describes their format.

mod behaviour;
mod decoder;
mod emitters;
mod go;
#[path = "../src/isa/name_hash.rs"]
mod name_hash;
mod opcodes;
mod parse;
mod table;
mod validate;

use std::error::Error;
use std::path::PathBuf;
use std::{env, fs, process};

use parse::File;

/// Rows are numbered in this order, so the atomics come first.
const EXTENSIONS: [&str; 8] =
    ["atomic", "base", "float", "privileged", "lsx", "lasx", "lbt", "lvz"];

fn main() {
    println!("cargo::rerun-if-changed=isa");
    if let Err(error) = generate() {
        eprintln!("error: {error}");
        process::exit(1);
    }
}

fn generate() -> Result<(), Box<dyn Error>> {
    let extensions = EXTENSIONS.into_iter().map(read).collect::<Result<Vec<_>, _>>()?;
    let table = parse::table(&read("fields")?, &read("go-names")?, &extensions)?;
    validate::table(&table)?;

    let out = PathBuf::from(env::var("OUT_DIR")?);
    fs::write(out.join("opcodes.rs"), opcodes::source(&table))?;
    fs::write(out.join("behaviour.rs"), behaviour::source(&table))?;
    fs::write(out.join("decoder.rs"), decoder::source(&table))?;
    fs::write(out.join("go.rs"), go::source(&table))?;
    fs::write(out.join("emitters.rs"), emitters::source(&table))?;
    fs::write(out.join("reach.rs"), emitters::reach_source(&table))?;
    Ok(())
}

fn read(stem: &str) -> Result<File, String> {
    let name = format!("isa/{stem}.isa");
    let text = fs::read_to_string(&name).map_err(|error| format!("{name}: {error}"))?;
    Ok(File { name, text })
}
