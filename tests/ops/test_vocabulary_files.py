"""Files as people save them give the clean file's result, or the line and the cause."""

import os
import pickle

import numpy as np
import pytest

import opwright as ow
from helpers import assert_same, attrs_and_state

COUNTS = [5, 1200, 3.5]
SAME_AS_CLEAN = {
    "clean": "a,5\nb,1200\nc,3.5\n",
    "no last line end": "a,5\nb,1200\nc,3.5",
    "crlf": "a,5\r\nb,1200\r\nc,3.5\r\n",
    "cr": "a,5\rb,1200\rc,3.5\r",
    "blank lines": "\na,5\n\n  \t\nb,1200\n,,\nc,3.5\n\n",
    "bom before a word": "\ufeffa,5\nb,1200\nc,3.5\n",
    "bom before a count": "\ufeff5\n1200\n3.5\n",
    "commas in words": '",",5\nb,1,1200\n,,3.5\n',
    "spaces in words": "new york,5\nroute 66,1200\na;b\tc,3.5\n",
    "padding": "a, 5 \nb,\t1200\nc , 3.5\n",
    "quoted": '"a","5"\n"b""","1200"\n"c","3.5"\n',
    "c literals": "a,+5.\nb,0x4B0\nc,.35e1\n",
    "chinese": "词,数量\n的,5\n了,1200\n，,3.5\n",
    "title and header": "Counts of 2024\n\nword,count\na,5\nb,1200\nc,3.5\n",
    "tabs": "word\tcount\na,x\t5\nb y\t1200\nc\t3.5\n",
    "semicolons": "sep=;\na;5\nb;1200\n,;3.5\n",
    "word2vec and glove": "</s> 5\n, 1200\n1,000 3.5\n",
    "three decimals": "a\t5.000\nb\t1200.000\nc\t3.500\n",
    "aligned columns": "a       5\nbb   1200\nc     3.5\n",
    "trailing separators": 'word,count,,\na,5,,\nb,1200,,\nc,3.5,"",""\n',
    "a rank after the count": "word,count,rank\na,5,2\nb,1200,1\nc,3.5,3\n",
    "a tag after the count": 'Word\tFreq\ttag\na\t5\tn\n"b\tb"\t1200\t\nc\t3.5\tv\n',
    "a rank of counts": "word,total_count,freq_rank\na,5,2\nb,1200,1\nc,3.5,3\n",
    "camel case": "word,wordCount,rankNo\na,5,2\nb,1200,1\nc,3.5,7\n",
    "numpy's savetxt": "# word count len\na 5 1\nb 1200 1\nc 3.5 1\n",
    "an unnamed count after an id": "word,id,hits\na,9,5\nb,4,1200\nc,7,3.5\n",
    "the count first": "count,word\n5,a\n1200,b,b\n3.5,7\n",
    "a count among words": "id;token_count;country\n0;5;1\n1;1200;1\n2;3.5;9\n",
    "commas in words under a header": 'word,count\n",",5\nb,c,1200\n"1,2",3.5\n',
    "r's write.table": '"count" "rank"\n"a" 5 2\n"b" 1200 1\n"c" 3.5 3\n',
    "an id before the count": "0\ta\t5\n1\tb\t1200\n2\tc\t3.5\n",
    "tensorflow's, with a lone count": "5\nb,7,1200\nc,3.5\n",
    "pandas series": ",0\na,5\nb,1200\nc,3.5\n",
    "pandas frame": ",word,count\n0,a,5.0\n1,b,1200.0\n2,c,3.5\n",
    "pandas unnamed frame": ",0,1\n0,a,5.0\n1,b,1200.0\n2,c,3.5\n",
}
REFUSED = {
    "a;5\nb;1200\nc;3,5\n": "line 3: '3,5' is ambiguous",
    "a;5,0\nb;1200,0\nc;3,5\n": "line 1: '5,0' is ambiguous",
    "a;5\nb;1.200\nc;3\n": "line 2: '1.200' is ambiguous",
    "a\t5\nb\t1.200\nc\t3\n": "line 2: '1.200' is ambiguous",
    "a 5\nb 1,200\nc 3\n": "line 2: '1,200' is ambiguous",
    'a,5\nb,"1,200"\nc,3\n': "line 2: '1,200' is ambiguous",
    "a,5\nb,1 200\nc,3\n": "line 2: '1 200' is ambiguous",
    "a,5\nb,many\nc,3\n": "line 2: 'many' is not a number",
    "a,1_000\nb,2\nc,3\n": "line 1: '1_000' is not a number",
    "a,5\nb,2f\nc,3\n": "line 2: '2f' is not a number",
    "a,5\nb,\nc,3\n": "line 2",
    "a,5\n77,\nc,3\n": "line 2: '77,' has a word but no count",
    "a,5\nb,nan\nc,3\n": "line 2: 'nan' is not a valid count",
    "a,5\nb,inf\nc,3\n": "line 2: 'inf' is not a valid count",
    "a,5\n\nb,1e50\nc,3\n": "line 3: '1e50' is not a valid count",
    "a,5\nb,-3\nc,3\n": "line 2: '-3' is not a valid count",
    "a,\nb,2\nc,3\n": "there are 2 ids.*line 1, 'a', has no number",
    "3 100\na 5\nb 2\nc 3\n": "there are 4 ids.*line 1, '3 100', was read as a word",
    "word,count\nthe,1,200\nof,800\nand,3\n": "line 2: '1,200' is ambiguous",
    "word,count\nthe,2\nof,800\nand,3,5\n": "line 4: '3,5' is ambiguous",
    "word,count,rank\nthe,1,200,1\nof,800,2\nand,3,3\n": "line 2: '1,200' is ambiguous",
    "count,word\n1,200,the\n800,of\n3,and\n": "line 2: '1,200' is ambiguous",
    "word,count\nthe,1,200\nof,2,800\nand,3,000\n": "line 2: '1,200' is ambiguous",
    "the 1 200\nof 800\nand 3\n": "line 1: '1 200' is ambiguous",
    "the 1 200\nof 2 800\nand 3 000\n": "line 1: '1 200' is ambiguous",
    "the 9\nof 1\u00a0200\nand 3\n": "line 2: '1 200' is ambiguous",
    "word,hits,rank\nthe,60,2\nof,70,1\nand,10,3\n": "line 2: .* ends in a rank",
    "the\t60\t1\nof\t30\t2\nand\t10\t3\n": "line 1: .* ends in a rank",
    "word,count\na,n/a\nb,2\nc,3\n": "line 2: 'n/a' is not a number",
    "a\t5\nb\t2\nTotal\t7\n": "line 3: .* is the total",
    "word,word_count,doc_count\na,5,2\nb,7,1\nc,3,3\n": "line 1: .* names several counts",
    "word,hits,score\na,5,2\nb,7,9\nc,3,3\n": "line 2: .* has several numbers",
    "word,id\na,7\nb,3\nc,5\n": "line 2: .* ends in a rank or an id",
    "the\t60\t1\nof\t20\t2\nand\t20\t2\n": "line 1: .* ends in a rank",
    "word,count\na,1.200\nb,800\nc,10\n": "line 2: '1.200' is ambiguous",
    "word\tcount\trank\na\t6\t1\nb\t5\t2\nc\t4\t3\t7\n": "line 4: .* more columns",
    "90\n0\tash\t10\n1\tbirch\t20\n": "line 1: '90' has no word",
    "word 3 n\n" * 20: "none of its first lines ends in a number; line 1 is 'word 3 n'",
    "[PAD]\n" + "the\n" * 30 + "1\n": "none of its first lines ends in a number; line 1",
    "": "holds no counts",
}


def sample(path, seed=1):
    return ow.ops.fixed_unigram_candidate_sampler([[0], [1], [2]], 1, 50, False, 3, path, seed=seed)


def from_list(counts):
    return ow.ops.FixedUnigramCandidateSampler(1, 50, False, 3, unigrams=counts, seed=1)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "my 词表.csv"


@pytest.mark.parametrize("form", SAME_AS_CLEAN)
def test_accepted(path, form):
    path.write_bytes(SAME_AS_CLEAN[form].encode())
    assert_same(sample(path), from_list(COUNTS)([[0], [1], [2]]))


@pytest.mark.parametrize("text", REFUSED)
def test_refused(path, text):
    path.write_text(text)
    with pytest.raises(ow.InvalidArgumentError, match=f"词表.csv.*{REFUSED[text]}|{REFUSED[text]}"):
        sample(path)


@pytest.mark.parametrize(
    ("separator", "line", "message"),
    [
        (",", "x,1,200", "'1,200' is ambiguous"),
        (" ", "x 1 200", "'1 200' is ambiguous"),
        ("\t", "x\t1.200", "'1.200' is ambiguous"),
        ("\t", "12", "'12' has no word"),
        (";", "x;-1", "'-1' is not a valid count"),
    ],
)
def test_a_fault_far_down_a_long_file(path, separator, line, message):
    lines = [f"word{separator}count", *(f"w{n}{separator}{n}" for n in range(3000))]
    path.write_text("\n".join(lines))
    sampler = ow.ops.FixedUnigramCandidateSampler(1, 1, False, 3000, path)
    assert attrs_and_state(sampler)[0]["unigrams"].tolist() == list(range(3000))
    path.write_text("\n".join([*lines[:2500], "", line, *lines[2501:]]))
    with pytest.raises(ow.InvalidArgumentError, match=f"line 2502: {message}"):
        ow.ops.FixedUnigramCandidateSampler(1, 1, False, 3000, path)


def test_files_that_are_not_text(path):
    with pytest.raises(ow.NotFoundError, match=r"词表\.csv' does not exist"):
        sample(path)
    with pytest.raises(ow.InvalidArgumentError, match="is a directory"):
        sample(path.parent)
    for encoding in ("utf-16", "utf-16-le", "utf-16-be"):
        path.write_text(SAME_AS_CLEAN["clean"], encoding)
        with pytest.raises(ow.InvalidArgumentError, match="UTF-16"):
            sample(path)
    path.unlink()
    os.mkfifo(path)
    with pytest.raises(ow.InvalidArgumentError, match="not a regular file"):
        sample(path)


def test_the_next_function_call_sees_a_change_and_keeps_its_stream(path):
    lists = [from_list(counts) for counts in ([1, 2, 3], [3, 2, 1])]
    for call in range(40):
        path.write_text("a,3\nb,2\nc,1\n" if call % 2 else "a,1\nb,2\nc,3\n")
        expected = [sampler([[0], [1], [2]]) for sampler in lists]
        assert_same(sample(path), expected[call % 2])


def test_an_op_object_and_its_pickle_outlive_the_file(path):
    path.write_text(SAME_AS_CLEAN["clean"])
    sampler, expected = (
        ow.ops.FixedUnigramCandidateSampler(1, 50, False, 3, path, seed=1),
        from_list(COUNTS),
    )
    path.unlink()
    for _ in range(3):
        assert_same(sampler([[1]]), expected([[1]]))
        sampler = pickle.loads(pickle.dumps(sampler))


def remap(folder, new, old, count=3, **attrs):
    (folder / "new").write_bytes(new.encode())
    (folder / "old").write_bytes(old.encode())
    return ow.ops.generate_vocab_remapping(
        str(folder / "new"), str(folder / "old"), 0, count, **attrs
    )


@pytest.mark.parametrize(
    "old",
    [
        "b\n词\na\n",
        "\ufeffb\r\n词\r\na",
        "b\r词\ra\r",
        "b\n词\na\n\n\n",
        "b \n词  \na\t\n",
        "b\na \na\n",
    ],
)
def test_remapping_accepts(tmp_path, old):
    assert_same(remap(tmp_path, "a\nx\nb\n", old), [[2, -1, 0], np.int32(2)])


def test_remapping_refuses(tmp_path):
    for arguments, attrs, message in (
        (("a\nb\nc\n", "a\n\nb\n"), {}, "old_vocab_file.*line 2 is blank"),
        (("a\nb\nc\n", "a\nb\na\n"), {}, "line 3: 'a' repeats line 1"),
        (("a\t-1.5\nb\t-2\nc\t0\n", "b\t-0.7\na\t-3\n"), {}, "second column, so 'a', on line 1"),
        (("a\nb\nc\n", "word,count\nc,7\nb,3\n"), {}, "old_vocab_file.*second column, so 'b'"),
        (("0 a\n1 b\n2 c\n", "0 c\n1 b\n"), {}, "new_vocab_file.*second column, so 'c'"),
        (("a\n", "a\n"), {}, "num_new_vocab is 3.*only 1 words"),
        (("a\nb\nc\n", "a\n"), {"old_vocab_size": 2}, "old_vocab_size is 2"),
    ):
        with pytest.raises(ow.InvalidArgumentError, match=message):
            remap(tmp_path, *arguments, **attrs)
    with pytest.raises(ow.NotFoundError, match="new_vocab_file"):
        ow.ops.generate_vocab_remapping(str(tmp_path / "absent"), str(tmp_path / "old"), 0, 0)
