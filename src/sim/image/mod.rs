//! A program, loaded: its bytes at their addresses, and its names.

mod linked;
mod object;

use alloc::collections::BTreeMap;
use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;
use core::ops::Range;

use super::Fault;
use super::memory::{Memory, Protection, Region};
use crate::elf::read::{self, file::File};
use crate::error::{Result, error};
use crate::isa::Inst;
use crate::link::padding::Padding;
use crate::module::{Binding, Module, Symbol, corrupt};

const PAGE: u64 = 4096;

/// The loader places nothing from here up, unless it loads for a check.
pub(super) const IMAGE_END: u64 = 0x7000_0000_0000;

/// An address that is positive, as a user program's are, and that changes if it is cut short and extended again.
const HIGH_BASE: u64 = 0x65a5_5a5a_8000_0000;

/// How a file is loaded.
#[derive(Clone, Copy, Default)]
struct Placement {
    /// What is added to the usual addresses, if the file leaves them to the loader.
    base: u64,
    /// Whether an undefined thread-local variable gets an offset from `$tp`, beyond the file's own.
    has_foreign_thread_locals: bool,
}

impl Placement {
    /// The offset from `$tp` of an undefined thread-local variable, by its number in the symbol table.
    fn foreign_offset(self, number: usize) -> Option<u64> {
        // Each variable gets a page of the second GiB, which a 32-bit offset still reaches.
        const FIRST: u64 = 1 << 30;
        self.has_foreign_thread_locals.then_some(FIRST + number as u64 * PAGE % FIRST)
    }
}

/// A program, ready to run.
#[derive(Clone, Default)]
pub struct Image {
    pub(super) memory: Memory,
    pub(super) thread_locals: ThreadLocals,
    /// The sections or segments, in order of address.
    parts: Vec<Part>,
    symbols: BTreeMap<String, u64>,
    /// In order, and disjoint where their sizes are known.
    labels: Vec<Label>,
    /// The undefined symbols. Each has an unmapped page, from `undefined_start` on.
    undefined: Vec<String>,
    undefined_start: u64,
    /// The address of each indirect function's resolver, by the function's name.
    resolvers: BTreeMap<String, u64>,
    /// The offset from `$tp` of each thread-local variable, by its name.
    thread_offsets: BTreeMap<String, u64>,
    /// For a module, the address of each section that is loaded.
    sections: Vec<Option<u64>>,
}

/// What each thread's `$tp` points to a copy of.
#[derive(Clone, Default)]
pub(super) struct ThreadLocals {
    /// Where the first bytes are. The rest are zeros.
    pub(super) template: Range<u64>,
    pub(super) size: u64,
}

/// A section or a segment.
#[derive(Clone)]
struct Part {
    range: Range<u64>,
    /// The address that a listing gives its first byte.
    listed_at: u64,
    /// The bytes that a listing has, and linking has deleted.
    padding: Padding,
    is_code: bool,
    /// Its words, decoded once. `None` is a word that cannot be fetched.
    code: Vec<Option<Inst>>,
}

/// The instructions of one part.
#[derive(Clone, Copy, Default)]
pub(crate) struct Code<'a> {
    start: u64,
    insts: &'a [Option<Inst>],
}

impl Code<'_> {
    #[inline]
    fn get(self, pc: u64) -> Option<Inst> {
        // Below the start, the distance wraps around to more than any part has.
        let index = usize::try_from(pc.wrapping_sub(self.start) / 4).ok()?;
        if pc.is_multiple_of(4) { *self.insts.get(index)? } else { None }
    }
}

#[derive(Clone)]
struct Label {
    name: String,
    address: u64,
    /// Zero if unknown.
    size: u64,
    is_local: bool,
}

impl Label {
    /// `None` for a symbol without a name, and for an assembler's own label.
    fn new(symbol: &Symbol, address: u64, size: u64) -> Option<Self> {
        if symbol.name.is_empty() || symbol.name.starts_with(".L") {
            return None;
        }
        let is_local = symbol.binding == Binding::Local;
        Some(Self { name: symbol.name.clone(), address, size, is_local })
    }
}

/// An ELF file, read as far as it can be before it has an address.
enum Input<'a> {
    Object(Module),
    Linked(File<'a>),
}

impl<'a> Input<'a> {
    fn read(elf: &'a [u8]) -> Result<Self> {
        if read::is_archive(elf) {
            return Err(error!(Unsupported, "an archive cannot be loaded")
                .with_help("extract the member that you need, or link it"));
        }
        let file = File::parse(elf, read::LOONGARCH)?;
        if !file.has_section_headers() {
            return Err(error!(Unsupported, "the file has no section headers to find symbols by"));
        }
        if file.is_linked() {
            return Ok(Self::Linked(file));
        }
        Ok(Self::Object(read::module::loadable(&file)?))
    }

    fn load(&self, placement: Placement) -> Result<Image> {
        let image = match self {
            Self::Object(module) => object::load(module, placement)?,
            Self::Linked(file) => linked::load(file, placement)?,
        };
        Ok(image.decoded())
    }
}

impl Image {
    /// Where [`raw`](Self::raw) puts the first byte.
    pub const RAW_START: u64 = 0x1_0000;

    /// Loads a relocatable object, an executable or a shared library, and binds it to itself.
    ///
    /// An undefined symbol, or a relocation that cannot be applied, is a fault only once it is used.
    pub fn load(elf: &[u8]) -> Result<Self> {
        Input::read(elf)?.load(Placement::default())
    }

    /// Loads a module as [`load`](Self::load) would load its object file, at the same addresses.
    pub fn from_module(module: &Module) -> Result<Self> {
        Ok(object::load(module, Placement::default())?.decoded())
    }

    /// Loads a file at addresses that need all 64 bits, unless its relocations hold only short ones.
    /// The caller must answer reads of the thread-local variables that the file does not define.
    pub(crate) fn load_high(elf: &[u8]) -> Result<Self> {
        let input = Input::read(elf)?;
        let at = |base| input.load(Placement { base, has_foreign_thread_locals: true });
        let unrelocated_when_high = match at(HIGH_BASE) {
            Ok(high) if high.memory.unrelocated_count() == 0 => return Ok(high),
            Ok(high) => high.memory.unrelocated_count(),
            Err(_) => usize::MAX,
        };
        let low = at(0)?;
        if low.memory.unrelocated_count() < unrelocated_when_high {
            return Ok(low);
        }
        // Each image may take as much memory as the limit allows.
        drop(low);
        at(HIGH_BASE)
    }

    /// Bare machine code, at [`RAW_START`](Self::RAW_START).
    pub fn raw(code: &[u8]) -> Self {
        let mut image = Self::default();
        let range = Self::RAW_START..Self::RAW_START + code.len() as u64;
        let region = Region { range, bytes: code.into(), protection: Protection::ReadOnly };
        image.add(region, 0, true).expect("an empty image has room");
        image.decoded()
    }

    /// The address of a symbol. A global one wins over a local one, and an undefined one has an
    /// unmapped address of its own.
    pub fn symbol(&self, name: &str) -> Option<u64> {
        self.symbols.get(name).copied()
    }

    /// The names that are defined in code, in alphabetical order.
    pub fn functions(&self) -> impl Iterator<Item = &str> {
        let is_code = |address| self.part(address).is_some_and(|part| part.is_code);
        let functions = self.symbols.iter().filter(move |&(_, &address)| is_code(address));
        functions.map(|(name, _)| name.as_str())
    }

    /// The offset from `$tp` of a thread-local variable.
    pub(crate) fn thread_offset(&self, name: &str) -> Option<u64> {
        self.thread_offsets.get(name).copied()
    }

    /// The size of the symbol at `start`, if the file says.
    pub(crate) fn size_at(&self, start: u64) -> Option<u64> {
        let index = self.labels.binary_search_by_key(&start, |label| label.address).ok()?;
        Some(self.labels[index].size).filter(|&size| size != 0)
    }

    /// The bytes of the symbol at `start`. One without a size lasts until the next.
    pub(crate) fn extent(&self, start: u64) -> Range<u64> {
        let Some(part) = self.part(start) else { return start..start.saturating_add(PAGE) };
        let (earlier, later) =
            self.labels.split_at(self.labels.partition_point(|it| it.address <= start));
        match earlier.last() {
            Some(label) if start - label.address < label.size => {
                start..label.address.saturating_add(label.size)
            }
            _ => start..later.first().map_or(u64::MAX, |next| next.address).min(part.range.end),
        }
    }

    /// The undefined symbol whose page holds `address`.
    pub(crate) fn undefined_at(&self, address: u64) -> Option<&str> {
        let page = address.checked_sub(self.undefined_start)? / PAGE;
        self.undefined.get(usize::try_from(page).ok()?).map(String::as_str)
    }

    /// The address and the name of each undefined symbol, in order of address.
    pub(crate) fn undefined(&self) -> impl Iterator<Item = (u64, &str)> {
        let pages = (0..).map(|page| self.undefined_start + page * PAGE);
        pages.zip(self.undefined.iter().map(String::as_str))
    }

    /// The address of the resolver of an indirect function.
    pub(crate) fn resolver(&self, name: &str) -> Option<u64> {
        self.resolvers.get(name).copied()
    }

    /// The indirect function whose resolver is at `address`.
    pub(crate) fn resolved_by(&self, address: u64) -> Option<&str> {
        self.resolvers
            .iter()
            .find(|(_, resolver)| **resolver == address)
            .map(|(name, _)| name.as_str())
    }

    /// The writable variable that holds `address`. In a linked file, a label with no size may be followed
    /// by anything, such as the GOT.
    pub(crate) fn variable_at(&self, address: u64) -> Option<&str> {
        self.check_writable(address, 1).ok()?;
        let (name, offset) = self.holder(address)?;
        let is_sized = |label: &Label| label.address == address - offset && label.size > 0;
        (!self.sections.is_empty() || self.labels.iter().any(is_sized)).then_some(name)
    }

    /// The address of the section that has this number in the module.
    pub(crate) fn section(&self, number: usize) -> Option<u64> {
        *self.sections.get(number)?
    }

    /// The address of what the file has at this offset in such a section.
    pub(crate) fn address_in(&self, section: usize, offset: u64) -> Option<u64> {
        let start = self.section(section)?;
        Some(start.wrapping_add(self.part(start)?.padding.linked_offset(offset)))
    }

    /// The address and the instructions of each part that is code, in order of address.
    pub(crate) fn code(&self) -> impl Iterator<Item = (u64, &[Option<Inst>])> {
        self.parts.iter().filter(|part| part.is_code).map(|part| (part.range.start, &part.code[..]))
    }

    #[inline]
    pub(crate) fn fetch(&self, pc: u64) -> Result<Inst, Fault> {
        self.code_at(pc).get(pc).ok_or_else(|| self.fetch_fault(pc))
    }

    /// Like [`fetch`](Self::fetch), but it searches only if `pc` has left `code`, which it then replaces.
    #[inline(always)]
    pub(crate) fn fetch_near<'a>(&'a self, code: &mut Code<'a>, pc: u64) -> Result<Inst, Fault> {
        if let Some(inst) = code.get(pc) {
            return Ok(inst);
        }
        core::hint::cold_path();
        *code = self.code_at(pc);
        self.fetch(pc)
    }

    /// The instructions of the part that has `pc`. There may be none.
    #[inline]
    pub(crate) fn code_at(&self, pc: u64) -> Code<'_> {
        let Some(part) = self.part(pc) else { return Code::default() };
        Code { start: part.range.start, insts: &part.code }
    }

    #[cold]
    fn fetch_fault(&self, pc: u64) -> Fault {
        match self.read(pc, 4) {
            Err(fault) => fault,
            Ok(_) if !pc.is_multiple_of(4) => Fault::Misaligned(pc),
            Ok(word) if self.part(pc).is_some_and(|part| part.is_code) => {
                Fault::Undefined(word as u32)
            }
            Ok(_) => Fault::NotExecutable(pc),
        }
    }

    /// The initial contents of up to 16 bytes.
    pub(crate) fn read(&self, address: u64, bytes: usize) -> Result<u128, Fault> {
        self.memory.load(address, bytes)
    }

    /// Fills `buffer` with initial contents.
    pub(super) fn read_into(&self, address: u64, buffer: &mut [u8]) -> Result<(), Fault> {
        self.memory.read(address, buffer)
    }

    /// The C string at `address`, as far as it can be read and has at most `limit` bytes.
    pub(crate) fn read_string(&self, address: u64, limit: usize) -> String {
        let bytes = (address..u64::MAX).take(limit).map_while(|at| self.read(at, 1).ok());
        let bytes: Vec<u8> = bytes.map(|byte| byte as u8).take_while(|&byte| byte != 0).collect();
        String::from_utf8_lossy(&bytes).into()
    }

    pub(crate) fn check_writable(&self, address: u64, bytes: usize) -> Result<(), Fault> {
        self.memory.check_writable(address, bytes)
    }

    /// What a new thread has in up to 16 bytes at this offset from `$tp`, if they are of the file's own
    /// variables.
    pub(crate) fn read_thread_local(
        &self,
        offset: u64,
        bytes: usize,
    ) -> Option<Result<u128, Fault>> {
        let ThreadLocals { template, size } = &self.thread_locals;
        if offset >= *size {
            return None;
        }
        let mut value = [0; 16];
        let first = template.start.saturating_add(offset).min(template.end);
        let copied = self.memory.read_mapped(first..template.end, &mut value[..bytes]);
        Some(copied.and(Ok(u128::from_le_bytes(value))))
    }

    /// Whether `address` is among the file's bytes and its undefined symbols, or next to them.
    pub(crate) fn spans(&self, address: u64) -> bool {
        let start = self.parts.first().map_or(0, |part| part.range.start);
        let end = self.parts.last().map_or(0, |part| part.range.end).max(self.undefined_end());
        (start.saturating_sub(PAGE)..end.saturating_add(PAGE)).contains(&address)
    }

    /// The symbol that holds `address`, and the address as a listing of the file shows it.
    pub(crate) fn locate(&self, address: u64) -> (Option<&str>, u64) {
        let listed = self.part(address).map(|part| {
            part.listed_at.wrapping_add(part.padding.file_offset(address - part.range.start))
        });
        (self.holder(address).map(|(name, _)| name), listed.unwrap_or(address))
    }

    /// The symbol that holds `address`, and how far into it that is.
    pub(crate) fn holder(&self, address: u64) -> Option<(&str, u64)> {
        let label = self.labels[..self.labels.partition_point(|l| l.address <= address)].last()?;
        let offset = address - label.address;
        let is_within = label.address >= self.part(address)?.range.start
            && (label.size == 0 || offset < label.size);
        is_within.then_some((&label.name, offset))
    }

    #[inline]
    fn part(&self, address: u64) -> Option<&Part> {
        let index = self.parts.partition_point(|part| part.range.end <= address);
        self.parts.get(index).filter(|part| part.range.start <= address)
    }

    /// Adds a section or a segment, above all those so far.
    fn add(&mut self, region: Region, listed_at: u64, is_code: bool) -> Result<&mut Part> {
        let range = region.range.clone();
        let words = if is_code { region.bytes.len() / 4 } else { 0 };
        let is_above = self.parts.last().is_none_or(|last| last.range.end <= range.start);
        if !is_above || !self.memory.map(region) {
            return Err(corrupt("its segments overlap or are out of order"));
        }
        let code = alloc::vec![None; words];
        Ok(self.parts.push_mut(Part {
            range,
            listed_at,
            padding: Padding::default(),
            is_code,
            code,
        }))
    }

    /// The address after the page of the last undefined symbol.
    fn undefined_end(&self) -> u64 {
        self.undefined_start + self.undefined.len() as u64 * PAGE
    }

    /// The address that stands for an undefined symbol.
    fn import(&mut self, name: &str) -> u64 {
        if let Some(address) = self.symbol(name) {
            return address;
        }
        let address = self.undefined_end();
        self.undefined.push(name.into());
        self.symbols.insert(name.into(), address);
        address
    }

    /// Records the defined symbols. An undefined one that was imported before keeps its name.
    fn name(&mut self, mut labels: Vec<Label>) {
        // Of several symbols with one name the first stays, so the global ones go first.
        labels.sort_by_key(|label| label.is_local);
        for label in &labels {
            self.symbols.entry(label.name.clone()).or_insert(label.address);
        }
        // A label within a function does not end it, and of several at one place the plainest stays.
        labels.sort_by_key(|label| {
            (label.address, label.size == 0, label.is_local, label.name.len())
        });
        labels.dedup_by(|label, kept| label.address - kept.address < kept.size.max(1));
        self.labels = labels;
    }

    /// Decodes the code, once its bytes are final.
    fn decoded(mut self) -> Self {
        for part in &mut self.parts {
            for (inst, address) in part.code.iter_mut().zip(part.range.clone().step_by(4)) {
                *inst =
                    self.memory.load(address, 4).ok().and_then(|word| Inst::decode(word as u32));
            }
        }
        self
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image").field("symbols", &self.symbols).finish_non_exhaustive()
    }
}
