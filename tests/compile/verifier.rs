//! The builder accepts anything. Defining the function is what fails.

use loongasm::ErrorKind;
use loongasm::atomic::{Atomic, Ordering, Width};
use loongasm::ir::{BinOp, Builder, Cast, Module, Signature, Type, Value};
use loongasm::module::Binding;

/// `build` gets an `i64` and an `i1`. Its last block is then given a return.
#[track_caller]
fn rejects<T>(why: &str, build: impl FnOnce(&mut Builder, Value, Value) -> T) {
    let mut builder = Builder::new(Signature::new().param(Type::I64).param(Type::I1));
    let params = builder.params(builder.entry()).to_vec();
    build(&mut builder, params[0], params[1]);
    builder.ret(&[]);
    let mut module = Module::new();
    let global = module.global("f");
    let error = module.define_function(global, Binding::Global, builder).expect_err(why);
    assert_eq!((error.kind(), error.function()), (ErrorKind::InvalidIr, Some("f")), "{error}");
    assert!(error.message().contains(why), "{error}");
}

#[test]
fn wrong_types() {
    let store = Atomic::store(Width::W32, Ordering::Release).unwrap();
    rejects("expected operands", |b, word, flag| b.binary(BinOp::Add, word, flag));
    rejects("expected operands", |b, word, _| b.select(word, word, word));
    rejects("expected operands", |b, _, flag| b.load(Type::I8, flag, 1));
    rejects("expected operands", |b, word, _| b.atomic(store, &[word, word]));
    rejects("expected operands", |b, _, _| b.atomic(store, &[]));
    rejects("expected operands", |b, word, _| b.call(word, Signature::new(), &[word]));
    rejects("cannot turn", |b, word, _| b.cast(Cast::SExt, word, Type::I8));
    rejects("cannot turn", |b, word, _| b.cast(Cast::Bitcast, word, Type::F32));
}

#[test]
fn wrong_control_flow() {
    rejects("goes on after its end", |b, _, _| b.unreachable());
    rejects("does not end", |b, _, _| b.block(&[]));
    rejects("expected operands", |b, _, flag| {
        let next = b.block(&[Type::I64]);
        b.jump(next, &[flag]);
        b.switch_to(next);
    });
    rejects("entry block", |b, word, flag| {
        let next = b.block(&[]);
        b.branch(flag, (b.entry(), &[word, flag]), (next, &[]));
        b.switch_to(next);
    });
    rejects("two cases", |b, _, flag| {
        let next = b.block(&[]);
        b.switch(flag, &[(1, next), (-1, next)], next);
        b.switch_to(next);
    });
    rejects("does not pass its definition", |b, word, flag| {
        let side = b.block(&[]);
        let join = b.block(&[]);
        b.branch(flag, (side, &[]), (join, &[]));
        b.switch_to(side);
        let sum = b.binary(BinOp::Add, word, word);
        b.jump(join, &[]);
        b.switch_to(join);
        b.store(word, sum, 8);
    });
}

#[test]
fn foreign_handles() {
    let mut other = Builder::new(Signature::new());
    let value = (0..9).map(|n| other.constant(Type::I64, n)).last().unwrap();
    let block = other.block(&[]);
    let mut module = Module::new();
    let [_, global] = ["a", "b"].map(|name| module.global(name));
    rejects("another function", |b, word, _| b.binary(BinOp::Add, value, word));
    rejects("another function", |b, _, _| b.jump(block, &[]));
    rejects("another function", |b, _, _| b.address_of(global));
}
