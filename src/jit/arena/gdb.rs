//! GDB's JIT interface: a list of object files in memory, and a function on which GDB keeps a breakpoint.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::hint::black_box;
use core::ptr::{self, NonNull};
use std::sync::{Mutex, PoisonError};

use crate::elf;
use crate::error::{Result, error};
use crate::link::Plan;
use crate::link::memory::Buffer;
use crate::module::SectionId;

#[repr(C)]
struct CodeEntry {
    next: *mut CodeEntry,
    previous: *mut CodeEntry,
    file: *const u8,
    file_size: u64,
}

#[repr(C)]
struct Descriptor {
    version: u32,
    action: u32,
    relevant: *mut CodeEntry,
    first: *mut CodeEntry,
}

const REGISTER: u32 = 1;
const UNREGISTER: u32 = 2;

/// Guards the descriptor and the links of its entries.
static LIST: Mutex<()> = Mutex::new(());

#[unsafe(no_mangle)]
static mut __jit_debug_descriptor: Descriptor =
    Descriptor { version: 1, action: 0, relevant: ptr::null_mut(), first: ptr::null_mut() };

#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn __jit_debug_register_code() {
    // Without this the compiler would drop the calls, and the stores that only GDB reads.
    black_box(&raw const __jit_debug_descriptor);
}

/// An object file that GDB knows of until this is dropped.
#[derive(Debug)]
pub(super) struct Announcement {
    entry: NonNull<CodeEntry>,
    _file: Vec<u8>,
}

// SAFETY: The entry is touched only under the lock.
unsafe impl Send for Announcement {}

impl Announcement {
    /// Announces the module of `plan`, which is linked at the start of `memory`.
    pub(super) fn new(plan: &Plan<'_>, memory: &[Buffer<'_>; 2]) -> Result<Self> {
        let file = object_file(plan, memory)?;
        let _lock = LIST.lock().unwrap_or_else(PoisonError::into_inner);
        // SAFETY: The lock is held, and each entry of the list is alive.
        unsafe {
            let next = __jit_debug_descriptor.first;
            let previous = ptr::null_mut();
            let entry =
                CodeEntry { next, previous, file: file.as_ptr(), file_size: file.len() as u64 };
            let entry = Box::into_raw(Box::new(entry));
            if !next.is_null() {
                (*next).previous = entry;
            }
            __jit_debug_descriptor.first = entry;
            notify(REGISTER, entry);
            Ok(Self { entry: NonNull::new_unchecked(entry), _file: file })
        }
    }
}

impl Drop for Announcement {
    fn drop(&mut self) {
        let _lock = LIST.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = self.entry.as_ptr();
        // SAFETY: The lock is held, each entry of the list is alive, and this one came from a box.
        unsafe {
            let CodeEntry { next, previous, .. } = *entry;
            if !next.is_null() {
                (*next).previous = previous;
            }
            if previous.is_null() {
                __jit_debug_descriptor.first = next;
            } else {
                (*previous).next = next;
            }
            notify(UNREGISTER, entry);
            drop(Box::from_raw(entry));
        }
    }
}

/// # Safety
///
/// The lock must be held.
unsafe fn notify(action: u32, entry: *mut CodeEntry) {
    // SAFETY: The caller holds the lock.
    unsafe {
        __jit_debug_descriptor.action = action;
        __jit_debug_descriptor.relevant = entry;
    }
    __jit_debug_register_code();
}

/// The module with the address of each loaded section. GDB relocates the debugging sections itself, but not
/// `.eh_frame`, so the loaded ones get their linked bytes.
fn object_file(plan: &Plan<'_>, memory: &[Buffer<'_>; 2]) -> Result<Vec<u8>> {
    let mut module = plan.layout.module.clone();
    let mut addresses = Vec::new();
    for (section, index) in module.sections.iter_mut().zip(0..) {
        let Some((offset, _)) = plan.layout.section(SectionId(index)) else {
            addresses.push(0);
            continue;
        };
        let address = memory[0].base + offset;
        let buffer = &memory[usize::from(address >= memory[1].base)];
        let start = (address - buffer.base) as usize;
        let linked = buffer.bytes.get(start..start + section.bytes.len());
        section.bytes =
            linked.ok_or_else(|| error!(Internal, "a section is not in its block"))?.into();
        section.relocations.clear();
        addresses.push(address);
    }
    elf::write_placed(&module, &addresses)
}
