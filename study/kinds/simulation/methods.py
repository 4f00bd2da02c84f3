"""The simulation study's part of the methods paragraph."""

from collections.abc import Sequence

from db.tables.studies import StudyItemRow
from engine.wording import counted
from study.core.reporting.raters import listed
from study.core.statistics import describe_bootstrap
from study.kinds.simulation.effect import Score
from study.kinds.simulation.items import RANDOM_PROGRAMS
from study.kinds.simulation.protocol import SimulationProtocol
from study.kinds.simulation.scoring import LABELS


def design(protocol: SimulationProtocol, items: Sequence[StudyItemRow]) -> str:
    tests = counted(protocol.test_documents, "document")
    examples = counted(protocol.training_documents, "other document")
    opening = (
        f"Participants saw a document and its summary from the run “{protocol.run}”, and built "
        "the Summarization Program that they thought had produced it, with module outputs "
        f"{'shown' if protocol.show_outputs else 'hidden'}. "
    )
    if left_out := sum(item.content.get("without_source", 0) for item in items):
        opening += f"We left out {counted(left_out, 'summary sentence')} that had no source. "
    if not protocol.is_controlled:
        return (
            f"{opening}The plan was for each to do so for {tests}, study the model's programs for "
            f"{examples}, and do the first ones again without seeing their earlier answers. "
            "There was no control arm, so a gain includes the effect of practice."
        )
    return (
        f"{opening}The plan was for each to do so for one set of {tests}, study {examples}, and "
        f"do a second set of {tests}. One arm was shown the summaries with the model's programs, "
        "and a control arm the same summaries without them. Arm and order of the two sets were "
        "randomised in blocks of four, and an abandoned place was offered to the next person."
    )


def describe_answers(protocol: SimulationProtocol, submitted: int, used: Sequence[Score]) -> str:
    people = counted(len({score.person for score in used}), "participant")
    if protocol.is_controlled:
        sizes = (
            f"{len({s.person for s in used if s.condition.arm == arm}):,} in the {arm} arm"
            for arm in protocol.arms
        )
        people += f" ({listed(sizes)})"
    return (
        f"Of {counted(submitted, 'submitted program')}, the scores rest on the {len(used):,} that "
        f"were executed and had a counterpart in the other test, by {people} on "
        f"{counted(len({score.document for score in used}), 'document')}."
    )


def describe_analysis(protocol: SimulationProtocol) -> str:
    effect = (
        "the difference between the arms in the mean of each participant's gain"
        if protocol.is_controlled
        else "the mean gain over answers paired by participant and document"
    )
    people = "participants (within arm and set order)" if protocol.is_controlled else "participants"
    return (
        "Each program was executed with the run's own modules and compared with the model's: by "
        "ROUGE F1 of the whole summary, and tree by tree by F1 of the leaves, F1 of the modules "
        f"and exact match. The primary metric is {LABELS[protocol.primary_metric]}, and the effect "
        f"is {effect}. The floors are {RANDOM_PROGRAMS} random programs a document, with tree "
        "shapes from the run, and a copy of the closest sentence by ROUGE-L. "
        f"{describe_bootstrap(people, 'documents', protocol.seed)} The tests of the other metrics "
        "are not corrected for multiple comparisons."
    )
