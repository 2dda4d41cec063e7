import re
import shutil
import subprocess
import sys

import pytest


def test_the_python_examples_run(root, tmp_path):
    shutil.copytree(root / "examples", tmp_path / "examples")
    examples = re.findall(r"```python\n(.*?)```", (root / "docs" / "python.md").read_text("utf-8"), re.DOTALL)
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-"], input="\n".join(examples).encode(), cwd=tmp_path, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()
    assert done.stdout.decode().startswith("2 5 疾病和诊断 高血压")


@pytest.mark.parametrize("pattern", ["README.md", "docs/*.md"])
def test_links_lead_somewhere(root, pattern):
    links = [
        (page, link)
        for page in root.glob(pattern)
        for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text("utf-8"))
    ]
    assert links
    for page, link in links:
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        assert target.exists(), (page.name, link)
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings], link
