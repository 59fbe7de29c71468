//! A C program for each feature, in `tests/data/whole`.

use crate::common::{Folder, GCC, GNU_AS, LOONGASM, repo, text};
use crate::steps::{assert_same_lines, words};

#[derive(Clone, Copy)]
struct Way {
    flags: &'static str,
    link: &'static str,
    /// Whether to go through `compile -S` and each assembler too.
    is_listed: bool,
}

const WAYS: [Way; 4] = [
    Way { flags: "-O0 -g -fPIE -fcommon", link: "-pie", is_listed: false },
    Way { flags: "-O2 -g -fPIC -fcommon -mcmodel=normal", link: "-pie", is_listed: true },
    Way { flags: "-O2 -fno-pic -fcommon -fstack-protector-all", link: "-static", is_listed: false },
    Way { flags: "-Os -fno-pic -fcommon", link: "-no-pie -fuse-ld=lld", is_listed: false },
];

const ASSEMBLERS: [(&str, &[&str]); 3] = [
    ("llvm", &["llvm-mc", "-triple=loongarch64", "-mattr=+lasx", "-filetype=obj"]),
    ("gnu", &[GNU_AS]),
    ("own", &[LOONGASM, "as"]),
];

#[derive(Clone, Copy, PartialEq)]
enum Reference {
    Clang,
    Gcc,
}

/// A program's `NAME-library.c`, if it has one, is a shared library unless the link is static.
fn check_way(name: &str, way: Way, reference: Reference) {
    let folder = Folder::new();
    let [main, library] =
        ["", "-library"].map(|suffix| repo(&format!("tests/data/whole/{name}{suffix}.c")));
    let is_shared = library.exists() && way.link != "-static";
    let mut units = vec![("main", main, words(way.flags))];
    if library.exists() {
        let flags = words(way.flags).into_iter().chain(is_shared.then_some("-fPIC"));
        units.push(("library", library, flags.collect()));
    }
    for (unit, source, flags) in &units {
        if reference == Reference::Clang {
            folder.build_both(source, unit, flags);
        } else {
            folder.build_ours(source, unit, flags);
            let source = source.to_str().unwrap();
            let object = format!("{unit}.theirs.o");
            folder.run(&[&[GCC, "-c", source, "-o", &object], &flags[..]].concat());
        }
        if way.is_listed {
            folder.run(&[LOONGASM, "compile", "-S", &format!("{unit}.ll"), "-o", "listing.s"]);
            for (maker, assembler) in ASSEMBLERS {
                folder
                    .run(&[assembler, &["listing.s", "-o", &format!("{unit}.{maker}.o")]].concat());
            }
        }
    }
    let output = |maker: &str| {
        let objects = units.iter().map(|(unit, ..)| format!("{unit}.{maker}.o"));
        let mut inputs: Vec<String> = objects.collect();
        if is_shared {
            folder.link("library.so", &format!("-shared {}", inputs[1]));
            inputs[1] = "./library.so".into();
        }
        println!("running {name}, {}, {maker}", way.flags);
        folder.output(&format!("{} {}", way.link, inputs.join(" ")), &[])
    };
    let expected = output("theirs");
    let mut makers = vec!["ours"];
    if way.is_listed {
        makers.extend(ASSEMBLERS.iter().map(|&(maker, _)| maker));
    }
    for maker in makers {
        assert_same_lines(&output(maker), &expected, &format!("{name}, {}, {maker}", way.flags));
    }
}

macro_rules! programs {
    ($($test:ident: $name:literal, $reference:ident;)*) => {$(
        #[test]
        #[ignore = "needs the oracles"]
        fn $test() {
            WAYS.into_iter().for_each(|way| check_way($name, way, Reference::$reference));
        }
    )*};
}

programs! {
    thread_locals_from_clang: "tls", Clang;
    switches_and_computed_goto_from_clang: "control", Clang;
    frames_from_clang: "frames", Clang;
    tail_calls_from_clang: "tail-calls", Gcc;
    returning_twice_from_clang: "returning-twice", Clang;
    linkage_from_clang: "linkage", Clang;
    wide_integers_from_clang: "wide", Clang;
    inline_assembly_from_clang: "assembly", Clang;
    vectors_from_clang: "vectors", Clang;
    unwinding_from_clang: "unwinding", Gcc;
}

#[test]
#[ignore = "needs the oracles"]
fn the_stack_protector_fires() {
    for flags in ["-O0 -fstack-protector-all", "-O2 -fstack-protector-strong"] {
        check_way("protector", Way { flags, link: "-pie", is_listed: false }, Reference::Clang);
    }
}

/// When it optimises, GCC moves arithmetic past a change of the rounding mode or a test of the flags.
#[test]
#[ignore = "needs the oracles"]
fn constrained_floats_behave_as_unoptimised_gccs() {
    let folder = Folder::new();
    let source = repo("tests/data/whole/strict.c");
    folder.run(&[GCC, "-c", source.to_str().unwrap(), "-o", "theirs.o"]);
    for level in ["-O0", "-O2"] {
        folder.build_ours(
            &source,
            "strict",
            &[level, "-Xclang", "-fexperimental-strict-floating-point"],
        );
        assert!(text(&folder.read("strict.ll")).contains("llvm.experimental.constrained.fcmps"));
        assert_same_lines(
            &folder.output("strict.ours.o", &[]),
            &folder.output("theirs.o", &[]),
            level,
        );
    }
}
