import ast
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def importers(package, *libraries):
    """The modules of `package` that import any of `libraries`."""
    found = set()
    for path in (ROOT / "src" / package).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            names = [alias.name for alias in node.names] if isinstance(node, ast.Import) else []
            names += [node.module or ""] if isinstance(node, ast.ImportFrom) else []
            if any(name.split(".")[0] in libraries for name in names):
                found.add(path.stem)
    return found


def loaded_by(code):
    script = f"import sys; sys.path.insert(0, 'src')\n{code}\nprint(*sys.modules)"
    ran = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, check=True)
    return set(ran.stdout.decode().split())


def test_the_kernel_never_imports_the_home_tools():
    assert importers("insincere", "kernelpack") == set()


def test_keras_stays_in_the_model_and_its_engine():
    assert importers("insincere", "keras", "tensorflow") == {"model", "engine"}
    assert importers("kernelpack", "keras", "tensorflow") == set()


def test_the_supervisor_loads_no_heavy_library():
    heavy = {"tensorflow", "keras", "pandas", "nltk", "scipy", "sklearn"}
    assert loaded_by("import insincere.cli") & heavy == set()


def test_building_needs_no_scientific_library():
    build = "import kernelpack.cli, kernelpack.kernel as k; k.bundle_kernel({})"
    assert loaded_by(build) & {"numpy", "pandas", "tensorflow", "psutil"} == set()
