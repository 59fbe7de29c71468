//! Executes LoongArch instructions.

mod execute;
mod fault;
mod image;
mod memory;

pub(crate) use execute::{Bus, Core};
pub(crate) use fault::Fault;
pub use image::Image;
