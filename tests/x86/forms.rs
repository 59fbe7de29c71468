//! Every form of atomic instruction, encoded here from Intel's opcode map, without iced.

use crate::support::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Second {
    Register,
    /// The opcode's extension, and the bytes of the immediate.
    Fixed(u8, usize),
}

#[derive(Clone, Debug)]
pub struct Form {
    pub name: &'static str,
    pub bits: u32,
    opcode: Vec<u8>,
    pub second: Second,
}

pub fn forms() -> Vec<Form> {
    use Second::{Fixed, Register};
    let mut forms = Vec::new();
    for bits in [8, 16, 32, 64] {
        let wide = u8::from(bits > 8);
        let mut add = |name, opcode: &[u8], second| {
            forms.push(Form { name, bits, opcode: opcode.into(), second })
        };
        for (name, n) in ["add", "or", "adc", "sbb", "and", "sub", "xor"].into_iter().zip(0..) {
            add(name, &[n * 8 + wide], Register);
            add(name, &[0x80 + wide], Fixed(n, bits.min(32) as usize / 8));
            (bits > 8).then(|| add(name, &[0x83], Fixed(n, 1)));
        }
        for (name, opcode, n) in
            [("inc", 0xfe, 0), ("dec", 0xfe, 1), ("not", 0xf6, 2), ("neg", 0xf6, 3)]
        {
            add(name, &[opcode + wide], Fixed(n, 0));
        }
        add("xchg", &[0x86 + wide], Register);
        add("xadd", &[0x0f, 0xc0 + wide], Register);
        add("cmpxchg", &[0x0f, 0xb0 + wide], Register);
        if bits > 8 {
            for (name, n) in [("bts", 5), ("btr", 6), ("btc", 7)] {
                add(name, &[0x0f, 0x83 + 8 * n], Register);
                add(name, &[0x0f, 0xba], Fixed(n, 1));
            }
        }
    }
    let pair = |(name, bits)| Form { name, bits, opcode: vec![0x0f, 0xc7], second: Fixed(1, 0) };
    forms.extend([("cmpxchg8b", 64), ("cmpxchg16b", 128)].map(pair));
    forms
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Operands {
    /// 0 for FS, 1 for GS.
    pub segment: Option<usize>,
    pub is_short: bool,
    pub is_relative: bool,
    pub base: Option<u8>,
    /// With the logarithm of its scale.
    pub index: Option<(u8, u8)>,
    pub displacement: i32,
    pub register: u8,
    /// Without one, byte registers 4 to 7 are `ah` to `bh`.
    pub has_rex: bool,
    pub immediate: i32,
}

impl Operands {
    /// `[rdi]` and `rsi`.
    pub fn plain(immediate: i32) -> Self {
        Self { base: Some(7), register: 6, has_rex: true, immediate, ..Self::default() }
    }

    pub fn random(rng: &mut Rng) -> Self {
        let has_rex = rng.one_in(2);
        let count = if has_rex { 16 } else { 8 };
        let is_relative = rng.one_in(8);
        let base = (!is_relative && !rng.one_in(6)).then(|| rng.below(count) as u8);
        let index =
            (!is_relative && rng.one_in(2)).then(|| (rng.below(count) as u8, rng.below(4) as u8));
        Self {
            segment: rng.one_in(5).then(|| rng.below(2)),
            is_short: rng.one_in(4),
            is_relative,
            base,
            index: index.filter(|&(index, _)| index != 4),
            displacement: if rng.one_in(3) { 0 } else { rng.edge(32) as i32 },
            register: rng.below(count) as u8,
            has_rex,
            immediate: rng.edge(32) as i32,
        }
    }

    fn memory(&self, reg: u8) -> Vec<u8> {
        let whole = self.displacement.to_le_bytes();
        let low = self.base.map_or(5, |base| base & 7);
        let (mode, displacement) = match (self.base, self.displacement) {
            (None, _) => (0, &whole[..]),
            (_, 0) if low != 5 => (0, &[][..]),
            (_, -128..128) => (0x40, &whole[..1]),
            _ => (0x80, &whole[..]),
        };
        let (index, scale) = self.index.unwrap_or((4, 0));
        let head = if self.index.is_some() || low == 4 || self.base.is_none() && !self.is_relative {
            vec![mode | reg << 3 | 4, scale << 6 | (index & 7) << 3 | low]
        } else {
            vec![mode | reg << 3 | low]
        };
        [&head, displacement].concat()
    }
}

impl Form {
    pub fn encode(&self, operands: &Operands) -> Vec<u8> {
        let (reg, immediate) = match self.second {
            Second::Register => (operands.register, 0),
            Second::Fixed(extension, bytes) => (extension, bytes),
        };
        let is_wide = self.bits >= 64 && self.name != "cmpxchg8b";
        let [index, base] =
            [operands.index.map(|(index, _)| index), operands.base].map(|n| n.unwrap_or(0) >> 3);
        let prefixes = [
            (self.name != "xchg").then_some(0xf0),
            operands.segment.map(|segment| 0x64 + segment as u8),
            operands.is_short.then_some(0x67),
            (self.bits == 16).then_some(0x66),
            (operands.has_rex || is_wide)
                .then_some(0x40 | u8::from(is_wide) << 3 | reg >> 3 << 2 | index << 1 | base),
        ];
        let prefixes = Vec::from_iter(prefixes.into_iter().flatten());
        [
            &prefixes,
            &self.opcode,
            &operands.memory(reg & 7),
            &operands.immediate.to_le_bytes()[..immediate],
        ]
        .concat()
    }

    pub fn has_bit_offset(&self) -> bool {
        self.name.starts_with("bt") && self.second == Second::Register
    }

    /// The EFLAGS bits that Intel's manual leaves undefined.
    pub fn undefined_flags(&self) -> u64 {
        match self.name {
            "and" | "or" | "xor" => 0x10,
            "bts" | "btr" | "btc" => 0x894,
            _ => 0,
        }
    }
}
