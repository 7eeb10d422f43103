"""usage: abi.py RECORDED CURRENT

Compares two of abidw's descriptions, and fails if a program built for the first could break.

abidiff can be told to allow members at the end of a struct, but then overlooks other changes to
that struct. So the new members are cut off here, and abidiff judges all that is left.
"""

import subprocess
import sys
import tempfile
from xml.etree import ElementTree

# Callers allocate or copy these, and they have no struct_size.
FIXED_SIZE = {"sampler_error", "sampler_loop"}


def returned_by_value(tree: ElementTree.Element) -> set[str]:
    """The library would write a longer one past the end of an old caller's buffer."""
    names = {node.attrib["id"]: node.attrib["name"] for node in tree.iter("typedef-decl")}
    return {names.get(node.attrib["type-id"], "") for node in tree.iter("return")}


def growable_sizes(tree: ElementTree.Element) -> dict[str, int]:
    fixed = FIXED_SIZE | returned_by_value(tree)
    return {
        struct.attrib["name"]: int(struct.attrib["size-in-bits"])
        for struct in tree.iter("class-decl")
        if "size-in-bits" in struct.attrib and struct.attrib["name"] not in fixed
    }


def undo_growth(tree: ElementTree.Element, recorded_sizes: dict[str, int]) -> None:
    """A member in what used to be padding stays, since struct_size could not reveal it."""
    for struct in tree.iter("class-decl"):
        size = recorded_sizes.get(struct.attrib["name"])
        if size is None or int(struct.get("size-in-bits", "0")) <= size:
            continue
        struct.set("size-in-bits", str(size))
        for member in struct.findall("data-member"):
            if int(member.attrib["layout-offset-in-bits"]) >= size:
                struct.remove(member)


def main() -> int:
    recorded, current = sys.argv[1:]
    tree = ElementTree.parse(current).getroot()
    undo_growth(tree, growable_sizes(ElementTree.parse(recorded).getroot()))
    with tempfile.NamedTemporaryFile(suffix=".abi") as trimmed:
        trimmed.write(ElementTree.tostring(tree))
        trimmed.flush()
        return subprocess.call(["abidiff", "--no-added-syms", recorded, trimmed.name])


if __name__ == "__main__":
    sys.exit(main())
