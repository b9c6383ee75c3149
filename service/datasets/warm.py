"""Imported by the forker, so that none of its children has to load the compiled reader."""

from genesift.formats.bulk import Converter
from genesift.formats.numbers import Notation

Converter(0, 1, 0, ",", Notation(".")).convert(["1\n"])
