//! Z3, as a separate program that answers one script after another.

use std::io::{self, BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use crate::report::Failure;

/// Z3 prints this after each answer.
const END: &str = "end of answer";

pub struct Z3 {
    child: Child,
    output: BufReader<ChildStdout>,
    limit: Duration,
}

impl Z3 {
    /// Each question may take as long as `limit`.
    pub fn start(limit: Duration) -> Result<Self, Failure> {
        let started =
            Command::new("z3").arg("-in").stdin(Stdio::piped()).stdout(Stdio::piped()).spawn();
        let mut child = started.map_err(|cause| {
            Failure::Io("`--prove` needs the program `z3`, which cannot be run".into(), cause)
        })?;
        let output = BufReader::new(child.stdout.take().expect("it is piped"));
        Ok(Self { child, output, limit })
    }

    pub fn answer(&mut self, script: &str) -> io::Result<String> {
        let milliseconds = self.limit.as_millis().clamp(1, u32::MAX.into());
        let question =
            format!("(reset)\n(set-option :timeout {milliseconds})\n{script}(echo \"{END}\")\n");
        self.child.stdin.as_mut().expect("it is piped").write_all(question.as_bytes())?;
        let mut answer = String::new();
        for line in (&mut self.output).lines() {
            let line = line?;
            if line.contains(END) {
                return Ok(answer);
            }
            answer += &line;
            answer.push('\n');
        }
        Err(io::ErrorKind::UnexpectedEof.into())
    }
}

impl Drop for Z3 {
    /// It ends with its input, which waiting closes.
    fn drop(&mut self) {
        _ = self.child.wait();
    }
}
