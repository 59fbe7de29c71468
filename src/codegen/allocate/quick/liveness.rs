//! Which values are live into each block, and what else helps to choose their registers.
//!
//! Each value is followed back from its uses to its definition. That takes time in proportion to the result, which
//! may be the product of the values and the blocks. So there is a budget, and a value beyond it is *untracked*: it
//! passes from block to block in its spill, for which nothing need be known.

use alloc::vec::Vec;

use regalloc2::{Block, Function as _, OperandConstraint, OperandKind, OperandPos};

use crate::codegen::allocate::assignment::Location;
use crate::codegen::mir::{InstKind, Mir};
use crate::ir::Span;

/// How many pairs of a value and a block are tracked for each instruction. Real code has two or three.
const BUDGET_PER_INSTRUCTION: usize = 24;

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Facts {
    /// The block that defines the value.
    pub(super) block: u32,
    /// How many calls come before the definition, in the order of the instructions.
    calls_before: u32,
    /// The last of its uses in other blocks, as an index into `Liveness::remote_uses`.
    last_remote_use: u32,
    /// The last block that it may be live at the end of.
    pub(super) last_block: Option<u32>,
    pub(super) wish: Wish,
    pub(super) is_used: bool,
    pub(super) outlives_call: bool,
    pub(super) is_untracked: bool,
}

/// The register that would spare a value a move.
#[derive(Clone, Copy)]
pub(super) enum Wish {
    Any,
    Register(Location),
    /// That of another value: a block's parameter that it is passed to, or a result that overwrites it.
    As(u32),
}

/// A use in another block than the definition's.
struct RemoteUse {
    block: u32,
    /// The one before it of the same value.
    previous: u32,
}

#[derive(Clone, Copy, Default)]
struct BlockFacts {
    /// How many calls come before it, and how many before its end.
    calls: Span,
    /// Its part of `Liveness::live_in`.
    live_in: Span,
    /// One more than the last value that was found live into it.
    mark: u32,
}

#[derive(Default)]
pub(super) struct Liveness {
    /// By value.
    pub(super) facts: Vec<Facts>,
    /// By instruction: whether it asks for more than any registers for its inputs, and then any for its outputs.
    pub(super) is_constrained: Vec<bool>,
    /// The values that are live into each block, less its parameters.
    pub(super) live_in: Vec<u32>,
    pub(super) is_over_budget: bool,
    /// The registers that any operand names.
    pub(super) named: u64,
    blocks: Vec<BlockFacts>,
    remote_uses: Vec<RemoteUse>,
    /// Each block with a value that is live into it, in the order of finding.
    found: Vec<(u32, u32)>,
}

impl Liveness {
    /// The blocks of `mir` come after those that dominate them, so a definition is met before its uses.
    pub(super) fn compute(&mut self, mir: &Mir) {
        let unseen = Facts {
            block: 0,
            calls_before: 0,
            last_remote_use: NONE,
            last_block: None,
            wish: Wish::Any,
            is_used: false,
            outlives_call: false,
            is_untracked: false,
        };
        self.facts.clear();
        self.facts.resize(mir.vreg_count, unseen);
        self.is_constrained.clear();
        self.blocks.clear();
        self.remote_uses.clear();
        self.found.clear();
        self.is_over_budget = false;
        self.named = 0;

        let mut calls = 0;
        for block in 0..mir.blocks.len() as u32 {
            let start = calls;
            calls = self.scan(mir, block, start);
            self.blocks
                .push(BlockFacts { calls: Span { start, end: calls }, ..BlockFacts::default() });
        }
        let budget = BUDGET_PER_INSTRUCTION * mir.insts.len();
        for value in 0..self.facts.len() {
            if self.facts[value].last_remote_use == NONE {
                continue;
            }
            self.is_over_budget = self.found.len() > budget;
            if self.is_over_budget {
                self.facts[value].is_untracked = true;
                self.facts[value].last_block = Some(mir.blocks.len() as u32 - 1);
            } else {
                self.follow(mir, value as u32);
            }
        }
        self.group_by_block();
    }

    /// The indices in [`live_in`](Self::live_in) of a block's values.
    pub(super) fn live_into(&self, block: Block) -> core::ops::Range<usize> {
        self.blocks[block.index()].live_in.range()
    }

    /// Notes the definitions and the uses of a block, before which come `start` calls. Returns how many come before
    /// its end.
    fn scan(&mut self, mir: &Mir, block: u32, start: u32) -> u32 {
        let data = &mir.blocks[block as usize];
        let mut calls = start;
        for param in &mir.vregs[data.params.range()] {
            let facts = &mut self.facts[param.vreg()];
            facts.block = block;
            facts.calls_before = calls;
        }
        for inst in &mir.insts[data.insts.range()] {
            let is_call = inst.kind.is_call();
            let mut is_constrained =
                is_call || matches!(inst.kind, InstKind::Assembly(_) | InstKind::AssemblyGoto(_));
            let operands = &mir.operands[inst.operands.range()];
            for operand in operands {
                let value = operand.vreg().vreg();
                let is_use = operand.kind() == OperandKind::Use;
                if is_use {
                    self.note_use(value, block, [start, calls]);
                } else {
                    self.facts[value].block = block;
                    self.facts[value].calls_before = calls + u32::from(is_call);
                }
                match operand.constraint() {
                    OperandConstraint::Reg if is_use == (operand.pos() == OperandPos::Early) => {
                        continue;
                    }
                    OperandConstraint::FixedReg(register) => {
                        self.named |= Location::of(register).set();
                        if is_use {
                            self.wish(value, Wish::Register(Location::of(register)));
                        }
                    }
                    OperandConstraint::Reuse(input) => {
                        self.wish(operands[input].vreg().vreg(), Wish::As(value as u32));
                    }
                    _ => {}
                }
                is_constrained = true;
            }
            self.is_constrained.push(is_constrained);
            calls += u32::from(is_call);
        }
        if let &[successor] = &mir.links[data.successors.range()] {
            for (argument, param) in
                mir.vregs[data.jump_args.range()].iter().zip(mir.block_params(successor))
            {
                self.note_use(argument.vreg(), block, [start, calls]);
                self.wish(argument.vreg(), Wish::As(param.vreg() as u32));
            }
        }
        calls
    }

    /// `start` calls come before the block, and `calls` before the use.
    #[inline]
    fn note_use(&mut self, value: usize, block: u32, [start, calls]: [u32; 2]) {
        let facts = &mut self.facts[value];
        facts.is_used = true;
        if facts.block == block {
            facts.outlives_call |= calls > facts.calls_before;
            return;
        }
        facts.outlives_call |= calls > start;
        let previous = facts.last_remote_use;
        if self.remote_uses.get(previous as usize).is_none_or(|last| last.block != block) {
            facts.last_remote_use = self.remote_uses.len() as u32;
            self.remote_uses.push(RemoteUse { block, previous });
        }
    }

    /// A parameter's register comes first, since it may spare a move in a loop.
    fn wish(&mut self, value: usize, wish: Wish) {
        let old = &mut self.facts[value].wish;
        if matches!((*old, wish), (Wish::Any, _) | (Wish::Register(_), Wish::As(_))) {
            *old = wish;
        }
    }

    /// Finds the blocks that `value` is live into.
    fn follow(&mut self, mir: &Mir, value: u32) {
        let facts = &mut self.facts[value as usize];
        let mut next = self.found.len();
        let mut last_block = facts.block;
        let mut remote_use = facts.last_remote_use;
        while let Some(&RemoteUse { block, previous }) = self.remote_uses.get(remote_use as usize) {
            self.blocks[block as usize].mark = value + 1;
            self.found.push((block, value));
            remote_use = previous;
        }
        while let Some(&(block, _)) = self.found.get(next) {
            next += 1;
            self.blocks[block as usize].live_in.end += 1;
            for predecessor in mir.block_preds(Block(block)) {
                last_block = last_block.max(predecessor.0);
                let passed = &mut self.blocks[predecessor.index()];
                if predecessor.0 == facts.block {
                    facts.outlives_call |= passed.calls.end > facts.calls_before;
                    continue;
                }
                facts.outlives_call |= passed.calls.end > passed.calls.start;
                if passed.mark != value + 1 {
                    passed.mark = value + 1;
                    self.found.push((predecessor.0, value));
                }
            }
        }
        facts.last_block = Some(last_block);
    }

    /// Each block's span has only counted its values so far.
    fn group_by_block(&mut self) {
        let mut start = 0;
        for block in &mut self.blocks {
            let count = block.live_in.end;
            block.live_in = Span { start, end: start };
            start += count;
        }
        self.live_in.resize(self.found.len(), 0);
        for &(block, value) in &self.found {
            let end = &mut self.blocks[block as usize].live_in.end;
            self.live_in[*end as usize] = value;
            *end += 1;
        }
    }
}
