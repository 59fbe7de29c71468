//! Statuses, errors, and the guard that every fallible function runs under.

use std::any::Any;
use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;
use std::panic::{self, AssertUnwindSafe};

use loongasm::ErrorKind;

/// How a call went. Later releases may add errors.
#[derive(Clone, Copy, PartialEq)]
#[repr(C)]
pub enum loongasm_status {
    LOONGASM_OK = 0,
    /// A null pointer, or a number that stands for nothing.
    LOONGASM_ERROR_ARGUMENT = 1,
    /// Text or bytes that do not parse.
    LOONGASM_ERROR_SYNTAX = 2,
    /// Operands that an instruction or a sequence cannot take.
    LOONGASM_ERROR_OPERAND = 3,
    /// Something that the CPU cannot do.
    LOONGASM_ERROR_MISSING_FEATURE = 4,
    /// A label that is unbound, bound twice, another assembler's or out of reach.
    LOONGASM_ERROR_LABEL = 5,
    /// A symbol, or code that needs `loongasm_code_link`.
    LOONGASM_ERROR_SYMBOL = 6,
    /// Valid input that loongasm cannot handle.
    LOONGASM_ERROR_UNSUPPORTED = 7,
    /// An atomic operation that needs libatomic on this CPU.
    LOONGASM_ERROR_NEEDS_LIBRARY_CALL = 8,
    /// A buffer that is too small, a target that is too far, or input beyond a stated limit.
    LOONGASM_ERROR_LIMIT = 9,
    /// A fault in loongasm itself.
    LOONGASM_ERROR_INTERNAL = 10,
}

/// What went wrong, where, and what would be valid.
pub struct loongasm_error {
    pub(crate) status: loongasm_status,
    message: CString,
}

pub(crate) type Result<T = (), E = loongasm_error> = std::result::Result<T, E>;

impl loongasm_error {
    #[cold]
    pub(crate) fn new(status: loongasm_status, message: String) -> Self {
        Self { status, message: c_string(message) }
    }

    #[cold]
    pub(crate) fn argument(message: String) -> Self {
        Self::new(loongasm_status::LOONGASM_ERROR_ARGUMENT, message)
    }

    #[cold]
    fn of_panic(payload: Box<dyn Any + Send>) -> Self {
        let literal = payload.downcast_ref::<&str>().copied();
        let text = literal.or(payload.downcast_ref::<String>().map(String::as_str));
        let message = format!("loongasm has a bug: {}", text.unwrap_or("it panicked"));
        Self::new(loongasm_status::LOONGASM_ERROR_INTERNAL, message)
    }
}

/// The text, less any NUL.
pub(crate) fn c_string(text: String) -> CString {
    let mut bytes = text.into_bytes();
    bytes.retain(|&byte| byte != 0);
    CString::new(bytes).unwrap_or_default()
}

pub(crate) fn status_of(error: &loongasm::Error) -> loongasm_status {
    use loongasm_status::*;
    match error.kind() {
        ErrorKind::Syntax => LOONGASM_ERROR_SYNTAX,
        ErrorKind::Operand | ErrorKind::InvalidIr => LOONGASM_ERROR_OPERAND,
        ErrorKind::MissingFeature => LOONGASM_ERROR_MISSING_FEATURE,
        ErrorKind::Label => LOONGASM_ERROR_LABEL,
        ErrorKind::Symbol => LOONGASM_ERROR_SYMBOL,
        ErrorKind::NeedsLibraryCall => LOONGASM_ERROR_NEEDS_LIBRARY_CALL,
        ErrorKind::Limit => LOONGASM_ERROR_LIMIT,
        ErrorKind::Internal => LOONGASM_ERROR_INTERNAL,
        _ => LOONGASM_ERROR_UNSUPPORTED,
    }
}

impl<E: Into<loongasm::Error>> From<E> for loongasm_error {
    fn from(error: E) -> Self {
        let error = error.into();
        Self::new(status_of(&error), error.to_string())
    }
}

/// Runs `call`, and turns its error or its panic into a status, and into an error if the caller wants one.
pub(crate) fn guard(
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
    call: impl FnOnce() -> Result,
) -> loongasm_status {
    let Err(failure) = catching(call) else { return loongasm_status::LOONGASM_OK };
    let status = failure.status;
    if let Some(error) = error {
        error.write(Box::into_raw(Box::new(failure)));
    }
    status
}

pub(crate) fn catching(call: impl FnOnce() -> Result) -> Result {
    let outcome = panic::catch_unwind(AssertUnwindSafe(call));
    outcome.unwrap_or_else(|payload| Err(loongasm_error::of_panic(payload)))
}

/// The message, which lasts as long as the error.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_error_message(error: Option<&loongasm_error>) -> *const c_char {
    error.map_or(c"there is no error", |error| &error.message).as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn loongasm_error_free(error: Option<Box<loongasm_error>>) {
    drop(error);
}
