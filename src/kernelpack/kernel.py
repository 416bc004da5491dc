"""The Quora kernel as a bundle: the `insincere` package under an editable block of settings."""

from collections.abc import Mapping
from pathlib import Path

import insincere
from insincere.settings import FIELDS, PRESETS, add_setting_arguments, chosen_settings, resolve
from kernelpack.bundle import Bundle, bundle

__all__ = ["add_setting_arguments", "bundle_kernel", "chosen_settings"]


def bundle_kernel(chosen: Mapping[str, object]) -> Bundle:
    package = Path(insincere.__file__).parent
    entry, block = package / "__main__.py", settings_block(chosen)
    return bundle(package.parent, entry, preamble=block, only=[package.name])


def settings_block(chosen: Mapping[str, object]) -> str:
    """Settings left alone are comments, so that changing the preset here still changes them."""
    settings = resolve(chosen)
    lines = [
        "# Edit freely. A line that starts with # shows what the preset uses; None is worked out.",
        "SETTINGS = {",
        f"    'preset': {chosen.get('preset', 'default')!a},  # {', '.join(PRESETS)}",
    ]
    for name, setting in FIELDS.items():
        entry = f"{'' if name in chosen else '# '}{name!a}: {getattr(settings, name)!a},"
        choices = ", ".join(setting.metadata["choices"])
        lines.append(f"    {entry:40}  # {setting.metadata['text']}{choices and f' ({choices})'}")
    return "\n".join([*lines, "}", ""])
