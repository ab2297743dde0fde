"""The page, in a real browser."""

from unittest.mock import patch

import pytest
from click.testing import CliRunner

from mrg.cli import main
from mrg.comparison import page as comparison_page
from mrg.scoring import intervals
from tests.support import write_rows

HEART, EFFUSION, FRACTURE = "The heart is enlarged.", "There is a pleural effusion.", "There is a rib fracture."
CLEAR, HOSTILE = "All clear.", "</script><img src=x> 肺"
# The reference, and the drafts of "good" and of "poor". Every other study has an effusion, which both state.
DISPUTED = {
    3: (FRACTURE, FRACTURE, CLEAR),
    5: (HEART, CLEAR, "Nothing whatever to see."),
    7: (f"{HEART} {FRACTURE}", f"{HEART} {FRACTURE}", EFFUSION),
    8: (FRACTURE, FRACTURE, "There is a rib."),
    9: (f"{EFFUSION} {HEART}", EFFUSION, f"{EFFUSION} {HEART} Seen by Dr. Quillfeather."),
}


def ready(page):
    page.evaluate("""async () => {
      for (let n = 0; document.body.ariaBusy !== "false"; n++) {
        if (n > 3000) throw new Error("The page is still busy.");
        await new Promise((done) => setTimeout(done, 5));
      }
    }""")


def choose(page, **choices):
    for id, value in choices.items():
        field = page.locator("#" + id.replace("_", "-"))
        act = field.set_checked if isinstance(value, bool) else field.fill if id == "search" else field.select_option
        act(value)
        ready(page)


def studies_in_order(page, most=12):
    ids = [page.inner_text("#study")]
    while len(ids) < most and page.is_enabled("#next"):
        page.dispatch_event("#next", "click")
        ids.append(page.inner_text("#study"))
    return [id.split()[0] for id in ids]


def cells(table):
    return table.locator("tbody tr").evaluate_all("rows => rows.map(row => [...row.cells].map(c => c.textContent))")


@pytest.fixture(scope="module")
def grouped(tmp_path_factory):
    """A page with subgroups, recipes and a sweep. The last two are put into the results of files of drafts."""
    folder = tmp_path_factory.mktemp("grouped")
    texts = [DISPUTED.get(n, [EFFUSION] * 3) for n in range(44)]
    rows = [
        {"study_id": f"s{n}", "patient_id": f"p{n}", "split": "test" if n < 40 else "train", "report": texts[n][0]}
        | {"scanner": "rare" if n == 0 else "old" if n < 8 else "new", "sex": "FM"[n % 2], "synthetic": "1"}
        for n in range(44)
    ]
    drafts = {"good": [t[1] for t in texts], "poor": [t[2] for t in texts], "twin": [CLEAR] * 44, "file": [HEART] * 44}
    files = [
        write_rows(folder / f"{name}.csv", [{"study_id": f"s{n}", "report": reports[n]} for n in range(40)])
        for name, reports in drafts.items()
    ]
    words = ["compare", *files, "--data", write_rows(folder / "studies.csv", rows), "--out", folder / "out"]
    with patch.object(intervals, "RESAMPLES", 50), patch.object(comparison_page, "render", return_value="") as render:
        ran = CliRunner().invoke(main, [*map(str, words), "--metric", "bleu", "--by", "scanner", "--by", "sex"])
    assert ran.exit_code == 0, ran.output
    results, comparison = render.call_args.args
    recipe = {"decoder": {"use": "lstm", "layers": 2}, "metrics": [{"use": "bleu"}], "retriever": None}
    other = recipe | {"decoder": {"use": "lstm", "prompt": HOSTILE}, "metrics": [{"use": "cider"}]}
    for system in results["systems"]:
        if tree := {"good": recipe, "twin": recipe, "poor": other}.get(system["name"]):
            software = {"mrg-toolkit": {"version": "1.2", "commit": "abcdef0123" * 4, "uncommitted": tree is other}}
            run = {"command": "mrg build", "recipe": tree, "protocol": "plain@1", "software": software}
            system["provenance"] = [run | {"seed": seed, "data": {"fingerprint": "f" * 64}} for seed in (0, 1)]
    variants = [{"name": "good", "value": 0.5}, {"name": "wide", "value": 0.25}]
    results["selection"] = [{"chosen": "good", "studies": 9, "variants": variants}]
    with patch.object(comparison_page, "_MOST_PLAIN", 0):  # As a large comparison's data is.
        (path := folder / "index.html").write_text(comparison_page.render(results, comparison), "utf-8")
    return path.as_uri(), results


@pytest.fixture(scope="module")
def tab(browser):
    """Without the page's security policy, which would hide a failure to escape. A new tab is slow to open."""
    page, errors = browser.new_page(bypass_csp=True, offline=True), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert not errors


def opened(tab, url):
    tab.goto("about:blank")  # The same address again would restore the last test's choices.
    tab.set_viewport_size({"width": 1280, "height": 720})
    tab.goto(url)
    ready(tab)
    return tab


@pytest.fixture
def rich(tab, grouped):
    return opened(tab, grouped[0])


@pytest.fixture
def page(tab, compared):
    choose(opened(tab, (compared.out / "index.html").as_uri()), order="data", every=True)
    return tab


def test_it_runs_under_its_own_policy_and_asks_for_nothing(browser, compared):
    page, heard, url = browser.new_page(offline=True), [], (compared.out / "index.html").as_uri()
    for event in ("request", "console", "pageerror"):
        page.on(event, lambda what: heard.append(getattr(what, "url", what)))
    page.goto(url)
    ready(page)
    assert page.inner_text("#position") == "1 of 32" and heard == [url]


def test_markup_in_a_name_or_a_report_stays_text(page, compared):
    assert page.title() == "SYNTHETIC: mrg comparison"
    assert (page.locator("script").count(), page.locator("img").count()) == (2, 0)
    assert page.locator("#drafts h4").last.text_content() == compared.name
    assert compared.script in page.locator("#drafts p").last.text_content()
    assert compared.name in page.locator(".forest:visible .name").last.text_content()


def test_the_ranking_is_drawn_to_scale_and_follows_the_controls(page, compared):
    choose(page, score="bleu-1", subset="abnormal")
    values = [system["abnormal"]["bleu-1"]["value"] for system in compared.results["systems"]]
    assert page.locator(".forest:visible .figure").nth(1).inner_text().startswith(f"{values[1]:.3f}")
    x = [dot.bounding_box()["x"] for dot in page.locator(".forest:visible circle.value").all()]
    assert (x[0] - x[1]) / (x[0] - x[2]) == pytest.approx((values[0] - values[1]) / (values[0] - values[2]), abs=0.01)
    assert page.locator("#matrix tbody tr").first.locator(".better").count() == 2
    assert "1.00" in page.locator(".heat tbody tr").first.inner_text()


def test_studies_can_be_browsed_and_searched(page):
    page.click("#next")
    assert page.inner_text("#study") == "s15 (abnormal)" and page.inner_text("#reference").startswith("Film 15")
    assert page.locator("#drafts p").nth(1).locator("mark").all_inner_texts() == ["All", "clear"]
    choose(page, only_abnormal=True)
    assert page.inner_text("#position") == "1 of 16"
    choose(page, search="film 21")
    assert page.inner_text("#study") == "s21 (abnormal)" and page.is_disabled("#next")
    choose(page, search="absent")
    assert page.inner_text("#position") == "No study matches" and page.locator("#drafts article").count() == 0


def test_it_fits_a_phone(tab, compared, grouped):
    for url in ((compared.out / "index.html").as_uri(), grouped[0]):
        opened(tab, url).set_viewport_size({"width": 380, "height": 700})
        assert tab.evaluate("document.documentElement.scrollWidth") == 380


def test_the_verdicts_follow_the_chosen_score(page, compared):
    assert "On bleu-4, it is clearly worse than oracle" in page.inner_text("#verdicts")
    choose(page, score="bleu-1", subset="abnormal")
    said = page.inner_text("#verdicts")
    assert "On bleu-1, oracle is clearly ahead" in said and "bleu-4" not in said
    assert "is clearly worse than one constant report on bleu-1" in said


def test_the_choices_survive_back(page):
    choose(page, score="bleu-1")
    choose(page, only_abnormal=True)
    choose(page, search="film 2")
    page.click("#next")
    page.click("nav a[href='#tables']")
    before = [page.inner_text(part) for part in ("#position", "#study", "#verdicts")]
    page.goto("about:blank")
    page.go_back()
    ready(page)
    assert before[0] == "2 of 5" and [page.inner_text(part) for part in ("#position", "#study", "#verdicts")] == before
    assert page.input_value("#search") == "film 2" and page.is_checked("#only-abnormal")


def test_next_stays_under_the_pointer(page):
    page.set_viewport_size({"width": 380, "height": 700})
    page.evaluate("shown[0].drafts[1] = 'A long draft. '.repeat(200)")
    page.click("#next")
    page.evaluate("scrollTo(0, 0); byId('next').scrollIntoView()")
    box = page.locator("#next").bounding_box()
    for _ in range(3):
        page.mouse.click(box["x"] + 5, box["y"] + 5)
        assert page.locator("#next").bounding_box() == box
    assert page.inner_text("#position") == "5 of 32"


def test_choosing_a_finding_shows_the_studies_in_which_a_system_got_it_wrong(page, compared):
    cases = compared.files["oracle"].read_text().count("rib fracture")
    choose(page, search="absent")
    choose(page, every=False)
    page.click("[data-finding='fracture']")
    ready(page)
    assert page.inner_text("#position") == f"1 of {cases}" and "rib fracture" in page.inner_text("#reference")
    oracle, lazy, _ = page.locator("#drafts ul").all_text_contents()
    assert oracle == "" and lazy.startswith("Missed: ") and "fracture" in lazy
    page.reload()
    assert page.input_value("#finding") == "fracture"


def test_studies_come_in_order_of_disagreement_in_findings_and_then_in_wording(rich):
    choose(rich, first="good", second="poor")
    assert rich.inner_text("#disagreement").startswith("Errors that only A makes: 0. Only B: 3.")
    assert rich.locator("#drafts h4").all_inner_texts() == ["A: good", "B: poor"]
    assert rich.locator("#drafts p").all_inner_texts() == list(DISPUTED[7][1:])
    assert rich.locator("#drafts b").count() == 3
    # The drafts of s5 share no word, but make the same error.
    assert studies_in_order(rich, 6) == ["s7", "s3", "s9", "s8", "s5", "s0"]


def test_studies_are_filtered_by_subgroups_and_by_finding(rich):
    choose(rich, first="good", second="poor", group_0="scanner = old", group_1="sex = M")
    assert rich.inner_text("#study") == "s7 (abnormal, scanner = old, sex = M)"
    assert studies_in_order(rich) == ["s7", "s3", "s5", "s1"]
    choose(rich, group_0="", group_1="", finding="cardiomegaly")
    assert studies_in_order(rich) == ["s7", "s9", "s5"]
    choose(rich, where="disputed")
    assert studies_in_order(rich) == ["s7", "s9"]
    choose(rich, second="twin", finding="fracture", where="stated", order="data")
    assert studies_in_order(rich) == ["s3", "s7", "s8"]


def test_a_search_is_literal_and_finds_no_identifier(rich):
    choose(rich, first="good", second="poor", search="SEEN BY")
    assert studies_in_order(rich) == ["s9"]
    for text in ("Quillfeather", "s.*", "("):
        choose(rich, search=text)
        assert rich.inner_text("#position") == "No study matches"


def test_it_shows_what_differs_between_two_recipes(rich):
    choose(rich, first="good", second="poor")
    assert cells(rich.locator("#recipes")) == [
        ["decoder.layers", "2", "(absent)"],
        ["decoder.prompt", "(absent)", f'"{HOSTILE}"'],
        ["metrics.0.use", '"bleu"', '"cider"'],
    ]
    assert rich.locator("img").count() == 0
    for second, said in {"twin": "are the same", "file": "file has no recipe", "good": "two different"}.items():
        choose(rich, second=second)
        assert said in rich.inner_text("#recipes")
    assert rich.locator("#drafts h4").all_inner_texts() == ["good"]


def test_subgroups_are_tabulated_and_small_ones_are_marked(rich, grouped):
    choose(rich, subgroup_score="bleu-1", subset="scanner = old")
    for part in ("#ranking", "#verdicts"):
        assert "With only 7 patients, no difference is judged" in rich.inner_text(part)
    headings = rich.locator("#subgroups thead th").all_text_contents()
    old, rare = headings.index("scanner = old *7 studies"), headings.index("scanner = rare *1 study")
    assert "scanner = new32 studies" in headings and "rare: It has no scores" in rich.inner_text("#subgroups")
    rich.locator("#subgroups thead button").nth(old).click()
    rich.locator("#subgroups thead button").nth(old).click()
    values = sorted((each["scanner = old"]["bleu-1"]["value"], each["name"]) for each in grouped[1]["systems"])
    rows = [row for row in cells(rich.locator("#subgroups")) if "constant" not in row[0]]
    assert [(row[old][:5], row[0], row[rare].strip()) for row in rows] == [(f"{v:.3f}", n, "-") for v, n in values]


def test_systems_and_findings_are_sorted_and_a_reload_keeps_that(rich, grouped):
    scores, heat = rich.locator("h2:text-is('All scores') + div"), rich.locator(".heat").first
    scores.get_by_role("button", name="errors/invented").click()
    invented = {each["name"]: each["scores"]["errors/invented"]["value"] for each in grouped[1]["systems"]}
    assert [row[0] for row in cells(scores)] == sorted(invented, key=invented.get) == ["good", "twin", "poor", "file"]
    heat.get_by_role("button", name="twin").click()
    assert [row[0] for row in cells(heat)] == ["pleural effusion", "cardiomegaly", "fracture"]
    heat.get_by_role("button", name="poor").click()
    choose(rich, measure="f1", second="file")
    assert [row[0] for row in cells(heat)] == ["fracture", "cardiomegaly", "pleural effusion"]
    before = cells(scores), cells(heat), rich.inner_text("#recipes"), rich.inner_text("#studies")
    rich.reload()
    ready(rich)
    assert (cells(scores), cells(heat), rich.inner_text("#recipes"), rich.inner_text("#studies")) == before


def test_the_ranking_verdicts_sweep_and_provenance_need_no_script(browser, grouped):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(grouped[0])
        assert cells(page.locator("#tables table").first)[0][0] == "good" and page.is_hidden("#studies")
        assert "On bleu-4, good ranks first" in page.inner_text("#verdicts")
        sweep = cells(page.locator("h2:text-is('Chosen on validation') + div"))
        assert sweep == [["good", "0.500", "9", "tested"], ["wide", "0.250", "9", ""]]
        facts = "Seed: 0, 1. Data: ffffffffffff. Protocol: plain@1. Software: mrg-toolkit 1.2 at abcdef0123."
        assert page.inner_text("dt:text-is('good') + dd:has(code) + dd") == facts
        marked = page.inner_text("dt:text-is('poor') + dd:has(code) + dd")
        assert marked == f"{facts} Uncommitted changes in mrg-toolkit."


def test_one_system_without_readable_findings_can_be_browsed(tab, compare, tmp_path):
    rows = [{"study_id": f"s{n}", "split": "test", "report": f"שלום {n}"} for n in range(3)]
    data = write_rows(tmp_path / "studies.csv", rows)
    compare(write_rows(tmp_path / "alone.csv", rows), "--data", data, "--metric", "bleu", "--out", tmp_path / "out")
    page = opened(tab, (tmp_path / "out" / "index.html").as_uri())
    assert studies_in_order(page) == ["s0", "s1", "s2"] and page.locator("#drafts h4").all_inner_texts() == ["alone"]
    assert page.is_hidden("#pair") and page.is_hidden("#finding") and page.is_hidden("#differences")
