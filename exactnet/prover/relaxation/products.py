"""The kernel's fixed-point products, to the last bit, but several times faster."""

import numpy as np

from ...kernel.rules.linear.fixed_point import Columns, FixedPoint, Integers, size

_WORD = 52  # sums of integers below 2^53 are exact in floats, in any order
_FEW = 2**14  # multiplications, for which it is not worth converting


class BlasFixedPoint(FixedPoint):
    """`work` estimates the microseconds of the kernel's code so far, from its products' sizes."""

    work = 0.0

    def matrix_product(self, left: Columns, right: Integers) -> Integers:
        multiplications = left.entries.size * right.shape[1]
        self.work += 80 + left.entries.size / 70 + right.size / 100 + multiplications / 8000
        is_large = left.gain >> (_WORD - 4) or (left.gain * size(right)) >> (_WORD + self.bits - 2)
        if is_large or multiplications < _FEW:
            return super().matrix_product(left, right)
        floats = left.entries.astype(float)

        def multiply(_: Integers, digits: Integers) -> Integers:
            result: Integers = (digits.T.astype(float) @ floats).astype(np.int64)
            return result

        return self.product(multiply, left.entries, left.gain, right, _WORD)
