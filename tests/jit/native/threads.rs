//! Contended counters, and code that one thread loads and others run.

use std::sync::atomic::AtomicU64;
use std::sync::{Barrier, mpsc};
use std::thread;

use loongasm::atomic::{Atomic, Ordering, RmwOp, Width};
use loongasm::isa::{Cpu, Gpr, RegClass};
use loongasm::jit::Executable;
use loongasm::lower::{Lowering, Options, Regs};

use super::{assemble, call, compile, load};

const THREADS: u64 = 4;
const ROUNDS: u64 = 50_001;

fn contend(step: impl Fn() + Sync) {
    let start = Barrier::new(THREADS as usize);
    thread::scope(|scope| {
        for _ in 0..THREADS {
            scope.spawn(|| {
                start.wait();
                (0..ROUNDS).for_each(|_| step());
            });
        }
    });
}

#[test]
fn lowered_counters_of_each_width_lose_no_update() {
    for (width, bits) in [(Width::W8, 8), (Width::W16, 16), (Width::W32, 32), (Width::W64, 64)] {
        let code = assemble(|asm| {
            let add = Atomic::rmw(RmwOp::Add, width, Ordering::SeqCst).unwrap();
            let add = Lowering::new(add, Options::new(Cpu::host().unwrap())).unwrap();
            let free = [Gpr::T0, Gpr::T1, Gpr::T2, Gpr::T3, Gpr::T4, Gpr::T5, Gpr::T6];
            let regs = Regs::new().address(Gpr::A0).value(Gpr::A1).result(Gpr::A2);
            add.emit(asm, &regs.scratch(&free[..add.scratch_count(RegClass::Gpr)])).unwrap();
            asm.ret();
        });
        let executable = Executable::from_code("add", &code).unwrap();
        let add = executable.function::<extern "C" fn(*mut u64, u64)>("add").unwrap();
        let counter = AtomicU64::new(0);
        contend(|| unsafe { add.call(counter.as_ptr(), 1) });
        assert_eq!(counter.into_inner(), (THREADS * ROUNDS) & (u64::MAX >> (64 - bits)));
    }
}

#[test]
fn a_compiled_counter_loses_no_update() {
    let module = compile(
        "@counter = internal global i64 0
         define i64 @next() {
           %old = atomicrmw add ptr @counter, i64 1 seq_cst
           ret i64 %old
         }",
    );
    let executable = load(&module, &[]);
    let next = executable.function::<extern "C" fn() -> u64>("next").unwrap();
    contend(|| _ = unsafe { next.call() });
    assert_eq!(call(&executable, "next"), THREADS * ROUNDS);
}

/// The mappings come and go, so new code keeps landing where old code has run.
#[test]
fn another_thread_runs_and_frees_fresh_code() {
    let (sender, receiver) = mpsc::sync_channel(0);
    let runner = thread::spawn(|| receiver.into_iter().map(|code| call(&code, "f")).collect());
    for number in 0..100 {
        let code = assemble(|asm| {
            asm.li(Gpr::A0, number);
            asm.ret();
        });
        sender.send(Executable::from_code("f", &code).unwrap()).unwrap();
    }
    drop(sender);
    let results: Vec<u64> = runner.join().unwrap();
    assert_eq!(results, Vec::from_iter(0..100));
}
