"""A published file is searched for secrets however it is packed."""

import bz2
import gzip
import io
import lzma
import ntpath
import re
import tarfile
import zipfile

import pytest
from pypdf import PdfWriter
from pypdf.generic import ContentStream, DictionaryObject, NameObject

from gaai.engine import load_course
from gaai.engine.checking.privacy import privacy_of
from gaai.runtime.observing.fingerprints import Input


def tarred(data):
    entry = tarfile.TarInfo("app.ini")
    entry.size = len(data)
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:gz") as archive:
        archive.addfile(entry, io.BytesIO(data))
    return buffer.getvalue()


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("inner.tar.gz", tarred(data))
    return buffer.getvalue()


def pdf(text, attached=b""):
    """The text is on its second page, compressed."""

    def entries(**values):
        return DictionaryObject({NameObject(f"/{name}"): value for name, value in values.items()})

    writer, content = PdfWriter(), ContentStream(None, None)
    writer.add_blank_page(99, 99)
    page = writer.add_blank_page(99, 99)
    font = entries(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Courier"))
    page[NameObject("/Resources")] = entries(Font=entries(F=font))
    content.set_data(f"BT /F 9 Tf ({text}) Tj ET".encode())
    page.replace_contents(content)
    page.compress_content_streams()
    writer.add_attachment("app.ini.gz", gzip.compress(attached))
    writer.write(buffer := io.BytesIO())
    assert text.encode() not in buffer.getvalue()
    return buffer.getvalue()


def places(course, name, content):
    path = course.write(name, content)
    return [(str(each.file), each.line) for each in privacy_of(load_course(course.root)).in_file(path)]


@pytest.mark.parametrize(
    ("name", "pack", "inside"),
    [
        ("app.ini.gz", gzip.compress, "app.ini"),
        ("app.ini.bz2", bz2.compress, "app.ini"),
        ("app.ini.xz", lzma.compress, "app.ini"),
        ("kit.tar.gz", tarred, "kit.tar/app.ini"),
        ("kit.zip", zipped, "inner.tar.gz/inner.tar/app.ini"),
    ],
)
def test_a_secret_is_found_at_its_line(course, name, pack, inside):
    assert places(course, name, pack(b"colour = red\n")) == []
    assert places(course, name, pack(b"colour = red\npassword = horse-9x\n")) == [(f"{name}/{inside}", 2)]


def test_a_file_that_only_starts_like_an_archive_is_searched_as_it_is(course):
    assert places(course, "app.ini", b"BZh = 1\npassword = horse-9x\n") == [("app.ini", 2)]


def test_a_pdf_is_searched_as_prose_and_again_once_anything_has_changed(course, monkeypatch):
    key = "Zq8vN3xT7mB2kL9pW4rD"
    assert places(course, "a.pdf", pdf("password = horse-9x")) == []
    assert places(course, "a.pdf", pdf(f"api_key = {key}")) == [("a.pdf#page=2", 1)]
    assert places(course, "a.pdf", pdf("Hello", b"password = horse-9x")) == [("a.pdf/app.ini.gz/app.ini", 1)]
    assert places(course, "a.pdf.gz", gzip.compress(pdf(f"token: {key}"))) == [("a.pdf.gz/a.pdf#page=2", 1)]
    assert places(course, "a.pdf", pdf("Hello")[:300]) == []
    assert places(course, "a.pdf", pdf(key)) == []
    monkeypatch.setenv("SHOP_TOKEN", key)
    assert privacy_of(load_course(course.root)).in_file(course.root / "a.pdf")


def test_a_member_that_cannot_be_read_spares_no_other(course):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("broken.bz2", b"BZh, and no more")
        archive.writestr("app.ini", b"password = horse-9x\n" * 9)
    assert places(course, "kit.zip", buffer.getvalue())[0] == ("kit.zip/app.ini", 1)


def test_a_file_that_has_passed_is_searched_again_by_other_rules(course, monkeypatch):
    rules = course.write("rules.py", "")
    monkeypatch.setattr("gaai.engine.checking.privacy._SEARCHING_CODE", [rules])
    assert places(course, "a.pdf", pdf("Hello")) == []
    monkeypatch.setattr("gaai.redaction._ISSUED", re.compile("Hello"))
    assert not privacy_of(load_course(course.root)).in_file(course.root / "a.pdf")
    rules.write_text("# edited")
    assert privacy_of(load_course(course.root)).in_file(course.root / "a.pdf")


def test_a_private_file_in_the_home_folder_is_known_in_any_case_on_windows(
    course, monkeypatch, tmp_path_factory
):
    folder = tmp_path_factory.mktemp("users")
    (folder / "ada").mkdir()
    (file := folder / "ada/app.ini").write_text("password = horse-9x\n")
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(folder / "Ada"))
    privacy = privacy_of(load_course(course.root))
    monkeypatch.setattr("os.path.normcase", ntpath.normcase)
    assert "horse-9x" in privacy.secrets_with([Input("content", str(file))]).known
