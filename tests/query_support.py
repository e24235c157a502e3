"""Reading what `clew dwarf` prints, and comparing it with llvm-dwarfdump's."""

import json
import re

from support import clew

# Vendors' attributes that only one of the two has a name for.
UNSHARED_NAMES = r"DW_AT_(GO_\w+|0x290\w|SUN_\w+|0x22\w\w)"


def results(*arguments, **options):
    lines = clew("dwarf", *arguments, "--json", **options).stdout.splitlines()
    return [json.loads(line) for line in lines]


def parse_dies(text):
    """From our dump or LLVM's: offset, tag, and each attribute's name and form."""
    text = re.sub(r"DW_(AT|TAG)_unknown_", r"DW_\1_0x", text)
    pattern = r"^(0x\w+): +(DW_TAG_\w+)|^ +(DW_AT_\w+) \[(DW_FORM_\w+)"
    return re.findall(pattern, re.sub(UNSHARED_NAMES, "DW_AT_vendor", text), re.MULTILINE)


def assert_same_dies(ours, theirs):
    assert parse_dies(ours) and parse_dies(ours) == parse_dies(theirs)
    # LLVM does not follow these forms, or prints them in another way.
    unfollowed = r"DW_AT_\w+ \[DW_FORM_(ref_sig8|GNU_\w+_alt|\w+_sup).*"
    ours, theirs = (re.sub(unfollowed, "", text) for text in (ours, theirs))
    for pattern in (
        r"DW_AT_(?:type|abstract_origin) \[.*?\]\s\(?0x0*(\w+)",
        r'DW_AT_(?:linkage_)?name \[.*?\]\s\(?"([a-zA-Z0-9_<>:,*& ]+)"',
        r"DW_AT_(?:decl_line|call_line) \[.*?\]\s\(?(\d+)",
    ):
        assert re.findall(pattern, ours) == re.findall(pattern, theirs)
