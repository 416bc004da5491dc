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
    vector_dropout: float
    input_dropout: float
    dropout: float
    weight_decay: float
    train_vectors: bool

    def __str__(self) -> str:
        return f"{self.cell} {self.width}"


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
    """What the settings leave to be derived. Members take the cells in turn."""

    cells: tuple[str, ...]
    width: int
    projection: int
    vector_dropout: float
    weight_decay: float
    negatives: float
    rate: float
    batch: int
    epochs: int
    loss: str = "bce"


# SMALL was chosen by cross-validation, FULL follows the competition's leaders, MIDDLE lies between.
SMALL = Size(
    ("gru", "bag"), width=64, projection=128, vector_dropout=0.4, weight_decay=0.5,
    negatives=0.3, rate=0.0035, batch=128, epochs=8,
)  # fmt: skip
MIDDLE = Size(
    ("gru", "bag"), width=128, projection=128, vector_dropout=0.2, weight_decay=0.2,
    negatives=0.5, rate=0.003, batch=256, epochs=6,
)  # fmt: skip
FULL = Size(
    ("gru", "lstm"), width=256, projection=256, vector_dropout=0.1, weight_decay=0.0,
    negatives=1.0, rate=0.002, batch=512, epochs=6, loss="bce+soft-f1",
)  # fmt: skip


def ideal_size(rows: int) -> Size:
    if rows < 120_000:
        return SMALL._replace(batch=min(SMALL.batch, 16 + rows // 100))
    return MIDDLE if rows < 500_000 else FULL


def cells_of(settings: Settings, size: Size) -> tuple[str, ...]:
    return (settings.cell,) if settings.cell else size.cells


def recipe_for(settings: Settings, size: Size, member: int) -> Recipe:
    cells = cells_of(settings, size)
    cell, width = cells[member % len(cells)], chosen(settings.width, size.width)
    projection = chosen(settings.projection, size.projection)
    bag = cell == "bag"  # it spends what recurrence would cost on two wider layers
    network = Network(
        cell=cell,
        width=width,
        projection=2 * projection if bag else projection,
        dense=width if bag else settings.dense,
        vector_dropout=chosen(settings.vector_dropout, size.vector_dropout),
        input_dropout=0.0 if bag else settings.input_dropout,
        dropout=settings.dropout,
        weight_decay=chosen(settings.weight_decay, size.weight_decay),
        train_vectors=settings.train_vectors,
    )
    return Recipe(network, phases_for(settings, size), chosen(settings.negatives, size.negatives))


def phases_for(settings: Settings, size: Size) -> tuple[Phase, ...]:
    pretrain = settings.pretrain_epochs > 0 and settings.sentiment_weight > 0
    loss = chosen(settings.loss, size.loss)
    aims = Aims(
        bce=float("bce" in loss),
        soft_f1=float("soft-f1" in loss),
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
