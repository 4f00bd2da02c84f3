"""The tables of Saha et al. that need no people, by their numbers in the paper."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from engine.metrics.rouge import LABELS, METRICS, best_scores, rouge_signature
from engine.metrics.significance import RESAMPLES, Estimate, bootstrap_mean
from engine.metrics.tables import Table, format_p
from engine.program.tree import height, shape
from study.experiments.lab import Lab, Summaries

FULL_SEARCH = "SP-Search"
JOINT = "SP Model (Joint)"
SHAPES_LISTED = 10
SEARCH_METRICS = ("rouge1", "rouge2", "rougeL")


@dataclass(frozen=True, slots=True)
class Experiment:
    table: Table
    rows: dict[str, dict[str, Any]]
    documents: int
    signature: str


def baselines_and_ablations(lab: Lab) -> Experiment:
    top_k = lab.settings.top_k
    systems = {"Random SP": lab.random_programs(), f"Top-{top_k} sentences": lab.top(top_k)}
    if lab.oracle_model:
        systems["BART-oracle (beam)"] = lab.oracle(sampling=False)
        systems["BART-oracle (sample)"] = lab.oracle(sampling=True)
    systems["SP-Search leaves"] = lab.searched_leaves()
    systems["SP-Search top-1"] = lab.searched(candidates=1)
    systems[FULL_SEARCH] = lab.searched()
    systems |= {f"Without {name}": lab.searched(without=[name]) for name in lab.modules.modules}
    return _compare(lab, systems)


def generators(lab: Lab) -> Experiment:
    """ExConSumm stands in for MatchSum, as it does in Extract-and-Build."""
    top_k = lab.settings.top_k
    joint = lab.summarized("joint", model=lab.generator)  # First, so that a wrong one fails soon.
    systems = {
        "ExConSumm, extractive": lab.summarized("exconsumm-extractive"),
        **_abstractive(lab),
        "Random SP (Joint)": lab.summarized("random-sp", seed=lab.seed),
        "Random SP (Extract-and-Build)": lab.summarized(
            "random-sp", form="extract-and-build", seed=lab.seed
        ),
        JOINT: joint,
        "SP Model (Extract-and-Build)": lab.summarized("extract-and-build"),
        f"Top-{top_k} sentences (oracle)": lab.top(top_k),
        "SP-Search leaves (oracle)": lab.searched_leaves(),
        "SP-Search top-1 (oracle)": lab.searched(candidates=1),
        "SP-Search (oracle)": lab.searched(),
    }
    return _compare(lab, systems, against=JOINT)


def tree_shapes(lab: Lab) -> Experiment:
    programs = lab.programs()
    heights = {shape(tree): height(tree) for program in programs for tree in program.trees}
    counts = [Counter(map(shape, program.trees)) for program in programs]
    trees = [len(program.trees) for program in programs]
    rows, lines = {}, []
    for name, count in sum(counts, Counter[str]()).most_common(SHAPES_LISTED):
        share = bootstrap_mean([100 * count[name] for count in counts], lab.seed, trees)
        rows[name] = {"height": heights[name], "trees": count, "percent": _interval(share)}
        lines.append([name, str(heights[name]), str(count), _cell(share)])
    return _experiment(lab, Table(["Tree shape", "Height", "Trees", "Percent"], lines), rows)


def search_sizes(lab: Lab) -> Experiment:
    systems = {FULL_SEARCH: lab.searched()}
    for label, name, step in (("k", "top_k", 1), ("Q", "queue_size", 10), ("H", "max_height", 1)):
        usual = getattr(lab.settings, name)
        for value in (usual - step, usual + step):
            if value > 0:
                systems[f"{label} = {value}"] = lab.searched(**{name: value})
    systems["Greedy"] = lab.searched(beams=1, candidates=1)
    systems["Top candidate only"] = lab.searched(candidates=1)
    return _compare(lab, systems)


def optimised_metrics(lab: Lab) -> Experiment:
    return _vary_metric(lab, "metric", "Optimising")


def leaf_metrics(lab: Lab) -> Experiment:
    return _vary_metric(lab, "leaf_metric", "Leaves by")


def one_sentence_summaries(lab: Lab) -> Experiment:
    systems = {
        "Lead-1": lab.lead(1),
        "SP-Search leaves": lab.searched_leaves(),
        "Top-1 sentence": lab.top(1),
        "Random SP": lab.random_programs(),
    }
    if lab.oracle_model:
        # bart-large-xsum's own minimum length.
        systems["BART-oracle (sample)"] = lab.oracle(sampling=True, min_tokens=11)
    systems["SP-Search top-1"] = lab.searched(candidates=1)
    systems[FULL_SEARCH] = lab.searched()
    return _compare(lab, systems)


def one_sentence_generators(lab: Lab) -> Experiment:
    if lab.generator is None:
        lab.notes.append(
            "The shipped generator learned summaries of several sentences. For the paper's "
            "setting, train one on this corpus and give it as --generator."
        )
    joint = lab.summarized("joint", model=lab.generator)
    systems = {
        **_abstractive(lab),
        "Random SP (Joint)": lab.random_programs(from_any_sentence=True),
        JOINT: joint,
        "SP-Search (oracle)": lab.searched(),
    }
    return _compare(lab, systems, against=JOINT)


TABLES: dict[str, Callable[[Lab], Experiment]] = {
    "table1": baselines_and_ablations,
    "table3": generators,
    "table5": tree_shapes,
    "table6": search_sizes,
    "table7": optimised_metrics,
    "table8": leaf_metrics,
    "table10": one_sentence_summaries,
    "table11": one_sentence_generators,
}


def _abstractive(lab: Lab) -> dict[str, Summaries]:
    model = lab.oracle_model
    return {model: lab.summarized("hub", model=model)} if model else {}


def _vary_metric(lab: Lab, setting: str, label: str) -> Experiment:
    others = [metric for metric in SEARCH_METRICS if metric != getattr(lab.settings, setting)]
    varied = {f"{label} {LABELS[metric]}": lab.searched(**{setting: metric}) for metric in others}
    return _compare(lab, {FULL_SEARCH: lab.searched()} | varied)


def _compare(lab: Lab, systems: Mapping[str, Summaries], against: str = FULL_SEARCH) -> Experiment:
    """Give each system's means with intervals, and a paired test against one of them."""
    scores = {
        name: [
            best_scores(ours, document.references)
            for ours, document in zip(found, lab.documents, strict=True)
        ]
        for name, found in systems.items()
    }
    rows: dict[str, dict[str, Any]] = {}
    lines = []
    for name, own in scores.items():
        rows[name], cells = {}, []
        for metric in METRICS:
            mean = bootstrap_mean([score[metric] for score in own], lab.seed)
            gaps = [a[metric] - b[metric] for a, b in zip(own, scores[against], strict=True)]
            p = None if name == against else bootstrap_mean(gaps, lab.seed).p
            rows[name][metric] = _interval(mean) | {"p": p}
            cells.append(_cell(mean))
        lines.append([name, *cells, format_p(rows[name]["rouge2"]["p"])])
    return _experiment(lab, Table(["System", *LABELS.values(), "p (ROUGE-2)"], lines), rows)


def _interval(estimate: Estimate) -> dict[str, float | None]:
    return {"mean": estimate.mean, "low": estimate.low, "high": estimate.high}


def _cell(estimate: Estimate) -> str:
    interval = "" if estimate.low is None else f" [{estimate.low:.1f}, {estimate.high:.1f}]"
    return f"{estimate.mean:.1f}{interval}"


def _experiment(lab: Lab, table: Table, rows: dict[str, dict[str, Any]]) -> Experiment:
    rouge = rouge_signature(any(document.other_references for document in lab.documents))
    signature = f"{rouge}|modules:{lab.modules.fingerprint}|bootstrap:{RESAMPLES}|seed:{lab.seed}"
    return Experiment(table, rows, len(lab.documents), signature)
