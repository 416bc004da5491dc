"""A recipe is data: a network and its phases, from the settings and the number of rows."""

from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from insincere.settings import Settings

T = TypeVar("T")


@dataclass(frozen=True)
class Network:
    cell: str
    width: int
    projection: int
    dense: int
    input_dropout: float
    dropout: float
    train_vectors: bool


class Aims(NamedTuple):
    """The weight of each term of the loss."""

    bce: float
    soft_f1: float
    sentiment: float


@dataclass(frozen=True)
class Phase:
    aims: Aims
    rate: float
    schedule: str
    batch: int
    epochs: int


@dataclass(frozen=True)
class Recipe:
    network: Network
    phases: tuple[Phase, ...]
    negatives: float

    def rows_drawn(self, positives: int, negatives: int) -> float:
        """Over all epochs."""
        return sum(phase.epochs for phase in self.phases) * (positives + self.negatives * negatives)


class Size(NamedTuple):
    """What the settings leave to be derived."""

    width: int
    projection: int
    negatives: float
    rate: float
    batch: int
    epochs: int


def ideal_size(rows: int) -> Size:
    """Small sets follow cross-validation; the competition's size follows its published leaders."""
    if rows < 150_000:
        return Size(96, 128, negatives=0.3, rate=0.003, batch=min(128, rows // 20 + 8), epochs=5)
    if rows < 600_000:
        return Size(128, 128, negatives=0.5, rate=0.003, batch=256, epochs=5)
    return Size(256, 256, negatives=1.0, rate=0.002, batch=512, epochs=5)


def recipe_for(settings: Settings, size: Size, member: int) -> Recipe:
    network = Network(
        cell=("gru", "lstm")[member % 2] if settings.cell == "both" else settings.cell,
        width=chosen(settings.width, size.width),
        projection=chosen(settings.projection, size.projection),
        dense=settings.dense,
        input_dropout=settings.input_dropout,
        dropout=settings.dropout,
        train_vectors=settings.train_vectors,
    )
    return Recipe(network, phases_for(settings, size), chosen(settings.negatives, size.negatives))


def phases_for(settings: Settings, size: Size) -> tuple[Phase, ...]:
    pretrain = settings.pretrain_epochs > 0 and settings.sentiment_weight > 0
    aims = Aims(
        bce=float("bce" in settings.loss),
        soft_f1=float("soft-f1" in settings.loss),
        sentiment=0.0 if pretrain else settings.sentiment_weight,
    )
    main = Phase(
        aims,
        chosen(settings.rate, size.rate),
        settings.schedule,
        chosen(settings.batch, size.batch),
        chosen(settings.epochs, size.epochs),
    )
    if not pretrain:
        return (main,)
    first = Phase(
        Aims(0.0, 0.0, settings.sentiment_weight),
        settings.pretrain_rate,
        settings.schedule,
        settings.pretrain_batch,
        settings.pretrain_epochs,
    )
    return first, main


def chosen(setting: T | None, derived: T) -> T:
    return derived if setting is None else setting
