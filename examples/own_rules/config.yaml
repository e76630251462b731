studies:
  flowers: {dataset: iris, algorithms: [kmeans, soft_kmeans], k: 2..3, repeats: 2}
