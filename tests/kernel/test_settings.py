import pytest

from insincere.errors import UserError
from insincere.recipe import Aims, ideal_size, recipe_for
from insincere.settings import PRESETS, assignments, resolve
from kernelpack.kernel import settings_block


@pytest.mark.parametrize(
    ("chosen", "message"),
    [
        ({"preset": "multitsk"}, "did you mean 'multitask'"),
        ({"membres": 3}, "did you mean 'members'"),
        ({"cell": "lsmt"}, "did you mean 'lstm'"),
        ({"vectors": "glove,paragam"}, "did you mean 'paragram'"),
        ({"members": 2.5}, "whole number"),
        ({"budget": "nan"}, "must be a number"),
        ({"dropout": 1}, "from 0 to 0.95"),
        ({"text_column": "QID"}, "different columns"),
    ],
)
def test_a_wrong_setting_is_named(chosen, message):
    with pytest.raises(UserError, match=message):
        resolve(chosen)


def test_text_from_a_command_line_gets_its_type_and_beats_the_preset():
    changes = assignments(["width=auto", "epochs=7", "train_vectors=Yes"])
    settings = resolve({"preset": "gru"} | changes)
    assert (settings.width, settings.epochs, settings.train_vectors) == (None, 7, True)
    assert settings.batch == 512


@pytest.mark.parametrize("preset", PRESETS)
def test_the_block_means_the_same_with_every_line_switched_on(preset):
    chosen = {"preset": preset, "text_column": "it's \N{SNOWMAN}"}
    for block in (text := settings_block(chosen), text.replace("    # '", "    '")):
        exec(block, names := {})
        assert resolve(names["SETTINGS"]) == resolve(chosen)


def test_transfer_learns_sentiment_first_unless_its_weight_is_zero():
    def phases(**changes):
        recipe = recipe_for(resolve({"preset": "transfer", **changes}), ideal_size(10**6), 0)
        return [(phase.aims, phase.rate, phase.batch, phase.epochs) for phase in recipe.phases]

    label = (Aims(1, 0, 0), 0.001, 512, 2)
    assert phases() == [(Aims(0, 0, 1), 0.003, 1024, 2), label]
    assert phases(sentiment_weight=0) == [label]
