//! `loongasm_emit_*` for each instruction, from `build.rs`.
//!
//! These have no guard against panics, which would double their size: a method of `Assembler` has nothing that can
//! panic.

use std::ffi::c_int;

use loongasm::emit::Label;
use loongasm::isa::{Fcc, Fcsr, Fpr, Gpr, Scr, Vr, Xr};

use crate::arguments::register;
use crate::assembler::{loongasm_asm, loongasm_label};
use crate::error::loongasm_status;

include!(concat!(env!("OUT_DIR"), "/instructions.rs"));
