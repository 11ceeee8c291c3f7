import pytest
from hypothesis import given
from hypothesis import strategies as st
from ninja.errors import Throttled

from dashboard.api import rates
from dashboard.api.rates import Rate
from stoveops.access.tokens import issue_token
from tests.support.api import Api
from tests.support.plant import sample
from tests.support.steady import START


@given(pauses=st.lists(st.sampled_from([0, 0, 0, 0.125, 0.5, 9]), max_size=40))
def test_no_more_is_let_in_than_the_rate_and_waiting_as_told_works(pauses):
    now, let_in = [0.0], []
    rate = Rate(per_second=2, burst=3, clock=lambda: now[0])
    for pause in pauses:
        now[0] += pause
        try:
            rate.spend("a client")
        except Throttled as refusal:
            assert len(let_in) >= 3
            now[0] += refusal.wait
            rate.spend("a client")
        let_in.append(now[0])
    for first, time in enumerate(let_in):
        assert len(let_in) - first <= 3 + 2 * (now[0] - time)


def test_a_greedy_reader_holds_up_neither_posts_nor_other_tokens(api, battery, monkeypatch):
    monkeypatch.setattr(rates, "READS", Rate(1, 2, clock=lambda: 0))
    assert [api.get().status_code for _ in range(3)] == [200, 200, 429]
    assert api.get()["Retry-After"] == "1"
    assert api.post(sample(START)).status_code == 200
    assert Api(api.client, "test", issue_token(battery, "next", "tests")).get().status_code == 200


def test_bad_tokens_from_an_address_do_not_lock_out_a_good_one(api, monkeypatch):
    monkeypatch.setattr(rates, "BAD_TOKENS", Rate(1, 2, clock=lambda: 0))
    stranger = Api(api.client, "test", "guess")
    assert [stranger.get().status_code for _ in range(3)] == [401, 401, 429]
    assert api.get().status_code == 200


@pytest.mark.parametrize("opening", [b"", b'{"time":', b'{"extra":', b'{"readings":[{"bad":'])
def test_deep_nesting_is_refused_where_it_begins(api, opening):
    response = api.post(opening + b"[" * 200_000)
    assert response.status_code == 422
    assert len(response.json()["detail"]) < 200
