//! The opcodes of Go's assembler.
//!
//! Go's mnemonics and the manual's do not pair off. Operands choose among the many instructions
//! that `MOVV` stands for, and `ADDV` and `ADDVU` are the same one. Each atomic has exactly one name.
//!
//! ```
//! use loongasm::isa::Opcode;
//! use loongasm::isa::go::As;
//!
//! assert_eq!("AMMINDBVU".parse(), Ok(As::AAMMINDBVU));
//! assert_eq!(As::AAMMINDBVU.opcode(), Some(Opcode::AMMIN_DB_DU));
//! assert_eq!(As::from_opcode(Opcode::LL_D), Some(As::ALLV));
//! assert!(As::AMOVV.opcodes().contains(&Opcode::LD_D));
//! assert!(As::AAMADDDBB.is_extension());
//! ```

use core::fmt;
use core::str::FromStr;

use super::{Opcode, UnknownName};

struct Entry {
    variant: As,
    name: &'static str,
    is_ours: bool,
    opcodes: &'static [Opcode],
}

include!(concat!(env!("OUT_DIR"), "/go.rs"));

impl As {
    /// Every mnemonic, in order.
    pub fn all() -> impl ExactSizeIterator<Item = Self> + Clone {
        ENTRIES.iter().map(|entry| entry.variant)
    }

    /// The name in assembly, which has no leading `A`.
    pub fn name(self) -> &'static str {
        ENTRIES[self as usize].name
    }

    /// Whether the name is ours, in Go's pattern, for an atomic that Go 1.26 cannot assemble.
    pub fn is_extension(self) -> bool {
        ENTRIES[self as usize].is_ours
    }

    /// The usual name of `opcode`, if it has one.
    pub fn from_opcode(opcode: Opcode) -> Option<Self> {
        Self::all_for(opcode).first().copied()
    }

    /// Every name of `opcode`, the usual one first.
    pub(crate) fn all_for(opcode: Opcode) -> &'static [Self] {
        BY_OPCODE[opcode.index()]
    }

    /// The instruction that it stands for, if that does not depend on the operands.
    pub fn opcode(self) -> Option<Opcode> {
        match self.opcodes() {
            [only] => Some(*only),
            _ => None,
        }
    }

    /// Every single instruction that it stands for with some operands.
    pub fn opcodes(self) -> &'static [Opcode] {
        ENTRIES[self as usize].opcodes
    }

    /// Looks up a name in either letter case.
    pub(crate) fn from_name(name: &[u8]) -> Option<Self> {
        let upper = name.iter().map(u8::to_ascii_uppercase);
        let index = BY_NAME.binary_search_by(|known| known.name().bytes().cmp(upper.clone()));
        index.ok().map(|index| BY_NAME[index])
    }
}

impl fmt::Display for As {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for As {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        Self::from_name(name.as_bytes()).ok_or(UnknownName::GO_MNEMONIC)
    }
}
