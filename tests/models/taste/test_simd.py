import numba
import numpy as np
import pytest

from palate.compiled import record
from palate.models.taste.simd import (
    diagonal,
    filled,
    load,
    outer,
    packed,
    root,
    square,
    store,
    unpacked,
    vector,
    where_positive,
    with_lane,
)

ROW = record(
    a=("f4", 16), b=("f4", 16), wide=("f4", (16, 32)), symmetric=("f4", (9, 16)), out=("f4", 32)
)


@pytest.fixture
def table():
    values = np.random.default_rng(0).normal(size=ROW.itemsize // 4)
    return values.astype(np.float32).view(ROW)


def test_arithmetic_on_vectors_agrees_with_numpy(table):
    @numba.njit
    def run(table):
        a, b = load(table[0].a), load(table[0].b)
        mixed = 2.0 * a - b / root(a * a + 1.0)
        mixed += where_positive(a, b) + filled(0.5)
        store(table[0].a, with_lane(mixed, 3, b[5]))
        return a @ b, vector((1.0, 2, 3.0, True)) @ vector((1.0, 10.0, 100.0, 1000.0))

    a, b = table["a"][0].copy(), table["b"][0].copy()
    expected = 2 * a - b / np.sqrt(a * a + 1) + np.where(a > 0, b, 0) + 0.5
    expected[3] = b[5]
    assert run(table) == pytest.approx((a @ b, 1321), rel=1e-5)
    assert table["a"][0] == pytest.approx(expected, abs=1e-5)


def test_products_with_matrices_agree_with_numpy(table):
    @numba.njit
    def run(table):
        row, a, b = table[0], load(table[0].a), load(table[0].b)
        store(row.out, a @ load(row.wide))
        store(row.wide, load(row.wide) * 3.0 - outer(b, load(row.out)))

    a, b, wide = (table[field][0].copy() for field in ("a", "b", "wide"))
    run(table)
    assert table["out"][0] == pytest.approx(a @ wide, abs=1e-5)
    assert table["wide"][0] == pytest.approx(3 * wide - np.outer(b, a @ wide), abs=1e-4)


def test_symmetric_matrices_agree_with_numpy(table):
    @numba.njit
    def run(table):
        row, a, b = table[0], load(table[0].a), load(table[0].b)
        store(row.a, a @ load(row.symmetric))
        store(row.symmetric, load(row.symmetric) * 3.0 - square(a) + diagonal(b))

    a, b, matrix = table["a"][0].copy(), table["b"][0].copy(), np.cov(table["wide"][0])
    table["symmetric"] = packed(matrix)
    run(table)
    assert table["a"][0] == pytest.approx(a @ matrix, abs=1e-5)
    expected = 3 * matrix - np.outer(a, a) + np.diag(b)
    assert unpacked(table["symmetric"][0]) == pytest.approx(expected, abs=1e-5)
