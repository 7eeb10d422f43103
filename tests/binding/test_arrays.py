"""Rows of every layout, and batches."""

import sys
import threading

import numpy
from libsampler import Chain, Sampler, Status, Vocab, sample_batch
from support import Case

CHAIN = Chain(Vocab(100), {"top_p": 0.9})
MATRIX = numpy.random.default_rng(1).normal(size=(8, 100)).astype("float16").astype("float32")


class OnlyDlpack:
    def __init__(self, array):
        self.array = array

    def __dlpack__(self, **options):
        return self.array.__dlpack__(**options)


def layouts(matrix):
    """The same values, laid out differently."""
    yield matrix.astype("float16")
    yield numpy.asfortranarray(matrix)
    yield matrix[::-1, ::-1].copy()[::-1, ::-1]
    yield numpy.repeat(matrix, 3, 1)[:, ::3]
    yield numpy.stack([0 * matrix, matrix], 1)[:, -1]
    yield numpy.stack([0 * matrix, matrix], 1)[:, -1:]
    yield numpy.pad(matrix, ((0, 0), (0, 28)), constant_values=numpy.nan)


class Layouts(Case):
    def test_a_row_means_the_same_in_every_layout_and_through_dlpack(self):
        expected = Sampler(CHAIN).sample_details(MATRIX[3], top=100)
        for matrix in layouts(MATRIX):
            for row in (matrix[3], OnlyDlpack(matrix[3])):
                self.assertEqual(Sampler(CHAIN).sample_details(row, top=100), expected)

    def test_a_batch_draws_what_its_rows_would_alone(self):
        samplers = CHAIN.samplers(n=8, seed=1)
        masks = numpy.random.default_rng(2).integers(2**31, size=(8, 4), dtype="int32")
        for mask, of_rows in [(masks, masks), (masks[0], [masks[0]] * 8), (masks[::-1],) * 2]:
            triples = zip(samplers, MATRIX, of_rows, strict=True)
            expected = [sampler.sample(row, mask=own) for sampler, row, own in triples]
            for matrix in layouts(MATRIX):
                self.assertEqual(sample_batch(samplers, matrix, mask=mask), expected)
        repeated = numpy.broadcast_to(MATRIX[0], (8, 100))
        self.assertEqual(sample_batch(samplers, repeated), sample_batch(samplers, repeated.copy()))

    def test_what_would_be_misread_is_refused(self):
        sample = Sampler(CHAIN).sample
        self.assert_refused(Status.ARGUMENT, "float64", sample, MATRIX[0].astype("float64"))
        self.assert_refused(Status.ARGUMENT, ">f", sample, MATRIX[0].astype(">f4"))
        self.assert_refused(Status.ARGUMENT, "last position", sample, MATRIX.reshape(2, 4, 100))
        self.assert_refused(Status.ARGUMENT, "99", sample, MATRIX[0, 1:])
        self.assertRaisesRegex(TypeError, "list", sample, [0.0] * 100)

    def test_ids_come_as_any_integers(self):
        for dtype in ("int32", "int64", "uint8"):
            sampler = Sampler(CHAIN, numpy.uint64(1))
            sampler.accept_prompt(numpy.arange(4, dtype=dtype))
            sampler.accept_prompt(numpy.arange(4, dtype=dtype)[::-2])
            sampler.accept(numpy.dtype(dtype).type(9))
            self.assertEqual(sampler.history, [0, 1, 2, 3, 3, 1, 9])


class Batches(Case):
    def test_a_row_fails_alone_if_its_error_has_a_place(self):
        samplers, matrix, errors = CHAIN.samplers(n=8), MATRIX.copy(), {}
        expected = sample_batch(samplers, matrix)
        matrix[2, 7], expected[2] = numpy.nan, -1
        self.assert_refused(Status.NAN, "row 2", sample_batch, samplers, matrix)
        self.assertEqual(sample_batch(samplers, matrix, errors=errors), expected)
        self.assertEqual({row: error.status for row, error in errors.items()}, {2: Status.NAN})
        self.assert_refused(Status.ARGUMENT, "twice", sample_batch, samplers[:1] * 8, MATRIX)

    def test_other_threads_run_during_a_batch_and_cannot_use_its_samplers(self):
        samplers = Chain(Vocab(50000), {"top_p": 0.9}).samplers(n=64)
        rows = numpy.broadcast_to(numpy.linspace(0, 9, 50000, dtype="float32"), (64, 50000))
        ready, refusals = threading.Event(), []

        def intrude():
            ready.wait()
            try:
                samplers[0].accept(1)
            except Exception as error:
                refusals.append(str(error))

        # No thread is preempted now, so the other one runs only if a batch releases the GIL.
        self.addCleanup(sys.setswitchinterval, sys.getswitchinterval())
        sys.setswitchinterval(1000)
        thread = threading.Thread(target=intrude)
        thread.start()
        ready.set()
        for _ in range(1000):
            if not refusals:
                sample_batch(samplers, rows)
        thread.join()
        self.assertRegex("".join(refusals), "in use")
