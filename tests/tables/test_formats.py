import datetime as dt
import gzip
import io
import zipfile

import openpyxl
import pandas as pd
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

from hustings.errors import InputError
from hustings.tables import read_frame, read_grids, read_table

FRAME = pd.DataFrame({"ward": ["Léon", "St. Ann"], "voters": [1200, 85], "share": [47.5, None]})
CSV = "ward,voters,share\nLéon,1200,47.5\nSt. Ann,85,\n"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


ODS = """<office:document-content xmlns:office="o" xmlns:table="t" xmlns:text="x"><office:body>
<office:spreadsheet><table:table table:name="A">{}</table:table></office:spreadsheet>
</office:body></office:document-content>""".format(
    "".join(
        "<table:table-row>{}</table:table-row>".format(
            "".join(
                f'<table:table-cell office:value-type="string"><text:p>{cell}</text:p>'
                "</table:table-cell>"
                for cell in line.split(",")
            )
        )
        for line in CSV.splitlines()
    )
)
FILES = {
    "csv": CSV.encode(),
    "bom and crlf": CSV.replace("\n", "\r\n").encode("utf-8-sig"),
    "cr": CSV.replace("\n", "\r").encode(),
    "cp1252": CSV.encode("cp1252"),
    "utf-16 tabs": CSV.replace(",", "\t").encode("utf-16"),
    "semicolons": "ward;voters;share\nLéon;1.200;47,5\nSt. Ann;85;--\n".encode(),
    "thousands and percent": 'ward,voters,share\nLéon,"1,200",47.5%\nSt. Ann,85,NA'.encode(),
    "short last row": CSV.replace("85,", "85").encode(),
    "empty columns": CSV.replace("\n", ",,\n").encode(),
    "spaces": 'ward voters  share\nLéon 1200 47.5\n"St. Ann" 85 NA\n'.encode(),
    "gzip": gzip.compress(CSV.encode()),
    "zip": zipped({"wards.csv": CSV}),
    "xlsx": written(lambda buffer: FRAME.to_excel(buffer, index=False)),
    "ods": zipped(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest/>",
            "content.xml": ODS,
        }
    ),
    "parquet": written(FRAME.to_parquet),
    "json": FRAME.to_json(orient="records").encode(),
    "json lines": FRAME.to_json(orient="records", lines=True).encode(),
    "html in any element": f"<section>{FRAME.to_html(index=False)}</section> Ours".encode(),
    "html rows alone": FRAME.to_html(index=False).partition(">")[2].encode(),
    "html": FRAME.to_html(index=False).encode(),
}


@pytest.mark.parametrize("kind", FILES)
def test_every_format_is_told_by_its_content(tmp_path, kind):
    (tmp_path / "data").write_bytes(FILES[kind])
    expected = FRAME.set_axis(pd.Index([2, 3], name="row"))
    assert_frame_equal(read_frame(tmp_path / "data"), expected)


@pytest.mark.parametrize("name", ["Léger", "Łódź", "Ipsos – I&O", "Søren", "民调"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_short_file_keeps_its_letters(name, encoding):
    assert read_frame(io.BytesIO(f"firm,n\n{name},1".encode(encoding)))["firm"].item() == name


def test_a_tag_in_the_first_header_does_not_make_a_web_page():
    assert read_frame(io.StringIO("<b>a</b>,b\n1,2"))["b"].item() == 2


def test_standard_input(monkeypatch):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(CSV.encode())))
    assert read_frame("-")["voters"].tolist() == [1200, 85]


def test_frames_keep_their_types_and_are_not_changed():
    given = FRAME.astype({"ward": "category"}).set_index("voters")
    frame = read_frame(given)
    assert (frame.index.tolist(), frame["voters"].tolist()) == ([2, 3], [1200, 85])
    assert frame["ward"].dtype == "category"
    assert given.index.tolist() == [1200, 85]
    assert read_frame(pl.from_pandas(FRAME))["ward"].tolist() == ["Léon", "St. Ann"]


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    text = (
        'Wards, 2020\n\na,b,c,d\n"two\nlines",1,2,3\n\n,,,\nx,4,5,6\na,b,c,d\ny,7,8,9\n\nSource: us'
    )
    frame = read_frame(io.StringIO(text))
    assert frame["b"].to_dict() == {4: 1, 7: 4, 9: 7}


@pytest.mark.parametrize(
    ("last", "kept"),
    [
        ("TOTAL,7,", False),
        ("Gesamt,7,8.5", False),
        ("Mean,2.333333,2.833333", False),
        ("d,7,9", True),
    ],
)
def test_a_row_of_totals_is_not_data(last, kept):
    text = f"ward,x,y\na,1,2\nb,2,3\nc,4,3.5\n{last}"
    frame = read_table(io.StringIO(text), drop_total=True).frame
    assert frame["x"].tolist() == [1, 2, 4] + [7] * kept


def test_a_column_with_a_word_in_it_stays_text():
    assert read_frame(io.StringIO("a,b\n1,2\nthree,4"))["a"].tolist() == ["1", "three"]


def test_a_workbooks_dates_merged_cells_and_hidden_sheets():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet["B3"], sheet["C3"], sheet["C4"] = "PA", dt.datetime(2020, 1, 2, 9), 0.47
    sheet.merge_cells("B3:B4")
    book.create_sheet("Old").append(["x"])
    book["Old"].sheet_state = "hidden"
    (grid,) = read_grids(io.BytesIO(written(book.save)))
    assert [grid.row(2), grid.row(3)] == [["", "PA", "2020-01-02"], ["", "PA", "0.47"]]


def test_a_web_tables_spans_and_footnotes():
    (grid,) = read_grids(
        io.StringIO(
            "<h2>Ohio</h2><table><tr><td rowspan=2>a<sup>1</sup><td colspan=2>b<br>c"
            "<tr><td>30,5<td><span class=sortkey>9</span>e</table>"
        )
    )
    assert [grid.row(0), grid.row(1)] == [["a", "b c", "b c"], ["a", "30,5", "e"]]
    assert grid.headings == ("Ohio",)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\n \n", "is empty"),
        (b"a,b\n", "has no rows"),
        (b"a,a\n1,2", "two columns are named 'a'"),
        (b"a;b\n1,234;2", "decimal comma or a thousands separator"),
        (b"a;b\n1.234;2", "decimal point or a thousands separator"),
        (b"a,b\n47%,2\n0.45,3", "row 3: column 'a' mixes fractions with percentages"),
        (b'a,b,c\n1,2,3\n"4,5,6\n7,8,9\n', "row 3: a quotation mark is never closed"),
        (b'a,b\n1,2\n3,"4\n5,6\n', "row 3: a quotation mark is never closed"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", "not a table"),
        (b"%PDF-1.7", "not a table"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"PAR1 cut short", "damaged Parquet"),
        (b"\xd0\xcf\x11\xe0 cut short", "cannot be opened as a workbook"),
        (zipped({"a.csv": CSV, "b.csv": CSV}), "archive of other files"),
        (b'[{"a": 1}, {"a"', "not valid JSON"),
        (b"[" * 100_000, "nested too deeply"),
        (b"<html><p>Sign in</p></html>", "no table in it"),
        (b"<div>" * 5000 + b"<table><tr><td>1</table>", "nested too deeply"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read_frame(io.BytesIO(content))


def test_paths_that_cannot_be_read(tmp_path):
    (tmp_path / "wards.csv").write_text(CSV, encoding="utf-8")
    with pytest.raises(InputError, match=r"Did you mean 'wards\.csv'"):
        read_frame(tmp_path / "ward.csv")
    with pytest.raises(InputError, match="Cannot read"):
        read_frame(tmp_path)
    with pytest.raises(InputError, match="Cannot read a table from a dict"):
        read_frame({"a": [1]})


@pytest.mark.slow
@settings(max_examples=200)
@given(st.sampled_from(sorted(FILES)), st.floats(0, 1), st.binary(max_size=3), st.booleans())
def test_a_damaged_file_gives_a_table_or_a_clear_error(kind, where, noise, cut):
    at = int(where * len(FILES[kind]))
    content = FILES[kind][:at] + noise + (b"" if cut else FILES[kind][at + len(noise) :])
    try:
        frame = read_frame(io.BytesIO(content))
    except InputError as error:
        message = str(error)
    else:
        message = "open file" if frame.index.name == "row" else ""
    assert message.startswith("open file")
