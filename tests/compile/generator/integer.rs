//! Integer arithmetic, its intrinsics, and the patterns that a code generator looks for.

use super::Generator;

impl Generator<'_> {
    pub(super) fn binary(&mut self, bits: u32) -> String {
        let op = self.rng.one_of("add sub mul and or xor shl lshr ashr udiv urem sdiv srem");
        let a = self.operand(bits);
        let mut b = self.operand(bits);
        if self.rng.one_in(4) {
            b = self.rng.edge(bits).to_string();
        }
        let constant = b.parse::<i128>().ok();
        match op {
            "shl" | "lshr" | "ashr" if bits == 1 || self.rng.one_in(2) => {
                b = self.rng.below(bits as usize).to_string()
            }
            "shl" | "lshr" | "ashr" => b = value!(self, "urem i{bits} {b}, {bits}"),
            "udiv" | "urem" | "sdiv" | "srem" if bits < 3 => {
                return value!(self, "xor i{bits} {a}, {b}");
            }
            "udiv" | "urem" | "sdiv" | "srem" if matches!(constant, None | Some(-1 | 0)) => {
                let next = value!(self, "add i{bits} {b}, 1");
                let is_safe = value!(self, "icmp ugt i{bits} {next}, 1");
                b = value!(self, "select i1 {is_safe}, i{bits} {b}, i{bits} 3");
            }
            _ => {}
        }
        value!(self, "{op} i{bits} {a}, {b}")
    }

    pub(super) fn select(&mut self, bits: u32) -> String {
        let condition = self.condition();
        let [a, b] = [(); 2].map(|()| {
            if self.rng.one_in(4) { self.rng.one_of("0 0 1 -1").into() } else { self.operand(bits) }
        });
        value!(self, "select i1 {condition}, i{bits} {a}, i{bits} {b}")
    }

    pub(super) fn intrinsic(&mut self, bits: u32) -> String {
        let t = format!("i{bits}");
        let [a, b, c] = [(); 3].map(|()| self.operand(bits));
        let (names, arguments) = match self.rng.below(8) {
            0 => ("ctlz cttz abs", format!("{t} {a}, i1 false")),
            1 if bits.is_multiple_of(16) => ("bswap ctpop bitreverse", format!("{t} {a}")),
            1 => ("ctpop bitreverse", format!("{t} {a}")),
            2 => ("fshl fshr", format!("{t} {a}, {t} {}, {t} {c}", self.rng.pick(&[&a, &b]))),
            3 => ("sadd.sat uadd.sat ssub.sat usub.sat", format!("{t} {a}, {t} {b}")),
            4 => return self.with_overflow(bits, 0),
            _ => ("smin smax umin umax", format!("{t} {a}, {t} {b}")),
        };
        let name = self.rng.one_of(names);
        value!(self, "call {t} @llvm.{name}.{t}({arguments})")
    }

    /// Yields the result or the flag, and leaves the other one in scope.
    pub(super) fn with_overflow(&mut self, bits: u32, member: usize) -> String {
        let t = format!("i{bits}");
        let a = self.operand(bits);
        let b = self.operand(bits);
        let op = self.rng.one_of("sadd uadd ssub usub smul umul");
        let pair = value!(self, "call {{{t}, i1}} @llvm.{op}.with.overflow.{t}({t} {a}, {t} {b})");
        let members = [0, 1].map(|index| value!(self, "extractvalue {{{t}, i1}} {pair}, {index}"));
        self.values.push((members[1 - member].clone(), [1, bits][member]));
        members[member].clone()
    }

    /// Operations that one instruction could do together, or whose flags hold by construction.
    pub(super) fn idiom(&mut self, bits: u32) -> String {
        let a = self.operand(bits);
        let b = self.operand(bits);
        let mask = self.mask(bits);
        let [n, m] = [5, 128].map(|limit| self.rng.below(limit.min(bits as usize)));
        let steps = match self.rng.below(14) {
            _ if bits < 3 => format!("xor {a}, -1; and $, {b}"),
            0 => format!("shl {a}, {n}; add $, {b}"),
            1 => format!("{} {a}, {m}; and $, {mask}", self.rng.one_of("lshr ashr shl")),
            2 => format!("and {a}, {mask}; {} $, {m}", self.rng.one_of("lshr ashr shl")),
            3 => format!(
                "shl {a}, {m}; {} $, {}",
                self.rng.one_of("lshr ashr"),
                self.rng.pick(&[m, n])
            ),
            4 => format!("xor {a}, -1; {} $, {b}", self.rng.one_of("and or")),
            5 => format!("or {a}, {b}; xor $, -1"),
            6 => format!("and {a}, {}; shl {b}, {n}; and $, {mask}; or disjoint $, $$", !mask),
            7 => format!("ashr {a}, 1; ashr {b}, 1; {} nsw $, $$", self.rng.one_of("add sub")),
            8 => format!("lshr {a}, 1; lshr {b}, 1; add nuw $, $$"),
            9 => format!("shl {a}, {m}; {} exact $, {m}", self.rng.one_of("lshr ashr")),
            10 => format!("ashr {a}, 2; mul nsw $, 3; sdiv exact $, 3"),
            11 if bits.is_power_of_two() => {
                format!("and {b}, {}; {} {a}, $", bits - 1, self.rng.one_of("shl lshr ashr"))
            }
            12 => return self.widened(bits, &a),
            _ => return self.narrowed(bits, &a),
        };
        self.chain(bits, &steps)
    }

    /// In `steps`, `$` is the result of the step before, and `$$` that of the first.
    fn chain(&mut self, bits: u32, steps: &str) -> String {
        let mut first = None;
        let mut last = String::new();
        for step in steps.split("; ") {
            let (left, right) = step.split_once(", ").unwrap();
            let (op, left) = left.rsplit_once(' ').unwrap();
            let text = format!("{op} i{bits} {left}, {right}");
            last = value!(
                self,
                "{}",
                text.replace("$$", first.as_deref().unwrap_or("")).replace('$', &last)
            );
            first.get_or_insert(last.clone());
        }
        last
    }

    /// A run of ones, or of zeros.
    pub(super) fn mask(&mut self, bits: u32) -> i128 {
        let ones = u128::MAX >> (127 - self.rng.below(bits as usize));
        let shift = self.rng.below(bits as usize) * self.rng.below(2);
        ((ones << shift) as i128 ^ self.rng.pick(&[0, 0, -1])) << (128 - bits) >> (128 - bits)
    }

    /// Either half of a product of twice the width.
    fn widened(&mut self, bits: u32, a: &str) -> String {
        let wide = (2 * bits).min(128);
        let b = self.operand(bits);
        let [a, b] = [a.into(), b].map(|factor| self.resize(factor, bits, wide));
        let shift = self.rng.pick(&[0, wide / 2]);
        let half = self.chain(wide, &format!("mul {a}, {b}; lshr $, {shift}"));
        self.resize(half, wide, bits)
    }

    /// To a narrower type that holds the value, and back.
    fn narrowed(&mut self, bits: u32, a: &str) -> String {
        let narrow = self.rng.pick(&[8, 16, 32, 32, 64]).min(bits - 1);
        let (shift, spare, flag, back) = self.rng.pick(&[
            ("lshr", 0, "nuw", "zext"),
            ("lshr", 0, "nuw", "sext"),
            ("lshr", 1, "nuw nsw", "zext nneg"),
            ("ashr", 0, "nsw", "sext"),
            ("ashr", 0, "nsw", "zext"),
        ]);
        let small = value!(self, "{shift} i{bits} {a}, {}", bits - narrow + spare);
        let small = value!(self, "trunc {flag} i{bits} {small} to i{narrow}");
        value!(self, "{back} i{narrow} {small} to i{bits}")
    }
}
