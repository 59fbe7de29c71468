//! Machine IR: instructions on virtual registers, in the form that regalloc2 reads.
//!
//! An atomic sequence is a single instruction here and is expanded only after allocation, so that no
//! spill can land between an `ll` and its `sc`.

use alloc::vec::Vec;

use regalloc2::{Block, Inst, InstRange, Operand, OperandKind, PRegSet, VReg};

use super::abi;
use crate::error::Error;
use crate::ir::Span;
use crate::ir::debug::LocationId;
use crate::isa::{self, Gpr, Opcode, Reg};
use crate::lower::Lowering;
use crate::module::SymbolId;

/// One operand of a machine instruction.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Arg {
    /// The register that is allocated to this one of the instruction's regalloc2 operands.
    Allocated(u8),
    Fixed(Reg),
    Imm(i32),
    Absent,
}

/// Holds the address of an indirect callee. No epilogue restores it, and no argument is passed in it.
pub(super) const CALL_TARGET: Gpr = Gpr::T8;

/// A value that is made from no register, and so can be rematerialized wherever it is needed.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Remat {
    Constant(i64),
    /// The address of a symbol that is near, plus an addend.
    Near(SymbolId, i32),
    /// The page of such an address.
    Page(SymbolId, i32),
    /// The address of any symbol, from the global offset table.
    Far(SymbolId),
    /// The address at this offset among the slots.
    Slot(i32),
    /// The offset of a thread-local variable from `$tp`, as a constant or from the global offset table.
    LocalExec(SymbolId),
    InitialExec(SymbolId),
    /// What `__tls_get_addr` takes to find a thread-local variable.
    GeneralDynamic(SymbolId),
}

/// What a machine instruction does. Each span is of `Mir::presets`.
#[derive(Clone, Copy, Debug)]
pub(super) enum InstKind {
    /// Emits nothing, and defines its operands: the parameters that arrive in registers, or a vector that
    /// may be anything.
    Define,
    Op(Opcode, [Arg; 4]),
    Make(Remat),
    /// A load or store of the first register, where the second has the address's `Remat::Page`.
    InPage(Opcode, [Arg; 2], SymbolId, i32),
    /// A load or store of the register at a place in the frame, or `addi.d` for that place's address.
    Frame(Opcode, Arg, Area, i32),
    /// Holds an index into `Mir::atomics`.
    Atomic(u32),
    Call(Callee, Span),
    /// A call that may return twice. Holds the number of its snapshot of the spills.
    CallTwice(Callee, Span, u32),
    /// A call that goes on at the first successor, or with an exception at the second. Holds the index of
    /// the handler.
    Invoke(Callee, Span, u32),
    /// Holds an index into `Mir::assemblies`.
    Assembly(u32),
    /// The same, but it goes on at the first successor, unless it jumps to another.
    AssemblyGoto(u32),
    /// Lowers `$sp` by the first operand, touching the stack at this interval. It has three scratch registers.
    Probe(u32),
    Trap,
    Jump,
    /// Goes to the first successor if the branch is taken, and else to the second.
    Branch(Opcode, [Arg; 2]),
    /// Goes to the successor whose address is its operand.
    JumpThrough,
    /// A return, or a tail call.
    Leave(Option<Callee>, Span),
    Unreachable,
    /// Follows a call that does not return.
    NoReturn,
}

impl InstKind {
    /// Whether it overwrites the registers that the calling convention lets a callee overwrite.
    #[inline]
    pub(super) fn is_call(&self) -> bool {
        matches!(
            self,
            Self::Call(..) | Self::CallTwice(..) | Self::Invoke(..) | Self::Op(Opcode::SYSCALL, _)
        )
    }
}

/// The parts of a frame that selection can refer to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Area {
    Incoming,
    /// Offsets are from its end.
    Saved,
    Slots,
    /// What was last allocated at run time.
    Allocated,
    Outgoing,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Callee {
    Neighbour(SymbolId),
    Symbol(SymbolId),
    Indirect,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct AtomicInst {
    pub(super) lowering: Lowering,
    pub(super) address: Arg,
    pub(super) value: [Arg; 2],
    pub(super) expected: [Arg; 2],
    pub(super) result: [Arg; 2],
    /// The operands from this one on are scratch registers.
    pub(super) first_scratch: u8,
}

/// A statement of inline assembly.
#[derive(Clone, Debug)]
pub(super) struct AssemblyInst {
    /// An index into `Function::assemblies`.
    pub(super) source: u32,
    /// The line of the IR's text.
    pub(super) line: u32,
    /// The register of each input and of each output, with the class by which the template names it.
    pub(super) inputs: Vec<(Arg, isa::RegClass)>,
    pub(super) outputs: Vec<(Arg, isa::RegClass)>,
    pub(super) clobbers: PRegSet,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct MirInst {
    pub(super) kind: InstKind,
    pub(super) operands: Span,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct MirBlock {
    pub(super) insts: Span,
    /// Spans of `Mir::vregs`. Only a jump passes arguments.
    pub(super) params: Span,
    pub(super) jump_args: Span,
    /// Spans of `Mir::links`.
    pub(super) successors: Span,
    pub(super) predecessors: Span,
}

#[derive(Debug, Default)]
pub(super) struct Mir {
    pub(super) insts: Vec<MirInst>,
    pub(super) operands: Vec<Operand>,
    pub(super) blocks: Vec<MirBlock>,
    pub(super) vregs: Vec<VReg>,
    pub(super) links: Vec<Block>,
    pub(super) atomics: Vec<AtomicInst>,
    pub(super) assemblies: Vec<AssemblyInst>,
    /// Each place in the user's source, with the first instruction that is from there.
    pub(super) locations: Vec<(u32, LocationId)>,
    /// The size of the largest vector, or 0. Each move and spill of a float takes as much along.
    pub(super) vector_bytes: u32,
    /// The registers that calls and returns set for themselves, after the allocator's moves.
    pub(super) presets: Vec<(Gpr, Remat)>,
    /// The symbol of each jump table, and its span of `table_entries`.
    pub(super) tables: Vec<(SymbolId, Span)>,
    pub(super) table_entries: Vec<Block>,
    pub(super) vreg_count: usize,
    pub(super) needs: FrameNeeds,
    pub(super) warnings: Vec<Error>,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct FrameNeeds {
    /// The size of `Area::Incoming`.
    pub(super) incoming: i64,
    /// The size of `Area::Slots`.
    pub(super) slots: i64,
    /// The size of `Area::Outgoing`.
    pub(super) outgoing: i64,
    /// How many argument registers are stored, as the first variadic arguments.
    pub(super) variadic: u8,
    /// How many calls may return twice. Each has its own copy of the spills.
    pub(super) snapshots: u32,
    pub(super) saves_return_address: bool,
    /// Whether it saves every register that a callee must preserve, even one that it leaves alone.
    pub(super) saves_registers: bool,
    /// What assembly overwrites, besides its outputs.
    pub(super) clobbered: PRegSet,
    pub(super) frame_pointer: bool,
    /// Whether the source uses `$fp` for itself, so that it is neither allocated nor set.
    pub(super) overwrites_fp: bool,
    /// Whether `$fp` must keep the caller's value, unless it is the frame pointer.
    pub(super) reserves_fp: bool,
    /// Whether `$sp` moves after the prologue.
    pub(super) is_dynamic: bool,
}

impl FrameNeeds {
    /// Whether `$fp` may hold no value.
    pub(super) fn withholds_fp(&self) -> bool {
        self.frame_pointer || self.reserves_fp
    }
}

impl Mir {
    pub(super) fn clear(&mut self) {
        self.insts.clear();
        self.operands.clear();
        self.blocks.clear();
        self.vregs.clear();
        self.links.clear();
        self.atomics.clear();
        self.assemblies.clear();
        self.locations.clear();
        self.vector_bytes = 0;
        self.presets.clear();
        self.tables.clear();
        self.table_entries.clear();
        self.warnings.clear();
        self.vreg_count = 0;
        self.needs = FrameNeeds::default();
    }

    /// Adds an operand to the instruction that is pushed next.
    pub(super) fn operand(&mut self, operand: Operand) -> Arg {
        let index = self.next_operand();
        self.operands.push(operand);
        Arg::Allocated(index)
    }

    pub(super) fn next_operand(&self) -> u8 {
        (self.operands.len() - self.insts.last().map_or(0, |last| last.operands.end as usize)) as u8
    }

    pub(super) fn push(&mut self, kind: InstKind) {
        let start = self.insts.last().map_or(0, |last| last.operands.end);
        self.insts
            .push(MirInst { kind, operands: Span { start, end: self.operands.len() as u32 } });
    }

    /// What an instruction overwrites. Its outputs may be among that.
    pub(super) fn clobbers(&self, kind: &InstKind) -> PRegSet {
        match *kind {
            InstKind::Call(..) | InstKind::CallTwice(..) | InstKind::Invoke(..) => {
                if self.vector_bytes == 0 {
                    abi::CALLER_SAVED
                } else {
                    abi::CALLER_SAVED_WITH_VECTORS
                }
            }
            // Linux returns in `$a0`, and does not preserve the temporaries.
            InstKind::Op(Opcode::SYSCALL, _) => abi::CALLER_SAVED_GPRS,
            InstKind::Assembly(index) | InstKind::AssemblyGoto(index) => {
                self.assemblies[index as usize].clobbers
            }
            _ => PRegSet::empty(),
        }
    }

    /// Fills in the predecessors in rising order, once every block has its successors.
    pub(super) fn link_predecessors(&mut self) {
        let edge_count = self.links.len();
        // Counts the predecessors of each block, gives it an empty span with room for them, and fills that.
        let mut next = self.links.len() as u32;
        for index in 0..edge_count {
            self.blocks[self.links[index].index()].predecessors.end += 1;
        }
        for block in &mut self.blocks {
            let count = block.predecessors.end;
            block.predecessors = Span { start: next, end: next };
            next += count;
        }
        self.links.resize(2 * edge_count, Block::invalid());
        for from in 0..self.blocks.len() {
            for index in self.blocks[from].successors.range() {
                let list = &mut self.blocks[self.links[index].index()].predecessors;
                self.links[list.end as usize] = Block::new(from);
                list.end += 1;
            }
        }
    }
}

impl regalloc2::Function for Mir {
    fn num_insts(&self) -> usize {
        self.insts.len()
    }

    fn num_blocks(&self) -> usize {
        self.blocks.len()
    }

    fn entry_block(&self) -> Block {
        Block::new(0)
    }

    fn block_insns(&self, block: Block) -> InstRange {
        let insts = self.blocks[block.index()].insts.range();
        InstRange::new(Inst::new(insts.start), Inst::new(insts.end))
    }

    fn block_succs(&self, block: Block) -> &[Block] {
        &self.links[self.blocks[block.index()].successors.range()]
    }

    fn block_preds(&self, block: Block) -> &[Block] {
        &self.links[self.blocks[block.index()].predecessors.range()]
    }

    fn block_params(&self, block: Block) -> &[VReg] {
        &self.vregs[self.blocks[block.index()].params.range()]
    }

    fn is_ret(&self, inst: Inst) -> bool {
        matches!(
            self.insts[inst.index()].kind,
            InstKind::Leave(..) | InstKind::Unreachable | InstKind::NoReturn
        )
    }

    fn is_branch(&self, inst: Inst) -> bool {
        matches!(
            self.insts[inst.index()].kind,
            InstKind::Jump
                | InstKind::Branch(..)
                | InstKind::JumpThrough
                | InstKind::Invoke(..)
                | InstKind::AssemblyGoto(_)
        )
    }

    fn branch_blockparams(&self, block: Block, _: Inst, _: usize) -> &[VReg] {
        &self.vregs[self.blocks[block.index()].jump_args.range()]
    }

    fn inst_operands(&self, inst: Inst) -> &[Operand] {
        &self.operands[self.insts[inst.index()].operands.range()]
    }

    fn inst_clobbers(&self, inst: Inst) -> PRegSet {
        let mut clobbers = self.clobbers(&self.insts[inst.index()].kind);
        for operand in self.inst_operands(inst) {
            if operand.kind() == OperandKind::Def
                && let regalloc2::OperandConstraint::FixedReg(result) = operand.constraint()
            {
                clobbers.remove(result);
            }
        }
        clobbers
    }

    fn num_vregs(&self) -> usize {
        self.vreg_count
    }

    fn spillslot_size(&self, class: regalloc2::RegClass) -> usize {
        if class == regalloc2::RegClass::Float {
            (self.vector_bytes as usize / 8).max(1)
        } else {
            1
        }
    }
}
