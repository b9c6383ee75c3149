import io
import json
import zipfile

import numpy as np
import pytest

from genesift.algorithms import Model
from genesift.schemas.problems import InvalidInput, TooLarge
from tests.support.data import expression, training
from tests.support.pipelines import trained
from tests.support.serving import zipped


@pytest.fixture(scope="module")
def members():
    content = trained(
        [{"method": "wavelet", "level": 1}, {"method": "svm"}], training(*expression())
    ).to_bytes()
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def npy(array):
    np.save(buffer := io.BytesIO(), array)
    return buffer.getvalue()


def test_a_model_that_was_zipped_again_is_the_same(members):
    with zipfile.ZipFile(io.BytesIO(Model.from_bytes(zipped(members)).to_bytes())) as archive:
        assert {name: archive.read(name) for name in archive.namelist()} == members


@pytest.mark.parametrize(
    ("member", "change", "cause"),
    [
        ("0/values.npy", lambda _: np.array([print], dtype=object), "allow_pickle"),
        ("0/values.npy", lambda array: array[:5], "fit together"),
        ("3/columns.npy", lambda array: array + 1000, "past its input"),
        ("3/columns.npy", lambda array: array + 0.5, "cast"),
        ("5/spreads.npy", lambda array: 0 * array, "envelope"),
    ],
)
def test_a_wrong_array_is_refused(members, member, change, cause):
    changed = npy(change(np.load(io.BytesIO(members[member]))))
    with pytest.raises(InvalidInput, match=cause):
        Model.from_bytes(zipped(members | {member: changed}))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"version": 2}, "newer genesift"),
        ({"classes": list("abc")}, "envelope"),
        ({"forms": [{"form": "eval"}]}, "eval"),
        ({"genes": 7}, "genes"),
    ],
)
def test_a_wrong_header_is_refused(members, change, cause):
    with pytest.raises(InvalidInput, match=cause):
        Model.from_bytes(
            zipped(members | {"model.json": json.dumps(json.loads(members["model.json"]) | change)})
        )


def test_what_is_huge_or_only_claims_to_be_is_refused(members):
    with pytest.raises(TooLarge):
        Model.from_bytes(zipped(members | {"padding": bytes(2_000_000)}), max_bytes=1_000_000)
    boast = members["0/values.npy"].replace(b"(60,), }" + b" " * 12, b"(60000000000000,), }")
    with pytest.raises(InvalidInput, match="declares"):
        Model.from_bytes(zipped(members | {"0/values.npy": boast}))
    with pytest.raises(InvalidInput, match="not a zip"):
        Model.from_bytes(b"sample,class")
