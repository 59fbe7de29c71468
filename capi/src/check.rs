//! The checker, on a bare sequence.

use std::ffi::{CString, c_char};
use std::mem::MaybeUninit;

use loongasm::check::{self, Verdict};
use loongasm::sim::Image;

use crate::arguments::{array, hand_over, required, text};
use crate::cpu::{cpu_of, loongasm_cpu};
use crate::error::{c_string, guard, loongasm_error, loongasm_status};

#[derive(Clone, Copy)]
#[repr(C)]
pub enum loongasm_verdict {
    /// The sequence could not be judged, so this is no pass.
    LOONGASM_VERDICT_UNSUPPORTED,
    LOONGASM_VERDICT_FAULTY,
    LOONGASM_VERDICT_OK,
}

/// What the checker found.
pub struct loongasm_report {
    verdict: loongasm_verdict,
    text: CString,
}

/// Judges the values, the atomicity and the ordering of anyone's sequence, which runs from its first word to
/// past its last. `LOONGASM_OK` says only that there is a report: see its verdict.
///
/// `operation` is such as "atomicrmw add i8 seq_cst", "cmpxchg i64 acq_rel acquire" or "fence load-load".
/// `registers` is such as "address=$s1,value=$s2,result=$s3,scratch=$t4+$t5". Narrow inputs have garbage above
/// them, and every register but the outputs and the scratch ones must survive.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loongasm_check(
    cpu: Option<&loongasm_cpu>,
    words: *const u32,
    count: usize,
    operation: *const c_char,
    registers: *const c_char,
    report: Option<&mut MaybeUninit<*mut loongasm_report>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        let out = required(report, "report")?;
        // SAFETY: The caller vouches for the pointers.
        let words = unsafe { array(words, count, "words") }?;
        // SAFETY: The caller vouches for the pointers.
        let operation = unsafe { text(operation, "operation") }?;
        // SAFETY: The caller vouches for the pointers.
        let registers = unsafe { text(registers, "registers") }?;
        let code = Image::raw(&Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes())));
        let report =
            check::operation(&code, operation, registers, check::Options::new().cpu(cpu_of(cpu)?))?;
        let verdict = match report.verdict() {
            Verdict::Ok => loongasm_verdict::LOONGASM_VERDICT_OK,
            Verdict::Faulty => loongasm_verdict::LOONGASM_VERDICT_FAULTY,
            _ => loongasm_verdict::LOONGASM_VERDICT_UNSUPPORTED,
        };
        hand_over(out, loongasm_report { verdict, text: c_string(report.to_string()) });
        Ok(())
    })
}

/// Null has `LOONGASM_VERDICT_UNSUPPORTED`.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_report_verdict(report: Option<&loongasm_report>) -> loongasm_verdict {
    report.map_or(loongasm_verdict::LOONGASM_VERDICT_UNSUPPORTED, |report| report.verdict)
}

/// The findings with their counter-examples, which last as long as the report.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_report_text(report: Option<&loongasm_report>) -> *const c_char {
    report.map_or(c"there is no report", |report| &report.text).as_ptr()
}

#[unsafe(no_mangle)]
pub extern "C" fn loongasm_report_free(report: Option<Box<loongasm_report>>) {
    drop(report);
}
