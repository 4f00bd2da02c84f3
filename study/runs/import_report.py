"""What an import did, left out and assumed."""

from collections import Counter
from dataclasses import dataclass, field

from engine.errors import SumprogError
from engine.wording import counted

SKIPS_TO_NAME = 20
ENGLISH_ONLY = (
    "ROUGE and the modules are English-only: ROUGE counts only the letters a to z and digits, "
    "so scores and programs of other languages mean little."
)


@dataclass(slots=True)
class ImportReport:
    """What an import did. `skips` gives the place and the reason of the first that it skipped.

    `runs` counts the summaries that were added from system columns, by run, and `removed` the
    markup, by kind. `notes` say what was assumed, and what looks wrong.
    """

    added: int = 0
    already_there: int = 0
    skipped: int = 0
    skips: list[str] = field(default_factory=list)
    without_reference: int = 0
    not_english: int = 0
    runs: dict[str, int] = field(default_factory=dict)
    removed: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)
    kept_as_stored: int = 0
    given_references: int = 0
    repeated_texts: int = 0
    changed_since_export: int = 0

    def skip(self, reason: str) -> None:
        self.skipped += 1
        if len(self.skips) < SKIPS_TO_NAME:
            self.skips.append(reason)

    def warnings(self) -> list[str]:
        lines = [f"Skipped {reason}" for reason in self.skips]
        if unnamed := self.skipped - len(self.skips):
            lines.append(f"Skipped {unnamed:,} more.")
        if self.removed:
            kinds = ", ".join(f"{kind} ({count:,})" for kind, count in self.removed.items())
            lines.append(f"Removed markup: {kinds}. To keep it, add --keep-markup.")
        if self.without_reference:
            lines.append(f"No reference summary: {counted(self.without_reference, 'document')}.")
        if self.not_english:
            lines.append(f"Not in English: {counted(self.not_english, 'document')}. {ENGLISH_ONLY}")
        if self.kept_as_stored:
            lines.append(
                f"Kept as first imported, with other sentences, markup or references: "
                f"{counted(self.kept_as_stored, 'text')}. To read them anew, use a new name."
            )
        if self.given_references:
            lines.append(f"Added references to {counted(self.given_references, 'document')}.")
        if self.repeated_texts:
            lines.append(
                "Added as new, since the corpus has the same text with another reference: "
                f"{counted(self.repeated_texts, 'document')}. To change references, import into "
                "another corpus."
            )
        if self.changed_since_export:
            changed = counted(self.changed_since_export, "summary", "summaries")
            lines.append(
                f"Left out the sources and verdicts of {changed}, whose text or document differs "
                "from the one that was exported."
            )
        return lines + self.notes

    def nothing(self, what: str) -> SumprogError:
        reason = f" Skipped {self.skips[-1]}" if self.skips else ""
        return SumprogError(
            f"There are no {what} in what was given, so nothing was imported.{reason}"
        )
