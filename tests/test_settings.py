"""Messages name a setting as its reader types it."""

import made
import pytest

import rtlda_cli as rtlda


def test_python_is_told_of_keywords_and_the_shell_of_flags(sh):
    with pytest.raises(rtlda.RtldaError, match="With nu=0 .* Give nu= a value") as error:
        rtlda.fit(*made.study(), rule="rda", lam=0, nu=0)
    assert "--" not in str(error.value)
    with pytest.raises(rtlda.RtldaError, match="lam= belongs to rule='rda' or growth, not blend"):
        rtlda.fit(*made.study(), rule="blend", lam=0)
    assert "--lambda belongs to --rule rda" in sh("rtlda fit --dataset dental --lambda 0", status=1).stderr


@pytest.mark.parametrize(("function", "typo", "meant"), [("fit", "nuu", "nu"), ("evaluate", "repeat", "repeats")])
def test_a_typo_is_reported_against_the_function_that_was_called(function, typo, meant):
    with pytest.raises(TypeError, match=rf"^{function}\(\) has no setting '{typo}'. Did you mean {meant}="):
        getattr(rtlda, function)(*made.study(), **{typo: 1})
