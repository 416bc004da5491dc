"""Named sets of settings. All but the default are recipes of two public notebooks from 2018."""

from collections.abc import Mapping

NOTEBOOK = {
    "members": 1, "tokenizer": "notebook", "vocabulary": 50_000, "vectors": "glove",
    "refine_vectors": False, "projection": 0, "vector_dropout": 0, "dropout": 0.1,
    "weight_decay": 0, "schedule": "constant", "negatives": 1, "sentiment_weight": 0,
    "tuned_words": 0, "loss": "bce", "blend_linear": False, "cut": "exact",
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
