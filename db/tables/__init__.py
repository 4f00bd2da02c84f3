"""The tables. Any change here needs a migration; a test compares the two."""

# Imported together, so that every foreign key finds its table.
from db.tables import access, drafts, jobs, runs, studies

__all__ = ["access", "drafts", "jobs", "runs", "studies"]
