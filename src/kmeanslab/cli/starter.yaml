# Your data sets and studies. To use a line below, take away its first "#".
# `kmeanslab run` runs your studies, or the demo while there are none; then open
# results/report.html. Paths are relative to this file.

datasets:
#  customers:
#    path: customers.csv     # or TSV, xlsx, Parquet, .npy, .npz, an edge list, an image
#    id: customer_id         # names the rows; never clustered
#    truth: segment          # known classes to score against; never clustered
#    scale: standard         # none, standard, minmax or robust
#    missing: error          # error, drop, mean or median

studies:
#  segments:                 # a study needs only dataset, algorithms and k
#    dataset: customers      # or one that is built in: iris, wine, digits
#    algorithms:
#      - kmeans
#      - soft_kmeans
#      - auto                # learns from the predictor's hints
#      - {name: gmm, estimator: sklearn.mixture.GaussianMixture}   # or my_file.py:MyClass
#    k: [3, 5, 8]            # or a range: 2..10
#    reduction: [none, pca-2]
#    predictor: {kind: column, name: last_year}   # where hints come from; {kind: noisy} simulates them
#    corruption: [0, 0.25]   # shares of the hints to spoil
#    repeats: 10
