"""TensorFlow's random stream, written for reading."""

MASK = 2**32 - 1


def block(key, counter):
    k0, k1 = key & MASK, key >> 32 & MASK
    c = [counter >> shift & MASK for shift in (0, 32, 64, 96)]
    for _ in range(10):
        p, q = 0xD2511F53 * c[0], 0xCD9E8D57 * c[2]
        c = [q >> 32 ^ c[1] ^ k0, q & MASK, p >> 32 ^ c[3] ^ k1, p & MASK]
        k0, k1 = (k0 + 0x9E3779B9) & MASK, (k1 + 0xBB67AE85) & MASK
    return c


class Words:
    def __init__(self, key, counter):
        self.key, self.counter, self.pending = key, counter, []

    def next(self):
        if not self.pending:
            self.pending = block(self.key, self.counter)
            self.counter += 1
        return self.pending.pop(0)

    def unit32(self):
        return self.next() % 2**23 / 2**23

    def unit64(self):
        return (self.next() % 2**20 * 2**32 + self.next()) / 2**52

    def below(self, limit, bits):
        while True:
            value = self.next() if bits == 32 else self.next() + (self.next() << 32)
            if value >= 2**bits % limit:
                return value % limit
