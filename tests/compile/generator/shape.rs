//! The types of vectors, and how to get a value of any of them from the values that there are.

use std::fmt;

use super::{Generator, INPUTS, OUTPUTS, list};

#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub lanes: u32,
    pub bits: u32,
    pub is_float: bool,
}

impl Shape {
    pub fn integers(self, bits: u32) -> Self {
        Self { bits, is_float: false, ..self }
    }

    pub fn lane(self) -> String {
        match (self.is_float, self.bits) {
            (true, 32) => "float".into(),
            (true, _) => "double".into(),
            (false, bits) => format!("i{bits}"),
        }
    }

    /// As the name of an intrinsic has it.
    pub fn suffix(self) -> String {
        format!("v{}{}{}", self.lanes, if self.is_float { 'f' } else { 'i' }, self.bits)
    }

    pub fn splat(self, lane: impl fmt::Display) -> String {
        format!("splat ({} {lane})", self.lane())
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{} x {}>", self.lanes, self.lane())
    }
}

impl Generator<'_> {
    /// Most fill a register, and most have as many lanes as the last vector.
    pub(super) fn shape(&mut self) -> Shape {
        let is_float = self.rng.one_in(4);
        let odd = 1 + self.rng.below(128) as u32;
        let widths: &[u32] = if is_float {
            &[32, 64]
        } else {
            &[1, 8, 8, 8, 16, 16, 32, 32, 32, 64, 64, 64, 128, odd]
        };
        let bits = self.rng.pick(widths);
        let lanes = match self.vectors.last() {
            Some((_, last)) if self.rng.one_in(2) => last.lanes,
            _ if self.rng.one_in(3) => self.rng.pick(&[1, 2, 2, 3, 4, 4, 5, 7, 8, 12, 16, 17]),
            _ => (self.rng.pick(&[64, 128, 128, 256, 256, 512]) / bits).clamp(1, 64),
        };
        Shape { lanes: lanes.min(1024 / bits), bits, is_float }
    }

    pub(super) fn vector(&mut self, shape: Shape) -> String {
        if shape.is_float && self.rng.one_in(3) {
            let integers = shape.integers(shape.bits);
            let bits = self.vector(integers);
            return value!(self, "bitcast {integers} {bits} to {shape}");
        }
        match self.rng.below(12) {
            0 => self.constant_vector(shape),
            1 => {
                let lane = self.lane(shape);
                let first =
                    value!(self, "insertelement {shape} poison, {} {lane}, i32 0", shape.lane());
                value!(
                    self,
                    "shufflevector {shape} {first}, {shape} poison, {} zeroinitializer",
                    shape.integers(32)
                )
            }
            choice if choice == 2 || self.vectors.is_empty() => self.input_vector(shape),
            _ => {
                let recent = self.vectors.len().saturating_sub(self.rng.pick(&[1, 3, 100]));
                let (vector, from) = self.rng.pick(&self.vectors[recent..]);
                self.reshape(vector, from, shape)
            }
        }
    }

    pub(super) fn lane(&mut self, shape: Shape) -> String {
        match (shape.is_float, shape.bits) {
            (true, 32) => self.float("float"),
            (true, _) => self.float("double"),
            (false, bits) => self.operand(bits),
        }
    }

    pub(super) fn constant_vector(&mut self, shape: Shape) -> String {
        let is_splat = self.rng.one_in(2);
        let mut lane = || {
            let small = self.rng.below(70) as i128 - 35;
            let edge = self.rng.edge(shape.bits);
            match shape.is_float {
                true => format!("{:#018x}", (small as f64 / 4.0).to_bits()),
                false => {
                    self.rng.pick(&[edge, if shape.bits < 8 { edge } else { small }]).to_string()
                }
            }
        };
        if is_splat {
            return shape.splat(lane());
        }
        let lanes: Vec<_> = (0..shape.lanes).map(|_| lane()).collect();
        format!("<{}>", list(&lanes, |_, lane| format!("{} {lane}", shape.lane())))
    }

    fn input_vector(&mut self, shape: Shape) -> String {
        let loaded = Shape { bits: shape.bits.next_power_of_two().max(8), ..shape };
        let room = (16 * INPUTS as u32).checked_sub(loaded.lanes * loaded.bits / 8);
        let Some(room) = room else { return self.constant_vector(shape) };
        let offset = self.rng.below(room as usize + 1);
        let vector = value!(
            self,
            "load {loaded}, ptr getelementptr (i8, ptr @inputs, i64 {offset}), align 1"
        );
        self.convert_lanes(vector, loaded, shape)
    }

    fn reshape(&mut self, vector: String, from: Shape, to: Shape) -> String {
        if from.lanes * from.bits == to.lanes * to.bits && from != to && !self.rng.one_in(3) {
            let vector = self.without_nans(vector, from);
            return value!(self, "bitcast {from} {vector} to {to}");
        }
        let between = Shape { lanes: to.lanes, ..from };
        let vector =
            if from == between { vector } else { self.shuffle([&vector, &vector], from, to.lanes) };
        self.convert_lanes(vector, between, to)
    }

    fn convert_lanes(&mut self, vector: String, from: Shape, to: Shape) -> String {
        let cast = match (from.is_float, to.is_float) {
            _ if from == to => return vector,
            // Wider conversions call libgcc.
            (true, false) | (false, true) if from.bits.max(to.bits) > 64 => {
                let between = from.integers(64);
                let vector = self.convert_lanes(vector, from, between);
                return self.convert_lanes(vector, between, to);
            }
            (true, false) => return self.integers_from_floats(&vector, from, to),
            (false, true) => self.rng.one_of("sitofp uitofp"),
            (true, true) if from.bits < to.bits => "fpext",
            (true, true) => "fptrunc",
            (false, false) if from.bits < to.bits => self.rng.one_of("zext sext"),
            (false, false) => "trunc",
        };
        value!(self, "{cast} {from} {vector} to {to}")
    }

    fn integers_from_floats(&mut self, vector: &str, from: Shape, to: Shape) -> String {
        let op = self.rng.one_of("fptosi fptoui");
        if self.rng.one_in(3) {
            return value!(
                self,
                "call {to} @llvm.{op}.sat.{}.{}({from} {vector})",
                to.suffix(),
                from.suffix()
            );
        }
        let size = value!(self, "call {from} @llvm.fabs.{}({from} {vector})", from.suffix());
        let (kept, log2) = if op == "fptosi" { (vector, to.bits - 1) } else { (&*size, to.bits) };
        let limit = from.splat(format!("{:#x}", f64::from(log2).exp2().to_bits()));
        let fits = value!(self, "fcmp olt {from} {size}, {limit}");
        let in_range = value!(
            self,
            "select {} {fits}, {from} {kept}, {from} {}",
            from.integers(1),
            from.splat("0.5")
        );
        value!(self, "{op} {from} {in_range} to {to}")
    }

    /// Most shuffles have a pattern, as those of a vectoriser do.
    pub(super) fn shuffle(&mut self, [a, b]: [&str; 2], from: Shape, lanes: u32) -> String {
        let count = from.lanes as usize;
        let [any, other] = [(); 2].map(|()| self.rng.below(2 * count));
        let first = self.rng.pick(&[0, 0, 1, count / 2, count, any]);
        let group = self.rng.pick(&[1, 2, 4, 8]);
        let salt: Vec<_> = (0..8).map(|_| self.rng.below(8)).collect();
        let pattern = self.rng.below(11);
        let pick = |lane: usize| match pattern {
            0 => first,
            1 => first + lane,
            2 => first + 2 * lane,
            3 => first + lane / 2 + lane % 2 * count,
            4 => first + (lane & !1) + lane % 2 * count,
            5 => first + 64 * count - 1 - lane,
            6 if lane == other % count => any,
            6 => lane,
            7 => lane / group * group + salt[lane % group] % group,
            8 => salt[lane / group % 8] * group + lane % group,
            9 => self.rng.below(count),
            _ => self.rng.below(2 * count),
        };
        let picks: Vec<_> = (0..lanes as usize).map(pick).collect();
        let picks = list(&picks, |_, pick| format!("i32 {}", pick % (2 * count)));
        value!(self, "shufflevector {from} {a}, {from} {b}, <{lanes} x i32> <{picks}>")
    }

    pub(super) fn without_nans(&mut self, vector: String, shape: Shape) -> String {
        if !shape.is_float {
            return vector;
        }
        let is_nan = value!(self, "fcmp uno {shape} {vector}, zeroinitializer");
        value!(
            self,
            "select {} {is_nan}, {shape} {}, {shape} {vector}",
            shape.integers(1),
            shape.splat("7.0")
        )
    }

    /// Lanes are stored as whole bytes, since the padding of any other width is unspecified.
    pub(super) fn observe_vector(&mut self, vector: String, shape: Shape) {
        let stored = Shape { bits: shape.bits.next_power_of_two().max(8), ..shape };
        let vector = self.without_nans(vector, shape);
        let vector = self.convert_lanes(vector, shape, stored);
        let slots = (stored.lanes * stored.bits).div_ceil(128) as usize;
        let slot = (self.outputs % OUTPUTS).min(OUTPUTS - slots);
        put!(
            self,
            "store {stored} {vector}, ptr getelementptr (i128, ptr @outputs, i64 {slot}), align 16"
        );
        self.outputs += slots;
    }
}
