//! The sessions that the docs show, and the rules that they state of the source.

use std::fs;
use std::path::{Path, PathBuf};

use crate::common::{Folder, LOONGASM, repo, sysroot, text};

fn files(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    entries.flat_map(|path| if path.is_dir() { files(&path) } else { vec![path] }).collect()
}

fn blocks<'a>(page: &'a str, language: &str) -> Vec<&'a str> {
    page.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| block.strip_prefix(language)?.strip_prefix('\n'))
        .collect()
}

/// A line of `...` stands for any lines.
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
    let bin = Path::new(LOONGASM).parent().unwrap().display();
    let sysroot = sysroot();
    let mut count = 0;
    for path in files(&repo("docs")).into_iter().chain([repo("README.md")]) {
        let page = fs::read_to_string(&path).unwrap();
        let folder = Folder::new();
        assert!(
            blocks(&page, "sh").iter().all(|block| !block.contains("loongasm ")),
            "{path:?} hides a command from this test"
        );
        ["examples", "tests", "baselines"]
            .iter()
            .for_each(|name| std::os::unix::fs::symlink(repo(name), folder.path(name)).unwrap());
        for step in blocks(&page, "console").iter().flat_map(|block| block[2..].split("\n$ ")) {
            let step = format!("{}\n", step.trim_end_matches('\n'));
            let (command, shown) = step.split_once('\n').unwrap();
            command
                .strip_prefix("cat ")
                .filter(|name| !folder.path(name).exists())
                .inspect(|name| folder.write(name, shown));
            let setting = format!(
                "export PATH={bin}:$PATH QEMU_LD_PREFIX={0} CPATH={0}/include",
                sysroot.display()
            );
            let setting = if command.starts_with("cc ") { ":" } else { &setting };
            let printed = text(
                &folder
                    .attempt(&["bash", "-c", &format!("{setting}; exec 2>&1; {command}")], "")
                    .stdout,
            );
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
    assert_eq!(
        (drawn.matches('×').count(), drawn),
        (9, fs::read_to_string(repo("docs/speed.svg")).unwrap())
    );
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
    for path in files(&repo("docs")).into_iter().chain([repo("README.md")]) {
        for link in fs::read_to_string(&path)
            .unwrap()
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap())
        {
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

#[test]
fn a_module_imports_only_from_the_rows_above_its_own() {
    let page = fs::read_to_string(repo("docs/architecture.md")).unwrap();
    let table = page.split("## Modules").nth(1).unwrap().split("\n## ").next().unwrap();
    let rows = table.lines().filter_map(|row| row.strip_prefix("| `")?.split(" |").next());
    let modules =
        Vec::from_iter(rows.flat_map(|cell| cell.split(", ")).map(|name| name.trim_matches('`')));
    let rank = |name: &str| modules.iter().position(|module| *module == name);
    for path in files(&repo("src")) {
        let name = path
            .strip_prefix(repo("src"))
            .unwrap()
            .iter()
            .next()
            .unwrap()
            .to_str()
            .unwrap()
            .trim_end_matches(".rs");
        if ["bin", "lib"].contains(&name) || path.ends_with("tests.rs") {
            continue;
        }
        let source = fs::read_to_string(&path).unwrap();
        let code =
            String::from_iter(source.lines().filter(|line| !line.trim_start().starts_with("//")));
        for used in code.split("crate::").skip(1) {
            let group = used
                .strip_prefix('{')
                .map_or(used.split(|c: char| !c.is_alphanumeric()).next(), |rest| {
                    rest.split('}').next()
                });
            let imports = group.unwrap().split(',').filter_map(|name| rank(name.trim()));
            assert!(imports.max() <= Some(rank(name).unwrap()), "{path:?} imports {group:?}");
        }
    }
    let checker = String::from_iter(
        files(&repo("src/check")).iter().map(|path| fs::read_to_string(path).unwrap()),
    );
    assert!(!checker.contains("crate::lower") && !checker.contains("crate::codegen"));
}
