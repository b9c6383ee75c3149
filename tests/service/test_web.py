"""The web page, in a real browser."""

import json

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.data import expression_frame, noise_with_batch
from tests.support.names import FORMULA, SCRIPT, awkward_frame
from tests.support.processes import KEY, program
from tests.support.serving import RELEASED, model_members, zipped

pytestmark = pytest.mark.xdist_group("browser")
expect.set_options(timeout=120_000)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium", "chromium"))


@pytest.fixture
def page(browser, service):
    with browser.new_context(viewport={"width": 1280, "height": 720}) as context:
        page, strangers = context.new_page(), []
        page.troubles = []
        page.on("console", lambda message: message.type == "error" and page.troubles.append(message.text))
        for event in ("pageerror", "dialog"):
            page.on(event, lambda what: page.troubles.append(str(what)))
        page.on(
            "request",
            lambda request: (
                request.url.startswith((service.url, "data:", "blob:")) or strangers.append(request.url)
            ),
        )
        page.goto(service.url)
        page.get_by_label("API key").fill(KEY)
        page.keyboard.press("Enter")
        yield page
        assert strangers == []


def choose(page, label, table, name="data.csv", **options):
    page.get_by_label(label).set_input_files(
        {"name": name, "mimeType": "text/csv", "buffer": table.to_csv(index=False, **options).encode()}
    )


def test_from_a_file_to_a_report_and_predictions(page):
    table = awkward_frame()
    choose(page, "Expression matrix", table.drop(columns="class"), name="<img src=x onerror=alert(1)>.csv")
    choose(page, "Sample sheet", table[["sample", "class"]])
    page.get_by_role("button", name="Upload").press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("<img src=x onerror=alert(1)>.csv")
    page.get_by_role("button", name="Find a panel").press("Enter")

    report = page.frame_locator("iframe")
    expect(report.locator(".verdict")).to_contain_text("better than chance")
    expect(report.get_by_role("cell", name=FORMULA, exact=True)).to_be_visible()
    assert report.locator("img").evaluate_all(
        "images => images.length > 4 && images.every(image => image.naturalWidth)"
    )
    with page.expect_download() as download:
        report.get_by_role("link", name="Download SVG").first.click()
    assert download.value.suggested_filename == "heat_map.svg"

    page.get_by_role("button", name="Apply to new samples").press("Enter")
    choose(page, "New samples", awkward_frame(seed=1).drop(columns="class"))
    page.get_by_role("button", name="Predict").press("Enter")
    expect(page.get_by_text("Called 24 of 24 samples")).to_be_visible()
    expect(page.get_by_role("row").nth(1).get_by_role("cell").nth(1)).to_have_text(SCRIPT)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save for Excel").click()
    assert download.value.suggested_filename == "predictions.xlsx"
    for name in ("Data sets", "Jobs"):
        page.get_by_role("link", name=name).click()
        expect(page.get_by_role("cell", name="onerror").first).to_be_visible()
    assert page.troubles == []


def test_errors_stand_beside_their_cause_and_a_job_can_be_cancelled(page):
    choose(page, "Expression matrix", expression_frame().replace({"sample": {"s001": "s000"}}))
    page.get_by_role("button", name="Upload").click()
    expect(page.get_by_label("Expression matrix")).to_have_accessible_description(
        "These sample ids occur more than once: 's000'."
    )
    choose(page, "Expression matrix", expression_frame())
    page.get_by_role("button", name="Upload").click()

    page.get_by_text("Compare other methods").click()
    page.get_by_label("Reduce by").select_option("pso")
    page.get_by_role("button", name="Add this pipeline").click()
    page.get_by_text("Parameters").last.click()
    page.get_by_label("binary_pso: generations").fill("10000")
    (population := page.get_by_label("binary_pso: population")).fill("1")
    page.get_by_role("button", name="Find a panel").click()
    expect(population).to_be_focused()
    population.fill("1000")
    page.get_by_role("button", name="Find a panel").click()
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("The job was cancelled")


def test_a_models_verdict_stands_on_its_page_and_above_its_calls(page, service):
    members = model_members()
    verdict = {"code": "not_shown_to_beat_chance", "text": f"Do not rely on these genes. {SCRIPT}"}
    header = json.dumps(json.loads(members["model.json"]) | {"verdict": verdict})
    model = service.http.post("/v1/models", content=zipped(members | {"model.json": header})).json()
    expect(page.get_by_label("Expression matrix")).to_be_visible()
    page.goto(f"{service.url}/#/models/{model['id']}")
    expect(page.get_by_text(verdict["text"])).to_be_visible()

    page.get_by_label("New samples").set_input_files(RELEASED / "new.csv")
    page.get_by_role("button", name="Predict").click()
    expect(page.locator("section", has=page.get_by_role("table"))).to_contain_text(verdict["text"])
    assert page.troubles == []


def test_the_api_reference_works_offline(page):
    page.get_by_role("link", name="API").click()
    expect(page.get_by_text("Submit Job")).to_be_visible()
    assert page.troubles == []


def test_the_verdicts_question_can_be_answered_on_the_page(page):
    table, batch = noise_with_batch()
    choose(page, "Expression matrix", table.drop(columns="class"))
    choose(page, "Sample sheet", table[["sample", "class"]].assign(lot=batch))
    page.get_by_role("button", name="Upload").press("Enter")
    page.get_by_text("Say whether a column is technical").click()
    page.get_by_label("Not technical").fill("lot")
    with page.expect_request("**/v1/jobs") as submission:
        page.get_by_role("button", name="Find a panel").press("Enter")
    assert submission.value.post_data_json["biological_columns"] == ["lot"]
    expect(page.frame_locator("iframe").locator(".verdict")).to_contain_text("better than chance")
