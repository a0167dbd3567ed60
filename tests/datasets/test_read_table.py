"""Files as people save them give the clean file's table, or a message that names the cause."""

import csv
import datetime as dt
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import statlib as sl
from statlib.datasets import read_cells
from statlib.datasets._reader import cells
from statlib.text import speaking

CLEAN = "日期,PM2.5,等级\n2024-01-30,35.5,优\n2024-01-31,,良\n2024-02-01,1204.25,轻度污染\n"
TABLE = {
    "日期": [dt.datetime(2024, 1, 30), dt.datetime(2024, 1, 31), dt.datetime(2024, 2, 1)],
    "PM2.5": [35.5, None, 1204.25],
    "等级": ["优", "良", "轻度污染"],
}
ROWS = [list(TABLE), *map(list, zip(*TABLE.values(), strict=True))]
R_TABLE = {"column_1": [1, 2], "x": [2.5, 3], "g": ["a b", "c"]}
seeded = settings(derandomize=True, deadline=None, max_examples=40)


def plain(table):
    return table.astype(object).where(table.notna(), None).to_dict("list")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("tables")


@pytest.fixture(scope="module")
def read(folder):
    def read(content, saved_as="utf-8", name="data.csv", **options):
        path = folder / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode(saved_as))
        return plain(sl.read_table(path, **options))

    return read


def workbook(path, merge=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    if merge:
        sheet.merge_cells(merge)
    book.save(path)
    return path


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
)
def test_encodings(read, encoding):
    assert read(CLEAN, encoding) == TABLE


@pytest.mark.parametrize("padding", [0, 3000])
@pytest.mark.parametrize(
    ("name", "encoding"),
    [(name, "gbk") for name in ("王芳", "李伟", "刘喆", "阿依古丽·买买提", "优")]
    + [(name, "cp1252") for name in ("Müller", "José García", "Renée", "O’Brien", "temp °C")]
    + [(name, "utf-8") for name in ("é", "😀", "Иван", "±±±§§")],
)
def test_one_name_decides_the_encoding(read, name, encoding, padding):
    text = "id,name\n" + "a,Smith\n" * padding + f"b,{name}\n" + "a,Smith\n" * padding
    assert read(text, encoding)["name"][padding] == name


@pytest.mark.parametrize(
    "text",
    [
        *(CLEAN.replace(",", delimiter) for delimiter in (";", "\t", "|", "，", ", ", " ,")),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN + ",,\n  \n",
        CLEAN.replace("等级\n", "等级\n,-,-\n"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "深圳空气质量\n" + CLEAN,
        "深圳空气质量,,\n,,\n" + CLEAN,
        "Air quality, Shenzhen\nExported:,2024-03-01,by Li\n# a, b, c\n\n" + CLEAN,
        "城市：深圳,站点：南海,单位：微克\n" + CLEAN,
        "Air quality, Shenzhen\n" + CLEAN,
        "Air quality,Shenzhen,\n,,\n" + CLEAN,
        "日期,监测结果,\n" + CLEAN,
        CLEAN.replace(",", ";").replace("35.5", "35,5").replace("1204.25", "1.204,25"),
        CLEAN.replace("1204.25", '"1,204.25"'),
        CLEAN.replace("1204.25", "1\xa0204.25"),
        CLEAN.replace("1204.25", "1.20425E+03"),
        CLEAN.replace("35.5", "３５．５"),
        *(CLEAN.replace(",,", f",{gap},") for gap in ("NA", "nan", "—", "--", "缺测", "#DIV/0!")),
    ],
)
def test_other_ways_to_save_the_same_table(read, text):
    assert read(text) == TABLE


@pytest.mark.parametrize(
    "spelling",
    ["{y}/{m}/{d}", "{y}.{m}.{d}", "{y}年{m}月{d}日", "{y}{m:02}{d:02}", "{d}/{m}/{y}"]
    + ["{m}/{d}/{y}", "{d}.{m}.{y}", "{d} {b} {y}", "{d}-{b}-24", '"{b} {d}, {y}"', "{serial}"]
    + ["{y}-{m:02}-{d:02}T00:00:00", "{y}/{m}/{d} 0:00", "{m}/{d}/{y} 12:00 AM"],
)
def test_date_spellings(read, spelling):
    text = CLEAN
    for day, serial, b in zip(
        TABLE["日期"], (45321, 45322, 45323), ("Jan", "Jan", "Feb"), strict=True
    ):
        written = spelling.format(y=day.year, m=day.month, d=day.day, b=b, serial=serial)
        text = text.replace(f"{day:%Y-%m-%d}", written)
    assert read(text) == TABLE


@pytest.mark.parametrize(
    ("text", "options", "expected"),
    [
        ("id,x\n007,1\n120,2", {}, {"id": ["007", "120"], "x": [1, 2]}),
        ("id\n440301200001011234\n", {}, {"id": ["440301200001011234"]}),
        ("name\nNa\nNan\nNone\n无\nNA", {}, {"name": ["Na", "Nan", "None", "无", None]}),
        ("x\n12.3%\n0\n-5%", {}, {"x": [0.123, 0, -0.05]}),
        ("x\n¥12\n−3", {}, {"x": [12, -3]}),
        ("x\n10³\n10²", {}, {"x": ["10³", "10²"]}),
        ("x\n1\n-999\n缺考\n-999.0", {"missing": [-999, "缺考"]}, {"x": [1, None, None, None]}),
        ('x\n"1,234"\n5', {"decimal": "."}, {"x": [1234, 5]}),
        ('x\n"1,234"\n5', {"decimal": ","}, {"x": [1.234, 5]}),
        ("x;y\n1,234;2,5", {}, {"x": [1.234], "y": [2.5]}),
        ("x\n1,5\n2,5", {"delimiter": ";"}, {"x": [1.5, 2.5]}),
        ("d\n01/02/2024", {"dayfirst": True}, {"d": [dt.datetime(2024, 2, 1)]}),
        ("d\n01/02/2024", {"dayfirst": False}, {"d": [dt.datetime(2024, 1, 2)]}),
        ("月份\n2024.1\n2024.10", {}, {"月份": [dt.datetime(2024, m, 1) for m in (1, 10)]}),
        ("city,2024-01-01\nA,1", {}, {"city": ["A"], "2024-01-01": [1]}),
        ("month\n1\n12", {}, {"month": [1, 12]}),
        ("1,2\n3,4", {"header": 0}, {"column_1": [1, 3], "column_2": [2, 4]}),
        (",x\n0,1.5\n1,2.5", {}, {"column_1": [0, 1], "x": [1.5, 2.5]}),
        ("city,2019,2020\nA,1,2", {}, {"city": ["A"], "2019": [1], "2020": [2]}),
        ("Heights\ncm\n170\n180", {"header": 2}, {"cm": [170, 180]}),
        ("Class 3\n\nstudent\nab\ncd", {"header": 3}, {"student": ["ab", "cd"]}),
        ("student\n\nab\n\ncd\n\n", {}, {"student": ["ab", "cd"]}),
        ("a,b\nx,y\n\nz,w", {}, {"a": ["x", "z"], "b": ["y", "w"]}),
        (
            "a,b,\nx,y,note\nz,w,",
            {},
            {"a": ["x", "z"], "b": ["y", "w"], "column_3": ["note", None]},
        ),
        ("a,b,c\n1\n2,x", {}, {"a": [1, 2], "b": [None, "x"], "c": [None, None]}),
        ('a,b\n1,"x;\n""y"""', {}, {"a": [1], "b": ['x;\n"y"']}),
        ("x   y\n1  2.5\n10 3", {"name": "data.txt"}, {"x": [1, 10], "y": [2.5, 3]}),
        ("name\nLi Wei\nWu Na", {"name": "data.txt"}, {"name": ["Li Wei", "Wu Na"]}),
        ("x\ty\n1\t2", {"name": "data.xls"}, {"x": [1], "y": [2]}),
        ("g,x\na,1\nTotal,1", {"footer": 0}, {"g": ["a", "Total"], "x": [1, 1]}),
        ("g,x\nmean,1\nmean,2", {}, {"g": ["mean", "mean"], "x": [1, 2]}),
        ("x,y\n1,2\nend", {"footer": 1}, {"x": [1], "y": [2]}),
        ("name,id\nLi,11\nWu,12\nSum,13", {}, {"name": ["Li", "Wu", "Sum"], "id": [11, 12, 13]}),
        ("Name:,Group:\nA,x\nB,y", {}, {"Name:": ["A", "B"], "Group:": ["x", "y"]}),
        ("# of hours,y\n05,1\n10.5,2", {}, {"# of hours": [5, 10.5], "y": [1, 2]}),
        ("t\n2024-01-31 24:00", {}, {"t": [dt.datetime(2024, 2, 1)]}),
        ("x\nNA\n1\n2\n3", {}, {"x": [None, 1, 2, 3]}),
        ("x\n\nNA\n1\n2", {}, {"x": [None, 1, 2]}),
        ("student\nann\n1001\n1002", {"as_text": True}, {"student": ["ann", "1001", "1002"]}),
        ("salary per month\n25000\n32000", {}, {"salary per month": [25000, 32000]}),
        ("month\n25000\n32000", {}, {"month": [25000, 32000]}),
        ("sales_to_date\n2010.5\n2011.2", {}, {"sales_to_date": [2010.5, 2011.2]}),
        ("date\n2010.5\n2011.0", {}, {"date": [2010.5, 2011]}),
        ("监测日期\n20240131", {}, {"监测日期": [dt.datetime(2024, 1, 31)]}),
        ("v\n1.2.10\n1.3.11\n13.4.12", {}, {"v": ["1.2.10", "1.3.11", "13.4.12"]}),
        ("room\n1001-1\n1001-2", {}, {"room": ["1001-1", "1001-2"]}),
        ("x\n1E5\n2E3", {"as_text": "x"}, {"x": ["1E5", "2E3"]}),
        ("x\n1E5\n2E3", {"decimal": "."}, {"x": [100000, 2000]}),
        ("x\n1E5\n2.5", {}, {"x": [100000, 2.5]}),
        ("id\n" + "12\n" * 3000 + "007", {}, {"id": ["12"] * 3000 + ["007"]}),
        ("x,y\n" + "1,2\n" * 300 + "3,4,,", {}, {"x": [1] * 300 + [3], "y": [2] * 300 + [4]}),
        ('"x" "g"\n"1" 2.5 "a b"\n"2" 3 "c"', {}, R_TABLE),
        ("x\tg\n1\t2.5\ta b\n2\t3\tc", {}, R_TABLE),
        ("x,y\n", {}, {"x": [], "y": []}),
        ("id,x\n 12 ,NA\n1e3,", {"as_text": True}, {"id": ["12", "1e3"], "x": ["NA", ""]}),
        ("id,x\n1,1\n2,2\nL3,3", {"as_text": "id"}, {"id": ["1", "2", "L3"], "x": [1, 2, 3]}),
        ("姓名\n陳大文".encode("big5"), {"encoding": "big5"}, {"姓名": ["陳大文"]}),
    ],
)
def test_right_value(read, text, options, expected):
    assert read(text, **options) == expected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ("d\n01/02/2024\n02/02/2024", r"row 2.*2024-02-01 or 2024-01-02.*dayfirst"),
        ("d\n24/01/30\n24/01/31", "could be"),
        ("d\n2024-01-01\n2024-02-30\n2024-03-01", "row 3.*not a date"),
        ("d\n13/01/2024\n01/13/2024", "not a date"),
        ('x\n"1,234"\n5', "row 2.*thousands"),
        ("x;y\n1.234;5", "thousands"),
        ("x;y\n1.5;2,5", "decimal point.*decimal comma"),
        ("x\n5%\n7", "row 3.*% sign"),
        ("title\n\nx,y\n1,2\n3,<0.5\n4,5", r"'<0.5' \(row 5, column 'y'\).*missing="),
        ("x,y\nkg,cm\n1,2\n3,4", "row 2.*units"),
        ("some,prose\nmore,prose\nx,y\n1,2\n3,4\n5,6", "row 2.*header="),
        ("1,2\n3,4", "header=0"),
        ("id,,score\nann,x,absent\nbob,y,3\ncat,z,4", "header=1 or header=2"),
        ("时间,监测结果,\n" + CLEAN, "header=1 or header=2"),
        ("Q: name,Q: city\nann,York\nbob,Leeds", "header=1 or header=2"),
        ("student\n\nann\nbob", "header=1 or header=3"),
        ("Heights\ncm\n170\n180", "header=2"),
        ("x\n1E5\n2E3", "code or a power.*as_text="),
        ("x\n$12\n€15\n¥20", "row 2.*row 4.*currency.*as_text="),
        ("x,y\n1,2\n3,\0\n" * 9, "Line 3 holds a NUL"),
        (CLEAN.encode("gbk") + b"\0", "Line 5 holds a NUL"),
        ("g,x\na,1\nb,2\nTotal,9", "Row 4.*summary.*footer=0"),
        ("name,x\nAnn,3\nBob,5\nMax,5", "Row 4.*summary.*footer=0"),
        ("x,y\n1,2\n3,4\n5,6\nend", "row 5.*footer="),
        ('x,y\n1,"Big" Joe\n2,b', "Row 2.*quotation"),
        ("name\nИван Петров\n".encode("cp1251"), "encoding="),
        ("Ann,2024-01-01\nBob,2024-01-02", "looks like data"),
        ("g,x\na,3\nb,5\nc,4\nMean,9.9\nSD,7.7", "Row 5.*summary"),
        ("Adelie,39.1\nGentoo,45.0", "looks like data"),
        ("x\n1,5\n2,5", "delimiter=';'"),
        ("x,y\n1,2\n3,4,5\n6,7", "Row 3 has 3 cells"),
        ("name,city\nLi,Wei,Xi'an\nWu,Wuhan", "Row 2 has 3 cells"),
        ('x,y\n1,a\n2,"b\n3,c', "Row 3.*quotation"),
        ("<html><table><tr><td>1", "web page"),
        (b"PK\x03\x04 cut short", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut short", "damaged"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01", "neither"),
        ("學號,姓名\n001,張三\n002,陳大文\n".encode("big5"), "encoding="),
    ],
)
def test_message_names_the_cause(read, text, cause):
    with pytest.raises(ValueError, match=f"^data.csv: .*{cause}"):
        read(text)
    with speaking("zh"), pytest.raises(ValueError, match="^data.csv：.*。$"):
        read(text)


@pytest.mark.parametrize(
    "footer", ["合计,1239.75,", "Total,1239.75,", "Mean,619.9,", "数据来源：监测站", "```"]
)
def test_totals_and_notes_are_left_out_and_reported(read, footer):
    with pytest.warns(UserWarning, match="row 5"):
        assert read(CLEAN + footer) == TABLE


def test_repeated_names_lose_no_column(read):
    with pytest.warns(UserWarning, match="share"):
        assert read("x,x,x_2\n1,2,3") == {"x": [1], "x_2": [2], "x_2_2": [3]}


def test_how_the_file_was_saved(tmp_path):
    path = tmp_path / "名单.CSV"
    path.write_bytes("名单\n\n学号;姓名\n01;张三\n\n02;李四\n".encode("gbk"))
    attrs, where = sl.read_table(path, as_text=True).attrs, {"header": 3, "rows": (4, 6)}
    assert attrs == {"encoding": "gb18030", "delimiter": ";", "sheet": None} | where
    assert read_cells(path).rows[:4] == [["名单"], [], ["学号", "姓名"], ["01", "张三"]]


def test_workbook_with_a_title_and_a_margin(tmp_path):
    rows = [["空气质量"], [], *([None, *row] for row in ROWS)]
    assert plain(sl.read_table(workbook(tmp_path / "a.xlsx", empty=[], air=rows))) == TABLE


def test_workbook_ids_merged_labels_and_typed_commas(tmp_path):
    rows = [["class", "id", "x"], ["A", 2024001, 1.234], [None, "007", "2,5"], ["B", 3, "12.345"]]
    path = workbook(tmp_path / "a.xlsx", merge="A2:A3", only=rows)
    expected = {"class": ["A", "A", "B"], "id": ["2024001", "007", "3"], "x": [1.234, 2.5, 12345]}
    assert plain(sl.read_table(path)) == expected


def test_choosing_a_sheet(tmp_path):
    path = workbook(tmp_path / "a.xlsx", cover=[["Read me"]], one=[["x", "y"], [1, 2]], two=ROWS)
    assert plain(sl.read_table(path, sheet="two")) == TABLE
    with pytest.warns(UserWarning, match="two"):
        assert plain(sl.read_table(path)) == {"x": [1], "y": [2]}
    with pytest.raises(ValueError, match="'one', 'two'"):
        sl.read_table(path, sheet="three")


def test_open_document_sheet(tmp_path):
    cell = '<table:table-cell office:value-type="{}" office:{}value="{}"/>'
    rows = [cell.format("string", "string-", "身高"), cell.format("float", "", 1.75)]
    body = "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
    with zipfile.ZipFile(tmp_path / "a.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="s">{body}</table:table>')
    assert plain(sl.read_table(tmp_path / "a.ods")) == {"身高": [1.75]}


def test_a_zip_is_not_a_workbook(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv", CLEAN)
    with pytest.raises(ValueError, match="not a workbook"):
        sl.read_table(tmp_path / "a.zip")


def test_missing_file(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        sl.read_table(tmp_path / "absent.csv")


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_SHEET_CELLS", "MAX_UNPACKED_BYTES"])
def test_limits_of_a_workbook(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(cells, limit, 10)
    with pytest.raises(ValueError, match="more than 10 "):
        sl.read_table(workbook(tmp_path / "a.xlsx", air=ROWS))


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_CELLS", "MAX_COLUMNS"])
def test_limits_of_text(read, monkeypatch, limit):
    monkeypatch.setattr(cells, limit, 2)
    with pytest.raises(ValueError, match="more than 2 "):
        read(CLEAN)


def test_zeros_shown_by_a_number_format_are_kept(tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path / "a.xlsx", s=[["id", "x"], [7, 7], [120, 8]]))
    for cell in book["s"]["A"]:
        cell.number_format = "000"
    book.save(tmp_path / "a.xlsx")
    assert plain(sl.read_table(tmp_path / "a.xlsx")) == {"id": ["007", "120"], "x": [7, 8]}


@pytest.mark.parametrize("encoding", ["gbk", "cp1252"])
def test_a_word_or_two_is_read_or_asked_about_and_never_garbled(read, encoding):
    chinese = ["陈静", "周玥", "男", "是", "温度℃", "浓度μg", "学号"]
    western = ["temp °C,PM µg", "µg/m³", "Größe", "São Paulo", "£", "año", "naïve"]
    for words in chinese if encoding == "gbk" else western:
        try:
            assert ",".join(read(f"{words},x\n", encoding)) == f"{words},x"
        except ValueError as error:
            assert f"'{encoding}'" in str(error)


@pytest.mark.parametrize(("confidence", "named"), [(0.73, "ISO-8859-1"), (0.99, "GB2312")])
def test_the_old_chardet_of_colab_is_believed_only_when_sure(read, monkeypatch, confidence, named):
    monkeypatch.setattr("chardet.detect", lambda _: {"encoding": named, "confidence": confidence})
    if named == "GB2312":
        assert read(CLEAN, "gbk") == TABLE
    else:
        assert read(CLEAN) == TABLE
        with pytest.raises(ValueError, match="encoding='gbk'"):
            read(CLEAN, "gbk")


@pytest.mark.parametrize(
    "text",
    [
        "a,1\nb,2\nc,4\nMean,2.33\nSD,1.53",
        "a,1\nb,2\nc,4\nMax,4\nMin,1\nMedian,2\nn,3",
        "a,1\nb,2\nc,4\n最大值,4\n最小值,1",
        "合计,7\na,1\nb,2\nc,4",
        "全国,7\na,1\nb,2\nc,4",
        "a,1\nb,2\n小计,3\nc,4\n小计,4\n合　计,7",
        "North total,3\na,1\nb,2\nSouth total,4\nc,4",
        "a,1\nb,2\nc,4\nTotal,\nSource: simulated",
    ],
)
def test_summary_rows_are_left_out_wherever_they_stand(read, text):
    with pytest.warns(UserWarning, match="footer=0"):
        assert read("id,x\n" + text) == {"id": ["a", "b", "c"], "x": [1, 2, 4]}
    assert len(read("id,x\n" + text, footer=0)["id"]) == text.count("\n") + 1


def test_means_of_groups_are_left_out(read):
    with pytest.warns(UserWarning, match="row 4 .*, 7 "):
        assert read("g,x\na,1\nb,2\nMean,1.5\nc,4\nd,6\nMean,5")["x"] == [1, 2, 4, 6]


@pytest.mark.parametrize("labels", [["Gesamt"], [""], ["Mittelwert", "Streuung"]])
def test_numbers_show_a_summary_under_any_label(read, labels):
    table = pd.DataFrame(np.random.default_rng(1).normal(50, 9, (6, 2)).round(2), list("abcdef"))
    below = table.agg(["sum"] if len(labels) == 1 else ["mean", "std"]).round(2).set_axis(labels)
    text = pd.concat([table, below]).to_csv(header=["x", "y"])
    with pytest.warns(UserWarning, match="row 8"):
        assert read(text)["x"] == table[0].tolist()


@pytest.mark.filterwarnings("error")
def test_honest_rows_that_look_like_summaries_stay(read):
    texts = ["a,1\nb,2\nc,3", "a,1\nb,2\nc,4\nd,7", "Ann,3\nMax,5\nBob,5", "Al,3\nBo,5\nMax,4"]
    texts += ["RI,1\nSC,3\nSD,1\nTN,2", "good,2\naverage,3\npoor,4\naverage,9\ngood,1"]
    rng = np.random.default_rng(2)
    for size in rng.integers(3, 8, 100):
        marks = zip("abcdefg", rng.integers(0, 10, size), strict=False)
        texts.append("\n".join(f"{name},{mark}" for name, mark in marks))
    for text in texts:
        assert len(read("id,x\n" + text)["x"]) == text.count("\n") + 1


@pytest.mark.parametrize("seed", range(40))
def test_a_table_comes_back_from_any_mix_of_forms(read, seed):
    rng = np.random.default_rng(seed)
    n = int(rng.integers(3, 30))

    def pick(*options):
        return options[rng.integers(len(options))]

    table = pd.DataFrame(
        {
            "学号": [f"{k:04}" for k in range(n)],
            "day": pd.date_range("2024-01-30", periods=n, freq="31h"),
            "x": np.where(np.arange(n) == 1, np.nan, rng.normal(0, 900, n).round(2)),
            "count": rng.integers(-5, 500, n),
            "备注": rng.choice(["轻度污染", 'say "hi"', "a,b;c", "two\nlines", "无"], n),
        }
    )
    text = table.to_csv(
        index=False,
        sep=pick(",", ";", "\t", "|"),
        decimal=pick(".", ","),
        na_rep=pick("", "NA", "—"),
        quoting=pick(csv.QUOTE_MINIMAL, csv.QUOTE_ALL),
        lineterminator=pick("\n", "\r\n", "\n\n"),
        date_format=pick(
            "%Y-%m-%dT%H:%M", "%d/%m/%Y %H:%M", "%Y年%m月%d日 %H:%M", "%m/%d/%Y %I:%M %p"
        ),
    )
    title = pick("", "模拟数据\n", "Simulated\n\n")
    assert read(title + text, pick("utf-8", "utf-8-sig", "gbk", "utf-16")) == plain(table)


@pytest.mark.slow
@pytest.mark.parametrize("name", sorted(set(sl.datasets.names()) - {"air"}))
def test_agrees_with_pandas_on_the_shipped_tables(name):
    path = sl.datasets.shipped.HERE / "tables" / f"{name}.csv"
    dates = ["month"] if name.startswith("shenzhen") else None
    expected = pd.read_csv(path, parse_dates=dates)
    assert plain(sl.read_table(path)) == plain(expected)


@seeded
@given(
    st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=6),
    st.sampled_from([(",", "."), (";", ","), ("\t", ","), ("\t", ".")]),
    st.sampled_from(["utf-8", "gbk", "utf-16"]),
)
def test_numbers_survive_any_locale(read, numbers, marks, encoding):
    table = pd.DataFrame({"身高": [*numbers, 0.5], "组别": "甲"})
    text = table.to_csv(sep=marks[0], decimal=marks[1], index=False)
    np.testing.assert_array_equal(read(text, encoding)["身高"], table["身高"])


@seeded
@given(st.lists(st.from_regex(r"-?[0-9]{1,17}(\.[0-9]{1,20})?|NA|-", fullmatch=True), min_size=1))
def test_numbers_are_the_same_when_converted_from_their_text(read, numbers):
    text = "g,x\n" + "".join(f"a,{number}\n" for number in numbers)
    assert read(text) == read(text, missing=["absent"])


@seeded
@given(
    st.lists(st.text('ab01张,;"\n ', max_size=6).map(str.strip), min_size=1, max_size=5),
    st.sampled_from(",;\t"),
)
def test_text_survives_quoting(folder, notes, delimiter):
    path = folder / "notes.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        rows = [(f"{i:03}", note) for i, note in enumerate(notes)]
        csv.writer(file, delimiter=delimiter).writerows([("id", "note"), *rows])
    assert sl.read_table(path, as_text=True)["note"].tolist() == notes


@pytest.mark.filterwarnings("ignore")
@settings(seeded, max_examples=150)
@given(st.binary(max_size=40) | st.text('01239,;.:-/"\n\n e%年x', max_size=40))
def test_anything_is_read_or_refused_by_name(read, content):
    try:
        assert isinstance(read(content), dict)
    except ValueError as error:
        assert str(error).startswith("data.csv: ") and str(error).endswith(".")


@pytest.mark.parametrize("last", ["Total,7,0", "Note: none yet,,0"])
def test_a_column_of_dashes_is_the_same_once_a_row_is_left_out(read, last):
    clean = "a,b,c\nx,1,-\ny,2,\nz,4,-\n"
    with pytest.warns(UserWarning, match="Left out"):
        assert read(clean + last)["c"] == read(clean)["c"] == ["-", None, "-"]


def test_a_short_row_set_apart_under_the_table_is_asked_about(read):
    clean = "city,t,rain\nA,12.5,30\nB,17.1,82\nC,22.4,141\n"
    with pytest.raises(ValueError, match="Row 6 .'Records'.*footer="):
        read(clean + "\nRecords,3,\n")
    assert read(clean + "\nRecords,3,\n", footer=1) == read(clean)
    assert read(clean + "\nD,3,9\n")["city"] == list("ABCD")


def test_a_formula_with_no_saved_value_is_not_a_missing_number(tmp_path):
    rows = [
        ["x", "y", "z"],
        [1, 2, "=A2+B2"],
        [2, "=2*A3", "=A3+B3"],
        [3, 6, "=A4+B4"],
        [4, 8, "=1"],
    ]
    path = workbook(tmp_path / "a.xlsx", s=rows)
    with pytest.raises(ValueError, match=r"'=2\*A3' \(row 3"):
        sl.read_table(path)
    assert plain(sl.read_table(path, as_text=["y"]))["z"] == ["=A2+B2", "=A3+B3", "=A4+B4", "=1"]
