from study.core import practice
from study.core.kind import Kind
from study.kinds.annotation import answers, forgetting, form, items, report, tasks
from study.kinds.annotation.protocol import AnnotationProtocol

ANNOTATION = Kind(
    title="Gold programs",
    protocol=AnnotationProtocol,
    fields=form.fields,
    choose_items=items.choose_items,
    tutorial=practice.STOPS,
    next_stop=tasks.next_stop,
    screen=tasks.screen,
    design=report.design,
    findings=report.findings,
    export=answers.export,
    columns=answers.columns,
    forget=forgetting.forget,
)
