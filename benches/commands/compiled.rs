//! `loongasm as` beside each compiler's own assembler, on what that compiler prints for a real library.

use crate::common::{Folder, GCC, GNU_AS, LOONGASM};
use crate::libraries::{LUA, MIMALLOC};
use crate::measure::compare;

pub fn compiled() {
    let llvm = ["clang", "--target=loongarch64-linux-gnu", "-c", "-Wa,--no-warn"];
    for library in [LUA, MIMALLOC] {
        let folder = Folder::new();
        folder.write("all.c", library.as_one_file());
        let [headers, _] = library.flags();
        let flags = ["-O2", "-w", "-DNDEBUG", &headers, "-S", "all.c"];
        let measure = |compiler: &str, peer_name: &str, peer: &[&str]| {
            let ours = [LOONGASM, "as", "all.s", "-o", "ours.o"];
            let theirs = [peer, &["all.s", "-o", "theirs.o"]].concat();
            let title = format!("compiled: assembling what {compiler} makes of {}", library.name);
            compare(&title, &folder.path(""), &[("loongasm as", &ours), (peer_name, &theirs)]);
        };
        folder.run(&[&[GCC][..], &flags].concat());
        measure("gcc -O2", "GNU as -mno-relax", &[GNU_AS, "-mno-relax"]);
        folder.run(&[&[GCC, "-g"][..], &flags].concat());
        measure("gcc -O2 -g", "GNU as", &[GNU_AS]);
        folder.clang(&[&["-g"][..], &flags].concat());
        measure("clang -O2 -g", "clang -c", &llvm);
    }
}
