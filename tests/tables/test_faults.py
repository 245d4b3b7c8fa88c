import io
import json
import zipfile

import openpyxl
import pandas as pd
import pytest

from hustings.errors import InputError
from hustings.tables import is_error, limits, read_frame, read_grids, read_table


def workbook(*rows, formats=None, replace=None):
    """An .xlsx file, with number formats by cell and replacements made in its XML."""
    book, saved, edited = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for cell, code in (formats or {}).items():
        book.active[cell].number_format = code
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(edited, "w") as new:
        for member in old.namelist():
            text = old.read(member).decode()
            for before, after in (replace or {}).items():
                text = text.replace(before, after)
            new.writestr(member, text)
    return io.BytesIO(edited.getvalue())


def opendocument(*rows, repeats=1):
    """An .ods file from each row's cells, which are (attributes, text) or a plain text."""
    xml = ""
    for row in rows:
        xml += f'<table:table-row table:number-rows-repeated="{repeats}">'
        for cell in row:
            about, text = ('office:value-type="string"', cell) if isinstance(cell, str) else cell
            shown = f"<text:p>{text}</text:p>" if text else ""
            xml += f"<table:table-cell {about}>{shown}</table:table-cell>"
        xml += "</table:table-row>"
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr("content.xml", f'<a><table:table table:name="A">{xml}</table:table></a>')
    return io.BytesIO(saved.getvalue())


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("firm,share,n\nA,47,800\nB,46,1,200\nC,45,900", [3]),
        ("firm,a,b\nA,47,5,44,5\nB,46,5,45,5\nC,45,5,43,5", [2, 3, 4]),
        ("firm,n,share,note\nA,800,47,\nB,1,200,46,\nC,900,45,", [3]),
        ("firm,share,n,\nA,47,800,\nB,46,1,200\nC,45,900,", [3]),
        ("firm,n,who,\nA,800,LV,\nB,1,200,LV\nC,900,RV,", [3]),
        ("firm,a,b,Notes\nA,4,500,4008\nB,4800,5200", [2]),
        ("firm,a,b,why\nA,47,44\nB,45,5,43\nC,46,45,online only", [3]),
        ("firm,a,b,other\nA,47,44\nB,45,43,5\nC,46,45,none", []),
        ("firm,a,b,note\nA,47,44,\nB,45,43,1", []),
        ("firm\tn\nA\t800\nB\tInc\t900", [3]),
        ("firm n\n" + "A 800\n" * 8 + "B Inc 900", [10]),
        ("firm,share,n\nA,47,800,\nB,46,900\nC,45,700,,", []),
        ("firm,share,n,\nA,47,800,\nB,46,900,check this\nC,45,700,", []),
        ("firm,a,b,\nA,47,44,3\nB,46,45,1", []),
        ("firm,a,,b,\nA,47,,44,\nB,46,-1,45,1", []),
        (",firm,n\n0,A,800\n1,B,900", []),
    ],
)
def test_rows_that_spill_past_the_header(text, rows):
    faults = read_table(io.StringIO(text)).faults.get("firm", pd.Series())
    assert faults.index.tolist() == rows
    assert all(fault.startswith("more cells than the header") for fault in faults)


@pytest.mark.parametrize(("note", "faults"), [("11", 1), ("2", 0)])
def test_a_figure_that_spills_into_notes_is_told_from_a_footnote(note, faults):
    text = f"firm,a,b,undecided,notes\nAcme,45,5,43,{note}\nBrook,47,44,9,\n"
    assert len(read_table(io.StringIO(text)).faults.get("firm", ())) == faults


def test_error_values_are_known_by_their_shape():
    errors = "#N/A #n/a #NV #DIV/0! #NAME? #¿NOMBRE? #DEEL.DOOR.0! #GETTING_DATA #Num! #### Err:502"
    assert [text for text in errors.split() if not is_error(text)] == []
    assert not any(map(is_error, ["#", "#2", "#ohio", "#1F77B4", "# of voters", "N/A", "Poll #A!"]))


@pytest.mark.parametrize(
    "source",
    [
        lambda: io.StringIO("a,b\n1,x\n2,#REF!\n3,y"),
        lambda: workbook(["a", "b"], [1, "x"], [2, "#REF!"], [3, "y"]),
        lambda: pd.DataFrame({"a": [1, 2, 3], "b": ["x", "#REF!", "y"]}),
    ],
)
def test_an_error_value_blocks_only_its_own_column(source):
    table = read_table(source())
    table.check(["a"])
    assert table.frame["b"].isna().tolist() == [False, True, False]
    with pytest.raises(InputError, match="row 3: spreadsheet error: #REF! in column 'b'"):
        table.check(["a", "b"])


@pytest.mark.parametrize("stored", ["<v></v>", "<v>0</v>", ""])
def test_a_formula_that_was_never_calculated(stored):
    edit = {"<v></v>": stored, "<v/>": stored, "<v />": stored}
    with pytest.raises(InputError, match="row 3: formula with no stored value: column 'b'"):
        read_frame(workbook(["a", "b"], [1, 2], [3, "=A3*2"], replace=edit))


def test_a_calculated_formula_may_give_zero_or_nothing():
    edit = {' fullCalcOnLoad="1"': "", "<f>A2-1</f>": "<f>A2-1</f><v>0</v>"}
    edit |= {"</v><v></v>": "</v>", "</v><v/>": "</v>", '<c r="C2"': '<c r="C2" t="str"'}
    (grid,) = read_grids(workbook(list("abcd"), [1, "=A2-1", '=""', 4], replace=edit))
    assert grid.row(1) == ["1", "0", "", "4"]


def test_percent_formats_among_plain_numbers():
    rows = [["points", "fractions", "all", "sign"], [0.57, 0.47, 0.47, 47], [45, 0.45, 0.45, 45]]
    formats = {"A2": "0%", "B2": "0.0%", "C2": "0.00%", "C3": "0%", "D2": '0"%"'}
    assert read_grids(workbook(*rows, formats=formats))[0].row(1) == ["57%", "47%", "47%", "47"]
    frame = read_frame(workbook(*rows, formats=formats))
    assert frame.to_numpy().tolist() == [[57, 0.47, 0.47, 47], [45, 0.45, 0.45, 45]]


def test_opendocument_errors_formulas_percentages_and_merged_cells():
    merged = ('office:value-type="string" table:number-rows-spanned="2"', "PA")
    error = ('table:formula="of:=NA()" office:value-type="string" office:string-value=""', "#NV")
    percent = ('office:value-type="percentage" office:value="0.47"', "47 %")
    formula = ('table:formula="of:=1+1"', "")
    (grid,) = read_grids(opendocument([merged, error, percent], [("", ""), "x", formula]))
    assert [grid.row(0), grid.row(1)] == [["PA", "#NV", "47%"], ["PA", "x", "#UNCALCULATED!"]]


def test_repeated_rows_are_counted_before_they_are_laid_out():
    with pytest.raises(InputError, match="limit of 2,000,000 rows"):
        read_frame(opendocument(["a", "b"], repeats=10**9))


def test_a_shared_text_counts_once_for_each_cell(monkeypatch):
    monkeypatch.setattr(limits, "MAX_BYTES", 100_000)
    with pytest.raises(InputError, match="when unpacked"):
        read_frame(opendocument(["x" * 1000], repeats=200))


def test_regress_refuses_or_drops_only_the_rows_that_it_needs(run, tmp_path):
    file = tmp_path / "wards.csv"
    file.write_text("y,x,memo\n3.1,1,#REF!\n4.9,2,\n6.9,3,\n9.1,4,\n11,5,\n50,#N/A,\n1,200,6,z\n")
    assert "row 7: spreadsheet error: #N/A in column 'x'" in run("regress", file, "y ~ x").err
    fit = json.loads(run("regress", file, "y ~ x", "--reml", "--drop-missing", "--json").out)
    assert (fit["rows"], fit["dropped"]) == (5, 2)
    assert [each["estimate"] for each in fit["coefficients"]] == pytest.approx([1, 2])


def test_regress_does_not_predict_from_another_scale(run, tmp_path):
    (tmp_path / "old.csv").write_text("y,x\n3.1,10%\n4.9,20%\n6.9,30%\n9.1,40%\n11,50%\n13,60%")
    (tmp_path / "new.xlsx").write_bytes(workbook(["x"], [0.3], formats={"A2": "0%"}).read())
    failed = run("regress", tmp_path / "old.csv", "y ~ x", "--predict", tmp_path / "new.xlsx")
    assert "47% is 47 in old.csv but seems to be 0.47 in new.xlsx" in failed.err


def test_regress_does_not_split_a_group_by_how_it_was_typed(run, tmp_path):
    file, text = tmp_path / "wards.csv", "y,g\n1,Léon\n2,{}\n3,Léon\n5,Ann\n6,Ann\n7,Ann"
    file.write_text(text.format("Le\u0301on"), encoding="utf-8")
    fit = json.loads(run("regress", file, "y ~ g", "--reml", "--json").out)
    assert [each["estimate"] for each in fit["coefficients"]] == pytest.approx([6, -4])
    file.write_text(text.format("Léon."), encoding="utf-8")
    assert "Spell them alike" in run("regress", file, "y ~ g").err
