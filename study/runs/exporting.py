"""Corpora and runs as records, and records as JSON Lines or CSV."""

import io
import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, TextIO

from sqlalchemy.orm import Session

from db.repositories import catalog, corpora, entailments, names, runs, verdicts
from db.tables.runs import CorpusRow, RunRow
from engine.errors import SumprogError
from engine.evidence.framing import framing
from engine.evidence.steps import Verdict
from engine.evidence.support import Support
from engine.metrics.facets import is_frame
from engine.metrics.rouge import METRICS
from engine.program.differences import unexplained_share
from engine.program.notation import format_program
from engine.program.serial import steps_to_json
from engine.program.tree import Program
from engine.spreadsheets import write_csv
from study.runs.browsing import run_info
from study.runs.carried import Texts
from study.runs.sources import sources_of
from study.workspace.workspace import Workspace

Record = dict[str, Any]

FORMATS = ("jsonl", "csv")
DOCUMENTS_PER_READ = 500


class Rows(Iterator[Record]):
    """Records whose columns are known even if there are none, so that their CSV has a header."""

    def __init__(self, columns: Iterable[str], records: Sequence[Record]) -> None:
        blank = dict.fromkeys(chain(columns, *records))
        self.columns, self._records = list(blank), (blank | record for record in records)

    def __next__(self) -> Record:
        return next(self._records)


def export_corpus(workspace: Workspace, corpus: str) -> Iterator[Record]:
    """Yield a record for each document, in the order of import."""
    with workspace.database.read() as session:
        corpus_id, after = names.get(session, CorpusRow, corpus).id, 0
        while page := corpora.documents_after(session, corpus_id, after, DOCUMENTS_PER_READ):
            for row in page:
                yield {
                    "id": row.key,
                    "sentences": row.sentences,
                    "reference": row.reference,
                    "references": list(map(list, corpora.as_document(row).references)),
                }
            after = page[-1].id


def export_run(workspace: Workspace, run: str) -> Iterator[Record]:
    """Yield a record for each summary, in the order of import."""
    info = run_info(workspace, run)
    explains = info.explains
    with workspace.database.read() as session:
        for output in runs.outputs(session, names.get(session, RunRow, run).id):
            sentences, found = output.document.sentences, verdicts.of_output(session, output.id)
            yield {
                "id": output.document.id,
                "summary": list(output.summary),
                **program_fields(output.program, sentences, found.steps),
                **{metric: output.scores.get(metric) for metric in METRICS},
                "alternatives": [
                    program_fields(alternative, sentences) for alternative in output.alternatives
                ],
                **(_reconstruction_fields(explains, output) if explains else {}),
                "sources": [_one_based(own) for own in sources_of(output)],
                **support_fields(output.summary, found.summary),
                **(support_fields(output.target, found.target, "target_") if output.target else {}),
                **_checking_fields(session, output),
                "made_by": info.system,
                "caveats": list(output.notes),
                **catalog.annotation(session, output.id)._asdict(),
            }


def _checking_fields(session: Session, output: runs.Output) -> Record:
    checked_by, by_reference = verdicts.signatures(session, output.id), None
    if is_checked := verdicts.REFERENCE in checked_by:
        stored = entailments.of_output(session, output.id)[verdicts.REFERENCE]
        by_reference = verdicts.supports(stored)
    texts = Texts(output.document, output.summary, output.program, output.target)
    fields = support_fields(output.summary, by_reference, "reference_")
    del fields["reference_framing"]
    return fields | {"checked_by": checked_by, "digest": texts.digest(is_checked)}


def _reconstruction_fields(run: str, output: runs.Output) -> Record:
    pairs = zip(output.target, output.summary, strict=True)
    shares = [
        0.0 if is_frame(target, made) else unexplained_share([target], [made])
        for target, made in pairs
    ]
    return {"reconstruction_of": run, "target": list(output.target), "unexplained": shares}


def support_fields(
    sentences: Sequence[str], found: Sequence[Support] | None, prefix: str = ""
) -> Record:
    """Until a fact check, all are null. A flag from format version 1 has no span but the whole."""
    fields: Record = dict.fromkeys(["support", "unsupported", "evidence"])
    if found:
        fields["support"] = [support.score for support in found]
        fields["unsupported"] = [
            list(map(list, support.spans or [(0, len(text))] * support.is_unsupported))
            for text, support in zip(sentences, found, strict=True)
        ]
        fields["evidence"] = [_one_based(support.evidence) for support in found]
    fields["framing"] = list(map(framing, sentences))
    return {prefix + name: value for name, value in fields.items()}


def _one_based(indices: Iterable[int]) -> list[int]:
    return [index + 1 for index in indices]


def program_fields(
    program: Program | None, sentences: tuple[str, ...], checked: Sequence[Verdict] | None = None
) -> Record:
    if program is None:
        return {"program": None, "steps": []}
    steps = steps_to_json(program, sentences)
    for step, verdict in zip(steps, checked or (), strict=False):
        step["support"] = verdict.support
        step["unsupported"] = verdict.is_unsupported
        step["reaches_summary"] = verdict.reaches_summary
        step["dropped_by"] = verdict.dropped_by
    return {"program": format_program(program), "steps": steps}


def records_as_text(records: Iterable[Record], file_format: str) -> str:
    write_records(records, text := io.StringIO(newline=""), file_format)
    return text.getvalue()


def write_records(records: Iterable[Record], file: TextIO, file_format: str = "jsonl") -> None:
    if file_format not in FORMATS:
        raise SumprogError(f"Cannot export as '{file_format}'. Use one of: {', '.join(FORMATS)}.")
    remaining = iter(records)
    if file_format == "jsonl":
        file.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in remaining)
    elif first := next(remaining, None):
        rows = ([record.get(name) for name in first] for record in chain([first], remaining))
        write_csv(chain([list(first)], rows), file)
    elif isinstance(records, Rows):
        write_csv([records.columns], file)
