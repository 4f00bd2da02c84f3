from study.core.kind import Grading, Kind
from study.kinds.qa import answers, form, grading, protocol, report, tasks

QA = Kind(
    title="Question answering",
    protocol=protocol.QaProtocol,
    fields=form.fields,
    choose_items=protocol.choose_items,
    tutorial=tasks.TUTORIAL_STOPS,
    next_stop=tasks.next_stop,
    screen=tasks.screen,
    design=report.design,
    findings=report.findings,
    export=answers.export,
    columns=answers.columns,
    grading=Grading(grading.next_form, grading.save_grade, grading.undo_grade),
    progress_note=grading.progress_note,
)
