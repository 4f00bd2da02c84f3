import gzip
import json
from itertools import combinations

import pytest
from nltk.metrics import AnnotationTask, binary_distance, interval_distance

from study.core.agreement import agreement, pair_agreements


def read_ratings(path):
    """Return numbers by item and rater, without the ratings that are NULL."""
    numbers = {"yes": 1, "no": 0} | {point: point for point in range(5)}
    with gzip.open(path, "rt", encoding="utf-8") as file:
        return {
            (row["item"], row["aspect"]): {
                rater: numbers[label] for rater, label in row["ratings"].items() if label in numbers
            }
            for row in map(json.loads, file)
        }


def nltk_task(ratings, raters, distance=binary_distance):
    data = [
        (rater, item, by_rater[rater])
        for item, by_rater in ratings.items()
        for rater in raters
        if rater in by_rater
    ]
    return AnnotationTask(data, distance)


@pytest.mark.parametrize(
    ("name", "level", "distance"),
    [
        ("ratings_blanc", "interval", interval_distance),
        ("ratings_xsum_factuality", "nominal", binary_distance),
    ],
)
def test_agreement_on_published_ratings_is_nltks(shared_data, name, level, distance):
    ratings = read_ratings(shared_data / f"{name}.jsonl.gz")
    found = agreement(ratings, level)
    raters = {rater for by_rater in ratings.values() for rater in by_rater}
    assert found.alpha == pytest.approx(nltk_task(ratings, raters, distance).alpha())
    matches = [a == b for given in ratings.values() for a, b in combinations(given.values(), 2)]
    assert found.raw == pytest.approx(sum(matches) / len(matches))
    overlapping = [pair for pair in pair_agreements(ratings) if pair.items]
    assert len(overlapping) >= 3
    for pair in overlapping:
        shared = {
            item: given for item, given in ratings.items() if given.keys() >= set(pair.raters)
        }
        task = nltk_task(shared, pair.raters)
        assert pair.items == len(shared)
        assert pair.kappa == pytest.approx(task.kappa_pairwise(*pair.raters), abs=1e-9)


def test_one_rater_with_one_label_is_defined_if_the_other_varies():
    found = agreement({1: {"a": 0, "b": 0}, 2: {"a": 0, "b": 1}, 3: {"c": 1}})
    assert [(pair.raw, pair.kappa) for pair in found.pairs] == [
        (0.5, 0),
        *[("no overlap", "no overlap")] * 2,
    ]
