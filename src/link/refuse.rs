//! Refuses, by name, what only a real linker or the C library could make work.

use crate::error::{Result, error};
use crate::module::section::is_in_family;
use crate::module::{
    Abi, Module, Place, RelocKind, Relocation, Section, SectionFlags, Symbol, SymbolId, SymbolKind,
};

/// Other ways to have code run at the start or the end. Loading them would silently skip that code.
const NEVER_RUN: [&str; 5] = [".preinit_array", ".ctors", ".dtors", ".init", ".fini"];

pub(super) fn unsupported(module: &Module) -> Result<()> {
    if module.abi != Abi::Lp64d {
        return Err(error!(Unsupported, "only LP64D code is linked, not {:?}", module.abi));
    }
    module.symbols.iter().filter(|symbol| symbol.place != Place::Undefined).try_for_each(symbol)?;
    for loaded in module.sections.iter().filter(|section| section.flags.is_loaded()) {
        section(loaded)?;
        loaded.relocations.iter().try_for_each(|entry| relocation(module, entry))?;
    }
    Ok(())
}

fn symbol(symbol: &Symbol) -> Result<()> {
    let what = match symbol.kind {
        SymbolKind::ThreadLocal => "thread-local variable",
        SymbolKind::Indirect => "indirect function (ifunc)",
        _ => return Ok(()),
    };
    Err(error!(Unsupported, "cannot load the {what} `{}`", symbol.name))
}

fn section(section: &Section) -> Result<()> {
    let reason = if section.flags.has(SectionFlags::TLS) {
        "it is thread-local"
    } else if section.flags.has(SectionFlags::WRITE | SectionFlags::EXECUTE) {
        "it is both writable and executable"
    } else if NEVER_RUN.iter().any(|stem| is_in_family(&section.name, stem)) {
        "only `.init_array` and `.fini_array` are run"
    } else {
        return Ok(());
    };
    Err(error!(Unsupported, "cannot load the section `{}`: {reason}", section.name))
}

fn relocation(module: &Module, relocation: &Relocation) -> Result<()> {
    let Relocation { kind, symbol: id, addend, .. } = *relocation;
    let mut name = "*ABS*";
    if id != SymbolId::NONE {
        let target = module.checked_symbol(id)?;
        symbol(target)?;
        name = &target.name;
    }
    if kind != RelocKind::NONE && !kind.is_applicable() {
        return Err(error!(Unsupported, "cannot apply {kind}, which refers to `{name}`"));
    }
    if addend != 0 && kind.uses_got() {
        return Err(error!(Unsupported, "cannot apply {kind} to `{name}` with an addend")
            .with_help("load the symbol's address, and then add to it"));
    }
    Ok(())
}
