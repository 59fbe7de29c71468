//! The readers of x86-64 instructions and files. Whatever decodes must translate.

#![no_main]

use loongasm::atomic::{Extension, Width};
use loongasm::emit::Assembler;
use loongasm::isa::{Cpu, Gpr};
use loongasm::x86::{self, Flags, Instruction, Options, Reg, RegisterMap};

fn gpr(number: u8) -> Gpr {
    Gpr::new(number).expect("it is below 32")
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    for site in x86::sites(bytes).into_iter().flatten() {
        site.obstacle(Cpu::LA464);
    }
    let _ = str::from_utf8(bytes).map(str::parse::<Flags>);
    let Ok(guest) = Instruction::decode(bytes, 0xffff_fff0) else { return };
    let [live, choices] = bytes[guest.size()..].first_chunk().copied().unwrap_or([0xff; 2]);
    let scratch = [17, 18, 19, 20, 21, 22, 23].map(gpr);
    let map = RegisterMap::new().flags(gpr(24)).fs_base(gpr(25)).gs_base(gpr(26)).scratch(&scratch);
    let map = Reg::ALL.into_iter().fold(map, |map, reg| map.guest(reg, gpr(reg.number() + 1)));
    // The low four bits of `choices` each turn something on, and the high four number a register.
    let is_on = |bit: u8| choices >> bit & 1 == 1;
    let needs_la664 = is_on(0) || guest.width() == Some(Width::W128);
    let has_address = is_on(3);
    let mut asm = Assembler::new(if needs_la664 { Cpu::LA664 } else { Cpu::LA464 });
    // The flags lie in two bytes of EFLAGS, so `live` is put in both.
    let mut options = Options::new().live_flags(Flags::from_eflags(u32::from(live) * 0x101));
    if is_on(1) {
        options = options.unaligned(asm.here());
    }
    if is_on(2) {
        options = options.defer_flags(gpr(27), Extension::Zero);
    }
    if has_address {
        options = options.address(gpr(choices >> 4));
    }
    let translation = match guest.translate(&mut asm, &map, options) {
        Err(error) if has_address && error.kind() == loongasm::ErrorKind::Unsupported => {
            return;
        }
        outcome => outcome.expect("seven scratch registers are enough"),
    };
    let code = asm.finish().expect("each instruction is valid");
    assert_eq!(
        translation.fault_offsets(&code).next().is_some(),
        guest.width().is_some(),
        "{guest}"
    );
});
