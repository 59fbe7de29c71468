//! A lock-free counter, written with the IR builder, that four threads share.

#![allow(unsafe_code, reason = "it calls generated code")]

use std::error::Error;
use std::process::ExitCode;
use std::thread;

use loongasm::atomic::{Atomic, Ordering, RmwOp, Width};
use loongasm::codegen::{self, Options};
use loongasm::ir::{Builder, Module, Signature, Type};
use loongasm::isa::Cpu;
use loongasm::jit::Executable;
use loongasm::module::Binding;

/// `static _Atomic uint64_t counter; uint64_t next(void) { return counter++; }`
fn source() -> Result<Module, Box<dyn Error>> {
    let mut module = Module::new();
    let counter = module.global("counter");
    let next = module.global("next");
    module.define_variable(counter, Binding::Local, &[0; 8], 8)?;

    let mut builder = Builder::new(Signature::new().result(Type::I64));
    let operands = [builder.address_of(counter), builder.constant(Type::I64, 1)];
    let old = builder.atomic(Atomic::rmw(RmwOp::Add, Width::W64, Ordering::SeqCst)?, &operands)[0];
    builder.ret(&[old]);
    module.define_function(next, Binding::Global, builder)?;
    Ok(module)
}

fn count() -> Result<u64, Box<dyn Error>> {
    let module = codegen::compile(&source()?, Options::new().cpu(Cpu::host()?))?;
    // SAFETY: The module has neither constructors nor destructors.
    let executable = unsafe { Executable::load(&module, |_| None) }?;
    let next = executable.function::<extern "C" fn() -> u64>("next")?;
    // SAFETY: The code has this signature, and touches only its own counter, atomically.
    let next = || unsafe { next.call() };
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| (0..10_000).for_each(|_| _ = next()));
        }
    });
    Ok(next())
}

fn main() -> ExitCode {
    match count() {
        Ok(total) => {
            println!("4 threads counted to {total}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}
