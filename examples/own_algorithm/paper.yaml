studies:
  paper:
    dataset: [digits, wine, breast_cancer, iris, seeds]
    k: truth
    algorithms:
      - name: trimmed
        estimator: trimmed_means.py:TrimmedMeans
        hinted: true
        grid: {trim: [0, 0.1, 0.3, 0.5]}
      - hints
      - nguyen
      - auto
      - guided
    predictor:
      - {kind: classifier, estimator: sklearn.linear_model.LogisticRegression, labelled: 5}
      - {kind: classifier, estimator: sklearn.naive_bayes.GaussianNB, labelled: 5}
    metrics: [{name: purity, function: scores.py:purity}]
    rank_by: accuracy
    repeats: 5
