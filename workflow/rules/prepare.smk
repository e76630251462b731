rule compile_kernels:
    """Compile the kernels that all fits share, so that the jobs after this only load them."""
    output:
        done=touch("<data>/prepared/.compiled"),
    log:
        "<results>/logs/compile_kernels.log",
    priority: 3
    conda:
        "../../envs/kmeanslab.yaml"
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        code=code_of("kmeanslab.cluster.lloyd")[:2],  # what every fit uses, as all follow this job
    script:
        "../scripts/compile_kernels.py"


rule image_features:
    """CIFAR-10's first 10,000 training images, as the ImageNet ResNet18 sees them."""
    input:
        downloads=downloads(data_jobs.image_features),
    output:
        features="<data>/models/{dataset}/features.npy",
    log:
        "<results>/logs/image_features/{dataset}.log",
    conda:
        "../../envs/resnet.yaml"
    threads: threads_of(data_jobs.image_features)
    resources:
        **needs_of(data_jobs.image_features),
    params:
        settings=settings_of(data_jobs.image_features),
        fingerprint=fingerprint_of(data_jobs.image_features),
    script:
        "../scripts/image_features.py"


rule prepare:
    """Read, scale and store a data set; a graph is embedded."""
    input:
        files=users_files(data_jobs.prepare),
        downloads=downloads(data_jobs.prepare),
        features=features_of_images,
        records=RECORDS,
    output:
        rows="<data>/prepared/{dataset}/none/rows.npy",
        columns="<data>/prepared/{dataset}/none/columns.npz",
    log:
        "<results>/logs/prepare/{dataset}.log",
    wildcard_constraints:
        dataset=NAME,
    priority: 2
    conda:
        "../../envs/kmeanslab.yaml"
    threads: threads_of(data_jobs.prepare)
    resources:
        **needs_of(data_jobs.prepare),
    params:
        settings=settings_of(data_jobs.prepare),
        fingerprint=fingerprint_of(data_jobs.prepare),
    script:
        "../scripts/prepare.py"


rule reduce:
    """Project a data set on its principal components."""
    input:
        data=rules.prepare.output,
    output:
        rows="<data>/prepared/{dataset}/{reduction}/rows.npy",
        columns="<data>/prepared/{dataset}/{reduction}/columns.npz",
    log:
        "<results>/logs/reduce/{dataset}/{reduction}.log",
    wildcard_constraints:
        reduction=REDUCTION,
    conda:
        "../../envs/kmeanslab.yaml"
    threads: threads_of(data_jobs.reduce)
    resources:
        **needs_of(data_jobs.reduce),
    params:
        settings=settings_of(data_jobs.reduce),
        fingerprint=fingerprint_of(data_jobs.reduce),
    script:
        "../scripts/reduce.py"


rule view:
    """A 2-D sample and the scree values, for the page."""
    input:
        data=rules.prepare.output,
    output:
        view="<data>/prepared/{dataset}/none/view.npz",
    log:
        "<results>/logs/view/{dataset}.log",
    conda:
        "../../envs/kmeanslab.yaml"
    threads: threads_of(data_jobs.view)
    resources:
        **needs_of(data_jobs.view),
    params:
        settings=settings_of(data_jobs.view),
        fingerprint=fingerprint_of(data_jobs.view),
    script:
        "../scripts/view.py"


rule yardstick:
    """20 plain seedings, or 10 runs of the default k-means, to measure costs against."""
    input:
        data=rules.prepare.output,
        kernels=rules.compile_kernels.output.done,
    output:
        costs="<results>/_yardsticks/{dataset}/{method}/seed{seed}/k{k}.npz",
    log:
        "<results>/logs/yardstick/{dataset}/{method}/seed{seed}/k{k}.log",
    wildcard_constraints:
        k=r"\d+|truth",
    priority: 1
    conda:
        "../../envs/kmeanslab.yaml"
    threads: threads_of(data_jobs.yardstick)
    resources:
        **needs_of(data_jobs.yardstick),
    params:
        settings=settings_of(data_jobs.yardstick),
        fingerprint=fingerprint_of(data_jobs.yardstick),
    script:
        "../scripts/yardstick.py"
