//! Operations on vectors of every shape.

use super::shape::Shape;
use super::{Generator, list};

impl Generator<'_> {
    /// A run of operations on vectors, with other statements among them.
    pub(super) fn vector_statement(&mut self, depth: u32) {
        let scope = self.vectors.len();
        for _ in 0..self.rng.pick(&[2, 6, 12]) {
            let shape = self.shape();
            let vector = match self.rng.below(24) {
                0..8 if shape.is_float => self.float_lanes(shape),
                0..5 => self.binary_lanes(shape),
                5..8 => self.intrinsic_lanes(shape),
                8..11 => self.select_lanes(shape),
                11..14 => {
                    let [a, b] = [(); 2].map(|()| self.vector(shape));
                    self.shuffle([&a, &b], shape, shape.lanes)
                }
                14..16 => self.move_lane(shape),
                16..18 => self.reduce(shape),
                18 => self.masked(shape),
                19 => self.pass_vectors(shape),
                20 => self.choose_by_branch(shape),
                21 => {
                    self.statement(depth);
                    continue;
                }
                _ => self.vector(shape),
            };
            self.vectors.push((vector, shape));
        }
        for (vector, shape) in self.vectors.split_off(scope) {
            if !self.rng.one_in(4) {
                self.observe_vector(vector, shape);
            }
        }
    }

    fn binary_lanes(&mut self, shape: Shape) -> String {
        let op = self.rng.one_of("add add sub mul and or xor shl lshr ashr udiv urem sdiv srem");
        let a = self.vector(shape);
        let mut b =
            if self.rng.one_in(3) { self.constant_vector(shape) } else { self.vector(shape) };
        match op {
            "shl" | "lshr" | "ashr" if shape.bits == 1 || self.rng.one_in(2) => {
                b = shape.splat(self.rng.below(shape.bits as usize));
            }
            "shl" | "lshr" | "ashr" => {
                b = value!(self, "and {shape} {b}, {}", shape.splat((1 << shape.bits.ilog2()) - 1))
            }
            "udiv" | "urem" | "sdiv" | "srem" if !(8..=64).contains(&shape.bits) => {
                return value!(self, "xor {shape} {a}, {b}");
            }
            "udiv" | "urem" | "sdiv" | "srem" if self.rng.one_in(2) => {
                b = shape.splat(self.rng.pick(&[2, 3, 7, 16, -4, 100]))
            }
            "udiv" | "urem" | "sdiv" | "srem" => {
                let next = value!(self, "add {shape} {b}, {}", shape.splat(1));
                let is_safe = value!(self, "icmp ugt {shape} {next}, {}", shape.splat(1));
                b = value!(
                    self,
                    "select {} {is_safe}, {shape} {b}, {shape} {}",
                    shape.integers(1),
                    shape.splat(3)
                );
            }
            _ => {}
        }
        value!(self, "{op} {shape} {a}, {b}")
    }

    fn call_on_lanes(
        &mut self,
        names: &'static str,
        shape: Shape,
        operands: &[&str],
        rest: &str,
    ) -> String {
        let name = self.rng.one_of(names);
        let operands = list(operands, |_, operand| format!("{shape} {operand}"));
        value!(self, "call {shape} @llvm.{name}.{}({operands}{rest})", shape.suffix())
    }

    fn intrinsic_lanes(&mut self, shape: Shape) -> String {
        let [a, b, c] = [(); 3].map(|()| self.vector(shape));
        match self.rng.below(7) {
            0 => self.call_on_lanes("ctlz cttz abs", shape, &[&a], ", i1 false"),
            1 if shape.bits.is_multiple_of(16) => {
                self.call_on_lanes("bswap ctpop bitreverse", shape, &[&a], "")
            }
            1 => self.call_on_lanes("ctpop bitreverse", shape, &[&a], ""),
            2 => {
                let low = self.rng.pick(&[&a, &b]);
                self.call_on_lanes("fshl fshr", shape, &[&a, low, &c], "")
            }
            3 => self.call_on_lanes("sadd.sat uadd.sat ssub.sat usub.sat", shape, &[&a, &b], ""),
            4 if shape.bits <= 64 => {
                let name = self.rng.one_of("sadd uadd ssub usub smul umul");
                let pair = format!("{{ {shape}, {} }}", shape.integers(1));
                let both = value!(
                    self,
                    "call {pair} @llvm.{name}.with.overflow.{}({shape} {a}, {shape} {b})",
                    shape.suffix()
                );
                let flags = value!(self, "extractvalue {pair} {both}, 1");
                self.vectors.push((flags, shape.integers(1)));
                value!(self, "extractvalue {pair} {both}, 0")
            }
            _ => self.call_on_lanes("smin smax umin umax", shape, &[&a, &b], ""),
        }
    }

    fn float_lanes(&mut self, shape: Shape) -> String {
        let [a, b, c] = [(); 3].map(|()| self.vector(shape));
        match self.rng.below(8) {
            0..3 => {
                let op = self.rng.one_of("fadd fsub fmul fdiv");
                value!(self, "{op} {shape} {a}, {b}")
            }
            3 => value!(self, "fneg {shape} {a}"),
            4 | 5 => self.call_on_lanes("fabs sqrt rint", shape, &[&a], ""),
            6 => {
                let b = self.without_nans(b, shape);
                self.call_on_lanes("copysign minimum maximum", shape, &[&a, &b], "")
            }
            _ => self.call_on_lanes("fma fmuladd", shape, &[&a, &b, &c], ""),
        }
    }

    /// A mask with so many lanes.
    fn lane_mask(&mut self, lanes: u32) -> String {
        let shape = Shape { lanes, ..self.shape() };
        if self.rng.one_in(4) || shape.lanes * shape.bits > 1024 {
            return self.vector(shape.integers(1));
        }
        let [a, b] = [(); 2].map(|()| self.vector(shape));
        let (op, conditions) = match shape.is_float {
            true => ("fcmp", "oeq one olt ole ogt oge ord ueq une ult ule ugt uge uno"),
            false => ("icmp", "eq ne slt sle sgt sge ult ule ugt uge"),
        };
        let condition = self.rng.one_of(conditions);
        let mask = value!(self, "{op} {condition} {shape} {a}, {b}");
        self.vectors.push((mask.clone(), shape.integers(1)));
        mask
    }

    fn select_lanes(&mut self, shape: Shape) -> String {
        let [a, b] = [(); 2].map(|()| self.vector(shape));
        let condition = if self.rng.one_in(5) {
            format!("i1 {}", self.condition())
        } else {
            format!("{} {}", shape.integers(1), self.lane_mask(shape.lanes))
        };
        value!(self, "select {condition}, {shape} {a}, {shape} {b}")
    }

    fn index(&mut self, shape: Shape) -> String {
        if !self.rng.one_in(3) {
            return self.rng.below(shape.lanes as usize).to_string();
        }
        let any = self.operand(32);
        value!(self, "urem i32 {any}, {}", shape.lanes)
    }

    fn keep_lane(&mut self, lane: String, shape: Shape) {
        match (shape.is_float, shape.bits) {
            (true, 32) => self.floats.push((lane, "float")),
            (true, _) => self.floats.push((lane, "double")),
            (false, bits) => self.values.push((lane, bits)),
        }
    }

    fn move_lane(&mut self, shape: Shape) -> String {
        let [a, b] = [(); 2].map(|()| self.vector(shape));
        let [from, to] = [(); 2].map(|()| self.index(shape));
        let lane = value!(self, "extractelement {shape} {a}, i32 {from}");
        self.keep_lane(lane, shape);
        let lane = self.lane(shape);
        value!(self, "insertelement {shape} {b}, {} {lane}, i32 {to}", shape.lane())
    }

    /// Makes a scalar of a vector, and yields the vector.
    fn reduce(&mut self, shape: Shape) -> String {
        let vector = self.vector(shape);
        let total = shape.lanes * shape.bits;
        if total <= 128 && self.rng.one_in(2) {
            let numbers = self.without_nans(vector, shape);
            let whole = value!(self, "bitcast {shape} {numbers} to i{total}");
            self.values.push((whole, total));
            let other = self.operand(total);
            return value!(self, "bitcast i{total} {other} to {shape}");
        }
        let name = self.rng.one_of(if shape.is_float {
            "fadd fmul fminimum fmaximum"
        } else {
            "add add mul and or xor smin smax umin umax"
        });
        let start = if matches!(name, "fadd" | "fmul") {
            format!("{} 1.5, ", shape.lane())
        } else {
            String::new()
        };
        let result = value!(
            self,
            "call {} @llvm.vector.reduce.{name}.{}({start}{shape} {vector})",
            shape.lane(),
            shape.suffix()
        );
        self.keep_lane(result, shape);
        vector
    }

    fn masked(&mut self, shape: Shape) -> String {
        let [a, b] = [(); 2].map(|()| self.vector(shape));
        if shape.lanes * shape.bits > 128 || shape.bits < 8 || !shape.bits.is_power_of_two() {
            return a;
        }
        let a = self.without_nans(a, shape);
        let [stored, loaded] =
            [(); 2].map(|()| format!("{} {}", shape.integers(1), self.lane_mask(shape.lanes)));
        let [to, from] = [(); 2].map(|()| self.address(1));
        let suffix = shape.suffix();
        let (store, load) = self.rng.pick(&[("store", "load"), ("compressstore", "expandload")]);
        let suffix = if load == "load" { suffix + ".p0" } else { suffix };
        put!(
            self,
            "call void @llvm.masked.{store}.{suffix}({shape} {a}, ptr align 1 {to}, {stored})"
        );
        value!(
            self,
            "call {shape} @llvm.masked.{load}.{suffix}(ptr align 1 {from}, {loaded}, {shape} {b})"
        )
    }

    /// Calls a function that returns one of its many arguments.
    fn pass_vectors(&mut self, shape: Shape) -> String {
        let name = format!("@{}_{}", self.name(), self.seed);
        let mut shapes: Vec<_> = (0..self.rng.below(10)).map(|_| self.shape()).collect();
        let returned = self.rng.below(shapes.len() + 1);
        shapes.insert(returned, shape);
        let parameters = list(&shapes, |index, shape| format!("{shape} %a{index}"));
        self.program.ir +=
            &format!("define {shape} {name}({parameters}) {{\nret {shape} %a{returned}\n}}\n");
        let arguments: Vec<_> =
            shapes.iter().map(|&shape| format!("{shape} {}", self.vector(shape))).collect();
        value!(self, "call {shape} {name}({})", arguments.join(", "))
    }

    fn choose_by_branch(&mut self, shape: Shape) -> String {
        let [arm, join] = [(); 2].map(|()| self.name());
        let [a, b] = [(); 2].map(|()| self.vector(shape));
        let condition = self.condition();
        let before = self.block.clone();
        put!(self, "br i1 {condition}, label %{arm}, label %{join}");
        self.start(&arm);
        let shuffled = self.shuffle([&a, &b], shape, shape.lanes);
        put!(self, "br label %{join}");
        self.start(&join);
        value!(self, "phi {shape} [{a}, %{before}], [{shuffled}, %{arm}]")
    }
}
