"""Python that is easy to translate nearly right. Each line must give just what Python gives."""

import pytest

from aig.compiler.errors import CannotCompile
from tests.compiler.generated import compare

PITFALLS = {
    "a choice of generators or closures": [
        "s.a = [v for v in either_way(s.list, c)]",
        "s.b = list(zip(s.list, either_way(s.list, c)))",
        "s.c = min(s.list, key=(lambda v: v % 3) if c else (lambda v, w=a: v * w), default=0)",
    ],
    "a dict of closures": [
        "q = {'up': lambda: a + 1, 'down': lambda: a - x, 'none': lambda: 0}",
        "k = ('up', 'down', 'none', 'other')[b % 4]; s.a = q.get(k, lambda: c)(), k in q, len(q)",
        "a += 2; s.b = [(name, f()) for name, f in q.items()], list(q), q['up']()",
        "s.c = {0: lambda v: v * a, 1: abs, 2: lambda v: s.list.append(v)}[b % 3](b)",
        "try: s.d = q[k]()\nexcept KeyError: s.d = None",
    ],
    "a method whose name has a prefix": [
        "k = ('add', 'halve')[a % 2]; s.a = getattr(CLERK, f'do_{k}')(b)",
        "name = 'do_' + k; f = getattr(Clerk(), name); s.b = f(x), hasattr(CLERK, name)",
    ],
    "names that are put together": [
        "k = ('it', 'i' + s.text[:0] + 't')[a % 2]; s.a = getattr(s.units[b % 3], 'h' + k)(a)",
        "k = 'th' if c else 't' + s.text[:0] + 'h'; setattr(s.unit, f'heal{k}', a)",
        "s.c = operator.attrgetter('health', 'x')(s.unit)",
    ],
    "an object made by __new__": [
        "u = s.units[a % 3]; q = type(u).__new__(type(u)); s.a = hasattr(q, 'health'), q.x",
        "q.__dict__.update(u.__dict__); q.health += b; s.b = q",
        "r = object.__new__(Link); s.c = r, hasattr(r, 'value')",
    ],
    "an iterator that goes on where it stopped": [
        "it = iter(range(a, 9)); s.a = [[next(it) for _ in range(n)] for n in (1, 2)], list(it)",
        "it = iter(s.list); s.b = [(v, next(it, None)) for v in it], next(it, b)",
        "q = [a]; it = iter(q); s.c = list(it); q.append(b); s.d = [*it, *reversed((a, b))]",
        "it = iter('abcde' if c else (a, b)); s.e = [list(itertools.islice(it, 2)) for _ in 'xyz']",
        "it = iter(s.tuple); s.f = list(zip(range(a % 3), it)), b in it, sum(it), next(it)",
    ],
    "a caught exception whose message calls for text": [
        "try: raise ValueError(str(a) + '{}'.format(len(s.list)))\nexcept ValueError: s.a = b"
    ],
    "an index that is a tuple, or None": ["k = (a % 3, b % 3) if a < 9 else None; s.grid[k] = b"],
    "namespaces": [
        "p = SimpleNamespace(n=a, bag=[b], code=c); p.n += x; p.bag.append(a); s.a = p",
        "q = copy.deepcopy(p); r = copy.copy(p); q.bag.pop(); r.bag[0] = 9; s.b = q, r",
        "if c: r.more = 'x'",
        "s.c = hasattr(r, 'more'), getattr(p, 'more', 0), p == r, p != q, p == 1, [q].count(p)",
        "s.d = RULES.prizes[a % 2] * RULES.size, p == RULES, RULES == RULES, bool(p), p is r",
        "s.e = SimpleNamespace(n=1) == SimpleNamespace(n=1.0, bag=[]), isinstance(p, Unit)",
        "s.f = hash(p)",
        "s.g = r.more",
    ],
    "an array from a tuple that might be None": [
        "k = (x, y) if a < 9 else None; s.a = np.array(k), np.asarray(k, float), s.row[:2] + k",
        "s.b = np.clip(k, -1, 1), np.dot(k, k), np.linalg.norm(k), np.abs(k), np.sum(k)",
    ],
    "a named tuple as a dict": [
        "q = Card(a)._asdict(); q.update(rank=q['rank'] + x, suit=[b]); s.a = q",
        "s.b = Card(**Card(a)._asdict())",
    ],
    "a named tuple as a dict that grows": ["q = Card(b)._asdict(); q['more'] = x; s.a = q"],
    "a shared defaultdict that is only read": ["s.a = LINKS[a % 3], sorted(LINKS[b % 2])"],
    "an index that is written apart": ["s.a = s.grid[np.s_[a % 2 :, :2]], s.row[np.s_[::-1]]"],
    "an array whose dtype varies": ["s.row[1:] = s.row[:-1]", "s.row = np.array([x, y, a, 1])"],
    "attributes of either class": ["vars(s.unit).update(vars(s.units[a % 2]))", "s.unit = Boss(b)"],
    "picking rows beside other arrays": ["s.a = s.grid**2 @ s.grid", "s.b = s.grid[[2, 0, 1]]"],
    "convolving either dtype": ["s.a = np.convolve(np.array([x, y, a, 1]), [1, x], 'same')"],
    "equal ranges": [
        "s.a = range(a) == 0, range(a) != range(0, b), range(a, 1, 2) == range(a, 2, 2)"
    ],
    "a member of a mixed enum as an operand": [
        "s.a = '%r' % s.rng.choice(list(Turn)), '%r' % s.rng.choice(list(Suit))",
        "t, u = s.rng.choice(list(Turn)), s.rng.choice(list(Suit))",
        "s.b = Sniffer() + t, t + Sniffer(), u + Sniffer(), Sniffer() < u, t < Sniffer()",
        "s.c = t == Sniffer(), Sniffer() == t, [a] * t, Card(a, 'x') * t, s.row + t, t == Way.EAST",
    ],
    "equal arguments of a cached function": [
        "s.a = is_whole(a), is_whole(a * 1.0), are_flags(int(c), a), are_flags(bool(c), a * 1.0)",
        "s.b = ways_up(a % 9)",
    ],
    "text backwards": ["s.a = ''.join(reversed(f'at {b}')), list(reversed(s.tuple))"],
    "repr of whatever has one spelling": [
        "s.a = repr(getattr(s.unit, ('health', 'x')[a % 1]) // 1 > 0).rsplit('u')",
        "s.b = repr(a if c else None), repr(Turn.LEFT if c else Turn.RIGHT), repr(Way.EAST)",
        "s.c = f'{a!r} {c!r:}', '%r and %r' % (c, b), '{!r}'.format(Suit.CLUBS)",
    ],
    "a member of a mixed enum in formats, in place, and beside !=": [
        "t = Turn.LEFT if c else Turn.RIGHT; h = Shade.DARK if c else Shade.LIGHT",
        "s.a = '%s' % h, '%r' % t, '%d' % t, '%s' % t, h + 'x', 'x' + h, h == 'd', t + a, t < t",
        "p = Sniffer(); s.b = p != t, t != p, h != p",
        "q = [a]; r = q; r *= t; r += h; s.c = q, t == Unit(a), Card(a) != h",
    ],
    "identity and class": [
        "s.a = [v is True for v in (1, c, 1.0)], (c or 0) is False, isinstance(a if c else x, int)",
        "s.c = callable(PIPE), callable(lambda: a), callable(lambda: 1), callable(either_way)",
        "n = math.nan; s.b = (x if c else 0) in [n, 0]",
    ],
    "changes while iterating": [
        "q = [a]\nfor i, v in enumerate(q):\n if i < 4: q.append(v + i)\ns.a = q",
        "q = [1, 2, 3, 4]\nfor v, w in itertools.product(q, q): q[v % 4] = w + b\ns.b = q",
        "q = [5, 6, 7]\nfor v, w in itertools.pairwise(q): q[2] = v + a\ns.c = q, w",
        "for k, v in s.dict.items(): s.dict[5] = v + a",
        "q = s.list; r = q; r *= 2; del q[5:]",
    ],
    "laziness and scope": [
        "any((last := v) > a for v in (-3, 0, 4)); s.a = last",
        "s.b = list(zip((s.rng.random() for _ in range(9)), range(b % 3)))",
        "s.c = [(i, j) for i in range(11) for j in range(11) if i - j != a]",
    ],
    "dtypes": [
        "flags = s.row > x; s.a = flags[:3] + flags[1:], ~flags[0], flags[0] + flags[1]",
        "s.bytes[a % 4] += np.int8(99); s.b = s.bytes[0] + s.bytes[3], sum(s.bytes)",
        "s.c = s.singles[1] * x, round(s.row[1] * 1.005, 2), np.zeros((5, 5), np.int8) - b",
        "part = s.row[1:3]; part[0] = x; s.d = s.row[1], s.row[:2] * 2",
    ],
    "an array of indices leaves other arrays as they are": [
        "s.a = s.grid[[2, 0, a % 3]]",
        "s.b = s.grid @ s.grid, list(s.grid.flat)",
    ],
    "methods of one's own": [
        "s.a = Unit(a, bag=[1]) == Unit(b, bag=[2]), Gauge(1, a) == Gauge(1, b)",
        "s.b = Rank(a) != Rank(b), Stack(range(a + 7)).items",
        "s.c = 1 if 'TJQ'.count('J' if c else '7') else -1",
    ],
}


@pytest.mark.parametrize("kind", PITFALLS)
@pytest.mark.slow_after(6)
def test_it_compiles_and_agrees(kind):
    assert compare(PITFALLS[kind], seeds=[0], rounds=20) == (None, 20, None)


def test_a_key_that_a_shared_defaultdict_lacks_is_left_to_python():
    difference, _, reason = compare(["s.a = GAINS_KEYS[a]"])
    assert difference is None
    assert "would gain it" in reason


def test_a_dict_of_closures_cannot_be_changed():
    with pytest.raises(CannotCompile, match=r"dict of functions .* is changed"):
        compare(["q = {1: lambda: a}; q[2] = abs; s.a = q[b % 2 + 1]"])


@pytest.mark.parametrize("message", ["str(s.rng.random())", "int(s.text)", "''.join(it)"])
def test_a_message_that_may_change_something_is_left_to_python(message):
    difference, _, reason = compare([f"it = iter(s.texts); raise KeyError({message})"])
    assert difference is None
    assert "calls a function for the message" in reason


@pytest.mark.parametrize("look", ["e.args", "hasattr(e, 'errno')"])
def test_a_caught_exception_cannot_be_looked_into(look):
    with pytest.raises(CannotCompile, match="caught exception is looked into"):
        compare([f"try: raise OSError\nexcept OSError as e: s.a = {look}"])


def test_what_a_float_cannot_hold_exactly_is_left_to_python():
    difference, _, reason = compare(["s.a = (2**55 + 9 + a) / 3"])
    assert difference is None
    assert "(2**55 + 9 + a) / 3" in reason


@pytest.mark.parametrize("text", ["format('x'[:c], 's')", "'%.3s' % 'x'[:c]"])
def test_a_formatted_string_that_is_empty_is_not_taken_for_a_message(text):
    difference, _, reason = compare([f"s.a = bool({text})"])
    assert difference is None
    assert "an empty string is formatted" in reason


@pytest.mark.parametrize("text", ["'%x' % a", "'%5r' % a", "f'{Face.UP}'"])
def test_a_format_that_is_not_followed_cannot_be_read(text):
    with pytest.raises(CannotCompile, match="text is read"):
        compare([f"s.a = len({text})"])
