"""A weighted sum of scores, and the hints' confusion, fitted to the likelihood of the hints.

A hint is a noisy reading of a row's class: P(hint | row) = Σ P(class | row) confusion[class, hint].
"""

import numpy as np
from numpy import ndarray
from scipy.optimize import minimize
from scipy.special import gammaln

MOST_ROWS = 4000
RIDGE = 2.0  # the pull towards equal weights, in rows
SURPRISES = 2.0  # rows of a rare class that are expected where nothing foretells them
RARE = 20  # rows
SMALL_TABLE = 170  # rows
LEAST_NOISE = 1e-4


def softmax(scores: ndarray) -> ndarray:
    return normalise(np.exp(scores - scores.max(axis=0)))


def normalise(chances: ndarray) -> ndarray:
    """Make each column sum to 1, in place."""
    chances /= chances.sum(axis=0)
    return chances


def surprise(labels: ndarray, k: int) -> ndarray:
    """Each class's least probability, as a column. It shields the hints of rare classes."""
    sizes = np.bincount(labels, minlength=k)
    expected = SURPRISES * (RARE / sizes.clip(RARE)) ** 2
    # In a small table every class has few rows, which must not excuse the hints of the usual ones.
    expected[2 * k * sizes >= len(labels)] *= min(1, len(labels) / SMALL_TABLE) ** 4
    return np.minimum(expected / len(labels), 0.5 / k)[:, None]


def class_chances(scores: ndarray, blend: ndarray, floor: ndarray) -> ndarray:
    """P(class | row), classes × rows."""
    return floor + (1 - floor.sum()) * softmax(np.tensordot(blend, scores, 1))


def with_sizes(scores: list[ndarray], mass: ndarray) -> ndarray:
    """Stack the scores, with the classes' log-sizes as the last."""
    sizes = np.log(mass / mass.sum() + 1e-4)[None, :, None]
    return np.concatenate([*scores, np.broadcast_to(sizes, (1, *scores[0].shape[1:]))])


def uniform_confusion(k: int, noise: float) -> ndarray:
    return np.eye(k) * (1 - noise) + noise / k


def _skills(scores: ndarray, hints: ndarray, weights: ndarray) -> ndarray:
    """How much more often than chance each score foretells the hint; 1 if half the best."""
    usual = np.bincount(hints, weights, scores.shape[1])
    guesses = scores.argmax(axis=1)
    excess = (((guesses == hints) - usual[guesses]) @ weights).clip(1e-3)
    return np.minimum(2 * excess / excess.max(), 1)


def fit_blend(
    scores: ndarray,
    hints: ndarray,
    weights: ndarray,
    confusion: ndarray,
    start: ndarray,
    learn_noise: bool,
) -> tuple[ndarray, ndarray]:
    """The scores' weights, and the confusion with its mistakes scaled to fit if `learn_noise`.

    Noisy hints look much like vague classes. So while the noise is learnt the weights, each
    times its score's skill, must sum to 1 or more: a row deep inside a class belongs to it.
    """
    k, floor = len(confusion), surprise(hints, len(confusion))
    step = -(-len(hints) // MOST_ROWS)
    hints, weights = hints[::step], weights[::step] / weights[::step].sum()
    flat = np.ascontiguousarray(scores[:, :, ::step]).reshape(len(scores), -1)
    # Some pull stays however many the rows, as each score sees a little of a row's own hint: most
    # of all the votes of corrected labels, which are blended once the noise is known.
    right, ridge = np.eye(k)[:, hints], RIDGE / len(hints) + (0.01 if learn_noise else 0.05)
    noise = max(1 - np.diag(confusion).mean(), LEAST_NOISE)
    mistakes = (confusion - np.eye(k)) / noise
    slopes = mistakes[:, hints]
    skills = _skills(flat[:-1].reshape(-1, k, len(hints)), hints, weights)
    prior = np.append(skills / (skills @ skills), 0)

    def loss(point: ndarray) -> tuple[float, ndarray]:
        chances = softmax((point[:-1] @ flat).reshape(k, -1))
        readings = right + point[-1] * slopes
        floored = floor + (1 - floor.sum()) * chances
        likelihoods = np.einsum("ci,ci->i", floored, readings)
        pulls = weights / likelihoods
        readings -= np.einsum("ci,ci->i", chances, readings)
        readings *= chances
        readings *= (1 - floor.sum()) * pulls
        offset = point[:-1] - prior
        by_noise = np.einsum("ci,ci->i", floored, slopes) @ pulls if learn_noise else 0
        gradient = np.append(2 * ridge * offset - flat @ readings.ravel(), -by_noise)
        return ridge * offset @ offset - weights @ np.log(likelihoods), gradient

    most = max(noise, min(1 - 1 / k, 0.95 / (1e-9 - np.diag(mistakes).min())))
    noises = (LEAST_NOISE, most) if learn_noise else (noise, noise)
    summed = np.append(skills, (0, 0))
    is_sharp = {"type": "ineq", "fun": lambda point: summed @ point - 1, "jac": lambda _: summed}
    point = minimize(
        loss,
        np.append(start, noise),
        jac=True,
        method="SLSQP",
        bounds=[*[(0, 10)] * (len(scores) - 1), (-1, 1), noises],
        constraints=[is_sharp] if learn_noise else [],
        options={"maxiter": 25, "ftol": 0.05 / len(hints)},
    ).x
    return point[:-1], np.eye(k) + point[-1] * mistakes


def hint_counts(memberships: ndarray, hints: ndarray, weights: ndarray, count: int) -> ndarray:
    """The weight of each class (first axis) under each hint (second)."""
    return np.array([np.bincount(hints, shares * weights, count) for shares in memberships])


def _shrink(counts: ndarray, base: ndarray, strengths: tuple[float, ...]) -> ndarray:
    """Each row's shares under the Dirichlet prior about `base` that explains the counts best."""
    totals, priors = counts.sum(axis=1), np.array(strengths)[:, None, None] * base
    evidence = (gammaln(counts + priors) - gammaln(priors)).sum(axis=(1, 2))
    evidence += [(gammaln(strength) - gammaln(totals + strength)).sum() for strength in strengths]
    best = int(evidence.argmax())
    return (counts + priors[best]) / (totals + strengths[best])[:, None]


def fit_confusion(counts: ndarray) -> ndarray:
    """Classes share one rate of mistakes, spread evenly, as far as the counts don't object."""
    k, is_mistake = len(counts), ~np.eye(len(counts), dtype=bool)
    mistakes = counts[is_mistake].reshape(k, k - 1)
    noise = np.clip(mistakes.sum() / counts.sum(), LEAST_NOISE, 0.99 - 1 / k)
    tallies = np.column_stack([mistakes.sum(axis=1), np.diag(counts)])
    rates = _shrink(tallies, np.array([[noise, 1 - noise]]), (10, 30, 100, 1000))[:, 0]
    # A rare hint can't be a common mistake.
    usual = np.minimum((counts.sum(axis=0) + 1e-6) / counts.sum() / 2, noise / (k - 1))
    base = np.tile(usual, (k, 1))[is_mistake].reshape(k, k - 1)
    shares = _shrink(mistakes, base / base.sum(axis=1)[:, None], (0.3, 1, 3, 10, 100, 1000))
    confusion = np.diag(1 - rates)
    confusion[is_mistake] = (shares * rates[:, None]).ravel()
    return confusion
