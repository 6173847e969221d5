"""The EPMC formulas say when they cannot be trusted."""

import made


def test_the_formulas_are_labelled_optimistic_after_selection():
    report = made.leave_one_out(*made.noise(0, genes=3000), k=100, epmc="hyodo").to_dict()
    assert report["results"][0]["by_class"]["0"]["epmc"] < 0.01
    assert "optimistic" in report["warnings"][0]
    assert made.leave_one_out(*made.noise(0), epmc="rmt").to_dict()["warnings"] == []
