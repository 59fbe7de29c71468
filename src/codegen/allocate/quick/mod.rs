//! A register allocator that takes one pass over the instructions, after one liveness analysis.
//!
//! It gives each value a register as it is defined, and takes that back at its last use. A value that must give its
//! register up is *spilled*: a store is added right after its definition, so from then on its spill is good on every
//! path, and it is loaded where it is next used. The first edge to reach a block decides where that block finds its
//! values, and each other edge moves them there.

mod constrained;
mod edges;
mod liveness;
mod parallel;
mod registers;
mod spills;

use alloc::vec::Vec;
use core::ops::Range;

use regalloc2::{Block, Function as _, OperandKind, RegClass};

use super::assignment::{Assignment, Location, Move, REGISTER_COUNT, members};
use crate::codegen::mir::Mir;
use liveness::{Liveness, Wish};
use parallel::ParallelMoves;
use registers::{ARGUMENTS, Class, Convention, Scratch};
use spills::Spills;

/// An instruction needs more registers than this allocator has.
pub(super) struct TooDemanding;

const NOWHERE: Location = Location(u32::MAX);

/// The last use of a value that another block needs.
const BEYOND_BLOCK: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Value {
    /// Its register now, if it has one. If not, it has a spill.
    register: Location,
    spill: Location,
    /// The register that it is defined in. A parameter has its place from the first edge on, which may be its spill.
    origin: Location,
    /// The index of the instruction after its definition.
    defined_before: u32,
    /// The index of the last instruction of this block that has it as an operand.
    last_use: u32,
}

/// What the allocator keeps from one function to the next, for its memory.
#[derive(Default)]
pub(super) struct Quick {
    convention: Convention,
    liveness: Liveness,
    values: Vec<Value>,
    /// The register, if any, of each of `Liveness::live_in`.
    entries: Vec<Location>,
    /// By block: whether an edge has decided its entries.
    is_settled: Vec<bool>,
    /// The stores of spilled values, in any order.
    stores: Vec<Move>,
    parallel: ParallelMoves,
    spills: Spills,
}

struct Allocator<'a> {
    mir: &'a Mir,
    convention: &'a Convention,
    liveness: &'a Liveness,
    values: &'a mut [Value],
    entries: &'a mut [Location],
    is_settled: &'a mut [bool],
    stores: &'a mut Vec<Move>,
    parallel: &'a mut ParallelMoves,
    operands: &'a mut [Location],
    moves: &'a mut Vec<Move>,
    spills: &'a mut Spills,
    allocatable: u64,
    /// The registers that keep their values across a call.
    kept: u64,
    /// The registers that hold a value.
    occupied: u64,
    /// By register: that value.
    holders: [u32; REGISTER_COUNT as usize],
}

impl Quick {
    pub(super) fn allocate(
        &mut self,
        mir: &Mir,
        assignment: &mut Assignment,
    ) -> Result<(), TooDemanding> {
        let Self { convention, liveness, values, entries, is_settled, stores, parallel, spills } =
            self;
        liveness.compute(mir);
        let scratch = Scratch::avoiding(liveness.named).ok_or(TooDemanding)?;
        let undefined = Value {
            register: NOWHERE,
            spill: NOWHERE,
            origin: NOWHERE,
            defined_before: 0,
            last_use: 0,
        };
        values.clear();
        values.resize(mir.vreg_count, undefined);
        entries.resize(liveness.live_in.len(), NOWHERE);
        is_settled.clear();
        is_settled.resize(mir.blocks.len(), false);
        is_settled[0] = true;
        stores.clear();
        parallel.restart(scratch);
        spills.clear();
        assignment.clear();
        assignment.operands.resize(mir.operands.len(), NOWHERE);

        let mut allocator = Allocator {
            mir,
            convention,
            liveness,
            values,
            entries,
            is_settled,
            stores,
            parallel,
            operands: &mut assignment.operands,
            moves: &mut assignment.moves,
            spills,
            allocatable: convention.allocatable(&mir.needs, scratch),
            kept: convention.kept(mir),
            occupied: 0,
            holders: [0; _],
        };
        for block in 0..mir.blocks.len() {
            allocator.block(Block::new(block))?;
        }
        if !stores.is_empty() {
            // A store reads the register of the definition, and so goes before the other moves of its place.
            stores.append(&mut assignment.moves);
            stores.sort_by_key(|store| store.before);
            core::mem::swap(stores, &mut assignment.moves);
        }
        spills.pack(assignment, mir.spillslot_size(RegClass::Float) as u32);
        Ok(())
    }

    /// Whether the last function had so many values live across so many blocks that some were not tracked.
    pub(super) fn was_over_budget(&self) -> bool {
        self.liveness.is_over_budget
    }
}

impl Allocator<'_> {
    fn block(&mut self, block: Block) -> Result<(), TooDemanding> {
        let insts = self.mir.blocks[block.index()].insts;
        self.find_last_uses(block);
        self.enter(block)?;
        for index in insts.start..insts.end {
            let operands = self.mir.insts[index as usize].operands.range();
            if self.liveness.is_constrained[index as usize] {
                self.constrained(index, operands, index + 1 == insts.end)?;
            } else {
                self.plain(index, operands)?;
            }
        }
        self.leave(block)
    }

    fn find_last_uses(&mut self, block: Block) {
        let mir = self.mir;
        let data = &mir.blocks[block.index()];
        for (inst, index) in mir.insts[data.insts.range()].iter().zip(data.insts.start..) {
            for operand in &mir.operands[inst.operands.range()] {
                self.values[operand.vreg().vreg()].last_use = index;
            }
        }
        for argument in &mir.vregs[data.jump_args.range()] {
            self.values[argument.vreg()].last_use = BEYOND_BLOCK;
        }
        for &successor in mir.block_succs(block) {
            for &value in &self.liveness.live_in[self.liveness.live_into(successor)] {
                self.values[value as usize].last_use = BEYOND_BLOCK;
            }
        }
    }

    /// An instruction that reads any registers, and then writes at most one.
    #[inline]
    fn plain(&mut self, index: u32, range: Range<usize>) -> Result<(), TooDemanding> {
        let mut read = 0;
        let mut dying = 0;
        let mut output = None;
        for position in range.clone() {
            let operand = self.mir.operands[position];
            if operand.kind() == OperandKind::Def {
                if output.replace(position).is_some() {
                    return self.constrained(index, range, false);
                }
                continue;
            }
            let value = operand.vreg().vreg() as u32;
            let Value { mut register, spill, last_use, .. } = self.values[value as usize];
            if register == NOWHERE {
                register = self.take(value, Class::of(operand.vreg()), read)?;
                self.moves.push(Move { before: index, from: spill, to: register });
                self.assign(value, register);
            }
            self.operands[position] = register;
            read |= register.set();
            if last_use == index {
                dying |= register.set();
            }
        }
        self.release_all(dying);
        if let Some(position) = output {
            let value = self.mir.operands[position].vreg();
            let register = self.take(value.vreg() as u32, Class::of(value), 0)?;
            self.define(position, register, index);
            if self.values[value.vreg()].last_use == index {
                self.release(register);
            }
        }
        Ok(())
    }

    /// Gives `register` to the output that is the operand at `position`, of the instruction with this index.
    #[inline]
    fn define(&mut self, position: usize, register: Location, index: u32) {
        let value = self.mir.operands[position].vreg().vreg();
        self.operands[position] = register;
        self.values[value].origin = register;
        self.values[value].defined_before = index + 1;
        self.assign(value as u32, register);
        if self.liveness.facts[value].is_untracked {
            self.spill(value as u32);
        }
    }

    #[inline]
    fn assign(&mut self, value: u32, register: Location) {
        self.values[value as usize].register = register;
        self.holders[(register.0 % REGISTER_COUNT) as usize] = value;
        self.occupied |= register.set();
    }

    #[inline]
    fn holder(&self, register: Location) -> u32 {
        self.holders[(register.0 % REGISTER_COUNT) as usize]
    }

    #[inline]
    fn release(&mut self, register: Location) {
        self.values[self.holder(register) as usize].register = NOWHERE;
        self.occupied &= !register.set();
    }

    #[inline]
    fn release_all(&mut self, set: u64) {
        for register in members(set) {
            self.release(register);
        }
    }

    /// Where `value` can be read now.
    fn location(&self, value: u32) -> Location {
        let Value { register, spill, .. } = self.values[value as usize];
        if register == NOWHERE { spill } else { register }
    }

    fn is_spilled(&self, value: u32) -> bool {
        self.values[value as usize].spill != NOWHERE
    }

    /// Makes sure that `value` has a spill, which is stored to as the value is defined.
    fn spill(&mut self, value: u32) {
        if self.is_spilled(value) {
            return;
        }
        let Value { origin, defined_before, .. } = self.values[value as usize];
        let spill = self.add_spill(value, Class::of_register(origin), None);
        let store = Move { before: defined_before, from: origin, to: spill };
        let block = Block(self.liveness.facts[value as usize].block);
        if store.before < self.mir.blocks[block.index()].insts.end {
            return self.stores.push(store);
        }
        // The block's last instruction has defined it, so each way on stores it. No other edge leads there.
        for successor in self.mir.block_succs(block) {
            self.stores
                .push(Move { before: self.mir.blocks[successor.index()].insts.start, ..store });
        }
    }

    /// It lasts as long as `value` does, and at least to the end of the block `also`.
    fn add_spill(&mut self, value: u32, class: Class, also: Option<u32>) -> Location {
        let last_block = self.liveness.facts[value as usize].last_block.max(also);
        let last = last_block.map_or(0, |block| self.mir.blocks[block as usize].insts.end - 1);
        let spill = self.spills.add(class, last);
        self.values[value as usize].spill = spill;
        spill
    }

    /// A free register for `value` that is not in `avoided`. If there is none, another value gives its own up.
    #[inline]
    fn take(&mut self, value: u32, class: Class, avoided: u64) -> Result<Location, TooDemanding> {
        let candidates = self.allocatable & class.registers() & !avoided;
        match candidates & !self.occupied {
            0 => self.evict(candidates),
            free => Ok(self.best_of(free, value)),
        }
    }

    #[cold]
    fn evict(&mut self, candidates: u64) -> Result<Location, TooDemanding> {
        let merit = |&register: &Location| {
            let value = self.holder(register);
            (self.is_spilled(value), self.values[value as usize].last_use)
        };
        let register = members(candidates).max_by_key(merit).ok_or(TooDemanding)?;
        self.spill(self.holder(register));
        self.release(register);
        Ok(register)
    }

    /// The one of `free`, which is not empty, that is likely to cost `value` the fewest moves.
    #[inline]
    fn best_of(&self, free: u64, value: u32) -> Location {
        let facts = &self.liveness.facts[value as usize];
        let needs_keeping = facts.outlives_call && !self.is_spilled(value);
        let (wished, is_kept_later) = self.wished(facts.wish);
        let or_any = |set: u64| if set == 0 { free } else { set };
        let suitable = if needs_keeping { or_any(free & self.kept) } else { free };
        if suitable & wished.set() != 0 {
            return wished;
        }
        if (needs_keeping || is_kept_later) && free & self.kept != 0 {
            return Location((free & self.kept).trailing_zeros());
        }
        // The first argument registers are left for last, since calls and returns ask for them most.
        let cheap = free & !self.convention.callee_saved;
        match cheap & !ARGUMENTS {
            0 if cheap != 0 => Location(cheap.ilog2()),
            temporaries => Location(or_any(temporaries).trailing_zeros()),
        }
    }

    /// The register that `wish` comes to, if that is known, and whether it is for a value that outlives a call.
    #[inline]
    fn wished(&self, mut wish: Wish) -> (Location, bool) {
        // Parameters may pass a value round in a cycle.
        for _ in 0..3 {
            match wish {
                Wish::Any => break,
                Wish::Register(register) => return (register, false),
                Wish::As(other) => {
                    let facts = &self.liveness.facts[other as usize];
                    let origin = self.values[other as usize].origin;
                    if origin != NOWHERE || facts.outlives_call {
                        return (origin, origin == NOWHERE);
                    }
                    wish = facts.wish;
                }
            }
        }
        (NOWHERE, false)
    }
}
