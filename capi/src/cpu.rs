//! CPUs.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use loongasm::isa::{Cpu, UnknownName};

use crate::arguments::{hand_over, required, text};
use crate::error::{Result, guard, loongasm_error, loongasm_status};

/// The features that code may rely on. Whatever is made for a CPU keeps a copy of it.
pub struct loongasm_cpu(Cpu);

pub(crate) fn cpu_of(handle: Option<&loongasm_cpu>) -> Result<Cpu> {
    Ok(required(handle, "cpu")?.0)
}

pub(crate) fn unknown(name: &str, cause: UnknownName) -> loongasm_error {
    loongasm_error::new(loongasm_status::LOONGASM_ERROR_SYNTAX, format!("`{name}`: {cause}"))
}

/// `name` is "generic", "la464", "la664", "la32r" or "la32s". `features` is null, or a list such as
/// "+lamcas,-lsx".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn loongasm_cpu_new(
    name: *const c_char,
    features: *const c_char,
    cpu: Option<&mut MaybeUninit<*mut loongasm_cpu>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        let out = required(cpu, "cpu")?;
        // SAFETY: The caller vouches for the pointers.
        let name = unsafe { text(name, "name") }?;
        let mut cpu: Cpu = name.parse().map_err(|cause| unknown(name, cause))?;
        if !features.is_null() {
            // SAFETY: The caller vouches for the pointers.
            let features = unsafe { text(features, "features") }?;
            cpu = cpu.changed(features.parse().map_err(|cause| unknown(features, cause))?);
        }
        hand_over(out, loongasm_cpu(cpu));
        Ok(())
    })
}

/// The CPU that this process runs on. It fails on any host but LoongArch Linux.
#[unsafe(no_mangle)]
pub extern "C" fn loongasm_cpu_host(
    cpu: Option<&mut MaybeUninit<*mut loongasm_cpu>>,
    error: Option<&mut MaybeUninit<*mut loongasm_error>>,
) -> loongasm_status {
    guard(error, || {
        hand_over(required(cpu, "cpu")?, loongasm_cpu(Cpu::host()?));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn loongasm_cpu_free(cpu: Option<Box<loongasm_cpu>>) {
    drop(cpu);
}
