"""Chinese labels, aliases and ICD-10 codes from Wikidata's query service.

A query may run for 60 seconds, so one lists a class's items and small ones then fetch their names.
"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar
from urllib.parse import urlencode

import orjson

from ..lexicon.terms import Term
from .tasks import Busy, CrawlError, Entry, Harvest, Reply, Task

BATCH = 200
_ENTITY = "http://www.wikidata.org/entity/"
_LANGUAGES = ("zh-cn", "zh-hans", "zh", "zh-sg", "zh-hant", "zh-tw", "zh-hk")
"""An item's preferred name is its label in the first of these that it has."""
_PREFIXES = (
    f"PREFIX wd: <{_ENTITY}> PREFIX wdt: <http://www.wikidata.org/prop/direct/> "
    "PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#> PREFIX skos: <http://www.w3.org/2004/02/skos/core#> "
)
_MEMBERS = "SELECT DISTINCT ?item WHERE {{ {{ ?item wdt:P279+ wd:{0} }} UNION {{ ?item wdt:P31 wd:{0} }} }}"
_NAMES = (
    "SELECT ?item ?label ?alias ?icd ?cm WHERE {{ VALUES ?item {{ {items} }} "
    "{{ ?item rdfs:label ?label FILTER(LANG(?label) IN ({languages})) }} UNION "
    "{{ ?item skos:altLabel ?alias FILTER(LANG(?alias) IN ({languages})) }} UNION "
    "{{ ?item wdt:P494 ?icd }} UNION {{ ?item wdt:P4229 ?cm }} }}"
)


@dataclass(frozen=True)
class Wikidata:
    name: str
    endpoint: str
    classes: tuple[tuple[str, str], ...]
    """Each with the label of its subclasses and instances."""
    delay: float = 1.0
    is_api: ClassVar[bool] = True
    max_bytes: ClassVar[int] = 128 << 20

    def start(self) -> list[Task]:
        return [Task(self._url(_MEMBERS.format(item)), label) for item, label in self.classes]

    def _url(self, query: str) -> str:
        return f"{self.endpoint}?{urlencode({'format': 'json', 'query': _PREFIXES + query})}"

    def read(self, task: Task, reply: Reply) -> Harvest:
        try:
            rows = orjson.loads(reply.body)["results"]["bindings"]
            if task.depth:
                return Harvest(list(_entries(rows, task.label)))
            items = sorted({row["item"]["value"].removeprefix(_ENTITY) for row in rows})
        except (orjson.JSONDecodeError, LookupError, TypeError, AttributeError):
            raise Busy("the reply is cut short or is no query result") from None  # A time-out ends it midway.
        items = [f"wd:{item}" for item in items if item[:1] == "Q" and item[1:].isdecimal()]
        if not items:
            wanted = ", ".join(item for item, label in self.classes if label == task.label)
            raise CrawlError(f"{self.name}: no item belongs to the class {wanted}. Check its number.")
        languages = ",".join(f'"{language}"' for language in _LANGUAGES)
        batches = (" ".join(items[start : start + BATCH]) for start in range(0, len(items), BATCH))
        queries = (_NAMES.format(items=batch, languages=languages) for batch in batches)
        return Harvest(tasks=[Task(self._url(query), task.label, 1) for query in queries])


def _entries(rows: list[dict[str, Any]], label: str) -> Iterator[Entry]:
    items: defaultdict[str, defaultdict[str, list[tuple[int, str]]]] = defaultdict(lambda: defaultdict(list))
    for row in rows:
        for name, cell in row.items():
            if cell["type"] == "literal":
                language = cell.get("xml:lang", "").lower()
                place = _LANGUAGES.index(language) if language in _LANGUAGES else 0
                items[row["item"]["value"]][name].append((place, cell["value"]))
    for url, facts in sorted(items.items()):
        names = list(dict.fromkeys(text for _, text in [*sorted(facts["label"]), *sorted(facts["alias"])]))
        code = ";".join(sorted({text for _, text in facts["icd"] or facts["cm"]}))
        if names:
            yield Entry(url, [Term(name, label, names[0] if index else "", code) for index, name in enumerate(names)])
