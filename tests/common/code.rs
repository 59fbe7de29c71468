//! What the tests of generated code share.

#![allow(dead_code, unused_imports, reason = "each test program uses a part")]

use std::collections::BTreeMap;
use std::ops::Range;

use loongasm::isa::Inst;
use loongasm::{Error, codegen, elf, frontend::llvm};
use object::{Object, ObjectSection, ObjectSymbol, SymbolKind};

use crate::common::{Folder, LOONGASM, repo};

mod rng;
pub use rng::Rng;

/// Our options, and the QEMU CPU that runs the result.
pub type Target = (&'static str, &'static str);

/// QEMU's `max` can return stale data after an `ll.d` with no `sc`, so baseline code avoids it.
pub const GENERIC: Target = ("--cpu generic", "la464");
pub const LA664: Target = ("--cpu la664", "max");
pub const LLC: &str = "llc -mtriple=loongarch64-linux-gnu -relocation-model=pic -filetype=obj";

impl Folder {
    pub fn compile(&self, arguments: &str) {
        self.run(&[vec![LOONGASM, "compile"], arguments.split_whitespace().collect()].concat());
    }

    /// Copies a file from `tests/data`.
    pub fn import(&self, name: &str) {
        std::fs::copy(repo("tests/data").join(name), self.path(name)).unwrap();
    }
}

pub fn object(ir: impl AsRef<[u8]>) -> Result<Vec<u8>, Error> {
    elf::write(&codegen::compile(&llvm::parse(ir)?, codegen::Options::new())?)
}

/// The instructions of each function in an object file.
pub fn functions(object: &[u8]) -> BTreeMap<String, Vec<Inst>> {
    let file = object::File::parse(object).unwrap();
    let functions = file.symbols().filter(|symbol| symbol.kind() == SymbolKind::Text);
    let decoded = functions.filter_map(|symbol| {
        let section = file.section_by_index(symbol.section_index()?).unwrap();
        let code = &section.data().unwrap()[symbol.address() as usize..][..symbol.size() as usize];
        let insts = code.as_chunks().0.iter().map(|&word| Inst::decode(u32::from_le_bytes(word)));
        Some((symbol.name().unwrap().into(), insts.map(Option::unwrap).collect()))
    });
    decoded.collect()
}

/// A function for each integer atomic operation, width and ordering.
pub fn integer_matrix(folder: &Folder) -> String {
    folder.run(&["python3", repo("scripts/workloads").to_str().unwrap(), "matrix"])
}

/// Adds 128-bit and floating-point functions, patterned on the 64-bit ones.
pub fn full_matrix(folder: &Folder) -> String {
    let integers = integer_matrix(folder);
    let mut ir = integers.clone();
    for function in integers.split_inclusive("\n}\n").filter(|function| function.contains(".i64."))
    {
        ir += &function.replace("i64", "i128").replace("align 8", "align 16");
        for (ty, align) in [("float", "align 4"), ("double", "align 8")] {
            let function = function.replace("i64", ty).replace("align 8", align);
            if function.contains(".add.") {
                let ops = ["fadd", "fsub", "fmax", "fmin", "fmaximum", "fminimum"];
                ir.extend(ops.map(|op| function.replace("add", op)));
            } else if function.contains(".xchg.") || function.contains(".value.") {
                ir += &function;
            }
        }
    }
    ir
}

/// `SEEDS=1000..5000` replaces the usual ones.
pub fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(range) = std::env::var("SEEDS") else { return usual };
    let (first, end) = range.split_once("..").expect("SEEDS is a range");
    first.parse().unwrap()..end.parse().unwrap()
}
