"""Compares the ABI that the SDK's headers declare with a baseline: a frozen copy of them.

A plugin's structs appear in no exported function, and constants in no binary at all. So abidiff
looks at two probes: libraries with one variable for each function, struct and constant. One
compiler builds both, so that only the headers can make them differ.

Run as a program (`./dev abi`), this freezes the headers and the bundled ops' schemas of the current
version, unless that has been released.
"""

import json
import re
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
INCLUDE = HERE.parents[1] / "sdk" / "include"
CHANGELOG = HERE.parents[1] / "CHANGELOG.md"
BASELINES = sorted(HERE.glob("frozen_*.h"))
SCHEMA_BASELINES = sorted(HERE.glob("frozen_*.schemas"))


def read_headers(include):
    """All the headers as one, without comments."""
    seen = set()

    def join(name):
        if name in seen:
            return ""
        seen.add(name)
        text = (include / name).read_text()
        return re.sub(r"(?m)^#include <(tenon/.*)>\n", lambda match: join(match[1]), text)

    names = sorted(str(path.relative_to(include)) for path in include.rglob("*.h"))
    return re.sub(r"\s*/\*.*?\*/", "", "".join(map(join, names)), flags=re.DOTALL)


def find_functions(text):
    return sorted(re.findall(r"^TN_API\b[^(;]*\b(tn_\w+)\(", text, flags=re.MULTILINE))


def find_structs(text):
    """The fields of each struct, by its name."""
    pattern = r"^(?:typedef )?struct (tn_\w+) \{(.*?)^\}"
    found = re.findall(pattern, text, flags=re.MULTILINE | re.DOTALL)
    return {name: body.split(";")[:-1] for name, body in sorted(found)}


def find_constants(text):
    enumerators = re.findall(r"\b(TN_\w+) =", "".join(re.findall(r"\benum \{[^}]*", text)))
    macros = re.findall(r"^#define (TN_\w+) \(?-?\d", text, flags=re.MULTILINE)
    return sorted({*enumerators, *macros} - {"TN_ABI_MINOR"})


def describe_struct(name, fields, old_structs):
    """A copy of a struct, without the fields that it has rightly gained since the baseline."""
    if name in old_structs and fields[0].strip() == "uint32_t size":
        fields = fields[: len(old_structs[name])]
    return f"struct {name}_ {{ {';'.join(fields)}; }} *struct_{name};"


def build_probe(text, old_structs, folder):
    lines = ['#include "headers.h"']
    lines += [f"__typeof__({name}) *function_{name};" for name in find_functions(text)]
    lines += [describe_struct(*struct, old_structs) for struct in find_structs(text).items()]
    lines += [
        f"enum {name}_ {{ {name}_ = {name} }} constant_{name};" for name in find_constants(text)
    ]
    folder.mkdir()
    (folder / "headers.h").write_text(text)
    (folder / "probe.c").write_text("\n".join(lines))
    # Only the copies of the structs are described, so growth does not show through a pointer.
    # abidiff's own way to allow growth also hides changes to the other fields.
    compiler = ["gcc", "-g", "-femit-struct-debug-baseonly", "-shared", "-fPIC"]
    subprocess.run([*compiler, "probe.c", "-o", "probe.so"], cwd=folder, check=True)
    return folder / "probe.so"


def find_breaks(old, new, folder):
    """What abidiff says of the forbidden changes from one text of the headers to another."""
    structs = find_structs(old)
    probes = [build_probe(old, structs, folder / "old"), build_probe(new, structs, folder / "new")]
    result = subprocess.run(
        ["abidiff", "--no-added-syms", "--no-default-suppression", *probes],
        capture_output=True,
        text=True,
        check=False,
    )
    return "" if result.returncode == 0 else f"{result.stdout}{result.stderr}"


def find_version(text):
    major, minor = re.findall(r"#define TN_ABI_M\w+ (\d+)", text)
    return int(major), int(minor)


def read_schemas(program):
    """Of the ops that are bundled with a `tenon` program."""
    listing = subprocess.check_output([program, "list", "--json"], env={})
    return sorted(op["schema"] for op in json.loads(listing)["ops"])


def released_versions():
    found = re.findall(r"^## .*plugin ABI (\d+)\.(\d+)", CHANGELOG.read_text(), flags=re.MULTILINE)
    return {(int(major), int(minor)) for major, minor in found}


def freeze(include, program):
    text = read_headers(include)
    major, minor = find_version(text)
    if (major, minor) in released_versions():
        raise SystemExit(
            f"ABI {major}.{minor} is released, so its baseline is final; raise TN_ABI_MINOR first"
        )
    frozen = HERE / f"frozen_{major}_{minor}.h"
    frozen.write_text(f"/* The headers of ABI {major}.{minor}, by `./dev abi`. */\n{text}")
    subprocess.run(["clang-format", "-i", frozen], check=True)
    schemas = frozen.with_suffix(".schemas")
    schemas.write_text("".join(f"{schema}\n" for schema in read_schemas(program)))
    print(f"Wrote {frozen} and {schemas}")


if __name__ == "__main__":
    freeze(INCLUDE, sys.argv[1])
