"""Every setting, the presets, and the checks that catch a wrong one before any work starts."""

import argparse
import difflib
import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any, get_args

from insincere.errors import UserError

KAGGLE_SECONDS = 7200
MARGIN_SECONDS = 300  # Kaggle's clock also runs while it starts the machine and saves the output


def about(default: Any, text: str, *choices: str, least: float = 0, most: float = math.inf) -> Any:
    rules = {"text": text, "choices": choices, "least": least, "most": most}
    return field(default=default, metadata=rules)


@dataclass(frozen=True)
class Settings:
    """None means that `recipe` derives the value from the number of rows and the speed."""

    budget: float = about(KAGGLE_SECONDS - MARGIN_SECONDS, "seconds from start to exit", least=0.1)
    seed: int = about(0, "seeds the split and every member", most=1_000_000_000)
    members: int = about(24, "most networks to train; 0 keeps to the linear model", most=10_000)

    id_column: str = about("qid", "the column of ids")
    text_column: str = about("question_text", "the column of texts")
    label_column: str = about("target", "the column of labels")
    prediction_column: str = about("prediction", "the second column of submission.csv")

    tokenizer: str = about("cased", "token rules", "cased", "notebook")
    vocabulary: int = about(0, "keep this many of the commonest words; 0 keeps all")
    length: int = about(72, "tokens kept from the start of a text", least=1, most=2000)

    vectors: str = about("auto", "glove, paragram, wiki-news, google-news or file names, by commas")
    vectors_folder: str = about("", "where those files are, if not beside train.csv")
    combine: str = about("join", "how several vector files become one", "join", "mix")
    first_share: float = about(0.7, "the first file's share of a mix", most=1)
    refine_vectors: bool = about(True, "look-up chain, centring, equal lengths and word traits")
    train_vectors: bool = about(False, "let training change the vectors")

    cell: str | None = about(None, "the encoder; bag has no recurrence", "gru", "lstm", "bag")
    width: int | None = about(None, "recurrent units in each direction", least=1, most=2048)
    projection: int | None = about(None, "ReLU units that vectors pass first", most=4096)
    dense: int = about(0, "ReLU units between a recurrent layer's pooling and the heads", most=4096)
    vector_dropout: float | None = about(None, "dropout on each word's vector", most=0.95)
    input_dropout: float = about(0.1, "spatial dropout before the recurrent layer", most=0.95)
    dropout: float = about(0.2, "dropout before the heads", most=0.95)
    weight_decay: float | None = about(None, "decoupled from the gradient, as in AdamW")

    loss: str | None = about(None, "the label's loss", "bce", "soft-f1", "bce+soft-f1")
    rate: float | None = about(None, "peak learning rate", least=1e-9)
    schedule: str = about("cosine", "the learning rate over a phase", "cosine", "constant")
    batch: int | None = about(None, "rows a step", least=1)
    epochs: int | None = about(None, "passes over the rows, time allowing", least=1)
    negatives: float | None = about(None, "share of negatives an epoch draws", least=0.01, most=1)

    sentiment_weight: float = about(0.1, "weight of the VADER target; 0 skips that stage")
    pretrain_epochs: int = about(0, "train on sentiment first, for this long, not alongside")
    pretrain_rate: float = about(0.003, "learning rate of that phase", least=1e-9)
    pretrain_batch: int = about(1024, "rows a step in that phase", least=1)

    holdout: float = about(0.1, "share of rows held out, up to 50,000 rows", least=0.01, most=0.5)
    watched: int | None = about(4, "members that keep off the held-out rows; None is all", least=1)
    blend_linear: bool = about(True, "keep the linear model in the blend with the networks")
    cut: str = about("expected", "how the cut is chosen", "expected", "exact")


NOTEBOOK = {
    "members": 1, "tokenizer": "notebook", "vocabulary": 50_000, "vectors": "glove",
    "refine_vectors": False, "projection": 0, "vector_dropout": 0, "dropout": 0.1,
    "weight_decay": 0, "schedule": "constant", "negatives": 1, "sentiment_weight": 0,
    "loss": "bce", "blend_linear": False, "cut": "exact",
}  # fmt: skip
SMALL_LSTM = NOTEBOOK | {"length": 50, "cell": "lstm", "width": 32, "input_dropout": 0.1}
SMALL_GRU = NOTEBOOK | {"length": 100, "cell": "gru", "width": 64, "input_dropout": 0, "dense": 16}
PRESETS: dict[str, Mapping[str, object]] = {
    "default": {},
    "lstm": SMALL_LSTM | {"rate": 0.003, "batch": 1024, "epochs": 3},
    "multitask": SMALL_LSTM | {"rate": 0.003, "batch": 1024, "epochs": 3, "sentiment_weight": 1},
    "transfer": SMALL_LSTM
    | {"rate": 0.001, "batch": 512, "epochs": 2, "sentiment_weight": 1, "pretrain_epochs": 2},
    "gru": SMALL_GRU | {"rate": 0.001, "batch": 512, "epochs": 5},
    "soft-f1": SMALL_GRU | {"rate": 0.001, "batch": 512, "epochs": 15, "loss": "soft-f1"},
}
FIELDS = {setting.name: setting for setting in fields(Settings)}
VECTOR_FILES = {
    "glove": "glove.840B.300d.txt",
    "paragram": "paragram_300_sl999.txt",
    "wiki-news": "wiki-news-300d-1M.vec",
    "google-news": "GoogleNews-vectors-negative300.bin",
}
TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


def resolve(chosen: Mapping[str, object]) -> Settings:
    """The defaults, under the preset named by `chosen["preset"]`, under the rest of `chosen`."""
    changes = dict(chosen)
    preset = PRESETS[known("preset", str(changes.pop("preset", "default")), PRESETS)]
    values = {key: checked(key, value) for key, value in {**preset, **changes}.items()}
    settings = Settings(**values)
    read = [settings.id_column, settings.text_column, settings.label_column]
    for names in (read, [settings.id_column, settings.prediction_column]):
        if len({name.lower() for name in names if name}) < len(names):
            raise UserError(f"{names} must name different columns")
    return settings


def checked(key: str, value: object) -> Any:
    """`value`, typed or as text from a command line, as the setting's own type."""
    setting, text = FIELDS[known("setting", key, FIELDS)], str(value).strip()
    kind, *may_be_derived = get_args(setting.type) or (setting.type,)
    if may_be_derived and text.lower() in ("none", "auto"):
        return None
    if kind is bool:
        return TRUTH[known(f"value for {key}", text.lower(), TRUTH)]
    if choices := setting.metadata["choices"]:
        return known(f"value for {key}", text, choices)
    if kind is not str:
        return number(key, text, kind, setting.metadata["least"], setting.metadata["most"])
    if key == "vectors":
        for name in map(str.strip, text.split(",")):
            if "." not in name and text != "auto":
                known("vectors", name, VECTOR_FILES)
    return text


def number(key: str, text: str, kind: type[int | float], least: float, most: float) -> float:
    try:
        value = kind(text)
    except ValueError:
        value = math.nan
    if not (least <= value <= most and math.isfinite(value)):
        noun = "a whole number" if kind is int else "a number"
        span = f"from {least:g} to {most:g}" if most < math.inf else f"of {least:g} or more"
        raise UserError(f"{key} must be {noun} {span}, not {text!r}")
    return value


def known(what: str, name: str, names: Iterable[str]) -> str:
    if name not in names:
        [nearest] = difflib.get_close_matches(name.lower(), list(names), n=1, cutoff=0)
        choices = f" There are: {', '.join(names)}" if names is not FIELDS else ""
        raise UserError(f"unknown {what} {name!r}; did you mean {nearest!r}?{choices}")
    return name


def assignments(pairs: Iterable[str]) -> dict[str, object]:
    changes: dict[str, object] = {}
    for pair in pairs:
        key, equals, value = pair.partition("=")
        if not equals:
            raise UserError(f"a setting is written KEY=VALUE, not {pair!r}")
        changes[key.strip()] = checked(key.strip(), value)
    return changes


def add_setting_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--preset", metavar="NAME", help=", ".join(PRESETS))
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="change one setting"
    )


def chosen_settings(arguments: argparse.Namespace) -> dict[str, object]:
    """What --preset and --set ask for, checked."""
    preset = {"preset": known("preset", arguments.preset, PRESETS)} if arguments.preset else {}
    return preset | assignments(arguments.set)
