//! Finished code.

use std::mem::MaybeUninit;

use loongasm::emit::{Code, Label};

use crate::arguments::{deliver, required};
use crate::assembler::loongasm_label;
use crate::error::{guard, loongasm_error, loongasm_status};

/// Machine code in which every branch is resolved.
pub struct loongasm_code(pub(crate) Code);

fn unbound() -> loongasm_error {
    let message = "the label is not bound in this code".into();
    loongasm_error::new(loongasm_status::LOONGASM_ERROR_LABEL, message)
}

#[unsafe(no_mangle)]
pub extern "C" fn loongasm_code_free(code: Option<Box<loongasm_code>>) {
    drop(code);
}

/// The instructions, which last as long as `code`. It fails if they depend on their address.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_code_words(
    code: Option<&loongasm_code>,
    words: Option<&mut MaybeUninit<*const u32>>,
    count: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        let ready = required(code, "code")?.0.try_words()?;
        let count = required(count, "count")?;
        required(words, "words")?.write(ready.as_ptr());
        count.write(ready.len());
        Ok(())
    })
}

/// What the code's address must be a multiple of.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_code_alignment(
    code: Option<&loongasm_code>,
    alignment: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        required(alignment, "alignment")?.write(required(code, "code")?.0.alignment());
        Ok(())
    })
}

/// How many bytes `loongasm_code_link` writes.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_code_size(
    code: Option<&loongasm_code>,
    size: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        required(size, "size")?.write(required(code, "code")?.0.linked_size());
        Ok(())
    })
}

/// Writes the code to `buffer`, whose first byte will run at `address`. Before it runs, the caller must
/// execute `dbar 0` and then `ibar 0`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loongasm_code_link(
    code: Option<&loongasm_code>,
    address: u64,
    buffer: *mut u8,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        let code = &required(code, "code")?.0;
        let mut bytes = vec![0; code.linked_size()];
        code.link(&mut bytes, address, |_| None)?;
        // SAFETY: The caller vouches for the pointers.
        unsafe { deliver(&bytes, (buffer, capacity), count, "buffer") }
    })
}

/// Where `label` ended up, in bytes.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_code_offset(
    code: Option<&loongasm_code>,
    label: loongasm_label,
    offset: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        let found = required(code, "code")?.0.offset(Label::from_bits(label));
        required(offset, "offset")?.write(found.ok_or_else(unbound)?);
        Ok(())
    })
}

/// The offsets of the instructions between two labels that access memory, and so can fault.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loongasm_code_fault_offsets(
    code: Option<&loongasm_code>,
    from: loongasm_label,
    to: loongasm_label,
    offsets: *mut usize,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        let code = &required(code, "code")?.0;
        let found = code.fault_offsets(Label::from_bits(from), Label::from_bits(to));
        let found = Vec::from_iter(found.ok_or_else(unbound)?);
        // SAFETY: The caller vouches for the pointers.
        unsafe { deliver(&found, (offsets, capacity), count, "offsets") }
    })
}
