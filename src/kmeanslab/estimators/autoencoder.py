import warnings
from typing import Any, Self

import numpy as np
from numpy import ndarray
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils.validation import check_is_fitted

from kmeanslab.arrays import as_seed
from kmeanslab.estimators.base import (
    Reducer,
    all_or_nothing,
    by_chunk,
    check_codes,
    check_rows,
    mean_over_rows,
)
from kmeanslab.reduce.autoencoder import MAX_EPOCHS, TOLERANCE, Autoencoder, fit_autoencoder


class LinearAutoencoder(Reducer):
    """z = Wx + b and x̂ = Vz + c, trained by gradient steps from small random weights.

    It finds the subspace that PCA finds, but not PCA's axes within it.

    Parameters
    ----------
    n_components : the length of z; 0 reconstructs the mean
    learning_rate : "auto" adapts the steps, and adds momentum to full-batch training. A number is
        a fixed rate, on the rows scaled to a total variance of 1.
    max_epochs : training stops earlier once the loss levels off
    batch_size : None takes all rows in each step; a number takes shuffled batches
    tol : the share by which the loss must fall over the last 100 epochs, or 10 with batches
    random_state : seeds the first weights and the batches

    Attributes
    ----------
    encoder_, encoder_bias_ : W and b
    components_, decoder_bias_ : V transposed, and c
    loss_curve_ : the mean squared error of a row, at the start and after each epoch
    n_iter_ : the number of epochs

    Examples
    --------
    >>> rows = [[1.0, 1.0], [4.0, 5.0], [7.0, 9.0]]  # on a line, so one number describes each
    >>> model = LinearAutoencoder(1, random_state=0).fit(rows)
    >>> codes = model.transform([[10.0, 13.0]])
    >>> codes.shape
    (1, 1)
    >>> model.inverse_transform(codes).round(1).tolist()
    [[10.0, 13.0]]
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        learning_rate: float | str = "auto",
        max_epochs: int = MAX_EPOCHS,
        batch_size: int | None = None,
        tol: float = TOLERANCE,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.learning_rate = learning_rate
        self.max_epochs = max_epochs
        self.batch_size = batch_size
        self.tol = tol
        self.random_state = random_state

    @all_or_nothing
    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        """Train. A weight acts as that many copies of its row; y is ignored."""
        network = fit_autoencoder(
            check_rows(self, X, reset=True),
            self.n_components,
            weights=sample_weight,
            learning_rate=self.learning_rate,
            max_epochs=self.max_epochs,
            batch_size=self.batch_size,
            tol=self.tol,
            seed=as_seed(self.random_state),
        )
        self.encoder_, self.encoder_bias_ = network.encoder, network.encoder_bias
        self.components_, self.decoder_bias_ = network.decoder, network.decoder_bias
        self.loss_curve_, self.n_iter_ = network.loss_curve, len(network.loss_curve) - 1
        self._n_features_out = self.n_components
        if not network.converged:
            message = f"the loss was still falling after max_epochs={self.max_epochs}"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        return self

    def _network(self) -> Autoencoder:
        check_is_fitted(self, "components_")
        layers = self.encoder_, self.encoder_bias_, self.components_, self.decoder_bias_
        return Autoencoder(*layers, self.loss_curve_)

    @by_chunk
    def transform(self, X: Any) -> ndarray:
        """The rows' codes."""
        network, X = self._network(), check_rows(self, X, reset=False)
        return network.encode(X).astype(np.float32 if X.dtype == np.float32 else np.float64)

    @by_chunk
    def inverse_transform(self, X: Any) -> ndarray:
        """Rows in the original space, from their codes."""
        return self._network().decode(check_codes(X, len(self.components_)))

    def score(self, X: Any, y: Any = None, sample_weight: Any = None) -> float:
        """Minus the mean squared distance from the rows to their reconstructions."""
        return -mean_over_rows(self._errors(X), sample_weight)

    @by_chunk
    def _errors(self, X: Any) -> ndarray:
        return self._network().errors(check_rows(self, X, reset=False))
