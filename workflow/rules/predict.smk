rule train_resnet18:
    """Fine-tune the network. Its name holds its settings, so lost records cost no training."""
    input:
        files=users_files(hint_jobs.train),
        downloads=downloads(hint_jobs.train),
        records=branch(lambda w: SETTINGS.datasets[w.dataset].path, then=RECORDS),
    output:
        weights="<data>/models/{dataset}/epochs{epochs}-images{images}.safetensors",
    log:
        "<results>/logs/train_resnet18/{dataset}/epochs{epochs}-images{images}.log",
    conda:
        "../../envs/resnet.yaml"
    threads: threads_of(hint_jobs.train)
    resources:
        **needs_of(hint_jobs.train),
        **({"gpu": 1} if SETTINGS.gpu else {}),
    params:
        settings=settings_of(hint_jobs.train),
        fingerprint=fingerprint_of(hint_jobs.train),
    script:
        "../scripts/train_resnet18.py"


rule classify:
    """The network's class probabilities for each image."""
    input:
        data=rules.prepare.output,
        network=trained_network,
        files=users_files(hint_jobs.classify),
    output:
        probabilities="<results>/{study}/hints/{dataset}/{predictor}/probabilities.npy",
    log:
        "<results>/logs/classify/{study}/{dataset}/{predictor}.log",
    conda:
        "../../envs/resnet.yaml"
    threads: threads_of(hint_jobs.classify)
    resources:
        **needs_of(hint_jobs.classify),
    params:
        settings=settings_of(hint_jobs.classify),
        fingerprint=fingerprint_of(hint_jobs.classify),
    script:
        "../scripts/classify.py"


rule predict:
    """A predictor's hints, and their corruption at each level and repeat."""
    input:
        data=rules.prepare.output,
        reference=reference_data,
        clustered=clustered_data,
        probabilities=branch(
            lambda w: predictor_of(w).kind == "resnet18", then=rules.classify.output.probabilities
        ),
        files=users_files(hint_jobs.predict),
        downloads=downloads(hint_jobs.predict),
    output:
        hints="<results>/{study}/hints/{dataset}/{predictor}/k{k}.npz",
    log:
        "<results>/logs/predict/{study}/{dataset}/{predictor}/k{k}.log",
    wildcard_constraints:
        k=r"\d+|truth",
    priority: 1
    conda:
        "../../envs/kmeanslab.yaml"
    threads: threads_of(hint_jobs.predict)
    resources:
        **needs_of(hint_jobs.predict),
    params:
        settings=settings_of(hint_jobs.predict),
        fingerprint=fingerprint_of(hint_jobs.predict),
        attempt=attempt_at("predict"),
    script:
        "../scripts/predict.py"
