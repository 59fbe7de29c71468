//! The C library, installed as a user would install it.

#![allow(unsafe_code, reason = "it calls C")]

use std::ffi::{CString, c_int};
use std::process::Command;
use std::{fs, mem};

use super::Block;

/// It returns the words, folded by exclusive or, if its last argument asks for that.
type Emit = unsafe extern "C" fn(*const Block<u8>, usize, c_int) -> u32;

pub struct Library {
    prefix: tempfile::TempDir,
    emit: Emit,
}

impl Library {
    pub fn build() -> Self {
        let prefix = tempfile::tempdir().expect("a temporary folder");
        shell(
            &prefix,
            "$REPO/capi/install .
             cc -O2 -fPIC -shared -Wl,-Bsymbolic -Iinclude $REPO/benches/emit/emit.c lib/libloongasm.a -lm -o emit.so",
        );
        let path = CString::new(format!("{}/emit.so", prefix.path().display())).expect("no NUL");
        // SAFETY: The library is ours, and `emit.c` gives the function this signature.
        let emit = unsafe {
            let function =
                libc::dlsym(libc::dlopen(path.as_ptr(), libc::RTLD_NOW), c"emit".as_ptr());
            mem::transmute::<*mut libc::c_void, Option<Emit>>(function)
        };
        Self { prefix, emit: emit.expect("the library loads") }
    }

    pub fn emit(&self, blocks: &[Block<u8>]) -> u32 {
        // SAFETY: It only reads the blocks.
        unsafe { (self.emit)(blocks.as_ptr(), blocks.len(), 1) }
    }

    pub fn emit_and_drop(&self, blocks: &[Block<u8>]) {
        // SAFETY: It only reads the blocks.
        unsafe { (self.emit)(blocks.as_ptr(), blocks.len(), 0) };
    }

    /// A program that emits and lowers, beside ones that call a Rust library with next to nothing in it.
    pub fn print_sizes(&self) {
        let write =
            |name, text| fs::write(self.prefix.path().join(name), text).expect("it is writable");
        write("empty.rs", r#"#[unsafe(no_mangle)] extern "C" fn f(_: *const u8) -> u8 { 0 }"#);
        write(
            "catching.rs",
            r#"#[unsafe(no_mangle)] extern "C" fn f(p: Option<&u8>) -> u8 {
                std::panic::catch_unwind(|| *p.unwrap()).unwrap_or(0)
            }"#,
        );
        write("main.c", "char f(const char *); int main(void) { return f(\"\"); }");
        shell(
            &self.prefix,
            "link='cc -O2 -s -Wl,--gc-sections'
             $link -Iinclude $REPO/benches/emit/small.c lib/libloongasm.a -lm -o ours && ./ours
             for name in empty catching; do
                 rustc --edition 2024 -O --crate-type staticlib $name.rs && $link main.c lib$name.a -lm -o $name
             done
             export PKG_CONFIG_PATH=lib/pkgconfig
             cc $REPO/benches/emit/small.c $(pkg-config --cflags --libs loongasm) && LD_LIBRARY_PATH=lib ./a.out",
        );
        let size =
            |name| fs::metadata(self.prefix.path().join(name)).expect("it was built").len() / 1000;
        println!(
            "a C program that emits and lowers, stripped and with --gc-sections: {} KB",
            size("ours")
        );
        println!("  with an empty Rust library instead: {} KB", size("empty"));
        println!("  with one that only catches a panic: {} KB", size("catching"));
    }
}

fn shell(folder: &tempfile::TempDir, script: &str) {
    let mut shell = Command::new("bash");
    shell.args(["-ec", script]).current_dir(folder).env("REPO", env!("CARGO_MANIFEST_DIR"));
    assert!(shell.status().expect("bash runs").success(), "{script}");
}
