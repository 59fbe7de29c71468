//! The sessions, links and figures that the docs show.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::{Folder, LOONGASM, repo, sysroot, text};

/// Every file under `folder`.
fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn pages() -> Vec<PathBuf> {
    let mut pages = files(&repo("docs"));
    pages.push(repo("README.md"));
    pages
}

/// The contents of the fenced code blocks that are marked with `language`.
fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

/// Whether a page's `shown` output is what was `printed`. A line of `...` stands for any lines.
fn fits(shown: &str, printed: &str) -> bool {
    let Some((head, tail)) = shown.split_once("...\n") else { return shown == printed };
    printed.strip_prefix(head).is_some_and(|rest| {
        (0..=rest.len()).filter_map(|at| rest.get(at..)).any(|rest| fits(tail, rest))
    })
}

/// Each page runs in a folder of its own, where `cat` of a missing file makes the one that is shown.
#[test]
#[ignore = "needs the oracles"]
fn each_session_prints_what_the_page_shows() {
    // The command's own folder has the fuzz targets too, one of which is called `go`.
    let commands = Folder::new();
    std::os::unix::fs::symlink(LOONGASM, commands.path("loongasm")).unwrap();
    let bin = commands.path("").display().to_string();
    let sysroot = sysroot();
    let mut count = 0;
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        let folder = Folder::new();
        assert!(
            blocks(&page, "sh").iter().all(|block| !block.contains("loongasm ")),
            "{path:?} hides a command from this test"
        );
        for name in ["examples", "tests", "baselines", "litmus"] {
            std::os::unix::fs::symlink(repo(name), folder.path(name)).unwrap();
        }
        for step in blocks(&page, "console").iter().flat_map(|block| block[2..].split("\n$ ")) {
            let step = format!("{}\n", step.trim_end_matches('\n'));
            let (command, shown) = step.split_once('\n').unwrap();
            if let Some(name) = command.strip_prefix("cat ")
                && !folder.path(name).exists()
            {
                folder.write(name, shown);
            }
            let setting = format!(
                "export PATH={bin}:$PATH QEMU_LD_PREFIX={0} CPATH={0}/include",
                sysroot.display()
            );
            let setting = if command.starts_with("cc ") { ":" } else { &setting };
            let script = format!("{setting}; exec 2>&1; {command}");
            let printed = text(&folder.attempt(&["bash", "-c", &script], "").stdout);
            assert!(fits(shown, &printed), "{path:?}: {command}\n{printed}");
            count += 1;
        }
    }
    assert!(count > 30);
}

#[test]
#[ignore = "needs the oracles"]
fn the_readme_first_makes_an_object_that_runs_and_then_runs_the_tests() {
    let page = fs::read_to_string(repo("README.md")).unwrap();
    let commands = blocks(&page, "sh");
    let (_, arguments) = commands[0].trim().split_once(" -- ").unwrap();
    let folder = Folder::new();
    std::os::unix::fs::symlink(repo("examples"), folder.path("examples")).unwrap();
    folder.run(&Vec::from_iter([LOONGASM].into_iter().chain(arguments.split(' '))));
    folder.run(&[crate::common::GCC, "tickets.o", "-o", "tickets"]);
    assert_eq!(folder.qemu("la464", &["./tickets"]), "ticket 2\n");
    assert!(fs::read_to_string(repo(".ci/run")).unwrap().contains(commands[1].trim()));
}

#[test]
#[ignore = "needs the oracles"]
fn the_chart_is_of_the_current_figures() {
    let drawn = Folder::new().run(&["python3", repo("scripts/chart").to_str().unwrap()]);
    assert_eq!(drawn.matches('×').count(), 9);
    assert_eq!(drawn, fs::read_to_string(repo("docs/speed.svg")).unwrap());
}

#[test]
fn each_link_leads_to_a_file_and_a_heading() {
    let anchor = |heading: &str| {
        heading
            .trim_start_matches(['#', ' '])
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| c != '-' && !c.is_alphanumeric(), "")
    };
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap();
        for link in page.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let has_heading = || {
                fs::read_to_string(&target)
                    .unwrap()
                    .lines()
                    .any(|line| line.starts_with('#') && anchor(line) == heading)
            };
            assert!(target.exists() && (heading.is_empty() || has_heading()), "{path:?}: {link}");
        }
    }
}
