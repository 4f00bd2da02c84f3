"""Corpora, module sets and runs."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_SQLITE_TEXT = """
    'inrun' || {row}.run_id || ' ' || (
        SELECT group_concat(value, ' ') FROM (
            SELECT key AS value FROM documents WHERE id = {row}.document_id
            UNION ALL SELECT value FROM documents, json_each(sentences)
                WHERE documents.id = {row}.document_id
            UNION ALL SELECT value FROM documents, json_each(reference)
                WHERE documents.id = {row}.document_id
            UNION ALL SELECT value FROM json_each({row}.summary)
            UNION ALL SELECT value FROM json_each({row}.target)
        )
    )"""
_TEXT_INDEX = {
    # The index keeps no copy of the text, so deleting a row has to name its text again.
    "sqlite": [
        """CREATE VIRTUAL TABLE output_text
        USING fts5(words, content='', columnsize=0, tokenize='porter unicode61')""",
        f"""CREATE TRIGGER output_text_add AFTER INSERT ON outputs WHEN new.error IS NULL BEGIN
            INSERT INTO output_text (rowid, words)
            VALUES (new.id, {_SQLITE_TEXT.format(row="new")});
        END""",
        f"""CREATE TRIGGER output_text_remove BEFORE DELETE ON outputs WHEN old.error IS NULL BEGIN
            INSERT INTO output_text (output_text, rowid, words)
            VALUES ('delete', old.id, {_SQLITE_TEXT.format(row="old")});
        END""",
    ],
    # The built-in English configuration would drop words such as "not".
    "postgresql": [
        "CREATE TEXT SEARCH DICTIONARY output_stems (TEMPLATE = snowball, LANGUAGE = english)",
        "CREATE TEXT SEARCH CONFIGURATION output_words (COPY = simple)",
        """ALTER TEXT SEARCH CONFIGURATION output_words
        ALTER MAPPING FOR asciiword, word WITH output_stems""",
        """CREATE TABLE output_text (
            rowid integer PRIMARY KEY REFERENCES outputs ON DELETE CASCADE, words tsvector NOT NULL
        )""",
        "CREATE INDEX output_text_words ON output_text USING gin (words)",
        """CREATE FUNCTION output_text_add() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            INSERT INTO output_text SELECT new.id, to_tsvector('output_words', regexp_replace(
                'inrun' || new.run_id || ' ' || key || ' ' || (
                    SELECT string_agg(sentence, ' ')
                    FROM unnest(ARRAY[sentences, reference, new.summary, new.target]) AS part,
                        json_array_elements_text(part) AS sentence
                ), '[[:punct:]]', ' ', 'g'
            )) FROM documents WHERE id = new.document_id;
            RETURN NULL;
        END $$""",
        """CREATE TRIGGER output_text_add AFTER INSERT ON outputs
        FOR EACH ROW WHEN (new.error IS NULL) EXECUTE FUNCTION output_text_add()""",
    ],
}


def upgrade() -> None:
    op.create_table(
        "adapters",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("digest", name=op.f("pk_adapters")),
    )
    op.create_table(
        "corpora",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("note", sa.String(), nullable=False),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_corpora")),
        sa.UniqueConstraint("name", name=op.f("uq_corpora_name")),
    )
    op.create_table(
        "module_sets",
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("definition", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("fingerprint", name=op.f("pk_module_sets")),
    )
    op.create_table(
        "documents",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("corpus_id", sa.Integer(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("sentences", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("reference", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(["corpus_id"], ["corpora.id"], name=op.f("fk_documents_corpus_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_documents")),
        sa.UniqueConstraint("corpus_id", "key", name=op.f("uq_documents_corpus_id_key")),
    )
    op.create_index(
        op.f("ix_documents_corpus_id_id"), "documents", ["corpus_id", "id"], unique=False
    )
    op.create_table(
        "runs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("corpus_id", sa.Integer(), nullable=False),
        sa.Column("system", sa.String(), nullable=False),
        sa.Column("settings", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=True),
        sa.Column("created_at", sa.DateTime(), nullable=False),
        sa.ForeignKeyConstraint(["corpus_id"], ["corpora.id"], name=op.f("fk_runs_corpus_id")),
        sa.ForeignKeyConstraint(
            ["fingerprint"], ["module_sets.fingerprint"], name=op.f("fk_runs_fingerprint")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_runs")),
        sa.UniqueConstraint("name", name=op.f("uq_runs_name")),
    )
    op.create_table(
        "steps",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("module", sa.String(), nullable=False),
        sa.Column("inputs", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("candidates", sa.JSON(none_as_null=True), nullable=False),
        sa.ForeignKeyConstraint(
            ["fingerprint"], ["module_sets.fingerprint"], name=op.f("fk_steps_fingerprint")
        ),
        sa.PrimaryKeyConstraint("key", name=op.f("pk_steps")),
    )
    op.create_table(
        "outputs",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("document_id", sa.Integer(), nullable=False),
        sa.Column("summary", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("program", sa.JSON(none_as_null=True), nullable=True),
        sa.Column("alternatives", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("target", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("notes", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("error", sa.String(), nullable=True),
        sa.Column("seconds", sa.Double(), nullable=True),
        sa.Column("rouge1", sa.Double(), nullable=True),
        sa.Column("rouge2", sa.Double(), nullable=True),
        sa.Column("rouge_l", sa.Double(), nullable=True),
        sa.Column("rouge_lsum", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(
            ["document_id"], ["documents.id"], name=op.f("fk_outputs_document_id")
        ),
        sa.ForeignKeyConstraint(["run_id"], ["runs.id"], name=op.f("fk_outputs_run_id")),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_outputs")),
        sa.UniqueConstraint("run_id", "document_id", name=op.f("uq_outputs_run_id_document_id")),
    )
    op.create_index(op.f("ix_outputs_document_id"), "outputs", ["document_id"], unique=False)
    _create_catalog()
    for statement in _TEXT_INDEX[op.get_bind().dialect.name]:
        op.get_bind().exec_driver_sql(statement)


def _create_catalog() -> None:
    scores = ("rouge1", "rouge2", "rouge_l", "rouge_lsum", "unexplained", "support")
    _create_table_of_outputs(
        "listings",
        *(
            sa.Column(name, sa.Integer(), nullable=False)
            for name in ("run_id", "document_id", "words", "reference_words", "flags")
        ),
        *(sa.Column(name, sa.Integer(), nullable=True) for name in ("height", "steps")),
        *(sa.Column(name, sa.Double(), nullable=True) for name in scores),
    )
    for order in ("document_id", *scores, "words", "height", "steps", "flags"):
        op.create_index(op.f(f"ix_listings_run_id_{order}"), "listings", ["run_id", order])
    _create_table_of_outputs(
        "tags",
        sa.Column("tag", sa.String(), nullable=False),
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("uses", sa.Integer(), nullable=False),
        key="tag",
    )
    op.create_index(op.f("ix_tags_run_id_tag_output_id"), "tags", ["run_id", "tag", "output_id"])
    op.create_table(
        "tallies",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("tag", sa.String(), nullable=False),
        sa.Column("documents", sa.Integer(), nullable=False),
        sa.Column("uses", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_tallies_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "tag", name=op.f("pk_tallies")),
    )
    _create_table_of_outputs(
        "annotations",
        sa.Column("bookmarked", sa.Boolean(), nullable=False),
        sa.Column("note", sa.String(), nullable=False),
    )
    _create_table_of_outputs(
        "entailments",
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("signature", sa.String(), nullable=False),
        sa.Column("scores", sa.JSON(none_as_null=True), nullable=False),
        key="kind",
    )


def _create_table_of_outputs(name: str, *columns: sa.Column[Any], key: str | None = None) -> None:
    op.create_table(
        name,
        sa.Column("output_id", sa.Integer(), nullable=False),
        *columns,
        sa.ForeignKeyConstraint(
            ["output_id"], ["outputs.id"], name=op.f(f"fk_{name}_output_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("output_id", *([key] if key else []), name=op.f(f"pk_{name}")),
        sqlite_with_rowid=name != "tags",
    )
