//! Literals, tables and addresses of labels, which must survive the widening of a branch.

use loongasm::emit::Assembler;
use loongasm::isa::{Gpr, Vr};

use super::{add, arena, call};

/// A branch that is never taken, and that is widened if `is_far`.
fn detour(asm: &mut Assembler, is_far: bool) {
    let far = asm.label();
    asm.bne(Gpr::ZERO, Gpr::ZERO, far);
    asm.b(far);
    asm.data_bytes(&vec![0; if is_far { 1 << 17 } else { 4 }]);
    asm.bind(far);
}

#[test]
fn each_kind_of_table_leads_to_its_cases() {
    let arena = arena(1 << 20);
    for (kind, is_far) in (0..3).flat_map(|kind| [(kind, false), (kind, true)]) {
        let (block, ()) = add(&arena, |asm| {
            let cases = [(); 3].map(|()| asm.label());
            let table = asm.label();
            asm.pcaddi(Gpr::T0, table);
            match kind {
                0 => asm.jump_table(Gpr::A0, Gpr::T1, &cases),
                1 => {
                    asm.alsl_d(Gpr::T1, Gpr::A0, Gpr::T0, 2);
                    asm.ld_w(Gpr::T1, Gpr::T1, 0);
                    asm.add_d(Gpr::T1, Gpr::T1, Gpr::T0);
                }
                _ => {
                    asm.alsl_d(Gpr::T1, Gpr::A0, Gpr::T0, 3);
                    asm.ld_d(Gpr::T1, Gpr::T1, 0);
                }
            }
            asm.jr(Gpr::T1);
            for (&case, value) in cases.iter().zip(10..) {
                asm.bind(case);
                detour(asm, is_far && value == 10);
                asm.li(Gpr::A0, value);
                asm.ret();
                if value == 11 {
                    asm.align(8);
                    asm.bind(table);
                    for &case in &cases {
                        if kind == 1 {
                            asm.data_distance(case, table)
                        } else {
                            asm.data_address(case)
                        }
                    }
                }
            }
        });
        assert_eq!(
            [0, 1, 2].map(|index| call(&arena, &block, index)),
            [10, 11, 12],
            "{kind} {is_far}"
        );
    }
}

#[test]
fn literals_are_shared_and_aligned_in_each_pool() {
    let arena = arena(1 << 20);
    let vector: [u8; 16] = std::array::from_fn(|index| index as u8);
    for is_far in [false, true] {
        let (block, ()) = add(&arena, |asm| {
            let byte = asm.literal(&[5]);
            let wide = asm.literal(&vector);
            assert_eq!(asm.literal(&[5]), byte);
            detour(asm, is_far);
            asm.pcaddi(Gpr::T0, wide);
            asm.vld(Vr::new(0).unwrap(), Gpr::T0, 0);
            asm.vpickve2gr_d(Gpr::A0, Vr::new(0).unwrap(), 1);
            asm.andi(Gpr::T0, Gpr::T0, 15);
            asm.add_d(Gpr::A0, Gpr::A0, Gpr::T0);
            let over = asm.label();
            asm.b(over);
            asm.pool();
            asm.bind(over);
            asm.pcaddi(Gpr::T0, byte);
            asm.ld_w(Gpr::T0, Gpr::T0, 0);
            asm.load_literal(Gpr::T1, 1 << 60);
            asm.add_d(Gpr::A0, Gpr::A0, Gpr::T0);
            asm.add_d(Gpr::A0, Gpr::A0, Gpr::T1);
            asm.ret();
        });
        assert_eq!(call(&arena, &block, 0), 0x1f0e_0d0c_0b0a_090d);
    }
}
