"""A run that trains: features, a first submission from the linear model, and then networks."""

from pathlib import Path

from insincere.data.inputs import find_inputs
from insincere.features.embeddings.coverage import coverage, unknown_word_counts
from insincere.pipeline.fit import Fit
from insincere.pipeline.publisher import Publisher
from insincere.pipeline.run import Run
from insincere.pipeline.scheduler import slots_in_rounds
from insincere.pipeline.stage import Task
from insincere.pipeline.stage_runner import StageRun, StageRunner, wait_for, with_sources
from insincere.pipeline.stages import READ, SPLIT, Repeat, load_features
from insincere.pipeline.time_estimate import refuse_if_hopeless, seconds_to_first_submission
from insincere.pipeline.training_workers import TrainingWorkers, choose_devices
from insincere.prediction.run_record import DataSummary, FeatureSummary
from timeguard import Cause, Problem


def train_and_predict(
    folder: Path | None, prepare_only: bool, run: Run, runner: StageRunner
) -> None:
    inputs = find_inputs(folder)
    run.seconds_needed = seconds_to_first_submission(inputs.csv_bytes)
    refuse_if_hopeless(run.supervisor.budget, run.seconds_needed)

    task = Task(run.settings, inputs)
    features = runner.start_features(task)
    split = runner.start(SPLIT, task, Repeat(), features)
    split.ended.result()
    task = with_sources(task, [*features, split])
    data, splits = task.load(READ), task.load(SPLIT)
    record = run.record
    record.data, record.label_names = (
        DataSummary(**data.questions.summary()),
        data.questions.label_names,
    )
    record.metric, record.submission, record.folds = data.form.metric, data.form, splits.fold_names

    fits = (
        []
        if prepare_only
        else [Fit.start(runner, task, [*features, split], n) for n in range(len(splits.splits))]
    )
    publisher = Publisher(run, fits)
    features_ready = runner.in_thread(record_features, task, features, publisher)
    for fit in fits:
        fit.wait_for_linear()
    if fits:
        publisher.publish()
    if fits and run.settings.members:
        slots = slots_in_rounds(run.settings, [fit.workload for fit in fits])
        devices = choose_devices(len(slots), run.supervisor)
        record.devices = list(map(str, devices))
        workers = TrainingWorkers(
            runner,
            fits,
            devices,
            features_ready.result,
            publisher.add_member,
            record.measured_speeds,
        )
        workers.run(slots, lambda number: fits[number].gains())
        if workers.scheduler.ran_out_of_gains:
            record.stopped_early = True
            run.say(
                f"stopping early with {run.supervisor.budget.left:,.0f} s left: no further network "
                f"would lower the validation loss by {run.settings.min_gain * 100:g}% (min_gain)"
            )
        report_missing_networks(run, fits)
    features_ready.result()


def record_features(task: Task, runs: list[StageRun], publisher: Publisher) -> bool:
    """Wait for the features, and say whether networks can be trained on them."""
    wait_for(runs)
    features, run = load_features(task), publisher.run
    run.record.sentiment_lexicon = next(
        (one.lexicon for one in features.targets if one.lexicon), None
    )
    tokens, dimensions = features.tokens, sum(one.vectors.shape[1] for one in features.embeddings)
    run.record.features = FeatureSummary(len(tokens.ids), len(tokens.vocabulary.counts), dimensions)
    if features.embeddings:
        known = run.record.coverage = coverage(features.embeddings, features.tokens)
        publisher.unknown_words = unknown_word_counts(features.embeddings, features.tokens)
        run.say(f"vectors cover {known.tokens:.2%} of tokens and {known.words:.1%} of words")
    return bool(features.embeddings)


def report_missing_networks(run: Run, fits: list[Fit]) -> None:
    if lacking := [fit.fold_name for fit in fits if not ((blend := fit.blend()) and blend.members)]:
        where = f" for fold {', '.join(map(str, lacking))}" if len(lacking) < len(fits) else ""
        earlier = run.supervisor.problems
        cause = earlier[-1].cause if earlier else Cause.DEADLINE
        run.supervisor.add_problem(Problem(f"no network got into the submission{where}", cause))
