from pathlib import Path

import pytest
from command import refusal, run, values_in
from numpy.testing import assert_array_equal

TABLE = [[0.5, -1, 2], [3, 0.125, 1000]]


@pytest.mark.parametrize(
    "text",
    [
        "0.5,-1,2\n3,0.125,1000",
        "0.5, -1, 2,\r\n3, 0.125, 1000,\r\n,,,\r\n",
        "0.5;-1;2\r3;0.125;1000\r",
        "0,5;-1;2\n3;0,125;1000\n",
        "0,5\t-1\t2\n3\t0,125\t1000\n",
        "\u200b0.5\t\t\u20131\t\t2\n3\t\t0.125\t\t1000\n",
        "0,5 -1 2\n3 0,125 1000\n",
        "  .5  \u22121 \t +2.\n  3   1.25e-1  1E3  \n",
        "\ufeff# blur, 2 by 3\n\n0.5 -1 2  # top\n\n3 0.125 1000\n# end\n",
        "[Filter 2]\nGain (0 dB)\n0.5,-1,2\n3,0.125,1000\n",
        "My filter,,\ntap 1,tap 2,tap 3\n0.5,-1,2\n3,0.125,1000\n",
        '"a","b","c"\n"0,5","-1","2"\n"3","0,125","1000"\n',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_one_table_saved_many_ways(text, encoding):
    Path("in.csv").write_bytes(text.encode(encoding))
    assert_array_equal(values_in("in.csv"), TABLE)


@pytest.mark.parametrize("text", ["1,10", "1\n10\n", "gain\n1\n10", 'Title\n""\ngain\n1\n10', "1 10", "1;10"])
def test_a_row_or_a_column_is_a_vector(text):
    Path("in.txt").write_text(text)
    assert_array_equal(values_in("in.txt"), [1, 10])
    assert values_in("in.txt").shape == (2,)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,25\n0,5\n0,25\n", "line 1: '0,25' may be two numbers"),
        ("1,250;2\n3;4\n", "'1,250' may mark decimals or thousands"),
        ("1 2 3\n\n4 5\n", "line 3 has 2 numbers, and line 1 has 3"),
        ("1,2,x\n4,5,6\n", "line 1: 'x' is not a number"),
        ("x,2,3\n4,5,6\n", "line 1: 'x' is not a number"),
        ("1/9 1/9\n1 1\n", "'1/9' is not a number"),
        ("#DIV/0!\n1\n2\n", "line 1: '#DIV/0!' is not a number"),
        ("1\t\t3\n4\t5\t\n", "lines 1 and 2 leave different cells empty"),
        ("'0.25\n0.5\n", "line 1: ''0.25' is not a number"),
        ("1,,3\n", "line 1: a cell is empty"),
        (",a,b\n0,1,2\n", "index column"),
        (",0,1,2\n0,0.5,1.0,0.5\n1,1.0,2.0,1.0\n", "line 1: a cell is empty; if it stands above an index column"),
        (",0\n0,0.25\n1,0.75\n", "index column"),
        ("\ta\tb\n0\t0.5\t0.5\n", "index column"),
        ('"";"V1"\n"1";0,25\n"2";0,75\n', "index column"),
        ('0.25\n""\n0.25\n', "line 2: a cell is empty"),
        ('0.25\n0.5\n""\n', "line 3: a cell is empty"),
        ("[0.25,\n0.5,\n0.25\n", "line 1: '[0.25' is not a number"),
        ("h = np.array([-.25,\n0.5,\n0.25\n", "line 1: 'h = np.array([-.25' is not a number"),
        ("(0.25)\n0.5\n", "line 1: '(0.25)' is not a number"),
        ("gain\nn/a\n0.5\n", "line 2: 'n/a' is not a number"),
        ("\uff10.5\n0.5\n", "line 1: "),
        ("0,5\t1\n3\t2.000\n", "the point in '2.000' may mark decimals or thousands"),
        ("=1/4\n0.5\n", "line 1: '=1/4' is not a number"),
        ("1e999 1\n", "'1e999'"),
        ("a,b\n# nothing\n", "no row of numbers"),
    ],
)
def test_unclear_tables_are_refused(text, cause):
    Path("in.csv").write_text(text)
    assert cause in refusal("fft in.csv -o out.npy")


def test_a_header_is_never_skipped_unseen():
    Path("in.txt").write_text("# gains\nleft\n1\n2\n")
    assert "in.txt: the text up to line 2 is taken for a header" in run("fft in.txt -o out.npy").stderr


@pytest.mark.parametrize(
    ("text", "warning"),
    [
        ("0,1,2\n1,2,1\n2,4,2\n1,2,1\n", "line 1 is read as values, but looks like the column numbers"),
        ("0\n0.25\n0.5\n0.25\n", "line 1 is read as values"),
        ("0,0.25\n1,0.5\n2,0.25\n", "looks like an index column"),
        ("n,tap\n1, 5\n2, 7\n", "looks like an index column"),
        ("1,2,1\n,,\n1,2,1\n", "line 2 holds only empty cells"),
    ],
)
def test_what_may_not_be_meant_as_values_gets_a_warning(text, warning):
    Path("in.csv").write_text(text)
    assert warning in run("fft in.csv -o out.npy").stderr


@pytest.mark.parametrize("text", ["0\n0.5\n1\n0.5\n0\n", "0,1,2\n", "1 2 1\n2 4 2\n1 2 1\n", ",,\n0,1,0\n1,-4,1\n,,\n"])
def test_usual_filters_get_no_warning(text):
    Path("in.csv").write_text(text)
    assert "warning" not in run("fft in.csv -o out.npy").stderr
