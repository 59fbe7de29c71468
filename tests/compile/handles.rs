//! A value, block or global of another builder or module is refused, though its number is in range.

use loongasm::ir::{
    BinOp, Block, Builder, CheckedOp, Direction, Extremum, Global, Module, Reduction, Sign,
    Signature, Type, Value,
};
use loongasm::module::Binding;

/// A builder with a few of everything, so that any other's numbers are valid in it.
fn builder() -> (Builder, [Value; 3], Block) {
    let mut builder = Builder::new(Signature::new().param(Type::I64).result(Type::I64));
    let param = builder.params(builder.entry())[0];
    let constant = builder.constant(Type::I64, 1);
    let sum = builder.binary(BinOp::Add, param, constant);
    let block = builder.block(&[]);
    (builder, [param, constant, sum], block)
}

/// Finishes a function that jumps to `target`, fills `filled` and returns `result`.
fn define(mut builder: Builder, target: Block, filled: Block, result: Value) -> Result<(), String> {
    builder.jump(target, &[]);
    builder.switch_to(filled);
    builder.ret(&[result]);
    let mut module = Module::new();
    let function = module.global("f");
    module.define_function(function, Binding::Global, builder).map_err(|error| error.to_string())
}

#[test]
fn values_and_blocks_of_another_builder() {
    let (ours, values, block) = builder();
    let (theirs, foreign_values, foreign_block) = builder();
    for (value, foreign) in values.into_iter().zip(foreign_values) {
        assert_eq!(define(ours.clone(), block, block, value), Ok(()));
        assert!(define(ours.clone(), block, block, foreign).unwrap_err().contains("another"));
    }
    assert!(define(ours.clone(), foreign_block, block, values[0]).unwrap_err().contains("another"));
    assert!(define(ours.clone(), block, foreign_block, values[0]).unwrap_err().contains("another"));
    assert_eq!(ours.params(theirs.entry()), []);
}

#[test]
fn results_of_another_builders_expansions() {
    let expansions: [fn(&mut Builder, Value) -> Value; 13] = [
        Builder::leading_zeros,
        Builder::trailing_zeros,
        Builder::count_ones,
        Builder::swap_bytes,
        Builder::reverse_bits,
        Builder::abs,
        |b, x| b.rotate(Direction::Right, x, x),
        |b, x| b.funnel_shift(Direction::Left, x, x, x),
        |b, x| b.extremum(Extremum::Min, Sign::Signed, x, x),
        |b, x| b.with_overflow(CheckedOp::Mul, Sign::Signed, x, x)[0],
        |b, x| b.saturating(CheckedOp::Add, Sign::Unsigned, x, x),
        |b, x| {
            let vector = b.splat(x, 2);
            b.extract_lane(vector, x)
        },
        |b, x| {
            let vector = b.vector(&[x, x]);
            b.reduce(Reduction::Add, vector)
        },
    ];
    for (number, expand) in expansions.into_iter().enumerate() {
        let [(ours, own, block), (_, foreign, _)] = [(); 2].map(|()| {
            let (mut builder, [param, ..], block) = builder();
            let result = expand(&mut builder, param);
            (builder, result, block)
        });
        assert_eq!(define(ours.clone(), block, block, own), Ok(()), "{number}");
        assert!(define(ours, block, block, foreign).is_err(), "{number}");
    }
}

#[test]
fn globals_of_another_module() {
    let foreign: Global = Module::new().global("theirs");
    let mut module = Module::new();
    let function = module.global("f");
    let defined = module.define_variable(foreign, Binding::Global, &[0], 1);
    assert!(defined.unwrap_err().message().contains("another"));

    let mut builder = Builder::new(Signature::new().result(Type::PTR));
    let address = builder.address_of(foreign);
    builder.ret(&[address]);
    let used = module.define_function(function, Binding::Global, builder);
    assert!(used.unwrap_err().message().contains("another"));
}

#[test]
fn handles_made_after_a_clone_are_not_shared() {
    let (mut ours, _, block) = builder();
    let mut clone = ours.clone();
    let one = ours.constant(Type::I64, 1);
    let two = clone.constant(Type::I64, 2);
    assert!(define(clone.clone(), block, block, one).unwrap_err().contains("another"));
    assert_eq!(define(clone, block, block, two), Ok(()));

    let mut module = Module::new();
    let mut clone = module.clone();
    let foreign = module.global("f");
    clone.global("g");
    assert!(clone.define_variable(foreign, Binding::Global, &[0], 1).is_err());
}
