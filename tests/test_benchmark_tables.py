import pytest

from benchmarks.tables import TableError, read_table

COLUMNS = ["text", "intent"]
ROWS = [{"text": "hello, café", "intent": "greet"}, {"text": "bye", "intent": "leave"}]
PLAIN = 'text,intent\n"hello, café",greet\nbye,leave\n'


@pytest.mark.parametrize(
    "content",
    [
        PLAIN,
        PLAIN.rstrip(),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        "\ufeff" + PLAIN,
        PLAIN.replace(" ", "\N{NO-BREAK SPACE}"),
        'The "spring calls, text only\n\n' + PLAIN,
        "text;intent\nhello, café;greet\nbye;leave\n",
        "text\tintent\nhello, café\tgreet\nbye\tleave\n",
        "text|intent\nhello, café|greet\nbye|leave\n",
        ' Text , INTENT\n"hello, café", greet \nbye ,leave\n',
        'text,intent\n\n"hello, café",greet\n,\n  \nbye,leave,,\n\n',
        'id,intent,text,note\n1,greet,"hello, café",x\n2,leave,bye\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    path = tmp_path / "table.csv"
    path.write_bytes(content.encode())
    assert read_table(path, COLUMNS) == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no header row names the columns text, intent"),
        (b"text,label\nhi,greet\n", "no header row names the columns text, intent"),
        (b"text,intent\n\n", "no rows under the header"),
        (b"text,intent,Text\na,b,c\n", "column text twice"),
        (b"text,intent\nhi,greet\nbye\n", "line 3: 1 of the header's 2 cells"),
        (b"title\ntext,intent\nhi, you,greet\n", "line 3: more cells than the header's 2"),
        (b'text,intent\n"hi,greet\nbye,leave\n', "line 2: .* quotation marks"),
        (PLAIN.encode("cp1252"), "not UTF-8"),
        (PLAIN.encode("utf-16"), "not UTF-8"),
    ],
)
def test_an_unreadable_table_names_the_cause(tmp_path, content, message):
    path = tmp_path / "table.csv"
    path.write_bytes(content)
    with pytest.raises(TableError, match=message):
        read_table(path, COLUMNS)


def test_a_missing_file_exits_with_its_name(tmp_path):
    with pytest.raises(SystemExit, match=r"absent\.csv: No such file"):
        read_table(tmp_path / "absent.csv", COLUMNS)
