//! Runs an arena's code on any host, in the host's own memory and on its own threads.

mod buffer;
mod bus;

use alloc::vec::Vec;
use core::any::TypeId;
use core::ops::Range;
use core::ptr;
use core::sync::atomic::{AtomicU32, Ordering};
use std::collections::HashMap;
use std::sync::{Mutex, PoisonError, RwLock};

use crate::error::{Result, error};
use crate::isa::{Cpu, Fpr, Gpr, Inst, Reg};
use crate::jit::HostFunction;
use crate::jit::convention::{GARBAGE, Registers, Returned, Thunk};
use crate::sim::{Core, Fault};
use buffer::Zeros;
use bus::HostBus;

/// The return address of the outermost call. No host has memory near it.
const EXIT: u64 = 0x5a5a_0000_0000_0000;

/// The host's functions stand a word apart from here on. Their own addresses need not be aligned or distinct.
const FIRST_HOST_FUNCTION: u64 = EXIT + 4;

const STACK_SIZE: usize = 8 << 20;

/// An access to the lowest bytes of a stack is taken for an overflow.
const STACK_GUARD: u64 = 1 << 20;

/// The registers that a function must keep: `$sp`, `$tp`, `$r21`, `$fp` and `$s0` to `$s8`.
const KEPT: [usize; 13] = [3, 2, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31];

/// `$fs0` to `$fs7`, of which a function must keep the low 64 bits.
const KEPT_FLOATS: Range<usize> = 24..32;

/// `$a0` to `$a7`.
const ARGUMENTS: Range<usize> = 4..12;

#[derive(Debug)]
pub(super) struct Simulator {
    memory: Zeros,
    /// The first half of the memory.
    code: Range<u64>,
    cpu: Cpu,
    host: RwLock<HostFunctions>,
    /// The stacks that no call is using.
    stacks: Mutex<Vec<Zeros>>,
}

#[derive(Debug, Default)]
struct HostFunctions {
    /// The address of each, and what calls it.
    list: Vec<(usize, Thunk)>,
    /// The index in that, by the address and the signature.
    indices: HashMap<(usize, TypeId), usize>,
}

impl Simulator {
    pub(super) fn new(size: usize, cpu: Cpu) -> Result<Self> {
        let memory = Zeros::new(2 * size)?;
        let start = memory.addresses().start;
        let code = start..start + size as u64;
        Ok(Self { memory, code, cpu, host: RwLock::default(), stacks: Mutex::default() })
    }

    pub(super) fn start(&self) -> usize {
        self.memory.addresses().start as usize
    }

    pub(super) fn host_function<F: HostFunction>(&self, function: F) -> u64 {
        let address = function.pointer().expose_provenance();
        let mut host = self.host.write().unwrap_or_else(PoisonError::into_inner);
        let HostFunctions { list, indices } = &mut *host;
        let index = *indices.entry((address, TypeId::of::<F>())).or_insert_with(|| {
            list.push((address, F::THUNK));
            list.len() - 1
        });
        FIRST_HOST_FUNCTION + 4 * index as u64
    }

    /// # Safety
    ///
    /// It must be sound to call `address` with these arguments.
    pub(super) unsafe fn call(&self, address: u64, arguments: &Registers) -> Result<Returned> {
        let stacks = || self.stacks.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = stacks().pop();
        let stack = spare.map_or_else(|| Zeros::new(STACK_SIZE), Ok)?;
        let Range { start: bottom, end: top } = stack.addresses();

        let mut core = Core::new(self.cpu);
        // Each differs, so that swapping two of them shows.
        for number in 1..32 {
            core.gpr[number] = GARBAGE + number as u64;
            core.vr[number] = (GARBAGE + number as u64).into();
        }
        core.gpr[ARGUMENTS].copy_from_slice(&arguments.general);
        core.vr[..8].copy_from_slice(&arguments.float.map(u128::from));
        core.set(Gpr::SP, top);
        core.set(Gpr::RA, EXIT);
        core.pc = address;

        let entry = core.clone();
        // SAFETY: The caller vouches for the code's accesses.
        let mut bus = unsafe { HostBus::new(self.code.clone(), bottom..bottom + STACK_GUARD) };
        // SAFETY: The caller vouches for the code's calls.
        let outcome = unsafe { self.run(&mut core, &mut bus) };
        stacks().push(stack);
        outcome.and_then(|()| check_kept(&entry, &core))?;
        Ok(Returned { general: core.get(Gpr::A0), float: f64::from_bits(core.vr[0] as u64) })
    }

    /// # Safety
    ///
    /// The code's calls of the host must be sound.
    unsafe fn run(&self, core: &mut Core, bus: &mut HostBus) -> Result<()> {
        let mut previous = core.pc;
        while core.pc != EXIT {
            let pc = core.pc;
            if !self.code.contains(&pc) || !pc.is_multiple_of(4) {
                // SAFETY: The caller vouches for it.
                unsafe { self.call_host(core, previous) }?;
                continue;
            }
            // SAFETY: The word is aligned and in the arena, where a running word is changed only atomically.
            let word =
                unsafe { AtomicU32::from_ptr(ptr::with_exposed_provenance_mut(pc as usize)) };
            let word = word.load(Ordering::SeqCst);
            let Some(inst) = Inst::decode(word) else {
                let error = error!(Fault, "the word at {pc:#x} {}", Fault::Undefined(word));
                return Err(if word == 0 {
                    error.with_help("a block that was freed holds zeros")
                } else {
                    error
                });
            };
            bus.execute(core, inst).map_err(|fault| match fault {
                Fault::Unmapped(address) if bus.is_in_guard(address) => {
                    error!(Fault, "`{inst}` at {pc:#x} overflows the stack")
                }
                _ => error!(Fault, "`{inst}` at {pc:#x} {fault}"),
            })?;
            previous = pc;
        }
        Ok(())
    }

    /// Calls the function that the instruction at `from` has jumped to, and returns from it.
    ///
    /// # Safety
    ///
    /// The call must be sound.
    unsafe fn call_host(&self, core: &mut Core, from: u64) -> Result<()> {
        let Some((address, thunk)) = self.host_function_at(core.pc) else {
            return Err(error!(
                Fault,
                "the instruction at {from:#x} jumps to {:#x}, outside the arena", core.pc
            )
            .with_help("take the address of a function of the host from `Arena::host_function`"));
        };
        if !core.get(Gpr::SP).is_multiple_of(16) {
            return Err(error!(
                Fault,
                "the call at {from:#x} has a `$sp` that is no multiple of 16"
            ));
        }
        let mut arguments = Registers::default();
        arguments.general.copy_from_slice(&core.gpr[ARGUMENTS]);
        arguments.float = core::array::from_fn(|number| core.vr[number] as u64);
        // SAFETY: The thunk is for this function's type, and the caller vouches for the arguments.
        let result = unsafe { thunk(ptr::with_exposed_provenance(address), &mut arguments) };
        let result = result.ok_or_else(|| {
            error!(Fault, "the call at {from:#x} has an argument that is not extended to 64 bits")
                .with_help("extend a word by its sign, even an unsigned one, and a narrower number as its type says")
        })?;

        core.pc = core.get(Gpr::RA);
        // A real function may overwrite all of these, so code that counts on one must fail here too.
        for number in (1..32).filter(|number| !KEPT.contains(number)) {
            core.gpr[number] = GARBAGE;
        }
        core.vr[..KEPT_FLOATS.start].fill(GARBAGE.into());
        for register in &mut core.vr[KEPT_FLOATS] {
            *register = u128::from(GARBAGE) << 64 | u128::from(*register as u64);
        }
        core.xr_high.fill(GARBAGE.into());
        core.fcc = core.fcc.map(|flag| !flag);
        core.set(Gpr::A0, result.general);
        core.vr[0] = result.float.to_bits().into();
        Ok(())
    }

    fn host_function_at(&self, address: u64) -> Option<(usize, Thunk)> {
        let offset = address.checked_sub(FIRST_HOST_FUNCTION).filter(|it| it.is_multiple_of(4))?;
        let host = self.host.read().unwrap_or_else(PoisonError::into_inner);
        host.list.get(usize::try_from(offset / 4).ok()?).copied()
    }
}

/// On hardware, such a change would corrupt the caller.
fn check_kept(entry: &Core, exit: &Core) -> Result<()> {
    let general = KEPT.into_iter().filter(|&number| entry.gpr[number] != exit.gpr[number]);
    let float = KEPT_FLOATS.filter(|&number| entry.vr[number] as u64 != exit.vr[number] as u64);
    let general = general.map(|number| Reg::from(Gpr(number as u8)));
    match general.chain(float.map(|number| Fpr(number as u8).into())).next() {
        None => Ok(()),
        Some(register) => {
            Err(error!(Fault, "the function at {:#x} returns with {register} changed", entry.pc))
        }
    }
}
