//! Calls through two generated functions, and frees them. `scripts/test-jit` runs it in GDB, which must print:

// CHECK: Breakpoint 1, {{.*}}inner () at inner.c:7
// CHECK: #0 {{.*}}inner () at inner.c:7
// CHECK-NEXT: #1 {{.*}} in outer ()
// CHECK: in debuggee::main
// CHECK: Breakpoint 2, {{.*}}all_freed
// CHECK: No symbol "outer"
// CHECK: exited normally

#![allow(unsafe_code, reason = "it calls generated code")]

use loongasm::codegen::{self, Options};
use loongasm::emit::Assembler;
use loongasm::frontend::llvm;
use loongasm::isa::Gpr;
use loongasm::jit::Arena;

const INNER: &str = r#"
define i64 @inner() !dbg !2 { ret i64 42, !dbg !3 }
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!4}
!0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: LineTablesOnly)
!1 = !DIFile(filename: "inner.c", directory: "/")
!2 = distinct !DISubprogram(name: "inner", file: !1, line: 7, unit: !0, spFlags: DISPFlagDefinition)
!3 = !DILocation(line: 7, scope: !2)
!4 = !{i32 2, !"Debug Info Version", i32 3}
"#;

#[unsafe(no_mangle)]
#[inline(never)]
extern "C" fn all_freed() {
    std::hint::black_box(());
}

fn main() -> Result<(), loongasm::Error> {
    let mut arena = Arena::new(1 << 20)?;
    arena.announce_to_gdb();
    let module = codegen::compile(&llvm::parse(INNER)?, Options::new().cpu(arena.cpu()))?;
    let inner = arena.add_module(&module, |_| None)?;

    // The return address is where GDB could not guess it.
    let mut asm = Assembler::new(arena.cpu());
    asm.li(Gpr::T0, 48);
    asm.sub_d(Gpr::SP, Gpr::SP, Gpr::T0);
    asm.move_(Gpr::T1, Gpr::RA);
    asm.st_d(Gpr::T1, Gpr::SP, 16);
    asm.cfi_def_cfa(Gpr::SP, 48);
    asm.cfi_offset(Gpr::RA, -32);
    asm.call_near_address(inner.address());
    asm.ld_d(Gpr::RA, Gpr::SP, 16);
    asm.addi_d(Gpr::SP, Gpr::SP, 48);
    asm.ret();
    let outer = arena.add("outer", &asm.finish()?)?;

    unsafe {
        assert_eq!(arena.call::<u64>(outer.address(), ())?, 42);
        arena.free(inner)?;
        arena.free(outer)?;
    }
    all_freed();
    Ok(())
}
