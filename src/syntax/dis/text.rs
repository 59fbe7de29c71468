//! The text of an instruction in GNU syntax: what `Inst` displays, only faster.
//!
//! Each opcode gets templates when it is first seen. They are made from its row, its aliases and the
//! way that registers display, so no spelling is decided here.

use alloc::boxed::Box;
use alloc::format;
use alloc::vec::Vec;

use super::buffer::{Padded, Window};
use crate::isa::alias::{self, Alias};
use crate::isa::{Field, Inst, Opcode, Reg, RegClass};

const SEPARATOR: &[u8; 2] = b", ";

/// By class, then number: the name of a register with the separator after it.
type Registers = [Padded<8>; 256];

pub(super) struct GnuText {
    registers: Registers,
    templates: Vec<Option<Box<Templates>>>,
}

struct Templates {
    /// The first alias that matches wins.
    aliases: Vec<(&'static Alias, Template)>,
    plain: Template,
}

struct Template {
    /// With a space after it.
    mnemonic: Padded<32>,
    slots: Vec<Slot>,
    /// The length of the space or separator that is left at the end.
    excess: u8,
}

enum Slot {
    /// `first` is where its class starts among the `Registers`, and the rest finds its number in the word.
    Register {
        first: u8,
        lsb: u8,
        mask: u8,
    },
    Number(&'static Field),
}

impl GnuText {
    pub(super) fn new() -> Self {
        let mut registers = [Padded::new(&[]); 256];
        for class in RegClass::ALL {
            for register in (0..).map_while(|number| Reg::new(class, number)) {
                let text = [format!("{register}").as_bytes(), SEPARATOR].concat();
                registers[usize::from(first_of(class) + register.number())] = Padded::new(&text);
            }
        }
        Self { registers, templates: Opcode::all().map(|_| None).collect() }
    }

    #[inline(always)]
    pub(super) fn write(&mut self, inst: Inst, window: &mut Window<'_>) {
        let templates = &mut self.templates[inst.opcode().index()];
        let templates = templates.get_or_insert_with(|| Templates::new(inst.opcode()));
        let alias = templates.aliases.iter().find(|(alias, _)| alias.matches(inst));
        let template = alias.map_or(&templates.plain, |(_, template)| template);
        window.padded(&template.mnemonic);
        for slot in &template.slots {
            match *slot {
                Slot::Register { first, lsb, mask } => {
                    let number = (inst.word() >> lsb) as u8 & mask;
                    window.padded(&self.registers[usize::from(first | number)]);
                }
                Slot::Number(field) => {
                    window.decimal(field.value(inst.word()) as i32);
                    window.push(SEPARATOR);
                }
            }
        }
        window.take_back(template.excess);
    }
}

fn first_of(class: RegClass) -> u8 {
    class as u8 * 32
}

impl Templates {
    #[cold]
    fn new(opcode: Opcode) -> Box<Self> {
        let aliases = alias::PRINTED.iter().filter(|alias| alias.opcode == opcode).map(|alias| {
            let operands = (0..alias.operand_count()).map(|n| alias.field(n));
            (alias, Template::new(alias.mnemonic, operands))
        });
        let operands = opcode.fields().iter().map(|field| (field, field.class()));
        let plain = Template::new(opcode.mnemonic(), operands);
        Box::new(Self { aliases: aliases.collect(), plain })
    }
}

impl Template {
    fn new(
        mnemonic: &str,
        operands: impl Iterator<Item = (&'static Field, Option<RegClass>)>,
    ) -> Self {
        let slots = operands.map(|(field, class)| match class {
            Some(class) => {
                Slot::Register { first: first_of(class), lsb: field.lsb(), mask: class.count() - 1 }
            }
            None => Slot::Number(field),
        });
        let slots: Vec<Slot> = slots.collect();
        let excess = if slots.is_empty() { 1 } else { SEPARATOR.len() as u8 };
        Self { mnemonic: Padded::new(format!("{mnemonic} ").as_bytes()), slots, excess }
    }
}
