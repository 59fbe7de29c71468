//! Offsets and sites that must not move, and code at the caller's address.

use loongasm::emit::{Assembler, Code};
use loongasm::isa::{Cpu, Gpr};
use loongasm::module::{Binding, Module};
use loongasm::sim::{Image, Machine};
use loongasm::{Error, ErrorKind, elf, syntax};

use crate::common::{Folder, GCC};

type Emit<'a> = &'a dyn Fn(&mut Assembler);

/// `before`, a branch that is widened, and `after`.
fn around_far_branch(
    before: impl FnOnce(&mut Assembler),
    after: impl FnOnce(&mut Assembler),
) -> Result<Code, Error> {
    let mut asm = Assembler::new(Cpu::GENERIC);
    let far = asm.label();
    before(&mut asm);
    asm.beq(Gpr::A0, Gpr::A1, far);
    after(&mut asm);
    asm.data_bytes(&[0; 1 << 17]);
    asm.bind(far);
    asm.finish()
}

#[test]
fn an_offset_that_was_read_must_stay() {
    around_far_branch(|asm| assert_eq!(asm.offset(), 0), |_| {}).unwrap();
    let error = around_far_branch(|_| {}, |asm| assert_eq!(asm.offset(), 4)).unwrap_err();
    assert!(error.message().contains("moves the offset 4"), "{error}");
    // Padding takes up the growth.
    let after_padding = |asm: &mut Assembler| {
        asm.align(16);
        assert_eq!(asm.offset(), 16);
    };
    around_far_branch(|_| {}, after_padding).unwrap();
}

#[test]
fn a_site_has_exactly_its_size() {
    let mut site = None;
    let code =
        around_far_branch(|_| {}, |asm| site = Some(asm.patchable(12, Assembler::ret))).unwrap();
    assert_eq!(code.offset(site.unwrap().label()), Some(8));
    assert_eq!(code.words()[2..6], [0x4c00_0020, 0x0340_0000, 0x0340_0000, 0]);

    let widened = |asm: &mut Assembler| {
        let far = asm.label();
        asm.patchable(4, |asm| asm.beq(Gpr::A0, Gpr::A1, far));
        asm.data_bytes(&[0; 1 << 17]);
        asm.bind(far);
    };
    let faults: [(Emit<'_>, &str); 9] = [
        (&widened, "resizes the patchable site"),
        (&|asm| _ = asm.patchable(4, |asm| asm.li(Gpr::A0, 0x12345)), "8 bytes overflow"),
        (&|asm| _ = asm.patchable(6, |_| {}), "cannot have 6 bytes"),
        (&|asm| asm.call_address(0x1002), "not aligned"),
        (&|asm| asm.load_literal(Gpr::ZERO, 1), "$zero"),
        (&|asm| asm.jump_table(Gpr::A0, Gpr::A0, &[]), "scratch"),
        (&|asm| asm.cfi_offset(Gpr::RA, -4), "multiple of 8"),
        (&|asm| asm.cfi_restore_state(), "no state"),
        (
            &|asm| {
                let never = asm.label();
                asm.data_address(never);
            },
            "never bound",
        ),
    ];
    for (emit, expected) in faults {
        let error = around_far_branch(emit, |_| {}).unwrap_err();
        assert!(error.message().contains(expected), "{error}");
    }
}

#[test]
fn jumps_to_addresses_and_to_symbols_arrive_at_any_distance() {
    let mut module = Module::new();
    let symbol = module.symbol("target");
    for target in [0x7fc_u64, 0x2_0ffc, 0x8000_0800, 0x5555_5555_5ffc, 0xffff_8000_0000_0004] {
        let ways: [Emit<'_>; 5] = [
            &|asm| asm.call_address(target),
            &|asm| asm.jump_address(Gpr::T0, target),
            &|asm| asm.call(symbol),
            &|asm| asm.call_near(symbol),
            &|asm| {
                asm.la_global(Gpr::T0, symbol);
                asm.jr(Gpr::T0);
            },
        ];
        for way in ways {
            let mut asm = Assembler::new(Cpu::GENERIC);
            way(&mut asm);
            let code = asm.finish().unwrap();
            let mut buffer = vec![0xff; code.linked_size()];
            code.link(&mut buffer, Image::RAW_START, |id| (id == symbol).then_some(target))
                .unwrap();
            let mut machine = Machine::new(Image::raw(&buffer), Cpu::GENERIC);
            machine.spawn(Image::RAW_START).unwrap().end_at(target);
            machine.run().unwrap();
        }
    }
}

#[test]
fn a_link_that_fails_leaves_the_buffer_alone() {
    let mut asm = Assembler::new(Cpu::GENERIC);
    asm.nop();
    asm.call_near_address(0x1000_0000);
    let code = asm.finish().unwrap();
    assert!(code.try_words().unwrap_err().message().contains("where the code will run"));
    let cases = [
        (8, 0x1800_0000, ErrorKind::Limit),
        (7, 0x1000_0000, ErrorKind::Limit),
        (8, 0x1000_0002, ErrorKind::Operand),
        (8, u64::MAX - 3, ErrorKind::Limit),
    ];
    for (size, address, kind) in cases {
        let mut buffer = vec![0xff; size];
        assert_eq!(code.link(&mut buffer, address, |_| None).unwrap_err().kind(), kind);
        assert_eq!(buffer, vec![0xff; size]);
    }
    code.link(&mut [0; 8], 0x17ff_fffc, |_| None).unwrap();
}

/// libgcc's unwinder must find its way from `inner` to `main`, and GNU ld must fill in the label's address.
#[test]
#[ignore = "needs the oracles"]
fn rules_and_label_addresses_survive_an_object_file_and_a_listing() {
    let mut module = Module::new();
    let mut asm = Assembler::new(Cpu::GENERIC);
    let [slot, target] = [(); 2].map(|()| asm.label());
    asm.addi_d(Gpr::SP, Gpr::SP, -48);
    asm.st_d(Gpr::RA, Gpr::SP, 8);
    asm.cfi_def_cfa(Gpr::SP, 48);
    asm.cfi_offset(Gpr::RA, -40);
    asm.load_literal(Gpr::A0, 0x1234_5678_9abc);
    asm.pcaddi(Gpr::T0, slot);
    asm.ld_d(Gpr::T0, Gpr::T0, 0);
    asm.jr(Gpr::T0);
    asm.bind(slot);
    asm.data_address(target);
    asm.bind(target);
    asm.call(module.symbol("inner"));
    asm.ud(0);
    let outer = module.symbol("outer");
    asm.finish().unwrap().define(&mut module, outer, Binding::Global).unwrap();

    let folder = Folder::new();
    folder.write("outer.o", elf::write(&module).unwrap());
    folder.write("outer.s", syntax::module_listing(&module).to_string());
    folder.write(
        "main.c",
        r#"#include <stdio.h>
        #include <stdlib.h>
        #include <unwind.h>
        int main(void);
        void outer(void);
        static _Unwind_Reason_Code frame(struct _Unwind_Context *context, void *unused) {
            if (_Unwind_GetRegionStart(context) == (unsigned long)main) puts("main");
            return _URC_NO_REASON;
        }
        void inner(long literal) { printf("%lx ", literal); _Unwind_Backtrace(frame, 0); exit(0); }
        int main(void) { outer(); }"#,
    );
    for input in ["outer.o", "outer.s"] {
        folder.run(&[GCC, "-static", "-fexceptions", "main.c", input]);
        assert_eq!(folder.qemu("la464", &["./a.out"]), "123456789abc main\n", "{input}");
    }
}

#[test]
fn a_listing_of_a_near_jump_to_an_address_does_not_assemble() {
    let mut module = Module::new();
    let mut asm = Assembler::new(Cpu::GENERIC);
    asm.jump_near_address(0x1234);
    let f = module.symbol("f");
    asm.finish().unwrap().define(&mut module, f, Binding::Global).unwrap();
    assert!(syntax::module_listing(&module).to_string().contains("\t.error \"a near jump"));
}

#[test]
fn an_assembler_for_la32_refuses_what_only_la64_has() {
    let faults: [Emit<'_>; 3] =
        [&|asm| asm.add_d(Gpr::A0, Gpr::A0, Gpr::A0), &|asm| asm.li(Gpr::A0, 1 << 40), &|asm| {
            asm.load_literal(Gpr::A0, 1)
        }];
    for emit in faults {
        let mut asm = Assembler::new(Cpu::LA32S);
        emit(&mut asm);
        assert_eq!(asm.finish().unwrap_err().kind(), ErrorKind::MissingFeature);
    }
    let mut asm = Assembler::new(Cpu::LA32R);
    asm.add_w(Gpr::A0, Gpr::A0, Gpr::A0);
    asm.data(0x0010_9084);
    asm.finish().unwrap();
}
