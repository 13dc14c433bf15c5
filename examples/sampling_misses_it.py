"""A grid of 1,001 points says that a network is exact. It is not, and the witness shows where."""

from fractions import Fraction

import exactnet as en

builder = en.Builder(1)
(x,) = builder.inputs
spike = builder.relu(1 - 10**6 * (builder.relu(x - "1/3") + builder.relu("1/3" - x)))
network = builder.build(x + spike)

grid = [Fraction(i, 1000) for i in range(1001)]
sampled = max(abs(y - point) for point, y in zip(grid, network.evaluate_many(grid), strict=True))
print(f"worst error on the grid: {sampled}")

result = en.error(network, "x", "[0,1]", bound="1/2")
print(f"error at most 1/2: {result.verdict}, at x = {result.witness['x'][0]}")
