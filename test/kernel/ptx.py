"""Interprets the little PTX that the kernel compiles to, a thread at a time, by the PTX ISA.

Registers hold unsigned integers; a float is held as its bits. Parameters lie at address 0 of the
one memory.
"""

import operator
import re
from functools import reduce


class Unsupported(Exception):
    """The kernel has an instruction that is not written here yet, so it is not tested."""


def multiply_toward_zero(x, y):
    """For floats that are positive, and a product that is finite."""
    fraction, least = 23, 149  # the least subnormal is 2^-149

    def split(bits):
        exponent = max(bits >> fraction, 1) - 1
        return bits - (exponent << fraction), exponent

    (x, x_exponent), (y, y_exponent) = split(x), split(y)
    product, shift = x * y, least - x_exponent - y_exponent
    exponent = max(product.bit_length() - shift - fraction - 1, 0) if product else 0
    return (exponent << fraction) + (product >> shift + exponent)


def multiply_carryless(x, y):
    return reduce(operator.xor, (x << bit for bit in range(64) if y >> bit & 1), 0)


def look_up(x, y, z, table):
    return reduce(operator.or_, ((x if row & 4 else ~x) & (y if row & 2 else ~y)
                                 & (z if row & 1 else ~z) for row in range(8) if table >> row & 1))


def permute(x, y, selector):
    source = (y << 32 | x).to_bytes(8, "little")
    return int.from_bytes([source[selector >> 4 * i & 15] for i in range(4)], "little")


# By an instruction's name without its types.
OPERATIONS = {
    "mov": int, "cvt": int, "cvta.to.global": int, "not": operator.invert, "neg": operator.neg,
    "add": operator.add, "sub": operator.sub, "mul.lo": operator.mul, "mul.wide": operator.mul,
    "mad.lo": lambda x, y, z: x * y + z, "min": min,
    "mul.rz": multiply_toward_zero,
    "clmad.lo": lambda x, y, z: multiply_carryless(x, y) ^ z,
    "clmad.hi": lambda x, y, z: multiply_carryless(x, y) >> 64 ^ z,
    "and": operator.and_, "or": operator.or_, "xor": operator.xor, "lop3": look_up,
    "shl": operator.lshift, "shr": operator.rshift, "prmt": permute,
    "shf.l.wrap": lambda low, high, bits: (high << 32 | low) << bits % 32 >> 32,
    "shf.r.wrap": lambda low, high, bits: (high << 32 | low) >> bits % 32,
    "bfi": lambda field, x, at, bits: x ^ (x ^ field << at) & (1 << bits) - 1 << at,
    "selp": lambda x, y, choice: x if choice else y,
    **{f"setp.{name}": getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")},
}
MEMORY = re.compile(r"(ld|st)\..*|atom\.global\.add")
CONTROL = {"ret", "bra", "bra.uni", "bar.sync", "bar.red.or"}
INSTRUCTION = re.compile(
    r"(?:@(!?)(%\w+) +)?([a-z][\w.]*?)((?:\.(?:[bsuf]\d+|pred))*)(?:\s+(.*))?;")


class Kernel:
    def __init__(self, text):
        self.threads = int(re.search(r"\.maxntid (\d+)", text)[1])
        self.parameter_size = int(re.search(r"_param_0\[(\d+)\]", text)[1])
        self.code, self.labels, inner = [], {}, set()
        for line in map(str.strip, re.sub(r"\w+_param_0", "0", text).splitlines()):
            if declared := re.fullmatch(r"\.reg \.\w+\s+(%\w+);", line):
                inner.add(declared[1])  # hides an outer register of that name
            elif line == "}":
                inner.clear()
            elif line.endswith(":"):
                self.labels[line[:-1]] = len(self.code)
            elif parts := INSTRUCTION.fullmatch(
                    re.sub(r"%\w+", lambda name: name[0] + "_" * (name[0] in inner), line)):
                negated, guard, name, types, operands = parts.groups("")
                operands = re.findall(r"\{.*?\}|[^,\s]+", operands)
                if not (name in OPERATIONS or name in CONTROL or MEMORY.fullmatch(name)):
                    raise Unsupported(line)
                self.code.append((guard, bool(negated), name, types.split(".")[1:], operands))
            elif line.endswith(";") and not line.startswith((".", "//")):
                raise Unsupported(line)

    def run(self, memory, block, threads):
        """A barrier's vote counts the threads so far, so thread 0, which decides, goes first."""
        votes = []
        for thread in threads:
            Thread(memory, {"%ctaid.x": block, "%tid.x": thread}, votes).run(self)


class Thread:
    def __init__(self, memory, registers, votes):
        self.memory, self.registers, self.votes = memory, registers, votes

    def read(self, operand, kind="u64"):
        if operand[0] == "{":
            low, high = (self.read(each.strip()) for each in operand[1:-1].split(","))
            return high << 32 | low
        if operand[0] == "[":
            return sum(map(self.read, operand[1:-1].split("+"))) % 2**64
        value = self.registers[operand] if operand[0] == "%" else int(
            re.sub("^0f", "0x", operand), 0)
        half = 1 << width(kind) - 1
        return (value + half) % (2 * half) - half if kind[0] == "s" else value % (2 * half)

    def write(self, operand, value, bits):
        """The registers of a list take `bits` between them, lowest first."""
        names = re.findall(r"%\w+", operand)
        each = bits // len(names)
        for index, name in enumerate(names):
            self.registers[name] = value >> index * each & (1 << each) - 1

    def access(self, name, bits, operands):
        is_store = name.startswith("st.")
        bits *= 4 if ".v4" in name else 2 if ".v2" in name else 1
        address = self.read(operands[not is_store])
        assert address % (bits // 8) == 0 and address + bits // 8 <= len(self.memory)
        place = slice(address, address + bits // 8)
        value = int.from_bytes(self.memory[place], "little")
        if not is_store:
            self.write(operands[0], value, bits)
        if not name.startswith("ld."):
            value = self.read(operands[-1]) + (0 if is_store else value)
            self.memory[place] = (value % (1 << bits)).to_bytes(bits // 8, "little")

    def run(self, kernel):
        at = 0
        while True:
            guard, negated, name, types, operands = kernel.code[at]
            at += 1
            if guard and self.registers[guard] == negated or name == "bar.sync":
                continue
            if name == "ret":
                return
            if name in ("bra", "bra.uni"):
                at = kernel.labels[operands[0]]
            elif name == "bar.red.or":
                self.votes.append(self.read(operands[2]))
                self.write(operands[0], any(self.votes), 1)
            elif MEMORY.fullmatch(name):
                self.access(name, width(types[0]), operands)
            else:
                value = OPERATIONS[name](*(self.read(each, types[-1]) for each in operands[1:]))
                self.write(operands[0], value, width(types[0]) * (2 if "wide" in name else 1))


def width(kind):
    return 1 if kind == "pred" else int(kind[1:])
