//! The JIT, running what it loads. `scripts/test-jit` builds this for LoongArch and runs it in QEMU.
//!
//! Linking is also tested on any host, in the simulator, by `src/link/tests.rs`.

#![cfg(all(feature = "jit", feature = "compile"))]
#![allow(unsafe_code, reason = "it calls generated code, whose source stands beside each call")]

#[cfg(any(feature = "sim", target_arch = "loongarch64"))]
mod arena;
#[cfg(not(all(target_arch = "loongarch64", target_os = "linux")))]
mod elsewhere;
#[cfg(all(target_arch = "loongarch64", target_os = "linux"))]
mod native;

use loongasm::jit::{Arena, Block, Executable, Function};

const fn is_shareable<T: Send + Sync>() {}
const _: () =
    is_shareable::<(Arena, Block, Executable, Function<'_, extern "C" fn(*mut u8) -> *const u8>)>();
