"""A forecast in words."""

from typing import Any

from insincere.prediction.metrics import METRIC_TITLES
from kernelpack.lab.dry_run.members import ASSUMED_STEP_SECONDS, QUORA
from kernelpack.lab.tables import table


def as_text(result: dict[str, Any]) -> str:
    source, scale, validation = result["measured_on"], result["scale"], result["validation"]
    rows = [
        [stage["name"]]
        + [f"{stage[key]:.1f} s" for key in ("measured", "forecast", "allowed")]
        + [f"{stage['peak_bytes'] / 1e9:.1f} GB"]
        for stage in result["stages"]
    ]
    gpus = [device for device in source["devices"] if device != "CPU"]
    machine = f"{source['cores']} cores and {', '.join(gpus) or 'no GPU'}"
    lines = [
        f"Measured on {source['train_rows']:,} rows of {result['data']}. Stages overlap.\n",
        table(["stage", "measured", "forecast", "allowed", "peak memory"], rows),
        f"\nThe measured run reached a validation {METRIC_TITLES[validation['metric']]} of "
        f"{validation['score']:.4f}. More rows and more training should give more.",
        f"This machine has time for {result['plan']}.",
        "A run moves its time to the encoders that add most, and stops when none adds enough.",
        f"All processes together would peak at {result['peak_bytes'] / 1e9:.1f} GB.",
    ]
    if not gpus:
        lines += [
            "A CPU cannot forecast a GPU. Build with --set budget=300, run that on Kaggle, and "
            "give its run.json to --calibrate.",
            f"If a T4 takes {ASSUMED_STEP_SECONDS * 1000:.0f} ms for a full-size step, two of them "
            f"would on Quora's {QUORA.train_rows:,} rows train {result['plan_on_two_t4s']}.",
        ]
    fits = f"fits, in up to {result['seconds']:.0f} s of {result['budget']:g} s"
    verdict = fits if result["fits"] else "NOT READY: " + "; ".join(result["faults"])
    scope = f"{scale['train_rows']:,} training and {scale['test_rows']:,} test rows on {machine}"
    return "\n".join([*lines, f"\nVerdict: {verdict}. That is for {scope}."])
