//! The directives that introduce sections and symbols.

use alloc::format;
use alloc::string::String;

use super::quote::quoted;
use crate::module::section::SectionKind;
use crate::module::symbol::Visibility;
use crate::module::{Binding, Module, SectionFlags, SectionId, Symbol, SymbolKind};

pub(crate) fn section_directive(module: &Module, id: SectionId) -> String {
    let section = &module.sections[id.0 as usize];
    let letters = SectionFlags::LETTERS.into_iter().filter(|&(flag, _)| section.flags.has(flag));
    let flags: String = letters.map(|(_, letter)| char::from(letter)).collect();
    let kind = SectionKind::NAMES.into_iter().find(|&(kind, _)| kind == section.kind);
    let kind = kind.map_or(format!("{:#x}", section.kind.0), |(_, name)| name.into());
    let mut line = format!("\t.section {}, \"{flags}\", @{kind}", quoted(&section.name));
    if section.flags.has(SectionFlags::MERGE) {
        line += &format!(", {}", section.entry_size);
    }
    if let Some(link) = section.link {
        line += &format!(", {}", link_label(link));
    }
    if let Some(group) = section.group.map(|group| module.groups[group]) {
        let signature = quoted(&module.symbols[group.signature.0 as usize].name);
        line += &format!(", {signature}{}", if group.is_comdat { ", comdat" } else { "" });
    }
    line
}

/// The label by which a section names the one that it is kept with.
pub(super) fn link_label(section: SectionId) -> String {
    format!(".Lsection.{}", section.0)
}

/// The lines that give a symbol its binding and its visibility.
pub(super) fn attributes(symbol: &Symbol, is_defined: bool) -> String {
    let binding = match symbol.binding {
        Binding::Global | Binding::Unique if is_defined => Some("globl"),
        Binding::Weak => Some("weak"),
        _ => None,
    };
    let visibility = match symbol.visibility {
        Visibility::Default => None,
        Visibility::Internal => Some("internal"),
        Visibility::Hidden => Some("hidden"),
        Visibility::Protected => Some("protected"),
    };
    let line = |directive| format!("\t.{directive} {}\n", quoted(&symbol.name));
    binding.into_iter().chain(visibility).map(line).collect()
}

/// The lines that give a symbol that is about to be defined its attributes and its type.
pub(crate) fn declaration(symbol: &Symbol) -> String {
    let kind = match (symbol.kind, symbol.binding) {
        (SymbolKind::Unknown, _) => return attributes(symbol, true),
        (SymbolKind::Function, _) => "function",
        (SymbolKind::Indirect, _) => "gnu_indirect_function",
        (_, Binding::Unique) => "gnu_unique_object",
        _ => "object",
    };
    format!("{}\t.type {}, @{kind}\n", attributes(symbol, true), quoted(&symbol.name))
}
