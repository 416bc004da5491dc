"""What one more member of each encoder would add, and which members are worth training.

Members of one encoder differ by chance, and averaging n of them leaves 1/n of that variance. To
second order, the blend's log loss pays for what is left, times the square of the encoder's weight.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import mean


@dataclass(frozen=True)
class Gains:
    weights: Mapping[str, float]  # of each validated encoder's mean logit in the blend
    # The share of the validation loss that one member's chance costs, at the weight 1.
    # It is unknown until two members have been validated.
    noise: float | None

    def of_next(self, cell: str, members: int) -> float:
        """The share of the validation loss that is saved by one more, after that many `members`."""
        if not members:
            return float("inf")  # there is no telling without a try
        weight = self.weights.get(cell, mean(self.weights.values()))
        return (1 if self.noise is None else self.noise) * weight**2 / (members * (members + 1))

    def of_members(self, cells: Sequence[str], count: int) -> list[float]:
        """For each of the first `count` member numbers, which take the `cells` in turn."""
        earlier, gains = Counter[str](), []
        for number in range(count):
            gains.append(self.of_next(cell := cells[number % len(cells)], earlier[cell]))
            earlier[cell] += 1
        return gains


def worth_training(
    gains: Gains, cells: Sequence[str], first: int, most: int, min_gain: float
) -> dict[int, float]:
    """Member numbers and their gains: the `first` few, then the others from the best down.

    There are up to `most` of each encoder. No clock has a say here, so a run with ample time
    repeats.
    """
    added = gains.of_members(cells, most * len(cells))
    least = 0 if gains.noise is None else min_gain
    later = [number for number in range(first, len(added)) if added[number] >= least]
    chosen = [*range(min(first, most)), *sorted(later, key=lambda number: -added[number])]
    return {number: added[number] for number in chosen}
