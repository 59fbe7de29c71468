//! An arena's memory: one file in memory, mapped once to be written and once to be run.

use core::arch::asm;
use core::ops::Range;
use core::{mem, ptr};
use std::fs::File;
use std::os::fd::{AsRawFd, FromRawFd};
use std::{io, process};

use libc::{MAP_FIXED, MAP_SHARED, PROT_EXEC, PROT_READ};

use super::memory::{Mapping, refusal};
use super::{page_size, publish_code};
use crate::emit::Assembler;
use crate::error::{Result, error};
use crate::isa::{Cpu, Gpr};
use crate::jit::convention::{Registers, Returned};

#[derive(Debug)]
pub(in crate::jit) struct MappedTwice {
    file: File,
    /// The executable view, and then as many writable bytes for the variables.
    running: Mapping,
    writable: Mapping,
    /// qemu-user keeps its translation of code that was changed through another view.
    must_map_again: bool,
    process: u32,
}

impl MappedTwice {
    /// `size` is a multiple of every page size.
    pub(in crate::jit) fn new(size: usize) -> Result<Self> {
        let refused = |cause| refusal(size, cause);
        let file = memory_file().map_err(refused)?;
        file.set_len(size as u64).map_err(refused)?;
        let running = Mapping::anonymous(2 * size).map_err(refused)?;
        let writable = Mapping::writable(size, MAP_SHARED, file.as_raw_fd()).map_err(refused)?;
        let mut memory =
            Self { file, running, writable, must_map_again: false, process: process::id() };
        memory.map_executable(0..size)?;
        memory.must_map_again = memory.runs_stale_code()?;
        Ok(memory)
    }

    /// The address of the executable view, and that of the writable one.
    pub(in crate::jit) fn views(&self) -> [usize; 2] {
        [self.running.0.start, self.writable.0.start]
    }

    /// Refuses a child of `fork`, whose writes would change its parent's code.
    pub(in crate::jit) fn check_owner(&self) -> Result<()> {
        if process::id() == self.process {
            return Ok(());
        }
        Err(error!(Unsupported, "the arena is shared with the process that this was forked from")
            .with_help("make another in the child"))
    }

    /// Makes fetches see what was written. `stale` has the offsets of instructions that may have run before.
    pub(in crate::jit) fn publish(&self, stale: Range<usize>) -> Result<()> {
        publish_code();
        if !self.must_map_again || stale.is_empty() {
            return Ok(());
        }
        let page = page_size()?;
        self.map_executable(stale.start / page * page..stale.end.next_multiple_of(page))
    }

    /// # Safety
    ///
    /// It must be sound to call `address` with these arguments.
    pub(in crate::jit) unsafe fn call(&self, address: u64, arguments: &Registers) -> Returned {
        // The psABI passes all of these in registers, so they serve any signature that needs no stack.
        #[rustfmt::skip]
        type Entry = extern "C-unwind" fn(
            u64, u64, u64, u64, u64, u64, u64, u64, f64, f64, f64, f64, f64, f64, f64, f64,
        ) -> Returned;
        let [a0, a1, a2, a3, a4, a5, a6, a7] = arguments.general;
        let [f0, f1, f2, f3, f4, f5, f6, f7] = arguments.float.map(f64::from_bits);
        let code = ptr::with_exposed_provenance::<()>(address as usize);
        // SAFETY: A barrier changes no state, and the caller vouches for the code.
        unsafe {
            // This core may have fetched ahead from that address, before another one wrote the code.
            asm!("ibar 0", options(nostack));
            let entry = mem::transmute::<*const (), Entry>(code);
            entry(a0, a1, a2, a3, a4, a5, a6, a7, f0, f1, f2, f3, f4, f5, f6, f7)
        }
    }

    /// Mapping over pages is one step, so other threads may be running in them.
    fn map_executable(&self, pages: Range<usize>) -> Result<()> {
        let start = ptr::with_exposed_provenance_mut(self.running.0.start + pages.start);
        let file = self.file.as_raw_fd();
        let offset = pages.start as libc::off_t;
        let flags = MAP_SHARED | MAP_FIXED;
        // SAFETY: The pages are in the first half of `running`, which is for the file's contents.
        let outcome =
            unsafe { libc::mmap(start, pages.len(), PROT_READ | PROT_EXEC, flags, file, offset) };
        if outcome == libc::MAP_FAILED {
            return Err(refusal(pages.len(), io::Error::last_os_error()));
        }
        Ok(())
    }

    /// Tries whether a function that has run is seen to change. It leaves the memory as zeros.
    fn runs_stale_code(&self) -> Result<bool> {
        let [executable, writable] = self.views();
        let words = ptr::with_exposed_provenance_mut::<u32>(writable);
        let mut is_stale = false;
        for answer in [1, 2] {
            let mut asm = Assembler::new(Cpu::GENERIC);
            asm.li(Gpr::A0, answer);
            asm.ret();
            let code = asm.finish()?;
            // SAFETY: Nothing else knows of the memory yet, and the function only returns a number.
            unsafe {
                words.copy_from_nonoverlapping(code.words().as_ptr(), code.words().len());
                publish_code();
                is_stale =
                    self.call(executable as u64, &Registers::default()).general != answer as u64;
                words.write_bytes(0, code.words().len());
            }
        }
        self.map_executable(0..page_size()?)?;
        Ok(is_stale)
    }
}

fn memory_file() -> io::Result<File> {
    // SAFETY: The name is a C string.
    let descriptor = unsafe { libc::memfd_create(c"loongasm-arena".as_ptr(), libc::MFD_CLOEXEC) };
    if descriptor < 0 {
        return Err(io::Error::last_os_error());
    }
    // SAFETY: The descriptor is new.
    Ok(unsafe { File::from_raw_fd(descriptor) })
}
