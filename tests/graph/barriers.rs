//! Barriers on random graphs: enough, none to spare, and how near the fewest.

use loongasm::atomic::{Atomic, Ordering::Relaxed, RmwOp, Width};
use loongasm::frontend::mlir::Options;
use loongasm::ir::{BinOp, Cast, Graph, Module, Signature, Type};
use loongasm::isa::{Cpu, Inst, MemoryKind, Opcode};
use loongasm::module::Binding;
use loongasm::{codegen, elf};

use crate::ordering::{self, Run, STRIDE};
use crate::support::{Rng, functions, seeds};

/// Effect `n` is on variable `n`. Each edge goes from a lower number to a higher.
#[derive(Debug)]
struct Shape {
    effects: Vec<Atomic>,
    edges: Vec<(usize, usize)>,
}

impl Shape {
    fn random(rng: &mut Rng, most: usize, widths: &[Width], has_cmpxchg: bool) -> Self {
        let count = 1 + rng.below(most);
        let sparseness = 1 + rng.below(5);
        let loads = 1 + rng.below(6);
        let effect = |_| {
            let width = rng.pick(widths);
            match rng.below(loads + 4) {
                0 | 1 => Atomic::store(width, Relaxed),
                2 if has_cmpxchg => Atomic::cmpxchg(width, Relaxed, Relaxed),
                2 | 3 if has_cmpxchg => Atomic::rmw(rng.pick(&RmwOp::ALL[..15]), width, Relaxed),
                2 | 3 => Atomic::rmw(RmwOp::Add, width, Relaxed),
                _ => Atomic::load(width, Relaxed),
            }
        };
        let effects = (0..count).map(effect).map(Result::unwrap).collect();
        let pairs = (0..count).flat_map(|to| (0..to).map(move |from| (from, to)));
        Self { effects, edges: pairs.filter(|_| rng.one_in(sparseness + 1)).collect() }
    }

    /// For each effect, a bit for each that must precede it.
    fn ancestors(&self) -> Vec<u64> {
        self.edges.iter().fold(vec![0; self.effects.len()], |mut all, &(from, to)| {
            all[to] |= all[from] | 1 << from;
            all
        })
    }

    /// An edge is a plain one, a path through a join, or the flow of a result into an operand.
    fn graph(&self, rng: &mut Rng) -> Graph {
        let mut graph = Graph::new(Signature::new().param(Type::PTR));
        let mut made = Vec::<(_, loongasm::ir::Values)>::new();
        for (n, &atomic) in self.effects.iter().enumerate() {
            let sources =
                Vec::from_iter(self.edges.iter().filter(|edge| edge.1 == n).map(|edge| edge.0));
            let data = sources.iter().copied().find(|&from| {
                atomic.takes_value() && self.effects[from].has_result() && rng.one_in(2)
            });
            let base = graph.params()[0];
            let ty = Type::int(atomic.width().unwrap().bits()).unwrap();
            let operands = graph.compute(|b| {
                let offset = b.constant(Type::I64, (n as u64 * STRIDE).into());
                let zero = b.constant(ty, 0);
                let wide = data.map(|from| b.cast(Cast::ZExt, made[from].1[0], Type::I128));
                let value = wide.map_or(zero, |wide| b.cast(Cast::Trunc, wide, ty));
                let address = b.binary(BinOp::Add, base, offset);
                [
                    Some(address),
                    atomic.is_cmpxchg().then_some(zero),
                    atomic.takes_value().then_some(value),
                ]
            });
            made.push(graph.atomic(atomic, &Vec::from_iter(operands.into_iter().flatten())));
            let entry = if rng.one_in(3) { graph.join() } else { made[n].0 };
            (entry != made[n].0).then(|| graph.must_precede(entry, made[n].0));
            sources
                .iter()
                .filter(|&&from| Some(from) != data)
                .for_each(|&from| graph.must_precede(made[from].0, entry));
        }
        graph.ret(&[]);
        graph
    }

    fn code(&self, rng: &mut Rng, options: codegen::Options, is_fenced: bool) -> Vec<u32> {
        let mut graph = self.graph(rng);
        let mut module = Module::new();
        (!is_fenced).then(|| graph.relax_boundary());
        let f = module.global("f");
        module.define_graph(f, Binding::Global, graph).unwrap();
        words(&elf::write(&codegen::compile(&module, options).unwrap()).unwrap())
    }

    /// On the path where every compare-exchange succeeds, and on that where every one fails.
    fn is_enforced(&self, code: &[u32], cpu: Cpu, is_fenced: bool) -> bool {
        [0, 1].into_iter().all(|fill| {
            let run = ordering::run(code, cpu, fill, |memory| vec![memory]);
            self.ancestors().into_iter().enumerate().all(|(to, ancestors)| {
                let later = run.effect_on(to);
                let mut earlier = (0..to).filter(|from| ancestors >> from & 1 == 1);
                earlier.all(|from| run.trace.orders(run.effect_on(from), later))
                    && (!is_fenced || run.trace.is_fenced(later))
            })
        })
    }

    /// Tries every order, and every place for a barrier. A store or an AM* can be one itself.
    fn fewest_barriers(&self) -> u32 {
        let ancestors = self.ancestors();
        let all = (1u64 << self.effects.len()) - 1;
        // The effects that are done, and those of them that a barrier follows.
        let mut states = vec![(0u64, 0u64)];
        for barriers in 0.. {
            let mut index = 0;
            while let Some(&(done, fenced)) = states.get(index) {
                let free = (0..ancestors.len())
                    .filter(|&n| ancestors[n] & !fenced == 0)
                    .map(|n| (done | 1 << n, fenced));
                free.for_each(|next| states.extend((!states.contains(&next)).then_some(next)));
                index += 1;
            }
            if states.iter().any(|&(done, _)| done == all) {
                return barriers;
            }
            let after_barrier = |&(done, _): &(u64, u64)| {
                let serving = (0..ancestors.len())
                    .filter(|&n| self.effects[n].takes_value() && ancestors[n] & !done == 0);
                Vec::from_iter(
                    serving.map(|n| done | 1 << n).chain([done]).map(|done| (done, done)),
                )
            };
            states = states.iter().flat_map(after_barrier).collect();
            states.sort_unstable();
            states.dedup();
        }
        unreachable!()
    }
}

fn words(object: &[u8]) -> Vec<u32> {
    functions(object)["f"].iter().map(|inst| inst.word()).collect()
}

/// Each barrier's place, and the word that takes it away.
fn removals(code: &[u32]) -> Vec<(usize, u32)> {
    let removal = |(place, &word): (usize, &u32)| {
        let inst = Inst::decode(word)?;
        let plain = match inst.opcode().memory()?.kind() {
            MemoryKind::DataBarrier => return Some((place, 0x0340_0000)),
            MemoryKind::RmwDb => {
                inst.opcode().mnemonic().replace("_db", "").parse::<Opcode>().unwrap()
            }
            _ => return None,
        };
        Some((place, Inst::new(plain, &Vec::from_iter(inst.operands())).unwrap().word()))
    };
    code.iter().enumerate().filter_map(removal).collect()
}

/// The code with one more class exempt from one `dbar`.
fn weakenings(code: &[u32]) -> impl Iterator<Item = Vec<u32>> {
    let dbars = (0..code.len())
        .filter(|&place| Inst::decode(code[place]).unwrap().opcode() == Opcode::DBAR);
    let bits = dbars.flat_map(move |place| {
        [1, 2, 4, 8]
            .into_iter()
            .filter(move |bit| code[place] & bit == 0)
            .map(move |bit| (place, bit))
    });
    bits.map(move |(place, bit)| {
        [&code[..place], &[code[place] | bit], &code[place + 1..]].concat()
    })
}

#[test]
fn every_edge_is_enforced_and_every_barrier_is_needed() {
    for seed in seeds(0..1500) {
        let mut rng = Rng::new(seed);
        let cpu = rng.pick(&[Cpu::GENERIC, Cpu::LA664]);
        let shape = Shape::random(&mut rng, 12, &Width::ALL[..4], true);
        let is_fenced = seed % 3 == 0;
        let has_workaround = seed % 4 == 0;
        let code = shape.code(
            &mut rng,
            codegen::Options::new().cpu(cpu).erratum_workaround(has_workaround),
            is_fenced,
        );
        assert!(shape.is_enforced(&code, cpu, is_fenced), "seed {seed}: {shape:?}");
        // With the workaround, a `_db` may be there for the erratum and not for any edge.
        let removals = if has_workaround { Vec::new() } else { removals(&code) };
        for (place, word) in removals {
            let without = [&code[..place], &[word], &code[place + 1..]].concat();
            assert!(
                !shape.is_enforced(&without, cpu, is_fenced),
                "seed {seed}: word {place} of {shape:?}"
            );
        }
    }
}

#[test]
fn no_hint_could_be_weaker_between_loads_and_stores() {
    for seed in seeds(0..300) {
        let mut rng = Rng::new(seed);
        // Narrow stores cannot be a barrier on this CPU.
        let mut shape = Shape::random(&mut rng, 8, &[Width::W8], false);
        shape
            .effects
            .iter_mut()
            .filter(|atomic| atomic.takes_value())
            .for_each(|atomic| *atomic = Atomic::store(Width::W8, Relaxed).unwrap());
        let code = shape.code(&mut rng, codegen::Options::new(), false);
        assert!(
            weakenings(&code).all(|weaker| !shape.is_enforced(&weaker, Cpu::GENERIC, false)),
            "seed {seed}: {shape:?}"
        );
    }
}

#[test]
fn the_barrier_counts_in_the_docs_are_true() {
    let mut rows = [[0; 4]; 7];
    for seed in 0..3000 {
        let mut rng = Rng::new(seed);
        let shape = Shape::random(&mut rng, 6, &[Width::W64], false);
        let ours = removals(&shape.code(
            &mut rng,
            codegen::Options::new().erratum_workaround(false),
            false,
        ))
        .len() as u32;
        let fewest = shape.fewest_barriers();
        let row = &mut rows[shape.effects.len()];
        assert!((fewest..=fewest + 1).contains(&ours), "seed {seed}: {shape:?}");
        *row = [row[0] + 1, row[1] + ours, row[2] + fewest, row[3] + u32::from(ours > fewest)];
    }
    let table =
        String::from_iter((2..=6).map(|n| {
            format!("| {n} | {} |\n", rows[n].map(|count| count.to_string()).join(" | "))
        }));
    assert!(include_str!("../../docs/graphs.md").contains(&table), "\n{table}");
}

/// `f(count or condition, a, b, c)`, with `body` among some loads and stores.
fn run_mlir(body: &str, input: u64, cpu: Cpu, has_workaround: bool) -> Run {
    let text = format!(
        r#"!r = tensor<!tf_type.resource<tensor<i32>>>
           !i = tensor<i32>
           func.func @f(%n: !i, %a: !r, %b: !r, %c: !r) {{
             %one = "tf.Const"() {{value = dense<1> : !i}} : () -> !i
             {body}
             return
           }}"#
    );
    let options = codegen::Options::new().cpu(cpu).erratum_workaround(has_workaround);
    let code = words(&crate::object(&text, &Options::new(), options).unwrap());
    ordering::run(&code, cpu, 0, |memory| vec![input, memory, memory + STRIDE, memory + 2 * STRIDE])
}

fn random_block(rng: &mut Rng, depth: u32) -> String {
    let op = |_| {
        let variable = rng.pick(&["%a", "%b", "%c"]);
        let id = rng.word();
        match rng.below(if depth == 0 { 4 } else { 7 }) {
            0 | 1 => format!("%v{id} = \"tf.ReadVariableOp\"({variable}) : (!r) -> !i\n"),
            2 => format!("\"tf.AssignVariableOp\"({variable}, %n) : (!r, !i) -> ()\n"),
            3 => format!("\"tf.AssignAddVariableOp\"({variable}, %n) : (!r, !i) -> ()\n"),
            4 | 5 => {
                let [then, otherwise] = [(); 2].map(|()| random_block(rng, depth - 1));
                format!(
                    "\"tf.IfRegion\"(%n) ({{ {then} \"tf.Yield\"() : () -> () }}, {{ {otherwise} \"tf.Yield\"() : () -> () }}) : (!i) -> ()\n"
                )
            }
            _ => {
                let [test, body] = [(); 2].map(|()| random_block(rng, depth - 1));
                format!(
                    "%w{id} = \"tf.WhileRegion\"(%n) ({{ ^bb0(%i{id}: !i): {test} \"tf.Yield\"(%i{id}) : (!i) -> () }}, {{
                       ^bb0(%i{id}: !i): {body} %j{id} = \"tf.Sub\"(%i{id}, %one) : (!i, !i) -> !i
                       \"tf.Yield\"(%j{id}) : (!i) -> () }}) : (!i) -> !i\n"
                )
            }
        }
    };
    let count = (depth + 2) as usize;
    (0..count).map(op).collect::<Vec<_>>()[..rng.below(count + 1)].concat()
}

#[test]
fn choices_and_loops_keep_the_order_of_the_text_on_every_path() {
    for seed in seeds(0..300) {
        let mut rng = Rng::new(seed);
        let body = random_block(&mut rng, 2);
        for input in [0, 2] {
            let Run { trace, accesses } = run_mlir(&body, input, Cpu::GENERIC, seed % 2 == 0);
            for (index, &(later, _)) in accesses.iter().enumerate() {
                assert!(trace.is_fenced(later), "seed {seed}:\n{body}");
                assert!(
                    accesses[..index].iter().all(|&(earlier, _)| trace.orders(earlier, later)),
                    "seed {seed}:\n{body}"
                );
            }
        }
    }
}

#[test]
fn a_cycle_or_a_misuse_is_an_error() {
    let load = Atomic::load(Width::W32, Relaxed).unwrap();
    let refusal = |misuse: &dyn Fn(&mut Graph)| {
        let mut graph = Graph::new(Signature::new().param(Type::PTR));
        let mut module = Module::new();
        misuse(&mut graph);
        graph.ret(&[]);
        let f = module.global("f");
        let defined = module.define_graph(f, Binding::Global, graph);
        defined
            .and_then(|()| codegen::compile(&module, Default::default()))
            .unwrap_err()
            .to_string()
    };
    let cycle = refusal(&|graph| {
        let (first, address) =
            graph.atomic(Atomic::load(Width::W64, Relaxed).unwrap(), &[graph.params()[0]]);
        let (second, _) = graph.atomic(load, &address);
        graph.name(first, "first");
        graph.must_precede(second, first);
    });
    assert!(cycle.contains("cycle: `first`"), "{cycle}");
    let acquire = Atomic::load(Width::W32, loongasm::atomic::Ordering::Acquire).unwrap();
    assert!(refusal(&|graph| _ = graph.atomic(acquire, &[graph.params()[0]])).contains("relaxed"));
    assert!(refusal(&|graph| _ = graph.atomic(load, &[])).contains("expected operands"));
    assert!(refusal(&|graph| graph.compute(|b| b.ret(&[]))).contains("no effect"));
}
