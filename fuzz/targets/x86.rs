//! The readers of x86-64 instructions and files. Whatever decodes must translate.

#![no_main]

use loongasm::atomic::Extension;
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
    let is_old = choices & 1 == 0 && guest.width() != Some(loongasm::atomic::Width::W128);
    let mut asm = Assembler::new(if is_old { Cpu::LA464 } else { Cpu::LA664 });
    let options = Options::new().live_flags(Flags::from_eflags(u32::from(live) * 0x101));
    let options = if choices & 2 == 0 { options } else { options.unaligned(asm.here()) };
    let options =
        if choices & 4 == 0 { options } else { options.defer_flags(gpr(27), Extension::Zero) };
    let options = if choices & 8 == 0 { options } else { options.address(gpr(choices >> 4)) };
    let translation = match guest.translate(&mut asm, &map, options) {
        Err(error) if choices & 8 != 0 && error.kind() == loongasm::ErrorKind::Unsupported => {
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
