//! Counts the barriers that `lower::tso` gives real x86-64 code, as a translator with its own decoder would.
//!
//! A run is a basic block. The peer has a barrier for each plain load and each plain store.

use std::collections::HashSet;
use std::fs;

use iced_x86::{
    Decoder, DecoderOptions, FlowControl, Instruction, InstructionInfoFactory, Mnemonic, OpAccess,
    OpKind, Register,
};
use loongasm::lower::tso::{self, Access};
use object::{Object, ObjectSection};

const FILES: [&str; 3] = ["/lib/x86_64-linux-gnu/libc.so.6", "/bin/bash", "/usr/bin/perl"];

fn accesses(
    instruction: &Instruction,
    info: &mut InstructionInfoFactory,
    is_stack_private: bool,
) -> Vec<Access> {
    match instruction.mnemonic() {
        Mnemonic::Lfence => return vec![Access::LoadFence],
        Mnemonic::Sfence => return vec![Access::StoreFence],
        Mnemonic::Mfence => return vec![Access::Locked],
        Mnemonic::Xchg if instruction.op0_kind() == OpKind::Memory => return vec![Access::Locked],
        _ if instruction.has_lock_prefix() => return vec![Access::Locked],
        _ => {}
    }
    let used = info.info(instruction).used_memory().iter();
    let shared: Vec<_> =
        used.filter(|it| !is_stack_private || it.base() != Register::RSP).collect();
    let mut loads = Vec::new();
    let mut stores = Vec::new();
    for access in shared.into_iter().map(|memory| memory.access()) {
        use OpAccess::*;
        loads.extend(
            matches!(access, Read | CondRead | ReadWrite | ReadCondWrite).then_some(Access::Load),
        );
        stores.extend(
            matches!(access, Write | CondWrite | ReadWrite | ReadCondWrite)
                .then_some(Access::Store),
        );
    }
    [loads, stores].concat()
}

/// The plain accesses that are not private, and the barriers.
fn count(code: &[Instruction], is_stack_private: bool) -> [usize; 2] {
    let targets: HashSet<u64> = code.iter().map(Instruction::near_branch_target).collect();
    let in_one_block = |a: &Instruction, b: &Instruction| {
        a.flow_control() == FlowControl::Next && !targets.contains(&b.ip())
    };
    let mut info = InstructionInfoFactory::new();
    let mut plain = 0;
    let mut barriers = 0;
    for block in code.chunk_by(in_one_block) {
        let run: Vec<_> =
            block.iter().flat_map(|it| accesses(it, &mut info, is_stack_private)).collect();
        plain += run.iter().filter(|access| matches!(access, Access::Load | Access::Store)).count();
        barriers += tso::place(&run).len();
    }
    [plain, barriers]
}

fn main() {
    println!("barriers for x86's order: one for each access, ours, and both with a private stack");
    for path in FILES {
        let bytes = fs::read(path).expect("Debian for x86-64 has it");
        let file = object::File::parse(&bytes[..]).expect("it is ELF");
        let text = file.section_by_name(".text").expect("it has code");
        let decoder = Decoder::with_ip(
            64,
            text.data().expect("it is whole"),
            text.address(),
            DecoderOptions::NONE,
        );
        let code = Vec::from_iter(decoder);
        let [[each, ours], [each_shared, ours_shared]] =
            [false, true].map(|private| count(&code, private));
        println!("  {path}: {each} {ours} {each_shared} {ours_shared}");
    }
}
