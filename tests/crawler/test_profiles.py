import datetime
import json
from dataclasses import replace

import pytest

from bingli import BingliWarning, InputError, Term
from bingli.crawler.choosing import choose_sources
from bingli.crawler.crawling import read_saved
from bingli.crawler.pages import Html
from bingli.crawler.profile import load_profile, presets
from bingli.crawler.spider import PATIENCE
from bingli.crawler.tasks import CrawlError, Reply
from bingli.lexicon.crawls import read_crawl

DISEASE = "疾病和诊断"


def test_a_page_keeps_its_address_date_aliases_and_text(site, run, output):
    site.routes["/item/乙肝"] = (
        "<h1> 乙<b>肝</b></h1><i class=alias>乙型肝炎、HBV感染</i>"
        "<div class=body><p>第一<!-- 注 -->段<script>x()</script>。</p><div class=body>第二段</div></div>"
    )
    run(site, ("term =", 'aliases = ".alias"\nterm ='))
    page = next(page for page in read_crawl(output) if page.url == f"{site.url}/item/%E4%B9%99%E8%82%9D")
    assert page.terms == (Term("乙肝", "疾病"), Term("HBV感染", "疾病", "乙肝"), Term("乙型肝炎", "疾病", "乙肝"))
    assert page.text == "第一段。\n第二段"
    assert abs(datetime.date.fromisoformat(page.date) - datetime.date.today()).days <= 1


@pytest.mark.parametrize("header", ["text/html", "text/html; charset=gb2312", "text/html; charset=ISO-8859-1"])
@pytest.mark.parametrize("meta", ["", '<meta charset="gbk">', '<meta charset="utf-8">'])
def test_gbk_pages(site, run, header, meta):
    site.items("肺炎", "错𬌗畸形")
    for path, page in site.routes.items():
        site.routes[path] = (200, {"Content-Type": header}, (meta + page).encode("gb18030"))
    assert [row.term for row in run(site)] == ["肺炎", "错𬌗畸形"]


@pytest.mark.parametrize(
    ("body", "header"),
    [
        ("<h1>肺結核</h1>".encode("big5"), "text/html; charset=big5"),
        ("<h1>肺結核</h1>".encode("utf-16"), ""),
        ("<h1>肺結核</h1>".encode(), "text/html; charset=gbk"),
        (("<h1>肺結核</h1>" + "正文" * 20).encode() + "断".encode()[:2], ""),
    ],
)
def test_other_encodings(body, header):
    assert Html(Reply("", body, header)).texts("h1") == ["肺結核"]


@pytest.mark.parametrize(("old", "new"), [('"h1"', '"h1.gone"'), ('"li a"', '"ol a"'), ('"div.body"', '"#text"')])
def test_a_selector_that_matches_nothing_is_named(site, run, output, old, new):
    site.items(*(f"病{number}" for number in range(60)))
    with pytest.raises(CrawlError, match=f"nothing .* matches .*{new[1:-1]}"):
        run(site, (old, new))
    assert len(site.paths) <= PATIENCE + 2 and not output.exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("term =", "trem =", "no setting trem"),
        ('"h1"', '"h1[["', r"selector 'h1\[\[' is not valid"),
        ('"h1"', '"xpath://h1["', "is not valid"),
        ('"h1"', '"json:a.b"', "needs data"),
        ('"h1"', "1", "wrong kind"),
        ("'/item/'", "'/item/('", "regular expression"),
        ('"疾病" =', "疾病 =", "Chinese keys in quotes"),
        ("http://", "ftp://", "must start with http"),
        ("delay = 0", "delay = -1", "delay must be"),
        ("delay = 0", 'kind = "rss"', "kind must be"),
    ],
)
def test_bad_profiles(site, profile, old, new, message):
    with pytest.raises(InputError, match=f"本站.toml: .*{message}"):
        load_profile(profile(site, (old, new)))


def test_captions_are_not_part_of_values(site, run):
    site.items("高血压")
    site.routes["/item/高血压"] = (
        "<h1>疾病名称：高血压</h1><i>别 名：高血压病,Ⅷ:C</i><i>【俗称】暂无</i>"
        "<b>ICD-10：I10</b><div class=body>文</div>"
    )
    rows = run(site, ("term =", 'aliases = "i"\ncode = "b"\nterm ='))
    assert [(row.term, row.code) for row in rows] == [("Ⅷ:C", "I10"), ("高血压", "I10"), ("高血压病", "I10")]


def test_links_cut_by_depth_are_counted(site, run):
    site.routes["/list"] = '<li><a href="/item/肺炎">1</a><a href="/list2">next</a>'
    site.routes["/list2"] = '<li><a href="/item/胃癌">2</a><a href="/list">back</a>'
    with pytest.raises(CrawlError, match="Raise --depth"):
        run(site, ("delay = 0", "delay = 0\ndepth = 0"))
    with pytest.warns(BingliWarning, match="limit on depth: 1\\."):
        assert len(run(site, ("delay = 0", "delay = 0\ndepth = 1"))) == 1
    assert len(run(site, ("delay = 0", "delay = 0\ndepth = 2"))) == 2


def test_a_profile_saved_by_notepad(site, profile):
    path = profile(site)
    clean = load_profile(path)
    path.write_bytes(path.read_text("utf-8").replace("\n", "\r\n").encode("utf-8-sig"))
    assert load_profile(path) == clean


def test_the_docs_name_every_preset_as_untried(root):
    page = (root / "docs" / "rebuilding-the-lexicon.md").read_text("utf-8")
    assert len(presets()) == 5
    for name in presets():
        assert load_profile(name).name == name
        assert any(line.startswith(f"| `{name}`") and "| never" in line for line in page.splitlines())


def test_dxy_on_an_imitation(serve, run):
    def page(data, body=""):
        return f"<script>window.$$data={json.dumps(data)};other()</script>{body}"

    site = serve()
    site.routes = {
        "/diseases": page({"sections": [{"href": f"{site.url}/diseases/7"}]}),
        "/diseases/7": page({"diseases": [{"tag_list": [{"view": {"id": 12}}]}]}),
        "/disease/12/detail": page({"disease": {"title": "痛风"}}, '<div class="disease-detail-card">关节痛</div>'),
    }
    source = replace(load_profile("dxy"), starts=((f"{site.url}/diseases", ""),))
    assert run(source, delay=0) == [Term("痛风", DISEASE)]
    site.routes["/diseases/7"] = page({"illnesses": []})
    with pytest.raises(CrawlError, match=r"matches follow = 'json:diseases\[\]"):
        run(source, delay=0)


def test_an_optional_selector_that_matches_nothing_is_named(site, run):
    with pytest.warns(BingliWarning, match="matched on no page: code = '.icd'"):
        assert len(run(site, ("term =", 'code = ".icd"\nterm ='))) == 3


def test_a_hospital_on_an_imitation(serve, run):
    def article(title, text, above=""):
        return f'<h1 id="firstHeading">{title}</h1><div id="bodyContent">{above}<p>{text}</p></div>'

    site = serve()
    came = '<div id="contentSub">（重定向自<a href="/index.php?title=x&redirect=no">扑热息痛</a>）</div>'
    site.routes = {
        "/w/分类:疾病": '<div id="mw-subcategories"><a href="/w/分类:感染">感染</a></div>',
        "/w/分类:感染": '<div id="mw-pages"><a href="/w/流感">流感</a><a href="/w/分类:疾病">上级</a></div>',
        "/w/流感": article("流感", '可用<a class="mw-redirect" href="/w/扑热息痛">扑热息痛</a>。'),
        "/w/扑热息痛": article("对乙酰氨基酚", '见<a class="mw-redirect" href="/w/更远">更远</a>。', came),
    }
    source = replace(load_profile("a-hospital"), starts=((f"{site.url}/w/分类:疾病", DISEASE),))
    assert run(source, delay=0) == [Term("对乙酰氨基酚"), Term("扑热息痛", "", "对乙酰氨基酚"), Term("流感", DISEASE)]
    assert "/w/更远" not in site.paths


BAIKE = '<html><h1>痛风</h1><dl><dt>别\xa0\xa0名</dt><dd>帝王病</dd></dl><div class="lemmaSummary_a1">关节炎。</div>'


def test_baike_looks_up_titles_on_an_imitation(serve, run, tmp_path):
    site = serve()
    site.routes["/item/痛风"] = BAIKE
    (tmp_path / "terms.txt").write_text("痛风\t疾病\n无此病\t疾病\n", "utf-8")
    source = replace(choose_sources(["baike"], titles=tmp_path / "terms.txt")[0], lookup=site.url + "/item/{}")
    with pytest.warns(BingliWarning, match="1 not found"):
        assert run(source, delay=0) == [Term("帝王病", "疾病", "痛风"), Term("痛风", "疾病")]


def test_saved_pages(tmp_path, output):
    folder = tmp_path / "saved"
    (folder / "痛风_files").mkdir(parents=True)
    (folder / "痛风_files" / "advert.html").write_text(BAIKE.replace("痛风", "广告"), "utf-8")
    (folder / "痛风.htm").write_text("<!-- saved from url=(0026)https://example.org/item/1 -->" + BAIKE, "gb18030")
    (folder / "肺炎.html").write_text(BAIKE.replace("痛风", "肺炎").replace("别", "英文"), "utf-8")
    (folder / "blocked.html").write_text("<html><h1>安全验证</h1>", "utf-8")
    (folder / "picture.png").write_bytes(b"\x89PNG\0\0")
    with pytest.warns(BingliWarning, match=r"1 block pages \(blocked.html\), 1 not HTML \(picture.png\)"):
        read_saved(load_profile("baike"), folder, output, label="疾病")
    assert [(page.url, page.terms[0], page.text) for page in read_crawl(output)] == [
        ("https://example.org/item/1", Term("痛风", "疾病"), "关节炎。"),
        ("file:%E8%82%BA%E7%82%8E.html", Term("肺炎", "疾病"), "关节炎。"),
    ]
    with pytest.raises(CrawlError, match="h1#firstHeading"):
        read_saved(load_profile("a-hospital"), folder, output)


def test_a_missing_extra_gives_the_install_command(cli, tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.modules['scrapy'] = None")
    done = cli("lexicon", "crawl", "none.toml", "-o", "a.jsonl", env={"PYTHONPATH": str(tmp_path)})
    assert done.returncode == 1 and done.stderr.count("\n") == 1 and 'pip install ".[crawl]"' in done.stderr
