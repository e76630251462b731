studies:
  trimming:
    dataset: digits
    algorithms:
      - {name: trimmed, estimator: trimmed_means.py:TrimmedMeans, hinted: true, params: {trim: 0.3}}
      - label_means
      - nguyen
      - auto
    k: 10
    predictor: {kind: noisy}
    corruption: [0, 0.25, 0.5]
    repeats: 5
