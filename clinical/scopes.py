"""Which cues reach which mentions.

One pass goes through a note's cues, marks and mentions in order. A cue before its mentions opens a *scope*, which
lasts until a mark or word ends it. A cue after its mentions looks back over the list that it closes. Nothing looks
further than one clause ahead or `_LONGEST_LIST` items back, so the time is linear whatever the punctuation.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from ..corpus.extracted import Kind
from ..lexicon.matcher import Matcher
from .cues import Cue, Cues, Rule, any_of

Evidence = dict[str, tuple[int, int] | str]
"""For each effect on a mention, the span of its cue, or the name of the section that implies it."""

_REACH = 150
"""No scope is longer than this, which matters only for text that has lost its punctuation."""
_LONGEST_LIST = 40
_LOOSE_GAP = 8
_ENDS_AT_COMMA = ("absent", "uncertain", "hypothetical", "allergy")
_BY_SECTION = {
    "既往史": ("historical", frozenset(Kind)),
    "个人史": ("historical", frozenset(Kind)),
    "月经婚育史": ("historical", frozenset([Kind.DISEASE, Kind.PROCEDURE])),
    "家族史": ("family", frozenset(Kind)),
    "过敏史": ("allergy", frozenset([Kind.DRUG])),
    "鉴别诊断": ("uncertain", frozenset([Kind.DISEASE])),
    "诊疗计划": ("hypothetical", frozenset([Kind.PROCEDURE, Kind.TEST])),
}

# Events, in the order in which those at one position are taken.
_SECTION, _STOP, _COMMA, _OPEN, _CLOSE, _CUE, _ITEM = range(7)
_MARKS = re.compile(r"([。;!\n?]|(?<![\da-z])\.(?!\d))|(,|(?<=[\u3400-\u9fff)]) +(?=[\u3400-\u9fff]))|(\()|(\))")
_ONE_HISTORY = re.compile(r"[^。;\n史\d有患曾既无否]{0,30}史(?![^,。;\n])")
_OPENS_CLAUSE = re.compile(r"(?:^|[^\w]|患者|患儿|病人|期间|均|亦|也|并|且|时|中)$")
_IS_ABOUT_ILLNESS = re.compile(r"[^,。;\n]{0,12}?(?:患(?![者儿])|有|因|死|故|史|均|为|:)")
_PUNCTUATION = r"[ :\"“”‘’'\\]"


class Item(NamedTuple):
    start: int
    end: int
    kind: Kind


class _Scope(NamedTuple):
    effect: str
    kinds: frozenset[Kind]
    start: int
    end: int


_Event = tuple[int, int, int, int]
"""(start, type, end, index of the cue or item)."""


class Scopes:
    def __init__(self, cues: Cues) -> None:
        self.cues: list[Cue] = list(cues.words.values())
        self.matcher = Matcher(list(cues.words))
        joiner, filler = any_of(cues.lists["joiner"]), any_of(cues.lists["filler"])
        self.joiner = re.compile(joiner)
        self.fillers = re.compile(f"(?:{filler}|{_PUNCTUATION})*+")
        self.list_words = re.compile(f"(?:{joiner}|等|症状|不适|病?史|{_PUNCTUATION})*+")
        self.statements = tuple(cues.lists["statement"])

    def evidence(
        self, folded: str, items: Sequence[Item], sections: Sequence[tuple[int, str | None]]
    ) -> list[Evidence]:
        """`items` are in order of their starts."""
        return _Pass(self, folded, items, sections).run()


class _Pass:
    def __init__(
        self, scopes: Scopes, text: str, items: Sequence[Item], sections: Sequence[tuple[int, str | None]]
    ) -> None:
        self.scopes, self.text, self.items, self.sections = scopes, text, items, sections
        self.found: list[Evidence] = [{} for _ in items]
        self.events = self._events()
        self.open: list[_Scope] = []
        self.section: str | None = None
        self.section_holds = True

    def _events(self) -> list[_Event]:
        events = [(start, _SECTION, start, index) for index, (start, _) in enumerate(self.sections)]
        inside = bytearray(len(self.text) + 1)
        for index, (start, end, kind) in enumerate(self.items):
            events.append((start, _ITEM, end, index))
            if kind is not Kind.MEASUREMENT:
                inside[start:end] = b"\1" * (end - start - 1) + b"\2"

        matches = self.scopes.matcher.find(self.text).tolist()
        matches.sort(key=lambda match: (match[0], -match[1]))
        taken = 0
        in_cue = bytearray(len(self.text))
        for start, end, index in matches:
            cue = self.scopes.cues[index]
            if start < taken or (any(inside[start:end]) and not self._may_overlap(cue, inside, start, end)):
                continue
            taken = end
            in_cue[start:end] = b"\1" * (end - start)
            if cue.forward or cue.backward or cue.ends:
                events.append((start, _CUE, end, index))
        for mark in _MARKS.finditer(self.text):
            start = mark.start()
            if mark[0] == "?":  # A cue as well as a mark.
                events.append((start + 1, _COMMA, start + 1, 0))
            elif not (inside[start] or in_cue[start]):
                events.append((start, mark.lastindex or 0, mark.end(), 0))
        events.sort()
        return events

    @staticmethod
    def _may_overlap(cue: Cue, inside: bytearray, start: int, end: int) -> bool:
        """Words inside a mention are part of its name, but a tagger may take in a cue at its end, as in 高血压病|史."""
        if not (cue.forward or cue.backward or cue.ends):
            return True
        return inside[end - 1] != 1 and any(rule.effect not in ("absent", "negative") for rule in cue.backward)

    def run(self) -> list[Evidence]:
        outer: list[list[_Scope]] = []
        for position, (start, event, end, index) in enumerate(self.events):
            if event == _ITEM:
                self._apply(index)
            elif event == _CUE:
                self._cue(position, self.scopes.cues[index])
            elif event == _COMMA:
                if self.open:
                    self.open = [scope for scope in self.open if self._crosses_comma(scope, position)]
            elif event == _OPEN:
                outer.append(self.open[:])
            elif event == _CLOSE:
                self.open = outer.pop() if outer else self.open
            else:
                if event == _SECTION:
                    self.section = self.sections[index][1]
                if event == _SECTION or self.text[start:end] != ";":
                    self.open, self.section_holds = [], True
                else:
                    self.open = [scope for scope in self.open if scope.effect == "family"]
                outer.clear()
        return self.found

    def _apply(self, index: int) -> None:
        start, _, kind = self.items[index]
        if kind is Kind.BODY:
            return
        found = self.found[index]
        if self.section_holds and (implied := _BY_SECTION.get(self.section or "")) and kind in implied[1]:
            found[implied[0]] = self.section or ""
        for scope in self.open:
            if kind in scope.kinds and scope.end <= start < scope.end + _REACH:
                found[scope.effect] = (scope.start, scope.end)

    def _cue(self, position: int, cue: Cue) -> None:
        start, _, end, _ = self.events[position]
        if cue.ends:
            self.open = [scope for scope in self.open if scope.effect not in cue.ends or scope.end == start]
            implied = _BY_SECTION.get(self.section or "")
            if implied and implied[0] == "historical" and "historical" in cue.ends:
                self.section_holds = False
        if cue.backward and not (cue.forward and self._leads_on(position)):
            reached = [self._look_back(position, rule) for rule in cue.backward]
            if any(reached):
                return
        for rule in cue.forward:
            if rule.effect == "family" and not self._is_about_illness(position):
                continue
            if rule.reaches_far or self._touches_item(position):
                # A new denial or doubt replaces the last; a condition or a relative holds over both.
                rivals = ("absent", "uncertain") if rule.effect in ("absent", "uncertain") else ()
                self.open = [
                    scope
                    for scope in self.open
                    if scope.effect not in rivals and (scope.effect, scope.kinds) != (rule.effect, rule.kinds)
                ]
                self.open.append(_Scope(rule.effect, rule.kinds, start, end))

    def _following(self, position: int) -> _Event:
        return self.events[position + 1] if position + 1 < len(self.events) else (len(self.text), _STOP, 0, 0)

    def _touches_item(self, position: int) -> bool:
        return self._following(position)[:2] == (self.events[position][2], _ITEM)

    def _is_about_illness(self, position: int) -> bool:
        """A relative who only brings the patient in, or tells the story, has no findings."""
        start = self.events[position][0]
        return self._following(position)[1] == _ITEM or bool(_IS_ABOUT_ILLNESS.match(self.text, start))

    def _leads_on(self, position: int) -> bool:
        """Whether a word that works both ways is about what follows: 发热无咳嗽, but not 发热：无咳嗽：有."""
        start, _, end, _ = self.events[position]
        if not self.text[end : end + 1].isalpha() and self.text[end : end + 1] not in ('"', "“", ":"):
            return self.text[end : end + 1].isdigit()
        after = self._following(position)[2]
        return not (
            self.text[start - 1 : start] == ":" == self.text[after : after + 1] and self._touches_item(position)
        )

    def _look_back(self, position: int, rule: Rule) -> bool:
        cue_start, _, cue_end, _ = self.events[position]
        tight = rule.effect in ("absent", "negative", "positive", "hypothetical")
        edge, reached, depth = cue_start, False, 0
        # A mention that starts with the cue, as 过敏 may, comes after it among the events, and is not its object.
        for start, event, end, index in reversed(self.events[max(position - _LONGEST_LIST, 0) : position]):
            if event == _CLOSE and end >= edge - 1 and not reached:  # 肺炎(右侧)可能: step over the aside.
                depth += 1
            elif depth:
                depth -= event == _OPEN
                edge = start
            elif event == _ITEM:
                kind = self.items[index].kind
                if not self._is_close(self.text[end:edge], reached, tight):
                    break
                if kind in rule.kinds:
                    self.found[index].setdefault(rule.effect, (cue_start, cue_end))
                    reached = True
                    if not rule.reaches_far:
                        break
                elif (kind is not Kind.BODY and not (
                    rule.effect == "historical" or (rule.effect == "allergy" and reached)
                )) or (not reached and tight):
                    break
                edge = start
            elif event == _OPEN and start + 1 == cue_start:
                edge = start
            elif event != _CUE or not self._is_transparent(start, end, self.scopes.cues[index], rule):
                break
        return reached

    def _is_transparent(self, start: int, end: int, cue: Cue, rule: Rule) -> bool:
        """A filler, or another cue that looks back, as in 青霉素过敏史 and 肝炎病史、结核病史."""
        return bool(self.scopes.fillers.fullmatch(self.text, start, end)) or (
            rule.effect == "historical" and bool(cue.backward) and not cue.forward
        )

    def _is_close(self, gap: str, in_list: bool, tight: bool) -> bool:
        if len(gap) > _LOOSE_GAP:
            return False
        if in_list:
            return not gap.strip('"“”') or bool(self.scopes.joiner.search(gap))
        return bool(self.scopes.fillers.fullmatch(gap)) or not tight

    def _crosses_comma(self, scope: _Scope, position: int) -> bool:
        comma, _, after, _ = self.events[position]
        if scope.effect not in _ENDS_AT_COMMA:
            return scope.effect == "family" or (self.text[scope.start] != "曾" and Kind.DISEASE in scope.kinds)
        so_far = self.text[scope.end : comma] if comma - scope.end < _REACH else "史"
        if not so_far.strip(":"):  # 考虑 肺炎
            return self.text[comma : comma + 1] == " "
        if scope.effect == "uncertain" or "史" in so_far:
            return False
        if scope.effect == "absent" and _ONE_HISTORY.match(self.text, after):  # 否认肝炎，结核等病史
            return True
        if scope.effect == "absent" and (
            "、" in so_far or not _OPENS_CLAUSE.search(self.text, max(scope.start - 2, 0), scope.start)
        ):
            return False
        before = self.events[position - 1]
        return before[1:3] == (_ITEM, comma) and self._is_bare_list(position, scope)

    def _is_bare_list(self, position: int, scope: _Scope) -> bool:
        """Whether the next clause is nothing but mentions, as in 无恶心，呕吐。"""
        edge, seen = self.events[position][2], False
        for start, event, end, index in [
            *self.events[position + 1 : position + _LONGEST_LIST],
            (len(self.text), _STOP, 0, 0),
        ]:
            if event in (_CUE, _OPEN, _CLOSE):
                continue
            if not self.scopes.list_words.fullmatch(self.text, edge, max(start, edge)):
                return False
            if event != _ITEM:
                return seen
            if self.items[index].kind not in scope.kinds or self.text.endswith(self.scopes.statements, 0, end):
                return False
            edge, seen = end, True
        return False
