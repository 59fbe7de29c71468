"""What the scripts that compare loongasm with other compilers share."""
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

REPO = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "loongasm-suites"
GCC = "loongarch64-linux-gnu-gcc"


@dataclass(frozen=True)
class Outcome:
    """How a command ended. A negative status is a signal, and None means that it did not end in time."""

    status: int | None
    printed: str
    complaint: str


def attempt(folder: Path, *command: str | Path, seconds: float = 300) -> Outcome:
    try:
        done = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True,
                              text=True, errors="replace", timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        return Outcome(None, "", "")
    return Outcome(done.returncode, done.stdout, done.stderr)


def sysroot() -> Path:
    gcc = shutil.which(GCC) or sys.exit("The oracles are not on PATH: see scripts/install-oracles.")
    return Path(gcc).parent.parent / "sysroot"


def clang() -> list[str]:
    """The command for LoongArch, with the target's headers and without warnings."""
    return ["clang", "--target=loongarch64-linux-gnu", "-w", "-nostdlibinc", f"-isystem{sysroot()}/include"]


def command_to_test() -> str:
    """What $LOONGASM names, or else the release build."""
    if named := os.environ.get("LOONGASM"):
        return os.path.abspath(shutil.which(named) or sys.exit(f"{named} is not a command"))
    subprocess.run(["cargo", "build", "--release", "--locked"], cwd=REPO, check=True)
    return str(REPO / os.environ.get("CARGO_TARGET_DIR", "target") / "release/loongasm")


def link_and_run(folder: Path, *inputs: str | Path, seconds: float = 60) -> Outcome | None:
    """Returns None if the program does not link."""
    if attempt(folder, GCC, "-static", "-fuse-ld=lld", *inputs, "-lm", "-latomic", "-o", "program").status != 0:
        return None
    return attempt(folder, "qemu-loongarch64", "-cpu", "max", "./program", seconds=seconds)


def download(suite: str, package: str, folder: Path, *, is_source: bool = False, architecture: str = "amd64") -> None:
    """Puts a Debian package's files in `folder`, without touching the system's lists of packages."""
    mirrors = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
    mirror = subprocess.run(mirrors, capture_output=True, text=True, check=True).stdout.split()[0]
    with tempfile.TemporaryDirectory() as temporary:
        apt = Path(temporary)
        (apt / "lists/partial").mkdir(parents=True)
        (apt / "status").touch()
        keyring = "/usr/share/keyrings/debian-archive-keyring.gpg"
        (apt / "sources.list").write_text(f"{'deb-src' if is_source else 'deb'} [signed-by={keyring}] {mirror} {suite} main\n")
        settings = [f"Dir::Etc::SourceList={apt}/sources.list", "Dir::Etc::SourceParts=/dev/null", f"Dir::Cache={apt}",
                    f"Dir::State::Lists={apt}/lists", f"Dir::State::status={apt}/status", "APT::Sandbox::User=root",
                    f"APT::Architecture={architecture}"]
        apt_get = ["apt-get", "-qq", *(f"-o{setting}" for setting in settings)]
        subprocess.run([*apt_get, "update"], check=True)
        # For a source package only the upstream archive matters, and the caller sees if that is missing.
        fetch = ["source", "--download-only"] if is_source else ["download"]
        subprocess.run([*apt_get, *fetch, package], cwd=folder, check=not is_source)
