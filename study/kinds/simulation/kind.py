from study.core import practice
from study.core.kind import Kind
from study.kinds.simulation import answers, form, items, methods, report, tasks
from study.kinds.simulation.for_models import FOR_MODELS
from study.kinds.simulation.protocol import PRESETS, SimulationProtocol

SIMULATION = Kind(
    title="Simulatability",
    protocol=SimulationProtocol,
    fields=form.fields,
    choose_items=items.choose_items,
    tutorial=practice.STOPS,
    next_stop=tasks.next_stop,
    screen=tasks.screen,
    design=methods.design,
    findings=report.findings,
    for_models=FOR_MODELS,
    export=answers.export,
    columns=answers.columns,
    arm=tasks.arm_of,
    presets=PRESETS,
)
