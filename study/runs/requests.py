"""Says how many requests some work will make to an endpoint, before it makes the first."""

import logging
from collections.abc import Iterable

from engine.corpus.document import Document
from engine.modules.backends.endpoint import requests_at_once
from engine.modules.module_set import ModuleSet
from engine.search.settings import SearchSettings
from engine.summarizers.catalog import SummarizerSettings
from engine.wording import counted

STEPS_PER_PROGRAM = 5  # A program's size is not known until it is written.
STORED = "A stored step needs none."

# With no handler set, Python prints a warning to stderr, in a terminal and a notebook alike.
logger = logging.getLogger(__name__)


def announce(bound: str, count: int, url: str, why: str = "") -> None:
    """`bound` is a word such as `at most`."""
    if count:
        requests = f"{bound} {counted(count, 'request')}".strip()
        logger.warning(
            f"This makes {requests} to {url}, up to {requests_at_once()} at a time. {why}".strip()
        )


def announce_steps(modules: ModuleSet, bound: str, steps: int, why: str = STORED) -> None:
    for url, each in modules.requests_per_step.items():
        announce(bound, steps * each, url, why)


def announce_search(
    modules: ModuleSet, documents: Iterable[Document], settings: SearchSettings
) -> None:
    sentences = sum(len(document.reference) for document in documents)
    announce_steps(modules, "at most", sentences * settings.max_height * settings.queue_size)


def announce_programs(modules: ModuleSet, programs: int, why: str = STORED) -> None:
    guess = f"That is a guess of {STEPS_PER_PROGRAM} steps a program."
    announce_steps(modules, "about", programs * STEPS_PER_PROGRAM, f"{guess} {why}")


def announce_summaries(
    settings: SummarizerSettings, modules: ModuleSet | None, documents: int
) -> None:
    if settings.endpoint and modules:
        why = "A reply that is no program takes one more."
        announce("at most", documents, settings.endpoint, why)
    elif settings.endpoint:
        announce("", documents, settings.endpoint)
    if modules:
        announce_programs(modules, documents * settings.draft_count)
