"""Round tick values for an axis."""

import math


def compute_ticks(
    low: float, high: float, max_tick_count: int, integers_only: bool
) -> tuple[list[float], float]:
    """Return up to about `max_tick_count` round values in [`low`, `high`], and their interval."""
    min_interval = max((high - low) / max(max_tick_count, 1), abs(high) * 1e-14, integers_only)
    if min_interval <= 0 or high == low:
        return [low], abs(low) or 1.0
    power = 10.0 ** math.floor(math.log10(min_interval))
    tick_interval = next(
        power * factor for factor in (1, 2, 5, 10) if power * factor >= min_interval * 0.999
    )
    multiples = range(
        math.ceil(low / tick_interval - 1e-9), math.floor(high / tick_interval + 1e-9) + 1
    )
    return [multiple * tick_interval for multiple in multiples] or [low, high], tick_interval
