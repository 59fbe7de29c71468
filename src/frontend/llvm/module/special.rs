//! The variables named `@llvm.…`: lists of constructors, of destructors, and of globals to keep.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use hashbrown::HashSet;

use crate::error::Result;
use crate::frontend::llvm::lexer::Token;
use crate::frontend::llvm::tokens::Tokens;
use crate::ir::module::{Body, Variable};
use crate::ir::{Global, Module};
use crate::module::Binding;

// An entry of a list of constructors or destructors is `{ i32 priority, ptr function, ptr key }`.
const ENTRY_SIZE: u64 = 24;
const FUNCTION_OFFSET: u64 = 8;
const KEY_OFFSET: u64 = 16;
const DEFAULT_PRIORITY: u32 = 65535;

#[derive(Default)]
pub(super) struct SpecialVariables {
    /// Each entry that has a key, and that key.
    keyed_entries: Vec<(Global, Global)>,
}

impl SpecialVariables {
    pub(super) fn honour(
        &mut self,
        tokens: &Tokens<'_>,
        module: &mut Module,
        name: Token<'_>,
        list: &Variable,
    ) -> Result<()> {
        match name.text {
            b"llvm.global_ctors" => self.define_entries(module, "init_array", list),
            b"llvm.global_dtors" => self.define_entries(module, "fini_array", list),
            b"llvm.used" => {
                for &(_, used, _) in &list.pointers {
                    module.data_mut(used).is_retained = true;
                }
                Ok(())
            }
            b"llvm.compiler.used" | b"llvm.global.annotations" => Ok(()),
            _ => Err(tokens.unsupported(name, "this special global is")),
        }
    }

    /// Makes a variable of each entry's function, in a section that the linker sorts by priority.
    fn define_entries(&mut self, module: &mut Module, array: &str, list: &Variable) -> Result<()> {
        for &(offset, function, addend) in &list.pointers {
            if offset % ENTRY_SIZE != FUNCTION_OFFSET {
                continue;
            }
            let start = offset - FUNCTION_OFFSET;
            let priority =
                u32::from_le_bytes(core::array::from_fn(|byte| list.bytes[start as usize + byte]));
            let section = match priority {
                DEFAULT_PRIORITY => format!(".{array}"),
                _ => format!(".{array}.{priority:05}"),
            };
            let pointer = Variable {
                size: 8,
                bytes: [0; 8].into(),
                pointers: [(0, function, addend)].into(),
                ..Variable::default()
            };
            let entry = module.global(&format!(".L{array}.{}", start / ENTRY_SIZE));
            module.define(entry, Binding::Local, Body::Variable(Box::new(pointer)))?;
            module.data_mut(entry).section = Some(section.into());
            module.data_mut(entry).align = 8;
            if let Ok(index) =
                list.pointers.binary_search_by_key(&(start + KEY_OFFSET), |&(at, ..)| at)
            {
                let (_, key, _) = list.pointers[index];
                self.keyed_entries.push((entry, key));
            }
        }
        Ok(())
    }

    /// A constructor or destructor with a key runs only if this object's copy of that global is the one
    /// that is linked.
    pub(super) fn apply_keys(&self, module: &mut Module) {
        let mut dropped = HashSet::new();
        for &(entry, key) in &self.keyed_entries {
            let key = module.resolved(key).map_or(key, |(target, _)| target);
            if module.data(key).is_defined() {
                module.data_mut(entry).comdat = module.data(key).comdat;
            } else {
                dropped.insert(entry);
            }
        }
        if !dropped.is_empty() {
            module.definitions.retain(|global| !dropped.contains(global));
        }
    }
}
