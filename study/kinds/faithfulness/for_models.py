"""The marks on which a model's ratings are set beside people's."""

from collections.abc import Iterator

from study.core.comparison import Measure
from study.core.kind import ForModels
from study.core.records import Records
from study.kinds.faithfulness.protocol import FaithfulnessProtocol
from study.kinds.faithfulness.ratings import label_title, labels_in, rated_steps


def _measures(records: Records[FaithfulnessProtocol]) -> Iterator[Measure]:
    """These are the ratings as they were given, before any ruling."""
    steps = rated_steps(records)
    for label in labels_in(steps):
        given = [
            (number, marks[label])
            for number, step in enumerate(steps)
            for marks in step.ratings.values()
            if label in marks
        ]
        yield Measure(label_title(label), given)


FOR_MODELS = ForModels(_measures)
