"""The many ways in which a program reaches a file or a module without an import statement."""

import pytest

HEADER = """
import importlib, inspect, json, os, subprocess, sys
from os.path import dirname, join
from pathlib import Path
import app
"""
BASE = {"main.py", "src/app/__init__.py", "src/app/work.py"}


def shipped(workshop, code, files):
    return set(workshop.bundle({"main.py": HEADER + code, **files}).files) - BASE


@pytest.mark.parametrize(
    "code",
    [
        "join(os.path.split(__file__)[0], 'data', 'a.txt')",
        "join(dirname(app.__file__), os.pardir, os.pardir, 'data', 'a.txt')",
        "dirname(__file__) + os.sep + 'data' + os.sep + 'a.txt'",
        "join(dirname(__file__) or '.', 'data', 'a.txt')",
        "join(sys.path[0], 'data', 'a.txt')",
        "Path(inspect.getfile(inspect.currentframe())).parent / 'data/a.txt'",
        "Path(os.environ.get('DATA', Path(__file__).parent / 'data')) / 'a.txt'",
        "def beside(*parts): return join(dirname(__file__), *parts)\nbeside('data', 'a.txt')",
        "os.chdir(dirname(__file__))\nos.listdir('data')",
        "for name in ['data']: os.listdir(Path(__file__).parent / name)",
    ],
)
def test_data_outside_the_packages(workshop, code):
    assert shipped(workshop, code, {"data/a.txt": "", "notes/b.txt": ""}) == {"data/a.txt"}


def test_data_named_in_settings(workshop):
    code = "HERE = Path(__file__).parent\nHERE / json.loads((HERE / 'run.json').read_text())['f']"
    files = {"run.json": '{"f": "data/a.txt"}', "data/a.txt": ""}
    assert shipped(workshop, code, {**files, "data/b.txt": ""}) == set(files)


@pytest.mark.parametrize(
    ("code", "files"),
    [
        ("subprocess.run([sys.executable, '-c', 'import sys, tool; print(tool)'])", {}),
        ("subprocess.run([sys.executable, '-m', 'cProfile', '-m', 'tool'])", {}),
        ("name = 'tool'\nos.system(f'{sys.executable} -m {name}')", {}),
        ("importlib.import_module(package='tool', name='.')", {}),
        ("'''\n>>> import tool\n'''", {}),
        ("", {"src/app/run.sh": "python -m tool\n"}),
        ("", {"src/app/old.pkl": b"\x80\x02ctool\nNet\nq\x00."}),
        ("", {"src/app/new.pkl": b"\x80\x04\x8c\x04tool\x94\x8c\x03Net\x94\x93\x94."}),
        ("import importlib.metadata", {"src/app.egg-info/entry_points.txt": "[a]\nb = tool:Net"}),
    ],
)
def test_a_module_named_outside_an_import(workshop, code, files):
    files = {**files, "src/tool.py": "class Net: pass"}
    assert shipped(workshop, code, files) == set(files)


def test_an_unknown_name_may_lie_in_nested_namespace_packages(workshop):
    assert "src/a/b/c.py" in shipped(workshop, "__import__(input())", {"src/a/b/c.py": ""})


def test_a_script_brings_the_package_beside_it(workshop):
    files = {"jobs/job.py": "import steps.one", "jobs/steps/one.py": "", "jobs/steps/two.py": ""}
    code = "subprocess.run([sys.executable, Path(__file__).parent / 'jobs' / 'job.py'])"
    assert shipped(workshop, code, files) == set(files)


def test_prose_reaches_nothing(workshop):
    code = "print('could not import data from disk', 'import unused rows')"
    assert shipped(workshop, code, {"data/private.csv": ""}) == set()
