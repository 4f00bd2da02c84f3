"""Stores the summaries that an import has read, each run as the kind that it was exported as."""

from collections.abc import Mapping, Sequence
from itertools import chain, count
from typing import Any

from db.repositories import corpora, names, new_outputs, runs, summaries
from db.repositories.additions import Addition
from db.repositories.new_outputs import NewOutput
from db.tables.runs import CorpusRow, DocumentRow, RunRow
from engine.corpus.readers.documents import spelling
from engine.corpus.readers.exported import Exported
from engine.corpus.readers.summaries import Summary
from engine.errors import SumprogError
from engine.program.tree import Program
from engine.summarizers.catalog import NOTES
from study.runs.carried import Carried, Evidence, Texts, evidence_in
from study.runs.import_documents import StoredDocuments
from study.runs.import_report import ImportReport
from study.runs.spool import Spool

SYSTEM = "imported"
MAX_SYSTEMS = 200
NOT_EXPORTED = Exported()


def is_imported(system: str, settings: Mapping[str, Any]) -> bool:
    """A run that was exported keeps its system, and says in its settings that it is imported."""
    return system == SYSTEM or SYSTEM in settings


class ImportStore:
    """Decides what is new while no lock is held, and gives that to the `addition`.

    The verdicts, bookmarks and notes of an export are left in `later`.
    """

    def __init__(
        self, addition: Addition, corpus: CorpusRow, report: ImportReport, later: Spool[Any]
    ) -> None:
        self.addition, self.corpus, self.report, self.later = addition, corpus, report, later
        self.stored = StoredDocuments(addition.database, corpus.id)
        self.runs: dict[str, RunRow] = {}
        self.sources: dict[int | None, tuple[str, RunRow]] = {}
        self.new_run_ids: list[int] = []
        self.are_references = 0

    def add_summaries(self, by_run: Mapping[str, Sequence[Summary]]) -> int:
        """Return how many were new."""
        if len(self.runs.keys() | by_run.keys()) > MAX_SYSTEMS:
            raise SumprogError(f"Over the limit of {MAX_SYSTEMS} systems. Check --system-by.")
        outputs: list[tuple[RunRow, NewOutput]] = []
        for name, batch in by_run.items():
            documents = self.stored.of_summaries(batch)
            run = self._run(name, batch, documents)
            new = self._new_outputs(run, batch, documents)
            if run.source_id:
                self._add_explained(run, batch, documents)
            self.report.runs[name] = self.report.runs.get(name, 0) + len(new)
            outputs += ((run, output) for output in new)
        self.addition.add_outputs(outputs)
        return len(outputs)

    def _new_outputs(
        self, run: RunRow, batch: Sequence[Summary], documents: Sequence[DocumentRow]
    ) -> list[NewOutput]:
        new: list[NewOutput] = []
        unsaved: dict[int, Program | None] = {}
        with self.addition.database.read() as session:
            known = summaries.of_documents(session, run.id, [row.id for row in documents])

            def program_of(key: int) -> Program | None:
                return (
                    unsaved[key] if key in unsaved else summaries.program_of(session, run.id, key)
                )

            for entry, row in zip(batch, documents, strict=True):
                summary, programs = entry.resolved(row.sentences)
                document, program = corpora.as_document(row), next(iter(programs), None)
                references = map(spelling, document.references)
                self.are_references += not programs and spelling(summary) in references
                exported = entry.exported or NOT_EXPORTED
                target = _target(run, exported, document.reference) if program else ()
                target = target if len(target) == len(summary) else ()
                if run.source_id and exported.reconstruction_of and not target:
                    raise SumprogError(f"{entry.place}: 'target' needs a sentence for each tree.")
                sources = self._carry(run, entry, Texts(document, summary, program, target))
                if row.id not in known:
                    _check_kind(run, entry)
                    notes = [note for note in exported.caveats if note in NOTES]
                    new.append(
                        new_outputs.prepare(
                            row, summary, programs, target=target, notes=notes, sources=sources
                        )
                    )
                    known[row.id], unsaved[row.id] = summary, program
                elif known[row.id] != summary and spelling(known[row.id]) == entry.spelt:
                    self.report.kept_as_stored += 1
                elif known[row.id] != summary or (program and program != program_of(row.id)):
                    raise SumprogError(
                        f"{entry.place}: the run already has another summary or program of "
                        f"'{entry.key}'. Import into another run or, if the file has a row for "
                        "each system, name the systems' column with --system-by."
                    )
        return new

    def _carry(self, run: RunRow, entry: Summary, texts: Texts) -> list[list[int]] | None:
        """Keep what an export's row carries for later, and return its sources."""
        if (exported := entry.exported) is None:
            return None
        evidence = Evidence(None, {})
        if texts.are_those_of(exported):
            evidence = evidence_in(exported, texts, entry.place)
        elif exported.digest:
            self.report.changed_since_export += 1
        carried = evidence.verdicts, exported.bookmarked, exported.note.strip()
        if any(carried):
            self.later.add([Carried(run.id, texts.document.id, *carried)])
        return evidence.sources

    def _run(self, name: str, batch: Sequence[Summary], documents: Sequence[DocumentRow]) -> RunRow:
        if name not in self.runs:
            if (row := self._find(name)) and self._is_open(row):
                self.runs[name] = self.addition.extend(row)
            else:
                exported = batch[0].exported or NOT_EXPORTED
                source = exported.reconstruction_of and self._source(name, batch, documents)
                self.runs[name] = self._create(name, _system(exported), source or None)
                self.new_run_ids.append(self.runs[name].id)
        return self.runs[name]

    def _source(
        self, explaining: str, batch: Sequence[Summary], documents: Sequence[DocumentRow]
    ) -> RunRow:
        """Return the run that a reconstruction explains. It is made from the targets if need be.

        Another run may have its name here, and then the name gets a number.
        """
        wanted = (batch[0].exported or NOT_EXPORTED).reconstruction_of or ""
        for name in chain([wanted], (f"{wanted}-{number}" for number in count(2))):
            if name == explaining or name in self.runs:
                continue
            if (row := self._find(name)) is None:
                row = self._create(name, SYSTEM)
            elif (
                row.corpus_id == self.corpus.id and self._lacking(row, batch, documents) is not None
            ):
                self.addition.extend(row)
            else:
                continue
            self.sources[row.id] = name, row
            return row
        raise AssertionError("The names have no end.")

    def _add_explained(
        self, run: RunRow, batch: Sequence[Summary], documents: Sequence[DocumentRow]
    ) -> None:
        if run.source_id not in self.sources:
            with self.addition.database.read() as session:
                row = session.get_one(RunRow, run.source_id)
            self.sources[row.id] = row.name, self.addition.extend(row)
        name, source = self.sources[run.source_id]
        if (lacking := self._lacking(source, batch, documents)) is None:
            raise SumprogError(
                f"{batch[0].place} or a later row explains a summary that the run '{name}' does "
                "not have. Rename that run, or import under a new name."
            )
        self.addition.add_outputs((source, new_outputs.prepare(*pair)) for pair in lacking)
        if lacking:
            self.report.runs[name] = self.report.runs.get(name, 0) + len(lacking)

    def _lacking(
        self, source: RunRow, batch: Sequence[Summary], documents: Sequence[DocumentRow]
    ) -> list[tuple[DocumentRow, tuple[str, ...]]] | None:
        """Return the targets to add to `source`, or None if it cannot be the run they are from."""
        with self.addition.database.read() as session:
            known = summaries.of_documents(session, source.id, [row.id for row in documents])
        lacking = []
        for entry, row in zip(batch, documents, strict=True):
            if not (target := (entry.exported or NOT_EXPORTED).target):
                continue
            if row.id not in known and self._is_open(source):
                lacking.append((row, known.setdefault(row.id, target)))
            if known.get(row.id) != target:
                return None
        return lacking

    def _find(self, name: str) -> RunRow | None:
        with self.addition.database.read() as session:
            return names.find(session, RunRow, name)

    def _is_open(self, run: RunRow) -> bool:
        return run.corpus_id == self.corpus.id and is_imported(run.system, run.settings)

    def _create(self, name: str, system: str, source: RunRow | None = None) -> RunRow:
        row = RunRow(name=name, corpus_id=self.corpus.id, system=system)
        row.settings = {} if system == SYSTEM else {SYSTEM: True}
        row.source_id = source.id if source else None
        return self.addition.create(row)


def _system(exported: Exported) -> str:
    """Version 1 exported a reconstruction without its system."""
    if exported.reconstruction_of and exported.made_by not in runs.EXPLAINING_SYSTEMS:
        return runs.SEARCH_SYSTEM
    return exported.made_by or SYSTEM


def _target(run: RunRow, exported: Exported, reference: Sequence[str]) -> Sequence[str]:
    if run.system not in runs.EXPLAINING_SYSTEMS:
        return ()
    return exported.target if run.source_id else reference


def _check_kind(run: RunRow, entry: Summary) -> None:
    """A reconstruction among a system's own summaries would lose its notice, or lend it."""

    def kind(system: str, has_source: bool) -> tuple[str, bool] | None:
        return (system, has_source) if system in runs.EXPLAINING_SYSTEMS else None

    exported = entry.exported or NOT_EXPORTED
    given = kind(_system(exported), bool(exported.reconstruction_of))
    if given != kind(run.system, bool(run.source_id)):
        raise SumprogError(
            f"{entry.place}: programs that explain a summary cannot share a run with other "
            "summaries. Import into another run."
        )
