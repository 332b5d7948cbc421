"""A function's bytecode, with the depth of the stack at each instruction."""

import dis
import functools
import types
from typing import Any, NamedTuple

_JUMPS = {*dis.hasjrel, *dis.hasjabs}
_ENDS = (
    "RETURN_VALUE",
    "RETURN_CONST",
    "RAISE_VARARGS",
    "RERAISE",
    "JUMP_FORWARD",
    "JUMP_BACKWARD",
)


class Instruction(NamedTuple):
    name: str
    argument: Any
    depth: int  # Of the stack, before it.
    effect: int  # On that depth, unless it jumps.
    is_counted: bool  # What it gives goes straight to `+= 1`.


def _effect(instruction: dis.Instruction, jump: bool) -> int:
    """As `dis.stack_effect`, but the same in each version of Python for calls and returns."""
    match instruction.opname:
        case "PRECALL":
            return 0
        case "CALL":
            return -1 - (instruction.arg or 0)
        case "RETURN_GENERATOR":
            return 1
        case "RETURN_VALUE":
            return -1
    return dis.stack_effect(instruction.opcode, instruction.arg, jump=jump)


def _adds_one(following: list[dis.Instruction]) -> bool:
    return [x.argrepr or str(x.argval) for x in following] == ["1", "+="]


@functools.lru_cache(maxsize=1024)
def instructions(code: types.CodeType) -> dict[int, Instruction]:
    """By their offsets. An instruction with a prefix is at the prefix's offset too."""
    bytecode: Any = dis.Bytecode(code)
    listed = list(bytecode)
    positions = {instruction.offset: at for at, instruction in enumerate(listed)}
    pending = [(0, 0), *((x.target, x.depth + x.lasti + 1) for x in bytecode.exception_entries)]
    found: dict[int, Instruction] = {}
    while pending:
        offset, depth = pending.pop()
        if offset in found:
            continue
        at = positions[offset]
        while listed[at].opname == "EXTENDED_ARG":
            at += 1
        this = listed[at]
        name = (
            "BINARY_SUBSCR" if (this.opname, this.argrepr) == ("BINARY_OP", "[]") else this.opname
        )
        instruction = Instruction(
            name, this.argval, depth, _effect(this, False), _adds_one(listed[at + 1 : at + 3])
        )
        found |= {x.offset: instruction for x in listed[positions[offset] : at + 1]}
        if this.opcode in _JUMPS:
            pending.append((this.argval, depth + _effect(this, True)))
        if not name.startswith(_ENDS):
            pending.append((listed[at + 1].offset, depth + instruction.effect))
    return found
