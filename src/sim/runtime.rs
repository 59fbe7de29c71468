//! The few library functions that compilers call of their own accord, for files that lack them.

use super::execute::{Bus, Core};
use super::fault::Fault;
use crate::isa::Gpr;

/// Gives the address of a thread-local variable, in the two dynamic models.
pub(crate) const TLS_GET_ADDR: &str = "__tls_get_addr";

/// The loader's name for the function that a TLS descriptor points to. It gives the variable's offset from
/// `$tp`, and keeps every other register.
pub(crate) const TLS_DESCRIPTOR: &str = "<TLS descriptor>";

/// How many bytes a call of `name` with these registers would go through.
pub(crate) fn cost(name: &str, core: &Core) -> u64 {
    match name {
        "memcpy" | "memmove" | "memset" | "memcmp" | "bcmp" => core.get(Gpr::A2),
        _ => 0,
    }
}

/// Does what the function `name` does and returns from it, if it is one of these.
pub(crate) fn call(name: &str, core: &mut Core, bus: &mut impl Bus) -> Option<Result<(), Fault>> {
    let [a0, a1, a2, a3] = [Gpr::A0, Gpr::A1, Gpr::A2, Gpr::A3].map(|register| core.get(register));
    let pair = |low: u64, high: u64| u128::from(high) << 64 | u128::from(low);
    let a = pair(a0, a1);
    let b = pair(a2, a3);
    let result = match name {
        "memcpy" | "memmove" => copy(a0, a1, a2, bus),
        "memset" => fill(a0, a1 as u8, a2, bus),
        "memcmp" | "bcmp" => compare(a0, a1, a2, bus),
        // There is one module, and the argument's second word is an offset into its variables.
        TLS_GET_ADDR => bus
            .load(a0.wrapping_add(8), 8)
            .map(|offset| core.get(Gpr::TP).wrapping_add(offset as u64).into()),
        TLS_DESCRIPTOR => bus.load(a0.wrapping_add(8), 8).map(|offset| pair(offset as u64, a1)),
        "__udivti3" | "__umodti3" | "__divti3" | "__modti3" if b == 0 => Err(Fault::Trap),
        "__udivti3" => Ok(a / b),
        "__umodti3" => Ok(a % b),
        "__divti3" => Ok((a as i128).wrapping_div(b as i128) as u128),
        "__modti3" => Ok((a as i128).wrapping_rem(b as i128) as u128),
        _ => return None,
    };
    Some(result.map(|result| {
        core.set(Gpr::A0, result as u64);
        core.set(Gpr::A1, (result >> 64) as u64);
        core.pc = core.get(Gpr::RA);
    }))
}

/// `memmove`, which returns `to`.
fn copy(to: u64, from: u64, count: u64, bus: &mut impl Bus) -> Result<u128, Fault> {
    // If `to` lies within the source, going forwards would overwrite bytes before they are read.
    let goes_backwards = to.wrapping_sub(from) < count;
    for step in 0..count {
        let offset = if goes_backwards { count - 1 - step } else { step };
        let byte = bus.load(from.wrapping_add(offset), 1)?;
        bus.store(to.wrapping_add(offset), 1, byte)?;
    }
    Ok(to.into())
}

/// `memset`, which returns `to`.
fn fill(to: u64, byte: u8, count: u64, bus: &mut impl Bus) -> Result<u128, Fault> {
    for offset in 0..count {
        bus.store(to.wrapping_add(offset), 1, byte.into())?;
    }
    Ok(to.into())
}

fn compare(a: u64, b: u64, count: u64, bus: &mut impl Bus) -> Result<u128, Fault> {
    for offset in 0..count {
        let a = bus.load(a.wrapping_add(offset), 1)?;
        let b = bus.load(b.wrapping_add(offset), 1)?;
        if a != b {
            return Ok(a.wrapping_sub(b));
        }
    }
    Ok(0)
}
