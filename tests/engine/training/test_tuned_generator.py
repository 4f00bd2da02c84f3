import pytest

from engine import Document, SumprogError
from engine.errors import ModelError
from engine.program.notation import parse_program
from engine.summarizers.catalog import load_summarizer, summarizer_settings
from engine.summarizers.interface import CUT
from engine.training.lora import LoraSettings
from engine.training.tuned_generator import lessons, train_tuned_generator
from tests.helpers import ARTICLE

ARITIES = {"compression": 1, "paraphrase": 1, "fusion": 2}
SEARCHED = [(ARTICLE, [parse_program("[fusion(<D1>, <D2>)] [compression(<D4>)]")])]


def shown(*numbers):
    return " ".join(f"<D{number}> {ARTICLE.sentences[number - 1]}" for number in numbers)


def test_extract_and_build_is_shown_only_the_leaves(shallow_bart):
    _, examples = lessons(SEARCHED, "extract-and-build", str(shallow_bart), 512)
    assert examples == [(shown(1, 2, 4), " [ fusion ( <D1> <D2> ) ] [ compression ( <D4> ) ]")]


def test_a_tree_over_a_sentence_that_is_not_read_is_not_taught(shallow_bart):
    _, [(prompt, target)] = lessons(SEARCHED, "joint", str(shallow_bart), 50)
    assert prompt in (shown(1, 2), shown(1, 2, 3)) and target == " [ fusion ( <D1> <D2> ) ]"
    late = [(ARTICLE, [parse_program("[<D4>]")])]
    with pytest.raises(SumprogError, match="needs programs"):
        lessons(late, "joint", str(shallow_bart), 50)


@pytest.mark.slow
def test_it_learns_to_write_each_documents_own_program(tmp_path, shallow_bart):
    other = Document("other", ("Rain fell.", "Rivers rose."), ("Rivers rose.",))
    searched = [*SEARCHED, (other, [parse_program("[paraphrase(<D2>)]")])]
    settings = LoraSettings(str(shallow_bart), learning_rate=5e-3, epochs=70)
    train_tuned_generator(searched, "joint", ARITIES, settings, 128, tmp_path, "cpu")
    write = load_summarizer(summarizer_settings("joint", model=str(tmp_path)), ARITIES)
    assert [(write(doc).program, write(doc).notes) for doc, _ in searched] == [
        (program, ()) for _, [program] in searched
    ]
    assert write(Document("long", ARTICLE.sentences * 9)).notes == (CUT,)
    with pytest.raises(ModelError, match="trained for --system joint"):
        load_summarizer(summarizer_settings("extract-and-build", model=str(tmp_path)), ARITIES)
