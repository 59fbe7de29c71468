//! `half` and `bfloat`, against LLVM's own arithmetic as `rustc_apfloat` has it.

use rustc_apfloat::ieee::{BFloat, Double, Half, Single};
use rustc_apfloat::{Float, FloatConvert};

use crate::call::callable;
use crate::support::{Rng, object};

fn module(ty: &str) -> String {
    let function = |name: &str, from: &str, bits: u32, body: &str, to: &str, result_bits: u32| {
        let narrow = if bits == 64 { "bitcast" } else { "trunc" };
        format!(
            "define i{result_bits} @{name}(i64 %x, i64 %y) {{
                %i = {narrow} i64 %x to i{bits}  %j = {narrow} i64 %y to i{bits}
                %a = bitcast i{bits} %i to {from}  %b = bitcast i{bits} %j to {from}
                %r = {body}  %bits = bitcast {to} %r to i{result_bits}  ret i{result_bits} %bits
            }}\n"
        )
    };
    [
        function("widen", ty, 16, &format!("fpext {ty} %a to float"), "float", 32),
        function("from_float", "float", 32, &format!("fptrunc float %a to {ty}"), ty, 16),
        function("from_double", "double", 64, &format!("fptrunc double %a to {ty}"), ty, 16),
        function("from_integer", "i64", 64, &format!("sitofp i64 %a to {ty}"), ty, 16),
        function("add", ty, 16, &format!("fadd {ty} %a, %b"), ty, 16),
        function(
            "fused",
            ty,
            16,
            &format!("call {ty} @llvm.fma({ty} %a, {ty} %b, {ty} %c)"),
            ty,
            16,
        )
        .replace(
            "%r =",
            &format!(
                "%z = lshr i64 %y, 16  %k = trunc i64 %z to i16  %c = bitcast i16 %k to {ty}  %r ="
            ),
        ),
        function("divide", ty, 16, &format!("fdiv {ty} %a, %b"), ty, 16),
    ]
    .concat()
}

#[track_caller]
fn assert_same<F: Float>(found: u64, expected: F, what: (&str, u64, u64)) {
    let found = F::from_bits(u128::from(found) & ((1 << F::BITS) - 1));
    assert!(
        found.bitwise_eq(expected) || found.is_nan() && expected.is_nan(),
        "{what:x?}: {found}, not {expected}"
    );
}

fn check<F: Float + FloatConvert<Single> + FloatConvert<Double>>(ty: &str)
where
    Single: FloatConvert<F>,
    Double: FloatConvert<F>,
{
    let object = object(module(ty)).unwrap();
    let [mut widen, mut from_float, mut from_double, mut from_integer, mut add, mut divide] =
        ["widen", "from_float", "from_double", "from_integer", "add", "divide"]
            .map(|name| callable(&object, name));
    let mut fused = callable(&object, "fused");
    let mut rng = Rng::new(16);
    for bits in (0..0x10000).step_by(7).chain([0x7bff, 0x7c00, 0x7f7f, 0x7f80, 0x8000]) {
        let a = F::from_bits(bits.into());
        let single: Single = a.convert(&mut false).value;
        let double: Double = a.convert(&mut false).value;
        assert_same(widen(bits, 0), single, ("widen", bits, 0));

        // Just below, at and just above a tie, where rounding twice would go wrong.
        let nudge = rng.pick(&[u64::MAX, 0, 1]);
        let near = |bits: u128, precision: usize| {
            (bits as u64 + (1 << (precision - F::PRECISION - 1))).wrapping_add(nudge)
        };
        let x = near(single.to_bits(), Single::PRECISION) & 0xffff_ffff;
        assert_same::<F>(
            from_float(x, 0),
            Single::from_bits(x.into()).convert(&mut false).value,
            ("float", x, 0),
        );
        let x = near(double.to_bits(), Double::PRECISION);
        assert_same::<F>(
            from_double(x, 0),
            Double::from_bits(x.into()).convert(&mut false).value,
            ("double", x, 0),
        );
        let x = (bits << rng.below(49)).wrapping_add(nudge);
        assert_same(
            from_integer(x, 0),
            F::from_i128(x.cast_signed().into()).value,
            ("integer", x, 0),
        );

        let other = rng.word() & 0xffff;
        let b = F::from_bits(other.into());
        assert_same(add(bits, other), (a + b).value, ("add", bits, other));
        assert_same(divide(bits, other), (a / b).value, ("divide", bits, other));

        // Half of the products with 1.5 or -1.5 are ties, which the least addend breaks.
        let one_and_a_half = "1.5".parse::<F>().ok().unwrap().to_bits() as u64;
        let factor = rng.pick(&[other, one_and_a_half, one_and_a_half | 0x8000]);
        let any = rng.word() & 0xffff;
        let addend = rng.pick(&[any, 1, 0x8001]);
        let [b, c] = [factor, addend].map(|bits| F::from_bits(bits.into()));
        let operands = addend << 16 | factor;
        assert_same(fused(bits, operands), a.mul_add(b, c).value, ("fused", bits, operands));
    }
}

#[test]
fn half() {
    check::<Half>("half");
}

#[test]
fn bfloat() {
    check::<BFloat>("bfloat");
}
