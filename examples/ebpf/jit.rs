//! Compiles each block when it is first reached, and chains the blocks by patching their exits.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard};

use loongasm::Error;
use loongasm::emit::{Assembler, Site};
use loongasm::isa::Gpr;
use loongasm::jit::{Arena, Block};

use crate::translate::{self, Flow, Insn, REGISTERS};

/// A function of the host that the program calls by its number, from 1.
pub type Helper = extern "C-unwind" fn(u64, u64) -> u64;

/// All blocks run in the frame that the entry makes. It has `$ra`, the saved registers, and the `Jit`'s address.
const FRAME_SIZE: i32 = 96;
const JIT_SLOT: i32 = 88;

pub struct Jit {
    arena: Arena,
    entry: Block,
    helpers: Vec<u64>,
    state: Mutex<State>,
}

struct State {
    program: Vec<Insn>,
    /// By the number of the first instruction.
    blocks: HashMap<usize, Compiled>,
    /// Blocks that were replaced, and that threads may still be in.
    retired: Vec<Block>,
}

struct Compiled {
    block: Block,
    instructions: Range<usize>,
    /// Each jump out of it, with the instruction that it leads to.
    exits: Vec<(Site, usize)>,
}

impl Jit {
    pub fn new(arena: Arena, program: Vec<Insn>, helpers: &[Helper]) -> Result<Self, Error> {
        // It takes r1, r2, the `Jit` and the first block.
        let mut asm = Assembler::new(arena.cpu());
        asm.addi_d(Gpr::SP, Gpr::SP, -FRAME_SIZE);
        for (register, offset) in saved() {
            asm.st_d(register, Gpr::SP, offset);
        }
        asm.st_d(Gpr::A2, Gpr::SP, JIT_SLOT);
        asm.move_(REGISTERS[1], Gpr::A0);
        asm.move_(REGISTERS[2], Gpr::A1);
        asm.jr(Gpr::A3);
        let entry = arena.add("bpf_entry", &asm.finish()?)?;
        let helpers = helpers.iter().map(|&helper| arena.host_function(helper)).collect();
        let state = Mutex::new(State { program, blocks: HashMap::new(), retired: Vec::new() });
        Ok(Self { arena, entry, helpers, state })
    }

    /// # Safety
    ///
    /// Nothing verifies the program, so it must be sound with these arguments.
    pub unsafe fn run(&self, r1: u64, r2: u64) -> Result<u64, Error> {
        let first = self.reach(0)?;
        // SAFETY: These are the entry's parameters, and the caller vouches for the program.
        unsafe { self.arena.call(self.entry.address(), (r1, r2, self as *const Self, first)) }
    }

    /// Replaces an instruction, and the blocks that have it, while other threads run.
    ///
    /// # Safety
    ///
    /// No thread may still be in a block that the last call replaced, since this one frees those.
    pub unsafe fn replace(&self, pc: usize, insn: Insn) -> Result<(), Error> {
        let mut state = self.state();
        for block in state.retired.drain(..) {
            // SAFETY: No exit leads to it any more, and the caller vouches for the threads.
            unsafe { self.arena.free(block) }?;
        }
        state.program[pc] = insn;
        let stale: Vec<_> =
            state.blocks.extract_if(|_, it| it.instructions.contains(&pc)).collect();
        for (start, old) in stale {
            state.retired.push(old.block);
            self.compile_and_chain(&mut state, start)?;
        }
        Ok(())
    }

    /// The address of a block that has this instruction.
    pub fn address_of_instruction(&self, pc: usize) -> Option<u64> {
        let state = self.state();
        let mut blocks = state.blocks.values();
        blocks.find(|it| it.instructions.contains(&pc)).map(|it| it.block.address())
    }

    /// The address of the block at `pc`, which is compiled if need be.
    fn reach(&self, pc: usize) -> Result<u64, Error> {
        let mut state = self.state();
        if !state.blocks.contains_key(&pc) {
            self.compile_and_chain(&mut state, pc)?;
        }
        Ok(state.blocks[&pc].block.address())
    }

    fn compile_and_chain(&self, state: &mut State, start: usize) -> Result<(), Error> {
        let compiled = self.compile(&state.program, start)?;
        state.blocks.insert(start, compiled);
        for (&from, compiled) in &state.blocks {
            for &(site, to) in &compiled.exits {
                if (from == start || to == start)
                    && let Some(target) = state.blocks.get(&to)
                {
                    // SAFETY: The exit would come to the same block by way of `chain`.
                    unsafe {
                        self.arena.patch_jump(&compiled.block, site, target.block.address())
                    }?;
                }
            }
        }
        Ok(())
    }

    fn compile(&self, program: &[Insn], start: usize) -> Result<Compiled, Error> {
        let mut asm = Assembler::new(self.arena.cpu());
        // With these, a panic in a helper reaches the caller of `run`.
        asm.cfi_def_cfa(Gpr::SP, FRAME_SIZE);
        for (register, offset) in saved() {
            asm.cfi_offset(register, offset - FRAME_SIZE);
        }
        let mut exits = Vec::new();
        let mut pc = start;
        loop {
            let flow = translate::instruction(&mut asm, program[pc], &self.helpers)?;
            pc += 1;
            let jump = pc.wrapping_add_signed(program[pc - 1].offset.into());
            match flow {
                Flow::Next => continue,
                Flow::Jump => exits.push(self.exit(&mut asm, jump)),
                Flow::Branch(taken) => {
                    exits.push(self.exit(&mut asm, pc));
                    asm.bind(taken);
                    exits.push(self.exit(&mut asm, jump));
                }
                Flow::Return => leave(&mut asm),
            }
            let block = self.arena.add(&format!("bpf_{start}"), &asm.finish()?)?;
            return Ok(Compiled { block, instructions: start..pc, exits });
        }
    }

    /// A way to the instruction `to`. Until its first word is patched, it asks the host for the address.
    fn exit(&self, asm: &mut Assembler, to: usize) -> (Site, usize) {
        let site = asm.patchable(4, Assembler::nop);
        asm.ld_d(Gpr::A0, Gpr::SP, JIT_SLOT);
        asm.li(Gpr::A1, to as i64);
        asm.call_address(self.arena.host_function(chain as unsafe extern "C-unwind" fn(_, _) -> _));
        // Another thread may just have written that block.
        asm.ibar(0);
        asm.jr(Gpr::A0);
        (site, to)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().expect("no thread has panicked")
    }
}

/// # Safety
///
/// `jit` must be the one whose `run` is under way.
unsafe extern "C-unwind" fn chain(jit: *const Jit, pc: usize) -> u64 {
    // SAFETY: `run` borrows it.
    unsafe { &*jit }.reach(pc).expect("the arena has room")
}

/// The registers that the entry saves, with their offsets in the frame.
fn saved() -> impl Iterator<Item = (Gpr, i32)> {
    [Gpr::RA].into_iter().chain(REGISTERS).zip((0..).step_by(8))
}

fn leave(asm: &mut Assembler) {
    asm.move_(Gpr::A0, REGISTERS[0]);
    for (register, offset) in saved() {
        asm.ld_d(register, Gpr::SP, offset);
        asm.cfi_restore(register);
    }
    asm.addi_d(Gpr::SP, Gpr::SP, FRAME_SIZE);
    asm.cfi_def_cfa(Gpr::SP, 0);
    asm.ret();
}
