//! Atomic operations on the caller's registers.

use std::ffi::{c_int, c_uint};
use std::mem::MaybeUninit;

use loongasm::atomic::{Atomic, Extension, Ordering, RmwOp, Width};
use loongasm::isa::{Fcc, Fpr, Gpr, RegClass};
use loongasm::lower::{Location, Lowering, Options, Regs, Role, Sharing};

use crate::arguments::{
    self, LOONGASM_NO_REGISTER, choice, gpr, hand_over, optional, out_of_range, required,
};
use crate::assembler::{guard_append, loongasm_asm};
use crate::cpu::{cpu_of, loongasm_cpu};
use crate::error::{Result, guard, loongasm_error, loongasm_status};

/// The sequence for one atomic operation, not yet given its registers. It can be emitted many times.
pub struct loongasm_lowering {
    inner: Lowering,
    atomic: Atomic,
}

/// LLVM's atomic instructions, and from `LOONGASM_OP_XCHG` on, the operations of its `atomicrmw`.
#[allow(dead_code, reason = "it is only for the header")]
#[repr(C)]
pub enum loongasm_operation {
    LOONGASM_OP_FENCE,
    LOONGASM_OP_LOAD,
    LOONGASM_OP_STORE,
    LOONGASM_OP_CMPXCHG,
    LOONGASM_OP_CMPXCHG_WEAK,
    LOONGASM_OP_XCHG,
    LOONGASM_OP_ADD,
    LOONGASM_OP_SUB,
    LOONGASM_OP_AND,
    LOONGASM_OP_NAND,
    LOONGASM_OP_OR,
    LOONGASM_OP_XOR,
    LOONGASM_OP_MAX,
    LOONGASM_OP_MIN,
    LOONGASM_OP_UMAX,
    LOONGASM_OP_UMIN,
    LOONGASM_OP_UINC_WRAP,
    LOONGASM_OP_UDEC_WRAP,
    LOONGASM_OP_USUB_COND,
    LOONGASM_OP_USUB_SAT,
    LOONGASM_OP_FADD,
    LOONGASM_OP_FSUB,
    LOONGASM_OP_FMAX,
    LOONGASM_OP_FMIN,
    LOONGASM_OP_FMAXIMUM,
    LOONGASM_OP_FMINIMUM,
}

// These numbers are part of the C interface, so they cannot follow `RmwOp::ALL`.
const RMW_OPS: [RmwOp; 21] = {
    use RmwOp::*;
    [
        Xchg, Add, Sub, And, Nand, Or, Xor, Max, Min, UMax, UMin, UIncWrap, UDecWrap, USubCond,
        USubSat, FAdd, FSub, FMax, FMin, FMaximum, FMinimum,
    ]
};

#[allow(dead_code, reason = "it is only for the header")]
#[repr(C)]
pub enum loongasm_ordering {
    LOONGASM_RELAXED,
    LOONGASM_ACQUIRE,
    LOONGASM_RELEASE,
    LOONGASM_ACQ_REL,
    LOONGASM_SEQ_CST,
}

const ORDERINGS: [Ordering; 5] =
    [Ordering::Relaxed, Ordering::Acquire, Ordering::Release, Ordering::AcqRel, Ordering::SeqCst];

/// A promise that the value, or the expected value, is sign-extended. That can save an instruction.
pub const LOONGASM_OPERAND_SIGNED: c_uint = 1;
/// A promise that it is zero-extended.
pub const LOONGASM_OPERAND_UNSIGNED: c_uint = 2;
/// Sign-extends the result. Without this or the next, its upper bits may be anything.
pub const LOONGASM_RESULT_SIGNED: c_uint = 4;
/// Zero-extends the result.
pub const LOONGASM_RESULT_UNSIGNED: c_uint = 8;
/// Lets the sequence overwrite the address register.
pub const LOONGASM_CLOBBER_ADDRESS: c_uint = 16;
/// Lets a relaxed operation use plain AM*, with which an LA664 that lacks the firmware fix loses updates.
pub const LOONGASM_NO_ERRATUM_WORKAROUND: c_uint = 32;

#[allow(dead_code, reason = "it is only for the header")]
#[repr(C)]
pub enum loongasm_role {
    LOONGASM_ROLE_ADDRESS,
    LOONGASM_ROLE_VALUE,
    LOONGASM_ROLE_EXPECTED,
    LOONGASM_ROLE_RESULT,
    LOONGASM_ROLE_SUCCESS,
}

const ROLES: [Role; 5] = [Role::Address, Role::Value, Role::Expected, Role::Result, Role::Success];

/// What comes of giving two roles one register.
#[repr(C)]
pub enum loongasm_sharing {
    LOONGASM_SHARING_FREE,
    /// It saves a move. With a `success` register it is costly instead.
    LOONGASM_SHARING_PREFERRED,
    /// It takes a scratch register for each half of the result, and may take moves.
    LOONGASM_SHARING_COSTLY,
    LOONGASM_SHARING_FORBIDDEN,
}

/// What a register allocator must set aside for a sequence.
#[repr(C)]
pub struct loongasm_needs {
    /// General scratch registers that are enough, however the outputs overlap the inputs.
    pub scratch: usize,
    /// Those that are enough if the result has a register, and no sharing is costly.
    pub least_scratch: usize,
    /// 0 or 1.
    pub float_scratch: usize,
    /// 0 or 1.
    pub flag_scratch: usize,
    /// The most bytes that the sequence has.
    pub max_size: usize,
}

/// The registers of one atomic operation. Start from `loongasm_no_regs()`.
///
/// Of each pair, the second is only for the high half of 128 bits. Float arithmetic has its value and its result
/// in float registers. An output that has no register is not computed.
#[repr(C)]
pub struct loongasm_regs {
    pub address: c_int,
    pub value: [c_int; 2],
    pub expected: [c_int; 2],
    /// The old contents.
    pub result: [c_int; 2],
    /// 1 if a compare-exchange stored, else 0.
    pub success: c_int,
    pub float_scratch: c_int,
    pub flag_scratch: c_int,
    pub scratch: *const c_int,
    pub scratch_count: usize,
}

impl loongasm_regs {
    /// # Safety
    ///
    /// `scratch` must be null, or point to `scratch_count` numbers.
    unsafe fn read<'a>(&self, atomic: Atomic, room: &'a mut [Gpr; 32]) -> Result<Regs<'a>> {
        // SAFETY: The caller vouches for the array.
        let mut regs = Regs::new()
            .scratch(unsafe { arguments::scratch(self.scratch, self.scratch_count, room) }?);
        regs = given(regs, Regs::address, optional(self.address, Gpr::new, "address")?);
        regs = given(regs, Regs::value, location(self.value, atomic, "value")?);
        regs = given(regs, Regs::expected, location(self.expected, atomic, "expected")?);
        regs = given(regs, Regs::result, location(self.result, atomic, "result")?);
        regs = given(regs, Regs::success, optional(self.success, Gpr::new, "success")?);
        regs = given(
            regs,
            Regs::float_scratch,
            optional(self.float_scratch, Fpr::new, "float_scratch")?,
        );
        Ok(given(regs, Regs::flag_scratch, optional(self.flag_scratch, Fcc::new, "flag_scratch")?))
    }
}

/// `builder` after `set`, if there is a value for that.
pub(crate) fn given<B, T>(builder: B, set: impl FnOnce(B, T) -> B, value: Option<T>) -> B {
    match value {
        Some(value) => set(builder, value),
        None => builder,
    }
}

fn location(pair: [c_int; 2], atomic: Atomic, name: &str) -> Result<Option<Location>> {
    Ok(match pair {
        [low, LOONGASM_NO_REGISTER] if atomic.is_float() => {
            optional(low, Fpr::new, name)?.map(Location::from)
        }
        [low, LOONGASM_NO_REGISTER] => optional(low, Gpr::new, name)?.map(Location::from),
        [low, high] => Some([gpr(low, name)?, gpr(high, name)?].into()),
    })
}

fn atomic(operation: c_int, bits: c_uint, ordering: c_int, failure: c_int) -> Result<Atomic> {
    use loongasm_operation::*;
    let is = |known: loongasm_operation| operation == known as c_int;
    let ordering = choice(&ORDERINGS, ordering, "ordering")?;
    if is(LOONGASM_OP_FENCE) {
        return Ok(Atomic::fence(ordering)?);
    }
    let width = Width::from_bits(bits).ok_or_else(|| out_of_range("bits", bits))?;
    let failure = || choice(&ORDERINGS, failure, "failure_ordering");
    Ok(if is(LOONGASM_OP_LOAD) {
        Atomic::load(width, ordering)?
    } else if is(LOONGASM_OP_STORE) {
        Atomic::store(width, ordering)?
    } else if is(LOONGASM_OP_CMPXCHG) {
        Atomic::cmpxchg(width, ordering, failure()?)?
    } else if is(LOONGASM_OP_CMPXCHG_WEAK) {
        Atomic::cmpxchg_weak(width, ordering, failure()?)?
    } else {
        let op = choice(&RMW_OPS, operation.wrapping_sub(LOONGASM_OP_XCHG as c_int), "operation");
        Atomic::rmw(op.map_err(|_| out_of_range("operation", operation))?, width, ordering)?
    })
}

fn extension(flags: c_uint, signed: c_uint, unsigned: c_uint) -> Result<Extension> {
    match (flags & signed != 0, flags & unsigned != 0) {
        (false, false) => Ok(Extension::Any),
        (true, false) => Ok(Extension::Sign),
        (false, true) => Ok(Extension::Zero),
        (true, true) => Err(out_of_range("flags", flags)),
    }
}

/// No role has a register.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_no_regs() -> loongasm_regs {
    let none = LOONGASM_NO_REGISTER;
    loongasm_regs {
        address: none,
        value: [none; 2],
        expected: [none; 2],
        result: [none; 2],
        success: none,
        float_scratch: none,
        flag_scratch: none,
        scratch: std::ptr::null(),
        scratch_count: 0,
    }
}

/// Chooses the sequence for a `loongasm_operation` on `bits` bits, with a `loongasm_ordering`. Only a
/// compare-exchange looks at `failure_ordering`. `flags` is 0, or a sum of `LOONGASM_OPERAND_SIGNED` and the like.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_lowering_new(
    cpu: Option<&loongasm_cpu>,
    operation: c_int,
    bits: c_uint,
    ordering: c_int,
    failure_ordering: c_int,
    flags: c_uint,
    lowering: Option<&mut MaybeUninit<*mut loongasm_lowering>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        let out = required(lowering, "lowering")?;
        if flags >= 2 * LOONGASM_NO_ERRATUM_WORKAROUND {
            return Err(out_of_range("flags", flags));
        }
        let atomic = atomic(operation, bits, ordering, failure_ordering)?;
        let options = Options::new(cpu_of(cpu)?)
            .erratum_workaround(flags & LOONGASM_NO_ERRATUM_WORKAROUND == 0);
        let mut inner = Lowering::new(atomic, options)?
            .operand_extension(extension(
                flags,
                LOONGASM_OPERAND_SIGNED,
                LOONGASM_OPERAND_UNSIGNED,
            )?)
            .result_extension(extension(flags, LOONGASM_RESULT_SIGNED, LOONGASM_RESULT_UNSIGNED)?);
        if flags & LOONGASM_CLOBBER_ADDRESS != 0 {
            inner = inner.clobber_address();
        }
        hand_over(out, loongasm_lowering { inner, atomic });
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn loongasm_lowering_free(lowering: Option<Box<loongasm_lowering>>) {
    drop(lowering);
}

#[unsafe(no_mangle)]
pub extern "C" fn loongasm_lowering_needs(
    lowering: Option<&loongasm_lowering>,
    needs: Option<&mut MaybeUninit<loongasm_needs>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        let lowering = &required(lowering, "lowering")?.inner;
        required(needs, "needs")?.write(loongasm_needs {
            scratch: lowering.scratch_count(RegClass::Gpr),
            least_scratch: lowering.least_scratch_count(RegClass::Gpr),
            float_scratch: lowering.scratch_count(RegClass::Fpr),
            flag_scratch: lowering.scratch_count(RegClass::Fcc),
            max_size: lowering.max_size(),
        });
        Ok(())
    })
}

/// Whether two of `loongasm_role` may share a register.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_lowering_sharing(
    lowering: Option<&loongasm_lowering>,
    first: c_int,
    second: c_int,
    sharing: Option<&mut MaybeUninit<loongasm_sharing>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        let lowering = &required(lowering, "lowering")?.inner;
        let found =
            lowering.sharing(choice(&ROLES, first, "first")?, choice(&ROLES, second, "second")?);
        required(sharing, "sharing")?.write(match found {
            Sharing::Free => loongasm_sharing::LOONGASM_SHARING_FREE,
            Sharing::Preferred => loongasm_sharing::LOONGASM_SHARING_PREFERRED,
            Sharing::Costly => loongasm_sharing::LOONGASM_SHARING_COSTLY,
            _ => loongasm_sharing::LOONGASM_SHARING_FORBIDDEN,
        });
        Ok(())
    })
}

/// Appends the sequence. It writes only its outputs and its scratch registers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loongasm_lowering_emit(
    lowering: Option<&loongasm_lowering>,
    a: Option<&mut loongasm_asm>,
    regs: Option<&loongasm_regs>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard_append(a, error, |asm| {
        let lowering = required(lowering, "lowering")?;
        let mut room = [Gpr::ZERO; 32];
        // SAFETY: The caller vouches for the pointers.
        let regs = unsafe { required(regs, "regs")?.read(lowering.atomic, &mut room) }?;
        Ok(lowering.inner.emit(asm, &regs)?)
    })
}
