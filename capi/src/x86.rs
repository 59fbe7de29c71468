//! x86-64: its instructions, and its order.

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::mem::MaybeUninit;

use loongasm::emit::{Assembler, Label};
use loongasm::isa::Gpr;
use loongasm::lower::tso::{self, Access};
use loongasm::x86::{Flags, Instruction, Options, Reg, RegisterMap, Run, Translation};

use crate::arguments::{
    self, LOONGASM_NO_REGISTER, array, choice, deliver, optional, out_of_range, required,
};
use crate::assembler::{LOONGASM_NO_LABEL, guard_append, loongasm_asm, loongasm_label};
use crate::error::{Result, guard, loongasm_error, loongasm_status};
use crate::lower::given;

#[allow(dead_code, reason = "it is only for the header")]
#[repr(C)]
pub enum loongasm_x86_register {
    LOONGASM_X86_RAX,
    LOONGASM_X86_RCX,
    LOONGASM_X86_RDX,
    LOONGASM_X86_RBX,
    LOONGASM_X86_RSP,
    LOONGASM_X86_RBP,
    LOONGASM_X86_RSI,
    LOONGASM_X86_RDI,
    LOONGASM_X86_R8,
    LOONGASM_X86_R9,
    LOONGASM_X86_R10,
    LOONGASM_X86_R11,
    LOONGASM_X86_R12,
    LOONGASM_X86_R13,
    LOONGASM_X86_R14,
    LOONGASM_X86_R15,
}

/// CF, PF, AF, ZF, SF and OF, as they lie in EFLAGS.
pub const LOONGASM_X86_ALL_FLAGS: u32 = 0x8d5;

/// Where the guest's state is, and how to translate. Start from `loongasm_x86_defaults()`.
///
/// It needs only the registers that the instructions use, and none may have two roles.
#[repr(C)]
pub struct loongasm_x86_options {
    /// The host's register for each `loongasm_x86_register`.
    pub guest: [c_int; 16],
    /// The register that has the flags, laid out as in EFLAGS.
    pub flags: c_int,
    pub fs_base: c_int,
    pub gs_base: c_int,
    /// Seven are enough for any instruction.
    pub scratch: *const c_int,
    pub scratch_count: usize,
    /// The flags to compute, as in EFLAGS. The others keep their bits.
    pub live_flags: u32,
    /// A bit for each `loongasm_x86_register` from which plain moves reach only memory that no other thread
    /// accesses. Those get no barriers.
    pub private_bases: u32,
    /// Unless this is 0, an atomic access may be anywhere within 8 aligned bytes, and any other goes to the
    /// `crossing` of its translation. Otherwise one that is not aligned raises an exception.
    pub unaligned: c_int,
}

/// The code of one instruction. At each of its `loongasm_code_fault_offsets`, the guest is as it was.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct loongasm_x86_translation {
    pub rip: u64,
    /// The length of the guest's instruction.
    pub size: usize,
    pub start: loongasm_label,
    pub end: loongasm_label,
    /// `LOONGASM_NO_LABEL`, or a label that the caller must bind to its handler of an access that cannot be
    /// atomic. The guest is as it was there. In a run, that handler must start with `dbar 0x10`.
    pub crossing: loongasm_label,
}

/// What an x86 instruction does to memory.
#[allow(dead_code, reason = "it is only for the header")]
#[repr(C)]
pub enum loongasm_access {
    /// A plain load. One instruction that reads and writes without LOCK is a load and then a store.
    LOONGASM_ACCESS_LOAD,
    LOONGASM_ACCESS_STORE,
    /// An access that no other thread sees, or none.
    LOONGASM_ACCESS_PRIVATE,
    /// A locked instruction or `mfence`, whose code is a full barrier on both sides.
    LOONGASM_ACCESS_LOCKED,
    LOONGASM_ACCESS_LFENCE,
    LOONGASM_ACCESS_SFENCE,
}

const ACCESSES: [Access; 6] = [
    Access::Load,
    Access::Store,
    Access::Private,
    Access::Locked,
    Access::LoadFence,
    Access::StoreFence,
];

/// A place that needs no barrier.
pub const LOONGASM_NO_BARRIER: c_int = -1;

impl loongasm_x86_options {
    /// # Safety
    ///
    /// `scratch` must be null, or point to `scratch_count` numbers.
    unsafe fn map<'a>(&self, room: &'a mut [Gpr; 32]) -> Result<RegisterMap<'a>> {
        if self.live_flags & !LOONGASM_X86_ALL_FLAGS != 0 {
            return Err(out_of_range("live_flags", self.live_flags));
        }
        if self.private_bases >> Reg::ALL.len() != 0 {
            return Err(out_of_range("private_bases", self.private_bases));
        }
        // SAFETY: The caller vouches for the array.
        let mut map = RegisterMap::new()
            .scratch(unsafe { arguments::scratch(self.scratch, self.scratch_count, room) }?);
        for (guest, host) in Reg::ALL.into_iter().zip(self.guest) {
            map =
                given(map, |map, host| map.guest(guest, host), optional(host, Gpr::new, "guest")?);
        }
        map = given(map, RegisterMap::flags, optional(self.flags, Gpr::new, "flags")?);
        map = given(map, RegisterMap::fs_base, optional(self.fs_base, Gpr::new, "fs_base")?);
        Ok(given(map, RegisterMap::gs_base, optional(self.gs_base, Gpr::new, "gs_base")?))
    }

    fn crossing(&self, asm: &mut Assembler) -> Option<Label> {
        (self.unaligned != 0).then(|| asm.label())
    }

    fn for_atomic(&self, crossing: Option<Label>) -> Options {
        given(
            Options::new().live_flags(Flags::from_eflags(self.live_flags)),
            Options::unaligned,
            crossing,
        )
    }
}

impl loongasm_x86_translation {
    fn new(translation: &Translation, size: usize, crossing: Option<Label>) -> Self {
        let [start, end] = translation.labels().map(Label::to_bits);
        let crossing = match crossing {
            Some(label) if translation.can_cross() => label.to_bits(),
            _ => LOONGASM_NO_LABEL,
        };
        Self { rip: translation.rip(), size, start, end, crossing }
    }
}

/// No registers, every flag live, nothing private, and aligned atomics.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_x86_defaults() -> loongasm_x86_options {
    let none = LOONGASM_NO_REGISTER;
    loongasm_x86_options {
        guest: [none; 16],
        flags: none,
        fs_base: none,
        gs_base: none,
        scratch: std::ptr::null(),
        scratch_count: 0,
        live_flags: LOONGASM_X86_ALL_FLAGS,
        private_bases: 0,
        unaligned: 0,
    }
}

/// Appends the code for the locked instruction, the `xchg` or the fence that `bytes` start with, which the
/// guest has at `rip`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loongasm_x86_translate(
    a: Option<&mut loongasm_asm>,
    options: Option<&loongasm_x86_options>,
    bytes: *const u8,
    size: usize,
    rip: u64,
    translation: Option<&mut MaybeUninit<loongasm_x86_translation>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard_append(a, error, |asm| {
        let options = required(options, "options")?;
        let out = required(translation, "translation")?;
        let mut room = [Gpr::ZERO; 32];
        // SAFETY: The caller vouches for the pointers.
        let map = unsafe { options.map(&mut room) }?;
        // SAFETY: The caller vouches for the pointers.
        let guest = Instruction::decode(unsafe { array(bytes, size, "bytes") }?, rip)?;
        let crossing = options.crossing(asm);
        let translation = guest.translate(asm, &map, options.for_atomic(crossing))?;
        out.write(loongasm_x86_translation::new(&translation, guest.size(), crossing));
        Ok(())
    })
}

/// Appends the code for all of `bytes`: atomics, and plain moves of general registers, with the barriers of
/// `loongasm_tso_place`. It gives a translation for each instruction, so a capacity of `size` is enough.
/// Too small a capacity is an error like any other, which `a` keeps if `error` is null. Only the start of the first
/// translation is a way into the code.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loongasm_x86_translate_run(
    a: Option<&mut loongasm_asm>,
    options: Option<&loongasm_x86_options>,
    bytes: *const u8,
    size: usize,
    rip: u64,
    translations: *mut loongasm_x86_translation,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard_append(a, error, |asm| {
        let options = required(options, "options")?;
        let mut room = [Gpr::ZERO; 32];
        // SAFETY: The caller vouches for the pointers.
        let map = unsafe { options.map(&mut room) }?;
        // SAFETY: The caller vouches for the pointers.
        let run = Run::decode(unsafe { array(bytes, size, "bytes") }?, rip)?;
        let private =
            Reg::ALL.into_iter().filter(|base| options.private_bases >> base.number() & 1 == 1);
        let run = private.fold(run, Run::private);
        arguments::check_room(
            run.instruction_count(),
            (translations, capacity),
            count,
            "translations",
        )?;

        let crossings: BTreeMap<_, _> =
            run.atomics().map(|it| (it.rip(), options.crossing(asm))).collect();
        let made =
            run.translate(asm, &map, |atomic| options.for_atomic(crossings[&atomic.rip()]))?;
        let ends = made.iter().skip(1).map(Translation::rip).chain([rip.wrapping_add(size as u64)]);
        let made = Vec::from_iter(made.iter().zip(ends).map(|(it, end)| {
            let crossing = crossings.get(&it.rip()).copied().flatten();
            loongasm_x86_translation::new(it, end.wrapping_sub(it.rip()) as usize, crossing)
        }));
        // SAFETY: The caller vouches for the pointers.
        unsafe { deliver(&made, (translations, capacity), None, "translations") }
    })
}

/// Places the fewest barriers that keep x86's order in a run of `loongasm_access`, such as a basic block. Any
/// run may follow any other. `hints` has `count + 1` entries: the hint of the `dbar` before each access and of
/// that at the end, or `LOONGASM_NO_BARRIER`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loongasm_tso_place(
    accesses: *const c_int,
    count: usize,
    hints: *mut c_int,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        // SAFETY: The caller vouches for the pointers.
        let numbers = unsafe { array(accesses, count, "accesses") }?;
        let accesses = numbers.iter().map(|&number| choice(&ACCESSES, number, "accesses"));
        let mut placed = vec![LOONGASM_NO_BARRIER; count + 1];
        for (index, barrier) in tso::place(&accesses.collect::<Result<Vec<_>>>()?) {
            placed[index] = i64::from(barrier) as c_int;
        }
        // SAFETY: The caller vouches for the pointers.
        unsafe { deliver(&placed, (hints, count + 1), None, "hints") }
    })
}
