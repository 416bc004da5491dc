import pytest

QUORA = "quora-insincere-questions-classification"


def assert_fails(pushed, message):
    assert pushed.returncode == 1
    assert message in pushed.stderr
    assert "Traceback" not in pushed.stderr


def test_push_uploads_the_built_script_and_does_no_more(kaggle):
    pushed = kaggle.push()
    assert pushed.returncode == 0, pushed.stderr
    assert list(kaggle.requests) == ["SaveKernel"]
    (saved,) = kaggle.requests["SaveKernel"]
    assert saved["text"] == (kaggle.folder / "dist" / "kernel.py").read_text()
    assert saved["slug"] == "tester/kernelpack"
    assert saved["competitionDataSources"] == [QUORA]
    assert (saved["isPrivate"], saved["enableGpu"], saved["enableInternet"]) == (True, True, False)


def test_wait_outlasts_a_hiccup_and_fetches_every_page_without_submitting(kaggle):
    kaggle.replies["GetKernelSessionStatus"].insert(1, {"code": 503, "message": "busy"})
    pushed = kaggle.push("--wait")
    assert pushed.returncode == 0, pushed.stderr
    assert "queued\nrunning\ncomplete\n" in pushed.stdout
    assert {path.name: path.read_text() for path in kaggle.folder.glob("runs/*-v7/*")} == {
        "run.json": "content of run.json",
        "submission.csv": "content of submission.csv",
        "kernelpack.log": "the log",
    }
    assert "CreateCodeSubmission" not in kaggle.requests


def test_submit_names_the_version_that_was_pushed(kaggle):
    pushed = kaggle.push("--submit", "--message", "first try", "--kernel", "team/my-kernel")
    assert pushed.returncode == 0, pushed.stderr
    assert kaggle.requests["CreateCodeSubmission"] == [
        {
            "competitionName": QUORA,
            "kernelOwner": "team",
            "kernelSlug": "my-kernel",
            "kernelVersion": 7,
            "fileName": "submission.csv",
            "submissionDescription": "first try",
        }
    ]


@pytest.mark.parametrize(
    ("call", "reply", "message"),
    [
        ("SaveKernel", {"error": "GPU quota reached"}, "refused the kernel: GPU quota reached"),
        ("SaveKernel", {"code": 401, "message": "Unauthenticated"}, "failed: Unauthenticated"),
        ("SaveKernel", {"versionNumber": 1, "invalidCompetitionSources": ["x"]}, "not attach x"),
        ("GetKernelSessionStatus", {"status": "CANCEL_ACKNOWLEDGED"}, "the run failed"),
        ("GetKernelSessionStatus", {"code": 503, "message": "busy"}, "failed: busy"),
        ("ListKernelSessionOutput", {"log": "no files"}, "wrote no submission.csv"),
    ],
)
def test_a_failure_is_loud_and_nothing_is_submitted(kaggle, call, reply, message):
    kaggle.replies[call] = [reply]
    assert_fails(kaggle.push("--submit"), message)
    assert "CreateCodeSubmission" not in kaggle.requests


def test_a_failed_run_still_brings_its_log(kaggle):
    kaggle.replies["GetKernelSessionStatus"] = [{"status": "ERROR", "failureMessage": "no memory"}]
    assert_fails(kaggle.push("--wait", "--output", "out"), "the run failed (no memory)")
    assert (kaggle.folder / "out" / "kernelpack.log").read_text() == "the log"


def test_a_refused_submission(kaggle):
    kaggle.replies["CreateCodeSubmission"] = [{"code": 400, "message": "daily limit"}]
    assert_fails(kaggle.push("--submit"), "the submission failed: daily limit")


def test_missing_credentials(kaggle):
    assert_fails(kaggle.push(credentials={}), "no Kaggle credentials")
    assert kaggle.requests == {}


def test_a_project_that_does_not_build_is_not_uploaded(kaggle):
    (kaggle.folder / "main.py").write_text("import absent")
    assert_fails(kaggle.push("--entry", "main.py"), "main.py:1: 'absent'")
    assert kaggle.requests == {}
