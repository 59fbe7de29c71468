//! LLVM's disassembler, through its C API.

use std::error::Error;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;
use std::ptr::null_mut;

use libloading::Library;

type Context = *mut c_void;
type Name = *const c_char;
type Create =
    unsafe extern "C" fn(Name, Name, Name, *mut c_void, c_int, *mut c_void, *mut c_void) -> Context;
type Disassemble = unsafe extern "C" fn(Context, *const u8, u64, u64, *mut u8, usize) -> usize;
type Dispose = unsafe extern "C" fn(Context);

pub struct Llvm {
    create: Create,
    disassemble: Disassemble,
    dispose: Dispose,
    pub version: [u32; 3],
    /// The functions above are in it.
    _library: Library,
}

/// One thread's disassembler.
pub struct Disassembler<'a> {
    llvm: &'a Llvm,
    context: Context,
    text: [u8; 128],
}

impl Llvm {
    pub fn load(path: &Path) -> Result<Self, Box<dyn Error>> {
        // SAFETY: the user names a build of LLVM, whose functions have the types of its C headers.
        unsafe {
            let library = Library::new(path)?;
            for part in ["TargetInfo", "TargetMC", "Disassembler"] {
                library.get::<unsafe extern "C" fn()>(format!("LLVMInitializeLoongArch{part}"))?();
            }
            let [mut major, mut minor, mut patch] = [0; 3];
            let version = library
                .get::<unsafe extern "C" fn(*mut u32, *mut u32, *mut u32)>("LLVMGetVersion")?;
            version(&mut major, &mut minor, &mut patch);
            Ok(Self {
                create: *library.get("LLVMCreateDisasmCPUFeatures")?,
                disassemble: *library.get("LLVMDisasmInstruction")?,
                dispose: *library.get("LLVMDisasmDispose")?,
                version: [major, minor, patch],
                _library: library,
            })
        }
    }

    pub fn disassembler(&self) -> Option<Disassembler<'_>> {
        let [triple, cpu, features] = [c"loongarch64", c"la664", c"+lbt,+lvz"].map(CStr::as_ptr);
        // SAFETY: the names are C strings, and the callbacks may be null.
        let context =
            unsafe { (self.create)(triple, cpu, features, null_mut(), 0, null_mut(), null_mut()) };
        (!context.is_null()).then(|| Disassembler { llvm: self, context, text: [0; _] })
    }
}

impl Disassembler<'_> {
    /// The text of a word, with a blank after the mnemonic, if it is an instruction.
    pub fn text(&mut self, word: u32) -> Option<&[u8]> {
        let bytes = word.to_le_bytes();
        let text = &mut self.text;
        // SAFETY: the context is live, and both lengths are those of their buffers.
        let taken = unsafe {
            (self.llvm.disassemble)(
                self.context,
                bytes.as_ptr(),
                4,
                0,
                text.as_mut_ptr(),
                text.len(),
            )
        };
        if taken == 0 {
            return None;
        }
        let len = CStr::from_bytes_until_nul(text).map_or(0, CStr::count_bytes);
        text[..len].iter_mut().filter(|byte| **byte == b'\t').for_each(|tab| *tab = b' ');
        Some(text[..len].trim_ascii())
    }
}

impl Drop for Disassembler<'_> {
    fn drop(&mut self) {
        // SAFETY: the context is live, and is not used again.
        unsafe { (self.llvm.dispose)(self.context) }
    }
}
