"""The Scrapy spider, which works through each source's journal, and the settings that make Scrapy safe."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from scrapy import Spider
from scrapy.crawler import AsyncCrawlerRunner

from .fetching import AGENT, TRIES, Fetcher, Manners
from .journal import DONE, WAITING, Journal
from .sites import mismatch
from .tasks import Busy, CrawlError, Gap, Harvest, Refused, Skipped, Stopped, Task, shown

PATIENCE = 25
"""Pages on which a selector may fail before the profile is called wrong."""
_MOST_IN_A_ROW = {Gap.FAILED: 3, Gap.OFF_SITE: 10}

SETTINGS: dict[str, Any] = {
    "TWISTED_REACTOR_ENABLED": False,  # Plain asyncio: it can run twice, and trusts the system's certificates.
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DOWNLOAD_TIMEOUT": 90,
    "DOWNLOAD_WARNSIZE": 0,
    "DOWNLOAD_HANDLERS": dict.fromkeys(("data", "file", "ftp", "ftps", "s3")),
    "DEFAULT_REQUEST_HEADERS": {"Accept": "*/*", "Accept-Language": "zh-CN,zh;q=0.9"},
    "CONCURRENT_REQUESTS": 1,
    # No listeners, and nothing kept between requests.
    "EXTENSIONS_BASE": {},
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
    "COOKIES_ENABLED": False,
    "HTTPCACHE_ENABLED": False,
    # `Fetcher` does these. Scrapy's own ignore Crawl-delay and Retry-After, and leave the site.
    "ROBOTSTXT_OBEY": False,
    "RETRY_ENABLED": False,
    "REDIRECT_ENABLED": False,
    "METAREFRESH_ENABLED": False,
    "LOG_ENABLED": False,
    "LOG_INSTALL_ROOT_HANDLER": False,
}


@dataclass
class Job:
    journals: Sequence[Journal]
    manners: Manners
    max_pages: int
    progress: Callable[[int, int | None], None]
    fetched: int = 0
    finished: bool = False
    error: Exception | None = None


class LexiconSpider(Spider):
    name = AGENT
    job: Job

    async def start(self) -> AsyncIterator[Any]:
        """The journal is the scheduler, so nothing is yielded. Scrapy would only log an error, so it is kept."""
        try:
            for journal in self.job.journals:
                await self._work_through(journal)
            self.job.finished = True
        except Exception as error:
            self.job.error = error
        return
        yield

    async def _work_through(self, journal: Journal) -> None:
        job, name = self.job, journal.source.name
        assert self.crawler.engine
        fetcher = Fetcher(self.crawler.engine.download_async, journal, job.manners)
        last, streak = None, 0
        while task := journal.next():
            if job.fetched >= job.max_pages:
                raise Stopped(f"{name}: stopped at --max-pages, with {journal.states()[WAITING]:,} addresses waiting.")
            try:
                harvest = await _visit(fetcher, task, name)
            except CrawlError:
                journal.postpone(task)
                raise
            journal.record(task, harvest)
            job.fetched += 1
            job.progress(job.fetched, None)
            _check_selectors(journal, PATIENCE)
            last, streak = harvest.gap, streak + 1 if harvest.gap == last else 1
            if last and streak == _MOST_IN_A_ROW.get(last):
                raise Stopped(f"{name}: {streak} pages in a row {last}. The site is down, or is refusing the crawler.")
        _check_selectors(journal, 1)
        _check_gaps(journal)


async def _visit(fetcher: Fetcher, task: Task, name: str) -> Harvest:
    try:
        return await fetcher.harvest(task)
    except Busy as busy:
        if task.essential or busy.seconds or busy.too_fast:
            raise Stopped(f"{name}: gave up on {shown(task.url)} after {TRIES} tries: {busy}.") from None
        return Harvest(gap=Gap.FAILED)
    except Skipped as skipped:
        if task.essential:
            kind = Refused if skipped.gap == Gap.DISALLOWED else Stopped
            raise kind(f"{name}: {shown(task.url)} is {skipped.gap}.") from None
        return Harvest(gap=skipped.gap)


def _check_selectors(journal: Journal, least: int) -> None:
    if idle := journal.idle_selectors(least):
        journal.forget()  # The next run must look at the site again.
        raise mismatch(journal.source.name, idle, "the pages fetched")


def gaps_in(journal: Journal) -> str:
    states = journal.states()
    return ", ".join(f"{states[gap]:,} {gap}" for gap in Gap if states[gap])


def _check_gaps(journal: Journal) -> None:
    states, name = journal.states(), journal.source.name
    if journal.first_date() is None:
        gaps, idle = gaps_in(journal), journal.idle_selectors(1, required=False)
        cut = journal.too_deep()
        journal.forget()
        if cut:
            raise CrawlError(f"{name}: no page within the limit on depth gave a term. Raise --depth.")
        if idle and not gaps:
            raise mismatch(name, idle, "the pages fetched")
        kind = Refused if states[Gap.DISALLOWED] else CrawlError
        raise kind(f"{name}: no page gave a term. Pages skipped: {gaps or 'none'}.")
    if states[Gap.FAILED] or 2 * states[DONE] < states.total():
        raise Stopped(f"{name}: too much is missing. Pages read: {states[DONE]:,}. Skipped: {gaps_in(journal)}.")


def run(job: Job) -> None:
    from bingli import __version__

    contact = quote(job.manners.contact, safe="@:/+ ") or "a medical term collector; no contact given"
    settings = SETTINGS | {"USER_AGENT": f"{AGENT}/{__version__} ({contact})"}

    async def crawl() -> None:
        await AsyncCrawlerRunner(settings).crawl(LexiconSpider, job=job)

    chatter = logging.getLogger("scrapy")
    level = chatter.level
    chatter.setLevel(logging.CRITICAL)
    try:
        asyncio.run(crawl())
    finally:
        chatter.setLevel(level)
    if not job.finished:
        raise job.error or CrawlError("The crawl was interrupted. The same command goes on from here.")
