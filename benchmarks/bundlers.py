"""Compares kernelpack with stickytape and zipapp, and times a build of 300 modules.

Run from the root of the checkout: python -m benchmarks.bundlers
"""

import shutil
import statistics
import tempfile
import time
import zipapp
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from tests.bundle.projects import PROGRAMS, ROOT, python, run_unbundled, write_project

MISTAKES = ["import app.wrok", "from app.work import sqare", "import absent_library"]
FUNCTION = '''
def scale_{n}(values, factor={n}):
    """Scales the positive values."""
    return [value * factor + 1 for value in values if value > 0]
'''


def with_kernelpack(project: Path, out: Path) -> None:
    python(ROOT / "build.py", "--src", "src", "--entry", "main.py", "--out", out, cwd=project)


def with_stickytape(project: Path, out: Path) -> None:
    options = ["main.py", "--add-python-path", "src", "--output-file", out]
    python("-c", "from stickytape.main import main; main()", *options, cwd=project)


def with_zipapp(project: Path, out: Path) -> None:
    """Archives the whole project, with the packages and the entry at the top."""
    flat = shutil.copytree(project / "src", project.with_name("flat"))
    shutil.copytree(project, flat, dirs_exist_ok=True)
    (flat / "main.py").rename(flat / "__main__.py")
    zipapp.create_archive(flat, out)


BUNDLERS = {"kernelpack": with_kernelpack, "stickytape": with_stickytape, "zipapp": with_zipapp}
Bundler = Callable[[Path, Path], None]


def behaves_the_same(bundler: Bundler, files: dict[str, object]) -> bool:
    with tempfile.TemporaryDirectory() as work:
        project, out = write_project(Path(work, "project"), files), Path(work, "kernel.py")
        expected = run_unbundled(project)
        bundler(project, out)
        shutil.rmtree(project)
        ran = python(out, cwd=work, TMPDIR=work)
        return (ran.returncode, ran.stdout) == (expected.returncode, expected.stdout)


def refuses(bundler: Bundler, mistake: str) -> bool:
    with tempfile.TemporaryDirectory() as work:
        out = Path(work, "kernel.py")
        bundler(write_project(Path(work, "project"), {"main.py": mistake}), out)
        return not out.exists()


def time_large_build(functions: int, modules: int = 300, trials: int = 5) -> str:
    body = "".join(FUNCTION.format(n=n) for n in range(functions))
    files = {f"src/app/m{n}.py": f"from .m{n + 1} import scale_0\n{body}" for n in range(modules)}
    files |= {f"src/app/m{modules}.py": body, "main.py": "import app.m0"}
    with tempfile.TemporaryDirectory() as work:
        project, out = write_project(Path(work, "project"), files), Path(work, "kernel.py")
        seconds = []
        for _ in range(trials):
            started = time.perf_counter()
            with_kernelpack(project, out)
            seconds.append(time.perf_counter() - started)
        size, median = out.stat().st_size, statistics.median(seconds)
    return f"{modules} modules, {size:,} bytes: {median:.2f} s (median of {trials})"


def main() -> None:
    kinds = Counter(name.partition("-")[0] for name in PROGRAMS)
    columns = [*(f"{kind} ({count})" for kind, count in kinds.items()), "mistakes refused"]
    print("| bundler |", " | ".join(columns), "|")
    for label, bundler in BUNDLERS.items():
        passed = [name for name, files in PROGRAMS.items() if behaves_the_same(bundler, files)]
        counts = Counter(name.partition("-")[0] for name in passed)
        refused = sum(refuses(bundler, mistake) for mistake in MISTAKES)
        cells = [label, *(str(counts[kind]) for kind in kinds), f"{refused} of {len(MISTAKES)}"]
        print("|", " | ".join(cells), "|", flush=True)
    for functions in (3, 20):
        print(time_large_build(functions))


if __name__ == "__main__":
    main()
