"""Running sums for every pair of users or of items, which give Eq. 1 and 2 with no rescan."""

import math

from palate.compiled import Record, Table, record, step

# Over the ratings that the two have in common. Side 1 is the one with the higher index.
PAIR = record(count="f8", total=("f8", 2), squares=("f8", 2), products="f8")

# Sums of squares lose their last digits when expanded, so this share of one counts as zero.
ROUNDING = 1e-11


def pair_count(members: int) -> int:
    """The rows that the pairs of that many members take. A new member's pairs go at the end."""
    return members * (members - 1) // 2


@step
def pair_of(pairs: Table, a: int, b: int) -> Record:
    high, low = max(a, b), min(a, b)
    return pairs[(high * (high - 1) >> 1) + low]


@step
def add_common(pairs: Table, a: int, b: int, rating_a: float, rating_b: float, sign: int) -> None:
    """Count (+1) or discount (−1) one rating that `a` and `b` have in common."""
    pair = pair_of(pairs, a, b)
    low, high = (rating_a, rating_b) if a < b else (rating_b, rating_a)
    pair.count += sign
    pair.total[0] += sign * low
    pair.total[1] += sign * high
    pair.squares[0] += sign * low * low
    pair.squares[1] += sign * high * high
    pair.products += sign * low * high


@step
def correlation(pair: Record, mean_low: float, mean_high: float, unit: float) -> float:
    """Pearson's coefficient about the given means, or 0 if its denominator is 0.

    `unit` is the square of the largest rating, which sets the size of rounding errors.
    """
    n, total = pair.count, pair.total
    spread_low = pair.squares[0] - mean_low * (2 * total[0] - n * mean_low)
    spread_high = pair.squares[1] - mean_high * (2 * total[1] - n * mean_high)
    if n == 0 or min(spread_low, spread_high) <= ROUNDING * n * unit:
        return 0.0
    together: float = pair.products - mean_high * total[0] - mean_low * (total[1] - n * mean_high)
    return together / math.sqrt(spread_low * spread_high)
