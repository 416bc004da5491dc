"""Run records to a forecast and a verdict."""

from collections.abc import Sequence
from dataclasses import asdict
from statistics import mean
from typing import Any

from insincere.budget import Budget
from insincere.plan import Load, Speed
from insincere.settings import Settings
from insincere.split import MOST_HELD
from kernelpack.errors import KernelpackError
from kernelpack.lab.dry_run.members import Ensemble, on_two_t4s, plan_ensemble
from kernelpack.lab.dry_run.stages import Json, Scale, forecast_stages, scale_of
from kernelpack.lab.tables import table


def speeds_by_width(record: Json) -> dict[int, Speed]:
    """Means over the workers. A whole member's speed is surer than the first short measurement."""
    means = {}
    for speeds in (record.get("measured_speeds", []), [one["speed"] for one in record["members"]]):
        for width in {speed["width"] for speed in speeds}:
            alike = [speed for speed in speeds if speed["width"] == width]
            training, scoring = (mean(one[key] for one in alike) for key in ("training", "scoring"))
            means[width] = Speed(training, scoring, width)
    return means


def ensemble_for(record: Json, scale: Scale, settings: Settings, seconds: float) -> Ensemble | None:
    held = round(min(settings.holdout * scale.train_rows, MOST_HELD))
    load = Load(scale.positives, scale.train_rows - scale.positives, scale.test_rows + held)
    speeds = speeds_by_width(record).values()
    return (
        plan_ensemble(settings, load, speeds, seconds, len(record["devices"])) if speeds else None
    )


def calibration(record: Json, train_rows: int | None, test_rows: int) -> tuple[list[Json], Scale]:
    """A real run in place of rehearsals."""
    if record["status"] == "failed" or "linear" not in [
        stage["name"] for stage in record["stages"]
    ]:
        raise KernelpackError("that run made no predictions, so it cannot calibrate a forecast")
    own = scale_of(record)
    rows = train_rows or own.train_rows
    return [record], Scale(rows, round(own.positives * rows / own.train_rows), test_rows)


def forecast(records: Sequence[Json], scale: Scale, settings: Settings) -> dict[str, Any]:
    budget, latest = Budget(settings.budget, start=0), records[-1]
    # The rehearsals' own deadlines are short on purpose, so what they cut off is no fault.
    problems = [p for r in records for p in r["problems"] if not p.startswith("the deadline")]
    faults = [f"a rehearsal was degraded: {problem}" for problem in dict.fromkeys(problems)]
    rows, ready = [], 0.0
    for stage in forecast_stages(records, scale):
        essential = stage.name in ("read", "tokens") or "worker" in stage.name
        deadline = budget.work_ends if essential else budget.preparation_ends
        if stage.end > deadline:
            faults.append(f"{stage.name} would end at {stage.end:.0f} s, after its deadline")
        ready = max(ready, stage.end)
        allowed = max(deadline - stage.start, 0)
        rows.append(
            row(stage.name, stage.measured, stage.end - stage.start, allowed, stage.peak_bytes)
        )
    left = max(budget.work_ends - ready, 0)
    ensemble = ensemble_for(latest, scale, settings, left)
    if ensemble and ensemble.shares:
        members = [stage for stage in latest["stages"] if stage["name"].startswith("member")]
        measured = max((stage["seconds"] for stage in members), default=0)
        peak = max(one["peak_bytes"] for one in rows if "worker" in one["name"])
        peak = max([peak, *(stage["peak_bytes"] for stage in members)])
        rows.append(row("a member", measured, ensemble.seconds_each, left, peak))
    elif settings.members:
        faults.append("no network would be trained")
    return {
        "fits": not faults,
        "faults": faults,
        "budget": settings.budget,
        "seconds": ready + (ensemble.seconds if ensemble else 0),
        "scale": asdict(scale),
        "measured_on": {"devices": latest["devices"], "cores": latest["cores"], **latest["data"]},
        "stages": rows,
        "members": len(ensemble.shares) if ensemble else 0,
        "plan": str(ensemble or "the linear model alone"),
        "plan_on_two_t4s": str(on_two_t4s(settings)),
    }


def row(name: str, measured: float, forecast: float, allowed: float, peak: float) -> dict[str, Any]:
    seconds = {"measured": measured, "forecast": forecast, "allowed": allowed}
    return {"name": name, **seconds, "peak_bytes": round(peak)}


def as_text(result: dict[str, Any]) -> str:
    source, scale = result["measured_on"], result["scale"]
    rows = [
        [stage["name"]]
        + [f"{stage[key]:.1f} s" for key in ("measured", "forecast", "allowed")]
        + [f"{stage['peak_bytes'] / 1e9:.1f} GB"]
        for stage in result["stages"]
    ]
    lines = [
        f"Measured on {source['train_rows']:,} rows of {result['data']}, with {source['cores']} "
        f"cores; training on {', '.join(source['devices']) or 'nothing'}.",
        f"Forecast for {scale['train_rows']:,} training and {scale['test_rows']:,} test rows. "
        "Stages overlap.\n",
        table(["stage", "measured", "forecast", "allowed", "peak memory"], rows),
        f"\nOn these devices: {result['plan']}.",
    ]
    if not any("GPU" in device for device in source["devices"]):
        lines += [
            "A CPU cannot forecast a GPU. Build with --set budget=300, run that on Kaggle, and "
            "give its run.json to --calibrate.",
            "On two T4s and 1,306,122 rows, at an assumed 25 ms a step of width 256: "
            f"{result['plan_on_two_t4s']}.",
        ]
    fits = f"fits, in about {result['seconds']:.0f} s of {result['budget']:g} s"
    verdict = fits if result["fits"] else "NOT READY: " + "; ".join(result["faults"])
    return "\n".join([*lines, f"\nVerdict: {verdict}."])
