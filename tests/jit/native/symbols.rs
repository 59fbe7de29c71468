//! Looking symbols up, and constructors.

use std::sync::Mutex;

use loongasm::ErrorKind;
use loongasm::jit::Executable;
use loongasm::module::Module;

use super::{assemble, call, compile, load};

#[test]
fn constructors_run_on_loading_and_destructors_on_dropping() {
    static LOG: Mutex<Vec<u64>> = Mutex::new(Vec::new());
    extern "C" fn log(number: u64) {
        LOG.lock().unwrap().push(number);
    }
    let mut source = String::from("declare void @log(i64)\n");
    let arrays = [
        (3, ".init_array"),
        (2, ".init_array.01000"),
        (1, ".init_array.00101"),
        (6, ".fini_array.00101"),
        (4, ".fini_array"),
        (5, ".fini_array.01000"),
    ];
    for (n, section) in arrays {
        source += &format!(
            "@entry{n} = global ptr @f{n}, section \"{section}\"
             define internal void @f{n}() {{
               call void @log(i64 {n})
               ret void
             }}\n"
        );
    }
    let executable = load(&compile(&source), &[("log", log as *const ())]);
    assert_eq!(*LOG.lock().unwrap(), [1, 2, 3]);
    drop(executable);
    assert_eq!(*LOG.lock().unwrap(), [1, 2, 3, 4, 5, 6]);
}

#[test]
fn a_weak_symbol_is_null_unless_the_host_has_it() {
    let module = compile("@weak = extern_weak global i8 \n define ptr @f() { ret ptr @weak }");
    assert_eq!(call(&load(&module, &[]), "f"), 0);
    assert_eq!(call(&load(&module, &[("weak", 0x1234 as *const ())]), "f"), 0x1234);
}

#[test]
fn mistakes_name_their_symbol() {
    let executable = load(&compile("@data = global i8 1 \n @own = internal global i8 1"), &[]);
    let needy = compile("@absent = external global i8 \n @pointer = global ptr @absent");
    let caller = assemble(|asm| asm.call(Module::new().symbol("callee")));
    let errors = [
        (executable.function::<extern "C" fn()>("data").unwrap_err(), "`data` is not code"),
        (executable.address("own").unwrap_err(), "does not export `own`"),
        (unsafe { Executable::load(&needy, |_| None) }.unwrap_err(), "`absent` is undefined"),
        (Executable::from_code("f", &caller).unwrap_err(), "`f` refers to symbols"),
    ];
    for (error, expected) in errors {
        assert_eq!(error.kind(), ErrorKind::Symbol);
        assert!(error.message().contains(expected), "{error}");
    }
}
