"""The helpers that migrated code is given, against NumPy and the definitions."""

import importlib

import numpy as np
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from torchmigrate.codemods.removed import eigenvalues, fourier, linear_solvers

quick = settings(max_examples=25, derandomize=True, deadline=None)
sizes = st.integers(1, 5)


def load(helper):
    namespace = {name: importlib.import_module(name) for name in helper.imports}
    exec(helper.code, namespace)
    return namespace[helper.name]


def noise(*shape):
    return torch.from_numpy(np.random.RandomState(sum(shape)).randn(*shape))


@quick
@given(st.lists(sizes, min_size=1, max_size=3), st.booleans(), st.booleans())
def test_rfft_gives_numpys_spectrum_and_irfft_undoes_it(shape, normalized, onesided):
    signal, rank = noise(2, *shape), len(shape)
    pairs = load(fourier.RFFT)(signal, rank, normalized, onesided)
    transform = np.fft.rfftn if onesided else np.fft.fftn
    expected = transform(
        signal.numpy(), axes=range(1, rank + 1), norm="ortho" if normalized else None
    )
    assert np.allclose(pairs.numpy(), np.stack([expected.real, expected.imag], -1))
    assert torch.allclose(load(fourier.IRFFT)(pairs, rank, normalized, onesided, shape), signal)


@quick
@given(sizes, sizes, sizes)
def test_lstsq_keeps_the_residual_below_the_solution(rows, columns, count):
    matrix, targets = noise(rows, columns), noise(rows, count).cos()
    result = load(linear_solvers.LSTSQ)(targets, matrix).solution
    expected = torch.from_numpy(np.linalg.lstsq(matrix.numpy(), targets.numpy())[0])
    assert result.shape == (max(rows, columns), count)
    assert torch.allclose(result[:columns], expected)
    assert torch.allclose(
        result[columns:].pow(2).sum(0), (matrix @ expected - targets).pow(2).sum(0)
    )


def test_solve_reads_a_square_right_side_as_a_matrix_for_the_whole_batch():
    matrices, targets = noise(3, 3, 3), noise(3, 3)
    solution, _ = load(linear_solvers.SOLVE)(targets, matrices)
    assert torch.allclose(matrices @ solution, targets.expand(3, 3, 3))


@quick
@given(st.integers(1, 8))
def test_eig_packs_conjugate_vectors_into_two_real_columns(size):
    matrix = noise(size, size)
    values, packed = load(eigenvalues.EIG)(matrix, eigenvectors=True)
    for index, (real, imaginary) in enumerate(values.tolist()):
        if imaginary >= 0:
            vector = packed[:, index] + (1j * packed[:, index + 1] if imaginary else 0j)
            assert torch.allclose((matrix + 0j) @ vector, complex(real, imaginary) * vector)
