//! Seeded instructions and operands, which favour the edges of each type.

use fastrand::Rng;
use loongasm::isa::{Field, Inst, MemoryKind, Opcode, Operand, Reg, RegClass};

/// Where a case's memory is, in QEMU and in the simulator.
pub const MEMORY: u64 = 0x2000_0000;

/// What an instruction may read or change. `driver.s` knows this layout, as 32 words.
#[derive(Clone, Debug, PartialEq)]
pub struct State {
    /// `$a0` to `$a3`. A branch that is not taken sets `$a3`.
    pub gpr: [u64; 4],
    /// `$xr0` to `$xr3`.
    pub vr: [[u64; 4]; 4],
    /// `$fcc0` and `$fcc1`.
    pub fcc: [u64; 2],
    pub fcsr: u64,
    pub ra: u64,
    pub memory: [u64; 8],
}

impl State {
    pub const BYTES: usize = 32 * 8;

    pub fn to_bytes(&self) -> Vec<u8> {
        let scalars = [self.fcsr, self.ra];
        let parts: [&[u64]; 5] =
            [&self.gpr, self.vr.as_flattened(), &self.fcc, &scalars, &self.memory];
        parts.concat().into_iter().flat_map(u64::to_le_bytes).collect()
    }

    pub fn from_bytes(bytes: &[u8]) -> Self {
        let mut words = bytes.as_chunks().0.iter().map(|&word| u64::from_le_bytes(word));
        let mut next = || words.next().unwrap();
        Self {
            gpr: [(); 4].map(|()| next()),
            vr: [(); 4].map(|()| [next(), next(), next(), next()]),
            fcc: [next(), next()],
            fcsr: next(),
            ra: next(),
            memory: [(); 8].map(|()| next()),
        }
    }
}

pub fn is_vldi(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::VLDI | Opcode::XVLDI)
}

pub struct Generator(pub Rng);

impl Generator {
    /// Registers overlap freely, except in an access. A branch skips one instruction.
    pub fn inst(&mut self, opcode: Opcode) -> Inst {
        loop {
            let fields = opcode.fields().iter();
            let operands: Vec<_> = fields.map(|field| self.operand(opcode, field)).collect();
            match Inst::new(opcode, &operands) {
                // The last three modes are undefined.
                Ok(_) if is_vldi(opcode) && matches!(operands[1], Operand::Imm(-768..0)) => {}
                Ok(inst) => return inst,
                Err(_) => {}
            }
        }
    }

    fn operand(&mut self, opcode: Opcode, field: &Field) -> Operand {
        let has_fixed_roles = opcode.memory().is_some() || opcode == Opcode::JIRL;
        let Some(class) = field.class() else {
            let (min, max) = field.range().into_inner();
            let any = self.0.i64(min..=max) & -field.step();
            let is_branch = field.name().starts_with("offs");
            return Operand::Imm(if is_branch { 8 } else { self.pick(&[min, max, any, any, any]) });
        };
        let number = match (class, field.name()) {
            (RegClass::Gpr, "rj") if has_fixed_roles => 5,
            (RegClass::Gpr, "rk") if has_fixed_roles => 6,
            (RegClass::Gpr, _) if has_fixed_roles => self.pick(&[4, 4, 4, 4, 4, 0]),
            (RegClass::Gpr, _) => self.pick(&[4, 4, 4, 5, 5, 5, 6, 6, 6, 0]),
            (RegClass::Fcc, _) => self.0.u8(0..2),
            _ => self.0.u8(0..4),
        };
        Reg::new(class, number).unwrap().into()
    }

    /// A state in which `inst`, at `pc`, does not fault.
    pub fn state(&mut self, inst: Inst, pc: u64) -> State {
        let mnemonic = inst.opcode().mnemonic();
        let mut state = State {
            gpr: [self.integer(), self.integer(), self.integer(), 0],
            vr: [(); 4].map(|()| [(); 4].map(|()| self.doubleword(mnemonic))),
            fcc: [self.0.u64(0..2), self.0.u64(0..2)],
            // Any rounding mode, flags and causes, and no exception enabled.
            fcsr: self.0.u64(..) & self.pick(&[0x300, 0x1f1f_0300]),
            ra: 0,
            memory: [(); 8].map(|()| self.integer()),
        };
        if self.0.u8(0..4) == 0 {
            // Near neighbours cancel, compare equal and tie.
            state.vr[1] = state.vr[0].map(|bits| bits ^ self.pick(&[0, 1, 1 << 31, 1 << 63]));
        }
        if self.0.u8(0..8) == 0 {
            // The tests of whole registers need more zeros than chance gives.
            state.vr[2] = [0, 0, self.pick(&[0, 1]), 0];
        }
        self.make_safe(inst, pc, &mut state);
        state
    }

    fn make_safe(&mut self, inst: Inst, pc: u64, state: &mut State) {
        let opcode = inst.opcode();
        if opcode == Opcode::JIRL {
            state.gpr[1] = pc;
        }
        let Some(effect) = opcode.memory().filter(|effect| effect.bytes() != 0) else { return };
        let mnemonic = opcode.mnemonic();
        let bytes = effect.bytes() as u64;
        let is_plain = matches!(effect.kind(), MemoryKind::Load | MemoryKind::Store);
        let is_bounded = mnemonic.contains("gt.") || mnemonic.contains("le.");
        let offset = self.0.u64(0..(64 - bytes).min(48))
            & if is_plain && !is_bounded { !0 } else { !(bytes - 1) };
        let address = MEMORY + offset;
        let displacement = match inst.operands().nth(2) {
            Some(Operand::Imm(displacement)) => displacement as u64,
            _ if is_plain && !is_bounded => state.gpr[2],
            _ => 0,
        };
        state.gpr[1] = address.wrapping_sub(displacement);
        if is_bounded {
            let slack = self.0.u64(0..3);
            state.gpr[2] =
                if mnemonic.contains("gt.") { address - 1 - slack } else { address + slack };
        }
        if mnemonic.starts_with("amcas") && self.0.bool() {
            let garbage = self.0.u64(..).unbounded_shl(8 * bytes as u32);
            state.gpr[0] = state.memory[offset as usize / 8] >> (offset % 8 * 8) ^ garbage;
        }
    }

    fn integer(&mut self) -> u64 {
        let any = self.0.u64(..);
        let edge = 1u64 << self.pick(&[0, 5, 6, 7, 15, 31, 32, 63]);
        let sparse = any >> self.0.u32(0..64) << self.0.u32(0..64);
        let value = self.pick(&[any, any, any as i32 as u64, sparse, sparse, edge, edge - 1, 0]);
        self.pick(&[value, value, !value, value.wrapping_neg()])
    }

    fn doubleword(&mut self, mnemonic: &str) -> u64 {
        match mnemonic.trim_start_matches('x').as_bytes() {
            [b'f', b's', b'c', ..] if self.0.bool() => self.0.i64(-1100..1100) as u64,
            [b'f', .., b's'] => self.float(8, 23) | self.0.u64(..) << 32,
            [b'f', .., b'd'] | [b'v', b'f', .., b'd'] => self.float(11, 52),
            [b'v', b'f', .., b's'] => self.float(8, 23) | self.float(8, 23) << 32,
            // Each lane gets its turn at the edges.
            [b'v', ..] => {
                let bits = self.pick(&[8, 16, 32, 64]);
                (0..64 / bits).fold(0, |all, _| all.unbounded_shl(bits) | self.lane(bits))
            }
            _ => self.integer(),
        }
    }

    fn lane(&mut self, bits: u32) -> u64 {
        let ones = u64::MAX >> (64 - bits);
        let any = self.integer();
        self.pick(&[any, any, any, any % 70, 0, ones, ones / 2, ones / 2 + 1]) & ones
    }

    fn float(&mut self, exponent_bits: u32, fraction_bits: u32) -> u64 {
        let top = (1 << exponent_bits) - 1;
        let full = (1 << fraction_bits) - 1;
        let bias = top / 2;
        let any = self.0.u64(0..=top);
        let near_one = bias - 2 + self.0.u64(0..5);
        let whole = bias + self.0.u64(0..66);
        // These are where the integer types end, and where single precision does.
        let limit =
            self.pick(&[bias + 30, bias + 31, bias + 62, bias + 63, bias + 127, bias - 127]);
        let exponent = self.pick(&[0, 1, top - 1, top, any, near_one, near_one, whole, limit]);
        let any = self.0.u64(..) & full;
        let short = any & full << self.0.u32(0..fraction_bits);
        let fraction = self.pick(&[0, 0, 1, full, full - 1, any, any, short]);
        (self.0.u64(0..2) << exponent_bits | exponent) << fraction_bits | fraction
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.u32(0..choices.len() as u32) as usize]
    }
}
