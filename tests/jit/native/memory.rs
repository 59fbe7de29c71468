//! The mappings, as the kernel reports them.

use std::fs;
use std::ops::Range;

use loongasm::jit::{Arena, Executable};
use loongasm::module::Module;

use super::{call, compile, load};

/// Each mapping, with its `rwx`.
fn mappings() -> Vec<(Range<usize>, String)> {
    let number = |text| usize::from_str_radix(text, 16).unwrap();
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    let mappings = maps.lines().map(|line| {
        let (range, rest) = line.split_once(' ').unwrap();
        let (start, end) = range.split_once('-').unwrap();
        (number(start)..number(end), rest[..3].to_owned())
    });
    mappings.collect()
}

fn rights(address: *mut ()) -> Option<String> {
    let found = mappings().into_iter().find(|(range, _)| range.contains(&address.addr()));
    found.map(|(_, rights)| rights)
}

fn assert_none_is_writable_and_executable() {
    let both: Vec<_> =
        mappings().into_iter().filter(|(_, rights)| rights.ends_with("wx")).collect();
    assert_eq!(both, []);
}

#[test]
fn each_part_has_only_the_rights_that_it_needs() {
    let module = compile(
        "@constant = constant i64 1
         @relocated = constant ptr @absent
         @variable = global i64 2
         @zeros = global [100000 x i8] zeroinitializer
         @shared = common global i64 0
         @absent = extern_weak global i8
         define i64 @code() { ret i64 0 }",
    );
    // The resolver is called while the code is being written.
    let mut checks = 0;
    let resolve = |_: &str| {
        assert_none_is_writable_and_executable();
        checks += 1;
        None
    };
    let executable = unsafe { Executable::load(&module, resolve) }.unwrap();
    assert_eq!(checks, 1);
    assert_none_is_writable_and_executable();

    let names = ["code", "constant", "relocated", "variable", "zeros", "shared"];
    let found = names.map(|name| rights(executable.address(name).unwrap()).unwrap());
    assert_eq!(found, ["r-x", "r--", "r--", "rw-", "rw-", "rw-"]);
}

#[test]
fn alignments_above_a_page_hold() {
    let module = compile(
        "@constant = constant i8 1, align 1048576
         @variable = global i8 2, align 262144
         define i64 @code() align 131072 { ret i64 7 }",
    );
    // Several at once, since one might be aligned by luck.
    for executable in [(); 4].map(|()| load(&module, &[])) {
        for (name, align) in [("constant", 1 << 20), ("variable", 1 << 18), ("code", 1 << 17)] {
            assert_eq!(executable.address(name).unwrap().addr() % align, 0, "{name}");
        }
        assert_eq!(unsafe { executable.address("variable").unwrap().cast::<u8>().read() }, 2);
        assert_eq!(call(&executable, "code"), 7);
    }
}

#[test]
fn dropping_unmaps() {
    const SIZE: usize = 1 << 30;
    // Other tests may map the freed addresses at once, but none maps this much.
    let is_mapped = |start: usize| {
        mappings().iter().any(|(range, _)| range.contains(&start) && range.end >= start + SIZE)
    };
    let executable = load(&compile(&format!("@big = global [{SIZE} x i8] zeroinitializer")), &[]);
    let start = executable.address("big").unwrap().addr();
    assert!(is_mapped(start));
    drop(executable);
    assert!(!is_mapped(start));
}

#[test]
fn an_empty_module_loads() {
    assert!(load(&Module::new(), &[]).address("f").is_err());
}

#[test]
fn an_arena_runs_from_pages_that_are_not_writable() {
    let arena = Arena::new(1 << 20).unwrap();
    let module = compile("@variable = global i64 2\n define i64 @code() { ret i64 0 }");
    let block = arena.add_module(&module, |_| None).unwrap();
    let rights_of = |name| rights(block.symbol(name).unwrap() as *mut ()).unwrap();
    assert_eq!(["code", "variable"].map(rights_of), ["r-x", "rw-"]);
    assert_none_is_writable_and_executable();
}

#[test]
fn a_panic_passes_through_an_executable() {
    extern "C-unwind" fn fail() {
        std::panic::resume_unwind(Box::new(7_u8));
    }
    let module =
        compile("declare void @fail()\n define i64 @f() { call void @fail()\n ret i64 0 }");
    let executable = load(&module, &[("fail", fail as *const ())]);
    let f = executable.function::<extern "C-unwind" fn() -> u64>("f").unwrap();
    let payload = std::panic::catch_unwind(|| unsafe { f.call() }).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&7_u8));
}
