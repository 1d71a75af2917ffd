import copy

from gymnasium.vector.utils import create_shared_memory, read_from_shared_memory, write_to_shared_memory
from hypothesis import given
from hypothesis import strategies as st

from envtune_gym.protocols.spaces import UnicodeText


def test_membership_is_type_and_length():
    space = UnicodeText(3)
    assert [value in space for value in ("", "語\n🙂", "four", b"a", None)] == [True, True, False, False, False]
    assert all(space.sample() in space for _ in range(20))


@given(st.lists(st.text(st.characters() | st.sampled_from("🙂\ud800\x00"), max_size=4), min_size=2, max_size=2))
def test_shared_memory_holds_any_text(texts):
    space = UnicodeText(4)
    memory = create_shared_memory(space, n=2)
    view = read_from_shared_memory(space, memory, n=2)
    for round_ in (["🙂🙂🙂🙂"] * 2, texts):
        for index, text in enumerate(round_):
            write_to_shared_memory(space, index, text, memory)
        assert copy.deepcopy(view) == tuple(round_)
