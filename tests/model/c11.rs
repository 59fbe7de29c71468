//! Atomic sequences against C11. Each test is a classic shape in C, whose operations are replaced by
//! their sequences. No state that the model then allows may be one that herd7 and RC11 forbid.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::LazyLock;

use loongasm::atomic::{Atomic, Ordering, RmwOp, Width};
use loongasm::emit::Assembler;
use loongasm::isa::{Cpu, Feature, Fpr, Gpr, Inst, RegClass};
use loongasm::lower::{Location, Lowering, Options, Regs};
use loongasm::model::Model;

use crate::common::{Folder, GCC, repo};
use crate::rng::Rng;
use crate::{digits, parse, table};

/// A line of `rc11.txt`, whose notation `scripts/herd` explains.
struct Shape {
    text: String,
    /// Each operation, such as `W.rel`, with its location.
    threads: Vec<Vec<(String, Option<char>)>>,
    allowed: BTreeSet<String>,
}

static SHAPES: LazyLock<Vec<Shape>> = LazyLock::new(|| {
    let operation = |word: &str| {
        let (access, order) = word.split_once('.').unwrap();
        (format!("{}.{order}", &access[..1]), access.chars().nth(1))
    };
    let shape = |line: &str| {
        let (text, allowed) = line.split_once(" = ").unwrap();
        let threads =
            text.split('|').map(|thread| thread.split(' ').map(operation).collect()).collect();
        Shape {
            text: text.into(),
            threads,
            allowed: allowed.split(' ').map(String::from).collect(),
        }
    };
    fs::read_to_string(repo("tests/data/model/rc11.txt")).unwrap().lines().map(shape).collect()
});

/// The lines of each operation. They take the address in `$a0`, the value in `$a1` and the expected value
/// in `$a2`, and leave the result in `$a0`. A label has `@` where it needs a number of its own.
type Mapping = BTreeMap<String, Vec<String>>;

fn operations() -> BTreeSet<&'static str> {
    SHAPES
        .iter()
        .flat_map(|shape| shape.threads.iter().flatten())
        .map(|(name, _)| name.as_str())
        .collect()
}

/// The ordering of an operation, and that of its failure.
fn orderings(operation: &str) -> [Ordering; 2] {
    match &operation[2..] {
        "rlx" => [Ordering::Relaxed; 2],
        "acq" => [Ordering::Acquire; 2],
        "rel" => [Ordering::Release, Ordering::Relaxed],
        "ar" => [Ordering::AcqRel, Ordering::Acquire],
        _ => [Ordering::SeqCst; 2],
    }
}

fn ours(options: Options, cpu: Cpu, width: Width) -> Mapping {
    let lines = |operation: &str| {
        let [order, failure] = orderings(operation);
        let atomic = match &operation[..1] {
            "R" => Atomic::load(width, order),
            "W" => Atomic::store(width, order),
            "X" => Atomic::rmw(RmwOp::Xchg, width, order),
            "F" => Atomic::fence(order),
            _ => Atomic::cmpxchg(width, order, failure),
        };
        let atomic = atomic.unwrap();
        let lowering = Lowering::new(atomic, options).unwrap();
        // Both halves of a wide value are the same, so a torn one shows.
        let location =
            |low, high| if width == Width::W128 { Location::from([low, high]) } else { low.into() };
        let scratch = [Gpr::T0, Gpr::T1, Gpr::T2, Gpr::T3, Gpr::T4, Gpr::T5, Gpr::T6, Gpr::T7];
        let mut regs = Regs::new().scratch(&scratch[..lowering.scratch_count(RegClass::Gpr)]);
        if lowering.scratch_count(RegClass::Fpr) > 0 {
            regs = regs.float_scratch(Fpr::FT0);
        }
        if atomic.width().is_some() {
            regs = regs.address(Gpr::A0);
        }
        if atomic.takes_value() {
            regs = regs.value(location(Gpr::A1, Gpr::A1));
        }
        if atomic.is_cmpxchg() {
            regs = regs.expected(location(Gpr::A2, Gpr::A2));
        }
        if atomic.has_result() {
            regs = regs.result(location(Gpr::A3, Gpr::A4));
        }
        let mut asm = Assembler::new(cpu);
        lowering.emit(&mut asm, &regs).unwrap();
        if width == Width::W128 {
            asm.xor(Gpr::A4, Gpr::A4, Gpr::A3);
            asm.alsl_d(Gpr::A3, Gpr::A4, Gpr::A3, 4);
        }
        asm.andi(Gpr::A0, Gpr::A3, 0xff);
        let bytes = asm.finish().unwrap().try_to_bytes().unwrap();
        let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        words.map(|word| Inst::decode(word).unwrap().to_string()).collect()
    };
    operations().into_iter().map(|operation| (operation.into(), lines(operation))).collect()
}

/// What a C compiler makes of each operation on an `int`.
fn theirs(compiler: &[&str], architecture: &str) -> Mapping {
    let folder = Folder::new();
    let lines = |operation: &str| {
        let [order, failure] = orderings(operation).map(|order| match order {
            Ordering::Relaxed => 0,
            Ordering::Acquire => 2,
            Ordering::Release => 3,
            Ordering::AcqRel => 4,
            _ => 5,
        });
        let body = match &operation[..1] {
            "R" => format!("return __atomic_load_n(p, {order});"),
            "W" => format!("__atomic_store_n(p, v, {order}); return 0;"),
            "X" => format!("return __atomic_exchange_n(p, v, {order});"),
            "F" => format!("__atomic_thread_fence({order}); return 0;"),
            _ => format!("__atomic_compare_exchange_n(p, &e, v, 0, {order}, {failure}); return e;"),
        };
        folder.write("f.c", format!("int f(int *p, int v, int e) {{ {body} }}"));
        let assembly =
            folder.run(&[compiler, &["-O2", architecture, "-S", "f.c", "-o", "-"]].concat());
        let lines = assembly.lines().map(|line| line.split('#').next().unwrap().trim());
        let lines = lines.filter(|line| {
            !line.is_empty() && *line != "f:" && (!line.starts_with('.') || line.ends_with(':'))
        });
        let inlined = |line: &str| match line {
            "ret" | "jr\t$r1" => "b end@".into(),
            _ => line.replace(".L", "L@"),
        };
        lines.map(inlined).chain(["end@:".into()]).collect()
    };
    operations().into_iter().map(|operation| (operation.into(), lines(operation))).collect()
}

/// The states that the model allows of the shape and C11 does not, if `lines_of` gives each operation.
fn forbidden_states<'m>(
    shape: &Shape,
    model: Model,
    mut lines_of: impl FnMut(&str) -> &'m [String],
) -> Vec<String> {
    let mut writes = BTreeMap::new();
    let mut start = String::from("uint8_t x[16]; uint8_t y[16]; uint8_t z[16];");
    let mut shown = String::new();
    let mut threads = Vec::new();
    for (thread, operations) in shape.threads.iter().enumerate() {
        let mut lines = Vec::new();
        for (step, (operation, location)) in operations.iter().enumerate() {
            let kind = &operation[..1];
            if let Some(location) = location {
                start += &format!(" {thread}:$s{step}={location};");
                lines.push(format!("move $a0, $s{step}"));
            }
            if "WXC".contains(kind) {
                let count = writes.entry(location.unwrap()).or_insert(0);
                *count += 1;
                lines.push(format!("li.w $a1, {count}"));
            }
            lines.push(format!("li.w $a2, {}", if kind == "N" { 9 } else { 0 }));
            lines.extend(
                lines_of(operation).iter().map(|line| line.replace('@', &format!("{step}_"))),
            );
            if "RXCN".contains(kind) {
                lines.push(format!("move $s{step}, $a0"));
                shown += &format!("{thread}:$s{step}; ");
            }
        }
        threads.push(lines);
    }
    shown.extend(writes.keys().map(|location| format!("{location}[0]; ")));
    let text = format!("LoongArch c11\n{{ {start} }}\n{}locations [{shown}]", table(&threads));
    let test = parse(&text);
    let states = digits(&test.run(model).unwrap_or_else(|error| panic!("{error}\n{text}")));
    assert!(!states.is_empty(), "{text}");
    states.difference(&shape.allowed).cloned().collect()
}

fn broken_shapes(mapping: &Mapping, model: Model) -> Vec<&'static str> {
    let is_broken = |shape: &&Shape| {
        !forbidden_states(shape, model, |operation| &mapping[operation]).is_empty()
    };
    // Guessing both halves of many wide updates takes minutes.
    let is_wide = mapping["X.sc"].iter().any(|line| line.starts_with("sc.q"));
    let is_quick = |shape: &&Shape| !is_wide || shape.text.matches(['X', 'C', 'N']).count() <= 2;
    SHAPES.iter().filter(is_quick).filter(is_broken).map(|shape| shape.text.as_str()).collect()
}

fn with_and_without_atomicity(cpu: Cpu) -> [Model; 2] {
    [true, false].map(|is_atomic| Model::new(cpu).multi_copy_atomicity(is_atomic))
}

fn assert_sound(cpu: Cpu, width: Width) {
    // The erratum's workaround only adds barriers.
    let mapping = ours(Options::new(cpu).erratum_workaround(false), cpu, width);
    for model in with_and_without_atomicity(cpu) {
        assert_eq!(broken_shapes(&mapping, model), [""; 0], "{model:?}, {width:?}");
    }
}

#[test]
fn our_sequences_for_any_core_are_sound() {
    assert!(SHAPES.len() > 4000);
    for width in [Width::W8, Width::W32] {
        assert_sound(Cpu::GENERIC, width);
        let [generic, la464] =
            [Cpu::GENERIC, Cpu::LA464].map(|cpu| ours(Options::new(cpu), cpu, width));
        assert_eq!(generic, la464, "the LA464 needs a test of its own");
    }
}

#[test]
fn our_sequences_for_the_la664_are_sound() {
    assert_sound(Cpu::LA664, Width::W8);
    assert_sound(Cpu::LA664, Width::W64);
}

#[test]
fn our_sequences_of_128_bits_are_sound() {
    assert_sound(Cpu::LA664, Width::W128);
    assert_sound(Cpu::LA664.without(Feature::LdSeqSa), Width::W128);
}

/// Each instruction that orders one class of accesses fewer than `line`.
fn weakenings(line: &str) -> Vec<String> {
    if line.contains("_db") {
        return vec![line.replace("_db", "")];
    }
    let Some(hint) = line.strip_prefix("dbar ") else { return Vec::new() };
    let hint = hint
        .strip_prefix("0x")
        .map_or_else(|| hint.parse(), |hex| u32::from_str_radix(hex, 16))
        .unwrap();
    // A set bit exempts a class, and a barrier needs one on each side.
    let weaker = [1, 2, 4, 8].map(|class| hint | class);
    let weaker = weaker
        .into_iter()
        .filter(|&it| hint != 0x700 && it != hint && it & 3 != 3 && it & 12 != 12);
    let weaker: Vec<String> = weaker.map(|hint| format!("dbar {hint:#x}")).collect();
    if weaker.is_empty() { vec!["nop".into()] } else { weaker }
}

#[test]
fn each_weaker_barrier_fails_or_is_explained() {
    let page = fs::read_to_string(repo("docs/model.md")).unwrap();
    let mut survivors = BTreeSet::new();
    let mut count = 0;
    for (cpu, width) in
        [(Cpu::LA464, Width::W8), (Cpu::LA464, Width::W32), (Cpu::LA664, Width::W32)]
    {
        let mapping = ours(Options::new(cpu).erratum_workaround(false), cpu, width);
        // `C` and `N` are one sequence, on its two paths.
        for (operation, lines) in
            mapping.iter().filter(|(operation, _)| !operation.starts_with('N'))
        {
            let is_changed = |name: &str| name.replace('N', "C") == *operation;
            for (index, weaker) in lines
                .iter()
                .enumerate()
                .flat_map(|(at, line)| weakenings(line).into_iter().map(move |it| (at, it)))
            {
                let mut mutant = lines.clone();
                mutant[index] = weaker;
                let lines_of =
                    |name: &str| if is_changed(name) { &mutant[..] } else { &mapping[name] };
                let mut shapes = SHAPES.iter().filter(|shape| {
                    shape.threads.iter().flatten().any(|(name, _)| is_changed(name))
                });
                let is_caught = |shape: &Shape| {
                    with_and_without_atomicity(cpu)
                        .into_iter()
                        .any(|model| !forbidden_states(shape, model, lines_of).is_empty())
                };
                count += 1;
                if !shapes.any(is_caught) {
                    let words = mutant[index].split(' ');
                    let weaker = words
                        .take(if mutant[index].starts_with("dbar") { 2 } else { 1 })
                        .collect::<Vec<_>>();
                    survivors.insert(format!("`{operation}` with `{}`", weaker.join(" ")));
                }
            }
        }
    }
    println!("{count} weakenings; these pass: {survivors:#?}");
    assert!(count > 60);
    let explained = page.lines().flat_map(|row| row.strip_prefix("| ")?.split(" | ").next());
    let explained =
        explained.filter(|cell| cell.contains("` with `")).flat_map(|cell| cell.split("; "));
    assert_eq!(survivors, explained.map(String::from).collect());
}

const CLANG: &[&str] = &["clang", "--target=loongarch64-linux-gnu"];

/// A peer may mend these, so they are allowed and not demanded.
#[test]
#[ignore = "needs the oracles"]
fn llvm_and_gcc_break_only_the_shapes_that_they_are_known_to() {
    for (cpu, architecture) in [(Cpu::LA464, "-march=la464"), (Cpu::LA664, "-march=la664")] {
        for compiler in [CLANG, &[GCC]] {
            let mapping = theirs(compiler, architecture);
            for (model, is_atomic) in with_and_without_atomicity(cpu).into_iter().zip([true, false])
            {
                let broken = broken_shapes(&mapping, model);
                println!(
                    "{} {architecture}, multi-copy atomic: {is_atomic}: {} broken",
                    compiler[0],
                    broken.len()
                );
                let is_known = |shape: &str| {
                    let fails_seq_cst =
                        cpu == Cpu::LA464 && ["Nx.sc", "Ny.sc"].iter().any(|it| shape.contains(it));
                    let reads_twice = shape.contains("|Rx.rlx") && !shape.contains('y');
                    let loads_seq_cst = ["Rx.sc", "Ry.sc"].iter().any(|it| shape.contains(it));
                    !is_atomic && (fails_seq_cst || compiler == [GCC] && loads_seq_cst)
                        || compiler == CLANG && cpu == Cpu::LA464 && reads_twice
                };
                let unknown: Vec<_> = broken.into_iter().filter(|shape| !is_known(shape)).collect();
                assert_eq!(unknown, [""; 0], "{compiler:?} {model:?}");
            }
        }
    }
}

#[test]
#[ignore = "needs the oracles"]
fn the_three_mix_soundly_with_multi_copy_atomicity_and_loads_in_order() {
    let mut mappings = Vec::new();
    for (cpu, architecture) in [(Cpu::LA464, "-march=la464"), (Cpu::LA664, "-march=la664")] {
        let options = Options::new(cpu).erratum_workaround(false);
        mappings.extend([
            ours(options, cpu, Width::W32),
            theirs(CLANG, architecture),
            theirs(&[GCC], architecture),
        ]);
    }
    let mut rng = Rng::new(11);
    let [atomic, not_atomic] = with_and_without_atomicity(Cpu::LA664);
    let mut broken_if_not_atomic = 0;
    for shape in SHAPES.iter() {
        let mut mix = |operation: &str| &mappings[rng.below(mappings.len())][operation][..];
        for _ in 0..3 {
            assert_eq!(forbidden_states(shape, atomic, &mut mix), [""; 0], "{}", shape.text);
        }
        broken_if_not_atomic += usize::from(!forbidden_states(shape, not_atomic, mix).is_empty());
    }
    println!(
        "of {} mixes without multi-copy atomicity, {broken_if_not_atomic} are broken",
        SHAPES.len()
    );
}
