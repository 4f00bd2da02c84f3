"""Rows can be hidden while they are written or removed, and a run's measures are kept in bins."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"

MEASURES = {
    **{"rouge1": "rouge1", "rouge2": "rouge2", "rougeL": "rouge_l", "rougeLsum": "rouge_lsum"},
    **{"support": "support", "unexplained": "unexplained", "words": "words"},
}


def upgrade() -> None:
    for table in ("corpora", "runs", "studies"):
        op.add_column(table, sa.Column("hidden_from", sa.Integer(), nullable=True))
    op.create_index(op.f("ix_tasks_draft_id"), "tasks", ["draft_id"])
    op.create_table(
        "bins",
        sa.Column("run_id", sa.Integer(), nullable=False),
        sa.Column("measure", sa.String(), nullable=False),
        sa.Column("low", sa.Integer(), nullable=False),
        sa.Column("documents", sa.Integer(), nullable=False),
        sa.Column("total", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["run_id"], ["runs.id"], name=op.f("fk_bins_run_id"), ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("run_id", "measure", "low", name=op.f("pk_bins")),
    )
    for measure, column in MEASURES.items():
        op.execute(
            f"""INSERT INTO bins
            SELECT run_id, '{measure}', CAST(floor({column}) AS INTEGER) / 5 * 5,
                count(*), sum({column})
            FROM listings WHERE {column} IS NOT NULL GROUP BY 1, 3"""
        )
