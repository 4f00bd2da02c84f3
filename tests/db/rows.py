from sqlalchemy import select

from db.tables.base import Base


def every_row(workspace):
    with workspace.database.read() as session:
        return {
            name: sorted(map(repr, session.execute(select(table))))
            for name, table in Base.metadata.tables.items()
        }
