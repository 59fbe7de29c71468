//! Random LLVM IR that is free of poison and undefined behaviour, and the C that it calls.

use crate::support::Rng;

const RMW: &str =
    "xchg add sub and nand or xor max min umax umin uinc_wrap udec_wrap usub_cond usub_sat";
const ORDERINGS: &str = "monotonic acquire release acq_rel seq_cst";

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

pub struct Program {
    pub ir: String,
    pub c: String,
}

impl Program {
    /// Has a function for each seed, which depends on nothing else.
    pub fn new(seeds: &[u64]) -> Self {
        let ir = "@inputs = external global i128\n@outputs = external global i128\ndeclare void @note(i128)\n";
        let mut program = Self { ir: ir.into(), c: String::new() };
        for &seed in seeds {
            Generator::function(seed, &mut program);
        }
        let names = list(seeds, |_, seed| format!("f{seed}"));
        program.c += &format!("void (*const functions[])(void *) = {{{names}}};\n");
        program
    }
}

fn list<T>(items: &[T], show: impl Fn(usize, &T) -> String) -> String {
    items.iter().enumerate().map(|(index, item)| show(index, item)).collect::<Vec<_>>().join(", ")
}

struct Generator<'a> {
    program: &'a mut Program,
    seed: u64,
    rng: Rng,
    body: String,
    block: String,
    names: usize,
    outputs: usize,
    widths: Vec<u32>,
    /// The values in scope, with their widths.
    values: Vec<(String, u32)>,
    /// Each points to 32 initialised bytes, aligned to 16.
    pointers: Vec<String>,
}

/// Appends an instruction, and yields the name of its result.
macro_rules! value {
    ($this:ident, $($format:tt)*) => {{
        let (name, text) = (format!("%{}", $this.name()), format!($($format)*));
        put!($this, "{name} = {text}");
        name
    }};
}

macro_rules! put {
    ($this:ident, $($format:tt)*) => { $this.body += &(format!($($format)*) + "\n") };
}

impl<'a> Generator<'a> {
    fn function(seed: u64, program: &'a mut Program) {
        let mut rng = Rng(seed);
        let (odd, other) = (1 + rng.below(128) as u32, 1 + rng.below(64) as u32);
        let widths =
            (0..3).map(|_| rng.pick(&[1, 8, 16, 32, 32, 64, 128, odd, odd, other])).collect();
        let (body, block, pointers) = (String::new(), "entry".into(), vec!["%cells".into()]);
        let values = Vec::new();
        let mut this = Self {
            program,
            seed,
            rng,
            body,
            block,
            names: 0,
            outputs: 0,
            widths,
            values,
            pointers,
        };
        for index in 0..8 {
            let bits = this.width();
            let address = value!(this, "getelementptr i128, ptr @inputs, i64 {index}");
            let input = value!(this, "load i128, ptr {address}");
            let input = this.resize(input, 128, bits);
            this.values.push((input, bits));
        }
        (0..this.rng.below(3)).for_each(|_| this.alloca());
        let count = this.rng.pick(&[5, 20, 50]);
        this.statements(count, 2);
        let frame = this.rng.pick(&["", "\"frame-pointer\"=\"all\""]);
        let body = this.body;
        this.program.ir +=
            &format!("define void @f{seed}(ptr %cells) {frame} {{\nentry:\n{body}ret void\n}}\n");
        this.program.c += &format!("void f{seed}(void *);\n");
    }

    fn name(&mut self) -> String {
        self.names += 1;
        format!("v{}", self.names)
    }

    fn start(&mut self, block: &str) {
        put!(self, "{block}:");
        self.block = block.into();
    }

    fn width(&mut self) -> u32 {
        self.rng.pick(&self.widths)
    }

    fn resize(&mut self, value: String, from: u32, to: u32) -> String {
        let cast = if from > to { "trunc" } else { self.rng.one_of("zext sext") };
        if from == to { value } else { value!(self, "{cast} i{from} {value} to i{to}") }
    }

    fn operand(&mut self, bits: u32) -> String {
        if self.rng.one_in(5) {
            return self.rng.edge(bits).to_string();
        }
        let recent = self.values.len().saturating_sub(self.rng.pick(&[1, 3, 100]));
        let (value, from) = self.rng.pick(&self.values[recent..]);
        self.resize(value, from, bits)
    }

    fn condition(&mut self) -> String {
        if self.rng.one_in(4) {
            return self.operand(1);
        }
        let (bits, cond) = (self.width(), self.rng.one_of("eq ne slt sle sgt sge ult ule ugt uge"));
        let (a, b) = (self.operand(bits), self.operand(bits));
        value!(self, "icmp {cond} i{bits} {a}, {b}")
    }

    /// Ends by storing most of the new values, which keeps them all alive until then.
    fn statements(&mut self, count: usize, depth: u32) {
        let first = self.values.len();
        for _ in 0..count {
            let bits = self.width();
            let value = match self.rng.below(if depth == 0 { 36 } else { 40 }) {
                0..17 => (self.binary(bits), bits),
                17..20 => (self.condition(), 1),
                20..23 => {
                    let (condition, a, b) =
                        (self.condition(), self.operand(bits), self.operand(bits));
                    (value!(self, "select i1 {condition}, i{bits} {a}, i{bits} {b}"), bits)
                }
                23..28 => self.access(bits),
                28..35 => self.atomic(),
                35 => self.call(),
                36..39 => (self.fork(bits, depth - 1), bits),
                _ => (self.repeat(bits, depth - 1), bits),
            };
            self.values.push(value);
        }
        for index in first..self.values.len() {
            if !self.rng.one_in(4) {
                let (value, bits) = self.values[index].clone();
                let (value, slot) =
                    (self.resize(value, bits, bits.next_multiple_of(64)), self.outputs % 512);
                let address = value!(self, "getelementptr i128, ptr @outputs, i64 {slot}");
                put!(self, "store i{} {value}, ptr {address}", bits.next_multiple_of(64));
                self.outputs += 1;
            }
        }
    }

    fn binary(&mut self, bits: u32) -> String {
        let op =
            self.rng.one_of("add sub mul and or xor shl lshr ashr udiv urem sdiv srem smin umax");
        let (a, mut b) = (self.operand(bits), self.operand(bits));
        let constant = b.parse::<i128>().ok();
        match op {
            "smin" | "umax" => {
                return value!(self, "call i{bits} @llvm.{op}.i{bits}(i{bits} {a}, i{bits} {b})");
            }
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

    fn alloca(&mut self) {
        let (size, align) =
            (self.rng.pick(&[32, 2016, 2048, 40000, 300_000]), self.rng.pick(&[16, 16, 64, 8192]));
        let slot = value!(self, "alloca [{size} x i8], align {align}");
        let pointer = value!(self, "getelementptr i8, ptr {slot}, i64 {}", size - 32);
        put!(
            self,
            "call void @llvm.memcpy.p0.p0.i64(ptr {pointer}, ptr @inputs, i64 32, i1 false)"
        );
        let address = value!(self, "ptrtoint ptr {slot} to i64");
        let misalignment = value!(self, "and i64 {address}, {}", align - 1);
        self.values.push((misalignment, 64));
        self.pointers.push(pointer);
    }

    fn address(&mut self, align: u32) -> String {
        let base = self.rng.pick(&self.pointers);
        let mut offset = (self.rng.below(17) as u32 / align * align).to_string();
        if self.rng.one_in(3) {
            let any = self.operand(8);
            offset = value!(self, "and i8 {any}, {}", 16 - align);
        }
        value!(self, "getelementptr i8, ptr {base}, i8 {offset}")
    }

    /// Whole bytes only, since the padding of any other width is unspecified.
    fn access(&mut self, bits: u32) -> (String, u32) {
        let (bits, align) = (bits.next_multiple_of(8), self.rng.pick(&[1, 2, 4, 8, 16]));
        let (to, from, value) = (self.address(align), self.address(align), self.operand(bits));
        put!(self, "store i{bits} {value}, ptr {to}, align {align}");
        (value!(self, "load i{bits}, ptr {from}, align {align}"), bits)
    }

    fn atomic(&mut self) -> (String, u32) {
        let (bits, order) = (self.width().next_power_of_two().max(8), self.rng.one_of(ORDERINGS));
        let (p, a, align) = (self.address(bits / 8), self.operand(bits), bits / 8);
        let old = match self.rng.below(7) {
            0 => {
                put!(self, "store atomic i{bits} {a}, ptr {p} seq_cst, align {align}");
                value!(self, "load atomic i{bits}, ptr {p} acquire, align {align}")
            }
            1 | 2 => {
                let (current, other) = (value!(self, "load i{bits}, ptr {p}"), self.operand(bits));
                let expected = self.rng.pick(&[&a, &current, &other]);
                let pair = value!(
                    self,
                    "cmpxchg ptr {p}, i{bits} {expected}, i{bits} {a} {order} monotonic"
                );
                let flag = value!(self, "extractvalue {{ i{bits}, i1 }} {pair}, 1");
                self.values.push((flag, 1));
                value!(self, "extractvalue {{ i{bits}, i1 }} {pair}, 0")
            }
            3 if bits == 64 => {
                let before = value!(self, "atomicrmw xchg ptr {p}, ptr {p} {order}");
                value!(self, "cmpxchg ptr {p}, ptr {p}, ptr {before} {order} acquire");
                value!(self, "ptrtoint ptr {before} to i64")
            }
            _ => {
                let op = self.rng.one_of(RMW);
                value!(self, "atomicrmw {op} ptr {p}, i{bits} {a} {order}")
            }
        };
        (old, bits)
    }

    /// A branch or a switch, one of whose edges goes straight to the join.
    fn fork(&mut self, bits: u32, depth: u32) -> String {
        let (join, arms) = (self.name(), [self.name(), self.name()]);
        let mut incoming = format!("[{}, %{}]", self.operand(bits), self.block);
        let width = self.width();
        let arms = if width < 4 || self.rng.one_in(2) {
            let (condition, mut targets) = (self.condition(), [&join, &arms[0]]);
            targets.rotate_left(self.rng.below(2));
            put!(self, "br i1 {condition}, label %{}, label %{}", targets[0], targets[1]);
            &arms[..1]
        } else {
            let (key, mut cases) = (self.operand(width), vec![-1, 1]);
            cases.extend((0..self.rng.below(12)).map(|_| self.rng.edge(width)));
            cases.sort_unstable();
            cases.dedup();
            let cases = list(&cases, |i, case| format!("i{width} {case} TO %{}", arms[i % 2]));
            put!(
                self,
                "switch i{width} {key}, label %{join} [{}]",
                cases.replace(',', "").replace(" TO", ", label")
            );
            &arms[..]
        };
        for arm in arms {
            let (scope, count) = (self.values.len(), self.rng.below(5));
            self.start(arm);
            self.statements(count, depth);
            incoming += &format!(", [{}, %{}]", self.operand(bits), self.block);
            put!(self, "br label %{join}");
            self.values.truncate(scope);
        }
        self.start(&join);
        value!(self, "phi i{bits} {incoming}")
    }

    /// Three rounds of a loop whose two variables change places.
    fn repeat(&mut self, bits: u32, depth: u32) -> String {
        let ([head, latch, exit], before) = ([(); 3].map(|()| self.name()), self.block.clone());
        let (a, b) = (self.operand(bits), self.operand(bits));
        put!(self, "br label %{head}");
        self.start(&head);
        put!(self, "%{head}.i = phi i8 [3, %{before}], [%{head}.left, %{latch}]");
        put!(self, "%{head}.a = phi i{bits} [{a}, %{before}], [%{head}.next, %{latch}]");
        put!(self, "%{head}.b = phi i{bits} [{b}, %{before}], [%{head}.a, %{latch}]");
        self.values.extend([(format!("%{head}.a"), bits), (format!("%{head}.b"), bits)]);
        self.statements(5, depth);
        let next = if self.rng.one_in(3) { format!("%{head}.b") } else { self.operand(bits) };
        put!(self, "%{head}.next = freeze i{bits} {next}\nbr label %{latch}");
        self.start(&latch);
        put!(self, "%{head}.left = add i8 %{head}.i, -1");
        let again = value!(self, "icmp ne i8 %{head}.left, 0");
        put!(self, "br i1 {again}, label %{head}, label %{exit}");
        self.start(&exit);
        format!("%{head}.b")
    }

    /// Calls C, which hands the same arguments back to IR.
    fn call(&mut self) -> (String, u32) {
        let (name, named) = (self.name() + &format!("_{}", self.seed), 1 + self.rng.below(24));
        let kinds = self.rng.pick(&[
            &PARAMS[..],
            &PARAMS,
            &[PARAMS[6], PARAMS[10], PARAMS[9]],
            &[PARAMS[6], PARAMS[10]],
        ]);
        let mut params: Vec<_> = (0..named).map(|_| self.rng.pick(kinds)).collect();
        params.extend((0..self.rng.pick(&[0, 0, 3, 9])).map(|_| self.rng.pick(&PARAMS[7..])));
        let returned = self.rng.below(params.len());
        let signature = self.program.callees(&name, &params, named, returned);
        let arguments = params.iter().map(|&(_, ty, attribute, bits)| {
            let value = self.operand(bits);
            format!("{ty} {attribute} {}", value!(self, "bitcast i{bits} {value} to {ty}"))
        });
        let (arguments, (_, ty, attribute, bits)) =
            (arguments.collect::<Vec<_>>().join(", "), params[returned]);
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
        let (mut c, mut ir) = (String::new(), String::new());
        if named < params.len() {
            c += &format!("va_list rest; va_start(rest, a{});\n", named - 1);
        }
        for (i, &(c_type, ty, attribute, bits)) in params.iter().enumerate() {
            if i >= named {
                c += &format!("{c_type} a{i} = va_arg(rest, {c_type});\n");
            }
            c += &match ty.starts_with('i') {
                true => format!("note(a{i});\n"),
                false => format!("note_bytes(&a{i}, sizeof a{i});\n"),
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
        let (all, arguments) = (in_c(params), list(params, |i, _| format!("a{i}")));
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
