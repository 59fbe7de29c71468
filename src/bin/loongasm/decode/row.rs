//! A row of a dump or of a listing: an address, groups of hex digits, and perhaps text.
//!
//! Tools differ in the order of the bytes within a group. `objdump -d`, gdb and `od` print a number,
//! where `objdump -s` and `xxd` print bytes as they lie in memory. A dump's column of text is always
//! in memory order, so it settles the matter wherever there is one.

use super::fields::Field;
use super::piece::{Piece, Refusal};

/// No tool prints more groups on a row, unless it is told to.
const MAX_GROUPS: usize = 256;

/// How the digits of a group stand for bytes.
#[derive(Clone, Copy, PartialEq)]
pub enum Order {
    /// As the bytes lie in memory.
    Memory,
    /// As a number, of which the last two digits are the first byte.
    Number,
}

pub struct Row<'a> {
    pub address: Field<'a>,
    /// Whether a colon or a symbol shows that the address is one.
    pub is_marked: bool,
    is_indented: bool,
    /// All after the address.
    body: Field<'a>,
}

impl<'a> Row<'a> {
    pub fn parse(line: Field<'a>) -> Option<Self> {
        let mut rest = line.trimmed();
        // Debuggers point at the current instruction.
        if rest.text.starts_with("=>") || rest.text.starts_with("->") {
            rest = rest.after(2).trimmed();
        }
        // Go's objdump starts with a file and a line.
        let first = rest.fields().next()?;
        let has_source = first.text.rsplit_once(':').is_some_and(|(file, line)| {
            (file.contains(['.', '<']) || file.is_empty()) && line.parse::<i32>().is_ok()
        });
        if has_source {
            rest = rest.beyond(first).trimmed();
        }
        let len = rest.text.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(rest.text.len());
        let address = rest.up_to(len);
        address.digits()?;
        let rest = rest.after(len);
        let marked_body = if rest.text.starts_with(':') {
            Some(rest.after(1))
        } else if rest.text.starts_with(" <") {
            // A C++ name may have `>` and `>::` in it.
            let ends = [">:\t", ">: ", "> "].into_iter().find_map(|end| rest.past(end));
            if rest.text.ends_with(">:") { Some(rest.after(rest.text.len())) } else { ends }
        } else if rest.text.starts_with(char::is_whitespace) {
            has_source.then_some(rest)
        } else {
            return None;
        };
        Some(Self {
            address,
            is_marked: marked_body.is_some(),
            is_indented: line.text.starts_with(char::is_whitespace),
            body: marked_body.unwrap_or(rest),
        })
    }

    /// Whether it names a function or a relocation, and so has no code of its own.
    pub fn is_remark(&self) -> bool {
        let text = self.body.trimmed().text;
        self.is_marked && (text.is_empty() || text.starts_with("R_LARCH_"))
    }

    /// If the row ends in its own bytes as text: its groups, and each order that gives that text.
    pub fn as_dump(&self) -> Option<(Vec<Field<'a>>, Vec<Order>)> {
        let is_group = |field: &Field<'_>| !field.has_prefix() && field.bytes().is_some();
        let mut groups = Vec::from_iter(self.body.fields().take(MAX_GROUPS).take_while(is_group));
        // The text itself may start with what looks like a group.
        while let Some(&last) = groups.last() {
            let text = self.body.beyond(last).trimmed().text;
            if text.len() > 16 * MAX_GROUPS {
                return None;
            }
            let mut orders = vec![Order::Memory, Order::Number];
            orders.retain(|&order| shows(text, &bytes_of(&groups, order)));
            if bytes_of(&groups, Order::Memory) == bytes_of(&groups, Order::Number) {
                orders.truncate(1);
            }
            if !orders.is_empty() {
                return Some((groups, orders));
            }
            groups.pop();
        }
        None
    }

    /// The order that the shape of a dump's row implies. `xxd` has the same shape in both orders.
    pub fn usual_order(&self, groups: &[Field<'_>]) -> Option<Order> {
        let is_from_od = self.body.text.trim_end().ends_with('<') && self.is_shaped_like_od();
        if is_from_od {
            Some(Order::Number)
        } else if !self.is_marked || groups[0].width() == 4 {
            Some(Order::Memory)
        } else {
            None
        }
    }

    /// `od` and `hexdump` start a line with an offset of six or seven digits.
    fn is_shaped_like_od(&self) -> bool {
        !self.is_marked && !self.is_indented && matches!(self.address.text.len(), 6 | 7)
    }

    /// Reads a row that has no column of text. `None` if it is not shaped like any tool's.
    pub fn read(&self, has_bytes: bool) -> Option<Result<Vec<Piece>, Refusal>> {
        let first = self.body.fields().next()?;
        let width = first.width();
        if ![2, 4, 8, 16].contains(&width) {
            let is_text = first.text.starts_with(|c: char| c.is_ascii_alphabetic());
            if self.is_marked && is_text {
                return Some(Err(Refusal::no_encoding(first)));
            }
            return None;
        }
        let is_alike = |field: &Field<'_>| field.text.len() == first.text.len();
        let groups = Vec::from_iter(
            self.body.fields().take_while(|field| field.width() == width && is_alike(field)),
        );
        let next = self.body.beyond(groups[groups.len() - 1]).fields().next();
        let order = match next {
            // A listing has one instruction on a line, and then its text.
            Some(text) => {
                let is_instruction = text.text.starts_with(|c: char| !c.is_ascii_digit());
                let is_one_word = width * groups.len() == 8 && width != 4;
                if !(self.is_marked && is_instruction && is_one_word) {
                    return None;
                }
                Order::Number
            }
            // A first field that is short, or like the others, need not be an address at all.
            None if !self.is_marked && self.address.text.len() < 4 => return None,
            None if !self.is_marked && self.address.text.len() == first.text.len() => return None,
            // Only gdb parts its columns with tabs.
            None if self.body.text.contains('\t') && self.may_be_decimal(&groups) => {
                return Some(Err(Refusal::decimal(self.body.trimmed())));
            }
            None if width == 2 && (self.is_marked || self.address.width() > 4) => Order::Memory,
            None if first.has_prefix() && self.is_marked => Order::Number,
            None if self.is_shaped_like_od() => Order::Number,
            None if has_bytes => Order::Memory,
            None if self.is_marked && width == 8 && !self.may_be_decimal(&groups) => Order::Number,
            None => return Some(Err(Refusal::unknown_order(self.body.trimmed()))),
        };
        Some(Ok(pieces(&groups, order)))
    }

    /// gdb writes `0x` before hex, so its bare digits are decimal.
    fn may_be_decimal(&self, groups: &[Field<'_>]) -> bool {
        let is_decimal = |group: &Field<'_>| group.text.bytes().all(|byte| byte.is_ascii_digit());
        self.address.has_prefix() && groups.iter().all(is_decimal)
    }
}

pub fn pieces(groups: &[Field<'_>], order: Order) -> Vec<Piece> {
    let piece = |&group: &Field<'_>| Piece::Bytes(bytes_of(&[group], order), group.span());
    groups.iter().map(piece).collect()
}

fn bytes_of(groups: &[Field<'_>], order: Order) -> Vec<u8> {
    let in_memory = |group: &Field<'_>| {
        let mut bytes = group.bytes().unwrap_or_default();
        if order == Order::Number {
            bytes.reverse();
        }
        bytes
    };
    groups.iter().flat_map(in_memory).collect()
}

/// Whether `text` is what a dump prints for `bytes`. Blanks do not count, as pasting changes them.
fn shows(text: &str, bytes: &[u8]) -> bool {
    let printed = || {
        let visible = bytes.iter().filter(|&&byte| byte != b' ');
        visible.map(|&byte| if byte.is_ascii_graphic() { char::from(byte) } else { '.' })
    };
    let inside = |open, close| text.strip_prefix(open)?.strip_suffix(close);
    let columns = [(!text.is_empty()).then_some(text), inside('|', '|'), inside('>', '<')];
    let is_printed = |column: &str| column.chars().filter(|c| !c.is_whitespace()).eq(printed());
    columns.into_iter().flatten().any(is_printed)
}
