//! Operands to try. They follow from the tables' fields, so an oracle must judge what comes of them.

use loongasm::isa::{Field, Inst, Opcode, Operand, Reg, RegClass};

const CLASSES: [RegClass; 7] = {
    use RegClass::*;
    [Gpr, Fpr, Vr, Xr, Fcc, Fcsr, Scr]
};

#[derive(Clone, Debug)]
pub struct Sample {
    pub opcode: Opcode,
    pub operands: Vec<Operand>,
}

impl Sample {
    /// Gives each field the register number or immediate that `value` picks for it.
    pub fn new(opcode: Opcode, value: impl Fn(usize, &Field) -> i64) -> Self {
        let fields = opcode.fields().iter().enumerate();
        let operands = fields.map(|(index, field)| operand(field, value(index, field)).unwrap());
        Self { opcode, operands: operands.collect() }
    }

    /// Valid operands: distinct registers, and immediates as high as they go.
    pub fn highest(opcode: Opcode) -> Self {
        Self::new(opcode, |index, field| match field.class() {
            Some(_) => field.range().end() - index as i64,
            None => *field.range().end(),
        })
    }

    /// Valid operands: distinct registers, and immediates as low as they go.
    pub fn lowest(opcode: Opcode) -> Self {
        Self::new(opcode, |index, field| match field.class() {
            Some(_) => field.range().start() + index as i64 + 1,
            None => *field.range().start(),
        })
    }

    /// Each register in each field, and each immediate at its limits and with each bit set alone.
    /// A few break a rule between operands.
    pub fn within_range(opcode: Opcode) -> Vec<Self> {
        let values = |field: &Field| -> Vec<i64> {
            let (min, max) = field.range().into_inner();
            let edges = [min, min + field.step(), -field.step(), 0, max - field.step(), max];
            let all = edges.into_iter().chain((0..28).map(|bit| field.step() << bit));
            match field.class() {
                Some(_) => field.range().collect(),
                None => all.filter(|value| field.range().contains(value)).collect(),
            }
        };
        let mut samples = vec![Self::lowest(opcode), Self::highest(opcode)];
        samples.extend(Self::varied(opcode, |field| operands(field, values(field))));
        samples
    }

    /// One operand just out of range, misaligned, or in range only once truncated.
    pub fn out_of_range(opcode: Opcode) -> Vec<Self> {
        Self::varied(opcode, |field| {
            let (min, max) = field.range().into_inner();
            let mut values = vec![min - field.step(), max + field.step()];
            values.extend(field.class().is_none().then_some(min + (1 << 32)));
            values.extend((0..field.step().ilog2()).map(|bit| min + (1 << bit)));
            operands(field, values)
        })
    }

    /// One operand of each class that its field does not take.
    pub fn wrong_class(opcode: Opcode) -> Vec<Self> {
        Self::varied(opcode, |field| {
            let classes = CLASSES.map(Some).into_iter().chain([None]);
            let operand = |class: Option<RegClass>| {
                class.map_or(Operand::Imm(2), |class| Reg::new(class, 2).unwrap().into())
            };
            classes.filter(|&class| class != field.class()).map(operand).collect()
        })
    }

    fn varied(opcode: Opcode, choices: impl Fn(&Field) -> Vec<Operand>) -> Vec<Self> {
        let mut samples = Vec::new();
        for (index, field) in opcode.fields().iter().enumerate() {
            for choice in choices(field) {
                let mut sample = Self::highest(opcode);
                sample.operands[index] = choice;
                samples.push(sample);
            }
        }
        samples
    }

    pub fn word(&self) -> Option<u32> {
        Inst::new(self.opcode, &self.operands).ok().map(Inst::word)
    }

    /// GNU assembly with numbered registers, which owes nothing to our printer.
    pub fn text(&self) -> String {
        let text = |operand: &Operand| match operand {
            Operand::Reg(reg) => {
                let class = CLASSES.iter().position(|&class| class == reg.class()).unwrap();
                format!("${}{}", ["r", "f", "vr", "xr", "fcc", "fcsr", "scr"][class], reg.number())
            }
            _ => number(*operand).to_string(),
        };
        format!("{} {}", self.opcode, self.operands.iter().map(text).collect::<Vec<_>>().join(", "))
    }
}

/// An immediate, or a register's number.
pub fn number(operand: Operand) -> i64 {
    match operand {
        Operand::Reg(reg) => reg.number().into(),
        Operand::Imm(value) => value,
        _ => unreachable!(),
    }
}

fn operand(field: &Field, value: i64) -> Option<Operand> {
    match field.class() {
        Some(class) => Reg::new(class, value.try_into().ok()?).map(Operand::Reg),
        None => Some(Operand::Imm(value)),
    }
}

fn operands(field: &Field, values: Vec<i64>) -> Vec<Operand> {
    values.into_iter().filter_map(|value| operand(field, value)).collect()
}
