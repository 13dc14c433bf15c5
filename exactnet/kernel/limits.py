"""Sizes past which the kernel refuses. GMP aborts the process when memory runs out."""

FILE_BYTES = 2**28
NUMBER_BITS = 2**26
EXPANDED_BITS = 2**32  # all the numbers of one file, or all the coefficients of one polynomial
DEGREE = 2**24  # of a sparse monomial
DENSE_DEGREE = 10_000  # of a polynomial stored coefficient by coefficient
TERM_PAIRS = 2**19  # multiplied in one polynomial product
VARIABLES = 2**16
POLYTOPE_DIMENSION = 6
BERNSTEIN_COEFFICIENTS = 2**18
TAYLOR_ORDER = 60
MODEL_ORDER = 128  # of a model or an expansion in one variable
PRECISION = 2**14
EXP_ARGUMENT = 2**16
ERFC_ARGUMENT = 2**8  # past it, erfc is only known to be small
NESTING = 100  # of case splits
TERMS = 2**22  # gate applications alive in one replay
PIECES = 2**18
CORNERS = 2**10  # of one cell
BISECTIONS = 1000  # the depth of one Bernstein tree
HALVINGS = 200  # the same, where the kernel is left to halve
ROW_WORK = 2**38  # degree^2 * bits, in expanding a polynomial on an interval
CELLS = 2**20  # of a step function
TEXT_LENGTH = 2**21  # of an expression or a claim
EXPRESSION_NESTING = 2000
UNROLLED = 2**16  # steps of a recursion, or terms of a sum, that are written out
CASES = 2**14  # that a claim's connectives and index variables expand to

# Of one lemma by linear bounds.
NEURONS = 2**16
MATRIX_ENTRIES = 2**25
FIXED_POINT_BITS = (16, 46)  # the fewest and the most binary places
SCALE = 2**10  # the exponent of a neuron's power of two
TREE_DEPTH = 400

# In the units of work.py, and per byte of the certificate or parameter.
TOTAL_WORK = 2**28
TOTAL_WORK_PER_BYTE = 2**12
PART_WORK = 2**19  # each part has this, and then one of the rates below
ALGEBRA_WORK_PER_BYTE = 2**6  # all the terms and steps together
CLAIM_WORK = 2**21  # in place of PART_WORK, for turning a claim and its networks into goals
CLAIM_WORK_PER_BYTE = 2**8  # the same; or reading one parameter
EXPANDED_CLAIM_WORK = 2**14  # in place of both, for a claim that is multiplied out
MOVE_WORK_PER_BYTE = 2**10  # one move of a cover, or one evaluation at a witness
LINEAR_WORK_PER_BYTE = 2**12  # the bounds on one batch of cells
