import pytest
from hypothesis import given
from hypothesis import strategies as st
from rouge_score.rouge_scorer import RougeScorer

from engine import score_summary
from engine.metrics.rouge import METRICS
from engine.metrics.tables import Table

WORDS = ["the", "cats", "cat", "running", "runs", "U.S.", "3.5", "it's", "Müller", "東京", "-"]
SUMMARIES = st.lists(st.lists(st.sampled_from(WORDS), max_size=8).map(" ".join), max_size=3)


@given(SUMMARIES, SUMMARIES)
def test_scores_equal_those_of_rouge_score(summary, reference):
    theirs = RougeScorer(METRICS, use_stemmer=True).score("\n".join(reference), "\n".join(summary))
    expected = {metric: 100 * score.fmeasure for metric, score in theirs.items()}
    assert score_summary(summary, reference) == pytest.approx(expected)


def test_swapped_sentences_halve_rouge_l_and_not_rouge_lsum():
    scores = score_summary(["a b.", "c d."], ["c d.", "a b."])
    assert (scores["rougeL"], scores["rougeLsum"]) == (50, 100)


def test_latex_keeps_text_as_text():
    latex = Table(["Run", "p"], [[r"a_b & \c 5%", "<0.001"]]).latex()
    assert r"a\_b \& \textbackslash{}c 5\% & \textless{}0.001 \\" in latex
