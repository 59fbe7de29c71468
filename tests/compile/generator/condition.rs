//! Truth values, in the shapes that branches and selects fold in.

use super::{Generator, Host};

const INTEGER: &str = "eq ne slt sle sgt sge ult ule ugt uge";
const FLOAT: &str = "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno";

impl Generator<'_> {
    pub(super) fn condition(&mut self) -> String {
        let bits = self.width();
        match self.rng.below(16) {
            0..3 => self.operand(1),
            3..6 => {
                let a = self.operand(bits);
                let b = self.operand(bits);
                self.icmp(bits, &a, &b)
            }
            6..9 => self.against_constant(bits),
            9 => {
                let any = self.operand(bits);
                let mask = self.mask(bits);
                let masked = value!(self, "and i{bits} {any}, {mask}");
                self.icmp(bits, &masked, "0")
            }
            10 => self.with_overflow(bits, 1),
            11..13 => self.fcmp(),
            _ => self.combination(),
        }
    }

    fn icmp(&mut self, bits: u32, a: &str, b: &str) -> String {
        let cond = self.rng.one_of(INTEGER);
        let (a, b) = self.rng.pick(&[(a, b), (a, b), (b, a)]);
        value!(self, "icmp {cond} i{bits} {a}, {b}")
    }

    fn fcmp(&mut self) -> String {
        let ty = self.float_type();
        let cond = self.rng.one_of(FLOAT);
        let a = self.float(ty);
        let b = self.float(ty);
        let holds = value!(self, "fcmp {cond} {ty} {a}, {b}");
        match self.program.host {
            Host::Bare => holds,
            // llc 22 crashes on a branch whose `fcmp` it finds out, late, to be constant.
            Host::C => value!(self, "call i1 asm \"\", \"=r,0\"(i1 {holds})"),
        }
    }

    /// Half of the time the other side is within one of the constant, where a rewritten bound shows.
    fn against_constant(&mut self, bits: u32) -> String {
        let mut value = self.operand(bits);
        let constant = self.rng.edge(bits);
        if bits > 2 && self.rng.one_in(2) {
            let low = value!(self, "and i{bits} {value}, 3");
            let step = value!(self, "sub i{bits} {low}, 1");
            value = value!(self, "add i{bits} {step}, {constant}");
        }
        self.icmp(bits, &value, &constant.to_string())
    }

    /// One of its parts may have a second use.
    fn combination(&mut self) -> String {
        let a = self.condition();
        let b = self.condition();
        if self.rng.one_in(4) {
            self.values.push((a.clone(), 1));
        }
        match self.rng.below(6) {
            0 => value!(self, "select i1 {a}, i1 {b}, i1 false"),
            1 => value!(self, "select i1 {a}, i1 true, i1 {b}"),
            2 => value!(self, "xor i1 {a}, true"),
            _ => {
                let op = self.rng.one_of("and or and or xor");
                value!(self, "{op} i1 {a}, {b}")
            }
        }
    }
}
