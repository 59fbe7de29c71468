//! Executable memory that many functions share.

mod block;
#[cfg(feature = "gdb")]
mod gdb;
mod memory;
mod patch;
mod perf;
#[cfg(feature = "sim")]
mod simulator;
mod space;

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::vec;
use core::ops::Range;
use core::ptr;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub use block::Block;

use super::host::{MappedTwice, UnwindTable};
use super::{Arguments, HostFunction, Value, module_of};
use crate::emit::Code;
use crate::error::{Result, error};
use crate::isa::Cpu;
use crate::link::memory::Buffer;
use crate::link::{Linked, Plan};
use crate::module::{Module, Owner, SymbolKind};
use memory::Memory;
use perf::PerfMap;
use space::Space;

/// So much code, and as much data after it, are within the 2 GiB that `pcalau12i` reaches.
const MAX_CAPACITY: usize = 1 << 29;

/// The greatest page size of Linux.
const MAX_PAGE: usize = 64 << 10;

/// Memory in which functions are added, patched and freed while other threads run them.
///
/// It is mapped twice, so no page is writable and executable at once. An error changes nothing.
///
/// ```
/// use loongasm::emit::Assembler;
/// use loongasm::isa::{Cpu, Gpr};
/// use loongasm::jit::Arena;
///
/// extern "C" fn double(value: u64) -> u64 {
///     2 * value
/// }
///
/// # #[cfg(not(feature = "sim"))] let arena = Arena::new(1 << 20)?;
/// # #[cfg(feature = "sim")]
/// let arena = Arena::new(1 << 20).or_else(|_| Arena::simulated(1 << 20, Cpu::LA464))?;
/// let mut asm = Assembler::new(arena.cpu());
/// let exit = asm.patchable(4, |asm| asm.ret());
/// let first = arena.add("first", &asm.finish()?)?;
///
/// let mut asm = Assembler::new(arena.cpu());
/// asm.jump_address(Gpr::T0, arena.host_function(double as extern "C" fn(_) -> _));
/// let second = arena.add("second", &asm.finish()?)?;
///
/// // SAFETY: Both blocks take a number and return one.
/// unsafe {
///     assert_eq!(arena.call::<u64>(first.address(), (21_u64,))?, 21);
///     arena.patch_jump(&first, exit, second.address())?;
///     assert_eq!(arena.call::<u64>(first.address(), (21_u64,))?, 42);
/// }
/// # Ok::<(), loongasm::Error>(())
/// ```
#[derive(Debug)]
pub struct Arena {
    /// It comes before the memory, and so is dropped first.
    state: Mutex<State>,
    memory: Memory,
    /// The addresses that can hold code.
    room: Range<u64>,
    cpu: Cpu,
    owner: Owner,
    perf_map: Option<PerfMap>,
    announces_to_gdb: bool,
}

#[derive(Debug)]
struct State {
    code: Space,
    data: Space,
    /// By the address of the block.
    registrations: BTreeMap<u64, Registrations>,
}

/// What others know of a block. Dropping it makes them forget.
#[derive(Debug)]
struct Registrations {
    _unwind_table: Option<UnwindTable>,
    #[cfg(feature = "gdb")]
    _announcement: Option<gdb::Announcement>,
}

impl Arena {
    /// An arena for `capacity` bytes of code and constants, at most 512 MiB, on this CPU. It has as many again for
    /// variables and unwind tables. Pages take memory only once they are used.
    ///
    /// Up to 128 MiB, a `b` reaches from anywhere in it to anywhere.
    pub fn new(capacity: usize) -> Result<Self> {
        let cpu = Cpu::host()?;
        Ok(Self::around(Memory::Native(MappedTwice::new(room_for(capacity)?)?), capacity, cpu))
    }

    /// An arena whose code the simulator runs, on any host. It needs the cargo feature `sim`.
    ///
    /// The code accesses this process's memory, runs on the threads that [`call`](Self::call) it, and calls the
    /// [host's functions](Self::host_function), all as native code does.
    #[cfg(feature = "sim")]
    pub fn simulated(capacity: usize, cpu: Cpu) -> Result<Self> {
        crate::error::require_la64(cpu, "the simulator")?;
        let simulator = simulator::Simulator::new(room_for(capacity)?, cpu)?;
        Ok(Self::around(Memory::Simulated(simulator), capacity, cpu))
    }

    fn around(memory: Memory, capacity: usize, cpu: Cpu) -> Self {
        let room_at = |start: u64| start..start + capacity as u64;
        let room = room_at(memory.start());
        let state = State {
            code: Space::new(room.clone()),
            data: Space::new(room_at(room.start + capacity.next_multiple_of(MAX_PAGE) as u64)),
            registrations: BTreeMap::new(),
        };
        Self {
            state: Mutex::new(state),
            memory,
            room,
            cpu,
            owner: Owner::default(),
            perf_map: None,
            announces_to_gdb: false,
        }
    }

    /// Lists the functions to come in `/tmp/perf-PID.map`, where `perf report` finds their names.
    pub fn write_perf_map(&mut self) -> Result<()> {
        self.perf_map = Some(PerfMap::open()?);
        Ok(())
    }

    /// Gives GDB the names, the unwind tables and any source lines of the functions to come. It needs the cargo
    /// feature `gdb`, and does nothing in a simulated arena.
    #[cfg(feature = "gdb")]
    pub fn announce_to_gdb(&mut self) {
        self.announces_to_gdb = self.memory.is_native();
    }

    /// The CPU that runs its code.
    pub fn cpu(&self) -> Cpu {
        self.cpu
    }

    /// How many bytes its blocks take, with their variables and unwind tables.
    pub fn used(&self) -> usize {
        let state = self.state();
        (state.code.used + state.data.used) as usize
    }

    /// The address at which its code calls a function of this program.
    pub fn host_function(&self, function: impl HostFunction) -> u64 {
        self.memory.host_function(function)
    }

    /// Adds a function that refers to no symbols. `name` is for perf and GDB. Any unwind rules are registered.
    ///
    /// If there is no room, or a near jump cannot reach, it fails with [`Limit`](crate::ErrorKind::Limit).
    pub fn add(&self, name: &str, code: &Code) -> Result<Block> {
        let needs_linker =
            !code.relocations().is_empty() || code.has_rules() || self.announces_to_gdb;
        let block = if needs_linker {
            let help = "use `call_address`, or `Code::define` and `Arena::add_module`";
            self.add_module(&module_of(name, code, help)?, |_| None)?
        } else {
            self.add_words(name, code)?
        };
        Ok(Block { sites: code.sites().collect(), linked: None, ..block })
    }

    fn add_words(&self, name: &str, code: &Code) -> Result<Block> {
        let size = size_of_val(code.words());
        self.fill_block([size, 0], code.alignment(), |block| {
            if let Some(map) = &self.perf_map {
                map.add(name, block.address(), size as u64)?;
            }
            let words = self.memory.writable(block.address()).cast::<u32>();
            // SAFETY: The block has room for the words, and nothing else uses it.
            unsafe { words.copy_from_nonoverlapping(code.words().as_ptr(), code.words().len()) };
            Ok(())
        })
    }

    /// Adds a module, as [`Plan::link`] does, and registers its unwind table. It has no sites to patch. For one
    /// that has constructors or destructors, use [`Executable`](super::Executable).
    pub fn add_module(
        &self,
        module: &Module,
        mut resolve: impl FnMut(&str) -> Option<u64>,
    ) -> Result<Block> {
        // The sizes do not depend on the distance, as long as that keeps every alignment.
        let trial = Plan::split(module, 2 * MAX_CAPACITY as u64)?;
        let sizes = [trial.constants().end, trial.variables().len()];
        self.fill_block(sizes, trial.alignment(), |block| {
            let plan = if block.data.is_empty() {
                trial
            } else {
                Plan::split(module, block.data.start - block.code.start)?
            };
            let [mut code, mut data] = sizes.map(|size| vec![0; size]);
            let base = block.address();
            let mut buffers = [
                Buffer { base, bytes: &mut code },
                Buffer { base: base + plan.variables().start as u64, bytes: &mut data },
            ];
            let linked = plan.link_into(&mut buffers, base, &mut |_, name| resolve(name))?;
            self.install(&plan, &buffers, &linked)?;
            block.linked = Some(Box::new(linked));
            Ok(())
        })
    }

    /// Copies a linked module to its place, and tells others of it.
    fn install(&self, plan: &Plan<'_>, buffers: &[Buffer<'_>; 2], linked: &Linked) -> Result<()> {
        if !linked.constructors().is_empty() || !linked.destructors().is_empty() {
            return Err(error!(Unsupported, "an arena runs no constructors or destructors")
                .with_help("use `Executable::load`"));
        }
        let [code, data] = buffers;
        if let Some(map) = &self.perf_map {
            for (index, symbol) in plan.layout.module.symbols.iter().enumerate() {
                if symbol.kind == SymbolKind::Function
                    && let Some(address) = plan.layout.address_of(index, code.base)
                {
                    map.add(&symbol.name, address, symbol.size)?;
                }
            }
        }
        let variables = ptr::with_exposed_provenance_mut::<u8>(data.base as usize);
        // SAFETY: The block has room for both, and nothing else uses it.
        unsafe {
            (self.memory.writable(code.base))
                .copy_from_nonoverlapping(code.bytes.as_ptr(), code.bytes.len());
            variables.copy_from_nonoverlapping(data.bytes.as_ptr(), data.bytes.len());
        }
        // In the simulator a panic passes through the simulator's own frames.
        let table = if self.memory.is_native() { linked.unwind_table() } else { None };
        if table.is_none() && !self.announces_to_gdb {
            return Ok(());
        }
        // GDB sets its breakpoints as it hears of the code, so that must be in place by now.
        let registrations = Registrations {
            #[cfg(feature = "gdb")]
            _announcement: self
                .announces_to_gdb
                .then(|| gdb::Announcement::new(plan, buffers))
                .transpose()?,
            // SAFETY: The table is in place, and this is dropped before its block is freed.
            _unwind_table: table.map(|address| unsafe { UnwindTable::register(address) }),
        };
        self.state().registrations.insert(code.base, registrations);
        Ok(())
    }

    /// Takes room for so many bytes of code and of data, and gives it back if `fill` fails. The lock is not held
    /// meanwhile, so a resolver may use the arena.
    fn fill_block(
        &self,
        sizes: [usize; 2],
        alignment: usize,
        fill: impl FnOnce(&mut Block) -> Result<()>,
    ) -> Result<Block> {
        self.memory.check_owner()?;
        // An unwind table is among the data.
        let may_be_unwound = sizes[1] != 0 && self.memory.is_native();
        let suits = |code| !may_be_unwound || UnwindTable::can_cover(code);
        let [code, data] =
            self.state().take(sizes.map(|size| size as u64), alignment as u64, suits)?;
        let mut block =
            Block { arena: self.owner, code, data, sites: Box::default(), linked: None };
        // What ran here before was dealt with when it was freed.
        let nothing = block.address()..block.address();
        match fill(&mut block).and_then(|()| self.memory.publish(nothing)) {
            Ok(()) => Ok(block),
            Err(error) => {
                self.state().give_back(block);
                Err(error)
            }
        }
    }

    /// Frees a block. Until its room is used again, it holds words that trap. After an error, it stays until
    /// its arena is dropped.
    ///
    /// # Safety
    ///
    /// No thread may be running the block, or come to it again by a call, a jump or a return.
    pub unsafe fn free(&self, block: Block) -> Result<()> {
        self.check_changeable(&block)?;
        let registrations = self.state().registrations.remove(&block.address());
        drop(registrations);
        // SAFETY: The bytes are the block's, and the caller vouches that nothing reads them.
        unsafe { self.memory.writable(block.address()).write_bytes(0, block.size()) };
        self.memory.publish(block.code.clone())?;
        self.state().give_back(block);
        Ok(())
    }

    /// Calls the function at `address` with a tuple of arguments. A panic in a function of the host passes through,
    /// if that is `extern "C-unwind"` and the code between has unwind rules.
    ///
    /// It fails if the address is not in the arena. A simulated call also fails on a trap, on an instruction that
    /// the CPU or the simulator lacks, and on a breach of the calling convention.
    ///
    /// # Safety
    ///
    /// The code must take these arguments, return an `R`, and be sound to run with them.
    pub unsafe fn call<R: Value>(&self, address: u64, arguments: impl Arguments) -> Result<R> {
        if !self.room.contains(&address) || !address.is_multiple_of(4) {
            return Err(error!(Operand, "the arena has no instruction at {address:#x}"));
        }
        // SAFETY: The caller vouches for it.
        Ok(unsafe { self.memory.call(address, &arguments.into_registers()) }?.value())
    }

    fn check_changeable(&self, block: &Block) -> Result<()> {
        if block.arena != self.owner {
            return Err(error!(Operand, "the block belongs to another arena"));
        }
        self.memory.check_owner()
    }

    fn state(&self) -> MutexGuard<'_, State> {
        // Nothing that runs under the lock can leave the state half changed.
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl State {
    fn take(
        &mut self,
        [code_size, data_size]: [u64; 2],
        alignment: u64,
        suits: impl Fn(Range<u64>) -> bool,
    ) -> Result<[Range<u64>; 2]> {
        let no_room = |space: &Space, size, what| {
            let hole = space.largest_hole();
            error!(
                Limit,
                "the arena has no room for {size} bytes of {what}: its largest hole has {hole}"
            )
        };
        let code = self.code.take_suitable(code_size, alignment, suits);
        let code = code.ok_or_else(|| no_room(&self.code, code_size, "code"))?;
        if data_size == 0 {
            return Ok([code, 0..0]);
        }
        let Some(data) = self.data.take(data_size, alignment) else {
            self.code.give_back(code);
            return Err(no_room(&self.data, data_size, "variables and unwind tables"));
        };
        Ok([code, data])
    }

    fn give_back(&mut self, block: Block) {
        self.code.give_back(block.code);
        self.data.give_back(block.data);
    }
}

/// The size of each half of the memory for an arena of this capacity.
fn room_for(capacity: usize) -> Result<usize> {
    if !(1..=MAX_CAPACITY).contains(&capacity) {
        return Err(error!(Limit, "an arena cannot have {capacity} bytes: it has up to 512 MiB"));
    }
    Ok(capacity.next_multiple_of(MAX_PAGE))
}
