"""`paddle-ops ocr` on many files: its records, its outputs and resuming."""

import json
import os
import pty
import shutil
import subprocess
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image
from rendered_pages import Sheet


def page_of(number):
    return Sheet(260, 140).write(f"{number}", 30, 70, 28).picture


def write_book(path, numbers):
    first, *rest = map(page_of, numbers)
    first.save(path, save_all=True, append_images=rest)


def records_in(text):
    return [json.loads(line) for line in text.splitlines()]


def texts_of(records):
    return [line["text"] for record in records for line in record["lines"]]


def stamps(folder):
    return {file.name: file.stat().st_mtime_ns for file in folder.glob("*.*.*")}


@pytest.fixture
def run(ocr_command, tmp_path):
    def run(*arguments, fails_with=None):
        command = [*ocr_command, *arguments]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")
        if fails_with is None:
            assert (done.returncode, done.stderr) == (0, "")
        else:
            assert (done.returncode, done.stderr.count("\n")) == (1, 1)
            assert fails_with in done.stderr
        return done.stdout

    return run


@pytest.fixture
def scans(tmp_path):
    (tmp_path / "scans").mkdir()
    page_of(100).save(tmp_path / "scans" / "发票 1.png")
    write_book(tmp_path / "scans" / "book.pdf", [201, 202])
    return tmp_path / "scans"


def test_one_picture_prints_only_its_text(run, scans):
    assert run(scans / "发票 1.png") == "100\n"


def test_a_bad_file_has_its_own_record_and_the_rest_go_on(run, scans):
    (scans / "a.jpg").write_bytes(b"\xff\xd8\xff")
    bad, *good = records_in(run("scans", "--json", fails_with="a.jpg"))
    assert bad.keys() == {"file", "error"}
    assert [(each["file"], each["page"]) for each in good] == [
        ("scans/book.pdf", 1),
        ("scans/book.pdf", 2),
        ("scans/发票 1.png", 1),
    ]
    assert texts_of(good) == ["201", "202", "100"]


def test_every_output_has_the_text(run, scans, tmp_path):
    run(scans, "--output_dir=out")
    out = tmp_path / "out"
    assert (out / "book.txt").read_text() == "201\n\f202\n"
    found = subprocess.check_output(["pdftotext", out / "book.ocr.pdf", "-"], text=True)
    assert [page.strip() for page in found.split("\f")] == ["201", "202", ""]
    words = ElementTree.parse(out / "book.hocr").iterfind(".//*[@class='ocrx_word']")
    assert [word.text for word in words] == ["201", "202"]
    with Image.open(out / "发票 1.marked.jpg") as marked:
        change = np.abs(np.asarray(marked, int) - np.asarray(page_of(100), int)).max(axis=2)
    assert change[:, :110].max() > 100 and change[:, 150:].max() < 10
    assert texts_of(records_in(run(out / "book.ocr.pdf", "--json"))) == ["201", "202"]


@pytest.mark.parametrize("degrees", [0, 3, -8, 90, 184])
def test_a_phrase_is_found_in_the_pdf_however_the_page_lies(run, tmp_path, degrees):
    sheet = Sheet(600, 200).write("Parcel number 4071 and address", 30, 60, 26)
    sheet.write("Sender of the parcel", 30, 130, 26).turned(degrees).picture.save(
        tmp_path / "a.png"
    )
    lines = run("a.png", "--output_dir=out", "--formats=pdf").splitlines()
    found = subprocess.check_output(["pdftotext", tmp_path / "out/a.ocr.pdf", "-"], text=True)
    assert len(lines) == 2 and set(lines) <= set(found.splitlines())


def test_a_killed_job_resumes_with_every_page_once(run, ocr_command, tmp_path):
    numbers = range(100, 160)
    write_book(tmp_path / "book.tif", numbers)
    arguments = ["book.tif", "--json", "--output_dir=out", "--threads=2"]
    with subprocess.Popen([*ocr_command, *arguments], cwd=tmp_path, stdout=subprocess.PIPE) as job:
        for _ in range(5):
            job.stdout.readline()
        job.kill()
    journal = tmp_path / "out" / "results.jsonl"
    # The kill may also fall inside a record.
    journal.write_bytes(b"".join(journal.read_bytes().splitlines(True)[:5])[:-20])
    early = {name: at for name, at in stamps(tmp_path / "out").items() if name.endswith("d-1.jpg")}

    expected = [str(number) for number in numbers]
    assert texts_of(records_in(run(*arguments))) == expected
    assert texts_of(records_in(journal.read_text())) == expected
    assert (tmp_path / "out" / "book.txt").read_text().split() == expected
    assert early and early.items() <= stamps(tmp_path / "out").items()
    assert not list((tmp_path / "out").glob(".*.part"))


def test_only_a_changed_file_is_read_again(run, scans, tmp_path):
    run(scans, "--output_dir=out")
    before = stamps(tmp_path / "out")
    write_book(scans / "book.pdf", [301])
    assert texts_of(records_in(run(scans, "--output_dir=out", "--json"))) == ["301", "100"]
    after = stamps(tmp_path / "out")
    assert "book.marked-2.jpg" in before.keys() - after.keys()
    assert after["发票 1.ocr.pdf"] == before["发票 1.ocr.pdf"]


def test_other_settings_need_force(run, scans):
    run(scans, "--output_dir=out", "--formats=jsonl")
    run(scans, "--output_dir=out", "--min_score=0.7", fails_with="--force")
    run(scans, "--output_dir=out", "--min_score=0.7", "--force")


def test_no_output_replaces_another_or_a_users_file(run, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "a.txt").write_text("mine")
    page_of(100).save(tmp_path / "a.png")
    page_of(200).save(tmp_path / "a.jpg")
    run("a.png", "a.jpg", "--output_dir=out", "--formats=txt", "--force")
    texts = {file.name: file.read_text() for file in (tmp_path / "out").glob("*.txt")}
    assert texts == {"a.txt": "mine", "a-2.txt": "100\n", "a-3.txt": "200\n"}


@pytest.mark.parametrize("flags", [[], ["--force"]])
def test_a_later_run_spares_what_the_user_has_written_or_edited(run, tmp_path, flags):
    write_book(tmp_path / "a.tif", [100])
    run("a.tif", "--output_dir=.", "--formats=txt,marked")
    own = [tmp_path / name for name in ("a.txt", "a.mask.png", "a.marked-2.jpg")]
    for file in own:
        file.write_text("the user's")
    write_book(tmp_path / "a.tif", [201, 202])
    run("a.tif", "--output_dir=.", "--formats=txt,marked", *flags)
    assert {file.read_text() for file in own} == {"the user's"}
    assert (tmp_path / "a-2.txt").read_text().split() == ["201", "202"]


def test_an_input_that_is_absent_or_not_named_keeps_its_outputs(run, scans, tmp_path):
    run(scans / "book.pdf", "--output_dir=out")
    before = stamps(tmp_path / "out"), (tmp_path / "out" / "results.jsonl").read_text()
    (scans / "book.pdf").unlink()
    run(scans / "book.pdf", "--output_dir=out", fails_with="no such file")
    assert (stamps(tmp_path / "out"), (tmp_path / "out" / "results.jsonl").read_text()) == before
    run(scans, "--output_dir=out", "--force")
    assert before[0].items() <= stamps(tmp_path / "out").items()


def test_a_passing_failure_leaves_no_blank_output(run, tmp_path):
    write_book(tmp_path / "a.tif", [201, 202])
    run("a.tif", "--output_dir=out", "--formats=jsonl")
    run("a.tif", "--output_dir=out", "--max_pixels=10", fails_with="past the limit")
    with (tmp_path / "out" / "results.jsonl").open("a") as journal:
        journal.write('{"source": 1}\n')
    run("a.tif", "--output_dir=out")
    assert (tmp_path / "out" / "a.txt").read_text().split() == ["201", "202"]


def test_a_users_own_results_file_is_kept(run, scans, tmp_path):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "results.jsonl").write_text('{"mine": 1}\n')
    run(scans, "--output_dir=out", fails_with="results.jsonl")
    assert (tmp_path / "out" / "results.jsonl").read_text() == '{"mine": 1}\n'


def test_outputs_inside_the_input_folder_are_not_read(run, scans):
    first = run(scans, "--json", f"--output_dir={scans / 'out'}")
    assert run(scans, "--json", f"--output_dir={scans / 'out'}") == first
    assert run(scans, "--json") == first
    run(scans, f"--output_dir={scans}", fails_with="both an input and --output_dir")


def test_a_terminal_gets_a_progress_bar(ocr_command, scans):
    ours, theirs = pty.openpty()
    subprocess.run([*ocr_command, scans], stdout=subprocess.DEVNULL, stderr=theirs, check=True)
    shown = os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    assert b"100%  page 3" in shown


def test_what_is_missing_is_named(run, scans, ocr_models, tmp_path):
    run(scans, "--det=", fails_with="hf download PaddlePaddle/")
    run(fails_with="needs pictures")
    assert run(scans, "--dpi=-1", "--json", fails_with="--dpi") == ""
    run(scans, "--formats=docx", "--output_dir=out", fails_with="not 'docx'")
    run(scans, "--max_pixels=1000", fails_with="past the limit of 1000")
    bare = shutil.copytree(ocr_models["rec"], tmp_path / "bare", ignore=lambda *_: ["en_dict.txt"])
    run(scans, f"--rec={bare}", fails_with="dictionary")
