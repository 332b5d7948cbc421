"""Following a function as it is traced, to learn what it reads.

NumPy does not say when an array is read, and only a weight that nothing but ops has read may change
without a new trace. So Python reports each instruction, and we keep a shadow of each frame's stack.
An instruction that is not known here, as in a later Python, counts as reading all that it takes.
"""

import functools
import os
import sys
import types
from collections.abc import Callable, Hashable
from importlib.util import resolve_name
from typing import Any

import numpy as np

from tenon import _core
from tenon._adapting import Adapter, Doing, Retrace
from tenon._bytecode import Instruction, instructions
from tenon._errors import Untraceable
from tenon._places import Place, current_place, locate
from tenon._reads import ABSENT, Reads, is_followed
from tenon._shadow import LOCAL_FUNCTION, UNKNOWN, UNREPEATABLE, Among, Group, Operations

_NULL = Among()  # What CPython puts beside a callee that is not a method.

_FIRST_IN_PLACE = 13  # BINARY_OP's argument for `+=`. The other such operators follow it.

# The beginnings of the names of instructions that look at nothing.
_MOVES = (
    *("STORE_FAST", "STORE_DEREF", "POP_TOP", "POP_ITER", "END_FOR", "RETURN_", "JUMP_FORWARD"),
    *("JUMP_BACKWARD", "NOP", "NOT_TAKEN", "RESUME", "PRECALL", "KW_NAMES", "LOAD_CLOSURE"),
    "LIST_TO_TUPLE",
)

# What runs beneath these does not bear on the result.
_MUTED = {"tenon", "importlib", "_frozen_importlib", "logging", "warnings"}
# But an op calls these to get its arguments.
_CONVERSIONS = {"__array__", "__index__", "__float__", "__int__", "__complex__", "__bool__"}


class Follower:
    """Runs one call, and tells `reads` what it read. Ops add what they hold to `taken`."""

    def __init__(self, reads: Reads, taken: set[Hashable]) -> None:
        self.reads = reads
        self.taken = taken
        self.frames: list[_Frame] = []
        self.places: list[Place] = []  # Where each op came from.
        self.adapter = Adapter()
        self.failure: tuple[BaseException, TypeError, Hashable] | None = None
        self.muted = False

    def call(self, function: Callable[..., Any], args: Any, keywords: Any) -> Any:
        self.reads.adopt(function)
        earlier = sys.gettrace()

        def run() -> Any:
            sys._getframe().f_trace_opcodes = True  # Python 3.12 needs this before `settrace`.
            sys.settrace(self._begin)
            try:
                return self.call_back(function, args, keywords)
            finally:
                _core.disguise_values(False)
                if sys.gettrace() == self._begin:
                    sys.settrace(earlier)
                else:  # A debugger has taken over, or we raised an exception.
                    self.reads.repeatable = False
                    sys.settrace(sys.gettrace() or earlier)

        try:
            returned = sys.call_tracing(run, ())  # It works even at a debugger's prompt.
            if self.failure:  # The function caught it, and took a path that it otherwise would not.
                raise self.failure[0]
            return returned
        except Exception as error:
            if (explained := self._explained(error)) is error:
                raise
            raise explained from None

    def _explained(self, error: Exception) -> Exception:
        """NumPy may have put an error of its own in place of our refusal."""
        if self.failure and self.failure[0] is error:
            _, refusal, remedy = self.failure
            if remedy and remedy not in self.adapter.remedies and self.reads.can_repeat():
                self.adapter.remedies.add(remedy)
                return Retrace()
            error = refusal.with_traceback(error.__traceback__)
        locate(error, is_ours=error is (self.failure and self.failure[1]))
        return error

    def place(self) -> Place:
        """Notes where the op that is being added comes from."""
        frame = next((frame for frame in reversed(self.frames) if frame.code), None)
        if frame is None:
            return current_place()
        self.places.append(frame.place)
        return self.places[-1]

    def refusal(self, use: str, advice: str, written: Any = None) -> TypeError:
        """For a use of a Value's elements, which may be to write them to an array."""
        frame = self.frames[-1]
        doing = frame.doing if written is None else Doing("write", written)
        return self.adapter.refuse(use, advice, frame.code, doing)

    def call_back(self, function: Callable[..., Any], args: Any, keywords: Any) -> Any:
        """Follows a call that Tenon's own code makes, such as that of a loop's body."""
        caller, depth = _Frame(self, None), len(self.frames)
        self.frames.append(caller)
        caller.stack.append(caller.does.call(function, [*args, *keywords.values()]))
        self.muted = False
        try:
            returned = function(*args, **keywords)
        finally:
            self.muted = True
            del self.frames[depth:]
        caller.does.finish()
        return returned

    def _begin(self, frame: types.FrameType, _event: str, _arg: Any) -> Any:
        if self.muted and frame.f_code.co_name not in _CONVERSIONS:
            return None
        frame.f_trace_lines = False
        if is_followed(frame.f_globals):
            self.reads.enter(frame.f_code)
            self.frames.append(_Frame(self, frame.f_code))
            self.muted = False
            frame.f_trace = self.frames[-1].on_event
            frame.f_trace_opcodes = True
            return frame.f_trace
        if self.muted:
            return None

        module = str(frame.f_globals.get("__name__"))
        self._enter_library(module, frame)
        if module.partition(".")[0] not in _MUTED or module == "tenon._jit":
            return None
        self.muted = True
        return self._unmute

    def _enter_library(self, module: str, frame: types.FrameType) -> None:
        """Covers the functions that depend on more than their arguments."""
        match module, frame.f_code.co_qualname:
            case "os", "getenv":
                self.reads.read(os.getenv, frame.f_locals["key"])
            case "random", "Random.seed":
                self.reads.repeatable &= frame.f_locals["a"] is not None
            case names:
                self.reads.repeatable &= UNREPEATABLE.isdisjoint(names)

    def _unmute(self, _frame: types.FrameType, event: str, _arg: Any) -> Any:
        self.muted = event != "return"
        return self._unmute


class _Frame:
    """The shadow of one frame."""

    def __init__(self, follower: Follower, code: types.CodeType | None) -> None:
        self.code = code
        self.doing: Doing | None = None
        self.place = Place()
        self.stack: list[Any] = []
        self._follower = follower
        self._was_muted = follower.muted
        self._reads = follower.reads
        self._adapter = follower.adapter
        self._instructions = instructions(code) if code else {}
        self._offset = 0  # That of `_last`.
        self._last: Instruction | None = None
        self.does = Operations(follower.reads, follower.taken)

    def on_event(self, frame: types.FrameType, event: str, arg: Any) -> Any:
        _core.disguise_values(False)
        if event == "opcode":
            instruction = self._instructions[frame.f_lasti]
            if instruction is not self._last:  # Its prefix may have been reported.
                self.does.finish()
                self.doing = self._adapter.refusal = None
                self._adapter.check_replaced()
                self.place = Place(frame.f_code.co_filename, frame.f_lineno or 0)
                last, offset = self._last, self._offset
                self._last, self._offset = instruction, frame.f_lasti
                del self.stack[instruction.depth :]
                self.stack += [UNKNOWN] * (instruction.depth - len(self.stack))
                if instruction.is_counted:
                    with self._reads.counting():
                        self._step(frame, instruction)
                    self.does.counts = type(self.stack[-1]) is int if self.stack else False
                else:
                    self._step(frame, instruction)
                    if instruction.name.startswith("STORE"):
                        self.does.counts, self.does.updated = False, None
                if last and last.name.startswith(("STORE_FAST", "STORE_DEREF")):
                    self._adapt_variables(frame, last.argument, offset)
        elif event == "exception" and self._adapter.refusal:
            self._follower.failure = arg[1], *self._adapter.refusal
            self._adapter.refusal = None
        elif event == "exception" and isinstance(arg[1], Untraceable):
            self._follower.failure = arg[1], arg[1], None
        elif event == "return":
            self.does.finish()
            self.does.use(*self.stack)  # A generator goes on without them.
            self._follower.frames.pop()
            self._follower.muted = self._was_muted
            self._follower.frames[-1].receive(arg)
        return self.on_event

    def _adapt_variables(self, frame: types.FrameType, names: Any, offset: int) -> None:
        """This comes last in an event: before Python 3.13, reading `f_locals` again undoes it."""
        variables = frame.f_locals
        for name in names if isinstance(names, tuple) else [names]:
            array = variables.get(name)
            if type(array) is not np.ndarray or self._reads.is_outside(array):
                continue
            value = self._adapter.stored((self.code, offset, name), name, array)
            if value is not None:
                variables[name] = value
                self.stack[:] = [value if item is array else item for item in self.stack]

    def _lend(self, frame: types.FrameType, namespace: dict[str, Any], name: str) -> None:
        if restore := self._adapter.lend(frame.f_code, namespace, name):
            self.does.afterwards = restore

    def receive(self, returned: Any) -> None:
        if self.does.awaits:
            self.stack[-1] = returned
        else:
            self.does.use(returned)

    def _pop(self, count: int) -> list[Any]:
        start = max(len(self.stack) - count, 0)
        popped, self.stack[start:] = self.stack[start:], []
        return popped

    def _step(self, frame: types.FrameType, instruction: Instruction) -> None:
        name, argument, _, effect, _ = instruction
        stack = self.stack
        match name:
            case "LOAD_CONST" | "LOAD_SMALL_INT":
                stack.append(argument)
            case "LOAD_GLOBAL":
                found = self._reads.entry(frame.f_globals, argument)
                stack += [_NULL] * (effect - 1)
                stack.append(frame.f_builtins.get(argument) if found is ABSENT else found)
                self._lend(frame, frame.f_globals, argument)
            case "LOAD_NAME":
                self.does.use(
                    frame.f_locals.get(argument), self._reads.entry(frame.f_globals, argument)
                )
            case "STORE_FAST_LOAD_FAST":
                if argument[0] != argument[1]:
                    stack[-1] = frame.f_locals.get(argument[1])
            case "LOAD_DEREF":
                stack.append(frame.f_locals.get(argument, ABSENT))
                self._reads.enclosed(argument, stack[-1])
            case "STORE_DEREF" if argument in frame.f_code.co_freevars:
                stored = stack.pop()
                if not self.does.counts and self._reads.enclosed(
                    argument, frame.f_locals.get(argument)
                ):
                    self.does.store(stored, f"the variable '{argument}'", lambda: None)
            case _ if name.startswith("LOAD_FAST"):
                names = argument if isinstance(argument, tuple) else (argument,)
                stack += map(frame.f_locals.get, names)
            case "LOAD_ATTR" | "LOAD_METHOD":
                owner = stack.pop()
                stack += [self.does.attribute(owner, argument)] * (1 + effect)
                if isinstance(owner, types.ModuleType):
                    self._lend(frame, vars(owner), argument)
            case "LOAD_SUPER_ATTR":
                _, kind, owner = self._pop(3)
                stack += [self.does.attribute(self.does.parent(kind, owner), argument)] * (
                    3 + effect
                )
            case "IMPORT_NAME":
                level, _ = self._pop(2)
                module = resolve_name("." * level + argument, frame.f_globals.get("__package__"))
                self.does.afterwards = lambda: stack.append(sys.modules.get(module, UNKNOWN))
            case "IMPORT_FROM":
                stack.append(self.does.attribute(stack[-1], argument))
            case "STORE_GLOBAL":
                read = functools.partial(self._reads.entry, frame.f_globals, argument)
                self.does.store(stack.pop(), f"the global '{argument}'", read)
            case "STORE_ATTR":
                self.does.store_attribute(argument, *self._pop(2))
            case "STORE_SUBSCR":
                self.doing = Doing("write", stack[-2])
                self.does.store_item(*self._pop(3))
            case "STORE_SLICE":
                self.doing = Doing("write", stack[-3])
                value, owner, *bounds = self._pop(4)
                self.does.store_item(value, owner, Group(*bounds))
            case "BINARY_SUBSCR":
                self.doing = Doing("index", stack[-2])
                stack.append(self.does.subscript(*self._pop(2)))
            case "BINARY_OP" if argument >= _FIRST_IN_PLACE:
                stack.append(self.does.update(*self._pop(2)))
            case "BINARY_OP" | "COMPARE_OP" | "UNARY_NEGATIVE" | "UNARY_INVERT" | "BINARY_SLICE":
                stack.append(self.does.operate(self._pop(1 - effect)))
            case "CONTAINS_OP":
                self.does.contains(*self._pop(2))
            case "CALL" | "CALL_KW" | "CALL_FUNCTION_EX":
                first, second, *args = self._pop(1 - effect)
                callee = second if first is _NULL else first
                if second is not callee and second is not _NULL:
                    args.insert(0, second)
                self.doing = Doing("call", callee)
                if name == "CALL_FUNCTION_EX":
                    args = [Among(*map(self.does.members, args))]
                stack.append(
                    self.does.call(callee, args) if args else self.does.call_bare(callee, frame)
                )
                _core.disguise_values(callee is isinstance or callee is np.isscalar)
            case "GET_ITER":
                stack[-1] = self.does.begin_loop(stack[-1])
            case "FOR_ITER":
                stack[-1] = self.does.iterator(stack[-1])
                stack.append(self.does.advance(stack[-1]))
            case "UNPACK_SEQUENCE" | "UNPACK_EX":
                stack += [self.does.members(stack.pop())] * (1 + effect)
            case "BUILD_TUPLE" | "BUILD_LIST" | "BUILD_MAP" | "BUILD_CONST_KEY_MAP":
                stack.append(Group(*self._pop(1 - effect)))
            case "LIST_APPEND":
                added = stack.pop()
                stack[-argument] = Group(stack[-argument], added)
            case "LIST_EXTEND" | "DICT_MERGE":
                added = self.does.members(stack.pop())
                stack[-argument] = Group(stack[-argument], added)
            case "MAKE_FUNCTION" | "SET_FUNCTION_ATTRIBUTE":
                self._pop(1 - effect)  # Its frame will show its defaults and its closure.
                stack.append(LOCAL_FUNCTION)
            case "PUSH_NULL":
                stack.append(_NULL)
            case "COPY":
                stack.append(stack[-argument])
            case "SWAP":
                stack[-1], stack[-argument] = stack[-argument], stack[-1]
            case "IS_OP":
                self.does.identify(*self._pop(2))
            case _ if name.endswith("_NONE") or name.startswith(_MOVES):
                self._pop(-effect)
            case _ if name.startswith("JUMP_IF"):  # `and` and `or` may keep their operand.
                self.does.length(stack[-1])
            case _ if name.startswith(("POP_JUMP", "TO_BOOL", "UNARY_NOT")):
                self.does.length(stack.pop())
            case _:
                self.does.use(*self._pop(max(1, 1 - effect)))
