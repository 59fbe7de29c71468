//! The ops on values that no recorded run has, against the host's arithmetic and NumPy's rules.

use loongasm::frontend::mlir::Options;
use loongasm::isa::{Cpu, Fpr, Gpr};
use loongasm::sim::{Image, Machine, Protection};

use crate::support::Rng;

struct Function {
    machine: Machine,
    entry: u64,
    memory: u64,
}

impl Function {
    fn new(text: &str) -> Self {
        let object = crate::object(text, &Options::new().elementwise(true), Default::default());
        let image = Image::load(&object.unwrap_or_else(|error| panic!("{error}\n{text}"))).unwrap();
        let entry = image.symbol("f").unwrap();
        let mut machine = Machine::new(image, Cpu::GENERIC);
        let memory = machine.allocate(&[0; 512], Protection::Writable).unwrap();
        machine.spawn(entry).unwrap();
        Self { machine, entry, memory }
    }

    /// Returns the status.
    fn call(&mut self, integers: &[u64], floats: &[u64]) -> u64 {
        let thread = self.machine.threads_mut()[0].jump_to(self.entry).end_at(0x10);
        integers
            .iter()
            .zip(4..)
            .for_each(|(&value, n)| _ = thread.set_gpr(Gpr::new(n).unwrap(), value));
        floats
            .iter()
            .zip(0..)
            .for_each(|(&bits, n)| _ = thread.set_fpr(Fpr::new(n).unwrap(), bits));
        self.machine.run().unwrap();
        self.machine.threads()[0].gpr(Gpr::A0)
    }

    fn words(&self, offset: u64, len: usize) -> Vec<i64> {
        let mut bytes = vec![0; 8 * len];
        self.machine.read(self.memory + offset, &mut bytes).unwrap();
        bytes.as_chunks().0.iter().map(|&word| i64::from_le_bytes(word)).collect()
    }
}

fn on_scalars(op: &str, count: usize, from: &str, to: &str) -> Function {
    let operands = ["%a", "%b"][..count].join(", ");
    let types = vec![format!("tensor<{from}>"); count].join(", ");
    Function::new(&format!(
        "func.func @f(%a: tensor<{from}>, %b: tensor<{from}>) -> tensor<{to}> {{
           %r = \"tf.{op}\"({operands}) : ({types}) -> tensor<{to}>
           return %r : tensor<{to}>
         }}"
    ))
}

#[test]
fn integer_ops_round_and_clamp_as_tensorflow_does() {
    type Meaning = fn(i128, i128, i128) -> Option<i128>;
    fn floor(a: i128, b: i128) -> Option<i128> {
        (a * b.signum()).checked_div_euclid(b.abs())
    }
    let ops: [(&str, Meaning); 12] = [
        ("FloorDiv", |a, b, _| floor(a, b)),
        ("FloorMod", |a, b, _| Some(a - floor(a, b)? * b)),
        ("Div", |a, b, _| a.checked_div(b)),
        ("Minimum", |a, b, _| Some(a.min(b))),
        ("Maximum", |a, b, _| Some(a.max(b))),
        ("LeftShift", |a, b, bits| Some(a << b.clamp(0, bits - 1))),
        ("RightShift", |a, b, bits| Some(a >> b.clamp(0, bits - 1))),
        ("Less", |a, b, _| Some((a < b).into())),
        ("GreaterEqual", |a, b, _| Some((a >= b).into())),
        ("Relu", |a, _, _| Some(a.max(0))),
        ("Square", |a, _, _| Some(a.wrapping_mul(a))),
        ("Abs", |a, _, _| Some(a.abs())),
    ];
    let mut rng = Rng::new(3);
    for ((op, meaning), dtype) in ops
        .into_iter()
        .flat_map(|op| ["i8", "ui16", "i32", "ui32", "i64", "ui64"].map(|dtype| (op, dtype)))
    {
        let bits = dtype.trim_start_matches(['u', 'i']).parse().unwrap();
        let is_test = ["Less", "GreaterEqual"].contains(&op);
        let mut f = on_scalars(
            op,
            if ["Relu", "Square", "Abs"].contains(&op) { 1 } else { 2 },
            dtype,
            if is_test { "i1" } else { dtype },
        );
        let mask = (1i128 << bits) - 1;
        for _ in 0..200 {
            let signed = [(); 2].map(|()| rng.edge(bits));
            let [a, b] =
                signed.map(|number| if dtype.starts_with('u') { number & mask } else { number });
            let passed = if bits == 32 { signed } else { [a, b] };
            let status = f.call(&[passed[0] as u64, passed[1] as u64, f.memory], &[]);
            let found = (status != 3).then(|| i128::from(f.words(0, 1)[0]) & mask);
            assert_eq!(
                found,
                meaning(a, b, bits.into()).map(|wanted| wanted & mask),
                "{op} {dtype} {a} {b}"
            );
        }
    }
}

#[test]
fn float_ops_agree_with_the_host() {
    type Meaning = fn(f64, f64) -> f64;
    let ops: [(&str, Meaning); 6] = [
        (
            "FloorMod",
            |a, b| if a % b != 0.0 && (b < 0.0) != (a % b < 0.0) { a % b + b } else { a % b },
        ),
        ("FloorDiv", |a, b| (a / b).floor()),
        ("Minimum", |a, b| if b.is_nan() || b < a { b } else { a }),
        ("Maximum", |a, b| if b.is_nan() || b > a { b } else { a }),
        ("Floor", |a, _| a.floor()),
        ("Relu", |a, _| if a < 0.0 { 0.0 } else { a }),
    ];
    let values =
        [0.0, -0.0, 0.3, -0.5, 2.5, -7.0, 1e17, 5e-324, 3e-310, -f64::MAX, f64::INFINITY, f64::NAN];
    for (op, meaning) in ops {
        let mut f =
            on_scalars(op, if ["Floor", "Relu"].contains(&op) { 1 } else { 2 }, "f64", "f64");
        for (a, b) in values.into_iter().flat_map(|a| values.map(|b| (a, b))) {
            assert_eq!(f.call(&[f.memory], &[a, b].map(f64::to_bits)), 0);
            let found = f64::from_bits(f.words(0, 1)[0] as u64);
            let wanted = meaning(a, b);
            assert!(
                found.to_bits() == wanted.to_bits() || found.is_nan() && wanted.is_nan(),
                "{op} {a} {b}: {found}"
            );
        }
    }
}

/// Runs `body` with `%k` and the variable `%v`, which holds 0 to 11 as 3 by 4. Returns the status, the
/// result `%r` and the variable.
fn on_table(body: &str, k: i64, len: usize) -> (u64, Vec<i64>, Vec<i64>) {
    let constants = [
        "[0]",
        "[1]",
        "[-1]",
        "[0, 0]",
        "[1, 1]",
        "[1, -2]",
        "[0, 3]",
        "[9, 0]",
        "[2, 0]",
        "[-1, 3]",
        "[[1], [2]]",
    ];
    let mut text = String::new();
    let mut body = body.replace("$K", "%kk").replace('$', "%");
    for (constant, n) in constants.into_iter().zip(0..) {
        let shape = if n == 10 {
            "2x1"
        } else if constant.contains(',') {
            "2"
        } else {
            "1"
        };
        text += &format!(
            "%c{n} = \"tf.Const\"() {{value = dense<{constant}> : tensor<{shape}xi64>}} : () -> !t\n"
        );
        body = body.replace(&format!("#{constant}"), &format!("%c{n}"));
    }
    let mut f = Function::new(&format!(
        "!t = tensor<*xi64>
         func.func @f(%k: tensor<i64>, %v: tensor<!tf_type.resource<tensor<3x4xi64>>>) -> !t {{
           {text}%kk = \"tf.Pack\"(%k) : () -> !t
           %all = \"tf.ReadVariableOp\"(%v) : () -> !t
           {body}
           return %r : !t
         }}"
    ));
    f.machine.write(f.memory, &Vec::from_iter((0..12i64).flat_map(i64::to_le_bytes))).unwrap();
    (f.call(&[k as u64, f.memory, f.memory + 256], &[]), f.words(256, len), f.words(0, 12))
}

#[test]
fn slices_and_shapes_follow_numpy() {
    let slice = |bounds: &str, masks: &str| {
        format!("%r = \"tf.StridedSlice\"(%all, {bounds}) {{{masks}}} : () -> !t")
    };
    let of_column = "%p = \"tf.Pack\"(%all, %all) {axis = -1} : () -> !t\n%q = \"tf.Reshape\"(%p, #[-1, 3]) : () -> !t\n";
    for (body, k, wanted) in [
        (slice("$K, $K, #[1]", "shrink_axis_mask = 1"), -2, &[4, 5, 6, 7][..]),
        (slice("#[0, 3], #[9, 0], #[1, -2]", ""), 0, &[3, 1, 7, 5, 11, 9]),
        (
            slice("#[0], #[0], #[-1]", "begin_mask = 1, end_mask = 1"),
            0,
            &[8, 9, 10, 11, 4, 5, 6, 7, 0, 1, 2, 3],
        ),
        (
            slice("#[0, 3], #[0, 0], #[1, 1]", "ellipsis_mask = 1, shrink_axis_mask = 2"),
            0,
            &[3, 7, 11],
        ),
        (slice("#[1, 1], #[0, 3], #[1, 1]", "new_axis_mask = 1"), 0, &[4, 5, 6, 7, 8, 9, 10, 11]),
        (
            of_column.to_owned()
                + &slice("$K, $K, #[1]", "shrink_axis_mask = 1").replace("%all", "%q"),
            1,
            &[1, 2, 2],
        ),
        ("%r = \"tf.Mul\"(#[[1], [2]], #[9, 0]) : () -> !t".into(), 0, &[9, 0, 18, 0]),
        (
            "%r = \"tf.ResourceGather\"(%v, #[2, 0]) : () -> !t".into(),
            0,
            &[8, 9, 10, 11, 0, 1, 2, 3],
        ),
    ] {
        let (status, found, _) = on_table(&body, k, wanted.len());
        assert_eq!((status, &found[..]), (0, wanted), "{body}");
    }
    for k in [3, -4, i64::MIN] {
        assert_eq!(on_table(&slice("$K, $K, #[1]", "shrink_axis_mask = 1"), k, 0).0, 3);
    }
}

#[test]
fn a_read_sees_the_variable_before_a_later_write() {
    let body = "\"tf.ResourceScatterUpdate\"(%v, %k, %k) : () -> ()
                \"tf.ResourceStridedSliceAssign\"(%v, #[0, 0], #[9, 0], #[1, 1], #[-1]) {shrink_axis_mask = 2} : () -> ()
                %r = \"tf.StridedSlice\"(%all, $K, $K, #[1]) {shrink_axis_mask = 1} : () -> !t";
    assert_eq!(
        on_table(body, 1, 4),
        (0, vec![4, 5, 6, 7], vec![-1, 1, 2, 3, -1, 1, 1, 1, -1, 9, 10, 11])
    );
    let (status, _, variable) = on_table(body, 3, 0);
    assert_eq!((status, variable), (3, Vec::from_iter(0..12)));
}

#[test]
fn an_anonymous_variable_starts_as_zeros() {
    let mut f = Function::new(
        r#"!r = tensor<!tf_type.resource<tensor<i64>>>
           func.func @f(%x: tensor<i64>) -> tensor<i64> {
             %v = "tf.VarHandleOp"() {shared_name = "cd2c89b7-88b7-44c8-ad83-06c2a9158347"} : () -> !r
             "tf.AssignAddVariableOp"(%v, %x) : (!r, tensor<i64>) -> ()
             %r = "tf.ReadVariableOp"(%v) : (!r) -> tensor<i64>
             return %r : tensor<i64>
           }"#,
    );
    for x in [5, 7] {
        assert_eq!((f.call(&[x, f.memory], &[]), f.words(0, 1)), (0, vec![x as i64]));
    }
}

#[test]
fn a_zero_divisor_fails_before_any_write() {
    let body = "%p = \"tf.Pack\"(#[1, 1], #[2, 0], #[1, 1], #[1, -2]) : () -> !t
                %s = \"tf.Const\"() {value = dense<\"0x0200000004000000\"> : tensor<2xi32>} : () -> tensor<2xi32>
                %r = \"tf.Reshape\"(%p, %s) : () -> !t
                \"tf.ResourceScatterDiv\"(%v, #[2, 0], %r) : () -> ()";
    let (status, _, variable) = on_table(body, 0, 0);
    assert_eq!((status, variable), (3, Vec::from_iter(0..12)));
}
