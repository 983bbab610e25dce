"""The shipped PTX against hashlib. The host build cannot show a fault in machine.h's GPU half."""

import random
import struct
from fractions import Fraction

import pytest

from kernel import images, ptx
from support import chain

PRIMES = [n for n in range(2, 312) if all(n % d for d in range(2, n))]
CONSTANTS = [int(p ** (1 / 3) % 1 * 2**32) for p in PRIMES]
INITIAL = [int(p**0.5 % 1 * 2**32) for p in PRIMES[:8]]
STOP, COUNTERS, HITS, TABLE = 1024, 1040, 1536, 2048  # addresses


def rotations(x, *counts):
    total = 0
    for count in counts:
        total ^= x >> count | x << 32 - count
    return total % 2**32


def rounds(state, w):
    for constant, word in zip(CONSTANTS, w):
        a, b, c, d, e, f, g, h = state
        t = h + rotations(e, 6, 11, 25) + (e & f ^ ~e & g) + constant + word
        new = t + rotations(a, 2, 13, 22) + (a & b ^ a & c ^ b & c)
        state = [new % 2**32, a, b, c, (d + t) % 2**32, e, f, g]
    return state


def kernel_row(header):
    w = list(struct.unpack(">16I", header[:64]))
    while len(w) < 64:
        w.append((w[-16] + (rotations(w[-15], 7, 18) ^ w[-15] >> 3) + w[-7]
                  + (rotations(w[-2], 17, 19) ^ w[-2] >> 10)) % 2**32)
    midstate = [(x + y) % 2**32 for x, y in zip(INITIAL, rounds(INITIAL, w))]
    return struct.pack("<16I", *midstate,
                       *rounds(midstate, [*struct.unpack(">3I", header[64:76]), 0]))


def launch(kernel, headers, first, count, threshold, block, threads, stop=7):
    """Some threads of one block, with the structs of kernel.h. Gives the hashes and the hits."""
    rows = b"".join(map(kernel_row, headers))
    arguments = struct.pack("<5Q9I64s32I4x", TABLE, COUNTERS, HITS, STOP, count, first, threshold,
                            64, 7, len(headers), 1, *struct.unpack(">3I", headers[0][64:76]), rows,
                            *(2**n for n in range(32)))
    assert len(arguments) == kernel.parameter_size
    memory = bytearray(arguments.ljust(TABLE, b"\0") + rows)
    struct.pack_into("<I", memory, STOP, stop)
    kernel.run(memory, block, threads)
    hashes, hits = struct.unpack_from("<2Q", memory, COUNTERS)
    return hashes, set(struct.iter_unpack("<2I", memory[HITS:HITS + 8 * hits]))


@pytest.fixture(scope="module", params=images.files("*.ptx"), ids=lambda path: path.stem)
def variant(request):
    """The kernel, the versions to give it, and the nonces that it takes a thread."""
    many = request.param.stem.endswith("_many")
    return ptx.Kernel(request.param.read_text()), 3 if many else 1, 1 if many else 64


@pytest.mark.parametrize("seed", range(4))
def test_a_hash_is_a_hit_down_to_exactly_its_top_word(variant, seed):
    kernel, versions, turns = variant
    chance = random.Random(seed)
    rest = chance.randbytes(72)
    headers = [chance.randbytes(4) + rest for _ in range(versions)]
    # The range ends on one thread of its last block. The thread after it must stay silent.
    block, thread = seed, seed and chance.randrange(kernel.threads - 1)
    start = block * kernel.threads * turns
    count = start + thread + 1
    first = [0, 2**32 - count, *chance.sample(range(2**31), 2)][seed]
    tops = {(nonce, index): chain.hash_number(header + struct.pack("<I", nonce)) >> 224
            for nonce in (first + start, first + count - 1) for index, header in enumerate(headers)}
    top = tops[first + count - 1, versions - 1]
    for threshold in top, top - 1:
        assert launch(kernel, headers, first, count, threshold, block,
                      sorted({0, thread, thread + 1})) == (
            (thread + 1) * versions, {hit for hit in tops if tops[hit] <= threshold})


def test_a_later_generation_stops_a_block(variant):
    assert launch(variant[0], [bytes(76)], 0, 2, 2**32 - 1, 0, [0, 1], stop=8) == (0, set())


@pytest.mark.parametrize("line", ["popc.b32 %r1, %r2;", "@%p1 popc.b32 %r1, %r2;", "?;"])
def test_an_unknown_instruction_is_a_failure_even_where_no_test_reaches_it(line):
    with pytest.raises(ptx.Unsupported):
        ptx.Kernel(f".maxntid 1\nk_param_0[8]\nret;\n{line}\n")


def test_the_interpreter_multiplies_without_carries():
    assert ptx.multiply_carryless(0b111, 0b101) == 0b11011
    assert ptx.OPERATIONS["clmad.hi"](3 << 62, 3 << 62, 1) == 5 << 60 | 1


def test_the_interpreter_multiplies_toward_zero():
    def value(bits):
        return Fraction(struct.unpack("f", struct.pack("I", bits))[0])

    chance = random.Random(1)
    for _ in range(2000):
        x = chance.getrandbits(chance.randrange(1, 30))
        y = chance.randrange(104, 154) << 23 | chance.getrandbits(23)
        product = ptx.multiply_toward_zero(x, y)
        assert value(product) <= value(x) * value(y) < value(product + 1)
