//! On LoongArch Linux.

mod host;
mod memory;
mod symbols;
mod threads;

use loongasm::codegen::{self, Options};
use loongasm::emit::{Assembler, Code};
use loongasm::frontend::llvm;
use loongasm::isa::Cpu;
use loongasm::jit::Executable;
use loongasm::module::Module;

fn assemble(emit: impl FnOnce(&mut Assembler)) -> Code {
    let mut asm = Assembler::new(Cpu::host().unwrap());
    emit(&mut asm);
    asm.finish().unwrap()
}

fn compile(source: &str) -> Module {
    let options = Options::new().cpu(Cpu::host().unwrap());
    codegen::compile(&llvm::parse(source).unwrap(), options).unwrap()
}

fn load(module: &Module, host: &[(&str, *const ())]) -> Executable {
    let find = |name: &str| host.iter().find(|(known, _)| *known == name).map(|entry| entry.1);
    unsafe { Executable::load(module, find) }.unwrap()
}

/// Calls `i64 name()`.
fn call(executable: &Executable, name: &str) -> u64 {
    unsafe { executable.function::<extern "C" fn() -> u64>(name).unwrap().call() }
}
