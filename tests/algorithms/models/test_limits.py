"""The limits on a model's file stop what unpacks to too much, and no sound model."""

import io
import json
import secrets
import tracemalloc
import zipfile

import pytest

from genesift.algorithms import Model
from genesift.schemas.problems import InvalidInput, TooLarge
from tests.support.data import expression, training
from tests.support.pipelines import trained
from tests.support.serving import model_members, zipped


def test_a_model_of_very_many_genes_opens_as_written_and_zipped_again():
    genes = [f"ENSG{gene:011} {'a long description ' * 3}" for gene in range(100_000)]
    content = trained("all-lda", training(*expression((4, 4), len(genes))), genes=genes).to_bytes()
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    assert len(members["model.json"]) > 7_000_000
    assert Model.from_bytes(content).genes == Model.from_bytes(zipped(members)).genes == genes


def test_a_small_model_with_many_hashes_opens_zipped_again():
    members = model_members()
    header = json.loads(members["model.json"]) | {"more": [secrets.token_hex(16) for _ in range(20_000)]}
    assert Model.from_bytes(zipped(members | {"model.json": json.dumps(header)})).genes == header["genes"]


def test_arrays_that_unpack_to_too_much_are_refused():
    with pytest.raises(TooLarge, match="compressed too much"):
        Model.from_bytes(zipped(model_members() | {"0/values.npy": bytes(50_000_000)}))


def test_a_member_that_understates_its_size_is_not_unpacked_past_it():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("model.json", b" " * 50_000_000)
        archive.getinfo("model.json").file_size = 1000
    tracemalloc.start()
    try:
        with pytest.raises(InvalidInput, match="CRC"):
            Model.from_bytes(buffer.getvalue())
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert peak < 5_000_000
