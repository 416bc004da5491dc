"""What can be imported on Kaggle's image."""

import sys
from functools import cache
from importlib import resources

REMOVED_IN_PYTHON_3_12 = {"asynchat", "asyncore", "imp", "smtpd"}
WINDOWS_ONLY = {"msilib", "msvcrt", "nt", "winreg", "winsound"}
STANDARD_LIBRARY = (sys.stdlib_module_names | {"__main__"}) - REMOVED_IN_PYTHON_3_12 - WINDOWS_ONLY
NAMESPACE_PACKAGES = {"google", "mpl_toolkits"}  # a project's folder adds to these


@cache
def names() -> frozenset[str]:
    listing = resources.files("kernelpack.bundle").joinpath("image.txt").read_text("ascii")
    return STANDARD_LIBRARY | {line for line in listing.splitlines() if not line.startswith("#")}


def has(top_level_name: str) -> bool:
    return top_level_name in names()
