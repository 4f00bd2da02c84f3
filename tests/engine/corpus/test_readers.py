import gzip

import pytest

from engine import Document, SumprogError, split_sentences
from engine.corpus.readers import read_documents
from engine.corpus.readers.rows import ReadOptions

EXPECTED = [Document("007", ("Müller won, twice.", "He left."), ("Müller won.",))]
CLEAN = 'id,article,highlights\n007,"Müller won, twice. He left.",Müller won.\n'


def read(tmp_path, name, content, **options):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return list(read_documents(path, ReadOptions(**options)))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("A.CSV.GZ", gzip.compress(CLEAN.encode())),
        (
            "a.csv",
            '\ufeffID;Article;Highlights\r\n007;"Müller won, twice.\r\nHe left.";Müller won.\r\n',
        ),
        ("a.csv", ",,\n\n" + CLEAN + ",,\n"),
        ("a.tsv", "id\ttext\tsummary\n007\tMüller won, twice. He left.\tMüller won."),
        (
            "a.jsonl",
            '\ufeff{"id": "007", "document": "Müller won, twice. He left.", '
            '"summary": "Müller won."}\r\n\r\n',
        ),
    ],
)
def test_files_as_people_save_them_give_the_clean_result(tmp_path, name, content):
    assert read(tmp_path, name, content) == EXPECTED


def test_a_list_of_sentences_is_never_split_again(tmp_path):
    [document] = read(tmp_path, "a.jsonl", '{"id": 0, "sentences": ["One. Two.", "Three"]}')
    assert document == Document("0", ("One. Two.", "Three"))


def test_another_encoding_is_refused_until_it_is_named(tmp_path):
    with pytest.raises(SumprogError, match="--encoding"):
        read(tmp_path, "a.csv", CLEAN.encode("cp1252"))
    assert read(tmp_path, "a.csv", CLEAN.encode("cp1252"), encoding="cp1252") == EXPECTED


def test_columns_can_be_named(tmp_path):
    content = CLEAN.replace("article,highlights", "Body,Gist")
    assert (
        read(tmp_path, "a.csv", content, document_column="body", summary_column="Gist") == EXPECTED
    )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "title,body\nx,y", "columns are: title, body"),
        ("a.csv", "id,text\n1,one, two", "line 2: 3 cells"),
        ("a.csv", 'id,text\n1,"never closed', "broken quoting"),
        ("a.jsonl", '{"text": "x"}\n{"text"', "line 2: not JSON"),
        ("a.jsonl", '{"text": 3}', "neither text nor a list"),
        ("a.jsonl", '{"text": "' + "x" * 10_001 + '"}', "limit of 10,000 characters"),
        ("a.jsonl.gz", "not gzip", "Cannot read"),
        ("a.docx", "", "must end in"),
    ],
)
def test_a_bad_file_gets_a_message_that_names_the_cause(tmp_path, name, content, message):
    with pytest.raises(SumprogError, match=message):
        read(tmp_path, name, content)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Gov. Lee et al. won, e.g. twice."],
        ['"Is it?" he asked.', '"Yes.', 'It is," she said.', "They left."],
        ["Go 🚀 rocket.", "It flew."],
    ],
)
def test_sentences_are_split_inside_quotations_and_not_at_abbreviations(sentences):
    assert list(split_sentences(" ".join(sentences))) == sentences
