//! The search of `explore` against the plain enumeration of `litmus`, on random programs.

use std::num::NonZeroUsize;

use loongasm::ErrorKind;
use loongasm::model::Model;
use loongasm::model::explore::{Explorer, Verdict};
use loongasm::model::litmus::FinalValue;
use loongasm::syntax::{Options, Syntax};

use crate::rng::Rng;
use crate::{models, parse, table};

/// Each thread loads into these in turn.
const RESULTS: [&str; 4] = ["$t0", "$t1", "$t2", "$t3"];

/// What one program draws from.
#[derive(Clone, Copy)]
struct Style {
    is_mixed: bool,
    /// Whether most operations are atomic ones with no barrier, and many store what was loaded.
    is_tangled: bool,
    locations: usize,
}

/// One operation, which leaves any result in `RESULTS[step]`.
fn operation(rng: &mut Rng, style: Style, thread: usize, step: usize) -> Vec<String> {
    let result = RESULTS[step];
    let earlier = RESULTS[rng.below(step.max(1))];
    let (size, bytes) = if style.is_mixed {
        rng.pick(&[("b", 1), ("w", 4), ("w", 4), ("d", 8), ("d", 8)])
    } else {
        ("d", 8)
    };
    let offset = if style.is_mixed { rng.pick(&[0, 0, bytes]) } else { 0 };
    let base = format!("$a{}", rng.below(style.locations));
    let label = format!("L{thread}{step}");
    let value = (0x0101_0101_0101_0101 * (1 + 4 * thread + step) as u64).cast_signed();
    let mut text = format!("addi.d $t7, {base}, {offset}; li.d $t6, {value}; ");
    let mut ending = String::new();
    text += &match if style.is_tangled && rng.one_in(3) { 1 } else { rng.below(12) } {
        0 => format!("xor $t8, {earlier}, {earlier}; add.d $t7, $t7, $t8; "),
        1 if bytes == 8 && offset == 0 => format!("move $t6, {earlier}; "),
        2 => format!("bnez {earlier}, {label}; {label}:; "),
        3 => {
            ending = format!("; {label}:");
            format!("{} {earlier}, {label}; ", rng.one_of("beqz bnez"))
        }
        4..=6 => {
            format!("dbar {}; ", rng.one_of("0x10 0x11 0x12 0x14 0x15 0x16 0x18 0x19 0x1a 0x700"))
        }
        _ => String::new(),
    };
    let db = if style.is_tangled { "" } else { rng.pick(&["", "", "_db"]) };
    let word = if bytes == 8 { "d" } else { "w" };
    let (ll, sc) = (rng.one_of("ll ll llacq"), rng.one_of("sc sc screl"));
    let zero = |mnemonic: &str| if mnemonic.len() == 2 { ", 0" } else { "" };
    text += &match if style.is_tangled && rng.one_in(3) {
        rng.pick(&[0, 1, 2, 2, 2, 3])
    } else {
        rng.below(20)
    } {
        0 => format!("amswap{db}.{size} {result}, $t6, $t7"),
        // Sums of mixed sizes make too many values to guess among.
        1 if !style.is_mixed => format!("amadd{db}.{size} {result}, $t6, $t7"),
        2 => format!(
            "move {result}, {}; amcas{db}.{size} {result}, $t6, $t7",
            rng.pick(&["$zero", earlier])
        ),
        3 => {
            format!("{ll}.{word} {result}, {base}{}; {sc}.{word} $t6, {base}{}", zero(ll), zero(sc))
        }
        4 => format!("{ll}.{word} {result}, {base}{}", zero(ll)),
        5 if style.is_mixed => {
            let barrier = rng.pick(&["nop", "dbar 0x700"]);
            format!(
                "ll.d $t8, {base}, 0; {barrier}; ld.d {result}, {base}, 8; sc.q $t6, $t8, {base}"
            )
        }
        6 if style.is_mixed => format!("vreplgr2vr.d $vr0, $t6; vst $vr0, {base}, 0"),
        choice if choice <= 12 => format!("ld.{size} {result}, $t7, 0"),
        _ => format!("st.{size} $t6, $t7, 0"),
    };
    (text + &ending).split("; ").map(String::from).collect()
}

fn random_threads(rng: &mut Rng) -> Vec<Vec<String>> {
    let is_mixed = rng.one_in(4);
    let style = Style {
        is_mixed,
        is_tangled: !is_mixed && rng.one_in(2),
        locations: rng.pick(&[1, 2, 2, 2, 3]),
    };
    let lengths: &[&[usize]] = if style.is_mixed {
        &[&[2, 2], &[3, 2], &[1, 2, 2]]
    } else if style.is_tangled {
        &[&[2, 2], &[3, 2], &[3, 3], &[2, 2, 2], &[3, 2, 1]]
    } else {
        &[&[3, 3], &[4, 2], &[4, 3], &[2, 2, 2], &[1, 2, 3], &[1, 2, 1, 2]]
    };
    let lengths = rng.pick(lengths);
    let thread = |(thread, &length): (usize, &usize)| {
        (0..length).flat_map(|step| operation(rng, style, thread, step)).collect()
    };
    lengths.iter().enumerate().map(thread).collect()
}

fn litmus_test(threads: &[Vec<String>]) -> String {
    let numbers = 0..threads.len();
    let start: String =
        numbers.clone().map(|it| format!("{it}:$a0=x; {it}:$a1=y; {it}:$a2=z; ")).collect();
    let shown: String =
        numbers.flat_map(|it| RESULTS.map(|result| format!("{it}:{result}; "))).collect();
    format!(
        "LoongArch random\n{{ long x; long y; long z; {start}}}\n{}locations [{shown}x; y; z;]",
        table(threads)
    )
}

/// A program that runs the threads, and aborts if it ends in `state`, which is as the test shows it.
fn program(threads: &[Vec<String>], state: Option<&[i128]>) -> String {
    let mut text = String::from(
        ".bss\n.balign 64\nx: .zero 64\ny: .zero 64\nz: .zero 64\nresults: .zero 256\n.text\n",
    );
    for (thread, lines) in threads.iter().enumerate() {
        text += &format!(
            "thread{thread}: la.local $a0, x; la.local $a1, y; la.local $a2, z\n{}\n",
            lines.join("\n")
        );
        text += "la.local $a0, results\n";
        for (step, result) in RESULTS.iter().enumerate() {
            text += &format!("st.d {result}, $a0, {}\n", 32 * thread + 8 * step);
        }
        text += "ret\n";
    }
    text += "main: addi.d $sp, $sp, -64\n";
    for thread in 0..threads.len() {
        text += &format!(
            "addi.d $a0, $sp, {}; la.local $a2, thread{thread}; bl pthread_create\n",
            8 * thread
        );
    }
    for thread in 0..threads.len() {
        text += &format!("ld.d $a0, $sp, {}; move $a1, $zero; bl pthread_join\n", 8 * thread);
    }
    if let Some(state) = state {
        let results = (0..4 * threads.len()).map(|index| format!("results+{}", 8 * index));
        for (place, value) in results.chain(["x", "y", "z"].map(String::from)).zip(state) {
            text += &format!(
                "la.local $t0, {place}; ld.d $t0, $t0, 0; li.d $t1, {value}; bne $t0, $t1, 1f\n"
            );
        }
        text += "bl abort\n";
    }
    text + "1: move $a0, $zero; bl exit\n"
}

fn explorer(text: &str, model: Model) -> Explorer {
    let assembled = Syntax::Gnu.assemble("random.s", text.as_bytes(), &Options::new()).unwrap();
    Explorer::new(assembled.object(), model).unwrap()
}

/// Says whether the program was small enough to enumerate.
fn compare(threads: &[Vec<String>], model: Model, rng: &mut Rng) -> bool {
    let text = litmus_test(threads);
    let context = format!("{model:?}\n{text}");
    let test = parse(&text);
    let report = match test.run(model) {
        Err(error) if error.kind() == ErrorKind::Limit => return false,
        outcome => outcome.expect(&context),
    };

    let workers = NonZeroUsize::new(rng.pick(&[1, 1, 3])).unwrap();
    let searched = explorer(&program(threads, None), model).threads(workers).run(|_| {});
    assert_eq!(
        (searched.verdict(), searched.executions()),
        (Verdict::Ok, report.executions()),
        "{context}"
    );

    // A blend of two allowed states is often a near miss.
    let numbers = |state: Vec<_>| state.iter().map(FinalValue::number).collect();
    let states: Vec<Vec<i128>> = report.states().map(numbers).collect::<Option<_>>().unwrap();
    let [a, b] = [rng.pick(&states), rng.pick(&states)];
    let blend: Vec<i128> = a.iter().zip(&b).map(|(&a, &b)| rng.pick(&[a, b])).collect();
    let expected = if states.contains(&blend) { Verdict::Faulty } else { Verdict::Ok };
    let searched = explorer(&program(threads, Some(&blend)), model).run(|_| {});
    assert_eq!(searched.verdict(), expected, "{blend:?}\n{context}");
    true
}

/// `LOONGASM_SEEDS=N` makes it a longer run, and `LOONGASM_FIRST_SEED=N` another one.
#[test]
fn both_count_the_same_executions_and_reach_the_same_states() {
    let seeds = std::env::var("LOONGASM_SEEDS").map_or(250, |count| count.parse().unwrap());
    let is_compared = |&seed: &u64| {
        let mut rng = Rng::new(seed);
        compare(&random_threads(&mut rng), rng.pick(&models()), &mut rng)
    };
    let first = std::env::var("LOONGASM_FIRST_SEED").map_or(0, |seed| seed.parse().unwrap());
    let compared = (first..first + seeds).filter(is_compared).count() as u64;
    assert!(compared * 100 >= seeds * 98, "only {compared} of {seeds} could be enumerated");
}

/// In each, a thread runs ahead of a read, and the write of an AM* comes apart from its read, or not at all.
#[test]
fn they_agree_where_an_update_is_split() {
    let programs: [&[&str]; 4] = [
        &[
            "ld.d $t0, $a1, 0; move $t1, $t0; li.w $t6, 2; amcas.d $t1, $t6, $a1",
            "ld.d $t0, $a0, 0; st.d $t0, $a1, 0",
            "li.w $t6, 3; st.d $t6, $a0, 0; st.d $t6, $a1, 0",
        ],
        &[
            "ld.d $t0, $a1, 0; dbar 0x10; li.w $t6, 1; st.d $t6, $a0, 0",
            "li.w $t6, 2; amcas.d $t0, $t6, $a0; dbar 0x18; st.d $t6, $a1, 0",
        ],
        &[
            "li.w $t6, 1; amswap.d $t0, $t6, $a0",
            "ll.d $t0, $a0, 0; li.w $t6, 2; sc.d $t6, $a0, 0",
            "li.w $t6, 3; st.d $t6, $a0, 0",
        ],
        &[
            "ld.d $t0, $a1, 0; amswap.d $t1, $t0, $a0",
            "li.w $t6, 1; st.d $t6, $a1, 0; ld.d $t0, $a0, 0",
        ],
    ];
    for program in programs {
        let threads: Vec<_> =
            program.iter().map(|it| it.split("; ").map(String::from).collect()).collect();
        assert!(compare(&threads, models()[0], &mut Rng::new(0)));
    }
}
