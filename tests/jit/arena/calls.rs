//! Calls into the arena, and back out of it.

use std::panic::{self, AssertUnwindSafe};

use loongasm::isa::Gpr;
use loongasm::jit::Arena;

use super::{add, arena, call, compile, constant};

#[test]
fn arguments_of_each_kind_arrive_both_ways() {
    extern "C" fn host(a: i8, b: f32, c: u32, d: f64, e: *const u16, f: bool) -> f32 {
        assert_eq!((a, b, c, d, unsafe { *e }, f), (-3, 1.5, u32::MAX, -2.25, 9, true));
        4.5
    }
    let arena = arena(4096);
    // The comparison counts on the psABI's extension of a word.
    let module = compile(
        &arena,
        "declare float @host(i8 signext, float, i32 signext, double, ptr, i1 zeroext)
         @calls = global i64 40
         define float @f(double %d, ptr %e, i32 signext %c, float %b, i8 signext %a) {
           %f = icmp eq i32 %c, -1
           %old = atomicrmw add ptr @calls, i64 1 seq_cst
           %r = call float @host(i8 signext %a, float %b, i32 signext %c, double %d, ptr %e, i1 zeroext %f)
           %sum = fadd float %r, 1.0
           ret float %sum
         }",
    );
    let host = arena.host_function(host as extern "C" fn(_, _, _, _, _, _) -> _);
    let block = arena.add_module(&module, |name| (name == "host").then_some(host)).unwrap();
    let arguments = (-2.25_f64, &9_u16 as *const u16, u32::MAX, 1.5_f32, -3_i8);
    assert_eq!(unsafe { arena.call(block.symbol("f").unwrap(), arguments) }, Ok(5.5_f32));
    assert_eq!(unsafe { *(block.symbol("calls").unwrap() as *const u64) }, 41);
}

#[test]
fn the_host_may_add_code_and_call_it_while_it_is_called() {
    unsafe extern "C" fn host(arena: *const Arena) -> u64 {
        let arena = unsafe { &*arena };
        call(arena, &arena.add("inner", &constant(arena, 41, 8)).unwrap(), 0) + 1
    }
    let arena = arena(4096);
    let host = arena.host_function(host as unsafe extern "C" fn(_) -> _);
    let (block, ()) = add(&arena, |asm| asm.jump_address(Gpr::T0, host));
    assert_eq!(call(&arena, &block, &raw const arena as u64), 42);
}

#[test]
fn a_panic_passes_through_written_and_compiled_code_also_in_reused_space() {
    extern "C-unwind" fn fail() {
        panic::resume_unwind(Box::new(7_u8));
    }
    let arena = arena(4096);
    let fail = arena.host_function(fail as extern "C-unwind" fn());
    let module =
        compile(&arena, "declare void @fail()\n define i64 @f() { call void @fail()\n ret i64 0 }");
    for frame in [16, 80, 32] {
        let inner = arena.add_module(&module, |_| Some(fail)).unwrap();
        let (outer, ()) = add(&arena, |asm| {
            asm.addi_d(Gpr::SP, Gpr::SP, -frame);
            asm.cfi_def_cfa(Gpr::SP, frame);
            asm.st_d(Gpr::RA, Gpr::SP, 0);
            asm.cfi_offset(Gpr::RA, -frame);
            asm.call_near_address(inner.address());
            asm.ud(0);
        });
        let payload =
            panic::catch_unwind(AssertUnwindSafe(|| call(&arena, &outer, 0))).unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&7_u8));
        unsafe { arena.free(inner).and(arena.free(outer)) }.unwrap();
    }
    assert_eq!(arena.used(), 0);
}

/// libgcc 14.2 loses a table that spans the place where an earlier one began, if a leaf of its tree began there.
#[test]
fn a_panic_passes_through_a_block_in_the_place_of_any_two() {
    extern "C-unwind" fn fail() {
        panic::resume_unwind(Box::new(()));
    }
    for first in 0..23 {
        let arena = arena(1 << 16);
        let fail = arena.host_function(fail as extern "C-unwind" fn());
        let add_caller = |size: usize| {
            let (block, ()) = add(&arena, |asm| {
                asm.addi_d(Gpr::SP, Gpr::SP, -16);
                asm.cfi_def_cfa(Gpr::SP, 16);
                asm.st_d(Gpr::RA, Gpr::SP, 8);
                asm.cfi_offset(Gpr::RA, -8);
                asm.patchable(size - 28, |_| {});
                asm.patchable(16, |asm| asm.call_address(fail));
                asm.ud(0);
            });
            block
        };
        let mut blocks = Vec::from_iter((0..24).map(|_| add_caller(32)));
        blocks.drain(first..first + 2).for_each(|block| unsafe { arena.free(block) }.unwrap());
        let block = add_caller(64);
        assert!(panic::catch_unwind(AssertUnwindSafe(|| call(&arena, &block, 0))).is_err());
    }
}

#[test]
fn a_patched_call_still_returns_or_is_refused() {
    let arena = arena(4096);
    let [one, two] = [1, 2].map(|value| arena.add("f", &constant(&arena, value, 16)).unwrap());
    let (caller, [short, long]) = add(&arena, |asm| {
        asm.move_(Gpr::T1, Gpr::RA);
        let long = asm.patchable(16, |asm| asm.call_address(one.address()));
        asm.li(Gpr::T0, one.address() as i64);
        let short = asm.patchable(4, |asm| asm.jirl(Gpr::RA, Gpr::T0, 0));
        asm.addi_d(Gpr::A0, Gpr::A0, 10);
        asm.jr(Gpr::T1);
        [short, long]
    });
    unsafe { arena.patch_jump(&caller, short, two.address()) }.unwrap();
    let error = unsafe { arena.patch_jump(&caller, long, two.address()) }.unwrap_err();
    assert!(error.message().contains("cannot redirect the call"), "{error}");
    assert_eq!(call(&arena, &caller, 0), 12);
}
