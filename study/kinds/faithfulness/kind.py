from study.core.kind import Kind
from study.kinds.faithfulness import form, protocol, ratings, report, tasks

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
    export=ratings.export,
    columns=ratings.columns,
)
