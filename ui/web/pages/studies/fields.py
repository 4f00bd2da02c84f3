"""Widgets for a protocol's settings, which start from its defaults."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from study.core.fields import ROW_WIDTH, Choice, FormField, NewRow, Number, Several, Switch
from study.core.protocol import ENDINGS
from study.runs.browsing import RunInfo
from study.service.kinds import KINDS
from ui.web.pages.studies import unsaved

FOR_ANY_KIND = (
    "run", "runs", "documents", "consent", "seed", "attention_checks",
    "open_link", "abandon_after_minutes",
    *(f"{ending}_{part}" for ending in ENDINGS for part in ("code", "url")),
)  # fmt: skip


class Fields:
    """`form` gives the widgets new keys, so that they take up what is `given`."""

    def __init__(self, form: str, kind: str, given: Mapping[str, Any]) -> None:
        self.form, self.kind = form, KINDS[kind]
        if given.get("kind", kind) != kind:
            given = {name: value for name, value in given.items() if name in FOR_ANY_KIND}
        self.given = dict(given)
        self.values: dict[str, Any] = {"kind": kind}
        self.labels: dict[str, str] = {}

    @property
    def preset(self) -> Mapping[str, Any]:
        return self.kind.presets.get(self.values.get("preset", ""), {})

    def initial(self, name: str) -> Any:
        chosen = self.values.get("preset")
        has_changed = self.given.get("preset", chosen) != chosen
        known = {**self.given, **self.preset} if has_changed else {**self.preset, **self.given}
        field = self.kind.protocol.model_fields[name]
        return known.get(name, None if field.is_required() else field.default)

    def key(self, name: str) -> str:
        """An entry stays when the kind or the preset changes, unless its key names them."""
        kind = "" if name in FOR_ANY_KIND else self.values["kind"]
        preset = self.values["preset"] if name in self.preset else ""
        return f"{self.form}:{kind}:{preset}:{name}"

    def add(self, widget: Any, name: str, label: str, **options: Any) -> None:
        self.labels.setdefault(name, label)
        initial = self.initial(name)
        self.values[name] = unsaved.kept(widget, label, self.key(name), initial, **options)

    def add_line(self, where: Any, name: str, label: str) -> None:
        self.add(where.text_input, name, label, live=unsaved.TYPING_PAUSE)

    def add_kinds_own(self, runs: Sequence[RunInfo]) -> None:
        rest, room = st.container(), ROW_WIDTH
        for field in self.kind.fields(self.values, runs):
            if isinstance(field, NewRow) or field.width > room:
                rest, room = st.container(), ROW_WIDTH
            if isinstance(field, NewRow):
                continue
            where, room = rest, room - field.width
            if room:
                where, rest = rest.columns([field.width, room], vertical_alignment="bottom")
            self.show(where, field)

    def show(self, where: Any, field: FormField) -> None:
        name, label = field.name, field.label
        initial, key = self.initial(name), self.key(name)
        self.labels.setdefault(name, label)
        match field:
            case Number(least=least, empty=empty):
                # The box cannot be cleared, so it shows 0 for no number.
                label, least = (f"{label} (0: {empty})", 0) if empty else (label, least)
                value = unsaved.kept(where.number_input, label, key, initial or 0, min_value=least)
                self.values[name] = None if empty and not value else value
            case Choice(titles=titles):
                self.values[name] = unsaved.kept_choice(
                    where.selectbox, label, key, titles, initial or "", help=field.help
                )
            case Several(options=options):
                wanted = options[:1] if initial is None else initial
                self.values[name] = unsaved.kept_choices(where, label, key, options, wanted)
            case Switch():
                self.add(where.checkbox, name, label, help=field.help)
