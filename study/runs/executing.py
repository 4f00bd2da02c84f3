"""Has the modules write the steps of imported programs that came without their text."""

from collections.abc import Iterable, Iterator, Sequence

from db.repositories.steps import keep_module_set
from engine.batching import batches_of
from engine.corpus.readers.summaries import Summary
from engine.errors import SumprogError
from engine.modules.backends.hardware import Hardware
from engine.modules.execution import execute
from engine.modules.module_set import ModuleSet
from engine.program.notation import NotationError, parse_program
from engine.program.serial import steps_to_json
from engine.program.tree import Program
from study.runs.import_documents import StoredDocuments
from study.workspace.workspace import Workspace

ROWS_PER_BATCH = 16


class StepWriter:
    """`wrote_all` stays true until a row brings text of its own, which it keeps."""

    def __init__(self, workspace: Workspace, modules: ModuleSet, device: str) -> None:
        with workspace.database.write() as session:
            self.fingerprint = keep_module_set(session, modules)
        self.workspace, self.wrote_all = workspace, True
        self.executor = workspace.executor(self.fingerprint, Hardware(device=device).resolved())

    def with_text(self, corpus_id: int, entries: Iterable[Summary]) -> Iterator[Summary]:
        """No transaction is open while a model works."""
        stored = StoredDocuments(self.workspace.database, corpus_id)
        for batch in batches_of(entries, ROWS_PER_BATCH):
            self.wrote_all &= not any(entry.sentences for entry in batch)
            given = [entry for entry in batch if entry.written]
            documents = [row.sentences for row in stored.of_summaries(given)]
            bare = {
                (entry.key, text): (program, sentences)
                for entry, sentences in zip(given, documents, strict=True)
                for text, steps in entry.written
                if (program := self._bare(entry.place, text, steps, sentences))
            }
            executed = zip(bare, execute([*bare.values()], self.executor), strict=True)
            made = {key: steps_to_json(program, bare[key][1]) for key, program in executed}
            for entry in batch:
                written = (
                    (text, steps or made.get((entry.key, text))) for text, steps in entry.written
                )
                yield entry._replace(written=tuple(written))

    def _bare(
        self, place: str, text: str, steps: object, sentences: Sequence[str]
    ) -> Program | None:
        """Return the program if its steps have no text."""
        try:
            program = parse_program(text, sentence_count=len(sentences))
            if steps or program.is_executed:
                self.wrote_all &= not program.steps()
                return None
            return parse_program(text, self.executor.arities)
        except NotationError as error:
            raise SumprogError(f"{place}: {error}") from None
