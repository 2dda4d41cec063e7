"""Make a folder from which bingli installs with no network. Run this on a connected machine, with Python 3.11 or later.

python offline/bundle.py FOLDER [--platform linux|windows] [--python 3.11] [--extras web,onnx]
"""

import argparse
import configparser
import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
NO_WHEELS = ("cnradical", "jieba", "pyspark")
"""These are published only as source. They are plain Python, so a wheel that is built here serves any platform."""
PLATFORMS = {
    "linux": (
        "x86_64-manylinux_2_28",
        [f"manylinux{own}_x86_64" for own in (*(f"_2_{n}" for n in range(28, 4, -1)), 2014, 2010, 1)],
    ),
    "windows": ("x86_64-pc-windows-msvc", ["win_amd64"]),
}
"""Each one's name for uv, and the tags of the wheels that run on it."""


def run(*command: object, folder: Path | None = None) -> str:
    trusting = {"UV_SYSTEM_CERTS": "1", **os.environ}  # A hospital's proxy may have its own certificate.
    done = subprocess.run(list(map(str, command)), cwd=folder, env=trusting, stdout=subprocess.PIPE, text=True)
    if done.returncode:
        sys.exit("Error: the step above failed, so no folder was made. Check the network and the options.")
    return done.stdout


def gather(wheels: Path, work: Path, platform: str, python: str, extras: str) -> None:
    """pip judges a requirement's platform marker by the machine that it runs on, so uv chooses the versions."""
    venv.create(work / "tools", with_pip=True)
    tools = work / "tools" / ("Scripts" if sys.platform == "win32" else "bin") / "python"
    pip = (tools, "-m", "pip", "--quiet", "--disable-pip-version-check")
    run(*pip, "install", "uv")
    # A build leaves files in the source, and would pack those of an earlier one.
    copy = shutil.copytree(SOURCE, work / "source", ignore=_not_source)
    run(*pip, "wheel", "--no-deps", "--wheel-dir", wheels, copy)
    (own,) = wheels.iterdir()
    (work / "wanted.txt").write_text(f"bingli[{extras}]\npip\n", "utf-8")
    target, tags = PLATFORMS[platform]
    pins = run(
        *(tools, "-m", "uv", "pip", "compile", "wanted.txt", "--quiet", "--no-header", "--no-annotate", *_index(tools)),
        *("--python", tools, "--python-platform", target, "--python-version", python, "--find-links", wheels),
        *("--constraint", _pin(own, work), "--only-binary", ":all:", *(f"--no-binary={name}" for name in NO_WHEELS)),
        folder=work,
    ).splitlines()
    built = [pin for pin in pins if pin.partition("==")[0] in NO_WHEELS]
    fetched = [pin for pin in pins if pin not in built and not pin.startswith("bingli")]
    run(*pip, "wheel", "--no-deps", "--wheel-dir", wheels, *built)
    options = (
        "--no-deps",
        "--only-binary",
        ":all:",
        "--python-version",
        python,
        *(f"--platform={tag}" for tag in tags),
    )
    run(*pip, "download", *options, "--dest", wheels, *fetched)


def _index(tools: Path) -> list[str]:
    """uv does not read pip's settings, where a mirror may be named."""
    settings = dict(line.split("=", 1) for line in run(tools, "-m", "pip", "config", "list").splitlines())
    mirrors = (settings.get(f"{section}.index-url") for section in (":env:", "install", "global"))
    return [f"--default-index={mirror.strip(chr(39))}" for mirror in mirrors if mirror][:1]


def _pin(wheel: Path, work: Path) -> Path:
    """So that a stranger's package of the same name is never taken for ours."""
    (work / "ours.txt").write_text(f"bingli @ {wheel.as_uri()}\n", "utf-8")
    return work / "ours.txt"


def _not_source(folder: str, names: list[str]) -> list[str]:
    def is_left_out(path: Path) -> bool:
        made = any((path / sign).exists() for sign in ("pyvenv.cfg", "SHA256SUMS")) if path.is_dir() else False
        return made or path.name.startswith(".") or path.name in ("build", "dist", "__pycache__", "tests")

    return [name for name in names if is_left_out(Path(folder, name))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="a new folder to make")
    parser.add_argument("--platform", choices=PLATFORMS, default="windows" if sys.platform == "win32" else "linux")
    parser.add_argument("--python", default="{}.{}".format(*sys.version_info), help="the offline machine's version")
    parser.add_argument("--extras", default="web,onnx,parquet", help='with commas between, or "" for none')
    options = parser.parse_args()
    folder, python = options.folder.resolve(), ".".join(options.python.split(".")[:2])
    if folder.exists() or not folder.parent.is_dir():
        sys.exit(f"Error: {folder} exists, or the folder above it does not. Name a new folder.")
    setup = configparser.ConfigParser()
    setup.read(SOURCE / "setup.cfg", "utf-8")
    known = setup["options.extras_require"]
    if unknown := [name for name in options.extras.split(",") if name and name not in known]:
        sys.exit(f"Error: there is no extra {unknown[0]}. Choose from: {', '.join(known)}.")

    print(f"Gathering the wheels for {options.platform} and Python {python}. This takes a minute or more.", flush=True)
    with tempfile.TemporaryDirectory(prefix=".", dir=folder.parent) as scratch:
        made = Path(scratch, "bundle")
        (made / "wheels").mkdir(parents=True)
        gather(made / "wheels", Path(scratch), options.platform, python, options.extras)
        shutil.copy(SOURCE / "offline" / "install.py", made)
        for name in ("docs", "examples"):
            shutil.copytree(SOURCE / name, made / name)
        (made / "TARGET").write_text(f"{options.platform} {python}\n", "utf-8")
        files = sorted(path for path in made.rglob("*") if path.is_file())
        sums = (
            f"{hashlib.sha256(own.read_bytes()).hexdigest()}  {own.relative_to(made).as_posix()}\n" for own in files
        )
        (made / "SHA256SUMS").write_bytes("".join(sums).encode())
        made.rename(folder)
    print(f"Copy {folder} to the offline machine, and there run: python install.py")


if __name__ == "__main__":
    main()
