"""Dataclasses of arrays as a zip of JSON and `.npy` files. Opening one runs no code."""

import io
import json
import zipfile
from collections.abc import Mapping, Sequence
from functools import cache
from math import prod
from typing import Any, get_type_hints

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray
from pydantic import ConfigDict, TypeAdapter

from genesift.algorithms.arrays import Codes, Flags, Floats, Integers
from genesift.schemas.problems import TooLarge

FORMAT_VERSION = 1
_HEADER = "model.json"
_DTYPES: dict[Any, Any] = {Floats: np.float64, Integers: np.intp, Flags: np.bool_, Codes: np.int32}
_STRICT = ConfigDict(strict=True, allow_inf_nan=False)
# We store members uncompressed, so our own files never meet these limits. One that was zipped again may
# unpack to a fixed allowance and a multiple of its size. JSON gets less, as parsing it takes far more memory.
_JSON_ALLOWANCE_BYTES = 2 << 20
_JSON_MULTIPLE = 20
_TOTAL_ALLOWANCE_BYTES = 32 << 20
_TOTAL_MULTIPLE = 100


def pack(header: dict[str, Any], parts: Sequence[Any]) -> bytes:
    """The same content gives the same bytes."""
    buffer, described = io.BytesIO(), []
    with zipfile.ZipFile(buffer, "w") as archive:
        for index, part in enumerate(parts):
            arrays = {name: value for name, value in vars(part).items() if isinstance(value, np.ndarray)}
            for name, array in arrays.items():
                with archive.open(zipfile.ZipInfo(f"{index}/{name}.npy"), "w", force_zip64=True) as file:
                    np.save(file, array, allow_pickle=False)
            values = {name: value for name, value in vars(part).items() if name not in arrays}
            described.append({"form": type(part).__name__, "values": values, "arrays": list(arrays)})
        archive.writestr(
            zipfile.ZipInfo(_HEADER), json.dumps({"version": FORMAT_VERSION, **header, "forms": described})
        )
    return buffer.getvalue()


def unpacked_size(content: bytes) -> int:
    """As the zip declares it, and past which none of its members is read."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return sum(member.file_size for member in archive.infolist())


def unpack(content: bytes, kinds: Mapping[str, type]) -> tuple[dict[str, Any], list[Any]]:
    """Give the header and the parts, each field of which has the type that its class declares.

    Raises `TooLarge`, before reading anything, for a file that unpacks to far more than its own size.
    """
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        _check_expansion(archive, len(content))
        header = json.loads(_read(archive, _HEADER))
        parts = []
        if header["version"] != FORMAT_VERSION:
            raise ValueError(f"it has format {header['version']}, which needs a newer genesift")
        for index, part in enumerate(header["forms"]):
            kind = kinds[part["form"]]
            fields = {
                name: _array(_read(archive, f"{index}/{name}.npy"), _DTYPES[hint])
                if hint in _DTYPES
                else _scalar(hint).validate_python(part["values"][name])
                for name, hint in _field_types(kind).items()
            }
            parts.append(kind(**fields))
    return header, parts


def _check_expansion(archive: zipfile.ZipFile, packed_bytes: int) -> None:
    json_bytes = archive.getinfo(_HEADER).file_size
    total_bytes = sum(member.file_size for member in archive.infolist())
    if (
        json_bytes > _JSON_ALLOWANCE_BYTES + _JSON_MULTIPLE * packed_bytes
        or total_bytes > _TOTAL_ALLOWANCE_BYTES + _TOTAL_MULTIPLE * packed_bytes
    ):
        message = f"A file of {packed_bytes:,} bytes that unpacks to {total_bytes:,} is compressed too much"
        raise TooLarge("file", f"{message} for a model. Send the model as genesift wrote it")


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    """Unpack no more than the member declares. `ZipFile.read` would unpack first and cut afterwards."""
    member = archive.getinfo(name)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is compressed by another method than deflate")
    with archive.open(member) as file:
        return file.read(member.file_size)


_field_types = cache(get_type_hints)


@cache
def _scalar(hint: Any) -> TypeAdapter[Any]:
    return TypeAdapter(hint, config=_STRICT)


def _array(content: bytes, dtype: Any) -> NDArray[Any]:
    file = io.BytesIO(content)
    npy.read_magic(file)
    shape, _, found = npy.read_array_header_1_0(file)
    # NumPy would set aside whatever memory the header asks for.
    if len(shape) not in (1, 2) or prod(shape) * found.itemsize > len(content):
        raise ValueError("an array does not have the shape that it declares")
    return np.asarray(np.load(io.BytesIO(content), allow_pickle=False).astype(dtype, casting="safe"))
