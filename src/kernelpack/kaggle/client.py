"""Kaggle's official client, used as a library because its command exits 0 on failures."""

import contextlib
import io
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from kernelpack.errors import KernelpackError
from kernelpack.kaggle.metadata import Kernel

FINISHED = {"COMPLETE", "ERROR", "CANCEL_ACKNOWLEDGED"}
FAILED_POLLS_IN_A_ROW = 5  # a wait of two hours should outlast a dropped connection


@dataclass(frozen=True)
class Version:
    kernel: Kernel
    number: int
    url: str

    @property
    def id(self) -> str:
        """With the number, so that the state of an earlier run is never taken for this one's."""
        return f"{self.kernel.id}/{self.number}"


@dataclass(frozen=True)
class Status:
    state: str
    failure: str


class Client:
    def __init__(self) -> None:
        try:
            with contextlib.redirect_stdout(io.StringIO()):  # it prints a page of help on failure
                import kaggle

                with _reporting("signing in"):
                    kaggle.api.authenticate()
        except ImportError as error:
            raise KernelpackError(
                f"push needs Kaggle's client ({error}). In the checkout: pip install '.[kaggle]'"
            ) from error
        except SystemExit as error:
            raise KernelpackError(
                "no Kaggle credentials: run `kaggle auth login`,"
                " or set KAGGLE_API_TOKEN, or KAGGLE_USERNAME and KAGGLE_KEY"
            ) from error
        self._api = kaggle.api
        self.username: str = self._api.get_config_value("username")

    def push(self, kernel: Kernel, folder: Path) -> Version:
        with _reporting("the upload"):
            reply = self._api.kernels_push(str(folder))
        if reply.error or not reply.version_number:
            raise KernelpackError(f"Kaggle refused the kernel: {reply.error or 'no reason given'}")
        if missing := [*reply.invalid_competition_sources, *reply.invalid_dataset_sources]:
            raise KernelpackError(
                f"Kaggle took the kernel but did not attach {', '.join(missing)}. Check the name,"
                f" accept the competition's rules, and cancel the run at {reply.url}"
            )
        return Version(kernel, reply.version_number, reply.url)

    def watch(self, version: Version, interval: float) -> Iterator[Status]:
        """Each new status, until the run has finished."""
        last = self._status(version, interval)
        yield last
        while last.state not in FINISHED:
            time.sleep(interval)
            if last != (last := self._status(version, interval)):
                yield last

    def fetch(self, version: Version, folder: Path) -> list[Path]:
        """Downloads the run's output files and its log."""
        with _reporting("fetching the output"):
            files, _ = self._api.kernels_output(version.id, str(folder), force=True)
        return [Path(file) for file in files]

    def submit(self, version: Version, file: str, message: str) -> str:
        kernel = version.kernel
        with _reporting("the submission"):
            reply = self._api.competition_submit_code(
                file, message, kernel.competition, kernel.id, version.number
            )
        if not reply.ref:
            raise KernelpackError(f"Kaggle refused the submission: {reply.message}")
        return str(reply.message)

    def _status(self, version: Version, interval: float) -> Status:
        def ask() -> Status:
            reply = self._api.kernels_status(version.id)
            return Status(reply.status.name, reply.failure_message or "")

        for _ in range(FAILED_POLLS_IN_A_ROW - 1):
            with contextlib.suppress(OSError):
                return ask()
            time.sleep(interval)
        with _reporting(f"asking after the run at {version.url}"):
            return ask()


@contextlib.contextmanager
def _reporting(action: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError) as error:  # the errors of `requests` are OSErrors
        body = getattr(getattr(error, "response", None), "text", "")
        raise KernelpackError(f"{action} failed: {error} {body[:300]}".strip()) from error
