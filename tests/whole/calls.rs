//! Calls in both directions between GCC's code and ours, for every argument class of the psABI.
//!
//! Callers pass random bytes. Callees note what arrives, and callers what comes back. The notes must be
//! those of a program in which GCC built both sides.

use crate::common::{Folder, GCC};
use crate::steps::{assert_same_lines, words};

/// These are noted as `long`s, so that a wrong extension shows. Among variadic arguments, the first
/// `PROMOTED` become `int`.
const INTEGERS: [&str; 10] = [
    "_Bool",
    "char",
    "signed char",
    "unsigned char",
    "short",
    "unsigned short",
    "int",
    "unsigned",
    "long",
    "void *",
];
const PROMOTED: usize = 6;

const OTHERS: &str = "
    float
    double
    long double
    __int128
    unsigned __int128
    _Complex float
    _Complex double
    _Complex long double
    _Complex short
    _Complex long
    struct {}
    struct { char a; }
    struct { char a[3]; }
    struct { unsigned a; }
    struct { short a[3]; }
    struct { int a, b; }
    struct { char a[9]; }
    struct { int a[3]; }
    struct { void *a; short b; }
    struct { __int128 a; }
    struct { long double a; }
    struct { _Alignas(16) long a; }
    struct { char a[17]; }
    struct { long a[40]; }
    struct { _Alignas(64) int a; }
    struct { float a; }
    struct { double a; }
    struct { float a, b; }
    struct { float a; double b; }
    struct { double a; float b; }
    struct { struct { double a[1]; } b[2]; }
    struct { _Complex float a; }
    struct { float a[3]; }
    struct { float a[4]; }
    struct { double a[3]; }
    struct { float a; signed char b; }
    struct { _Bool a; double b; }
    struct { unsigned short a; float b; }
    struct { float a; unsigned b; }
    struct { long a; float b; }
    struct { double a; long b; }
    struct { double a; void *b; }
    struct { float a; int b, c; }
    struct { double a; __int128 b; }
    struct { float a; _Alignas(8) float b; }
    struct { float a; _Alignas(16) int b; }
    struct __attribute__((packed)) { char a; double b; }
    struct __attribute__((packed)) { float a; double b; }
    struct __attribute__((packed)) { char a; long b; }
    struct { struct {} a; float b; struct {} c; int d; }
    struct { float a; int b[0]; double c; }
    struct { float a; int : 0; float b; }
    struct { int a : 3; unsigned b : 20; }
    struct { long a : 40; long b : 50; }
    struct { float a; int b : 7; }
    struct { unsigned long a : 33; double b; }
    struct { float a; int b : 7, c : 9; }
    union {}
    union { float a; }
    union { double a; char b; }
    union { float a[3]; long b; }
    union { long double a; int b; }
    union { double a[3]; }
    struct { union { float a; } b; float c; }";

/// An index into `INTEGERS` and then `OTHERS`.
type Class = usize;
const BYTE: Class = 2;
const INT: Class = 6;
const LONG: Class = 8;
const FLOAT: Class = 10;
const DOUBLE: Class = 11;

/// How many values of each class there are, and so the most arguments of one call.
const VALUES: usize = 24;

struct Call {
    result: Class,
    named: Vec<Class>,
    variadic: Vec<Class>,
}

fn classes() -> Vec<&'static str> {
    INTEGERS.into_iter().chain(OTHERS.trim().lines().map(str::trim)).collect()
}

/// Each class runs out of registers from an even and an odd start, and meets each kind already used up.
fn systematic(class: Class) -> [Call; 6] {
    let call = |named: &[&[Class]], variadic: &[Class]| Call {
        result: class,
        named: named.concat(),
        variadic: variadic.into(),
    };
    [
        call(&[&[class; 9], &[BYTE, class]], &[]),
        call(&[&[INT, FLOAT], &[class; 8], &[DOUBLE]], &[]),
        call(&[&[LONG; 9], &[class, class, FLOAT]], &[]),
        call(&[&[DOUBLE; 8], &[class; 5], &[FLOAT, INT]], &[]),
        call(&[&[INT]], &[class, class, DOUBLE, class, class, INT, class]),
        call(&[&[class, FLOAT], &[LONG; 6]], &[class, INT, class]),
    ]
}

fn mixed(count: usize) -> impl Iterator<Item = Call> {
    let mut state = 1_u64;
    let classes = classes().len();
    let mut below = move |limit: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % limit
    };
    (0..count).map(move |index| {
        let named = below(14);
        let variadic = index % 2 * below(VALUES - 14);
        let mut list = |len: usize| Vec::from_iter((0..len).map(|_| below(classes)));
        let result = list(1)[0];
        let mut named = list(named);
        let variadic = list(variadic);
        // `va_start` needs a last parameter that is not promoted.
        named.push(INT);
        Call { result, named, variadic }
    })
}

fn promoted(class: Class) -> Class {
    match class {
        ..PROMOTED => INT,
        FLOAT => DOUBLE,
        _ => class,
    }
}

/// A statement that notes a value.
fn note(class: Class, value: &str) -> String {
    if class < INTEGERS.len() {
        format!("note((long){value});\n")
    } else {
        format!("{{ T{class} x = {value}; note{class}(&x); }}\n")
    }
}

impl Call {
    fn header(&self, index: usize) -> String {
        let named = self.named.iter().enumerate().map(|(at, class)| format!("T{class} p{at}"));
        let rest = (!self.variadic.is_empty()).then(|| "...".into());
        format!("T{} callee{index}({})", self.result, Vec::from_iter(named.chain(rest)).join(", "))
    }

    fn callee(&self, index: usize) -> String {
        let named = self.named.iter().enumerate();
        let mut body: String = named.map(|(at, &class)| note(class, &format!("p{at}"))).collect();
        if !self.variadic.is_empty() {
            body += &format!("va_list list, copy; va_start(list, p{});\n", self.named.len() - 1);
            for (at, class) in self.variadic.iter().copied().map(promoted).enumerate() {
                body += if at == self.variadic.len() - 1 { "va_copy(copy, list);" } else { "" };
                body += &note(class, &format!("va_arg(list, T{class})"));
            }
            let last = promoted(self.variadic[self.variadic.len() - 1]);
            body += &note(last, &format!("va_arg(copy, T{last})"));
            body += "va_end(list); va_end(copy);\n";
        }
        format!("{} {{\n{body}return {};\n}}\n", self.header(index), value(self.result, index))
    }

    fn caller(&self, index: usize) -> String {
        let classes = self.named.iter().chain(&self.variadic).enumerate();
        let arguments = Vec::from_iter(classes.map(|(at, &class)| value(class, index + at)));
        let call = note(self.result, &format!("callee{index}({})", arguments.join(", ")));
        format!("{};\nvoid caller{index}(void) {{ {call} }}\n", self.header(index))
    }
}

/// An integer is cut from a longer one, which leaves other bits above it in its register.
fn value(class: Class, number: usize) -> String {
    match class {
        1..LONG => format!("(T{class})(values{LONG}[{}] >> 3)", number % VALUES),
        _ => format!("values{class}[{}]", number % VALUES),
    }
}

fn declarations() -> String {
    let declare = |(class, ty): (Class, &str)| {
        format!(
            "typedef {ty} T{class}; extern T{class} values{class}[]; void note{class}(T{class} *);\n"
        )
    };
    let types: String = classes().into_iter().enumerate().map(declare).collect();
    format!("#include <stdarg.h>\nvoid note(long);\n{types}")
}

const SUPPORT: &str = r#"
#include <stdio.h>
#include <string.h>
static unsigned long hash, state;

void note(long value) { hash = (hash ^ hash >> 29) * 1000003 + value; }

static void note_bytes(void *bytes, size_t size) {
    for (size_t i = 0; i < size; i++) note(((char *)bytes)[i]);
}

static void fill(void *bytes, size_t size, int mask) {
    for (size_t i = 0; i < size; i++) ((char *)bytes)[i] = (state = state * 6364136223846793005 + 1) >> 56 & mask;
}

// Bytes of the stack that a caller leaves unwritten must not happen to be right.
static void soil(void) {
    char stack[8192];
    memset(stack, 0xa5, sizeof stack);
}

static void run(void (*caller)(void), const char *header) {
    hash = 0, soil(), caller();
    printf("%lx %s\n", hash, header);
}
"#;

fn driver(calls: &[Call]) -> String {
    let classes = classes();
    let mut functions = String::from(SUPPORT);
    let mut main = String::new();
    for (class, ty) in classes.iter().enumerate() {
        functions += &format!(
            "T{class} values{class}[{VALUES}];
            void note{class}(T{class} *x) {{ __builtin_clear_padding(x); note_bytes(x, sizeof *x); }}\n"
        );
        let mask = if ty.contains("_Bool") { 1 } else { 255 };
        main += &format!("fill(values{class}, sizeof values{class}, {mask});\n");
    }
    for (index, call) in calls.iter().enumerate() {
        let title = format!("{}, returning {}", call.header(index), classes[call.result]);
        main += &format!("void caller{index}(void); run(caller{index}, \"{title}\");\n");
    }
    format!("{functions}int main(void) {{\n{main}}}")
}

#[test]
#[ignore = "needs the oracles"]
fn calls_to_and_from_gcc() {
    let calls = Vec::from_iter((0..classes().len()).flat_map(systematic).chain(mixed(40)));
    let folder = Folder::new();
    let declarations = declarations();
    for (name, side) in [("callers.c", Call::caller as fn(&_, _) -> _), ("callees.c", Call::callee)]
    {
        let functions = calls.iter().enumerate().map(|(index, call)| side(call, index));
        folder.write(name, declarations.clone() + &functions.collect::<String>());
    }
    folder.write("driver.c", declarations + &driver(&calls));
    folder.run(&[GCC, "-c", "driver.c"]);
    // Only when it optimises does GCC rely on how the other side has extended an integer.
    folder.run(&[GCC, "-O1", "-c", "callers.c", "callees.c"]);
    let expected = folder.output("driver.o callers.o callees.o", &[]);
    for level in ["-O0", "-O2"] {
        for (ours, theirs) in [("callers", "callees"), ("callees", "callers")] {
            folder.build_ours(&folder.path(&format!("{ours}.c")), ours, &words(level));
            let printed = folder.output(&format!("driver.o {ours}.ours.o {theirs}.o"), &[]);
            assert_same_lines(&printed, &expected, &format!("our {ours} at {level}"));
        }
    }
}
