import sys

import pytest

from mrg import MrgError
from mrg.core.data.check import check_data
from mrg.core.registry.events import Events
from mrg.sdk import Data, Study, listens

HEAD = "from mrg.sdk import MrgError, Problem, listens\nheard = []\n"
HEARS = "@listens\ndef message(text): heard.append(text)\n"
CONSTANT = {"recipe": "baselines/constant", "tiny": {}}


class Warnings(list):
    __hash__ = object.__hash__

    @listens
    def message(self, text, warning):
        self.extend([text] * warning)


@pytest.fixture
def hooks(install):
    return lambda code: install("acme", "api: 1\nhooks: [acme]", HEAD + code)


def check(events):
    return check_data(Data([Study("1", "1")]), events, reports=False, images=False)


def test_a_class_of_hooks_has_an_instance_for_each_job(install):
    code = "class Hooks:\n    @listens\n    def message(self, text): heard.append(self)\n"
    install("acme", "api: 1\nhooks: ['acme:Hooks']", HEAD + code)
    for events in (one := Events(), one, Events()):
        events.say("Hello.")
    first, again, other = sys.modules["acme"].heard
    assert first is again is not other


@pytest.mark.parametrize("failure", ["1 / 0", "exit(2)"])
def test_a_failing_hook_is_warned_of_once_and_is_still_called(hooks, failure):
    hooks(f"from sys import exit\n@listens\ndef message(text): heard.append(text); {failure}")
    events = Events(warnings := Warnings())
    events.say("one")
    events.say("two")
    (warning,) = warnings
    assert "'message' in acme of acme failed" in warning
    assert sys.modules["acme"].heard == ["one", warning, "two"]


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("def epoch_ended(epoch): ...", "Did you mean 'epoch_end'?"),
        ("def epoch_end(loss): ...", "no parameter 'loss'. Did you mean 'losses'?"),
        ("def epoch_end(best=False): ...", "without a default"),
        ("async def epoch_end(): ...", "plain function"),
    ],
)
def test_a_hook_that_would_not_hear_is_named_and_the_others_run(hooks, code, complaint):
    hooks(f"@listens\n{code}\n{HEARS}")
    Events(warnings := Warnings()).say("hello")
    (warning,) = warnings
    assert "of acme will not run" in warning and complaint in warning
    assert sys.modules["acme"].heard[-1] == "hello"


@pytest.mark.parametrize(
    ("code", "complaint"), [("raise SystemExit(1)", "SystemExit: 1"), ("def message(text): ...", "@mrg.sdk.listens")]
)
def test_a_module_that_gives_no_hooks_is_named(hooks, code, complaint):
    hooks(code)
    Events(warnings := Warnings())
    (warning,) = warnings
    assert "of acme" in warning and complaint in warning


@pytest.mark.parametrize("body", ["1 / 0", "yield Problem('a'); raise SystemExit", "return ['text']"])
def test_a_failing_data_check_stops_the_job(hooks, body):
    hooks(f"@listens\ndef check_data(studies): {body}")
    with pytest.raises(MrgError, match="check_data hook failed: acme of acme"):
        check(Events())


def test_a_process_that_does_not_report_only_checks(hooks):
    hooks(f"{HEARS}@listens\ndef check_data(studies): yield Problem('odd', studies[0].id)")
    events = Events(checks_only=True)
    events.say("hello")
    assert [(error.message, error.study) for error in check(events).errors] == [("odd", "1")]
    assert sys.modules["acme"].heard == []


def test_a_build_is_announced_and_outlives_a_failing_hook(hooks, build, capsys):
    hooks(
        "@listens\ndef build_start(run, recipe, seed, resumed):\n"
        "    heard.append((run, run.is_dir(), recipe['decoder']['use'], seed, resumed))\n"
        "@listens\ndef build_end(run, finished): heard.append((run, finished))\n"
        "@listens\ndef progress(): raise MrgError('the server is down')\n"
    )
    run = build(**CONSTANT, seed=4)
    assert run.metrics["studies"] > 0
    assert sys.modules["acme"].heard == [(run.path, True, "constant", 4, False), (run.path, True)]
    assert capsys.readouterr().err.count("the server is down") == 1


def test_a_hook_may_refuse_a_build_at_its_start(hooks, build):
    hooks(
        "@listens\ndef build_start(): raise MrgError('Log in first.')\n"
        "@listens\ndef build_end(finished): heard.append(finished)\n"
    )
    with pytest.raises(MrgError, match="of acme stopped the build: Log in first"):
        build(**CONSTANT)
    assert sys.modules["acme"].heard == [False]
