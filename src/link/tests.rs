//! Links modules and runs them in the simulator, which any host can do.

use alloc::string::{String, ToString};
use alloc::vec;

use super::{Linked, Plan};
use crate::emit::Assembler;
use crate::error::Result;
use crate::isa::{Cpu, Gpr, Inst, Opcode, Operand};
use crate::module::{
    Binding, Module, Place, RelocKind, Relocation, SectionFlags, SymbolId, SymbolKind,
};
use crate::sim::{Image, Machine, Protection};

const BASE: u64 = Image::RAW_START;
const PAGE: usize = 16 << 10;

/// Within the reach of `bl`, of `pcalau12i`, of `pcaddu18i` and of none; each on both sides of the
/// middle of a page, where the low 12 bits turn negative.
const HOST_ADDRESSES: [u64; 10] = [
    0x100_07f8,
    0x100_0800,
    0x7fff_07f8,
    0x7fff_0ff8,
    0x8000_f7f8,
    0x8000_f800,
    0x20_0000_07f8,
    0x6543_7fff_f800,
    0x6543_ffff_f800,
    0xfedc_ba98_7654_3ff8,
];

/// Links `module`, in which the symbol `host` is at that address.
fn load(module: &Module, host: u64) -> Result<(Machine, Linked)> {
    let plan = Plan::new(module, PAGE)?;
    let mut bytes = vec![0; plan.size()];
    let linked = plan.link(&mut bytes, BASE, |name| (name == "host").then_some(host))?;
    let mut machine = Machine::new(Image::raw(&bytes[plan.code()]), Cpu::GENERIC);
    let parts =
        [(plan.constants(), Protection::ReadOnly), (plan.variables(), Protection::Writable)];
    for (range, protection) in parts.into_iter().filter(|(range, _)| !range.is_empty()) {
        machine.map(BASE + range.start as u64, &bytes[range], protection)?;
    }
    Ok((machine, linked))
}

/// Adds the function `f`. `emit` is given the symbol `uses`.
fn with_f(mut module: Module, uses: &str, emit: impl FnOnce(&mut Assembler, SymbolId)) -> Module {
    let f = module.symbol("f");
    let mut asm = Assembler::new(Cpu::GENERIC);
    emit(&mut asm, module.symbol(uses));
    asm.ret();
    asm.finish().unwrap().define(&mut module, f, Binding::Global).unwrap();
    module
}

/// `$a0` to `$a2` after `f`.
fn run(machine: &mut Machine, linked: &Linked) -> [u64; 3] {
    machine.spawn(linked.exports["f"].address).unwrap();
    machine.run().unwrap();
    [Gpr::A0, Gpr::A1, Gpr::A2].map(|register| machine.threads()[0].gpr(register))
}

/// `opcode registers.., 0`, for a relocation to complete.
fn blank(opcode: Opcode, registers: &[Gpr]) -> Inst {
    let operands = registers.iter().map(|&register| register.into()).chain([Operand::Imm(0)]);
    Inst::new(opcode, &operands.collect::<vec::Vec<_>>()).unwrap()
}

fn refusal(module: &Module) -> String {
    load(module, 1 << 40).map(drop).unwrap_err().to_string()
}

#[test]
fn addresses_and_loads_are_right_at_any_distance() {
    let module = with_f(Module::new(), "host", |asm, host| {
        asm.la_local(Gpr::A0, host, -8);
        asm.la_global(Gpr::A1, host);
        asm.relocated(blank(Opcode::PCALAU12I, &[Gpr::T0]), RelocKind::PCALA_HI20, host, 0);
        asm.relocated(blank(Opcode::LD_D, &[Gpr::A2, Gpr::T0]), RelocKind::PCALA_LO12, host, 0);
    });
    for host in HOST_ADDRESSES {
        let (mut machine, linked) = load(&module, host).unwrap();
        machine.map(host, &77_u64.to_le_bytes(), Protection::ReadOnly).unwrap();
        assert_eq!(run(&mut machine, &linked), [host - 8, host, 77], "{host:#x}");
    }
}

#[test]
fn the_extreme_sequence_needs_no_stub() {
    let module = with_f(Module::new(), "host", |asm, host| {
        let steps = [
            (blank(Opcode::PCALAU12I, &[Gpr::A0]), RelocKind::PCALA_HI20),
            (blank(Opcode::ADDI_D, &[Gpr::A1, Gpr::ZERO]), RelocKind::PCALA_LO12),
            (blank(Opcode::LU32I_D, &[Gpr::A1]), RelocKind::PCALA64_LO20),
            (blank(Opcode::LU52I_D, &[Gpr::A1, Gpr::A1]), RelocKind::PCALA64_HI12),
        ];
        steps.into_iter().for_each(|(inst, kind)| asm.relocated(inst, kind, host, 0));
        asm.add_d(Gpr::A0, Gpr::A0, Gpr::A1);
    });
    for host in HOST_ADDRESSES {
        let (mut machine, linked) = load(&module, host).unwrap();
        assert_eq!(run(&mut machine, &linked)[0], host);
    }
}

#[test]
fn calls_arrive_at_any_distance_and_overwrite_only_t3() {
    let calls: [fn(&mut Assembler, SymbolId); 4] = [
        |asm, host| asm.call(host),
        |asm, host| asm.call_near(host),
        |asm, host| asm.tail_call(Gpr::T3, host),
        |asm, host| asm.relocated(blank(Opcode::B, &[]), RelocKind::B26, host, 0),
    ];
    let kept = || (2..32).filter_map(Gpr::new).zip(100..).filter(|&(gpr, _)| gpr != Gpr::T3);
    for (index, call) in calls.into_iter().enumerate() {
        let module = with_f(Module::new(), "host", call);
        for host in HOST_ADDRESSES {
            let (mut machine, _) = load(&module, host).unwrap();
            let thread = machine.spawn(BASE).unwrap().end_at(host).set_gpr(Gpr::RA, 1);
            kept().for_each(|(gpr, value)| _ = thread.set_gpr(gpr, value));
            machine.run().unwrap();
            let thread = &machine.threads()[0];
            assert!(kept().all(|(gpr, value)| thread.gpr(gpr) == value), "{index} {host:#x}");
            assert_eq!(thread.gpr(Gpr::RA), [BASE + 8, BASE + 4, 1, 1][index]);
        }
    }
}

#[test]
fn a_jump_table_entry_is_relative_to_its_place() {
    let mut module = Module::new();
    let table = module.symbol("table");
    let f = module.symbol("f");
    module.define_constant(table, Binding::Local, &[0; 8], 4).unwrap();
    let entry = Relocation { offset: 4, kind: RelocKind::PCREL32, symbol: f, addend: 4 + 12 };
    module.sections[0].relocations.push(entry);
    let module = with_f(module, "table", |asm, table| {
        asm.la_local(Gpr::A1, table, 0);
        asm.ld_w(Gpr::A0, Gpr::A1, 4);
        asm.add_d(Gpr::A0, Gpr::A0, Gpr::A1);
    });
    let (mut machine, linked) = load(&module, 0).unwrap();
    assert_eq!(run(&mut machine, &linked)[0], linked.exports["f"].address + 12);
}

#[test]
fn a_common_is_aligned_writable_zeros() {
    let mut module = Module::new();
    let common = module.symbol("common").0 as usize;
    module.symbols[common].place = Place::Common { align: BASE };
    module.symbols[common].size = 8;
    let module = with_f(module, "common", |asm, common| {
        asm.la_global(Gpr::A0, common);
        asm.ld_d(Gpr::A1, Gpr::A0, 0);
        asm.st_d(Gpr::A0, Gpr::A0, 0);
        asm.ld_d(Gpr::A2, Gpr::A0, 0);
    });
    let (mut machine, linked) = load(&module, 0).unwrap();
    assert_eq!(run(&mut machine, &linked), [2 * BASE, 0, 2 * BASE]);
}

#[test]
fn an_alias_shares_its_address_and_a_weak_symbol_is_null() {
    let mut module = with_f(Module::new(), "weak", |asm, weak| {
        asm.la_local(Gpr::A0, weak, 1);
        asm.la_global(Gpr::A1, weak);
    });
    let [f, alias, weak] = ["f", "alias", "weak"].map(|name| module.symbol(name).0 as usize);
    module.symbols[alias].place = module.symbols[f].place;
    module.symbols[weak].binding = Binding::Weak;
    let (mut machine, linked) = load(&module, 0).unwrap();
    assert_eq!(run(&mut machine, &linked)[..2], [1, 0]);
    assert_eq!(linked.exports["alias"].address, linked.exports["f"].address);
}

#[test]
fn relocations_that_cannot_work_are_named() {
    let cases = [
        (Opcode::PCALAU12I, RelocKind::PCALA_HI20, "absent", 0, "`absent` is undefined"),
        (Opcode::LU12I_W, RelocKind::TLS_LE_HI20, "x", 0, "TLS_LE_HI20, which refers to `x`"),
        (Opcode::PCALAU12I, RelocKind::TLS_IE_PC_HI20, "x", 0, "PC_HI20, which refers to `x`"),
        (Opcode::PCALAU12I, RelocKind::GOT_PC_HI20, "host", 8, "`host` with an addend"),
        (Opcode::PCADDI, RelocKind::PCREL20_S2, "host", 0, "S2 at `.text`+0x0 cannot reach `host`"),
        (Opcode::LU12I_W, RelocKind::ABS_HI20, "host", 0, "cannot reach `host`"),
        (Opcode::PCADDU12I, RelocKind::PCALA_HI20, "host", 0, "cannot reach `host`"),
    ];
    for (opcode, kind, name, addend, expected) in cases {
        let message = refusal(&with_f(Module::new(), name, |asm, symbol| {
            asm.relocated(blank(opcode, &[Gpr::A0]), kind, symbol, addend);
        }));
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn sections_and_symbols_that_cannot_work_are_named() {
    let sections = [
        (".tdata", SectionFlags::TLS, "`.tdata`: it is thread-local"),
        (".both", SectionFlags::EXECUTE, "`.both`: it is both writable and executable"),
        (".ctors.65434", SectionFlags::DATA, "`.ctors.65434`: only `.init_array`"),
    ];
    for (name, flags, expected) in sections {
        let mut module = Module::new();
        module.section(name, SectionFlags::DATA | flags);
        assert!(refusal(&module).contains(expected), "{name}");
    }
    let symbols =
        [(SymbolKind::Indirect, "(ifunc) `f`"), (SymbolKind::ThreadLocal, "variable `f`")];
    for (kind, expected) in symbols {
        let mut module = with_f(Module::new(), "unused", |_, _| {});
        module.symbols[0].kind = kind;
        assert!(refusal(&module).contains(expected), "{kind:?}");
    }
}
