import pytest
import torch

from engine import Document
from engine.errors import ModelError
from engine.program.tree import used_sentences
from engine.summarizers.catalog import load_summarizer, summarizer_settings
from engine.summarizers.deletion import split_tokens
from engine.summarizers.interface import CUT
from engine.summarizers.neural.contextual import ContextualVectors, contextual_vectors
from engine.summarizers.shipped import DEFAULT_VECTORS
from engine.training import fitting, ranker
from engine.training.fitting import Schedule
from study.demo.content import demo_articles

ENCODER = "google-t5/t5-small"
ARTICLES = [Document(own.id, own.sentences[:4], own.reference) for own in demo_articles()[:4]]
SENTENCES = ("Zoë's well-known café shut, at 3.30.", "It 😀 opens “soon”.", "Nobody knows when.")


@pytest.fixture
def vectors():
    return contextual_vectors(ENCODER, "cpu")


def trained(folder):
    return ranker.train_ranker(
        ARTICLES, ENCODER, 4, Schedule(epochs=2, batch_size=2), folder, "cpu"
    )


def test_each_token_has_the_state_of_its_own_first_piece(vectors):
    found = vectors.of_sentences(SENTENCES)
    assert [len(rows) for rows in found] == [len(split_tokens(own)) for own in SENTENCES]
    pieces = vectors.tokenizer(" ".join(SENTENCES), return_tensors="pt")
    [states] = vectors.encoder(pieces.input_ids).last_hidden_state.half()
    assert torch.allclose(found[2][1], states[pieces.tokens().index("▁knows")], atol=1e-3)


@pytest.mark.parametrize(("room", "count"), [(0, 3), (-1, 2), (-25, 1)])
def test_only_whole_sentences_are_read_and_always_the_first(vectors, monkeypatch, room, count):
    needed = len(vectors.tokenizer(" ".join(SENTENCES)).input_ids)
    monkeypatch.setattr(vectors, "limit", needed + room)
    found = vectors.of_sentences(SENTENCES)
    assert [len(rows) for rows in found] == [len(split_tokens(own)) for own in SENTENCES[:count]]


def test_a_model_that_is_no_seq2seq_is_refused():
    with pytest.raises(ModelError, match="needs a seq2seq"):
        ContextualVectors(DEFAULT_VECTORS, "cpu")


def test_joint_drafts_only_over_what_the_ranker_read_and_says_so(vectors, monkeypatch, tmp_path):
    trained(tmp_path)
    arities = {"compression": 1, "paraphrase": 1, "fusion": 2}
    write = load_summarizer(summarizer_settings("joint", ranker=str(tmp_path)), arities)
    article = ARTICLES[0]
    assert write(article).notes == ()
    two = len(vectors.tokenizer(" ".join(article.sentences[:2])).input_ids)
    monkeypatch.setattr(vectors, "limit", two)
    summary = write(article)
    assert summary.notes == (CUT,)
    assert {index for draft in summary.drafts for index in used_sentences(draft)} == {0, 1}


def test_a_stopped_training_encodes_nothing_twice_and_ends_the_same(vectors, monkeypatch, tmp_path):
    monkeypatch.setattr(fitting, "BATCHES_PER_CHECKPOINT", 1)
    unbroken = trained(tmp_path / "unbroken").state_dict()
    real, calls = vectors.of_sentences, []

    def stopping_once(sentences):
        calls.append(sentences)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return real(sentences)

    monkeypatch.setattr(vectors, "of_sentences", stopping_once)
    with pytest.raises(KeyboardInterrupt):
        trained(tmp_path / "stopped")
    resumed = trained(tmp_path / "stopped").state_dict()
    assert len(calls) == len(ARTICLES) + 1
    assert all(torch.allclose(resumed[name], unbroken[name], atol=1e-5) for name in unbroken)
