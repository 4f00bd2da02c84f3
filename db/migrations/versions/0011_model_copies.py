"""A study can be the copy that a model takes."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("studies", sa.Column("taken_by", sa.JSON(), nullable=True))
