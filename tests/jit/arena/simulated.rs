//! What would crash or corrupt a native process is an error in the simulator.

use loongasm::emit::Assembler;
use loongasm::isa::{Cpu, Fpr, Gpr};
use loongasm::jit::Arena;

use super::{add, constant};

type Emit<'a> = &'a dyn Fn(&mut Assembler);

extern "C" fn nothing() {}

extern "C" fn take_word(_: u32) {}

#[test]
fn each_fault_is_named() {
    let arena = Arena::simulated(4096, Cpu::LA464).unwrap();
    let host = arena.host_function(nothing as extern "C" fn());
    let freed = arena.add("freed", &constant(&arena, 1, 1024)).unwrap();
    let stale = freed.address() + 512;
    unsafe { arena.free(freed) }.unwrap();
    let cases: [(Emit<'_>, &str); 11] = [
        (
            &|asm| {
                asm.li(Gpr::A0, 0x8000_0000);
                asm.call_address(arena.host_function(take_word as extern "C" fn(_)));
            },
            "not extended",
        ),
        (&|asm| asm.ud(0), "traps"),
        (&|asm| asm.word(0x3859_18a4), "needs `lamcas`"),
        (&|asm| asm.ld_d(Gpr::A0, Gpr::ZERO, 8), "unmapped memory at 0x8"),
        (&|asm| asm.jump_address(Gpr::T0, stale), "freed"),
        (&|asm| asm.jump_address(Gpr::T0, 0x1234_5678), "`Arena::host_function`"),
        (&|asm| asm.li(Gpr::S3, 0), "with $s3 changed"),
        (&|asm| asm.movgr2fr_d(Fpr::FS1, Gpr::ZERO), "with $fs1 changed"),
        (
            &|asm| {
                asm.addi_d(Gpr::SP, Gpr::SP, -8);
                asm.call_address(host);
            },
            "no multiple of 16",
        ),
        (
            &|asm| {
                asm.move_(Gpr::T1, Gpr::SP);
                asm.call_address(host);
                asm.ld_d(Gpr::A0, Gpr::T1, -8);
            },
            "unmapped memory at 0xbad0",
        ),
        (
            &|asm| {
                let again = asm.here();
                asm.addi_d(Gpr::SP, Gpr::SP, -2048);
                asm.st_d(Gpr::RA, Gpr::SP, 0);
                asm.bl(again);
            },
            "overflows the stack",
        ),
    ];
    for (emit, expected) in cases {
        let (block, ()) = add(&arena, |asm| {
            emit(asm);
            asm.ret();
        });
        let error = unsafe { arena.call::<()>(block.address(), ()) }.unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}
