//! Adding, freeing and patching.

use std::{fs, process};

use loongasm::ErrorKind;
use loongasm::isa::{Gpr, Inst, Opcode};

use super::{add, arena, assemble, call, compile, constant};

#[test]
fn small_functions_lie_side_by_side() {
    const COUNT: usize = 100_000;
    let arena = arena(COUNT * 64);
    let codes = [0, 1, 2].map(|value| constant(&arena, value, 64));
    let blocks = Vec::from_iter((0..COUNT).map(|n| arena.add("f", &codes[n % 3]).unwrap()));
    assert_eq!(arena.used(), COUNT * 64);
    for n in (0..COUNT).step_by(997) {
        assert_eq!(call(&arena, &blocks[n], 9), n as u64 % 3);
    }
}

#[test]
fn a_full_arena_loses_nothing_and_freed_neighbours_join() {
    let arena = arena(256);
    let mut blocks =
        Vec::from_iter((0..4).map(|n| arena.add("f", &constant(&arena, n, 64)).unwrap()));
    assert!(blocks.iter().map(|block| call(&arena, block, 9)).eq(0..4));
    let large = constant(&arena, 7, 192);
    let hole = blocks[1].address();
    for index in [3, 1, 1] {
        let error = arena.add("large", &large).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Limit, "{error}");
        unsafe { arena.free(blocks.remove(index)) }.unwrap();
    }
    // Code that has run was here, which qemu-user remembers unless it is told.
    let block = arena.add("large", &large).unwrap();
    assert_eq!((block.address(), call(&arena, &block, 9)), (hole, 7));
    assert_eq!(call(&arena, &blocks[0], 9), 0);
}

#[test]
fn whatever_fails_gives_its_room_back() {
    let arena = arena(4096);
    let (far, ()) = assemble(&arena, |asm| asm.jump_near_address(0x7654_3210_0000_0000));
    let errors = [
        (arena.add("far", &far), "cannot reach 0x7654321000000000"),
        (
            arena.add_module(
                &compile(&arena, "@x = external global i8\n @p = global ptr @x"),
                |_| None,
            ),
            "`x` is undefined",
        ),
        (
            arena.add_module(&compile(&arena, "@x = global [5000 x i8] zeroinitializer"), |_| None),
            "of variables",
        ),
        (
            arena.add_module(&compile(&arena, "@x = thread_local global i8 0"), |_| None),
            "thread-local",
        ),
    ];
    for (outcome, expected) in errors {
        let error = outcome.unwrap_err();
        assert!(error.message().contains(expected), "{error}");
    }
    assert_eq!(arena.used(), 0);
    arena.add("all", &constant(&arena, 1, 4096)).unwrap();
}

#[test]
fn alignment_holds_and_what_it_skips_is_used() {
    let arena = arena(1 << 16);
    let small = constant(&arena, 1, 16);
    let (aligned, ()) = assemble(&arena, |asm| {
        asm.align(4096);
        asm.ret();
    });
    let [first, second] = [(); 2].map(|()| arena.add("aligned", &aligned).unwrap().address());
    assert_eq!([first % 4096, second - first], [0, 4096]);
    assert!(arena.add("small", &small).unwrap().address() < second);
}

#[test]
fn each_kind_of_patch_takes_effect_in_code_that_has_run() {
    let arena = arena(4096);
    let seven = arena.add("seven", &constant(&arena, 7, 8)).unwrap();
    let (block, (branch, step, literal)) = add(&arena, |asm| {
        let next = asm.label();
        let branch = asm.patchable(4, |asm| asm.beqz(Gpr::A0, next));
        asm.bind(next);
        let step = asm.patchable(4, |asm| asm.nop());
        let literal = asm.patchable_literal(Gpr::T0, 100);
        asm.load_literal(Gpr::T1, 100);
        asm.add_d(Gpr::A0, Gpr::A0, Gpr::T0);
        asm.add_d(Gpr::A0, Gpr::A0, Gpr::T1);
        asm.ret();
        (branch, step, literal)
    });
    let results = || [0, 1].map(|argument| call(&arena, &block, argument));
    assert_eq!(results(), [200, 201]);
    unsafe { arena.patch_literal(&block, literal, 1 << 40) }.unwrap();
    assert_eq!(results(), [(1 << 40) + 100, (1 << 40) + 101]);
    let increment =
        Inst::new(Opcode::ADDI_D, &[Gpr::A0.into(), Gpr::A0.into(), 10.into()]).unwrap();
    unsafe { arena.patch(&block, step, increment) }.unwrap();
    // The branch keeps its condition.
    unsafe { arena.patch_jump(&block, branch, seven.address()) }.unwrap();
    assert_eq!(results(), [7, (1 << 40) + 111]);

    let refusals = unsafe {
        [
            (arena.patch_jump(&block, branch, block.address() + (1 << 23)), ErrorKind::Limit),
            (arena.patch_jump(&block, step, seven.address() + 2), ErrorKind::Operand),
            (arena.patch_jump(&seven, step, block.address()), ErrorKind::Label),
            (super::arena(16).patch(&block, step, increment), ErrorKind::Operand),
        ]
    };
    for (outcome, kind) in refusals {
        assert_eq!(outcome.unwrap_err().kind(), kind);
    }
    assert_eq!(results(), [7, (1 << 40) + 111]);
}

#[test]
fn perfs_map_has_a_line_for_each_function() {
    let mut arena = arena(4096);
    arena.write_perf_map().unwrap();
    let plain = arena.add("two\nlines", &constant(&arena, 1, 24)).unwrap().address();
    let module = compile(&arena, "define internal void @local() { ret void }");
    let linked = arena.add_module(&module, |_| None).unwrap().address();
    let path = format!("/tmp/perf-{}.map", process::id());
    let map = fs::read_to_string(&path).unwrap();
    fs::remove_file(path).unwrap();
    assert!(map.ends_with(&format!("{plain:x} 18 two lines\n{linked:x} 4 local\n")), "{map}");
}
