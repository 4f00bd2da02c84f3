"""Stores what version 1 could not, in a workspace that has `make.py`'s corpus and runs."""

import json

from db.repositories.steps import kept_module_set
from engine import search_settings
from study import create_study, import_corpus, import_run, search_corpus
from study.core.screens import BACK
from study.kinds.annotation.gold import make_gold_run
from study.runs.browsing import run_info
from study.service import journey, participants
from tests.helpers import ARTICLE, AWKWARD, act
from tests.study.taking_part import first_item, join, take_part

BRIEF = {"participants": 0, "abandon_after_minutes": 1}


def add_references_and_sources(workspace, folder):
    """A document with two references after a skipped row, and a search of another run."""
    rows = [
        {"id": "empty", "document": ""},
        {"id": "bridge", "document": " ".join(ARTICLE.sentences)},
    ]
    lines = (json.dumps(row | {"reference": ARTICLE.reference}) for row in rows)
    (folder / "two.jsonl").write_text("\n".join(lines))
    import_corpus(workspace, folder / "two.jsonl", "two", references_are_alternatives=True)
    (folder / "gpt.txt").write_text("Nothing.\nShops fear for their customers.\n")
    import_run(workspace, folder / "gpt.txt", "two", "gpt", in_order=True)
    with workspace.database.read() as session:
        modules = kept_module_set(session, run_info(workspace, "searched").fingerprint)
    search_corpus(workspace, "two", "why", search_settings(max_height=0), modules, target="gpt")


def add_annotation(workspace):
    """One person's typed step makes a gold run, and another stops after theirs."""
    typed = ["toggle D3", "module compression", f"text I1 {AWKWARD}", "use"]
    subject = {"run": "gpt", "start_from": "why", "show_outputs": False}
    create_study(workspace, BRIEF | subject | {"name": "annotation", "kind": "annotation"})
    take_part(workspace, join(workspace, "annotation"), lambda _: typed)
    make_gold_run(workspace, "annotation", "gold")
    act(first_item(workspace, join(workspace, "annotation")).builder, *typed)


def add_crowd(workspace):
    """A worker with a session id, who stops after going back to a training example."""
    sizes = {"run": "searched", "training_documents": 2, "test_documents": 1}
    create_study(workspace, BRIEF | sizes | {"name": "crowd", "open_link": True})
    token = participants.open_link(workspace, "crowd", "").partition("=")[2]
    person = participants.participant_with(workspace, token, "W9", "session-9")
    journey.skip(workspace, person, first_item(workspace, person).key, "too hard")
    while BACK not in (screen := journey.current_screen(workspace, person)).commands:
        journey.respond(workspace, person, screen.key, {})
    journey.command(workspace, person, screen.key, BACK.kind)


def add_all(workspace, folder):
    add_references_and_sources(workspace, folder)
    add_annotation(workspace)
    add_crowd(workspace)
