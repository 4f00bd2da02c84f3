"""What people wrote on a corpus or a run, which no import or job could make again."""

from dataclasses import dataclass
from typing import Any, Literal

from db.repositories import annotations, names, questions
from db.tables.runs import CorpusRow, RunRow
from engine.wording import counted
from study.workspace.workspace import Workspace


@dataclass(frozen=True, slots=True)
class Written:
    """Rows to download. Those of `questions` can be imported again."""

    marks: list[dict[str, Any]]
    questions: list[dict[str, Any]]

    def counts(self) -> list[str]:
        found = {
            "note": sum(bool(row["note"]) for row in self.marks),
            "bookmark": sum(row["bookmarked"] for row in self.marks),
            "question": len(self.questions),
        }
        return [counted(count, noun) for noun, count in found.items() if count]


def written_on(workspace: Workspace, kind: Literal["corpus", "run"], name: str) -> Written:
    with workspace.database.read() as session:
        if kind == "corpus":
            corpus_id = names.get(session, CorpusRow, name).id
            runs = [run for run in names.every(session, RunRow) if run.corpus_id == corpus_id]
            asked = questions.questions_in(session, corpus_id)
        else:
            runs, asked = [names.get(session, RunRow, name)], {}
        return Written(
            [
                {"run": run.name, "id": key, "bookmarked": row.bookmarked, "note": row.note}
                for run in runs
                for key, row in annotations.of_run(session, run.id).items()
            ],
            [
                {"id": key, "question": row.question, "answer": row.answer}
                for key, rows in asked.items()
                for row in rows
            ],
        )
