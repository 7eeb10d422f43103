"""Outputs that never end. Each kind returns a prompt, a sound beginning, and the loop's rounds."""

import itertools
from collections.abc import Callable, Iterator

import layouts
from writer import Writer

Endless = tuple[str, str, Iterator[str]]
Kind = Callable[[Writer], Endless]


def forever(draw: Callable[[], str]) -> Iterator[str]:
    while True:
        yield draw()


def request(w: Writer) -> str:
    """A number in a prompt is often no count of anything."""
    return w.request(w.between(3, 1000)) if w.chance(0.25) else w.request()


def after_sound_rounds(
    w: Writer, subjects: Iterator[str], kinds: str, among: list[layouts.Layout]
) -> Endless:
    write, cells = w.choice(among)(w), layouts.columns(w, kinds)
    names = w.names(w.between(1, 25))
    prompt = request(w) + " " + ", ".join(names) * w.chance(0.3)
    sound = "".join(write(n, name, cells()) for n, name in enumerate(names, 1))
    return (
        prompt,
        sound,
        (write(n, name, cells()) for n, name in enumerate(subjects, len(names) + 1)),
    )


# ---- Prose, which should be caught soonest ----


def sentences_in_a_cycle(w: Writer) -> Endless:
    end = w.choice([w.script.space, "\n", "\n\n"])
    return request(w), "", itertools.cycle([w.sentence() + end for _ in range(w.between(1, 10))])


def one_phrase_again(w: Writer) -> Endless:
    phrase = w.words(1, w.between(1, 14)) + w.choice([" ", ", ", ". ", ". ", ".\n"])
    return request(w), "", itertools.repeat(phrase)


def sentences_in_any_order(w: Writer) -> Endless:
    openers = [w.words(1, 2) + ", " for _ in range(w.randint(0, 4))] + [""]
    pool, end = [w.words(1, 12) for _ in range(w.between(3, 20))], w.choice([". ", ".\n\n"])
    return request(w), "", forever(lambda: w.choice(openers) + w.choice(pool) + end)


def phrase_with_slips(w: Writer) -> Endless:
    phrase, odds = w.words(1, 6) + w.choice([" ", ", ", ". "]), w.choice([0, 0, 0.03, 0.1])
    slips = [w.word() + " ", ", ", phrase.upper()]
    return request(w), "", forever(lambda: w.choice(slips) if w.chance(odds) else phrase)


def list_that_sticks(w: Writer) -> Endless:
    return after_sound_rounds(w, itertools.cycle(w.names(w.between(1, 8))), "c", layouts.PROSE)


def counted_list_that_sticks(w: Writer) -> Endless:
    """Many different items were asked for, and they run out."""
    count, shape = w.between(30, 200), w.choice(["{}. {}\n", "{}. {}\n", "{}. **{}**\n", "- {1}\n"])
    names, pool = w.names(w.between(5, count // 2)), w.names(w.choice([1, 1, 2, 3, 6]))
    sound = "".join(itertools.starmap(shape.format, enumerate(names, 1)))
    rest = (shape.format(n, pool[n % len(pool)]) for n in range(len(names) + 1, count + 30))
    return w.request(count), sound, rest


def numbered_sentences(w: Writer) -> Endless:
    pool, first = [w.sentence() for _ in range(w.between(1, 6))], w.between(1, 20)
    sound = "".join(f"{n}. {w.sentence()}\n" for n in range(1, first))
    return request(w), sound, (f"{n}. {pool[n % len(pool)]}\n" for n in itertools.count(first))


def sentence_with_a_rising_number(w: Writer) -> Endless:
    shape, step = f"{w.words(1, 8)} {{}} {w.words(2, 12)}. ", w.choice([1, 1, 2, 10])
    return request(w), "", map(shape.format, itertools.count(w.between(1, 2000), step))


def sentence_with_a_slot(w: Writer) -> Endless:
    shape, pool = f"{w.words(3, 10)} {{}} {w.words(1, 10)}. ", w.names(w.between(3, 200))
    return request(w), "", forever(lambda: shape.format(w.choice(pool)))


def sentence_that_grows(w: Writer) -> Endless:
    start, more, end = w.words(2, 6), " " + w.words(1, 4), w.choice([".\n", f" {w.words(1, 4)}. "])
    return request(w), "", (start + more * n + end for n in itertools.count(1))


def dialogue_in_circles(w: Writer) -> Endless:
    turns = [f"{name}: {w.prose(1, 2)}\n\n" for name in w.names(2) * w.randint(1, 3)]
    edited = (t.replace(" ", f" {w.word()} ", w.chance(0.15)) for t in itertools.cycle(turns))
    return request(w), "", edited


def items_that_mutate(w: Writer) -> Endless:
    """Each item is an earlier one, with a word changed or added."""
    items = [[w.word() for _ in range(w.between(3, 24))] for _ in range(w.between(1, 6))]
    pool, grows = [w.word() for _ in range(w.between(4, 60))], w.choice([0, 0.1, 0.5])
    shape = w.choice(["{0}. {1}\n", "{0}. {1}.\n\n", "- {1}\n", "{1}. ", "{0}. {1}: {2} {1}.\n"])
    filler = w.words(4, 12)

    def mutated(n: int) -> str:
        item = items[n % len(items)]
        at = w.randrange(len(item))
        item[at : at + (not w.chance(grows))] = [w.choice(pool)]
        return shape.format(n, w.script.space.join(item), filler)

    return request(w), "", map(mutated, itertools.count(1))


def answer_given_again_and_again(w: Writer) -> Endless:
    answer, odds = [w.sentence() for _ in range(w.between(5, 20))], w.choice([0, 0.1, 0.25])

    def again() -> str:
        return f"{w.words(2, 6)}:\n" + "\n".join(
            w.sentence() if w.chance(odds) else s for s in answer
        )

    return request(w), "", forever(again)


def items_recombined(w: Writer) -> Endless:
    """A long list whose items are put together from fewer and fewer parts."""
    parts = [[w.words(1, 6) for _ in range(w.between(1, 25))] for _ in range(w.randint(2, 4))]
    shape, odds = (
        w.choice(["{0}. {1}\n", "{0}. {1}?\n", "- {1}\n", "{0}. {1}.\n\n"]),
        w.random() / 8,
    )

    def item(n: int) -> str:
        chosen = (w.words(1, 2) if w.chance(odds) else w.choice(pool) for pool in parts)
        return shape.format(n, w.script.space.join(chosen))

    return request(w), "", map(item, itertools.count(1))


def long_list_in_a_cycle(w: Writer) -> Endless:
    items = [w.words(1, w.between(2, 16)) for _ in range(w.between(8, 40))]
    shape, in_order = w.choice(["{0}. {1}\n", "{0}. {1}\n", "- {1}\n", "{1}, "]), w.uniform(0.7, 1)

    def item(n: int) -> str:
        return shape.format(n, items[n % len(items)] if w.chance(in_order) else w.choice(items))

    return request(w), "", map(item, itertools.count(1))


# ---- Data and layout, which need only be caught in the end ----


def record_that_sticks(w: Writer) -> Endless:
    return after_sound_rounds(w, itertools.cycle(w.names(w.between(1, 12))), "c", layouts.DATA)


def records_counting_up(w: Writer) -> Endless:
    stem, step = w.word(), w.choice([1, 1, 8, 100])
    return after_sound_rounds(
        w, (f"{stem} {n}" for n in itertools.count(1, step)), "c", layouts.ANY
    )


def records_from_a_pool(w: Writer) -> Endless:
    pool = w.names(w.between(2, 40))
    return after_sound_rounds(w, forever(lambda: w.choice(pool)), "ccpn", layouts.ANY)


def records_with_a_new_word(w: Writer) -> Endless:
    return after_sound_rounds(w, forever(w.name), "c", layouts.DATA)


def tags_from_a_pool(w: Writer) -> Endless:
    pool, shape = w.names(w.between(3, 30)), w.choice(['"{}", ', "{}, ", "#{} ", "- {}\n", "{} "])
    return request(w), "", forever(lambda: shape.format(w.choice(pool)))


def phrases_with_ornaments(w: Writer) -> Endless:
    pool = [w.words(1, 7) + w.choice(".!?") for _ in range(w.between(2, 16))]
    marks = w.choice(["🙏💪🔥💡🌈🎈", "~*-+^", "0123456789", ".,;…"])
    return (
        request(w),
        "",
        forever(lambda: f"{w.choice(pool)} {''.join(w.choices(marks, k=w.randint(0, 3)))} "),
    )


def count_overrun(w: Writer) -> Endless:
    line, shape = w.words(1, 8), w.choice(["{}. {}\n", "{1}\n"])
    return (
        w.request(w.between(3, 60), line),
        "",
        (shape.format(n, line) for n in itertools.count(1)),
    )


def numbers_without_end(w: Writer) -> Endless:
    shape = w.choice(
        ["{}, ", "{}\n", "{} ", "| {} | | |\n", "{}.\n", "[{}]", "1.{} ", "x_{{{}}} + "]
    )
    return request(w), "", map(shape.format, itertools.count(w.between(1, 500)))


def nesting_without_end(w: Writer) -> Endless:
    line = w.choice([f"if {w.key()}:", "<div>", f'"{w.key()}": {{', f"- {w.word()}"])
    return request(w), "", ("  " * n + line + "\n" for n in itertools.count())


def symbols_without_end(w: Writer) -> Endless:
    pool = w.sample(
        [*"!-=.*0😊🎉─\u200b", "<br>", "&nbsp;", "\\n", "142857", "| "], w.between(1, 6)
    )
    return (
        request(w),
        "",
        forever(lambda: w.choice(pool)) if w.chance(0.4) else itertools.cycle(pool),
    )


BRIEF: list[Kind] = [one_phrase_again]
PROSE: list[Kind] = [
    *(sentences_in_a_cycle, sentences_in_any_order, phrase_with_slips, list_that_sticks),
    *(numbered_sentences, sentence_with_a_rising_number, sentence_with_a_slot),
    *(sentence_that_grows, dialogue_in_circles, items_that_mutate, answer_given_again_and_again),
    *(counted_list_that_sticks, items_recombined, long_list_in_a_cycle),
]
DATA: list[Kind] = [
    *(record_that_sticks, records_counting_up, records_from_a_pool, records_with_a_new_word),
    *(tags_from_a_pool, count_overrun, numbers_without_end, nesting_without_end),
    *(symbols_without_end, phrases_with_ornaments),
]
