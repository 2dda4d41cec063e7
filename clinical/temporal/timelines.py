"""From a note's qualified mentions to its timeline: times, events, their dates, and the relations that follow."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, repeat
from typing import NamedTuple

from ...corpus.extracted import Extracted, Kind, Mention, Status, Subject
from ...corpus.folding import fold
from ...corpus.relations.pairs import Relation, Span
from ...corpus.timed import Event, Extent, Timeline
from .allen import relation
from .care import STOP, care_events
from .linking import Links, link
from .phrases import ADMISSION, AFTER, BEFORE, DISCHARGE, OPERATION, Phrase, phrases
from .points import NOW
from .resolving import INTERVAL, SET, Base, Placed, Resolver, counted, date_of
from .stamps import DAY, Stamp

RELATED_EVENTS = 10
"""Each event is related to at most this many of the placed events that follow it, so that output stays linear."""
_FIELD = re.compile(r"(入院|出院|手术|记录|书写)(?:日期|时间) ?[:】\]]? ?$")
_HEADS_A_NOTE = re.compile(r"\s{1,9}\S{0,12}(?:记录|查房)")
_IS_A_SUMMARY = re.compile("出院(?:记录|小结|诊断|日期|时间|医嘱|情况)")
_THE_STAY = re.compile("出院(?:情况|时情况|医嘱)|诊[疗治]经过|住院经过|治疗经过")
_OPERATES = re.compile(r"(?<![技艺])术(?![后前中程毕式野顺区口者日当第]|[)”\"]*[后前])")
_HAS_NOT = re.compile(r"(?:未|拒绝|建议|拟|不适合|无法|不宜|择期|为行|为求)[^,。;\n]{0,16}$")
_PAST_SECTIONS = ("主诉", "现病史", "既往史")
_COURSE = (Kind.SYMPTOM, Kind.DISEASE)
_EACH_TIME = re.compile("(?:每次|持续|历时|发作|滴|泵入?)[^,。;\n]{0,4}$")
_ANCHOR_LABELS = {ADMISSION: ADMISSION, DISCHARGE: DISCHARGE, "停药": STOP, "转科": "转科"}


class Dates(NamedTuple):
    """What is known from outside the text."""

    written: Stamp | None = None
    anchors: Mapping[str, Stamp] = {}
    """Of the stay that the note belongs to, by name."""


def is_event(mention: Mention) -> bool:
    return (
        mention.kind is not Kind.BODY
        and mention.subject is Subject.PATIENT
        and mention.status in (Status.PRESENT, Status.UNCERTAIN)
    )


def timeline_of(note: Extracted, dates: Dates) -> tuple[Timeline, Callable[[], dict[str, Stamp]]]:
    """Also gives a way to ask for the note's last date of each anchor, for the patient's other notes."""
    folded = fold(note.text)
    found = list(phrases(folded))
    mentions = _with_care(note, folded, found)
    events = [mention for mention in mentions if is_event(mention)]
    reading = _Reading(note, folded, found, events, dates)
    placed = reading.placed
    numbers = {index: number for number, index in enumerate(placed)}
    occurrences = [
        event if len(placed) == len(found) else event._replace(times=tuple(numbers[index] for index in event.times))
        for mention, links in zip(events, reading.links, strict=True)
        for event in reading.occurrences(mention, links)
    ]
    first_dates = {event.span.start: event.date for event in reversed(occurrences) if event.date}
    dated = tuple(
        tuple.__new__(Mention, (*m[:-1], first_dates[m.start])) if m.start in first_dates else m for m in mentions
    )
    relations = tuple(map(tuple.__new__, repeat(Relation), _relations(occurrences, list(placed.values()))))
    result = Timeline(
        note.id, note.text, dated, note.measurements, note.column, note.origin,
        date_of(reading.now), tuple(own.time for own in placed.values()), tuple(occurrences), relations, len(relations),
    )  # fmt: skip
    return result, reading.last_anchors


def _with_care(note: Extracted, folded: str, found: Sequence[Phrase]) -> list[Mention]:
    taken = bytearray(len(folded))
    for start, end in chain((entity[:2] for entity in note.entities), ((own.start, own.end) for own in found)):
        taken[start:end] = b"\1" * (end - start)
    care = [event for event in care_events(note.text, folded) if taken.find(1, event.start, event.end) < 0]
    return sorted([*note.entities, *care], key=lambda mention: mention.start)


class _Reading:
    def __init__(
        self, note: Extracted, folded: str, found: Sequence[Phrase], events: Sequence[Mention], dates: Dates
    ) -> None:
        self.note, self.folded, self.found = note, folded, found
        self.links = link(folded, found, events)
        self.stated, self.now = dict(dates.anchors), Base.of(dates.written, NOW)
        column = note.column or (note.origin.column if note.origin else None) or ""
        self.is_summary = bool(_IS_A_SUMMARY.search(folded) or _IS_A_SUMMARY.search(column))
        self.history_end = later.start() if self.is_summary and (later := _THE_STAY.search(folded)) else len(folded)
        self.opens_with_history = column in _PAST_SECTIONS or "入院" in column
        self.mentions = {
            name: [(e.start, own.when) for e, own in zip(events, self.links, strict=True) if e.label == label]
            for name, label in _ANCHOR_LABELS.items()
        }
        if any(own.anchor == OPERATION for own in found):
            self._find_operations()
        self.placed: dict[int, Placed] = {}
        self._resolve()
        # An anchor's own date, or the note's, may be written after the times that count from it.
        if self._read_fields() | any(own.anchor in self.mentions for own in found):
            self._resolve()

    def _resolve(self) -> None:
        resolver, numbers = Resolver(self.note.text, self.folded, self.now, self._anchor), []
        for index, phrase in enumerate(self.found):
            if placed := resolver(phrase):
                self.placed[index] = placed
                numbers.append(index)
        self.placed = {index: self.placed[index] for index in numbers}

    def _read_fields(self) -> bool:
        """入院日期：… names an anchor's date, and 记录时间：… or a dated heading the note's own."""
        before, names = (self.now, dict(self.stated)), set()
        for time, _, _, base, date, _ in self.placed.values():
            field = _FIELD.search(self.folded, max(time.start - 8, 0), time.start)
            heads = time.start < 3 and _HEADS_A_NOTE.match(self.folded, time.end)
            if base and date and not time.anchor and (name := field[1] if field else "记录" if heads else None):
                if name in ("记录", "书写"):
                    self.now = base if self.now.axis else self.now
                elif name not in names:
                    self.stated[name] = base.stamp
                names.add(name)
        return before != (self.now, self.stated)

    def _find_operations(self) -> None:
        """A tagger may miss 手术 itself, so they are found by their last character."""
        places = [
            m.start()
            for m in _OPERATES.finditer(self.folded)
            if not _HAS_NOT.search(self.folded, max(m.start() - 20, 0), m.start())
        ]
        marks = [
            Mention(
                at, at + 1, OPERATION, "", None, Kind.PROCEDURE, Status.PRESENT, Subject.PATIENT, False, *[None] * 7
            )
            for at in places
        ]
        self.mentions[OPERATION] = [
            (at, own.when) for at, own in zip(places, link(self.folded, self.found, marks), strict=True)
        ]

    def _date(self, when: Sequence[int], anchor: str) -> Base | None:
        placed = self.placed.get(when[-1]) if when else None
        return placed.base if placed and placed.phrase.anchor != anchor else None

    def _anchor(self, name: str, phrase: Phrase) -> Base:
        if name == NOW:
            return self._present(phrase.start)
        known, counts_back = self.mentions.get(name, []), phrase.direction == BEFORE
        split = bisect_left(known, (phrase.start,))
        if name == ADMISSION and counts_back:
            chosen = known[split:][-1:]  # The history leads up to this admission, which it names last.
        else:
            chosen = known[split : split + 1] if counts_back else known[max(split - 1, 0) : split]
        base = self._date(chosen[0][1], name) if chosen else None
        is_latest = not known or (chosen == known[-1:] and not (base and base.axis))
        if name in self.stated and ((is_latest and not base) or name == ADMISSION):
            return Base(self.stated[name])
        if base and not (name == ADMISSION and base.axis):
            return base
        if name == ADMISSION and counts_back and not self.is_summary:
            return self.now  # Only an admission note counts back from the admission.
        return Base.of(None, f"{name}{chosen[0][0] if chosen and len(known) > 1 else ''}")

    def _present(self, position: int) -> Base:
        """A discharge summary repeats the history as it was told on admission, so its 3天前 counts from then."""
        if not self.is_summary and not (self.opens_with_history and ADMISSION in self.stated):
            return self.now
        if position > self.history_end or (self.note.column and not self.opens_with_history):
            return self.now
        return Base.of(self.stated.get(ADMISSION), ADMISSION)

    def last_anchors(self) -> dict[str, Stamp]:
        if OPERATION not in self.mentions:
            self._find_operations()
        dated = {name: self._date(own[-1][1], "") for name, own in self.mentions.items() if own}
        return {name: base.stamp for name, base in dated.items() if base and not base.axis} | self.stated

    def occurrences(self, mention: Mention, links: Links) -> Iterator[Event]:
        span, others = Span(*mention[:3]), tuple(index for index in links.others if index in self.placed)
        lengths = [self.placed[index] for index in others if self.placed[index].time.kind == INTERVAL]
        when = [index for index in links.when if index in self.placed]
        if mention.kind is Kind.CARE and not when and mention.label in self.stated and self._is_last(mention):
            stamp = self.stated[mention.label]
            yield Event(span, stamp.iso, None, others, Extent("", stamp.bounds, stamp.bounds))
            return
        choices: Sequence[int | None] = when
        for index in choices or [None]:
            own = None if index is None else self.placed[index]
            times = others if index is None else (index, *others)
            if lengths and (lasting := self._lasting(mention, lengths[0].phrase, own)):
                yield Event(span, lasting[0], lasting[1], times, lasting[2])
            elif own:
                yield Event(span, own.date, own.until, times, own.extent)
            elif links.is_present and not lengths and not self.is_summary and mention.section != "既往史":
                today = Stamp.of(self.now.stamp.start, min(self.now.stamp.precision, DAY))
                yield Event(
                    span,
                    date_of(Base(today, self.now.axis)),
                    None,
                    times,
                    Extent(self.now.axis, today.bounds, today.bounds),
                )
            else:
                yield Event(span, None, None, times, None)

    def _is_last(self, mention: Mention) -> bool:
        return self.mentions[mention.label][-1][0] == mention.start

    def _lasting(
        self, mention: Mention, phrase: Phrase, time: Placed | None
    ) -> tuple[str | None, str | None, Extent] | None:
        """A complaint lasts up to when it is told, and a treatment from when it is begun."""
        length = phrase.amount
        if not length or (length.days < 1 and _EACH_TIME.search(self.folded, max(phrase.start - 8, 0), phrase.start)):
            return None
        is_complaint = mention.kind in _COURSE and (
            not time or not _EACH_TIME.search(self.folded, max(phrase.start - 8, 0), phrase.start)
        )
        base = time.base if time else self._told(mention) if is_complaint else None
        if not base:
            return None
        try:
            far, bounds = counted(base, length, BEFORE if is_complaint else AFTER)
        except (ValueError, OverflowError):
            return None
        near = (
            time.extent.start
            if time and time.extent
            else Stamp.of(base.stamp.start, min(base.stamp.precision, DAY)).bounds
        )
        if is_complaint:
            return date_of(far), date_of(base), Extent(base.axis, bounds, near)
        return date_of(base), date_of(far), Extent(base.axis, near, bounds)

    def _told(self, mention: Mention) -> Base:
        """In 因咳嗽3天于5月6日入院, the three days end with that admission."""
        known = self.mentions[ADMISSION]
        for position, when in known[bisect_left(known, (mention.start,)) :][:1]:
            base = self._date(when, "")
            if base and position - mention.end < 80 and "。" not in self.folded[mention.end : position]:
                return base
        return self._present(mention.start)


def _relations(events: Sequence[Event], placed: Sequence[Placed]) -> list[tuple[Span, Span, str]]:
    spans = [Span(own.time.start, own.time.end, own.time.kind) for own in placed]
    to_times: dict[tuple[Span, Span, str], None] = {}
    comparable: list[tuple[Span, Extent, bool]] = []
    for span, _, _, times, extent in events:
        sets = [spans[index] for index in times if spans[index].label == SET]
        for index in times:
            own, time = placed[index].extent, spans[index]
            if own and own == extent and time.label == INTERVAL:
                to_times[time, span, "fully_contains" if sets else "contains"] = None
            elif own and extent and own != extent:  # It has a length too.
                to_times[time, span, "starts" if own.start == extent.start else "finishes"] = None
            else:
                to_times[span, time, "equal"] = None
            if sets and time.label == INTERVAL:
                to_times |= dict.fromkeys((time, other, "fully_contains") for other in sets)
        if extent and not (comparable and comparable[-1][0] == span):
            comparable.append((span, extent, bool(sets)))
    found = list(to_times)
    for number, (span, extent, repeats) in enumerate(comparable, 1):
        last = decided = None
        for other, its_extent, it_repeats in comparable[number : number + RELATED_EVENTS]:
            if its_extent is not last or it_repeats:  # Runs of events share an extent.
                last, decided = None if it_repeats else its_extent, relation(extent, its_extent, (repeats, it_repeats))
            if decided:
                found.append((other, span, decided[0]) if decided[1] else (span, other, decided[0]))
    return found
