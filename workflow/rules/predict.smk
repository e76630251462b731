rule train_resnet18:
    """Fine-tune the network on the training batches. Its log shows the progress."""
    input:
        unpack(TRAIN.inputs),
    output:
        "data/models/{dataset}/epochs{epochs}.{key}.safetensors",
    log:
        "results/logs/train_resnet18/{dataset}/epochs{epochs}.{key}.log",
    conda:
        CONDA_RESNET
    threads: TRAIN.threads
    resources:
        **({"gpu": 1} if plan.config.gpu else {}),
        mem_mb=TRAIN.mem_mb,
        runtime=TRAIN.runtime,
    params:
        call=TRAIN.call,
    script:
        "../scripts/task.py"


rule classify:
    """The network's class probabilities for each image."""
    input:
        unpack(CLASSIFY.inputs),
    output:
        "results/{study}/hints/{dataset}/probabilities.{key}.npy",
    log:
        "results/logs/classify/{study}/{dataset}.{key}.log",
    conda:
        CONDA_RESNET
    threads: CLASSIFY.threads
    resources:
        mem_mb=CLASSIFY.mem_mb,
        runtime=CLASSIFY.runtime,
    params:
        call=CLASSIFY.call,
    script:
        "../scripts/task.py"


rule predict:
    """A predictor's hints, and their corruption at each level and repeat."""
    input:
        unpack(PREDICT.inputs),
    output:
        "results/{study}/hints/{dataset}/k{k}.{key}.npz",
    log:
        "results/logs/predict/{study}/{dataset}/k{k}.{key}.log",
    priority: 1
    conda:
        CONDA
    threads: PREDICT.threads
    resources:
        mem_mb=PREDICT.mem_mb,
        runtime=PREDICT.runtime,
    params:
        call=PREDICT.call,
    script:
        "../scripts/task.py"
