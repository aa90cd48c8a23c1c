"""The engines, and streams of draws from them."""

WORD = (1 << 32) - 1


def words(number, count=2):
    return [number >> 32 * i & WORD for i in range(count)]


def number(parts):
    return sum(part << 32 * i for i, part in enumerate(parts))


def rotl(x, count):
    return (x << count | x >> 32 - count) & WORD


class Tandem:
    def __init__(self, key, chunk_length=32):
        self.key, self.chunk_length, self.chunks = key, chunk_length, {}

    @staticmethod
    def step(o, h):
        p, q, t = o[0] * (h[0] | 1), o[2] * (h[1] | 1), h[0] ^ rotl(h[1], 7)
        f = o[1] ^ q >> 32 ^ q & WORD
        return (
            [f, rotl(q & WORD, 16) ^ h[2], o[3] ^ p >> 32 ^ p & WORD, rotl(p & WORD, 16) ^ h[3]],
            [(t + 0x9E3779B9) & WORD ^ f, h[1] ^ rotl(h[2], 13), h[2] ^ rotl(h[3], 22), h[3] ^ rotl(t, 3)],
        )

    @classmethod
    def mix(cls, o, h):
        for constant in (
            0xD17CC1B7,
            0xA7220A94,
            0xFE13ABE8,
            0xFA9A6EE0,
            0xEDB14ACC,
            0x9E21C820,
            0xFF28B1D5,
            0xEF5DE2B0,
        ):
            h, o = cls.step(o, h)
            h[0] ^= constant
        return o, h

    def derive(self, counter, domain, aux=0):
        return self.mix([*words(counter), domain, aux], self.key)

    def split(self, index):
        return Tandem(self.derive(index // 2, 0xBB67AE85)[index % 2], self.chunk_length)

    def sub(self, purpose):
        return Tandem(self.derive(purpose, 0xCD9E8D57)[0], self.chunk_length)

    def block(self, index):
        group, depth = divmod(index // 8, self.chunk_length)
        chunk = 8 * group + index % 8
        if chunk not in self.chunks:
            self.chunks[chunk] = [self.derive(chunk, 0x9E3779B9, 0x94D049BB)]
        states = self.chunks[chunk]
        while len(states) < depth + 2:
            states.append(self.step(*states[-1]))
        return states[depth + 1][0]

    def walk(self, step, item, blocks):
        for j in range(1, blocks + 1):
            if j == 1 or j % 65536 == 0:
                state = self.mix(words(item) + words(step), words(number(self.key) ^ j // 65536, 4))
            state = self.step(*state)
            yield state[0]


class Philox:
    def __init__(self, key):
        self.seed, self.subsequence = number(key[:2]), key[2:]

    @staticmethod
    def rounds(seed, c):
        k0, k1 = words(seed)
        for _ in range(10):
            p, q = 0xD2511F53 * c[0], 0xCD9E8D57 * c[2]
            c = [q >> 32 ^ c[1] ^ k0, q & WORD, p >> 32 ^ c[3] ^ k1, p & WORD]
            k0, k1 = (k0 + 0x9E3779B9) & WORD, (k1 + 0xBB67AE85) & WORD
        return c

    def child(self, domain, index):
        f = self.rounds(self.seed, [0, (4 + domain) << 29, *self.subsequence])
        return Philox(self.rounds(self.seed, [f[0], f[1] >> 3 | domain << 29, *words(number(f[2:]) ^ index)]))

    def split(self, index):
        return self.child(1, index)

    def sub(self, purpose):
        return self.child(2, purpose)

    def block(self, index):
        return self.rounds(self.seed, words(index) + self.subsequence)

    def walk(self, step, item, blocks):
        for j in range(1, blocks + 1):
            yield self.rounds(self.seed + j - 1, words(item) + words(step ^ number(self.subsequence)))


class Stream:
    def __init__(self, engine, position=0):
        self.engine, self.position = engine, position

    def align(self, width):
        self.position += -self.position % width

    def draw(self, width):
        if width == 256:
            return self.draw(128) | self.draw(128) << 128
        self.align(width)
        block, bit = divmod(self.position, 128)
        self.position += width
        return number(self.engine.block(block)) >> bit & (1 << width) - 1

    def elements(self, n, width, purpose, attempt):
        """`attempt(bits, fallback)` gives a value, or None for a miss. `fallback()` is the element's stream."""
        parent = self.engine.sub(int.from_bytes(purpose.encode(), "big"))
        self.align(width)
        for _ in range(n):
            index, opened = self.position // width, []

            def fallback(index=index, opened=opened):
                if not opened:
                    opened.append(Stream(parent.split(index)))
                return opened[0]

            value = attempt(self.draw(width), fallback)
            while value is None:
                value = attempt(fallback().draw(width), fallback)
            yield value

    def retried(self, n, width, attempt):
        """The elements of a distribution whose purpose goes by its width."""
        return self.elements(n, width, f"RT{width:03}", attempt)
