"""Writes a small ELF program with a pclntab in the layout of any release of Go."""

import struct
from dataclasses import dataclass

TEXT, TABLE, FUNCDATA, MODULEDATA = 0x210000, 0x220000, 0x230000, 0x240000
FILES = ["/src/main.go", "/src/lib.go"]

# main.plain has 16 bytes, then 16 of padding. In main.host, lib.Outer is inlined from byte 8 to 24,
# and lib.inner into that from byte 16. Each run is (size in bytes, file, line, inlined call),
# and then the size of the frame, if stacks are to be unwound.
FUNCTIONS = (
    ("main.plain", 0, [(8, 0, 10, -1), (8, 0, 400, -1)]),
    ("main.host", 32, [(8, 0, 20, -1), (8, 1, 5, 0), (8, 1, 9, 1), (8, 0, 21, -1)]),
)
CALLS = [("lib.Outer", -1, 0, 20, 0), ("lib.inner", 0, 1, 5, 8)]  # caller, file, line, pc
TEXT_SIZE = 64


def uleb(value):
    return bytes([value]) if value < 0x80 else bytes([value & 0x7F | 0x80]) + uleb(value >> 7)


def pc_table(runs, instruction_size):
    merged = []
    for size, value in runs:
        size += merged.pop()[0] if merged and merged[-1][1] == value else 0
        merged.append((size, value))
    table, last = b"", -1
    for size, value in merged:
        step = value - last
        table += uleb(2 * step if step >= 0 else -2 * step - 1) + uleb(size // instruction_size)
        last = value
    return table + b"\0"


def append(pool, data, alignment=1):
    pool += bytes(-len(pool) % alignment) + data
    return len(pool) - len(data)


@dataclass
class Program:
    release: int  # 2 for Go 1.2
    word_size: int = 8
    order: str = "<"
    instruction_size: int = 1
    section: str = ".gopclntab"
    added_words: int = 0  # before the moduledata's pointer to funcdata
    has_moduledata: bool = True
    functions: tuple = FUNCTIONS

    def pack(self, fields, *values):
        """As struct.pack, with W for a word."""
        return struct.pack(self.order + fields.replace("W", "IQ"[self.word_size // 8]), *values)

    def words(self, *values):
        return self.pack("W" * len(values), *values)

    def references(self, base, *addresses):
        """None stands for an absent one."""
        if self.release < 18:
            return self.words(*(address or 0 for address in addresses))
        offsets = [0xFFFFFFFF if address is None else address - base for address in addresses]
        return self.pack("I" * len(offsets), *offsets)

    def file_number(self, index):
        return index + (self.release < 16)

    def inline_tree(self, names):
        tree = b""
        for name, caller, file, line, pc in CALLS:
            place = self.file_number(file), line, append(names, name.encode() + b"\0")
            if self.release < 12:
                tree += self.pack("iiii", caller, *place)
            elif self.release < 20:
                tree += self.pack("hxxiiii", caller, *place, pc)
            else:
                tree += self.pack("xxxxiii", place[2], pc, 1)
        return tree

    def record(self, name, entry, runs, names, pc_tables):
        def add_table(value_of):
            table = pc_table([(run[0], value_of(run)) for run in runs], self.instruction_size)
            return append(pc_tables, table)

        pcdata, funcdata = [], []
        if self.release >= 9 and any(run[3] >= 0 for run in runs):
            pcdata = [0] * (1 if self.release < 13 else 2) + [add_table(lambda run: run[3])]
            slot = 2 if self.release < 13 else 4 if self.release < 16 else 3
            funcdata = [None] * slot + [FUNCDATA + 4]
        record = self.references(TEXT, TEXT + entry)
        frame_sizes = add_table(lambda run: run[4]) if runs[0][4:] else 0
        record += self.pack("iiII", append(names, name.encode() + b"\0"), 0, 0, frame_sizes)
        record += self.pack("I", add_table(lambda run: self.file_number(run[1])))
        record += self.pack("II", add_table(lambda run: run[2]), len(pcdata))
        record += self.pack("I", 1) * ((self.release >= 16) + (self.release >= 20))
        record += self.pack("I" if self.release < 12 else "xxxB", len(funcdata))
        record += self.pack("I" * len(pcdata), *pcdata)
        record += bytes(-len(record) % self.word_size if self.release < 18 else 0)
        return record + self.references(FUNCDATA, *funcdata)

    def function_table(self, records, names, pc_tables):
        table = b""
        for function in self.functions:
            offset = append(records, self.record(*function, names, pc_tables), self.word_size)
            table += self.references(TEXT, TEXT + function[1], TEXT * (self.release >= 18) + offset)
        return table + self.references(TEXT, TEXT + TEXT_SIZE)

    def header(self, magic, *words):
        return self.pack("IxxBB", magic, self.instruction_size, self.word_size) + self.words(*words)

    def single_table(self):
        """Returns the table, the inline tree and the first words of the moduledata."""
        pool = bytearray(128)
        head = self.header(0xFFFFFFFB, len(self.functions)) + self.function_table(pool, pool, pool)
        files = [append(pool, file.encode() + b"\0") for file in FILES]
        head += self.pack("I", append(pool, self.pack("III", len(files) + 1, *files), 4))
        tree = self.inline_tree(pool)
        return head + pool[len(head):], tree, [TABLE, 0, 0, TABLE + 8 + self.word_size]

    def subtables(self):
        names, file_names, pc_tables = bytearray(), bytearray(), bytearray(1)
        records = bytearray(64)
        functions = self.function_table(records, names, pc_tables)
        records[: len(functions)] = functions
        files = [append(file_names, file.encode() + b"\0") for file in FILES]
        file_offsets = self.pack("III", 0xFFFFFFFF, *files)  # the first is another package's
        tree = self.inline_tree(names)
        pool = bytearray(128)
        parts = [append(pool, p, 8) for p in (names, file_offsets, file_names, pc_tables, records)]
        magic = 0xFFFFFFFA if self.release < 18 else 0xFFFFFFF0 + (self.release >= 20)
        text = [] if self.release < 18 else [TEXT * (self.release < 26)]
        head = self.header(magic, len(self.functions), len(FILES), *text, *parts)
        moduledata = [TABLE, TABLE + parts[0]] + [0] * 18 + [TEXT, TEXT + TEXT_SIZE, TEXT]
        moduledata += [MODULEDATA] * (15 + 2 * (self.release >= 20) + self.added_words)
        return head + pool[len(head):], tree, moduledata + [FUNCDATA]

    def elf(self, sections):
        """From (name, flags, address, bytes)."""
        image, names, headers = bytearray(64), bytearray(1), self.pack("IIWWWWIIWW", *[0] * 10)
        for name, flags, address, data in sections + [(".shstrtab", 0, 0, names)]:
            name = append(names, name.encode() + b"\0")
            place = address, append(image, data, 8), len(data)
            headers += self.pack("IIWWWWIIWW", name, 1 if flags else 3, flags, *place, 0, 0, 1, 0)
        count = len(sections) + 2
        head = b"\x7fELF" + bytes([self.word_size // 4, 1 + (self.order == ">"), 1]) + bytes(9)
        head += self.pack("HHIWWW", 2, 0, 1, TEXT, 0, append(image, headers, 8))
        head += self.pack("IHHHHHH", 0, 0, 0, 0, len(headers) // count, count, count - 1)
        return head + image[len(head):]

    def sections(self):
        table, tree, moduledata = self.single_table() if self.release < 16 else self.subtables()
        return [
            (".text", 6, TEXT - 32, bytes(32 + TEXT_SIZE)),  # C code comes first
            (self.section, 2, TABLE, table),
            (".rodata", 2, FUNCDATA, bytes(4) + tree),
            (".noptrdata", 3, MODULEDATA, self.words(0, *moduledata * self.has_moduledata)),
        ]

    def write(self, path):
        path.write_bytes(self.elf(self.sections()))
        return path
