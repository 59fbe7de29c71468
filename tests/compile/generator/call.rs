//! Calls with many arguments of every class.

use super::{Generator, Host, Program, list};

/// A type in C and in IR, its attribute and its width. The last four can be variadic.
type Param = (&'static str, &'static str, &'static str, u32);
const PARAMS: [Param; 11] = [
    ("_Bool", "i1", "zeroext", 1),
    ("int8_t", "i8", "signext", 8),
    ("uint8_t", "i8", "zeroext", 8),
    ("int16_t", "i16", "signext", 16),
    ("uint16_t", "i16", "zeroext", 16),
    ("uint32_t", "i32", "signext", 32),
    ("float", "float", "", 32),
    ("int32_t", "i32", "signext", 32),
    ("int64_t", "i64", "", 64),
    ("u128", "i128", "", 128),
    ("double", "double", "", 64),
];

impl Generator<'_> {
    /// Calls C, which hands the same arguments back to IR. Without C, calls that IR directly.
    pub(super) fn call(&mut self) -> (String, u32) {
        let name = self.name() + &format!("_{}", self.seed);
        let named = 1 + self.rng.below(24);
        let kinds = self.rng.pick(&[
            &PARAMS[..],
            &PARAMS,
            &[PARAMS[6], PARAMS[10], PARAMS[9]],
            &[PARAMS[6], PARAMS[10]],
        ]);
        let mut params: Vec<_> = (0..named).map(|_| self.rng.pick(kinds)).collect();
        let is_bare = self.program.host == Host::Bare;
        let variadic = if is_bare { 0 } else { self.rng.pick(&[0, 0, 3, 9]) };
        params.extend((0..variadic).map(|_| self.rng.pick(&PARAMS[7..])));
        let returned = self.rng.below(params.len());
        let signature = self.program.callees(&name, &params, named, returned);
        let name = if is_bare { name + "_back" } else { name };
        let arguments = params.iter().map(|&(_, ty, attribute, bits)| {
            let value = self.operand(bits);
            format!("{ty} {attribute} {}", value!(self, "bitcast i{bits} {value} to {ty}"))
        });
        let arguments = arguments.collect::<Vec<_>>().join(", ");
        let (_, ty, attribute, bits) = params[returned];
        let result = value!(self, "call {attribute} {ty} ({signature}) @{name}({arguments})");
        (value!(self, "bitcast {ty} {result} to i{bits}"), bits)
    }
}

impl Program {
    /// Defines `name` in C and `name_back` in IR. Returns the former's parameter types.
    fn callees(&mut self, name: &str, params: &[Param], named: usize, returned: usize) -> String {
        let (c_result, result, extension, _) = params[returned];
        let dots = if named < params.len() { ", ..." } else { "" };
        let in_c = |params| list(params, |i, param: &Param| format!("{} a{i}", param.0));
        let types = list(&params[..named], |_, param| param.1.into()) + dots;
        let mut c = String::new();
        let mut ir = String::new();
        if named < params.len() {
            c += &format!("va_list rest; va_start(rest, a{});\n", named - 1);
        }
        for (i, &(c_type, ty, attribute, bits)) in params.iter().enumerate() {
            if i >= named {
                c += &format!("{c_type} a{i} = va_arg(rest, {c_type});\n");
            }
            c += &if ty.starts_with('i') {
                format!("note(a{i});\n")
            } else {
                format!("note_bytes(&a{i}, sizeof a{i});\n")
            };
            let cast = if bits == 128 {
                "bitcast"
            } else if attribute == "zeroext" {
                "zext"
            } else {
                "sext"
            };
            ir += &format!(
                "%b{i} = bitcast {ty} %a{i} to i{bits}\n%c{i} = {cast} i{bits} %b{i} to i128\n"
            );
            ir += &format!("call void @note(i128 %c{i})\n");
        }
        let all = in_c(params);
        let arguments = list(params, |i, _| format!("a{i}"));
        self.c += &format!(
            "{c_result} {name}_back({all});\n{c_result} {name}({}{dots}) {{\n",
            in_c(&params[..named])
        );
        self.c += &format!("{c}return {name}_back({arguments});\n}}\n");
        let all = list(params, |i, (_, ty, attribute, _)| format!("{ty} {attribute} %a{i}"));
        self.ir += &format!("declare {result} @{name}({types})\n");
        self.ir += &format!(
            "define {extension} {result} @{name}_back({all}) {{\n{ir}ret {result} %a{returned}\n}}\n"
        );
        types
    }
}
