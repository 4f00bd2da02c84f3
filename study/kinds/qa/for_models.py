"""The measures on which a model's answers are set beside people's."""

from collections.abc import Iterator
from operator import eq

from study.core.comparison import Measure
from study.core.kind import ForModels
from study.core.records import Records
from study.kinds.qa.answers import read_answers
from study.kinds.qa.protocol import QaProtocol
from study.kinds.qa.tasks import CANNOT_TELL


def _measures(records: Records[QaProtocol]) -> Iterator[Measure]:
    """An item is one question, asked of one summary."""
    answers = [
        ((answer.response.item.document, answer.response.item.role, answer.question), answer)
        for answer in read_answers(records)
    ]
    yield Measure("Same words", [(item, answer.key) for item, answer in answers], eq)
    yield Measure("Could tell", [(item, answer.given != CANNOT_TELL) for item, answer in answers])
    scored = [(item, answer.score) for item, answer in answers if answer.score is not None]
    yield Measure("Same grade, of those graded so far", scored)


FOR_MODELS = ForModels(_measures)
