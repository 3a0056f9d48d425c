"""Reads struct fields and their JSON tags from the reflection data of a Go program (64-bit little-endian ELF).

OpenAPI does not say which fields are pointers or `omitempty`, and those two decide what reaches a policy.
"""

from __future__ import annotations

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

# Layouts of Go's internal/abi and runtime packages, 1.20 and later.
_KINDS = {1: "bool", 5: "int32", 21: "map", 22: "pointer", 23: "slice", 24: "string", 25: "struct"}
_KIND, _NAME, _ELEMENT, _FIELDS, _PACKAGE, _OWN_FIELDS = 23, 40, 48, 56, 80, 96
_FIELD_SIZE = 24
_MODULE_TYPES = 37 * 8
_FUNCTION_TABLE = re.compile(rb"\xf1\xff\xff\xff\x00\x00[\x01\x04]\x08")
_HAS_TAG = 2

_LOADED_SEGMENT, _RELOCATION_SECTION = 1, 4


class Field(NamedTuple):
    """`kind` and a slice's `element` are values of _KINDS or "other". `options` follow the name in the JSON tag."""

    kind: str
    element: str
    options: tuple[str, ...]


def _load(data: bytes) -> bytearray:
    """The program's memory as it would be if loaded at address 0."""
    segments_at, sections_at = struct.unpack_from("<QQ", data, 32)
    segment_size, segment_count, section_size, section_count = struct.unpack_from("<4H", data, 54)
    memory = bytearray()
    for index in range(segment_count):
        kind, _, offset, address, _, size = struct.unpack_from("<IIQQQQ", data, segments_at + index * segment_size)
        if kind == _LOADED_SEGMENT:
            memory += bytes(address - len(memory)) + data[offset : offset + size]
    for index in range(section_count):
        _, kind, _, _, offset, size = struct.unpack_from("<IIQQQQ", data, sections_at + index * section_size)
        if kind == _RELOCATION_SECTION:
            for address, _, target in struct.iter_unpack("<QQq", data[offset : offset + size]):
                memory[address : address + 8] = struct.pack("<q", target)
    return memory


class GoProgram:
    def __init__(self, path: Path) -> None:
        data = path.read_bytes()
        if not data.startswith(b"\x7fELF\x02\x01"):
            raise ValueError(f"{path} is not a 64-bit Linux program")
        self._memory = _load(data)
        self._types_start, self._types_end = self._find_types()

    def _find_types(self) -> tuple[int, int]:
        """The runtime's module record starts with a pointer to the function table, and bounds the type data."""
        for table in _FUNCTION_TABLE.finditer(self._memory):
            module = self._memory.rfind(struct.pack("<Q", table.start()))
            start, end = struct.unpack_from("<QQ", self._memory, max(module, 0) + _MODULE_TYPES)
            if module > 0 and 0 < start < end < len(self._memory):
                return start, end
        raise ValueError("the program has no Go type data in a layout that this script knows")

    def structs(self, package_prefix: str) -> dict[str, dict[str, Field]]:
        """The fields of each named struct, by JSON name, under keys such as `k8s.io/api/core/v1.Pod`."""
        found = {}
        for start in range(self._types_start, self._types_end, 8):
            # A named struct's fields directly follow its description.
            if self._word(start + _FIELDS) == start + _OWN_FIELDS and self._kind(start) == "struct":
                package = self._referenced_name(start + _PACKAGE)
                if package.startswith(package_prefix):
                    name = self._referenced_name(start + _NAME).rpartition(".")[2]
                    found[f"{package}.{name}"] = dict(self._fields(start))
        return found

    def _fields(self, start: int) -> Iterator[tuple[str, Field]]:
        for index in range(self._word(start + _FIELDS + 8)):
            field = self._word(start + _FIELDS) + index * _FIELD_SIZE
            tag = re.search(r'json:"([^"]*)"', self._name_and_tag(self._word(field))[1])
            if not tag:
                continue
            name, *options = tag[1].split(",")
            field_type = self._word(field + 8)
            kind = self._kind(field_type)
            if name:
                element = self._kind(self._word(field_type + _ELEMENT)) if kind == "slice" else ""
                yield name, Field(kind, element, tuple(options))
            elif kind == "struct":
                yield from self._fields(field_type)

    def _kind(self, start: int) -> str:
        return _KINDS.get(self._memory[start + _KIND] & 31, "other")

    def _referenced_name(self, address: int) -> str:
        return self._name_and_tag(self._types_start + struct.unpack_from("<i", self._memory, address)[0])[0]

    def _name_and_tag(self, address: int) -> tuple[str, str]:
        name, end = self._text(address + 1)
        return name, self._text(end)[0] if self._memory[address] & _HAS_TAG else ""

    def _text(self, address: int) -> tuple[str, int]:
        """A string that follows its length as a varint, and where it ends."""
        length = shift = 0
        while True:
            byte = self._memory[address]
            length, shift, address = length | (byte & 127) << shift, shift + 7, address + 1
            if byte < 128:
                return self._memory[address : address + length].decode(), address + length

    def _word(self, address: int) -> int:
        return int.from_bytes(self._memory[address : address + 8], "little")
