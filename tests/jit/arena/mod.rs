//! The arena. The same tests run natively under QEMU, and in the simulator on any other host.

mod calls;
mod data;
#[cfg(feature = "sim")]
mod simulated;
mod space;
mod threads;

use loongasm::codegen::{self, Options};
use loongasm::emit::{Assembler, Code};
use loongasm::frontend::llvm;
use loongasm::isa::Gpr;
use loongasm::jit::{Arena, Block};
use loongasm::module::Module;

fn arena(capacity: usize) -> Arena {
    cfg_select! {
        target_arch = "loongarch64" => Arena::new(capacity).unwrap(),
        _ => Arena::simulated(capacity, loongasm::isa::Cpu::LA664).unwrap(),
    }
}

/// The code, and what `emit` returns.
fn assemble<T>(arena: &Arena, emit: impl FnOnce(&mut Assembler) -> T) -> (Code, T) {
    let mut asm = Assembler::new(arena.cpu());
    let made = emit(&mut asm);
    (asm.finish().unwrap(), made)
}

fn add<T>(arena: &Arena, emit: impl FnOnce(&mut Assembler) -> T) -> (Block, T) {
    let (code, made) = assemble(arena, emit);
    (arena.add("f", &code).unwrap(), made)
}

/// A function of `size` bytes that returns `value`.
fn constant(arena: &Arena, value: u32, size: usize) -> Code {
    let (code, _) = assemble(arena, |asm| {
        asm.patchable(size - 4, |asm| asm.li(Gpr::A0, value.into()));
        asm.ret();
    });
    code
}

fn compile(arena: &Arena, source: &str) -> Module {
    codegen::compile(&llvm::parse(source).unwrap(), Options::new().cpu(arena.cpu())).unwrap()
}

fn call(arena: &Arena, block: &Block, argument: u64) -> u64 {
    unsafe { arena.call(block.address(), (argument,)) }.unwrap()
}
