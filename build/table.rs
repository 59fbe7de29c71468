//! The tables as data.

use std::ops::RangeInclusive;

pub struct Table {
    pub rows: Vec<Row>,
    pub go_names: Vec<GoName>,
}

/// One instruction.
pub struct Row {
    /// `file:line`, for messages.
    pub place: String,
    pub mnemonic: String,
    pub bits: u32,
    pub mask: u32,
    pub operands: Vec<Operand>,
    /// The smallest ISA that has it: `LA32R`, `LA32S` or `LA64`.
    pub isa: &'static str,
    /// Variants of `isa::Feature`.
    pub features: Vec<&'static str>,
    /// A variant of `isa::MemoryKind`, and the bytes accessed.
    pub memory: Option<(&'static str, u8)>,
    pub behaviour: Behaviour,
    pub go: Vec<String>,
}

/// The columns that say what an instruction does.
pub struct Behaviour {
    pub implicit: Option<Implicit>,
    pub operation: Option<Operation>,
    /// The result's type, and then the sources' types if they differ.
    pub types: Vec<DataType>,
    /// A variant of `isa::SourceLanes`.
    pub lanes: Option<&'static str>,
    pub condition: Option<Condition>,
    /// A variant of `isa::Transfer`.
    pub flow: Option<&'static str>,
    /// A variant of `isa::Addressing`.
    pub addressing: Option<&'static str>,
}

/// A register that no operand names.
#[derive(Clone, Copy)]
pub struct Implicit {
    pub register: &'static str,
    /// Its name in documentation.
    pub description: &'static str,
    pub read: bool,
    pub written: bool,
}

/// `group:name`, or a name alone.
pub struct Operation {
    pub group: Option<String>,
    pub name: String,
}

pub struct DataType {
    /// A variant of `isa::DataClass`.
    pub class: &'static str,
    pub bits: u8,
}

/// As `isa::Condition`.
#[derive(Default)]
pub struct Condition {
    pub less: bool,
    pub equal: bool,
    pub greater: bool,
    pub unordered: bool,
    pub signals: bool,
}

#[derive(Clone)]
pub struct Operand {
    pub field: Field,
    pub read: bool,
    pub written: bool,
}

#[derive(Clone)]
pub struct Field {
    /// The manual's name, then optionally `.` and whatever tells fields of one name apart.
    pub id: String,
    pub kind: FieldKind,
    /// Most significant first.
    pub spans: Vec<Span>,
    pub scale: i64,
    pub bias: i64,
    pub lowest_register: i64,
    pub is_label: bool,
    pub is_msb: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum FieldKind {
    /// Holds a variant of `isa::RegClass`, which is also the name of the register's type.
    Register(&'static str),
    Signed,
    Unsigned,
}

/// Adjacent bits of an instruction word.
#[derive(Clone, Copy)]
pub struct Span {
    pub lsb: u32,
    pub len: u32,
}

pub struct GoName {
    pub name: String,
    pub is_ours: bool,
}

/// The words `word` for which `word & mask == bits`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pattern {
    pub row: usize,
    pub bits: u32,
    pub mask: u32,
}

impl Table {
    /// Patterns that together match exactly the words of each row.
    pub fn patterns(&self) -> Vec<Pattern> {
        let mut patterns = Vec::new();
        for (index, row) in self.rows.iter().enumerate() {
            let whole = Pattern { row: index, bits: row.bits, mask: row.mask };
            match row.fields().find(|field| field.lowest_register > 0) {
                None => patterns.push(whole),
                Some(field) => patterns.extend(field.range().map(|number| Pattern {
                    bits: row.bits | (number as u32) << field.spans[0].lsb,
                    mask: row.mask | field.mask(),
                    ..whole
                })),
            }
        }
        patterns
    }
}

impl Row {
    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.operands.iter().map(|operand| &operand.field)
    }

    /// The name of the row's `Opcode` constant.
    pub fn constant(&self) -> String {
        self.mnemonic.replace('.', "_").to_uppercase()
    }

    /// The manual's form, such as `addi.d rd, rj, si12`.
    pub fn syntax(&self) -> String {
        let names: Vec<&str> = self.fields().map(Field::name).collect();
        format!("{} {}", self.mnemonic, names.join(", ")).trim_end().to_owned()
    }

    /// Whether this is an AM* instruction, whose `rd` must differ from `rj` and `rk`.
    pub fn is_am(&self) -> bool {
        matches!(self.memory, Some(("Rmw" | "RmwDb", _)))
    }
}

impl Field {
    pub fn name(&self) -> &str {
        self.id.split('.').next().unwrap_or_default()
    }

    pub fn mask(&self) -> u32 {
        self.spans.iter().fold(0, |mask, span| mask | span.mask())
    }

    /// The least and the greatest value, as written in assembly.
    pub fn range(&self) -> RangeInclusive<i64> {
        let count = 1_i64 << self.mask().count_ones();
        let (least, greatest) = match self.kind {
            FieldKind::Signed => (-count / 2, count / 2 - 1),
            FieldKind::Unsigned | FieldKind::Register(_) => (self.lowest_register, count - 1),
        };
        least * self.scale + self.bias..=greatest * self.scale + self.bias
    }
}

impl Span {
    /// Its bits, in their place in the word.
    pub fn mask(self) -> u32 {
        u32::MAX >> (32 - self.len) << self.lsb
    }
}

/// An ASCII name from the tables as the name of a variant.
pub fn capitalised(name: &str) -> String {
    name[..1].to_uppercase() + &name[1..]
}
