import itertools
import random

import pytest
from sqlalchemy import delete

from db.repositories import filtering, verdicts
from db.repositories.filtering import Range, Selection
from db.tables.runs import OutputRow, RunRow
from engine import Document, Leaf, Program, Step, SumprogError
from study.runs import exploring
from study.runs.exploring import annotate, histograms, inspect, list_page, tallies
from tests.helpers import AWKWARD
from tests.study.runs.made_up import add_run


def keys(workspace, run="run", **selection):
    return [row.key for row in list_page(workspace, run, Selection(**selection)).rows]


@pytest.mark.parametrize("counted_up_to", [3, 1000])
def test_filters_and_orders_agree_with_reading_the_whole_run(workspace, monkeypatch, counted_up_to):
    monkeypatch.setattr(filtering, "COUNTED_UP_TO", counted_up_to)
    monkeypatch.setattr(exploring, "PAGE_SIZE", 12)
    chance, made = random.Random(1), {}
    for n in range(30):
        sentence = f"The {chance.choice(['cat', 'cat', 'dog'])} sat."
        reference = ("a b c d e f",) if n % 5 else ()
        step = Step(
            chance.choice(["x", "x", "y"]), (Leaf(0),), "a b c d e f"[: chance.randint(1, 11)]
        )
        made[Document(f"d{n}", (sentence,), reference)] = Program((step,))
    add_run(workspace, "other", made)
    add_run(workspace, "run", made)
    scores = {
        document: inspect(workspace, "run", document.id).output.scores.get("rouge1")
        for document in made
    }
    choices = ["", "the", "dog"], ["", "y"], [None, 60], [None, "rouge1"], [False, True]
    for text, module, low, order, descending in itertools.product(*choices):
        wanted = [
            document
            for document, program in made.items()
            if text in document.sentences[0].lower()
            and module in program.trees[0].module
            and (low is None or low <= (scores[document] or 0) < 100)
        ]
        if order:
            wanted.sort(key=lambda document: scores[document] or 0)
        if descending:
            wanted.reverse()
        if order:
            wanted.sort(key=lambda document: scores[document] is None)
        tags, ranges = (
            (f"module:{module}",) * bool(module),
            (Range("rouge1", low, 100),) * bool(low),
        )
        selection = Selection(text, tags, ranges, order, descending)
        pages = [list_page(workspace, "run", selection)]
        while pages[-1].has_more:
            pages.append(list_page(workspace, "run", selection, len(pages) + 1))
        assert [row.key for page in pages for row in page.rows] == [
            document.id for document in wanted
        ]
        for number, page in enumerate(pages, 1):
            for row in page.rows[:1] + page.rows[-1:]:
                assert exploring.page_of(workspace, "run", selection, row.key) == number
        assert all(p.count == len(wanted) if p.exact else p.count < len(wanted) for p in pages)
    dogs = [document.id for document in made if "dog" in document.sentences[0]]
    assert exploring.selected_documents(workspace, "run", Selection("dog")) == dogs


def test_text_is_found_by_whole_words_and_has_no_syntax_but_quotes(workspace):
    first = Document("story-007", ("Engineers did not find cracks.", AWKWARD), ("A reference.",))
    add_run(
        workspace, "run", {first: ["Gist."], Document("b", ("Cracks find engineers.",)): ["No."]}
    )
    for text in ["story-007", "NOT", "reference gist", "“find crack”", "MÜLLER", "東京", AWKWARD]:
        assert keys(workspace, text=text) == ["story-007"], text
    for text in ["crack find", '" * ( %', "\x00"]:
        assert keys(workspace, text=text) == ["story-007", "b"], text
    for text in ["gist OR no", "eng*", "words:gist", "'; DROP TABLE outputs; --"]:
        assert keys(workspace, text=text) == [], text


def test_a_deleted_run_leaves_nothing_for_the_next_to_inherit(workspace):
    document = Document("a", ("Text.",))
    run_id = add_run(workspace, "run", {document: ["Gone."]})
    annotate(workspace, "run", "a", bookmarked=True)
    with workspace.database.write() as session:
        session.execute(delete(OutputRow).filter_by(run_id=run_id))
        session.execute(delete(RunRow).filter_by(id=run_id))
    add_run(workspace, "run", {document: ["New."]})
    assert (keys(workspace, text="gone"), keys(workspace, text="new")) == ([], ["a"])
    assert tallies(workspace, "run") == {"every": (1, 1)}


def test_bookmarks_and_notes_change_apart_and_can_be_filtered(workspace):
    add_run(workspace, "run", {Document(key, ("Text.",)): ["Gist."] for key in "ab"})
    for _ in range(2):
        annotate(workspace, "run", "b", bookmarked=True)
    annotate(workspace, "run", "b", note=AWKWARD)
    assert inspect(workspace, "run", "b").annotation == (True, AWKWARD)
    assert keys(workspace, tags=("flag:bookmarked", "flag:noted")) == ["b"]
    with pytest.raises(SumprogError, match="2,000 characters"):
        annotate(workspace, "run", "b", note="x" * 2001)
    annotate(workspace, "run", "b", bookmarked=False)
    assert tallies(workspace, "run") == {"every": (2, 2), "flag:noted": (1, 1)}


def test_a_reconstruction_is_measured_against_the_summary_that_it_explains(workspace):
    document = Document("a", ("Cats purr.", "Dogs bark."), ("Dogs bark.",))
    add_run(workspace, "llm", {document: ["Dogs howl at night."]})
    add_run(workspace, "run", {document: Program((Leaf(1),))}, system="sp-search", target="llm")
    [row] = list_page(workspace, "run", Selection("howl", ("flag:unexplained", "position:5"))).rows
    assert (row.listing.unexplained, row.listing.rouge1) == (75, 100)
    counts = {histogram.measure: histogram.counts for histogram in histograms(workspace, "run")}
    assert counts["rouge1"][9] == counts["unexplained"][7] == counts["words"][0] == 1


def test_the_overview_agrees_with_the_summaries_after_a_second_fact_check(workspace):
    lengths = [0, 4, 5, 49, 50, 149]
    add_run(workspace, "run", {Document(f"d{n}", ("Text.",)): ["a " * n] for n in lengths})
    for support in (0.12, 1.0):
        with workspace.database.write() as session:
            for output_id in (2, 3):
                verdicts.save(session, output_id, "model", {"document": [support / output_id * 2]})
    support, words = histograms(workspace, "run")
    assert (words.edges[-1], words.counts) == (150, [3, 0, 0, 2, 0, 0, 0, 0, 0, 1])
    assert (words.mean, support.mean) == pytest.approx((257 / 6, 250 / 3))
    assert support.counts == [0, 0, 0, 0, 0, 0, 1, 0, 0, 1]


def test_two_writers_of_one_note_each_replace_only_their_own_text(workspace):
    add_run(workspace, "run", {Document("a", ("Text.",)): ["Gist."]})

    def write(note, *replacing):
        kept_other = annotate(workspace, "run", "a", note=note, replacing=replacing)
        return inspect(workspace, "run", "a").annotation.note, kept_other

    assert write("Wrong ", "") == ("Wrong", False)
    assert write("Wrong date", "", "Wrong ") == ("Wrong date", False)
    for _ in range(2):
        assert write("Fine", "") == ("Wrong date | Fine", True)
    assert write("Wrong year", "Wrong date") == ("Wrong year | Fine", True)
    assert write("Fine by me", "", "Fine") == ("Wrong year | Fine by me", True)
    assert write("", "Wrong year") == ("Fine by me", True)
    assert write("", "Fine by me") == ("", False)


@pytest.mark.parametrize("counted_up_to", [1, 1000])
def test_text_is_found_in_notes_too(workspace, monkeypatch, counted_up_to):
    monkeypatch.setattr(filtering, "COUNTED_UP_TO", counted_up_to)
    texts = {"a": "Cats purr.", "b": "Dogs bark.", "c": "Numbers lie.", "d": "Cats hiss."}
    made = {Document(key, (text,)): ["Gist."] for key, text in texts.items()}
    for run in ("run", "other"):
        add_run(workspace, run, made)
    annotate(workspace, "other", "d", note="Wrong number")
    for key in "abc":
        annotate(workspace, "run", key, note="Wrong number, Müller", bookmarked=key == "b")
    found = {
        "numbers": "abc",
        "wrong cats": "a",
        '"wrong number" MÜLLER': "abc",
        '"number wrong"': "",
        "num": "",
    }
    assert {text: "".join(keys(workspace, text=text)) for text in found} == found
    assert keys(workspace, text="wrong", tags=("flag:bookmarked",)) == ["b"]
    assert exploring.selected_documents(workspace, "run", Selection("number")) == list("abc")


def test_a_documents_page_follows_the_filters_and_the_order(workspace, monkeypatch):
    monkeypatch.setattr(exploring, "PAGE_SIZE", 2)
    made = {Document(f"d{n}", ("Odd." if n % 2 else "Even.",)): ["a " * n] for n in range(1, 8)}
    add_run(workspace, "run", made)
    selections = Selection(), Selection("odd"), Selection(order="words", descending=True)
    assert [exploring.page_of(workspace, "run", own, "d7") for own in selections] == [4, 2, 1]
    assert exploring.page_of(workspace, "run", Selection("even"), "d7") is None
