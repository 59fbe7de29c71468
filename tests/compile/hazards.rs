//! Shapes of IR in which a shortcut of instruction selection is wrong. The expected values follow from
//! LLVM's language reference.

use loongasm::isa::{Cpu, Gpr};
use loongasm::sim::{Image, Machine, Protection};

use crate::support::object;

/// What `i64 f(i64 %a, ptr %p)` returns. `%p` points to 8 KiB of ones.
fn result(body: &str, a: u64) -> u64 {
    let ir = format!("define i64 @f(i64 %a, ptr %p) {{\n{}\n}}", body.replace('|', "\n"));
    let image = Image::load(&object(ir).unwrap()).unwrap();
    let entry = image.symbol("f").unwrap();
    let mut machine = Machine::new(image, Cpu::GENERIC);
    let ones = machine.allocate(&[1; 8192], Protection::Writable).unwrap();
    machine.spawn(entry).unwrap().set_gpr(Gpr::A0, a).set_gpr(Gpr::A1, ones);
    machine.run().unwrap();
    machine.threads()[0].gpr(Gpr::A0)
}

#[test]
fn poison_that_select_or_freeze_stops_does_no_harm() {
    let either = "%b = trunc nuw i64 %a to i1 | %c = icmp ne ptr %p, null
        %s = select i1 %c, i1 true, i1 %b | %r = zext i1 %s to i64 | ret i64 %r";
    assert_eq!(result(either, 200), 1);
    let frozen = |poison: &str, ty: &str| {
        result(
            &format!("{poison} | %f = freeze {ty} %x | %r = zext {ty} %f to i64 | ret i64 %r"),
            0x1_8000_1234,
        )
    };
    assert!(frozen("%x = trunc nuw i64 %a to i8", "i8") < 1 << 8);
    assert!(
        frozen(
            "%t = trunc i64 %a to i32 | %s = add i32 %t, 1 | %x = zext nneg i32 %s to i33",
            "i33"
        ) < 1 << 33
    );
}

#[test]
fn an_address_may_be_folded_into_several_blocks() {
    let body = "%i = ptrtoint ptr %p to i64 | %h = lshr i64 %i, 3 | %s = shl i64 %h, 3 | %n = add i64 %s, 4096
        %q = inttoptr i64 %n to ptr | %c = icmp ult i64 %a, %n | br i1 %c, label %x, label %y
        x: %v = load i8, ptr %q | %r = zext i8 %v to i64 | ret i64 %r
        y: %w = load i16, ptr %q | %t = zext i16 %w to i64 | ret i64 %t";
    assert_eq!([result(body, 0), result(body, u64::MAX)], [1, 0x101]);
}

#[test]
fn empty_assembly_hands_each_input_to_its_output() {
    let to_memory = r#"call void asm "", "=*imr,0"(ptr elementtype(i64) %p, i64 %a) | %r = load i64, ptr %p | ret i64 %r"#;
    assert_eq!(result(to_memory, 42), 42);
    let crossed = r#"%x = call { i64, i64 } asm "", "=r,=*m,=r,2,0,~{memory}"(ptr elementtype(i8) %p, i64 %a, i64 7)
        %r = extractvalue { i64, i64 } %x, 1 | ret i64 %r"#;
    assert_eq!(result(crossed, 42), 42);
}
