//! Runs our command and the oracles in a temporary folder.
//!
//! A test that needs an oracle is marked `#[ignore = "needs the oracles"]`, so that plain `cargo test`
//! works anywhere. `scripts/test` runs those too, and they fail if their tool is missing.

#![allow(dead_code, reason = "each test program uses a part")]

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::{env, fs, thread};

pub const LOONGASM: &str = env!("CARGO_BIN_EXE_loongasm");
pub const GCC: &str = "loongarch64-linux-gnu-gcc";
pub const GNU_AS: &str = "loongarch64-linux-gnu-as";

/// A path in the repository.
pub fn repo(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// Where `scripts/install-oracles` put the target's libraries: beside the folder on PATH.
pub fn sysroot() -> PathBuf {
    let path = env::var_os("PATH").unwrap_or_default();
    let mut candidates = env::split_paths(&path).map(|bin| bin.join("../sysroot"));
    candidates
        .find(|root| root.join("lib/libc.so.6").exists())
        .expect("the oracles are not on PATH: run scripts/test")
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub struct Folder(tempfile::TempDir);

impl Folder {
    /// Runs a command whose words hold no spaces.
    pub fn sh(&self, command: &str) -> String {
        self.run(&command.split_whitespace().collect::<Vec<_>>())
    }

    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap_or_else(|error| panic!("{name}: {error}"))
    }

    /// Runs a command here, whatever its exit status.
    pub fn attempt(&self, command: &[&str], input: impl AsRef<[u8]>) -> Output {
        let mut child = Command::new(command[0])
            .args(&command[1..])
            .current_dir(self.0.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap_or_else(|error| {
                panic!("{}: {error}; scripts/test installs the oracles", command[0])
            });
        let mut stdin = child.stdin.take().unwrap();
        let input = input.as_ref();
        thread::scope(|scope| {
            // The command may well end without reading it all.
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap()
        })
    }

    /// Runs a command that must succeed, and returns what it printed.
    pub fn run(&self, command: &[&str]) -> String {
        let output = self.attempt(command, "");
        assert!(
            output.status.success(),
            "{command:?}: {}\n{}{}",
            output.status,
            text(&output.stdout),
            text(&output.stderr)
        );
        text(&output.stdout)
    }

    /// Runs clang for LoongArch, with the target's headers and without warnings.
    pub fn clang(&self, arguments: &[&str]) {
        let headers = format!("-isystem{}/include", sysroot().display());
        let clang = ["clang", "--target=loongarch64-linux-gnu", "-nostdlibinc", &headers, "-w"];
        self.run(&[&clang, arguments].concat());
    }

    /// Runs a LoongArch program, which must succeed within two minutes, on one of QEMU's CPUs.
    pub fn qemu(&self, cpu: &str, command: &[&str]) -> String {
        let sysroot = sysroot();
        self.run(
            &[
                &[
                    "timeout",
                    "120",
                    "qemu-loongarch64",
                    "-cpu",
                    cpu,
                    "-L",
                    sysroot.to_str().unwrap(),
                ],
                command,
            ]
            .concat(),
        )
    }
}
