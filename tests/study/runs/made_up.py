"""Builds runs by hand, so that tests need no model."""

from db.repositories import corpora, names, new_outputs, runs, summaries
from db.tables.runs import CorpusRow, RunRow
from engine import Program


def add_run(workspace, name, made, corpus="corpus", system="by-hand", target=None, **settings):
    """`made` maps each document to its program, or to the sentences of a bare summary."""
    with workspace.database.write() as session:
        row = names.find(session, CorpusRow, corpus) or names.add(session, CorpusRow(name=corpus))
        keys = [document.id for document in made]
        known = corpora.documents_by_key(session, row.id, keys)
        corpora.add_documents(
            session, row.id, [document for document in made if document.id not in known]
        )
        stored = corpora.documents_by_key(session, row.id, keys)
        run = RunRow(name=name, corpus_id=row.id, system=system, settings=settings)
        run.source_id = target and names.get(session, RunRow, target).id
        names.add(session, run)
        for document, program in made.items():
            programs = [program] if isinstance(program, Program) else []
            summary = program.summary(document.sentences) if programs else program
            kept = stored[document.id]
            explained = kept.reference
            if target:
                explained = summaries.of_documents(session, run.source_id, [kept.id]).get(
                    kept.id, ()
                )
            explained = explained if system in runs.EXPLAINING_SYSTEMS else ()
            new = new_outputs.prepare(kept, summary, programs, target=explained)
            new_outputs.save(session, run, [new])
        return run.id
