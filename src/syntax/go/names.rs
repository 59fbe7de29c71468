//! The symbols and labels of one file.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use hashbrown::HashMap;

use crate::error::{Result, error};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct NameId(u32);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Scope {
    /// `name(SB)` or `path∕package·name(SB)`
    Global,
    /// `·name(SB)`. An ELF object is in no package, so this is just `name` there.
    Package,
    /// `name<>(SB)`
    File,
    /// A floating-point constant, which the assembler names itself.
    Literal,
    /// A label in a function.
    Label,
}

#[derive(Default)]
pub(super) struct Names {
    entries: Vec<(String, Scope)>,
    ids: HashMap<(String, Scope), NameId>,
}

impl NameId {
    pub(super) fn index(self) -> usize {
        self.0 as usize
    }
}

impl Names {
    pub(super) fn intern(&mut self, name: String, scope: Scope) -> NameId {
        *self.ids.entry((name, scope)).or_insert_with_key(|key| {
            self.entries.push(key.clone());
            NameId(self.entries.len() as u32 - 1)
        })
    }

    /// The symbol that is spelled so in the source.
    pub(super) fn symbol(&mut self, spelling: &str, is_static: bool) -> Result<NameId> {
        let (name, scope) = match spelling.strip_prefix('·') {
            _ if is_static => (spelling, Scope::File),
            Some("") => return Err(error!(Syntax, "expected a name after `·`")),
            Some(name) => (name, Scope::Package),
            None => (spelling, Scope::Global),
        };
        let name = name.replace('·', ".").replace('∕', "/");
        // Both `·name` and `name` are `name` in the object, so a file may have only one of them.
        let rival = if scope == Scope::Package { Scope::Global } else { Scope::Package };
        if scope != Scope::File && self.has(&name, rival) {
            return Err(error!(Symbol, "`·{name}` and `{name}` would be one symbol in ELF")
                .with_help(format!("name the package, as in `main·{name}`")));
        }
        Ok(self.intern(name, scope))
    }

    fn has(&self, name: &str, scope: Scope) -> bool {
        self.ids.contains_key(&(name.into(), scope))
    }

    pub(super) fn name(&self, id: NameId) -> &str {
        &self.entries[id.index()].0
    }

    /// Whether other objects cannot see it.
    pub(super) fn is_local(&self, id: NameId) -> bool {
        !matches!(self.entries[id.index()].1, Scope::Global | Scope::Package)
    }

    /// The name in an object file, where a static cannot share that of a global.
    pub(super) fn linker_name(&self, id: NameId) -> String {
        let name = self.name(id);
        let is_taken = || self.has(name, Scope::Global) || self.has(name, Scope::Package);
        match self.entries[id.index()].1 {
            Scope::File if is_taken() || name.starts_with('.') => format!("static${name}"),
            _ => name.into(),
        }
    }
}
