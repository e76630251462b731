clustering:
  studies:
    flowers: {dataset: iris, algorithms: kmeans, k: 2..3, repeats: 2}
