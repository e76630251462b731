"""A linear autoencoder, z = Wx + b and x̂ = Vz + c, trained by gradient steps.

Training works on rows that are centred and divided by one number, to a total variance of 1. That
changes no optimum, and lets one learning rate serve data of any scale.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from numbers import Integral, Real
from typing import Any

import numpy as np

from kmeanslab.arrays import as_weights, near_one, row_chunks
from kmeanslab.errors import InputError
from kmeanslab.reduce.pca import covariance

MAX_EPOCHS = 20_000
TOLERANCE = 1e-6
START_SIZE = 0.03  # the length of each code's first weights
PATIENCE = {"full": 100, "stochastic": 10}  # epochs over which the loss must fall by `tol`
EXACT = 1e-13  # a share of the variance that rounding hides

Gradient = Callable[[np.ndarray], tuple[float, np.ndarray]]


@dataclass(frozen=True)
class Autoencoder:
    """The trained network, in the data's own units."""

    encoder: np.ndarray  # W, (m, d)
    encoder_bias: np.ndarray  # b, (m,)
    decoder: np.ndarray  # V transposed, (m, d)
    decoder_bias: np.ndarray  # c, (d,)
    loss_curve: np.ndarray  # the mean squared error of a row, at the start and after each epoch
    converged: bool = True

    def encode(self, X: np.ndarray) -> np.ndarray:
        codes = [X[rows] @ self.encoder.T for rows in row_chunks(X)]
        return np.concatenate(codes) + self.encoder_bias

    def decode(self, Z: np.ndarray) -> np.ndarray:
        return Z @ self.decoder + self.decoder_bias

    def errors(self, X: np.ndarray) -> np.ndarray:
        """Each row's squared distance from its reconstruction."""
        gaps = (X[rows] - self.decode(self.encode(X[rows])) for rows in row_chunks(X))
        return np.concatenate([(gap**2).sum(axis=1) for gap in gaps])


def fit_autoencoder(
    X: np.ndarray,
    n_components: int,
    *,
    weights: np.ndarray | None = None,
    learning_rate: float | str = "auto",
    max_epochs: int = MAX_EPOCHS,
    batch_size: int | None = None,
    tol: float = TOLERANCE,
    seed: Any = 0,
) -> Autoencoder:
    """Train from small random weights, on all rows at once or on batches of `batch_size`."""
    n, d = X.shape
    _check(d, n_components, learning_rate, max_epochs, batch_size, tol)
    weights = None if weights is None else near_one(as_weights(weights, n))[0]
    rng = np.random.default_rng(seed)
    mean, variance, times_covariance = _moments(X, weights)
    scale = np.sqrt(variance) or 1.0
    rate = None if isinstance(learning_rate, str) else float(learning_rate)

    def gradient(theta: np.ndarray) -> tuple[float, np.ndarray]:
        return _full_gradient(
            theta, d, lambda W: times_covariance(W) / scale**2, float(variance > 0)
        )

    def batches() -> Iterator[tuple[np.ndarray, np.ndarray]]:
        shares = np.ones(n) if weights is None else weights / weights.mean()
        order = rng.permutation(n)
        for first in range(0, n, batch_size or n):
            rows = order[first : first + (batch_size or n)]
            yield (X[rows] - mean) / scale, shares[rows]

    theta = rng.normal(scale=START_SIZE / np.sqrt(d), size=(2 * d + 1) * n_components + d)
    if batch_size is not None:
        epochs = _stochastic_descent(theta, gradient, batches, rate)
    else:
        epochs = _plain_descent(theta, gradient, rate) if rate else _accelerated(theta, gradient)
    patience = PATIENCE["full" if batch_size is None else "stochastic"]
    losses, converged = _run(epochs, gradient(theta)[0], max_epochs, patience, tol)

    W, V, b, c = _unpack(theta, d)
    return Autoencoder(
        W.copy(), b * scale - W @ mean, V.copy(), c * scale + mean, losses * scale**2, converged
    )


def _check(d: int, m: Any, rate: Any, max_epochs: Any, batch_size: Any, tol: Any) -> None:
    def whole(value: Any, least: int) -> bool:
        return isinstance(value, Integral) and int(value) >= least

    def above_zero(value: Any) -> bool:
        return isinstance(value, Real) and 0 < float(value) < np.inf

    for name, value, valid, accepted in (
        ("n_components", m, whole(m, 0) and m <= d, f"a whole number from 0 to n_features={d}"),
        ("learning_rate", rate, rate == "auto" or above_zero(rate), '"auto" or a positive number'),
        ("max_epochs", max_epochs, whole(max_epochs, 1), "a whole number from 1"),
        ("batch_size", batch_size, batch_size is None or whole(batch_size, 1), "None or 1 or more"),
        ("tol", tol, tol == 0 or above_zero(tol), "0 or a positive number"),
    ):
        if not valid:
            raise InputError(f"{name} must be {accepted}, not {value!r}.")


def _moments(
    X: np.ndarray, weights: np.ndarray | None
) -> tuple[np.ndarray, float, Callable[[np.ndarray], np.ndarray]]:
    """The mean, the total variance, and W ↦ WC for the covariance C: all that an epoch needs."""
    if X.shape[1] <= len(X):
        mean, C = covariance(X, weights)
        return mean, float(np.trace(C)), lambda W: W @ C
    # For wide data the covariance would be larger than the rows, so go through the rows.
    shares = np.full(len(X), 1 / len(X)) if weights is None else weights / weights.sum()
    mean = shares @ X
    root = (X - mean) * np.sqrt(shares)[:, None]
    return mean, float(np.vdot(root, root)), lambda W: (W @ root.T) @ root


def _unpack(theta: np.ndarray, d: int) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Views of W, V transposed, b and c in the one vector that the steps move."""
    m = (len(theta) - d) // (2 * d + 1)
    W, V = theta[: 2 * m * d].reshape(2, m, d)
    return W, V, theta[2 * m * d : -d], theta[-d:]


def _full_gradient(
    theta: np.ndarray, d: int, times_covariance: Callable[[np.ndarray], np.ndarray], variance: float
) -> tuple[float, np.ndarray]:
    """The loss and its gradient over all centred rows, from their covariance alone."""
    W, V, b, c = _unpack(theta, d)
    WC, VC = times_covariance(W), times_covariance(V)
    codes, overlaps, offset = WC @ W.T, V @ V.T, b @ V + c
    loss = variance - 2 * np.vdot(WC, V) + np.vdot(codes, overlaps) + offset @ offset
    parts = (overlaps @ WC - VC, codes @ V - WC + np.outer(b, offset), V @ offset, offset)
    return float(np.maximum(loss, 0)), 2 * np.concatenate(parts, axis=None)


def _batch_gradient(theta: np.ndarray, rows: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The gradient on some rows, by backpropagation."""
    W, V, b, c = _unpack(theta, rows.shape[1])
    codes = rows @ W.T + b
    errors = (codes @ V + c - rows) * (2 * shares[:, None] / len(rows))
    back = errors @ V.T
    parts = (back.T @ rows, codes.T @ errors, back.sum(axis=0), errors.sum(axis=0))
    return np.concatenate(parts, axis=None)


# Each descent moves `theta` in place, and yields the loss after every epoch.


def _plain_descent(theta: np.ndarray, gradient: Gradient, rate: float) -> Iterator[float]:
    loss, slope = gradient(theta)
    while True:
        theta -= rate * slope
        loss, slope = gradient(theta)
        yield loss


def _accelerated(theta: np.ndarray, gradient: Gradient) -> Iterator[float]:
    """Nesterov's momentum. A step that raises the loss is refused, and the momentum starts anew."""
    loss, rate = gradient(theta)[0], 0.2
    velocity, streak = np.zeros_like(theta), 0
    while True:
        velocity *= streak / (streak + 3)
        velocity -= rate * gradient(theta + velocity)[1]
        tried = gradient(theta + velocity)[0]
        if tried <= loss + EXACT:  # or near the minimum, rounding would decide each step
            theta += velocity
            loss, streak = min(loss, tried), streak + 1
        else:
            rate *= 0.5 if streak == 0 else 1  # with no momentum to blame, the step was too long
            streak = 0
        yield loss


def _stochastic_descent(
    theta: np.ndarray,
    gradient: Gradient,
    batches: Callable[[], Iterator[tuple[np.ndarray, np.ndarray]]],
    fixed_rate: float | None,
) -> Iterator[float]:
    """Steps on shuffled batches. The automatic rate shrinks whenever noise outweighs progress."""
    loss, rate = gradient(theta)[0], fixed_rate or 0.2
    while True:
        for rows, shares in batches():
            slope = _batch_gradient(theta, rows, shares)
            if fixed_rate is None:
                slope /= max(1, np.linalg.norm(slope))  # an outlier must not throw the weights off
            theta -= rate * slope
        before, loss = loss, gradient(theta)[0]
        if fixed_rate is None and loss > before:
            rate *= 0.8
        yield loss


def _is_level(losses: list[float], patience: int, tol: float) -> bool:
    """Whether the loss hardly falls, and ever more slowly.

    Between one component and the next it hardly falls either, but there the fall gathers speed.
    """
    if len(losses) <= patience:
        return False
    start, middle, end = losses[-1 - patience], losses[-1 - patience // 2], losses[-1]
    return abs(start - end) <= tol * end and middle - end <= max(start - middle, 0)


def _run(
    epochs: Iterator[float], first_loss: float, max_epochs: int, patience: int, tol: float
) -> tuple[np.ndarray, bool]:
    """The loss curve, and whether it levelled off before `max_epochs`."""
    losses, converged = [first_loss], False
    with np.errstate(over="ignore", invalid="ignore"):
        for loss in islice(epochs, max_epochs):
            losses.append(loss)
            if not np.isfinite(loss):
                break
            if converged := loss < EXACT or _is_level(losses, patience, tol):
                break
    if not losses[-1] <= 1.5 * first_loss:
        raise InputError(
            f"The autoencoder diverged: its loss grew over {len(losses) - 1} epochs. "
            'Lower learning_rate, or leave it at "auto".'
        )
    return np.array(losses), converged
