//! Finds the code on a line of whatever someone has pasted.
//!
//! A line is read whole or refused whole, so that no address or mnemonic can pass for code.

use loongasm::isa::Inst;
use loongasm::syntax::Syntax;

use super::fields::Field;
use super::piece::{Piece, Refusal};
use super::row::{self, Order, Row};
use super::{WORD_FORM, parse_word};

/// How the lines start that tools print around their code.
const HEADINGS: [&str; 12] = [
    "Disassembly of section ",
    "Contents of section ",
    "Hex dump of section ",
    "NOTE: This section has relocations",
    "In archive ",
    "Dump of assembler code ",
    "End of assembler dump",
    "Address range ",
    "(gdb)",
    "(lldb)",
    "section .",
    "TEXT ",
];

/// The directives in llvm-mc's output that make no code.
const INERT_DIRECTIVES: [&str; 8] =
    [".text", ".section", ".globl", ".type", ".size", ".file", ".p2align", ".cfi_"];

/// What the lines so far say about those to come.
pub struct Reader {
    /// Whether `--bytes` is given.
    has_bytes: bool,
    /// Whether a C array of bytes is open.
    is_in_array: bool,
    /// The order that the last row of a dump had.
    order: Option<Order>,
    /// The length of the address of the last row, if its dump ends in a line with only an address.
    address_len: Option<usize>,
    has_warned_of_log: bool,
}

impl Reader {
    pub fn new(has_bytes: bool) -> Self {
        Self {
            has_bytes,
            is_in_array: false,
            order: None,
            address_len: None,
            has_warned_of_log: false,
        }
    }

    pub fn read(&mut self, line: &str) -> Result<Vec<Piece>, Refusal> {
        let line = Field::line(line);
        let text = line.trimmed();
        if self.address_len.is_some() && text.text == "*" {
            let warning = "the dump leaves out rows that repeat the last; `-v` prints them";
            return Ok(vec![Piece::Warning(warning, text.span())]);
        }
        if text.text == "..." {
            let warning = "the listing leaves out words here; objdump's `-z` prints its zeros";
            return Ok(vec![Piece::Warning(warning, text.span())]);
        }
        if self.address_len.take() == Some(text.text.len()) && text.digits().is_some() {
            return Ok(vec![Piece::Heading]);
        }
        let row = Row::parse(line);
        if let Some(row) = &row
            && let Some((groups, orders)) = row.as_dump()
        {
            self.note_address(row);
            return self.dump(row, &groups, &orders);
        }
        if let Some(pieces) = self.list(line) {
            return Ok(pieces);
        }
        if let Some(row) = &row {
            if row.is_remark() {
                return Ok(vec![Piece::Heading]);
            }
            if let Some(outcome) = row.read(self.has_bytes) {
                self.note_address(row);
                return outcome;
            }
        }
        if let Some(encoding) = line.past("# encoding: ") {
            return llvm_encoding(encoding);
        }
        let pieces = (self.kernel_log(text))
            .or_else(|| self.source_code(text))
            .or_else(|| string(text))
            .or_else(|| unaddressed_listing(text))
            .or_else(|| is_heading(text.text).then(|| vec![Piece::Heading]));
        pieces.ok_or_else(|| self.refusal(line))
    }

    /// Remembers a bare address, since `od` and `hexdump` end with a line that has only one like it.
    fn note_address(&mut self, row: &Row<'_>) {
        if !row.is_marked && !row.address.has_prefix() {
            self.address_len = Some(row.address.text.len());
        }
    }

    /// Reads a row whose column of text fits each of `orders`.
    fn dump(
        &mut self,
        row: &Row<'_>,
        groups: &[Field<'_>],
        orders: &[Order],
    ) -> Result<Vec<Piece>, Refusal> {
        let asked = self.has_bytes.then_some(Order::Memory);
        let order = match *orders {
            [only] => Some(only),
            _ => row.usual_order(groups).or(self.order).or(asked),
        };
        let order = order.ok_or_else(|| Refusal::unknown_order(groups[0]))?;
        // A row that reads the same both ways says nothing of the next.
        if groups.iter().any(|group| !is_palindrome(*group)) {
            self.order = Some(order);
        }
        Ok(row::pieces(groups, order))
    }

    /// A line with nothing but words, or nothing but bytes.
    fn list(&self, line: Field<'_>) -> Option<Vec<Piece>> {
        if self.has_bytes || self.is_in_array {
            return self.byte_stream(line);
        }
        let word = |field: Field<'_>| {
            let word = parse_word(field.text.as_bytes())?;
            let piece = if field.width() <= 2 { Piece::ShortWord } else { Piece::Word };
            Some(piece(word, field.span()))
        };
        let words: Option<_> = line.fields().map(word).collect();
        words.or_else(|| line.fields().map(byte).collect())
    }

    /// Bytes, which may run together as `xxd -p` prints them.
    fn byte_stream(&self, line: Field<'_>) -> Option<Vec<Piece>> {
        // A first field of another width than the second is an address.
        let mut widths = line.fields().map(Field::width);
        if let Some(first @ 3..) = widths.next()
            && let Some(second) = widths.next()
            && first != second
        {
            return None;
        }
        let run = |field: Field<'_>| {
            if field.has_prefix() {
                return byte(field);
            }
            Some(Piece::Bytes(field.bytes()?, field.span()))
        };
        line.fields().map(run).collect()
    }

    /// The `Code:` line of an oops, after any prefix that a logger adds; or another line of the log.
    fn kernel_log(&mut self, line: Field<'_>) -> Option<Vec<Piece>> {
        if let Some(code) = line.past("Code: ") {
            // The instruction at fault is in brackets.
            let word = |field: Field<'_>| {
                let field = field.without(|c| "<>()".contains(c));
                Some(Piece::Word(parse_word(field.text.as_bytes())?, field.span()))
            };
            let readable = code.text.find("(Bad address").map_or(code, |len| code.up_to(len));
            return readable.fields().map(word).collect();
        }
        let stamp = line.text.strip_prefix('[')?.split_once(']')?.0.trim();
        if !stamp.contains('.') || stamp.parse::<f64>().is_err() {
            return None;
        }
        let mut pieces = vec![Piece::Heading];
        if !self.has_warned_of_log {
            self.has_warned_of_log = true;
            let warning = "of a kernel's log, only the `Code:` lines are decoded";
            pieces.push(Piece::Warning(warning, line.span()));
        }
        Some(pieces)
    }

    /// An array of bytes in C or the like, or a directive of an assembler.
    fn source_code(&mut self, line: Field<'_>) -> Option<Vec<Piece>> {
        let first = line.fields().next()?;
        let operands = || line.beyond(first).fields();
        let word = |field: Field<'_>| {
            let field = field.without(|c| c == '$');
            // Without `0x`, an assembler takes the digits for decimal.
            if !field.has_prefix() {
                return None;
            }
            Some(Piece::Word(parse_word(field.text.as_bytes())?, field.span()))
        };
        match first.text {
            ".word" | ".long" | ".4byte" | "WORD" => return operands().map(word).collect(),
            ".byte" => return operands().map(prefixed_byte).collect(),
            _ => {}
        }
        let is_of_bytes = ["char ", "int8_t ", "u8"].iter().any(|name| line.text.contains(name));
        let opened = line.past("= {").or_else(|| line.past("= ["));
        let items = match opened {
            Some(items) if is_of_bytes => items,
            None if self.is_in_array || line.text.starts_with(['[', '{']) => line,
            _ => return None,
        };
        let items = items.without(|c| "[]{}; ".contains(c));
        let bytes: Vec<_> = items.fields().map(prefixed_byte).collect::<Option<_>>()?;
        self.is_in_array = !line.text.trim_end_matches([';', ',']).ends_with([']', '}']);
        Some(bytes)
    }

    /// Finds the field to blame in a line that has no known form.
    fn refusal(&self, line: Field<'_>) -> Refusal {
        if self.has_bytes {
            let culprit = line.fields().find(|&field| self.byte_stream(field).is_none());
            return Refusal {
                span: culprit.unwrap_or(line).span(),
                message: "this is not a byte",
                help: "a byte is two hex digits, with or without `0x`",
            };
        }
        let culprit = line.fields().find(|field| parse_word(field.text.as_bytes()).is_none());
        let culprit = culprit.unwrap_or(line);
        if culprit.width() > 8 && culprit.width() % 8 == 0 && !culprit.has_prefix() {
            return Refusal::unknown_order(culprit);
        }
        Refusal { span: culprit.span(), message: "this is not a word", help: WORD_FORM }
    }
}

fn is_palindrome(group: Field<'_>) -> bool {
    group.bytes().is_some_and(|bytes| bytes.iter().eq(bytes.iter().rev()))
}

fn byte(field: Field<'_>) -> Option<Piece> {
    if field.width() > 2 {
        return None;
    }
    Some(Piece::Bytes(field.bytes()?, field.span()))
}

/// A byte after `0x`. In a program's text, digits without that are decimal.
fn prefixed_byte(field: Field<'_>) -> Option<Piece> {
    if field.has_prefix() { byte(field) } else { None }
}

/// `[0x8c,0x14,0x6a,0x38]`, in which letters stand for bits that a fixup has yet to fill in.
fn llvm_encoding(list: Field<'_>) -> Result<Vec<Piece>, Refusal> {
    let bytes = list.without(|c| "[] ".contains(c)).fields().map(prefixed_byte);
    bytes.collect::<Option<_>>().ok_or(Refusal {
        span: list.span(),
        message: "this encoding is not complete",
        help: "disassemble the object or the linked program instead",
    })
}

/// `"\x8c\x14\x6a\x38"` as C has it, or `b'\x8c\x14j8'` as Python prints it. The quotes may be lost.
fn string(line: Field<'_>) -> Option<Vec<Piece>> {
    if !line.text.contains("\\x") {
        return None;
    }
    let quoted = line.text.find(['"', '\'']).map(|at| line.after(at));
    let contents = match quoted {
        Some(quoted) => {
            let quote = &quoted.text[..1];
            let inside = quoted.after(1);
            inside.up_to(inside.text.trim_end_matches([';', ',', ')']).strip_suffix(quote)?.len())
        }
        None => line,
    };
    let mut bytes = Vec::new();
    let mut rest = contents;
    while !rest.text.is_empty() {
        let (byte, len) = match rest.text.as_bytes() {
            [b'\\', b'x', ..] => (crate::options::hex(rest.text.get(2..4)?)? as u8, 4),
            _ if quoted.is_none() => return None,
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            &[b'\\', escaped @ (b'\\' | b'\'' | b'"'), ..] => (escaped, 2),
            // A bare quote ends one string, and what follows it is no code.
            &[plain, ..] if quoted?.text.as_bytes()[0] == plain => return None,
            &[plain @ b' '..=b'~', ..] if plain != b'\\' => (plain, 1),
            _ => return None,
        };
        bytes.push(Piece::Bytes(vec![byte], rest.up_to(len).span()));
        rest = rest.after(len);
    }
    Some(bytes)
}

/// A word or four bytes, and then an instruction. They could be an address, unless the two agree.
fn unaddressed_listing(line: Field<'_>) -> Option<Vec<Piece>> {
    let fields = Vec::from_iter(line.fields().take(5));
    let (word, mnemonic) = match fields[..] {
        [a, b, c, d, mnemonic] if a.width() == 2 => {
            let bytes = [a, b, c, d].map(|field| field.bytes().unwrap_or_default()).concat();
            (u32::from_le_bytes(bytes.try_into().ok()?), mnemonic.text)
        }
        [word, mnemonic, ..] if word.width() == 8 => {
            (parse_word(word.text.as_bytes())?, mnemonic.text)
        }
        _ => return None,
    };
    let agrees = match Inst::decode(word) {
        Some(inst) => {
            let usual = Syntax::Gnu.decode(word);
            inst.opcode().mnemonic() == mnemonic || usual.split(' ').next() == Some(mnemonic)
        }
        None => matches!(mnemonic, ".word" | "<unknown>"),
    };
    agrees.then(|| vec![Piece::Word(word, fields[0].span())])
}

fn is_heading(line: &str) -> bool {
    let is_label = line.ends_with(':') && (line.starts_with('<') || !line.contains([' ', '\t']));
    is_label
        || is_source_line(line)
        || line.contains("> (File Offset: ") && line.ends_with("):")
        || line.contains("file format elf")
        || line.starts_with("unsigned int ") && line.contains("_len = ")
        || HEADINGS.iter().chain(&INERT_DIRECTIVES).any(|start| line.starts_with(start))
}

/// What `objdump -l` prints between instructions: `a.c:12`, or from LLVM, `; a.c:12`.
fn is_source_line(line: &str) -> bool {
    let place = line.split(" (discriminator").next().unwrap_or_default();
    let is_place = |(file, number): (&str, &str)| {
        file.contains('.') && !file.contains('\t') && number.parse::<u32>().is_ok()
    };
    line.starts_with("; ") || place.rsplit_once(':').is_some_and(is_place)
}
