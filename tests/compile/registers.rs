//! What the register allocators must get right beyond the values that random programs check.

use loongasm::codegen::{self, Options};
use loongasm::elf;
use loongasm::isa::{Cpu, Gpr, Opcode, Operand};
use loongasm::sim::{Image, Machine};

use crate::support::functions;

fn at_both_levels(ir: &str) -> [Vec<u8>; 2] {
    [false, true].map(|is_quick| {
        let (module, _) = codegen::compile_llvm(ir, Options::new().quick(is_quick)).unwrap();
        elf::write(&module).unwrap()
    })
}

fn result(object: &[u8], argument: u64) -> u64 {
    let image = Image::load(object).unwrap();
    let entry = image.symbol("f").unwrap();
    let mut machine = Machine::new(image, Cpu::GENERIC);
    machine.spawn(entry).unwrap().set_gpr(Gpr::A0, argument);
    machine.run().unwrap();
    machine.threads()[0].gpr(Gpr::A0)
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

#[test]
fn values_that_are_never_live_together_share_their_spills() {
    let phase = |phase| {
        lines(16, |index| format!("%v{phase}_{index} = load volatile i64, ptr %p"))
            + "call void @g()\n"
            + &lines(16, |index| format!("store volatile i64 %v{phase}_{index}, ptr %p"))
    };
    let ir =
        format!("declare void @g()\ndefine void @f(ptr %p) {{\n{}ret void\n}}", lines(100, phase));
    for object in at_both_levels(&ir) {
        let prologue = functions(&object)["f"][0];
        assert_eq!(prologue.opcode(), Opcode::ADDI_D);
        // llc's frame has 160 bytes.
        assert!(matches!(prologue.operands().last(), Some(Operand::Imm(-176..0))), "{prologue}");
    }
}

#[test]
fn assembly_may_tie_a_named_register_beside_another_in_a_loop_with_spills() {
    for register in ["$r8", "$r19"] {
        let ir = format!(
            "define i64 @f(i64 %n) {{
              {}
              br label %loop
            loop:
              %sum0 = phi i64 [0, %0], [%sum30, %loop]
              %i = phi i64 [3, %0], [%next, %loop]
              %pair = call {{ i64, i64 }} asm \"addi.d $0, $0, -1; add.d $1, $1, $0\", \"={{{register}}},=r,0,1\"(i64 %i, i64 %sum0)
              %next = extractvalue {{ i64, i64 }} %pair, 0
              %sum1 = extractvalue {{ i64, i64 }} %pair, 1
              {}
              %done = icmp eq i64 %next, 0
              br i1 %done, label %end, label %loop
            end:
              ret i64 %sum30
            }}",
            lines(29, |index| format!("%v{index} = add i64 %n, {index}")),
            lines(29, |index| format!("%sum{} = add i64 %sum{}, %v{index}", index + 2, index + 1)),
        );
        for object in at_both_levels(&ir) {
            assert_eq!(result(&object, 1000), 3 * (1000..1029).sum::<u64>() + 2 + 1);
        }
    }
}

#[test]
fn a_spilled_phi_that_passes_itself_on_outlasts_the_spills_after_its_last_use() {
    let ir = format!(
        "define i64 @f(i64 %n) {{
          br label %loop
        loop:
          %sum0 = phi i64 [0, %0], [%sum80, %loop]
          %i = phi i64 [3, %0], [%next, %loop]
          {}{}{}{}
          %next = add i64 %i, -1
          %done = icmp eq i64 %next, 0
          br i1 %done, label %end, label %loop
        end:
          ret i64 %sum80
        }}",
        lines(40, |index| format!("%p{index} = phi i64 [{index}, %0], [%p{index}, %loop]")),
        lines(40, |index| format!("%sum{} = add i64 %sum{index}, %p{index}", index + 1)),
        lines(40, |index| format!("%v{index} = add i64 %n, {index}")),
        lines(40, |index| format!("%sum{} = add i64 %sum{}, %v{index}", index + 41, index + 40)),
    );
    for object in at_both_levels(&ir) {
        assert_eq!(result(&object, 1000), 3 * (0..40).chain(1000..1040).sum::<u64>());
    }
}
