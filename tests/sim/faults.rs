//! What the manual refuses, and how the refusal reads.

use loongasm::ErrorKind;
use loongasm::isa::{Cpu, Feature, Gpr, MemoryKind, Opcode};
use loongasm::sim::{Image, Machine, Protection};

use crate::cases::Generator;
use crate::{assert_has, machine};

const WRITABLE: u64 = 0x100_0000;
const READ_ONLY: u64 = 0x200_0000;

/// Runs `body` with writable memory at `$a0`, and read-only memory that holds ones at `$a1`.
fn run_on(cpu: Cpu, body: &str) -> Result<u64, loongasm::Error> {
    let (mut machine, entry) = machine(&format!("f: {body}\nret"), cpu);
    machine.map(WRITABLE, &[0; 64], Protection::Writable)?;
    machine.map(READ_ONLY, &[1; 64], Protection::ReadOnly)?;
    machine.spawn(entry)?.set_gpr(Gpr::A0, WRITABLE).set_gpr(Gpr::A1, READ_ONLY);
    machine.run().map(|()| machine.threads()[0].gpr(Gpr::T0))
}

fn run(body: &str) -> u64 {
    run_on(Cpu::LA664, body).unwrap()
}

#[track_caller]
fn fault(body: &str) -> String {
    let error = run_on(Cpu::LA664, body).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Fault);
    error.to_string()
}

#[test]
fn a_fault_names_the_function_the_instruction_and_the_address() {
    assert_eq!(
        fault("nop; ld.d $t0, $zero, 8"),
        "in function `f`: `ld.d $t0, $zero, 8` at 0x4 accesses unmapped memory at 0x8"
    );
    assert_has(&fault("ld.d $t0, $a0, 60"), "unmapped memory at 0x100003c");
}

#[test]
fn atomics_need_their_natural_alignment() {
    let mut generator = Generator(fastrand::Rng::with_seed(1));
    let is_atomic = |opcode: &Opcode| {
        opcode.memory().is_some_and(|effect| {
            effect.bytes() > 1 && !matches!(effect.kind(), MemoryKind::Load | MemoryKind::Store)
        })
    };
    let opcodes: Vec<_> = Opcode::all().filter(is_atomic).collect();
    assert_eq!(opcodes.len(), 55);
    for opcode in opcodes {
        let code = generator.inst(opcode).word().to_le_bytes();
        let mut machine = Machine::new(Image::raw(&code), Cpu::LA664);
        machine.spawn(Image::RAW_START).unwrap().set_gpr(Gpr::A1, WRITABLE + 1);
        assert_has(&machine.run().unwrap_err().to_string(), "misaligned");
    }
    assert_has(&fault("addi.d $a0, $a0, 4; amadd.d $t0, $a1, $a0"), "misaligned address 0x1000004");
    assert_has(&fault("addi.d $a0, $a0, 8; ll.d $t0, $a0, 0; sc.q $t0, $a1, $a0"), "misaligned");
}

#[test]
fn plain_accesses_need_it_only_without_ual() {
    assert_eq!(run("ld.w $t0, $a1, 1"), 0x0101_0101);
    let error = run_on(Cpu::LA664.without(Feature::Ual), "ld.w $t0, $a1, 1").unwrap_err();
    assert_has(error.message(), "misaligned address 0x2000001");
}

#[test]
fn read_only_memory_refuses_even_an_atomic_that_would_store_nothing() {
    for body in
        ["st.b $t0, $a1, 0", "amcas.w $t0, $t1, $a1", "sc.d $t0, $a1, 0", "vst $vr0, $a1, 0"]
    {
        assert_has(&fault(body), "writes to read-only memory at 0x2000000");
    }
    assert_eq!(run("ll.w $t0, $a1, 0"), 0x0101_0101);
    assert_has(&fault("pcaddi $t0, 0; st.w $zero, $t0, 0"), "read-only");
}

#[test]
fn an_sc_needs_an_ll_like_it() {
    assert_eq!(run("li.w $t0, 5; sc.w $t0, $a0, 0"), 0);
    assert_eq!(run("ll.w $t0, $a0, 0; sc.w $t0, $a0, 0"), 1);
    assert_eq!(run("ll.w $t0, $a0, 0; sc.w $t0, $a0, 0; sc.w $t0, $a0, 0"), 0);
    for sc in ["sc.w $t0, $a0, 4", "sc.d $t0, $a0, 0", "sc.q $t0, $t1, $a0"] {
        assert_has(&fault(&format!("ll.w $t0, $a0, 0; {sc}")), "differs in address or width");
    }
}

#[test]
fn traps_trap() {
    let enabled_division_by_zero = "li.w $t0, 8; movgr2fcsr $fcsr1, $t0; frecip.d $fa0, $fa0";
    let bodies = [
        "break 0",
        "ud 3",
        "asrtle.d $a1, $a0",
        "asrtgt.d $a0, $a0",
        "ldgt.d $t0, $a0, $a0",
        "stle.d $t0, $a0, $zero",
        enabled_division_by_zero,
    ];
    for body in bodies {
        assert!(fault(body).ends_with("traps"), "{body}");
    }
    assert_eq!(run("asrtle.d $a0, $a0; asrtgt.d $a1, $a0; li.w $t0, 7"), 7);
}

#[test]
fn what_cannot_be_executed_is_named() {
    // `amadd.w $a0, $a1, $a0`, which no assembler takes.
    assert_has(&fault(".word 0x38611484"), "operands that the manual forbids");
    assert_has(&fault(".word 0xffffffff"), "undefined instruction 0xffffffff");
    for body in ["syscall 0", "xvhseli.d $xr0, $xr1, 0", "ldl.w $t0, $a0, 0", "lddir $t0, $a0, 1"] {
        assert_has(&fault(body), "is not simulated");
    }
    let error = run_on(Cpu::LA464, "amcas.w $t0, $t1, $a0").unwrap_err();
    assert_has(error.message(), "needs `lamcas`");
}

#[test]
fn a_stray_jump_is_blamed_on_the_jump() {
    assert_has(&fault("nop; jr $a0"), "`jr $a0` at 0x4 jumps to 0x1000000, where there is no code");
    assert_has(&fault("b 1f; ret; 1: nop; .data"), "`nop` at 0x8 is the end of the code");
    assert_has(&fault("bl puts"), "calls `puts`, which the file does not define");
    assert_has(&fault("la.got $t0, environ; ld.d $t0, $t0, 0"), "uses `environ`");
    assert_has(&fault("move $a0, $a1; li.w $a2, 1; b memset"), "calls `memset`, which writes to");
    assert_has(&fault("addi.d $sp, $sp, -2048; st.d $ra, $sp, 0; bl f"), "overflows the stack");
}

#[test]
fn only_16_byte_atomics_get_advice_about_128_bits() {
    let advises = |name| {
        let error = run_on(Cpu::LA664, &format!("bl {name}")).unwrap_err();
        error.help().unwrap().contains("128-bit")
    };
    for name in ["__atomic_load_16", "__sync_val_compare_and_swap_16"] {
        assert!(advises(name), "{name}");
    }
    for name in ["__atomic_feraiseexcept", "__atomic_load", "__sync_fetch_and_add_8", "crc_16"] {
        assert!(!advises(name), "{name}");
    }
}

#[test]
fn cpucfg_announces_the_features() {
    // The words of QEMU's `la464` and `max`, in the bits that stand for our features.
    const FEATURES: u64 = 0x7a40_00cf;
    let word = |cpu, number| run_on(cpu, &format!("li.w $t0, {number}; cpucfg $t0, $t0")).unwrap();
    assert_eq!(word(Cpu::LA464, 2) & FEATURES, 0x0060_c0cf & FEATURES);
    assert_eq!(word(Cpu::LA664, 2) & FEATURES, 0x7b60_c0cf & FEATURES);
    assert_eq!(word(Cpu::GENERIC, 1) & 0x10_0003, 0x10_0002);
    assert_eq!([Cpu::LA464, Cpu::LA664].map(|cpu| word(cpu, 3) >> 23), [0, 1]);
    assert_eq!([Cpu::LA464, Cpu::LA664].map(|cpu| word(cpu, 2) >> 26 & 1), [0, 1]);
    assert_eq!(word(Cpu::LA664, 0x100), 0);
}

#[test]
fn no_word_makes_the_simulator_panic() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut generator = Generator(random.fork());
    let mut words: Vec<_> = Opcode::all().map(|opcode| generator.inst(opcode).word()).collect();
    words
        .extend(words.clone().iter().cycle().take(50_000).map(|word| word ^ random.u32(..1 << 18)));
    let code: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let mut machine = Machine::new(Image::raw(&code), Cpu::LA664).step_limit(1);
    machine.spawn(0).unwrap();
    for pc in (Image::RAW_START..).step_by(4).take(words.len()) {
        let thread = machine.threads_mut()[0].jump_to(pc).end_at(pc + 4);
        thread.set_gpr(Gpr::new(random.u8(..32)).unwrap(), random.u64(..) | u64::MAX << 5);
        if let Err(error) = machine.run() {
            assert!(matches!(error.kind(), ErrorKind::Fault | ErrorKind::Limit), "{error}");
        }
    }
}
