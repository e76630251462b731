# Every file that the workflow downloads, under its publisher's name. `url` may be a list, which is
# tried in order. Each file is checked in one way:
#   sha256        of the file's bytes
#   edges_sha256  of a graph's distinct edges, as "low high" lines in numeric order
#   members       the archive's members that are read, each with its sha256 (null: none is published)

seeds_dataset.txt:
  url: https://archive.ics.uci.edu/ml/machine-learning-databases/00236/seeds_dataset.txt
  sha256: 1f3f83c0d8485ae9148061389d19628607e3f5660e3d6f40ec9102fb398bb12f
  licence: CC BY 4.0
  citation: Charytanowicz et al. 2010, doi:10.24432/C5H30K

oregon1_010331.txt.gz:
  url: https://snap.stanford.edu/data/oregon1_010331.txt.gz
  edges_sha256: 5a8d33be69171a16204f620e1d6c196e03c5eb1c7c27d04084c9ea7da5a54d51
  licence: none stated
  citation: &oregon Leskovec, Kleinberg and Faloutsos, KDD 2005

oregon1_010407.txt.gz:
  url: https://snap.stanford.edu/data/oregon1_010407.txt.gz
  edges_sha256: dbca2f0e4679c3a45a8a5cc56ed7debf35886bc10d607118190842bcee4dd5cc
  licence: none stated
  citation: *oregon

oregon1_010414.txt.gz:
  url: https://snap.stanford.edu/data/oregon1_010414.txt.gz
  edges_sha256: 4e860094cb8f4712ca24f6f8ad58dfd70c023678b3e2fc3a1046502ad9ac19c9
  licence: none stated
  citation: *oregon

oregon1_010421.txt.gz:
  url: https://snap.stanford.edu/data/oregon1_010421.txt.gz
  edges_sha256: 5021a44ffc04dbd553b12bb48356efa81d9ce3520c444b7a5b707d7069cdec41
  licence: none stated
  citation: *oregon

oregon1_010428.txt.gz:
  url: https://snap.stanford.edu/data/oregon1_010428.txt.gz
  edges_sha256: 4ecc8e8c9fa27e9d83f1cb15269b8f4e7781e08b7083eb8e50b059d8e5471d2d
  licence: none stated
  citation: *oregon

oregon1_010505.txt.gz:
  url: https://snap.stanford.edu/data/oregon1_010505.txt.gz
  edges_sha256: 5316c39bb280171466ac3d0e59cee4c63023f55add43dde946f8d0ef5984e91c
  licence: none stated
  citation: *oregon

oregon1_010512.txt.gz:
  url: https://snap.stanford.edu/data/oregon1_010512.txt.gz
  edges_sha256: ae3d746286c7efc16447cbe1904ffcdcc9b9c3e1a4f986cc5bb4854a82ee2ff1
  licence: none stated
  citation: *oregon

oregon1_010519.txt.gz:
  url: https://snap.stanford.edu/data/oregon1_010519.txt.gz
  edges_sha256: 604c0754bb1db7c6e2d16d05dffd02bee01f93057b8f7240961e404b249621eb
  licence: none stated
  citation: *oregon

oregon1_010526.txt.gz:
  url: https://snap.stanford.edu/data/oregon1_010526.txt.gz
  edges_sha256: d5b59d8975de01af4d6bb8a98d38f5c80cc0608aa79fa4a0ed91f3a02e8afbf5
  licence: none stated
  citation: *oregon

ml-quantum.mat:
  url: https://raw.githubusercontent.com/gpeyre/numerical-tours/31b00c0472c9cb9e0e5f4a690e7001ff34ee912e/matlab/toolbox_general/ml-quantum.mat
  sha256: f72ba700312920fad23104007e9401d8ed37d2d9f75c1429641fe642df300f3e
  licence: none stated
  citation: Caruana, Joachims and Backstrom, SIGKDD Explorations 6(2), 2004; subset by Peyré

data_kddcup04.tar.gz:
  url: https://kdd.org/cupfiles/KDDCupData/2004/data_kddcup04.tar.gz
  members:
    phy_train.dat: null
  licence: none stated
  citation: Caruana, Joachims and Backstrom, SIGKDD Explorations 6(2), 2004

cifar-10-binary.tar.gz:
  url: https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz
  members:
    data_batch_1.bin: cee916563c9f80d84e3cc88e17fdc0941787f1244f00a67874d45b261883ada5
    data_batch_2.bin: a591ca11fa1708a91ee40f54b3da4784ccd871ecf2137de63f51ada8b3fa57ed
    data_batch_3.bin: bbe8596564c0f86427f876058170b84dac6670ddf06d79402899d93ceea26f67
    data_batch_4.bin: 014e562d6e23c72197cc727519169a60359f5eccd8945ad5a09d710285ff4e48
    data_batch_5.bin: 755304fc0b379caeae8c14f0dac912fbc7d6cd469eb67a1029a08a39453a9add
    test_batch.bin: 8e2eb146ae340b09e24670f29cabc6326dba54da8789dab6768acf480273f65b
  licence: none stated
  citation: Krizhevsky 2009

resnet-110.csv:
  url: https://raw.githubusercontent.com/GavinKerrigan/conf_matrix_and_calibration/3b9cf13df58861a87549fe5d36017c1387aceb08/cifar10h/resnet-110.csv
  sha256: bc832dc1ddf30b132d63b1ee778c715dad5a2561967bf35317e85f7f8946053b
  licence: none stated; the vote columns are CIFAR-10H, CC BY-NC-SA
  citation: Kerrigan, Smyth and Steyvers, NeurIPS 2021; votes by Peterson et al. 2019

resnet18.a1_in1k.safetensors:
  url: https://huggingface.co/timm/resnet18.a1_in1k/resolve/main/model.safetensors
  sha256: 80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612
  licence: Apache 2.0
  citation: Wightman, Touvron and Jégou 2021, ResNet Strikes Back, arXiv 2110.00476

starry_night.jpg:
  url: https://raw.githubusercontent.com/jcjohnson/neural-style/07c4b8299f8fbdafec0c514fc820ff1d7ff62e46/examples/inputs/starry_night.jpg
  sha256: 0592ab0f7b51b3ce72608a95e53880bd93971e5b48f93a0ce8dfd3cbccf3d098
  licence: public domain
  citation: Van Gogh, 1889

coffee.png:
  url: https://gitlab.com/scikit-image/data/-/raw/5c090b56df3988d988ff97928e2ef2d2cbe38e1b/coffee.png
  sha256: cc02f8ca188b167c775a7101b5d767d1e71792cf762c33d6fa15a4599b5a8de7
  licence: CC0
  citation: Rachel Michetti

s1.data.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/s1.data.gz
  sha256: 1c98ce81861d49302dab5f62f7f167a66707f868a6ba4d1ad45254b0df76ad15
  licence: research use
  citation: &franti Fränti and Sieranoja 2018; Gagolewski 2022

s1.labels0.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/s1.labels0.gz
  sha256: b583261e516f8178987455be18a07891e7995f25e1cae138c0b8b2d0b66e43dd
  licence: research use
  citation: *franti

s2.data.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/s2.data.gz
  sha256: 2851b54c760ccabca735d733a6ba5f934b367315462641b461f4fb5a30004596
  licence: research use
  citation: *franti

s2.labels0.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/s2.labels0.gz
  sha256: 31aeb544430e3571556d2e9d514cea4ea7ae9bf8d6867052b06bd7f4af7a5161
  licence: research use
  citation: *franti

s3.data.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/s3.data.gz
  sha256: 013f2299e3d3cd5c59aa24884bd99a24006aad285b870cd5ee03dd626ceae00b
  licence: research use
  citation: *franti

s3.labels0.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/s3.labels0.gz
  sha256: 41761cdb8f63777dc08e0b7536aa6a8a814f9e354ae31f70961a29101bfbc641
  licence: research use
  citation: *franti

s4.data.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/s4.data.gz
  sha256: 53320cc3e9b044bcc89b52ab65d20b88fa8aae40c51f887e96f505992dfb449b
  licence: research use
  citation: *franti

s4.labels0.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/s4.labels0.gz
  sha256: ffc32b730a434f9c7a973fdfb9a79c3f6f8be4cbcc2484478f84707b0ab59418
  licence: research use
  citation: *franti

a1.data.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/a1.data.gz
  sha256: 78fa5df93f95249e58e3ec7408c9889d738da4d1da89813ed2dee3c7b5a713c4
  licence: research use
  citation: *franti

a1.labels0.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/a1.labels0.gz
  sha256: 991542b1d7753c070b868b682227c50fe7c7d1cb37fd692e04beaeebb8dc3281
  licence: research use
  citation: *franti

a2.data.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/a2.data.gz
  sha256: cd2c541fa80064119e59d3a386fbb46c8c5e290da1b54be5471a08695a2179f7
  licence: research use
  citation: *franti

a2.labels0.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/a2.labels0.gz
  sha256: 9c4857d21c7f97d7b05d5d93fbb24e91c60712c1c5e26cc2e960d2416844f393
  licence: research use
  citation: *franti

a3.data.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/a3.data.gz
  sha256: f6f9d0fc400876d11e495b80f2e4be9a030a89425ddd7437a83d7274d40dd3da
  licence: research use
  citation: *franti

a3.labels0.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/a3.labels0.gz
  sha256: 8f5c7bfca7c7de8d296563f41778f6ec828585e22ac8bb92ed92be4f53922afa
  licence: research use
  citation: *franti

unbalance.data.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/unbalance.data.gz
  sha256: 8fbc2ea0b2a7e569918d6083790838080671fbd00b51f8fb90c0fd43044284bb
  licence: research use
  citation: *franti

unbalance.labels0.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/unbalance.labels0.gz
  sha256: 3f2f56e71f0037c2d6fa3c65974d49532909bf588e471bbc4bd1c71119f6ffd6
  licence: research use
  citation: *franti

birch1.data.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/birch1.data.gz
  sha256: ea519ed9d896ef54ff0d1acae0298bc859915610057825ac796c078b8c2724c1
  licence: research use
  citation: *franti

birch1.labels0.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/birch1.labels0.gz
  sha256: 989283c30436b8be9c1fc6a6bcf897abdb8b9b5627c9852fec1b8517bde499f1
  licence: research use
  citation: *franti

birch2.data.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/birch2.data.gz
  sha256: 29c5e53b5ef35b0e6e7723a3e6969cf57164bd03c44ac0130c56b018cc6a8043
  licence: research use
  citation: *franti

birch2.labels0.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/sipu/birch2.labels0.gz
  sha256: 8303794b92c44978a9435d642bbd6d4582d1e2b1b589471b5c9b45ea4d1b25fb
  licence: research use
  citation: *franti

banking77_test.csv:
  url: https://raw.githubusercontent.com/PolyAI-LDN/task-specific-datasets/57ec275d8078af65b7731c2a98be812d844a6d6b/banking_data/test.csv
  sha256: d12d6e3bc4c3103966ae786dc435913c0c563dfa328f5a3646d0e62cfeeb474d
  licence: CC BY 4.0
  citation: Casanueva et al. 2020

statlog.data.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/uci/statlog.data.gz
  sha256: ad481e152762240977a5d58965823fce9eb32e737d82968900fc6ab6db72b293
  licence: the UCI repository's terms
  citation: &uci Dua and Graff 2019, UCI Machine Learning Repository; as collected by Gagolewski 2022

statlog.labels0.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/uci/statlog.labels0.gz
  sha256: c034e9b47eb22876b3067707e865f009946ca9a00019d0c7815914029d1a8c26
  licence: the UCI repository's terms
  citation: *uci

ecoli.data.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/uci/ecoli.data.gz
  sha256: 0103bfee45abb6646e5845a133dcfa83a0cc79502756f13713de197ac8cbafe6
  licence: the UCI repository's terms
  citation: *uci

ecoli.labels0.gz:
  url: https://raw.githubusercontent.com/gagolews/clustering-data-v1/v1.1.0/uci/ecoli.labels0.gz
  sha256: b356c4db317c0dabb7a3bb240a05427d61fc28e0c5e8ed23e9019a5e18227a88
  licence: the UCI repository's terms
  citation: *uci

CIFAR-10_human.pt:
  url: https://raw.githubusercontent.com/UCSC-REAL/cifar-10-100n/49df7d8a69e355470c77c1c2f2424916325a394b/data/CIFAR-10_human.pt
  sha256: 873e69c39cb9b5e97fb6bae2d60bb59b38a5cbc31d2b868f7903dcb2b9dd2310
  licence: CC BY-NC 4.0
  citation: CIFAR-10N, labelled by crowd workers for Wei et al., ICLR 2022
