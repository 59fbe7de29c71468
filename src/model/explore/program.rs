//! An object, loaded: all that stays the same from one execution to the next.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use super::builtin::Builtin;
use crate::elf::read::{self, file::File};
use crate::error::{Result, error};
use crate::model::code::{Code, Outside};
use crate::module::Module;
use crate::module::section::SectionKind;
use crate::sim::Image;
use crate::sim::lines::{self, Lines};

pub(super) struct Program {
    pub(super) image: Image,
    pub(super) code: Code,
    /// What the first thread calls in turn: the constructors, and then `main`.
    pub(super) entries: Vec<u64>,
    lines: Lines,
    /// By the address that stands for each, in order.
    builtins: Vec<(u64, Builtin)>,
}

impl Program {
    pub(super) fn load(object: &[u8]) -> Result<Self> {
        let module = module_of(object)?;
        let image = Image::from_module(&module)?;
        let is_function = image.functions().any(|name| name == "main");
        let main = if is_function { image.symbol("main") } else { None };
        let main = main.ok_or_else(|| {
            error!(Symbol, "there is no `main`")
                .with_help("write one that starts the threads, and checks the result")
        })?;
        let builtin = |(address, name)| Some((address, Builtin::named(name)?));
        let builtins: Vec<_> = image.undefined().filter_map(builtin).collect();
        let code = Code::new(image.code(), |address| match find(&builtins, address) {
            Some(builtin) => builtin.outside(),
            None => Outside::default(),
        });
        let mut entries = constructors(&module, &image)?;
        entries.push(main);
        Ok(Self { lines: Lines::of_object(&module, &image), image, code, entries, builtins })
    }

    /// `queue.c:12`.
    pub(super) fn line_at(&self, pc: u64) -> Option<String> {
        let (path, line) = self.lines.at(pc)?;
        Some(format!("{}:{line}", path.rsplit('/').next().unwrap_or_default()))
    }

    pub(super) fn builtin_at(&self, address: u64) -> Option<Builtin> {
        find(&self.builtins, address)
    }
}

fn find(builtins: &[(u64, Builtin)], address: u64) -> Option<Builtin> {
    let index = builtins.binary_search_by_key(&address, |&(address, _)| address).ok()?;
    Some(builtins[index].1)
}

fn module_of(object: &[u8]) -> Result<Module> {
    let help = "give it one object, which `ld -r` can make of several";
    if read::is_archive(object) {
        return Err(error!(Unsupported, "an archive cannot be explored").with_help(help));
    }
    let file = File::parse(object, read::LOONGARCH)?;
    if file.is_linked() {
        return Err(error!(Unsupported, "a linked file cannot be explored").with_help(help));
    }
    lines::module_with_lines(&file)
}

/// The functions that run before `main`, in order.
fn constructors(module: &Module, image: &Image) -> Result<Vec<u64>> {
    let mut tables = Vec::new();
    for (number, section) in module.sections.iter().enumerate() {
        let priority = match section.kind {
            SectionKind::PREINIT_ARRAY => 0,
            SectionKind::INIT_ARRAY => section
                .name
                .rsplit('.')
                .next()
                .and_then(|digits| digits.parse().ok())
                .unwrap_or(u32::MAX),
            _ => continue,
        };
        tables.extend(image.section(number).map(|start| (priority, start, section.size())));
    }
    tables.sort_unstable();
    let entries = tables.into_iter().flat_map(|(_, start, size)| (start..start + size).step_by(8));
    let read = |entry| image.read(entry, 8).map(|address| address as u64);
    let addresses: Result<_, _> = entries.map(read).collect();
    addresses.map_err(|fault| error!(Unsupported, "the table of constructors {fault}"))
}
