"""Time `lexicon build`, `mine` and `diff` through the command line, start-up included: the best of three runs.

python benchmarks/rebuilding.py
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

from corpora import DATA, LEXICON


def seconds(*arguments: str | Path) -> float:
    times = []
    for _ in range(3):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "bingli", "lexicon", *arguments], check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return min(times)


def main() -> None:
    lists = [path for path in sorted((DATA / "lexicons").iterdir()) if path.name != "hownet"]
    notes, test = (DATA / "ner" / "ccks2019" / f"{split}.jsonl" for split in ("train", "test"))
    with tempfile.TemporaryDirectory() as folder:
        built = Path(folder, "all.tsv")
        commands: dict[str, tuple[str | Path, ...]] = {
            "build every list": ("build", *lists, "-o", built),
            "mine CCKS2019's training notes": ("mine", notes, "-o", Path(folder, "review.xlsx")),
            "diff, scored on CCKS2019's test notes": ("diff", LEXICON, built, "--corpus", test),
        }
        for name, arguments in commands.items():
            print(f"{name}: {seconds(*arguments):.1f} s")


if __name__ == "__main__":
    main()
