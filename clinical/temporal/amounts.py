"""Lengths of time (10余年, 半月, 1小时30分钟) and frequencies (每日两次, q8h), read at a place in folded text."""

import re
from typing import NamedTuple

from ..numerals import number
from .stamps import DAY, DAYS, HOUR, MINUTE, MONTH, SECOND, WEEK, YEAR

NUMERAL = "[零〇○一二两三四五六七八九十百廿卅]"
NUMBER = rf"(?:\d{{1,4}}(?:\.\d\d?)?|{NUMERAL}{{1,5}})"
WEEKDAYS = {**dict(zip("一二三四五六日", range(1, 8), strict=True)), "天": 7}
UNITS = {
    "年": YEAR, "载": YEAR, "月": MONTH, "周": WEEK, "星期": WEEK, "礼拜": WEEK, "w": WEEK,
    "天": DAY, "日": DAY, "d": DAY, "晚": DAY, "晨": DAY, "夜": DAY,
    "小时": HOUR, "钟头": HOUR, "时": HOUR, "h": HOUR, "分钟": MINUTE, "分": MINUTE, "min": MINUTE,
    "秒钟": SECOND, "秒": SECOND,
}  # fmt: skip
_UNIT = (
    r"年(?![级龄轻代])|载(?!体)|月(?![经龄])|周(?![期岁边径围龄])|星期|礼拜|天(?![冬门麻然])|日(?![常龄])|小时|钟头|分钟|秒钟?"
    r"|分(?=[\d一二三四五六七八九十]{1,3}秒)"
    r"|(?:h|min)(?![a-z\d])|[dw](?=[前后,。;]|$)"
)
_AMOUNT = re.compile(
    rf"(?:(?P<low>{NUMBER}) ?(?:[-~—至到、] ?(?P<high>{NUMBER}) ?)?(?P<over>[+余多几来数])? ?"
    rf"|(?P<half>半)|(?P<some>好?几十?|数十?|多))"
    rf"[个整]?(?P<more>[半多])? ?个?(?P<unit>{_UNIT})"
    rf"(?P<after>半(?![月年天个小])|有?余|多(?![发次处见个为呈])|\+(?![\d\w])|左右|许)?"
)
_FURTHER = re.compile(rf"(?P<and>[又零])? ?(?P<count>{NUMBER}|半) ?个?(?P<unit>{_UNIT}|[时分])(?P<after>余|左右)?")
_TWO_GUESSES = re.compile("(?:一两|两三|二三|三四|三五|四五|五六|六七|七八|八九)十?")
_TIMES = rf"(?P<times>{NUMBER})(?:[-~至]{NUMBER})?余?[次回]"
_EVERY = re.compile(
    rf"(?:每隔?|隔(?=[日天周月一\d]))(?P<count>{NUMBER}|半)?(?:[-~至]{NUMBER})?个?(?P<unit>{_UNIT}|[晚晨夜])"
    rf"(?:(?<=[周期拜])(?P<weekday>[一二三四五六日天])(?![次到至])|(?<=月)(?P<day>[0-3]?\d)[日号])?"
    rf"(?:[^\W\d一二两三四五六七八九十]{{0,5}}? ?{_TIMES})?"
)
_PER = re.compile(
    rf"(?:{_TIMES}|(?<![\w.])(?P<bare>[1-4])(?=/[日晚周])) ?[/每](?P<count>\d\d?)?"
    rf"(?P<unit>[日天周月年晚夜]|小时|[dwh](?![a-z]))"
)
_WITHIN = re.compile(
    rf"(?P<count>{NUMBER})(?:[-~至]{NUMBER})?个?(?P<unit>[日天周月]|小时)(?:排便|大便|解便|服用?|口服)?{_TIMES}(?![/每])"
)
_LATIN = re.compile(
    r"(?:q(?P<count>\d\d?)(?P<unit>[hdw])|(?P<code>qod|[btq]\.?i\.?d|[bt]iw|q[dnwh]))(?![a-ce-z]|d(?!\d))"
)
_CODES = {"qod": (2, DAY, 1), "biw": (1, WEEK, 2), "tiw": (1, WEEK, 3), "qw": (1, WEEK, 1), "qh": (1, HOUR, 1)}
_DAILY = {"bid": 2, "tid": 3, "qid": 4}
_MOST_DAYS = 130 * 366


class Amount(NamedTuple):
    end: int
    parts: tuple[tuple[float, int], ...]
    """(count, unit), the largest unit first. The count of 数天 is 0."""
    approximate: bool = False
    spare: float = 0.0
    """By how many days it may be longer, as 10余年 may by nine years."""

    @property
    def days(self) -> float:
        return sum(count * DAYS[unit] for count, unit in self.parts)

    @property
    def is_vague(self) -> bool:
        return self.approximate and not self.days

    @property
    def precision(self) -> int:
        """Of a date that is this far from another."""
        count, unit = self.parts[-1]
        finer = unit + (count % 1 != 0 and unit < SECOND)
        return DAY if WEEK in (unit, finer) else finer

    @property
    def iso(self) -> str:
        written = [f"{'X' if self.is_vague else f'{count:g}'}{'YMWDHMS'[unit]}" for count, unit in self.parts]
        long = sum(unit <= DAY for _, unit in self.parts)
        return f"P{''.join(written[:long])}{'T' * (long < len(written))}{''.join(written[long:])}"


class Recurrence(NamedTuple):
    end: int
    value: str
    frequency: int | None
    approximate: bool


def amount(text: str, start: int) -> Amount | None:
    if not (match := _AMOUNT.match(text, start)):
        return None
    unit, low, high = UNITS[match["unit"]], match["low"], match["high"]
    if match["some"] == "多" and unit > DAY:
        return None
    if low and _TWO_GUESSES.fullmatch(low):
        low, high = low[0] + low[2:], low[1:]
    count = (number(low) if low else 0.5 * bool(match["half"])) + 0.5 * ("半" in (match["more"], match["after"]))
    over = match["over"] or match["more"] == "多" or match["after"] in ("余", "有余", "多", "+")
    spare = number(high) - count if high else 10.0 if match["some"] else 0.0
    if spare < 0 or count * DAYS[unit] > _MOST_DAYS:
        return None
    if over:
        spare += 10 if count % 10 == 0 and match["over"] else min(count, 1)
    parts, end, approximate = {unit: count}, match.end(), bool(spare or match["after"] in ("左右", "许"))
    while not approximate and (more := _FURTHER.match(text, end)):
        own, previous = UNITS[more["unit"]], max(parts)
        is_clipped = more["unit"] in ("时", "分") and previous < DAY
        if own in parts or is_clipped or not (own > previous or more["and"]):
            break
        parts[own] = 0.5 if more["count"] == "半" else number(more["count"])
        end, approximate = more.end(), bool(more["after"])
    found = Amount(end, tuple((parts[own], own) for own in sorted(parts)), approximate, spare * DAYS[unit])
    return found if found.days <= _MOST_DAYS else None


def recurrence(text: str, start: int) -> Recurrence | None:
    if latin := _LATIN.match(text, start):
        code = (latin["code"] or "").replace(".", "")
        count, unit, times = _CODES.get(code, (1, DAY, _DAILY.get(code, 1)))
        period = (float(latin["count"]), UNITS[latin["unit"]]) if latin["unit"] else (count, unit)
        return Recurrence(latin.end(), Amount(0, (period,)).iso, times, False)
    if not (match := _EVERY.match(text, start) or _PER.match(text, start) or _WITHIN.match(text, start)):
        return None
    found, unit = match.groupdict(), UNITS[match["unit"]]
    if unit >= MINUTE and not found["count"]:  # 每分钟80次 is a rate.
        return None
    length = 0.5 if found["count"] == "半" else number(found["count"] or "1")
    if "隔" in match[0] and length == 1 and unit <= DAY:  # 隔日 is every second day.
        length = 2
    value = f"XXXX-WXX-{WEEKDAYS[found['weekday']]}" if found.get("weekday") else Amount(0, ((length, unit),)).iso
    if found.get("day"):
        value = f"XXXX-XX-{found['day']:0>2}"
    written = found["times"] or found.get("bare")
    return Recurrence(
        match.end(), value, int(number(written)) if written else None, bool(re.search("[-~至余]", match[0]))
    )
