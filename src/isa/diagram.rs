//! Pictures of an opcode: its form in assembly, and its bit fields.

use core::fmt;

use super::field::Span;
use super::{Field, Inst, Opcode};

impl Opcode {
    /// The manual's form of the instruction, such as `addi.d rd, rj, si12`.
    pub fn syntax(self) -> impl fmt::Display {
        Syntax(self)
    }

    /// A drawing of the word's bit fields, several lines long.
    pub fn diagram(self) -> impl fmt::Display {
        Diagram { opcode: self, word: None }
    }

    /// A drawing of `actual` under any `expected`, with a mark under each of the bits `marked`.
    pub(crate) fn comparison(
        self,
        expected: Option<u32>,
        actual: u32,
        marked: u32,
    ) -> impl fmt::Display {
        let diagram = Diagram { opcode: self, word: None };
        fmt::from_fn(move |f| {
            diagram.bit_numbers(f)?;
            f.write_str("\n")?;
            diagram.line(f, DIGITS, "|", |_| None)?;
            if expected.is_some() {
                diagram.line(f, DIGITS, "| expected", |_| expected)?;
            }
            diagram.line(f, DIGITS, "| actual", |_| Some(actual))?;
            diagram.line(f, [' ', '^'], "|", |_| Some(marked))
        })
    }
}

impl Inst {
    /// A drawing of the word's bit fields and their contents, several lines long.
    pub fn diagram(self) -> impl fmt::Display {
        Diagram { opcode: self.opcode(), word: Some(self.word()) }
    }
}

const DIGITS: [char; 2] = ['0', '1'];

struct Syntax(Opcode);

impl fmt::Display for Syntax {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.mnemonic())?;
        let mut fields = self.0.fields().iter().enumerate();
        fields.try_for_each(|(index, field)| {
            write!(f, "{} {}", if index == 0 { "" } else { "," }, field.name)
        })
    }
}

struct Diagram {
    opcode: Opcode,
    word: Option<u32>,
}

/// One box of the drawing: part of a field, or a run of fixed bits.
#[derive(Clone, Copy)]
struct Cell {
    span: Span,
    field: Option<&'static Field>,
}

impl Cell {
    fn name(self) -> (&'static str, &'static str) {
        match self.field {
            None => ("", ""),
            Some(field) if field.high.len == 0 => (field.name, ""),
            Some(field) => (field.name, if field.high == self.span { " hi" } else { " lo" }),
        }
    }

    fn width(self) -> usize {
        let (name, part) = self.name();
        usize::from(self.span.len).max(name.len() + part.len()).max(3) + 2
    }
}

impl Diagram {
    /// The cells, from bit 31 down.
    fn cells(&self) -> impl Iterator<Item = Cell> {
        let cell_below = |end: u8| {
            let spans = self
                .opcode
                .fields()
                .iter()
                .flat_map(|field| [(field, field.low), (field, field.high)]);
            let mut spans = spans.filter(|(_, span)| span.len > 0 && span.lsb + span.len == end);
            if let Some((field, span)) = spans.next() {
                return Cell { span, field: Some(field) };
            }
            // No field ends here, so the cell is the run of fixed bits below `end`.
            let len = (self.opcode.row().mask << (32 - end)).leading_ones() as u8;
            Cell { span: Span { lsb: end - len, len }, field: None }
        };
        core::iter::successors(Some(cell_below(32)), move |cell| {
            (cell.span.lsb > 0).then(|| cell_below(cell.span.lsb))
        })
    }

    fn border(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cells().try_for_each(|cell| write!(f, "+{:-<1$}", "", cell.width()))?;
        f.write_str("+")
    }

    fn bit_numbers(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.cells().try_for_each(|cell| match cell.span {
            Span { lsb, len: 1 } => write!(f, " {lsb:^0$}", cell.width()),
            Span { lsb, len } => write!(f, " {:<2}{lsb:>1$}", lsb + len - 1, cell.width() - 2),
        })
    }

    /// One line of boxes, each with its bits of the word that `bits_of` gives, or else its name.
    fn line(
        &self,
        f: &mut fmt::Formatter<'_>,
        digits: [char; 2],
        end: &str,
        bits_of: impl Fn(Cell) -> Option<u32>,
    ) -> fmt::Result {
        for cell in self.cells() {
            let (name, part) = cell.name();
            let word = bits_of(cell);
            let len = if word.is_some() { cell.span.len.into() } else { name.len() + part.len() };
            let spare = cell.width() - len;
            write!(f, "|{:1$}", "", spare / 2)?;
            match word {
                Some(word) => (0..cell.span.len).rev().try_for_each(|bit| {
                    write!(f, "{}", digits[(word >> (cell.span.lsb + bit)) as usize & 1])
                })?,
                None => write!(f, "{name}{part}")?,
            }
            write!(f, "{:1$}", "", spare.div_ceil(2))?;
        }
        writeln!(f, "{end}")
    }
}

impl fmt::Display for Diagram {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.bit_numbers(f)?;
        f.write_str("\n")?;
        self.border(f)?;
        f.write_str("\n")?;
        if self.word.is_some() {
            self.line(f, DIGITS, "|", |_| self.word)?;
            self.line(f, DIGITS, "|", |_| None)?;
        } else {
            self.line(f, DIGITS, "|", |cell| {
                cell.field.is_none().then_some(self.opcode.row().bits)
            })?;
        }
        self.border(f)
    }
}
