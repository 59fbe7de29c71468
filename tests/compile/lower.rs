//! `lower` alone, on registers that overlap in every way that it allows.

use loongasm::ErrorKind;
use loongasm::atomic::{Atomic, Extension, Ordering, RmwOp, Width};
use loongasm::emit::Assembler;
use loongasm::isa::{Cpu, Fcc, Feature, Fpr, Gpr, Inst, Operand, RegClass};
use loongasm::lower::{Location, Lowering, Options, Regs, Role, Sharing};

use crate::common::{Folder, GCC};
use crate::support::Rng;

const MIXED: [Cpu; 2] = [Cpu::LA464.with(Feature::Lamcas), Cpu::LA664.without(Feature::Lamcas)];
const EXTENSIONS: [Extension; 3] = [Extension::Any, Extension::Sign, Extension::Zero];

fn atomics(ordering: Ordering) -> impl Iterator<Item = (&'static str, Atomic)> {
    let named = Width::ALL.iter().flat_map(move |&width| {
        let cmpxchg = ("cmpxchg", Atomic::cmpxchg(width, ordering, Ordering::Relaxed));
        let accesses =
            [("load", Atomic::load(width, ordering)), ("store", Atomic::store(width, ordering))];
        let rmws = RmwOp::ALL.iter().map(move |&op| (op.name(), Atomic::rmw(op, width, ordering)));
        // Compare-exchange has the most registers, and so the most ways to overlap.
        rmws.chain(accesses).chain([cmpxchg; 8])
    });
    named.filter_map(|(name, atomic)| Some((name, atomic.ok()?)))
}

/// A sequence on random registers. These go by number, with the floating-point ones from 32.
struct Case {
    title: String,
    code: Vec<u32>,
    writable: u64,
    has_flag: bool,
    /// For `lower.c`.
    row: String,
}

fn location(atomic: Atomic, pair: [u8; 2]) -> Location {
    match atomic.width() {
        _ if atomic.is_float() => Fpr::new(pair[0] - 32).unwrap().into(),
        Some(Width::W128) => pair.map(gpr).into(),
        _ => gpr(pair[0]).into(),
    }
}

fn gpr(number: u8) -> Gpr {
    Gpr::new(number).unwrap()
}

fn case(rng: &mut Rng, cpu: Cpu, name: &str, atomic: Atomic) -> Option<Case> {
    let lowering =
        Lowering::new(atomic, Options::new(cpu).erratum_workaround(rng.one_in(2))).ok()?;
    let bits = atomic.width()?.bits();
    let pool: &[u8] = rng.pick(&[&[0, 4, 5, 6][..], &[0, 4, 5, 6, 7, 8, 9, 10, 11]]);
    let mut pair = |is_used: bool| match bits {
        _ if !is_used => [0, 0],
        _ if atomic.is_float() => [rng.pick(&[32, 33]), 0],
        128 => [rng.pick(pool), rng.pick(pool)],
        _ => [rng.pick(pool), 0],
    };
    let value = pair(atomic.takes_value());
    let expected = pair(atomic.is_cmpxchg());
    let mut result = pair(atomic.has_result());
    let mut success = pair(atomic.is_cmpxchg())[0];
    result[1] *= u8::from(result[0] != result[1]);
    success *= u8::from(!result.contains(&success));

    let address = rng.pick(&pool[1..]);
    let is_shared = value.contains(&address) || expected.contains(&address);
    let promised = if is_shared { 0 } else { rng.below(3) };
    let wanted = rng.below(3);
    let lowering =
        lowering.operand_extension(EXTENSIONS[promised]).result_extension(EXTENSIONS[wanted]);
    let clobbers = !is_shared && rng.one_in(2);
    let lowering = if clobbers { lowering.clobber_address() } else { lowering };

    let scratch: Vec<Gpr> = (12..).take(lowering.scratch_count(RegClass::Gpr)).map(gpr).collect();
    let mut written = vec![0, result[0], result[1], success, address * u8::from(clobbers)];
    written.extend(scratch.iter().map(|register| register.number()));
    let mut regs = Regs::new().address(gpr(address)).scratch(&scratch);
    if atomic.takes_value() {
        regs = regs.value(location(atomic, value));
    }
    if atomic.is_cmpxchg() {
        regs = regs.expected(location(atomic, expected));
    }
    if result != [0, 0] {
        regs = regs.result(location(atomic, result));
    }
    if success != 0 {
        regs = regs.success(gpr(success));
    }
    if lowering.scratch_count(RegClass::Fpr) == 1 {
        regs = regs.float_scratch(Fpr::FA2);
        written.push(34);
    }
    let has_flag = lowering.scratch_count(RegClass::Fcc) == 1;
    if has_flag {
        regs = regs.flag_scratch(Fcc::FCC3);
    }

    let fields = format!(
        "{bits}, {address}, {value:?}, {expected:?}, {result:?}, {success}, {promised}, {wanted}"
    );
    let title = format!("{atomic} for {cpu:?} on {fields}");
    let mut asm = Assembler::new(cpu);
    lowering.emit(&mut asm, &regs).unwrap_or_else(|error| panic!("{title}: {error}"));
    let code = asm.finish().unwrap_or_else(|error| panic!("{title}: {error}")).words().to_vec();
    assert!(4 * code.len() <= lowering.max_size(), "{title}");
    let writable = written.iter().fold(0, |set, number| set | 1 << number);
    let fields = fields.replace('[', "{").replace(']', "}");
    let row = format!("{{{title:?}, {name:?}, {fields}, {writable}}},\n");
    Some(Case { title, code, writable, has_flag, row })
}

fn cases(cpu: Cpu, rounds: u64) -> impl Iterator<Item = Case> {
    (0..rounds).flat_map(move |seed| {
        let mut rng = Rng::new(seed);
        atomics(rng.pick(Ordering::ALL))
            .filter_map(move |(name, atomic)| case(&mut rng, cpu, name, atomic))
    })
}

#[test]
fn only_outputs_and_scratch_registers_are_written() {
    for cpu in [Cpu::GENERIC, Cpu::LA664, MIXED[0], MIXED[1]] {
        for case in cases(cpu, 300) {
            for inst in case.code.iter().map(|&word| Inst::decode(word).unwrap()) {
                assert!(
                    inst.validate().and(inst.opcode().require(cpu)).is_ok(),
                    "{}: {inst}",
                    case.title
                );
                for (field, operand) in inst.opcode().fields().iter().zip(inst.operands()) {
                    let Operand::Reg(register) = operand else { continue };
                    let may_write = match register.class() {
                        RegClass::Gpr => case.writable >> register.number() & 1 == 1,
                        RegClass::Fcc => case.has_flag && register.number() == 3,
                        _ => case.writable >> (32 + register.number()) & 1 == 1,
                    };
                    assert!(may_write || !field.is_written(), "{}: {inst}", case.title);
                }
            }
        }
    }
}

#[test]
#[ignore = "needs the oracles"]
fn values_are_right_whatever_overlaps() {
    let all = |load: &str, float: &str| {
        let general = (4..=20).map(|n| format!("{load} $r{n}, $r21, {}\n", 8 * n));
        String::from_iter(
            general.chain((0..4).map(|n| format!("{float} $f{n}, $r21, {}\n", 256 + 8 * n))),
        )
    };
    for (cpu, qemu) in
        [(Cpu::GENERIC, "la464"), (Cpu::LA664, "max"), (MIXED[0], "max"), (MIXED[1], "max")]
    {
        let folder = Folder::new();
        let mut rows = String::new();
        // `$r21` is reserved, so nothing else in the program uses it.
        let mut text = format!("enter: la.local $r21, regs\n{}jr $ra\n", all("ld.d", "fld.d"));
        text +=
            &format!("leave: {}ld.d $ra, $sp, 0\naddi.d $sp, $sp, 16\nret\n", all("st.d", "fst.d"));
        text += ".data\n.globl sequences\nsequences:\n";
        for case in cases(cpu, 30) {
            let words = String::from_iter(case.code.iter().map(|word| format!(".word {word}\n")));
            text += ".data\n.quad 1f\n.text\n1: addi.d $sp, $sp, -16\nst.d $ra, $sp, 0\n";
            text += &format!("bl enter\n{words}b leave\n");
            rows += &case.row;
        }
        folder.write("sequences.s", text);
        folder.write("cases.h", &rows);
        folder.import("lower.c");
        folder.import("reference.h");
        folder.sh(&format!("{GCC} -O1 -Wa,-mno-relax -c sequences.s"));
        folder.sh(&format!("{GCC} -O1 lower.c sequences.o -o lower"));
        folder.qemu(qemu, &["./lower"]);
        println!("{} sequences ran for {cpu:?}", rows.lines().count());
    }
}

#[test]
fn unsuitable_registers_are_refused_and_emit_nothing() {
    use Gpr as R;
    let lower = |text, cpu| {
        Lowering::new(loongasm::frontend::llvm::parse_atomic(text).unwrap(), Options::new(cpu))
            .unwrap()
    };
    let nand = lower("atomicrmw nand i64 acquire", Cpu::LA464);
    let cas = lower("cmpxchg i64 acquire acquire", Cpu::LA464);
    let wide = lower("load i128 acquire", Cpu::LA664);
    let float = lower("atomicrmw fmaximum float acquire", Cpu::LA464);
    let byte = lower("atomicrmw or i8 acquire", Cpu::LA464).clobber_address();
    let at = Regs::new().address(R::A0).scratch(&[R::T0, R::T1, R::T2, R::T3]);
    let with_value = at.value(R::A1);
    let with_float = at.value(Fpr::FA0);
    for (lowering, regs, why) in [
        (nand, at, "needs its `value`"),
        (nand, Regs::new().value(R::A1), "needs its `address`"),
        (nand, with_value.success(R::A2), "no use for a `success`"),
        (nand, with_value.expected(R::A2), "no use for a `expected`"),
        (nand, with_float, "one general register"),
        (nand, with_value.scratch(&[]), "needs 2 scratch"),
        (nand, with_value.result(R::A0).scratch(&[R::T0]), "needs 2 scratch"),
        (nand, with_value.scratch(&[R::T0, R::T0]), "cannot be scratch"),
        (nand, with_value.scratch(&[R::T0, R::ZERO]), "cannot be scratch"),
        (nand, with_value.scratch(&[R::T0, R::A1]), "cannot be scratch"),
        (nand, with_value.result(R::T0), "cannot be scratch"),
        (cas, with_value, "needs its `expected`"),
        (cas, with_value.expected(R::A2).result(R::A3).success(R::A3), "two outputs"),
        (byte, at.value(R::A0), "an address to clobber"),
        (wide, at.result(R::A0), "a pair"),
        (wide, at.result([R::A1, R::A1]), "two outputs"),
        (wide, at.result([R::A0, R::A1]), "needs 1 scratch"),
        (float, with_value, "a floating-point register"),
        (float, with_float.float_scratch(Fpr::FA1), "needs 1 scratch"),
        (float, with_float.float_scratch(Fpr::FA0).flag_scratch(Fcc::FCC0), "cannot be scratch"),
    ] {
        let mut asm = Assembler::new(Cpu::LA664);
        let error = lowering.emit(&mut asm, &regs).expect_err(why);
        assert!(
            error.kind() == ErrorKind::Operand && error.message().contains(why),
            "{why}: {error}"
        );
        assert!(asm.finish().unwrap().words().is_empty());
    }
}

#[test]
fn wide_operations_are_inline_only_with_both_scq_and_lsx() {
    for (_, atomic) in
        atomics(Ordering::SeqCst).filter(|(_, atomic)| atomic.width() == Some(Width::W128))
    {
        let refusal =
            |cpu| Lowering::new(atomic, Options::new(cpu)).err().map(|error| error.kind());
        for cpu in
            [Cpu::GENERIC, Cpu::LA664.without(Feature::Scq), Cpu::LA664.without(Feature::Lsx)]
        {
            assert_eq!(refusal(cpu), Some(ErrorKind::NeedsLibraryCall), "{atomic}");
        }
        assert_eq!(refusal(Cpu::GENERIC.with(Feature::Scq)), None, "{atomic}");
    }
}

#[test]
fn a_lowering_for_a_later_cpu_than_the_assembler_s_is_refused() {
    let load = Atomic::load(Width::W32, Ordering::Relaxed).unwrap();
    let lowering = Lowering::new(load, Options::new(Cpu::LA664)).unwrap();
    let outcome = lowering.emit(&mut Assembler::new(Cpu::LA464), &Regs::new().address(Gpr::A0));
    assert_eq!(outcome.unwrap_err().kind(), ErrorKind::MissingFeature);
}

/// Each pair of roles shares a register in turn, and what `emit` then does must be what was announced.
#[test]
fn sharing_is_as_announced() {
    use Role::{Address, Expected, Result, Success, Value};
    let cpus = [Cpu::LA464, Cpu::LA664, Cpu::LA32R];
    let mut seen = Vec::new();
    for (cpu, (_, atomic)) in
        cpus.into_iter().flat_map(|cpu| atomics(Ordering::SeqCst).map(move |it| (cpu, it)))
    {
        let Ok(plain) = Lowering::new(atomic, Options::new(cpu)) else { continue };
        let applies = [
            (Address, !atomic.is_float()),
            (Value, atomic.takes_value()),
            (Expected, atomic.is_cmpxchg()),
            (Result, atomic.has_result()),
            (Success, atomic.is_cmpxchg()),
        ];
        let roles = applies.iter().filter(|(_, applies)| *applies).map(|&(role, _)| role);
        let pairs =
            roles.clone().flat_map(|a| roles.clone().map(move |b| (a, b))).filter(|(a, b)| a != b);
        for (lowering, (a, b)) in [plain, plain.clobber_address()]
            .into_iter()
            .flat_map(|it| pairs.clone().map(move |pair| (it, pair)))
        {
            let size = |shares: bool, scratch_count: usize| {
                let number =
                    |role: Role| 22 + 2 * (if shares && role == b { a } else { role }) as u8;
                let place = |role| {
                    location(
                        atomic,
                        [number(role) + 32 * u8::from(atomic.is_float()), number(role) + 1],
                    )
                };
                let scratch = Vec::from_iter((4..).take(scratch_count).map(gpr));
                let mut regs = Regs::new().address(gpr(number(Address))).scratch(&scratch);
                regs = regs.float_scratch(Fpr::FA0).flag_scratch(Fcc::FCC0);
                for role in roles.clone() {
                    regs = match role {
                        Value => regs.value(place(role)),
                        Expected => regs.expected(place(role)),
                        Result => regs.result(place(role)),
                        Success if a == role || b == role => regs.success(gpr(number(role))),
                        _ => regs,
                    };
                }
                let mut asm = Assembler::new(cpu);
                lowering.emit(&mut asm, &regs).ok().map(|()| asm.offset())
            };
            let least = lowering.least_scratch_count(RegClass::Gpr);
            let apart = size(false, least).unwrap();
            let found = match (size(true, least), size(true, lowering.scratch_count(RegClass::Gpr)))
            {
                (Some(shared), _) if shared < apart => Sharing::Preferred,
                (Some(shared), _) if shared == apart => Sharing::Free,
                (_, Some(_)) => Sharing::Costly,
                (_, None) => Sharing::Forbidden,
            };
            assert_eq!(lowering.sharing(a, b), found, "{atomic} on {cpu:?}: {a:?} and {b:?}");
            seen.push(found);
        }
    }
    assert!(
        [Sharing::Free, Sharing::Preferred, Sharing::Costly, Sharing::Forbidden]
            .iter()
            .all(|it| seen.contains(it))
    );
}
