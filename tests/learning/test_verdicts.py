import pytest

from tests.learning.test_learner import run


def winners(pay, seed, looks=8):
    rehearsal = None
    for look in range(looks):
        rehearsal, _ = run(100, pay, lambda _: ("ab", {}), seed * looks + look, rehearsal)
        yield rehearsal.learn().results().points["p"].winner


def test_a_real_difference_gets_a_verdict():
    assert list(winners(lambda chosen, _, random: random.gauss(chosen == "b", 1), 0))[-1] == "b@"


@pytest.mark.parametrize("rate", [0.5, 0.02])
def test_identical_alternatives_rarely_do_however_often_we_look(rate):
    def pay(chosen, context, random):
        return float(random.random() < rate)

    assert sum(any(winners(pay, seed)) for seed in range(40)) <= 2
