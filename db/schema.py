"""Creates or migrates a database when it is opened."""

from pathlib import Path

from sqlalchemy import Connection, Engine, inspect, text

from engine.errors import SumprogError

MIGRATIONS = Path(__file__).with_name("migrations")


def revisions() -> list[str]:
    """Return the revisions, oldest first. Each is the number that its file's name starts with."""
    return sorted(path.name[:4] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))


def bring_up_to_date(reader: Engine, writer: Engine) -> None:
    with reader.connect() as connection:
        if _revision(connection) == revisions()[-1]:
            return
    # Alembic is slow to import, and most starts do not need it.
    from alembic import command
    from alembic.config import Config

    with writer.begin() as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")


def _revision(connection: Connection) -> str | None:
    tables = inspect(connection).get_table_names()
    if not tables:
        return None
    if "alembic_version" not in tables or "module_sets" not in tables:
        raise SumprogError("That database is not a sumprog workspace. Give --db another path.")
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision not in revisions():
        raise SumprogError("This workspace was saved by a newer sumprog. Upgrade to open it.")
    return revision
