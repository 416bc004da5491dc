"""`python build.py` is `kernelpack build`, straight from a checkout."""

import sys
from pathlib import Path

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).resolve().parent / "src"))
    from kernelpack.cli import main

    main(["build", *sys.argv[1:]])
