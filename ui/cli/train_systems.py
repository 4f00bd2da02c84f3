"""`sumprog train` for the summarizers. Each command imports torch itself, because that is slow."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from engine.corpus.readers import read_documents
from engine.errors import SumprogError
from engine.summarizers.catalog import DEFAULT_HUB_MODEL
from engine.summarizers.generator.seq2seq import INPUT_TOKENS
from engine.summarizers.shipped import DEFAULT_VECTORS, WEIGHTS_FILE, shipped_weights
from ui.cli.common import Db, Device, Limit, existing, note
from ui.cli.progress import resumable_training

REWARD_EPOCHS = 3
POINTER_RATE = 3e-3

app = typer.Typer()

Output = Annotated[Path, typer.Option("--output", "-o", help="A folder for the result.")]
Epochs = Annotated[int, typer.Option(min=1)]
Skip = Annotated[int, typer.Option(min=0, help="Hold out the first N documents.")]
Size = Annotated[int, typer.Option(min=1, help="The width of each LSTM.")]
Vectors = Annotated[str, typer.Option(help="A BERT-like model, for its word vectors.")]


@app.command()
def tagger(
    pairs: Annotated[list[Path], typer.Argument(help="Files of 'source' and 'target' sentences.")],
    output: Output,
    validation: Annotated[Path | None, typer.Option(help="Pairs to measure word F1 on.")] = None,
    vectors: Vectors = DEFAULT_VECTORS,
    size: Size = 80,
    epochs: Epochs = 5,
    batch_size: int = 48,
    learning_rate: float = 5e-3,
    seed: int = 0,
    device: Device = "auto",
) -> None:
    """Train the tagger of the spans that a compression may drop."""
    from engine.summarizers.neural.tagger import TaggerLayout
    from engine.training.tagger import read_tagged, train_tagger, word_f1

    schedule = _schedule(epochs, batch_size, learning_rate, seed)
    held_out = read_tagged([validation]) if validation else None
    tagged = read_tagged(pairs)
    with _training_into(output, "--system oracle-compressive"):
        layout = TaggerLayout(vectors=_findable(vectors), size=size)
        trained = train_tagger(tagged, layout, schedule, output, device)
        if held_out:
            note(f"Word F1 on {len(held_out)} pairs: {word_f1(trained, held_out):.1f}")


@app.command()
def exconsumm(
    documents: Annotated[list[Path], typer.Argument(help="Documents with summaries.")],
    output: Output,
    oracle: Annotated[
        Literal["extractive", "compressive", "bow"], typer.Option(help="Whose labels to learn.")
    ] = "extractive",
    state: Annotated[
        Literal["lstm", "average"], typer.Option(help="How the summary so far is kept.")
    ] = "lstm",
    tagger: Annotated[
        Path | None, typer.Option(help="A folder from `train tagger`. Default: the shipped one.")
    ] = None,
    sentence_weights: Annotated[
        tuple[float, float] | None, typer.Option(metavar="DROP KEEP", help="Class weights.")
    ] = None,
    word_weights: Annotated[
        tuple[float, float] | None, typer.Option(metavar="DROP KEEP", help="Class weights.")
    ] = None,
    salience_weight: Annotated[
        float | None, typer.Option(help="Of the loss on which words the reference has.")
    ] = None,
    vectors: Vectors = DEFAULT_VECTORS,
    size: Size = 32,
    max_sentences: Annotated[int, typer.Option(min=1, help="How far it reads.")] = 100,
    skip: Skip = 0,
    epochs: Epochs = 3,
    batch_size: int = 16,
    learning_rate: float = 4e-3,
    seed: int = 0,
    device: Device = "auto",
) -> None:
    """Train ExConSumm. A weight that is not given is the shipped model's."""
    from engine.summarizers.exconsumm import ExConSummLayout
    from engine.summarizers.neural.tagger import SpanTagger
    from engine.training.exconsumm import loss_weights, train_exconsumm

    if tagger and oracle != "compressive":
        raise SumprogError("--tagger goes with --oracle compressive.")
    schedule = _schedule(epochs, batch_size, learning_rate, seed)
    weights = loss_weights(
        oracle,
        **_named(("drop_sentence", "keep_sentence"), sentence_weights or ()),
        **_named(("drop_word", "keep_word"), word_weights or ()),
        **_given(salience=salience_weight),
    )
    layout = ExConSummLayout(
        oracle=oracle,
        state=state,
        vectors=_findable(vectors),
        size=size,
        max_sentences=max_sentences,
    )
    spans = SpanTagger.load(_weights(tagger, "tagger")) if oracle == "compressive" else None
    read = [document for path in documents for document in read_documents(path)][skip:]
    system = "exconsumm-extractive" if oracle == "extractive" else "exconsumm-compressive"
    with _training_into(output, f"--system {system}"):
        train_exconsumm(read, layout, weights, schedule, output, device, spans)


@app.command()
def ranker(
    documents: Annotated[list[Path], typer.Argument(help="Documents with summaries.")],
    output: Output,
    encoder: Annotated[
        str, typer.Option(help="A seq2seq summarizer, for its encoder.")
    ] = DEFAULT_HUB_MODEL,
    size: Size = 48,
    skip: Skip = 0,
    epochs: Epochs = 4,
    batch_size: int = 8,
    learning_rate: float = 3e-3,
    seed: int = 0,
    device: Device = "auto",
) -> None:
    """Train the ranker that chooses among a generator's drafts."""
    from engine.training.ranker import train_ranker

    schedule = _schedule(epochs, batch_size, learning_rate, seed)
    read = [document for path in documents for document in read_documents(path)][skip:]
    with _training_into(output, "--system joint", "--ranker"):
        train_ranker(read, _findable(encoder), size, schedule, output, device)


@app.command()
def generator(
    run: Annotated[
        str, typer.Argument(help="Gold programs, or a search, best made with --candidates 1.")
    ],
    output: Output,
    system: Annotated[Literal["joint", "extract-and-build"], typer.Option()] = "joint",
    form: Annotated[
        Literal["pointer", "seq2seq"],
        typer.Option(help="A small pointer network, or a LoRA that writes programs as text."),
    ] = "pointer",
    extractor: Annotated[
        Path | None, typer.Option(help="An ExConSumm to start from. Default: the shipped one.")
    ] = None,
    limit: Limit = None,
    epochs: Annotated[int, typer.Option(min=1, help="Of imitating the programs.")] = 2,
    reward_epochs: Annotated[
        int | None, typer.Option(min=0, help=f"Of raising the reward. Default: {REWARD_EPOCHS}.")
    ] = None,
    least_module_share: Annotated[
        float | None, typer.Option(help="The share of steps that each module should have.")
    ] = None,
    most_shape_share: Annotated[
        float | None, typer.Option(help="The most that one shape should have of any place.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(help="A seq2seq's hub name or folder. Default: bart-base.")
    ] = None,
    rank: Annotated[int | None, typer.Option(min=1, help="Of its LoRA. Default: 16.")] = None,
    input_tokens: Annotated[
        int | None, typer.Option(min=16, help=f"How far it reads. Default: {INPUT_TOKENS}.")
    ] = None,
    batch_size: int = 16,
    learning_rate: Annotated[
        float | None, typer.Option(help="Default: 0.003, or 0.0007 for a seq2seq.")
    ] = None,
    seed: int = 0,
    device: Device = "auto",
    db: Db = None,
) -> None:
    """Train an SP generator on a run's programs."""
    from engine.training.generator import Objective
    from engine.training.lora import LoraSettings
    from study.runs.training import train_generator_on_run, train_tuned_generator_on_run

    shares = _given(least_module_share=least_module_share, most_shape_share=most_shape_share)
    lora = _given(base=base and _findable(base), rank=rank)
    if form == "seq2seq":
        _refuse("pointer", _given(extractor=extractor, reward_epochs=reward_epochs) | shares)
        rate = LoraSettings().learning_rate if learning_rate is None else learning_rate
        settings = LoraSettings(**lora, **dict(_schedule(epochs, batch_size, rate, seed)))
        train = partial(
            train_tuned_generator_on_run,
            settings=settings,
            input_tokens=input_tokens or INPUT_TOKENS,
        )
    else:
        _refuse("seq2seq", lora | _given(input_tokens=input_tokens))
        rate = POINTER_RATE if learning_rate is None else learning_rate
        rewarded = REWARD_EPOCHS if reward_epochs is None else reward_epochs
        train = partial(
            train_generator_on_run,
            extractor=_weights(extractor, "exconsumm-extractive"),
            objective=Objective.checked(shares, "Training settings"),
            schedules=(
                _schedule(epochs, batch_size, rate, seed),
                _schedule(rewarded, 2 * batch_size, rate / 2, seed),
            ),
        )
    with _training_into(output, f"--system {system}"):
        train(existing(db), run, system, folder=output, limit=limit, device=device)


def _given(**options: Any) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value is not None}


def _refuse(form: str, options: Mapping[str, Any]) -> None:
    for name in options:
        raise SumprogError(f"--{name.replace('_', '-')} goes with --form {form}.")


def _schedule(epochs: int, batch_size: int, learning_rate: float, seed: int) -> Any:
    from engine.training.fitting import Schedule

    values = {"epochs": epochs, "batch_size": batch_size, "learning_rate": learning_rate}
    return Schedule.checked(values | {"seed": seed}, "Training settings")


def _named(names: Sequence[str], values: Sequence[float]) -> dict[str, float]:
    return dict(zip(names, values, strict=False))


def _weights(folder: Path | None, shipped: str) -> Path:
    return folder / WEIGHTS_FILE if folder else shipped_weights(shipped)


def _findable(model: str) -> str:
    """The name is saved with the weights, which may be used from another folder."""
    return str(Path(model).resolve()) if Path(model).is_dir() else model


@contextmanager
def _training_into(folder: Path, use: str, flag: str = "--model") -> Iterator[None]:
    with resumable_training(folder):
        yield
    note(f"Give this folder to `sumprog summarize {use} {flag}`:")
    print(folder)
