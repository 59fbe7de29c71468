//! Compares the objects that `scripts/drop-in` has collected: a folder for each input, with `ours.o` and `theirs.o`.

#[allow(dead_code, reason = "the tests use the rest of it")]
mod compare;

use std::process::ExitCode;
use std::{env, fs, panic};

fn main() -> ExitCode {
    let pairs = env::args_os().nth(1).expect("the folder of pairs is named");
    let mut same = 0;
    let mut different = 0;
    for pair in fs::read_dir(pairs).unwrap() {
        let pair = pair.unwrap().path();
        let name = pair.display().to_string();
        let theirs = fs::read(pair.join("theirs.o")).unwrap();
        let is_same = match fs::read(pair.join("ours.o")) {
            Ok(ours) => {
                panic::catch_unwind(|| compare::assert_same_object(&name, &ours, &theirs)).is_ok()
            }
            Err(_) => {
                eprintln!("{name}: {}", fs::read_to_string(pair.join("complaint")).unwrap());
                false
            }
        };
        *(if is_same { &mut same } else { &mut different }) += 1;
    }
    println!("{same} objects are the same, and {different} are not");
    if different == 0 && same > 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
