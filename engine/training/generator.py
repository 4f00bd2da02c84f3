"""Trains an SP generator: first to imitate a search, then to raise its expected reward."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
from pydantic import Field
from torch import nn
from tqdm import tqdm

from engine.corpus.document import Document
from engine.modules.backends.devices import choose_device
from engine.modules.execution import execute, execute_stored
from engine.modules.executor import Executor
from engine.modules.interface import StepStore
from engine.program.tree import Program, Step, shape, used_sentences
from engine.summarizers.exconsumm import ExConSumm
from engine.summarizers.generator.grammar import Token
from engine.summarizers.generator.layout import Kind, limits_of
from engine.summarizers.generator.network import GeneratorLayout, PointerGenerator, Source
from engine.summarizers.shipped import WEIGHTS_FILE
from engine.training.fitting import Schedule, fit
from engine.training.resuming import job_digest, read_checkpoint
from engine.training.rewards import Habit, measure_habits, worths
from engine.training.searched import Searched, within_reach
from engine.validation import Settings

# How fast a price falls, against how fast it rises. Over two or three extracts, all programs change
# at once, and a price that fell as fast would swing to the end of the training.
PRICE_FALL = {"joint": 1.0, "extract-and-build": 0.1}


class Objective(Settings):
    """The reward is in ROUGE points, and so are the costs."""

    samples: int = Field(default=8, ge=2)
    rouge2_share: float = Field(default=0.8, ge=0, le=1)
    flaw_cost: float = Field(default=1.0, ge=0)
    repeat_cost: float = Field(default=4.0, ge=0)
    reversal_cost: float = Field(default=0.7, ge=0)
    imitation: float = Field(default=0.01, ge=0)
    entropy: float = Field(default=0.05, ge=0)
    least_module_share: float = Field(default=0.15, ge=0, le=1)
    most_shape_share: float = Field(default=0.65, gt=0, le=1)
    measured_documents: int = Field(default=150, ge=1)


@dataclass(frozen=True, slots=True)
class Example:
    """`source` is what the model will be given. `lesson` holds the leaves of `targets`."""

    document: Document
    source: Source
    lesson: Source
    targets: list[list[Token]]


def train_generator(
    searched: Sequence[Searched],
    kind: Kind,
    extractor: ExConSumm,
    executor: Executor,
    store: StepStore,
    objective: Objective,
    schedules: tuple[Schedule, Schedule],
    folder: Path,
    device: str,
) -> PointerGenerator:
    """`store` holds the search's steps. `executor` runs the few that measure the modules' habits.

    The generator keeps a frozen copy of the extractor's document encoder.
    """
    imitating, rewarding = schedules
    usable = within_reach(searched, lambda _: extractor.layout.max_sentences)
    job = job_digest([kind, objective, schedules, extractor.layout, *usable])
    read_checkpoint(folder / "imitation.pt", job)
    torch.manual_seed(imitating.seed)
    network = PointerGenerator(layout_for(usable, kind, extractor, executor.arities))
    network.encoder.load_state_dict(extractor.encoder.state_dict())
    network.to(choose_device(device))
    examples = [
        example_of(*pair, network, extractor) for pair in tqdm(usable, "Reading", unit="doc")
    ]
    fit(
        network,
        examples,
        lambda batch: imitation_loss(batch, network),
        imitating,
        folder / "imitation.pt",
        job,
    )
    if rewarding.epochs:
        torch.manual_seed(rewarding.seed)
        habits = habits_of(examples, network, executor, store, objective.measured_documents)
        usual_length = fmean(len(example.document.sentences) for example in examples)
        loss = RewardLoss(network, objective, store, habits, usual_length)
        fit(loss, examples, loss, rewarding, folder / "reward.pt", job)
    network.save(folder / WEIGHTS_FILE)
    return network


def layout_for(
    searched: Sequence[Searched], kind: Kind, extractor: ExConSumm, arities: Mapping[str, int]
) -> GeneratorLayout:
    programs = [program for _, programs in searched for program in programs]
    return GeneratorLayout(
        **limits_of(programs, kind, arities),
        shapes=Counter(shape(tree) for _, (best, *_) in searched for tree in best.trees),
        vectors=extractor.layout.vectors,
        encoder_size=extractor.layout.size,
        max_sentences=extractor.layout.max_sentences,
    )


def example_of(
    document: Document, programs: Sequence[Program], network: PointerGenerator, extractor: ExConSumm
) -> Example:
    whole = network.source(document.sentences, range(len(document.sentences)))
    targets = [network.grammar.tokens(program) for program in programs]
    if network.layout.kind == "joint":
        return Example(document, whole, whole, targets)
    used = used_sentences(*programs)
    extracted = sorted(extractor.select(document.sentences))
    return Example(document, whole.only(extracted), whole.only(used), targets)


def imitation_loss(batch: Sequence[Example], network: PointerGenerator) -> torch.Tensor:
    """The negative log-likelihood of one of each document's programs, drawn anew each time."""
    given = [example.targets[int(torch.randint(len(example.targets), ()))] for example in batch]
    return -network.decode(
        [example.lesson for example in batch], [False], given
    ).log_probability.mean()


def habits_of(
    examples: Sequence[Example],
    network: PointerGenerator,
    executor: Executor,
    store: StepStore,
    count: int,
) -> dict[str, Habit]:
    """Run sampled programs, and measure the modules on the steps that the search never tried."""
    some = [examples[at] for at in torch.randperm(len(examples))[:count].tolist()]
    with torch.no_grad():
        written = network.decode([example.source for example in some], [True]).tokens
    pairs = [
        (network.grammar.program(tokens), example.document.sentences)
        for tokens, example in zip(written, some, strict=True)
    ]
    untried: list[tuple[Document, Step]] = []
    for example, known, run in zip(
        some, execute_stored(pairs, store), execute(pairs, executor), strict=True
    ):
        steps = zip(known.steps(), run.steps(), strict=True)
        untried += [(example.document, step) for stored, step in steps if stored.text is None]
    return measure_habits(untried)


class RewardLoss(nn.Module):
    """REINFORCE, with a price on each module and shape that keeps the programs varied.

    A price rises while the likeliest programs break its bound and falls while they keep it, so
    the model learns to use a rare module where that costs least. Decoding knows no price.
    Long and short documents have prices of their own, or one kind would carry all the variety.
    """

    PRICE_STEP = 0.15
    PRICE_KICK = 3.0

    def __init__(
        self,
        network: PointerGenerator,
        objective: Objective,
        store: StepStore,
        habits: Mapping[str, Habit],
        usual_length: float,
    ) -> None:
        super().__init__()
        self.network, self.objective, self.store, self.habits = network, objective, store, habits
        self.usual_length, layout = usual_length, network.layout
        # The last cell is for every shape that the search never found.
        self.cells = {shape: at for at, shape in enumerate(layout.shapes)}
        bounds = len(layout.arities) + layout.max_trees * (len(self.cells) + 1)
        self.prices = nn.Buffer(torch.zeros(2, bounds))
        self.excess = nn.Buffer(torch.zeros(2, bounds))

    def forward(self, batch: Sequence[Example]) -> torch.Tensor:
        network, objective = self.network, self.objective
        width = 1 + objective.samples
        decoded = network.decode(
            [example.source for example in batch], [False] + [True] * (width - 1)
        )
        programs = [network.grammar.program(tokens) for tokens in decoded.tokens]
        groups = [
            (example.document, programs[at * width : (at + 1) * width])
            for at, example in enumerate(batch)
        ]
        share = objective.rouge2_share
        costs = objective.flaw_cost, objective.repeat_cost, objective.reversal_cost
        points = torch.tensor([1 - share, share, *(-cost for cost in costs)])
        breaches = torch.tensor([self._breaches(program) for program in programs])
        fines = self._fines(batch, breaches.view(len(batch), width, -1))
        earned = torch.tensor(worths(groups, self.store, self.habits)) @ points
        sampled = (earned.view(-1, width) - fines)[:, 1:].to(network.device)
        advantages = sampled - sampled.mean(1, keepdim=True)
        gain = (advantages * decoded.log_probability.view(-1, width)[:, 1:]).mean()
        loss = -gain - objective.entropy * decoded.entropy.mean()
        return loss + objective.imitation * imitation_loss(batch, network)

    def _fines(self, batch: Sequence[Example], breaches: torch.Tensor) -> torch.Tensor:
        """Return what each program pays, and move the prices by each document's first program."""
        is_long = torch.tensor(
            [len(example.document.sentences) > self.usual_length for example in batch]
        )
        prices = (self.prices + self.PRICE_KICK * self.excess).clamp(min=0)[is_long.long()]
        for kind in is_long.unique():
            excess = breaches[is_long == kind, 0].mean(0)
            self.excess[int(kind)].lerp_(excess, 0.2)
        change = nn.functional.leaky_relu(self.excess, PRICE_FALL[self.network.layout.kind])
        self.prices = (self.prices + self.PRICE_STEP * change).clamp(min=0)
        return (breaches * prices[:, None]).sum(2)

    def _breaches(self, program: Program) -> list[float]:
        """Return how many steps each module lacks, and how far each shape is over its share.

        Each place in the program is counted apart, or one template would meet every bound.
        """
        layout, objective = self.network.layout, self.objective
        steps = Counter(step.module for step in program.steps())
        shapes = np.zeros((layout.max_trees, len(self.cells) + 1))
        for place, tree in enumerate(program.trees):
            shapes[place] -= objective.most_shape_share
            shapes[place, self.cells.get(shape(tree), -1)] += 1
        return [
            *(
                objective.least_module_share * steps.total() - steps[module]
                for module in layout.arities
            ),
            *shapes.ravel().tolist(),
        ]
