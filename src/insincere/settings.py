"""Every setting. To add one, add a field: the command line, the build and `compare` all read it."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Any

from insincere.errors import UserError
from insincere.presets import PRESETS
from insincere.setting_rules import checked_value, items_of, known, rules_of, setting, suggestion

KAGGLE_SECONDS = 7200
MARGIN_SECONDS = 300  # Kaggle's clock also runs while it starts the machine and saves the output
QUORA_TRAIN_ROWS = 1_306_122
DEFAULT_TARGET_WEIGHT = 0.1
VECTOR_FILES = {
    "glove": "glove.840B.300d.txt",
    "paragram": "paragram_300_sl999.txt",
    "wiki-news": "wiki-news-300d-1M.vec",
    "google-news": "GoogleNews-vectors-negative300.bin",
}


# fmt: off
@dataclass(frozen=True)
class Settings:
    """None is `auto`: the run works the value out, mostly in `models/recipe.py`."""

    # The run
    budget: float = setting(KAGGLE_SECONDS - MARGIN_SECONDS, "the seconds from start to exit",
        least=0.1, also_called="time time_limit timeout deadline seconds")
    seed: int = setting(0, "the seed of the split and of every network",
        most=1_000_000_000, also_called="random_state random_seed")
    members: int = setting(80, "the most networks to train; 0 keeps to the linear model",
        most=10_000, also_called="models n_models num_models networks ensemble ensemble_size")
    min_gain: float = setting(2e-5,
        "stop once no further network would save this share of the validation loss",
        most=1, also_called="early_stopping patience min_delta tolerance")
    save_model: bool = setting(True, "keep the trained models in the run's folder",
        also_called="save checkpoint save_weights")
    model: str = setting("", "predict with the models that this run saved, and train nothing")

    # The data
    id_column: str = setting("qid", "the column of ids")
    text_column: str = setting("question_text", "the column of texts")
    label_column: str = setting("target", "the column of labels", also_called="target_column")
    positive_label: str = setting("", "the label of the positive class, where labels are words",
        also_called="pos_label positive_class")
    prediction_column: str = setting("prediction",
        "the submission's second column, if there is no sample submission")
    metric: str | None = setting(None, "what the competition scores",
        "f1", "accuracy", "auc", "logloss", also_called="scoring eval_metric")

    # Features
    cleaning: str = setting("", "the cleaning steps to apply before tokenizing, by commas",
        names_in="features/cleaning.py:CLEANING_STEPS", also_called="clean preprocessing")
    tokenizer: str = setting("cased", "the token rules", "cased", "notebook",
        also_called="lowercase lower")
    vocabulary: int = setting(0, "keep this many of the commonest words; 0 keeps all",
        also_called="vocab vocab_size max_features num_words max_words")
    length: int = setting(72, "the tokens kept from the start of a text",
        least=1, most=2000, also_called="maxlen max_len max_length seq_len sequence_length")
    statistics: str = setting("", "the per-question features that networks get, by commas",
        names_in="features/statistics.py:STATISTICS", also_called="features stats")

    # Word vectors
    vectors: str = setting("auto", "glove, paragram, wiki-news, google-news or files, by commas",
        also_called="embeddings embedding word_vectors")
    vectors_folder: str = setting("", "where those files are, if not beside train.csv",
        also_called="embeddings_dir embeddings_folder")
    combine: str = setting("join", "how several vector files become one", "join", "mix")
    first_share: float = setting(0.7, "the first file's share of a mix", most=1)
    refine_vectors: bool = setting(True,
        "try other spellings, centre and scale the vectors, and add word features")
    train_vectors: bool = setting(False, "let training change the vectors",
        also_called="trainable finetune fine_tune freeze train_embeddings")
    tuned_words: int | None = setting(None,
        "how many of the commonest words learn an offset to their projected vector",
        most=1_000_000, also_called="offsets word_offsets")

    # The network
    size: str | None = setting(None, "the recipe whose values fill in the settings left on auto",
        "small", "middle", "full", also_called="recipe scale")
    cell: str | None = setting(None, "the encoders for the run to choose among, by commas",
        names_in="models/encoders.py:ENCODERS", also_called="encoder encoders rnn architecture")
    width: int | None = setting(None, "the encoder's units, in each direction for an RNN",
        least=1, most=2048, also_called="hidden hidden_size hidden_dim units filters")
    projection: int | None = setting(None, "the ReLU units that vectors pass first; 0 for none",
        most=4096)
    dense: int = setting(0, "the ReLU units between the encoder and the outputs", most=4096)
    vector_dropout: float | None = setting(None, "the dropout on each word's vector",
        most=0.95, also_called="embedding_dropout")
    input_dropout: float = setting(0.0, "the spatial dropout before the encoder; it slows a CPU",
        most=0.95, also_called="spatial_dropout")
    dropout: float | None = setting(None, "the dropout before the outputs", most=0.95)

    # Training
    loss: str | None = setting(None, "the label's loss", "bce", "soft-f1", "bce+soft-f1",
        also_called="objective criterion")
    rate: float | None = setting(None, "the peak learning rate",
        least=1e-9, also_called="learning_rate lr")
    schedule: str = setting("trapezoid", "how the learning rate changes",
        "trapezoid", "cosine", "constant", also_called="scheduler lr_schedule")
    weight_decay: float | None = setting(None, "the weight decay, as in AdamW", also_called="wd l2")
    batch: int | None = setting(None, "the batch size", least=1, also_called="batch_size bs")
    epochs: int | None = setting(None, "the passes over the rows, if time allows",
        least=1, also_called="n_epochs num_epochs max_epochs")
    negatives: float | None = setting(None, "the share of negative rows that an epoch draws",
        least=0.01, most=1, also_called="undersample downsample negative_sampling")

    # Auxiliary targets
    sentiment_weight: float = setting(0.1, "the weight of the VADER target; 0 skips that stage",
        also_called="vader aux_weight auxiliary_weight")
    targets: str = setting("", "more auxiliary targets, each as NAME:WEIGHT, by commas",
        names_in="features/targets.py:TARGETS", weighted=True,
        also_called="aux auxiliary aux_targets auxiliary_targets")
    pretrain_epochs: int = setting(0,
        "the epochs on those targets alone, before the label; 0 learns all at once")
    pretrain_rate: float = setting(0.003, "the learning rate of that phase", least=1e-9)
    pretrain_batch: int = setting(1024, "the batch size of that phase", least=1)

    # Validation, blend and threshold
    holdout: float = setting(0.1, "the share of rows kept for validation, up to 50,000 rows",
        least=0.01, most=0.5, also_called="validation validation_split val_size test_size")
    watched: int | None = setting(4,
        "how many networks are validated and decide on the later ones; auto validates those too",
        least=1)
    folds: int = setting(0, "write out-of-fold scores from this many folds; 0 for none",
        most=100, also_called="cv kfold k_fold n_folds n_splits oof")
    fold_column: str = setting("", "the column of train.csv that gives each row's fold")
    blend_linear: bool = setting(True, "keep the linear model in the blend with the networks")
    cut: str = setting("expected", "how the threshold is chosen, in a run without folds",
        "expected", "exact", also_called="threshold cutoff threshold_search")
    # fmt: on

    @property
    def target_weights(self) -> dict[str, float]:
        """The auxiliary targets that are in use."""
        weights = {"sentiment": self.sentiment_weight}
        for name, _, weight in (item.partition(":") for item in items_of(self.targets)):
            weights[name] = float(weight or DEFAULT_TARGET_WEIGHT)
        return {name: weight for name, weight in weights.items() if weight}

    @property
    def has_quora_columns(self) -> bool:
        columns = self.id_column, self.text_column, self.label_column
        quora = Settings.id_column, Settings.text_column, Settings.label_column
        return tuple(map(str.lower, columns)) == quora


FIELDS = {declared.name: declared for declared in fields(Settings)}
CURRENT_SETTINGS: list[Settings] = []  # a worker works with one set of them at a time


def current_settings() -> Settings:
    """For cleaning steps, statistics and targets, which are given nothing but texts."""
    if not CURRENT_SETTINGS:
        raise RuntimeError("current_settings() has a value only while a stage is running")
    return CURRENT_SETTINGS[0]


def use_settings(settings: Settings) -> None:
    CURRENT_SETTINGS[:] = [settings]


def resolve(chosen: Mapping[str, object]) -> Settings:
    """The defaults, under the preset named by `chosen["preset"]`, under the rest of `chosen`."""
    changes = dict(chosen)
    preset = PRESETS[known("preset", str(changes.pop("preset", "default")), PRESETS)]
    values = {name: checked(name, value) for name, value in {**preset, **changes}.items()}
    settings = Settings(**values)
    check_together(settings)
    return settings


def checked(name: str, value: object) -> Any:
    if name not in FIELDS:
        name_for = {
            word: own
            for own, declared in FIELDS.items()
            for word in (own, *rules_of(declared).also_called.split())
        }
        hint = suggestion(name, name_for) or "; docs/settings.md lists them all"
        raise UserError(f"unknown setting {name!r}{hint}")
    return checked_value(FIELDS[name], value)


def check_together(settings: Settings) -> None:
    read = [settings.id_column, settings.text_column, settings.label_column]
    read += [settings.fold_column] if settings.fold_column else []
    for names in (read, [settings.id_column, settings.prediction_column]):
        if len({name.lower() for name in names if name}) < len(names):
            raise UserError(f"{names} must name different columns")
    if settings.folds == 1:
        raise UserError("folds must be 2 or more, or 0 for a run without folds")
    for name in items_of(settings.vectors) or [""]:
        if "." not in name and settings.vectors != "auto":
            known("vectors", name, VECTOR_FILES)
