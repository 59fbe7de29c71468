//! Loads a module, linked with itself alone.
//!
//! Each part has pages of its own, so that nothing runs into its neighbour. An undefined symbol is an
//! unmapped page, and a relocation that cannot be applied makes its bytes unreadable. Either is a fault
//! only for code that uses it.

use alloc::borrow::Cow;
use alloc::vec::Vec;

use super::{IMAGE_END, Image, Label, PAGE, Placement, ThreadLocals};
use crate::error::{Error, ErrorKind, Result, error};
use crate::link::layout::{Class, Contents, Part, Spacing};
use crate::link::patch::Patch;
use crate::link::{self, Import, Layout};
use crate::module::section::SectionKind;
use crate::module::{
    Module, Place, Section, SectionFlags, SectionId, Symbol, SymbolId, SymbolKind,
};
use crate::sim::memory::{Memory, Protection, Region};
use crate::sim::runtime::TLS_DESCRIPTOR;

struct Loader<'a> {
    layout: &'a Layout<'a>,
    placement: Placement,
    image: Image,
}

pub(super) fn load(module: &Module, placement: Placement) -> Result<Image> {
    // The layout counts from address 0, so its offsets are addresses.
    let addresses = placement.base + Image::RAW_START..placement.base + IMAGE_END;
    let mut layout = Layout::new(module, addresses, Spacing::Pages(PAGE));
    let mut image = Image::default();
    place_parts(&mut layout, &mut image).map_err(|error| match error.kind() {
        ErrorKind::Limit => {
            error!(Limit, "the file's sections do not fit the simulator's address space")
        }
        _ => error,
    })?;
    let mut loader = Loader { layout: &layout, placement, image };
    link::link(&layout, 0, &mut loader)?;
    loader.image.name(labels(&layout));
    for symbol in module.symbols.iter().filter(|symbol| symbol.kind == SymbolKind::Indirect) {
        if let Place::Section { section, offset } = symbol.place
            && let Some((start, padding)) = layout.section(section)
        {
            loader
                .image
                .resolvers
                .insert(symbol.name.clone(), start.wrapping_add(padding.linked_offset(offset)));
        }
    }
    for (index, symbol) in module.symbols.iter().enumerate() {
        if symbol.kind == SymbolKind::ThreadLocal {
            let own = if symbol.is_imported() { None } else { layout.address_of(index, 0) };
            let offset = own.map(|address| address.wrapping_sub(layout.thread_locals.start));
            let offset = offset.or(placement.foreign_offset(index + 1));
            loader.image.thread_offsets.extend(offset.map(|offset| (symbol.name.clone(), offset)));
        }
    }
    let start = |number: usize| Some(layout.section(SectionId(number as u32))?.0);
    loader.image.sections = (0..module.sections.len()).map(start).collect();
    Ok(loader.image)
}

/// Also tells `image` where its undefined symbols and its thread-local variables are.
fn place_parts(layout: &mut Layout<'_>, image: &mut Image) -> Result<()> {
    let module = layout.module;
    layout.place_sections(|class, _| class == Class::Code)?;

    // One more page stands for the function of the TLS descriptors.
    let imports = module.symbols.iter().filter(|symbol| symbol.is_imported()).count() + 1;
    image.undefined_start = layout.reserve(imports as u64 * PAGE, PAGE)?;

    // With an entry for each symbol of the symbol table, every symbol is resolved even if it is not used,
    // and a module gets the same addresses as its object file.
    let symbols = [SymbolId::NONE].into_iter().chain(module.symbol_table_order());
    layout.place_got(symbols.collect(), 4)?;

    // Zeros come last, since they may be too many to reach across.
    let is_shared = |class| matches!(class, Class::Constants | Class::Variables | Class::Zeros);
    let is_zeros = |section: &Section| section.kind == SectionKind::NO_BITS;
    layout.place_sections(|class, section| is_shared(class) && !is_zeros(section))?;
    let template = layout.place_thread_locals()?;
    let size = layout.thread_locals.end - layout.thread_locals.start;
    image.thread_locals = ThreadLocals { template, size };
    layout.place_sections(|class, section| is_shared(class) && is_zeros(section))?;
    layout.place_commons()
}

/// The symbols that name a place in the image.
fn labels(layout: &Layout<'_>) -> Vec<Label> {
    let mut labels = Vec::new();
    for (index, symbol) in layout.module.symbols.iter().enumerate() {
        if !symbol.is_imported()
            && !matches!(symbol.place, Place::Absolute(_))
            && let Some(address) = layout.address_of(index, 0)
        {
            labels.extend(Label::new(symbol, address, layout.size_of(index)));
        }
    }
    labels
}

impl link::Loader for Loader<'_> {
    fn memory(&mut self) -> &mut impl link::memory::Memory {
        &mut self.image.memory
    }

    fn load(&mut self, part: &Part, bytes: Cow<'_, [u8]>) -> Result<()> {
        // Data keeps its spare bytes, since an atomic on its last byte accesses the whole word around it.
        let mut region = Region {
            range: part.room.clone(),
            bytes: bytes.into_owned(),
            protection: Protection::ReadOnly,
        };
        let Contents::Section(id) = part.contents else {
            if matches!(part.contents, Contents::Common) {
                region.protection = Protection::Writable;
            }
            self.image.add(region, 0, false)?;
            return Ok(());
        };
        let section = &self.layout.module.sections[id.0 as usize];
        let (start, padding) = self.layout.section(id).expect("a part's section is placed");
        let is_code = section.flags.has(SectionFlags::EXECUTE);
        if is_code {
            region.range.end = start + padding.linked_offset(section.size());
        } else if section.flags.has(SectionFlags::WRITE) {
            region.protection = Protection::Writable;
        }
        self.image.add(region, 0, is_code)?.padding = padding.clone();
        Ok(())
    }

    fn import(&mut self, id: SymbolId, symbol: &Symbol) -> Option<Import> {
        if symbol.kind == SymbolKind::ThreadLocal {
            // A file's symbol table has a null symbol before the module's first.
            return self.placement.foreign_offset(id.0 as usize + 1).map(Import::TpOffset);
        }
        Some(Import::Address(self.image.import(&symbol.name)))
    }

    fn descriptor_function(&mut self) -> Option<u64> {
        Some(self.image.import(TLS_DESCRIPTOR))
    }

    fn leave(&mut self, patch: Patch, _: impl FnOnce() -> Error) -> Result<()> {
        self.image.memory.leave_unrelocated(patch.place, 4, patch.kind.number());
        Ok(())
    }
}

impl link::memory::Memory for Memory {
    fn get(&self, address: u64, bytes: usize) -> Option<u64> {
        self.load(address, bytes).ok().map(|value| value as u64)
    }

    fn set(&mut self, address: u64, bytes: &[u8]) -> Option<()> {
        self.write(address, bytes).ok()
    }
}
