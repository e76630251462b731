# A rule for each study and each group, and what happens before and after a run.

from kmeanslab.report.index import write_index
from kmeanslab.study.outputs import raise_failures

for kmeanslab_target in SETTINGS.targets:
    if kmeanslab_target != "all" or not IMPORTED:  # an importer has its own `all`

        rule:
            name:
                kmeanslab_target
            input:
                everything_of(kmeanslab_target),


onstart:
    with startup.stopping_on_bad_input():
        startup.claim_folder(results_folder(), Path(rules.fetch.output.file).parents[1])
        for study in sorted(ASKED_FOR):
            checks.check_users_code(SETTINGS, study)


onsuccess:
    # The rule `index` does this for whole studies. A run may also end at runs.csv.
    with startup.stopping_on_bad_input():
        raise_failures(results_folder(), ASKED_FOR)
    if (results_folder() / "report.html").exists():
        logger.info(f"Open {results_folder() / 'report.html'}.")


onerror:
    # It leads to the studies that did finish, and marks those that are out of date.
    if any(results_folder().glob("*/summary.json")):
        write_index(results_folder(), SETTINGS.studies)
