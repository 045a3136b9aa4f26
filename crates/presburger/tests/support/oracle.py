"""isl, as the judge (`check`) or the rival (`time`) of scoplab-presburger.

Each input line has tab-separated fields: a prefix, `set` or `map`, an operation and its operands.
For `check` the prefix is our result, and the reply is a verdict and isl's own result. For `time`
it is a number of runs, and the reply is the least seconds that one took, from text to text, and
the least that the operation alone took.
"""

import sys
import time

import islpy as isl

# isl counts pivots and allocations. A few random cases would keep it busy for minutes.
MOST_OPERATIONS = 300_000
SECOND_OPERAND = {"apply": isl.Map, "intersect_domain": isl.Set, "intersect_range": isl.Set}


def context():
    limited = isl.Context()
    limited.set_max_operations(MOST_OPERATIONS)
    return limited


def read(kind, operation, texts, within):
    first = isl.Set if kind == "set" else isl.Map
    types = [first, SECOND_OPERAND.get(operation, first)]
    return [type_.read_from_str(within, text) for type_, text in zip(types, texts)]


def perform(operation, operands):
    if operation == "project":
        inner = operands[0].dim(isl.dim_type.set) - 2
        return operands[0].project_out(isl.dim_type.set, 1, inner).compute_divs()
    return getattr(operands[0], operation)(*operands[1:])


def check(ours, kind, operation, *texts):
    within = context()
    operands = read(kind, operation, texts, within)
    theirs = perform(operation, operands)
    if isinstance(theirs, bool):
        return ours == str(theirs).lower(), ours
    result_type = isl.Set if isinstance(theirs, (isl.Set, isl.BasicSet)) else isl.Map
    try:
        result = result_type.read_from_str(within, ours)
    except isl.Error as error:
        if "operations" in str(error):
            raise
        return None, theirs
    if operation == "gist":
        return result.intersect(operands[1]).is_equal(operands[0].intersect(operands[1])), theirs
    if operation == "affine_hull":
        # Each keeps the congruences that it happens to see.
        same_equalities = result.remove_divs().is_equal(theirs.remove_divs())
        return same_equalities and operands[0].is_subset(result), theirs
    return result.is_equal(theirs), theirs


def verdict(*fields):
    agrees, theirs = check(*fields)
    word = {True: "same", False: "different", None: "unreadable"}[agrees]
    return f"{word}\t{theirs}"


def seconds(runs, kind, operation, *texts):
    # One context for all runs, so that isl's caches are warm.
    within = context()

    def once():
        within.reset_operations()
        start = time.perf_counter()
        operands = read(kind, operation, texts, within)
        before = time.perf_counter()
        result = perform(operation, operands)
        after = time.perf_counter()
        str(result)
        return time.perf_counter() - start, after - before

    return " ".join(str(min(times)) for times in zip(*(once() for _ in range(int(runs)))))


reply = {"check": verdict, "time": seconds}[sys.argv[1]]
for line in sys.stdin.read().splitlines():
    try:
        print(reply(*line.split("\t")))
    except isl.Error as error:
        print("failed\t" + " ".join(str(error).split()))
