//! Floating point. Which NaN an operation yields is unspecified, so none shows its bits.

use super::{Generator, Host};

/// Each is exactly a `float`.
const CONSTANTS: [f32; 10] =
    [0.0, 1.0, 0.5, 0.1, 3.0, 1e-40, 4294967296.0, f32::MAX, f32::INFINITY, f32::NAN];

fn width(ty: &str) -> u32 {
    if ty == "float" { 32 } else { 64 }
}

impl Generator<'_> {
    pub(super) fn float_type(&mut self) -> &'static str {
        self.rng.one_of("float double")
    }

    pub(super) fn float(&mut self, ty: &'static str) -> String {
        match self.rng.below(8) {
            0 => {
                let constant = f64::from(self.rng.pick(&CONSTANTS) * self.rng.pick(&[1.0, -1.0]));
                format!("{:#018x}", constant.to_bits())
            }
            1 => {
                let bits = self.operand(width(ty));
                value!(self, "bitcast i{} {bits} to {ty}", width(ty))
            }
            choice if choice < 4 || self.floats.is_empty() => {
                let bits = self.width();
                let op = self.rng.one_of("sitofp uitofp");
                let bits = self.convertible(bits);
                let integer = self.operand(bits);
                value!(self, "{op} i{bits} {integer} to {ty}")
            }
            _ => match self.rng.pick(&self.floats) {
                (float, from) if from == ty => float,
                (float, "float") => value!(self, "fpext float {float} to double"),
                (float, _) => value!(self, "fptrunc double {float} to float"),
            },
        }
    }

    /// Wider conversions call libgcc.
    fn convertible(&self, bits: u32) -> u32 {
        if self.program.host == Host::C { bits } else { bits.min(64) }
    }

    fn without_nan(&mut self, float: &str, ty: &str) -> String {
        let is_nan = value!(self, "fcmp uno {ty} {float}, 0.0");
        value!(self, "select i1 {is_nan}, {ty} 7.0, {ty} {float}")
    }

    pub(super) fn bits_of(&mut self, float: &str, ty: &str) -> (String, u32) {
        let number = self.without_nan(float, ty);
        (value!(self, "bitcast {ty} {number} to i{}", width(ty)), width(ty))
    }

    pub(super) fn float_statement(&mut self) {
        let ty = self.float_type();
        let a = self.float(ty);
        let b = self.float(ty);
        let result = match self.rng.below(12) {
            0..4 => {
                let op = self.rng.one_of("fadd fsub fmul fdiv");
                value!(self, "{op} {ty} {a}, {b}")
            }
            4 => value!(self, "fneg {ty} {a}"),
            5 => {
                let condition = self.condition();
                value!(self, "select i1 {condition}, {ty} {a}, {ty} {b}")
            }
            6 => self.float_call("fabs sqrt rint", ty, &[a]),
            7 => {
                let b = self.without_nan(&b, ty);
                self.float_call("copysign minimum maximum", ty, &[a, b])
            }
            8 | 9 => {
                let c = self.float(ty);
                let c = if self.rng.one_in(2) { value!(self, "fneg {ty} {c}") } else { c };
                self.float_call("fma fmuladd", ty, &[a, b, c])
            }
            _ => {
                let align = self.rng.pick(&[1, 4, 8]);
                let number = self.without_nan(&a, ty);
                let to = self.address(align);
                let from = self.address(align);
                put!(self, "store {ty} {number}, ptr {to}, align {align}");
                value!(self, "load {ty}, ptr {from}, align {align}")
            }
        };
        self.floats.push((result, ty));
    }

    fn float_call(&mut self, names: &'static str, ty: &str, arguments: &[String]) -> String {
        let name = self.rng.one_of(names);
        let arguments = arguments.join(&format!(", {ty} "));
        value!(self, "call {ty} @llvm.{name}.f{}({ty} {arguments})", width(ty))
    }

    pub(super) fn integer_from_float(&mut self, bits: u32) -> (String, u32) {
        let ty = self.float_type();
        let bits = self.convertible(bits);
        let float = self.float(ty);
        let op = self.rng.one_of("fptosi fptoui");
        if self.rng.one_in(2) {
            return (
                value!(self, "call i{bits} @llvm.{op}.sat.i{bits}.f{}({ty} {float})", width(ty)),
                bits,
            );
        }
        let size = self.float_call("fabs", ty, std::slice::from_ref(&float));
        let (kept, log2) = if op == "fptosi" { (&float, bits - 1) } else { (&size, bits.min(127)) };
        let fits = value!(self, "fcmp olt {ty} {size}, {:#x}", f64::from(log2).exp2().to_bits());
        let in_range = value!(self, "select i1 {fits}, {ty} {kept}, {ty} 0.5");
        (value!(self, "{op} {ty} {in_range} to i{bits}"), bits)
    }
}
