//! `fix`, and `as --fix-erratum`.

use std::os::unix::fs::PermissionsExt;

use loongasm::isa::{MemoryKind, Opcode};

use crate::common::{Folder, GCC, LOONGASM, sysroot, text};
use crate::{archive, assemble, function};

fn fix(folder: &Folder, input: &str) -> (i32, String) {
    let output = folder.attempt(&[LOONGASM, "fix", input, "-o", "fixed"], "");
    (output.status.code().unwrap(), text(&[output.stdout, output.stderr].concat()))
}

#[test]
fn each_plain_form_becomes_the_one_that_is_spelled_with_db() {
    let plain = Opcode::all()
        .filter(|it| it.memory().is_some_and(|effect| effect.kind() == MemoryKind::Rmw));
    let body = String::from_iter(plain.map(|opcode| format!("{opcode} $t0, $a1, $a0\n")));
    let [before, after] =
        [body.clone(), body.replace('.', "_db.")].map(|body| function(&format!("{body} ud 1")));
    let folder = Folder::new();
    folder.write(
        "a.a",
        archive(&[("notes", b"odd"), ("a.o", &assemble(&before)), ("b.o", &assemble(&before))]),
    );
    std::fs::set_permissions(folder.path("a.a"), PermissionsExt::from_mode(0o751)).unwrap();
    assert_eq!(
        fix(&folder, "a.a"),
        (0, format!("{} instructions changed, 0 left\n", 2 * body.lines().count()))
    );
    assert_eq!(
        folder.read("fixed"),
        archive(&[("notes", b"odd"), ("a.o", &assemble(&after)), ("b.o", &assemble(&after))])
    );
    assert_eq!(folder.path("fixed").metadata().unwrap().permissions().mode() & 0o777, 0o751);

    folder.write("a.s", before);
    folder.run(&[LOONGASM, "as", "--fix-erratum", "a.s"]);
    assert_eq!(folder.read("a.out"), assemble(&after));

    let go = |name: &str, flags: &[&str]| {
        folder.write("go.s", format!("TEXT f(SB), 4, $0\n{name} R5, (R4), R12\nRET\n"));
        folder.run(&[&[LOONGASM, "as", "--syntax=go", "go.s"], flags].concat());
        folder.read("a.out")
    };
    assert_eq!(go("AMADDW", &["--fix-erratum"]), go("AMADDDBW", &[]));
}

#[test]
fn what_may_be_data_is_left_and_listed_and_a_signed_module_is_refused() {
    let folder = Folder::new();
    let object =
        assemble(&format!("{}\n.word 0; table: amadd.w $zero, $a1, $a0; ret", function("ret")));
    folder.write("a.o", &object);
    let (status, printed) = fix(&folder, "a.o");
    assert!(status == 1 && printed.contains("in table: amadd.w"), "{printed}");
    assert_eq!(folder.read("fixed"), object);

    std::fs::remove_file(folder.path("fixed")).unwrap();
    folder.write("a.ko", [&object[..], b"~Module signature appended~\n"].concat());
    folder.write("a.txt", "text");
    for (name, cause) in [("a.ko", "signed module"), ("a.txt", "not an ELF file")] {
        let (status, printed) = fix(&folder, name);
        assert!(
            status == 1 && printed.contains(cause) && !folder.path("fixed").exists(),
            "{printed}"
        );
    }
}

#[test]
fn a_word_is_left_and_listed_wherever_it_may_be_a_table() {
    let folder = Folder::new();
    let table = ".word 0x38611480, 0x4c000020";
    let sized = |body: &str| format!(".globl f; .type f, @function; f: {body}; .size f, . - f");
    for source in [
        format!("{}; {table}", sized("bl abort")),
        format!("{}; .globl table; table: {table}", sized("ret")),
        sized(&format!("la.local $t0, 1f; ld.w $a0, $t0, 0; jr $a1; 1: {table}")),
        sized("bl 1f; .word 0x38611480; 1: ld.w $a0, $ra, 0; jr $a1"),
        ".globl f; f: amadd.w $zero, $a1, $a0; .word 0xffffffff; ret".into(),
    ] {
        let object = assemble(&source);
        folder.write("a.o", &object);
        let (status, printed) = fix(&folder, "a.o");
        assert!(
            status == 1 && printed.contains("0 instructions changed, 1 left"),
            "{source}: {printed}"
        );
        assert_eq!(folder.read("fixed"), object);
    }
}

#[test]
#[ignore = "needs the oracles"]
fn glibc_has_no_plain_form_left_and_still_runs_threads() {
    let folder = Folder::new();
    let plain_forms = |file: &str| {
        let listing = folder.run(&["llvm-objdump", "-d", file]);
        listing.lines().filter(|line| line.contains("\tam") && !line.contains("_db")).count()
    };
    let original = sysroot().join("lib/libc.so.6");
    let original = original.to_str().unwrap();
    assert_eq!(
        fix(&folder, original),
        (0, format!("{} instructions changed, 0 left\n", plain_forms(original)))
    );
    std::fs::rename(folder.path("fixed"), folder.path("libc.so.6")).unwrap();
    assert_eq!(plain_forms("libc.so.6"), 0);
    assert_eq!(fix(&folder, "libc.so.6").1, "0 instructions changed, 0 left\n");
    assert!(folder.read("fixed") == folder.read("libc.so.6"));

    folder.write("a.c", "#include <pthread.h>\n#include <stdio.h>
        pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER; int count;
        void *work(void *_) { for (int i = 0; i < 9999; i++) pthread_rwlock_wrlock(&lock), count++, pthread_rwlock_unlock(&lock); return 0; }
        int main(void) { pthread_t other; pthread_create(&other, 0, work, 0); work(0); pthread_join(other, 0); printf(\"%d\", count); }");
    folder.run(&[GCC, "-O2", "a.c", "-Wl,-rpath,$ORIGIN", "-o", "threads"]);
    assert!(
        folder
            .qemu("la464", &["-E", "LD_TRACE_LOADED_OBJECTS=1", "./threads"])
            .contains(folder.path("").to_str().unwrap().trim_end_matches('/'))
    );
    assert_eq!(folder.qemu("la464", &["./threads"]), "19998");
}
