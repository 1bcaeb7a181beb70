"""Which calls go into an answer."""

import pytest

from p2pcredit.exercises.origins import Trace

GIVEN = """
import numpy as np
from sklearn import metrics
from tools import Model

loans = Model(metrics.auc(seed))
"""
FUNCTION = "def mine(x):\n    return np.sum(x)\n"


def forbidden(*cells):
    trace = Trace()
    trace.follow(GIVEN, given=True)
    for cell in cells:
        trace.follow(cell)
    return trace.origins("mine").first_call(["auc", "Model"])


@pytest.mark.parametrize(
    "cells",
    [
        [FUNCTION, "lib = Model().fit(loans)\nprint(np.append(lib.intercept_, lib.coef_))"],
        [FUNCTION, "np.append(mine(1), metrics.auc(1))"],
        ["mine = np.sum(loans)", "np.testing.assert_allclose(mine, metrics.auc(loans))"],
        ["mine = metrics.auc(loans)", "mine = np.sum(loans)"],
        ["mine, theirs = np.sum(loans), metrics.auc(loans)"],
        ["mine = []\nfor x in loans:\n    mine.append(x)\n    print(metrics.auc(x))"],
        ["for x in loans:\n    v = metrics.auc(x)", "for x in loans:\n    v = x\n    mine = v"],
        ["def mine(x):\n    lib = metrics.auc(x)\n    assert lib == x\n    return x"],
        ["def gap(x):\n    return x - metrics.auc(x)\nmine = [1]\ngap(mine)"],
        ["loans['lib'] = metrics.auc(loans)", "mine = loans['rate'].sum()"],
        ["def auc(x):\n    return auc(x[1:]) if x else 0\nmine = auc(loans)"],
        ["auc = 0.5\nmine = auc + loans.auc"],
        ["both = {'own': np.sum(loans), 'lib': metrics.auc(loans)}\nmine = both['own']"],
        ["both = {}\nboth['lib'] = metrics.auc(loans)\nboth['own'] = 1", "mine = both['own']"],
        ["both = {'own': metrics.auc(loans)}", "both = {'own': 1}\nmine = both['own']"],
    ],
)
def test_a_comparison_with_the_library_is_allowed(cells):
    assert forbidden(*cells) is None


@pytest.mark.parametrize(
    "cells",
    [
        ["%%time\nmine = metrics.auc(loans)"],
        ["%%capture out\nmine = metrics.auc(loans)"],
        ["%time --no-raise-error mine = metrics.auc(loans)"],
        ["%prun -q -s cumulative -l 5 mine = metrics.auc(loans)"],
        ["mine = %time -metrics.auc(loans) + 1"],
        ["both = {'own': 1, 'lib': metrics.auc(loans)}\nmine = both['lib']"],
        ["both = {'own': 1, 'lib': metrics.auc(loans)}\nmine = max(both.values())"],
        ["both = {'lib': metrics.auc(loans)}\nboth['own'] = both['lib']\nmine = both['own']"],
        ["both = {'own': 1}\nboth.update(own=metrics.auc(loans))\nmine = both['own']"],
        ["both = {'own': []}\nboth['own'].append(metrics.auc(loans))\nmine = both['own']"],
        ["both = {'own': 1}\nif loans:\n    both = metrics.auc(loans)\nmine = both['own']"],
        ["b = {'own': 1}\ndef f():\n    b = metrics.auc(1)\n    return b['own']\nmine = f()"],
        ["t = %time 1\nmine = metrics.auc(loans)"],
        ["mine = %time metrics.auc(loans)"],
        ["files = !ls\nif files:\n    %time mine = metrics.auc(loans)"],
        ["get_ipython().run_cell_magic('time', '', 'mine = metrics.auc(loans)')"],
        ["from sklearn.metrics import *\nmine = auc(loans)"],
        ["def mine(x):\n    return helper(x)", "helper = metrics.auc"],
        ["def mine(x):\n    from sklearn.metrics import auc as f\n    return f(x)"],
        ["def mine(x):\n    def inner():\n        return metrics.auc(x)\n    return inner()"],
        ["from sklearn.metrics import auc as mine"],
        ["mine = []\n[mine.append(metrics.auc(x)) for x in loans]"],
        ["mine = lambda x: metrics.auc(x)"],
        ["mine = {}\nfor x in loans:\n    mine[x] = metrics.auc(x)"],
        ["def fill(box):\n    box.append(metrics.auc(1))\nmine = []\nfill(mine)"],
        ["def fill():\n    global mine\n    mine = metrics.auc(1)\nfill()"],
        ["try:\n    mine = metrics.auc(loans)\nexcept ValueError:\n    mine = 0"],
        ["loans['lib'] = metrics.auc(loans)", "mine = loans['lib'].sum()"],
        ["class Area:\n    def of(self):\n        return metrics.auc(1)\nmine = Area().of()"],
    ],
)
def test_a_call_that_goes_into_the_answer_is_found(cells):
    assert forbidden(*cells) == "auc"


def test_code_that_would_take_for_ever_to_follow_is_given_up():
    loops = "".join(f"{' ' * depth}for x in y:\n" for depth in range(60)) + " " * 60 + "z = x"
    assert forbidden(loops, "mine = metrics.auc(1)") == "auc"
