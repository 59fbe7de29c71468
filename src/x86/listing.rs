//! x86-64 code as text.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use iced_x86::{Decoder, DecoderOptions, Formatter, IntelFormatter, MemorySizeOptions, OpKind};

/// The code from a [`Lowering`](super::Lowering), in the Intel syntax of llvm-mc and GNU as.
pub fn listing(code: &[u8]) -> impl fmt::Display {
    let instructions = Vec::from_iter(Decoder::new(64, code, DecoderOptions::NONE));
    let mut targets = Vec::from_iter(instructions.iter().filter_map(target));
    targets.sort_unstable();
    targets.dedup();
    fmt::from_fn(move |f| {
        let number = |offset| targets.binary_search(&offset).ok().map(|index| index + 1);
        let label = |f: &mut fmt::Formatter<'_>, offset| {
            number(offset).map_or(Ok(()), |number| writeln!(f, ".L{number}:"))
        };
        writeln!(f, "\t.intel_syntax noprefix")?;
        for instruction in &instructions {
            label(f, instruction.ip())?;
            let text = text(instruction);
            match target(instruction).and_then(number).zip(text.split_once(' ')) {
                Some((number, (mnemonic, _))) => writeln!(f, "\t{mnemonic} .L{number}")?,
                None => writeln!(f, "\t{text}")?,
            }
        }
        label(f, code.len() as u64)
    })
}

fn target(instruction: &iced_x86::Instruction) -> Option<u64> {
    (instruction.op0_kind() == OpKind::NearBranch64).then(|| instruction.near_branch64())
}

pub(super) fn text(instruction: &iced_x86::Instruction) -> String {
    let mut formatter = IntelFormatter::new();
    let mut text = String::new();
    let options = formatter.options_mut();
    options.set_hex_prefix("0x");
    options.set_hex_suffix("");
    options.set_uppercase_hex(false);
    options.set_space_after_operand_separator(true);
    options.set_rip_relative_addresses(true);
    options.set_memory_size_options(MemorySizeOptions::Always);
    formatter.format(instruction, &mut text);
    text
}
