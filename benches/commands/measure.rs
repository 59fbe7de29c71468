//! CPU time and peak memory of other processes.

use std::path::Path;
use std::process::{Command, Stdio};

use wait4::Wait4;

const ROUNDS: usize = 5;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    seconds: f64,
    megabytes: f64,
}

impl Cost {
    /// That of doing one thing and then another.
    pub fn then(self, next: Self) -> Self {
        Self { seconds: self.seconds + next.seconds, megabytes: self.megabytes.max(next.megabytes) }
    }
}

pub fn cost(folder: &Path, command: &[&str]) -> Cost {
    let child = Command::new(command[0])
        .args(&command[1..])
        .current_dir(folder)
        .stdout(Stdio::null())
        .spawn();
    let used =
        child.and_then(Wait4::wait4).unwrap_or_else(|error| panic!("{}: {error}", command[0]));
    assert!(used.status.success(), "{command:?} failed");
    Cost {
        seconds: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
        megabytes: used.rusage.maxrss as f64 / 1e6,
    }
}

pub fn compare(title: &str, folder: &Path, commands: &[(&str, &[&str])]) {
    compare_jobs(title, commands, |command| cost(folder, command));
}

/// Runs the jobs in turns, and prints the median cost of each beside that of the first.
pub fn compare_jobs<T>(title: &str, jobs: &[(&str, T)], run: impl Fn(&T) -> Cost) {
    let mut samples = vec![Vec::new(); jobs.len()];
    for _ in 0..ROUNDS {
        samples.iter_mut().zip(jobs).for_each(|(costs, (_, job))| costs.push(run(job)));
    }
    samples.iter_mut().for_each(|costs| costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds)));
    println!("{title}, median of {ROUNDS} runs");
    let first = samples[0][ROUNDS / 2];
    for (costs, (name, _)) in samples.iter().zip(jobs) {
        let Cost { seconds, megabytes } = costs[ROUNDS / 2];
        let time = seconds / first.seconds;
        let memory = megabytes / first.megabytes;
        println!(
            "  {name:<28}{seconds:7.3} s {megabytes:7.1} MB   {time:5.2}x the time {memory:5.1}x the memory"
        );
    }
}
