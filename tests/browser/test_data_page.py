import csv
import io
import json
import re

import pytest
from playwright.sync_api import expect

from db.repositories import jobs
from study import export_corpus, export_run, import_corpus
from study.jobs import batch_jobs
from study.kinds.qa.questions import write_questions
from study.runs.browsing import list_corpora, list_runs
from tests.browser.driving import choose
from tests.helpers import ARTICLE, AWKWARD

BY_SYSTEM = "Engineers found cracks in the iron supports. Repairs will take six months, allegedly."


def upload(page, name, content):
    file = {"name": name, "mimeType": "text/csv", "buffer": content}
    page.locator("input[type=file]").set_input_files(file)


def as_excel_saves_it(rows):
    csv.writer(text := io.StringIO(), delimiter=";").writerows(rows)
    return text.getvalue().encode("utf-8-sig")


@pytest.mark.slow
def test_uploaded_summaries_are_explained_and_a_word_is_followed_from_a_url(page, server):
    header = ["ID", "Article", "Highlights", "gpt"]
    bridge = ["007", "\n".join(ARTICLE.sentences), " ".join(ARTICLE.reference), BY_SYSTEM]
    page.goto(f"{server.url}/data")
    upload(page, "news.csv", as_excel_saves_it([header, ["1", AWKWARD, "", AWKWARD], bridge]))
    expect(page.get_by_text("The first document, 1, has 1 sentence and no ref")).to_be_visible()
    choose(page, "Systems' summaries", "gpt")
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Imported 2 summaries into the run news-gpt.")).to_be_visible()
    page.get_by_role("button", name="Start").click()
    expect(page.get_by_role("button", name="Cancel")).to_be_visible()

    tab = page.context.new_page()
    page.close()
    tab.goto(f"{server.url}/data")
    expect(tab.get_by_text("2 of 2 documents · finished")).to_be_visible(timeout=240_000)
    tab.get_by_role("link", name="news-gpt-explained").first.click()
    expect(tab.locator(".caveat")).to_contain_text("not that system's own reasoning")
    expect(tab.locator(".target .text")).to_contain_text(AWKWARD)
    tab.get_by_role("option", name="007").click()
    expect(tab.locator(".target mark", has_text="allegedly")).to_be_visible()
    tab.locator(".target .word", has_text="cracks").click()
    tab.get_by_role("tab", name="Document").click()
    expect(tab).to_have_url(re.compile(r"document=007.*tab=document.*word="))

    reopened = page.context.new_page()
    reopened.goto(tab.url)
    expect(reopened.locator(".trail")).to_contain_text("“cracks” comes from D2")
    source = reopened.locator("[data-pane=document] .sentence:has(.lit)")
    expect(source.locator(".text")).to_have_text(ARTICLE.sentences[1])
    expect(source.locator(".lit")).to_have_text(["cracks"])


def test_a_refused_upload_is_mended_on_the_page_then_renamed_and_deleted(page, news, server):
    page.goto(f"{server.url}/data")
    upload(page, "old.csv", "title,body\nMatch,Müller won.".encode("cp1252"))
    expect(page.get_by_text("old.csv is not UTF-8 text")).to_contain_text("choose its Encoding")
    choose(page, "Encoding", "Windows, Western")
    expect(page.get_by_role("button", name="Import")).to_be_disabled()
    choose(page, "Document", "body")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Imported 1 document into the corpus old.")).to_be_visible()
    assert [record["sentences"] for record in export_corpus(news, "old")] == [["Müller won."]]

    upload(page, "bart.txt", b"He won.\n")
    page.get_by_text("A system's summaries").click()
    page.get_by_text("Match in order").click()
    expect(page.get_by_role("combobox", name="Id")).to_have_count(0)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Imported 1 summary into the run bart.")).to_be_visible()

    page.get_by_role("button", name="Manage").first.click()
    page.get_by_role("dialog").get_by_label("Name").fill("*new*")
    page.get_by_role("button", name="Rename").click()
    expect(page.locator(".entry.corpus b")).to_have_text(["*new*", "news"])
    assert [(run.name, run.corpus) for run in list_runs(news)] == [("bart", "*new*")]
    page.get_by_role("button", name="Manage").first.click()
    page.get_by_text("I am sure").click()
    page.get_by_role("button", name="Delete").click()
    expect(page.locator(".entry.corpus b")).to_have_text(["news"])
    assert (list_corpora(news), list_runs(news)) == ({"news": 3}, [])


def test_the_upload_asks_which_is_the_reference_and_keeps_what_was_chosen(page, news, server):
    importing = page.get_by_role("button", name="Import")
    page.goto(f"{server.url}/data")
    upload(page, "run.jsonl", b'{"id": "a", "summary": ["Hi."], "program": null}')
    expect(page.get_by_role("alert")).to_contain_text("looks like a run")
    page.reload()
    upload(page, "a.csv", b"text,highlights,summary,gpt\nIt sailed.,It left.,It went.,Gone.")
    expect(page.get_by_role("alert")).to_contain_text("both 'highlights' and 'summary'")
    expect(importing).to_be_disabled()
    page.get_by_role("textbox", name="Corpus name").fill("boats")
    choose(page, "Systems' summaries", "gpt")
    page.keyboard.press("Escape")
    choose(page, "Reference summaries", "highlights")
    page.keyboard.press("Escape")
    expect(page.get_by_text("has 1 sentence and a reference of 1")).to_be_visible()
    page.get_by_role("link", name="Playground").click()
    expect(page.get_by_text("Try it on your own text")).to_be_visible()
    page.get_by_role("link", name="Data").click()
    importing.dblclick()
    expect(page.get_by_text("Imported 1 summary into the run boats-gpt.")).to_be_visible()
    assert next(export_corpus(news, "boats"))["reference"] == ["It left."]


def test_the_job_form_and_the_dialog_outlast_a_rename_and_a_job(page, news, server, articles_file):
    import_corpus(news, articles_file, "newer")
    write_questions(news, "news", "a", [("When?", "Monday")])
    name, dialog = page.locator(".st-key-job-name-Explain input"), page.get_by_role("dialog")
    page.goto(f"{server.url}/data")
    choose(page, "Corpus", "news")
    expect(name).to_have_value("news-explained")
    name.fill("mine")
    page.get_by_text("For a study").click()
    page.get_by_role("button", name="Manage").nth(1).click()
    dialog.get_by_label("Name").fill("old")
    page.get_by_role("button", name="Rename").dblclick()
    expect(page.get_by_role("combobox", name="Corpus")).to_have_value("old")
    expect(name).to_have_value("mine")

    with news.database.write() as session:  # A job that ends when the test says so.
        payload = {"corpus": "newer", "run": "r", "limit": None, "system": "lead"}
        (job := jobs.enqueue(session, batch_jobs.SUMMARIZE, payload, jobs.BATCH)).state = "running"
    page.get_by_role("button", name="Manage").nth(1).click()
    expect(dialog).to_contain_text("(3 documents, 1 question)")
    expect(page.get_by_text("Starting")).to_be_attached()
    dialog.get_by_label("Name").fill("half typed")
    batch_jobs.cancel(news, job.id)
    expect(page.get_by_text("Cancelled")).to_be_attached()
    expect(dialog.get_by_label("Name")).to_have_value("half typed")
    with page.expect_download() as started:
        page.get_by_role("button", name="Download the questions").click()
    assert "a,When?,Monday" in started.value.path().read_text(encoding="utf-8")
    dialog.get_by_role("button", name="Close").click()
    page.get_by_text("Summarize", exact=True).click()
    expect(page.locator(".st-key-job-name-Summarize input")).to_have_value("old-joint")
    page.get_by_text("Explain", exact=True).click()
    expect(name).to_have_value("mine")
    expect(page.get_by_label("For a study", exact=True)).to_be_checked()


def test_the_page_reads_a_row_for_each_system_and_lists_of_references(page, news, server):
    rows = [
        {"id": "x", "text": "It sailed.", "target": ["It left.", "It went."], "model": model}
        | {"summary": f"**Boat** by {model}."}
        for model in ("t5", "llm")
    ]
    page.goto(f"{server.url}/data")
    upload(page, "rows.jsonl", "\n".join(map(json.dumps, rows)).encode())
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("alert")).to_contain_text("name their column with System of each row")
    choose(page, "System of each row", "model")
    expect(page.get_by_text("If they are alternatives, tick Lists are")).to_be_visible()
    page.get_by_text("Lists are alternative references", exact=True).click()
    expect(page.get_by_text("has 1 sentence and 2 references")).to_be_visible()
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("Imported 1 summary into the run rows-llm.")).to_be_visible()
    expect(page.get_by_text("Markdown marks (2). To keep it, tick Keep markup.")).to_be_visible()
    assert next(export_corpus(news, "rows"))["references"] == [["It left."], ["It went."]]
    assert next(export_run(news, "rows-t5"))["summary"] == ["Boat by t5."]
