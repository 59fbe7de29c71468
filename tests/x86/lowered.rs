//! Operations lowered to x86-64 run on the host, against the IR interpreter.

use loongasm::atomic::{Atomic, Extension, Ordering, RmwOp, Width};
use loongasm::frontend::llvm;
use loongasm::ir::Interpreter;
use loongasm::isa::{Cpu, Gpr};
use loongasm::x86::{Flags, Instruction, Location, Lowering, Options, Reg, Regs, Xmm};

use crate::native::{Host, State, pages};
use crate::support::Rng;
use crate::{arguments, checked, function};

fn atomics() -> Vec<Atomic> {
    let mut all = Vec::from_iter(Ordering::ALL.iter().map(|&ordering| Atomic::fence(ordering)));
    for (&width, &ordering) in
        Width::ALL.iter().flat_map(|width| Ordering::ALL.iter().map(move |o| (width, o)))
    {
        all.extend(RmwOp::ALL.iter().map(|&op| Atomic::rmw(op, width, ordering)));
        all.extend([Atomic::load(width, ordering), Atomic::store(width, ordering)]);
        all.extend(Ordering::ALL.iter().map(|&failure| Atomic::cmpxchg(width, ordering, failure)));
        all.push(Atomic::cmpxchg_weak(width, ordering, Ordering::Relaxed));
    }
    all.into_iter().flatten().collect()
}

/// The operations that have no ordering but seq_cst.
pub fn strongest() -> impl Iterator<Item = Atomic> {
    let has = |atomic: &Atomic, ordering: &Ordering| atomic.to_string().contains(ordering.name());
    atomics()
        .into_iter()
        .filter(move |atomic| !Ordering::ALL[..4].iter().any(|weaker| has(atomic, weaker)))
}

/// `f(address, value, expected)`, which returns the old contents if asked to.
fn specification(atomic: Atomic, has_result: bool) -> String {
    let text = atomic.to_string();
    let ty = text
        .split(' ')
        .find(|word| word.starts_with('i') || ["float", "double"].contains(word))
        .unwrap_or("i8");
    let operands = match text.split(' ').next().unwrap() {
        "load" => format!("{ty}, ptr %p"),
        "store" => format!("{ty} %v, ptr %p"),
        "cmpxchg" => format!("ptr %p, {ty} %e, {ty} %v"),
        _ => format!("ptr %p, {ty} %v"),
    };
    let align =
        atomic.width().map_or(String::new(), |width| format!(", align {}", width.bits() / 8));
    let operation = text.replacen(&format!(" {ty} "), &format!(" {operands} "), 1) + &align;
    let body = if atomic.is_cmpxchg() {
        format!("%pair = {operation}\n%old = extractvalue {{{ty}, i1}} %pair, 0")
    } else if atomic.has_result() {
        format!("%old = {operation}")
    } else {
        operation
    };
    let (result, returned) =
        if has_result { (ty, format!("{ty} %old")) } else { ("void", "void".into()) };
    format!("define {result} @f(ptr %p, {ty} %v, {ty} %e) {{\n{body}\nret {returned}\n}}")
}

/// Registers by number, with the SSE ones from 16.
#[derive(Debug)]
struct Case {
    address: usize,
    value: Vec<usize>,
    expected: Vec<usize>,
    result: Vec<usize>,
    success: Option<usize>,
    scratch: usize,
    extension: Extension,
}

fn location(numbers: &[usize]) -> Location {
    match *numbers {
        [float @ 16..32] => Xmm::new(float as u8 - 16).unwrap().into(),
        [low, high] => [Reg::ALL[low], Reg::ALL[high]].into(),
        _ => Reg::ALL[numbers[0]].into(),
    }
}

impl Case {
    fn random(rng: &mut Rng, atomic: Atomic) -> Self {
        let pool = rng.pick(&[8, 16]);
        let mut place = |is_used: bool| match atomic.width() {
            _ if !is_used => vec![],
            _ if atomic.is_float() => vec![16 + rng.below(2)],
            Some(Width::W128) if rng.one_in(3) => rng.pick(&[vec![0, 2], vec![2, 0], vec![3, 1]]),
            Some(Width::W128) => vec![rng.below(pool), rng.below(pool)],
            _ => vec![rng.below(pool)],
        };
        let value = place(atomic.takes_value());
        let expected = place(atomic.is_cmpxchg());
        let result = place(atomic.has_result());
        Self {
            address: rng.below(pool),
            value,
            expected,
            result: if rng.one_in(4) { vec![] } else { result },
            success: (atomic.is_cmpxchg() && !rng.one_in(4)).then(|| rng.below(pool)),
            scratch: rng.below(16),
            extension: rng.pick(&[Extension::Any, Extension::Sign, Extension::Zero]),
        }
    }

    fn emit(&self, atomic: Atomic) -> Option<Vec<u8>> {
        let lowering = Lowering::new(atomic).result_extension(self.extension);
        let mut code = Vec::new();
        let scratch = &Reg::ALL[self.scratch..][..lowering.scratch_count()];
        let mut regs = Regs::new().scratch(scratch).float_scratch(Xmm::new(2).unwrap());
        regs = atomic.width().map_or(regs, |_| regs.address(Reg::ALL[self.address]));
        regs = self.success.map_or(regs, |success| regs.success(Reg::ALL[success]));
        regs = if self.value.is_empty() { regs } else { regs.value(location(&self.value)) };
        regs =
            if self.expected.is_empty() { regs } else { regs.expected(location(&self.expected)) };
        regs = if self.result.is_empty() { regs } else { regs.result(location(&self.result)) };
        match lowering.emit(&mut code, &regs) {
            Ok(()) => Some(code),
            Err(error) => {
                assert!(
                    error.kind() == loongasm::ErrorKind::Operand
                        && !error.message().contains("needs a scratch")
                        && code.is_empty(),
                    "{error}"
                );
                None
            }
        }
    }

    fn assert_keeps_the_rest(&self, atomic: Atomic, before: &[u64], after: &[u64]) {
        let lowering = Lowering::new(atomic);
        let fixed = lowering.fixed().iter().map(|register| usize::from(register.number()));
        let scratch = [18, self.scratch].into_iter().take(1 + lowering.scratch_count());
        let written =
            Vec::from_iter(fixed.chain(scratch).chain(self.result.clone()).chain(self.success));
        assert!(
            (0..20).all(|n| before[n] == after[n] || written.contains(&n)),
            "`{atomic}` {self:?}"
        );
    }
}

fn joined(registers: &[u64], numbers: &[usize]) -> u128 {
    numbers.iter().rev().fold(0, |all, &number| all << 64 | u128::from(registers[number]))
}

fn draw(rng: &mut Rng, atomic: Atomic) -> u128 {
    let float =
        rng.pick(&[0.0, -0.0, 1.5, -2.25, 1e30, f64::INFINITY, f64::NEG_INFINITY, f64::NAN]);
    match (atomic.is_float(), atomic.width().map_or(8, Width::bits)) {
        (true, 32) => u128::from((float as f32).to_bits()) | u128::from(rng.word()) << 32,
        (true, _) => float.to_bits().into(),
        (false, bits) => rng.edge(bits) as u128 ^ u128::from(rng.word()).unbounded_shl(bits),
    }
}

/// LLVM leaves a choice of NaNs, and in `fmax` and `fmin` of zeros.
fn is_alike(atomic: Atomic, a: u128, b: u128) -> bool {
    let is_single = atomic.width() == Some(Width::W32);
    let [x, y] = [a, b].map(|bits| {
        if is_single { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits as u64) }
    });
    let takes_either_zero = ["fmax ", "fmin "].iter().any(|name| atomic.to_string().contains(name));
    a == b || atomic.is_float() && (x.is_nan() && y.is_nan() || takes_either_zero && x == y)
}

#[test]
fn every_operation_does_what_the_interpreter_does() {
    let host = Host::new();
    let memory = &mut pages(true)[..32];
    let mut rng = Rng::new(7);
    for atomic in atomics() {
        let module = llvm::parse(specification(atomic, atomic.has_result())).unwrap();
        let mut interpreter = Interpreter::new(&module).unwrap();
        let bits = atomic.width().map_or(8, Width::bits);
        let mask = u128::MAX >> (128 - bits);
        for _ in 0..12 {
            let mut cases = std::iter::repeat_with(|| Case::random(&mut rng, atomic)).take(10_000);
            let (code, case) = cases.find_map(|case| Some((case.emit(atomic)?, case))).unwrap();
            let routine = host.routine(false, |_| code);
            for _ in 0..16 {
                let mut before = [0; 20].map(|_| rng.word());
                for numbers in [&case.value, &case.expected] {
                    let drawn = draw(&mut rng, atomic);
                    numbers
                        .iter()
                        .zip([0, 64])
                        .for_each(|(&number, shift)| before[number] = (drawn >> shift) as u64);
                }
                before[case.address] = memory.as_ptr() as u64;
                let value = joined(&before, &case.value);
                let expected = joined(&before, &case.expected);
                let other = draw(&mut rng, atomic);
                let old = rng.pick(&[
                    other,
                    other,
                    if atomic.is_cmpxchg() { expected } else { value },
                    value ^ 1,
                ]);
                let old = if atomic.is_float() { other } else { old };
                memory[..16].copy_from_slice(&old.to_le_bytes());

                let address = interpreter.allocate(&old.to_le_bytes()).unwrap();
                let results = interpreter
                    .call("f", &[address.into(), value & mask, expected & mask])
                    .unwrap();
                let wanted =
                    u128::from_le_bytes(interpreter.read(address, 16).unwrap().try_into().unwrap());
                let state = State {
                    gpr: before[..16].try_into().unwrap(),
                    xmm: before[16..].try_into().unwrap(),
                    eflags: 0x202,
                    bases: [0; 2],
                };
                let state = host.run(&routine, state, memory);
                let after = [&state.gpr[..], &state.xmm].concat();
                let new = u128::from_le_bytes(memory[..16].try_into().unwrap());

                let context = format_args!("`{atomic}` of {value:#x} on {old:#x}: {case:?}");
                assert!(
                    is_alike(atomic, new & mask, wanted & mask) && (new ^ wanted) & !mask == 0,
                    "{context}"
                );
                if !case.result.is_empty() {
                    let upper = if atomic.is_float() || case.extension == Extension::Any {
                        0
                    } else {
                        u128::from(u64::MAX) & !mask
                    };
                    let fill = if case.extension == Extension::Sign && results[0] > mask / 2 {
                        upper
                    } else {
                        0
                    };
                    assert_eq!(
                        joined(&after, &case.result) & (mask | upper),
                        results[0] | fill,
                        "{context}"
                    );
                }
                assert!(
                    case.success.is_none_or(
                        |success| after[success] == u64::from((old ^ expected) & mask == 0)
                    ),
                    "{context}"
                );
                case.assert_keeps_the_rest(atomic, &before, &after);
            }
        }
    }
}

#[test]
fn single_locked_instructions_meet_their_specification_when_translated_back() {
    let mut count = 0;
    // The code is the same for every ordering but that of a store or a fence, so the strongest is enough.
    for (atomic, has_result) in strongest().flat_map(|atomic| [(atomic, false), (atomic, true)]) {
        let is_pair = atomic.width() == Some(Width::W128);
        let is_cas = atomic.is_cmpxchg();
        let (value, expected) = if is_pair { (vec![3, 1], vec![0, 2]) } else { (vec![6], vec![0]) };
        let result = if !has_result {
            vec![]
        } else if is_cas {
            expected.clone()
        } else {
            value.clone()
        };
        let [value, expected] = [(value, atomic.takes_value()), (expected, is_cas)]
            .map(|(place, is_used)| if is_used { place } else { vec![] });
        let case = Case {
            address: 7,
            value,
            expected,
            result,
            success: None,
            scratch: 8,
            extension: Extension::Any,
        };
        let code = (!atomic.is_float() && (atomic.has_result() || !has_result))
            .then(|| case.emit(atomic))
            .flatten()
            .unwrap_or_default();
        let Some(guest) =
            Instruction::decode(&code, 0).ok().filter(|guest| guest.size() == code.len())
        else {
            continue;
        };
        let order: &[Reg] = if is_pair {
            &[Reg::RDI, Reg::RBX, Reg::RCX, Reg::RAX, Reg::RDX]
        } else {
            &[Reg::RDI, Reg::RSI, Reg::RAX]
        };
        // A pair comes back in two registers, and the wrapper returns one.
        let has_result = has_result && !is_pair;
        let result = if is_cas { Gpr::A2 } else { Gpr::A1 };
        for cpu in [Cpu::LA664, Cpu::LA464].into_iter().take(if is_pair { 1 } else { 2 }) {
            let code = function(
                &guest,
                cpu,
                &arguments(order),
                Options::new().live_flags(Flags::NONE),
                false,
                result,
            );
            checked::assert_meets(code.words(), &specification(atomic, has_result), cpu);
        }
        count += 1;
    }
    // At four widths: five operations with no result, `xadd`, `xchg` and `cmpxchg` twice. Then
    // `cmpxchg16b` twice, and `mfence`.
    assert_eq!(count, 4 * (5 + 2 + 2) + 2 + 1);
}
