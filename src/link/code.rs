//! Links one function, which has no module of its own.

use alloc::collections::BTreeMap;
use alloc::format;
use alloc::vec::Vec;

use super::plan::{Plan, fitted};
use crate::emit::Code;
use crate::error::Result;
use crate::module::{Binding, Module, Symbol, SymbolId};

impl Code {
    /// How many bytes [`link`](Self::link) writes: the words, and room to reach the symbols from afar.
    pub fn linked_size(&self) -> usize {
        if !self.refers_to_symbols() {
            return 4 * self.words().len();
        }
        let (module, _) = self.as_module();
        Plan::new(&module, 1).map_or(4 * self.words().len(), |plan| plan.size())
    }

    /// Writes the code to the start of `buffer`, whose first byte will run at `address`, a multiple of
    /// [`alignment`](Self::alignment), and of 8 if it uses `la_global`. On an error the buffer is as it was.
    ///
    /// `resolve` is asked once for the address of each symbol. A call that cannot reach one goes through a stub
    /// that overwrites `$t3`, as a PLT entry does. Unwind rules are left out: for them, link a module.
    ///
    /// ```
    /// use loongasm::{emit::Assembler, isa::Cpu};
    ///
    /// let mut asm = Assembler::new(Cpu::GENERIC);
    /// asm.jump_near_address(0x1_2000_0100);
    /// let mut buffer = [0; 4];
    /// asm.finish()?.link(&mut buffer, 0x1_2000_0000, |_| None)?;
    /// assert_eq!(u32::from_le_bytes(buffer), 0x5001_0000); // b 256
    /// # Ok::<(), loongasm::Error>(())
    /// ```
    pub fn link(
        &self,
        buffer: &mut [u8],
        address: u64,
        mut resolve: impl FnMut(SymbolId) -> Option<u64>,
    ) -> Result<()> {
        if self.relocations().is_empty() {
            let buffer = fitted(buffer, address, 4 * self.words().len(), self.alignment())?;
            for (bytes, word) in buffer.as_chunks_mut().0.iter_mut().zip(self.words()) {
                *bytes = word.to_le_bytes();
            }
            return Ok(());
        }
        let (module, originals) = self.as_module();
        let mut resolve = |id: SymbolId, _: &str| resolve(originals[id.0 as usize]);
        Plan::new(&module, 1)?.link_by_id(buffer, address, &mut resolve).map(drop)
    }

    /// A module of this code alone, whose first symbols stand for the ones that are returned with it.
    fn as_module(&self) -> (Module, Vec<SymbolId>) {
        let mut module = Module::new();
        let mut originals = Vec::new();
        let mut copies = BTreeMap::new();
        for used in self.relocations().iter().filter(|used| !used.symbol.is_nameless()) {
            copies.entry(used.symbol).or_insert_with(|| {
                originals.push(used.symbol);
                let name = format!("the symbol of instruction {}", used.offset / 4);
                module.add_symbol(Symbol::undefined(name))
            });
        }
        let function = module.add_symbol(Symbol::undefined("code".into()));
        self.place_in(&mut module, function, Binding::Local, |symbol| copies[&symbol]);
        (module, originals)
    }
}
