"""The kernel's fixed-point products, to the last bit, but several times faster."""

import numpy as np

from ...kernel.rules.linear.fixed_point import FixedPoint, Integers, norms, size

_WORD = 52  # sums of integers below 2^53 are exact in floats, in any order
_FEW = 2**14  # multiplications, for which it is not worth converting


class BlasFixedPoint(FixedPoint):
    """`work` estimates the microseconds of the kernel's code so far, from its products' sizes."""

    work = 0.0

    def matrix_product(self, left: Integers, right: Integers) -> Integers:
        multiplications = left.size * right.shape[1]
        self.work += 100 + left.size / 60 + right.size / 100 + multiplications / 8000
        gain = size(norms(left)) if multiplications > _FEW else 1 << _WORD
        if gain >> (_WORD - 4) or (gain * size(right)) >> (_WORD + self.bits - 2):
            return super().matrix_product(left, right)
        floats = left.astype(float)

        def multiply(_: Integers, digits: Integers) -> Integers:
            result: Integers = (digits.T.astype(float) @ floats).astype(np.int64)
            return result

        return self.product(multiply, left, gain, right, _WORD)
