"""A recipe is data: a network and its training phases, from the settings and the rows."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from insincere.setting_rules import items_of
from insincere.settings import Settings


@dataclass(frozen=True)
class ModelConfig:
    """What an encoder is built from. Any other setting is in `settings`."""

    cell: str
    width: int
    projection: int
    dense: int
    vector_dropout: float
    input_dropout: float
    dropout: float
    weight_decay: float
    train_vectors: bool
    settings: Settings = field(repr=False)
    tuned_words: int = 0

    def as_json(self) -> dict[str, Any]:
        return {one.name: getattr(self, one.name) for one in fields(self) if one.name != "settings"}

    def __str__(self) -> str:
        return f"{self.cell} {self.width}"


class LossWeights(NamedTuple):
    bce: float
    soft_f1: float
    auxiliary: tuple[float, ...]  # in the order of `Settings.target_weights`


@dataclass(frozen=True)
class Phase:
    loss_weights: LossWeights
    learning_rate: float
    schedule: str
    batch_size: int
    epochs: int


class SizeDefaults(NamedTuple):
    """The values of the settings that are left on `auto`, under those settings' names."""

    size: str
    cell: str
    width: int
    projection: int
    vector_dropout: float
    dropout: float
    weight_decay: float
    negatives: float
    rate: float
    batch: int
    epochs: int
    loss: str = "bce"
    tuned_words: int = 0

    def under(self, settings: Settings) -> "SizeDefaults":
        given = {name: getattr(settings, name) for name in self._fields}
        return self._replace(**{name: value for name, value in given.items() if value is not None})

    @property
    def cells(self) -> list[str]:
        return items_of(self.cell)


@dataclass(frozen=True)
class Recipe:
    model: ModelConfig
    phases: tuple[Phase, ...]
    values: SizeDefaults  # what the settings came to, with none left on `auto`

    def rows_drawn(self, positives: int, negatives: int) -> float:
        """Over all epochs."""
        epochs = sum(phase.epochs for phase in self.phases)
        return epochs * (positives + self.values.negatives * negatives)


# SMALL and MIDDLE were chosen on validation rows. FULL continues their trend: see docs/recipe.md.
SMALL = SizeDefaults(
    "small", "gru,bag", width=64, projection=128, vector_dropout=0.4, dropout=0.2,
    weight_decay=0.5, negatives=0.3, rate=0.0035, batch=128, epochs=8,
)  # fmt: skip
MIDDLE = SizeDefaults(
    "middle", "gru,lstm", width=128, projection=128, vector_dropout=0.1, dropout=0.1,
    weight_decay=0.3, negatives=0.3, rate=0.006, batch=256, epochs=8, tuned_words=4000,
)  # fmt: skip
FULL = SizeDefaults(
    "full", "gru,lstm", width=256, projection=128, vector_dropout=0.1, dropout=0.1,
    weight_decay=0.2, negatives=0.3, rate=0.004, batch=512, epochs=8, tuned_words=6000,
)  # fmt: skip
SIZES = {defaults.size: defaults for defaults in (SMALL, MIDDLE, FULL)}
MIDDLE_FROM_ROWS, FULL_FROM_ROWS = 120_000, 500_000
MIN_BATCH, STEPS_PER_EPOCH = 16, 100  # a tiny set needs smaller batches to get enough steps


def defaults_for(settings: Settings, rows: int) -> SizeDefaults:
    """What suits this many training rows, if there is time for it."""
    by_rows = SMALL if rows < MIDDLE_FROM_ROWS else MIDDLE if rows < FULL_FROM_ROWS else FULL
    defaults = SIZES[settings.size] if settings.size else by_rows
    if defaults is SMALL:
        defaults = SMALL._replace(batch=min(SMALL.batch, MIN_BATCH + rows // STEPS_PER_EPOCH))
    return defaults.under(settings)


def recipe_for(settings: Settings, defaults: SizeDefaults, cell: str) -> Recipe:
    values = defaults.under(settings)
    is_bag = cell == "bag"  # it spends what recurrence would cost on two wider layers
    model = ModelConfig(
        cell=cell,
        width=values.width,
        projection=2 * values.projection if is_bag else values.projection,
        dense=values.width if is_bag else settings.dense,
        vector_dropout=values.vector_dropout,
        input_dropout=0.0 if is_bag else settings.input_dropout,
        dropout=values.dropout,
        weight_decay=values.weight_decay,
        train_vectors=settings.train_vectors,
        settings=settings,
        tuned_words=values.tuned_words,
    )
    return Recipe(model, phases_for(settings, values), values)


def phases_for(settings: Settings, values: SizeDefaults) -> tuple[Phase, ...]:
    auxiliary = tuple(settings.target_weights.values())
    pretrains = settings.pretrain_epochs > 0 and len(auxiliary) > 0
    weights = LossWeights(
        bce=float("bce" in values.loss),
        soft_f1=float("soft-f1" in values.loss),
        auxiliary=(0.0,) * len(auxiliary) if pretrains else auxiliary,
    )
    main = Phase(weights, values.rate, settings.schedule, values.batch, values.epochs)
    if not pretrains:
        return (main,)
    pretraining = Phase(
        LossWeights(0.0, 0.0, auxiliary),
        settings.pretrain_rate,
        settings.schedule,
        settings.pretrain_batch,
        settings.pretrain_epochs,
    )
    return pretraining, main
