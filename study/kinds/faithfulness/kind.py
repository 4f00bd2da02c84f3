from study.core.kind import Kind
from study.kinds.faithfulness import form, protocol, ratings, report, tasks
from study.kinds.faithfulness.for_models import FOR_MODELS

FAITHFULNESS = Kind(
    title="Module faithfulness",
    protocol=protocol.FaithfulnessProtocol,
    fields=form.fields,
    choose_items=protocol.choose_items,
    tutorial=tasks.TUTORIAL_STOPS,
    next_stop=tasks.next_stop,
    screen=tasks.screen,
    design=report.design,
    findings=report.findings,
    for_models=FOR_MODELS,
    export=ratings.export,
    columns=ratings.columns,
)
