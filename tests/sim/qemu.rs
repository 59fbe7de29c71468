//! Every simulated instruction does what it does under QEMU.

use std::collections::BTreeMap;
use std::ops::ControlFlow;

use loongasm::isa::{Cpu, Fcc, Gpr, Inst, MemoryKind, Opcode, Operand, RegClass, Xr};
use loongasm::sim::{Image, Machine, Protection};

use crate::cases::{Generator, MEMORY, State, is_vldi};
use crate::common::{Folder, GNU_AS, text};

const FORMS_PER_OPCODE: usize = 40;
const ARGUMENTS: [Gpr; 4] = [Gpr::A0, Gpr::A1, Gpr::A2, Gpr::A3];

/// What has no result to compare. `faults.rs` tests these.
const NOT_COMPARED: [Opcode; 4] =
    [Opcode::BREAK, Opcode::ASRTLE_D, Opcode::ASRTGT_D, Opcode::CPUCFG];

struct Case {
    inst: Inst,
    entry: u64,
    state: State,
}

fn is_simulated(inst: Inst) -> bool {
    let mut machine = Machine::new(Image::raw(&inst.word().to_le_bytes()), Cpu::LA664);
    machine.spawn(Image::RAW_START).unwrap();
    let outcome = machine.trace(|_| ControlFlow::Break(()));
    !outcome.is_err_and(|error| error.message().contains("not simulated"))
}

/// What must come before `inst`: for an `sc`, its `ll`.
fn prelude(inst: Inst) -> Option<Inst> {
    let effect = inst.opcode().memory()?;
    let (MemoryKind::StoreConditional | MemoryKind::StoreConditionalRelease) = effect.kind() else {
        return None;
    };
    let ll = if effect.bytes() == 4 { Opcode::LL_W } else { Opcode::LL_D };
    let offset = inst.operands().find(|operand| matches!(operand, Operand::Imm(_)));
    Inst::new(ll, &[Gpr::A3.into(), Gpr::A1.into(), offset.unwrap_or(0.into())]).ok()
}

/// Appends `inst` to `code`, with a mark for a branch to skip and a return.
fn append(code: &mut Vec<u8>, inst: Inst) {
    let mark = Inst::new(Opcode::ADDI_D, &[Gpr::A3.into(), Gpr::A3.into(), 1.into()]).unwrap();
    let back = Inst::new(Opcode::JIRL, &[Gpr::ZERO.into(), Gpr::S2.into(), 0.into()]).unwrap();
    let insts = prelude(inst).into_iter().chain([inst, mark, back]);
    code.extend(insts.flat_map(|inst| inst.word().to_le_bytes()));
}

fn generate(opcodes: &[Opcode], generator: &mut Generator) -> (Vec<u8>, Vec<Case>) {
    let mut code = Vec::new();
    let mut cases = Vec::new();
    for &opcode in opcodes {
        // A vector has many lanes, each a case of its own.
        let states = match opcode.mnemonic().trim_start_matches('x').as_bytes() {
            [b'f', ..] => 40,
            [b'v', b'f', ..] => 8,
            [b'v', ..] => 3,
            _ => 6,
        };
        let forms = FORMS_PER_OPCODE * if is_vldi(opcode) { 10 } else { 1 };
        for _ in 0..forms {
            let inst = generator.inst(opcode);
            let entry = Image::RAW_START + code.len() as u64;
            append(&mut code, inst);
            cases.extend((0..states).map(|_| Case {
                inst,
                entry,
                state: generator.state(inst, entry),
            }));
        }
    }
    (code, cases)
}

fn under_qemu(code: &[u8], cases: &[Case]) -> Vec<State> {
    let folder = Folder::new();
    folder.write("cases.bin", code);
    folder.write("driver.s", include_str!("driver.s"));
    folder.run(&[GNU_AS, "driver.s", "-o", "driver.o"]);
    let script = format!(
        "SECTIONS {{ .cases {:#x} : {{ *(.cases) }} .text : {{ *(.text) }} \
         .memory {MEMORY:#x} : {{ *(.memory) }} .bss : {{ *(.bss) }} }}",
        Image::RAW_START
    );
    folder.write("layout.ld", script);
    folder.run(&["ld.lld", "-T", "layout.ld", "driver.o", "-o", "driver"]);
    let record =
        |case: &Case| [&u128::from(case.entry).to_le_bytes()[..], &case.state.to_bytes()].concat();
    let input: Vec<_> = cases.iter().flat_map(record).collect();
    let output =
        folder.attempt(&["timeout", "120", "qemu-loongarch64", "-cpu", "max", "driver"], &input);
    assert!(output.status.success(), "{}: {}", output.status, text(&output.stderr));
    assert_eq!(output.stdout.len(), input.len());
    output.stdout.chunks(16 + State::BYTES).map(|record| State::from_bytes(&record[16..])).collect()
}

/// Clears the bits in which QEMU differs for a known reason.
fn settled(inst: Inst, mut state: State) -> State {
    // QEMU keeps what is written to the bits that the manual gives no field.
    state.fcsr &= 0x1f1f_031f;
    // What LSX and scalar instructions leave in the upper half is open.
    if let Some(Operand::Reg(vd)) = inst.operands().next()
        && matches!(vd.class(), RegClass::Vr | RegClass::Fpr)
    {
        state.vr[usize::from(vd.number())][2..].fill(0);
    }
    // Above a 32-bit result the manual allows any value, and for these QEMU has another than we.
    let narrow = ["fcopysign.s", "frint.s", "ftintrne.w.s", "ftintrz.w.s", "movgr2fr.w"];
    if narrow.contains(&inst.opcode().mnemonic())
        && let Some(Operand::Reg(fd)) = inst.operands().next()
    {
        state.vr[usize::from(fd.number())][0] &= 0xffff_ffff;
    }
    state
}

/// One thread runs every case, as under QEMU.
fn simulated(machine: &mut Machine, case: &Case) -> State {
    const EXIT: u64 = 4;
    let State { gpr, vr, fcc, fcsr, ra, .. } = &case.state;
    let bytes = case.state.to_bytes();
    let vrs = [0, 1, 2, 3].map(|number| Xr::new(number).unwrap());
    machine.write(MEMORY, &bytes[192..]).unwrap();
    let thread = &mut machine.threads_mut()[0];
    thread.jump_to(case.entry).end_at(EXIT).set_gpr(Gpr::S2, EXIT).set_gpr(Gpr::RA, *ra);
    thread.set_fcc(Fcc::FCC0, fcc[0] != 0).set_fcc(Fcc::FCC1, fcc[1] != 0).set_fcsr(*fcsr as u32);
    for n in 0..4 {
        thread.set_gpr(ARGUMENTS[n], gpr[n]);
        thread.set_xr(
            vrs[n],
            [0, 2].map(|low| u128::from(vr[n][low + 1]) << 64 | u128::from(vr[n][low])),
        );
    }
    machine.run().unwrap();
    let mut memory = [[0; 8]; 8];
    machine.read(MEMORY, memory.as_flattened_mut()).unwrap();
    let thread = &machine.threads()[0];
    State {
        gpr: ARGUMENTS.map(|gpr| thread.gpr(gpr)),
        vr: vrs.map(|vr| [0, 1, 2, 3].map(|n| (thread.xr(vr)[n / 2] >> (n % 2 * 64)) as u64)),
        fcc: [Fcc::FCC0, Fcc::FCC1].map(|fcc| thread.fcc(fcc).into()),
        fcsr: thread.fcsr().into(),
        ra: thread.gpr(Gpr::RA),
        memory: memory.map(u64::from_le_bytes),
    }
}

#[test]
#[ignore = "needs the oracles"]
fn every_simulated_opcode_agrees_with_qemu() {
    let mut generator = Generator(fastrand::Rng::with_seed(1));
    let mut opcodes: Vec<_> =
        Opcode::all().filter(|opcode| !NOT_COMPARED.contains(opcode)).collect();
    opcodes.retain(|&opcode| is_simulated(generator.inst(opcode)));
    let (code, cases) = generate(&opcodes, &mut generator);
    let mut machine = Machine::new(Image::raw(&code), Cpu::LA664);
    machine.map(MEMORY, &[0; 64], Protection::Writable).unwrap();
    machine.spawn(Image::RAW_START).unwrap();

    let mut differences = BTreeMap::new();
    for (case, theirs) in cases.iter().zip(under_qemu(&code, &cases)) {
        let [ours, theirs] =
            [simulated(&mut machine, case), theirs].map(|state| settled(case.inst, state));
        if ours != theirs {
            let Case { inst, state, .. } = case;
            let report =
                || format!("{inst}\n  from {state:x?}\n  ours {ours:x?}\n  QEMU {theirs:x?}\n");
            differences.entry(inst.opcode().mnemonic()).or_insert_with(report);
        }
    }
    assert!(differences.is_empty(), "{}", differences.into_values().collect::<String>());
    assert_eq!((opcodes.len(), cases.len()), (1817, 505_760));
}
