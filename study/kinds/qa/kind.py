from study.core.kind import Grading, Kind
from study.kinds.qa import answers, form, grading, protocol, report, tasks
from study.kinds.qa.for_models import FOR_MODELS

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
    for_models=FOR_MODELS,
    export=answers.export,
    columns=answers.columns,
    grading=Grading(grading.next_form, grading.save_grade, grading.undo_grade),
    progress_note=grading.progress_note,
)
