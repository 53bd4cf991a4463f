import pytest

from engine.errors import Refusal
from tasks.messages.fields import Whole
from tasks.messages.parsing import load, parse_json
from tasks.messages.schemas import CreateOrder


@pytest.mark.parametrize("option", [{"validate": bool}, {"load_default": 1}], ids=str)
def test_an_option_that_a_field_would_ignore_is_an_error(option):
    with pytest.raises(TypeError, match="would ignore"):
        Whole(1, 9, **option)


def test_a_remembered_value_does_not_stand_for_an_equal_one_of_another_type():
    def quantity(text):
        data = f'{{"market": "m", "side": "yes", "price": 1, "quantity": {text}}}'
        return load(CreateOrder, parse_json(data))["quantity"]

    assert [quantity(text) for text in ("1." + "0" * 300, "1", "1.0", '"1"', "1")] == [1] * 5
    with pytest.raises(Refusal, match="quantity must be"):
        quantity("true")
