//! The assembler, but for its function for each instruction.

use std::ffi::c_int;
use std::mem::{self, MaybeUninit};

use loongasm::emit::{Assembler, Label};

use crate::arguments::{array, gpr, hand_over, required};
use crate::code::loongasm_code;
use crate::cpu::{cpu_of, loongasm_cpu};
use crate::error::{Result, catching, guard, loongasm_error, loongasm_status, status_of};

/// Builds code for one CPU.
///
/// A function on it that takes no `error`, or is given null for that, keeps its first error for
/// `loongasm_asm_finish`, so it is enough to check that one. A function that hands an error over appends nothing.
/// A conditional branch that cannot reach its label is widened, which moves the code after it.
pub struct loongasm_asm {
    pub(crate) inner: Assembler,
    /// A bad argument, if that was the first error. `inner` then has one too, so that one test finds either.
    refusal: Option<Box<loongasm_error>>,
}

/// A place in the code of the assembler that made it.
pub type loongasm_label = u64;

/// What a function that makes a label returns on an error. No assembler takes it.
pub const LOONGASM_NO_LABEL: loongasm_label = 0xffff_ffff_ffff_ffff;

impl loongasm_asm {
    #[inline(always)]
    pub(crate) fn status(&self) -> loongasm_status {
        if self.inner.error().is_none() {
            return loongasm_status::LOONGASM_OK;
        }
        self.failure_status()
    }

    #[cold]
    #[inline(never)]
    fn failure_status(&self) -> loongasm_status {
        let refused = self.refusal.as_ref().map(|refusal| refusal.status);
        refused.or(self.inner.error().map(status_of)).unwrap_or(loongasm_status::LOONGASM_OK)
    }

    #[cold]
    #[inline(never)]
    pub(crate) fn no_register(&mut self, number: c_int) -> loongasm_status {
        let at = self.inner.offset() / 4;
        self.refuse(loongasm_error::argument(format!(
            "instruction {at}: it has no register {number}"
        )));
        self.status()
    }

    fn refuse(&mut self, error: loongasm_error) {
        if self.status() == loongasm_status::LOONGASM_OK {
            self.refusal = Some(Box::new(error));
            // No assembler takes this label, so it gives `inner` an error too.
            self.inner.bind(Label::from_bits(LOONGASM_NO_LABEL));
        }
    }
}

/// Runs `call`, whose error sticks.
fn append(
    handle: Option<&mut loongasm_asm>,
    call: impl FnOnce(&mut Assembler) -> Result,
) -> loongasm_status {
    let Some(handle) = handle else { return loongasm_status::LOONGASM_ERROR_ARGUMENT };
    if let Err(error) = catching(|| call(&mut handle.inner)) {
        handle.refuse(error);
    }
    handle.status()
}

/// Runs `call`, which appends nothing if it fails. Unless the caller takes the error, it sticks, so that code
/// with a missing sequence cannot be finished unnoticed.
pub(crate) fn guard_append(
    handle: Option<&mut loongasm_asm>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
    call: impl FnOnce(&mut Assembler) -> Result,
) -> loongasm_status {
    if error.is_none() {
        return append(handle, call);
    }
    guard(error, || call(&mut required(handle, "a")?.inner))
}

fn make_label(
    handle: Option<&mut loongasm_asm>,
    call: impl FnOnce(&mut Assembler) -> Result<Label>,
) -> loongasm_label {
    let mut label = LOONGASM_NO_LABEL;
    append(handle, |asm| call(asm).map(|made| label = made.to_bits()));
    label
}

#[unsafe(no_mangle)]
pub extern "C" fn loongasm_asm_new(
    cpu: Option<&loongasm_cpu>,
    a: Option<&mut MaybeUninit<*mut loongasm_asm>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        let inner = Assembler::new(cpu_of(cpu)?);
        hand_over(required(a, "a")?, loongasm_asm { inner, refusal: None });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn loongasm_asm_free(a: Option<Box<loongasm_asm>>) {
    drop(a);
}

/// Resolves the branches, or fails with the first error. Either way the assembler is then empty, for the
/// next function.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_asm_finish(
    a: Option<&mut loongasm_asm>,
    code: Option<&mut MaybeUninit<*mut loongasm_code>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        let handle = required(a, "a")?;
        let out = required(code, "code")?;
        let empty = Assembler::new(handle.inner.cpu());
        let asm = mem::replace(&mut handle.inner, empty);
        if let Some(refusal) = handle.refusal.take() {
            return Err(*refusal);
        }
        hand_over(out, loongasm_code(asm.finish()?));
        Ok(())
    })
}

/// A label to bind later.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_asm_label(a: Option<&mut loongasm_asm>) -> loongasm_label {
    make_label(a, |asm| Ok(asm.label()))
}

/// A label that is bound to the next instruction.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_asm_here(a: Option<&mut loongasm_asm>) -> loongasm_label {
    make_label(a, |asm| Ok(asm.here()))
}

/// Binds `label` to the next instruction.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_asm_bind(
    a: Option<&mut loongasm_asm>,
    label: loongasm_label,
) -> loongasm_status {
    append(a, |asm| {
        asm.bind(Label::from_bits(label));
        Ok(())
    })
}

/// Where the next instruction goes, in bytes. If widening a branch would move that place,
/// `loongasm_asm_finish` fails.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_asm_offset(
    a: Option<&mut loongasm_asm>,
    offset: Option<&mut MaybeUninit<usize>>,
) -> loongasm_status {
    append(a, |asm| {
        required(offset, "offset")?.write(asm.offset());
        Ok(())
    })
}

/// Pads with `nop` up to a multiple of `bytes`, a power of two.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_asm_align(a: Option<&mut loongasm_asm>, bytes: u32) -> loongasm_status {
    append(a, |asm| {
        asm.align(bytes);
        Ok(())
    })
}

/// Emits an instruction unchecked.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_asm_word(a: Option<&mut loongasm_asm>, word: u32) -> loongasm_status {
    append(a, |asm| {
        asm.word(word);
        Ok(())
    })
}

/// Emits bytes that are never run, and zeros up to the next word.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loongasm_asm_data(
    a: Option<&mut loongasm_asm>,
    bytes: *const u8,
    size: usize,
) -> loongasm_status {
    append(a, |asm| {
        // SAFETY: The caller vouches for the pointers.
        asm.data_bytes(unsafe { array(bytes, size, "bytes") }?);
        Ok(())
    })
}

/// Emits a word with the distance in bytes from `base` to `target`.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_asm_data_distance(
    a: Option<&mut loongasm_asm>,
    target: loongasm_label,
    base: loongasm_label,
) -> loongasm_status {
    append(a, |asm| {
        asm.data_distance(Label::from_bits(target), Label::from_bits(base));
        Ok(())
    })
}

/// Emits 8 bytes with the address of `target`, so the code needs `loongasm_code_link`.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_asm_data_address(
    a: Option<&mut loongasm_asm>,
    target: loongasm_label,
) -> loongasm_status {
    append(a, |asm| {
        asm.data_address(Label::from_bits(target));
        Ok(())
    })
}

/// The label of a constant in the next pool. It is aligned to its size, up to 32 bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loongasm_asm_literal(
    a: Option<&mut loongasm_asm>,
    bytes: *const u8,
    size: usize,
) -> loongasm_label {
    make_label(a, |asm| {
        // SAFETY: The caller vouches for the pointers.
        Ok(asm.literal(unsafe { array(bytes, size, "bytes") }?))
    })
}

/// Sets `rd` to `value` by a load from the next pool.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_asm_load_literal(
    a: Option<&mut loongasm_asm>,
    rd: c_int,
    value: u64,
) -> loongasm_status {
    append(a, |asm| {
        asm.load_literal(gpr(rd, "rd")?, value);
        Ok(())
    })
}

/// As `loongasm_asm_load_literal`, from an aligned literal of its own that may be patched, whose label it
/// returns.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_asm_patchable_literal(
    a: Option<&mut loongasm_asm>,
    rd: c_int,
    value: u64,
) -> loongasm_label {
    make_label(a, |asm| Ok(asm.patchable_literal(gpr(rd, "rd")?, value).label()))
}

/// Emits the literals so far, which no instruction may run into. The rest go at the end of the code.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_asm_pool(a: Option<&mut loongasm_asm>) -> loongasm_status {
    append(a, |asm| {
        asm.pool();
        Ok(())
    })
}

/// Jumps to `targets[index]`, and overwrites `scratch`. The caller must have checked the index.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loongasm_asm_jump_table(
    a: Option<&mut loongasm_asm>,
    index: c_int,
    scratch: c_int,
    targets: *const loongasm_label,
    count: usize,
) -> loongasm_status {
    append(a, |asm| {
        // SAFETY: The caller vouches for the pointers.
        let targets = unsafe { array(targets, count, "targets") }?;
        let targets = Vec::from_iter(targets.iter().copied().map(Label::from_bits));
        asm.jump_table(gpr(index, "index")?, gpr(scratch, "scratch")?, &targets);
        Ok(())
    })
}

/// Calls `address`, wherever the code will run. It writes only `$ra`.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_asm_call_address(
    a: Option<&mut loongasm_asm>,
    address: u64,
) -> loongasm_status {
    append(a, |asm| {
        asm.call_address(address);
        Ok(())
    })
}

/// Jumps to `address`, wherever the code will run, overwriting `scratch`.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_asm_jump_address(
    a: Option<&mut loongasm_asm>,
    scratch: c_int,
    address: u64,
) -> loongasm_status {
    append(a, |asm| {
        asm.jump_address(gpr(scratch, "scratch")?, address);
        Ok(())
    })
}

/// One `bl`, so the code needs `loongasm_code_link`, which fails if it cannot reach.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_asm_call_near_address(
    a: Option<&mut loongasm_asm>,
    address: u64,
) -> loongasm_status {
    append(a, |asm| {
        asm.call_near_address(address);
        Ok(())
    })
}

/// One `b`, so the code needs `loongasm_code_link`, which fails if it cannot reach.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_asm_jump_near_address(
    a: Option<&mut loongasm_asm>,
    address: u64,
) -> loongasm_status {
    append(a, |asm| {
        asm.jump_near_address(address);
        Ok(())
    })
}

/// Sets `rd` to `value`, in one to four instructions.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_emit_li(
    a: Option<&mut loongasm_asm>,
    rd: c_int,
    value: i64,
) -> loongasm_status {
    append(a, |asm| {
        asm.li(gpr(rd, "rd")?, value);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn loongasm_emit_move(
    a: Option<&mut loongasm_asm>,
    rd: c_int,
    rj: c_int,
) -> loongasm_status {
    append(a, |asm| {
        asm.move_(gpr(rd, "rd")?, gpr(rj, "rj")?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn loongasm_emit_jr(a: Option<&mut loongasm_asm>, rj: c_int) -> loongasm_status {
    append(a, |asm| {
        asm.jr(gpr(rj, "rj")?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn loongasm_emit_ret(a: Option<&mut loongasm_asm>) -> loongasm_status {
    append(a, |asm| {
        asm.ret();
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn loongasm_emit_nop(a: Option<&mut loongasm_asm>) -> loongasm_status {
    append(a, |asm| {
        asm.nop();
        Ok(())
    })
}

/// An instruction that always traps. `code` is from 0 to 31.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_emit_ud(a: Option<&mut loongasm_asm>, code: c_int) -> loongasm_status {
    append(a, |asm| {
        asm.ud(gpr(code, "code")?.number());
        Ok(())
    })
}
