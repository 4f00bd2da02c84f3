"""Input past a limit is refused by name, in a process whose memory and time are capped."""

import gzip
import json
import subprocess
import sys
import zipfile

import pyarrow
import pyarrow.parquet
import pytest

from engine.corpus.readers import read_documents
from tests.engine.corpus.test_readers import TABLE, workbook
from tests.helpers import ROOT

# RLIMIT_DATA counts what is allocated, where RLIMIT_AS would count the mapped libraries too.
CAPPED = """
import json, resource, sys
from pathlib import Path
import openpyxl, pyarrow.parquet
from engine import SumprogError
from engine.corpus.readers import read_documents

held = int(Path("/proc/self/statm").read_text().split()[5]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_DATA, (held + 400_000_000,) * 2)
for path in Path(sys.argv[1]).iterdir():
    used = sum(resource.getrusage(resource.RUSAGE_SELF)[:2])
    resource.setrlimit(resource.RLIMIT_CPU, (int(used) + 15, resource.RLIM_INFINITY))
    try:
        outcome = f"read {sum(1 for _ in read_documents(path))}"
    except SumprogError as error:
        outcome = str(error)
    print(json.dumps([path.name, outcome]), flush=True)
"""
UNPACKS, RECORD = "limit of 100 times its size", "limit of 10,000,000 characters"
REFUSALS = {
    "blank.jsonl.gz": UNPACKS,
    "rows.csv.gz": UNPACKS,
    "padded.xlsx": UNPACKS,
    "repeated.parquet": UNPACKS,
    "line.csv.gz": RECORD,
    "cell.csv.gz": RECORD,
    "string.json.gz": RECORD,
    "endless.txt.gz": RECORD,
    "text.txt": "limit of 1,000,000 characters",
    "sentences.txt": "limit of 5,000 sentences",
    "listed.csv": "limit of 5,000 sentences",
    "sentence.txt": "limit of 10,000 characters",
    "quotes.txt": "limit of 10,000 characters",
    "columns.csv": "limit of 1,000 columns",
    "id.jsonl": "limit of 500 characters",
    "nested.json": "nests too deep",
}


def gigabyte(opening, unit):
    """gzip members may follow each other, so this packs a megabyte only once."""
    return gzip.compress(opening) + gzip.compress(unit * (10**6 // len(unit))) * 1000


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("needs Linux's limits on a process")
    folder = tmp_path_factory.mktemp("limits")
    files = {
        "blank.jsonl.gz": gigabyte(b"", b"\n"),
        "rows.csv.gz": gigabyte(b"text,other\n", b"Hi.," + b"x" * 9_995 + b"\n"),
        "padded.xlsx": workbook(Data=TABLE),
        "line.csv.gz": gigabyte(b"text\n", b"x"),
        "cell.csv.gz": gigabyte(b'text\n"', b"x" * 99 + b"\n"),
        "string.json.gz": gigabyte(b'[{"text": "', b"x"),
        "endless.txt.gz": gigabyte(b"", b"Word.\n"),
        "text.txt": b"Word. " * 1_000_000,
        "sentences.txt": b"Word. " * 160_000,
        "listed.csv": b"text\n[" + b"'Word.' " * 5_001 + b"]",
        "sentence.txt": b"x" * 10_001,
        "quotes.txt": b"(A \"' " * 150_000,
        "columns.csv": b"text" + b",x" * 1_000_000 + b"\nHi.",
        "id.jsonl": json.dumps({"id": "x" * 501, "text": "Hi."}).encode(),
        "nested.json": b'{"text": ' + b"[" * 1_000_000,
    }
    for name, content in files.items():
        (folder / name).write_bytes(content)
    with zipfile.ZipFile(folder / "padded.xlsx", "a", zipfile.ZIP_DEFLATED) as book:
        book.writestr("xl/sharedStrings2.xml", b" " * 30_000_000)
    other = pyarrow.DictionaryArray.from_arrays([0] * 5_000, ["x" * 900_000])
    table = pyarrow.table({"text": ["Hi."] * 5_000, "other": other})
    pyarrow.parquet.write_table(
        table, folder / "repeated.parquet", store_schema=False, write_statistics=False
    )
    done = subprocess.run(
        [sys.executable, "-c", CAPPED, folder], cwd=ROOT, stdout=subprocess.PIPE, check=False
    )
    return dict(map(json.loads, done.stdout.splitlines()))


@pytest.mark.parametrize("name", REFUSALS)
def test_input_past_a_limit_is_refused_by_name_under_a_memory_and_time_cap(outcomes, name):
    assert REFUSALS[name] in outcomes[name]
    assert name in outcomes[name]


def test_input_at_the_limits_is_read(tmp_path):
    sentences = ["x" * 10_000] + ["Word."] * 4_999
    (tmp_path / "a.json").write_text(json.dumps({"id": "x" * 500, "sentences": sentences}))
    [document] = read_documents(tmp_path / "a.json")
    assert list(document.sentences) == sentences
