import subprocess
import sys

import pytest

import bingli
from bingli.pipeline.models import starter_path

NOTE = "昨日起发热、咳嗽，无腹泻。有糖尿病史，曾行胆囊切除术，现服二甲双胍。左小腿肿胀。查胸部CT，肌酐88μmol/L。"
EXPECTED = {
    "症状": ["发热", "咳嗽", "腹泻", "肿胀"],
    "疾病和诊断": ["糖尿病"],
    "手术": ["胆囊切除术"],
    "药物": ["二甲双胍"],
    "解剖部位": ["左小腿"],
    "影像检查": ["胸部CT"],
    "实验室检验": ["肌酐"],
}


def by_label(tagger):
    return {label: [e.text for e in tagger.tag(NOTE).entities if e.label == label] for label in tagger.labels}


def test_the_starter_is_small_and_finds_each_label():
    assert starter_path().stat().st_size < 15_000_000
    assert by_label(bingli.load()) == EXPECTED


@pytest.mark.parametrize("cell", ["发热", "高血压", "阿莫西林", "头晕。"])
def test_a_bare_cell(cell):
    assert [entity.text for entity in bingli.load().tag(cell).entities] == [cell.rstrip("。")]


def test_the_recipe_builds_without_cehrner(root, data, tmp_path):
    command = [sys.executable, root / "starter" / "build.py", data / "ner", "--without-cehrner", "-o", tmp_path / "m"]
    subprocess.run(command, check=True)
    found = by_label(bingli.load(tmp_path / "m"))
    assert all(found[label] == EXPECTED[label] for label in ("症状", "疾病和诊断", "手术", "药物"))
