//! The limits on input, all far above real files. `docs/instructions.md` states them.

/// The bytes of one text, and of a file with all that it includes and expands. Places in a text are
/// 32-bit numbers.
pub(crate) const MAX_TEXT: usize = i32::MAX as usize;

/// How deeply anything nests that is read by recursion: types, expressions, macros, included files.
pub(crate) const MAX_DEPTH: u32 = 256;

/// Instrumented code is so slow that valid input near the real limits would pass for a hang.
pub(crate) const FUZZING_DISCOUNT: u32 = if cfg!(fuzzing) { 10 } else { 0 };

/// The bytes of text that macros, repetitions and repeated inclusions may produce in all.
pub(crate) const MAX_EXPANSION: u64 = 1 << (27 - FUZZING_DISCOUNT);

/// The bytes that the sections of one assembled object may hold in all.
pub(crate) const MAX_OUTPUT: u64 = 1 << (29 - FUZZING_DISCOUNT);

/// The bytes that one assembled section of zeros may reserve.
pub(crate) const MAX_RESERVED: u64 = 1 << 36;

/// Reading stops after this many errors.
pub(crate) const MAX_ERRORS: usize = if cfg!(fuzzing) { 4 } else { 1000 };
