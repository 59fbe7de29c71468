//! Random LLVM IR that is free of poison and undefined behaviour, and the C that it calls.

use crate::support::Rng;

/// Appends an instruction, and yields the name of its result.
macro_rules! value {
    ($this:ident, $($format:tt)*) => {{
        let name = format!("%{}", $this.name());
let text = format!($($format)*);
        put!($this, "{name} = {text}");
        name
    }};
}

macro_rules! put {
    ($this:ident, $($format:tt)*) => { $this.body += &(format!($($format)*) + "\n") };
}

mod call;
mod condition;
mod control;
mod float;
mod integer;
mod memory;
mod shape;
mod vector;

/// What a program runs with.
#[derive(Clone, Copy, PartialEq)]
enum Host {
    /// `random.c`, libgcc and libatomic.
    C,
    /// Only what both the interpreter and the simulator have.
    Bare,
}

/// How many numbers of 128 bits `@inputs` and `@outputs` hold.
pub const INPUTS: usize = 8;
pub const OUTPUTS: usize = 512;

pub struct Program {
    pub ir: String,
    pub c: String,
    host: Host,
}

impl Program {
    /// Has a function for each seed, which depends on nothing else.
    pub fn new(seeds: &[u64]) -> Self {
        let ir = "@inputs = external global i128\n@outputs = external global i128\ndeclare void @note(i128)\n";
        let mut program = Self { ir: ir.into(), c: String::new(), host: Host::C };
        for &seed in seeds {
            Generator::function(seed, &[], &mut program);
        }
        let names = list(seeds, |_, seed| format!("f{seed}"));
        program.c += &format!("void (*const functions[])(void *) = {{{names}}};\n");
        program
    }

    /// A module that needs no C. Its `@run` takes the inputs, and after them the 32 bytes of the cells.
    /// It returns `@outputs`, after which comes a digest of the arguments of its calls.
    pub fn bare(seed: u64, tape: &[u8]) -> String {
        let ir = format!(
            "@inputs = global [{INPUTS} x i128] zeroinitializer
            @outputs = global {{ [{OUTPUTS} x i128], i128 }} zeroinitializer
            define void @note(i128 %argument) {{
                %digest = getelementptr i128, ptr @outputs, i64 {OUTPUTS}
                %old = load i128, ptr %digest
                %mixed = mul i128 %old, 1099511628211
                %new = xor i128 %mixed, %argument
                store i128 %new, ptr %digest
                ret void
            }}
            define ptr @run(ptr %p) {{
                call void @llvm.memcpy.p0.p0.i64(ptr @inputs, ptr %p, i64 {}, i1 false)
                %cells = getelementptr i128, ptr %p, i64 {INPUTS}
                call void @f{seed}(ptr %cells)
                ret ptr @outputs
            }}\n",
            16 * INPUTS
        );
        let mut program = Self { ir, c: String::new(), host: Host::Bare };
        Generator::function(seed, tape, &mut program);
        program.ir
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
    /// Likewise the floats, with their types. Which NaN one holds is unspecified.
    floats: Vec<(String, &'static str)>,
    /// Likewise the vectors, in a function that has any.
    vectors: Vec<(String, shape::Shape)>,
    has_vectors: bool,
    /// Each points to 32 initialised bytes, aligned to 16.
    pointers: Vec<String>,
}

impl<'a> Generator<'a> {
    fn function(seed: u64, tape: &[u8], program: &'a mut Program) {
        let mut rng = Rng::with_tape(seed, tape);
        let odd = 1 + rng.below(128) as u32;
        let other = 1 + rng.below(64) as u32;
        let widths =
            (0..3).map(|_| rng.pick(&[1, 8, 16, 32, 32, 64, 128, odd, odd, other])).collect();
        let body = String::new();
        let block = "entry".into();
        let pointers = vec!["%cells".into()];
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
            floats: Vec::new(),
            vectors: Vec::new(),
            has_vectors: seed % 2 == 1,
            pointers,
        };
        for index in 0..INPUTS {
            let bits = this.width();
            let address = value!(this, "getelementptr i128, ptr @inputs, i64 {index}");
            let input = value!(this, "load i128, ptr {address}");
            let input = this.resize(input, 128, bits);
            this.values.push((input, bits));
        }
        (0..this.rng.below(3)).for_each(|_| this.alloca());
        this.variable();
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

    fn statements(&mut self, count: usize, depth: u32) {
        let scope = self.scope();
        (0..count).for_each(|_| self.statement(depth));
        self.observe(scope);
    }

    fn statement(&mut self, depth: u32) {
        if self.has_vectors && depth > 0 && self.rng.one_in(6) {
            return self.vector_statement(depth - 1);
        }
        let bits = self.width();
        let value = match self.rng.below(if depth == 0 { 55 } else { 61 }) {
            0..14 => (self.binary(bits), bits),
            14..20 => (self.idiom(bits), bits),
            20..24 => (self.intrinsic(bits), bits),
            24..27 => (self.condition(), 1),
            27..31 => (self.select(bits), bits),
            31..38 => self.access(bits),
            38..43 => self.atomic(),
            43 => self.call(),
            44..46 => return self.transfer(),
            46..52 => return self.float_statement(),
            52..55 => self.integer_from_float(bits),
            55..60 => (self.fork(bits, depth - 1), bits),
            _ => (self.repeat(bits, depth - 1), bits),
        };
        self.values.push(value);
    }

    /// How many integers and floats there are so far.
    fn scope(&self) -> (usize, usize) {
        (self.values.len(), self.floats.len())
    }

    /// Stores most of the new values, which keeps them alive until now. The others have fewer uses, so
    /// they may be folded into those.
    fn observe(&mut self, (integers, floats): (usize, usize)) {
        let mut observed = self.values[integers..].to_vec();
        for index in floats..self.floats.len() {
            let (float, ty) = self.floats[index].clone();
            observed.push(self.bits_of(&float, ty));
        }
        for (value, bits) in observed {
            if !self.rng.one_in(4) {
                let value = self.resize(value, bits, bits.next_multiple_of(64));
                let slot = self.outputs % OUTPUTS;
                let address = value!(self, "getelementptr i128, ptr @outputs, i64 {slot}");
                put!(self, "store i{} {value}, ptr {address}", bits.next_multiple_of(64));
                self.outputs += 1;
            }
        }
    }
}
