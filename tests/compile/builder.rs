//! What `ir::Builder` can say, against the host's arithmetic.

use loongasm::ir::{
    BinOp, Builder, Cast, CheckedOp, Direction, Extremum, Interpreter, Module, Reduction, Sign,
    Signature, Type, Value,
};
use loongasm::isa::{Cpu, Feature};
use loongasm::module::Binding;
use loongasm::{codegen, elf};

use crate::call::callable;
use crate::support::{Rng, functions};

type Build = fn(&mut Builder, Value, Value) -> Value;
type Row = (&'static str, Build, fn(u64, u64) -> u64);

fn signature() -> Signature {
    Signature::new().param(Type::I64).param(Type::I64).result(Type::I64)
}

fn define(module: &mut Module, name: &str, body: impl FnOnce(&mut Builder, Value, Value)) {
    let mut builder = Builder::new(signature());
    let &[a, b] = builder.params(builder.entry()) else { unreachable!() };
    body(&mut builder, a, b);
    let function = module.global(name);
    module.define_function(function, Binding::Global, builder).unwrap();
}

fn object(module: &Module, cpu: Cpu) -> Vec<u8> {
    elf::write(&codegen::compile(module, codegen::Options::new().cpu(cpu)).unwrap()).unwrap()
}

fn bytes(builder: &mut Builder, value: Value) -> Value {
    builder.cast(Cast::Bitcast, value, Type::I8.vector(8).unwrap())
}

fn by_bytes(a: u64, b: u64, combine: fn(u8, u8) -> u8) -> u64 {
    u64::from_le_bytes(std::array::from_fn(|n| combine(a.to_le_bytes()[n], b.to_le_bytes()[n])))
}

#[rustfmt::skip]
const ROWS: &[Row] = &[
    ("leading_zeros", |it, a, _| it.leading_zeros(a), |a, _| a.leading_zeros().into()),
    ("trailing_zeros", |it, a, _| it.trailing_zeros(a), |a, _| a.trailing_zeros().into()),
    ("count_ones", |it, a, _| it.count_ones(a), |a, _| a.count_ones().into()),
    ("swap_bytes", |it, a, _| it.swap_bytes(a), |a, _| a.swap_bytes()),
    ("reverse_bits", |it, a, _| it.reverse_bits(a), |a, _| a.reverse_bits()),
    ("rotate", |it, a, b| it.rotate(Direction::Left, a, b), |a, b| a.rotate_left(b as u32)),
    ("abs", |it, a, _| it.abs(a), |a, _| a.cast_signed().unsigned_abs()),
    ("extremum", |it, a, b| it.extremum(Extremum::Max, Sign::Unsigned, a, b), u64::max),
    ("saturating", |it, a, b| it.saturating(CheckedOp::Add, Sign::Unsigned, a, b), u64::saturating_add),
    ("with_overflow", |it, a, b| {
        let [_, overflows] = it.with_overflow(CheckedOp::Mul, Sign::Signed, a, b);
        it.cast(Cast::ZExt, overflows, Type::I64)
    }, |a, b| a.cast_signed().overflowing_mul(b.cast_signed()).1.into()),
    ("lanes", |it, a, b| {
        let [a, b] = [a, b].map(|value| bytes(it, value));
        let sums = it.saturating(CheckedOp::Sub, Sign::Unsigned, a, b);
        it.cast(Cast::Bitcast, sums, Type::I64)
    }, |a, b| by_bytes(a, b, u8::saturating_sub)),
    ("shuffle", |it, a, b| {
        let [a, b] = [a, b].map(|value| bytes(it, value));
        let mixed = it.shuffle(a, b, &[4, 5, 6, 7, 8, 9, 10, 11]);
        it.cast(Cast::Bitcast, mixed, Type::I64)
    }, |a, b| a >> 32 | b << 32),
    ("reduce", |it, a, b| {
        let one = it.constant(Type::I32, 1);
        let [built, copies] = [it.vector(&[a, b, b]), it.splat(a, 3)];
        let last = it.extract_lane(built, one);
        let changed = it.insert_lane(copies, last, one);
        let products = it.binary(BinOp::Mul, built, changed);
        it.reduce(Reduction::Add, products)
    }, |a, b| a.wrapping_mul(a).wrapping_add(b.wrapping_mul(b)).wrapping_add(a.wrapping_mul(b))),
];

#[test]
fn each_operation_agrees_with_the_host() {
    let mut module = Module::new();
    for (name, build, _) in ROWS {
        define(&mut module, name, |builder, a, b| {
            let result = build(builder, a, b);
            builder.ret(&[result]);
        });
    }
    let mut interpreter = Interpreter::new(&module).unwrap();
    let mut rng = Rng::new(7);
    for cpu in [Cpu::LA664, Cpu::GENERIC, Cpu::GENERIC.without(Feature::Lsx)] {
        let object = object(&module, cpu);
        for (name, _, expected) in ROWS {
            let mut compiled = callable(&object, name);
            for _ in 0..100 {
                let [a, b] = [(); 2].map(|()| rng.edge(64) as u64);
                let interpreted = interpreter.call(name, &[a.into(), b.into()]).unwrap()[0] as u64;
                assert_eq!(
                    [compiled(a, b), interpreted],
                    [expected(a, b); 2],
                    "{name}({a:#x}, {b:#x})"
                );
            }
        }
    }
}

#[test]
fn a_tail_call_is_a_jump_and_a_trap_is_one_instruction() {
    let mut module = Module::new();
    let callee = module.global("callee");
    define(&mut module, "callee", |builder, a, b| {
        let difference = builder.binary(BinOp::Sub, a, b);
        builder.ret(&[difference]);
    });
    define(&mut module, "caller", |builder, a, b| {
        let callee = builder.address_of(callee);
        builder.tail_call(callee, signature(), &[b, a]);
    });
    define(&mut module, "trap", |builder, _, _| builder.trap());
    let object = object(&module, Cpu::GENERIC);
    assert_eq!(callable(&object, "caller")(2, 9), 7);
    let code = functions(&object);
    assert!(
        code["caller"].iter().all(|inst| !inst.to_string().contains("$ra")),
        "{:?}",
        code["caller"]
    );
    assert!(matches!(code["trap"][..], [only] if only.word() == 0x3860_0400), "{:?}", code["trap"]);
}
