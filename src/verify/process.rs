//! Runs a child process that may crash, hang or flood its output.

use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::Instant;

use crate::error::{Error, error};

/// A line of standard output that has more bytes counts as several lines.
const MAX_LINE: u64 = 1 << 12;
/// The bytes that are kept of standard error.
const MAX_COMPLAINTS: u64 = 1 << 24;
/// How long to wait for standard error to close, and the longest pause between two looks at a process.
const GRACE: Duration = Duration::from_millis(200);

/// What a process did with its input.
pub(super) struct Transcript {
    pub(super) lines: Vec<String>,
    /// Whether it had more lines than were wanted.
    pub(super) has_surplus: bool,
    /// Its standard error.
    pub(super) complaints: String,
    /// How it ended, or `None` if it had to be stopped.
    pub(super) status: Option<ExitStatus>,
}

pub(super) fn cannot_run(command: &Command, error: io::Error) -> Error {
    error!(Tool, "cannot run `{}`: {error}", command.get_program().display())
}

/// Feeds `input` and then closes it, while reading up to `max_lines`. The process is stopped if it is
/// silent for longer than `timeout`.
///
/// The threads are left to end by themselves, since a grandchild may hold a pipe open for ever.
pub(super) fn run(
    command: &mut Command,
    input: Vec<u8>,
    max_lines: usize,
    timeout: Duration,
) -> Result<Transcript, Error> {
    let spawned =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn();
    let mut child = spawned.map_err(|error| cannot_run(command, error))?;
    let mut stdin = child.stdin.take().expect("standard input is piped");
    let stdout = child.stdout.take().expect("standard output is piped");
    let stderr = child.stderr.take().expect("standard error is piped");
    thread::spawn(move || stdin.write_all(&input));
    let replies = lines_of(stdout);
    let complaints = all_of(stderr);
    let mut lines = Vec::new();
    let stop = loop {
        match replies.recv_timeout(timeout) {
            Ok(line) if lines.len() < max_lines => lines.push(line),
            other => break other,
        }
    };
    let has_ended = stop == Err(RecvTimeoutError::Disconnected);
    let status = finish(&mut child, if has_ended { timeout } else { Duration::ZERO });
    let complaints = complaints.recv_timeout(GRACE).unwrap_or_default();
    let has_surplus = stop.is_ok_and(|line| !line.trim().is_empty());
    Ok(Transcript { lines, has_surplus, complaints, status })
}

fn lines_of(pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = mpsc::sync_channel(1 << 12);
    thread::spawn(move || {
        let mut reader = BufReader::new(pipe);
        let mut line = Vec::new();
        while reader.by_ref().take(MAX_LINE).read_until(b'\n', &mut line).is_ok_and(|len| len > 0) {
            if sender.send(String::from_utf8_lossy(&line).into_owned()).is_err() {
                return;
            }
            line.clear();
        }
    });
    receiver
}

fn all_of(mut pipe: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut bytes = Vec::new();
        let _ = pipe
            .by_ref()
            .take(MAX_COMPLAINTS)
            .read_to_end(&mut bytes)
            .and_then(|_| io::copy(&mut pipe, &mut io::sink()));
        sender.send(String::from_utf8_lossy(&bytes).into_owned())
    });
    receiver
}

/// Waits for the process to end, and kills it once the timeout has passed.
fn finish(child: &mut Child, timeout: Duration) -> Option<ExitStatus> {
    let start = Instant::now();
    let mut pause = Duration::from_micros(50);
    loop {
        match child.try_wait() {
            Ok(Some(status)) => return Some(status),
            Ok(None) if start.elapsed() < timeout => thread::sleep(pause),
            _ => break,
        }
        pause = (2 * pause).min(GRACE);
    }
    let _ = child.kill().and_then(|()| child.wait());
    None
}

impl Transcript {
    /// How it ended, and its last words.
    pub(super) fn ending(&self) -> String {
        let status = self.status.map_or("no end".into(), |status| alloc::format!("{status}"));
        match self.complaints.lines().map(str::trim).rfind(|line| !line.is_empty()) {
            Some(last) => {
                let shown = String::from_iter(last.chars().filter(|c| !c.is_control()).take(300));
                alloc::format!("{status}, after `{shown}`")
            }
            None => status,
        }
    }
}
