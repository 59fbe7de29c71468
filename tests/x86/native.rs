//! Runs some bytes on the host CPU, with every register as the test says.

#![allow(unsafe_code, reason = "the host CPU is the oracle")]

use dynasmrt::x64::Assembler;
use dynasmrt::{AssemblyOffset, DynasmApi, ExecutableBuffer, dynasm};

const ARCH_SET_GS: i32 = 0x1001;
const ARCH_SET_FS: i32 = 0x1002;
const ARCH_GET_FS: i32 = 0x1003;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[repr(C)]
pub struct State {
    pub gpr: [u64; 16],
    pub eflags: u64,
    pub xmm: [u64; 4],
    /// The bases of FS and GS.
    pub bases: [u64; 2],
}

#[repr(C)]
struct Context {
    state: State,
    stack: u64,
    thread: u64,
}

const EFLAGS: i32 = 128;
const XMM: i32 = 136;
const BASES: i32 = 168;
const STACK: i32 = 184;
const THREAD: i32 = 192;

/// Memory that is never unmapped.
pub fn pages(is_low: bool) -> &'static mut [u8] {
    assert_eq!(
        (std::env::consts::ARCH, std::env::consts::OS),
        ("x86_64", "linux"),
        "the host is the oracle"
    );
    let map_32bit = if is_low { 0x40 } else { 0 };
    let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | map_32bit;
    let protection = libc::PROT_READ | libc::PROT_WRITE;
    // SAFETY: the mapping is new, and nothing else refers to it.
    unsafe {
        let start = libc::mmap(std::ptr::null_mut(), 4096, protection, flags, -1, 0);
        assert_ne!(start, libc::MAP_FAILED);
        std::slice::from_raw_parts_mut(start.cast(), 4096)
    }
}

/// Its context is below 2 GiB, where code can reach it with no register.
pub struct Host(*mut Context);

pub struct Routine(ExecutableBuffer);

impl Host {
    pub fn new() -> Self {
        Self(pages(true).as_mut_ptr().cast())
    }

    /// `body` is given its own address.
    #[allow(clippy::useless_conversion, reason = "dynasm! converts each run-time register")]
    pub fn routine(&self, sets_bases: bool, body: impl FnOnce(u64) -> Vec<u8>) -> Routine {
        let mut asm = Assembler::new().unwrap();
        let at = self.0 as i32;
        dynasm!(asm; .arch x64; push rbx; push rbp; push r12; push r13; push r14; push r15; mov [at + STACK], rsp);
        if sets_bases {
            dynasm!(asm; .arch x64
                ; mov edi, ARCH_GET_FS; mov esi, at + THREAD; mov eax, 158; syscall
                ; mov edi, ARCH_SET_FS; mov rsi, [at + BASES]; mov eax, 158; syscall
                ; mov edi, ARCH_SET_GS; mov rsi, [at + BASES + 8]; mov eax, 158; syscall);
        }
        dynasm!(asm; .arch x64; push QWORD [at + EFLAGS]; popfq);
        (0..4u8)
            .for_each(|n| dynasm!(asm; .arch x64; movq Rx(n), QWORD [at + XMM + 8 * i32::from(n)]));
        (0..16u8).for_each(|n| dynasm!(asm; .arch x64; mov Rq(n), [at + 8 * i32::from(n)]));
        // The buffer is one page, so it does not move.
        let start = asm.reader().lock().as_ptr() as u64;
        let body = body(start + asm.offset().0 as u64);
        asm.extend(body);
        (0..16u8).for_each(|n| dynasm!(asm; .arch x64; mov [at + 8 * i32::from(n)], Rq(n)));
        (0..4u8)
            .for_each(|n| dynasm!(asm; .arch x64; movq QWORD [at + XMM + 8 * i32::from(n)], Rx(n)));
        dynasm!(asm; .arch x64; mov rsp, [at + STACK]; pushfq; pop QWORD [at + EFLAGS]);
        if sets_bases {
            dynasm!(asm; .arch x64; mov edi, ARCH_SET_FS; mov rsi, [at + THREAD]; mov eax, 158; syscall);
        }
        dynasm!(asm; .arch x64; pop r15; pop r14; pop r13; pop r12; pop rbp; pop rbx; ret);
        let buffer = asm.finalize().unwrap();
        assert_eq!(buffer.as_ptr() as u64, start);
        Routine(buffer)
    }

    /// The body must touch no memory but `memory`.
    pub fn run(&self, routine: &Routine, state: State, memory: &mut [u8]) -> State {
        memory.as_mut_ptr().expose_provenance();
        // SAFETY: the routine keeps the C convention, and the caller vouches for its body.
        unsafe {
            (*self.0).state = state;
            std::mem::transmute::<*const u8, extern "C" fn()>(routine.0.ptr(AssemblyOffset(0)))();
            (*self.0).state
        }
    }
}
