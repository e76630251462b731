# Data sets, the studies that run on them, and groups of studies. docs/config.md lists every key.

groups:
  demo: [demo_wine, demo_digits, demo_classes, demo_graph, demo_blobs, demo_images]
  papers: [seeds, blobs, images, oregon, phy, cifar10, cifar10_resnet18, robustness, classes]

# Whether a cluster has a GPU to ask for when the network is trained.
gpu: false

datasets:
  # These come with our dependencies.
  iris: {builtin: iris}
  wine: {builtin: wine, scale: standard}
  digits: {builtin: digits}
  breast_cancer: {builtin: breast_cancer, scale: standard}
  growing_graph: {builtin: growing_graph}

  # These are downloaded; data/sources.yaml says from where.
  seeds: {source: seeds_dataset.txt, format: seeds}
  oregon:  # a series: oregon_1 to oregon_9
    format: edges
    source: &snapshots
      - oregon1_010331.txt.gz
      - oregon1_010407.txt.gz
      - oregon1_010414.txt.gz
      - oregon1_010421.txt.gz
      - oregon1_010428.txt.gz
      - oregon1_010505.txt.gz
      - oregon1_010512.txt.gz
      - oregon1_010519.txt.gz
      - oregon1_010526.txt.gz
  oregon_unit: {format: edges, source: *snapshots, unit_rows: true}
  oregon_pairs: {format: edges, source: *snapshots, embedding: pairs}
  phy: {source: ml-quantum.mat, format: phy}
  phy_standardised: {source: ml-quantum.mat, format: phy, missing: mean, scale: standard}
  phy_official: {source: data_kddcup04.tar.gz, format: phy_official, sample: 10000}
  cifar10: {source: cifar-10-binary.tar.gz, format: cifar10}
  cifar10_train: {source: cifar-10-binary.tar.gz, format: cifar10_train}
  cifar10n: {source: [cifar-10-binary.tar.gz, CIFAR-10_human.pt], format: cifar10n}
  statlog: {source: [statlog.data.gz, statlog.labels0.gz], format: franti, scale: standard}
  ecoli: {source: [ecoli.data.gz, ecoli.labels0.gz], format: franti}
  banking77: {source: banking77_test.csv, format: banking77}
  a3: {source: [a3.data.gz, a3.labels0.gz], format: franti}
  unbalance: {source: [unbalance.data.gz, unbalance.labels0.gz], format: franti}

studies:
  demo_wine:
    title: Hard and soft k-means on wines
    dataset: wine
    algorithms:
      - kmeans
      - {name: plain_lloyd, method: kmeans, params: {init: random, split_merge: false}}
      - soft_kmeans
    k: 2..6
    repeats: 10

  demo_digits:
    title: Corrupted hints on handwritten digits
    dataset: digits
    algorithms: [kmeans, label_means, lloyd, ergun, nguyen, auto]
    k: 10
    reduction: [none, pca-2, pca-10]
    predictor: {kind: noisy}
    corruption: [0, 0.25, 0.5, 0.75, 1]
    repeats: 5

  demo_classes:
    title: The true classes from wrong labels
    dataset: digits
    algorithms: [hints, auto, guided]
    k: truth
    predictor: {kind: truth}
    corruption: [0, 0.2, 0.4]
    rank_by: accuracy
    repeats: 3

  demo_graph:
    title: Hints from an earlier snapshot of a growing graph
    dataset: [growing_graph_2, growing_graph_3]
    algorithms: [seeding, seeding_lloyd, label_means, auto]
    k: 6
    predictor: {kind: nearest_neighbour, reference: growing_graph_1}
    repeats: 10

  demo_blobs: {kind: blobs, title: Local minima among four blobs, blobs: 4, points: 60, repeats: 20}

  demo_images:
    kind: images
    title: A photograph in fewer components and colours
    images: [china]
    k: [2, 4, 8, 16]
    max_side: 320
    repeats: 3

  seeds:
    title: Hard and soft k-means on wheat seeds
    description: Paper A, Tables I to IV. The paper gives no β; 0.5 reproduces its numbers.
    paper: seeds
    dataset: seeds
    algorithms:
      - {name: random, method: kmeans, params: {init: random, split_merge: false}}
      - {name: random_split, method: kmeans, params: {init: random, split_merge: paper}}
      - {name: farthest, method: kmeans, params: {init: farthest, split_merge: false}}
      - {name: farthest_split, method: kmeans, params: {init: farthest, split_merge: paper}}
      - name: soft_random
        method: soft_kmeans
        params: &soft  # at K = 10, some fits need more than the usual 300 iterations
          {beta: 0.5, metric: euclidean, tol: 1.0e-4, max_iter: 3000, init: random, split_merge: false}
      - name: soft_random_split
        method: soft_kmeans
        params: {<<: *soft, split_merge: paper}
      - name: soft_farthest
        method: soft_kmeans
        params: {<<: *soft, init: farthest}
      - name: soft_farthest_split
        method: soft_kmeans
        params: {<<: *soft, init: farthest, split_merge: paper}
      - kmeans
    k: [3, 10]
    repeats: 200

  blobs:
    kind: blobs
    description: Paper A, Figures 1 to 5.
    paper: true

  images:
    kind: images
    title: A painting and a photograph in fewer components and colours
    description: Paper A, Figures 6 to 11. It does not name its two images, so these stand in.
    paper: true
    images:  # add a line with the path of your own
      - starry_night
      - coffee

  oregon:
    title: Hints from the first of nine Oregon router graphs
    description: Paper B's sweep over graphs 2 to 9, and over corruption on graph 5.
    paper: oregon
    dataset:
      - oregon_2
      - oregon_3
      - oregon_4
      - {name: oregon_5, corruption: &tenths [0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1]}
      - oregon_6
      - oregon_7
      - oregon_8
      - oregon_9
      - name: oregon_pairs_5
        predictor: {kind: nearest_neighbour, reference: oregon_pairs_1}
        corruption: *tenths
      - name: oregon_unit_5
        predictor: {kind: nearest_neighbour, reference: oregon_unit_1}
        corruption: *tenths
    algorithms: &paper_b
      - seeding
      - seeding_lloyd
      - seeding_ergun
      - label_means
      - sampling
      - lloyd
      - ergun
      - ergun_fast
      - nguyen
      - fast_filtering
      - auto
    k: [10, 25]
    reduction: [none, pca-2]
    predictor: {kind: nearest_neighbour, reference: oregon_1}
    repeats: 10

  phy:
    title: Corrupted hints on particle physics data
    description: Paper B's PHY, raw and with its missing values filled and its columns standardised.
    paper: phy
    dataset:
      - {name: phy, reduction: [none, pca-2, pca-10, standard-pca-2]}
      - {name: phy_standardised, reduction: [none, pca-2, pca-10]}
    algorithms: *paper_b
    k: [10, 25]
    predictor: {kind: noisy}
    corruption: *tenths
    repeats: 10

  cifar10:
    title: CIFAR-10 with a ResNet-110's published predictions
    paper: cifar10
    dataset: cifar10
    algorithms: *paper_b
    k: [10, 25]
    reduction: [none, pca-2, pca-50, standard-pca-2]
    predictor: {kind: file, source: resnet-110.csv}
    corruption: &fifths [0, 0.2, 0.4, 0.6, 0.8, 1]
    repeats: 3

  cifar10_resnet18:
    title: CIFAR-10 with our fine-tuned ResNet18
    paper: cifar10
    dataset: cifar10
    algorithms: *paper_b
    k: 10
    reduction: [none, pca-2]
    predictor: {kind: resnet18}  # with `weights: FILE.safetensors` nothing is trained
    corruption: *fifths
    repeats: 3

  robustness:
    title: How the hinted methods bear corruption
    paper: robustness
    dataset:
      - {name: oregon_5, k: 10}
      - {name: oregon_unit_5, k: 25}
      - {name: phy, k: 25}
      - {name: phy_standardised, k: 10}
      - {name: digits, k: 10}
      - {name: a3, k: 50}
      - {name: unbalance, k: 8}
    algorithms:
      - kmeans
      - kmeans_long
      - label_means
      - sampling
      - lloyd
      - ergun
      - ergun_fast
      - nguyen
      - fast_filtering
      - {name: ergun_search, method: then_search, params: {start: ergun}}
      - {name: nguyen_search, method: then_search, params: {start: nguyen}}
      - {name: fast_filtering_search, method: then_search, params: {start: fast_filtering}}
      - auto
    predictor: {kind: noisy}
    corruption_model: [uniform, adversarial]
    corruption: [0, 0.1, 0.25, 0.5, 0.75, 0.9, 1]
    repeats: 20

  classes:
    title: The true classes from wrong labels, from a weak classifier and from people
    paper: classes
    dataset:
      - digits
      - wine
      - breast_cancer
      - statlog
      - ecoli
      - banking77
      - name: cifar10n
        corruption: 0
        predictor:
          - {kind: column, name: aggre_label}
          - {kind: column, name: random_label1}
          - {kind: column, name: worse_label}
    algorithms: [hints, kmeans, auto, guided]
    k: truth
    predictor:
      - {kind: truth}
      - kind: classifier
        estimator: sklearn.linear_model.LogisticRegression
        params: {max_iter: 1000}
        labelled: 0.05
        corruption: 0
    corruption_model: [uniform, pair]
    corruption: [0, 0.2, 0.3]
    rank_by: accuracy
    repeats: 5
