import zipfile

import numpy as np
import pyarrow as pa
import pytest

from insincere import vector_scan
from insincere.budget import Guard
from insincere.embeddings import combined, embed
from insincere.errors import UserError
from insincere.settings import VECTOR_FILES, resolve
from insincere.tokens import tokenize
from insincere.vector_files import find_vector_files
from insincere.vector_scan import blocks_of, head_start, scan

VECTORS = {b"the": [0.5, -1, 2], b"caf\xc3\xa9": [1e-3, 10, 32], b"7": [4, 5, 6]}
TEXT = b"".join(b"%b %g %g %g\n" % (word, *row) for word, row in VECTORS.items())
PACKED = [word + b" " + np.float32(row).tobytes() for word, row in VECTORS.items()]
FORMS = {
    "plain.txt": TEXT,
    "header.vec": b"3 3\n" + TEXT.replace(b"\n", b" \n"),
    "windows.txt": b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n"),
    "tabs.txt": TEXT.replace(b" ", b"\t"),
    "blank lines.txt": b"\n" + TEXT.replace(b"\n", b"\n\n"),
    "open ended.txt": TEXT.rstrip(),
    "traps.txt": b"th\xffe 9 9 9\nthe\xc2\xa0end 9 9 9\nthe end 9 9 9\n" + TEXT + b"the 9 9 9\n",
    "lines.bin": b"3 3\n" + b"\n".join(PACKED) + b"\n",
    "packed.bin": b"3 3\n" + b"".join(PACKED),
}


def lay_out(folder, files, zipped=False):
    if zipped:
        with zipfile.ZipFile(folder / "embeddings.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(f"deep/er/{name}", content)
    else:
        (folder / "embeddings/sub").mkdir(parents=True)
        for name, content in files.items():
            (folder / "embeddings/sub" / name).write_bytes(content)


def scanned(folder, name, guard=None):
    [file] = find_vector_files(folder, resolve({"vectors": name}))
    ready = iter([False, False, True]).__next__
    return scan(file, head_start(file, ready, Guard()), {*VECTORS, b"absent"}, guard or Guard())


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("block", [29, 2**20])
@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_vectors(tmp_path, monkeypatch, name, block, zipped):
    monkeypatch.setattr(vector_scan, "BLOCK_BYTES", block)
    lay_out(tmp_path, {name: FORMS[name]}, zipped)
    found = scanned(tmp_path, name)
    assert (found.words, found.loss) == (list(VECTORS), "")
    assert np.array_equal(found.vectors(), np.float32(list(VECTORS.values())))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", TEXT[:-3], "line 3: the file is truncated"),
        ("a.vec", b"4 3\n" + TEXT, "line 5: the file is truncated"),
        ("a.bin", FORMS["lines.bin"][:-5], "line 4: the file is truncated"),
        ("a.txt", TEXT.replace(b"5 6", b"x 6"), "line 3: expected a word and 3"),
        ("a.txt", TEXT.replace(b"5 6", b"nan 6"), "line 3: expected a word and 3"),
        ("a.txt", TEXT.replace(b"5 6", b"6"), "line 3: expected a word and 3"),
    ],
)
def test_damage_is_named_and_the_words_before_it_are_kept(tmp_path, name, content, message):
    lay_out(tmp_path, {name: content})
    found = scanned(tmp_path, name)
    assert f"{name}, {message}" in found.loss
    assert found.words[:2] == list(VECTORS)[:2]


def test_a_file_can_be_given_by_its_path(tmp_path):
    (path := tmp_path / "Mine.vec").write_bytes(TEXT)
    assert scanned(tmp_path / "elsewhere", str(path)).words == list(VECTORS)


def test_the_deadline_stops_a_scan(tmp_path, monkeypatch):
    monkeypatch.setattr(vector_scan, "BLOCK_BYTES", 20)
    monkeypatch.setattr(vector_scan, "LEAST_BYTES", 10)
    lay_out(tmp_path, {"a.txt": TEXT})
    found = scanned(tmp_path, "a.txt", Guard(deadline=0))
    assert found.words == [b"the"]
    assert "deadline" in found.loss


def test_a_truncated_zip_and_no_vectors_are_refused_at_once(tmp_path):
    with pytest.raises(UserError, match="found no vectors"):
        find_vector_files(tmp_path, resolve({}))
    lay_out(tmp_path, {VECTOR_FILES["glove"]: TEXT}, zipped=True)
    archive = tmp_path / "embeddings.zip"
    archive.write_bytes(archive.read_bytes()[:-30])
    with pytest.raises(UserError, match=r"embeddings\.zip is truncated"):
        find_vector_files(tmp_path, resolve({}))


@pytest.mark.parametrize(
    ("present", "used"),
    [
        (list(VECTOR_FILES), ["glove", "paragram"]),
        (["paragram", "wiki-news"], ["paragram"]),
        (["wiki-news"], ["wiki-news"]),
    ],
)
def test_the_default_takes_what_there_is(tmp_path, present, used):
    lay_out(tmp_path, {VECTOR_FILES[name]: b"3 3\n" + TEXT for name in present}, zipped=True)
    files = find_vector_files(tmp_path, resolve({}))
    assert [file.name for file in files] == [VECTOR_FILES[name] for name in used]


def table_for(folder, text, **changes):
    settings = resolve(changes)
    tokens = tokenize(pa.array([text]), settings)
    files = find_vector_files(folder, settings)
    parts = [embed(file, blocks_of(file), tokens, settings, Guard()) for file in files]
    return dict(zip(tokens.words, combined(parts, tokens, settings).tolist(), strict=True))


def test_the_chain_finds_other_spellings_but_prefers_the_word_itself(tmp_path):
    lay_out(tmp_path, {"a.txt": b"cat 1 0 0\nUS 0 1 0\nus 0 0 1\ncafe 1 1 0\n"})
    table = table_for(tmp_path, "cat CATS caaaat US us cafe caf\xe9 zzz", vectors="a.txt")
    assert table["cat"][:3] == table["CATS"][:3] == table["caaaat"][:3] != [0, 0, 0]
    assert table["cafe"][:3] == table["caf\xe9"][:3]
    assert table["US"][:3] != table["us"][:3]
    assert table["zzz"][:3] == [0, 0, 0]


def test_files_are_joined_or_mixed(tmp_path):
    lay_out(tmp_path, {"a.txt": b"x 4 0\n", "b.txt": b"x 0 8\n", "c.txt": b"x 1 2 3\n"})
    raw = {"refine_vectors": False, "first_share": 0.75}
    assert table_for(tmp_path, "x", vectors="a.txt,c.txt", **raw)["x"] == [4, 0, 1, 2, 3]
    assert table_for(tmp_path, "x", vectors="a.txt,b.txt", combine="mix", **raw)["x"] == [3, 2]
    with pytest.raises(UserError, match="cannot be mixed"):
        table_for(tmp_path, "x", vectors="a.txt,c.txt", combine="mix")
