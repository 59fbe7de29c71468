//! Relocations, as the LoongArch ELF psABI defines them.

use core::fmt;

use super::SymbolId;
use crate::isa::Opcode;

/// A place that the linker fills in from a symbol's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub(crate) offset: u64,
    pub(crate) kind: RelocKind,
    pub(crate) symbol: SymbolId,
    pub(crate) addend: i64,
}

impl Relocation {
    /// The place, in bytes from the start of the code or section.
    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// How the place is filled in.
    pub fn kind(&self) -> RelocKind {
        self.kind
    }

    /// The symbol that it refers to.
    pub fn symbol(&self) -> SymbolId {
        self.symbol
    }

    /// What is added to the symbol's address.
    pub fn addend(&self) -> i64 {
        self.addend
    }
}

/// A relocation type. The constants have the psABI's names, less `R_LARCH_`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct RelocKind(pub(crate) u8);

/// What a relocation type applies to.
#[derive(Clone, Copy, PartialEq)]
enum Relocated {
    /// The last operand of an instruction, which must have one of these names.
    Field(&'static [&'static str]),
    /// One of these instructions, which is only marked, not changed.
    Marker(&'static [Opcode]),
    Data,
}

const OFFS16: Relocated = Relocated::Field(&["offs16"]);
const OFFS21: Relocated = Relocated::Field(&["offs21"]);
const OFFS26: Relocated = Relocated::Field(&["offs26"]);
const IMM20: Relocated = Relocated::Field(&["si20"]);
const IMM12: Relocated = Relocated::Field(&["si12", "ui12"]);
const DATA: Relocated = Relocated::Data;

macro_rules! reloc_kinds {
    ($($constant:ident $number:literal $name:literal $relocated:expr $(, $operator:literal)?;)*) => {
        impl RelocKind {
            $(
                #[doc = concat!("`R_LARCH_", $name, "`" $(, ", written `%", $operator, "(symbol)`")?, ".")]
                pub const $constant: Self = Self($number);
            )*

            /// Every type that assembly can ask for.
            pub fn all() -> impl Iterator<Item = Self> + Clone {
                [$(Self::$constant),*].into_iter()
            }

            /// The name, less `R_LARCH_`; what it applies to; and the `%` operator, which may be empty.
            fn facts(self) -> (&'static str, Relocated, &'static str) {
                match self.0 {
                    $($number => ($name, $relocated, concat!("" $(, $operator)?)),)*
                    // An object file may have any type.
                    _ => ("<unknown>", DATA, ""),
                }
            }
        }
    };
}

reloc_kinds! {
    NONE 0 "NONE" DATA;
    ABS32 1 "32" DATA;
    ABS64 2 "64" DATA;
    TLS_DTPREL32 8 "TLS_DTPREL32" DATA;
    TLS_DTPREL64 9 "TLS_DTPREL64" DATA;
    IRELATIVE 12 "IRELATIVE" DATA;
    ADD8 47 "ADD8" DATA;
    ADD16 48 "ADD16" DATA;
    ADD24 49 "ADD24" DATA;
    ADD32 50 "ADD32" DATA;
    ADD64 51 "ADD64" DATA;
    SUB8 52 "SUB8" DATA;
    SUB16 53 "SUB16" DATA;
    SUB24 54 "SUB24" DATA;
    SUB32 55 "SUB32" DATA;
    SUB64 56 "SUB64" DATA;
    B16 64 "B16" OFFS16, "b16";
    B21 65 "B21" OFFS21, "b21";
    B26 66 "B26" OFFS26, "b26";
    ABS_HI20 67 "ABS_HI20" IMM20, "abs_hi20";
    ABS_LO12 68 "ABS_LO12" IMM12, "abs_lo12";
    ABS64_LO20 69 "ABS64_LO20" IMM20, "abs64_lo20";
    ABS64_HI12 70 "ABS64_HI12" IMM12, "abs64_hi12";
    PCALA_HI20 71 "PCALA_HI20" IMM20, "pc_hi20";
    PCALA_LO12 72 "PCALA_LO12" IMM12, "pc_lo12";
    PCALA64_LO20 73 "PCALA64_LO20" IMM20, "pc64_lo20";
    PCALA64_HI12 74 "PCALA64_HI12" IMM12, "pc64_hi12";
    GOT_PC_HI20 75 "GOT_PC_HI20" IMM20, "got_pc_hi20";
    GOT_PC_LO12 76 "GOT_PC_LO12" IMM12, "got_pc_lo12";
    GOT64_PC_LO20 77 "GOT64_PC_LO20" IMM20, "got64_pc_lo20";
    GOT64_PC_HI12 78 "GOT64_PC_HI12" IMM12, "got64_pc_hi12";
    GOT_HI20 79 "GOT_HI20" IMM20, "got_hi20";
    GOT_LO12 80 "GOT_LO12" IMM12, "got_lo12";
    GOT64_LO20 81 "GOT64_LO20" IMM20, "got64_lo20";
    GOT64_HI12 82 "GOT64_HI12" IMM12, "got64_hi12";
    TLS_LE_HI20 83 "TLS_LE_HI20" IMM20, "le_hi20";
    TLS_LE_LO12 84 "TLS_LE_LO12" IMM12, "le_lo12";
    TLS_LE64_LO20 85 "TLS_LE64_LO20" IMM20, "le64_lo20";
    TLS_LE64_HI12 86 "TLS_LE64_HI12" IMM12, "le64_hi12";
    TLS_IE_PC_HI20 87 "TLS_IE_PC_HI20" IMM20, "ie_pc_hi20";
    TLS_IE_PC_LO12 88 "TLS_IE_PC_LO12" IMM12, "ie_pc_lo12";
    TLS_IE64_PC_LO20 89 "TLS_IE64_PC_LO20" IMM20, "ie64_pc_lo20";
    TLS_IE64_PC_HI12 90 "TLS_IE64_PC_HI12" IMM12, "ie64_pc_hi12";
    TLS_IE_HI20 91 "TLS_IE_HI20" IMM20, "ie_hi20";
    TLS_IE_LO12 92 "TLS_IE_LO12" IMM12, "ie_lo12";
    TLS_IE64_LO20 93 "TLS_IE64_LO20" IMM20, "ie64_lo20";
    TLS_IE64_HI12 94 "TLS_IE64_HI12" IMM12, "ie64_hi12";
    TLS_LD_PC_HI20 95 "TLS_LD_PC_HI20" IMM20, "ld_pc_hi20";
    TLS_LD_HI20 96 "TLS_LD_HI20" IMM20, "ld_hi20";
    TLS_GD_PC_HI20 97 "TLS_GD_PC_HI20" IMM20, "gd_pc_hi20";
    TLS_GD_HI20 98 "TLS_GD_HI20" IMM20, "gd_hi20";
    PCREL32 99 "32_PCREL" DATA;
    PCREL20_S2 103 "PCREL20_S2" IMM20, "pcrel_20";
    ADD6 105 "ADD6" DATA;
    SUB6 106 "SUB6" DATA;
    ADD_ULEB128 107 "ADD_ULEB128" DATA;
    SUB_ULEB128 108 "SUB_ULEB128" DATA;
    PCREL64 109 "64_PCREL" DATA;
    CALL36 110 "CALL36" IMM20, "call36";
    TLS_DESC_PC_HI20 111 "TLS_DESC_PC_HI20" IMM20, "desc_pc_hi20";
    TLS_DESC_PC_LO12 112 "TLS_DESC_PC_LO12" IMM12, "desc_pc_lo12";
    TLS_DESC64_PC_LO20 113 "TLS_DESC64_PC_LO20" IMM20, "desc64_pc_lo20";
    TLS_DESC64_PC_HI12 114 "TLS_DESC64_PC_HI12" IMM12, "desc64_pc_hi12";
    TLS_DESC_HI20 115 "TLS_DESC_HI20" IMM20, "desc_hi20";
    TLS_DESC_LO12 116 "TLS_DESC_LO12" IMM12, "desc_lo12";
    TLS_DESC64_LO20 117 "TLS_DESC64_LO20" IMM20, "desc64_lo20";
    TLS_DESC64_HI12 118 "TLS_DESC64_HI12" IMM12, "desc64_hi12";
    TLS_DESC_LD 119 "TLS_DESC_LD" Relocated::Marker(&[Opcode::LD_D, Opcode::LD_W]), "desc_ld";
    TLS_DESC_CALL 120 "TLS_DESC_CALL" Relocated::Marker(&[Opcode::JIRL]), "desc_call";
    TLS_LE_HI20_R 121 "TLS_LE_HI20_R" IMM20, "le_hi20_r";
    TLS_LE_ADD_R 122 "TLS_LE_ADD_R" Relocated::Marker(&[Opcode::ADD_D, Opcode::ADD_W]), "le_add_r";
    TLS_LE_LO12_R 123 "TLS_LE_LO12_R" IMM12, "le_lo12_r";
    TLS_LD_PCREL20_S2 124 "TLS_LD_PCREL20_S2" IMM20, "ld_pcrel_20";
    TLS_GD_PCREL20_S2 125 "TLS_GD_PCREL20_S2" IMM20, "gd_pcrel_20";
    TLS_DESC_PCREL20_S2 126 "TLS_DESC_PCREL20_S2" IMM20, "desc_pcrel_20";
    CALL30 127 "CALL30" IMM20, "call30";
    PCADD_HI20 128 "PCADD_HI20" IMM20, "pcadd_hi20";
    PCADD_LO12 129 "PCADD_LO12" IMM12, "pcadd_lo12";
    GOT_PCADD_HI20 130 "GOT_PCADD_HI20" IMM20, "got_pcadd_hi20";
    GOT_PCADD_LO12 131 "GOT_PCADD_LO12" IMM12, "got_pcadd_lo12";
    TLS_IE_PCADD_HI20 132 "TLS_IE_PCADD_HI20" IMM20, "ie_pcadd_hi20";
    TLS_IE_PCADD_LO12 133 "TLS_IE_PCADD_LO12" IMM12, "ie_pcadd_lo12";
    TLS_LD_PCADD_HI20 134 "TLS_LD_PCADD_HI20" IMM20, "ld_pcadd_hi20";
    TLS_LD_PCADD_LO12 135 "TLS_LD_PCADD_LO12" IMM12, "ld_pcadd_lo12";
    TLS_GD_PCADD_HI20 136 "TLS_GD_PCADD_HI20" IMM20, "gd_pcadd_hi20";
    TLS_GD_PCADD_LO12 137 "TLS_GD_PCADD_LO12" IMM12, "gd_pcadd_lo12";
    TLS_DESC_PCADD_HI20 138 "TLS_DESC_PCADD_HI20" IMM20, "desc_pcadd_hi20";
    TLS_DESC_PCADD_LO12 139 "TLS_DESC_PCADD_LO12" IMM12, "desc_pcadd_lo12";
}

impl RelocKind {
    /// `R_LARCH_ALIGN`, which marks `nop`s that a linker must trim. We read it, and never write it.
    pub(crate) const ALIGN: Self = Self(102);

    /// The type's number in an ELF file.
    pub fn number(self) -> u32 {
        self.0.into()
    }

    /// The `%` operator that asks for it in GNU assembly, without the `%`.
    pub fn operator(self) -> Option<&'static str> {
        Some(self.facts().2).filter(|operator| !operator.is_empty())
    }

    /// The name, less `R_LARCH_`.
    pub(crate) fn short_name(self) -> &'static str {
        self.facts().0
    }

    /// Whether the linker can apply it to an instruction with this opcode.
    pub(crate) fn fits(self, opcode: Opcode) -> bool {
        match self.facts().1 {
            // Linkers know to scale this one for `jirl`.
            _ if self == Self::PCALA_LO12 && opcode == Opcode::JIRL => true,
            _ if self == Self::CALL36 => opcode == Opcode::PCADDU18I,
            _ if self == Self::CALL30 => opcode == Opcode::PCADDU12I,
            Relocated::Field(names) => {
                opcode.fields().last().is_some_and(|field| names.contains(&field.name()))
            }
            Relocated::Marker(marked) => marked.contains(&opcode),
            Relocated::Data => false,
        }
    }
}

impl fmt::Display for RelocKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "R_LARCH_{}", self.facts().0)
    }
}

impl fmt::Debug for RelocKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
