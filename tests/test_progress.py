import threading

from mrg import progress as display
from mrg.core.registry.events import Events


def test_a_task_that_does_not_advance_still_breaks_the_silence(monkeypatch):
    monkeypatch.setattr(display, "_QUIET_SECONDS", (0.01, 0.01))
    shown, lines, heard = display.Display(), [], threading.Event()
    monkeypatch.setattr(shown, "_line", lambda text: (lines.append(text), heard.set()))
    before, events = set(threading.enumerate()), Events(shown)
    with events.task("Fitting the tokenizer", 1):
        (reporter,) = set(threading.enumerate()) - before
        assert heard.wait(60)
    reporter.join(60)
    assert lines[0].startswith("Fitting the tokenizer: 0:") and not reporter.is_alive()


def test_the_time_left_follows_the_pace_so_far():
    task = display._Task(began=0, first=2, done=4, total=10, advanced=20)
    assert task.state(30) == "4/10, 0:00:50 left"
    assert task.state(90) == "4/10, 0:01:30 so far"


def test_quick_epochs_print_only_the_first_and_the_best(capsys):
    events = Events(display.Display())
    for epoch in range(1, 31):
        events.send.epoch_end(stage="write", epoch=epoch, losses={"words": 1.0}, validation={}, best=epoch < 18)
    events.say("Kept epoch 17 of 30.")
    assert [line.split()[1] for line in capsys.readouterr().err.splitlines()] == ["1", "17", "epoch"]
