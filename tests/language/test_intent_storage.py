"""Stored models open, and behave the same, in every release."""

import base64
import io
import zlib
from dataclasses import dataclass

import numpy as np
import pytest

from dialogue_apps.language.intents import IntentModel, UnreadableModel, storage, train

EXAMPLES = {"bill": ["my bill"], "late": ["I am late"]}

# Format 1 models of EXAMPLES. Never regenerate them: they stand for versions already published.
STORED_WORDING = """
eNoL8GZmEWFgYOAAYkWGVflPMg0ZGRgEWRgYuIEiGamJKalFelnF+Xm1wbe7DisI/BX9uHNKzCpPsU+qS3Uml5QJXmnJWLj0y/1y
k98zPmpaPTdyN9739Pwmy45P3lfUFXv7XyQvuBvqdyzK05Rb8Gmv2I8WS8H7l/YaeazRYmSLUbu4b1/tCoNm08tsF3XsPju7xNi2
pdyZY2qodqNo+qsY06jyVeHOt79MrwvwLRdyv5ojE7bl2o/7b7rOi9YskFPM713cb8I0xyfkS7nSM7XwmSohk7eLlMfNOX1wXYnA
zFrzGz4mO6R7Q5a+tjDvDataUXr12t+ll3U/svDvnK6xIiJnyeyU0skPFzRl/Tdun7C15ljT45ANJqznJ/bq8+gzHV9VwSFTv4nJ
7N/5txsvMFVP/N1t6XNI2u2Js5iMt2TjZ5/gvx8YL9Y/f3jvedjLVXl6c1e9rORtzvpsPXO6dR7L7/at8+0DoCHLAA5ZrrULQxYA
WSAMCtny1Mz0jJJivbyCysl+ob4BkYwMZQzV6impxclF6lYK6jZpJuo6Cupp+UUlRYl58flFwHgAirsl5hSnAsWLMxILUoF8DSMd
BRNNHYVaBbIBl54dp70+EDOgAfF1KvYiQIzqkWLPGc/fAFkgzAXExSWJRfj8kUmkP8x1KPOGAsgxDMC0y8AExMxADEzDDGzQpA2S
5AFiPiAWAGIhIAb5SRSIxUB+BWIJIJYEYikglgFiOSBWAGIlIFYBYjUg1gBiLSBGDZNXZsrKGkCrQZgXFCapeSWpecmplAeLiRFV
ggUdMFJAM+HBzBTQqEF6f+PnZFiQgrxQlphTmkp5dqFCeDodX2NXFFECxxXvOexnv1C0l+2rtfvydKodqfRdz+V2hx6dsXOdt9Ou
zqEZji9/OWsHMnfzWjuwOlLpAG9GJhFm3GU7DDSAIxeppEdoxF50ITRGMaIUZOga0YsKhEZlJuSCA10fenZC6DNnRstc6FrRkw1C
axcLciIK8GYFFQ0MrEAoC1R7ixXEAwAPu7kj
"""
STORED_MEANING = """
eNoL8GZmEWFgYOAAYkUGv8MMnsaMDAwiLAwM3ECRjNTElNQivazi/Lza4NtdhxUE/op+3DllRnem2CfVpTqTS8oEr7RkLFz65X65
ye8ZH09aPH908cyep+c3WXZ88l4xecIx9y+GF95pqSevXTKrteOTm/yPFkvB+5f2Gnms0WJki1G7GHfXLmTGwVmZzRli838qKq2T
czbKOzdLQjjn55RXMVv/Xtg+d1HqjhXbds054mh4u010rek/8+pHxazyL1ombD92UamXQV1Y9O/cjp8dq32EVp2M5rLWP/c0InxX
25l90jlqUnd63VZdSp7zOqq8KmBX1pWlb0udbQ46v1Pl0hKTfikbeTfFYsWCW/9PK6bozt/4wEJUx/dgccpj7sPdBzZqyTEdv7+m
ofd/bLXOlgN2T+z02z0rDnfUnGhK1lQumLdytbydwq/3d+5U3y/bFVR6u3zVtSqJXWrnT+65U+i9OdnQbcnKP38YA6BhywAO26A7
Gh4LgCwQBoVteWpmekZJsV5eQeVkv1DfgEhGhjKGavWU1OLkInUrBXWbNBN1HQX1tPyikqLEvPj8ImBMAMXdEnOKU4HixRmJBalA
voaRjoKJpo5CrQLZgMuh7YedJxDLMay38fv+a6+zuf9eLyC+Jcxif+oVuz2qR4o9Zzx/A2SBMBcQF5ckFuHzRyaR/jDXocwbCiDH
MABTLwMTEDMDMTAVM7BBEzdIkgeI+YBYAIiFgBjkJ1EgFgNicSCWAGJJIJYCYhkglgNiBSBWAmIVIFYDYg0g1gJi1DB5ZaasrAG0
GoR5QWGSmleSmpecSnmwmBhRJVjQASMFNBMezEwBjRqk9zd+ToYFKcgLZYk5pamUZxcqhKfT8TV2RRElcFzxnsN+9gtFe9m+Wrsv
T6fakUrf9Vxud+jRGTvXeTvt6hya4fjyl7N2IHM3r7UDqyOVRg3PebOOznoAZD2Alj9lqckl+UVUCFAdBTMKyx9YotT7+cRO72eK
PXpiRRef0OJoP6HloB2EjULbQzEDMh3gzcgkwoy7moOBBnAqR6r0EBqxl+EIjTGMKCU6ukb0MhOhUZUJuQRF14deriD0WTKjlTLo
WtHzD0JrDwtybkLXh55OEPrusKKkmgBvVlDhCixh2RjCgJY8BfMAzREL2Q==
"""


@dataclass
class Letters:
    digest: str = "letters"

    def encode(self, texts):
        counts = [[text.count(letter) for letter in "aeilnt"] for text in texts]
        return np.array(counts, np.float32).reshape(-1, 6)


@pytest.mark.parametrize(
    ("encoder", "text", "intent", "confidence", "rejected"),
    [
        (None, "billing", "bill", 0.99918, False),
        (None, "I'm låter than my bill", "bill", 0.61162, False),
        (None, "tall", "bill", 0.00923, True),
        (Letters(), "billing", "bill", 0.99993, False),
        (Letters(), "I'm låter than my bill", "late", 0.59562, False),
        (Letters(), "tall", "late", 0.70948, False),
    ],
)
def test_a_format_1_model_behaves_as_it_did(encoder, text, intent, confidence, rejected):
    data = zlib.decompress(base64.b64decode(STORED_MEANING if encoder else STORED_WORDING))
    guess = IntentModel.from_bytes(data, encoder).classify(text)
    assert (guess.intent, guess.rejected) == (intent, rejected)
    assert guess.confidence == pytest.approx(confidence, abs=1e-4)


@pytest.mark.parametrize("encoder", [None, Letters()])
@pytest.mark.parametrize("language", ["en", "xx"])
@pytest.mark.parametrize("examples", [EXAMPLES, {}])
def test_a_reopened_model_gives_the_same_guesses(examples, language, encoder):
    model = train(examples, language=language, encoder=encoder)
    reopened = IntentModel.from_bytes(model.to_bytes(), encoder)
    for text in "My bill!", "I'm running late", "bills", "zzz", "":
        assert reopened.classify(text) == model.classify(text)


def test_the_same_examples_give_the_same_bytes_in_any_order_of_intents():
    assert train(EXAMPLES).to_bytes() == train(dict(reversed(EXAMPLES.items()))).to_bytes()


@pytest.mark.parametrize(
    ("trained", "opened", "message"),
    [
        (Letters(), Letters("other"), "with encoder letters but .* with encoder other"),
        (Letters(), None, "with encoder letters but .* with no encoder"),
        (None, Letters(), "with no encoder but .* with encoder letters"),
    ],
)
def test_another_encoder_is_refused(trained, opened, message):
    data = train(EXAMPLES, encoder=trained).to_bytes()
    with pytest.raises(UnreadableModel, match=message):
        IntentModel.from_bytes(data, opened)


@pytest.mark.parametrize(
    "damage",
    [lambda _: b"", lambda data: data[:-40], lambda data: data[:-500] + bytes(8) + data[-492:]],
    ids=["empty", "cut short", "overwritten"],
)
def test_damaged_data_is_refused(damage):
    with pytest.raises(UnreadableModel, match="damaged"):
        IntentModel.from_bytes(damage(train(EXAMPLES).to_bytes()))


def test_pickled_arrays_are_refused():
    buffer = io.BytesIO()
    np.savez(buffer, weights=np.array([{}], object))
    with pytest.raises(UnreadableModel, match="allow_pickle"):
        IntentModel.from_bytes(buffer.getvalue())


def test_a_later_format_asks_for_an_upgrade():
    with pytest.raises(UnreadableModel, match=r"format 99.*Upgrade"):
        IntentModel.from_bytes(storage.dump({"format": 99}, {}))
