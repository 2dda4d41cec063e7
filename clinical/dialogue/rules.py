"""Findings with no trained model: statements by the status rules, and questions by the reply that they get."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from ...corpus.dialogue.consultation import (
    DOCTOR,
    DOCTOR_NO,
    DOCTOR_YES,
    NO,
    PATIENT,
    UNKNOWN,
    YES,
    Dialogue,
    Finding,
    merged,
)
from ...corpus.extracted import Kind, Status, Subject
from ...lexicon.spoken import folded_turns
from .mentions import Mentions, Named
from .questions import Answer, Ask, Clause, answer, clauses

_SAYS = {PATIENT: (YES, NO), DOCTOR: (DOCTOR_YES, DOCTOR_NO)}
_FINDINGS = (Kind.SYMPTOM, Kind.DISEASE)
_BETWEEN_ITEMS = re.compile(r"(?:\W|[和与及或者还是有]|等|之类|什么|的|症状|情况)*")
_REPLY_CLAUSES = 12
_MOST_QUESTIONS = 12
"""Of a run of turns, only so many clauses are read as the reply, and only the last so many questions get one."""


@dataclass
class _Part:
    """A clause of a turn, or several that make one list."""

    turn: int
    clauses: list[Clause]
    ask: Ask
    named: list[Named] = field(default_factory=list)

    def is_bare_list(self) -> bool:
        clause, spans = self.clauses[0], [named.mention[:2] for named in self.named]
        edges = [clause.start, *(edge for span in spans for edge in span), clause.start + len(clause.text)]
        gaps = (clause.text[a - clause.start : b - clause.start] for a, b in zip(edges[::2], edges[1::2], strict=True))
        return bool(spans) and self.ask is Ask.NOT and all(map(_BETWEEN_ITEMS.fullmatch, gaps))


def _parts(turn: int, folded: str, named: list[Named], is_doctor: bool) -> list[_Part]:
    parts = [_Part(turn, [clause], clause.ask) for clause in clauses(folded)]
    starts = [part.clauses[0].start for part in parts]
    for own in named if parts else ():
        parts[max(bisect_right(starts, own.mention.start) - 1, 0)].named.append(own)
    if not is_doctor:
        return parts
    # 有没有发烧，咳嗽 and 发烧，咳嗽吗 are each one question.
    joined: list[_Part] = []
    only_lists = False
    for part in parts:
        last, bare = joined[-1] if joined else None, part.is_bare_list()
        runs_on = last and last.named and not re.search("[。!?;\n吗么嘛呢吧]", last.clauses[-1].text)
        if last and runs_on and part.named and (only_lists or (last.ask is Ask.WHETHER and bare)):
            last.clauses += part.clauses
            last.named += part.named
            last.ask = last.ask if part.ask is Ask.NOT else part.ask
            only_lists = only_lists and bare
        else:
            joined.append(part)
            only_lists = bare
    return joined


class Rules:
    def __init__(self, mentions: Mentions) -> None:
        self._mentions = mentions

    def __call__(self, dialogue: Dialogue) -> Dialogue:
        named = _about_the_patient(dialogue, list(self._mentions(dialogue)))
        by_turn = [
            _parts(turn, folded, named[turn], dialogue.turns[turn].speaker == DOCTOR)
            for turn, folded in enumerate(folded_turns(dialogue))
        ]
        runs = [
            (speaker, [part for turn in turns for part in by_turn[turn]])
            for speaker, turns in groupby(range(len(by_turn)), lambda turn: dialogue.turns[turn].speaker)
        ]
        said = (
            [finding]
            for (speaker, parts), (_, reply) in pairwise([*runs, ("", [])])
            for finding in _findings(speaker, parts, reply)
        )
        return dialogue.with_findings(merged(said))


def _about_the_patient(dialogue: Dialogue, named: list[list[Named]]) -> list[list[Named]]:
    """Relatives' findings are left out. But one who is the subject of the first complaint is the patient."""
    spoken = (
        own.mention
        for turn, found in zip(dialogue.turns, named, strict=True)
        if turn.speaker == PATIENT
        for own in found
    )
    first = next(spoken, None)
    patient = {"孩子", "宝宝", "小孩"}
    if first and first.subject_cue and not first.subject_cue.startswith("家"):
        patient.add(first.subject_cue)
    marks = set("".join(patient)) - set("我老子小")
    return [
        [own for own in found if own.mention.subject is Subject.PATIENT or marks & set(own.mention.subject_cue or "")]
        for found in named
    ]


def _findings(speaker: str, parts: Sequence[_Part], reply: Sequence[_Part]) -> Iterator[Finding]:
    """Of one speaker's run of turns. Each is given in order, so that a later one can overturn it."""
    answers = _answers([part for part in parts if part.ask is not Ask.NOT][-_MOST_QUESTIONS:], reply[:_REPLY_CLAUSES])
    repeated = {own.item: part.turn for part in reply[:_REPLY_CLAUSES] if part.ask is Ask.NOT for own in part.named}
    other = DOCTOR if speaker == PATIENT else PATIENT
    for part in parts:
        asked = [
            own
            for own in part.named
            if (part.ask is not Ask.NOT if speaker == DOCTOR else part.clauses[0].wonders_about(own.mention.start))
        ]
        given, turn = answers.get(id(part), (Answer.UNSURE, part.turn))
        either = len(asked) > 1 and re.search("或|还是", "".join(clause.text for clause in part.clauses))
        if given is not Answer.NO and (either or any(own.item in repeated for own in asked)):
            given = Answer.UNSURE  # "有，咳嗽" says nothing of the fever that was asked about too.
        starts = {own.mention.start for own in asked}
        for own in part.named:
            if own.mention.start not in starts:
                yield Finding(*own.item, _stated(speaker, own), (part.turn,))
            elif own.item in repeated:
                stated = next(
                    n for p in reply[:_REPLY_CLAUSES] if p.ask is Ask.NOT for n in p.named if n.item == own.item
                )
                yield Finding(*own.item, _stated(other, stated), (part.turn,))
            elif given is Answer.UNSURE:
                yield Finding(*own.item, UNKNOWN, tuple(sorted({part.turn, turn})))
            else:
                denies = given is Answer.NO or (given is Answer.AGREES and own.mention.status is Status.ABSENT)
                yield Finding(*own.item, _SAYS[other][denies], (part.turn, turn))


def _stated(speaker: str, named: Named) -> str:
    mention, (yes, no) = named.mention, _SAYS[speaker]
    if mention.status is Status.HYPOTHETICAL and speaker == DOCTOR and mention.kind not in _FINDINGS:
        return yes
    return {Status.PRESENT: yes, Status.ABSENT: no}.get(mention.status, UNKNOWN)


def _answers(questions: Sequence[_Part], reply: Sequence[_Part]) -> dict[int, tuple[Answer, int]]:
    """By the `id` of the question: its answer, and the turn that gave it."""

    def to(question: _Part, part: _Part) -> Answer | None:
        fever = any(own.item.name == "发热" for own in question.named)
        return None if part.named else answer(part.clauses[0], question.clauses, fever)

    if not any(question.named for question in questions):
        return {}
    if len(questions) == 1:
        found = [(own, part.turn) for part in reply[:3] if (own := to(questions[0], part)) is not None]
        # 嗯 may be only a sign of listening, as in 嗯，没有.
        firm = [pair for pair in found[:2] if pair[0] is not Answer.AGREES]
        return {id(questions[0]): pair for pair in (firm or found)[:1]}
    short = [part for part in reply if any(to(question, part) is not None for question in questions)]
    open_ones = [q for q in questions if not {n.item for n in q.named} & {n.item for part in reply for n in part.named}]
    pairs: Sequence[tuple[_Part, _Part]] = list(zip(open_ones, short, strict=False))
    if (len(short) == 1 and "都" in short[0].clauses[0].text) or (
        len(short) == 1 and to(questions[-1], short[0]) is Answer.NO and all(q.named for q in questions)
    ):
        pairs = [(question, short[0]) for question in open_ones]
    elif len(short) != len(open_ones):  # Only a reply that fits one question alone is safe.
        fits = [(part, [q for q in open_ones if to(q, part) is not None]) for part in short]
        pairs = [(own[0], part) for part, own in fits if len(own) == 1]
    return {id(q): (own, part.turn) for q, part in pairs if (own := to(q, part)) is not None}
