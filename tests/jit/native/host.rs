//! The host's CPU, and its symbols at a distance.

use std::ffi::{c_int, c_void};
use std::{env, ptr};

use loongasm::isa::{Cpu, Feature, Gpr};
use loongasm::module::{Binding, Module};

use super::{assemble, call, compile, load};

#[test]
#[ignore = "needs QEMU, with the model in QEMU_CPU"]
fn the_cpu_is_the_model_that_qemu_was_given() {
    // Word 2 is 0x0060c0cf on `la464` and 0x7b60c0cf on `max`. Neither has DIV32 or LD_SEQ_SA.
    let expected = match env::var("QEMU_CPU").as_deref() {
        Ok("la464") => Cpu::LA464,
        Ok("max") => Cpu::LA664.without(Feature::Div32).without(Feature::LdSeqSa),
        other => panic!("QEMU_CPU is {other:?}: run scripts/test-jit"),
    };
    assert_eq!(Cpu::host().unwrap(), expected.without(Feature::Lbt).without(Feature::Lvz));
}

unsafe extern "C" {
    fn mmap(
        at: *mut c_void,
        size: usize,
        rights: c_int,
        flags: c_int,
        file: c_int,
        offset: i64,
    ) -> *mut u8;
    fn mprotect(at: *mut u8, size: usize, rights: c_int) -> c_int;
}

/// A copy of `bytes`, asked for at `address`, that stays until the process ends.
fn place(address: usize, bytes: &[u8], rights: c_int) -> *const () {
    const PRIVATE_AND_ANONYMOUS: c_int = 0x22;
    let hint = ptr::without_provenance_mut(address);
    unsafe {
        let start = mmap(hint, bytes.len(), READ | WRITE, PRIVATE_AND_ANONYMOUS, -1, 0);
        assert_eq!(start.addr(), address);
        start.copy_from(bytes.as_ptr(), bytes.len());
        assert_eq!(mprotect(start, bytes.len(), rights), 0);
        std::arch::asm!("ibar 0");
        start.cast()
    }
}

const READ: c_int = 1;
const WRITE: c_int = 2;
const EXECUTE: c_int = 4;

/// `i64 double(i64)`, at `address`.
fn place_double(address: usize) -> *const () {
    let code = assemble(|asm| {
        asm.add_d(Gpr::A0, Gpr::A0, Gpr::A0);
        asm.ret();
    });
    place(address, &code.to_bytes(), READ | EXECUTE)
}

fn assert_far(a: *const (), b: *const ()) {
    assert!(a.addr().abs_diff(b.addr()) > 129 << 30, "{a:p} is near {b:p}");
}

#[test]
fn compiled_code_reaches_a_far_function_and_far_data() {
    let module = compile(
        "@direct = external dso_local global i64
         @indirect = external global i64
         @pointer = global ptr @double
         declare dso_local i64 @double(i64)
         define i64 @f() {
           %a = load i64, ptr @direct
           %b = call i64 @double(i64 %a)
           %callee = load ptr, ptr @pointer
           %c = call i64 %callee(i64 %b)
           store i64 %c, ptr @indirect
           ret i64 %b
         }
         define ptr @address() { ret ptr @double }",
    );
    let double = place_double(0x10_0000_0000);
    let data = place(0x11_8000_0000, &21_u64.to_le_bytes(), READ | WRITE);
    let executable = load(&module, &[("double", double), ("direct", data), ("indirect", data)]);
    assert_far(executable.address("f").unwrap(), double);
    assert_far(executable.address("f").unwrap(), data);

    assert_eq!(call(&executable, "f"), 42);
    assert_eq!(unsafe { data.cast::<u64>().read() }, 84);
    assert_eq!(call(&executable, "address"), double.addr() as u64);
}

#[test]
fn every_kind_of_call_reaches_a_far_function() {
    let mut module = Module::new();
    let f = module.symbol("f");
    let double = module.symbol("double");
    let code = assemble(|asm| {
        // The callee leaves $a7 alone, and so must the stubs.
        asm.move_(Gpr::A7, Gpr::RA);
        asm.li(Gpr::A0, 5);
        asm.call(double);
        asm.call_near(double);
        asm.move_(Gpr::RA, Gpr::A7);
        asm.tail_call(Gpr::T8, double);
    });
    code.define(&mut module, f, Binding::Global).unwrap();
    let double = place_double(0x12_0000_0000);
    let executable = load(&module, &[("double", double)]);
    assert_far(executable.address("f").unwrap(), double);
    assert_eq!(call(&executable, "f"), 40);
}

#[test]
fn arguments_pass_through_to_rust() {
    extern "C" fn scale(a: f64, b: i32) -> f64 {
        a * f64::from(b)
    }
    let module = compile(
        "declare double @scale(double, i32 signext)
         define double @f(i32 signext %b, double %a) {
           %c = call double @scale(double %a, i32 signext %b)
           ret double %c
         }",
    );
    let executable = load(&module, &[("scale", scale as *const ())]);
    let f = executable.function::<extern "C" fn(i32, f64) -> f64>("f").unwrap();
    assert_eq!(unsafe { f.call(-3, 1.5) }, -4.5);
}
