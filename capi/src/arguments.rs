//! C's arguments as Rust's values. Each conversion names the argument that it refuses.

use std::ffi::{CStr, c_char, c_int};
use std::mem::MaybeUninit;
use std::slice;

use loongasm::isa::Gpr;

use crate::error::{Result, loongasm_error, loongasm_status};

/// A role that has no register.
pub const LOONGASM_NO_REGISTER: c_int = -1;

/// The general registers. Those of any other class go by their numbers.
#[allow(dead_code, reason = "it is only for the header")]
#[repr(C)]
pub enum loongasm_gpr {
    LOONGASM_ZERO,
    LOONGASM_RA,
    LOONGASM_TP,
    LOONGASM_SP,
    LOONGASM_A0,
    LOONGASM_A1,
    LOONGASM_A2,
    LOONGASM_A3,
    LOONGASM_A4,
    LOONGASM_A5,
    LOONGASM_A6,
    LOONGASM_A7,
    LOONGASM_T0,
    LOONGASM_T1,
    LOONGASM_T2,
    LOONGASM_T3,
    LOONGASM_T4,
    LOONGASM_T5,
    LOONGASM_T6,
    LOONGASM_T7,
    LOONGASM_T8,
    LOONGASM_R21,
    LOONGASM_FP,
    LOONGASM_S0,
    LOONGASM_S1,
    LOONGASM_S2,
    LOONGASM_S3,
    LOONGASM_S4,
    LOONGASM_S5,
    LOONGASM_S6,
    LOONGASM_S7,
    LOONGASM_S8,
}

pub(crate) fn required<T>(argument: Option<T>, name: &str) -> Result<T> {
    argument.ok_or_else(|| null(name))
}

#[cold]
fn null(name: &str) -> loongasm_error {
    loongasm_error::argument(format!("`{name}` is null"))
}

#[cold]
pub(crate) fn out_of_range(name: &str, number: impl Into<i64>) -> loongasm_error {
    loongasm_error::argument(format!("`{name}` cannot be {}", number.into()))
}

/// Gives the caller a new handle.
pub(crate) fn hand_over<T>(out: &mut MaybeUninit<*mut T>, value: T) {
    out.write(Box::into_raw(Box::new(value)));
}

/// The entry of `table` that an enumerator of the header stands for.
pub(crate) fn choice<T: Copy>(table: &[T], number: c_int, name: &str) -> Result<T> {
    let entry = usize::try_from(number).ok().and_then(|index| table.get(index));
    entry.copied().ok_or_else(|| out_of_range(name, number))
}

/// The register with this number, of the class that `new` makes.
#[inline(always)]
pub(crate) fn register<R>(number: c_int, new: impl FnOnce(u8) -> Option<R>) -> Option<R> {
    new(number.try_into().ok()?)
}

pub(crate) fn gpr(number: c_int, name: &str) -> Result<Gpr> {
    register(number, Gpr::new).ok_or_else(|| out_of_range(name, number))
}

/// As [`register`], for a role that may have none.
pub(crate) fn optional<R>(
    number: c_int,
    new: fn(u8) -> Option<R>,
    name: &str,
) -> Result<Option<R>> {
    if number == LOONGASM_NO_REGISTER {
        return Ok(None);
    }
    register(number, new).map(Some).ok_or_else(|| out_of_range(name, number))
}

/// The registers in the array `scratch`, which go in `room`.
///
/// # Safety
///
/// As for [`array`].
pub(crate) unsafe fn scratch(
    numbers: *const c_int,
    count: usize,
    room: &mut [Gpr; 32],
) -> Result<&[Gpr]> {
    let room = room.get_mut(..count).ok_or_else(|| out_of_range("scratch_count", count as i64))?;
    // SAFETY: The caller vouches for the array.
    for (register, &number) in room.iter_mut().zip(unsafe { array(numbers, count, "scratch") }?) {
        *register = gpr(number, "scratch")?;
    }
    Ok(room)
}

/// # Safety
///
/// Unless it is null, `start` must point to `count` items.
pub(crate) unsafe fn array<'a, T>(start: *const T, count: usize, name: &str) -> Result<&'a [T]> {
    if count == 0 {
        return Ok(&[]);
    }
    check_array(start, count, name)?;
    // SAFETY: The caller vouches for the array.
    Ok(unsafe { slice::from_raw_parts(start, count) })
}

fn check_array<T>(start: *const T, count: usize, name: &str) -> Result {
    if start.is_null() {
        return Err(null(name));
    }
    if !start.is_aligned() || count > isize::MAX as usize / size_of::<T>() {
        return Err(loongasm_error::argument(format!("`{name}` is no array of {count} items")));
    }
    Ok(())
}

/// Copies `items` to the array `name`, if they fit. Either way, `count` gets their number.
///
/// # Safety
///
/// Unless it is null, `start` must point to room for `capacity` items.
pub(crate) unsafe fn deliver<T: Copy>(
    items: &[T],
    (start, capacity): (*mut T, usize),
    count: Option<&mut MaybeUninit<usize>>,
    name: &str,
) -> Result {
    check_room(items.len(), (start, capacity), count, name)?;
    if !items.is_empty() {
        // SAFETY: The caller vouches for the room.
        unsafe { start.copy_from_nonoverlapping(items.as_ptr(), items.len()) };
    }
    Ok(())
}

/// Fails unless `needed` items fit the array `name`. Either way, `count` gets their number.
pub(crate) fn check_room<T>(
    needed: usize,
    (start, capacity): (*mut T, usize),
    count: Option<&mut MaybeUninit<usize>>,
    name: &str,
) -> Result {
    if let Some(count) = count {
        count.write(needed);
    }
    if needed > capacity {
        let message = format!("`{name}` has room for {capacity} items, and needs {needed}");
        return Err(loongasm_error::new(loongasm_status::LOONGASM_ERROR_LIMIT, message));
    }
    if needed == 0 { Ok(()) } else { check_array(start, needed, name) }
}

/// # Safety
///
/// Unless it is null, `start` must point to a C string.
pub(crate) unsafe fn text<'a>(start: *const c_char, name: &str) -> Result<&'a str> {
    if start.is_null() {
        return Err(null(name));
    }
    // SAFETY: The caller vouches for the string.
    let text = unsafe { CStr::from_ptr(start) }.to_str();
    text.map_err(|_| loongasm_error::argument(format!("`{name}` is not UTF-8")))
}
