"""Upload, preview, choose the columns, import."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from engine.corpus.limits import MAX_UPLOAD_MEGABYTES
from engine.corpus.readers.plain_text import stem_of
from engine.wording import counted
from study.runs.uploads import Upload
from study.workspace.workspace import Workspace
from ui.web.components.text import show_notice, show_text
from ui.web.pages.data.columns import ColumnForm
from ui.web.pages.data.jobs import EXPLAIN, propose_job
from ui.web.pages.data.messages import show_message, showing_refusals
from ui.web.pages.data.pending import Imported, Pending
from ui.web.pages.data.remembering import take_proposal

DOCUMENTS, SUMMARIES = "Documents", "A system's summaries"
ENCODINGS = {
    "UTF-8": None,
    "Windows, Western": "cp1252",
    "UTF-16": "utf-16",
    "Mac, Western": "mac_roman",
    "Windows, Central European": "cp1250",
    "Windows, Cyrillic": "cp1251",
    "Chinese (GB 18030)": "gb18030",
    "Japanese (Shift JIS)": "cp932",
    "Korean": "cp949",
}
LOOKS_LIKE_A_RUN = (
    "This looks like a run: it has summaries and no documents. "
    f"Choose {SUMMARIES} above, and then the corpus that was summarized."
)


def show_upload(workspace: Workspace, corpora: Sequence[str]) -> None:
    st.subheader("Import", anchor=False)
    pending = _pending()
    files = st.file_uploader(
        "Files to import",
        accept_multiple_files=True,
        key=pending.key("files"),
        on_change=lambda: setattr(pending, "upload", None),
        max_upload_size=MAX_UPLOAD_MEGABYTES,
        label_visibility="collapsed",
    )
    with showing_refusals():
        if files:
            st.session_state.pop("imported", None)
            pending.upload = pending.upload or Upload([(file.name, file) for file in files])
        elif pending.upload:  # Streamlit empties the box when the page is left.
            with st.container(horizontal=True, vertical_alignment="center"):
                show_text(f"Not imported yet: {', '.join(pending.upload.names)}")
                st.button("Discard", on_click=st.session_state.pop, args=("upload", None))
        if pending.upload:
            _show_choices(workspace, corpora, pending, pending.upload)
        elif imported := st.session_state.get("imported"):
            _show_report(imported)
        else:
            show_text(
                "Drop CSV, TSV, Excel, JSON, JSON Lines or Parquet files, text files, .story or "
                ".summary files, a .source and .target or .src and .tgt pair, or the results of an "
                "LLM's batch. You see the first rows before anything is imported.",
                "caption",
            )


def _pending() -> Pending:
    """Return the upload in hand, or a new one if that has been imported."""
    pending: Pending = st.session_state.setdefault("upload", Pending())
    if imported := pending.imported:
        propose_job(EXPLAIN, imported.corpus, imported.run)
        take_proposal()
        st.session_state.update(imported=imported, upload=(pending := Pending()))
    return pending


def _show_choices(
    workspace: Workspace, corpora: Sequence[str], pending: Pending, upload: Upload
) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        holds = st.segmented_control(
            "The upload holds",
            [DOCUMENTS, SUMMARIES],
            default=DOCUMENTS,
            required=True,
            **pending.kept("holds"),
        )
        encoding = sheet = None
        if sheets := upload.sheets():
            sheet = st.selectbox(
                "Sheet", sheets, index=None, placeholder="Find the table", **pending.kept("sheet")
            )
        else:
            chosen = st.selectbox(
                "Encoding", list(ENCODINGS), accept_new_options=True, **pending.kept("encoding")
            )
            encoding = ENCODINGS.get(chosen, chosen)
        limit = st.number_input(
            "First rows", 1, value=None, placeholder="All", width=130, **pending.kept("limit")
        )
    in_order = holds == SUMMARIES and st.checkbox(
        "Match in order",
        help="For a file with no ids: row 1, or line 1, is of the first document.",
        **pending.kept("in-order"),
    )
    preview = upload.preview(encoding, sheet, by_line=in_order)
    if holds == DOCUMENTS and preview.has_only_summaries:
        show_notice(LOOKS_LIKE_A_RUN, "warning")
    st.dataframe(
        preview.cells(),
        hide_index=True,
        row_height=27,
        column_config={
            name: st.column_config.TextColumn(width=_width(cells))
            for name, cells in preview.cells().items()
        },
    )
    name = stem_of(Path(upload.names[0])) if len(upload.names) == 1 else ""
    shared = {"limit": limit, "encoding": encoding, "sheet": sheet, "folder": upload.folder}
    form = ColumnForm(workspace, pending, upload.path, preview, name, shared)
    if holds == DOCUMENTS:
        form.show_for_documents()
    elif corpora:
        form.show_for_summaries(corpora, in_order)
    else:
        show_notice("Import the documents first, then the summaries of them.")


def _width(cells: Sequence[str]) -> int:
    return min(195, max(90, 8 * max(map(len, cells))))


def _show_report(imported: Imported) -> None:
    report, lines = imported.report, [f"Imported {imported.what}."]
    for run, count in report.runs.items():
        lines.append(f"Imported {counted(count, 'summary', 'summaries')} into the run {run}.")
    if report.already_there:
        lines.append(f"Already there: {report.already_there:,}.")
    show_notice(" ".join(lines))
    if warnings := report.warnings():
        show_message("\n".join(warnings), "warning")
