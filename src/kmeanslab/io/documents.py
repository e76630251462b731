"""A column of documents as TF-IDF, by scikit-learn."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer

from kmeanslab.errors import InputError
from kmeanslab.io.dataset import Dataset, Feature, listing
from kmeanslab.io.table import Table
from kmeanslab.io.write import as_text

MOST_WORDS = 50_000  # each centre has a value for every word


def read_documents(
    table: Table, position: int | None, known: Feature | None
) -> tuple[Dataset, np.ndarray, int]:
    """The documents that have words, the mask of those that don't, and the column's position.

    With `known`, a saved model's column is read with its vocabulary and idf.
    """
    if known is not None and (position := table.position_of(known.name)) is None:
        raise InputError(
            f"it lacks the column {known.name!r}, which the model needs. "
            f"Its columns are {listing(table.names, 30)}."
        )
    assert position is not None
    documents = as_text(table.column(position)).fill_null("").to_numpy()
    if known is None:
        X, feature, unused = _learn(documents, table, position)
    else:
        vectorizer = TfidfVectorizer(vocabulary=known.levels)
        vectorizer.idf_ = np.array(known.idf)
        X, feature = vectorizer.transform(documents), known
        if (unused := np.diff(X.indptr) == 0).all():
            raise InputError(f"no document in {known.name!r} has a word that the model knows.")
        X = X[~unused]
    if count := int(unused.sum()):
        table.notes.append(
            f"Not clustered: {count:,} document{'s' * (count > 1)} with no "
            f"{'known ' * (known is not None)}word, in {table.name_rows(unused)}."
        )
    dataset = Dataset(X, feature.levels, notes=table.notes, features=[feature], table=table)
    dataset.documents = documents[~unused]
    return dataset, unused, position


def _learn(documents: np.ndarray, table: Table, position: int) -> tuple[Any, Feature, np.ndarray]:
    feature, vectorizer = Feature(table.names[position], "text"), TfidfVectorizer()
    # Empty documents are left out first, so that they have no say in the idf.
    has_word = re.compile(vectorizer.token_pattern).search
    unused = np.array([not has_word(document.lower()) for document in documents])
    if unused.all():
        raise InputError(f"{feature.name!r} has no words, which are two letters or digits or more.")
    X = vectorizer.set_params(max_features=MOST_WORDS).fit_transform(documents[~unused])
    if X.shape[1] == MOST_WORDS:
        table.notes.append(f"Only the {MOST_WORDS:,} commonest words count.")
        has_none = np.diff(X.indptr) == 0
        X, unused[~unused] = X[~has_none], has_none
    words = vectorizer.get_feature_names_out().tolist()
    return X, replace(feature, levels=words, idf=vectorizer.idf_.tolist()), unused
