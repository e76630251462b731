"""Peers that have no build for our Python. `time_peer` runs this file under an older one, with uv.

So it imports nothing of ours, and has no newer syntax. It times the fit alone, on `timing`'s clock.
"""

import contextlib
import io
import os
import pickle
import subprocess
import sys
import time
from functools import cache
from importlib.metadata import version

PYTHON = "3.13"
IS_ONE_THREAD = os.environ.get("OMP_NUM_THREADS") == "1"


def _constrained(X, k, least, most):
    from k_means_constrained import KMeansConstrained

    KMeansConstrained(2, n_init=1).fit(X[:50])  # load all that it needs
    model = KMeansConstrained(k, size_min=least, size_max=most, n_init=1, random_state=0)
    return lambda: model.fit_predict(X)


def _sparsekmeans(X, start, iterations):
    import graphblas
    from scipy.sparse import csr_array
    from sparsekmeans import LloydKmeans

    threads = 1 if IS_ONE_THREAD else os.cpu_count()
    LloydKmeans(n_clusters=2, max_iter=2, n_threads=threads).fit(X[:50])  # compile
    model = LloydKmeans(n_clusters=len(start), max_iter=iterations, tol=0, n_threads=threads)
    # It takes no start, so this stands in for its seeding.
    model._initialize_centroids = lambda X: graphblas.io.from_scipy_sparse(csr_array(start))
    return lambda: model.fit(X)


def _superkmeans(X, k, settings):
    from superkmeans import SuperKMeans

    return lambda: SuperKMeans(k, X.shape[1], **settings).train(X)


def _intel(X, start, iterations):
    from sklearnex.cluster import KMeans

    model = KMeans(len(start), init=start, n_init=1, tol=0, max_iter=iterations)
    return lambda: model.fit(X).cluster_centers_


PEERS = {
    "scikit-learn-intelex": _intel,
    "superkmeans": _superkmeans,
    "k-means-constrained": _constrained,
    "sparsekmeans": _sparsekmeans,
}


def _uv(*arguments, **options):
    env = os.environ | {"PYENV_VERSION": PYTHON}  # pyenv hides the versions that are not chosen
    command = [sys.executable, "-m", "uv", "--quiet", "--no-python-downloads", *arguments]
    return subprocess.run(command, env=env, stdout=subprocess.PIPE, **options)


def _run(peer, request):
    options = "--no-project", "--python", PYTHON, "--with", peer, "--upgrade-package", peer
    # With -P, this folder's modules don't hide libraries of the same name.
    done = _uv(
        "run", *options, "python", "-P", __file__, peer, input=pickle.dumps(request), check=True
    )
    return pickle.loads(done.stdout)


@cache
def is_available(peer):
    """Print the peer's version, or why it is skipped."""
    if _uv("python", "find", "--no-project", PYTHON, stderr=subprocess.DEVNULL).returncode:
        print(f"\n{peer} is skipped: it needs Python {PYTHON}, and uv finds none.")
        return False
    print(f"\n{peer} {_run(peer, None)} runs on Python {PYTHON}.")
    return True


def time_peer(peer, *arguments):
    """The least time of a fit, and its labels or centres."""
    return _run(peer, arguments)


def _measure(peer, arguments, budget=0.3):
    clock = time.process_time if IS_ONE_THREAD else time.perf_counter
    fit, times = PEERS[peer](*arguments), []
    while sum(times) < budget:
        began = clock()
        labels = fit()
        times.append(clock() - began)
    return min(times), labels


if __name__ == "__main__":
    name, request = sys.argv[1], pickle.load(sys.stdin.buffer)
    with contextlib.redirect_stdout(io.StringIO()):
        reply = _measure(name, request) if request else version(name)
    pickle.dump(reply, sys.stdout.buffer)
