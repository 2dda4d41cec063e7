"""Decode an HTML page, and pick things out of it with CSS, XPath or JMESPath."""

import json
import re
from contextlib import suppress
from functools import cached_property
from typing import Any

import jmespath
from lxml import etree
from parsel import Selector
from w3lib.encoding import html_body_declared_encoding, http_content_type_encoding, read_bom

from .tasks import Reply

_BLOCKS = {"p", "div", "li", "br", "tr", "td", "th", "dd", "dt", "h1", "h2", "h3", "h4", "h5", "section", "article"}
_SHORT_PAGE = 1000


def _decoded(reply: Reply) -> tuple[str, str]:
    """Chinese sites often name no encoding or the wrong one, so what the bytes can be counts for more."""
    declared = http_content_type_encoding(reply.content_type) or html_body_declared_encoding(reply.body) or "utf-8"
    marked = read_bom(reply.body)[0]
    for encoding in [marked] if marked else ["utf-8", declared if "big5" in declared else "gb18030"]:
        with suppress(UnicodeError):
            return reply.body.decode(encoding).lstrip("\ufeff"), encoding
        # A teaser cut in the middle of a character does not make the page GBK.
        if encoding == "utf-8" and (text := reply.body.decode(errors="replace")).count("\ufffd") * 20 < len(
            re.findall("[\u4e00-\u9fff]", text)
        ):
            return text, encoding
    return reply.body.decode(declared, "replace"), declared


def _text(node: Any) -> str:
    if not etree.iselement(node):
        return str(node).strip()
    pieces = []
    for event, element in etree.iterwalk(node, events=("start", "end")):
        pieces.append("\n" if element.tag in _BLOCKS else "")
        pieces.append((element.text if event == "start" else element.tail if element is not node else "") or "")
    return "\n".join(filter(None, (" ".join(line.split()) for line in "".join(pieces).splitlines())))


class Html:
    def __init__(self, reply: Reply, data_marker: str = "") -> None:
        self.source, self.encoding = _decoded(reply)
        self._marker = data_marker
        self._tree = Selector(self.source or "<html/>", type="html")
        etree.strip_elements(self._tree.root, "script", "style", "noscript", etree.Comment, etree.PI, with_tail=False)

    @cached_property
    def _data(self) -> Any:
        """The JSON that follows the marker, as in `window.$$data={…}`."""
        if not self._marker or (start := self.source.find(self._marker)) < 0:
            return None
        with suppress(ValueError, RecursionError):
            return json.JSONDecoder().raw_decode(self.source[start + len(self._marker) :].lstrip(" \t\r\n="))[0]
        return None

    def _nodes(self, selector: str) -> list[Any]:
        if selector.startswith("json:"):
            found = jmespath.search(selector.removeprefix("json:"), self._data)
            return [item for item in (found if isinstance(found, list) else [found]) if isinstance(item, str | int)]
        if selector.startswith("xpath:"):
            return [match.root for match in self._tree.xpath(selector.removeprefix("xpath:"))]
        return [match.root for match in self._tree.css(selector)]

    def texts(self, selector: str) -> list[str]:
        """An element inside another that matches is not given again."""
        nodes = self._nodes(selector) if selector else []
        elements = set(filter(etree.iselement, nodes))
        outer = (node for node in nodes if not (etree.iselement(node) and elements & set(node.iterancestors())))
        return list(filter(None, map(_text, outer)))

    def links(self, selector: str) -> list[str]:
        """`SELECTOR => /item/{}` puts each value into an address."""
        selector, _, template = (part.strip() for part in selector.partition("=>"))
        values = (node.get("href", "") if etree.iselement(node) else str(node) for node in self._nodes(selector))
        return [(template or "{}").replace("{}", value.strip()) for value in values if value.strip()]

    def block_phrase(self, phrases: tuple[str, ...], *, fits: bool) -> str | None:
        """An article may mention a phrase. A block page has it as its title, or is short and does not fit its rule."""
        said = " ".join(self.texts("title, h1"))
        if not fits and len(body := _text(self._tree.root)) < _SHORT_PAGE:
            said += body
        return next((phrase for phrase in phrases if phrase.lower() in said.lower()), None)
