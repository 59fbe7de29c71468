//! What a translation promises its caller, apart from its values.

use loongasm::ErrorKind;
use loongasm::emit::Assembler;
use loongasm::isa::{Cpu, Feature, Gpr};
use loongasm::sim::{Image, Machine, Protection};
use loongasm::x86::{Flags, Instruction, Options, Reg, RegisterMap};

use crate::forms::{Operands, forms};
use crate::{SCRATCH, arguments, decode, function};

fn length(hex: &str, cpu: Cpu, live: Flags) -> usize {
    let mut asm = Assembler::new(cpu);
    decode(hex)
        .translate(&mut asm, &arguments(&Reg::ALL[..8]), Options::new().live_flags(live))
        .unwrap();
    asm.finish().unwrap().words().len()
}

#[test]
fn the_lengths_in_the_docs_are_true() {
    let rows = include_str!("../../docs/x86.md")
        .lines()
        .filter(|line| line.contains("| `f0 ") || line.contains("| `87 "));
    let mut count = 0;
    for row in rows {
        let cells = Vec::from_iter(row.split('|').map(|cell| cell.trim().trim_matches('`')));
        let lengths = [Cpu::LA464, Cpu::LA664].map(|cpu| {
            [Flags::NONE, Flags::ZF, Flags::ALL]
                .map(|live| length(cells[2], cpu, live).to_string())
                .join(", ")
        });
        assert_eq!(
            [cells[1], cells[3], cells[4]],
            [&decode(cells[2]).to_string(), &lengths[0], &lengths[1]]
        );
        count += 1;
    }
    assert!(count >= 8);
    assert_eq!(length("f0 01 07", Cpu::GENERIC, Flags::NONE), 1);
}

/// x86 writes even when a comparison fails, and a translator relies on that to see writes to code.
#[test]
fn every_form_faults_on_read_only_memory() {
    for (form, cpu) in forms().iter().flat_map(|form| [(form, Cpu::LA464), (form, Cpu::LA664)]) {
        let guest = Instruction::decode(&form.encode(&Operands::plain(0)), 0).unwrap();
        let cpu = if form.bits == 128 { Cpu::LA664 } else { cpu };
        let code =
            function(&guest, cpu, &arguments(&Reg::ALL[..8]), Options::new(), false, Gpr::A0);
        let mut machine = Machine::new(Image::raw(&code.to_bytes()), cpu);
        let address = machine.allocate(&[0x55; 16], Protection::ReadOnly).unwrap();
        machine.spawn(Image::RAW_START).unwrap().set_gpr(Gpr::A7, address);
        assert!(machine.run().unwrap_err().to_string().contains("read-only"), "{guest}");
    }
}

/// A translator that assumes alignment relies on the exception.
#[test]
fn every_form_faults_where_it_is_not_aligned() {
    for (form, cpu) in forms().iter().flat_map(|form| [(form, Cpu::LA464), (form, Cpu::LA664)]) {
        let guest = Instruction::decode(&form.encode(&Operands::plain(1)), 0).unwrap();
        let cpu = if form.bits == 128 { Cpu::LA664 } else { cpu };
        let code =
            function(&guest, cpu, &arguments(&Reg::ALL[..8]), Options::new(), false, Gpr::A0);
        for offset in (1..16).filter(|offset| offset % (form.bits / 8) != 0) {
            let mut machine = Machine::new(Image::raw(&code.to_bytes()), cpu);
            let address = machine.allocate(&[0x55; 32], Protection::Writable).unwrap();
            let mut after = [0; 32];
            machine.spawn(Image::RAW_START).unwrap().set_gpr(Gpr::A7, address + u64::from(offset));
            let fault = machine.run().unwrap_err().to_string();
            machine.read(address, &mut after).unwrap();
            assert!(fault.contains("align") && after == [0x55; 32], "{guest} at {offset}: {fault}");
        }
    }
}

#[test]
fn a_refusal_says_why_and_appends_nothing() {
    let full = arguments(&Reg::ALL[..8]);
    let options = Options::new();
    let no_scq = Cpu::LA664.without(Feature::Scq);
    for (hex, map, options, kind, part) in [
        ("f0 48 0f c7 0f", full, options, ErrorKind::MissingFeature, "cannot change 128 bits"),
        ("f0 0f b1 57 08", full.scratch(&SCRATCH[..2]), options, ErrorKind::Operand, "too few"),
        ("f0 44 01 47 08", full, options, ErrorKind::Operand, "lacks r8"),
        ("64 f0 ff 07", full, options, ErrorKind::Operand, "lacks the base of FS"),
        (
            "f0 ff 07",
            RegisterMap::new().guest(Reg::RDI, Gpr::A0).scratch(&SCRATCH),
            options,
            ErrorKind::Operand,
            "lacks the flags",
        ),
        (
            "f0 ff 07",
            full.guest(Reg::R8, Gpr::T0),
            options,
            ErrorKind::Operand,
            "$t0 has two roles",
        ),
        ("67 f0 0f ab 07", full, options.address(Gpr::S0), ErrorKind::Unsupported, "in 32 bits"),
        (
            "f0 ff 07",
            full,
            options.address(Gpr::S0).defer_flags(Gpr::S0, Default::default()),
            ErrorKind::Operand,
            "two roles",
        ),
        ("f0 ff 07", full.flags(Gpr::ZERO), options, ErrorKind::Operand, "$zero"),
        ("f0 ff 07", full, options.address(Gpr::T1), ErrorKind::Operand, "cannot be scratch"),
        (
            "f0 ff 07",
            full,
            options.defer_flags(Gpr::A0, Default::default()),
            ErrorKind::Operand,
            "two roles",
        ),
    ] {
        let mut asm = Assembler::new(no_scq);
        let error = decode(hex).translate(&mut asm, &map, options).unwrap_err();
        assert!(error.kind() == kind && error.to_string().contains(part), "{error:?}");
        assert_eq!(asm.finish().unwrap().words(), [0; 0]);
    }
}

#[test]
fn an_instruction_tells_which_flags_it_reads_and_defines() {
    let flags = |hex| format!("{} {}", decode(hex).used_flags(), decode(hex).defined_flags());
    let found =
        ["f0 11 07", "f0 ff 07", "f0 21 07", "f0 0f ab 07", "f0 0f c7 0f", "87 07"].map(flags);
    assert_eq!(
        found,
        ["cf all", "none pf,af,zf,sf,of", "none cf,pf,zf,sf,of", "none cf", "none zf", "none none"]
    );
}

#[test]
fn only_atomic_instructions_decode() {
    for (bytes, kind) in [
        (&[0x01, 0x07][..], ErrorKind::Unsupported),
        (&[0x0f, 0xb1, 0x17], ErrorKind::Unsupported),
        (&[0x87, 0xc1], ErrorKind::Unsupported),
        (&[0xf0, 0x01, 0xc1], ErrorKind::Syntax),
        (&[0xf0, 0x03, 0x07], ErrorKind::Syntax),
        (&[0xf0, 0x01], ErrorKind::Syntax),
        (&[], ErrorKind::Syntax),
    ] {
        assert_eq!(Instruction::decode(bytes, 0).unwrap_err().kind(), kind, "{bytes:x?}");
    }
}

#[test]
fn fault_offsets_follow_a_branch_that_is_widened() {
    let mut asm = Assembler::new(Cpu::LA464);
    let far = asm.label();
    let options = Options::new().live_flags(Flags::NONE).unaligned(far);
    let translation =
        decode("f0 48 01 07").translate(&mut asm, &arguments(&Reg::ALL[..8]), options).unwrap();
    (0..1 << 20).for_each(|_| asm.nop());
    asm.bind(far);
    // `andi`, and the `beqz` and `b` that `bnez` has become.
    assert_eq!(Vec::from_iter(translation.fault_offsets(&asm.finish().unwrap())), [12]);
}
