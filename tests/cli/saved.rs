//! Every kind of text file, as people save it.

use std::fs;

use crate::common::{Folder, repo};
use crate::run_in;

#[test]
fn each_reader_gives_the_same_result_as_for_a_clean_file() {
    let read = |path: &str| fs::read_to_string(repo(path)).unwrap();
    let echo = "verify --mnemonic ll.? --adapter input.txt -- cat";
    let excuse = "verify --mnemonic ll.w --baseline input.txt -- sed s/.*/reject/";
    for (name, comment, clean, command) in [
        ("input.s", "#", read("examples/lock.s"), "as input.s -o -"),
        ("input.s", "//", read("examples/add_loong64.s"), "as --syntax go input.s -o -"),
        ("input.ll", ";", read("tests/data/spinlock.ll"), "compile input.ll -o -"),
        (
            "input.mlir",
            "//",
            read("tests/data/graphs/while_sum.regions.mlir"),
            "compile input.mlir -o -",
        ),
        ("input.txt", "#", "version 1\nll.w load_linked rj rd si14/4\nll.d -\n".into(), echo),
        ("input.txt", "#", "version 1\nrejects-valid * ll.w\n".into(), excuse),
    ] {
        let outcome = |text: &[u8]| {
            let folder = Folder::new();
            folder.write(name, text);
            let run = run_in(&folder, &Vec::from_iter(command.split(' ')), "");
            assert!(!run.out.is_empty() && !run.err.contains(name), "{command}: {run:?}");
            (run.status, run.out)
        };
        let latin = [comment.as_bytes(), b" caf\xe9 \xff\n", clean.as_bytes()].concat();
        let crlf = clean.replace('\n', "\r\n");
        let marked = format!("\u{feff}{clean}");
        for saved in [crlf.as_bytes(), marked.as_bytes(), clean.trim_end().as_bytes(), &latin] {
            assert_eq!(outcome(saved), outcome(clean.as_bytes()), "{command}");
        }
    }
}
