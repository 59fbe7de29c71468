//! Generates `loongasm_emit_*`, a C function for each instruction, from the table.

use std::path::Path;
use std::{env, fs};

use loongasm::isa::{Field, Opcode};

fn main() {
    let functions: String = Opcode::all().map(function).collect();
    let folder = env::var_os("OUT_DIR").expect("cargo sets it");
    fs::write(Path::new(&folder).join("instructions.rs"), functions)
        .expect("the folder is writable");
    println!("cargo::rerun-if-changed=build.rs");
}

fn function(opcode: Opcode) -> String {
    let name = opcode.mnemonic().replace('.', "_");
    let method = if name == "break" { "break_" } else { &name };
    let mut parameters = String::new();
    let mut conversions = String::new();
    let mut arguments = Vec::new();
    for field in opcode.fields() {
        let (parameter, ty) = parameter(field);
        parameters += &format!(", {parameter}: {ty}");
        arguments.push(parameter);
        if let Some(class) = field.class() {
            conversions += &format!(
                "    let Some({parameter}) = register({parameter}, {class:?}::new) else {{ \
                 return a.no_register({parameter}) }};\n"
            );
        } else if field.is_pc_relative() {
            conversions += "    let target = Label::from_bits(target);\n";
        }
    }
    let arguments = arguments.join(", ");
    format!(
        "#[unsafe(no_mangle)]
pub extern \"C\" fn loongasm_emit_{name}(a: Option<&mut loongasm_asm>{parameters}) -> loongasm_status {{
    let Some(a) = a else {{ return loongasm_status::LOONGASM_ERROR_ARGUMENT }};
{conversions}    a.inner.{method}({arguments});
    a.status()
}}
"
    )
}

/// The name and the type of an operand.
fn parameter(field: &Field) -> (&'static str, &'static str) {
    match field.class() {
        _ if field.is_pc_relative() => ("target", "loongasm_label"),
        Some(_) => (field.name(), "c_int"),
        None => (field.name(), "i64"),
    }
}
