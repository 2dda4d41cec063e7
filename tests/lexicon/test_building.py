import csv
import json
import shutil
from itertools import permutations
from pathlib import Path

import pytest

import bingli
from bingli import BingliWarning, Document, Entity, InputError, Term, build_lexicon
from bingli.lexicon.cleaning import Noise, simplified
from bingli.lexicon.crawls import Page, crawl_lines


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def file(name, content):
    Path(name).write_text(content, "utf-8")
    return name


def crawl(name, *terms):
    Path(name).write_bytes(b"".join(crawl_lines([Page("http://127.0.0.1/a", "2026-01-31", terms)])))
    return name


def corpus(name, text, *labels, to=None):
    notes = [Document(str(n), f"有{text}。", (Entity(1, 1 + len(text), a, text),)) for n, a in enumerate(labels)]
    bingli.write(notes, name, to=to)
    return name


def labels(*paths, **options):
    return {row.term: row.label for row in build_lexicon(paths, **options).lexicon}


def test_noise_is_dropped_with_its_reason():
    noise = {
        "21": Noise.NUMBER,
        "肺\ufffd": Noise.GARBLED,
        "<b>肺炎</b>": Noise.MARKUP,
        "进食后出现...": Noise.CUT,
        "医院": Noise.GENERIC,
        "痛": Noise.CHARACTER,
        "头痛，怎么办": Noise.SENTENCE,
        "尿钙(Ca": Noise.BRACKETS,
    }
    good = ["1,25-二羟维生素D3", "胃、十二指肠溃疡", "（1-3)-β-D葡聚糖", "CA19-9", "“E”字征", "胃\t解剖部位"]
    built = build_lexicon(file("a.txt", "\n".join([*noise, *good])))
    assert {dropped.row.term: dropped.reason for dropped in built.dropped} == noise
    assert {row.term for row in built.lexicon} == {term.split("\t")[0] for term in good}


def test_spellings_of_one_term_merge():
    built = build_lexicon(file("a.txt", "肺結核\t疾病\n肺\u200b结核\nＣＴ\nCT\n"))
    assert [row[:2] for row in built.lexicon] == [("CT", ""), ("肺结核", "疾病")]
    assert (built.repeats, built.respelt) == (2, 2)


def test_standard_mainland_spellings_are_not_folded():
    assert simplified("磺胺甲噁唑 黑矇 癥瘕 噁心 癥狀 乾咳") == "磺胺甲噁唑 黑矇 癥瘕 恶心 症状 干咳"


@pytest.mark.filterwarnings("ignore:.*no other input has these labels")
def test_each_rank_beats_those_below_it():
    sources = [
        crawl("a.jsonl", Term("贫血", "爬取")),
        file("b.txt", "贫血\t列表"),
        corpus("c.jsonl", "贫血", "少数", "语料", "语料"),
        file("d.csv", "term,label,action\n贫血,规则,force"),
        file("e.csv", "候选词,决定,类别\n贫血,收录,审核"),
    ]
    for count, expected in enumerate(["爬取", "列表", "语料", "规则", "审核"], 1):
        assert labels(*sources[:count]) == labels(*reversed(sources[:count])) == {"贫血": expected}


def test_files_vote_once_each_and_order_does_not_matter():
    paths = [file("a.txt", "贫血\tB\n发热\tB"), file("b.txt", "贫血\tB"), file("c.txt", "贫血\tA\n" * 3 + "发热\tA")]
    results = set()
    for order in permutations(paths):
        build_lexicon([*order, "./c.txt"]).save("out.tsv")
        results.add(Path("out.tsv").read_bytes())
    assert len(results) == 1 and labels("out.tsv") == {"贫血": "B", "发热": "A"}


def test_the_same_bytes_from_another_folder_and_process(cli):
    Path("in").mkdir()
    file("in/a.txt", "\n".join(f"第{number % 40}病\t{number % 7}类" for number in range(200)))
    crawl("in/b.jsonl", Term("乙肝", "疾病", "乙型肝炎"), Term("+号病"))
    shutil.copytree("in", "copy")
    for name, seed in (("in", "1"), ("copy", "2")):
        done = cli("lexicon", "build", name, "-o", f"{name}.tsv", "--report", "r.csv", env={"PYTHONHASHSEED": seed})
        assert done.returncode == 0 and "another label won 160" in done.stderr
    build_lexicon("in.tsv").save("again.tsv")
    assert Path("in.tsv").read_bytes() == Path("copy.tsv").read_bytes() == Path("again.tsv").read_bytes()
    terms = bingli.read_lexicon("in.tsv").by_key
    assert (
        terms["乙肝"] == Term("乙肝", "疾病", "乙型肝炎", source="http://127.0.0.1/a 2026-01-31") and "+号病" in terms
    )
    assert len(list(csv.DictReader(Path("r.csv").read_text("utf-8-sig").splitlines()))) == 160


def test_codes():
    rows = 'A00,霍乱\nA00.901,霍乱\nR51,头痛\nW54,被狗咬伤\nF70.1,行为缺陷\nF71.1,行为缺陷\nJ18,"肺炎,病原体未特指"'
    sources = [file("ICD-10.csv", rows), crawl("a.jsonl", Term("头痛", "症状", "偏头痛", "G43"))]
    assert {row.term: row[1:4] for row in build_lexicon(sources).lexicon} == {
        "霍乱": ("疾病和诊断", "", "A00.901"),
        "头痛": ("症状", "", "R51"),
        "被狗咬伤": ("", "", "W54"),
        "行为缺陷": ("疾病和诊断", "", ""),
        "肺炎,病原体未特指": ("疾病和诊断", "", "J18"),
    }


def test_an_alias_of_two_terms_prefers_neither():
    source = crawl("a.jsonl", Term("MS", "疾病", "多发性硬化", "G35"), Term("MS", "疾病", "二尖瓣狭窄", "I05"))
    assert [row[:4] for row in build_lexicon(source).lexicon] == [("MS", "疾病", "", "")]


def test_labels_from_names_and_options():
    paths = file("drug.txt", "布洛芬"), file("非药物.txt", "针灸"), file("x.txt", "肺炎\n胃癌\t肿瘤")
    assert labels(*paths) == {"布洛芬": "药物", "针灸": "", "肺炎": "", "胃癌": "肿瘤"}
    found = labels(*paths, labels={"x.txt": "疾病", "drug.txt": ""}, rename={"肿瘤": "疾病"})
    assert found == {"布洛芬": "", "针灸": "", "肺炎": "疾病", "胃癌": "疾病"}
    with pytest.raises(InputError, match="not among the inputs"):
        labels(*paths, labels={"y.txt": "疾病"})
    with pytest.raises(InputError, match="cannot be renamed: 疾患"):
        labels(*paths, rename={"疾患": "疾病"})
    with pytest.warns(BingliWarning, match="--rename 疾病=疾病和诊断"):
        labels(file("disease.txt", "肺炎"), file("y.txt", "胃癌\t疾病"))


@pytest.mark.parametrize(("name", "to"), [("a.jsonl", None), ("a.bio", None), ("a.txt", "bmes"), ("a", "brat")])
def test_annotated_corpora(name, to):
    assert labels(corpus(name, "肺炎", "疾病", to=to)) == {"肺炎": "疾病"}


@pytest.mark.filterwarnings("ignore:.*no other input has these labels")
def test_decisions_survive_with_or_without_their_sheet():
    found = crawl("a.jsonl", Term("肺炎", "症状"), Term("广告词", "疾病"), Term("头痛", "症状"))
    sheet = file("审核.csv", "候选词;决定;类别\n肺炎;是;疾病\n廣告詞;×;\n头痛;屏蔽;\n未看;;疾病\n医院;收录;机构")
    build_lexicon([found, sheet]).save("q1.tsv")
    build_lexicon([found, "q1.tsv"]).save("q2.tsv")
    assert Path("q1.tsv").read_bytes() == Path("q2.tsv").read_bytes()
    rows = [(row.term, row.label, row.action) for row in bingli.read_lexicon("q2.tsv")]
    assert rows == [("医院", "机构", ""), ("头痛", "", "block"), ("肺炎", "疾病", "")]
    newer = file("又审核.csv", "候选词,决定\n广告词,收录\n肺炎,不收")
    for inputs in ([newer, found, "q2.tsv"], [found, sheet, newer]):
        assert labels(*inputs) == {"医院": "机构", "头痛": "", "广告词": "疾病"}
    with pytest.raises(InputError, match="review decisions that are in none of the inputs: 4"):
        build_lexicon(found).save("q1.tsv")


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "候选词,决定\n肺炎,也许", "row 2: 决定 must be"),
        ("a.csv", "候选词,决定\n肺炎,强制", "row 2: .*no label"),
        ("a.csv", "候选词,类别\n肺炎,疾病", "has the columns"),
        ("a.csv", "候选词,决定\n肺炎,", "No term is left"),
        ("a.csv", "候选词,决定\n肺结核,收录\n肺結核,不收", "rows 2 and 3: .*决定"),
        ("a.csv", "候选词,决定,类别\n肺炎,是,疾病\n肺炎,收录,\n肺炎,收录,症状", "rows 2 and 4: .*类别"),
        ("a.csv", "货品,规格\n头孢曲松,大", "药品名称"),
        ("a.csv", "头孢曲松,1g", "药品名称"),
        ("a.csv", "耗材名称\n纱布", "药品名称"),
        ("a.csv", "分类号,中文\nJ18.9,肺炎\nR51,头痛", "药品名称"),
        ("a.txt", "头痛\t症状\n肺炎 疾病和诊断", "row 2: .*needs a tab"),
        ("a.txt", "头痛,症状", "row 1: .*needs a tab"),
        ("a.txt", "", "no terms"),
        ("a.jsonl", '{"text": "否认高血压"}', "lexicon mine"),
        ("a.jsonl", '{"id": "a", "date": "", "terms": [], "text": ""}\n{"id": "b", "da', "line 2: .*cut short"),
    ],
)
def test_bad_inputs(name, content, message):
    with pytest.raises(InputError, match=message):
        build_lexicon(file(name, content))


def test_a_failed_build_leaves_the_old_lexicon(cli):
    file("old.tsv", "肺炎")
    for inputs in ([file("a.txt", "头痛"), file("b.scel", "broken")], ["old.tsv"]):
        done = cli("lexicon", "build", *inputs, "-o", "old.tsv")
        assert done.returncode == 1 and done.stderr.count("\n") == 1
    assert Path("old.tsv").read_text("utf-8") == "肺炎"


def test_the_public_lexicons_build(data):
    paths = [path for path in (data / "lexicons").iterdir() if path.name != "hownet"]
    built = build_lexicon(paths, rename={"疾病": "疾病和诊断"})
    assert sum(len(source.claims) for source in built.sources) == 213_908
    assert 140_000 < len(built.lexicon) < 150_000 and "21" not in built.lexicon.by_key


@pytest.mark.parametrize("voice", ["table", "corpus", "review", "rule"])
def test_a_current_table_beats_the_built_lexicon(voice):
    others = {
        "table": [],
        "corpus": [corpus("c.jsonl", "低钾", "症状")],
        "review": [file("r.csv", "候选词,决定,类别\n低钾,收录,症状")],
        "rule": [file("f.csv", "term,label,action\n低钾,症状,force")],
    }[voice]
    doctor = file("d.csv", "候选词,决定,类别,编码\n头痛,收录,症状,R51")
    table = file("a.csv", "术语,类别,编码\n低钾,疾病和诊断,E87.600\n头痛,疾病和诊断,G44")
    build_lexicon([table, doctor, *others]).save("q1.tsv")
    file(table, "术语,类别,编码\n低钾,症状,E87.7\n头痛,疾病和诊断,G44.2")
    build_lexicon(["q1.tsv", table]).save("q2.tsv")
    build_lexicon([table, "q2.tsv"]).save("q3.tsv")
    build_lexicon([table, doctor, *others]).save("fresh.tsv")
    assert [row[:4] for row in bingli.read_lexicon("q2.tsv")] == [
        ("低钾", "症状", "", "E87.7"),
        ("头痛", "症状", "", "R51"),
    ]
    assert Path("q2.tsv").read_bytes() == Path("q3.tsv").read_bytes() == Path("fresh.tsv").read_bytes()


def test_a_rule_can_be_taken_back_in_its_file():
    build_lexicon(file("a.csv", "term,label,action\n头痛,,block")).save("q1.tsv")
    assert [row.action for row in build_lexicon(["q1.tsv", file("b.txt", "头痛\t症状")]).lexicon] == ["block"]
    assert [row.action for row in build_lexicon(["q1.tsv", file("a.csv", "term\n头痛")]).lexicon] == [""]


@pytest.mark.parametrize("name", ["ICD-10.csv", "库.csv"])
def test_chapters_under_a_heading(name):
    file(name, "主要编码,附加编码,疾病名称\nR50.900,,发热\nZ51.100,,化疗\nJ18.900,,肺炎\n,B95.0,链球菌感染")
    assert labels(name) == {"发热": "症状", "化疗": "", "肺炎": "疾病和诊断", "链球菌感染": "疾病和诊断"}
    assert labels(file("b.csv", "编码,疾病名称\nZ0012,肺炎")) == {"肺炎": "疾病和诊断"}


def test_a_given_label_beats_an_implied_one_and_both_are_reported(cli):
    paths = file("a.csv", "药品名称,来源\n布洛芬,药房"), file("b.csv", "药品名称\n甘草"), file("c.txt", "头痛\t症状")
    said = cli("lexicon", "build", *paths, "--label", "a.csv=西药", "--label", "c.txt=病", "-o", "o.tsv").stderr
    assert labels("o.tsv") == {"布洛芬": "西药", "甘草": "药物", "头痛": "症状"}
    assert "西药 by --label 1" in said and "药物 by heading 1" in said and "c.txt: --label changed nothing" in said


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("候选词,决定,类别,原类别\n头痛,收录,症壮,症状\n纱布,收录,耗材,耗材", "these labels: 症壮\\."),
        ("纱布 耗材\n棉签 耗材\n针头 耗材\n导管 耗材", "put a tab there"),
        ("头痛\n发热\n咳嗽\n腹泻\n名称\n肺炎", "row 5 is taken for the header"),
    ],
)
def test_doubtful_inputs(content, message):
    with pytest.warns(BingliWarning, match=message):
        build_lexicon(file("a.txt", content))


def test_diff_shows_actions(cli):
    old = file("old.csv", "term,label,action\n胃癌,疾病,\n贫血,疾病,")
    new = file("new.csv", "term,label,action\n胃癌,疾病,force\n贫血,,block\n头痛,症状,block\n肺炎,疾病,force")
    shown = cli("lexicon", "diff", old, new).stdout.decode()
    assert "+ 头痛  症状  [blocked]" in shown and "+ 肺炎  疾病  [forced]" in shown
    assert "~ 胃癌  action none -> force" in shown and "~ 贫血  疾病 -> none; action none -> block" in shown


def test_diff(cli):
    old = file("old.csv", "term,label,code\n肺炎,症状,\n头痛,症状,\n胃癌,疾病,\nCT,检查,")
    new = file("new.csv", "term,label,code\n肺炎,疾病,\n乙肝,疾病,\n胃癌,疾病,C16\nct,检查,")
    spans = [Entity(0, 2, "疾病", "肺炎"), Entity(3, 5, "疾病", "乙肝"), Entity(6, 8, "疾病", "胃癌")]
    bingli.write([Document("1", "肺炎、乙肝、胃癌、头痛", tuple(spans))], "gold.jsonl")
    found = json.loads(cli("lexicon", "diff", old, new, "--corpus", "gold.jsonl", "--json", "-o", "d.csv").stdout)
    assert [found[kind][0]["term"] for kind in ("added", "removed")] == ["乙肝", "头痛"]
    assert [[row["new"]["term"] for row in found[kind]] for kind in ("relabelled", "edited")] == [["肺炎"], ["胃癌"]]
    assert found["old"] == {"coverage": 66.67, "f1": 33.33, "span_f1": 66.67, "crf_f1": None}
    assert found["new"] == {"coverage": 100, "f1": 100, "span_f1": 100, "crf_f1": None}
    assert "改类别,肺炎,症状,疾病" in Path("d.csv").read_text("utf-8-sig")
    shown = cli("lexicon", "diff", old, new, "--corpus", "gold.jsonl").stdout.decode()
    assert "~ 肺炎  症状 -> 疾病" in shown and "33.33 -> 100.00  (+66.67)" in shown


def test_diff_trains_a_crf_with_each_lexicon(notes, held_out):
    old, new = bingli.Lexicon(["肺炎"]), bingli.Lexicon([Term("肺炎", action="block")])
    with pytest.warns(BingliWarning):
        found = bingli.diff_lexicons(old, new, corpus=held_out, train=notes)
    assert found.before.f1 == 0 and found.before.coverage > found.after.coverage == 0
    assert found.before.crf_f1 > found.after.crf_f1 > 80
