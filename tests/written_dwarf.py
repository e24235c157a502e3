"""DWARF that no compiler would write, put beside real code."""

import struct

from support import build, run, symbols

TAGS = {
    "array": 0x01, "enumeration": 0x04, "parameter": 0x05, "block": 0x0B, "member": 0x0D,
    "pointer": 0x0F, "unit": 0x11, "struct": 0x13, "function_type": 0x15, "typedef": 0x16,
    "inheritance": 0x1C, "inlined": 0x1D, "subrange": 0x21, "base": 0x24, "const": 0x26,
    "function": 0x2E, "variable": 0x34, "namespace": 0x39, "import": 0x3D,
}  # fmt: skip

# The number and form of each attribute, and how struct packs it.
ATTRIBUTES = {
    "sibling": (0x01, 0x13, "I"),
    "locations": (0x02, 0x17, "I"),
    "location": (0x02, 0x18, "5p"),  # an expression of four bytes
    "name": (0x03, 0x08, None),
    "ordering": (0x09, 0x0B, "B"),
    "size": (0x0B, 0x0B, "B"),
    "lines": (0x10, 0x17, "I"),
    "low": (0x11, 0x01, "Q"),
    "length": (0x12, 0x06, "I"),
    "language": (0x13, 0x0B, "B"),
    "imports": (0x18, 0x13, "I"),
    "folder": (0x1B, 0x08, None),
    "value": (0x1C, 0x07, "Q"),
    "wide_value": (0x1C, 0x0A, "17p"),
    "lower": (0x22, 0x0B, "B"),
    "computed_lower": (0x22, 0x18, "3p"),
    "upper": (0x2F, 0x0B, "B"),
    "origin": (0x31, 0x13, "I"),
    "place": (0x38, 0x0B, "B"),
    "encoding": (0x3E, 0x0B, "B"),
    "external": (0x3F, 0x16, "B"),  # DW_FORM_indirect, so the value is a form
    "specification": (0x47, 0x13, "I"),
    "type": (0x49, 0x13, "I"),
    "data": (0x50, 0x0A, "H"),  # a block, so the first byte is 1
    "ranges": (0x55, 0x17, "I"),
}
CODE_SIZE = 0x1000
HEADER_SIZE = 11
END = b"\0"


def uleb(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + uleb(value >> 7)


def with_length(contents):
    return struct.pack("<I", len(contents)) + contents


def unit(dies, abbreviations_offset=0):
    return with_length(struct.pack("<HIB", 4, abbreviations_offset, 8) + dies)


def line_table(files, program):
    """Of version 4, with no standard opcodes."""
    header = bytes([1, 1, 1, 0, 1, 1]) + END + b"".join(f + bytes(4) for f in files) + END
    return with_length(struct.pack("<H", 4) + with_length(header) + program)


class Dies:
    """The DIEs of one unit of version 4. `here` is the offset of the next."""

    def __init__(self):
        self.codes = {}
        self.bytes = bytearray()

    @property
    def here(self):
        return HEADER_SIZE + len(self.bytes)

    def encode(self, tag, has_children=False, **attributes):
        code = self.codes.setdefault((tag, has_children, *attributes), len(self.codes) + 1)
        encoded = uleb(code)
        for name, value in attributes.items():
            packing = ATTRIBUTES[name][2]
            encoded += struct.pack(f"<{packing}", value) if packing else value.encode() + END
        return encoded

    def add(self, tag, has_children=False, times=1, **attributes):
        offset = self.here
        self.bytes += self.encode(tag, has_children, **attributes) * times
        return offset

    def close(self, times=1):
        self.bytes += END * times

    def abbreviations(self):
        table = b""
        for (tag, has_children, *names), code in self.codes.items():
            specs = bytes(number for name in names for number in ATTRIBUTES[name][:2])
            table += uleb(code) + bytes([TAGS[tag], has_children]) + specs + END * 2
        return table + END

    def sections(self):
        return {"info": unit(self.bytes + END), "abbrev": self.abbreviations()}


class Host:
    """A library with one function and no debug info, to which sections can be added."""

    def __init__(self, folder, code=""):
        source = folder / "host.s"
        body = f"{code}; .org f + {CODE_SIZE}"
        source.write_text(f".globl f; .type f, @function; f: {body}; .size f, .-f\n")
        self.path = build(folder / "host.so", "gcc", "-shared", "-nostdlib", source)
        self.start = symbols(self.path)["f"][0]

    def root(self, **attributes):
        dies = Dies()
        dies.add("unit", True, low=self.start, length=CODE_SIZE, **attributes)
        return dies

    def write(self, path, sections):
        """The names lack their `.debug_`."""
        options = []
        for name, contents in sections.items():
            path.with_name(name).write_bytes(contents)
            options.append(f"--add-section=.debug_{name}={path.with_name(name)}")
        run("objcopy", *options, self.path, path)
        return path
