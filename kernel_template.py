# <preamble>
# Built by kernelpack from sources with SHA-256 <hash>
# It unpacks the files below into a temporary folder and runs them from there.

# Text is a string, anything else is bytes in base64, and a name ending in / is an empty folder.
_KERNELPACK_FILES = {
    "<files>": "",
}


# One function with its own imports, so that no name of the frame meets a name of the program.
def _kernelpack_launch(
    entry: str, module: str, roots: list[str], top_level: list[str], executables: list[str]
) -> None:
    import atexit
    import binascii
    import contextlib
    import gc
    import importlib.machinery
    import importlib.util
    import os
    import shutil
    import sys
    import tempfile
    from pathlib import Path
    from types import TracebackType

    del globals()["_kernelpack_launch"]
    files = {
        name: text.encode("utf-8", "surrogateescape")
        if isinstance(text, str)
        else binascii.a2b_base64(text)
        for name, text in globals().pop("_KERNELPACK_FILES").items()
    }
    main = vars(sys.modules["__main__"])

    def unpack() -> Path:
        chosen = tempfile.tempdir
        home = Path(tempfile.mkdtemp(prefix="kernelpack-")).resolve()
        tempfile.tempdir = chosen  # now cached, but the program may yet set TMPDIR
        atexit.register(clean_up, home, os.getpid())  # first in, so after the program's handlers
        for name, content in files.items():
            folder, _, file = name.rpartition("/")
            (home / folder).mkdir(parents=True, exist_ok=True)
            if file:
                (home / name).write_bytes(content)
        for name in executables:
            (home / name).chmod(0o755)
        return home

    def clean_up(home: Path, owner: int) -> None:
        # A forked child inherits this handler, and a child left running may yet import.
        if os.getpid() != owner or has_running_child():
            return
        for name, content in files.items():
            with contextlib.suppress(OSError):
                if (home / name).read_bytes() == content:
                    (home / name).unlink()
        for folder, _, _ in os.walk(home, topdown=False):
            shutil.rmtree(Path(folder, "__pycache__"), ignore_errors=True)
            with contextlib.suppress(OSError):
                Path(folder).rmdir()
        if kept := [str(path) for path in sorted(home.rglob("*")) if not path.is_dir()]:
            print("kernelpack: kept what the program wrote:", *kept, sep="\n  ", file=sys.stderr)

    def has_running_child() -> bool:
        popen = getattr(sys.modules.get("subprocess"), "Popen", None)
        children = gc.get_referrers(popen) if popen else []
        return any(type(child) is popen and child.poll() is None for child in children)

    def put_first_on_path(home: Path) -> None:
        # In a notebook an earlier bundle may have run, and nothing of it must be imported again.
        earlier = vars(sys).get("_kernelpack_home")
        vars(sys)["_kernelpack_home"] = str(home)

        def is_stale(path: object) -> bool:
            return earlier is not None and str(path).startswith(earlier)

        modules = sys.modules.copy() if earlier else {}
        stale = [name for name in modules if is_stale(getattr(modules[name], "__file__", ""))]
        forget({*top_level, *(name.partition(".")[0] for name in stale)})

        if "__file__" in globals() and sys.path[:1] == [str(Path(__file__).resolve().parent)]:
            del sys.path[0]  # what lies beside the bundle is not part of the program
        folders = [str(home / root) for root in roots]
        sys.path[:] = folders + [folder for folder in sys.path if not is_stale(folder)]
        inherited = os.environ.get("PYTHONPATH", "").split(os.pathsep)
        others = [folder for folder in inherited if folder and not is_stale(folder)]
        os.environ["PYTHONPATH"] = os.pathsep.join(folders + others)

    def forget(names: set[str]) -> None:
        # Python itself would not let a file stand in for a module that is part of the interpreter.
        names -= {"__main__", "__mp_main__", "encodings", *sys.builtin_module_names}
        names -= {name for name in names if importlib.machinery.FrozenImporter.find_spec(name)}
        for name in list(sys.modules):
            if name.partition(".")[0] in names:
                del sys.modules[name]

    def run_as_main(path: Path) -> None:
        spec = importlib.util.find_spec(module) if module else None
        main.update({name: value for name, value in globals().items() if name[:2] != "__"})
        main.update(
            __doc__=None,
            __file__=str(path),
            __spec__=spec,
            __package__=spec and spec.parent,
            __loader__=importlib.machinery.SourceFileLoader(module or "__main__", str(path)),
        )
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), main)

    def hide_frame_from_traceback(home: Path) -> None:
        report = sys.excepthook

        def hook(
            kind: type[BaseException], error: BaseException, trace: TracebackType | None
        ) -> None:
            own = trace
            while own and not own.tb_frame.f_code.co_filename.startswith(str(home)):
                own = own.tb_next
            report(kind, error.with_traceback(own or trace), own or trace)

        sys.excepthook = hook

    home = unpack()
    put_first_on_path(home)
    in_notebook, given = "get_ipython" in main, sys.argv
    sys.argv = [str(home / entry), *([] if in_notebook else given[1:])]
    try:
        run_as_main(home / entry)
    except BaseException:
        hide_frame_from_traceback(home)
        raise
    finally:
        if in_notebook:
            sys.argv = given


_kernelpack_launch(entry="<entry>", module="", roots=[], top_level=[], executables=[])
