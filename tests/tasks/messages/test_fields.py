import pytest

from tasks.messages.fields import Whole


@pytest.mark.parametrize("option", [{"validate": bool}, {"load_default": 1}], ids=str)
def test_an_option_that_a_field_would_ignore_is_an_error(option):
    with pytest.raises(TypeError, match="would ignore"):
        Whole(1, 9, **option)
