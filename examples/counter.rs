//! A lock-free counter, written with the `Assembler` and `lower`, that four threads share.

#![allow(unsafe_code, reason = "it calls generated code")]

use std::error::Error;
use std::process::ExitCode;
use std::sync::atomic::AtomicU16;
use std::thread;

use loongasm::atomic::{Atomic, Ordering, RmwOp, Width};
use loongasm::emit::Assembler;
use loongasm::isa::{Cpu, Gpr, RegClass};
use loongasm::jit::Executable;
use loongasm::lower::{Lowering, Options, Regs};

fn count() -> Result<u16, Box<dyn Error>> {
    // void add(_Atomic uint16_t *counter, uint16_t step): `amadd_db.h` if the CPU has it, or a loop.
    let cpu = Cpu::host()?;
    let add =
        Lowering::new(Atomic::rmw(RmwOp::Add, Width::W16, Ordering::SeqCst)?, Options::new(cpu))?;
    let free = [Gpr::T0, Gpr::T1, Gpr::T2, Gpr::T3, Gpr::T4, Gpr::T5, Gpr::T6];
    let scratch = &free[..add.scratch_count(RegClass::Gpr)];
    let mut asm = Assembler::new(cpu);
    add.emit(
        &mut asm,
        &Regs::new().address(Gpr::A0).value(Gpr::A1).result(Gpr::A2).scratch(scratch),
    )?;
    asm.ret();

    let executable = Executable::from_code("add", &asm.finish()?)?;
    let add = executable.function::<extern "C" fn(*mut u16, u16)>("add")?;
    let counter = AtomicU16::new(0);
    thread::scope(|scope| {
        for _ in 0..4 {
            // SAFETY: The code has this signature, and changes the counter atomically.
            scope.spawn(|| (0..10_000).for_each(|_| unsafe { add.call(counter.as_ptr(), 1) }));
        }
    });
    Ok(counter.into_inner())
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
