"""The exact formula of the corrected cutoff."""

import literal
import made
import pytest
from made import contrasts, same


@pytest.mark.parametrize("sizes", [(7, 12), (7, 12, 5)])
@pytest.mark.parametrize("k", [3, 40])
def test_the_correction_is_theta_over_twice_the_class_size(sizes, k):
    X, y = made.study(sizes, 70)
    predictions = made.cross_validate(X, y, k=k, cv=4, cutoff="corrected").predictions()
    want = literal.held_out(literal.rtlda, X, y, k, predictions.fold.to_numpy(), corrected=True)
    assert same(made.class_scores(predictions), contrasts(want))
