"""A reader who uses the review page in a seeded random order, and takes up the next patient without "New study".

Every text that the reader types holds the name of the patient whom they have in mind, and so does every file's name.
They answer the page's questions truthfully, but the page has to ask them.
"""

import base64
import random
import re
from collections import Counter
from types import SimpleNamespace

import pytest

from mrg.reviews.log import read_log
from tests.server.browsing import settle, visiting

SEED, STEPS = 5, 140
NAMES = re.compile("Abara|Brandt|Castellanos|Duarte|Eze")
TYPED = re.compile(rf"of(?:{NAMES.pattern})-\d+\.")
"""The name is part of a longer word, as the de-identifier would blank it alone."""
_DROP = """([place, files]) => {
    const dataTransfer = new DataTransfer();
    for (const [name, data] of files) dataTransfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt())], name));
    document.querySelector(place).dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""  # noqa: E501
_TYPE = """([place, text]) => {
    const field = document.querySelector(place);
    field.value += ` ${text}`;
    field.dispatchEvent(new Event("input", { bubbles: true }));
}"""
# A slow draft's answer comes although the page has cancelled its request, as one that is already on its way does.
_NETWORK = """{
    const send = fetch;
    window.fetch = async (path, options) => {
        if (path === "api/draft" && window.slowly) return window.slowly(send(path, { ...options, signal: null }));
        const response = await send(path, options);
        if (path === "api/export") window.lastExport = await response.clone().text();
        return response;
    };
}"""
_DRAFT_SLOWLY = """async () => {
    window.slowly = (answer) => new Promise((resolve, reject) => {
        window.finish = (fails) => answer.then(fails ? reject : resolve);
    });
    document.querySelector("#submit").click();
    await new Promise(setTimeout);
    window.slowly = null;
}"""
_FINISH = """async (fails) => {
    await window.finish?.(fails);
    window.finish = null;
    await new Promise((read) => setTimeout(read, 50));
}"""
_LOOK = """(places) => ({
    shown: places.filter((place) => document.querySelector(place)?.checkVisibility()),
    texts: [...document.querySelectorAll("textarea")].map((field) => field.value).join(" "),
    unreported: document.querySelectorAll("#priors fieldset:has(li) textarea:placeholder-shown").length,
    edits: document.querySelector("#report")?.value ?? "",
    files: [...document.querySelectorAll(".name, #identity")].map((name) => name.textContent).join(" "),
    errors: [...document.querySelectorAll(".error, .warning, #warnings")].map((each) => each.textContent).join(" "),
})"""
_PLACES = ["#images li", "#priors li", "#priors textarea", "#prior", "#report", "#revert", "#restore", "#take"]


class Reader:
    def __init__(self, page, log, people, seed):
        self.page, self.log, self.people, self.random = page, log, people, random.Random(seed)
        self.patient, self.has_files = self.random.choice(people), False
        self.unsaved, self.aside = set(), set()
        """What was typed and is not exported, and the part of it that "Restore my edits" should bring back."""
        self.late, self.warned, self.steps, self.done = False, False, [], Counter()
        self.look()

    def look(self):
        self.seen = SimpleNamespace(**self.page.evaluate(_LOOK, _PLACES))

    def click(self, place):
        """Clicks without waiting for the page to be painted, which would take most of the time."""
        self.page.evaluate("(place) => document.querySelector(place).click()", place)

    def step(self):
        """Does one of the things that the page offers, and checks the page."""
        choices = [
            (self.add, 4, None),
            (self.next_patient, 15 if self.late else 2, None),
            (self.replace_images, 1.5, "#images li"),
            (self.type_indication, 2, None),
            (self.type_prior, 3, "#priors textarea"),
            (self.remove_image, 1, "#images li"),
            (self.remove_prior_image, 1, "#priors li"),
            (self.remove_prior, 1, "#priors textarea"),
            (self.draft, 7, "#images li"),
            (self.draft_slowly, 3, "#images li"),
            (self.edit, 6, "#report"),
            (self.undo, 4, "#revert"),
            (self.take_new_draft, 20, "#take"),
            (self.restore, 2, "#restore"),
            (self.export, 5, "#report"),
            (self.new_study, 40 if self.unsaved and self.unsaved <= self.aside else 0.4, None),  # Nothing typed shows.
            (self.reload, 0.4, None),
        ]
        acts, weights, _ = zip(*(each for each in choices if each[2] in (None, *self.seen.shown)), strict=True)
        weights = [weight if self.done[act.__name__] else 3 * weight for act, weight in zip(acts, weights, strict=True)]
        (act,), late, self.late, self.warned = self.random.choices(acts, weights), self.late, False, False
        self.steps.append(act.__name__)
        self.done[act.__name__] += 1
        self.undone = [each.__name__ for each, *_ in choices if not self.done[each.__name__]]
        if late and act in (self.draft, self.draft_slowly, self.reload):
            late = self.finish()
        act()
        if late:
            self.finish()
        self.check()

    def check(self):
        self.look()
        seen, story = self.seen, " ".join(self.steps[-20:])
        assert set(NAMES.findall(seen.texts + seen.files)) <= {self.patient.name}, story
        assert not re.search(r"--[a-z]|`mrg|allow_", seen.errors), story
        self.aside = self.aside if "#restore" in seen.shown else set()
        lost = self.unsaved - self.aside - set(TYPED.findall(seen.texts))
        assert self.warned or not lost, story
        self.unsaved -= lost

    def question(self):
        """The answers of the open question, if there is one."""
        settle(self.page)
        texts = self.page.locator("dialog, dialog button").all_inner_texts()
        self.warned |= bool(texts and re.search("[Dd]iscard|and the report that you entered", texts[0]))
        return texts[1:]

    def reply(self, *truthful):
        """Gives a truthful answer or cancels, and returns which. None if there is no question."""
        if not (offered := self.question()):
            return None
        labels = [label for label in truthful if label in offered]
        label = self.random.choice(labels * 4 + ["Cancel"])
        self.steps.append(f"({label})")
        self.click("dialog button" if label == "Cancel" else f"dialog [value='{label}']")
        settle(self.page)
        return label

    def drop(self, patient, kinds, places):
        place = self.random.choice([place for place in places if place in ("#current", "#add-prior", *self.seen.shown)])
        files = [file for kind in self.random.choice(kinds).split() if (file := getattr(patient, kind))]
        self.steps.append(f"({' '.join(file.name for file in files)} on {place})")
        self.page.evaluate(_DROP, [place, [[f.name, base64.b64encode(f.read_bytes()).decode()] for f in files]])
        return files

    def add(self):
        if self.random.random() < (0.4 if "#images li" in self.seen.shown else 0.9):
            self.drop(self.patient, ["film", "film", "film lateral", "film sr", "film", "bad"], ["#current"])
        else:
            self.drop(self.patient, ["prior", "prior sr", "prior sr"], ["#add-prior", "#prior", "#priors textarea"])
        while self.reply("Add to this study", "Use as a prior", "Add to this prior", "Replace this prior", "Discard"):
            pass
        self.has_files = True

    def next_patient(self):
        if not self.has_files:  # Text that was typed before any file is for the first files.
            return self.add()
        patient = self.random.choice([each for each in self.people if each is not self.patient])
        places = ["#current", "#current", "#prior", "#add-prior", "#priors textarea"]
        files = self.drop(patient, ["film", "film", "film lateral", "prior", "bad"], places)
        if self.question() and files[0].suffix == ".dcm" and ".dcm" in self.seen.files:
            question = self.page.inner_text("dialog")
            assert "another patient" in question and set(NAMES.findall(question)) == {self.patient.name, patient.name}
        if self.reply("Start a new study") != "Cancel":
            self.patient = patient

    def replace_images(self):
        """Removes every image but no text, and takes up the next patient."""
        for _ in range(self.page.locator(".files li").count()):
            self.click(".files button")
        self.look()
        self.next_patient()

    def type(self, place):
        text = f"of{self.patient.name}-{len(self.steps)}."
        self.page.evaluate(_TYPE, [place, text])
        self.unsaved.add(text)

    def type_indication(self):
        self.type("#indication")

    def type_prior(self):
        self.type("#priors textarea")

    def edit(self):
        self.type("#report")

    def remove_image(self):
        self.click("#images li:last-child button")

    def remove_prior_image(self):
        self.click("#priors li button")

    def remove_prior(self):
        self.click("#priors .remove")
        self.reply("Remove")

    def wait_for_draft(self):
        while self.page.text_content("#status"):
            self.page.wait_for_timeout(10)

    def draft(self):
        for _ in range(self.seen.unreported):
            self.type("#priors fieldset:has(li) textarea:placeholder-shown")
        self.click("#submit")
        self.wait_for_draft()

    def draft_slowly(self):
        """Starts a draft, which arrives or fails after the next step."""
        self.page.evaluate(_DRAFT_SLOWLY)
        self.late = True

    def finish(self):
        self.page.evaluate(_FINISH, self.random.random() < 0.3)
        self.wait_for_draft()

    def undo(self):
        self.click("#revert")
        if self.reply("Undo my edits") != "Cancel":
            self.aside |= set(TYPED.findall(self.seen.edits))

    def take_new_draft(self):
        self.click(self.random.choice(["#take", "#take", "#keep"]))
        self.aside |= set(TYPED.findall(self.seen.edits))

    def restore(self):
        """Presses the button until every edit that was set aside has come round."""
        found = set(TYPED.findall(self.seen.edits))
        for _ in range(len(self.aside) + 1):
            if self.page.is_visible("#restore"):
                self.click("#restore")
                found |= set(TYPED.findall(self.page.input_value("#report")))
        assert self.aside <= found
        self.aside = found

    def export(self):
        self.click("[data-form=json]")
        if self.reply("Continue") == "Cancel":
            return
        self.page.locator("#export-status:not(:empty)").wait_for()
        export = self.page.evaluate("window.lastExport")
        assert set(NAMES.findall(export)) == {self.patient.name}, self.steps[-20:]
        # A prior's report is in no export, but the log has those that the exported draft was made from.
        logged = (read_log(self.log).studies[-1].folder / "input.json").read_text()
        self.unsaved -= set(TYPED.findall(export + logged))

    def start_again(self):
        self.patient, self.has_files = self.random.choice(self.people), False

    def new_study(self):
        self.click("#clear")
        if self.reply("Discard") != "Cancel":
            self.start_again()

    def reload(self):
        self.page.reload()
        self.page.wait_for_selector("#study")
        self.start_again()


@pytest.fixture(scope="module")
def people(patients, films, tmp_path_factory):
    """Patients in DICOM, and two whose PNGs name nobody. Each has a file that cannot be read too."""
    folder = tmp_path_factory.mktemp("people")

    def written(name, content):
        (folder / name).write_bytes(content)
        return folder / name

    people = [SimpleNamespace(**vars(each)) for each in patients]
    for n, name in enumerate(["Duarte", "Eze"]):
        kinds = enumerate(["film", "lateral", "prior"], 9 + 3 * n)
        files = {kind: written(f"{name}-{kind}.png", films[number].read_bytes()) for number, kind in kinds}
        people.append(SimpleNamespace(name=name, **files, sr=None))
    for each in people:
        each.bad = written(f"{each.name}-bad.png", b"Corrupt.")
    return people


def walk(browser, url, log, people, seed, steps):
    """Takes at least `steps` steps, and goes on until each kind of step has been taken."""

    def leave(dialog):
        reader.warned = True
        dialog.accept()

    with visiting(browser, url, leave) as page:
        page.add_init_script(_NETWORK)
        page.evaluate(f"() => {_NETWORK}")
        reader = Reader(page, log, people, seed)
        while reader.done.total() < steps or reader.undone:
            assert reader.done.total() < 5 * steps, f"The page never offered {reader.undone}."
            reader.step()


def test_no_export_holds_another_patients_text_and_no_typed_text_goes_unwarned(browser, url, log, people):
    walk(browser, url, log, people, SEED, STEPS)
    assert any(TYPED.search(each.review.report) for each in read_log(log).studies)
    owners = {file.read_bytes(): each.name for each in people for file in (each.film, each.lateral, each.prior)}
    for record in (*log.glob("held/*"), *log.glob("reviewed/*")):
        names = {name for file in record.glob("*.json") for name in NAMES.findall(file.read_text())}
        assert len(names | {owners[file.read_bytes()] for file in record.iterdir() if file.suffix != ".json"}) == 1
