"""Dates that keep the precision they were written with."""

import re
from calendar import monthrange
from datetime import datetime, timedelta
from typing import NamedTuple

YEAR, MONTH, WEEK, DAY, HOUR, MINUTE, SECOND = range(7)
DAYS = (365.25, 30.4375, 7.0, 1.0, 1 / 24, 1 / 1440, 1 / 86400)
"""The length of each unit."""
_ISO_LENGTHS = (4, 7, 0, 10, 13, 16, 19)
_CELL = re.compile(
    r"(\d{4}) ?(?:[-/.年 ] ?(\d\d?) ?(?:[-/.月 ] ?(?:(\d\d?)[日号]?)?)?|(\d\d)(\d\d))(?:[ ,]?\(?(?:星期|周).\)?)?"
    r"(?:[ t,]*(上午|下午)? ?(\d\d?)[:时点]?(\d\d)分?(?::?(\d\d)(?:\.\d+)?秒?)? ?(am|pm)? ?(?:z|[+-]\d\d:?\d\d)?)?"
)


class Stamp(NamedTuple):
    start: datetime
    precision: int

    @classmethod
    def of(cls, moment: datetime, precision: int) -> "Stamp":
        """The year, month, week or other unit that holds the moment."""
        if precision == WEEK:
            return cls(datetime.fromordinal(moment.toordinal() - moment.weekday()), WEEK)
        kept = precision + (precision < WEEK)
        return cls(datetime(*moment.timetuple()[:kept], *(1, 1)[kept - 1 :]), precision)  # type: ignore[arg-type]

    @property
    def iso(self) -> str:
        if self.precision == WEEK:
            return "{}-W{:02}".format(*self.start.isocalendar())
        return self.start.isoformat()[: _ISO_LENGTHS[self.precision]]

    @property
    def bounds(self) -> tuple[float, float]:
        first = days(self.start)
        return first, first + 1 if self.precision == DAY else days(shifted(self.start, 1, self.precision))


def days(moment: datetime) -> float:
    return moment.toordinal() + (3600 * moment.hour + 60 * moment.minute + moment.second) / 86400


def shifted(moment: datetime, count: float, unit: int) -> datetime:
    """A month on from 31 January is the last day of February. Half a month is 15 days."""
    if unit > MONTH:
        return moment + timedelta(seconds=round(count * DAYS[unit] * 86400))
    months = count * 12 if unit == YEAR else count
    year, month = divmod(moment.year * 12 + moment.month - 1 + int(months), 12)
    moved = moment.replace(year, month + 1, min(moment.day, monthrange(year, month + 1)[1]))
    return moved + timedelta(round((months - int(months)) * 30))


def from_cell(folded: str) -> Stamp | None:
    """A date as a table's cell holds it, with the year first. Midnight is how tables write a whole day."""
    if not (match := _CELL.fullmatch(folded.strip())):
        return None
    year, month, day, packed_month, packed_day, half, hour, minute, second, latin_half = match.groups()
    day, hours = day or packed_day, int(hour or 0)
    if half or latin_half:
        hours = hours % 12 + 12 * (half == "下午" or latin_half == "pm")
    try:
        moment = datetime(
            int(year), int(month or packed_month), int(day or 1), hours, int(minute or 0), int(second or 0)
        )
    except ValueError:
        return None
    if not 1900 <= moment.year < 2200:
        return None
    return Stamp.of(moment, MINUTE if moment.hour or moment.minute else DAY if day else MONTH)
