//! Real C libraries, each with a program in `tests/data/c-sources` that drives it.

#![allow(dead_code, reason = "each test program uses a part")]

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use crate::common::{Folder, repo};

/// Where Cargo has unpacked the crates that hold the C sources.
static CRATES: LazyLock<PathBuf> = LazyLock::new(|| {
    let root = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("c-sources");
    fs::create_dir_all(&root).unwrap();
    let manifest = root.join("Cargo.toml");
    let vendor = root.join("vendor");
    let last_vendored = root.join("vendored.toml");
    let wanted = fs::read(repo("tests/data/c-sources/manifest.toml")).unwrap();

    // `cargo vendor` first deletes what is there, which another test process may be reading.
    // So it runs under a lock, and only once for each manifest.
    let lock = fs::File::create(root.join("lock")).unwrap();
    lock.lock().unwrap();
    if fs::read(&last_vendored).is_ok_and(|vendored| vendored == wanted) {
        return vendor;
    }
    fs::write(&manifest, &wanted).unwrap();
    Folder::new().run(&[
        env!("CARGO"),
        "vendor",
        "--respect-source-config",
        "--manifest-path",
        manifest.to_str().unwrap(),
        vendor.to_str().unwrap(),
    ]);
    fs::write(last_vendored, wanted).unwrap();
    vendor
});

pub struct Library {
    pub name: &'static str,
    /// Within `CRATES`.
    headers: &'static str,
    sources: &'static str,
    is_part: fn(&str) -> bool,
}

pub const LUA: Library = Library {
    name: "lua",
    headers: "lua-src/lua-5.4.9",
    sources: "lua-src/lua-5.4.9",
    is_part: |_| true,
};

pub const ZLIB: Library = Library {
    name: "zlib",
    headers: "libz-sys/src/zlib",
    sources: "libz-sys/src/zlib",
    is_part: |_| true,
};

pub const MIMALLOC: Library = Library {
    name: "mimalloc",
    headers: "libmimalloc-sys/mimalloc/include",
    sources: "libmimalloc-sys/mimalloc/src",
    is_part: |name| name == "static.c",
};

impl Library {
    /// What a compiler needs for the sources and the driver.
    pub fn flags(&self) -> [String; 2] {
        [format!("-I{}", CRATES.join(self.headers).display()), "-DHAVE_UNISTD_H".into()]
    }

    pub fn sources(&self) -> Vec<PathBuf> {
        let is_part = |path: &Path| {
            let name = path.file_name().and_then(|name| name.to_str());
            name.is_some_and(|name| name.ends_with(".c") && (self.is_part)(name))
        };
        let entries = fs::read_dir(CRATES.join(self.sources)).unwrap();
        let mut sources: Vec<PathBuf> =
            entries.map(|entry| entry.unwrap().path()).filter(|path| is_part(path)).collect();
        sources.sort();
        sources
    }

    /// A C file that includes all the sources. Lua's need the macros, and they do no harm to the others'.
    pub fn as_one_file(&self) -> String {
        let macros =
            ["LUA_CORE", "LUA_LIB", "ltable_c", "lvm_c"].map(|name| format!("#define {name}\n"));
        let includes =
            self.sources().into_iter().map(|path| format!("#include \"{}\"\n", path.display()));
        macros.into_iter().chain(includes).collect()
    }

    pub fn driver(&self) -> PathBuf {
        repo(&format!("tests/data/c-sources/{}.c", self.name))
    }
}
