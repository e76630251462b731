"""Fit one algorithm at one K."""

from kmeanslab.study.running import running

if __name__ == "__main__":  # an estimator's worker process imports this file again
    with running(snakemake):
        from kmeanslab.study.store import Prepared
        from kmeanslab.study.tasks.fit import Inputs, fit

        files, settings = snakemake.input, dict(snakemake.params.settings)
        if "estimator" in settings:
            from kmeanslab.study.tasks.fit_estimator import fit

        reduced = Prepared(*files.reduced) if files.reduced else None
        hints = dict(zip(settings.pop("predictors"), files.hints, strict=True))
        inputs = Inputs(Prepared(*files.data), reduced, hints, settings.pop("draws"))
        fit(snakemake.output.fit, inputs, **settings)
